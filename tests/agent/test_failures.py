"""Each of the four failures gets its own remedy, and none is swallowed."""

import logging

import pytest
from pydantic import BaseModel

from tagtalk.agent import (
    Call,
    ErrorWords,
    FalseReport,
    Limits,
    ModelError,
    ModelMessage,
    Rejected,
    TransientError,
    tool,
)
from tests.agent.support import Shop, events_of, scripted, sell, statuses


def failing(*errors):
    left = list(errors)

    @tool
    def look():
        if left:
            raise left.pop(0)
        return "Seen."

    return look, left


def test_a_transient_failure_of_the_model_is_retried_after_the_time_it_asks_for():
    agent = scripted(TransientError("429", retry_after=0.01), ConnectionResetError(), "Hello.")
    reply = agent.run_sync("Hi")
    assert (reply.text, reply.usage.requests) == ("Hello.", 3)
    assert [retry.wait for retry in reply.record.retries] == [0.01, 0]


def test_waits_double_up_to_a_cap():
    limits = Limits(retries=9, backoff=1, longest_wait=10)
    waits = [limits.wait_before_retry(TransientError(""), made) for made in (0, 2, 8, 9)]
    assert waits == [pytest.approx(1, rel=0.25), pytest.approx(4, rel=0.25), 10, None]


@pytest.mark.parametrize(
    ("error", "requests"),
    [
        (TransientError("It is down."), 4),
        (TransientError("It is down.", retry_after=3600), 1),
        (ModelError("It is down.", "auth"), 1),
    ],
)
def test_retries_are_bounded_and_the_user_is_told(error, requests, caplog):
    reply = scripted(*[error] * 9).run_sync("Hi")
    assert (reply.status, reply.failure, reply.usage.requests) == ("failed", error, requests)
    assert "It is down." in reply.text
    assert "It is down." in caplog.text


def test_a_transient_failure_of_a_read_is_retried_without_the_model():
    look, _ = failing(TimeoutError(), TransientError("busy"))
    reply = scripted(Call("look"), "Seen.", tools=[look]).run_sync("Look")
    assert (statuses(reply), reply.text, reply.usage.requests) == (["ok"], "Seen.", 2)


def test_a_business_error_goes_to_the_model_and_is_never_retried():
    look, left = failing(Rejected("No permission."), Rejected("Again."))
    agent = scripted(Call("look"), "You may not.", tools=[look])
    assert agent.run_sync("Look").text == "You may not."
    assert len(left) == 1
    assert agent.model.requests[1].messages[-1].text == "Refused: No permission."


def test_a_failure_that_the_model_keeps_quiet_is_told_and_logged(caplog):
    look, _ = failing(KeyError("password=hunter2"))
    agent = scripted(Call("look"), "All is well.", tools=[look])
    reply = agent.run_sync("Look")
    assert "look failed" in reply.text
    assert "hunter2" not in f"{reply.text} {agent.model.requests}"
    assert any(r.levelno == logging.ERROR and r.exc_info[0] is KeyError for r in caplog.records)


def test_a_failure_that_was_made_good_needs_no_warning():
    look, _ = failing(KeyError())
    reply = scripted(Call("look"), Call("look"), "Seen.", tools=[look]).run_sync("Look")
    assert (statuses(reply), reply.text) == (["failed", "ok"], "Seen.")


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (ModelMessage(" "), "empty"),
        (ModelMessage("Sold", (Call("sell", {"item_id": "a"}),), "cut_off"), "cut off"),
        (ModelMessage("Sold", (Call("sell", {"item_id": "a"}),), "abnormal"), "abnormally"),
        (Call("steal"), "no tool 'steal'"),
    ],
)
def test_invalid_output_is_asked_for_again_with_the_reason_and_within_a_budget(bad, reason):
    shop, agent = Shop(), scripted(bad, "Hello.", *[bad] * 9, tools=[sell])
    assert agent.run_sync("Hi", state=shop).text == "Hello."
    assert reason in agent.model.requests[1].messages[-1].text

    reply = agent.run_sync("Hi", state=shop)
    assert (reply.failure.kind, reply.usage.requests) == ("invalid_output", 4)
    assert not shop.sold


