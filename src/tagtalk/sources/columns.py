"""Works out what a database table's columns are, from their names, types and a few rows."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from time import time_ns
from typing import Any

from tagtalk.domain.catalog import Label, Tag
from tagtalk.domain.connection import Connection
from tagtalk.domain.imports import ColumnRole
from tagtalk.domain.layout import Column, Layout
from tagtalk.domain.times import DAY, SECOND
from tagtalk.ingest import vocabulary
from tagtalk.ingest.cells.units import is_unit, unit_of_header
from tagtalk.ingest.vocabulary import key
from tagtalk.sources import states

# Some rows, by column name: text as `str`, numbers as `float`, and None where there is no value.
Cells = Mapping[str, Sequence[Any]]
Roles = dict[str, ColumnRole]

_CORRECT_IT = "Correct it with --role COLUMN=ROLE, or in Settings."
# A database also holds accounts, and a label's values are shown to a model.
_PRIVATE = re.compile(r"passw|pwd|secret|token|apikey|hash$|salt$|email|phone|비밀번호")
_LONGEST_LABEL = 200
_YEAR = 365 * DAY


def with_time(layout: Layout, connection: Connection, peek: Callable[[Column], Any]) -> Layout:
    """Chooses the time column. `peek` gives any one value of a column of whole numbers."""
    given = given_roles(layout, connection)
    free = [column for column in layout.columns if column.name not in given]
    chosen = [column for column in layout.columns if given.get(column.name) == "time"]
    if len(chosen) > 1:
        return replace(layout, problem=f"Only one column can be the time. {_CORRECT_IT}")
    times = sorted((column for column in free if column.is_time), key=_time_rank)
    counts = [c for c in free if c.kind == "integer" and vocabulary.names_time(c.name)]
    is_sure = times and vocabulary.names_time(times[0].name)
    for column in chosen or ([] if is_sure else counts) + times:
        tick = _epoch_tick(peek(column)) if column.kind == "integer" else column.tick
        if tick and (column.is_time or column.kind == "integer"):
            time = replace(column, role="time", tick=tick)
            return replace(
                layout, columns=tuple(time if c is column else c for c in layout.columns)
            )
    return replace(
        layout,
        problem="No column holds times: timestamps, dates, or whole numbers counted from 1970. "
        "If they are stored in another way, make a view that converts them.",
    )


def with_roles(layout: Layout, connection: Connection, cells: Cells) -> Layout:
    """Gives a role to each column that has none yet. The user's corrections come first."""
    roles: Roles = {
        column.name: column.role for column in layout.columns if column.role != "ignored"
    }
    given = given_roles(layout, connection)
    if {"name", "value", "tag"} & set(given.values()):  # these outrank what the database declares
        roles = {name: role for name, role in roles.items() if role not in given.values()}
    roles |= given
    for column in layout.columns:
        if column.name not in roles and (role := _plain_role(column, cells.get(column.name, ()))):
            roles[column.name] = role
    free = [column for column in layout.columns if column.name not in roles]
    roles |= _long_roles(free, roles, cells)
    is_long = "name" in roles.values()
    for column in free:
        is_code = column.kind == "integer" and _names_a_thing(column.name)
        is_label = is_long or column.kind == "text" or is_code
        roles.setdefault(column.name, "label" if is_label else "tag")
    if sum(role in ("tag", "value") for role in roles.values()) == 1:
        roles |= _about_the_tag(layout, roles, given, cells)
    cast = replace(layout, columns=tuple(replace(c, role=roles[c.name]) for c in layout.columns))
    return replace(cast, problem=_problem(cast))


def given_roles(layout: Layout, connection: Connection) -> Roles:
    """A correction for this table outranks one for any table, and exact case outranks any case."""
    roles: Roles = {}
    for prefix in ("", f"{layout.name}.", f"{layout.full_name}."):
        names = {(prefix + column.name).casefold(): column.name for column in layout.columns}
        exact = {prefix + column.name: column.name for column in layout.columns}
        for spelt, role in connection.roles.items():
            if name := exact.get(spelt) or names.get(spelt.casefold()):
                roles[name] = role
    return roles


def tag_of(column: Column) -> Tag:
    """A wide table's column as a tag. Its comment may give the unit, as in 'Inlet flow (m³/h)'."""
    comment = (column.comment or "").strip()
    unit = unit_of_header(column.name) or (comment if is_unit(comment) else unit_of_header(comment))
    words = ("false", "true") if column.kind == "boolean" else states.names(column, column.name)
    description = comment if comment and comment != unit else None
    return Tag(column.name, column.name, unit, description=description, states=words)


def tag_named(name: str, values: Column) -> Tag:
    """A long table's tag."""
    column = tag_of(values)
    return Tag(
        name,
        values.name,
        unit_of_header(name) or column.unit,
        states=column.states or states.names(values, name),
    )


def withheld(layout: Layout, connection: Connection) -> set[str]:
    """The columns that not even raw SQL may read."""
    given = given_roles(layout, connection)
    return {
        column.name
        for column in layout.having("ignored")
        if column.name in given or _PRIVATE.search(key(column.name))
    }


def labels_of(layout: Layout) -> tuple[Label, ...]:
    return tuple(
        Label(column.name, column.name, splits_series=column.splits_series)
        for column in layout.having("label", "quality")
    )


def _time_rank(column: Column) -> tuple[bool, ...]:
    words = vocabulary.header_words(column.name)
    is_secondary = not vocabulary.SECONDARY_TIME.isdisjoint(words)
    is_date = column.tick > SECOND
    return is_secondary, is_date, "created" in words, not vocabulary.names_time(column.name)


