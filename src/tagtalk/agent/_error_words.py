"""Gives a type to errors that arrive as nothing but text."""

import re
from collections.abc import Iterable

from ._errors import Failure, Rejected, TransientError

_BUSINESS = (
    *("stock", "sold out", "insufficient", "not enough", "not found", "no such", "unknown item"),
    *("does not exist", "already", "permission", "denied", "forbidden", "unauthorized"),
    *("not allowed", "invalid", "validation error"),
    *("재고", "품절", "모자", "부족", "권한", "없습니다", "없는", "이미", "잘못된"),
)
# "Error executing tool" is left out on purpose: MCP servers put it before every kind of error.
_TRANSIENT = (
    *("timeout", "timed out", "connection", "temporary", "temporarily", "try again"),
    *("rate limit", "too many requests", "overloaded", "service unavailable", "bad gateway"),
    *("internal server error", "database is locked", "ConnectionError", "TimeoutError"),
    *("시간 초과", "시간이 초과", "타임아웃", "연결", "일시적", "잠시 후", "과부하"),
)
# A bare 500 may be a quantity or part of an id.
_STATUS = re.compile(r"\b(?:http|status|code|error)\W{0,3}(?:429|50[0234])(?!\d)", re.IGNORECASE)


class ErrorWords:
    """English and Korean words that tell a passing fault from a refusal, plus your own."""

    def __init__(self, *, business: Iterable[str] = (), transient: Iterable[str] = ()) -> None:
        self._business = _any_of(_BUSINESS, business)
        self._transient = _any_of(_TRANSIENT, transient)

    def classify(self, text: str) -> Failure:
        """Business words win. A text with no known word is a plain failure, and is not retried."""
        if self._business.search(text):
            return Rejected(text)
        return TransientError(text) if self.hints_at_fault(text) else Failure(text)

    def hints_at_fault(self, text: str) -> bool:
        """Whether a transient word occurs, whatever else the text says."""
        return bool(self._transient.search(text) or _STATUS.search(text))


def _any_of(known: Iterable[str], extra: Iterable[str]) -> re.Pattern[str]:
    words = [*known, *([extra] if isinstance(extra, str) else extra)]
    # An English word must begin a word ("stock" is not in "livestock"); Korean ones are glued on.
    patterns = (
        ("(?<![a-z])" if word.isascii() else "") + re.escape(word) for word in words if word
    )
    return re.compile("|".join(patterns), re.IGNORECASE)
