"""Samples as they are: listed, or the highest and lowest few, or drawn."""

from dataclasses import replace
from itertools import groupby

from tagtalk.analysis import figures, quality, trend
from tagtalk.analysis.entries import MOST_LISTED, more
from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.domain.result import MOST_ROWS, Cell, DataTable, Message, Result, Value
from tagtalk.domain.times import DAY, Span, to_instant

Reading = tuple[Series, int, float]


def run(job: Job) -> Result:
    request = job.request
    result = Result()
    if request.top or request.bottom:
        for period in job.periods:
            _extremes(job.amended(periods=(period,)), result)
        if not result.lines:
            raise job.no_data(job.first_series)
    elif request.view or not _list(job, result):
        _overview(job, result)
    if request.view or (job.illustrate and (result.rows or 0) > 1):
        result.charts += trend.draw(job, result)
    return result


def _list(job: Job, result: Result) -> bool:
    """List the samples, or as many as a table holds, unless there are too many series."""
    every = job.series(compared=True)
    if len(every) > MOST_ROWS // 10:
        return False
    found = _first(job, every, job.most_rows + 1)
    if len(found) > job.most_rows:
        _overview(job, result)
        result.tables.append(replace(_table(job, found[:-1]), truncated=True))
        return True
    found = found or _in_force(job, every, result)
    if not found:
        raise job.no_data(every[0])
    result.rows = len(found)
    if len(found) == 1:
        series, time, _ = found[0]
        value = _said(job, found[0])
        line = Message(
            "readings.one", subject=job.subject(series), time=job.moment(time, series), value=value
        )
        result.lines.append(line)
        return True
    if len(found) <= MOST_LISTED:
        scope = job.scope(found[0][0], ALL_TIME if job.periods[1:] else None)
        result.lines.append(Message("readings.heading", count=len(found), scope=scope))
        result.lines += [_item(job, reading) for reading in found]
    else:
        _overview(job, result)
    result.tables.append(_table(job, found))
    return True


def _first(job: Job, every: list[Series], most: int) -> list[Reading]:
    found: list[Reading] = []
    for series in every:
        for period in job.periods:
            for times, values in job.samples(series, period):
                room = most - len(found)
                pairs = zip(times[:room].tolist(), values[:room].tolist(), strict=True)
                found += [(series, time, value) for time, value in pairs]
                if len(found) == most:
                    return found
    return found


def _in_force(job: Job, every: list[Series], result: Result) -> list[Reading]:
    """For a moment between two samples, the one before it."""
    period = job.period
    if not (period.start and period.end) or job.request.conditions:
        return []
    start, end = to_instant(period.start, job.zone), to_instant(period.end, job.zone)
    found = []
    for series in every:
        if series.step and end - start < min(series.step + 1, DAY):
            before = job.selection(series, span=Span(start - series.step, start))
            rows = job.aggregate(before, ("last", "last_time"))
            found += [(series, row["last_time"], row["last"]) for row in rows]
    result.warnings += [Message("readings.earlier")] * bool(found)
    return found


def _extremes(job: Job, result: Result) -> None:
    import numpy as np

    every = job.series()
    for end, asked, sign in (("highest", job.request.top, -1), ("lowest", job.request.bottom, 1)):
        wanted = min(asked or 0, MOST_ROWS)
        best: list[Reading] = []
        for series in _contenders(job, every, wanted, sign):
            for times, values in job.samples(series):
                picks = np.argsort(sign * values, kind="stable")[:wanted]
                best += [(series, int(times[i]), float(values[i])) for i in picks]
                best.sort(key=lambda reading: (sign * reading[2], reading[1]))
                del best[wanted:]
        if best:
            scope, word = job.scope(every[0]), Message(f"rank.{end}")
            result.lines.append(
                Message("readings.extremes", count=len(best), end=word, scope=scope)
            )
            result.lines += [_item(job, reading) for reading in best[:MOST_LISTED]]
            result.lines += more(len(best), MOST_LISTED)
            result.tables.append(_table(job, best))


def _contenders(job: Job, every: list[Series], wanted: int, sign: int) -> list[Series]:
    """The series whose own extremes are among the `wanted` furthest. No other need be read."""
    if not wanted or len(every) <= max(wanted, MOST_LISTED):
        return every if wanted else []
    extreme = "max" if sign < 0 else "min"
    found = figures.compute(job, [extreme], by_series=True)
    found.sort(key=lambda one: sign * one.row[extreme])
    return [one.series for one in found[:wanted]]


def _overview(job: Job, result: Result) -> None:
    """The range and mean of each tag: what a chart shows, in figures."""
    measures = ("min", "mean", "max")
    every = job.series(compared=True)
    if len(every) > MOST_LISTED // 2:
        every = list(dict.fromkeys(replace(series, labels=()) for series in every))
    result.rows, shown = 0, []
    for series in every[: MOST_LISTED // 2]:
        for period in job.periods:
            for row in job.aggregate(job.selection(series, period), measures):
                details = {"rows": row["count"], "period": job.span(series, period)}
                facts = {name: job.fact(series, name, row[name], **details) for name in measures}
                scope = job.scope(series, period)
                line = Message(
                    "readings.overview",
                    subject=job.subject(series),
                    scope=scope,
                    count=row["count"],
                    **facts,
                )
                result.lines.append(line)
                result.rows += row["count"]
                shown.append((series, period))
    if not shown:
        raise job.no_data(every[0])
    if len(every) > MOST_LISTED // 2:
        result.warnings.append(Message("list.only_first", shown=MOST_LISTED // 2, count=len(every)))
    quality.warn(job, shown, (), result)


def _said(job: Job, reading: Reading) -> Value:
    series, time, value = reading
    fact = job.fact(series, "value", value, time=time, rows=1)
    states = series.tag.states if series.tag else ()
    details = [states[int(value)]] if value in range(len(states)) else []
    return Message("stat.value_at" if details else "stat.value", value=fact, details=details)


def _item(job: Job, reading: Reading) -> Message:
    series, time, _ = reading
    name = [job.moment(time, series), job.name(series)]
    return Message("item", name=name, text=_said(job, reading))


def _table(job: Job, readings: list[Reading]) -> DataTable:
    rows: list[list[Cell]] = []
    for series, some in groupby(readings, key=lambda reading: reading[0]):
        name = Message("verbatim", text=job.name(series))
        rows += [[name, job.moment(time, series), value] for _, time, value in some]
    return DataTable("readings", ["tag", "time", "value"], rows)
