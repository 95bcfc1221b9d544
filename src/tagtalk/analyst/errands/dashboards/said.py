"""Finds the words about dashboards in a message, and leaves the rest to be read as a question."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import is_cjk


@dataclass(frozen=True)
class Word:
    role: str
    start: int
    end: int


class Said:
    """What is taken out of `rest` leaves spaces, so a place in it is a place in the message."""

    def __init__(self, slots: Slots) -> None:
        self.text = self.rest = slots.text
        self.language = slots.language
        self._names = [(t.start, t.end) for t in slots.tokens if _is_part_of_a_name(t)]
        self.words = list(self._find())

    def has(self, *roles: str) -> bool:
        return self.first(*roles) is not None

    def first(self, *roles: str) -> Word | None:
        return next((word for word in self.words if word.role in roles), None)

    @property
    def is_a_place(self) -> bool:
        """Whether the dashboard is where something goes, as in "on the dashboard"."""
        noun = self.first("dashboard")
        if noun is None:
            return False
        after_a_joint = rf"(?<!\w){joint('where')}\s+(\S+\s+){{1,4}}$"
        has_particle = self.text[noun.start : noun.end].endswith(("에", "에서", "에다", "의"))
        return has_particle or bool(re.search(after_a_joint, self.text[: noun.start], re.I))

    @property
    def is_definite(self) -> bool:
        """Whether it is one that exists: "the dashboard", "이 대시보드"."""
        noun = self.first("dashboard")
        pointing = rf"(?<!\w){joint('determiners')}\s+((?!an?\s)[^\s,]+\s+){{0,2}}$"
        return bool(noun and re.search(pointing, self.text[: noun.start], re.I))

    def is_in_a_name(self, start: int, end: int) -> bool:
        return any(start < name_end and name_start < end for name_start, name_end in self._names)

    def is_a_name(self, words: str) -> bool:
        at = self.text.lower().find(words.lower())
        return at >= 0 and self.is_in_a_name(at, at + len(words))

    def take(self, start: int, end: int) -> str:
        """Takes these words away from every later reading."""
        self.rest = blanked(self.rest, start, end)
        self.words = [word for word in self.words if word.end <= start or word.start >= end]
        return self.text[start:end]

    @property
    def question(self) -> str:
        """Without the words that only this errand knows. "How many" may be part of a wish."""
        text = self.rest
        for word in (word for word in self.words if word.role not in ("list", "how")):
            text = blanked(text, word.start, word.end)
        return text

    def _find(self) -> Iterator[Word]:
        found = [
            Word(role, *match.span())
            for role, listed in vocabulary()["words"].items()
            if (pattern := _pattern_for(listed, self.text))
            for match in re.finditer(pattern, self.text, re.IGNORECASE)
            if not self.is_in_a_name(*match.span())
        ]
        reached = 0
        for word in sorted(found, key=lambda word: (word.start, -word.end)):
            if word.start >= reached:
                yield self._with_its_adjective(word, reached) if word.role == "audience" else word
                reached = word.end

    def _with_its_adjective(self, word: Word, earliest: int) -> Word:
        found = re.search(r"[^\W\d]+\s*$", self.text[: word.start])
        if found is None or found.start() < earliest or self.is_in_a_name(*found.span()):
            return word
        return Word(word.role, found.start(), word.end)


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))


def joint(name: str) -> str:
    """A regular expression for any of these small words."""
    return f"(?:{'|'.join(sorted(vocabulary()['joints'][name], key=len, reverse=True))})"


def any_of(listed: str) -> str:
    """A regular expression for any of the comma-separated words."""
    words = sorted((word.strip() for word in listed.split(",")), key=len, reverse=True)
    return f"(?:{'|'.join(map(_spelt, words))})"


def _spelt(word: str) -> str:
    stem = r"\s*".join(map(re.escape, word.rstrip("*").split()))
    if not is_cjk(word):
        return rf"(?<![a-z\d_]){stem}(?![a-z\d_]){joint('particles')}?"
    # Korean is often typed without spaces, but one syllable alone could be part of anything.
    opening = "(?<![가-힣])" if len(word.rstrip("*")) < 3 and word not in ("패널", "타일") else ""
    if word.endswith("*"):
        return f"{opening}{stem}[가-힣]*"
    return f"{opening}{stem}{joint('particles')}?" + ("(?![가-힣])" if len(word) < 3 else "")


def _pattern_for(listed: str, text: str) -> str | None:
    """Only for the words that the text may have: compiling them all would slow every question."""
    words = [word for word in listed.split(",") if word.split()[0].rstrip("*") in text.lower()]
    return any_of(",".join(words)) if words else None


def _is_part_of_a_name(token: Token) -> bool:
    """In "panel temperature" the panel is a solar one, if a tag is called so."""
    neighbours = filter(None, (token.before, token.after))
    is_among_others = bool(token.tags) and any(other.tags == token.tags for other in neighbours)
    is_whole_name = bool(token.exact) and token.used
    return is_among_others or is_whole_name