def _epoch_tick(value: float | None) -> int | None:
    """The unit in which this number is a likely time. 202403011200 is none in any."""
    earliest, latest = 15 * _YEAR, time_ns() + 3 * _YEAR
    ticks = (SECOND, SECOND // 1000, 1000, 1)
    return next((tick for tick in ticks if earliest <= (value or 0) * tick < latest), None)


def _plain_role(column: Column, cells: Sequence[Any]) -> ColumnRole | None:
    """Rules out the columns that are neither a measurement nor a name for one."""
    present = [cell for cell in cells if cell is not None]
    if column.is_time or column.kind == "other":
        return "ignored"
    if column.kind == "text":
        is_prose = any(len(cell) > _LONGEST_LABEL for cell in present)
        is_unique = len(present) > 1000 and len(set(present)) > 0.9 * len(present)
        is_named = key(column.name) in vocabulary.NAME | vocabulary.VALUE
        is_private = _PRIVATE.search(key(column.name))
        return "ignored" if is_private or (not is_named and (is_prose or is_unique)) else None
    if column.kind != "integer":
        return None
    words = vocabulary.header_words(column.name)
    if key(column.name) in vocabulary.ROW_NUMBER:
        return "ignored" if len(set(present)) == len(present) else "label"
    is_serial = words[-1:] == ["id"] and len(set(present)) == len(present) > 1000
    is_timed = vocabulary.names_time(column.name) or vocabulary.SECONDARY_TIME & set(words)
    return "ignored" if is_serial or (is_timed and min(present, default=0) > 1e9) else None


def _names_a_thing(name: str) -> bool:
    return vocabulary.names_identifier(name) or key(name) in vocabulary.QUALITY - {"status", "q"}


def _long_roles(free: list[Column], roles: Roles, cells: Cells) -> Roles:
    """The name and value columns, if the table has one row for each tag and time."""
    taken = set(roles.values())
    is_asked = bool({"name", "value"} & taken)
    texts = [column for column in free if column.kind == "text"]
    names = [c for c in free if key(c.name) in vocabulary.NAME and c.kind in ("text", "integer")]
    names.sort(key=lambda c: (c.kind != "text", -len(set(cells.get(c.name, ())))))
    names = names or (texts if is_asked else [])
    numbers = [
        column
        for column in free
        if column.is_number
        and column not in names
        and key(column.name) not in vocabulary.QUALITY
        and not (column.kind == "integer" and _names_a_thing(column.name))
        and not (names and _goes_with(column, names[0], cells))
    ]
    values = [column for column in free if key(column.name) in vocabulary.VALUE]
    values = [c for c in values if c.is_number] or (numbers if is_asked else []) or values
    values.sort(key=lambda column: column.kind == "integer")
    found: Roles = {}
    if "name" not in taken and names:
        found[names[0].name] = "name"
    if "value" not in taken and values:
        found[values[0].name] = "value"
    others = [column for column in numbers if column.name not in found]
    # Beside a column that is plainly of tags, whole numbers are flags and codes.
    has_tags = bool(names) and key(names[0].name).startswith(("tag", "point", "metric", "태그"))
    is_wide = any(column.kind != "integer" or not has_tags for column in others)
    if not is_asked and (len(found) < 2 or is_wide or "tag" in taken):
        return {}
    if "name" not in taken | set(found.values()):
        return {name: "tag" for name, role in (roles | found).items() if role == "value"}
    return found | {column.name: "ignored" for column in others}


def _goes_with(column: Column, names: Column, cells: Cells) -> bool:
    """Whether it is a number that each name always has, such as its address."""
    named = cells.get(names.name, ())
    pairs = set(zip(named, cells.get(column.name, ()), strict=False))
    is_fixed = column.kind == "integer" and 0 < len(pairs) == len(set(named)) < len(named)
    return is_fixed and not key(column.name).endswith("value") and not unit_of_header(column.name)


def _about_the_tag(layout: Layout, roles: Roles, given: Roles, cells: Cells) -> Roles:
    found: Roles = {}
    for column in layout.columns:
        if roles[column.name] != "label" or column.name in given:
            continue
        name, seen = key(column.name), set(cells.get(column.name, ())) - {None}
        if column.kind == "integer":
            if name in vocabulary.QUALITY and 192 in seen:  # OPC's code for good
                found[column.name] = "quality"
        elif column.kind != "text":
            continue
        elif name in vocabulary.QUALITY and any(map(_is_verdict, seen)):
            found[column.name] = "quality"
        elif name in vocabulary.UNIT and (not seen or any(map(is_unit, seen))):
            found[column.name] = "unit"
        elif name in vocabulary.DESCRIPTION and "name" in roles.values():
            found[column.name] = "description"
    return found


def _is_verdict(word: str) -> bool:
    return key(word).startswith(("good", "양호")) or vocabulary.says_bad(word)


def _problem(layout: Layout) -> str | None:
    names, values, tags = (layout.having(role) for role in ("name", "value", "tag"))
    if unfit := [c for c in (*values, *tags) if c.is_time or c.kind == "other"]:
        problem = f"The column {unfit[0].name!r} holds {unfit[0].type}, and not numbers"
    elif (names or values) and (len(names), len(values), len(tags)) != (1, 1, 0):
        problem = "A long table needs one name column, one value column and no tag column"
    elif not values and not tags:
        problem = "No column holds measurements"
    elif layout.having("unit", "description", "quality") and len(tags) > 1:
        problem = "A column of units, descriptions or quality needs exactly one column of values"
    else:
        return None
    return f"{problem}. {_CORRECT_IT}"
