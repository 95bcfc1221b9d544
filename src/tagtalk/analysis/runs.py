"""The `runs` operation: excursions, gaps, frozen values and duplicated times."""

from dataclasses import replace
from functools import partial

import numpy as np

from tagtalk.analysis import events, group_charts, groups, phrases, quality, ranking, trend
from tagtalk.analysis.events import Events
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.naming import Naming
from tagtalk.analysis.ranking import MOST_LISTED, Entry
from tagtalk.domain import calendar
from tagtalk.domain.request import Measure
from tagtalk.domain.result import (
    MOST_ROWS,
    CannotAnswer,
    Cell,
    DataTable,
    Duration,
    Fact,
    Message,
    Result,
    Value,
)
from tagtalk.domain.times import DAY, HOUR, MINUTE, NOMINAL, Span

MOST_SERIES = 500
MOST_SHADED = 200
FEW = 5  # this many events are listed without being asked for
_SINGLE: tuple[Measure, ...] = ("first", "last", "longest", "shortest")


def run(job: Job) -> Result:
    request = job.request
    every = _series(job)
    if len(every) > MOST_SERIES:
        raise CannotAnswer("clarify", Message("runs.too_many", most=MOST_SERIES))
    found = [e for series in every for p in job.periods if (e := events.find(job, series, p))]
    if not found:
        raise job.no_data(every[0])
    result = Result(rows=sum(one.observed for one in found))
    if len(found) == 1 and not groups.time_keys(request):
        _tell_one(job, found[0], result)
    else:
        _tell_several(job, found, result)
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
    every, request = job.series(), job.request
    is_about_rows = request.run in ("gap", "dup") or all(c.tag for c in request.conditions)
    if request.tags or "tag" in request.by or request.run == "flat" or not is_about_rows:
        return every
    rows = [s if s.table.is_long or len(s.table.tags) == 1 else replace(s, tag=None) for s in every]
    return list(dict.fromkeys(rows))


def _subject(job: Job, series: Series) -> Value:
    if job.request.run != "cond":
        return job.name(series)
    states = [f for f in job.request.labels if f.column not in dict(series.labels)]
    tests = [*job.conditions(series), *map(phrases.label, states)]
    owner = [value for _, value in series.labels]
    if series.tag and job.name(replace(series, labels=())) != series.tag_name:
        owner.insert(0, series.table.name)
    return Message("scope.series", tag=tests, owner=owner) if owner else tests


def _length(job: Job, one: Events, statistic: str, length: float, like: float = 0) -> Fact:
    """A duration in the unit asked for, or else in one that suits a duration `like` this."""
    size, step = like or length, one.series.step or 0
    suitable = "hour" if size >= 2 * HOUR else "minute" if size >= 2 * MINUTE else "second"
    unit = job.request.time_unit or ("day" if step >= DAY - HOUR else suitable)
    return _fact(job, one, statistic, length / NOMINAL[unit], unit)  # type: ignore[index]


def _fact(job: Job, one: Events, statistic: str, value: float, unit: str | None = None) -> Fact:
    return job.fact(
        one.series,
        f"{job.request.run} {statistic}",
        value,
        unit=unit,
        period=job.span(one.series, one.period),
        rows=one.observed,
        query=one.query,
    )


def _tell_one(job: Job, one: Events, result: Result) -> None:
    request, kind, count = job.request, job.request.run, len(one.found)
    scope = phrases.period(one.period, job.zone) or [Message("scope.all")]
    if request.lasting:
        lasting = Duration(
            round(request.lasting.count * NOMINAL[request.lasting.unit]), request.lasting.unit
        )
        scope.append(Message("runs.lasting", length=lasting))
    about: dict[str, Value] = {"subject": _subject(job, one.series), "scope": scope}
    if not count:
        result.lines.append(
            Message(f"runs.{kind}.none", count=_fact(job, one, "count", 0), **about)
        )
        return
    samples = int(one.found.samples.sum())
    whole = one.observed + samples * (kind == "gap")
    summary = Message(
        f"runs.{kind}.summary",
        count=_fact(job, one, "count", count),
        duration=_length(job, one, "duration", int(one.durations.sum())),
        samples=_fact(job, one, "samples", samples),
        extra=_fact(job, one, "extra", samples - count) if kind == "dup" else None,
        share=_fact(job, one, "share", 100 * samples / whole, "%"),
        **about,
    )
    singles = [measure for measure in request.measures if measure in _SINGLE]
    wanted = request.top or request.bottom
    if wanted or (not singles and count <= FEW and kind != "flat"):
        order = np.argsort(-one.durations if request.top else one.durations, kind="stable")
        picks = order[: min(wanted, MOST_LISTED)].tolist() if wanted else list(range(count))
        result.lines += [summary, *(Message("runs.item", text=_event(job, one, i)) for i in picks)]
    else:
        defaults: list[Measure] = ["first", "last"] if kind == "dup" else ["longest"]
        picks = [_pick(one, measure) for measure in singles or defaults]
        lines = [
            Message(f"runs.{measure}", text=_event(job, one, pick))
            for measure, pick in zip(singles or defaults, picks, strict=True)
        ]
        result.lines += [summary, *lines]
    if "average" in request.measures:
        mean = _length(job, one, "average", float(one.durations.mean()))
        result.lines.append(Message("runs.average", duration=mean))
    start = int(one.start[picks[0]])
    result.focus = Span(*calendar.edges(Span(start, start + 1), "day", job.zone)[:2])
    result.tables.append(_table(job, [one]))


