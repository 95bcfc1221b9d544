"""Whether a tag is rising or falling, going by its averages over equal stretches of time."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from tagtalk.analysis import groups, phrases, totals, unused
from tagtalk.analysis.conversions import rounded
from tagtalk.analysis.figures import ADDITIVE, unit_of
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.request import Period
from tagtalk.domain.result import Fact, Message, Result
from tagtalk.domain.times import Span

MOST_JUDGED = 6
MOST_BUCKETS, FEWEST_BUCKETS = 60, 5
LEAST_TAU = 0.5  # three in four pairs of averages go the same way
LEAST_Z = 1.96  # the Mann-Kendall test, at 5%
_OF_THE_LEVEL = ("raw", "mean", "first", "last", "change")
_OF_EACH_BUCKET = ("sum", "count", "min", "max", "std", "rms")


def verdicts(job: Job, result: Result) -> list[Message]:
    every = job.series(compared=True)
    statistic = next((name for name in job.request.stats if name not in _OF_THE_LEVEL), "mean")
    is_too_many = len(every) * len(job.periods) > MOST_JUDGED
    can_judge = not is_too_many and all(series.tag for series in every)
    if can_judge and statistic == "sum":
        if any(totals.is_counter(job, series) for series in every):
            statistic = "increase"
        elif any(totals.is_rate(job, series) for series in every):
            statistic = "mean"
    if not can_judge or statistic not in ("mean", *_OF_EACH_BUCKET):
        result.warnings.append(unused.note("trend"))
        return []
    return [_verdict(job, series, period, statistic) for series in every for period in job.periods]


def _verdict(job: Job, series: Series, period: Period, statistic: str) -> Message:
    selection = job.selection(series, period)
    length = groups.round_length(selection.span, MOST_BUCKETS)
    rows = job.aggregate(selection, (statistic, "first_time", "last_time"), (length,))
    # The buckets at the ends may be partial, and so have smaller totals.
    rows = rows[1:-1] if statistic in ADDITIVE else rows
    rows = [row for row in rows if row[statistic] is not None]
    subject, scope = job.subject(series), job.scope(series, period)
    if len(rows) < FEWEST_BUCKETS:
        return Message("tendency.too_short", subject=subject, scope=scope)
    early, late = (
        _mean(job, series, statistic, x) for x in (rows[: len(rows) // 2], rows[len(rows) // 2 :])
    )
    way = _way([rounded(row[statistic]) for row in rows], late.value - early.value)
    halves = Message(
        "tendency.halves" if statistic == "mean" else "tendency.halves_of",
        stat=phrases.statistic(statistic),
        noun=groups.noun(length),
        early=early,
        late=late,
        time=groups.Slot(length, rows[len(rows) // 2]["key0"]).name,
    )
    return Message(f"tendency.{way}", subject=subject, scope=scope, halves=halves)


def _mean(job: Job, series: Series, statistic: str, rows: Sequence[dict[str, Any]]) -> Fact:
    count = sum(row["count"] for row in rows)
    weights = [row["count"] for row in rows] if statistic == "mean" else None
    mean = fmean([row[statistic] for row in rows], weights)
    period = Span(rows[0]["first_time"], rows[-1]["last_time"] + 1)
    name = "mean" if statistic == "mean" else f"mean of {statistic}"
    return job.fact(
        series, name, mean, unit=unit_of(job, series, statistic), period=period, rows=count
    )


def _way(means: Sequence[float], change: float) -> str:
    """By ranks, so that one spike or stop makes no trend. The halves must not say otherwise."""
    count = len(means)
    score = sum((b > a) - (b < a) for a, b in combinations(means, 2))
    tau = score / math.comb(count, 2)
    z = (abs(score) - 1) / math.sqrt(count * (count - 1) * (2 * count + 5) / 18)
    if abs(tau) < LEAST_TAU or z < LEAST_Z or score * change <= 0:
        return "none"
    return "rising" if score > 0 else "falling"
