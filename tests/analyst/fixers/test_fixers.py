"""Each fixer mends a slip, shows what it changed, and leaves alone what may be meant."""

from datetime import UTC, datetime, timedelta

import pytest

from tagtalk.agent import Call
from tests.analyst.provider.leading import FLOW, HONEST, MARCH, PRESSURE, QUESTION, analyse


def period_of(answer):
    period = answer.facts[0]["period"]
    return period["start"][:10], period["end"][:10]


def last_day():
    now = datetime.now(UTC)
    return {"start": (now - timedelta(days=1)).isoformat(), "end": now.isoformat()}


def test_a_sound_call_is_not_changed(lead):
    answer = lead(QUESTION, analyse(), HONEST)
    assert (answer.steps[0]["fixes"], answer.assumptions, answer.text) == ([], [], HONEST)


@pytest.mark.parametrize(
    "arguments",
    [
        {"tag_name": PRESSURE, "agg": "AVG", "time_start": "2024-03-01", "time_end": "2024-04-01"},
        {"op": "mean", "sensor": PRESSURE, "period": {"from": "2024-03-01", "to": "2024-04-01"}},
    ],
)
def test_argument_names(lead, arguments):
    answer = lead(QUESTION, Call("analyse", arguments), HONEST)
    assert (answer.text, answer.model_calls) == (HONEST, 2)
    assert "→ tags" in answer.assumptions[0]
    assert answer.steps[0]["fixes"][-1:] == answer.assumptions


@pytest.mark.parametrize("name", ["Discharge Pressure (BAR)", "discharge_pressure", "pressure"])
def test_a_tag_is_respelt(lead, name):
    answer = lead(QUESTION, analyse(tags=[name]), HONEST)
    assert answer.facts[0]["tag"] == PRESSURE
    assert answer.assumptions == [f"The model's “{name}” was read as “{PRESSURE}”."]


def test_a_near_name_is_offered_and_never_taken(lead):
    answer = lead("How is it looking?", analyse(tags=["suction_pressure"]), "Which tag is meant?")
    assert (answer.outcome, answer.facts, answer.choices[0]) == ("clarify", [], PRESSURE)
    assert PRESSURE in lead.model.requests[1].messages[-1].text


@pytest.mark.parametrize(
    "periods", [[], [{"start": "2024-03-01", "end": "2024-03-31"}], [{"start": "2024-04-01"}]]
)
def test_the_questions_period_wins(lead, periods):
    answer = lead(QUESTION, analyse(periods=periods), "It averaged {f1}.")
    assert period_of(answer) == ("2024-03-01", "2024-04-01")
    assert "Period used: 2024-03" in answer.text
    assert "question's period" in answer.assumptions[0]


def test_other_periods_may_be_looked_at_once_the_questions_has_been(lead):
    april = analyse(periods=[{"start": "2024-04-01", "end": "2024-05-01"}])
    answer = lead(QUESTION, [analyse(), april], "It averaged {f1} in March and {f2} in April.")
    assert answer.facts[1]["period"]["start"].startswith("2024-04-01")
    assert answer.assumptions == answer.guards == []


@pytest.mark.parametrize("question", ["Average pressure in the last 24 hours", "Average pressure"])
def test_the_last_day_of_stale_data_slides_back_with_a_notice(lead, question):
    answer = lead(question, analyse(periods=[last_day()]), "It averaged {f1}.")
    assert period_of(answer) == ("2024-04-30", "2024-04-30")
    assert "counted back" in answer.text


def test_a_named_date_never_moves(lead):
    call = analyse(periods=[{"start": "2025-03-05", "end": "2025-03-06"}])
    answer = lead("Average pressure on 2025-03-05", call, "There is no data for 2025-03-05.")
    assert (answer.outcome, answer.facts, answer.guards) == ("no_data", [], [])


def test_a_period_of_the_models_own_is_cut_to_the_data(lead):
    call = analyse(periods=[{"start": "2020-01-01", "end": MARCH["end"]}])
    answer = lead("Average pressure", call, "It averaged {f1}.")
    assert "cut to where there is data: 2024-03" in answer.assumptions[0]


def test_a_chart_that_was_asked_for_is_drawn(lead):
    answer = lead("Plot flow_rate in March", analyse(tags=[FLOW], stats=[]), "Here is the chart.")
    assert ([one["kind"] for one in answer.artifacts], answer.model_calls) == (["chart"], 2)
