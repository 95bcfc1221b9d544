"""The words about dashboards in a message, each with its role and place. Their order matters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tagtalk.analyst.errands.sentence import Sentence, words_of
from tagtalk.reading.slots import Slots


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
        sentence = Sentence(slots)
        self.is_in_a_name = sentence.is_in_a_name
        self.words = list(self._find(sentence))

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

    def _find(self, sentence: Sentence) -> Iterator[Word]:
        found = [
            Word(role, *match.span())
            for role, listed in vocabulary()["words"].items()
            for match in re.finditer(sentence.any_of(listed), self.text, re.IGNORECASE)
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


def vocabulary() -> dict[str, Any]:
    return words_of("tagtalk.analyst.errands.dashboards")


def joint(name: str) -> str:
    """A regular expression for any of these small words."""
    return f"(?:{'|'.join(sorted(vocabulary()['joints'][name], key=len, reverse=True))})"
