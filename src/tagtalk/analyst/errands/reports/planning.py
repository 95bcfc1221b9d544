"""The rules' reading of a request for a report."""

import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from tagtalk.agent import Call
from tagtalk.analysis import phrases, unused
from tagtalk.analyst import rules
from tagtalk.analyst.composer import Draft
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import Sentence, any_of, words_of
from tagtalk.analyst.rules import Plan
from tagtalk.domain import calendar
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import CALENDAR_GROUPS, Length, Period, TimeUnit
from tagtalk.domain.result import MOST_CHOICES, Link, Message, Result
from tagtalk.domain.times import NOMINAL, SECOND, to_datetime, to_instant
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.leftovers import unknown_name
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.store.report_templates import ReportTemplates

_OPTIONS = ("unit", "stored_unit", "zone", "bearing", "horizon")
_ALWAYS_GIVEN = {"raw", "mean", "sum", "min", "max", "count", "last", "std", "change"}
_OF_VIBRATION = {"rms", "peak", "p2p", "crest", "kurtosis"}
_ADDRESS = r"(?:\bto\s+)?(?:https?://\S+|[\w.+-]+@[\w-]+\.[\w.]+)"
MOST_LISTED = 8


def words() -> dict[str, Any]:
    return words_of("tagtalk.analyst.errands.reports")


class AskBack(Exception):
    def __init__(self, asking: Asking, question: Doubt | Message) -> None:
        doubt = question if isinstance(question, Doubt) else None
        line = question.question if isinstance(question, Doubt) else question
        reply = Result([line], choices=list(doubt.choices) if doubt else [], outcome="clarify")
        self.plan = Plan(asking.usual.slots, reply=reply, doubt=doubt)


@dataclass(frozen=True)
class Reading:
    wanted: ReportRequest
    notes: list[Message]
    unit: TimeUnit | None  # that of "a weekly report"
    slots: Slots  # of the words that are not about reports


def plan(asking: Asking) -> Plan | None:
    slots = asking.usual.slots
    sentence = Sentence(slots)
    if sentence.has(words()["listing"]) and not sentence.has(words()["removing"]):
        return Plan(slots, reply=_listing(asking), is_settled=True)
    is_named = names_a_report(sentence)
    if not is_named and (analysis := _as_a_verb(sentence, asking)):
        return analysis
    if not (is_named or _opens_with_the_verb(sentence) or _amends_the_last(sentence, asking)):
        return None
    try:
        found = read_report(sentence, asking, amends=not (is_named or sentence.has("report")))
    except AskBack as unsure:
        return unsure.plan
    wanted, notes = found.wanted, found.notes
    if found.unit and not found.slots.periods:
        latest = _latest(found.unit, wanted, asking)
        wanted = wanted.model_copy(update={"periods": (latest,)})
        notes = [*notes, Message("report.latest", period=phrases.period(latest, asking.turn.zone))]
    call = Call("report", wanted.model_dump(mode="json", exclude_defaults=True))
    return Plan(slots, call=call, notes=notes)


def names_a_report(sentence: Sentence) -> bool:
    """As against "report the average" and "how do reports work?"."""
    known = words()
    found = sentence.search(sentence.any_of(known["report"]))
    if not found:  # a tag may be called so, but nobody asks to write one
        making = rf"{sentence.any_of(known['making'])}\s+(?:me\s+)?an?\s+(?:\w+\s+){{0,2}}report\b"
        return bool(sentence.search(making, even_a_name=True))
    if sentence.has(known["removing"]) or asks_about(sentence):
        return False
    before, after = sentence.text[: found.start()], sentence.text[found.end() :]
    if sentence.has(known["only_a_noun"]) or _is(
        rf"\s*{sentence.any_of(known['after_the_noun'])}.*", after
    ):
        return True
    # Any other word before it describes it: "the March report", "pump report".
    return not _is(rf"\W*|.*(?:{sentence.any_of(known['before_the_verb'])}|[,.;])\s*", before)


def _is(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL) is not None


def _verb(sentence: Sentence) -> str:
    return (
        rf"(?:^|[,.;]|{sentence.any_of(words()['before_the_verb'])})\s*{sentence.any_of('report')}"
    )


def _opens_with_the_verb(sentence: Sentence) -> bool:
    return (
        sentence.has("report")
        and bool(sentence.search(_verb(sentence)))
        and not asks_about(sentence)
    )


