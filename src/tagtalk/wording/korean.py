"""Korean particles, whose form depends on whether the word before ends in a consonant."""

import re

# The form after a consonant, and after a vowel.
PARTICLES = {"은": "는", "이": "가", "을": "를", "과": "와"}
_ASIDE = re.compile(r"\s*(\([^()]*\)|\[[^\[\]]*\])$")
# How other endings are read aloud: 1 is 일, the letter L is 엘, and "station" is 스테이션.
_CONSONANT = re.compile(r"([013678LMNR]|[lmn]e?|ng|ck)$")
_VOWEL = re.compile(r"([2459A-Za-z%]|°[CF])$")
_EITHER = re.compile(r"[aeiou][bkpt]$|[a-z]_[a-z]$")  # "unit" is 유닛, but "heat" is 히트


def with_particle(text: str, particle: str) -> str:
    """Where the sound cannot be told, both forms are given, as is the custom: 은(는)."""
    other, word = PARTICLES[particle], _ASIDE.sub("", text)
    last = word[-1:]
    if "가" <= last <= "힣":
        return text + (particle if (ord(last) - ord("가")) % 28 else other)
    if _CONSONANT.search(word):
        return text + particle
    if _VOWEL.search(word) and not _EITHER.search(word):
        return text + other
    return f"{text}{particle}({other})"
