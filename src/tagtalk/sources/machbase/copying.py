"""For what Machbase cannot compute: the rows stream into a temporary file, which DuckDB reads."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.errors import SourceError
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.query import Filter, Selection, Test
from tagtalk.domain.times import Span
from tagtalk.sources.machbase import scanning
from tagtalk.sources.machbase.aggregating import NAMES_PER_QUERY, Aggregation, Run
from tagtalk.sources.machbase.spelling import identifier
from tagtalk.sources.machbase.terms import Terms, is_in_the_row


def copied(
    run: Run, folder: Path, selection: Selection, labels: Iterable[Label], against: Tag | None
) -> Selection:
    """The same selection, over files in `folder`."""
    table = selection.table
    filters = [selection.where, selection.marked or Filter()]
    tests = [test for rules in filters for test in rules.tests if test.tag]
    in_the_row = [test for test in tests if is_in_the_row(test, selection)]
    others = [tag for tag in (against, *(test.tag for test in in_the_row)) if tag]
    labels = [*labels, *(table.labels_by_name[f.column] for rules in filters for f in rules.labels)]
    copy = _copy(run, folder / "rows.parquet", selection, others, labels)
    moved = {test: replace(test, table=copy) for test in in_the_row}
    for test in tests:
        if test not in moved:
            moved[test] = _with_its_samples(run, folder / f"{len(moved)}.parquet", test, selection)
    where, marked = (replace(f, tests=tuple(moved.get(t, t) for t in f.tests)) for f in filters)
    return replace(selection, table=copy, where=where, marked=selection.marked and marked)


def _with_its_samples(run: Run, path: Path, test: Test, selection: Selection) -> Test:
    """They start with the last one before the span, which still holds as the span begins."""
    table, tag, span = test.table or selection.table, test.tag, selection.span
    assert tag and isinstance(selection.table, DatabaseTable)
    if not isinstance(table, DatabaseTable):
        return test
    if table.source != selection.table.source:
        raise SourceError(f"{tag.name!r} is in another database, so it cannot be a condition here.")
    series = tuple(label for label in table.labels if label.splits_series)
    earlier = Selection(
        table, (tag,), Span(min(table.first or 0, span.start), span.start), selection.zone
    )
    latest = [row["last_time"] for row in Aggregation(run, earlier, ("last_time",), series).rows()]
    since = replace(earlier, span=Span(min(latest, default=span.start), span.end))
    return replace(test, table=replace(_copy(run, path, since, [], []), name=path.name))


def _copy(
    run: Run, path: Path, selection: Selection, others: list[Tag], labels: list[Label]
) -> Table:
    import pyarrow
    import pyarrow.parquet

    table = selection.table
    tags = table.tags[:1] if table.is_long else (*selection.tags, *others)
    words = [label.column for label in table.labels if label in labels or label.splits_series]
    words += [table.name_column] if table.name_column else []
    numbers = {tag.column: identifier(tag.column) for tag in tags}
    texts = {column: identifier(column) for column in words}
    schema = pyarrow.schema(
        [(table.time_column, pyarrow.timestamp("ns"))]
        + [(column, pyarrow.float64()) for column in numbers]
        + [(column, pyarrow.string()) for column in texts]
    )
    terms = Terms(selection)
    tests = terms.tests(Filter(selection.where.labels), None) + terms.is_good()
    is_many = table.is_long and len(selection.tags) > NAMES_PER_QUERY
    fetched = replace(selection, tags=()) if is_many else selection
    try:
        with pyarrow.parquet.ParquetWriter(path, schema) as writer:
            for batch in scanning.batches(run, fetched, tests, numbers, texts):
                writer.write_batch(batch.rename_columns(schema.names).cast(schema))
    except OSError as error:
        raise SourceError(
            f"Rows of {table.name!r} had to be copied to {path.parent.parent}, and could not be "
            f"({error}). Free some space there, or ask about a shorter period."
        ) from None
    return replace(table, files=(path,))