class Verdict(BaseModel):
    level: int


def test_structured_output_takes_the_same_path():
    agent = scripted("High!", '{"level": "high"}', '```json\n{"level": 3}\n```', output=Verdict)
    reply = agent.run_sync("Rate it")
    assert (reply.output, reply.text) == (Verdict(level=3), '{"level": 3}')
    assert "level" in agent.model.requests[0].instructions
    assert "not JSON" in agent.model.requests[1].messages[-1].text
    assert "valid integer" in agent.model.requests[2].messages[-1].text


def really_sold(ctx, text):
    if "Sold" in text and not ctx.state.sold:
        raise FalseReport(f"You said {text!r}, but the till is empty.")


def test_a_false_report_is_corrected():
    lines = ["Sold!", Call("sell", {"item_id": "a"}), "Sold one."]
    agent = scripted(*lines, tools=[sell], answer_guards=[really_sold])
    assert agent.run_sync("Buy", state=Shop()).text == "Sold one."
    assert "till is empty" in agent.model.requests[1].messages[-1].text


def test_a_stubborn_false_report_is_never_shown():
    run = scripted(*["Sold!"] * 9, answer_guards=[really_sold]).stream("Buy", state=Shop())
    events_of(run)
    assert (run.reply.status, run.reply.failure.kind) == ("failed", "false_report")
    assert "Sold" not in run.reply.text
    assert [m.text for m in run.reply.history if getattr(m, "shown", False)] == [run.reply.text]


def test_the_fallback_writes_the_answer_when_the_budget_is_spent():
    agent = scripted(
        "Sold!",
        answer_guards=[really_sold],
        fallback=lambda ctx, failure: f"{ctx.state.stock} in stock ({failure.kind}).",
        limits={"reasks": 0},
    )
    assert agent.run_sync("Buy", state=Shop()).text == "10 in stock (false_report)."


def test_a_mended_answer_costs_no_request_and_is_checked_again():
    guards = [really_sold, lambda ctx, text: text.replace("{n}", "10").replace("{lie}", "Sold")]
    agent = scripted("{n} left.", "{lie}!", "Nothing yet.", answer_guards=guards)
    reply = agent.run_sync("Stock?", state=Shop())
    assert (reply.text, reply.history[-1].text, reply.usage.requests) == ("10 left.",) * 2 + (1,)
    assert agent.run_sync("Buy", state=Shop()).text == "Nothing yet."


@pytest.mark.parametrize(
    "guard", [lambda ctx, text: 1 / 0, lambda ctx, text: False, lambda ctx, text: text + "!"]
)
def test_a_broken_guard_fails_closed(guard):
    reply = scripted("Unchecked", answer_guards=[guard]).run_sync("Hi")
    assert reply.status == "failed"
    assert "Unchecked" not in reply.text


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Connection reset", "transient"),
        ("HTTP 503", "transient"),
        ("요청 시간 초과", "transient"),
        ("The livestock feed timed out", "transient"),
        ("물류 센터의 T-202 재고는 6개라 10개를 예약할 수 없습니다", "business"),
        ("Connection refused: permission denied", "business"),
        ("일시적으로 품절입니다", "business"),
        ("Error executing tool search_items", "internal"),
        ("Cannot ship 500 of T-503", "internal"),
        ("", "internal"),
    ],
)
def test_errors_that_are_only_text(text, kind):
    assert ErrorWords().classify(text).kind == kind


def test_the_words_can_be_extended():
    words = ErrorWords(business=["épuisé"], transient="réessayez")
    assert words.classify("Réessayez").kind == "transient"
    assert words.classify("Épuisé, réessayez").kind == "business"
    assert words.classify("r").kind == "internal"
