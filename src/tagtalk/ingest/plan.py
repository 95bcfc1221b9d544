"""How each column of a table is to be read."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from tagtalk.domain.catalog import Table
from tagtalk.domain.imports import ColumnRole, ImportOptions
from tagtalk.ingest.cells.numbers import Mark, mark_votes
from tagtalk.ingest.cells.units import unit_of_header
from tagtalk.ingest.formats.raw import RawTable
from tagtalk.ingest.problems import LookFurther, quoted
from tagtalk.ingest.roles import cast_roles, given_roles
from tagtalk.ingest.sample import Evidence, Sample
from tagtalk.ingest.time_columns import plan_time
from tagtalk.ingest.time_reader import TimeReader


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
    titles: list[str]
    notes: list[str]
    final: bool

    def having(self, *roles: ColumnRole) -> list[Column]:
        return [column for role in roles for column in self._by_role[role]]

    @cached_property
    def _by_role(self) -> dict[ColumnRole, list[Column]]:
        found: dict[ColumnRole, list[Column]] = defaultdict(list)
        for column in self.columns:
            found[column.role].append(column)
        return found


def make_plan(raw: RawTable, sample: Sample, options: ImportOptions, earlier: Table | None) -> Plan:
    given = given_roles(raw, options)
    time, sample = plan_time(raw, sample, options, given)
    notes = [*raw.header.notes, *time.notes]
    casting = cast_roles(raw, sample, given, time, earlier, notes)
    roles, guessed, judged = casting.roles, casting.guessed, casting.judged
    measured = [column for column in sample.columns if roles[column.index] in ("tag", "value")]
    marks = _decimal_marks(raw, sample, measured, options, notes)
    columns = []
    for found in sample.columns:
        role = roles[found.index]
        column = Column(found.index, found.name, role, judges=judged.get(found.index))
        if role in ("tag", "value"):
            column = _measured(column, found, raw, marks[found.index], earlier)
        if role == "ignored" and found.index not in given:
            column = replace(column, in_doubt=not found.counts)
        if found.index in guessed and not sample.final:
            column = replace(column, in_doubt=found.kind != "number" and len(found.words) < 4)
        if found.index in guessed and role == "tag" and found.is_whole and not column.unit:
            column = replace(column, may_be_identifier=True)
        columns.append(column)
    return Plan(columns, time, raw.header.titles, notes, sample.final)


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


def _measured(
    column: Column, found: Evidence, raw: RawTable, mark: Mark | None, earlier: Table | None
) -> Column:
    known = earlier.tags_by_name.get(found.name) if earlier else None
    has_numbers = found.spellings or (known and known.count and not known.states)
    stated = raw.header.units.get(found.index) or unit_of_header(found.name)
    units = Counter(each.unit for each in found.spellings)
    in_cells = units.most_common(1)[0][0] if units and column.role == "tag" else ""
    return replace(
        column,
        unit=in_cells or stated,
        description=raw.header.descriptions.get(found.index),
        mark=mark,
        unit_in_cells=in_cells or stated or "",
        holds_states=column.role == "tag" and bool(found.words) and not has_numbers,
    )
