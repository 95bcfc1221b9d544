"""Whether a message asks for a report, and on which period if it names none."""

from tagtalk.agent import Call
from tagtalk.analysis import phrases
from tagtalk.analyst import rules
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.reports.details import (
    AskBack,
    after_the_last,
    is_wholly,
    read_report,
    words,
)
from tagtalk.analyst.errands.sentence import Sentence
from tagtalk.analyst.rules import Plan
from tagtalk.domain import calendar
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import Period, TimeUnit
from tagtalk.domain.result import Link, Message, Result
from tagtalk.domain.times import SECOND, to_datetime, to_instant
from tagtalk.reading.question import read

MOST_LISTED = 8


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
    if found.unit and not any(period.start or period.end for period in found.slots.periods):
        latest = _latest(found.unit, wanted, asking)
        dates = {"start": latest.start, "end": latest.end}  # any weekdays or hours still hold
        periods = [one.model_copy(update=dates) for one in found.slots.periods] or [latest]
        wanted = wanted.model_copy(update={"periods": tuple(periods)})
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
    if sentence.has(known["only_a_noun"]) or is_wholly(
        rf"\s*{sentence.any_of(known['after_the_noun'])}.*", after
    ):
        return True
    # Any other word before it describes it: "the March report", "pump report".
    return not is_wholly(rf"\W*|.*(?:{sentence.any_of(known['before_the_verb'])}|[,.;])\s*", before)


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
    slots = read(rest.text, after_the_last(asking))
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
