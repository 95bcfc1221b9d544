"""Finds where a condition comes to hold, among the samples that are new since the last look."""

import json
from dataclasses import dataclass, replace

from pydantic import BaseModel

from tagtalk.analysis import sampling, stretches
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.times import SECOND, Span, nominal


class Place(BaseModel):
    """How far one series has been read."""

    time: int
    since: int | None = None  # if the condition holds there, when it came to
    is_told: bool = False


class Watch(BaseModel):
    start: int  # where a series that turns up later is read from
    places: dict[str, Place] = {}
    failure: str | None = None  # that the user has been told of, and need not be again


@dataclass(frozen=True)
class Crossing:
    series: Series
    start: int
    end: int | None  # its last sample; None while it lasts
    low: float
    high: float


def begin(job: Job, now: int) -> tuple[Watch, list[Crossing]]:
    """A watch from the end of the data, and the series that are past the limit already."""
    first = min(Series(table, None).extent.start for table in job.tags)
    latest = _latest(job, Span(first, _horizon(job, now)))
    places = {_key(series): Place(time=time - 1) for series, time in latest.items()}
    watch = Watch(start=max(latest.values(), default=first - 1), places=places)
    return advance(job.amended(lasting=None), watch, now)


def advance(job: Job, watch: Watch, now: int) -> tuple[Watch, list[Crossing]]:
    """Every new sample is read, so a crossing that is over by now is found as well."""
    places, found = dict(watch.places), []
    oldest = min([watch.start, *(place.time for place in places.values())])
    for series, last in _latest(job, Span(oldest + 1, _horizon(job, now))).items():
        place = places.get(_key(series)) or Place(time=watch.start)
        if last > place.time:
            places[_key(series)], new = _read_on(job, series, place, last)
            found += new
    # No series lags behind the slowest that is known, or else it would be read from long ago.
    start = max(watch.start, min((place.time for place in places.values()), default=watch.start))
    return Watch(start=start, places=places), sorted(found, key=lambda one: one.start)


def _horizon(job: Job, now: int) -> int:
    """A database may have newer rows than its catalog knows, and a logger's clock may be ahead."""
    return max(now + 3600 * SECOND, *(Series(table, None).extent.end for table in job.tags))


def _key(series: Series) -> str:
    return json.dumps([series.table.name, series.tag_name, series.labels], ensure_ascii=False)


def _latest(job: Job, span: Span) -> dict[Series, int]:
    found = {}
    for table, tags in job.tags.items():
        labels = splitting(table)
        own = tuple(f for f in job.request.labels if table.labels_by_name[f.column] in labels)
        selection = Selection(table, tags, span, job.zone, Filter(own))
        for row in job.aggregate(selection, ("last_time",), tuple(labels)):
            pairs = tuple((label.name, row[f"key{i}"]) for i, label in enumerate(labels))
            if None not in dict(pairs).values():
                found[Series(table, table.tags_by_name[row["tag"]], pairs)] = row["last_time"]
    return found


def _read_on(job: Job, series: Series, place: Place, last: int) -> tuple[Place, list[Crossing]]:
    selection = sampling.marked(job, series, job.period, Span(place.time + 1, last + 1))
    seen = stretches.survey(sampling.batches(job, selection), series.step or SECOND, ("cond",))
    if seen is None:
        return place, []
    runs, least = seen.found["cond"], nominal(job.request.lasting) if job.request.lasting else 0
    reached, found = Place(time=seen.last), []
    for at in range(len(runs)):
        start, end = int(runs.start[at]), int(runs.last[at])
        goes_on = at == 0 and start == seen.first and place.since is not None
        start = place.since if goes_on and place.since is not None else start
        crossing = Crossing(series, start, end, float(runs.low[at]), float(runs.high[at]))
        is_long_enough = end - start >= least
        was_told = goes_on and place.is_told
        if at == len(runs) - 1 and end == seen.last:
            crossing = replace(crossing, end=None)
            reached = Place(time=seen.last, since=start, is_told=is_long_enough or was_told)
        if is_long_enough and not was_told:
            found.append(crossing)
    return reached, found
