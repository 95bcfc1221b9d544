"""Fixers change spelling, never meaning, and leave a record."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from tagtalk.agent import Call, Fix, tool
from tests.agent.support import scripted, statuses


class Band(BaseModel):
    min_value: float


@tool
def get_rows(tags: list[str], limit: int = 5, note: str = "", band: Band | None = None):
    return {"tags": tags, "limit": limit, "note": note, "band": band and band.min_value}


PLAIN = {"tags": ["a"], "limit": 5, "note": "", "band": None}


def run(line, tools=(get_rows,)):
    return scripted(line, "Done.", tools=tools).run_sync("Go")


@pytest.mark.parametrize(
    ("name", "text", "changed", "fixers"),
    [
        ("get_rows", '{"tags": ["a"]}', {}, []),
        ("getRows", '{"tags": ["a"]}', {}, ["tool_name"]),
        ("functions.get_rwos", '{"tags": ["a"]}', {}, ["tool_name"]),
        ("get_rows", '{"tag": "a", "Limt": 2}', {"limit": 2}, ["arguments"]),
        ("get_rows", r'{"tags": "[\"a\"]", "limit": "10"}', {"limit": 10}, ["arguments"]),
        ("get_rows", '{"tags": ["a"], "note": "[1, 2]"}', {"note": "[1, 2]"}, []),
        ("get_rows", '{"tags": ["a"], "limit": null}', {}, ["arguments"]),
        ("get_rows", '{"tags": ["a"], "band": {"minValue": "1.5"}}', {"band": 1.5}, ["arguments"]),
        ("get_rows", "{'tags': ['a'], 'band': None,}", {}, ["broken_json"]),
        ("get_rows", '{tags: ["a"], limit: -2}', {"limit": -2}, ["broken_json"]),
        ("get_rows", '{"tags": ["a"]', {}, ["broken_json"]),
        ("get_rows", '```json\n{"tags": ["a"]}\n```', {}, ["broken_json"]),
        ("GetRows", json.dumps('{"tags": ["a"]}'), {}, ["tool_name", "broken_json"]),
    ],
)
def test_a_slip_is_fixed_and_recorded(name, text, changed, fixers):
    (step,) = run(Call.parse(name, text)).record.steps
    assert (step.value, [fix.by for fix in step.fixes]) == (PLAIN | changed, fixers)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("set_rows", '{"tags": ["a"]}'),
        ("forget_rows", '{"tags": ["a"]}'),
        ("get_rows2", '{"tags": ["a"]}'),
        ("get_rows", '{"tags": ["a"], "band": {"max_value": 1}}'),
        ("get_rows", '{"tags": ["a"], "limit": 1, "limt": 2}'),
        ("get_rows", '{"tags": "a, b"}'),
        ("get_rows", '{"tags": ["a"], "limit": 1'),
        ("get_rows", '{"tags": ["a", "b'),
        ("get_rows", '{"tags": ["a"], "limit": 1,000}'),
        ("get_rows", '{"tags": ["a"], "limit": 1, "limit": 2}'),
        ("get_rows", '{"tags": ["a"], "note":}'),
        ("get_rows", '{"tags": ["a"], "band": {"min_value": NaN}}'),
        ("get_rows", '{"tags": ["a"], "band": {"min_value": "nan"}}'),
        ("get_rows", '{"tags": ["a"]}{"tags": ["b"]}'),
        ("get_rows", '["a"]'),
        pytest.param("get_rows", "[" * 5000 + "]", id="deep"),
    ],
)
def test_what_would_take_a_guess_is_sent_back(name, text):
    assert statuses(run(Call.parse(name, text))) == ["invalid"]


def test_a_name_between_two_tools_is_not_guessed():
    tools = [tool(name=name)(lambda: 1) for name in ("pump_on", "pumps_in")]
    (step,) = run(Call("pumps_on"), tools).record.steps
    assert step.status == "invalid"
    assert "pump_on" in step.text


CALL = '{"name": "get_rows", "arguments": {"tags": ["a"]}}'


@pytest.mark.parametrize(
    "text",
    [
        CALL,
        f"```json\n{CALL}\n```",
        f"<tool_call>[{CALL}]</tool_call>",
        f"<tool_call>{CALL}",
        f'{{"type": "function", "function": {CALL}}}',
        CALL.replace("arguments", "parameters"),
    ],
)
def test_a_call_written_as_text_goes_through_the_wall(text):
    reply = run(text)
    (step,) = reply.record.steps
    assert (reply.text, step.value, step.fixes[0].by) == ("Done.", PLAIN, "call_in_text")


@pytest.mark.parametrize(
    "text",
    [f"I could run {CALL} now.", CALL[:-5], "<tool_call>[]</tool_call>", "<tool_response>6"],
)
def test_a_doubtful_call_in_text_is_neither_run_nor_shown(text):
    reply = run(text)
    assert (reply.text, reply.record.steps) == ("Done.", [])


def test_json_that_is_no_call_is_an_answer():
    assert run('{"name": "Pump 3", "value": 7}').text == '{"name": "Pump 3", "value": 7}'


def test_a_tools_own_fixer_runs_and_the_history_keeps_what_the_model_sent():
    @tool
    def look(tag: str):
        return tag

    @look.fixer
    def upper_case(ctx, call):
        call.arguments["tag"] = call.arguments["tag"].upper()
        return Fix("Tags are in capitals.", call.arguments)

    reply = run(Call("look", {"tag": "p1"}), [look])
    assert reply.record.steps[0].value == "P1"
    assert reply.history[1].calls[0].arguments == {"tag": "p1"}


ARGUMENTS = st.fixed_dictionaries(
    {"tags": st.lists(st.text(max_size=6), max_size=3), "limit": st.integers(), "note": st.text()}
)


@given(ARGUMENTS)
def test_right_arguments_are_never_touched(arguments):
    (step,) = run(Call.parse("get_rows", json.dumps(arguments))).record.steps
    assert (step.value, step.fixes) == (PLAIN | arguments, ())


@given(ARGUMENTS, st.data())
def test_cut_arguments_never_give_another_number(arguments, data):
    text = json.dumps(arguments)
    cut = text[: data.draw(st.integers(1, len(text) - 1))]
    (step,) = run(Call.parse("get_rows", cut)).record.steps
    assert step.status == "invalid" or step.value["limit"] in (5, arguments["limit"])


@given(st.lists(st.sampled_from([*"{}[]:,\"'\\ \n", "tags", "name", "get_rows", "1", "```", "가"])))
def test_no_text_crashes_a_fixer(pieces):
    text = "".join(pieces)
    assert run(text).status == "answered"
    assert statuses(run(Call.parse("get_rows", text)))[0] in ("ok", "invalid")
