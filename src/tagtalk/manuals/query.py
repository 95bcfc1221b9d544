"""A question to the ideas in it, each with the ways that a manual may put it."""

import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from tagtalk.manuals.terms import is_paired, pairs, short_noun, stem, words_of

MOST_WORDS = 40
TRANSLATION, SYNONYM = 0.9, 0.6  # what a match is worth, beside 1 for the word itself
_EVERYDAY = 0.4  # the weight of a word that names no subject
Phrase: TypeAlias = tuple[str, ...]  # terms that follow one another
Count: TypeAlias = Callable[[Phrase], int]  # of the passages that hold a phrase


@dataclass(frozen=True)
class Idea:
    said: str
    forms: dict[Phrase, float]  # the first is as it was said
    weight: float = 1


@dataclass(frozen=True)
class _Words:
    where: re.Pattern[str]
    empty: frozenset[str]
    empty_korean: re.Pattern[str]
    endings: re.Pattern[str]
    verb_ending: re.Pattern[str]
    everyday: frozenset[Phrase]
    alike: dict[Phrase, dict[Phrase, float]]


def ideas_in(question: str, count: Count) -> list[Idea]:
    known, ideas = _words(), []
    question = known.where.sub(" ", re.sub(r"['’](s|t|re|ve|ll|d|m)\b", "", question[:2000]))
    words = [word[:40] for word in words_of(question)]
    del words[MOST_WORDS:]
    while words:
        length = next((n for n in (3, 2) if words[n - 1 :] and _is_set(words[:n])), 1)
        said, words = " ".join(words[:length]), words[length:]
        if is_paired(said):
            ideas += _korean_ideas(said.replace(" ", ""), count)
        elif length > 1 or said.casefold() not in known.empty:
            ideas.append(_idea(said))
            if length == 1 and words and not is_paired(words[0]):
                _add_closed_form(ideas[-1], words[0], count)
    return list({next(iter(idea.forms)): idea for idea in ideas}.values())


def _phrase(said: str) -> Phrase:
    if is_paired(said):
        return pairs(said.replace(" ", ""))
    return tuple(map(stem, words_of(said)))


def _is_set(words: list[str]) -> bool:
    """Whether the words are one expression, such as "back up" or 표준 편차."""
    alike, said = _words().alike, " ".join(words)
    if not is_paired(said):
        return _phrase(said) in alike
    joined, least = "".join(words), len("".join(words[:-1])) + 1
    return any(pairs(joined[:end]) in alike for end in range(least + 1, len(joined) + 1))


def _idea(said: str, weight: float = 1) -> Idea:
    phrase, known = _phrase(said), _words()
    forms = {phrase: 1.0, **known.alike.get(phrase, {})}
    return Idea(said, forms, weight * (_EVERYDAY if phrase in known.everyday else 1))


def _add_closed_form(idea: Idea, following: str, count: Count) -> None:
    """ "start up" may be "startup" in the manual, and "E 102" may be "E102"."""
    closed = (stem(idea.said + following),)
    if closed not in idea.forms and count(closed):
        idea.forms[closed] = 1


def _korean_ideas(word: str, count: Count) -> list[Idea]:
    known = _words()
    if known.empty_korean.fullmatch(word):
        return []
    if (noun := short_noun(word)) and pairs(word) not in known.alike:
        return [] if known.empty_korean.fullmatch(noun) else [_idea(noun)]
    parts = [part for part in _cut(word, count) if not known.empty_korean.fullmatch(part)]
    is_verb = bool(known.verb_ending.search(word))

    def weight(part: str) -> float:
        # A verb takes so many forms that a manual's not having this one says little.
        if is_verb and pairs(part) not in known.alike and count(pairs(part)) < 2:
            return _EVERYDAY / len(parts)
        return 1 if len(parts) == 1 else _EVERYDAY if len(part) == 1 else 0.8

    return [_idea(part, weight(part)) for part in parts]


def _cut(word: str, count: Count) -> list[str]:
    """A word's nouns and stems: the cut that explains most syllables by words that are known.

    The manuals serve as the dictionary, so 베어링교체주기는 is cut as they would space it.
    """
    known = _words()
    best: dict[int, tuple[float, list[str]]] = {len(word): (0, [])}
    for start in reversed(range(len(word))):
        ways = []
        if start > 1 and known.endings.fullmatch(word, start):
            ways.append((1.05 * (len(word) - start), list[str]()))
        for end in range(start + 1, len(word) + 1):
            part, (score, rest) = word[start:end], best[end]
            if pairs(part) in known.alike and len(part) > 1:
                score += 1.2 * len(part) + 0.1 * len(part) ** 2
            elif len(part) in (2, 3) and (found := count(pairs(part))):
                score += len(part) + math.log(found) / 1000
            else:
                score -= 0.1  # so that what is unknown stays in one piece
            ways.append((score, [part, *rest]))
        best[start] = max(ways, key=lambda way: way[0])
    return best[0][1]


@cache
def _words() -> _Words:
    data = tomllib.loads((files("tagtalk.manuals") / "words.toml").read_text("utf-8"))
    alike: dict[Phrase, dict[Phrase, float]] = {}
    for line in data["alike"].strip().splitlines():
        group = {_phrase(said.strip()): is_paired(said.strip()) for said in line.split(",")}
        for phrase, is_korean in group.items():
            others = alike.setdefault(phrase, {})
            for other in group.keys() - {phrase}:
                others[other] = SYNONYM if group[other] == is_korean else TRANSLATION
    particles, verbs = ("|".join(data["ko"][name].split()) for name in ("particles", "verbs"))
    endings = f"(?:{particles}){{1,3}}|(?:{verbs}).*"
    nouns, starts = ("|".join(data["ko"][name].split()) for name in ("empty", "empty_starts"))
    return _Words(
        re.compile(data["where"]),
        frozenset(data["en"]["empty"].split()),
        re.compile(f"(?:{nouns})(?:{endings})?|(?:{starts}).*|{particles}"),
        re.compile(endings),
        re.compile(f"(?:{'|'.join(data['ko']['verb_endings'].split())})$"),
        frozenset(map(_phrase, (data["en"]["everyday"] + data["ko"]["everyday"]).split())),
        alike,
    )
