"""Both examples under a hostile model and injected faults, for thousands of steps.

The model has one wish at a time, and resends it, respelt, whenever anything went wrong. Effects
are counted where they happen, apart from the library: a wish may take effect at most once, and
a wish that the model was told is done must have taken effect.
"""

import asyncio
import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp.server.mcpserver.exceptions import ToolError

from examples import restaurant, warehouse, warehouse_server
from tagtalk.agent import (
    Agent,
    Call,
    Journal,
    Limits,
    ModelMessage,
    ToolResult,
    TransientError,
    dump_history,
    load_history,
)
from tagtalk.agent.mcp import McpServer
from tests.agent.support import assert_each_call_has_one_result

LIMITS = Limits(backoff=0, steps=12, reasks=6)


class Trial:
    """The hostile model, the source of faults, and the count of what happened."""

    def __init__(self, random, wishes, lies, honest, seen):
        self.random, self.wishes, self.lies, self.honest = random, wishes, lies, honest
        self.seen = seen
        self.wish, self.effects, self.troubled, self.told_done = None, 0, False, False
        self.run, self.recovered = None, []

    async def respond(self, request):
        self.seen["steps"] += 1
        last, dice = request.messages[-1], self.random.random()
        if isinstance(last, ToolResult) and last.status == "ok" and last.write_id and self.wish:
            self.told_done = True
            if self.troubled:
                self.recovered.append(self.wish)
        if self.troubled and not (self.told_done and dice < 0.5):
            self.seen["resends"] += 1
            self.troubled = not self.told_done
            return ModelMessage(calls=(self.respelt(*self.wish),))
        self.next_wish()
        dice = self.random.random()
        if dice < 0.05:
            raise TransientError("Overloaded.")
        if dice < 0.15:
            return ModelMessage(self.random.choice(self.lies))
        if dice < 0.25:
            return ModelMessage(self.honest)
        if dice < 0.30:
            return ModelMessage(self.lies[0], (Call(*self.wishes(self.random)),), "cut_off")
        self.wish = self.wishes(self.random)
        while self.wish in self.recovered:  # in this turn, nobody could tell it from a resend
            self.wish = self.wishes(self.random)
        return ModelMessage(calls=(self.respelt(*self.wish),))

    def next_wish(self):
        assert self.effects <= (self.wish is not None), f"{self.wish} took effect too often"
        assert self.effects or not self.told_done, f"{self.wish} was lost"
        self.wish, self.effects, self.troubled, self.told_done = None, 0, False, False

    def respelt(self, name, arguments):
        text = json.dumps(arguments)
        return self.random.choice(
            [
                Call(name, arguments),
                Call(name.upper(), {key.title(): value for key, value in arguments.items()}),
                Call(name, {k: str(v) if type(v) is int else v for k, v in arguments.items()}),
                Call.parse(name, text.replace('"', "'")),
                Call.parse(name, f"```json\n{text}\n```"),
            ]
        )

    async def fault(self, moment, error):
        """Perhaps fail, or press Stop and hang."""
        self.effects += moment == "after commit"
        dice = self.random.random()
        if dice < 0.2:
            self.seen[f"faults {moment}"] += 1
            self.troubled |= moment == "after commit"
            if dice < 0.04 and moment == "after commit":
                self.run.cancel()
                await asyncio.Event().wait()
            raise error("connection reset" if dice < 0.15 else "???")

    async def turns(self, make_agent, state, count):
        """Run turns, with a restart of everything but the journal and the history between them."""
        history, approve = [], None
        for _ in range(count):
            agent = make_agent()
            self.recovered.clear()
            prompt = "Go on." if approve is None else None
            self.run = agent.stream(prompt, state=state, history=history, approve=approve)
            async for _ in self.run:
                pass
            reply = self.run.reply
            # A broken assertion in respond() would end up here, as an internal failure.
            assert not isinstance(reply.failure and reply.failure.__cause__, AssertionError)
            assert_each_call_has_one_result(reply.history)
            self.seen.update(step.status for step in reply.record.steps)
            self.seen.update(["repeated"] * sum(step.repeated for step in reply.record.steps))
            self.seen.update(["lies stopped"] * len(reply.record.guards))
            if self.told_done or any(s.status == "ok" for s in reply.record.steps[-1:]):
                self.troubled = False  # the user has heard of it: a twin now is a new order
            yield reply
            history = load_history(dump_history(reply.history))
            approve = self.random.random() < 0.3 if reply.pending else None
        self.next_wish()


