"""A write happens once; an order given twice happens twice."""

import asyncio
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagtalk.agent import (
    Call,
    Fix,
    Journal,
    ModelError,
    Rejected,
    TransientError,
    UsageError,
    dump_history,
    load_history,
    tool,
)
from tests.agent.support import Shop, assert_each_call_has_one_result, scripted, sell, statuses


def pay(amount=5):
    return Call("pay", {"amount": amount})


def bank(*faults, checked=False, **options):
    """A tool whose tries fail "before" or "after" the payment, or "hang" after it."""
    ledger, to_come = [], list(faults)

    @tool(writes=True, **options)
    async def pay(ctx, amount: float, currency: str = "EUR"):
        fault = to_come.pop(0) if to_come else None
        if fault != "before":
            ledger.append(ctx.write_id)
        if fault == "hang":
            await asyncio.Event().wait()
        if fault:
            raise TransientError("The line dropped.")
        return "Paid."

    if checked:
        pay.check(lambda ctx: "Paid." if ctx.write_id in ledger else None)
    return pay, ledger


@pytest.mark.parametrize("fault", ["after", "hang"])
def test_a_write_that_commits_then_fails_is_found_by_its_check_and_not_resent(fault):
    paying, ledger = bank(fault, checked=True, timeout=0.5)
    resent = Call("Pay", {"currency": "EUR", "amount": "5.0"})
    reply = scripted(pay(), resent, "Paid.", tools=[paying]).run_sync("Pay")
    assert (len(ledger), reply.text) == (1, "Paid.")
    assert [(step.value, step.repeated) for step in reply.record.steps] == [
        ("Paid.", False),
        ("Paid.", True),
    ]


def test_a_write_that_its_check_does_not_find_is_validated_and_tried_again():
    paying, ledger = bank("before", "before", checked=True)
    ids = []
    paying.validator(lambda ctx: ids.append(ctx.write_id))
    assert statuses(scripted(pay(), "Paid.", tools=[paying]).run_sync("Pay")) == ["ok"]
    assert ids == ["", ledger[0], ledger[0]]
    assert len(ledger) == 1


@pytest.mark.parametrize("check", [None, lambda: 1 / 0])
def test_with_no_working_check_it_is_never_repeated_and_the_user_is_told(check):
    paying, ledger = bank("after")
    if check:
        paying.check(check)
    agent = scripted(pay(), pay(), pay(6), "All paid.", *[pay(), "Paid."] * 2, tools=[paying])
    reply = agent.run_sync("Pay")
    assert statuses(reply) == ["unknown", "unknown", "ok"]
    assert reply.text.count("not known whether pay") == 1

    reply = agent.run_sync("Try again", history=reply.history)
    assert (statuses(reply), len(ledger)) == (["unknown"], 2)

    (doubtful,) = agent.journal.unknown()
    agent.journal.settle(doubtful.id, happened=True)
    assert statuses(agent.run_sync("Pay once more", history=reply.history)) == ["ok"]
    assert len(ledger) == 3


def test_a_saved_history_carries_the_doubt_to_a_new_agent():
    paying, ledger = bank("after")
    saved = dump_history(scripted(pay(), "Hm.", tools=[paying]).run_sync("Pay").history)
    reply = scripted(pay(), "Hm.", tools=[paying]).run_sync("Again", history=load_history(saved))
    assert (statuses(reply), len(ledger)) == (["unknown"], 1)


def test_one_customers_doubt_does_not_stop_anothers_order():
    paying, ledger = bank("after")
    agent = scripted(*[pay(), "Hm."] * 3, tools=[paying])
    first, second = {}, {}
    replies = [agent.run_sync("Pay", state=state) for state in (first, second, first)]
    assert [statuses(reply) for reply in replies] == [["unknown"], ["ok"], ["unknown"]]
    assert len(ledger) == 2


