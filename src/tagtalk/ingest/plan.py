"""Works out what each column of a table is, and how to read it."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tagtalk.domain.catalog import Table
from tagtalk.domain.imports import ColumnRole, ImportOptions
from tagtalk.ingest import vocabulary
from tagtalk.ingest.cells.numbers import Mark, mark_votes
from tagtalk.ingest.cells.text import tidy
from tagtalk.ingest.cells.units import is_unit, unit_of_header
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.problems import LookFurther, Unsettled, listed, quoted
from tagtalk.ingest.sample import Evidence, Sample
from tagtalk.ingest.time_columns import plan_time
from tagtalk.ingest.time_reader import TimeReader
from tagtalk.ingest.vocabulary import key

Roles = dict[int, ColumnRole]


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    role: ColumnRole
    unit: str | None = None
    description: str | None = None
    mark: Mark | None = None  # None while no number has shown a decimal mark
    unit_in_cells: str = ""
    holds_states: bool = False
    judges: int | None = None  # the column whose values a quality column vouches for
    # The role rests on so little that later rows may overturn it.
    in_doubt: bool = False
    may_be_identifier: bool = False


@dataclass(frozen=True)
class Plan:
    columns: list[Column]
    time: TimeReader
    notes: list[str]
    final: bool

    def having(self, *roles: ColumnRole) -> list[Column]:
        return [column for column in self.columns if column.role in roles]


def make_plan(raw: RawTable, sample: Sample, options: ImportOptions, earlier: Table | None) -> Plan:
    given = _given_roles(raw, options)
    time = plan_time(raw, sample, options, given)
    roles: Roles = given | dict.fromkeys(time.parts.values(), "time")
    notes = [*raw.header.notes, *time.notes]
    if earlier:
        roles = _earlier_roles(sample, earlier) | roles
    roles |= _ignored(raw, sample, roles, notes, time_was_given="time" in given.values())
    roles |= _long_roles(sample, roles, earlier)
    guessed = {c.index: _wide_role(c) for c in sample.columns if c.index not in roles}
    roles |= guessed
    if not {"tag", "value"} & set(roles.values()):
        roles |= _words_as_tags(sample, guessed, notes)
    measured = [c for c in sample.columns if roles[c.index] in ("tag", "value")]
    judged = _qualities(sample, roles, measured, given)
    roles |= dict.fromkeys(judged, "quality")
    if len(measured) == 1:
        roles |= _about_the_tag(sample, roles, given)
    _check_roles(sample, roles, judged)
    marks = _decimal_marks(raw, sample, measured, options, notes)
    columns = []
    for found in sample.columns:
        role = roles[found.index]
        column = Column(found.index, found.name, role, judges=judged.get(found.index))
        if role in ("tag", "value"):
            column = _measured(column, found, raw, marks[found.index])
        if role == "ignored" and found.index not in given:
            column = replace(column, in_doubt=not found.counts)
        if found.index in guessed and not sample.final:
            column = replace(column, in_doubt=found.kind != "number" and len(found.words) < 4)
        if found.index in guessed and role == "tag" and found.is_whole and not column.unit:
            column = replace(column, may_be_identifier=True)
        columns.append(column)
    return Plan(columns, time, notes, sample.final)


def _given_roles(raw: RawTable, options: ImportOptions) -> Roles:
    names = raw.header.names
    positions = {name.casefold(): n for n, name in enumerate(names)}
    positions |= {name: n for n, name in enumerate(names)}
    roles = {}
    for name, role in options.roles.items():
        position = positions.get(tidy(name), positions.get(tidy(name).casefold()))
        if position is None:
            raise Unsettled(
                f"There is no column {quoted(name)} to give a role. The columns are "
                f"{listed([quoted(each) for each in names], 20)}.",
                "roles",
            )
        roles[position] = role
    return roles


def _earlier_roles(sample: Sample, earlier: Table) -> Roles:
    """A newer export is read like the table that it is appended to."""
    roles: Roles = {}
    for column in sample.columns:
        if column.name in earlier.labels_by_name and key(column.name) not in vocabulary.QUALITY:
            if not _quality_suffix(column.name):
                roles[column.index] = "label"
        elif (tag := earlier.tags_by_name.get(column.name)) and tag.count and not earlier.is_long:
            roles[column.index] = "tag"
    return roles


def _ignored(
    raw: RawTable, sample: Sample, roles: Roles, notes: list[str], *, time_was_given: bool
) -> Roles:
    ignored: Roles = {}
    times = []
    for column in sample.columns:
        unnamed = column.index in raw.header.unnamed
        if column.index in roles:
            continue
        if unnamed and not column.counts:
            ignored[column.index] = "ignored"
        elif _is_row_number(column, unnamed=unnamed):
            ignored[column.index] = "ignored"
            notes.append(f"{quoted(column.name)} only numbers the rows, and was ignored.")
        elif column.kind == "date":
            ignored[column.index] = "ignored"
            times.append(column)
    if times:
        names = listed([quoted(column.name) for column in times])
        notes.append(f"Other columns of times were ignored: {names}.")
        if not time_was_given:
            _refuse_times_of_their_own(sample, roles, times)
    return ignored


def _is_row_number(column: Evidence, *, unnamed: bool) -> bool:
    named = key(column.name) in vocabulary.ROW_NUMBER or column.name == "#"
    if not column.is_whole or not (named or (unnamed and column.index == 0)):
        return False
    steps = np.diff(column.numbers)
    unique = max(column.counts.values()) == 1
    return unique and bool(np.all(steps > 0) or np.all(steps < 0) or column.index == 0)


def _refuse_times_of_their_own(sample: Sample, roles: Roles, others: list[Evidence]) -> None:
    """In 'time A, value A, time B, value B', the values of B were not measured at A's times."""
    used = next(column for column in sample.columns if roles.get(column.index) == "time")
    for other in others:
        between = sample.columns[used.index + 1 : other.index]
        after = sample.columns[other.index + 1 : other.index + 2]
        numbers_around = all(any(c.kind == "number" for c in side) for side in (between, after))
        secondary = not vocabulary.SECONDARY_TIME.isdisjoint(vocabulary.header_words(other.name))
        if numbers_around and not secondary and not other.cells.equals(used.cells):
            raise Unsettled(
                f"The columns {quoted(used.name)} and {quoted(other.name)} hold different times, "
                "each followed by values. Choose one with --role COLUMN=time, and leave out "
                "values that belong to the other with --role COLUMN=ignored.",
                "roles",
            )


