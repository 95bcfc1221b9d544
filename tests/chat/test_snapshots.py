"""A chat goes on from its snapshot as if it had never stopped."""

# ruff: noqa: F811

import pytest

from tagtalk.agent.testing import ScriptedModel
from tests.analyst.provider.leading import HONEST, QUESTION, analyse, workspace  # noqa: F401


def restarted(opened, chat, model="none"):
    return opened.chat(model, snapshot=chat.snapshot())


@pytest.mark.parametrize(
    "questions",
    [
        ["Average flow_rate in March", "and April?", "and the max?"],
        ["Which day had the highest total energy_used?", "plot that day"],
        ["Average voltage in March", "flow_rate"],
        ["3월 flow_rate 평균", "max"],
        ["Make a dashboard of flow_rate", "add energy_used to it", "remove the last panel"],
    ],
)
def test_a_restart_before_any_question_changes_no_answer(workspace, questions):
    steady, shaken = workspace.chat("none"), workspace.chat("none")
    for question in questions:
        shaken = restarted(workspace, shaken)
        expected, got = steady.ask(question), shaken.ask(question)
        assert (got.outcome, got.language, got.facts) == (
            expected.outcome,
            expected.language,
            expected.facts,
        )
    assert got.outcome == "answered"


def test_a_model_keeps_its_history_and_an_old_reference_names_no_new_figure(workspace):
    first = workspace.chat(ScriptedModel(analyse(), HONEST))
    first.ask(QUESTION)
    peak = analyse(stats=["max"])
    model = ScriptedModel(peak, "The maximum was {f1}.", "The maximum was {f2}.")
    answer = restarted(workspace, first, model).ask("and the max?")
    assert HONEST in [getattr(message, "text", "") for message in model.requests[0].messages]
    assert (answer.guards, answer.facts[0]["value"]) == (["evidence"], 7.5)


def test_the_rules_follow_up_on_a_models_answer(workspace):
    first = workspace.chat(ScriptedModel(analyse(), HONEST))
    first.ask(QUESTION)
    assert restarted(workspace, first).ask("and the max?").facts[0]["value"] == 7.5


@pytest.mark.parametrize(
    ("reply", "is_deleted"),
    [
        *((yes, True) for yes in ("yes", "Yes, please.", "OK go ahead", "네", "응 해줘", "1")),
        *((no, False) for no in ("no", "No thanks", "아니요", "취소", "yes?", "yesterday")),
        *((yes, True) for yes in ("yes, delete it", "네 삭제해 주세요", "ㅇㅇ")),
        *((no, False) for no in ("yes, but not that one", "yes, publish it", "Y1", "1.1", "네？")),
    ],
)
def test_only_a_plain_yes_confirms(workspace, reply, is_deleted):
    chat = workspace.chat("none")
    chat.ask("Make a dashboard of flow_rate")
    assert chat.ask("Delete the dashboard").outcome == "clarify"
    chat = restarted(workspace, chat)
    tools = [step["tool"] for step in chat.ask(reply).steps]
    assert ("delete_dashboard" in tools) == is_deleted
    assert "delete_dashboard" not in [step["tool"] for step in chat.ask("yes").steps]
