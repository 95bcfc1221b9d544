"""A small shop, and checks that many tests share."""

import asyncio
from dataclasses import dataclass, field

from pydantic import PositiveInt

from tagtalk.agent import Agent, Context, Limits, ModelMessage, Rejected, ToolResult, tool
from tagtalk.agent.testing import ScriptedModel


@dataclass
class Shop:
    stock: int = 10
    sold: list[tuple[str, int]] = field(default_factory=list)


@tool(writes=True)
def sell(ctx: Context[Shop], item_id: str, quantity: PositiveInt = 1) -> str:
    """Sell an item."""
    ctx.state.stock -= quantity
    ctx.state.sold.append((item_id, quantity))
    return f"Sold {quantity} {item_id}."


@sell.validator
def in_stock(ctx, quantity):
    if quantity > ctx.state.stock:
        raise Rejected(f"Only {ctx.state.stock} left.")


def scripted(*lines, limits=None, **settings):
    limits = Limits(**{"backoff": 0} | (limits or {}))
    return Agent(ScriptedModel(*lines), limits=limits, **settings)


def statuses(reply):
    return [step.status for step in reply.record.steps]


def events_of(run):
    async def collect():
        return [event async for event in run]

    return asyncio.run(collect())


def assert_each_call_has_one_result(history):
    unanswered = []
    for message in history:
        if isinstance(message, ToolResult):
            assert message.call.id == unanswered.pop(0)
        else:
            assert not unanswered
            calls = message.calls if isinstance(message, ModelMessage) else ()
            unanswered = [call.id for call in calls]
    assert not unanswered