def _pick(one: Events, measure: Measure) -> int:
    if measure in ("first", "last"):
        return 0 if measure == "first" else len(one.found) - 1
    return int(one.durations.argmax() if measure == "longest" else one.durations.argmin())


def _extreme(job: Job, one: Events, index: int) -> tuple[str, float] | None:
    """How far the excursion went: its lowest value if the test is "below", else its highest."""
    tag, conditions = one.series.tag, job.request.conditions
    if job.request.run == "flat":
        return "value", float(one.found.low[index])
    own = [c for c in conditions if tag and c.tag in (None, tag.name)]
    if job.request.run != "cond" or not own or not tag or tag.is_state or own[0].op in ("=", "!="):
        return None
    low, high = float(one.found.low[index]), float(one.found.high[index])
    is_low = own[0].op in ("<", "<=") or (own[0].op == "outside" and low < own[0].value)
    return ("min", low) if is_low else ("max", high)


def _event(job: Job, one: Events, index: int) -> Message:
    kind, series, found = job.request.run, one.series, one.found
    start, last = int(found.start[index]), int(found.last[index])
    length = last - start if kind == "gap" else int(one.durations[index])
    details: list[Value] = []
    if extreme := _extreme(job, one, index):
        fact = job.fact(series, *extreme, period=Span(start, last + 1), query=one.query)
        details.append(Message(f"runs.{extreme[0]}", value=fact))
    return Message(
        f"runs.{kind}.event",
        start=job.moment(start, series),
        end=job.moment(last, series),
        duration=replace(_length(job, one, "event", length), time=start),
        samples=replace(_fact(job, one, "event samples", int(found.samples[index])), time=start),
        details=Message("runs.details", details=details) if details else None,
    )


def _tell_several(job: Job, found: list[Events], result: Result) -> None:
    request = job.request
    keys = groups.time_keys(request)
    default: Measure = "duration" if request.run == "cond" else "count"
    default = {"gap": "samples", "flat": "longest"}.get(request.run or "", default)  # type: ignore[assignment]
    measure = next(iter(request.measures), default)
    if keys and measure not in ("count", "samples", "duration"):
        raise CannotAnswer("clarify", Message("runs.not_by_time"))
    amounts: list[tuple[Events, tuple[Slot, ...], float]] = []
    for one in found:
        if keys:
            spread = events.by_slot(job, one, keys[0], measure)
            amounts += [(one, (slot,), value) for slot, value in spread.items()]
        elif (value := _amount(job, one, measure)) is not None:
            amounts.append((one, (), value))
    if not any(len(one.found) for one in found):
        naming = Naming(job, found)
        subject = (
            _subject(job, replace(found[0].series, labels=()))
            if request.run == "cond"
            else naming.subject
        )
        none = _fact(job, found[0], "count", 0)
        result.lines.append(
            Message(f"runs.{request.run}.none", count=none, subject=subject, scope=naming.scope)
        )
        return
    largest = max(value for _, _, value in amounts)
    entries = [
        Entry(
            one.series,
            one.period,
            slots,
            fact.value,
            partial(replace, fact),
            partial(_entry_text, job, one, measure, fact, bool(slots)),
        )
        for one, slots, value in amounts
        for fact in [_measured(job, one, measure, value, largest)]
    ]
    is_plain_list = not (request.top or request.bottom or request.having or request.across)
    if is_plain_list and not keys and len(entries) > 2:
        entries.sort(key=lambda entry: entry.value, reverse=measure != "first")
    what = Message(f"runs.{request.run}.measure", measure=Message(f"runs.measure.{measure}"))
    told = ranking.tell(job, entries, what, result)
    naming = Naming(job, entries)
    if is_plain_list and measure in ("count", "samples", "duration"):
        if len(entries) == 2:
            result.lines += ranking.compare(naming, *entries)
        total = _measured(job, found[0], measure, sum(value for _, _, value in amounts), largest)
        result.lines.append(Message("runs.total", value=replace(total, tag=None, labels=())))
    if measure not in ("first", "last"):
        rows = [[*naming.cells(entry), entry.value] for entry in told[:MOST_ROWS]]
        columns = [*naming.headers(), entries[0].fact().unit or "events"]
        result.tables.append(DataTable("runs", columns, rows, truncated=len(told) > MOST_ROWS))
        if request.view or job.illustrate:
            result.charts += group_charts.draw(job, entries, what)
    if not keys:
        result.tables.append(_table(job, found))


