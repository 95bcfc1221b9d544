"""Habits from other databases, which Machbase's SQL refuses."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tagtalk.domain.result import Message
from tagtalk.render.tql.edits import Edit
from tagtalk.sources.machbase.read_only import words

_Words = list[re.Match[str]]
_BUCKETING = ("DATE_TRUNC", "DATE_BIN", "ROLLUP")
_UNITS = {"seconds": "sec", "second": "sec", "secs": "sec", "minutes": "min", "minute": "min"}
_UNITS |= {f"{unit}s": unit for unit in ("min", "hour", "day", "week", "month", "year")}
_AFTER_A_LIST = ("FROM", "HAVING", "ORDER", "LIMIT", "UNION", "DURATION", ")", ";")


def _swapped_arguments(sql: str) -> Iterator[Edit]:
    """DATE_TRUNC(time, 'hour'): the unit comes first."""
    for name, items in _bucketing_calls(sql):
        texts = [_text(sql, item) for item in items]
        units = [place for place, item in enumerate(items) if item[0].lastgroup == "text"]
        if not units or units[0] == 0:
            continue
        unit = texts.pop(units[0])
        if name != "DATE_TRUNC" and len(texts) > 1 and texts[1].isdigit():
            texts[:2] = texts[1], texts[0]  # these take the count before the column
        note = Message("tql.mended.swapped", name=name)
        yield Edit(items[0][0].start(), items[-1][-1].end(), ", ".join([unit, *texts]), (note,))


def _unit_names(sql: str) -> Iterator[Edit]:
    for _, ((unit, *_), *_) in _bucketing_calls(sql):
        if unit.lastgroup == "text" and (meant := _UNITS.get(unit[0][1:-1].lower())):
            note = Message("tql.mended.unit", said=unit[0][1:-1], meant=meant)
            yield Edit(*unit.span(), f"'{meant}'", (note,))


def _foreign_aliases(sql: str) -> Iterator[Edit]:
    """An alias must be ASCII."""
    found = list(words(sql))
    aliases = [b[0] for a, b in pairwise(found) if a[0].upper() == "AS" and not b[0].isascii()]
    taken = {word[0].upper() for word in found}
    free = (name for number in range(1, len(found) + 2) if (name := f"C{number}") not in taken)
    for alias in dict.fromkeys(aliases):
        uses = [place for place, word in enumerate(found) if word[0] == alias]
        if alias[0] == "'" or found[uses[0] - 1][0].upper() != "AS":
            continue  # it may be a column's own name as well
        meant = next(free)
        note = Message("tql.mended.alias", said=alias.strip('"'), meant=meant)
        yield from (Edit(*found[place].span(), meant, (note,)) for place in uses)


def _ordinals(sql: str) -> Iterator[Edit]:
    """GROUP BY 1. It is left alone among several SELECTs, where it could mean another's column."""
    found = list(words(sql))
    spelt = [word[0].upper() for word in found]
    if spelt[:1] != ["SELECT"] or spelt.count("SELECT") > 1 or "GROUP" not in spelt:
        return
    selected = _items(found[1:])
    for item in _items(found[spelt.index("GROUP") + 2 :]):
        number = item[0][0]
        if (
            len(item) == 1
            and re.fullmatch("[0-9]{1,3}", number)
            and 0 < int(number) <= len(selected)
        ):
            meant = _grouped_by(sql, selected[int(number) - 1])
            if "?" not in meant and not meant.isdigit():
                note = Message("tql.mended.ordinal", said=number, meant=meant)
                yield Edit(*item[0].span(), meant, (note,))


def _grouped_by(sql: str, column: _Words) -> str:
    """A selected column's expression, without its alias."""
    if len(column) > 2 and column[-2][0].upper() == "AS":
        return _text(sql, column[:-2])
    is_aliased = len(column) > 1 and column[-1].lastgroup == "word" and column[-2][0] == ")"
    return _text(sql, column[:-1] if is_aliased and column[-1][0].upper() != "END" else column)


def _semicolon(sql: str) -> Iterator[Edit]:
    found = list(words(sql))
    while found and found[-1][0] == ";":
        yield Edit(*found.pop().span(), "", (Message("tql.mended.semicolon"),))


def _bucketing_calls(sql: str) -> Iterator[tuple[str, list[_Words]]]:
    found = list(words(sql))
    for place, (name, opening) in enumerate(pairwise(found)):
        is_call = name[0].upper() in _BUCKETING and opening[0] == "("
        if is_call and (items := _items(found[place + 2 : place + 200])):
            yield name[0].upper(), items


def _items(found: _Words) -> list[_Words]:
    """The parts of the comma-separated list that these words begin with."""
    items: list[_Words] = [[]]
    depth = 0
    for word in found:
        if depth == 0 and word[0].upper() in _AFTER_A_LIST:
            break
        depth += {"(": 1, ")": -1}.get(word[0], 0)
        if depth == 0 and word[0] == ",":
            items.append([])
        else:
            items[-1].append(word)
    return items if all(items) else []


def _text(sql: str, item: _Words) -> str:
    return sql[item[0].start() : item[-1].end()]


SQL_MENDS = (_swapped_arguments, _unit_names, _foreign_aliases, _ordinals, _semicolon)
