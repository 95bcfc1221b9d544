"""What a reader of statistics must also hear: what is missing from them, and what was assumed."""

from collections.abc import Iterator, Sequence

from tagtalk.analysis import conversions, phrases, quality, unused
from tagtalk.analysis.entries import Entry, is_ranked, split
from tagtalk.analysis.figures import ADDITIVE, Figures
from tagtalk.analysis.job import Job, Series, each_once, splitting
from tagtalk.analysis.naming import Named
from tagtalk.domain import calendar
from tagtalk.domain.request import Period
from tagtalk.domain.result import Message, Result, Value

STALE_STEPS = 2
_TRUE_OF_STATES = ("count", "share", "first", "last")


def add(
    job: Job,
    found: list[Figures],
    entries: list[Entry],
    told: list[Entry],
    statistics: Sequence[str],
    result: Result,
) -> None:
    result.warnings += _without_data(job, found)
    if statistics[0] in ADDITIVE and entries and entries[0].slots:
        result.warnings += _part_buckets(job, told if is_ranked(job.request) else entries)
        result.warnings += _empty_buckets(job, entries)
    if "last" in statistics and len(found) > 1 and not found[0].slots:
        result.warnings += _stale(job, found)
    if set(statistics) - set(_TRUE_OF_STATES):
        result.warnings += _coded_states(told or entries)
    result.assumptions += _pooled_labels(job, found[0])
    is_in_a_totals_unit = conversions.is_total_of(job.unit(found[0].series), job.request.unit)
    if is_in_a_totals_unit and "integral" not in statistics:
        result.warnings.append(unused.note("unit"))
    about = _subjects(found)
    if len(about) > quality.MOST_SERIES:  # too many to read, so check those that were picked out
        picked = set(_subjects(told))
        about = [pair for pair in about if pair in picked]
    quality.warn(job, about, statistics, result)


def _subjects(items: Sequence[Named]) -> list[tuple[Series, Period]]:
    """Thousands of buckets may share the same two objects, which are slow to hash."""
    return list(
        dict.fromkeys({(id(x.series), id(x.period)): (x.series, x.period) for x in items}.values())
    )


def _without_data(job: Job, found: list[Figures]) -> Iterator[Message]:
    """Whatever was named for a comparison and has no data is said, never just left out."""
    request, first = job.request, found[0].series
    periods = each_once(figures.period for figures in found)
    missing: list[Value] = [job.period_name(first, p) for p in job.periods if p not in periods]
    seen: set[str] = set()
    for series in each_once(figures.series for figures in found):
        tag = series.tag.name if series.tag else ""
        seen |= {
            tag,
            series.table.name,
            f"{series.table.name}.{tag}",
            *dict(series.labels).values(),
        }
    compared = [f for f in request.labels if f.column in dict(first.labels) and not f.exclude]
    named = [*request.tags, *(table.name for table in job.tags if request.tables)]
    named += [value for wanted in compared for value in wanted.values]
    missing += [name for name in named if name not in seen]
    if missing:
        extent = first.extent
        ends = {"first": job.moment(extent.start, first), "last": job.moment(extent.end - 1, first)}
        yield Message("no_data.some", names=phrases.some(missing), **ends)


def _part_buckets(job: Job, entries: list[Entry]) -> Iterator[Message]:
    """A total over half a month is small for no reason that the user cares about."""
    timed = sorted(
        (e for e in entries if e.slots and e.slots[0].buckets), key=lambda e: e.slots[0].value
    )
    names: list[Value] = []
    for entry in (*timed[:1], *timed[-1:]):
        slot, step = entry.slots[0], entry.series.step or 0
        whole, covered = slot.span(job.zone), job.span(entry.series, entry.period)
        is_part = whole and (covered.start - step >= whole.start or covered.end + step < whole.end)
        if is_part and slot.name not in names:
            names.append(slot.name)
    if names:
        yield Message("quality.part_bucket", names=names)


def _empty_buckets(job: Job, entries: list[Entry]) -> Iterator[Message]:
    """They are not zeros, so they are in no average and no ranking from the bottom."""
    request = job.request
    line = split(entries, lambda entry: (entry.series, entry.period))[0]
    if (request.across or request.bottom) and not calendar.is_recurring(line[0].period):
        spans = [entry.slots[0].span(job.zone) for entry in line]
        starts = {span.start for span in spans if span}
        if sum(span.end not in starts for span in set(spans) if span) > 1:
            yield Message("quality.empty_buckets")


def _stale(job: Job, found: list[Figures]) -> Iterator[Message]:
    """Among many latest values, those that are much older than the rest."""
    for alike in split(found, lambda figures: (figures.series.table, figures.period)):
        latest = max(figures.row["last_time"] for figures in alike)
        stale = [
            job.name(series)
            for series, time in ((figures.series, figures.row["last_time"]) for figures in alike)
            if series.step and latest - time > STALE_STEPS * series.step
        ]
        if stale:
            time = job.moment(latest, alike[0].series)
            yield Message("quality.stale", names=phrases.some(stale, 3), time=time)


def _coded_states(entries: list[Entry]) -> Iterator[Message]:
    """Of two states the average is the share of the second. Of more, it means nothing."""
    every = each_once(entry.series for entry in entries)
    names = [series.tag_name for series in every if series.tag and len(series.tag.states) > 2]
    if names:
        yield Message("quality.coded", names=phrases.some(list(dict.fromkeys(names)), 3))


def _pooled_labels(job: Job, first: Figures) -> Iterator[Message]:
    named = {*dict(first.series.labels), *(wanted.column for wanted in job.request.labels)}
    for label in splitting(first.series.table):
        if label.distinct > 1 and label.name not in named:
            yield Message("assume.pooled", column=label.name, count=label.distinct)
