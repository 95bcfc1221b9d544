"""Recognises when the user is teaching an alias, a limit or a shift, rather than asking."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate

from tagtalk.domain import units
from tagtalk.domain.glossary import Glossary, Limits
from tagtalk.domain.result import Fact, Message
from tagtalk.reading.name_index import NameIndex, whole_key
from tagtalk.reading.recurring import OWN_WORDS
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has, any_unused

LONGEST_NAME = 60
_Amount = tuple[float, str | None]  # with the unit that it was said in
_FRAMING = (
    "teach",
    "glue",
    "stop",
    "is",
    "pronoun",
    "cmp==",
    "follow",
    "speaker",
    "modal",
    "framing",
)
_HOURS = (
    "at_hour",
    "part",
    "meridiem=am",
    "meridiem=pm",
    "clock",
    "number",
    "from",
    "to",
    "until",
    "between",
    "and",
)


@dataclass(frozen=True)
class Lesson:
    glossary: Glossary  # with the lesson in it
    confirmation: Message


def lesson_in(slots: Slots, glossary: Glossary, index: NameIndex) -> Lesson | None:
    tokens, intent = slots.tokens, slots.intent
    if any_has(tokens, "forget"):
        return _forget(slots, glossary)
    is_question = intent.asks - {"when"} or slots.text.rstrip().endswith("?")
    is_stated = any_has(tokens, "teach", "yesno", "defines")
    computes = intent.op or intent.stats or intent.direction or "view" in slots.options
    if is_question or (computes and not is_stated) or (tokens and tokens[0].has("yesno", "which")):
        return None
    lesson = _shift(slots, glossary) or _limit(slots, glossary, index)
    return lesson or (_alias(slots, glossary, index) if any_has(tokens, "teach") else None)


def _new_name(slots: Slots, is_known: Callable[[Token], bool]) -> str | None:
    """The words in quotes; else the one run of words that neither frames nor is known."""
    quotes = [token for token in slots.tokens if token.text in ('"', "'")]
    runs: list[list[Token]] = [[]]
    for token in slots.tokens:
        if is_known(token) or token.has(*_FRAMING, "purpose"):
            runs.append([])
        else:
            runs[-1].append(token)
    names = [slots.text[run[0].start : run[-1].end] for run in runs if run]
    names = [slots.text[quotes[0].end : quotes[1].start]] if len(quotes) == 2 else names
    return names[0] if len(names) == 1 and 0 < len(whole_key(names[0])) <= LONGEST_NAME else None


def _shift(slots: Slots, glossary: Glossary) -> Lesson | None:
    tokens = slots.tokens
    has_hours = any_has(tokens, "at_hour", "part=hour", "clock", "meridiem=am", "meridiem=pm")
    is_dated = any_has(tokens, "month", "part=day", "at_day")
    if not has_hours or is_dated or len(slots.periods) != 1 or slots.subject.tags:
        return None
    period = slots.periods[0]
    start = period.clock_from or (period.start.time() if period.start else None)
    end = period.clock_to or (period.end.time() if period.end else None)
    has_figures = any_has(tokens, "number", "at_hour", "clock")
    if start is None or end is None or not has_figures or not (named := _shift_name(slots)):
        return None
    name, key = named
    said = Message("taught.shift", name=name, start=f"{start:%H:%M}", end=f"{end:%H:%M}")
    return Lesson(replace(glossary, shifts=glossary.shifts | {key: (start, end)}), said)


def _shift_name(slots: Slots) -> tuple[str, str] | None:
    """What the user called it, and its key in the glossary."""

    def gives_the_hours(token: Token) -> bool:
        return token.has("defines") or (token.has(*_HOURS) and not token.has("daypart"))

    if word := next((token for token in slots.tokens if token.has("shift")), None):
        return word.text, word.roles["shift"]
    name = _new_name(slots, gives_the_hours)
    is_stated = any_has(slots.tokens, "teach", "yesno", "defines")
    return (name, OWN_WORDS + name) if name and is_stated else None


def _limit(slots: Slots, glossary: Glossary, index: NameIndex) -> Lesson | None:
    tokens = slots.tokens
    named = list(dict.fromkeys(name for token in tokens for name in token.tags))
    named = named or [entity.name for entity in index.series if len(index.series) == 1]
    if slots.periods or any_has(tokens, "follow") or any_unused(tokens, "not"):
        return None
    if not (named and any_has(tokens, "limit") and (said := _limits_said(slots))):
        return None
    if slots.subject.labels:
        return Lesson(glossary, Message("taught.not_by_label", tag=named))
    taught, lines = dict(glossary.limits), []
    for name in named:
        unit = units.unit_of(entity.tag) if (entity := index.named(name)) else None
        values = {side: _in_unit(*amount, unit) for side, amount in said.items()}
        if None in values.values():
            return Lesson(glossary, Message("taught.other_unit", tag=name, unit=unit))
        limits = taught[name] = replace(taught.get(name, Limits()), **values)
        lines = [
            Message(f"taught.{side}", value=Fact(value, "threshold", unit, name))
            for side, value in (("lower", limits.lower), ("upper", limits.upper))
            if value is not None
        ]
        if limits.lower is not None and limits.upper is not None and limits.lower > limits.upper:
            return Lesson(glossary, Message("taught.crossed", tag=name, limits=lines))
    told = Message("taught.limit", tag=named, limits=lines)
    return Lesson(replace(glossary, limits=taught), told)


def _limits_said(slots: Slots) -> dict[str, _Amount]:
    """By side, "lower" or "upper"."""
    for test in slots.conditions:
        if test.upper is not None:
            return {"lower": (test.value, test.unit), "upper": (test.upper, test.unit)}
    spelt = {t.number: t.after.get("unit") for t in slots.tokens if t.after and not t.used}
    amounts: list[_Amount] = [(number, spelt.get(number)) for number in slots.numbers]
    amounts += [(test.value, test.unit) for test in slots.conditions]
    is_upper = any_has(slots.tokens, "bound=upper", "stat=max")
    is_lower = any_has(slots.tokens, "bound=lower", "stat=min")
    if len(amounts) == 2 and is_upper and is_lower:
        shared = amounts[0][1] or amounts[1][1]  # "lower 2 and upper 7 bar"
        amounts = [(value, unit or shared) for value, unit in amounts]
        amounts.sort(key=lambda amount: _in_unit(amount[0], amount[1], shared) or 0)
        return {"lower": amounts[0], "upper": amounts[1]}
    # "It must stay above 40" says where it belongs, and so gives the other side.
    is_required = any_has(slots.tokens, "stays") or re.search(
        "(?i)must|should|[어여]야", slots.text
    )
    is_lower |= bool(is_required) and not is_upper and any(">" in c.op for c in slots.conditions)
    return {"lower" if is_lower else "upper": amounts[0]} if len(amounts) == 1 else {}


def _in_unit(value: float, said: str | None, own: str | None) -> float | None:
    """None if the two do not convert. A tag with no known unit is taken to be in the user's."""
    source, target = units.unit_named(said), units.unit_named(own)
    if not (source and target):
        return value
    if source.dimension != target.dimension:
        return None
    scale, offset = units.conversion(source, target)
    return float(f"{value * scale + offset:.12g}")


