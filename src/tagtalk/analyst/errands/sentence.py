"""A question from which an errand takes its own words, leaving the rest to the usual reading."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import is_cjk

# Any letter that is not ASCII. The range 가-힣 would take a millisecond to compile, each time.
HANGUL = r"[^\W\x00-\x7f]"
PARTICLE = "(?:에서|에다|에도|에는|으로|이랑|[에을를은는이가의도만로랑과와좀])"
_LATIN = "[a-z0-9_]"
_ANY_ENDING = f"(?:(?!보고서|리포트|레포트){HANGUL})*"
_SHAPES = {
    "latin": f"(?<!{_LATIN})(?:{{}})(?!{_LATIN})(?:(?:으로|로|을|를)(?!{HANGUL}))?",  # PDF로
    "korean": f"(?:{{}}){_ANY_ENDING}",
    # So short a word is inside many others: 일간 in 3일간, and 주보 in 그 주보다.
    "short": f"(?<!{HANGUL})(?<![0-9])(?:{{}})(?!(?<=보)[다단]){_ANY_ENDING}",
    "ending": f"(?:{{}})(?!{HANGUL})",
    "noun": f"(?:{{}}){PARTICLE}?",
    "short noun": f"(?<!{HANGUL})(?:{{}}){PARTICLE}?(?!{HANGUL})",
}


@cache
def words_of(package: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / "words.toml").read_text("utf-8"))


def _shape_of(word: str) -> str:
    if word[-1] == "!":
        return "short noun" if len(word) < 4 else "noun"
    if not is_cjk(word[-1]):
        return "latin"
    return "ending" if word[0] == "-" else "short" if len(word) < 3 else "korean"


@lru_cache(maxsize=1000)
def any_of(listed: str) -> str:
    """A pattern for comma-separated words. With none, it matches nothing.

    A Korean word takes its ending with it, and its spaces are optional. With a leading hyphen it is
    an ending itself. With a final "!" it takes only a particle, so that 새! is not in 새벽.
    """
    words = sorted(filter(None, map(str.strip, listed.split(","))), key=len, reverse=True)
    patterns = []
    for shape, frame in _SHAPES.items():
        space = r"\s+" if shape == "latin" else r"\s*"
        own = [word.strip("-!").split() for word in words if _shape_of(word) == shape]
        if own:
            patterns.append(frame.format("|".join(space.join(map(re.escape, x)) for x in own)))
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _is_in_a_name(token: Token) -> bool:
    """A tag that is called "Schedule", or "alert count", is no word of an errand's."""
    neighbours = filter(None, (token.before, token.after))
    is_among_others = bool(token.tags) and any(other.tags == token.tags for other in neighbours)
    return is_among_others or (bool(token.exact) and token.used)


class Sentence:
    """What is taken turns to spaces, so a place in the rest is the same place in the question."""

    def __init__(self, slots: Slots) -> None:
        self.text = slots.text
        self._names = [(token.start, token.end) for token in slots.tokens if _is_in_a_name(token)]

    def any_of(self, listed: str) -> str:
        """Of only the words that it may hold: compiling them all would slow every question."""
        text = self.text.lower()
        words = filter(None, map(str.strip, listed.lower().split(",")))
        return any_of(",".join(x for x in words if x.strip("-!").split()[0] in text))

    def is_in_a_name(self, start: int, end: int) -> bool:
        return any(start < name_end and name_start < end for name_start, name_end in self._names)

    def search(self, pattern: str, even_a_name: bool = False) -> re.Match[str] | None:
        for found in re.finditer(pattern, self.text, re.IGNORECASE):
            if found[0].strip() and (even_a_name or not self.is_in_a_name(*found.span())):
                return found
        return None

    def has(self, words: str) -> bool:
        return self.search(self.any_of(words)) is not None

    def cut(self, pattern: str, even_a_name: bool = False) -> re.Match[str] | None:
        if found := self.search(pattern, even_a_name):
            self.text = self.text[: found.start()] + " " * len(found[0]) + self.text[found.end() :]
        return found

    def take(self, words: str) -> bool:
        """Takes all of them that it holds."""
        is_said = False
        while self.cut(self.any_of(words)):
            is_said = True
        return is_said

    def take_one(self, meanings: dict[str, str]) -> str | None:
        """The first meaning whose words it holds."""
        return next((meaning for meaning, words in meanings.items() if self.take(words)), None)