def asks_about(sentence: Sentence) -> bool:
    """Whether it is a question about a thing, and no request for one."""
    known = words()
    opening = rf"^\W*(?!{sentence.any_of(known['proposes'])}){sentence.any_of(known['asks_about'])}"
    return bool(sentence.search(opening)) or sentence.has(known["asks_about_korean"])


def _as_a_verb(sentence: Sentence, asking: Asking) -> Plan | None:
    """ "Report any anomalies" asks for what it would without the word."""
    if not _opens_with_the_verb(sentence):
        return None
    rest = Sentence(asking.usual.slots)
    rest.take("report")
    slots = read(rest.text, asking.context)
    if not (slots.intent.says_what or slots.intent.asks or slots.conditions):
        return None
    return rules.plan_from(slots, asking.context, asking.earlier.slots if asking.earlier else None)


def _amends_the_last(sentence: Sentence, asking: Asking) -> bool:
    """Right after a report: "and for February?", "the unit is g", "in Korean"."""
    memory = asking.turn.memory
    if memory.subject != "report" or not memory.report:
        return False
    rest, known = Sentence(asking.usual.slots), words()
    is_restyled = bool(rest.take_one(known["language"]) or rest.take(known["template"]))
    slots = read(rest.text, _after_the_last(asking))
    intent, subject = slots.intent, slots.subject
    is_an_analysis = intent.says_what or intent.asks or intent.groups or intent.nouns
    if "stored_unit" in slots.options and not (intent.stats or slots.conditions):
        return True
    if is_an_analysis or slots.conditions or "view" in slots.options:
        return False
    if "bearing" in slots.options or is_restyled:
        return True
    opener = next((token for token in slots.tokens if not token.has("mark")), None)
    follows = (
        "follow" in intent.cues or sentence.has(known["goes_on"]) or (opener and opener.has("and"))
    )
    is_named = subject.tags or subject.labels or subject.tables
    return bool(slots.periods and not is_named) or bool(is_named and follows)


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
            t.tags and _is(sentence.any_of(listed), t.text) for t in asking.usual.slots.tokens
        )
        if (is_a_tag and kind == "vibration" and is_vibration) or (
            not is_a_tag and sentence.take(listed)
        ):
            fields.setdefault("kind", kind)
    unit: Any = next(
        (unit for unit, listed in known["length"].items() if sentence.has(listed)), None
    )
    fields["language"] = sentence.take_one(known["language"])
    is_addressed = sentence.cut(_ADDRESS, even_a_name=True)
    for listed in (*known["length"].values(), known["filler"], known["same_word"]):
        sentence.take(listed)
    if not sentence.has(known["report"]) and not amends:
        sentence.cut(r"\breport\b", even_a_name=True)
    context = _after_the_last(asking) if amends else asking.context
    slots = read(sentence.text, context)
    if not any(token.has("op=report") for token in slots.tokens):
        slots = read(f"{sentence.text} report", context)  # it is strict where nothing is asked
    notes = [_aloud(note) for note in slots.notes] + _account_for(slots, asking)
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


def _after_the_last(asking: Asking) -> Context:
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
    unknown = [t for t in stray if not t.roles.keys() - {"concept", "plural", "thing"}]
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


def _latest(unit: TimeUnit, wanted: ReportRequest, asking: Asking) -> Period:
    """The last day, week or month that the data covers whole; or else the one that it ends in."""
    zone, catalog = asking.turn.zone, asking.turn.catalog
    tables = [
        table
        for table in catalog.tables
        if table.name in wanted.tables or not wanted.tables
        if not wanted.tags or table.tags_by_name.keys() & set(wanted.tags)
    ]
    now = to_instant(asking.context.now, zone)
    last = max((t.last + (t.step or SECOND) for t in tables if t.last is not None), default=now)
    first = min((table.first for table in tables if table.first is not None), default=now)
    end = calendar.floor(to_datetime(last, zone), unit)
    start = calendar.shift(end, -1, unit)
    if to_instant(start, zone) < first and 2 * to_instant(end, zone) < first + last:
        start, end = end, calendar.shift(end, 1, unit)
    return Period(start=start, end=end)


def _listing(asking: Asking) -> Result:
    desk = asking.turn.desk
    found = desk.artifacts.listed("report", most=MOST_LISTED)
    items = [
        Link(one.title, f"/api/v1/artifacts/{one.id}")
        if desk.is_served
        else [one.title, str(desk.artifacts.path(one.id))]
        for one in found
    ]
    lines = [Message("report.item", text=item) for item in items]
    return Result([Message("report.listed" if found else "report.none_yet"), *lines])