def _alias(slots: Slots, glossary: Glossary, index: NameIndex) -> Lesson | None:
    """The tag is the most fully named one; the alias is what is left besides the teaching words."""
    named = [token for token in slots.tokens if len(token.tags) == 1]
    if not named or not any_has(slots.tokens, "alias", "cmp==", "is"):
        return None
    best = max(named, key=lambda token: (bool(token.exact), len(token.text)))
    own = [best] if best.exact else [token for token in named if token.tags == best.tags]
    alias = _new_name(slots, lambda token: token in own)
    if alias is None:
        return None
    taken = (index.entities[place].name for place in index.whole.get(whole_key(alias), ()))
    if whole_key(alias) in map(whole_key, taken):
        return Lesson(glossary, Message("taught.taken", name=alias))
    taught = replace(glossary, aliases=glossary.aliases | {alias: best.tags[0]})
    return Lesson(taught, Message("taught.alias", name=alias, tag=best.tags[0]))


def _forget(slots: Slots, glossary: Glossary) -> Lesson | None:
    is_limit = any_has(slots.tokens, "limit")
    tags = {name for token in slots.tokens for name in token.tags if is_limit}
    shifts = {token.get("shift") for token in slots.tokens}
    kept = Glossary(
        {
            name: tag
            for name, tag in glossary.aliases.items()
            if is_limit or not _is_spelt(name, slots.tokens)
        },
        {tag: limits for tag, limits in glossary.limits.items() if tag not in tags},
        {name: hours for name, hours in glossary.shifts.items() if name not in shifts},
    )
    return Lesson(kept, Message("taught.forgotten")) if kept != glossary else None


def _is_spelt(name: str, tokens: list[Token]) -> bool:
    """In whole words: the alias T is not in "forget"."""
    keys = [whole_key(token.text) for token in tokens]
    edges = set(accumulate(map(len, keys), initial=0))
    places = re.finditer(re.escape(whole_key(name)), "".join(keys))
    return any(edges.issuperset(found.span()) for found in places)
