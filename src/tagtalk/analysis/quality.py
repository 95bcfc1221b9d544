"""Warns, unasked, when gaps, duplicates or a frozen sensor bear on a figure."""

from collections.abc import Iterator, Sequence

from tagtalk.analysis.job import Job, Series
from tagtalk.domain.request import Period
from tagtalk.domain.result import Message, Result
from tagtalk.domain.times import Span, to_instant

MOST_SERIES = 4
MOST_WARNINGS = 3
NOTABLE_SHARE = 0.01


def warn(
    job: Job, about: Sequence[tuple[Series, Period]], statistics: Sequence[str], result: Result
) -> None:
    about = list(dict.fromkeys(about))
    if len(about) > MOST_SERIES or (statistics and set(statistics) <= {"first", "last"}):
        return
    from tagtalk.analysis import faults  # it needs numpy, which a catalog's answers do not wait for

    notes: list[Message] = []
    for series, period in about:
        for note in (
            *_part_period(job, series, period),
            *faults.of(job, series, period, statistics),
        ):
            notes += [note] * (note not in notes)
    result.warnings += notes[:MOST_WARNINGS]


def _part_period(job: Job, series: Series, period: Period) -> Iterator[Message]:
    if not (period.start and period.end and series.tag and series.tag.is_periodic):
        return
    asked = Span(to_instant(period.start, job.zone), to_instant(period.end, job.zone))
    covered, step = job.span(series, period), series.step or 0
    uncovered = (covered.start - asked.start) + (asked.end - covered.end)
    if uncovered <= 2 * step or uncovered < NOTABLE_SHARE * (asked.end - asked.start):
        return
    if covered.start > asked.start + step:
        yield Message("quality.starts_late", period=asked, time=job.moment(covered.start, series))
    else:
        yield Message("quality.ends_early", period=asked, time=job.moment(covered.end - 1, series))
