"""The `dashboard` tool in the hands of a provider's model, which a script stands in for."""

import json

import pytest

from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analyst.errands.dashboards.order import SCHEMA, Order
from tagtalk.analyst.errands.dashboards.tool import dashboard
from tests.dashboards.plant import FLOW, PRESSURE

HISTOGRAM = {"tags": [FLOW], "view": "hist", "title": "Spread"}


@pytest.fixture
def lead(workspace, owner):
    def ask(question, *lines):
        ask.model = ScriptedModel(*lines, *[lines[-1]] * 6)
        return workspace.chat(ask.model, owner=owner).ask(question)

    return ask


def test_its_description_and_schema_are_small_and_complete():
    spec = dashboard.spec
    text = spec.description + json.dumps(spec.parameters, separators=(",", ":"))
    assert len(text) <= 280 * 3  # a thriftless tokenizer takes about three letters a token
    assert SCHEMA["properties"].keys() == Order.model_fields.keys()


def test_one_call_makes_it_even_with_slips_of_spelling(lead, saved):
    call = Call("dashboard", {"title": "Rig", "tags": ["pressure (BAR)"], "charts": HISTOGRAM})
    answer = lead("Make a dashboard for the rig", call, "Here is your dashboard.")
    [made] = saved()
    assert (answer.model_calls, answer.planner) == (2, "provider")
    assert [artifact["url"] for artifact in answer.artifacts] == [made.address]
    assert [(p.title, p.request.tags) for p in made.numbered[:2]] == [
        (None, (PRESSURE,)),
        ("Spread", (FLOW,)),
    ]
    assert "2 Spread" in lead.model.requests[1].messages[-1].text


def test_a_refusal_gives_the_reason_and_the_mended_call_saves_once(lead, saved):
    wrong = Call("dashboard", {"panels": [HISTOGRAM, {"tags": ["Torque"], "view": "line"}]})
    answer = lead("Make a dashboard", wrong, Call("dashboard", {"panels": [HISTOGRAM]}), "Done.")
    assert "Torque" in lead.model.requests[1].messages[-1].text
    assert (answer.model_calls, len(saved()), len(answer.artifacts)) == (3, 1, 1)


def test_a_model_changes_only_what_it_names_and_cannot_delete(chat, lead, saved):
    chat.ask("dashboard with the daily max flow")
    change = {"action": "change", "numbers": [1], "panels": [{"stats": ["min"]}]}
    lead("Use the lowest instead on my dashboard", Call("dashboard", change), "Done.")
    [panel] = saved()[0].panels
    assert (panel.request.stats, panel.request.by) == (("min",), ("day",))
    answer = lead("Tidy up", Call("dashboard", {"action": "delete"}), "It is deleted.")
    assert (answer.outcome, answer.choices, len(saved())) == ("clarify", ["Yes", "No"], 1)
