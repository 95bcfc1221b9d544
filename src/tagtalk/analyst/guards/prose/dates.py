"""Dates and times of day as prose spells them. Each says some fields of a time, seldom all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal

from tagtalk.domain.request import TimeUnit

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COARSE_TO_FINE: tuple[TimeUnit, ...] = (
    "year", "quarter", "month", "day", "hour", "minute", "second",
)  # fmt: skip
_MONTH = (
    r"\b(?P<month>January|February|March|April|May|June|July|August|September|October|November"
    r"|December|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:\.(?= \d))?)(?![A-Za-z])"
)
_YEAR = r"(?P<year>(?:19|2[01])\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_END = r"(?![\d%]|[.,:]\d)"
_NO_UNIT = r"(?! ?(?:[A-Za-z°]+/|°|(?:sample|reading|row|time|hour|day|bar|kW|degree)\w*))"
_PATTERNS = [
    re.compile(rf"(?<![\d.])(?<!\d,){pattern}")
    for pattern in (
        rf"{_YEAR}([-/.]) ?(?P<month>[01]?\d)\2 ?(?P<day>[0-3]?\d)(?!\d)",
        r"(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d+)?)?"
        r"(?:Z|\+\d\d:\d\d)?(?i: ?(?P<half>[ap])\.?m\b)?(?!\d)",
        r"(?P<hour>[01]?\d)(?i: ?(?P<half>[ap])\.?m\b)",
        r"(?:(?P<half>오전|오후|새벽|아침|저녁|밤) ?)?(?P<hour>[0-2]?\d)시(?!간)"
        r"(?: ?(?P<minute>[0-5]?\d)분)?(?: ?(?P<second>[0-5]?\d)초)?",
        rf"{_YEAR}-(?P<month>[01]\d)(?!\d)",
        rf"(?:{_YEAR}년 ?)?(?P<month>[01]?\d)월(?: ?(?P<day>[0-3]?\d)일(?!간| ?동안))?",
        rf"(?:{_YEAR}년? ?)?(?:Q(?P<quarter>[1-4])(?!\w)|(?P<part>[1-4])분기)",
        rf"{_MONTH} {_DAY}{_END}{_NO_UNIT}(?:,? {_YEAR}{_END})?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR}{_END})?",
        rf"{_MONTH}(?:,? (?:of )?{_YEAR}{_END})?",
        r"(?P<month>1[0-2]|0?[1-9])/(?P<day>[0-3]?\d)(?:/(?P<year>\d{4}))?(?![\d/])",
        r"(?<!-)(?P<month>0[1-9]|1[0-2](?=-0|-\d\d #))-(?P<day>[0-3]\d)(?![\d-])",
        rf"{_YEAR}년",
        rf"(?:(?<=[Ii]n )|(?<=of )|(?<=ince )|(?<=uring )|(?<=[Ff]or )){_YEAR}{_END}{_NO_UNIT}",
        r"(?<=the )(?P<day>[0-3]?\d)(?:st|nd|rd|th)\b(?! ?(?:perc|quant|high|low|larg|place|harm))",
        r"\b(?P<weekday>(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)s?\b|(?P<요일>[월화수목금토일])요일",
        r"\b(?P<weekday>Mon|Tues?|Wed|Thu|Thurs?|Fri|Sat|Sun)\b",
        # One syllable is a weekday only where it heads a figure, or stands in brackets by a date.
        r"(?<![가-힣])(?P<요일>[월화수목금토일])(?=(?::| \|) ?-?\d)",
        r"(?:(?<=#\()|(?<=# \())(?P<요일>[월화수목금토일])(?=\))",
    )
]
# The first hour of "2-3 pm" and "오후 2~3시", which the second completes.
_HOURS = re.compile(
    r"(?<![\d.:])(?:(?P<before>오전|오후|새벽|아침|저녁|밤) ?)?(?P<first>[0-2]?\d) ?(?:[-~]|to) ?"
    r"(?P<last>[0-2]?\d)(?:시(?!간)|(?i: ?(?P<after>[ap])\.?m\b))"
)
# Only after a date: the 20 of "March 10 to 20", and the 20일 of "3월 10일부터 20일까지".
_LAST_DAY = re.compile(rf"(?:[-~]| (?:to|through|and|-) ){_DAY}{_END}{_NO_UNIT}(?:,? {_YEAR})?")
_FIRST_DAY = re.compile(r"(?<![\d.])(?P<day>[0-3]?\d)(?=(?:-| to | and )$)")
_KOREAN_DAY = re.compile(
    r"(?<![\d.])(?<![상하]위 )(?<!최근 )(?<!지난 )(?<!총 )(?<!모두 )(?<![던은] )"
    r"(?P<day>[0-3]?\d)일(?=까지|부터|에|의|[은과인이]|보다| ?[~(:)]|, [0-3]?\d일| \d"
    r"| ?(?:오전|오후|새벽|아침|저녁|밤))"
)
# The 16 and the 26 of "March 7, 16 and 26".
_NEXT_DAY = re.compile(
    rf"(?:, |,? (?:and|or) ){_DAY}{_END}{_NO_UNIT}"
    r"(?=(?:, \d\d?(?:st|nd|rd|th)?)*(?:,? (?:and|or) \d|[).;]|,? [a-z]|$))"
)
_SAME_TIME = re.compile(r"(?:T| |,? (?:at|on|of)(?: around| about)? |, | ?\(|\) ?|의 )")
_RANGE = re.compile(r"\)? ?(?:[-~]|to|through|until|till|부터|에서) ?(?:the )?")
_OPENS = re.compile(r"(?i)(?:from|since|after|starting(?: on)?|week of|between) (?:the )?$")
_CLOSES = re.compile(r"(?i)(?:until|before|through|to|ending(?: on)?|as of) (?:the )?$")
_ROUGHLY = timedelta(minutes=30)


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    fields: dict[str, int]
    edge: Literal["start", "end"] | None = None  # of a range
    is_rough: bool = False
    is_after: bool = False

    @property
    def unit(self) -> TimeUnit:
        """Its finest field."""
        said = [unit for unit in _COARSE_TO_FINE if unit in self.fields]
        is_weekday = "weekday" in self.fields and "hour" not in self.fields
        return "day" if is_weekday else said[-1]

    def holds(self, local: datetime) -> bool:
        if self.is_rough and "hour" in self.fields:
            minutes = (local - _ROUGHLY + timedelta(minutes=n) for n in range(61))
            return any(map(replace(self, is_rough=False).holds, minutes))
        if self.fields.get("hour") == 24:
            return (local.hour, local.minute) in ((0, 0), (23, 59))
        derived = {"weekday": local.weekday(), "quarter": (local.month + 2) // 3}
        return all(
            value == (derived[name] if name in derived else getattr(local, name))
            for name, value in self.fields.items()
        )


def dates_in(text: str) -> list[Date]:
    joined: list[Date] = []
    for date in sorted(_pieces(text), key=lambda date: date.start):
        last = joined[-1] if joined else None
        is_beside = last and _SAME_TIME.fullmatch(text[last.end : date.start])
        if last and is_beside and not last.fields.keys() & date.fields.keys():
            joined[-1] = Date(last.start, date.end, last.fields | date.fields)
        else:
            joined.append(date)
    dates = [_with_its_words(text, date) for date in joined]
    for place, (a, b) in enumerate(pairwise(dates)):
        between = text[a.end : b.start]
        if _RANGE.fullmatch(between) or (between == " and " and a.edge == "start"):
            dates[place] = replace(a, edge="start", fields=_completed(a, b))
            dates[place + 1] = replace(b, edge="end", fields=_completed(b, a))
    return dates


def _pieces(text: str) -> Iterator[Date]:
    found, original = [], text
    for hours in _HOURS.finditer(text):
        half, (start, end) = hours["before"] or hours["after"] or "", hours.span()
        first, last = (_hour(int(hours[name]), half) for name in ("first", "last"))
        if first < last:
            found.append(Date(start, hours.end("first"), {"hour": first}))
            found.append(Date(hours.start("last"), end, {"hour": last}))
            text = text[:start] + "#" * (end - start) + text[end:]
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            if match[0] == "May" and re.match(r" (?:I|we|be)\b", text[match.end() :]):
                continue
            found.append(Date(*match.span(), _fields(match)))
            text = text[: match.start()] + "#" * len(match[0]) + text[match.end() :]
    for date in (date for date in found if date.fields.keys() >= {"month", "day"}):
        if listed := _listed_days(text, date):
            yield from listed
        elif later := _LAST_DAY.match(text, date.end):
            fields = _fields(later)
            if fields["day"] > date.fields["day"]:
                yield Date(later.start("day"), later.end(), fields)
        elif earlier := _FIRST_DAY.search(text[: date.start]):
            yield Date(*earlier.span(), _fields(earlier))
    has_a_month = any("month" in date.fields for date in found)
    for match in _KOREAN_DAY.finditer(original):
        is_clear = has_a_month or re.match(
            r" (?:\d|오[전후]|새벽|아침|저녁|밤)", original[match.end() :]
        )
        if is_clear and "#" not in text[match.start() : match.end()]:
            yield Date(*match.span(), _fields(match))
    yield from found


def _listed_days(text: str, first: Date) -> list[Date]:
    days = [first]
    while found := _NEXT_DAY.match(text, days[-1].end):
        if int(found["day"]) <= days[-1].fields["day"]:
            break
        days.append(Date(found.start("day"), found.end(), first.fields | _fields(found)))
    return days[1:] if len(days) > 2 else []


def _fields(match: re.Match[str]) -> dict[str, int]:
    said = {name: text for name, text in match.groupdict().items() if text}
    half = said.pop("half", "")
    fields = {}
    for name, text in said.items():
        if name == "요일":
            fields["weekday"] = "월화수목금토일".index(text)
        elif name == "weekday":
            fields[name] = WEEKDAYS.index(text[:3].lower())
        else:
            number = int(text) if text.isdecimal() else MONTHS.index(text[:3].lower()) + 1
            fields["quarter" if name == "part" else name] = number
    return fields | ({"hour": _hour(fields["hour"], half)} if half else {})


def _hour(number: int, half: str) -> int:
    is_late = half.lower() in ("p", "오후", "저녁") or (half == "밤" and 6 <= number < 12)
    return number % 12 + 12 * is_late if half and number <= 12 else number


def _with_its_words(text: str, date: Date) -> Date:
    before, after = text[: date.start], text[date.end :]
    opens = _OPENS.search(before) or re.match(r" ?(?:부터|이후|주(?![가-힣])|onwards?)", after)
    closes = _CLOSES.search(before) or re.match(" ?(?:까지|이전)", after)
    is_rough = re.search(r"(?i)\b(?:around|about) ", text[max(0, date.start - 7) : date.end])
    return replace(
        date,
        edge="start" if opens else "end" if closes else None,
        is_after=before.lower().endswith("after ") or after.lstrip().startswith("이후"),
        is_rough=bool(is_rough or re.match(" ?(?:경|쯤|무렵)", after)),
    )


def _completed(date: Date, other: Date) -> dict[str, int]:
    """One end of a range borrows the coarser fields that only the other end states."""
    stated = [place for place, unit in enumerate(_COARSE_TO_FINE) if unit in date.fields]
    coarser = _COARSE_TO_FINE[: min(stated, default=0)]
    ours, theirs = (
        [one.fields.get(unit, 0) for unit in _COARSE_TO_FINE[len(coarser) :]]
        for one in (date, other)
    )
    if (ours > theirs) == (date.start < other.start):  # December to January, or 22:00 to 06:00
        return date.fields
    return {unit: other.fields[unit] for unit in coarser if unit in other.fields} | date.fields
