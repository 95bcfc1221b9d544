"""What the figures should be, worked out with pandas and none of the product's code."""

import operator

import numpy as np
import pandas as pd

_OPERATORS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
}
STATISTICS = {
    "mean": pd.Series.mean,
    "sum": pd.Series.sum,
    "min": pd.Series.min,
    "max": pd.Series.max,
    "count": len,
    "median": pd.Series.median,
    "std": pd.Series.std,
    "var": pd.Series.var,
    "rms": lambda x: np.sqrt((x**2).mean()),
    "peak": lambda x: x.abs().max(),
    "p2p": lambda x: x.max() - x.min(),
    "crest": lambda x: x.abs().max() / np.sqrt((x**2).mean()),
    "kurtosis": lambda x: (
        ((x - x.mean()) ** 4).mean() / x.var(ddof=0) ** 2 if x.nunique() > 1 else np.nan
    ),
    "p95": lambda x: x.quantile(0.95),
}


def passes(values, test):
    if test.op in _OPERATORS:
        return _OPERATORS[test.op](values, test.value) & values.notna()
    return (values.between(test.value, test.upper) == (test.op == "between")) & values.notna()


def in_dates(times, period):
    keep = pd.Series(True, times.index)
    if period.start:
        keep &= times >= period.start
    if period.end:
        keep &= times < period.end
    return keep


def in_period(times, period, zone):
    local, keep = times.dt.tz_convert(zone).dt, in_dates(times, period)
    if period.weekdays:
        keep &= local.day_of_week.isin(period.weekdays)
    if period.months:
        keep &= local.month.isin(period.months)
    minutes = local.hour * 60 + local.minute
    start, end = (c.hour * 60 + c.minute if c else 0 for c in (period.clock_from, period.clock_to))
    after, before = minutes >= start, minutes < (end or 1440)
    return keep & (after & before if start < (end or 1440) else after | before)


def holds(plant, rows, conditions=(), labels=(), **_):
    columns = {name: column for column, name in plant.names.items()}
    keep = pd.Series(True, rows.index)
    for test in conditions:
        keep &= passes(rows[columns.get(test.tag, "x")], test)
    for wanted in labels:
        keep &= rows[columns[wanted.column]].isin(wanted.values) != wanted.exclude
    return keep


def samples(plant, periods, **request):
    rows = plant.frame.dropna(subset="x")
    return rows[in_period(rows["time"], periods[0], plant.zone) & holds(plant, rows, **request)]


def group(times, by, zone):
    """A key per time that sorts as the groups do."""
    local = times.dt.tz_convert(zone)
    wall = local.dt.tz_localize(None)
    if by == "hour":  # an hour that the clock repeats is two groups
        offset = wall - times.dt.tz_localize(None)
        return times.groupby([wall.dt.floor("h"), offset]).transform("min")
    cycles = {
        "clockhour": wall.dt.hour,
        "weekday": wall.dt.day_of_week,
        "monthofyear": wall.dt.month,
    }
    return cycles[by] if by in cycles else wall.dt.to_period(by[0].upper())


def runs(rows, keep, within=None):
    """The stretches of consecutive rows that are kept, and that agree in `within`."""
    starts = keep != keep.shift()
    if within is not None:
        starts |= rows[within] != rows[within].shift()
    return [part for _, part in rows[keep].groupby(starts.cumsum()[keep])]


def missing(rows, step, first, last):
    """The times from first to last, one step apart, that the rows lack."""
    due = pd.Series(pd.date_range(first, last, freq=pd.Timedelta(step), unit="ns"))
    return due[~due.isin(rows["time"])]
