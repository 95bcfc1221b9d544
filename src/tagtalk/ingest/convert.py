"""Turns a file's cells into rows of times, values and labels, as a plan says."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.ingest.cells.kinds import kind_of
from tagtalk.ingest.cells.numbers import Numbers, OtherMark, read_numbers
from tagtalk.ingest.cells.text import Floats, Integers, distinct, for_each, is_text
from tagtalk.ingest.cells.units import same_unit, unit_of_cell, unit_of_header
from tagtalk.ingest.formats.raw import Chunk
from tagtalk.ingest.plan import Column, Plan
from tagtalk.ingest.problems import MOST_NAMES, MOST_STATES, LookFurther, Unsettled, quoted
from tagtalk.ingest.rows import RowTimer
from tagtalk.ingest.tally import Tally
from tagtalk.ingest.vocabulary import could_be_state, says_bad, says_no_value, state_pair


@dataclass
class _Series:
    """What has been seen of one tag."""

    tag: Tag
    has_numbers: bool = False
    unit_stated: str | None = None
    states: dict[str, str] = field(default_factory=dict)  # as spelled, by their lower case
    codes: dict[str, int] = field(default_factory=dict)
    state_counts: dict[str, int] = field(default_factory=dict)

    def code(self, word: str) -> float:
        """The number that stands for a state. Off is 0 and on is 1, whichever comes first."""
        for state in () if self.states else state_pair(word):
            self.add_state(state)
        if len(self.states) < MOST_STATES:
            self.add_state(word)
        return self.codes.get(word.casefold(), np.nan)

    def takes_unit(self, unit: str) -> bool:
        """The first unit that a tag's rows state is its unit."""
        if self.unit_stated is None:
            self.unit_stated, self.tag = unit, replace(self.tag, unit=unit)
        return same_unit(self.unit_stated, unit)

    def add_state(self, word: str) -> None:
        self.states.setdefault(word.casefold(), word)
        self.codes.setdefault(word.casefold(), len(self.codes))


