"""Hears a word across scripts: Busan is 부산, and 모듈 is module."""

import re
from functools import cache

_INITIALS = "g kk n d tt r m b pp s ss  j jj ch k t p h".split(" ")  # noqa: SIM905
_VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split(" ")  # noqa: SIM905
_FINALS = " k k k n n n t l k m l l l p l m p p t t ng t t k t p t".split(" ")  # noqa: SIM905
# Sounds that Korean does not tell apart, or that a loanword changes.
_ALIKE = (
    (r"tion|sion", "sn"), (r"ph|[pvf]", "b"), (r"ch|z", "j"), (r"c(?=[eiy])|sh|th", "s"),
    (r"x", "gs"), (r"ng", "n"), (r"[ckq]", "g"), (r"t", "d"), (r"r(?![aeiouy])", ""), (r"r", "l"),
    (r"[aeiouywh]", ""), (r"(.)\1+", r"\1"),
)  # fmt: skip


def is_hangul(word: str) -> bool:
    return all("가" <= letter <= "힣" for letter in word)


@cache
def romanised(word: str) -> str:
    """Syllable by syllable, in the Revised Romanization."""
    codes = (ord(syllable) - ord("가") for syllable in word)
    return "".join(_INITIALS[c // 588] + _VOWELS[c // 28 % 21] + _FINALS[c % 28] for c in codes)


@cache
def consonants(word: str) -> str:
    """What is left of a word when it is borrowed."""
    sounds = romanised(word) if is_hangul(word) else word
    for pattern, sound in _ALIKE:
        sounds = re.sub(pattern, sound, sounds)
    return sounds
