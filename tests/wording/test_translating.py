import ast
import re
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from tagtalk.domain.result import Message
from tagtalk.wording import Voice
from tagtalk.wording.translating import FIELD, listed, translated


@pytest.mark.parametrize(
    ("english", "korean"),
    [
        (
            "Skipped 1,204 rows with no time (first at line 5: 'Stop. Ask one. empty (2)').",
            "시각이 없는 1,204개 행을 건너뛰었습니다(처음은 5번째 줄: 'Stop. Ask one. empty (2)').",
        ),
        (
            "\"it's {n}\" has 3 missing values: empty (2), 'empty' (1) and 4 more.",
            "\"it's {n}\"에 결측값 3개가 있습니다: 빈 칸 (2), 'empty' (1) 외 4개.",
        ),
        (
            "Cannot import a.b.xlsx. Sheet 'row 1': It is empty. Export the data again.",
            "a.b.xlsx 파일을 가져올 수 없습니다. 'row 1' 시트: 파일이 비어 있습니다. "
            "데이터를 다시 내보내세요.",
        ),
        (
            "The database Ovens cannot be reached (No route. Ask one).",
            "Ovens 데이터베이스에 연결할 수 없습니다(No route. Ask one).",
        ),
        (
            "It has three legs: two are short. Ask one.",
            "It has three legs: two are short. 관리자에게 요청하세요.",
        ),
    ],
)
def test_what_is_listed_is_translated_and_the_rest_is_kept(english, korean):
    assert translated(english, "ko") == korean
    assert translated(english, "en") == translated(english, "fr") == english


def test_a_failures_reason_is_in_the_answers_language():
    failed = Message("chat.failed", reason="ollama:m1 needs an API key. Set the key in Settings.")
    said = Voice("ko", ZoneInfo("UTC")).plain(failed)
    assert said.endswith("ollama:m1 모델에는 API 키가 필요합니다. 설정의 API 키 항목을 입력하세요.")


def test_each_translation_has_its_fields_and_an_english_that_is_still_written():
    written = " ".join(
        node.value
        for file in files("tagtalk").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    stale = []
    for english, korean in (listed("ko")["sentences"] | listed("ko")["phrases"]).items():
        fields = {name for _, name in FIELD.findall(english)}
        assert {mark + name for mark, name in FIELD.findall(korean)} <= fields
        # In runs of plain words, as a sentence may be put together from parts.
        runs = re.findall(r"[A-Za-z']+(?: [A-Za-z']+){2}", FIELD.sub("|", english))
        stale += [(english, run) for run in runs if run not in written]
    assert stale == []
