"""One contract for every provider, through its real SDK, on a strict fake transport."""

import asyncio
import json
import time
from email.utils import formatdate

import httpx2
import pytest
from pydantic import BaseModel

from tagtalk.agent import (
    Agent,
    Call,
    Limits,
    ModelMessage,
    ToolResult,
    Usage,
    UserMessage,
    dump_history,
    load_history,
    providers,
    tool,
)
from tests.agent import fakes
from tests.agent.fakes import Say
from tests.agent.support import Shop, sell, statuses

SELL = ("sell", {"item_id": "차"})


@pytest.fixture(params=fakes.ALL)
def fake(request):
    server = request.param()
    yield server
    assert not server.refusals


def agent_for(fake, *script, tools=(sell,), **settings):
    fake.script += script
    model = fake.model(**settings)
    return Agent(model, tools=tools, instructions="Be brief.", limits=Limits(backoff=0))


def test_calls_results_thoughts_and_usage_survive_a_restart(fake):
    too_many = ("Sell", {"item_id": "b", "quantity": 99})
    agent = agent_for(fake, Say("Wait.", (SELL, too_many)), Say(calls=(SELL,)), Say("팔았습니다."))
    reply = agent.run_sync("차 주세요", state=Shop())
    assert reply.text == "팔았습니다."
    assert reply.usage == Usage(3, 300, 30, 0 if isinstance(fake, fakes.Ollama) else 120)

    saved = dump_history(reply.history)
    assert agent_for(fake, Say("Bye.")).run_sync("Bye", history=load_history(saved)).text == "Bye."
    assert fake.transcripts[-1] == [
        ("system", "Be brief."),
        ("user", "차 주세요"),
        ("assistant", "Wait."),
        ("call", *SELL),
        ("call", *too_many),
        ("result", "Sold 1 차."),
        ("result", "Refused: Only 9 left."),
        ("call", *SELL),
        ("result", "Sold 1 차."),
        ("assistant", "팔았습니다."),
        ("user", "Bye"),
    ]
    assert fakes.KEY not in saved + repr(agent.model)


def test_each_request_extends_the_last_so_that_it_can_be_cached(fake):
    agent_for(fake, Say(calls=(SELL,)), Say(), Say("Sold.")).run_sync("Buy", state=Shop())
    for earlier, later in zip(fake.transcripts, fake.transcripts[1:], strict=False):
        assert later[: len(earlier)] == earlier
    assert len({json.dumps(body["tools"]) for body in fake.bodies}) == 1
    if isinstance(fake, fakes.Anthropic):
        assert fake.bodies[0]["cache_control"] == fake.bodies[0]["system"][0]["cache_control"]


@pytest.mark.parametrize("other", [fakes.Anthropic, fakes.Gemini])
def test_another_models_history_is_taken_without_its_private_parts(fake, other):
    elsewhere = other()
    first = agent_for(elsewhere, Say(calls=(SELL,)), Say("Sold."), name="other")
    history = first.run_sync("Buy", state=Shop()).history
    # Ids that repeat or hold odd characters, and a call that a crash left with no result.
    for call in (Call("functions.sell", id="sell:0"), Call("sell", id="a"), Call("sell", id="a")):
        history += [ModelMessage(calls=(call,)), ToolResult(call, "invalid", "No.")]
    history[-1] = UserMessage("Well?")

    reply = agent_for(fake, Say("Hello."), name="deepseek").run_sync("Hi", history=history)
    assert reply.text == "Hello."
    assert ("result", "Sold 1 차.") in fake.transcripts[0]
    assert not any(thought in str(fake.bodies) for thought in elsewhere.thoughts.values())


@pytest.mark.parametrize("finish", ["cut_off", "odd", "refused"])
def test_an_unfinished_reply_is_no_answer_and_none_of_its_calls_runs(fake, finish):
    shop = Shop()
    agent = agent_for(fake, Say("Sol", (SELL,), finish), Say("Sol", (), finish), Say("Sorry."))
    reply = agent.run_sync("Buy", state=shop)
    assert not shop.sold
    assert reply.text == "Sorry." or (finish == reply.failure.kind == "refused")


class Address(BaseModel):
    postcode: str


def test_nested_fields_and_bounds_reach_the_model(fake):
    @tool
    def ship(weight: int, to: Address | None = None): ...

    agent_for(fake, Say("Hello."), tools=[ship, sell]).run_sync("Hi")
    sent = json.dumps(fake.bodies[0]["tools"])
    assert '"postcode": {"type": "string"}' in sent
    assert ("exclusiveMinimum: 0" if isinstance(fake, fakes.Ollama) else "exclusiveMinimum") in sent


def test_passing_faults_are_retried_by_one_layer_only(fake):
    busy = fake.error(429, "Slow down.", {"retry-after": "0.01"})
    faults = [busy, httpx2.ConnectError("refused"), httpx2.ReadTimeout("slow")]
    reply = agent_for(fake, *faults, Say("Hello.")).run_sync("Hi")
    assert (reply.text, reply.usage.requests, len(fake.bodies)) == ("Hello.", 4, 4)
    assert [retry.wait for retry in reply.record.retries] == [0.01, 0, 0]

    reply = agent_for(fake, *(fake.error(503, "Overloaded.") for _ in range(9))).run_sync("Hi")
    assert (reply.failure.kind, len(fake.bodies)) == ("transient", 8)
    assert "Overloaded." in reply.text


