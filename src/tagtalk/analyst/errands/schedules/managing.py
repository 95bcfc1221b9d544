"""Reads "list my schedules", "pause the pressure alert" and "delete schedule 2"."""

import re

from tagtalk.agent import Call
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.reports.details import AskBack
from tagtalk.analyst.errands.schedules.cadence import words
from tagtalk.analyst.errands.sentence import PARTICLE, Sentence
from tagtalk.analyst.rules import Plan
from tagtalk.domain.result import MOST_CHOICES, Message, Result
from tagtalk.domain.schedule import Schedule
from tagtalk.reading.context import Doubt
from tagtalk.reading.name_index import whole_key
from tagtalk.store.schedules import Schedules

_PLACES = rf"(?:[\s,&.!?]|and|(?<![\d.])\d{{1,6}}(?!\d)번?{PARTICLE}?)*"


def plan(asking: Asking) -> Plan | None:
    known, slots, turn = words(), asking.usual.slots, asking.turn
    sentence = Sentence(slots)
    if not (
        sentence.has(f"{known['noun']}, {known['report_noun']}")
        or turn.memory.subject == "schedule"
    ):
        return None
    opens_with_when = sentence.search(r"^\W*when\s+(?:does|do|is|will)\b")
    is_conditional = not opens_with_when and sentence.has(
        f"{known['when']}, {known['when_korean']}"
    )
    if is_conditional or sentence.search(r"^\W*how\b|어떻게|방법|^\W*what(?:'s| is) an?\b"):
        return None
    is_of_alerts, is_of_reports = (
        sentence.has(known["alert_noun"]),
        sentence.has(known["report_noun"]),
    )
    is_sent = is_of_reports and sentence.has("stop sending, 그만 보내")
    if not (sentence.take(known["noun"]) or is_sent or turn.memory.subject == "schedule"):
        return None
    is_named = sentence.text != slots.text or is_sent
    action = sentence.take_one(known["action"])
    is_all = sentence.take(known["all"])
    sentence.take(known["for_now"])
    sentence.take(f"{known['pointing']}, {known['report_noun']}, {known['sending']}, it, them")
    while sentence.cut(sentence.any_of(", ".join(known["action"].values()))):
        pass
    rest = re.findall(r"\w+", sentence.text)
    places = [] if is_all else _places(sentence.text, Sentence(slots))
    if action in (None, "list"):
        # With no verb, "schedule" is the verb: "schedule this report".
        is_list = is_named and not rest and (action or not is_of_reports)
        return Plan(slots, call=Call("schedule", {}), is_settled=True) if is_list else None
    if rest and not (is_named or places):
        return None
    every = Schedules(turn.desk.store, turn.desk.owner).listed()
    if not every:
        return Plan(slots, reply=Result([Message("schedule.none")]), is_settled=True)
    if action == "change":
        reply = Result([Message("schedule.unchangeable")], outcome="declined")
        return Plan(slots, reply=reply, is_settled=True)
    if places:
        if not all(1 <= place <= len(every) for place in places):
            raise AskBack(asking, _which(every, every, len(slots.text)))
        return _changing(asking, action, [every[place - 1] for place in places])
    meant = [
        one
        for one in every
        if not (is_of_alerts and one.task.report) and not (is_of_reports and one.task.alert)
        if _is_described(one, rest, asking)
    ]
    if len(meant) > 1 and action != "delete":
        meant = [one for one in meant if one.is_paused == (action == "resume")] or meant
    if not is_named and not is_all and turn.memory.notes.get("schedule"):  # "pause it"
        meant = [one for one in meant if one.title == turn.memory.notes["schedule"]] or meant
    if not meant or (len(meant) > 1 and not is_all):
        raise AskBack(asking, _which(meant or every, every, len(slots.text)))
    return _changing(asking, action, meant)


def _changing(asking: Asking, action: str, meant: list[Schedule]) -> Plan:
    arguments = {"action": action, "numbers": [one.id for one in meant]}
    return Plan(asking.usual.slots, call=Call("change_schedules", arguments), is_settled=True)


def _places(rest: str, whole: Sentence) -> list[int]:
    """In the list. The 2 of "above 2", "for 2 days" or "my 2 alerts" is no place."""
    is_a_count = whole.search(r"\d\s+[a-z]+s\b")
    is_all_numbers = re.fullmatch(_PLACES, rest, re.IGNORECASE) and not is_a_count
    marked = re.findall(r"#(\d{1,6})", rest)  # as a reply to "which one?" is
    return list(map(int, marked or (re.findall(r"\d+", rest) if is_all_numbers else [])))


def _is_described(one: Schedule, said: list[str], asking: Asking) -> bool:
    """Every word that is left is in its title, or names one of its tags."""
    title, tokens = whole_key(one.title), asking.usual.slots.tokens
    about = one.task.report or one.task.alert
    naming = [t.text for t in tokens if about and set(t.tags) & set(about.tags)]
    unit = one.task.cadence.every if one.task.cadence else ""
    own = [*naming, *words()["cadence"].get(unit, "").split(", ")]
    return all(
        whole_key(word) in title or any((x and x in word.lower()) or word in x for x in own)
        for word in said
    )


def _which(some: list[Schedule], every: list[Schedule], end: int) -> Doubt:
    choices = {one.title: f"#{every.index(one) + 1}" for one in some[:MOST_CHOICES]}
    return Doubt(
        Message("schedule.which", titles=[Message("schedule.quoted", text=x) for x in choices]),
        choices,
        end,
        end,
    )
