"""Rows in time order, a page at a time, since Neo's reply to a query is one JSON document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tagtalk.domain.catalog import Label
from tagtalk.domain.query import Selection
from tagtalk.domain.times import Span
from tagtalk.sources.machbase.aggregating import Run
from tagtalk.sources.machbase.spelling import identifier
from tagtalk.sources.machbase.terms import Terms, select

if TYPE_CHECKING:
    import pyarrow

PAGE_CELLS = 400_000


def scan(
    run: Run, selection: Selection, labels: tuple[Label, ...]
) -> "Iterator[pyarrow.RecordBatch]":
    import pyarrow

    terms, tags = Terms(selection), selection.tags
    first = tags[0] if tags else None
    numbers = {f"value{i}": terms.value(tag) for i, tag in enumerate(tags)}
    texts = {f"label{i}": identifier(label.column) for i, label in enumerate(labels)}
    flags = {"marked": terms.marked(first)} if selection.marked else {}
    present = tags or (terms.table.tags[:1] if terms.table.is_long else ())
    tests = terms.tests(selection.where, first)
    tests += [test for tag in present for test in terms.is_present(tag)]
    for batch in batches(run, selection, tests, numbers | flags, texts):
        columns = {name: batch[name] for name in ("time", *numbers, *texts)}
        columns |= {name: batch[name].cast(pyarrow.bool_()) for name in flags}
        kept = pyarrow.record_batch(columns)
        for name in numbers:
            kept = kept.filter(kept[name].is_valid())
        yield kept


def batches(
    run: Run,
    selection: Selection,
    tests: Sequence[str],
    numbers: dict[str, str],
    texts: dict[str, str],
) -> "Iterator[pyarrow.RecordBatch]":
    """`time`, and the given expressions by name."""
    for rows in _pages(run, selection, tests, [*numbers.values(), *texts.values()]):
        yield batch_of(rows, list(numbers), list(texts))


def batch_of(rows: list[list[Any]], numbers: list[str], texts: list[str]) -> "pyarrow.RecordBatch":
    """Each row has a time, then numbers, then texts. NaN and the infinities become missing."""
    import numpy as np
    import pyarrow

    cells = zip(*rows, strict=True)
    columns = [pyarrow.array(next(cells, ()), pyarrow.int64())]
    for _ in numbers:
        values = np.array(next(cells, ()), float)
        columns.append(pyarrow.array(values, mask=~np.isfinite(values)))
    for _ in texts:
        spelt = [None if cell is None else str(cell) for cell in next(cells, ())]
        columns.append(pyarrow.array(spelt, pyarrow.string()))
    return pyarrow.record_batch(columns, ["time", *numbers, *texts])


def _pages(
    run: Run, selection: Selection, tests: Sequence[str], columns: Sequence[str]
) -> Iterator[list[list[Any]]]:
    """Each starts at the time where the last one ended, so none splits the rows of one time."""
    size = max(2, PAGE_CELLS // (len(columns) + 1))
    while True:
        terms = Terms(selection)
        sql = select([terms.time, *columns], terms.source, [*terms.extent(), *tests])
        rows = run(f"{sql}\nORDER BY {terms.time}\nLIMIT {size}")
        if len(rows) < size:
            yield from filter(None, [rows])
            return
        last = rows[-1][0]
        while rows and rows[-1][0] == last:
            rows.pop()
        if rows:
            yield rows
        else:
            size *= 4
        selection = replace(selection, span=Span(last, selection.span.end))
