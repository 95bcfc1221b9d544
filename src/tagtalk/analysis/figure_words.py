"""Words for one figure. One that is a single reading also says when and where it occurred."""

from dataclasses import replace

from tagtalk.analysis.entries import is_ranked
from tagtalk.analysis.figures import Figures
from tagtalk.analysis.job import Job
from tagtalk.domain import calendar
from tagtalk.domain.query import Test
from tagtalk.domain.result import Fact, Message, Moment, Result, Value
from tagtalk.domain.times import Span

MOST_LABELS_SAID = 3


def said(job: Job, figures: Figures, statistic: str, result: Result) -> Message:
    if figures.value(statistic) is None:
        return Message("stat.undefined_value")
    fact, series = figures.fact(job, statistic), figures.series
    details: list[Value] = []
    if statistic in ("min", "max") and (not figures.slots or is_ranked(job.request)):
        fact, details = _located(job, figures, fact)
    states = series.tag.states if series.tag and not figures.parts else ()
    if statistic in ("first", "last") and fact.value in range(len(states)):
        details.append(states[int(fact.value)])
    if fact.time is not None:
        moment = job.moment(fact.time, series)
        if not any(slot.cell == moment for slot in figures.slots):
            details.insert(0, moment)
        result.focus = result.focus or _around(moment, job)
    return Message("stat.value_at" if details else "stat.value", value=fact, details=details)


def _around(moment: Moment, job: Job) -> Span:
    """What "at that time" means next: the instant, unless the data has only days."""
    if moment.precision == "day":
        return calendar.day_of(moment.instant, job.zone)
    return Span(moment.instant, moment.instant + 1)


def _located(job: Job, figures: Figures, fact: Fact) -> tuple[Fact, list[Value]]:
    """Find the first sample with this value, its labels, and how many share the value."""
    if any(slot.span(job.zone) is None for slot in figures.slots):
        return fact, []
    if figures.parts:
        part = next(part for part in figures.parts if part.value(fact.statistic) == fact.value)
        fact, found = _located(job, part, fact)
        return fact, [job.name(part.series), *found]
    series = figures.series
    named = (f.column for f in job.request.labels if len(f.values) == 1 and not f.exclude)
    fixed = {*dict(series.labels), *named}
    labels = [label for label in series.table.labels if label.name not in fixed]
    labels = [label for label in labels if label.splits_series] or labels[:MOST_LABELS_SAID]
    if not labels and (ties := figures.row.get(f"{fact.statistic}_ties")):
        return replace(fact, time=figures.row[f"{fact.statistic}_first"]), _tied(ties)
    selection = job.selection(series, figures.period, figures.span(job))
    stored = fact.value
    if (selection.scale, selection.offset) != (1, 0):
        for row in job.aggregate(replace(selection, scale=1.0, offset=0.0), (fact.statistic,)):
            stored = row[fact.statistic]
    tests = (*selection.where.tests, Test("=", stored))
    selection = replace(selection, where=replace(selection.where, tests=tests))
    rows = job.aggregate(selection, ("first_time",), tuple(labels))
    if not rows:  # a bucket whose edge lies in an hour that the clock skips or repeats
        return fact, []
    first = min(rows, key=lambda row: row["first_time"])
    details: list[Value] = [
        Message("scope.label", column=label.name, values=first[f"key{i}"])
        for i, label in enumerate(labels)
        if first[f"key{i}"] is not None
    ]
    details += _tied(sum(row["count"] for row in rows))
    return replace(fact, time=first["first_time"]), details


def _tied(count: int) -> list[Value]:
    return [Message("stat.ties", count=count)] if count > 1 else []