class Converter:
    """Converts chunks in the file's order, and afterwards says what they held.

    A long table's words go to a column `state`, because only at the end is it known whether a
    tag has numbers too, which makes its words missing values instead.
    """

    def __init__(self, plan: Plan, row_word: str, earlier: Table | None) -> None:
        self.plan = plan
        self.tally = Tally(row_word)
        self.rows = 0
        self.repeats = 0  # rows whose wall-clock time happened twice
        self.trend = 0  # negative if the file runs from new to old
        self.in_order = True
        self.first, self.last = 2**63 - 1, -(2**63)
        self._earlier = earlier
        self._timer = RowTimer(plan, self.tally)
        self._series: dict[str, _Series] = {}
        self.stored = _stored_names(plan, earlier)
        for column in plan.having("tag"):
            self._series_of(column.name, column)

    def convert(self, chunk: Chunk) -> tuple[pa.RecordBatch, Integers]:
        """The rows as they are stored, and their lines in the file."""
        chunk, times, repeat_after = self._timer.time_rows(self._named_rows(chunk))
        if len(times):
            self.rows += len(times)
            self.repeats += int(np.count_nonzero(repeat_after))
            steps = np.sign(np.diff(times))
            self.trend += int(steps.sum())
            self.in_order &= bool(times[0] >= self.last and steps.min(initial=0) >= 0)
            self.first = min(self.first, int(times.min()))
            self.last = max(self.last, int((times + repeat_after).max()))
        stored = {"time": pa.array(times), "repeat_after": pa.array(repeat_after)}
        for column in self.plan.having("label", "quality"):
            stored[self.stored[column.index]] = self._label(chunk, column)
        for column in self.plan.having("tag"):
            owners = [self._series[column.name]], np.zeros(len(times), np.int64)
            values, states = self._values(chunk, column, *owners)
            stored[self.stored[column.index]] = _nullable(states if column.holds_states else values)
        for column in self.plan.having("value"):
            names, positions = distinct(chunk.columns[self.plan.having("name")[0].index])
            series = [self._series_of(name, column) for name in names]
            values, states = self._values(chunk, column, series, positions)
            stored["name"] = _dictionary(names, positions)
            stored["value"], stored["state"] = _nullable(values), _nullable(states)
        if not self.plan.final:
            self._check_ignored(chunk)
        return pa.record_batch(stored), chunk.lines

    def finish(self, name: str) -> Table:
        """The table's tags and labels, as yet with no figures."""
        tags = []
        for series in self._series.values():
            states = tuple(series.states.values())
            if series.has_numbers or all(map(says_no_value, states)):
                states = ()
                for word, count in series.state_counts.items():
                    self.tally.missing(series.tag.name, word, count)
            tags.append(replace(series.tag, states=states))
        labels = self.plan.having("label", "quality")
        return Table(
            name,
            tuple(tags),
            tuple(Label(column.name, self.stored[column.index]) for column in labels),
            rows=self.rows,
            first=self.first,
            last=self.last,
            name_column="name" if self.plan.having("name") else None,
        )

    def _series_of(self, name: str, column: Column) -> _Series:
        if name not in self._series:
            if len(self._series) == MOST_NAMES:
                raise Unsettled(
                    f"It names more than {MOST_NAMES:,} tags, which is the limit. If that column "
                    "does not hold tag names, give it another role with --role.",
                    "roles",
                )
            unit = column.unit or unit_of_header(name)
            tag = Tag(name, self.stored[column.index], unit, description=column.description)
            series = self._series[name] = _Series(tag)
            if known := self._earlier and self._earlier.tags_by_name.get(name):
                series.has_numbers = bool(known.count) and not known.states
                for state in known.states:
                    series.add_state(state)
        return self._series[name]

    def _named_rows(self, chunk: Chunk) -> Chunk:
        for column in self.plan.having("name"):
            unnamed = for_each(chunk.columns[column.index], lambda name: not name)
            if unnamed.any():
                timed, _, _ = self._timer.time_rows(chunk.take(np.flatnonzero(unnamed)))
                self.tally.rows("Skipped {rows} with no tag name", timed.lines.tolist())
                return replace(chunk.take(np.flatnonzero(~unnamed)), short_lines=chunk.short_lines)
        return chunk

    def _label(self, chunk: Chunk, column: Column) -> pa.Array:
        words, positions = distinct(chunk.columns[column.index])
        if column.in_doubt and sum(kind_of(word) == "number" for word in words[:200]) > 20:
            raise LookFurther
        return _dictionary(words, positions)

    def _check_ignored(self, chunk: Chunk) -> None:
        for column in self.plan.having("ignored"):
            if column.in_doubt and any(distinct(chunk.columns[column.index])[0]):
                raise LookFurther

    def _values(
        self, chunk: Chunk, column: Column, series: list[_Series], owners: Integers
    ) -> tuple[Floats, Floats]:
        """A column's numbers and the codes of its states, each NaN where there is none."""
        self._describe(chunk, series, owners)
        numbers = self._numbers(chunk, column)
        values, states = numbers.values, np.full(len(owners), np.nan)
        rows = numbers.word_rows
        for owner, position, group in _groups(owners[rows], numbers.word_of_row):
            word, found = numbers.words[position], series[owner]
            takes_states = column.holds_states or column.role == "value"
            if position in numbers.quantities:
                value, unit = numbers.quantities[position]
                if column.role == "value" and found.takes_unit(unit):
                    values[rows[group]] = value
                else:
                    self.tally.missing(found.tag.name, word, len(group))
            elif takes_states and could_be_state(word) and not np.isnan(code := found.code(word)):
                states[rows[group]] = code
                found.state_counts[word] = found.state_counts.get(word, 0) + len(group)
            elif column.in_doubt and not says_no_value(word):
                raise LookFurther
            else:
                self.tally.missing(found.tag.name, word, len(group))
        empty = np.isnan(values)
        for owner in np.flatnonzero(
            np.bincount(owners[~empty] if empty.any() else owners)
        ).tolist():
            series[owner].has_numbers = True
        empty[rows] = False
        for owner, _, group in _groups(owners[empty], owners[empty]):
            self.tally.missing(series[owner].tag.name, "", len(group))
        for judge in self.plan.having("quality"):
            if judge.judges == column.index:
                bad = for_each(chunk.columns[judge.index], _is_bad_quality)
                bad &= ~(np.isnan(values) & np.isnan(states))
                values, states = np.where(bad, np.nan, values), np.where(bad, np.nan, states)
                for owner, _, group in _groups(owners[bad], owners[bad]):
                    self.tally.missing(series[owner].tag.name, f"bad {judge.name}", len(group))
        return values, states

    def _numbers(self, chunk: Chunk, column: Column) -> Numbers:
        cells = chunk.columns[column.index]
        if column.holds_states:
            words, positions = distinct(cells)
            if not self.plan.final and any(kind_of(word) == "number" for word in words[:200]):
                raise LookFurther
            filled = np.flatnonzero(np.array([bool(word) for word in words], bool)[positions])
            return Numbers(np.full(len(cells), np.nan), filled, words, positions[filled])
        if pa.types.is_boolean(cells.type):
            cells = cells.cast(pa.string())
        try:
            return read_numbers(cells, column.mark if is_text(cells) else ".", column.unit_in_cells)
        except OtherMark as error:
            if not self.plan.final:
                raise LookFurther from None
            place = f"{self.tally.row_word.capitalize()} {chunk.lines[error.row]:,}"
            problem = (
                f"but the decimal mark there is {column.mark!r}. Correct the cell, or give"
                if column.mark
                else "where the mark may start decimals or separate thousands. Give"
            )
            raise Unsettled(
                f"{place} has {quoted(error.cell)} in column {quoted(column.name)}, {problem} "
                "--decimal . or --decimal ,",
                "decimal",
            ) from None

    def _describe(self, chunk: Chunk, series: list[_Series], owners: Integers) -> None:
        for column in self.plan.having("unit", "description"):
            words, positions = distinct(chunk.columns[column.index])
            for owner, position, group in _groups(owners, positions):
                found, word = series[owner], words[position]
                if column.role == "description":
                    found.tag = replace(
                        found.tag, description=found.tag.description or word or None
                    )
                elif (unit := unit_of_cell(word)) and not found.takes_unit(unit):
                    raise Unsettled(
                        f"{quoted(found.tag.name)} is in {found.unit_stated} at first, but in "
                        f"{unit} at {self.tally.row_word} {chunk.lines[group[0]]:,}. Export it "
                        "in one unit, or give the column of units the role label with --role.",
                        "roles",
                    )


