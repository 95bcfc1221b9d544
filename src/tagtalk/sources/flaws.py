"""Tells from a few hundred buckets whether a series in a database is worth a closer look.

A missing and a doubled sample within one bucket cancel out, so this is close but not exact.
"""

from dataclasses import replace

from tagtalk.domain.query import Reader, Selection
from tagtalk.domain.request import Length
from tagtalk.domain.summaries import Flaws
from tagtalk.domain.times import SECOND

_BUCKETS = 400
_FEWEST_SAMPLES = 5 * _BUCKETS  # fewer are quicker to fetch


def estimated(reader: Reader, selection: Selection) -> Flaws | None:
    tag, length = selection.tags[0], selection.span.end - selection.span.start
    if not tag.step or min(length // tag.step, tag.count) < _FEWEST_SAMPLES:
        return None
    key = Length(count=length / _BUCKETS / SECOND, unit="second")
    measures = ("first_time", "last_time", "min", "max")
    rows = reader.aggregate(replace(selection, marked=None), measures, (key,))
    rows = rows.sort_by("key0").to_pylist()
    if not rows:
        return None
    missing = doubled = frozen = run = 0
    first, counts = rows[0]["first_time"], [row["count"] for row in rows]
    end = first - tag.step
    for row in rows:
        lacking = round((row["last_time"] - end) / tag.step) - row["count"]
        missing, doubled = missing + max(0, lacking), doubled + max(0, -lacking)
        run = run + row["count"] if row["min"] == row["max"] != 0 else 0
        frozen, end = max(frozen, run), row["last_time"]
    # A frozen stretch may also reach into the bucket on either side.
    return Flaws(missing, doubled, frozen and frozen + 2 * max(counts), first, end, sum(counts))
