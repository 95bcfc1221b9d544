"""Text that knows where each of its figures stands."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from tagtalk.domain.result import Fact, Result
from tagtalk.wording import Voice

# A voice turns these characters into spaces in a user's text, so no name can forge a mark.
_MARK = re.compile(r"\x1c(\d+),(\d+)\x1d")


@dataclass(frozen=True)
class Citation:
    start: int
    end: int
    fact: Fact


@dataclass(frozen=True)
class Cited:
    text: str
    citations: tuple[Citation, ...] = ()

    def rewritten(self, spell: Callable[[Fact, str], str]) -> str:
        parts, position = [], 0
        for one in self.citations:
            parts += [
                self.text[position : one.start],
                spell(one.fact, self.text[one.start : one.end]),
            ]
            position = one.end
        return "".join([*parts, self.text[position:]])


def paragraphs(parts: Iterable[Cited]) -> Cited:
    text, citations = "", []
    for part in (part for part in parts if part.text):
        text += "\n\n" * bool(text)
        shift = len(text)
        citations += [Citation(c.start + shift, c.end + shift, c.fact) for c in part.citations]
        text += part.text
    return Cited(text, tuple(citations))


def said(result: Result, voice: Voice) -> Cited:
    """What `voice.answer` says of the result."""
    marking = _Marking(voice.language, voice.zone)
    text, *rest = _MARK.split(marking.answer(result))
    citations = []
    for place, length, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        citations.append(Citation(len(text), len(text) + int(length), marking.facts[int(place)]))
        text += following
    return Cited(text, tuple(citations))


class _Marking(Voice):
    """Marks the start of each figure. Its end is left alone, for a Korean particle to follow."""

    def __init__(self, language: str, zone: ZoneInfo) -> None:
        super().__init__(language, zone)
        self.facts: list[Fact] = []

    def _fact(self, fact: Fact, markdown: bool, form: str) -> str:
        text = super()._fact(fact, markdown, form)
        if fact.statistic == "threshold":
            return text
        self.facts.append(fact)
        return f"\x1c{len(self.facts) - 1},{len(text)}\x1d{text}"
