"""Numbers, dates and clock times as they are written in digits, in any language."""

import re
from collections.abc import Iterator

from tagtalk.reading.tokens import Token, absorb

_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d{1,3})?|\.\d+", re.A)
_CLOCK = r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
_FOUR_DIGIT_CLOCK = r"(?P<hour>[01]\d|2[0-4])(?P<minute>[0-5]\d)"
_YEAR = r"(?P<year>(?:19|2[01])\d\d)"
_MONTH, _DAY = r"(?P<month>0?[1-9]|1[0-2])", r"(?P<day>0?[1-9]|[12]\d|3[01])"
_TIMES = [
    re.compile(pattern + r"(?!\d)", re.ASCII)
    for pattern in (
        rf"{_YEAR}([-/.]) ?{_MONTH}\2 ?{_DAY}(?:T{_CLOCK})?",
        rf"{_YEAR}[-/.]{_MONTH}(?![-/.]\d)",
        rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])",
        rf"{_MONTH}[/.]{_YEAR}",
        # Which of a and b is the month is left for the data to settle.
        rf"(?P<a>[0-3]?\d)([-/.])(?P<b>[0-3]?\d)\2{_YEAR}",
        r"(?P<a>[0-3]?\d)/(?P<b>[0-3]?\d)(?:/(?P<year>\d\d))?",
        _CLOCK,
        r"(?P<hour>[01]?\d|2[0-4])h(?P<minute>[0-5]\d)",
        # 0600 is a time by its leading zero, and so is the 1400 of 0600-1400.
        r"(?:(?=0)|(?<=0\d{3}[-~])|(?<=0\d{3} to )|(?=\d{4} ?(?:-|~|to) ?0\d{3}))"
        + _FOUR_DIGIT_CLOCK,
    )
]
_LARGEST = 1e300


def at(text: str, start: int) -> Iterator[tuple[int, dict[str, str], float | None]]:
    """Each literal that starts here: where it ends, its roles, and its value if it is a number."""
    ends = set()
    for pattern in _TIMES:
        if found := pattern.match(text, start):
            parts = {f"at_{name}": value for name, value in found.groupdict().items() if value}
            ends.add(found.end())
            yield found.end(), {"literal": "", **parts}, None
    # A dash after a word or a number joins the two: TT-40, 20-26.
    is_negative = text[start] == "-" and not re.search(r"[A-Za-z\d%]$|\d\S{0,2} ?$", text[:start])
    is_full_stop = text[start] == "." and text[start - 1 : start].isalnum()
    found = None if is_full_stop else _NUMBER.match(text, start + is_negative)
    if found and found.end() not in ends and (value := float(found[0].replace(",", ""))) < _LARGEST:
        yield found.end(), {}, -value if is_negative else value


def join_numbers(tokens: list[Token]) -> None:
    """One token for "minus 5", "1.2 million", "3만 5천" and "21st"."""
    for token in list(tokens):
        if token not in tokens:
            continue
        if token.has("minus") and (number := token.touches(1, "number")):
            absorb(token, number, tokens)
            token.roles, token.number = {}, -(number.number or 0)
        if token.number is not None:
            _take_suffixes(token, tokens)
    for token in tokens:
        # 네 is "four" only where it counts something; elsewhere it is "yes".
        is_spelt = token.number is not None and token.text.isalpha() and token.comes_last
        if is_spelt and not token.precedes("counter", "span", "part", "noun", "nth"):
            token.roles, token.number = {"skip": ""}, None


def _take_suffixes(number: Token, tokens: list[Token]) -> None:
    value, suffix = number.number or 0, number.after
    if suffix and suffix.has("nth") and suffix.is_attached:
        number.roles |= {"ordinal": f"{value:g}"} | ({"first": ""} if value == 1 else {})
        absorb(number, suffix, tokens)
    elif suffix and _multiplies(suffix, value):
        number.number = value * float(suffix.roles["times"])
        number.roles["magnitude"] = suffix.roles["times"]
        absorb(number, suffix, tokens)
        if (rest := number.touches(1, "number")) and rest.precedes("times"):
            _take_suffixes(rest, tokens)
            if (rest.number or 0) < float(suffix.roles["times"]):
                number.number += rest.number or 0
                absorb(number, rest, tokens)


def _multiplies(suffix: Token, value: float) -> bool:
    # 만 is also "only": it multiplies the 3 of 3만, but not the year of 2024만.
    is_after_a_year = suffix.has("restrict") and value >= 1900 and value % 100 != 0
    return (
        suffix.has("times") and (suffix.is_attached or len(suffix.text) > 1) and not is_after_a_year
    )
