"""Events, limits, cancellation, history and traces."""

import asyncio
import json
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagtalk.agent import (
    Agent,
    Call,
    CallStarted,
    ModelMessage,
    ToolResult,
    Usage,
    UsageError,
    UserMessage,
    dump_history,
    load_history,
    tool,
)
from tests.agent.support import (
    Shop,
    assert_each_call_has_one_result,
    events_of,
    scripted,
    sell,
    statuses,
)

SALE = Call("sell", {"item_id": "a"})


@tool
async def hang():
    await asyncio.Event().wait()


def test_events_come_in_order_and_carry_no_unchecked_text():
    run = scripted(ModelMessage("I have sold 99.", (SALE,)), "Done.", tools=[sell]).stream(
        "Buy", state=Shop()
    )
    events = events_of(run)
    names = "ModelAsked CallStarted CallFinished ModelAsked Finished"
    assert [type(event).__name__ for event in events] == names.split()
    assert events[-1].reply is run.reply
    assert "99." not in f"{events[:-1]} {run.reply.text}"


def test_plain_code_can_be_the_model_and_counts_as_no_request():
    class Rules:
        async def respond(self, request):
            last = request.messages[-1]
            if isinstance(last, ToolResult):
                return ModelMessage(last.text)
            return ModelMessage(calls=(Call(request.tools[0].name, {"item_id": last.text}),))

    reply = Agent(Rules(), tools=[sell]).run_sync("tea", state=Shop())
    assert (reply.text, reply.usage) == ("Sold 1 tea.", Usage())


@pytest.mark.parametrize(
    ("limit", "words", "sales"),
    [
        ({"steps": 2}, "2 steps", 2),
        ({"calls": 3}, "3 tool calls", 3),
        ({"tokens": 150}, "150 tokens", 2),
        ({"seconds": 0.5}, "0.5 seconds", 4),
    ],
)
def test_a_limit_ends_the_run_honestly(limit, words, sales):
    costly = ModelMessage(calls=(SALE,), usage=Usage(1, 90, 10))
    shop, agent = Shop(), scripted(*[costly] * 4, Call("hang"), tools=[sell, hang], limits=limit)
    reply = agent.run_sync("Buy", state=shop)
    assert (reply.status, reply.failure.kind) == ("failed", "limit")
    assert words in reply.text
    assert reply.text.count("Sold 1 a.") == len(shop.sold) <= sales
    assert_each_call_has_one_result(reply.history)


def test_stop_during_the_second_of_three_calls_leaves_a_history_that_goes_on():
    shop = Shop()
    calls = [SALE, Call("hang"), Call("sell", {"item_id": "b"})]
    agent = scripted(calls, "Back.", tools=[sell, hang])

    async def press_stop():
        run = agent.stream("Buy", state=shop)
        async for event in run:
            if isinstance(event, CallStarted) and event.call.tool == "hang":
                await asyncio.to_thread(run.cancel)
        return run.reply

    reply = asyncio.run(press_stop())
    assert (reply.status, shop.sold) == ("cancelled", [("a", 1)])
    results = [message.status for message in reply.history if isinstance(message, ToolResult)]
    assert results == ["ok", "cancelled", "cancelled"]
    history = load_history(dump_history(reply.history))
    assert history == reply.history
    assert agent.run_sync("Again", state=shop, history=history).text == "Back."


def test_cancelling_the_caller_stops_the_run_and_tells_the_tools_thread():
    began, told = threading.Event(), threading.Event()

    @tool
    def slow(ctx):
        began.set()
        if ctx.cancelled.wait(30):
            told.set()

    run = scripted(Call("slow"), tools=[slow]).stream("Go")

    async def watch():
        async for _ in run:
            pass

    async def cancel_the_watcher():
        task = asyncio.create_task(watch())
        await asyncio.to_thread(began.wait)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel_the_watcher())
    assert told.wait(30)
    assert (run.reply.status, statuses(run.reply)) == ("cancelled", ["cancelled"])


def test_a_run_cancelled_before_it_starts_does_nothing():
    agent = scripted("Hello.")
    run = agent.stream("Hi")
    run.cancel()
    assert events_of(run)[-1].reply.status == "cancelled"
    assert not agent.model.requests


def test_run_sync_works_inside_a_running_loop_and_leaves_the_given_history_alone():
    async def in_a_notebook(history):
        return scripted("Hello.").run_sync("Hi", history=history)

    history = [UserMessage("Before"), ModelMessage("Yes.")]
    assert len(asyncio.run(in_a_notebook(history)).history) == 4
    assert len(history) == 2


CALLS = st.builds(Call, st.just("t"), st.dictionaries(st.text(), st.text()), st.sampled_from("abc"))
MESSAGES = st.one_of(
    st.builds(UserMessage, st.text()),
    st.builds(ModelMessage, st.text(), st.lists(CALLS, max_size=3).map(tuple)),
    st.builds(ToolResult, CALLS, st.just("ok"), st.text()),
)


@given(st.lists(MESSAGES, max_size=8))
def test_any_saved_history_loads_mended(messages):
    history = load_history(dump_history(messages))
    assert_each_call_has_one_result(history)
    assert load_history(dump_history(history)) == history
    assert [m for m in history if m.role != "tool"] == [m for m in messages if m.role != "tool"]


@pytest.mark.parametrize(
    "text", ["", "[]", '{"version": 2}', '{"version": 1, "messages": [{"role": "king"}]}']
)
def test_something_else_is_not_taken_for_a_history(text):
    with pytest.raises(UsageError, match="history"):
        load_history(text)


TRACED = """
import json
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from tagtalk.agent import Agent, Call, ModelMessage, Usage, tool
from tagtalk.agent.testing import ScriptedModel

spans, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(export.SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)

@tool
def look(tag: str):
    with trace.get_tracer("mine").start_as_current_span("query"):
        raise KeyError

model = ScriptedModel(Call("look", {"tag": "secret"}), ModelMessage("Hi", usage=Usage(1, 7, 2)))
Agent(model, tools=[look]).run_sync("secret")
names = {span.context.span_id: span.name for span in spans.get_finished_spans()}
print(json.dumps([
    [span.name, span.parent and names[span.parent.span_id], dict(span.attributes)]
    for span in spans.get_finished_spans()
]))
"""


def test_spans_nest_and_hold_no_content():
    # A process of its own, because a tracer provider can be set only once.
    printed = subprocess.check_output([sys.executable, "-c", TRACED], text=True)
    spans = json.loads(printed)
    assert [span[:2] for span in spans] == [
        ["chat scripted", "invoke_agent"],
        ["query", "execute_tool look"],
        ["execute_tool look", "invoke_agent"],
        ["chat scripted", "invoke_agent"],
        ["invoke_agent", None],
    ]
    assert spans[2][2]["error.type"] == "internal"
    assert spans[3][2]["gen_ai.usage.input_tokens"] == 7
    assert "secret" not in printed
