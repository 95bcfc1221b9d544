"""Finds the words that say which samples are meant, and that nothing has read.

"Trip" and "inspection" change nothing in most places. After "during" they are the whole point.
"""

from itertools import takewhile

from tagtalk.reading import strays
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has, unused

_LIGHT = frozenset(
    {"skip", "purpose", "activity", "concept", "counted_thing", "inflected", "plural", "unwanted",
     "journey", "write"}
)  # fmt: skip
_ENDS_A_PHRASE = ("stop", "and", "compare", "stat", "ask", "view", "op", "per", "restrict")
# "During the whole log", "in that period": the phrase is about the data, or the last question.
_POINTS_ELSEWHERE = ("data", "noun", "span", "period", "that", "same", "ever", "all", "speaker")
_TIMING = frozenset({"howmany", "howlong", "howoften", "share"})


def unread_filters(slots: Slots, index: NameIndex) -> set[Token]:
    found = set(_counted_faults(slots))
    for word in unused(slots.tokens, "during", "while", "in"):
        found.update(_before(word) if word.comes_last else _after(word))
    is_of_a_vehicle = bool(index.matching(("@speed", "lat", "latitude")))
    return {
        token
        for token in found
        if not strays.explains_a_date(token, slots)
        and not (is_of_a_vehicle and token.has("journey") and token.follows("glue", "all", "ever"))
    }


def _is_content(token: Token) -> bool:
    is_light = token.roles.keys() <= _LIGHT and token.number is None
    is_a_phrase = " " in token.text or "'" in token.text  # "so far", "it's"
    return not token.used and (strays.is_stray(token) or (is_light and not is_a_phrase))


def _after(word: Token) -> list[Token]:
    """What an English "during", "while", "when" or "in" governs."""
    is_opening = word.before is None or word.follows("stop", "and")
    is_on_the_subject = word.before is not None and (
        word.before.used or word.follows("stat", "only", "noun", "follow")
    )
    phrase = list(takewhile(lambda token: not _ends(token, word), word.walk(1)))
    words = list(filter(_is_content, phrase))
    faults = [token for token in words if token.has("concept=fault")]
    if word.has("ask") and (word.precedes("yesno") or not is_on_the_subject):
        is_asking = word.precedes("yesno", "modal") or not is_opening
        return [] if is_asking else faults
    if not word.has("during", "while"):
        if word.text.lower() != "in" or not (is_on_the_subject or is_opening):
            return []
        is_bare = words[:1] == phrase and not any_has(words, "purpose")  # "in setup"
        return [t for t in words if is_bare or t.has("activity", "concept=fault")]
    if any(token.used for token in phrase):  # "while line 2 is faulty"
        is_said_of_it = words and words[-1] is phrase[-1] and words[-1].follows("is", "not", "in")
        return faults + list(filter(strays.is_stray, words)) + words[-1:] * bool(is_said_of_it)
    return faults if any_has(phrase, *_POINTS_ELSEWHERE) else words


def _ends(token: Token, opener: Token) -> bool:
    is_next = token.has("in") and token.before is not opener and not token.follows("is", "skip")
    return not token.tags and (is_next or token.has(*_ENDS_A_PHRASE))


def _before(word: Token) -> list[Token]:
    """What a Korean 때, 중 or 동안 governs."""
    if not word.has("during"):
        return []
    phrase = takewhile(lambda t: not t.used and (t.has("glue") or _is_content(t)), word.walk(-1))
    return [
        token
        for token in phrase
        if strays.is_stray(token) or token.has("concept=fault", "activity")
    ]


def _counted_faults(slots: Slots) -> list[Token]:
    """ "How many times did it trip?", where nothing in the data tells."""
    intent = slots.intent
    if intent.op or intent.run or slots.conditions or not intent.asks & _TIMING:
        return []
    return list(unused(slots.tokens, "concept=fault"))