def _stored_names(plan: Plan, earlier: Table | None) -> dict[int, str]:
    """Safe names for the stored columns. Those of an earlier import stay as they are."""
    known = {label.name: label.column for label in earlier.labels} if earlier else {}
    if earlier and not earlier.is_long:
        known |= {tag.name: tag.column for tag in earlier.tags}
    for column in plan.having("tag", "label", "quality"):
        known.setdefault(column.name, f"c{len(known)}")
    return {
        column.index: "value" if column.role == "value" else known[column.name]
        for column in plan.having("tag", "label", "quality", "value")
    }


def _groups(first: Integers, second: Integers) -> Iterator[tuple[int, int, Integers]]:
    """Each pair of numbers that occurs, with the positions at which it does."""
    if len(first):
        pairs = first.astype(np.int64) * (int(second.max()) + 1) + second
        order = np.argsort(pairs, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(pairs[order])) + 1):
            yield int(first[group[0]]), int(second[group[0]]), group


def _is_bad_quality(word: str) -> bool:
    """OPC's codes below 64 are bad."""
    return says_bad(word) or (
        word.isascii() and word.isdigit() and len(word) < 3 and int(word) < 64
    )


def _nullable(values: Floats) -> pa.Array:
    return pa.array(values, from_pandas=True)


def _dictionary(words: list[str], positions: Integers) -> pa.Array:
    """Words that became equal when tidied share an entry, and an empty one is null."""
    encoded = pa.array([word or None for word in words], pa.string()).dictionary_encode()
    return pa.DictionaryArray.from_arrays(encoded.indices.take(positions), encoded.dictionary)
