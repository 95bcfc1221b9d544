"""Fills in a table's figures, in one pass over its sorted file."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pyarrow.parquet as pq

from tagtalk.domain.catalog import MOST_LABEL_VALUES, Label, Table, Tag
from tagtalk.ingest.cells.text import Floats, Integers, to_numpy
from tagtalk.ingest.engine import Connection, parquet_rows
from tagtalk.ingest.problems import counted, listed, quoted
from tagtalk.ingest.sorted_rows import SortedRows

_CELLS_WITH_EXACT_STEP = 20_000_000
_QUANTILES = 255
_CODES_FOR_MISSING = (-999.0, -999.25, -999.9, -9999.0, -9999.9, -99999.0, -32768.0)


@dataclass
class _Spacing:
    """The times between the samples of each series."""

    exact: bool
    samples: int = 0
    first: int | None = None
    last: int | None = None
    repeated: int = 0
    _previous: tuple[int, int] = (-1, 0)  # series and time
    _steps: list[Integers] = field(default_factory=list)
    _weights: list[Floats] = field(default_factory=list)

    def add(self, series: Integers, times: Integers) -> None:
        low, high = int(times.min()), int(times.max())
        self.first = low if self.first is None else min(self.first, low)
        self.last = high if self.last is None else max(self.last, high)
        self.samples += len(times)
        same = np.diff(series, prepend=self._previous[0]) == 0
        steps = np.diff(times, prepend=self._previous[1])[same]
        self._previous = (int(series[-1]), int(times[-1]))
        positive = steps[steps > 0]
        self.repeated += len(steps) - len(positive)
        if len(positive) and positive.min() == positive.max():  # the usual case needs no sort
            values, counts = positive[:1].copy(), np.array([len(positive)])
        else:
            values, counts = np.unique(positive, return_counts=True)
        weights = counts.astype(np.float64)
        if len(values) > _QUANTILES and not self.exact:  # irregular times in a large table
            middles = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
            values = np.quantile(positive, middles, method="lower")
            weights = np.full(_QUANTILES, len(positive) / _QUANTILES)
        self._steps.append(values)
        self._weights.append(weights)

    def median(self) -> int | None:
        """Of two middle steps the shorter, so that it is one that occurs."""
        if not any(map(len, self._steps)):
            return None
        steps = np.concatenate(self._steps)
        order = np.argsort(steps)
        passed = np.cumsum(np.concatenate(self._weights)[order])
        return int(steps[order[np.searchsorted(passed, passed[-1] / 2)]])


@dataclass
class _Figures:
    spacing: _Spacing
    minimum: float = np.inf
    maximum: float = -np.inf

    def add(self, series: Integers, times: Integers, values: Floats) -> None:
        present = ~np.isnan(values)
        if not present.all():
            series, times, values = series[present], times[present], values[present]
        if len(values):
            self.spacing.add(series, times)
            self.minimum = min(self.minimum, float(values.min()))
            self.maximum = max(self.maximum, float(values.max()))

    def fill(self, tag: Tag) -> Tag:
        spacing = self.spacing
        if not spacing.samples:
            return tag
        return replace(
            tag,
            count=spacing.samples,
            first=spacing.first,
            last=spacing.last,
            step=spacing.median(),
            minimum=self.minimum,
            maximum=self.maximum,
        )


def describe(
    connection: Connection, table: Table, tell: Callable[[float], None]
) -> tuple[Table, list[str]]:
    total = pq.read_metadata(table.files[0]).num_rows
    exact = total * len({tag.column for tag in table.tags}) <= _CELLS_WITH_EXACT_STEP
    rows = _Spacing(exact)
    figures = {tag.name: _Figures(_Spacing(exact)) for tag in table.tags}
    for some in SortedRows.of(table, tell):
        series, times = some.series, some.times
        rows.add(series, times)
        if table.name_column:
            names, numbers = some.batch[table.name_column], some.values[0]
            cuts = np.flatnonzero(np.diff(to_numpy(names.indices))) + 1
            for start, end in pairwise([0, *cuts.tolist(), len(times)]):
                part = slice(start, end)
                figures[names[start].as_py()].add(series[part], times[part], numbers[part])
        else:
            for tag, values in zip(table.tags, some.values, strict=True):
                figures[tag.name].add(series, times, values)
    table = replace(
        table,
        tags=tuple(figures[tag.name].fill(tag) for tag in table.tags),
        labels=tuple(_with_values(connection, table, label) for label in table.labels),
        rows=total,
        first=rows.first,
        last=rows.last,
        step=rows.median(),
    )
    return table, _remarks(table, rows.repeated)


def _with_values(connection: Connection, table: Table, label: Label) -> Label:
    found = connection.execute(
        f"SELECT {label.column}, count(*) OVER () FROM ({parquet_rows(table.files[0])}) "
        f"WHERE {label.column} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 "
        f"LIMIT {MOST_LABEL_VALUES}"
    ).fetchall()
    return replace(
        label, values=tuple(row[0] for row in found), distinct=found[0][1] if found else 0
    )


def _remarks(table: Table, repeated: int) -> list[str]:
    notes = []
    if repeated:
        notes.append(f"Kept {counted(repeated, 'row')} with the same time as an earlier row.")
    if table.is_long and (worded := [quoted(tag.name) for tag in table.tags if tag.states]):
        notes.append(f"Stored as states, because all their values are words: {listed(worded)}.")
    if coded := [
        f"{tag.minimum:g} in {quoted(tag.name)}"
        for tag in table.tags
        if tag.minimum in _CODES_FOR_MISSING
    ]:
        notes.append(f"Kept as numbers, though they may stand for no reading: {listed(coded)}.")
    groups = {quoted(label.name): label.values for label in table.labels}
    for place, values in (groups | {"the tag names": tuple(table.tags_by_name)}).items():
        forms = [unicodedata.normalize("NFKC", value).casefold().rstrip(".") for value in values]
        uses = Counter(forms)
        if twins := [quoted(v) for v, form in zip(values, forms, strict=True) if uses[form] > 1]:
            notes.append(f"Kept apart in {place}, though spelled nearly alike: {listed(twins)}.")
    return notes
