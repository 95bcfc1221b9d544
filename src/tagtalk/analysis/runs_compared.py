"""Says the events of several series, periods or time groups: listed, ranked or compared."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from tagtalk.analysis import (
    comparison,
    event_words,
    group_charts,
    groups,
    passing,
    ranking,
    unused,
)
from tagtalk.analysis.entries import Entry, Figure, is_plain_list, split
from tagtalk.analysis.event_words import PICKS, duration, event, fact, ordered
from tagtalk.analysis.events import Events
from tagtalk.analysis.job import Job
from tagtalk.analysis.naming import Naming
from tagtalk.domain.request import TimeUnit
from tagtalk.domain.result import DataTable, Fact, Message, Result, Value

MOST_SAID = 8
_USUAL_MEASURE = {"cond": "duration", "gap": "samples", "flat": "longest", "dup": "count"}
_TOTALS = ("count", "duration", "samples")
_LENGTHS = ("duration", "longest", "shortest", "average")
_TIMES = ("first", "last")


def tell(job: Job, whole: list[Events], found: list[Events], result: Result) -> None:
    """`found` is `whole`, shared out among the time groups if there are any."""
    request, kind = job.request, job.request.run or "cond"
    if not any(map(len, whole)):
        result.lines.append(_none(job, whole))
        return
    is_timed = bool(groups.time_keys(request))
    asked: list[str] = [*event_words.extremes_asked(job, whole[0]), *request.measures]
    measure, *others = asked or [_USUAL_MEASURE[kind]]
    if measure in _TIMES and (request.having or request.across):
        result.warnings.append(unused.note("measures"))
        measure = "count"
    amounts = [(one, value) for one in found if (value := _amount(job, one, measure)) is not None]
    unit = event_words.time_unit(job, found[0], max(value for _, value in amounts))
    entries = [
        Entry(
            one.series,
            one.period,
            one.slots,
            said.value,
            partial(replace, said),
            partial(_text, job, one, said, measure, others),
        )
        for one, value in amounts
        for said in [_measured(job, one, measure, value, unit)]
    ]
    # What the events are of is part of the figure, so the scope does not repeat it.
    plain = job.amended(conditions=(), labels=()) if kind in ("cond", "gap") else job
    figure = _figure(job, whole[0], measure)
    if is_plain_list(request) and not is_timed and len(entries) > 2:
        entries.sort(
            key=lambda entry: entry.value, reverse=measure not in ("first", "min", "shortest")
        )
    if passing.compares_series(job, entries):
        told = entries = ranking.tell_tallies(plain, entries, figure, result)
    else:
        told = ranking.tell(plain, entries, figure, result, MOST_SAID)
    naming = Naming(plain, entries)
    if is_plain_list(request) and measure not in _TIMES and len(entries) == 2:
        result.lines += comparison.of_entries(naming, *entries)
    if (is_plain_list(request) or request.pooled) and measure in _TOTALS:
        total = _measured(job, whole[0], measure, sum(value for _, value in amounts), unit)
        line = Message("runs.total", value=replace(total, tag=None, labels=()))
        is_shared = kind in ("gap", "dup") and _may_coincide(whole)
        result.lines.append(Message("runs.shared") if is_shared else line)
    if measure not in _TIMES:
        rows = [[*naming.cells(entry), entry.value] for entry in told[: job.most_rows]]
        heading = entries[0].fact().unit or ("events" if measure == "count" else measure)
        result.tables.append(
            DataTable("runs", [*naming.headers(), heading], rows, len(told) > job.most_rows)
        )
        if request.view or job.illustrate:
            result.charts += group_charts.draw(plain, entries, figure, result)
    if not is_timed:
        result.tables.append(event_words.table(job, found))


def _may_coincide(whole: list[Events]) -> bool:
    """Tags of one logger lack or repeat the same rows, which a total would count for each."""
    affected = [one for one in whole if len(one)]
    loggers = split(affected, lambda one: (one.series.table.name, one.series.labels, one.period))
    for tags in (tags for tags in loggers if tags[1:]):
        if any(one.dropped for one in tags):
            return True
        spans = sorted(
            x for one in tags for x in zip(one.found.start, one.found.after, strict=True)
        )
        if any(later[0] < earlier[1] or later == earlier for earlier, later in pairwise(spans)):
            return True
    return False


def _subject(job: Job, first: Events, naming: Naming) -> Value:
    """What all the events are of."""
    if job.request.run != "cond":
        return naming.subject
    shared = tuple(pair for pair in first.series.labels if pair[0] not in naming.columns)
    if not (naming.tags_differ or naming.tables_differ or naming.columns):
        return event_words.subject(job, naming.series)
    labels = tuple(f for f in job.request.labels if f.column not in naming.columns)
    tests = event_words.tests(
        job.amended(labels=labels), replace(first.series, labels=shared), naming.tags
    )
    return Message("scope.series", tag=tests, owner=[v for _, v in shared]) if shared else tests


def _figure(job: Job, first: Events, measure: str) -> Figure:
    def figure(naming: Naming) -> Value:
        of = Message(
            f"runs.{job.request.run}.of",
            subject=_subject(job, first, naming),
            lasting=event_words.lasting(job),
        )
        return Message(f"runs.measure.{measure}", events=of)

    return figure


def _none(job: Job, found: list[Events]) -> Message:
    first, naming = found[0], Naming(job.amended(conditions=(), labels=()), found)
    return Message(
        f"runs.{job.request.run}.none",
        count=fact(job, first, "count", 0),
        subject=_subject(job, first, naming),
        scope=[*naming.scope, *event_words.lasting(job)],
    )


def _amount(job: Job, one: Events, measure: str) -> float | None:
    if measure == "count":
        return len(one)
    if measure in ("samples", "duration", "share"):
        return float(getattr(one.totals, measure))
    if not len(one):
        return None
    if measure == "average":
        return one.average_duration
    columns = {
        "max": one.found.high,
        "min": one.found.low,
        "first": one.found.start,
        "last": one.found.start,
    }
    return float(columns.get(measure, event_words.lengths(job, one))[ordered(job, one, measure)[0]])


def _measured(
    job: Job, one: Events, measure: str, value: float, unit: TimeUnit | None = None
) -> Fact:
    if measure in _LENGTHS:
        return duration(job, one, measure, value, unit)
    units = {"share": "%", "max": job.unit(one.series), "min": job.unit(one.series)}
    return fact(job, one, measure, value, units.get(measure))


def _text(job: Job, one: Events, said: Fact, measure: str, others: list[str]) -> Value:
    """The figure, followed by the other measures that were asked for and the usual ones."""
    usual = _TOTALS if not (one.slots or measure in PICKS or job.request.run == "dup") else ()
    details: list[Value] = []
    for other in dict.fromkeys([*others, *usual]):
        if other == measure or not len(one):
            continue
        if other in PICKS:
            text = event(job, one, int(ordered(job, one, other)[0]), other)
            details.append(Message("stat.named", stat=Message(f"runs.by.{other}"), value=text))
        else:
            amount = _measured(job, one, other, _amount(job, one, other) or 0)
            details.append(Message(f"runs.amount.{other}", count=amount))
    if measure in PICKS:
        return [event(job, one, int(ordered(job, one, measure)[0]), measure), *details]
    return Message("stat.value_at" if details else "stat.value", value=said, details=details)
