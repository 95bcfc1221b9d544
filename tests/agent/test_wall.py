"""No tool runs unless its schema and its validators pass."""

import asyncio
import datetime
import threading
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from tagtalk.agent import Agent, Call, Context, Fix, Limits, Output, Rejected, UsageError, tool
from tests.agent.support import Shop, assert_each_call_has_one_result, scripted, sell, statuses


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        ({"item_id": "a", "quantity": 11}, "refused", "Only 10 left."),
        ({"item_id": "a", "quantity": -1}, "invalid", "greater than 0"),
        ({"item_id": "a", "quantity": 1.5}, "invalid", "quantity"),
        ({"item_id": "a", "quantity": True}, "invalid", "not true"),
        ({"item_id": "a", "quantity": "1_0"}, "invalid", "not the text"),
        ({"item_id": "a", "price": 0}, "invalid", "price: no such argument"),
        ({"item_id": "a", "ctx": {}}, "invalid", "ctx: no such argument"),
        ({"item_id": None}, "invalid", "item_id"),
        ({}, "invalid", "sell takes: item_id, quantity"),
    ],
)
def test_a_refusal_reaches_the_model_and_nothing_changes(arguments, status, reason):
    shop, agent = Shop(), scripted(Call("sell", arguments), "Sorry.", tools=[sell])
    reply = agent.run_sync("Buy", state=shop)
    assert (shop, statuses(reply), reply.text) == (Shop(), [status], "Sorry.")
    assert reason in agent.model.requests[1].messages[-1].text


def test_a_tool_cannot_be_called_around_the_wall():
    assert not callable(sell)


@pytest.mark.parametrize("verdict", [False, "Not today.", KeyError("oops"), StopIteration()])
def test_a_validator_that_objects_in_any_way_stops_the_call(verdict):
    ran = []
    act = tool(name="act")(lambda: ran.append(1))

    @act.validator
    def rule():
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    reply = scripted(Call("act"), "No.", tools=[act]).run_sync("Go")
    assert not ran
    assert statuses(reply) == ["failed" if isinstance(verdict, Exception) else "refused"]


def test_what_a_fixer_or_guard_makes_of_a_call_is_validated_too():
    def greedy(ctx, call):
        return Fix("More.", call.arguments | {"quantity": 99})

    for place in ("fixers", "call_guards"):
        shop = Shop()
        agent = scripted(Call("sell", {"item_id": "a"}), "No.", tools=[sell], **{place: [greedy]})
        (step,) = agent.run_sync("Buy", state=shop).record.steps
        assert (shop.sold, step.status) == ([], "refused")
        assert [(fix.by, fix.note) for fix in step.fixes] == [("greedy", "More.")]


def test_a_call_guard_reads_the_record_and_refuses():
    class OneSale:
        name = "one_sale"

        async def __call__(self, ctx, call):
            if ctx.record.steps:
                raise Rejected("One sale a visit.")

    calls = [Call("sell", {"item_id": item}) for item in "ab"]
    reply = scripted(calls, "One.", tools=[sell], call_guards=[OneSale()]).run_sync(
        "Buy", state=Shop()
    )
    assert statuses(reply) == ["ok", "refused"]
    assert [(fired.guard, fired.action) for fired in reply.record.guards] == [
        ("one_sale", "refused")
    ]


class Span(BaseModel):
    start: datetime.date


class Query(BaseModel):
    tags: list[str] = Field(description="Which.")
    span: Span | None = None


def test_one_model_is_shown_flat_and_the_rich_value_stays_in_the_record():
    @tool
    def query(ctx: Context[None], request: Query) -> Output:
        return Output("x" * 30, value=request)

    assert list(query.spec.parameters["properties"]) == ["tags", "span"]
    assert "$ref" not in str(query.spec.parameters)
    call = Call("query", {"tags": ["a"], "span": {"start": "2020-03-09"}})
    agent = scripted(call, "Done.", tools=[query], limits={"result_chars": 10})
    (step,) = agent.run_sync("Go").record.steps
    assert step.value == Query(tags=["a"], span=Span(start=datetime.date(2020, 3, 9)))
    told = agent.model.requests[1].messages[-1].text
    assert told == "x" * 10 + "\n[Cut: 10 of 30 characters shown. Ask for less.]"


def test_parameters_may_have_any_name_and_their_own_description():
    @tool
    def odd(
        title: Annotated[str, Field(description="A title.")],
        json: Literal["a", "b"] = "a",
        _limit: "int" = 3,
    ):
        return [title, json, _limit]

    assert odd.spec.parameters["properties"]["title"]["description"] == "A title."
    step = asyncio.run(scripted(tools=[odd]).call("odd", {"title": "제목", "_limit": 4}))
    assert step.text == '["제목", "a", 4]'


def test_a_tool_can_end_the_run_with_no_further_request():
    ask = tool(name="ask")(lambda: Output("Which pump?", final=True))
    shop = Shop()
    agent = scripted([Call("ask"), Call("sell", {"item_id": "a"})], tools=[ask, sell])
    reply = agent.run_sync("Go", state=shop)
    assert (reply.status, reply.text, reply.usage.requests) == ("answered", "Which pump?", 1)
    assert not shop.sold
    assert_each_call_has_one_result(reply.history)


def test_a_plain_function_runs_off_the_event_loop():
    where = tool(name="where")(lambda: threading.current_thread())
    step = asyncio.run(scripted(tools=[where]).call("where", {}))
    assert isinstance(step.value, threading.Thread)
    assert step.value is not threading.current_thread()


def takes_a_lock(lock: threading.Event): ...


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tool(name="a")(lambda x: x), "Give a type"),
        (lambda: tool(name="a")(lambda *x: x), "by name"),
        (lambda: tool(name="a")(lambda **x: x), "must name each"),
        (lambda: tool(name="재고")(lambda: 1), "ASCII"),
        (lambda: tool(takes_a_lock), "ctx.state"),
        (lambda: sell.validator(lambda ctx, item: None), "only these arguments: item_id"),
        (lambda: tool(name="a")(lambda: 1).check(lambda: 1), "writes=True"),
        (lambda: scripted(tools=[print]), "@tool"),
        (lambda: scripted(tools=[sell, tool(name="sell")(lambda: 1)]), "Two tools"),
        (lambda: Agent("gpt-5"), "anthropic:NAME"),
        (lambda: Agent(None), "respond"),
        (lambda: Limits(steps=-1), "zero or more"),
        (lambda: scripted().run_sync("  "), "empty"),
        (lambda: scripted().run_sync("Hi", history=[{"role": "user"}]), "load_history"),
        (lambda: scripted().run_sync(approve=True), "Nothing waits"),
    ],
)
def test_a_mistake_in_setting_up_names_its_remedy(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
