"""Reads how often and at what time: "every Monday at 8", "매월 1일 오전 9시"."""

import re
from datetime import time
from typing import Any

from tagtalk.analyst.errands.sentence import HANGUL, Sentence, words_of
from tagtalk.domain.calendar import MONTHS_IN
from tagtalk.domain.request import Length
from tagtalk.domain.schedule import LAST_DAY

_NUMBERS = {"two": 2, "three": 3, "four": 4, "six": 6, "twelve": 12, "한": 1, "두": 2, "세": 3}
_PARTICLE = HANGUL + "{0,2}"


def words() -> dict[str, Any]:
    return words_of("tagtalk.analyst.errands.schedules")


def _bare(listed: str) -> str:
    """The words with no boundary, to stand right after a number: 6시간, 15min."""
    return "|".join(re.escape(word.strip()) for word in listed.split(","))


def read_cadence(sentence: Sentence, is_meant: bool) -> dict[str, Any] | None:
    """The fields of a Cadence, whose words it takes. Raises ValueError for a time like 25:00.

    `is_meant` says that something is being scheduled, so "a weekly report" is one every week.
    """
    known = words()
    days, parts = (
        sentence.any_of(", ".join(known[name].values())) for name in ("weekdays", "daypart")
    )
    every, after = sentence.any_of(known["every"]), known["every_after"]
    recurs = rf"{every}\s+(?:other\s+)?(?:{days}|{parts})|\bon\s+\w+(?:day|end)s\b"
    recurs += rf"|(?={days}|{parts})\S+{after}"
    if is_meant:  # "on weekdays" and "Monday to Friday" need no "every"
        workdays = sentence.any_of(known["weekdays"]["0,1,2,3,4"])
        recurs += rf"|{workdays}|{days}\s*(?:to|through|-|~)\s*{days}"
    is_recurring = sentence.search(recurs, even_a_name=True) is not None
    fields = _interval(sentence)
    if unit := sentence.take_one(known["every_other"]):
        fields = {"every": unit, "count": 2}
    elif not fields and sentence.has(known["every"]) and sentence.take(known["of_the_month"]):
        fields = {"every": "month"}
    for unit, listed in known["cadence"].items():
        # "A daily report every Monday" is on one day, and comes once a week.
        adjective = rf"{sentence.any_of(listed)}(?!(?:\s+[a-z_]+){{0,3}}\s+reports?\b)"
        is_only_one = is_meant and not (fields or is_recurring)
        if not fields and (
            sentence.cut(adjective)
            or (is_only_one and sentence.has(f"{listed}, {known['length'].get(unit, listed)}"))
        ):
            fields = {"every": unit}
    if not (fields or is_recurring):
        return None
    if sentence.cut(rf"{every}\s+other\b"):
        fields["count"] = 2
    is_by_month = fields.get("every") in MONTHS_IN
    ordinals = known["ordinal"].items() if is_by_month else ()
    nth = next(
        (int(n) for n, x in ordinals if sentence.cut(rf"{sentence.any_of(x)}(?=\s*{days})")), None
    )
    if weekdays := _weekdays(sentence):
        is_daily = fields.get("every") in (None, "day")
        fields |= {"weekdays": weekdays} | ({"every": "week"} if is_daily else {})
    fields.setdefault("every", "day")
    if is_by_month:
        fields["day"] = nth or _day_of_month(sentence)
        sentence.cut(r"\bof\b(?=\s\s)")
    is_elapsed = fields["every"] in ("minute", "hour")
    fields["at"] = _clock(sentence, is_elapsed) or (time(0) if is_elapsed else time(8))
    sentence.take(f"{known['every']}, {after}")
    return fields


def read_lasting(sentence: Sentence) -> Length | None:
    """ "For 30 minutes", which in an alert means at least that long."""
    if found := sentence.cut(r"\bfor\s+(half\s+)?(?:an\s+|one\s+)?hour\b"):
        sentence.take(words()["lasts"])
        return Length(count=30 if found[1] else 60, unit="minute")
    for unit in ("minute", "hour", "day"):
        length = rf"([1-9]\d{{0,3}})\s*(?:{_bare(words()['unit'][unit])})"
        if found := sentence.cut(
            rf"\bfor\s+{length}\b|{length}\s*(?:동안|이상|넘게|간)(?:\s*계속)?"
        ):
            sentence.take(words()["lasts"])
            return Length.model_validate({"count": found[1] or found[2], "unit": unit})
    return None