@pytest.mark.parametrize(
    ("settings", "response", "kind", "words"),
    [
        ({"api_key": "wrong-key-123"}, None, "auth", "_API_KEY"),
        ({"name": "no-such-model"}, None, "model", "has no model 'no-such-model'"),
        ({}, (429, '{"error": {"code": "insufficient_quota"}}'), "quota", "no credit"),
        ({}, (200, "<html>Sign in</html>"), "request", "not in its protocol"),
        ({}, (200, "{}"), "request", "not in its protocol"),
    ],
)
def test_what_retrying_cannot_mend_is_said_plainly(fake, settings, response, kind, words):
    script = [httpx2.Response(response[0], text=response[1])] if response else []
    reply = agent_for(fake, *script, **settings).run_sync("Hi")
    assert (reply.status, reply.failure.kind, len(fake.bodies)) == ("failed", kind, 1)
    assert words in reply.text
    assert "wrong-key-123" not in reply.text


def test_cancelling_ends_the_request(fake):
    agent = agent_for(fake, "hang", Say("Hello."))

    async def press_stop():
        run = agent.stream("Hi")

        async def when_it_hangs():
            while not fake.hanging:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            run.cancel()

        watcher = asyncio.create_task(when_it_hangs())
        events = [event async for event in run]
        watcher.cancel()
        return events[-1].reply

    reply = asyncio.run(press_stop())
    assert (reply.status, fake.hanging) == ("cancelled", False)
    assert agent.run_sync("Hi", history=reply.history).text == "Hello."


@pytest.mark.parametrize("window_is_known", [True, False])
def test_a_long_history_is_trimmed_by_whole_turns(fake, window_is_known):
    history = []
    for turn in range(40):
        call = Call("sell")
        history += [UserMessage(f"Turn {turn}"), ModelMessage(calls=(call,))]
        history += [ToolResult(call, "ok", "x" * 1200), ModelMessage("Yes.")]
    fake.window = 4096
    agent = agent_for(fake, Say("Hello."), window=4096 if window_is_known else None)
    reply = agent.run_sync("Hi", history=history)
    assert (reply.text, len(reply.history)) == ("Hello.", 162)
    assert reply.usage.requests == len(fake.bodies)
    assert (len(fake.bodies) == 1) == window_is_known
    (sent,) = fake.transcripts
    assert sent[1][0] == "user"
    assert ("user", "Turn 39") in sent
    assert ("user", "Turn 0") not in sent


def test_a_turn_too_long_for_the_window_is_reported_not_cut(fake):
    reply = agent_for(fake, window=4096).run_sync("긴 " * 12_000)
    assert (reply.failure.kind, fake.bodies) == ("window", [])


def test_half_a_surrogate_pair_does_not_end_the_conversation(fake):
    agent = agent_for(fake, Say("Hi \ud83d"), Say("Bye."))
    assert agent.run_sync("Bye \ud83d", history=agent.run_sync("Hi").history).text == "Bye."


# What follows is particular to one provider, or lies in the part that they share.


def test_old_results_of_the_same_turn_give_way_last():
    fake, look = fakes.Ollama(), tool(name="look")(lambda: "x" * 4000)
    script = [Say(calls=(("look", {}),))] * 3 + [Say("Seen.")]
    assert agent_for(fake, *script, tools=[look], window=4096).run_sync("Look").text == "Seen."
    results = [entry[1] for entry in fake.transcripts[-1] if entry[0] == "result"]
    assert [text.startswith("[Left out") for text in results] == [True, False, False]


@pytest.mark.parametrize("kind", [fakes.Responses, fakes.ChatCompletions])
def test_broken_arguments_are_repaired_or_refused_and_never_sent_back(kind):
    calls = (("sell", "{'item_id': 'a',}"), ("sell", '{"item_id": "a", "quantity": 1'))
    reply = agent_for(kind(), Say(calls=calls), Say("One.")).run_sync("Buy", state=Shop())
    assert (statuses(reply), reply.text) == (["ok", "invalid"], "One.")


def test_claude_is_asked_to_drop_thinking_that_no_longer_fits():
    fake = fakes.Anthropic()
    stale = fake.error(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    agent = agent_for(fake, Say(calls=(SELL,)), stale, Say("Sold."))
    assert agent.run_sync("Buy", state=Shop()).text == "Sold."
    assert "thinking" not in fake.bodies[1]
    assert fake.bodies[2]["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
    assert "thinking-binding" in fake.headers["anthropic-beta"]


def test_retry_after_as_a_date_or_in_the_body():
    fake = fakes.Gemini()
    dated = fake.error(429, "Later.", {"retry-after": formatdate(time.time() + 7200, usegmt=True)})
    in_body = httpx2.Response(429, json={"error": {"details": [{"retryDelay": "7200s"}]}})
    for response in (dated, in_body):
        failure = agent_for(fake, response).run_sync("Hi").failure
        assert failure.retry_after == pytest.approx(7200, abs=600)


def test_thinking_left_in_the_text_is_not_the_answer():
    agent = agent_for(fakes.ChatCompletions(), Say("<think>Hm.</think>\nHello."))
    assert agent.run_sync("Hi").text == "Hello."


@pytest.mark.parametrize(
    ("spec", "remedy"),
    [
        ("anthropic:m", "ANTHROPIC_API_KEY"),
        ("openai:m", "OPENAI_API_KEY"),
        ("gemini:m", "GEMINI_API_KEY"),
        ("openai-compatible:m", "OPENAI_BASE_URL"),
    ],
)
def test_a_missing_setting_is_named_before_anything_is_sent(spec, remedy, monkeypatch):
    for variable in (remedy, "GOOGLE_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    assert f"Set {remedy}" in Agent(spec).run_sync("Hi").text


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("gpu.example:8000", "http://gpu.example:8000"),
        ("https://gpu.example", "https://gpu.example"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    model = providers.model_from_spec("ollama:qwen3:8b")
    assert (model.name, model.base_url) == ("qwen3:8b", url)
