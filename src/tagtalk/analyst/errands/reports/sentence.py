"""A question from which an errand takes its own words, leaving the rest to the usual reading."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from tagtalk.reading.slots import Slots
from tagtalk.reading.vocabulary import is_cjk

_PARTICLE = "(?:(?:으로|로|을|를)(?![가-힣]))?"  # as in PDF로


@cache
def words_of(package: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / "words.toml").read_text("utf-8"))


def word_pattern(word: str) -> str:
    """A Korean word takes its ending with it. With a leading hyphen it is an ending itself."""
    parts = list(map(re.escape, word.removeprefix("-").split()))
    if not is_cjk(word[-1]):
        return r"(?<![^\W가-힣])" + r"\s+".join(parts) + rf"(?![^\W가-힣]){_PARTICLE}"
    if word[0] == "-":
        return r"\s*".join(parts) + "(?![가-힣])"
    start = "(?<![가-힣])" if len(word) < 3 else ""  # so short a word is inside many others
    return start + r"\s*".join(parts) + "(?:(?!보고서|리포트|레포트)[가-힣])*"


@cache
def any_of(listed: str) -> str:
    """A pattern for a list of words, the longest first."""
    words = sorted(filter(None, map(str.strip, listed.split(","))), key=len, reverse=True)
    return f"(?:{'|'.join(map(word_pattern, words))})"


class Sentence:
    """What is taken turns to spaces, so a place in the rest is the same place in the question."""

    def __init__(self, slots: Slots) -> None:
        self.text = slots.text
        # A tag that is called "status" or "Schedule" is no word of ours.
        self._names = [(t.start, t.end) for t in slots.tokens if t.exact and t.used]

    def search(self, pattern: str, even_a_name: bool = False) -> re.Match[str] | None:
        for found in re.finditer(pattern, self.text, re.IGNORECASE):
            is_name = any(a < found.end() and found.start() < b for a, b in self._names)
            if found[0].strip() and (even_a_name or not is_name):
                return found
        return None

    def has(self, words: str) -> bool:
        return self.search(any_of(words)) is not None

    def cut(self, pattern: str, even_a_name: bool = False) -> re.Match[str] | None:
        if found := self.search(pattern, even_a_name):
            self.text = self.text[: found.start()] + " " * len(found[0]) + self.text[found.end() :]
        return found

    def take(self, words: str) -> bool:
        """Takes all of them that it holds."""
        is_said = False
        while self.cut(any_of(words)):
            is_said = True
        return is_said

    def take_one(self, meanings: dict[str, str]) -> str | None:
        """The first meaning whose words it holds."""
        return next((meaning for meaning, words in meanings.items() if self.take(words)), None)
