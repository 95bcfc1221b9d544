"""One conversation's analyst: it has each question planned, and runs the plan through the loop."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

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
from tagtalk.analyst import provider, rules
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.local import LocalPlanner
from tagtalk.analyst.pasted_sql import statement_in
from tagtalk.analyst.provider import Provider
from tagtalk.analyst.remarks import add_remarks
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.tools import TOOLS, analyse, question_back, sql
from tagtalk.analyst.turn import Asked, Turn
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.result import Result
from tagtalk.reading.context import Context
from tagtalk.reading.name_index import NameIndex, whole_key
from tagtalk.reading.slots import Slots

Planner = Literal["rules", "local", "provider"]


@dataclass
class Conclusion:
    """How a turn ended. `reply` is said if nothing was carried out, or is the prose's outcome."""

    planner: Planner
    run: Reply
    reply: Result | None = None
    prose: Cited | None = None  # a provider model's, once it has passed the guards
    glossary: Glossary | None = None  # if the user taught something
    model_calls: int = 0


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
        return None
    return Call(analyse.name, plan.request.model_dump(mode="json", exclude_defaults=True))


def _planned(call: Call | None, turn: Turn) -> Run:
    return Agent(_Planned(call), tools=TOOLS).stream("Planned.", state=turn)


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

    def __init__(self, model: Model | None = None, local: LocalPlanner | None = None) -> None:
        self.local, self.language = local, "en"
        self._provider = Provider(model) if model else None
        self._earlier: Plan | None = None
        self._earlier_result: Result | None = None
        self._pending: Plan | None = None

    async def answer(
        self, question: str, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime
    ) -> AsyncGenerator[Event | Consulting | Conclusion]:
        turn.language = self.language
        if statement := statement_in(question, turn.catalog):
            way = self._run_sql(statement, turn)
        else:
            context = self._context(turn, index, glossary, now)
            turn.asked = Asked(self._plan(question, context), context)
            self.language = turn.language = turn.asked.plan.slots.language
            if self._provider and not turn.asked.plan.glossary:
                way = self._lead(self._provider, question, turn)
            else:
                way = self._follow_the_plan(turn)
        try:
            async with aclosing(way):
                async for event in way:
                    yield event
        finally:
            turn.reader.interrupt()  # a query that timed out may still be running

    async def call(self, tool: str, arguments: Mapping[str, Any], turn: Turn) -> Conclusion:
        """One call that someone else's model has planned."""
        run = await Agent(_Planned(Call(tool, dict(arguments))), tools=TOOLS).run(tool, state=turn)
        return Conclusion("provider", run, question_back(run))

    async def _run_sql(self, statement: str, turn: Turn) -> _Way:
        """Pasted SQL needs no planning, whoever would have planned."""
        run = _planned(Call(sql.name, {"query": statement}), turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        self._earlier = self._earlier_result = self._pending = None
        yield Conclusion("rules", run.reply, question_back(run.reply))

    async def _follow_the_plan(self, turn: Turn) -> _Way:
        plan, context = turn.question.plan, turn.question.context
        planner: Planner = "rules"
        earlier = self._earlier.slots if self._earlier else None
        if self.local and self.local.can_help(plan, context, earlier):
            yield Consulting(is_done=False)
            planner, plan = "local", await self.local.plan(plan, context, earlier)
            turn.asked = Asked(plan, context)
            yield Consulting(is_done=True)
        run = _planned(_call_for(plan), turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        yield self._conclude(planner, plan, turn, run.reply)

    async def _lead(self, leader: Provider, question: str, turn: Turn) -> _Way:
        run = leader.start(question, turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        plan, reply = turn.question.plan, run.reply
        conclusion = Conclusion("provider", reply, model_calls=reply.usage.requests)
        if reply.failure is None:
            conclusion.prose, conclusion.reply = provider.concluded(turn, reply)
        elif provider.is_the_models_fault(reply) or turn.findings:
            provider.keep_what_code_can_say(turn)
            if plan.request and not turn.findings:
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
        self._keep_up(plan, turn, conclusion)
        yield conclusion

    def _keep_up(self, plan: Plan, turn: Turn, conclusion: Conclusion) -> None:
        """The rules read a follow-up against the last question, if they understood that one."""
        is_asking = conclusion.reply is not None and conclusion.reply.outcome == "clarify"
        self._pending = plan if is_asking and plan.doubt else None
        if turn.findings:
            self._earlier = plan if plan.request else None
            self._earlier_result = turn.findings[-1].result

    def _context(self, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime) -> Context:
        request = self._earlier.request if self._earlier else None
        return Context(
            index,
            turn.zone,
            now,
            glossary,
            self.language,
            tags=request.tags if request else (),
            tables=request.tables if request else (),
            periods=request.periods if request else (),
            focus=self._earlier_result.focus if self._earlier_result else None,
        )

    def _plan(self, question: str, context: Context) -> Plan:
        pending, earlier = self._pending, self._earlier
        if pending and pending.request and pending.reply:
            # The wall asked which unit the tag is stored in.
            for choice in pending.reply.choices:
                if whole_key(choice) == whole_key(question):
                    pending.slots.options["stored_unit"] = choice
                    return rules.plan_from(pending.slots, context, None)
        slots: Slots | None = earlier.slots if earlier else None
        return rules.plan(question, context, slots, pending)

    def _conclude(self, planner: Planner, plan: Plan, turn: Turn, run: Reply) -> Conclusion:
        plan.reply = plan.reply or question_back(run)
        self._pending = plan if plan.reply and plan.reply.outcome == "clarify" else None
        if turn.findings:
            result = turn.findings[-1].result
            add_remarks(plan, result)
            self._earlier, self._earlier_result = plan, result
        calls = int(planner == "local")
        return Conclusion(planner, run, plan.reply, glossary=plan.glossary, model_calls=calls)
