"""The guards on TQL, and on the errands that only the user may confirm."""

import pytest

from tagtalk.agent import Call
from tagtalk.render.tql import check, scripts_in
from tests.analyst.provider.leading import HONEST, QUESTION, analyse

ASKED = {
    "en": ("Give me the TQL for the hourly average of flow_rate in March", "Here is the script:"),
    "ko": ("3월 flow_rate 시간별 평균 TQL 작성해줘", "스크립트는 다음과 같습니다."),
}
TQL = Call("tql", {})
HAND_WRITTEN = "```tql\nSQL(`SELECT time, value FROM plant`)\nCSV()\n```"
languages = pytest.mark.parametrize("language", ASKED)


def copying(lead_in, change=lambda script: script):
    def line(request):
        told = request.messages[-1].text
        script = scripts_in(told)[0]
        return f"{lead_in}\n\n{change(told[script.start : script.end])}"

    return line


def the_script(answer):
    (script,) = scripts_in(answer.text)
    assert check(script.text).is_valid
    return script.text


@languages
def test_the_tools_script_passes_as_it_is(lead, language):
    question, lead_in = ASKED[language]
    answer = lead(question, TQL, copying(lead_in))
    assert (answer.guards, answer.model_calls) == ([], 2)
    assert "AVG" in the_script(answer)


@languages
@pytest.mark.parametrize("change", [lambda script: "", lambda s: s.replace("AVG", "MAX")])
def test_tql_inject_puts_back_a_script_that_was_left_out_or_altered(lead, language, change):
    question, lead_in = ASKED[language]
    answer = lead(question, TQL, copying(lead_in, change))
    assert (answer.guards, answer.model_calls) == (["tql_inject"], 2)
    assert "AVG" in the_script(answer)
    assert "MAX" not in answer.text


@languages
def test_raw_tql_sends_the_model_to_the_compiler(lead, language):
    question, lead_in = ASKED[language]
    answer = lead(question, f"{lead_in}\n{HAND_WRITTEN}", TQL, copying(lead_in))
    assert (answer.guards, answer.model_calls) == (["raw_tql"], 3)
    assert "AVG" in the_script(answer)


@languages
def test_fake_tql_answer_ends_in_codes_script_if_the_model_never_learns(lead, language):
    question, lead_in = ASKED[language]
    answer = lead(question, f"{lead_in}\n```tql\nSRC=SQL('select 1')\nSINK=CHART\n```")
    assert answer.guards[0] == "fake_tql_answer"
    assert "SRC" not in answer.text
    assert "AVG" in the_script(answer)


def test_code_says_that_a_script_was_not_run_whatever_the_model_says(lead):
    question, lead_in = ASKED["en"]
    by_the_rules = lead.workspace.chat("none").ask(question)
    answer = lead(question, TQL, copying(lead_in))
    assert by_the_rules.text.split("\n")[0] in answer.text


def test_a_second_script_beside_the_checked_one_is_taken_out(lead):
    question, lead_in = ASKED["en"]
    answer = lead(question, TQL, copying(lead_in, lambda script: f"{script}\n\n{HAND_WRITTEN}"))
    assert answer.guards == ["raw_tql"]
    assert "AVG" in the_script(answer)


def test_tql_that_nobody_asked_for_is_taken_out(lead):
    answer = lead(QUESTION, analyse(), f"{HONEST} Run this:\n{HAND_WRITTEN}")
    assert (answer.text, answer.guards) == (HONEST, ["raw_tql"])


@pytest.mark.parametrize(
    ("question", "promise"),
    [
        ("Tell me when discharge_pressure passes 7", "Sure, you will hear from me."),
        ("discharge_pressure가 7을 넘으면 알려줘", "네, 그렇게 할게요."),
    ],
)
def test_a_promise_is_no_schedule(lead, question, promise):
    answer = lead(question, promise)
    assert (answer.guards[0], answer.outcome) == ("false_work", "clarify")
    assert promise not in answer.text
    assert len(answer.choices) == 2
