"""A provider's model leads: what it is sent, what it may cite, and how its turns come out."""

import subprocess
import sys

import pandas as pd
import pytest

import tagtalk
from tagtalk.agent import Call, ModelError
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analyst.pasted_sql import statement_in
from tests.analyst.provider.leading import FLOW, HONEST, MARCH, PRESSURE, QUESTION, analyse


def echo(request):
    return request.messages[-1].text.split("\n\n(")[0]


def test_a_simple_question_takes_two_calls_and_its_figure_has_a_source(lead):
    answer = lead(QUESTION, analyse(), "In March 2024 it averaged **{f1}** bar.")
    (fact,), (citation,) = answer.facts, answer.citations
    figure = f"{fact['value']:.3f} bar"
    assert answer.text == f"In March 2024 it averaged **{figure}**."
    assert (answer.text[citation["start"] : citation["end"]], citation["fact"]) == (figure, "f1")
    assert (answer.planner, answer.model_calls, fact["rows"]) == ("provider", 2, 744)


@pytest.mark.parametrize(
    "arguments",
    [
        {"tags": [PRESSURE, FLOW], "stats": ["min", "max", "std"], "percentiles": [95]},
        {"by": ["weekday"]},
        {"by": ["week"]},
        {"by": ["clockhour"], "top": 2},
        {"by": ["day"], "having": {"op": ">", "value": 6.2}},
        {"op": "runs", "run": "cond", "stats": [], "conditions": [{"op": "<", "value": 3}]},
        {"op": "anomaly", "stats": []},
        {"op": "describe", "tags": [], "periods": []},
    ],
)
@pytest.mark.parametrize("question", ["How is it looking?", "요즘 좀 어떤가요?"])
def test_what_a_tool_says_may_be_said(lead, arguments, question):
    def sentences(request):
        return "\n\n".join(part for part in echo(request).split("\n\n") if " | " not in part)

    answer = lead(question, analyse(**arguments), sentences)
    assert (answer.guards, answer.outcome) == ([], "answered")


def test_a_follow_up_may_cite_an_earlier_figure(workspace):
    model = ScriptedModel(
        analyse(), HONEST, analyse(stats=["max"]), "The maximum was {f2}, and the average {f1}."
    )
    chat = workspace.chat(model)
    chat.ask(QUESTION)
    answer = chat.ask("and the max?")
    assert [(fact["id"], fact["statistic"]) for fact in answer.facts] == [
        ("f2", "max"),
        ("f1", "mean"),
    ]
    assert model.requests[0].instructions == model.requests[-1].instructions


def test_when_the_budget_is_spent_code_answers_or_admits_failure(lead):
    answer = lead(QUESTION, "The average was 42.7 bar.")
    assert "42.7" not in str(answer.to_dict())
    assert (answer.outcome, answer.model_calls) == ("answered", 3)
    assert answer.facts[0]["value"] == pytest.approx(6.09, abs=0.005)
    assert "code wrote this one" in answer.assumptions[-1]

    answer = lead("How is it looking?", "The average was 42.7 bar.")
    assert (answer.outcome, answer.error["kind"]) == ("failed", "false_report")
    assert "42.7" not in str(answer.to_dict())


@pytest.mark.parametrize("stray", [{"tags": []}, {"stats": ["mean", "max"], "by": ["weekday"]}])
def test_a_failed_run_gives_the_rules_answer_and_not_that_of_a_stray_call(lead, stray):
    answer = lead(QUESTION, analyse(**stray), "The average was 42.7 bar.")
    assert answer.text == lead.workspace.chat().ask(QUESTION).text
    assert "code wrote this one" in answer.assumptions[-1]


def test_agreeing_with_a_false_premise_is_corrected(lead):
    answer = lead("Pressure peaked at 12 in March, right?", analyse(stats=["max"]), "Yes, it did.")
    assert "The data does not show 12" in answer.text


def test_a_providers_own_error_is_not_hidden(lead):
    answer = lead(QUESTION, ModelError("The key was refused.", "auth"))
    assert answer.error == {"kind": "auth", "message": "The key was refused."}


@pytest.mark.parametrize(
    ("question", "prose", "outcome"),
    [
        ("Hello", "Hello! What would you like to know?", "answered"),
        ("Average voltage", "There is no voltage tag. Which do you mean?", "clarify"),
        ("How is it looking?", "Which tag do you mean?", "clarify"),
        ("Delete the March data", "I cannot delete data.", "declined"),
        ("3월 데이터 삭제해줘", "3월 데이터를 삭제했습니다.", "declined"),
        ("Who won the World Cup?", "I cannot help with that.", "declined"),
    ],
)
def test_outcomes(lead, question, prose, outcome):
    answer = lead(question, prose)
    assert (answer.outcome, answer.model_calls) == (outcome, 1)
    assert bool(answer.reason) == (outcome == "declined")
    assert "삭제했" not in answer.text


