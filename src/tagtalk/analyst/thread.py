"""The thread of a conversation: the question that a follow-up amends, or that a reply completes."""

from datetime import datetime

from tagtalk.analyst import errands, rules
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.snapshot import MOST_QUESTIONS, Question, Snapshot
from tagtalk.analyst.turn import Asked, Turn
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.result import Result
from tagtalk.domain.times import Span
from tagtalk.reading.context import Context
from tagtalk.reading.name_index import NameIndex, whole_key
from tagtalk.reading.slots import Slots


class Thread:
    """It keeps `saved` up to date as it goes."""

    def __init__(self, saved: Snapshot) -> None:
        self._saved = saved
        self._earlier: Plan | None = None
        self._focus: Span | None = None
        self._pending: Plan | None = None
        self._has_caught_up = False

    @property
    def earlier_slots(self) -> Slots | None:
        return self._earlier.slots if self._earlier else None

    def read(
        self, question: str, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime
    ) -> Asked:
        if not self._has_caught_up:
            self._catch_up(turn, index, glossary)
        if turn.memory.subject == "report":  # "it" is no longer the question before that
            self._earlier = self._focus = None
        context = self._context(turn, index, glossary, now)
        usual = self._plan(question, context)
        plan = errands.plan(Asking(question, usual, self._earlier, context, turn))
        self._saved.language = plan.slots.language
        return Asked(plan, context)

    def wait_for_a_reply(self, plan: Plan | None, turn: Turn) -> None:
        self._pending = plan
        now = turn.question.context.now
        self._saved.pending = Question(text=plan.slots.text, asked=now) if plan else None

    def build_on(self, plan: Plan, result: Result, turn: Turn) -> None:
        """The rules can build only on a question that they understood."""
        self._earlier, self._focus = plan if plan.request else None, result.focus
        now = turn.question.context.now
        last = Question(text=plan.slots.text, asked=now, request=plan.request, focus=result.focus)
        self._saved.questions = [*self._saved.questions, last][-MOST_QUESTIONS:]

    def drop(self) -> None:
        self._earlier = self._focus = self._pending = None
        self._saved.questions, self._saved.pending, self._saved.memory.proposal = [], None, None

    def _catch_up(self, turn: Turn, index: NameIndex, glossary: Glossary) -> None:
        """After a restart. Nothing is built on words whose meaning has changed with the data."""
        self._has_caught_up = True
        for question in self._saved.questions:
            plan = self._plan(question.text, self._context(turn, index, glossary, question.asked))
            is_the_same = question.request and plan.request == question.request
            self._earlier, self._focus = plan if is_the_same else None, question.focus
        if unsettled := self._saved.pending:
            context = self._context(turn, index, glossary, unsettled.asked)
            usual = self._plan(unsettled.text, context)
            self._pending = errands.read(
                Asking(unsettled.text, usual, self._earlier, context, turn)
            )

    def _context(self, turn: Turn, index: NameIndex, glossary: Glossary, now: datetime) -> Context:
        request = self._earlier.request if self._earlier else None
        return Context(
            index,
            turn.zone,
            now,
            glossary,
            self._saved.language,
            tags=request.tags if request else (),
            tables=request.tables if request else (),
            periods=request.periods if request else (),
            focus=self._focus,
            was_of_events=request is not None and request.op == "runs",
        )

    def _plan(self, question: str, context: Context) -> Plan:
        pending = self._pending
        if pending and pending.request and pending.reply:
            # The wall asked which unit the tag is stored in.
            for choice in pending.reply.choices:
                if whole_key(choice) == whole_key(question):
                    pending.slots.options["stored_unit"] = choice
                    return rules.plan_from(pending.slots, context, None)
        return rules.plan(question, context, self.earlier_slots, pending)
