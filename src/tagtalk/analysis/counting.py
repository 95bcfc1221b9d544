"""Tells the tests that a count or a share is of from those that only narrow the samples.

In "the share of X > 5 while Y is on", the test on X is counted and the one on Y filters.
"""

from dataclasses import dataclass, replace
from typing import Any

from tagtalk.analysis import groups, phrases
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.catalog import Label
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import Condition, LabelFilter, Period
from tagtalk.domain.result import Value
from tagtalk.domain.times import Span


@dataclass(frozen=True)
class Counted:
    conditions: tuple[Condition, ...]
    labels: tuple[LabelFilter, ...]

    def __bool__(self) -> bool:
        return bool(self.conditions or self.labels)

    def words(self, job: Job, series: Series) -> list[Value]:
        return [*job.conditions(series, self.conditions), *map(phrases.label, self.labels)]

    def left_out_of(self, job: Job) -> Job:
        return job.amended(
            conditions=tuple(c for c in job.request.conditions if c not in self.conditions),
            labels=tuple(f for f in job.request.labels if f not in self.labels),
        )


def counted(job: Job, series: Series) -> Counted:
    request, table = job.request, series.table
    if request.conditions:
        own = (c for c in request.conditions if job.test(c, series).tag in (None, series.tag))
        return Counted(tuple(own) or request.conditions, ())
    labels = ((f, table.labels_by_name[f.column]) for f in request.labels)
    compared = job.compared_labels(table)
    return Counted((), tuple(f for f, x in labels if not (x.splits_series or x in compared)))


def marking(job: Job, series: Series, period: Period, span: Span) -> Selection:
    """Count what passes instead of filtering by it, so that "none" is an answer, not "no data"."""
    what = counted(job, series)
    tests = tuple(job.test(condition, series) for condition in what.conditions)
    selection = what.left_out_of(job).selection(series, period, span)
    return replace(selection, marked=Filter(what.labels, tests))


def add_wholes(
    job: Job,
    series: Series,
    period: Period,
    selection: Selection,
    labels: list[Label],
    rows: list[dict[str, Any]],
) -> None:
    """Give each row the number of samples that its share is of, as `whole`."""
    what, keys = counted(job, series), groups.time_keys(job.request)
    if what and selection.marked:
        for row in rows:
            row["whole"] = row["count"]
        return
    if what:
        wider, kept = what.left_out_of(job), labels
    else:  # nothing is tested, so the share is each label value's, or each state's, of them all
        named = {label.name for label in labels} or {f.column for f in job.request.labels}
        others = tuple(f for f in job.request.labels if f.column not in named)
        wider, kept, period = (
            job.amended(labels=others),
            [],
            period.model_copy(update={"when": None}),
        )
    everything = replace(wider.selection(series, period, selection.span), tags=selection.tags)

    def group(row: dict[str, Any], skipped: int) -> tuple[Any, ...]:
        return row["tag"], *(row[f"key{skipped + i}"] for i in range(len(kept) + len(keys)))

    wholes = {group(row, 0): row["count"] for row in job.aggregate(everything, (), (*kept, *keys))}
    for row in rows:
        row["whole"] = wholes[group(row, len(labels) - len(kept))]
