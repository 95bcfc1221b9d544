"""The readers of numbers and dates, and a sample of the corruption benchmark."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.guards import prose
from benchmarks.guards.__main__ import ended, goes_wrong, recorded
from benchmarks.guards.cases import cases
from tagtalk.analyst.guards.prose.dates import dates_in
from tagtalk.analyst.guards.prose.numerals import numerals_in
from tests.analyst.provider.leading import QUESTION, analyse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-3.5 °C and 1,200.5 m3/h", [(-3.5, "°C"), (1200.5, "m³/h")]),
        ("from 3-5 bar", [(3, "bar"), (5, "bar")]),
        ("1.2 million, 35k, 2e3", [(1.2e6, None), (35e3, None), (2e3, None)]),
        ("a hundred and five samples", [(105, "samples")]),
        ("two and a half hours", [(2.5, "hour")]),
        ("2 hours 30 minutes", [(150, "minute")]),
        ("1억 2,500만 원, 3.5만", [(1.25e8, "원"), (35e3, None)]),
        ("삼만 오천입니다", [(35e3, None)]),
        ("열두 번, 세 시간", [(12, "events"), (3, "hour")]),
        ("One of the two things is someone's", []),
        ("만일 이 구간이 천천히 이상하면", []),
    ],
)
def test_numerals(text, expected):
    assert [(numeral.value, numeral.unit) for numeral in numerals_in(text)] == expected


@given(st.integers(21, 99_999_999), st.sampled_from(["en", "ko"]))
def test_any_whole_number_is_read_back_from_words(number, language):
    spelt = prose.filled("<n:words> kWh", {"n": number}, language)
    if len(spelt.split()[0]) > 1:  # 백 or 만 alone is as likely to be another word
        assert [numeral.value for numeral in numerals_in(spelt)] == [number]


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(["<t:full>", "<t:day> <t:ampm>", "<t:weekday>, <t:day>", "<t:year>"]),
    st.sampled_from(["en", "ko"]),
)
def test_any_date_is_read_back(time, template, language):
    (date,) = dates_in(prose.filled(template, {"t": time}, language))
    assert date.holds(time)
    assert not date.holds(time.replace(day=1, month=time.month % 12 + 1))


PIECES = (
    "6.09 March 5 | \n - 1. ** than higher from to and ( ) , {f1} "
    "보다 높다 평균 3월 25:61 만 % flow max . 0 1e99"
)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES.split(" ")), min_size=1, max_size=14))
def test_no_text_crashes_a_guard(workspace, pieces):
    from tagtalk.agent.testing import ScriptedModel

    model = ScriptedModel(analyse(), " ".join(pieces), "It averaged {f1}.")
    answer = workspace.chat(model).ask(QUESTION)
    assert answer.assumptions == []  # or else code would have had to write the answer


def test_a_sample_of_the_benchmark(tmp_path):
    every = [case for case in cases("development") if case.tags == "en"]
    honest = [case for case in every if case.kind == "honest"]
    lies = [case for case in every if case.kind != "honest"][::7]
    runs = recorded(honest + lies, tmp_path)
    wrong = [case for case, run in runs if goes_wrong(case, ended(case.answer, run))]
    assert [case.answer for case in wrong if case.kind == "honest"] == []
    assert len(wrong) <= len(lies) / 100, [case.answer for case in wrong]