def _long_roles(sample: Sample, roles: Roles, earlier: Table | None) -> Roles:
    """The name and value columns, if the table has one row for each tag and time."""
    taken = set(roles.values())
    free = [column for column in sample.columns if column.index not in roles]
    asked = bool({"name", "value"} & taken) or bool(earlier and earlier.is_long)
    names = [c for c in free if key(c.name) in vocabulary.NAME and c.counts]
    names = [c for c in names if c.kind == "text"] + [c for c in names if c.is_whole]
    if "name" not in taken and not names and asked:
        names = [column for column in free if column.kind == "text"]
    numbers = [
        column
        for column in free
        if column.kind == "number"
        and column not in names
        and key(column.name) not in vocabulary.QUALITY
        and not vocabulary.names_identifier(column.name)
    ]
    values = [c for c in free if key(c.name) in vocabulary.VALUE]
    values = [c for c in values if c.kind == "number"] or values or (numbers if asked else [])
    found: Roles = {}
    if "name" not in taken and names:
        found[names[0].index] = "name"
    if "value" not in taken and values:
        found[values[0].index] = "value"
    others = [column for column in numbers if column.index not in found]
    if not asked and (len(found) < 2 or others or "tag" in taken):
        return {}
    if not {"name"} <= taken | set(found.values()):
        return {n: "tag" for n, role in (roles | found).items() if role == "value"}
    return found | {c.index: "label" for c in free if c.index not in found}


def _wide_role(column: Evidence) -> ColumnRole:
    if column.kind == "number":
        units = {each.unit for each in column.spellings} - {""}
        identifier = vocabulary.names_identifier(column.name) and column.is_whole
        return "label" if identifier or len(units) > 3 else "tag"
    is_boolean = {word.casefold() for word in column.words} <= {"true", "false"}
    return "tag" if is_boolean else "label"


def _words_as_tags(sample: Sample, guessed: Roles, notes: list[str]) -> Roles:
    """A log of nothing but states, such as RUN and STOP, still has something to ask about."""
    columns = [
        column
        for column in sample.columns
        if column.index in guessed and not vocabulary.names_asset(column.name)
    ]
    columns = [column for column in columns if len(column.counts) <= 100]
    if not columns:
        raise Unsettled(
            "No column holds numbers or states. Check --separator and --header-row, or name one "
            "with --role COLUMN=tag.",
            "roles",
        )
    names = listed([quoted(column.name) for column in columns])
    notes.append(f"No column holds numbers, so the words of {names} were stored as states.")
    return {column.index: "tag" for column in columns}


def _quality_suffix(name: str) -> re.Match[str] | None:
    return re.search(r"[\W_]+(quality|qual|q|status|품질)\W*$", name, re.IGNORECASE)


