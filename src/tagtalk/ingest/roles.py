"""Works out what each column is: a tag, a label, the names of a long table, and so on."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tagtalk.domain.catalog import Table
from tagtalk.domain.imports import ColumnRole, ImportOptions
from tagtalk.ingest import vocabulary
from tagtalk.ingest.cells.text import tidy
from tagtalk.ingest.cells.units import is_unit, unit_of_header
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.problems import Unsettled, listed, quoted
from tagtalk.ingest.sample import Evidence, Sample
from tagtalk.ingest.time_reader import TimeReader
from tagtalk.ingest.vocabulary import key

Roles = dict[int, ColumnRole]


@dataclass(frozen=True)
class Casting:
    roles: Roles
    guessed: Roles  # by their cells alone, as plain tags or labels
    judged: dict[int, int]  # for each quality column, the column that it judges


def cast_roles(
    raw: RawTable,
    sample: Sample,
    given: Roles,
    time: TimeReader,
    earlier: Table | None,
    notes: list[str],
) -> Casting:
    roles: Roles = given | dict.fromkeys(time.parts.values(), "time")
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
    return Casting(roles, guessed, judged)


def given_roles(raw: RawTable, options: ImportOptions) -> Roles:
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
    value = next((column for column in sample.columns if key(column.name) == "value"), None)
    for column in sample.columns:
        unnamed = column.index in raw.header.unnamed
        if column.index in roles:
            continue
        if unnamed and not column.counts:
            ignored[column.index] = "ignored"
        elif _is_row_number(column, unnamed=unnamed):
            ignored[column.index] = "ignored"
            notes.append(f"{quoted(column.name)} only numbers the rows, and was ignored.")
        elif value and column is not value and _copies(column, value):
            ignored[column.index] = "ignored"
            notes.append(f"{quoted(column.name)} repeats {quoted(value.name)}, and was ignored.")
        elif column.kind == "date" or _counts_time(column):
            ignored[column.index] = "ignored"
            times.append(column)
    if times:
        names = listed([quoted(column.name) for column in times])
        notes.append(f"Other columns of times were ignored: {names}.")
        if not time_was_given:
            _refuse_times_of_their_own(sample, roles, times)
    return ignored


def _copies(column: Evidence, value: Evidence) -> bool:
    """Some historians export each value twice, the second time as a variant or as text."""
    named_alike = key(column.name).endswith("value") and len(column.counts) > 3
    return named_alike and bool(column.cells.equals(value.cells))


def _counts_time(column: Evidence) -> bool:
    """Whether a column of numbers is one more time, like 'updated' in milliseconds since 1970."""
    words = vocabulary.header_words(column.name)
    named = vocabulary.names_time(column.name) or not vocabulary.SECONDARY_TIME.isdisjoint(words)
    return named and column.kind == "number" and min(column.numbers) > 1e9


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
    texts = sorted((c for c in names if c.kind == "text"), key=lambda c: -len(c.counts))
    names = texts + [column for column in names if column.is_whole]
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
    # Other measurements make the table wide. Numbers that only go with the names do not.
    others = [
        c for c in numbers if c.index not in found and not (names and _goes_with(c, names[0]))
    ]
    if not asked and (len(found) < 2 or others or "tag" in taken):
        return {}
    if not {"name"} <= taken | set(found.values()):
        return {n: "tag" for n, role in (roles | found).items() if role == "value"}
    return found | {c.index: "label" for c in free if c.index not in found}


def _goes_with(column: Evidence, names: Evidence) -> bool:
    if not column.is_whole or unit_of_header(column.name) or key(column.name).endswith("value"):
        return False
    pairs = pa.table({"name": names.cells, "number": column.cells})
    return bool(
        len(pairs.group_by(["name", "number"]).aggregate([]))
        <= len(names.cells.unique())
        < len(pairs)
    )


def _wide_role(column: Evidence) -> ColumnRole:
    if column.kind == "number":
        units = {each.unit for each in column.spellings} - {""}
        identifier = vocabulary.names_identifier(column.name) and column.is_whole
        codes = [word for word in column.words if re.fullmatch(r"(?=.*\d)[\w-]+", word)]
        is_code = column.is_whole and len(codes) >= 10  # such as 100234 among 1000ab and A-17
        return "label" if identifier or is_code or len(units) > 3 else "tag"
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
