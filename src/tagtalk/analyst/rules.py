"""The planner that needs no model: from a question, and the one before it, to a plan."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from tagtalk.agent import Call
from tagtalk.analyst import follow_up, leaning, replies
from tagtalk.analyst.changes import asks_to_change_data
from tagtalk.analyst.composer import Unsure, compose
from tagtalk.analyst.lessons import lesson_in
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message, Result
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.leftovers import unknown_name
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots


@dataclass
class Plan:
    """A request to carry out, an errand's call, or something to say straight away."""

    slots: Slots
    request: Request | None = None
    reply: Result | None = None
    notes: list[Message] = field(default_factory=list)
    claims: list[float] = field(default_factory=list)  # figures that the question asserts
    doubt: Doubt | None = None  # what the reply asks about
    glossary: Glossary | None = None  # after what the user has just taught
    is_abstention: bool = False  # the words were not understood, so a model may try
    call: Call | None = None
    is_settled: bool = False  # no model has a say in it, as when the user confirms
    understood: Slots | None = None  # of a question that was not answered, for its follow-ups


def plan(question: str, context: Context, earlier: Slots | None, pending: Plan | None) -> Plan:
    """`earlier` is the last question carried out; `pending` is one that was asked back about."""
    slots = read(question, context)
    if pending and pending.doubt:
        asked = replace(context, language=pending.slots.language)
        if whole := replies.completed(pending.slots, pending.doubt, slots, asked):
            slots, pending = read(whole, asked), None
    if unanswered := pending.understood if pending else None:
        tags, periods = tuple(unanswered.subject.tags), tuple(unanswered.periods)
        context = replace(context, tags=tags, periods=periods, focus=None)
        slots, earlier = read(question, context), unanswered
    if lesson := lesson_in(slots, context.glossary, context.index):
        return Plan(slots, reply=Result([lesson.confirmation]), glossary=lesson.glossary)
    if not slots.is_refused and asks_to_change_data(slots, can_amend=earlier is not None):
        return Plan(slots, reply=Result([Message("declined.write")], outcome="declined"))
    if pending and pending.doubt and _leans_on_an_unknown_tag(slots, pending, earlier):
        return _asking(pending.slots, pending.doubt)
    found = plan_from(slots, context, earlier)
    is_leaning = unanswered and leaning.is_follow_up(slots, unanswered)
    if found.request and unanswered and is_leaning and unanswered.unread:
        found.notes.append(Message("assume.set_aside", words=unanswered.unread))
    elif found.reply and found.reply.outcome == "clarify" and not _doubts_a_tag(found):
        found.understood = _understood(slots, context, earlier) or unanswered
    return found


def _doubts_a_tag(asked: Plan) -> bool:
    keys = ("clarify.tie", "clarify.unknown_tag")
    return asked.doubt is not None and asked.doubt.question.key in keys


def _leans_on_an_unknown_tag(slots: Slots, pending: Plan, earlier: Slots | None) -> bool:
    """It follows a question whose tag is still in doubt, and not the answer before that one."""
    names_data = slots.subject.tags or any(condition.tag for condition in slots.conditions)
    if names_data or slots.doubt or not (earlier and _doubts_a_tag(pending)):
        return False
    return _says_anything(slots) and leaning.is_follow_up(slots, earlier)


def _understood(slots: Slots, context: Context, earlier: Slots | None) -> Slots | None:
    """What a question that names its tag said, but for the words that were asked about."""
    if not (slots.subject.tags or any(condition.tag for condition in slots.conditions)):
        return None
    if slots.intent.op in ("dashboard", "report"):
        return None
    doubted = slots.text[slots.doubt.start : slots.doubt.end] if slots.doubt else ""
    slots = replace(slots, unread=list(filter(None, [*slots.unread, doubted])), numbers=[])
    if earlier and leaning.is_follow_up(slots, earlier):
        with suppress(Unsure):
            return follow_up.amended(earlier, slots, context.index)
    return slots


def plan_from(slots: Slots, context: Context, earlier: Slots | None) -> Plan:
    intent = slots.intent
    if intent.op == "dashboard" or (intent.op == "report" and not intent.stats):
        return _abstaining(slots, context)  # unless its errand can read it
    if intent.op in ("report", "help", "greeting"):
        said = next((t.roles["reply"] for t in slots.tokens if t.has("reply")), intent.op)
        intent.op = None
        if not (_says_anything(slots) or intent.nouns or slots.doubt):
            return Plan(slots, reply=Result([Message(f"chat.{said}")]))
    if slots.doubt:
        return _asking(slots, slots.doubt)
    if earlier:
        follow_up.take_horizon(slots, earlier)
        follow_up.take_percentile(slots, earlier)
    if slots.unread:
        return _abstaining(slots, context)
    if earlier and leaning.is_follow_up(slots, earlier):
        if not (_says_anything(slots) or follow_up.asks_again(slots, earlier)):
            return _abstaining(slots, context)
        try:
            slots = follow_up.amended(earlier, slots, context.index)
        except Unsure:
            return _abstaining(slots, context)
    is_whole = slots.intent.op == "corr" or (slots.subject.tags and slots.intent.says_what)
    if "other" in slots.intent.cues and not is_whole:
        return _abstaining(slots, context)  # "the other one"
    try:
        draft = compose(slots, context.index, context.glossary)
        request = draft.request()
    except ValidationError:  # a figure that no request can hold, such as a negative speed
        return _abstaining(slots, context)
    except Unsure as unsure:
        return _asking(slots, unsure.doubt) if unsure.doubt else _abstaining(slots, context)
    return Plan(slots, request, notes=[*slots.notes, *draft.notes], claims=draft.claims)


def _says_anything(slots: Slots) -> bool:
    intent, subject = slots.intent, slots.subject
    named = subject.tags or subject.tables or subject.labels or subject.excluded or intent.column
    split = intent.groups or intent.every or intent.ranked or intent.places
    asked = intent.says_what or intent.asks or intent.counted or intent.lasting
    given = slots.periods or slots.conditions or slots.options or slots.numbers
    return bool(named or split or asked or given)


def _asking(slots: Slots, doubt: Doubt) -> Plan:
    return Plan(slots, reply=doubt.reply, doubt=doubt)


def _abstaining(slots: Slots, context: Context) -> Plan:
    strays = [
        token
        for token in slots.tokens
        if token.text in slots.unread and not token.roles.keys() - {"concept", "plural"}
    ]
    names_data = slots.subject.tags or slots.subject.tables or any(c.tag for c in slots.conditions)
    is_asking = slots.intent.says_what or "view" in slots.options
    if strays and is_asking and not names_data and len(context.index.series) > 1:
        found = _asking(slots, unknown_name(slots, strays[:1], context.index))
    else:
        words = [*slots.unread, *(f"{number:g}" for number in slots.numbers)]
        line = Message("clarify.unread", words=words) if words else Message("clarify.unclear")
        found = Plan(slots, reply=Result([line], outcome="clarify"))
    found.is_abstention = True
    return found