def _amount(job: Job, one: Events, measure: Measure) -> float | None:
    samples = int(one.found.samples.sum())
    totals = {
        "count": len(one.found),
        "samples": samples,
        "duration": int(one.durations.sum()),
        "share": 100 * samples / (one.observed + samples * (job.request.run == "gap")),
    }
    if measure in totals:
        return totals[measure]
    if not len(one.found):
        return None
    if measure == "average":
        return float(one.durations.mean())
    pick = _pick(one, measure)
    if measure in ("first", "last"):
        return int(one.start[pick])
    is_gap = job.request.run == "gap"
    return int((one.found.last - one.found.start if is_gap else one.durations)[pick])


def _measured(job: Job, one: Events, measure: Measure, value: float, largest: float) -> Fact:
    if measure in ("duration", "longest", "shortest", "average"):
        return _length(job, one, measure, value, like=largest)
    return _fact(job, one, measure, value, "%" if measure == "share" else None)


def _entry_text(job: Job, one: Events, measure: Measure, fact: Fact, is_slot: bool) -> Value:
    if measure in _SINGLE:
        return _event(job, one, _pick(one, measure))
    if is_slot or not len(one.found):
        return Message("stat.value", value=fact)
    others = [
        Message(
            f"runs.amount.{other}",
            count=_measured(job, one, other, _amount(job, one, other) or 0, 0),
        )
        for other in ("count", "duration", "samples")
        if other != measure and job.request.run != "dup"
    ]
    return Message("stat.value_at" if others else "stat.value", value=fact, details=others)


def _table(job: Job, found: list[Events]) -> DataTable:
    rows: list[list[Cell]] = []
    for one in found:
        for i in range(min(len(one.found), MOST_ROWS - len(rows))):
            start, last = int(one.found.start[i]), int(one.found.last[i])
            length = last - start if job.request.run == "gap" else int(one.durations[i])
            extreme = _extreme(job, one, i)
            rows.append(
                [
                    Message("verbatim", text=job.name(one.series)),
                    job.moment(start, one.series),
                    job.moment(last, one.series),
                    Duration(length),
                    int(one.found.samples[i]),
                    extreme[1] if extreme else None,
                ]
            )
    width = 6 if any(row[5] is not None for row in rows) else 5
    columns = ["tag", "start", "end", "duration", "samples", "extreme"][:width]
    total = sum(len(one.found) for one in found)
    return DataTable("events", columns, [row[:width] for row in rows], truncated=total > len(rows))


def _draw(job: Job, one: Events, result: Result) -> None:
    if one.series.tag is None:
        return
    longest = np.sort(np.argsort(-one.durations)[:MOST_SHADED])
    shaded = tuple(Span(int(one.start[i]), int(one.end[i])) for i in longest)
    own = [c for c in job.request.conditions if c.tag in (None, one.series.tag.name) and not c.unit]
    limits = [at for c in own if c.op != "=" for at in (c.value, c.upper) if at is not None]
    pinned = tuple(f for f in job.request.labels if f.column in dict(one.series.labels))
    plain = job.amended(conditions=(), labels=pinned, limit_lines=tuple(limits), view="line")
    result.charts += trend.draw(plain, result, shaded)