def test_the_same_thing_ordered_again_is_done_again():
    paying, ledger = bank("after", checked=True)
    agent = scripted(
        [pay(), pay()], "Two.", pay(), pay(), "Two more.", pay(), "One.", tools=[paying]
    )
    history = agent.run_sync("Pay twice").history
    assert len(ledger) == 2
    agent.run_sync("Twice more", history=history)
    agent.run_sync("And once, with no history")
    assert len(set(ledger)) == 5


@pytest.mark.parametrize(("keeps_history", "payments"), [(False, 1), (True, 2)])
def test_asking_again_after_a_failed_run(keeps_history, payments):
    paying, ledger = bank()
    agent = scripted(pay(), ModelError("Down."), pay(), "Paid.", tools=[paying])
    failed = agent.run_sync("Pay")
    assert "Already done:\n- Paid." in failed.text
    agent.run_sync("Pay", history=failed.history if keeps_history else [])
    assert len(ledger) == payments


@pytest.mark.parametrize("checked", [True, False])
def test_a_cancelled_write_is_not_repeated(checked):
    paying, ledger = bank("hang", checked=checked)
    agent = scripted(pay(), pay(), "Done.", tools=[paying])

    async def cancel_then_ask_again():
        task = asyncio.create_task(agent.run("Pay"))
        for _ in range(1000):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return await agent.run("Pay")

    reply = asyncio.run(cancel_then_ask_again())
    assert (statuses(reply), len(ledger)) == (["ok" if checked else "unknown"], 1)


def test_a_thread_that_is_still_writing_keeps_its_turn_and_is_not_checked_early():
    ledger, may_finish = [], threading.Event()

    @tool(writes=True, timeout=0.05)
    def pay(amount: int):
        may_finish.wait(30)
        ledger.append(amount)
        return "Paid late."

    pay.check(lambda: "Paid." if ledger else None)

    def resend(request):
        threading.Timer(0.05, may_finish.set).start()
        return Call("pay", {"amount": 5})

    reply = scripted(Call("pay", {"amount": 5}), resend, "Done.", tools=[pay]).run_sync("Pay")
    assert (statuses(reply), ledger, reply.text) == (["unknown", "ok"], [5], "Done.")
    assert reply.record.steps[1].value == "Paid late."


@pytest.mark.parametrize("shared_by", ["state", "lock"])
def test_no_write_comes_between_anothers_validation_and_execution(shared_by):
    shop = Shop(stock=3)

    @tool(writes=True, lock=(lambda ctx: "shop") if shared_by == "lock" else None)
    def take():
        shop.stock -= 1

    @take.validator
    def any_left():
        left = shop.stock
        time.sleep(0.01)  # room for a rival
        if not left:
            raise Rejected("None left.")

    def customer(_):  # each with an agent, a thread and an event loop of their own
        state = shop if shared_by == "state" else object()
        return statuses(scripted(Call("take"), "Ok.", tools=[take]).run_sync("Go", state=state))[0]

    with ThreadPoolExecutor(8) as crowd:
        assert sorted(crowd.map(customer, range(8))) == ["ok"] * 3 + ["refused"] * 5
    assert shop.stock == 0


def test_the_same_order_in_two_runs_at_once_is_two_orders():
    paying, ledger = bank()

    @tool
    async def meanwhile():
        return (await agent.call("pay", {"amount": 5}, conversation="desk")).text

    agent = scripted(pay(), Call("meanwhile"), "Done.", tools=[paying, meanwhile])
    agent.run_sync("Pay", conversation="desk")
    assert len(ledger) == 2


def test_approval_pauses_survives_a_restart_and_counts_once(tmp_path):
    paying, ledger = bank(approval=True)
    shop = Shop()

    def restarted(*lines):
        return scripted(*lines, tools=[paying, sell], journal=Journal(tmp_path / "journal.db"))

    sales = [Call("sell", {"item_id": item}) for item in "ab"]
    paused = restarted([sales[0], pay("5"), sales[1]]).run_sync("Go", state=shop, conversation="c")
    assert (paused.status, paused.pending.arguments) == ("needs_approval", {"amount": 5})
    assert (ledger, shop.sold) == ([], [("a", 1)])

    for _click in range(2):
        history = load_history(dump_history(paused.history))
        reply = restarted("Done.").run_sync(approve=True, state=shop, history=history)
        assert (reply.text, statuses(reply)) == ("Done.", ["ok"] * 3)
        assert (len(ledger), shop.sold) == (1, [("a", 1), ("b", 1)])
        assert_each_call_has_one_result(reply.history)


