"""Where the parts of a time stand in a cell.

A cell's shape is its text with every digit turned into 0. A column has few shapes, so each is
studied once here, and the digits of all its cells are then picked out in bulk.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

Span = tuple[int, int]  # in bytes of UTF-8

_MERIDIEM = re.compile(r"(?<![a-z])([ap])\.? ?m\b\.?|(오전|上午|午前)|(오후|下午|午後)")
_FRACTION = r"(?:[.,:](?P<fraction>0+))?"
_CLOCKS = [
    re.compile(pattern)
    for pattern in (
        r"(?:(?<=/0000:)|(?<![0:+]))(?<!:00-)(?<!\.000-)(?P<hour>00?):(?P<minute>00?)(?!0)"
        rf"(?::(?P<second>00?)(?!0){_FRACTION})?",
        r"(?<!0)(?P<hour>00?) ?[시时時h](?: ?(?P<minute>00?) ?[분分m]?)?"
        rf"(?: ?(?P<second>00?){_FRACTION} ?[초秒s]?)?",
        # The rest have no mark of their own, so they count only after a whole date.
        r"^(?:0{8}[t _-]?|0000-00-00[t _])(?P<hour>00)(?:(?P<minute>00)(?:(?P<second>00)"
        r"(?:[.,]?(?P<fraction>0{3,9}))?)?)?(?=$|[z+ ]|-0000$)",
        r"^0+[-./]\w+[-./]0+[ t_-]+(?P<hour>00?)(?:[.-](?P<minute>00)"
        rf"(?:[.-](?P<second>00){_FRACTION})?)?(?!0)",
    )
]
_OFFSET = re.compile(
    r"(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>00?)(?::?(?P<minutes>00))?(?!0)"
    r"(?: ?\([\w ]+\)| ?\[[\w/]+\]| [a-z]{3,4}\b)?"
)
_ZONE_WORD = re.compile(r"\b(z|utc|msk|mes?z|[a-z]{1,3}t)\b")
_TOKEN = re.compile(r"0+|[^\W\d_]+")
_PUNCTUATION = re.compile(r"[\s\-/.,_:'()\[\]#]*")
_FILLERS = {
    "t",
    "st",
    "nd",
    "rd",
    "th",
    "at",
    "of",
    "de",
    "uhr",
    "년",
    "월",
    "일",
    "年",
    "月",
    "日",
}
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")


@dataclass(frozen=True)
class Shape:
    # year, month, day, hour, minute, second, fraction, offset_hours, offset_minutes; or, for a
    # date whose order the shape does not tell, first, middle and last.
    spans: dict[str, Span] = field(default_factory=dict)
    month: int = 0  # when it is spelled as a word
    afternoon: bool | None = None  # None on a 24-hour clock
    offset_sign: int = 0
    zone_word: str = ""

    @property
    def has_date(self) -> bool:
        return "year" in self.spans or "first" in self.spans

    @property
    def has_clock(self) -> bool:
        return "hour" in self.spans


_ZEROS = str.maketrans("123456789", "0" * 9)


def shape_of_cell(cell: str) -> Shape | None:
    return study(cell.translate(_ZEROS))


@lru_cache(maxsize=8192)
def study(shape: str) -> Shape | None:
    """The meaning of a shape, or None if it is not that of a date or a time of day."""
    text = shape.lower()
    if len(text) > 80 or "0" not in text or len(text.encode()) != len(shape.encode()):
        return None
    if len(ends := re.split(r" - | ?[~–] ?", text)) == 2:
        # Of an interval the start counts, unless its zone is written only after its end.
        start, end = map(study, ends)
        if start and end and start.has_date and start.has_clock == end.has_clock:
            return (
                start
                if (start.offset_sign, start.zone_word) == (end.offset_sign, end.zone_word)
                else None
            )
    rest = list(text)
    spans: dict[str, Span] = {}

    def consume(start: int, end: int) -> None:
        rest[start:end] = " " * (end - start)

    afternoon, sign, zone_word = None, 0, ""
    if meridiem := _MERIDIEM.search(text):
        afternoon = meridiem[1] == "p" or bool(meridiem[3])
        consume(*meridiem.span())
    if clock := next(filter(None, (pattern.search(text) for pattern in _CLOCKS)), None):
        spans = {part: clock.span(part) for part, digits in clock.groupdict().items() if digits}
        consume(clock.start("hour"), clock.end())
        after = "".join(rest)
        offset = _OFFSET.search(after, clock.end())
        if offset and not after[clock.end() : offset.start()].strip():
            sign = -1 if offset["sign"] == "-" else 1
            spans |= {f"offset_{part}": offset.span(part) for part in ("hours", "minutes")}
            consume(*offset.span())
        elif (word := _ZONE_WORD.search(after, clock.end())) and not _is_calendar_word(word[1]):
            zone_word = word[1]
            consume(*word.span())
    elif meridiem:
        return None
    date = _date("".join(rest))
    if date is None or not (date[0] or spans):
        return None
    in_bytes = {
        part: (len(text[:start].encode()), len(text[:end].encode()))
        for part, (start, end) in (spans | date[0]).items()
        if start >= 0
    }
    return Shape(in_bytes, date[1], afternoon, sign, zone_word)


def _date(text: str) -> tuple[dict[str, Span], int] | None:
    """The spans of a date's numbers and the month that it names; no spans if there is no date."""
    if not _PUNCTUATION.fullmatch(_TOKEN.sub("", text)):
        return None
    numbers = [token.span() for token in _TOKEN.finditer(text) if token[0][0] == "0"]
    words = [word for word in _TOKEN.findall(text) if word[0] != "0" and word not in _FILLERS]
    widths = "".join(str(min(end - start, 9)) for start, end in numbers).replace("1", "2")
    # Most words are not months, and learning the names of months takes a moment.
    if words and widths not in ("4", "8", "22", "24", "42", "222", "224", "422"):
        return None
    if not all(map(_is_calendar_word, words)):
        return None
    months = [_months()[word] for word in words if word in _months()]
    if months:
        # With two numbers of two digits, 15-Mar-24, the year is the last, as spreadsheets write it.
        named = {"24": "day year", "42": "year day", "22": "day year", "4": "year"}.get(widths)
        return (dict(zip(named.split(), numbers, strict=True)), months[-1]) if named else None
    if widths == "8":
        start = numbers[0][0]
        numbers, widths = (
            [(start, start + 4), (start + 4, start + 6), (start + 6, start + 8)],
            "422",
        )
    if widths == "42" and re.search(r"0\s*[, ]\s*0|0\.0", text):
        return None  # 2024.5 is a number
    if widths == "222" and re.search("[년年]", text):
        widths = "422"
    parts = {
        "": "",
        "422": "year month day",
        "42": "year month",
        "224": "first middle last",
        "222": "first middle last",
    }.get(widths)
    if widths == "24" and re.search("0/0", text):
        parts = "month year"
    return None if parts is None else (dict(zip(parts.split(), numbers, strict=True)), 0)


def month_named(word: str) -> int | None:
    number = re.fullmatch(r"(\d\d?)[월月]", word)
    return int(number[1]) if number else _months().get(word.lower().rstrip("."))


def _is_calendar_word(word: str) -> bool:
    return word in _months() or word in _weekdays()


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = {"sept": 9, "mrz": 3, "mär": 3}
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                names.setdefault(name.lower().rstrip("."), number)
    return names


@cache
def _weekdays() -> frozenset[str]:
    from babel.dates import get_day_names

    return frozenset(
        name.lower().rstrip(".")
        for language in ("en", "de", "fr", "ko", "ja")
        for width in ("wide", "abbreviated")
        for name in get_day_names(width, locale=language).values()
    )
