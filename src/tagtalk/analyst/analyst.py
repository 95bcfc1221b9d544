"""One conversation's analyst: it has each question planned, and runs the plan through the loop."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from tagtalk.agent import (
    Agent,
    Call,
    Event,
    Model,
    ModelMessage,
    ModelRequest,
    Reply,
    Run,
    ToolResult,
)
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.local import LocalPlanner
from tagtalk.analyst.pasted_sql import statement_in
from tagtalk.analyst.remarks import add_remarks
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.snapshot import Snapshot
from tagtalk.analyst.sql_tool import sql
from tagtalk.analyst.thread import Thread
from tagtalk.analyst.toolbox import ALL_TOOLS, READING_TOOLS
from tagtalk.analyst.tools import analyse, question_back
from tagtalk.analyst.turn import Asked, Turn
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.result import Result
from tagtalk.reading.name_index import NameIndex

if TYPE_CHECKING:
    from tagtalk.analyst.provider import Provider

Planner = Literal["rules", "local", "provider"]
_MODELS_OWN_FAULTS = ("false_report", "invalid_output", "limit", "business", "internal")


@dataclass
class Conclusion:
    """How a turn ended. `reply` is said if nothing was carried out, or is the prose's outcome."""

    planner: Planner
    run: Reply
    reply: Result | None = None
    prose: Cited | None = None  # a provider model's, once it has passed the guards
    glossary: Glossary | None = None  # if the user taught something
    model_calls: int = 0

    @property
    def is_the_models_fault(self) -> bool:
        """As against a refused key or a server that is down, which the user has to hear of."""
        return self.run.failure is not None and self.run.failure.kind in _MODELS_OWN_FAULTS


@dataclass(frozen=True)
class Consulting:
    """The local model is being asked, which takes seconds, or has replied."""

    is_done: bool


_Way = AsyncGenerator[Event | Consulting | Conclusion]


@dataclass
class _Planned:
    """A plan in the shape of a model, so that it meets the same wall as any model's call."""

    call: Call | None

    async def respond(self, request: ModelRequest) -> ModelMessage:
        if self.call is None or isinstance(request.messages[-1], ToolResult):
            return ModelMessage("Done.")  # the words of the answer come from the result
        return ModelMessage(calls=(self.call,))


def _call_for(plan: Plan) -> Call | None:
    if plan.request is None:
        return plan.call
    return Call(analyse.name, plan.request.model_dump(mode="json", exclude_defaults=True))


def _planned(call: Call | None, turn: Turn) -> Run:
    tools = [tool for tool in ALL_TOOLS if call and tool.name == call.tool]
    return Agent(_Planned(call), tools=tools).stream("Planned.", state=turn)


async def _watched(run: Run, turn: Turn) -> AsyncGenerator[Event]:
    """If the watcher leaves before the end, the query is stopped too."""
    events, is_over = aiter(run), False
    try:
        async for event in events:
            yield event
        is_over = True
    finally:
        if not is_over:
            turn.reader.interrupt()
        await events.aclose()


class Analyst:
    """`model` is a provider's, and gets every question. `local` takes what the rules leave."""

    def __init__(
        self,
        model: Model | None = None,
        local: LocalPlanner | None = None,
        saved: Snapshot | None = None,
    ) -> None:
        self.local, self.saved = local, saved or Snapshot()
        self._thread = Thread(self.saved)
        self._provider: Provider | None = None
        if model:
            from tagtalk.analyst import provider  # with its guards, which the rules do not need

            self._provider = provider.Provider(model, self.saved)

    async def answer(
        self, question: str, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime
    ) -> AsyncGenerator[Event | Consulting | Conclusion]:
        if statement := statement_in(question, turn.catalog):
            way = self._run_sql(statement, turn)
        else:
            reading = asyncio.to_thread(self._thread.read, question, turn, index, glossary, now)
            turn.asked = await reading
            plan = turn.asked.plan
            turn.language = plan.slots.language
            if self._provider and not (plan.glossary or plan.is_settled):
                way = self._lead(self._provider, question, turn)
            else:
                way = self._follow_the_plan(question, turn)
        try:
            async with aclosing(way):
                async for event in way:
                    yield event
        finally:
            turn.reader.interrupt()  # a query that timed out may still be running

    async def call(self, tool: str, arguments: Mapping[str, Any], turn: Turn) -> Conclusion:
        """One call that someone else's model has planned."""
        planned = Agent(_Planned(Call(tool, dict(arguments))), tools=READING_TOOLS)
        run = await planned.run(tool, state=turn)
        return Conclusion("provider", run, question_back(run))

    async def _run_sql(self, statement: str, turn: Turn) -> _Way:
        """Pasted SQL needs no planning, whoever would have planned."""
        run = _planned(Call(sql.name, {"query": statement}), turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        self._thread.drop()
        yield Conclusion("rules", run.reply, question_back(run.reply))

    async def _follow_the_plan(self, question: str, turn: Turn) -> _Way:
        plan, context = turn.question.plan, turn.question.context
        planner: Planner = "rules"
        earlier = self._thread.earlier_slots
        if self.local and self.local.can_help(plan, context, earlier):
            yield Consulting(is_done=False)
            planner, plan = "local", await self.local.plan(plan, context, earlier)
            turn.asked = Asked(plan, context)
            yield Consulting(is_done=True)
        run = _planned(_call_for(plan), turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        plan.reply = plan.reply or question_back(run.reply)
        is_asking = plan.reply is not None and plan.reply.outcome == "clarify"
        self._thread.wait_for_a_reply(plan if is_asking else None, turn)
        if turn.findings:
            add_remarks(plan, turn.findings[-1].result)
            if plan.request:
                self._thread.build_on(plan, turn.findings[-1].result, turn)
        if self._provider and plan.is_settled:
            self._provider.overhear(question, turn, plan.reply)
        calls = int(planner == "local")
        yield Conclusion(planner, run.reply, plan.reply, glossary=plan.glossary, model_calls=calls)

    async def _lead(self, leader: "Provider", question: str, turn: Turn) -> _Way:
        from tagtalk.analyst import provider

        run = leader.start(question, turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        plan, reply = turn.question.plan, run.reply
        conclusion = Conclusion("provider", reply, model_calls=reply.usage.requests)
        if any(step.final for step in reply.record.steps):  # code has worded the answer
            turn.findings = [finding for finding in turn.findings if finding.errand]
        elif reply.failure is None:
            conclusion.prose, conclusion.reply = await asyncio.to_thread(
                provider.concluded, turn, reply
            )
        elif conclusion.is_the_models_fault or turn.findings:
            provider.keep_what_code_can_say(turn)
            if _call_for(plan) and not turn.findings:
                run = _planned(_call_for(plan), turn)
                async with aclosing(_watched(run, turn)) as events:
                    async for event in events:
                        yield event
                if turn.findings:
                    add_remarks(plan, turn.findings[-1].result)
            if turn.findings:
                turn.findings[-1].result.warnings += provider.set_aside_notes(turn)
            else:
                told = None if plan.is_abstention else plan.reply
                conclusion.reply = told or question_back(run.reply)
        leader.remember(turn, reply)
        is_asking = conclusion.reply is not None and conclusion.reply.outcome == "clarify"
        self._thread.wait_for_a_reply(plan if is_asking and plan.doubt else None, turn)
        if analyses := [finding for finding in turn.findings if not finding.errand]:
            self._thread.build_on(plan, analyses[-1].result, turn)
        yield conclusion
