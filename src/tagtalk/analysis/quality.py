"""Warns, unasked, when gaps, duplicates or a frozen sensor bear on a figure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tagtalk.analysis.job import Job, Series
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import Period
from tagtalk.domain.result import Duration, Message, Result
from tagtalk.domain.times import Span, to_instant

if TYPE_CHECKING:
    from tagtalk.analysis.stretches import Flags, Survey, Times, Values

MOST_SERIES = 4
MOST_SAMPLES = 2_000_000  # beyond this, only the count of samples is checked
NOTABLE_SHARE = 0.01
FEWEST_FROZEN = 10
_ADDITIVE = frozenset({"sum", "count", "integral"})


def batches(job: Job, selection: Selection) -> "Iterator[tuple[Times, Values, Flags]]":
    import numpy as np

    for batch in job.reader.scan(selection):
        times = batch["time"].to_numpy()
        values = batch["value0"].to_numpy() if selection.tags else np.zeros(len(times))
        holds = np.ones(len(times), np.bool_)
        if selection.marked:
            holds = batch["marked"].to_numpy(zero_copy_only=False)
        yield times, values, holds


def unfiltered(job: Job, series: Series, period: Period) -> Selection:
    """Every sample of the series between the period's dates."""
    selection = job.selection(series, period)
    own = tuple(f for f in selection.where.labels if f.column in dict(series.labels))
    return replace(selection, where=Filter(own))


def warn(
    job: Job, about: Sequence[tuple[Series, Period]], statistics: Sequence[str], result: Result
) -> None:
    about = list(dict.fromkeys(about))
    if len(about) > MOST_SERIES or (statistics and set(statistics) <= {"first", "last"}):
        return
    notes: list[Message] = []
    for series, period in about:
        notes += _part_period(job, series, period)
        splitting = {label.name for label in series.table.labels if label.splits_series}
        if splitting == set(dict(series.labels)) and series.tag and series.step:
            notes += _faults(job, series, period, bool(_ADDITIVE & set(statistics)))
    result.warnings += list({repr(note): note for note in notes}.values())[:MOST_SERIES]


def _part_period(job: Job, series: Series, period: Period) -> list[Message]:
    if not (period.start and period.end and series.tag and series.tag.is_periodic):
        return []
    asked = Span(to_instant(period.start, job.zone), to_instant(period.end, job.zone))
    covered, step = job.span(series, period), series.step or 0
    uncovered = (covered.start - asked.start) + (asked.end - covered.end)
    if uncovered <= 2 * step or uncovered < NOTABLE_SHARE * (asked.end - asked.start):
        return []
    first, last = job.moment(covered.start, series), job.moment(covered.end - 1, series)
    if covered.start > asked.start + step:
        return [Message("quality.starts_late", period=asked, time=first)]
    return [Message("quality.ends_early", period=asked, time=last)]


def _faults(job: Job, series: Series, period: Period, is_additive: bool) -> list[Message]:
    from tagtalk.analysis import stretches

    selection, step = unfiltered(job, series, period), series.step or 1
    span, name = selection.span, job.name(series)
    expected = (span.end - span.start) // step
    is_periodic = bool(series.tag and series.tag.is_periodic)
    if min(expected, series.tag.count if series.tag else 0) > MOST_SAMPLES:
        count = sum(row["count"] for row in job.aggregate(selection, ()))
        share = 1 - count / expected
        is_short = is_periodic and share >= NOTABLE_SHARE
        return [Message("quality.short", subject=name, share=round(100 * share, 1))] * is_short
    seen = stretches.survey(batches(job, selection), step, ("flat", "dup"))
    if seen is None:
        return []
    notes = []
    gaps = stretches.with_edge_gaps(seen, span.start, span.end, step)
    missing = int(gaps.samples.sum())
    share = missing / (missing + seen.samples)
    if is_periodic and seen.is_regular and missing and (share >= NOTABLE_SHARE or is_additive):
        longest = int(gaps.samples.argmax())
        if gaps.samples[longest] > 2 or share >= 10 * NOTABLE_SHARE or is_additive:
            notes.append(
                Message(
                    "quality.gaps",
                    subject=name,
                    count=missing,
                    share=float(f"{100 * share:.2g}"),
                    start=job.moment(int(gaps.start[longest]), series),
                    end=job.moment(int(gaps.after[longest]), series),
                )
            )
    twice = seen.found["dup"]
    if is_periodic and len(twice) and (is_additive or len(twice) >= NOTABLE_SHARE * seen.samples):
        first = job.moment(int(twice.start[0]), series)
        notes.append(Message("quality.duplicates", subject=name, count=len(twice), time=first))
    return notes + _frozen(job, series, seen)


def _frozen(job: Job, series: Series, seen: "Survey") -> list[Message]:
    """A value that stays put although this signal otherwise keeps moving. Zero is just "off"."""
    flat = seen.found["flat"]
    flat = flat.where(flat.low != 0)
    if not series.tag or series.tag.is_state or not len(flat):
        return []
    longest = int(flat.samples.argmax())
    length = int(flat.samples[longest])
    others = seen.samples - int(
        seen.found["flat"].samples[seen.found["flat"].samples >= FEWEST_FROZEN].sum()
    )
    keeps_moving = seen.changes >= 0.7 * others and series.tag.minimum != series.tag.maximum
    if length < max(FEWEST_FROZEN, NOTABLE_SHARE * seen.samples) or not keeps_moving:
        return []
    message = Message(
        "quality.frozen",
        subject=job.name(series),
        value=job.fact(series, "value", float(flat.low[longest]), rows=length),
        length=Duration(int(flat.last[longest] - flat.start[longest]) + (series.step or 0)),
        time=job.moment(int(flat.start[longest]), series),
    )
    return [message]
