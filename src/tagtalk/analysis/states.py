"""Says what state something was in, where an average would only hint at it."""

from collections.abc import Sequence
from dataclasses import replace

from tagtalk.analysis.defaults import has_fractions
from tagtalk.analysis.figure_words import said
from tagtalk.analysis.figures import Figures
from tagtalk.analysis.job import Job
from tagtalk.domain.result import Message, Result, Value

_OVERVIEW = {"mean", "min", "max"}  # what is given of a tag when no statistic is named


def is_asked_of_a_flag(job: Job, figures: Figures, statistics: Sequence[str]) -> bool:
    table, tag = figures.series.table, figures.series.tag
    if set(statistics) - {"last"} != _OVERVIEW or figures.parts or not (tag and tag.is_state):
        return False
    return len(tag.states) == 2 or not (tag.states or has_fractions(job, table, tag))


def of_flag(job: Job, figures: Figures, statistics: Sequence[str], result: Result) -> list[Message]:
    series, mean = figures.series, figures.fact(job, "mean")
    assert series.tag
    off, on = series.tag.states or ("0", "1")
    about: dict[str, Value] = {"subject": job.name(series)}
    lines = []
    if "last" in statistics:
        lines.append(Message("state.latest", value=said(job, figures, "last", result), **about))
    about["scope"] = job.scope(series, figures.period)
    share = replace(mean, statistic="share", unit="%", value=100 * mean.value)
    if mean.value in (0, 1):
        state, share = on if mean.value else off, replace(share, value=100)
        return [*lines, Message("state.always", state=state, share=share, **about)]
    return [*lines, Message("state.partly", state=on, other=off, share=share, **about)]


def of_label(
    job: Job, found: Sequence[Figures], statistics: Sequence[str], lines: list[Message]
) -> list[Message]:
    """The answer's lines. If a label that was grouped by had just one value, that comes first."""
    request, only = job.request, found[0]
    column, series = request.by_label, only.series
    is_narrowed = request.conditions or request.labels or only.period.when or request.having
    if found[1:] or only.slots or is_narrowed or column not in dict(series.labels):
        return lines
    if column in dict(series.splitting_labels):
        return lines
    about: dict[str, Value] = {"column": column, "state": dict(series.labels)[column]}
    about["subject"] = job.subject(replace(series, labels=series.splitting_labels))
    if only.count == 1 and list(statistics) == ["mean"]:
        [row] = job.aggregate(job.selection(series, only.period), ("first_time",))
        value = replace(only.fact(job, "mean"), statistic="value", time=row["first_time"])
        return [
            Message("state.at", time=job.moment(row["first_time"], series), value=value, **about)
        ]
    return [Message("state.only", scope=job.scope(series, only.period), **about), *lines]
