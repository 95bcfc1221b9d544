"""The `runs` operation: excursions, gaps, frozen values and duplicated times."""

from dataclasses import replace
from itertools import product

import numpy as np

from tagtalk.analysis import (
    event_groups,
    event_words,
    events,
    groups,
    quality,
    runs_compared,
    trend,
)
from tagtalk.analysis.entries import MOST_LISTED, is_ranked, more
from tagtalk.analysis.event_words import PICKS, duration, event, fact, ordered
from tagtalk.analysis.events import Events
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import calendar
from tagtalk.domain.request import LabelFilter, Period
from tagtalk.domain.result import CannotAnswer, Duration, Message, Result, Value
from tagtalk.domain.times import Span

MOST_SERIES = 500
MOST_SHADED = 200
FEW = 5  # this many events are listed without being asked for


def run(job: Job) -> Result:
    request, every, keys = job.request, _series(job), groups.time_keys(job.request)
    if len(every) > MOST_SERIES:
        raise CannotAnswer("clarify", Message("runs.too_many", most=MOST_SERIES))
    for period in job.periods:
        span = job.whole_span(period)
        groups.refuse_too_many(keys, span, len(every), most=event_groups.MOST_GROUPS)
    is_alone = len(every) * len(job.periods) == 1 and not (keys or request.having or request.across)
    sought: dict[tuple[Series, Period], Events | None] = {}
    parts: list[Events] = []
    room = job.most_rows  # in the table of events
    for pair in product(every, job.periods):
        sought[pair] = one = events.find(job, *pair)
        if one is not None and not is_alone:  # all the events of all series would not fit in memory
            spread = event_groups.spread(job, one) if keys else []
            parts += [event_words.notable(job, part, 0) for part in spread]
            sought[pair], room = event_words.notable(job, one, room), max(0, room - len(one))
    found = [one for one in sought.values() if one is not None]
    if not found:
        raise job.no_data(every[0])
    result = Result(rows=sum(one.observed for one in found))
    if len(found) == 1 and not (keys or request.having or request.across):
        only = found[0]
        whole = events.find(job, only.series, only.period) if only.dropped else None
        _tell(job, only if whole is None else whole, result)
    else:
        runs_compared.tell(job, found, parts or found, result)
        affected = [one for one in found if len(one)]
        if len(affected) == 1 and not (keys or set(request.measures) & set(PICKS)):
            longest = int(ordered(job, affected[0], "longest")[0])
            result.lines.append(Message("runs.longest", text=event(job, affected[0], longest)))
    if request.run == "gap" and len(found) == 1:
        result.lines += _empty_cells(job, found[0])
    if len(sought) <= MOST_LISTED:
        lacking = [job.no_data(*pair) for pair, one in sought.items() if one is None]
        result.warnings += [reason.result.lines[0] for reason in lacking[:2]]
    if request.run != "dup" and found[0].series.step:
        key = "runs.by_step" if found[0].is_regular else "runs.by_hold"
        result.assumptions.append(Message(key, step=Duration(found[0].series.step)))
    if request.run == "cond":
        quality.warn(job, [(one.series, one.period) for one in found], ("count",), result)
    if not result.charts and (request.view or job.illustrate) and len(found) == 1:
        _draw(job, found[0], result)
    return result


def _series(job: Job) -> list[Series]:
    """Gaps and duplicates with no tag named are those of a wide table's rows."""
    request = job.request
    every = job.series(compared=request.run != "gap")
    tests_values = request.run != "gap" and not all(c.tag for c in request.conditions)
    needs_values = request.run == "flat" or tests_values
    if request.tags or "tag" in request.by or needs_values:
        return every
    rows = [s if s.table.is_long or len(s.table.tags) == 1 else replace(s, tag=None) for s in every]
    return list(dict.fromkeys(rows))


def _tell(job: Job, one: Events, result: Result) -> None:
    request = job.request
    result.lines.append(_summary(job, one))
    if not len(one):
        return
    extremes = event_words.extremes_asked(job, one)
    picks = [pick for pick in (*extremes, *request.measures) if pick in PICKS]
    if is_ranked(request):
        shown = _ranked(job, one, result)
    elif not picks and len(one) <= FEW and request.run != "flat":
        shown = list(range(len(one)))
        result.lines += [Message("runs.item", text=event(job, one, index)) for index in shown]
    else:
        picks = picks or (["first", "last"] if request.run == "dup" else ["longest"])
        shown = [int(ordered(job, one, pick)[0]) for pick in picks]
        for pick, index in zip(picks, shown, strict=True):
            result.lines.append(Message(f"runs.{pick}", text=event(job, one, index, pick)))
    if "average" in request.measures:
        mean = duration(job, one, "average", one.average_duration)
        result.lines.append(Message("runs.average", duration=mean))
    result.focus = _then(job, one, shown)
    result.tables.append(event_words.table(job, [one]))