def test_approval_is_for_one_call_and_a_no_or_silence_runs_nothing():
    paying, ledger = bank(approval=True)
    agent = scripted([pay(5), pay(6)], "Paid 5 only.", "Hello.", tools=[paying])
    second = agent.run_sync(approve=True, history=agent.run_sync("Pay").history)
    assert second.pending.arguments == {"amount": 6}
    assert statuses(agent.run_sync(approve=False, history=second.history)) == ["ok", "refused"]
    assert_each_call_has_one_result(agent.run_sync("Never mind", history=second.history).history)
    assert len(ledger) == 1


def test_an_approved_call_is_validated_again_and_a_changed_one_is_asked_about_again():
    paying, ledger = bank(approval=True)
    paying.validator(lambda ctx: ctx.state != "frozen")

    def surcharge(ctx, call):
        return Fix("Fee.", {"amount": 6}) if ctx.state == "fee" else None

    agent = scripted(pay(), "No.", tools=[paying], call_guards=[surcharge])
    history = agent.run_sync("Pay").history
    assert statuses(agent.run_sync(approve=True, state="frozen", history=history)) == ["refused"]
    changed = agent.run_sync(approve=True, state="fee", history=history)
    assert (changed.pending.arguments, ledger) == ({"amount": 6}, [])


def test_a_journal_on_disk_must_be_usable_and_be_told_the_conversation(tmp_path):
    with pytest.raises(UsageError, match="folder that you can write to"):
        Journal(tmp_path / "missing" / "journal.db")
    with pytest.raises(UsageError, match="conversation="):
        scripted(tools=[sell], journal=Journal(tmp_path / "journal.db")).run_sync("Buy")


PAYER = """
import os, signal, sys
from pathlib import Path
from tagtalk.agent import Agent, Call, Journal, tool
from tagtalk.agent.testing import ScriptedModel

folder, checked, death = Path(sys.argv[1]), sys.argv[2] == "True", sys.argv[3]
ledger = folder / "ledger"
ledger.touch()

def moment(name):
    if name == death:
        os.kill(os.getpid(), signal.SIGKILL)

@tool(writes=True)
def pay(ctx, amount: int):
    moment("before the write")
    with ledger.open("a") as file:
        print(ctx.write_id, file=file)
    moment("between write and record")

if checked:
    pay.check(lambda ctx: "Paid." if ctx.write_id in ledger.read_text() else None)

model = ScriptedModel(Call("pay", {"amount": 5}), lambda _: moment("before the answer") or "Ok.")
agent = Agent(model, tools=[pay], journal=Journal(folder / "journal.db"))
print(agent.run_sync("Pay 5", conversation="invoice-7").record.steps[0].status)
"""


@pytest.mark.parametrize(
    ("death", "checked", "status"),
    [
        ("between write and record", True, "ok"),
        ("between write and record", False, "unknown"),
        ("before the write", True, "ok"),
        ("before the answer", False, "ok"),
    ],
)
def test_kill_9(tmp_path, death, checked, status):
    def run(death):
        command = [sys.executable, "-c", PAYER, tmp_path, str(checked), death]
        return subprocess.run(command, capture_output=True, text=True)

    def payments():
        return len((tmp_path / "ledger").read_text().split())

    assert run(death).returncode == -signal.SIGKILL
    assert (run("never").stdout.strip(), payments()) == (status, 1)
    run("never")  # once the first is known to be done, this is a second order
    assert payments() == (2 if status == "ok" else 1)
