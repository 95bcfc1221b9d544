"""Looks in the samples behind a figure for gaps, duplicates and frozen values worth a warning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tagtalk.analysis import gaps, sampling, stretches
from tagtalk.analysis.figures import ADDITIVE
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.analysis.quality import NOTABLE_SHARE
from tagtalk.analysis.stretches import Flags, Stretches, Survey
from tagtalk.domain import calendar, units
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import Period
from tagtalk.domain.result import Duration, Message
from tagtalk.domain.summaries import KnowsFlaws
from tagtalk.domain.times import DAY

MOST_SAMPLES = 2_000_000  # beyond this, only the count of samples is checked
MOST_SAMPLES_FETCHED = 50_000  # the same, from a server
FEWEST_FROZEN = 10
_AMOUNTS = ("won", "time", "mass", "volume", "energy")
MOVING_SHARE = 0.7  # a signal keeps moving if this many of its samples differ from the one before


def of(job: Job, series: Series, period: Period, statistics: Sequence[str]) -> Iterator[Message]:
    if not (series.tag and series.step):
        return
    step, count = series.step, series.tag.count
    series = replace(series, labels=series.splitting_labels)
    selection, is_additive = _marked(job, series, period), bool(set(statistics) & set(ADDITIVE))
    span = selection.span
    if len(series.labels) < len(splitting(series.table)):
        yield from _of_fleet(job, series, period, selection, is_additive)
    elif min((span.end - span.start) // step, count) > _most_samples(series):
        yield from _by_count(job, series, selection)
    elif _is_known_sound(job, series, period, is_additive):
        return
    elif seen := _survey(job, series, selection):
        if seen.is_regular:
            yield from _gaps(job, series, period, selection, seen, is_additive)
            yield from _duplicates(job, series, seen, is_additive)
        elif "mean" in statistics and _is_held_for_long(job, series, seen):
            yield Message("quality.uneven", subject=job.name(series))
        yield from _frozen(job, series, selection, seen)


def _is_held_for_long(job: Job, series: Series, seen: Survey) -> bool:
    """A level or a state holds until the next sample, and the amount of a sale does not."""
    if seen.found["gap"].samples.sum() < 10 * NOTABLE_SHARE * seen.samples:
        return False  # its times only jitter
    unit = units.unit_named(job.unit(series))
    is_a_level = unit and unit.dimension not in _AMOUNTS
    return bool(is_a_level or (series.tag and series.tag.is_state))


def _most_samples(series: Series) -> int:
    return MOST_SAMPLES_FETCHED if isinstance(series.table, DatabaseTable) else MOST_SAMPLES


def _marked(job: Job, series: Series, period: Period) -> Selection:
    selection = sampling.marked(job, series, period, job.span(series, period))
    return replace(selection, marked=Filter(calendar=period))


def _is_known_sound(job: Job, series: Series, period: Period, is_additive: bool) -> bool:
    """Whether the source's summaries rule out each warning, so that no sample need be read."""
    selection = _marked(job, series, period)
    span, step = selection.span, series.step or 1
    flaws = job.reader.flaws(selection) if isinstance(job.reader, KnowsFlaws) else None
    if flaws is None or step >= DAY:
        return False

    def is_sound(samples: int, first: int, last: int, spare: int = 0) -> bool:
        at_ends = max(0, first - span.start) // step + max(0, span.end - 1 - last) // step
        worst, notable = (
            max(flaws.missing + at_ends + spare, flaws.doubled),
            NOTABLE_SHARE * samples,
        )
        can_freeze = _can_move(series) and flaws.frozen >= max(FEWEST_FROZEN, notable)
        return not can_freeze and (worst == 0 or (worst < notable and not is_additive))

    # Where the span cuts a block, a sample that is only late can count as one more missing.
    cuts = (flaws.first < span.start) + (flaws.last >= span.end)
    if not calendar.is_recurring(period) and is_sound(flaws.inside, flaws.first, flaws.last, cuts):
        return True
    exact = job.aggregate(selection, ("marked", "first_time", "last_time"))
    return all(is_sound(row["marked"], row["first_time"], row["last_time"]) for row in exact)


def _can_move(series: Series) -> bool:
    tag = series.tag
    return bool(tag and not tag.is_state and tag.minimum != tag.maximum)


def _survey(job: Job, series: Series, selection: Selection) -> Survey | None:
    seen = stretches.survey(sampling.batches(job, selection), series.step or 1, ("flat", "dup"))
    if not (seen and seen.passed):
        return None
    return replace(seen, is_regular=sampling.is_regular(job, series, selection.span, seen))


