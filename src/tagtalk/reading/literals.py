"""Numbers, dates and clock times as they are written in digits, in any language."""

import re
from collections.abc import Iterator

from tagtalk.reading.tokens import Token

_NUMBER = re.compile(
    r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d{1,3})?|\.\d+", re.ASCII
)
_CLOCK = r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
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
        r"(?P<a>[0-3]?\d)([-/.])(?P<b>[0-3]?\d)\2(?P<year>(?:19|2[01])\d\d)",
        r"(?P<a>[0-3]?\d)/(?P<b>[0-3]?\d)(?:/(?P<year>\d\d))?",
        _CLOCK,
    )
]


def at(text: str, start: int) -> Iterator[tuple[int, dict[str, str], float | None]]:
    """Each literal that starts here: where it ends, its roles, and its value if it is a number."""
    for pattern in _TIMES:
        if found := pattern.match(text, start):
            parts = {f"at_{name}": value for name, value in found.groupdict().items() if value}
            yield found.end(), {"literal": "", **parts}, None
    is_negative = text[start] == "-" and not re.search(r"[A-Za-z\d%]$|\d\S{0,2} ?$", text[:start])
    follows_word = text[start] == "." and text[start - 1 : start].isalnum()
    if not follows_word and (found := _NUMBER.match(text, start + is_negative)):
        value = float(found[0].replace(",", ""))
        if value < 1e300:
            yield found.end(), {}, -value if is_negative else value


def join_numbers(tokens: list[Token]) -> list[Token]:
    """One token for "minus 5", "1.2 million", "3만 5천" and "21st"."""
    joined: list[Token] = []
    for token in tokens:
        previous = joined[-1] if joined else None
        if previous and _absorbs(previous, token):
            previous.text += " " * (token.start - previous.end) + token.text
            previous.end = token.end
        elif previous and previous.has("minus") and token.number is not None:
            token.number, token.start = -token.number, previous.start
            token.text = f"{previous.text} {token.text}"
            joined[-1] = token
        else:
            joined.append(token)
        if len(joined) > 1 and _continues(*joined[-2:]):
            rest = joined.pop()
            joined[-1].number = (joined[-1].number or 0) + (rest.number or 0)
            joined[-1].text, joined[-1].end = f"{joined[-1].text} {rest.text}", rest.end
    return joined


def _absorbs(number: Token, token: Token) -> bool:
    if number.number is None:
        return False
    if token.has("nth") and token.is_attached:
        number.roles |= {"ordinal": f"{number.number:g}"} | (
            {"first": ""} if number.number == 1 else {}
        )
        return True
    if token.has("times") and (token.is_attached or len(token.text) > 1):
        # 만 is also "only": it multiplies 3 in 3만, but not 2024 in 2024만.
        if token.has("restrict") and (number.number >= 1900 and number.number % 100):
            return False
        number.number *= float(token.roles["times"])
        number.roles["magnitude"] = token.roles["times"]
        return True
    return False


def _continues(large: Token, small: Token) -> bool:
    both = large.has("magnitude") and small.has("magnitude")
    return both and (small.number or 0) < float(large.roles["magnitude"])
