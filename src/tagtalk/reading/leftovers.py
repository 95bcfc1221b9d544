"""Decides whether the words that nothing has claimed could change the meaning.

Such a word is harmless in small talk ("the regulator wants..."), and as the owner of a tag that
has no other ("motor current", of Current). Anywhere else the rules do not answer.
"""

import re

from tagtalk.domain.catalog import Label
from tagtalk.domain.result import Message
from tagtalk.reading.context import Doubt
from tagtalk.reading.mentions import Mention
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.names import MOST_CHOICES, Names
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, unused, use
from tagtalk.reading.vocabulary import for_question, is_cjk

# Left unused, each of these would have filtered, compared or changed something.
_MUST_BE_USED = (
    "cmp", "post", "literal", "month", "length", "weekday", "test", "exclude", "unsupported",
    "state", "move", "rel", "outside", "method", "before", "after", "unread", "not", "shift",
)  # fmt: skip
_EXCUSES = ("glue", "skip", "quiet", "top", "lean", "compare", "op", "and", "all", "stat", "last")
_ASKING = ("stat", "direction", "ask", "view", "op", "run", "measure")


def account(slots: Slots, names: Names, index: NameIndex) -> None:
    tokens = slots.tokens
    slots.doubt = slots.doubt or _unknown_code(slots, index)
    set_aside: list[Token] = []
    for mention in (*names.series, *names.values, *names.columns, *names.tables):
        slots.doubt = _mismatch(slots, mention, names, index, set_aside) or slots.doubt
    strays = [token for token in unused(tokens) if _is_stray(token)]
    is_premise = "premise" in slots.intent.cues
    for token in strays:
        if token.has("quantity") and not _is_another_name(token, names, slots, index):
            if not _is_small_talk(token, slots) or not names.series:
                slots.doubt = slots.doubt or unknown_name(slots, [token], names, index)
        elif doubt := _unknown_value(slots, token, names, index):
            slots.doubt = doubt
        elif (
            is_premise
            or _is_small_talk(token, slots)
            or _is_another_name(token, names, slots, index)
        ):
            set_aside.append(token)
        else:
            slots.unread.append(token.text)
    if not is_premise:
        slots.unread += [t.text for t in unused(tokens, *_MUST_BE_USED) if _matters(t, slots)]
    slots.numbers = [
        t.number for t in unused(tokens) if t.number is not None and not _is_idle_number(t, slots)
    ]
    if set_aside:
        slots.notes.append(
            Message("assume.set_aside", words=list(dict.fromkeys(t.text for t in set_aside)))
        )


def _is_stray(token: Token) -> bool:
    """Unknown, or the name of a quantity or part that nothing in the data has."""
    own = token.roles.keys() - {"plural", "inflected", "mended", "also", "additive"}
    is_quantity = token.has("quantity") and not token.has("plain", "stat", "unit", "ask")
    return (
        token.is_unknown
        or is_quantity
        or (own == {"concept"} and not token.has("additive"))
        or (not own and bool(token.keys) and not token.has("additive"))
    )


def _matters(token: Token, slots: Slots) -> bool:
    if token.has(*_EXCUSES) and not token.has("unsupported", "unread", "exclude"):
        return False
    if token.has("state", "not") and (slots.intent.run or slots.intent.op):
        return False  # "the probe went offline", "what is not normal"
    if token.has("cmp", "outside", "post") and "limit" in slots.intent.cues:
        return False
    if token.has("edge") and not slots.intent.stats:
        return False
    if (
        token.has("exclude", "not")
        and token.near(1, "noun", "run", past=("glue", "skip"))
        and not token.near(1, "op")
    ):
        return token.has("exclude") and not token.near(
            1, "run", past=("glue", "skip")
        )  # "excursions, not samples"
    if token.has("cmp") and token.text.lower() in ("over", "past", "hit", "pass", "beat", "cross"):
        return token.near(1, "number", "limit", "stat") is not None
    return token.has("unsupported", "exclude") or not _is_small_talk(token, slots)


def _is_idle_number(token: Token, slots: Slots) -> bool:
    """ "Which one", "these three servers", or a figure in an aside: "it should log at 1 Hz"."""
    following = token.near(1, past=())
    is_counting = following is not None and (
        following.has("thing", "counter", "noun", "plural") and not following.has("unit")
    )
    is_few = token.is_whole and (token.number or 0) <= 12 and not token.text.isdecimal()
    is_aside = (
        slots.intent.run is not None and following is not None and following.get("unit") == "Hz"
    )
    return token.has("pronoun") or (is_few and is_counting) or is_aside