def _qualities(
    sample: Sample, roles: Roles, measured: list[Evidence], given: Roles
) -> dict[int, int]:
    """For each quality column, the column that it judges."""
    by_name = {key(column.name).removesuffix("value"): column for column in measured}
    judged = {}
    for column in sample.columns:
        suffix = _quality_suffix(column.name)
        plain_name = key(re.sub(r" #\d+$", "", column.name)) in vocabulary.QUALITY
        if given.get(column.index, "quality") != "quality" or roles[column.index] == "time":
            continue
        if column.index not in given and not ((suffix or plain_name) and _holds_quality(column)):
            continue
        others = [each for each in measured if each is not column]
        owner = by_name.get(key(column.name[: suffix.start()])) if suffix else None
        if (
            not owner
            and len(others) == 1
            and (column.index in given or _is_value(others[0], roles))
        ):
            owner = others[0]
        # 'Quality' alone in a wide table may be the product's, so it judges nothing unasked.
        repeated = f"{column.name} #2" in (c.name for c in sample.columns) or " #" in column.name
        if not owner and (column.index in given or repeated):
            owner = next((each for each in reversed(others) if each.index < column.index), None)
        if owner and owner is not column:
            judged[column.index] = owner.index
    return judged


def _is_value(column: Evidence, roles: Roles) -> bool:
    return roles[column.index] == "value" or key(column.name) in vocabulary.VALUE


def _holds_quality(column: Evidence) -> bool:
    if column.kind == "number":
        return 192 in column.numbers  # OPC's code for good; other systems give 0 either meaning
    return any(key(c).startswith(("good", "양호")) or vocabulary.says_bad(c) for c in column.counts)


def _about_the_tag(sample: Sample, roles: Roles, given: Roles) -> Roles:
    found: Roles = {}
    for column in sample.columns:
        if roles[column.index] == "label" and column.index not in given:
            if key(column.name) in vocabulary.UNIT and _holds_units(column):
                found[column.index] = "unit"
            elif key(column.name) in vocabulary.DESCRIPTION and "name" in roles.values():
                found[column.index] = "description"
    return found


def _holds_units(column: Evidence) -> bool:
    """In a plant, 'Unit' may also be 'Unit 2' or 'Boiler A'."""
    return not column.counts or any(map(is_unit, column.counts))


def _check_roles(sample: Sample, roles: Roles, judged: dict[int, int]) -> None:
    count = Counter(roles.values())
    loose = [n for n, role in roles.items() if role == "quality" and n not in judged]
    if count["name"] and (count["name"], count["value"], count["tag"]) != (1, 1, 0):
        problem = "A long table needs one name column, one value column and no tag column"
    elif count["value"] and not count["name"]:
        problem = "A value column needs a name column"
    elif count["unit"] + count["description"] and count["tag"] + count["value"] != 1:
        problem = "A column of units or descriptions needs exactly one column of values"
    elif loose:
        problem = f"{quoted(sample.columns[loose[0]].name)} follows no column that it could judge"
    else:
        return
    raise Unsettled(f"{problem}. Correct the roles with --role COLUMN=ROLE.", "roles")


def _decimal_marks(
    raw: RawTable,
    sample: Sample,
    measured: list[Evidence],
    options: ImportOptions,
    notes: list[str],
) -> dict[int, Mark | None]:
    votes = {column.index: mark_votes(column.spellings) for column in measured if column.is_text}
    overall: Counter[Mark] = sum(votes.values(), Counter())
    marks: dict[int, Mark | None] = {}
    for column in measured:
        own = votes.get(column.index) or overall
        marks[column.index] = options.decimal or (own.most_common(1)[0][0] if own else None)
        if marks[column.index] or not column.is_text:
            continue
        # Nothing in the file tells whether 1,234 is about one or about a thousand.
        unclear = [each.digits for each in column.spellings if each.value(".") != each.value(",")]
        if unclear and not sample.final:
            raise LookFurther
        if unclear or sample.final:
            marks[column.index] = raw.usual_mark
        if unclear and raw.usual_mark and (grouped := [cell for cell in unclear if "," in cell]):
            notes.append(
                f"The comma in {quoted(grouped[0])} of {quoted(column.name)} was read as "
                f"{'a decimal mark' if raw.usual_mark == ',' else 'marking thousands'}. "
                "If that is wrong, give --decimal."
            )
    if "," in marks.values() and not options.decimal:
        notes.append("Numbers were read with a decimal comma.")
    return marks


def _measured(column: Column, found: Evidence, raw: RawTable, mark: Mark | None) -> Column:
    stated = raw.header.units.get(found.index) or unit_of_header(found.name)
    units = Counter(each.unit for each in found.spellings)
    in_cells = units.most_common(1)[0][0] if units else ""
    return replace(
        column,
        unit=in_cells or stated,
        description=raw.header.descriptions.get(found.index),
        mark=mark,
        unit_in_cells=in_cells or stated or "",
        holds_states=column.role == "tag" and found.kind in ("text", "clock"),
    )
