"""Which passages answer a question, and whether they hold enough of it to be quoted."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tagtalk.manuals.query import SYNONYM, Count, Idea, Phrase
from tagtalk.manuals.terms import language_of

# BM25's constants, and what a word in a heading is worth beside one in the text.
_SATURATION, _BY_LENGTH, _USUAL_TERMS = 1.2, 0.5, 100
_HEADING, _CONTEXT = 2.0, 1.5
_NEAR, _NEARNESS = 6, 0.5
_NAMED, _SECTION, _DOCUMENT = 0.3, 0.6, 0.6
_OPENS_SECTION, _OPENS_DOCUMENT = 1.12, 1.3
_BUILT_IN, _OTHER_LANGUAGE = 0.8, 0.7  # a user's own manual and language come first
_ENOUGH, _ENOUGH_IN_PASSING = 0.57, 0.7  # of a question's weight


@dataclass(frozen=True)
class Candidate:
    id: int
    section: int
    document: int
    is_built_in: bool
    opens_section: bool
    is_in_first_section: bool
    heading: str
    context: str
    body: str


@dataclass
class Ranked:
    candidate: Candidate
    score: float
    share: float  # of the question that it holds
    is_on_subject: bool  # a heading has a word of the question, or two stand together in the text

    @property
    def fits(self) -> bool:
        if self.is_on_subject:
            return self.share >= _ENOUGH
        # Tagtalk's own pages mention pumps and bearings in their examples, and explain neither.
        return self.share >= _ENOUGH_IN_PASSING and not self.candidate.is_built_in


@dataclass(frozen=True)
class _Sought:
    """An idea, with the worth and the rarity of each form that the manuals have."""

    weight: float
    forms: dict[str, tuple[float, float]]
    is_acronym: bool
    is_code: bool  # such as E102 or max_speed, which says what is meant whatever is said around it


def rank(
    ideas: list[Idea], candidates: Sequence[Candidate], count: Count, total: int
) -> list[Ranked]:
    """The best passage of each section, best first."""
    sought = [_sought(idea, count, total) for idea in ideas]
    is_korean = any(_is_korean(idea.said) for idea in ideas)
    scored = (_scored(one, sought, is_korean) for one in candidates)
    ranked = sorted(scored, key=lambda one: -one.score)
    # A passage among others that match is more likely to be on the subject than a lone mention.
    by_document: dict[int, list[float]] = {}
    by_section: dict[int, list[str]] = {}
    best: dict[int, Ranked] = {}
    for one in ranked:
        by_document.setdefault(one.candidate.document, []).append(one.score)
        by_section.setdefault(one.candidate.section, []).append(one.candidate.body)
        best.setdefault(one.candidate.section, one)
    for one in best.values():
        others = by_document[one.candidate.document][:4]
        one.score += _DOCUMENT * min(one.score, sum(others) / 4)
        whole = " ".join(["", one.candidate.heading, *by_section[one.candidate.section], ""])
        one.score *= math.exp(_SECTION * _dwelling(whole, sought))
    return sorted(best.values(), key=lambda one: -one.score)


def _dwelling(terms: str, sought: list[_Sought]) -> float:
    """From 0 to 1: how much a text keeps returning to all of the question."""
    score = 0.0
    for idea in sought:
        times = sum(worth * terms.count(form) for form, (worth, _) in idea.forms.items())
        score += idea.weight * times / (times + 3)
    return score / sum(idea.weight for idea in sought)


def _sought(idea: Idea, count: Count, total: int) -> _Sought:
    def rarity(passages: float) -> float:
        return math.log(1 + (total + 20) / (passages + 1))

    def spaced(phrase: Phrase) -> str:
        return f" {' '.join(phrase)} "

    counts = {phrase: count(phrase) for phrase in idea.forms}
    close = sum(n for phrase, n in counts.items() if idea.forms[phrase] > SYNONYM)
    whole = rarity(close + 0.2 * (sum(counts.values()) - close))
    forms = {
        spaced(phrase): (idea.forms[phrase], min(rarity(n) / whole, 1))
        for phrase, n in counts.items()
        if n
    }
    is_code = bool(re.search(r"[A-Za-z]\d|\w_\w", idea.said))
    return _Sought(idea.weight * whole, forms, idea.said.isupper(), is_code)


def _scored(candidate: Candidate, sought: list[_Sought], is_korean: bool) -> Ranked:
    heading, context, body = (
        f" {text} " for text in (candidate.heading, candidate.context, candidate.body)
    )
    damping = 1 - _BY_LENGTH + _BY_LENGTH * body.count(" ") / _USUAL_TERMS
    score = held = named = nearness = 0.0
    is_in_heading = has_code = False
    places = []
    for idea in sought:
        frequency = best = 0.0
        found: list[int] = []
        for form, (worth, rarity) in idea.forms.items():
            at = _places(form, body)
            times = len(at) / damping + _HEADING * (form in heading) + _CONTEXT * (form in context)
            if times:
                frequency, best, found = (
                    frequency + worth * times,
                    max(best, worth * rarity),
                    found + at,
                )
                is_in_heading |= form in heading or form in context
                named += (form.count(" ") - 1) * (form in heading)
        score += idea.weight * best * frequency / (frequency + _SATURATION)
        held += idea.weight * math.sqrt(best)
        has_code |= idea.is_code and best > 0
        places.append(found)
    for (one, here), (other, there) in pairwise(zip(sought, places, strict=True)):
        gap = min((abs(a - b) for a in here[:30] for b in there[:30] if a != b), default=99)
        nearness += min(one.weight, other.weight) * max(0, 1 - (gap - 1) / _NEAR)
    score += _NEARNESS * nearness
    share = held / sum(idea.weight for idea in sought)
    share = max(share, _ENOUGH) if has_code and share > _ENOUGH / 2 else share
    words = sum(not term.isdigit() for term in heading.split())
    score *= 1 + _NAMED * min(named / max(words, 1), 1) * (3 if len(sought) == 1 else 1)
    score *= (1 + share) * (
        _BUILT_IN ** (1 if is_in_heading else 3) if candidate.is_built_in else 1
    )
    if candidate.opens_section:  # where a subject is defined or summed up
        score *= _OPENS_DOCUMENT if candidate.is_in_first_section else _OPENS_SECTION
    score *= 1 if _is_korean(body) == is_korean else _OTHER_LANGUAGE
    is_named = has_code or all(idea.is_acronym for idea in sought)
    return Ranked(candidate, score, share, is_in_heading or is_named or nearness > 0)


def _is_korean(terms: str) -> bool:
    return language_of(terms[:400]) == "ko"


def _places(form: str, text: str) -> list[int]:
    """Counted in terms from the start."""
    places, at, terms = [], 0, 0
    while (found := text.find(form, at)) >= 0:
        terms += text.count(" ", at, found + 1)
        places.append(terms)
        at = found + 1
    return places
