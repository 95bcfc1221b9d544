"""Reads what a report is to be on, of which kind, and with which template."""

import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from tagtalk.analysis import phrases, unused
from tagtalk.analyst.composer import Draft
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import Sentence, any_of, words_of
from tagtalk.analyst.rules import Plan
from tagtalk.domain import calendar
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import CALENDAR_GROUPS, Length, Period, TimeUnit
from tagtalk.domain.result import MOST_CHOICES, Message, Result
from tagtalk.domain.times import NOMINAL
from tagtalk.reading import occasions
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.leftovers import unknown_name
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.store.report_templates import ReportTemplates

_OPTIONS = ("unit", "stored_unit", "zone", "bearing", "horizon")
_ALWAYS_GIVEN = {"raw", "mean", "sum", "min", "max", "count", "last", "std", "change"}
_OF_VIBRATION = {"rms", "peak", "p2p", "crest", "kurtosis"}
_ADDRESS = r"(?:\bto\s+)?(?:https?://\S+|[\w.+-]+@[\w-]+\.[\w.]+)"


def words() -> dict[str, Any]:
    return words_of("tagtalk.analyst.errands.reports")


class AskBack(Exception):
    def __init__(self, asking: Asking, question: Doubt | Message) -> None:
        doubt = question if isinstance(question, Doubt) else None
        reply = (
            question.reply if isinstance(question, Doubt) else Result([question], outcome="clarify")
        )
        self.plan = Plan(asking.usual.slots, reply=reply, doubt=doubt)


@dataclass(frozen=True)
class Reading:
    wanted: ReportRequest
    notes: list[Message]
    unit: TimeUnit | None  # that of "a weekly report"
    slots: Slots  # of the words that are not about reports


def is_wholly(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL) is not None


def read_report(sentence: Sentence, asking: Asking, amends: bool = False) -> Reading:
    """Raises AskBack. With `amends`, what is not said is as in the conversation's last report."""
    known, memory = words(), asking.turn.memory
    noun = rf"(?=\s*(?:analysis\s*|분석\s*)?{sentence.any_of(known['report'])})"
    fields: dict[str, Any] = {"template": _template(sentence, asking)}
    amends |= sentence.has(known["same"])
    is_of_the_answer = sentence.take(known["of_the_last_answer"]) and memory.request
    is_vibration = sentence.search(
        sentence.any_of(known["kind"]["vibration"]) + noun, even_a_name=True
    )
    for kind, listed in known["kind"].items():
        # "Vibration" may also name the tags, so it stays unless it is all that is said of them.
        is_a_tag = any(
            t.tags and is_wholly(sentence.any_of(listed), t.text) for t in asking.usual.slots.tokens
        )
        if (is_a_tag and kind == "vibration" and is_vibration) or (
            not is_a_tag and sentence.take(listed)
        ):
            fields.setdefault("kind", kind)
    unit: Any = next(
        (unit for unit, listed in known["length"].items() if sentence.has(listed)), None
    )
    fields["language"] = sentence.take_one(known["language"])
    fields["against_year_before"] = sentence.take(known["year_before"])
    is_addressed = sentence.cut(_ADDRESS, even_a_name=True)
    for listed in (*known["length"].values(), known["filler"], known["same_word"]):
        sentence.take(listed)
    if not sentence.has(known["report"]) and not amends:
        sentence.cut(r"\breport\b", even_a_name=True)
    context = after_the_last(asking) if amends else asking.context
    slots = read(sentence.text, context)
    if not any(token.has("op=report") for token in slots.tokens):
        slots = read(f"{sentence.text} report", context)  # it is strict where nothing is asked
    notes = [_aloud(note) for note in slots.notes] + _account_for(slots, asking)
    if not (slots.periods or unit or amends) and (occasion := occasions.in_place_of_dates(slots)):
        raise AskBack(asking, occasion)
    notes += [Message("report.not_sent")] if is_addressed else []
    if len(slots.periods) > 2:
        raise AskBack(asking, Message("report.too_many_periods"))
    fields |= _scope(slots, asking, unit)
    if amends and slots.subject.is_implied:  # "the unit is g" names no other tag
        fields["tags"] = ()
    is_vibration_too = fields.get("kind") in (None, "vibration")
    given = _ALWAYS_GIVEN | (_OF_VIBRATION if is_vibration_too else set())
    unmet = ["stats"] * bool(set(slots.intent.stats) - given)
    unmet += ["by"] * bool(set(slots.intent.groups) - {*CALENDAR_GROUPS, "tag", "label"})
    notes += [unused.note(*unmet)] if unmet else []
    base: dict[str, Any] = {}
    if amends and memory.report:
        base = dict(memory.report)
        base |= {"tables": (), "kind": None, "limits": ()} if fields["tags"] else {}
    elif is_of_the_answer and memory.request:
        base = memory.request.model_dump(include={"tables", "tags", "labels", "bearing", "zone"})
        base["periods"] = memory.request.periods[-2:]
    try:
        wanted = ReportRequest.model_validate(base | {k: v for k, v in fields.items() if v})
    except ValidationError:  # such as a negative speed
        raise AskBack(asking, Message("clarify.unclear")) from None
    return Reading(wanted, notes, unit, slots)