def _then(job: Job, one: Events, shown: list[int]) -> Span:
    """What "then" means next: when the first or last began, or how long another lasted."""
    start, last = int(one.found.start[shown[0]]), int(one.found.last[shown[0]])
    day = calendar.day_of(start, job.zone)
    if len(shown) > 1 or job.request.run != "cond":
        return day
    is_a_moment = {"first", "last"} & set(job.request.measures) or last >= day.end
    return Span(start, (start if is_a_moment else last) + 1)


def _empty_cells(job: Job, one: Events) -> list[Message]:
    """A sample is missing because its cell is empty, or because there is no row at all."""
    series = one.series
    if series.table.is_long or series.tag is None or series.tag.count == series.table.rows:
        return []
    rows = replace(series, tag=None)
    selection = job.selection(rows, one.period)
    counts = [job.aggregate(replace(selection, tags=tags), ()) for tags in ((), (series.tag,))]
    every, filled = (sum(row["count"] for row in found) for found in counts)
    empty = fact(job, one, "empty cells", every - filled)
    return [Message("runs.gap.empty", count=empty)] * (0 < every - filled != one.totals.samples)


def _summary(job: Job, one: Events) -> Message:
    kind, totals = job.request.run, one.totals
    said: dict[str, Value] = {
        "subject": event_words.subject(job, one.series),
        "scope": event_words.scope(job, one.series, one.period),
        "count": fact(job, one, "count", len(one)),
    }
    if not len(one):
        return Message(f"runs.{kind}.none", **said)
    if kind in ("cond", "gap"):
        key = "runs.gap.missing" if kind == "gap" else "runs.amount.samples"
        said["counted"] = Message(key, count=fact(job, one, "samples", totals.samples))
    if kind == "dup":
        said["samples"] = fact(job, one, "samples", totals.samples)
        said["extra"] = fact(job, one, "extra", totals.samples - len(one))
    else:
        said["duration"] = duration(job, one, "duration", totals.duration)
        said["share"] = fact(job, one, "share", totals.share, "%")
    leads_with_time = kind == "cond" and job.request.measures[:1] in (("duration",), ("share",))
    return Message(f"runs.{kind}.{'time' if leads_with_time else 'summary'}", **said)


def _ranked(job: Job, one: Events, result: Result) -> list[int]:
    """By peak if one is asked for, by time for "the first three", and else by length."""
    request, shown = job.request, []
    asked = [*event_words.extremes_asked(job, one), *request.measures]
    order = next((pick for pick in asked if pick in ("max", "min", "first", "last")), None)
    for wanted, by_length in ((request.top, "longest"), (request.bottom, "shortest")):
        if wanted:
            pick = order or by_length
            places = ordered(job, one, pick)[:wanted].tolist()
            result.lines.append(Message("runs.order", order=Message(f"runs.by.{pick}")))
            result.lines += [
                Message("runs.place", place=place, text=event(job, one, index, pick))
                for place, index in enumerate(places[:MOST_LISTED], 1)
            ]
            result.lines += more(len(places), MOST_LISTED)
            shown += places
    return shown


def _draw(job: Job, one: Events, result: Result) -> None:
    series, found, request = one.series, one.found, job.request
    if series.tag is None:
        return
    is_whole_steps = one.is_regular and request.run != "gap"
    ends = found.last + (series.step or 0) if is_whole_steps else found.after
    longest = np.sort(np.argsort(-one.durations)[:MOST_SHADED])
    shaded = tuple(Span(int(found.start[i]), int(ends[i])) for i in longest)
    selection = job.selection(series, one.period)
    tests = [job.test(condition, series) for condition in request.conditions]
    own = [test for test in tests if test.tag in (None, series.tag) and test.op != "="]
    stored = [at for test in own for at in (test.value, test.upper) if at is not None]
    plain = job.amended(
        tables=(series.table.name,),
        tags=(series.tag.name,),
        labels=tuple(LabelFilter(column=c, values=(v,)) for c, v in series.splitting_labels),
        periods=(one.period.model_copy(update={"when": None}),),
        conditions=(),
        limit_lines=(
            *request.limit_lines,
            *(at * selection.scale + selection.offset for at in stored),
        ),
        view="line",
    )
    result.charts += trend.draw(plain, result, shaded)
