"""Text to the terms that are indexed.

English words are stemmed. Korean is indexed as pairs of neighbouring syllables, so that a word is
found whatever particle follows it, and inside a compound. Chinese and Japanese are treated alike.
"""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

_PAIRED = "가-힣ぁ-ヿ一-鿿"
WORD = re.compile(rf"[{_PAIRED}]+|[^\W{_PAIRED}]+")
_IS_PAIRED = re.compile(f"[{_PAIRED}]")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_]+|\d+")
_CODE = re.compile(r"(?<![A-Za-z])([A-Za-z]{1,4})[-.](?=\d)")  # alarm E-102 is also written E102
_SHORT_NOUN = re.compile(r"([가-힣])(?:[은는을를이가의에과와]|에서|에는|으로|이란)")
_LONGEST_WORD = 64


def words_of(text: str) -> list[str]:
    return WORD.findall(_CODE.sub(r"\1", unicodedata.normalize("NFKC", text)))


def terms_of(text: str) -> list[str]:
    return [term for word in words_of(text) for term in _terms(word)]


def is_paired(word: str) -> bool:
    return bool(_IS_PAIRED.match(word))


def pairs(word: str) -> tuple[str, ...]:
    return tuple(word[at : at + 2] for at in range(max(len(word) - 1, 1)))


def short_noun(word: str) -> str | None:
    """A noun of one syllable, such as 축 in 축을, has no pair of its own."""
    found = _SHORT_NOUN.fullmatch(word)
    return found[1] if found else None


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = word.casefold()[:_LONGEST_WORD]
    # A stemmer keeps state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if word.isalpha() else word


@lru_cache(maxsize=50_000)
def _terms(word: str) -> tuple[str, ...]:
    if is_paired(word):
        return (*pairs(word), *filter(None, [short_noun(word)]))
    parts = _PARTS.findall(word)  # of max_speed, FlowRate or 40Nm
    return tuple(map(stem, [word, *parts] if parts != [word] else parts))


def language_of(text: str) -> str:
    """ "ko" or "en", or "" for a script that is neither."""
    korean, latin = len(re.findall("[가-힣]", text)), len(re.findall("[A-Za-z]", text))
    if korean * 8 > latin:  # Korean technical text is full of English names
        return "ko"
    return "en" if latin * 2 > sum(map(str.isalpha, text)) else ""
