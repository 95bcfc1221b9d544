"""Recognises when the user is teaching an alias, a limit or a shift, rather than asking."""

from dataclasses import dataclass, replace

from tagtalk.domain.glossary import Glossary, Limits
from tagtalk.domain.result import Fact, Message
from tagtalk.reading.name_index import NameIndex, whole_key
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token

LONGEST_ALIAS = 60


@dataclass(frozen=True)
class Lesson:
    glossary: Glossary  # with the lesson in it
    confirmation: Message


def lesson_in(slots: Slots, glossary: Glossary, index: NameIndex) -> Lesson | None:
    tokens, intent = slots.tokens, slots.intent
    is_told = any(token.has("teach") for token in tokens)
    if any(token.has("forget") for token in tokens):
        return _forget(slots, glossary)
    asks = (
        intent.asks - {"when"}
        or intent.op
        or "view" in slots.options
        or slots.text.rstrip().endswith("?")
    )
    if asks or (
        (intent.stats or intent.direction) and not any(token.has("alias") for token in tokens)
    ):
        return None
    return (
        _shift(slots, glossary)
        or _limit(slots, glossary, index)
        or (_alias(slots, glossary, index) if is_told else None)
    )


def _shift(slots: Slots, glossary: Glossary) -> Lesson | None:
    name = next((token for token in slots.tokens if token.has("shift")), None)
    has_hours = any(token.has("at_hour", "part", "meridiem", "clock") for token in slots.tokens)
    if not (name and has_hours and len(slots.periods) == 1) or slots.subject.tags:
        return None
    period = slots.periods[0]
    start = period.clock_from or (period.start and period.start.time())
    end = period.clock_to or (period.end and period.end.time())
    if start is None or end is None:
        return None
    taught = replace(glossary, shifts=glossary.shifts | {name.roles["shift"]: (start, end)})
    return Lesson(
        taught, Message("taught.shift", name=name.text, start=f"{start:%H:%M}", end=f"{end:%H:%M}")
    )


def _limit(slots: Slots, glossary: Glossary, index: NameIndex) -> Lesson | None:
    words = [token for token in slots.tokens if token.has("limit")]
    named = {name for token in slots.tokens for name in token.tags}
    named = named or {entity.name for entity in index.series if len(index.series) == 1}
    if not words or len(named) != 1 or slots.periods:
        return None
    name = named.pop()
    limits = glossary.limits.get(name, Limits())
    numbers = [*slots.numbers, *(c.value for c in slots.conditions if c.upper is None)]
    bounds = [word.get("bound") for word in words if word.has("bound")]
    if ranges := [c for c in slots.conditions if c.upper is not None]:
        limits = Limits(ranges[0].value, ranges[0].upper)
    elif len(numbers) == 2 and len(set(bounds)) == 2:
        limits = Limits(min(numbers), max(numbers))
    elif len(numbers) == 1:
        is_lower = bounds == ["lower"] or (not bounds and "min" in slots.intent.stats)
        limits = (
            replace(limits, lower=numbers[0]) if is_lower else replace(limits, upper=numbers[0])
        )
    else:
        return None
    said = [
        Message(f"taught.{side}", value=Fact(value, "threshold", tag=name))
        for side, value in (("lower", limits.lower), ("upper", limits.upper))
        if value is not None
    ]
    taught = replace(glossary, limits=glossary.limits | {name: limits})
    return Lesson(taught, Message("taught.limit", tag=name, limits=said))


def _alias(slots: Slots, glossary: Glossary, index: NameIndex) -> Lesson | None:
    """The tag is the most fully named one; the alias is what is left besides the teaching words."""
    named = [token for token in slots.tokens if len(token.tags) == 1]
    if not named or not any(
        token.has("alias") or token.get("cmp") == "=" or token.has("is") for token in slots.tokens
    ):
        return None
    best = max(named, key=lambda token: (bool(token.exact), len(token.text)))
    own = [best] if best.exact else [token for token in named if token.tags == best.tags]

    def is_framing(token: Token) -> bool:
        return (
            token in own
            or token.has("teach", "glue", "mark", "is", "pronoun", "cmp", "follow")
            or (token.has("skip") and not token.has("concept") and token.text.lower() in _FRAMING)
        )

    runs: list[list[Token]] = [[]]
    for token in slots.tokens:
        runs.append([]) if is_framing(token) else runs[-1].append(token)
    phrases = [slots.text[run[0].start : run[-1].end] for run in runs if run]
    if len(phrases) != 1 or len(phrases[0]) > LONGEST_ALIAS or not whole_key(phrases[0]):
        return None
    taken = index.whole.get(whole_key(phrases[0]), ())
    if any(whole_key(index.entities[place].name) == whole_key(phrases[0]) for place in taken):
        return Lesson(glossary, Message("taught.taken", name=phrases[0]))
    taught = replace(glossary, aliases=glossary.aliases | {phrases[0]: best.tags[0]})
    return Lesson(taught, Message("taught.alias", name=phrases[0], tag=best.tags[0]))


_FRAMING = frozenset(
    {
        "i",
        "we",
        "let's",
        "lets",
        "please",
        "as",
        "i'll",
        "we'll",
        "you",
        "can",
        "ok",
        "okay",
        "here",
        "우리",
        "저희",
        "좀",
        "해줘",
        "줘",
    }
)


def _forget(slots: Slots, glossary: Glossary) -> Lesson | None:
    said = whole_key(slots.text)
    tags = {name for token in slots.tokens for name in token.tags}
    shifts = {token.get("shift") for token in slots.tokens}
    is_limit = any(token.has("limit") for token in slots.tokens)
    kept = Glossary(
        {
            alias: tag
            for alias, tag in glossary.aliases.items()
            if is_limit or whole_key(alias) not in said
        },
        {tag: limits for tag, limits in glossary.limits.items() if not (is_limit and tag in tags)},
        {name: hours for name, hours in glossary.shifts.items() if name not in shifts},
    )
    return Lesson(kept, Message("taught.forgotten")) if kept != glossary else None