def _interval(sentence: Sentence) -> dict[str, Any]:
    known = words()
    count = rf"(?P<count>\d+|{'|'.join(_NUMBERS)}|{_bare(known['other'])})?\s*"
    for unit, listed in known["unit"].items():
        english = rf"{sentence.any_of(known['every'])}\s+{count}(?:{_bare(listed)})\b"
        after = rf"\s*(?:{_bare(known['interval_after'])})"
        korean = rf"(?<!{HANGUL})(?<!\d){count}(?:{_bare(listed)}){after}"
        if found := sentence.cut(english, even_a_name=True) or sentence.cut(korean):
            said = (found["count"] or "1").lower()
            return {
                "every": unit,
                "count": int(said) if said.isdecimal() else _NUMBERS.get(said, 2),
            }
    return {}


def _weekdays(sentence: Sentence) -> list[int]:
    named = words()["weekdays"]
    one = sentence.any_of(", ".join(named.values()))
    is_a_range = sentence.search(rf"{one}\s*(?:to|through|thru|-|~)\s*{one}|요일부터.*요일까지")
    if is_a_range:
        said = [
            (found.start(), int(key[0]))
            for key in named
            if (found := sentence.search(sentence.any_of(named[key])))
        ]
        first, last = min(said)[1], max(said)[1]
        sentence.cut(
            re.escape(is_a_range[0]) if is_a_range[0].isascii() else r"\S*요일부터.*요일까지"
        )
        return sorted((first + n) % 7 for n in range((last - first) % 7 + 1))
    days = set()
    for key, listed in named.items():
        while sentence.cut(rf"(?:\b(?:on|and)\s+)?{sentence.any_of(listed)}"):
            days |= set(map(int, key.split(",")))
    return sorted(days)


def _day_of_month(sentence: Sentence) -> int:
    known, lead, trail = (
        words(),
        r"(?:\b(?:on|at)\s+)?(?:the\s+)?",
        r"(?:\s+day)?(?:\s+of(?:\s+the\s+month)?)?",
    )
    if sentence.cut(lead + sentence.any_of(known["last_day"]) + trail):
        return LAST_DAY
    found = sentence.cut(
        rf"{lead}(?<!\d)(\d\d?)(?:(?:st|nd|rd|th)\b{trail}|\s*일(?![간치]){_PARTICLE})"
    )
    found = found or sentence.cut(r"\bon\s+(?:day|the)\s+(\d\d?)\b")
    sentence.cut(lead + sentence.any_of(known["first_day"]) + trail)
    return int(found[1]) if found else 1


def _clock(sentence: Sentence, is_elapsed: bool) -> time | None:
    known = words()
    for name, hour in (("noon", 12), ("midnight", 0)):
        if sentence.cut(rf"(?:\bat\s+)?(?:12\s*)?{sentence.any_of(known[name])}"):
            return time(hour)
    if is_elapsed and (past := sentence.cut(rf"\bat\s+:(\d\d)\b|(?<!\d)(\d\d?)\s*분{_PARTICLE}")):
        return time(0, int(past[1] or past[2]))
    found = (
        sentence.cut(rf"(?<!\d)(\d\d?)\s*시(?!간)(?:\s*(?:(\d\d?)\s*분|(반)))?{_PARTICLE}")
        or sentence.cut(r"(?:\bat\s+)?(?<![\d.:-])(\d\d?)[:h](\d\d)(?!\d)()(?:에)?")
        or sentence.cut(r"\b(?:at|by)\s+(\d\d?)(?:\.?(\d\d))?(?![\d.]\d|\d)()(?:\s*o'clock)?")
        or sentence.cut(r"(?<![\d.])(\d\d?)()()(?:\s*o'clock|(?=\s*[ap]\.?m\b|\s+in the\b))")
    )
    parts = known["daypart"].items()
    part = next(
        (
            int(at)
            for at, listed in parts
            if sentence.cut(rf"(?:\b(?:in the|at)\s+)?{sentence.any_of(listed)}")
        ),
        None,
    )
    if not found:
        return time(part) if part else None
    hour = int(found[1])
    if part and hour <= 12:
        is_early = part == 8 or (part == 22 and (hour == 12 or hour < 5))
        hour = hour % 12 + (0 if is_early else 12)
    return time(hour % 24 if hour == 24 else hour, 30 if found[3] else int(found[2] or 0))
