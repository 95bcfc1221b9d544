"""What the agent library itself costs, beside pydantic-ai in the same run.

    uv run --group bench python benchmarks/agent_overhead.py

Both get ten typed tools that do nothing and a model that answers at once: ten calls, then a
text. The two take turns, and medians are compared. The exit status is 1 if a target is missed.
"""

import asyncio
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

import pydantic_ai
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from tagtalk.agent import Agent, Call, ModelMessage, ModelRequest, tool

CALLS, RUNS, IMPORTS = 10, 40, 7
ARGUMENTS = {"item_id": "T-101", "quantity": 2}
Conversation = Callable[[], Awaitable[tuple[str, int]]]  # gives the answer and the calls that ran


def plain(item_id: str, quantity: int = 1) -> str:
    """Look an item up."""
    return "found"


async def awaited(item_id: str, quantity: int = 1) -> str:
    """Look an item up."""
    return "found"


def ours(function: Callable[..., Any], writes: bool) -> Conversation:
    class Instant:
        async def respond(self, request: ModelRequest) -> ModelMessage:
            step = len(request.messages) // 2
            if step == CALLS:
                return ModelMessage("Done.")
            return ModelMessage(calls=(Call(f"tool_{step}", dict(ARGUMENTS)),))

    tools = [tool(name=f"tool_{n}", writes=writes)(function) for n in range(CALLS)]
    agent = Agent(Instant(), tools=tools)

    async def converse() -> tuple[str, int]:
        reply = await agent.run("Go")
        return reply.text, sum(step.value == "found" for step in reply.record.steps)

    return converse


def theirs(function: Callable[..., Any]) -> Conversation:
    async def instant(messages: list[Any], info: Any) -> ModelResponse:
        step = len(messages) // 2
        if step == CALLS:
            return ModelResponse(parts=[TextPart("Done.")])
        return ModelResponse(parts=[ToolCallPart(f"tool_{step}", dict(ARGUMENTS))])

    tools = [pydantic_ai.Tool(function, name=f"tool_{n}") for n in range(CALLS)]
    agent = pydantic_ai.Agent(FunctionModel(instant), tools=tools)

    async def converse() -> tuple[str, int]:
        result = await agent.run("Go")
        parts = [part for message in result.all_messages() for part in message.parts]
        return result.output, sum(getattr(part, "content", None) == "found" for part in parts)

    return converse


async def seconds_per_step(*conversations: Conversation) -> list[float]:
    samples: list[list[float]] = [[] for _ in conversations]
    for _ in range(RUNS):
        for converse, times in zip(conversations, samples, strict=True):
            start = time.perf_counter()
            outcome = await converse()
            times.append((time.perf_counter() - start) / (CALLS + 1))
            if outcome != ("Done.", CALLS):
                sys.exit(f"A run went wrong: {outcome}")
    return [statistics.median(times) for times in samples]


def seconds_to_import(*modules: str) -> list[float]:
    code = (
        "import time; t = time.perf_counter(); from {} import Agent; print(time.perf_counter()-t)"
    )
    rounds = [
        [float(subprocess.check_output([sys.executable, "-c", code.format(m)])) for m in modules]
        for _ in range(IMPORTS)
    ]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> int:
    def step(function: Callable[..., Any], writes: bool = False) -> list[float]:
        return asyncio.run(seconds_per_step(ours(function, writes), theirs(function)))

    rows = [
        ("step, async tool", step(awaited), 1 / 5),
        ("step, plain tool", step(plain), 1 / 5),
        ("step, async write", step(awaited, writes=True), 1 / 5),
        ("import", seconds_to_import("tagtalk.agent", "pydantic_ai"), 1 / 4),
    ]
    print(f"Milliseconds, beside pydantic-ai {version('pydantic-ai-slim')}")
    print(f"{'':18}{'tagtalk':>10}{'baseline':>10}{'ratio':>8}{'target':>8}")
    for name, (mine, baseline), target in rows:
        print(f"{name:18}{mine * 1e3:10.2f}{baseline * 1e3:10.2f}{mine / baseline:8.3f}{target:8}")
    return int(any(mine / baseline > target for _, (mine, baseline), target in rows))


if __name__ == "__main__":
    sys.exit(main())
