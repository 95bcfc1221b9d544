"""The rules' reading of a request to schedule, to alert, or to manage what is scheduled."""

import re
from typing import Any

from pydantic import ValidationError

from tagtalk.agent import Call
from tagtalk.analyst.composer import Draft, Unsure, premises
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.reports import planning as reports
from tagtalk.analyst.errands.reports.details import AskBack, read_report
from tagtalk.analyst.errands.schedules import managing, timing
from tagtalk.analyst.errands.schedules.cadence import read_cadence, read_lasting, words
from tagtalk.analyst.errands.schedules.order import Order
from tagtalk.analyst.errands.sentence import Sentence
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Length, Period
from tagtalk.domain.result import Message, Result
from tagtalk.domain.schedule import Window
from tagtalk.reading.context import Doubt
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots

_A_TIME_OF_DAY = r"\bat\s+(?:\d|noon|midnight)|\d\s*[ap]m\b|\d\s*시(?:\s*(?:\d+\s*분|반))?\s*에"


def plan(asking: Asking) -> Plan | None:
    try:
        return managing.plan(asking) or _alert(asking) or _report(asking)
    except AskBack as unsure:
        return unsure.plan


def _ordering(asking: Asking, notes: list[Message], **fields: Any) -> Plan:
    try:
        order = Order.model_validate(fields)
    except ValidationError:
        raise AskBack(asking, Message("schedule.no_such_time")) from None
    call = Call("schedule", order.model_dump(mode="json", exclude_defaults=True))
    return Plan(asking.usual.slots, call=call, notes=notes)


def _report(asking: Asking) -> Plan | None:
    known, memory = words(), asking.turn.memory
    sentence = Sentence(asking.usual.slots)
    is_a_report = reports.names_a_report(sentence)
    if not (
        is_a_report
        or sentence.has(f"{known['scheduling']}, {known['sending']}, {known['repeating']}")
    ):
        return None
    if reports.asks_about(sentence) or (sentence.has("dashboard, 대시보드") and not is_a_report):
        return None
    is_scheduled, is_sent = sentence.take(known["scheduling"]), sentence.take(known["sending"])
    is_of_the_last = memory.subject == "report" and not asking.usual.slots.subject.tags
    is_sent |= is_of_the_last and sentence.take(known["repeating"])
    if not (is_a_report or is_sent or (is_scheduled and is_of_the_last)):
        return None
    has_a_clock = bool(sentence.search(_A_TIME_OF_DAY))
    is_meant = is_scheduled or has_a_clock or sentence.has(known["setting_up"])
    try:
        cadence = read_cadence(sentence, is_meant)
    except ValueError:
        raise AskBack(asking, Message("schedule.no_such_time")) from None
    if cadence is None:
        is_for_later = is_sent and has_a_clock and sentence.has(known["later"])
        if not (
            is_for_later
            or (is_scheduled and re.match(r"\W*schedule|.*예약", asking.usual.slots.text, re.I))
        ):
            return None
        if is_for_later:
            raise AskBack(asking, Message("schedule.only_recurring"))
        raise AskBack(
            asking, _at_the_end(asking, "schedule.how_often", "daily", "weekly", "monthly")
        )
    sentence.take(known["padding"])
    amends = is_of_the_last and (not is_a_report or sentence.has("the report, 보고서, 리포트"))
    found = read_report(sentence, asking, amends=amends)
    if any(map(_is_a_moment, found.slots.periods)):
        raise AskBack(asking, Message("schedule.one_time"))
    window, periods = None, found.slots.periods
    if periods and periods[-1].start and periods[-1].end:
        window = timing.window_of(periods[-1], asking.context.now, asking.turn.zone)
        if any(note.key == "assume.slid_back" for note in found.notes):
            window = timing.rolling(periods[-1].start, periods[-1].end)
        if not (window and (is_sent or is_scheduled or has_a_clock)):
            return None  # "a report on every Monday in March" is about those days
    elif found.unit and found.unit != cadence["every"]:
        window = Window(length=Length(count=1, unit=found.unit), kind="previous")
    notes = [note for note in found.notes if note.key != "assume.slid_back"]
    return _ordering(asking, notes, **cadence, report=found.wanted, window=window)


