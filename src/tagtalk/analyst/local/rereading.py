"""Has the rules read a question again with its unread phrases replaced, and checks the plan."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tagtalk.analyst import rules
from tagtalk.analyst.local.meanings import longer_spellings
from tagtalk.analyst.local.phrases import Phrase
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message
from tagtalk.reading.context import Context
from tagtalk.reading.slots import Slots

_ASKING = frozenset({"compare", "total", "first", "last", "moment", "rank"})


@dataclass(frozen=True)
class Rereader:
    slots: Slots  # of the question as it was asked
    context: Context
    earlier: Slots | None

    def plan_with(self, replacements: Mapping[Phrase, str]) -> Plan | None:
        """A plan whose request passes every check, with a note on what became of each phrase."""
        plan = self._planned(replacements)
        if plan.request is None or not self._keeps_every_slot(plan.slots):
            return None
        if _fills_a_hole(plan, plan.request) or self._has_idle_word(replacements, plan.request):
            return None
        plan.slots.language = self.slots.language
        plan.notes += [
            Message("local.read_as" if meant else "local.set_aside", said=p.written, meant=meant)
            for p, meant in replacements.items()
        ]
        return plan

    def _planned(self, replacements: Mapping[Phrase, str]) -> Plan:
        text = self.slots.text
        for phrase in sorted(replacements, key=lambda phrase: -phrase.first.start):
            before, after = text[: phrase.first.start], text[phrase.last.end :]
            text = " ".join(filter(None, [before.rstrip(), replacements[phrase], after.lstrip()]))
        context = replace(self.context, language=self.slots.language)
        return rules.plan(text, context, self.earlier, None)

    def _keeps_every_slot(self, now: Slots) -> bool:
        """Words that become neighbours may read differently, so this is not a given."""
        asked = self.slots
        tags = {*now.subject.tags, *(condition.tag for condition in now.conditions)}
        figures = {condition.value for condition in now.conditions}
        return (
            (asked.subject.is_implied or set(asked.subject.tags) <= tags)
            and all(c.value in figures for c in asked.conditions)
            and all(
                set(values) <= set(now.subject.labels.get(column, ()))
                for column, values in asked.subject.labels.items()
            )
            and set(asked.intent.stats) <= set(now.intent.stats)
            and _dated(asked) <= _dated(now)
        )

    def _has_idle_word(self, replacements: Mapping[Phrase, str], request: Request) -> bool:
        """A replacement that changes nothing would be a way round the ban on leaving words out."""
        return any(
            self._planned({**replacements, phrase: ""}).request == request
            for phrase, words in replacements.items()
            if words and words not in longer_spellings(phrase)
        )


def _dated(slots: Slots) -> set[object]:
    return {(period.start, period.end) for period in slots.periods if period.start or period.end}


def _fills_a_hole(plan: Plan, request: Request) -> bool:
    """Whether the rules made up for something that an unread word may have said."""
    intent = plan.slots.intent
    if request.op == "stat" and not (intent.says_what or request.view or intent.cues & _ASKING):
        return True  # "the apex of the flow" is not its average
    asks_of_events = intent.asks & {"howlong", "howoften"} or "event" in intent.nouns
    if asks_of_events and plan.slots.subject.tags and request.op in ("describe", "stat"):
        return not (request.conditions or request.having)  # how often did it do what?
    return bool(plan.claims)  # "did it undercut 5?" is not "was it 5?"
