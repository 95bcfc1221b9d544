"""Connects a token to the catalog's words: as it is, inflected, by meaning, or misspelt."""

import unicodedata

from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import Vocabulary, for_names, is_cjk, key_of

SHORTEST_TYPO = 5


def connect(token: Token, vocabulary: Vocabulary, index: NameIndex) -> None:
    if token.number is not None or token.has("literal", "mark"):
        return
    word = key_of(token.text)
    if token.has("glue") and is_cjk(word):
        token.keys, token.exact = (), frozenset()
        return
    keys = [key for key in (*token.keys, *vocabulary.uninflected(word)) if key in index.postings]
    if token.is_unknown and (roles := for_names().roles(word)).keys() & {"concept"}:
        token.roles = dict(roles)
    if not keys and not token.exact and not token.has("glue"):
        is_loose = token.is_unknown or token.has("concept", "plain")
        keys = _abbreviations(word, index) if is_loose else []
        if not keys and token.is_unknown:
            keys = _mend(token, word, vocabulary, index)
    if keys and word.endswith("s") and word not in index.postings:
        token.roles["plural"] = ""
    concepts = (token.get("concept") or "").split(",")
    keys += [f"~{concepts[0]}"] * (f"~{concepts[0]}" in index.postings)
    names_a_label = any(
        index.entities[i].kind in ("value", "column") for i in index.matching(tuple(keys))
    )
    if not (names_a_label or any(map(index.names_series, keys))):
        keys += index.key_for(concepts)
    keys += [f"={word}"] * (f"={word}" in index.postings)
    token.keys = tuple(dict.fromkeys(keys))


def _abbreviations(word: str, index: NameIndex) -> list[str]:
    """Catalog words that shorten this one (cond, dschg), or that it shortens (turb)."""
    if len(word) < 4 or not word.isascii() or not word.isalpha():
        return []
    known = for_names()

    def shortens(short: str, long: str) -> bool:
        letters = iter(long)
        is_skeleton = not set(short[1:]) & set("aeiou") and all(c in letters for c in short)
        is_start = long.startswith(short)
        return (
            (is_start or is_skeleton)
            and len(long) > len(short) + 1
            and (not known.roles(short) or "plain" in known.roles(short))
        )

    return [
        key
        for key in index.spellings
        if key[0] == word[0] and (shortens(key, word) or shortens(word, key))
    ]


def _mend(token: Token, word: str, vocabulary: Vocabulary, index: NameIndex) -> list[str]:
    """Take a word as a slip of the finger only if exactly one known word is that close."""
    from rapidfuzz.distance import OSA

    letters = unicodedata.normalize("NFD", word)  # a Korean slip is one letter of a syllable
    if not word.isalpha() or len(word) < (3 if is_cjk(word) else SHORTEST_TYPO - 1):
        return []
    allowed = 2 if len(word) >= 9 else 1

    def is_close(other: str) -> bool:
        spelt = unicodedata.normalize("NFD", other)
        if spelt[0] != letters[0] or len(other) < (2 if is_cjk(word) else SHORTEST_TYPO - 1):
            return False
        if len(word) < SHORTEST_TYPO and not is_cjk(word):
            return sorted(other) == sorted(word)  # in a short word, only swapped letters
        if len(other) == len(word) < 8 and not is_cjk(word) and sorted(other) != sorted(word):
            return False  # another letter often makes another word: stock, stuck
        return OSA.distance(letters, spelt, score_cutoff=allowed) <= allowed

    # One station is often a letter away from another, so label values need a longer word.
    names = [
        key
        for key in index.spellings
        if is_close(key)
        and (len(word) > 6 or any(index.entities[i].kind != "value" for i in index.postings[key]))
    ]
    words = [other for other in vocabulary.words if " " not in other and is_close(other)]
    close = names or [other for other in words if "write" not in vocabulary.words[other]]
    nearest = min((OSA.distance(word, other) for other in close), default=0)
    close = [other for other in close if OSA.distance(word, other) == nearest]
    meanings = {repr(vocabulary.roles(other)) + repr(index.postings.get(other)) for other in close}
    if len(meanings) != 1:
        return []
    token.roles = {**vocabulary.roles(close[0]), "mended": close[0]}
    token.exact = frozenset(index.whole.get(close[0], ()))
    return close[:1] if names else []