def _is_a_moment(period: Period) -> bool:
    """A time of day that is left over is a second time to send at, and no hours to report on."""
    if period.clock_from and period.clock_to:
        start, end = (x.hour * 60 + x.minute for x in (period.clock_from, period.clock_to))
        return (end - start) % 1440 <= 60
    return False


def _at_the_end(asking: Asking, key: str, *choices: str) -> Doubt:
    said = [asking.turn.voice.plain(Message(f"{key}.{name}")) for name in choices]
    end = len(asking.usual.slots.text)
    return Doubt(Message(f"{key}.question"), dict(zip(said, said, strict=True)), end, end)


def _alert(asking: Asking) -> Plan | None:
    """ "Tell me when it passes 7" looks ahead. "Tell me when it passed 7" is about the data."""
    known, usual = words(), asking.usual.slots
    sentence = Sentence(usual)
    if not sentence.has(f"{known['alerting']}, {known['telling']}"):
        return None
    when = f"{known['when']}, {known['when_korean']}"
    if reports.asks_about(sentence) or sentence.has(known["past"]):
        return None
    is_conditional, looks_ahead = sentence.has(when), sentence.has(known["ahead"])
    is_urgent = bool(sentence.search(r"(?i)let (?:me|us) know") and is_conditional)
    is_alert = sentence.take(known["alerting"])
    if not (
        is_alert
        or (sentence.take(known["telling"]) and is_conditional and (looks_ahead or is_urgent))
    ):
        return None
    sentence.take(f"{known['alert_padding']}, {known['telling']}, {known['when']}")
    lasting = read_lasting(sentence)
    slots = read(sentence.text, asking.context)
    slots.intent.lasting = lasting or slots.intent.lasting
    intent, is_dated = slots.intent, any(p.start or p.end for p in slots.periods)
    is_tested = bool(slots.conditions) or "limit" in intent.cues
    is_analysis = (
        intent.op or intent.stats or intent.groups or intent.asks - {"when"} or intent.ranked
    )
    if not is_alert:
        others = set(slots.subject.tags) - {one.tag for one in slots.conditions}
        has_own_test = any(one.tag is None for one in slots.conditions) or "limit" in intent.cues
        if is_dated or is_analysis or intent.run or not is_tested or (others and not has_own_test):
            return None
    elif not (is_conditional or is_tested) or intent.asks - {"when"}:
        return None  # "how many alerts were there?"
    if is_analysis or intent.run or is_dated or sentence.has("reporting, sending"):
        return Plan(usual, reply=Result([Message("schedule.only_limits")], outcome="declined"))
    return _ordering(asking, slots.notes, **_watched(slots, asking))


def _watched(slots: Slots, asking: Asking) -> dict[str, Any]:
    if slots.doubt:
        raise AskBack(asking, slots.doubt)
    if slots.unread or slots.numbers or len(slots.periods) > 1:
        unread = [*slots.unread, *(f"{number:g}" for number in slots.numbers)]
        raise AskBack(
            asking, Message("clarify.unread" if unread else "clarify.unclear", words=unread)
        )
    draft = Draft(slots, asking.context.index)
    draft.fields = {}
    last = asking.turn.memory.request
    if last and not (draft.tags or any(one.tag for one in draft.conditions)):
        draft.tags = list(last.tags)  # "tell me when it passes 7"
    try:
        premises.apply_taught_limits(draft, asking.context.glossary)
        if not draft.conditions:
            raise draft.asking(Message("schedule.which_limit"), [])
        draft.need_tag()
    except Unsure as unsure:
        raise AskBack(asking, unsure.doubt or Message("clarify.unclear")) from None
    if not (draft.tags or any(one.tag for one in draft.conditions)):  # the data has only one
        draft.tags = [entity.tag.name for entity in draft.entities]
    fields = draft.request().model_dump(include={"tables", "tags", "labels", "conditions"})
    return fields | {"lasting": slots.intent.lasting, "during": next(iter(slots.periods), None)}
