"""Samples as they are: listed, or the highest and lowest few, or drawn."""

from dataclasses import replace

from tagtalk.analysis import quality, trend
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.ranking import MOST_LISTED
from tagtalk.domain.result import MOST_ROWS, Cell, DataTable, Message, Result, Value
from tagtalk.domain.times import DAY, Span, to_instant

Reading = tuple[Series, int, float]


def run(job: Job) -> Result:
    request = job.request
    result = Result()
    if request.top or request.bottom:
        _extremes(job, result)
    elif request.view or not _list(job, result):
        _overview(job, result)
    if request.view or (job.illustrate and (result.rows or 0) > 1):
        result.charts += trend.draw(job, result)
    return result


def _list(job: Job, result: Result) -> bool:
    """List the samples, if they are few enough to fit a table."""
    every = job.series()
    found: list[Reading] = []
    if len(every) > MOST_ROWS // 10:
        return False
    for series in every:
        for period in job.periods:
            for times, values in job.samples(series, period):
                if len(found) + len(times) > MOST_ROWS:
                    return False
                found += [
                    (series, t, v) for t, v in zip(times.tolist(), values.tolist(), strict=True)
                ]
    found = found or _in_force(job, every, result)
    if not found:
        raise job.no_data(every[0])
    result.rows = len(found)
    if len(found) == 1:
        series, time, _ = found[0]
        value = _said(job, found[0])
        line = Message(
            "readings.one", subject=job.name(series), time=job.moment(time, series), value=value
        )
        result.lines.append(line)
        return True
    if len(found) <= MOST_LISTED:
        result.lines.append(
            Message("readings.heading", count=len(found), scope=job.scope(found[0][0]))
        )
        result.lines += [_item(job, reading) for reading in found]
    else:
        _overview(job, result)
    result.tables.append(_table(job, found))
    return True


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
    for end, wanted, sign in (("highest", job.request.top, -1), ("lowest", job.request.bottom, 1)):
        best: list[Reading] = []
        for series in every if wanted else ():
            for times, values in job.samples(series):
                picks = np.argsort(sign * values, kind="stable")[: min(wanted or 0, MOST_ROWS)]
                best += [(series, int(times[i]), float(values[i])) for i in picks]
                best.sort(key=lambda reading: (sign * reading[2], reading[1]))
                del best[min(wanted or 0, MOST_ROWS) :]
        if wanted and not best:
            raise job.no_data(every[0])
        if best:
            scope = job.scope(every[0])
            result.lines.append(
                Message(
                    "readings.extremes", count=len(best), end=Message(f"rank.{end}"), scope=scope
                )
            )
            result.lines += [_item(job, reading) for reading in best[:MOST_LISTED]]
            result.tables.append(_table(job, best))


def _overview(job: Job, result: Result) -> None:
    """The range and mean of each tag: what a chart shows, in figures."""
    measures = ("min", "mean", "max")
    every = job.series()
    if len(every) > trend.MOST_SERIES:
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
                    subject=job.name(series),
                    scope=scope,
                    count=row["count"],
                    **facts,
                )
                result.lines.append(line)
                result.rows += row["count"]
                shown.append((series, period))
    if not shown:
        raise job.no_data(every[0])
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
    rows: list[list[Cell]] = [
        [Message("verbatim", text=job.name(series)), job.moment(time, series), value]
        for series, time, value in readings
    ]
    return DataTable("readings", ["tag", "time", "value"], rows)