def _is_small_talk(token: Token, slots: Slots) -> bool:
    """Whether it lies in a clause that asks nothing, or leads up to the question."""
    clause = [t for t in slots.tokens if t.clause == token.clause and not t.has("stop")]
    if any(t.has("restrict", "exclude") and not t.has("ask", "skip") for t in clause):
        return False
    asking = [
        t
        for t in clause
        if t is not token and t.has(*_ASKING) and not t.has("skip") and t.get("op") != "greeting"
    ]
    claimed = [t for t in clause if t.used and not t.has("glue")]
    words = [t for t in clause if not t.has("mark")]
    has_verb = len(words) >= 3 and any(t.has("skip", "yesno") for t in words)
    if not (asking or any(t.tags for t in clause)):
        is_listed = token.is_unknown and not has_verb and token.text.isascii()
        return (
            len(clause) < len([t for t in slots.tokens if not t.has("stop")])
            and (has_verb or not is_listed)
            and (
                has_verb
                or _is_verb(token, slots)
                or (
                    is_cjk(token.text)
                    and any(
                        t.has("stop") and is_cjk(t.text) and t.clause == token.clause
                        for t in slots.tokens
                    )
                )
            )
        )
    if _is_verb(token, slots):
        return True
    if (
        not asking
        and has_verb
        and any(t.has(*_ASKING) for t in slots.tokens if t.clause > token.clause)
    ):
        return not (token.after and token.after.tags)  # a sentence of background, then the question
    first = min((*asking, *claimed), key=lambda t: t.start, default=token)
    gap = [t for t in clause if token.start < t.start < first.start]
    return any(
        t.has("glue", "skip", "yesno") and t.text.isascii() and not t.has("mark") and t.text != "'s"
        for t in gap
    ) and not (token.before and token.before.has("in"))


def _is_verb(token: Token, slots: Slots) -> bool:
    word = token.text
    following = token.after
    while following and following.is_attached and is_cjk(following.text):
        word, following = word + following.text, following.after
    predicate = for_question(slots.language).predicate
    is_last = following is None or following.has("stop") or following.has("skip")
    return (
        bool(predicate and token.is_unknown and is_last and re.search(predicate, word))
        and len(word) > 2
    )


def _is_another_name(token: Token, names: Names, slots: Slots, index: NameIndex) -> bool:
    """ "Oil temp (OT)", or "passengers" where the data has just one tag and it has no name."""
    for step in (1, -1):
        near = token.near(step, past=("concept", "thing"))
        bracket = near.near(step, past=()) if near and near.get("mark") in ("(", ")") else None
        if (bracket and bracket.tags) or (
            near and near.tags and token.before and token.before.get("mark") == "("
        ):
            return True
    homes = names.homes(index)
    if not all(table.has_unnamed_tag for table in homes) or (
        token.before and token.before.has("in", "restrict") and token.before.text.isascii()
    ):
        return False
    is_described = any(word.is_quantity for entity in index.series for word in entity.words)
    following = token.near(1, past=())
    is_modifier = (
        following is not None
        and not following.used
        and following.has("stat", "span")
        and not is_cjk(token.text)
    )
    return (
        not (token.has("quantity") and (is_described or not token.has("additive")))
        and not is_modifier
    )


def _spelt(slots: Slots, tokens: list[Token]) -> tuple[int, int]:
    """The whole written word, such as FIC-102.PV, that these tokens are part of."""
    start, end = tokens[0].start, tokens[-1].end
    before = re.search(r"[A-Za-z0-9._/-]*$", slots.text[:start])
    after = re.match(r"(?:[._/-]?[A-Za-z0-9])*", slots.text[end:])
    return start - len(before[0] if before else ""), end + len(after[0] if after else "")


def unknown_name(
    slots: Slots,
    tokens: list[Token],
    names: Names | None,
    index: NameIndex,
    label: Label | None = None,
) -> Doubt:
    from rapidfuzz import fuzz, process, utils

    start, end = _spelt(slots, tokens)
    name = slots.text[start:end]
    known = list(label.values) if label else [entity.name for entity in index.series]
    if len(known) > MOST_CHOICES:
        scored = process.extract(
            name, known, scorer=fuzz.WRatio, processor=utils.default_process, limit=MOST_CHOICES
        )
        known = [match[0] for match in scored]
    kind = "value" if label else "tag"
    question = Message(f"clarify.unknown_{kind}", name=name, choices=known)
    return Doubt(question, {choice: choice for choice in known}, start, end)