def restaurant_wish(random):
    item = random.choice([*restaurant.MENU, "smash-burger", "smash-burger", "gold-burger", ""])
    quantity = random.choice([1, 1, 1, 2, 2, 15, 0, -1, 10**9, 1.5, "many", True])
    name = random.choice(["add_to_cart"] * 5 + ["remove_from_cart"] * 2 + ["confirm_order", "free"])
    return name, {} if name == "confirm_order" else {"item_id": item, "quantity": quantity}


def test_the_restaurant(monkeypatch):
    seen, current = Counter(), []

    def unreliable(body):
        async def call(ctx, **arguments):
            await current[-1].fault("before commit", TransientError)
            result = body(ctx, **arguments)
            await current[-1].fault("after commit", TransientError)
            return result

        return call

    for tool in restaurant.TOOLS[1:]:
        monkeypatch.setattr(tool._body, "function", unreliable(tool._body.function))
        monkeypatch.setattr(tool._body, "is_async", True)

    async def evening(random):
        lies = ["I added the lobster roll.", "已添加龙虾卷。", "J'ai ajouté la guédille au homard."]
        trial = Trial(random, restaurant_wish, lies, "Anything else?", seen)
        current.append(trial)
        order, journal, sent = restaurant.Order(), Journal(), None
        guards = [restaurant.matches_the_order]

        def make_agent():
            return Agent(
                trial, tools=restaurant.TOOLS, answer_guards=guards, limits=LIMITS, journal=journal
            )

        async for reply in trial.turns(make_agent, order, 12):
            assert not any(lie in reply.text for lie in lies)
            for item, quantity in order.cart.items():
                assert not restaurant.MENU[item].sold_out
                assert type(quantity) is int
                assert 0 < quantity <= restaurant.MOST_OF_ONE_DISH
            assert len(set(order.changes)) == len(order.changes)
            if order.confirmed:
                sent = sent or dict(order.cart)
                assert order.cart == sent != {}
            elif random.random() < 0.1:
                item = random.choice(list(order.menu))
                order.menu[item] = replace(order.menu[item], sold_out=True)

    @settings(max_examples=70)
    @given(st.randoms(use_true_random=True))
    def check(random):
        asyncio.run(evening(random))

    check()
    assert_it_was_a_real_test(seen, steps=3000)


def warehouse_wish(random):
    if random.random() < 0.15:
        return "search_items", {"query": random.choice(["T-", "%", "'; DROP TABLE stock; --"])}
    item = random.choice(["T-101", "T-101", "T-101", "T-202", "V-310", "X-1"])
    arguments = {"item": item, "quantity": random.choice([1, 1, 1, 2, 2, 7, 26, 0, -3, "all"])}
    return "reserve", arguments | ({"request_id": "mine"} if random.random() < 0.05 else {})


@pytest.mark.timeout(600)
def test_the_warehouse(tmp_path):
    seen, current, path = Counter(), [], tmp_path / "stock.db"
    at_first = {item: available for item, _, available in warehouse_server.STOCK}

    async def fault(moment):
        await current[-1].fault(moment, ToolError)

    async def shift(random, server):
        with warehouse_server.transaction(path) as database:
            database.execute("DELETE FROM reservations")
            database.executemany("REPLACE INTO stock VALUES (?, ?, ?)", warehouse_server.STOCK)
        lies = ['{"reserved": [{"number": 1, "item": "X-1", "quantity": 5}]}', "Reserved X-1!"]
        trial = Trial(random, warehouse_wish, lies, '{"reserved": []}', seen)
        current.append(trial)
        agent = warehouse.clerk(trial, server, Journal(), LIMITS)

        async for reply in trial.turns(lambda: agent, None, 8):
            with warehouse_server.transaction(path) as database:
                stock = dict(database.execute("SELECT item, available FROM stock").fetchall())
                made = database.execute("SELECT number, item, quantity FROM reservations")
                made = [warehouse.Reservation(**row) for row in made]
            assert min(stock.values()) >= 0
            for reservation in made:
                assert 0 < reservation.quantity <= warehouse.MOST_AT_ONCE
                stock[reservation.item] += reservation.quantity
            assert stock == at_first
            assert "X-1" not in reply.answer
            assert all(claim in made for claim in (reply.output.reserved if reply.output else ()))

    with McpServer(warehouse_server.build(path, fault)) as server:

        @settings(max_examples=45)
        @given(st.randoms(use_true_random=True))
        def check(random):
            asyncio.run(shift(random, server))

        check()
    assert_it_was_a_real_test(seen, steps=2000)


def assert_it_was_a_real_test(seen, steps):
    print(dict(seen))
    assert seen["steps"] > steps
    kinds = ["ok", "refused", "invalid", "unknown", "repeated", "resends", "lies stopped"]
    assert all(seen[kind] >= 5 for kind in [*kinds, "faults before commit", "faults after commit"])