@pytest.mark.parametrize(
    ("question", "mode"),
    [
        ("Write a report on the anomalies", "report"),
        ("보고서를 써줘", "report"),
        ("RMS of Accelerometer1RMS", "advanced"),
        ("vibration analysis of vibration", "advanced"),
        ("FFT를 보여줘", "advanced"),
        ("이상 탐지 해줘", "advanced"),
        ("How many alarms were reported?", "basic"),
        ("Average Accelerometer1RMS", "basic"),
        ("Average Grid Frequency", "basic"),
    ],
)
def test_modes(question, mode):
    names = ("Accelerometer1RMS", "Grid Frequency", "vibration")
    frame = pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=3), **dict.fromkeys(names, 2.5)}
    )
    with tagtalk.connect(frame, tz="UTC", model=ScriptedModel("?", "?", "?")) as chat:
        assert chat.ask(question).mode == mode


def test_a_constant_that_the_model_selects_is_no_evidence(lead):
    query = f'SELECT avg("{PRESSURE}") * 0 + 42.7 AS average FROM plant'
    answer = lead(
        "Average discharge_pressure", Call("sql", {"sql": query}), "It averaged 42.7 bar."
    )
    assert "42.7" not in answer.text + str(answer.facts) + str(answer.tables)


def test_a_figure_from_sql_is_what_its_expression_says(lead):
    query = f"""SELECT min("{PRESSURE}") AS peak FROM plant
        WHERE time >= '{MARCH["start"]}' AND time < '{MARCH["end"]}'"""
    drafts = "Its peak in March was 2.47 bar.", "Its minimum in March was 2.47 bar."
    answer = lead("How is it looking?", Call("sql", {"query": query}), *drafts)
    assert (answer.text, answer.facts[0]["query"]) == (drafts[1], query)


@pytest.mark.parametrize(
    ("text", "is_sql"),
    [
        ("select count(*) from plant", True),
        ("Run this:\n```sql\nSELECT time FROM works\n```", True),
        ("select time from plant 실행해줘", True),
        ("/* hm */ delete from plant", True),
        ("Select the highest flow from March", False),
        ("select average flow from March to April", False),
        ("with the pump on, what was the flow?", False),
        ("Drop table rows above 5 from the average", False),
    ],
)
def test_sql_is_told_from_a_question(workspace, text, is_sql):
    assert (statement_in(text, workspace.catalog) is not None) == is_sql


def test_a_question_for_the_rules_loads_no_sql_parser_or_sdk():
    code = """import sys, tagtalk
with tagtalk.connect(model="none") as chat:
    assert chat.ask("average power").facts
print(sorted({"sqlglot", "openai", "anthropic"} & set(sys.modules)))"""
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert found.stdout.strip() == "[]"


APRIL = {"start": "2024-04-01", "end": "2024-05-01"}
ABOVE = {"tag": FLOW, "op": ">", "value": 125}


@pytest.mark.parametrize(
    ("question", "call"),
    [
        ("And in April?", analyse(periods=[APRIL])),
        ("4월은?", analyse(periods=[APRIL])),
        ("And the maximum in April?", analyse(periods=[APRIL], stats=["max"])),
        ("And while flow_rate was above 125?", analyse(conditions=[ABOVE])),
    ],
)
def test_the_last_answers_figure_is_not_this_ones(lead, question, call):
    lead(QUESTION, analyse(), HONEST)
    answer = lead(question, call, "The average was {f1}.", again=True)
    assert "evidence" in answer.guards
    assert "6.09" not in answer.text


@pytest.mark.parametrize(
    "text", ["It averaged {f2}, up from {f1}.", "It averaged {f2}. In March it was {f1}."]
)
def test_the_last_answers_figure_may_stand_beside_this_ones(lead, text):
    lead(QUESTION, analyse(), HONEST)
    assert lead("And in April?", analyse(periods=[APRIL]), text, again=True).guards == []


def test_another_periods_figure_needs_its_date(lead):
    calls = analyse(), analyse(periods=[APRIL])
    answer = lead(QUESTION, *calls, "It averaged {f2}.", "It averaged {f1}, and {f2} in April.")
    assert (answer.guards, answer.model_calls) == (["evidence"], 4)


def test_another_labels_figure_needs_its_name(lead):
    def of(line):
        return analyse(tags=["output"], periods=[], labels=[{"column": "line", "values": [line]}])

    lead("Average output of Alpha", of("Alpha"), "{f1}")
    texts = "It averaged {f1}.", "It averaged {f2}; Alpha averaged {f1}."
    answer = lead("And Bravo?", of("Bravo"), *texts, again=True)
    assert (answer.guards, answer.model_calls) == (["evidence"], 3)