def after_the_last(asking: Asking) -> Context:
    """In which "the month before" and "the unit is g" are about the last report."""
    last = ReportRequest.model_validate(asking.turn.memory.report or {})
    return replace(asking.context, tags=last.tags, tables=last.tables, periods=last.periods)


def _aloud(note: Message) -> Message:
    return Message("report.set_aside", **note.values) if note.key == "assume.set_aside" else note


def _scope(slots: Slots, asking: Asking, unit: TimeUnit | None) -> dict[str, Any]:
    draft = Draft(slots, asking.context.index)
    draft.fields = {}
    is_a_machine = any(token.tags and token.has("thing") for token in slots.tokens)
    if is_a_machine and draft.tags and all(entity.tag.is_state for entity in draft.entities):
        draft.tags = []  # "how the pump did" is about more than its running flag
    request, intent = draft.request(), slots.intent
    # "On pressure above 7" watches a limit. "While the flow is above 5" chooses samples.
    is_filter = bool(request.tags) and any(token.has("while") for token in slots.tokens)
    limits = [
        one
        for one in request.conditions
        if one.op not in ("=", "!=") and (one.tag in (None, *request.tags) or not request.tags)
        if not (is_filter and one.tag not in (None, *request.tags))
        if request.tags or not _follows_while(slots, one.tag)
    ]
    tested = tuple(dict.fromkeys(one.tag for one in limits if one.tag))
    unit = next((one for one in NOMINAL if one in intent.groups), unit)
    every = intent.every or (Length(count=1, unit=unit) if unit else None)
    return {
        **request.model_dump(include={"tables", "labels", "periods"}),
        **{name: slots.options.get(name) for name in _OPTIONS},
        "tags": request.tags or tested,
        "conditions": [one for one in request.conditions if one not in limits],
        "limits": limits,
        "every": every if every and _holds_several(request.periods, every, intent.groups) else None,
        "forecast": slots.options.get("op") == "forecast"
        or any(t.has("op=forecast") for t in slots.tokens),
    }


def _follows_while(slots: Slots, tag: str | None) -> bool:
    """In Korean the word comes last, so any test may be its own."""
    named = next((token for token in slots.tokens if tag in token.tags), None)
    whiles = [token for token in slots.tokens if token.has("while")]
    return any(w.comes_last or named is None or w.start < named.start for w in whiles)


def _holds_several(periods: tuple[Period, ...], every: Length, groups: list[str]) -> bool:
    """ "A daily report for March" has a row a day. "A daily report" is on one day."""
    if groups or not periods:
        return bool(groups)
    start, end = periods[-1].start, periods[-1].end
    return not (start and end) or calendar.shift(start, every.count, every.unit) < end


def _account_for(slots: Slots, asking: Asking) -> list[Message]:
    """A word that may name what the report is on is asked about. Any other is set aside aloud."""
    if slots.doubt:
        raise AskBack(asking, slots.doubt)
    stray = [token for token in slots.tokens if token.text in slots.unread]
    unknown = [t for t in stray if not t.roles.keys() - {"concept", "plural", "thing", "unwanted"}]
    if slots.numbers or len(unknown) < len(stray):
        unread = [*slots.unread, *(f"{number:g}" for number in slots.numbers)]
        raise AskBack(asking, Message("clarify.unread", words=unread))
    subject, index = slots.subject, asking.context.index
    is_named = subject.tags or subject.tables or subject.labels
    if unknown and not is_named and len(index.catalog.tables) > 1:
        raise AskBack(asking, unknown_name(slots, unknown[:1], index))
    things = [t.text for t in slots.tokens if t.has("thing") and not (t.is_name or t.tags)]
    notes = [Message("report.no_such_thing", words=things)] * bool(things and not is_named)
    return notes + [Message("report.set_aside", words=slots.unread)] * bool(slots.unread)


def _template(sentence: Sentence, asking: Asking) -> str | None:
    """By its name, beside the word "template" or "report"."""
    known, desk = words(), asking.turn.desk
    names = sorted(ReportTemplates(desk.store, desk.owner).names(), key=len, reverse=True)
    word, lead = (
        sentence.any_of(known["template"]),
        rf"(?:{sentence.any_of(known['before_a_template'])}\s*)*",
    )
    noun = sentence.any_of(known["report"])
    for name in names:
        spelt = any_of(re.sub("[-_]", " ", name)).replace(r"\s", "[-_ ]")
        spelt = f"[\"']?{spelt}[\"']?"
        named = rf"{lead}{spelt}\s*(?:{noun}\s*)?{word}|{lead}{word}\s*{lead}{spelt}"
        if sentence.cut(named, even_a_name=True):
            return name
        if sentence.cut(rf"{spelt}(?=\s*{noun})"):
            return name
    found = sentence.search(
        rf"{lead}(?P<name>[\w-]+\s*)??{word}(?:\s*[\"'](?P<quoted>[^\"']+)[\"'])?"
    )
    if not found:
        return None
    said = (found["quoted"] or found["name"] or "").strip()
    if not said and len(names) == 1:
        sentence.cut(re.escape(found[0]))
        return names[0]
    key = "no_templates" if not names else "unknown_template" if said else "which_template"
    choices = {name: f"{name} template" for name in names[:MOST_CHOICES]}
    question = Message(f"report.{key}", name=said, known=phrases.some(names))
    raise AskBack(asking, Doubt(question, choices, found.start(), found.end()))
