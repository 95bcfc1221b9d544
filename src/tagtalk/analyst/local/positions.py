"""Tells, from the words around it, whether an unread phrase may filter or name something.

The model is not trusted with this: "during defrost" and "offshore load" are never left out,
however sure it is.
"""

from typing import Literal

from tagtalk.analyst.local.phrases import Phrase
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has

# filter: it narrows the question or is its subject. Only its own longer spelling may replace it.
# name: it qualifies a name or a statistic. A synonym may replace it, as in "steepest price".
# free: it may also be left out.
# aside: it is outside the question proper. It may be left out, and cannot be what is asked.
Position = Literal["filter", "name", "free", "aside"]

_RESTRICTING = ("restrict", "only", "exclude")
_FILTERING = (
    *_RESTRICTING, "in", "with", "not", "per", "before", "after", "since", "until", "from",
    "between", "last", "first", "this", "next", "previous", "follow", "edge",
)  # fmt: skip
_MEASURING = ("stat", "direction", "measure")
_ASKING = (*_MEASURING, "ask", "view", "run", "compare")
_SHORTEST_ASIDE = 3  # words


def position_of(phrase: Phrase, slots: Slots, index: NameIndex) -> Position:
    step = 1 if phrase.language == "ko" else -1  # where the language puts its "in" and "during"
    clause = [t for t in slots.tokens if t.clause == phrase.first.clause and not t.has("stop")]
    governor = _governor(phrase, step)
    is_aside = _is_aside(clause, slots)
    is_purpose = _is_purpose(phrase, governor) and not _has_open_choice(slots, index)
    if governor and governor.has(*_FILTERING) and not is_purpose:
        # It does not filter in "we had trouble with the seals", but does in "with the seals, ...".
        rest = [t for t in governor.walk(step) if t in clause and not t.has("glue", "and")]
        if not (is_aside and rest):
            return "filter"
    if is_aside or is_purpose:
        return "aside"
    names_data = slots.subject.tags or slots.subject.tables or any(c.tag for c in slots.conditions)
    if not (names_data or len(index.series) == 1 or "data" in slots.intent.cues):
        return "filter"  # nothing else says what the question is about
    if _is_noun(phrase, governor):
        return "filter"
    return "name" if _qualifies(phrase, governor, clause, step) else "free"


def _governor(phrase: Phrase, step: int) -> Token | None:
    """The word that it hangs from, past articles and the rest of its noun phrase."""
    for token in (phrase.last if step > 0 else phrase.first).walk(step):
        if token.has(*_FILTERING):
            return token
        if token.has("stop"):
            return None
        is_passed = token.is_unknown or token.has("glue", "thing", "concept", "all", "and")
        if token.used or not is_passed or token.text.lower() == "of":
            return token
    return None


def _is_aside(clause: list[Token], slots: Slots) -> bool:
    """A clause beside the question that names no data, time or number, and asks nothing."""
    words = slots.text[clause[0].start : clause[-1].end].split()
    return _SHORTEST_ASIDE <= len(words) < len(slots.text.split()) and not any(
        token.used or token.has(*_RESTRICTING, *_ASKING) for token in clause
    )


def _is_purpose(phrase: Phrase, governor: Token | None) -> bool:
    """ "For the newsletter, what was ...", but not "what was it for the dryer"."""
    if governor is None or governor.text.lower() != "for" or _is_proper(phrase):
        return False
    return governor.before is None or governor.before.has("stop")


def _has_open_choice(slots: Slots, index: NameIndex) -> bool:
    """Whether it could pick one of several stations, machines or files, as none is named."""
    subject = slots.subject
    tables = [
        table
        for table in index.catalog.tables
        if (not subject.tables or table.name in subject.tables)
        and (not subject.tags or any(tag in table.tags_by_name for tag in subject.tags))
    ]
    return (len(tables) > 1 and not subject.tables) or any(
        label.name not in (*subject.labels, slots.intent.column)
        for table in tables
        for label in table.labels
    )


def _is_proper(phrase: Phrase) -> bool:
    return any(t.text[0].isupper() and t.before and not t.before.has("stop") for t in phrase.tokens)


def _is_noun(phrase: Phrase, governor: Token | None) -> bool:
    """ "Easter", "the dryer's", "how many patients", "the maximum of the bakery"."""
    following = phrase.last.after
    is_owner = phrase.written.endswith("의") or (following is not None and following.text == "'s")
    is_object = (
        phrase.language == "en"
        and governor is not None
        and (governor.has("ask=howmany", "ask=howmuch") or governor.text.lower() == "of")
    )
    return is_owner or is_object or _is_proper(phrase) or any_has(phrase.tokens, "concept")


def _qualifies(phrase: Phrase, governor: Token | None, clause: list[Token], step: int) -> bool:
    following = phrase.last.after
    following = following.after if following and following.text == "-" else following
    if following and following.has("cmp") and governor and governor.used:
        return False  # a verb: "flow hovered above 5"
    if following and (_is_named(following) or following.has(*_MEASURING, "span", "thing")):
        return True  # "offshore load", "seasonal average", "alternate days"
    if step > 0:  # in Korean, whatever qualifies a name comes before it
        return any(_is_named(token) for token in phrase.last.walk(1) if token in clause)
    if governor is None:
        return False
    if governor.has(*_ASKING, "which", "cmp"):
        return True  # "the average offshore"
    if _is_named(governor):
        # A verb in "how high did pressure creep", but a part of the name in "mean speed uphill".
        earlier = (t for t in governor.walk(-1) if t in clause and t.has("yesno", *_MEASURING))
        nearest = next(earlier, None)
        return nearest is None or not nearest.has("yesno")
    return False


def _is_named(token: Token) -> bool:
    return bool(token.tags or (token.used and (token.exact or token.keys)) or token.has("quantity"))
