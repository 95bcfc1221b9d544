"""Connects a token to the catalog's words: as it is, inflected, by meaning, or misspelt."""

import unicodedata

from tagtalk.reading import hangul
from tagtalk.reading.name_index import NameIndex, whole_key
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import Vocabulary, for_names, is_cjk, key_of

SHORTEST_WORD = 4
LONG_WORD = 8
FEWEST_CONSONANTS = 3


def connect(token: Token, vocabulary: Vocabulary, index: NameIndex) -> None:
    if token.has("number", "literal", "mark"):
        return
    word = key_of(token.text)
    if token.has("glue") and is_cjk(word):  # a particle names nothing
        token.keys, token.exact = (), frozenset()
        return
    if token.exact and whole_key(word) in index.aliases:  # the user's meaning overrules ours
        token.roles, token.keys = {}, ()
        return
    if token.is_unknown and "concept" in (roles := for_names().roles(word)):
        token.roles = dict(roles)  # another language's word for a quantity
    keys = [key for key in (*token.keys, *vocabulary.uninflected(word)) if key in index.postings]
    if not (keys or token.exact or token.has("glue")):
        if token.is_unknown or token.has("concept", "plain"):
            keys = _abbreviations(word, index)
        if token.is_unknown and not keys:
            keys = _mend(
                token, _heard(word, index) or _misspelt(word, vocabulary, index), vocabulary, index
            )
    if keys and word.endswith("s") and word not in index.postings:
        token.roles["plural"] = ""
    keys += _by_meaning(token, keys, index)
    forms = (word, *vocabulary.uninflected(word)) if token.is_unknown else (word,)
    keys += [f"={form}" for form in forms if f"={form}" in index.postings]  # a tag's states
    token.keys = tuple(dict.fromkeys(keys))


def _by_meaning(token: Token, keys: list[str], index: NameIndex) -> list[str]:
    """A word's later meanings apply only if nothing has its first: "energy" may then be power."""
    concepts = (token.get("concept") or "").split(",")
    found = [f"~{concepts[0]}"] * (f"~{concepts[0]}" in index.postings)
    matched = (index.entities[place] for place in index.matching((*keys, *found)))
    if any(entity.is_series or entity.kind != "table" for entity in matched):
        return found
    # "Rentals" or "visitors" is what a tag that is just called "count" counts.
    return found + index.key_for([*concepts, *["count"] * token.has("counted_thing")])


def _abbreviations(word: str, index: NameIndex) -> list[str]:
    """Catalog words that shorten this one (cond, dschg), or that it shortens (turb)."""
    if len(word) < SHORTEST_WORD or not (word.isascii() and word.isalpha()):
        return []

    def shortens(short: str, long: str) -> bool:
        letters, roles = iter(long), for_names().roles(short)
        is_skeleton = set(short[1:]).isdisjoint("aeiou") and all(c in letters for c in short)
        is_a_word = bool(roles) and "plain" not in roles
        return (
            (long.startswith(short) or is_skeleton) and len(long) > len(short) + 1 and not is_a_word
        )

    alike = (key for key in index.spellings if key[0] == word[0])
    return [key for key in alike if shortens(key, word) or shortens(word, key)]


def _heard(word: str, index: NameIndex) -> list[str]:
    """Catalog words in the other script that sound like this one."""
    is_korean = hangul.is_hangul(word)
    if not (is_korean or word.isascii()):
        return []
    others = [
        key for key in index.spellings if (key.isascii() if is_korean else hangul.is_hangul(key))
    ]
    spelt = hangul.romanised(word) if is_korean else word
    same = [key for key in others if spelt == (key if is_korean else hangul.romanised(key))]
    if same or not is_korean or len(hangul.consonants(word)) < FEWEST_CONSONANTS:
        return same
    # Too loose for label values, where it would take one town for another.
    return [
        k
        for k in others
        if hangul.consonants(k) == hangul.consonants(word) and index.names_series(k)
    ]


def _misspelt(word: str, vocabulary: Vocabulary, index: NameIndex) -> list[str]:
    """The nearest words of the catalog, or else of the language."""
    if not word.isalpha() or len(word) < SHORTEST_WORD - is_cjk(word):
        return []
    # One station is often a letter away from another, so label values need a longer word.
    names = (key for key in index.spellings if len(word) > 6 or index.names_series(key))
    words = (other for other, roles in vocabulary.words.items() if "write" not in roles)
    for pool in (names, words):
        slips = {other: n for other in pool if other.isalpha() and (n := _slips(word, other))}
        if slips:
            return [other for other, count in slips.items() if count == min(slips.values())]
    return []


def _slips(word: str, other: str) -> int:
    """How many slips of the finger make one of the other; 0 if it is no slip."""
    from rapidfuzz.distance import OSA

    typed, meant = (unicodedata.normalize("NFD", text) for text in (word, other))  # Korean letters
    if typed[0] != meant[0] or len(other) < (2 if is_cjk(word) else SHORTEST_WORD):
        return 0
    # In a short word, a changed letter often makes another word: stock, stuck.
    is_short = len(word) == SHORTEST_WORD or len(word) == len(other) < LONG_WORD
    if is_short and not is_cjk(word) and sorted(word) != sorted(other):
        return 0
    count = OSA.distance(typed, meant)
    return count if count <= 1 + (len(word) > LONG_WORD) else 0


def _mend(token: Token, meant: list[str], vocabulary: Vocabulary, index: NameIndex) -> list[str]:
    """Read the token as another word, if all the candidates mean the same."""
    if len({repr((vocabulary.roles(word), index.postings.get(word))) for word in meant}) != 1:
        return []
    token.roles = {**vocabulary.roles(meant[0]), "mended": meant[0]}
    token.exact = frozenset(index.whole.get(meant[0], ()))
    return meant[:1] if meant[0] in index.postings else []