def _unknown_code(slots: Slots, index: NameIndex) -> Doubt | None:
    """Letters and digits written together, such as TT-4012, are a name even if nothing has it."""
    for token in unused(slots.tokens):
        letters = (
            token.before.before
            if token.before and token.before.get("mark") in ("-", "_") and token.before.is_attached
            else token.before
        )
        if (
            token.is_whole
            and token.is_attached
            and letters
            and letters.text.isascii()
            and letters.text.isalpha()
            and not letters.has("top", "last", "first", "month")
        ):
            start, end = _spelt(slots, [letters, token])
            use(*(t for t in slots.tokens if start <= t.start < end))
            return unknown_name(
                slots, [letters, token], None, index, _label_like(slots.text[start:end], index)
            )
    return None


def _label_like(text: str, index: NameIndex) -> Label | None:
    """A label whose values start or end as this text does: 울산점 is like 부산점."""
    text = text.lower()
    for table in index.catalog.tables:
        for label in table.labels:
            values = [value.lower() for value in label.values[:200]]
            ending = is_cjk(text) and len(text) > 1 and sum(v[-1:] == text[-1] for v in values) >= 2
            stem = re.match(r"\D*", text)
            if ending or (stem and stem[0] != text and any(v.startswith(stem[0]) for v in values)):
                return label
    return None


def _unknown_value(slots: Slots, token: Token, names: Names, index: NameIndex) -> Doubt | None:
    """An unknown word may be a station or a machine, if the data has such and none was named."""
    label = _label_like(token.text, index)
    if label is None and token.is_unknown and not _is_small_talk(token, slots):
        named = {mention.found[0].column for mention in names.values}
        is_proper = token.text[0].isupper() or (token.before is not None and token.before.has("in"))
        is_listed = token.near(-1, "and", "compare") or token.near(1, "and", "compare")
        splitting = (x for table in names.homes(index) for x in table.labels if x.splits_series)
        label = next(
            (x for x in splitting if is_proper and (is_listed or x.name not in named)), None
        )
    return unknown_name(slots, [token], names, index, label) if label else None


def _mismatch(
    slots: Slots, mention: Mention, names: Names, index: NameIndex, set_aside: list[Token]
) -> Doubt | None:
    """A number or a word beside a name that the name does not have: "Freezer 3", "tyre pressure"."""
    entity, first, last = mention.found[0], mention.tokens[0], mention.tokens[-1]
    column = entity.column or entity.name
    label = (
        entity.tables[0].labels_by_name.get(column) if entity.kind in ("value", "column") else None
    )
    number = last.near(1, "number", past=("numbered",))
    is_numbered = any(f"{key}#" in index.postings for key in last.keys) and last.number is None
    if (
        number
        and number.is_whole
        and is_numbered
        and not (number.after and number.after.has("unit", "counter"))
    ):
        use(number)
        return unknown_name(slots, [first, number], names, index, label)
    modifier = (
        first.before.before if first.before and first.before.text in ("의", "'s") else first.before
    )
    if not entity.is_series or not modifier or modifier.used or modifier.clause != first.clause:
        return None
    unsaid = [word for found in mention.found for word in mention.unsaid(found)]
    if modifier.has("thing") and not modifier.has("skip", "line"):
        is_rival = any(word.is_thing for word in unsaid) and entity.kind == "tag"
        return unknown_name(slots, [modifier, last], names, index) if is_rival else None
    if not _is_stray(modifier) or (
        modifier.has("quantity") and not _is_another_name(modifier, names, slots, index)
    ):
        return None
    if doubt := _unknown_value(slots, modifier, names, index):
        return doubt
    use(modifier)
    has_siblings = (
        any(x.splits_series for table in entity.tables for x in table.labels) and not names.values
    )
    if (
        (unsaid and entity.kind == "tag")
        or (has_siblings and modifier.is_unknown)
        or len(mention.found) > 1
    ):
        return unknown_name(slots, [modifier, last], names, index)
    set_aside.append(modifier)
    return None
