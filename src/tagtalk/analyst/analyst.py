"""One conversation's analyst: it has each question planned, and runs the plan through the loop."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from tagtalk.agent import (
    Agent,
    Call,
    Event,
    Message,
    Model,
    ModelMessage,
    ModelRequest,
    Reply,
    ToolResult,
)
from tagtalk.analyst import provider, rules
from tagtalk.analyst.local import LocalPlanner
from tagtalk.analyst.remarks import add_remarks
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.tools import TOOLS, NeedsTheUser, analyse
from tagtalk.analyst.turn import Turn
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.result import Result
from tagtalk.reading.context import Context
from tagtalk.reading.name_index import NameIndex, whole_key
from tagtalk.reading.slots import Slots

Planner = Literal["rules", "local", "provider"]


@dataclass
class Conclusion:
    """How a turn ended. `reply` is what is said when no request was carried out."""

    planner: Planner
    run: Reply
    reply: Result | None = None
    prose: str | None = None  # a provider model's, once it has passed the guards
    glossary: Glossary | None = None  # if the user taught something
    model_calls: int = 0


@dataclass(frozen=True)
class Consulting:
    """The local model is being asked, which takes seconds, or has replied."""

    is_done: bool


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


def _question_back(run: Reply) -> Result | None:
    failures = (step.failure for step in run.record.steps)
    return next((f.result for f in failures if isinstance(f, NeedsTheUser)), None)


@dataclass
class Analyst:
    model: Model | None = None  # a provider's, which then gets every question
    local: LocalPlanner | None = None  # takes what the rules leave
    language: str = "en"
    _earlier: Plan | None = None
    _earlier_result: Result | None = None
    _pending: Plan | None = None
    _history: list[Message] = field(default_factory=list)

    async def answer(
        self, question: str, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime
    ) -> AsyncGenerator[Event | Consulting | Conclusion]:
        context = self._context(turn, index, glossary, now)
        plan = self._plan(question, context)
        self.language = turn.language = plan.slots.language
        planner: Planner = "rules"
        if self.local and self.local.can_help(plan, context):
            yield Consulting(is_done=False)
            earlier = self._earlier.slots if self._earlier else None
            planner, plan = "local", await self.local.plan(plan, context, earlier)
            yield Consulting(is_done=True)
        if self.model and not plan.glossary:
            prompt = provider.prompt_for(question, turn, now)
            run = provider.agent_for(self.model).stream(prompt, state=turn, history=self._history)
        else:
            run = Agent(_Planned(_call_for(plan)), tools=TOOLS).stream(question, state=turn)
        events = aiter(run)
        try:
            async for event in events:
                yield event
        finally:
            turn.reader.interrupt()
            await events.aclose()
        if self.model and not plan.glossary:
            self._history = run.reply.history
            prose = run.reply.answer if run.reply.status == "answered" else None
            yield Conclusion(
                "provider", run.reply, prose=prose, model_calls=run.reply.usage.requests
            )
        else:
            yield self._conclude(planner, plan, turn, run.reply)

    async def call(self, tool: str, arguments: Mapping[str, Any], turn: Turn) -> Conclusion:
        """One call that someone else's model has planned."""
        run = await Agent(_Planned(Call(tool, dict(arguments))), tools=TOOLS).run(tool, state=turn)
        return Conclusion("provider", run, _question_back(run))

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
        plan.reply = plan.reply or _question_back(run)
        self._pending = plan if plan.reply and plan.reply.outcome == "clarify" else None
        if turn.findings:
            result = turn.findings[-1].result
            add_remarks(plan, result)
            self._earlier, self._earlier_result = plan, result
        calls = int(planner == "local")
        return Conclusion(planner, run, plan.reply, glossary=plan.glossary, model_calls=calls)
