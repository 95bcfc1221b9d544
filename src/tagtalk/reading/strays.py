"""Decides whether a word that nothing has claimed could change the meaning.

It is harmless in small talk ("the regulator wants..."), and as a verb between words that are
understood. Where it may name or filter something, the rules do not answer.
"""

import re

from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has
from tagtalk.reading.vocabulary import for_question

# Left unused, each of these would have filtered, compared or changed something.
MUST_BE_USED = (
    "cmp", "post", "literal", "month", "length", "weekday", "test", "exclude", "unsupported",
    "state", "move", "rel", "outside", "method", "before", "after", "unread", "not", "shift",
    "none", "part_of_month", "week", "since",
)  # fmt: skip
_EXCUSES = ("glue", "skip", "quiet", "top", "lean", "compare", "op", "and", "all", "stat", "last")
_ASKING = ("stat", "direction", "ask", "view", "op", "run", "measure", "compare")
_FILTERING = ("restrict", "exclude", "with", "in", "and", "compare", "of")
_NOT_OF_ITS_OWN = frozenset(
    {
        "counter_name",
        "counted_thing",
        "unwanted",
        "duration",
        "plural",
        "inflected",
        "mended",
        "also",
        "aside",
        "rate",
    }
)


def is_stray(token: Token) -> bool:
    """Unknown, or the name of a quantity or part that nothing in the data has."""
    own = token.roles.keys() - _NOT_OF_ITS_OWN
    is_quantity = token.has("quantity") and not token.has("plain", "stat", "unit", "ask", "skip")
    return token.number is None and (is_quantity or own <= {"concept"})


def matters(token: Token, slots: Slots) -> bool:
    """For a known word that did not get to do its job."""
    intent = slots.intent
    if token.has("unread"):
        return True
    if token.has("unsupported"):
        return not is_harmless(token, slots)
    if token.has("exclude", "not"):
        # "Excursions, not samples" and "ignoring blanks" change nothing.
        negated = token.near(-1 if token.comes_last else 1, "noun", "run", past=("glue", "skip"))
        if negated and (negated.has("run") or token.has("not")):
            return False
    if token.has("exclude"):
        return True
    if token.has("not", "none") and token.precedes("stop") and token.before is None:
        return False  # "No, November"
    if token.has(*_EXCUSES) or (token.has("edge") and not intent.stats):
        return False
    if token.has("state") and intent.op == "report" and token.follows("month", "season", "the"):
        return True  # "the Christmas shutdown" is longer than Christmas
    if token.has("state", "not") and (intent.run or intent.op):
        return False  # "the probe went offline", "what is not normal"
    if token.has("cmp", "outside", "post") and "limit" in intent.cues:
        return False
    if token.has("cmp") and len(slots.periods) == 2 and not slots.conditions:
        return False  # "August above April"
    if token.has("loose"):  # "over", "reached": a test only with something to test against
        return token.near(1, "number", "limit", "stat=mean", "stat=median") is not None
    return not _is_in_small_talk(token, slots)


def is_harmless(token: Token, slots: Slots) -> bool:
    return (
        _is_in_small_talk(token, slots) or _is_verb(token, slots) or explains_a_date(token, slots)
    )


def _clause_of(token: Token, slots: Slots) -> list[Token]:
    return [t for t in slots.tokens if t.clause == token.clause and not t.has("mark", "stop")]


def _is_in_small_talk(token: Token, slots: Slots) -> bool:
    """Whether it lies in a clause that asks nothing, or leads up to the question."""
    clause = _clause_of(token, slots)
    if any(t.has("restrict", "exclude") and not t.has("ask") for t in clause):
        return False
    others = [other for other in clause if other is not token]
    busy = [
        t
        for t in others
        if (t.used and not t.has("glue")) or (t.has(*_ASKING) and not t.has("skip", "op=greeting"))
    ]
    if not busy:  # but a lone word after a comma may be a filter: "average flow, startups"
        is_prose = len(clause) >= 3 and any_has(others, "skip", "yesno", "speaker", "to", "purpose")
        is_opening = token.clause == 0 and bool(clause) and not any_has(clause, "in")
        return len(clause) < len([t for t in slots.tokens if not t.has("mark", "stop")]) and (
            is_prose or (is_opening and _ends_as_verb(clause[-1], slots))
        )
    gap = [t for t in clause if token.start < t.start < busy[0].start and not t.comes_last]
    opener = token.neighbour(-1, past=("the", "article"))
    is_placed = opener is not None and opener.has("in")  # "at Berlin the average..."
    return any_has(gap, "glue", "skip", "yesno") and not (is_placed or token.precedes("owns"))


def _ends_as_verb(token: Token, slots: Slots) -> bool:
    predicate = for_question(slots.language).predicate
    word = re.match(r"\w*", slots.text[token.start :])
    return bool(predicate and word and len(word[0]) > 2 and re.search(predicate, word[0]))


def _is_verb(token: Token, slots: Slots) -> bool:
    """By its ending in Korean; by its neighbours in English: "did we receive", "carries the"."""
    if token.comes_last:
        following = token.neighbour(1, past=("glue",))
        is_modifier = following is not None and (
            following.tags or following.has("span", "restrict", "noun")
        )
        return token.is_unknown and _ends_as_verb(token, slots) and not is_modifier
    earlier = [t for t in _clause_of(token, slots) if t.start < token.start]
    if any(t.has("restrict", "exclude", "with") and not t.has("ask") for t in earlier):
        return False
    after_subject = token.follows("speaker", "modal") or (
        token.follows("to")
        and not token.follows("hyphen")
        and token.precedes("the", "article", "pronoun")
    )
    before_object = token.precedes("the", "pronoun", "speaker") and not token.follows(
        *_FILTERING, "the", "article"
    )
    return token.is_unknown and (after_subject or before_object)


def explains_a_date(token: Token, slots: Slots) -> bool:
    """The event of "before and after the overhaul on May 3", or "Easter week (April 1-7)"."""
    bracket = token.near(1, "mark=(", past=("span", "noun"))
    is_glossed = (
        bracket is not None
        and bracket.after is not None
        and bracket.after.used
        and not bracket.after.tags
    )
    is_modifier = token.after is not None and bool(token.after.tags)
    return is_glossed or (
        "pivot" in slots.intent.cues
        and not is_modifier
        and not any_has(slots.tokens, "only", "exclude")
    )
