"""The tags, tables and label values that a sentence names, read as a question's would be."""

import re
from dataclasses import dataclass

from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.reading.context import Context
from tagtalk.reading.name_index import Entity, whole_key
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token

# The reader of questions may take one clause for a preamble to the next, so it gets one at a time.
_PART = re.compile(
    r"(?is).{1,600}?(?:[;:!?—]\s|,\s(?!\d)|\s(?=(?:but|so|because|then)\b)"
    r"|(?<=지만|으나|는데|으며)\s|$)|.{600}"
)
WEEK_PART = "label:part of the week"
_MAKES_A_VERB = re.compile("[하한할함합해했되된될됨됩돼됐]")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    # "tag", "table", "label:" and a column, "quantity" for one that no tag measures, or "verb" for
    # a word such as 사용했다, which may mean a tag and may mean none.
    kind: str
    names: frozenset[str]  # all that it may mean
    is_whole: bool = False  # spelt out in full, so that any digits in it are no figure


def names_in(text: str, context: Context) -> list[Name]:
    found: list[Name] = []
    text = re.sub(r"'s\b", "  ", text)  # a possessive is no part of a name
    for part in _PART.finditer(text):
        offset, slots = part.start(), read(part[0], context)
        for token in slots.tokens:
            if not (meaning := _meaning(token, slots, context)):
                continue
            start, end = offset + token.start, offset + token.end
            if not token.exact and re.fullmatch("[가-힣]", token.text):
                continue  # the 눈 of 눈에 띈다 is no snow, and the 률 of 결측률 no other rate
            if not token.exact and _MAKES_A_VERB.match(text, end):
                meaning = "verb", meaning[1]
            last = found[-1] if found else None
            is_whole = bool(token.exact) and token.number is None
            if last and (last.kind, last.names) == meaning and start - last.end <= 1:
                found[-1] = Name(last.start, end, *meaning, is_whole or last.is_whole)
            elif last and _qualifies(last, meaning[0], start, is_whole):
                found[-1] = Name(last.start, end, *meaning)
            else:
                found.append(Name(start, end, *meaning, is_whole))
    return found


def week_parts_in(text: str) -> list[Name]:
    found = [
        Name(*match.span(), WEEK_PART, frozenset({part}))
        for part, words in patterns("week").items()
        for match in words.finditer(text)
    ]
    return sorted(found, key=lambda name: name.start)


def _qualifies(last: Name, kind: str, start: int, is_whole: bool) -> bool:
    """A "discharge temperature" is a temperature, whichever tag has "discharge" in its name."""
    are_loose = last.kind == kind == "tag" and not (is_whole or last.is_whole)
    return are_loose and start - last.end == 1


def _meaning(token: Token, slots: Slots, context: Context) -> tuple[str, frozenset[str]] | None:
    index, subject = context.index, slots.subject
    if token.has("literal") or (token.number is not None and not token.is_whole):
        return None
    places = token.exact or (
        () if token.has("glue", "mark") else index.whole.get(whole_key(token.text), set())
    )
    whole = [index.entities[place] for place in places]
    if token.tags:
        return "tag", frozenset(token.tags)
    if series := [e.name for e in whole if e.is_series and re.search(r"[\d_.]", e.name)]:
        return "tag", frozenset(series)
    named = subject.labels | subject.excluded
    values = [e for e in whole if e.kind == "value" and _is_meant(e, token, named)]
    if not values and token.used and token.number is None and not token.has("month", "weekday"):
        loose = (index.entities[place] for place in index.matching(token.keys))
        values = [
            entity
            for entity in loose
            if entity.kind == "value"
            and entity.name in named.get(entity.column, ())
            and whole_key(token.text) in whole_key(entity.name)
        ]
    if values:
        return f"label:{values[0].column}", frozenset(entity.name for entity in values)
    if tables := [entity.name for entity in whole if entity.kind == "table"]:
        return "table", frozenset(tables)
    if token.has("quantity") and not token.keys and not token.has("stat", "unit", "plain"):
        return "quantity", frozenset({token.get("concept") or ""})
    return None


def _is_meant(value: Entity, token: Token, named: dict[str, list[str]]) -> bool:
    """A label may be called 3, No or A, so such a word must be spelt as the label is."""
    if token.number is not None:
        return value.name in named.get(value.column, ())
    is_everyday = token.has("glue", "not", "skip", "yesno", "month", "weekday")
    is_same = token.text == value.name and (token.start > 0 or not is_everyday)
    return is_same or (not is_everyday and value.name in named.get(value.column, ()))
