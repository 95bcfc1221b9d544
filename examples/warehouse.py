"""A warehouse clerk that meets all four failures, and a write that must not run twice.

python examples/warehouse.py                      # a replay: no key, no network
python examples/warehouse.py --model openai:NAME "Reserve 10 thermocouples, or all there are"
"""

import argparse
import asyncio
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from tagtalk.agent import (
    Agent,
    AgentError,
    Call,
    CallFinished,
    Context,
    FalseReport,
    Journal,
    Limits,
    Model,
    Rejected,
    Retrying,
)
from tagtalk.agent.mcp import McpServer
from tagtalk.agent.testing import ScriptedModel

MOST_AT_ONCE = 25
INSTRUCTIONS = "You are a warehouse clerk. Look items up, and reserve what is asked for."
CLAIM = re.compile(
    r"(?<!not )(?<!be )(?<!was )(?<!is )\breserved\b|예약(했|하였|되었|됐|.?완료)", re.I
)


class Reservation(BaseModel):
    number: int
    item: str
    quantity: int


class Report(BaseModel):
    reserved: list[Reservation] = Field(description="What you reserved for this request.")
    note: str = Field("", description="Only what could not be done, and why.")


def clerk(
    model: Model | str, server: McpServer, journal: Journal, limits: Limits | None = None
) -> Agent:
    search = server.tool("search_items", writes=False)
    reserve = server.tool("reserve", approval=False, write_id_as="request_id")

    @reserve.validator
    def within_authority(quantity: int) -> None:
        if quantity > MOST_AT_ONCE:
            raise Rejected(f"A clerk may reserve at most {MOST_AT_ONCE} at once.")

    @reserve.check
    async def reservation_made(ctx: Context[None]) -> Reservation | None:
        found = await server.call("list_reservations", {"request_id": ctx.write_id})
        return Reservation(**found[0]) if found else None

    async def matches_the_books(ctx: Context[None], text: str) -> str:
        """The model's list is replaced by the database's. A note that claims more is refused."""
        writes = dict.fromkeys(step.write_id for step in ctx.record.steps if step.write_id)
        rows: list[Any] = []
        for write_id in writes:
            rows += await server.call("list_reservations", {"request_id": write_id})
        report, real = Report.model_validate_json(text), [Reservation(**row) for row in rows]
        if any(claimed not in real for claimed in report.reserved):
            raise FalseReport(f"The books show only these reservations: {rows or 'none'}.")
        if CLAIM.search(report.note) and not real:
            raise FalseReport("The books show no reservation, but the note claims one.")
        if len(report.reserved) == len(real) and all(made in report.reserved for made in real):
            return text
        return Report(reserved=real, note=report.note).model_dump_json()

    return Agent(
        model,
        tools=[search, reserve],
        instructions=INSTRUCTIONS,
        output=Report,
        answer_guards=[matches_the_books],
        journal=journal,
        limits=limits,
    )


REQUEST = "Reserve 10 thermocouples, or as many as there are."
REPLAY: list[str | Call] = [
    Call("search_items", {"query": "thermocouple"}),  # the server fails once: transient
    Call("reserve", {"item": "T-202", "quantity": 10}),  # there are 6: business
    "All done!",  # not JSON: invalid output
    '{"reserved": [{"number": 1, "item": "T-202", "quantity": 10}]}',  # a false report
    Call("reserve", {"item": "T-202", "quantity": 6}),  # it commits, and no answer comes
    Call("reserve", {"item": "T-202", "quantity": 6}),  # the same again: it must not run
    '{"reserved": [{"number": 1, "item": "T-202", "quantity": 6}], "note": "4 are lacking."}',
]


async def work(model: Model | str, request: str, folder: Path) -> None:
    program = Path(__file__).with_name("warehouse_server.py")
    async with McpServer([sys.executable, program, folder / "stock.db", "--faults"]) as server:
        agent = clerk(model, server, Journal(folder / "journal.db"), Limits(tool_seconds=2))
        print(f"Request: {request}")
        run = agent.stream(request, conversation="front-desk")
        async for event in run:
            match event:
                case Retrying(failure):
                    print(f"  [{failure.kind}] {one_line(str(failure))}")
                case CallFinished(step):
                    label = step.failure.kind if step.failure else step.status
                    call = f"{step.call.tool} {step.call.arguments}"
                    print(f"  [{label}] {call} -> {one_line(step.text)}")
        print(f"Clerk: {run.reply.text}")
        print(f"In the database: {await server.call('list_reservations')}")


def one_line(text: str) -> str:
    return " ".join(text.split())[:120]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("request", nargs="?", default=REQUEST)
    parser.add_argument("--model", help="such as anthropic:NAME; without it, a replay runs")
    options = parser.parse_args()
    if not options.model:
        if options.request != REQUEST:
            parser.error("a replay cannot answer your own request; add --model")
        print("REPLAY: the model follows a script. The server, database and checks are real.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            model = options.model or ScriptedModel(*REPLAY)
            asyncio.run(work(model, options.request, Path(folder)))
        except AgentError as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