def _of_fleet(
    job: Job, series: Series, period: Period, selection: Selection, is_additive: bool
) -> Iterator[Message]:
    """Of stations taken together: those that have less data than the fullest, and its own gaps."""
    labels = tuple(splitting(series.table))
    rows = job.aggregate(selection, ("marked",), labels)
    members = {
        tuple((label.name, row[f"key{i}"]) for i, label in enumerate(labels)): row["marked"]
        for row in rows
    }
    members = {pairs: n for pairs, n in members.items() if None not in dict(pairs).values()}
    if not members:
        return
    fullest, emptiest = (
        replace(series, labels=pick(members, key=members.__getitem__)) for pick in (max, min)
    )
    most = members[fullest.labels]
    own = replace(sampling.marked(job, fullest, period, selection.span), marked=selection.marked)
    seen = _survey(job, fullest, own) if most <= _most_samples(series) else None
    if not (seen and seen.is_regular):
        return
    yield from _gaps(job, fullest, period, own, seen, is_additive)
    lacking = most * len(members) - sum(members.values())
    share = lacking / (most * len(members))
    if share >= NOTABLE_SHARE or (lacking and is_additive):
        yield Message(
            "quality.uneven_series",
            count=sum(count < most for count in members.values()),
            total=len(members),
            share=_percent(share),
            subject=job.name(emptiest),
        )


def _percent(share: float) -> float:
    return float(f"{100 * share:.2g}")


def _by_count(job: Job, series: Series, selection: Selection) -> Iterator[Message]:
    span, step = selection.span, series.step or 1
    count = sum(row["count"] for row in job.aggregate(selection, ()))
    if count > (1 - NOTABLE_SHARE) * ((span.end - span.start) // step):
        return  # which spares a look at the tag's whole history for the hours that it keeps
    hours = gaps.logging_hours(job, series, selection)
    due = sum(w.end - w.start for w in calendar.windows(span, hours, job.zone)) // step
    share = 1 - count / max(1, due)
    if series.tag and series.tag.is_periodic and share >= NOTABLE_SHARE:
        yield Message("quality.short", subject=job.name(series), share=_percent(share))


def _gaps(
    job: Job, series: Series, period: Period, selection: Selection, seen: Survey, is_additive: bool
) -> Iterator[Message]:
    span, step = selection.span, series.step or 1
    found = gaps.find(job, series, span, seen)
    if not len(found):
        return
    hours = gaps.logging_hours(job, series, selection)
    asked = calendar.windows(span, period, job.zone)
    due = [part for window in asked for part in calendar.windows(window, hours, job.zone)]
    found = gaps.within(gaps.unexpected(job, found, step, span, hours), step, due)
    if not len(found):
        return
    missing, longest = int(found.samples.sum()), int(found.samples.argmax())
    share = missing / (missing + seen.passed)
    # A skipped sample here and there hardly moves an average, but every one lowers a total.
    least = NOTABLE_SHARE if found.samples[longest] > 2 else 10 * NOTABLE_SHARE
    if is_additive or share >= least:
        yield Message(
            "quality.gaps",
            subject=job.name(series),
            count=missing,
            share=_percent(share),
            start=job.moment(int(found.start[longest]), series),
            end=job.moment(int(found.after[longest]), series),
        )


def _duplicates(job: Job, series: Series, seen: Survey, is_additive: bool) -> Iterator[Message]:
    twice = seen.found["dup"]
    if len(twice) and (is_additive or len(twice) >= NOTABLE_SHARE * seen.passed):
        first = job.moment(int(twice.start[0]), series)
        yield Message("quality.duplicates", subject=job.name(series), count=len(twice), time=first)


def _frozen(job: Job, series: Series, selection: Selection, seen: Survey) -> Iterator[Message]:
    """A value that stays put although this signal otherwise keeps moving. Zero is just "off"."""
    flat = seen.found["flat"]
    moving = seen.passed - int(flat.samples[flat.samples >= FEWEST_FROZEN].sum())
    flat = flat.where(
        (flat.low != 0) & (flat.samples >= max(FEWEST_FROZEN, NOTABLE_SHARE * seen.passed))
    )
    if not (_can_move(series) and len(flat) and seen.changes >= MOVING_SHARE * moving):
        return
    flat = flat.where(~_is_at_rest(job, selection, flat))
    if len(flat):
        longest = int(flat.samples.argmax())
        yield Message(
            "quality.frozen",
            subject=job.subject(series),
            value=job.fact(
                series, "value", float(flat.low[longest]), rows=int(flat.samples[longest])
            ),
            length=Duration(int(flat.last[longest] - flat.start[longest]) + (series.step or 0)),
            time=job.moment(int(flat.start[longest]), series),
        )


def _is_at_rest(job: Job, selection: Selection, flat: Stretches) -> Flags:
    """A stopped pump's pressure stays at its lowest, far below where it runs."""
    [row] = job.aggregate(replace(selection, marked=None), ("min", "sum"))
    lowest = np.isclose(flat.low, row["min"]) & (flat.low > 0)
    resting = int(flat.samples[lowest].sum())
    running = (row["sum"] - resting * row["min"]) / max(1, row["count"] - resting)
    is_at_rest: Flags = lowest & (row["min"] < running / 2)
    return is_at_rest
