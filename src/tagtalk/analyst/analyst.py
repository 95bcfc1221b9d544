"""One conversation's analyst: it has each question planned, and runs the plan through the loop."""

import asyncio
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
    dump_history,
    load_history,
)
from tagtalk.analyst import errands, provider, rules
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.local import LocalPlanner
from tagtalk.analyst.pasted_sql import statement_in
from tagtalk.analyst.provider import Provider
from tagtalk.analyst.remarks import add_remarks
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.snapshot import MOST_QUESTIONS, Question, Snapshot
from tagtalk.analyst.sql_tool import sql
from tagtalk.analyst.toolbox import ALL_TOOLS, READING_TOOLS
from tagtalk.analyst.tools import analyse, question_back
from tagtalk.analyst.turn import Asked, References, Turn
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.result import Result
from tagtalk.domain.times import Span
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
        return plan.call
    return Call(analyse.name, plan.request.model_dump(mode="json", exclude_defaults=True))


def _planned(call: Call | None, turn: Turn) -> Run:
    return Agent(_Planned(call), tools=ALL_TOOLS).stream("Planned.", state=turn)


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
        self._saved = saved = saved or Snapshot()
        self.local, self.language, self.memory = local, saved.language, saved.memory
        history = load_history(saved.history) if model and saved.history else []
        references = References(forgotten=saved.references)
        self._provider = Provider(model, history, references) if model else None
        self._earlier: Plan | None = None
        self._focus: Span | None = None
        self._pending: Plan | None = None
        self._has_read_again = False

    def snapshot(self) -> Snapshot:
        saved = self._saved.model_copy(update={"language": self.language, "memory": self.memory})
        if self._provider:
            saved.history = dump_history(self._provider.history)
            saved.references = self._provider.references.given
        return saved

    async def answer(
        self, question: str, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime
    ) -> AsyncGenerator[Event | Consulting | Conclusion]:
        if not self._has_read_again:
            await asyncio.to_thread(self._read_again, turn, index, glossary)
        turn.language = self.language
        if statement := statement_in(question, turn.catalog):
            way = self._run_sql(statement, turn)
        else:
            context = self._context(turn, index, glossary, now)
            plan = await asyncio.to_thread(self._plan_anything, question, context, turn)
            turn.asked = Asked(plan, context)
            self.language = turn.language = plan.slots.language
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
        self._earlier = self._focus = self._pending = self.memory.proposal = None
        self._saved.questions, self._saved.pending = [], None
        yield Conclusion("rules", run.reply, question_back(run.reply))

    async def _follow_the_plan(self, question: str, turn: Turn) -> _Way:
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
        conclusion = self._conclude(planner, plan, turn, run.reply)
        if self._provider and plan.is_settled:
            self._provider.overhear(question, turn, conclusion.reply)
        yield conclusion

    async def _lead(self, leader: Provider, question: str, turn: Turn) -> _Way:
        run = leader.start(question, turn)
        async with aclosing(_watched(run, turn)) as events:
            async for event in events:
                yield event
        plan, reply = turn.question.plan, run.reply
        conclusion = Conclusion("provider", reply, model_calls=reply.usage.requests)
        if any(step.final for step in reply.record.steps):  # code has worded the answer
            turn.findings = [finding for finding in turn.findings if finding.errand]
        elif reply.failure is None:
            conclusion.prose, conclusion.reply = provider.concluded(turn, reply)
        elif provider.is_the_models_fault(reply) or turn.findings:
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
        self._keep_up(plan, turn, conclusion)
        yield conclusion

    def _keep_up(self, plan: Plan, turn: Turn, conclusion: Conclusion) -> None:
        """The rules read a follow-up against the last question, if they understood that one."""
        is_asking = conclusion.reply is not None and conclusion.reply.outcome == "clarify"
        self._wait_for_a_reply(plan if is_asking and plan.doubt else None, turn)
        if analyses := [finding for finding in turn.findings if not finding.errand]:
            self._build_on(plan if plan.request else None, analyses[-1].result, turn)

    def _wait_for_a_reply(self, plan: Plan | None, turn: Turn) -> None:
        self._pending = plan
        now = turn.question.context.now
        self._saved.pending = Question(text=plan.slots.text, asked=now) if plan else None

    def _build_on(self, plan: Plan | None, result: Result, turn: Turn) -> None:
        self._earlier, self._focus = plan, result.focus
        if plan is None:
            self._saved.questions = []
            return
        now = turn.question.context.now
        last = Question(text=plan.slots.text, asked=now, request=plan.request, focus=result.focus)
        self._saved.questions = [*self._saved.questions, last][-MOST_QUESTIONS:]

    def _read_again(self, turn: Turn, index: NameIndex, glossary: Glossary) -> None:
        """After a restart. Nothing is built on words whose meaning has changed with the data."""
        self._has_read_again = True
        for question in self._saved.questions:
            plan = self._plan(question.text, self._context(turn, index, glossary, question.asked))
            is_the_same = plan.request == question.request
            self._earlier, self._focus = (plan, question.focus) if is_the_same else (None, None)
        if unsettled := self._saved.pending:
            context = self._context(turn, index, glossary, unsettled.asked)
            plan = self._plan(unsettled.text, context)
            self._pending = errands.read(Asking(unsettled.text, plan, self._earlier, context, turn))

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
            focus=self._focus,
        )

    def _plan_anything(self, question: str, context: Context, turn: Turn) -> Plan:
        usual = self._plan(question, context)
        return errands.plan(Asking(question, usual, self._earlier, context, turn))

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
        is_asking = plan.reply is not None and plan.reply.outcome == "clarify"
        self._wait_for_a_reply(plan if is_asking else None, turn)
        if turn.findings:
            add_remarks(plan, turn.findings[-1].result)
            if plan.request:
                self._build_on(plan, turn.findings[-1].result, turn)
        calls = int(planner == "local")
        return Conclusion(planner, run, plan.reply, glossary=plan.glossary, model_calls=calls)
