"""One order of sections from two: by the question's words, and by its meaning."""

from typing import NamedTuple

from tagtalk.manuals.meaning import Close
from tagtalk.manuals.ranking import Ranked

_HEAD_START = 15  # of reciprocal rank fusion: the less, the more a first place counts
_ALIKE = 0.5  # the cosine from which a passage fits with few of the question's words
_MOST_BY_MEANING = 200


class Found(NamedTuple):
    passage: int
    fits: bool


def fused(by_words: list[Ranked], by_meaning: list[Close]) -> list[Found]:
    """`by_meaning` has each section that the model has read. Others keep their place by words."""
    read = {close.section for close in by_meaning}
    scores: dict[int, float] = {}
    found: dict[int, Found] = {}
    for place, one in enumerate(by_words):
        section = one.candidate.section
        scores[section] = (1 if section in read else 2) / (_HEAD_START + place)
        found[section] = Found(one.candidate.id, one.fits)
    for place, close in enumerate(by_meaning[:_MOST_BY_MEANING]):
        scores[close.section] = scores.get(close.section, 0) + 1 / (_HEAD_START + place)
        is_alike = close.likeness >= _ALIKE and not close.is_built_in
        earlier = found.get(close.section)
        if not earlier or (is_alike and not earlier.fits):
            found[close.section] = Found(close.passage, is_alike)
    return [found[section] for section in sorted(scores, key=lambda section: -scores[section])]
