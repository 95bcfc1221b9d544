"""The pandas behind the expected values, where it takes more than one call."""

import pandas as pd

HOUR, MINUTE, SECOND = (pd.Timedelta(1, unit) for unit in ("h", "min", "s"))


def step(s: pd.Series) -> pd.Timedelta:
    return s.index.to_series().diff().median()


def window(s: pd.Series, start: str, end: str) -> pd.Series:
    return s[(s.index >= start) & (s.index < end)]


def shift(s: pd.Series, start: str, end: str) -> pd.Series:
    """Readings between two clock times on any day, across midnight if need be."""
    return s.between_time(start, end, inclusive="left")


def weekdays(s: pd.Series) -> pd.Series:
    return s[s.index.day_of_week < 5]


def weekends(s: pd.Series) -> pd.Series:
    return s[s.index.day_of_week >= 5]


def daily(s: pd.Series, statistic: str) -> pd.Series:
    return s.groupby(s.index.normalize()).agg(statistic)


def monthly(s: pd.Series, statistic: str) -> pd.Series:
    return s.resample("MS").agg(statistic)


def by_hour(s: pd.Series, statistic: str) -> pd.Series:
    return s.groupby(s.index.hour).agg(statistic)


def by_weekday(s: pd.Series, statistic: str) -> pd.Series:
    return s.groupby(s.index.day_of_week).agg(statistic)


def each(series: dict[str, pd.Series], statistic: str, period: str | None = None) -> pd.Series:
    """One figure per named series, over a year, month or day if one is given."""
    return pd.Series({name: s[period:period].agg(statistic) for name, s in series.items()})


def time_spent(condition: pd.Series, unit: pd.Timedelta) -> float:
    return condition.sum() * step(condition) / unit


def runs(condition: pd.Series, unit: pd.Timedelta = HOUR) -> pd.Series:
    """The length of each unbroken stretch in which the condition holds, indexed by its start."""
    starts = condition & ~condition.shift(fill_value=False)
    samples = condition.groupby(starts.cumsum()).sum().drop(0, errors="ignore")
    return samples.set_axis(condition.index[starts]) * (step(condition) / unit)


def flat_runs(s: pd.Series, unit: pd.Timedelta = HOUR) -> pd.Series:
    """The length of each stretch of one repeated value, indexed by its start."""
    starts = s != s.shift()
    return s.groupby(starts.cumsum()).size().set_axis(s.index[starts]) * (step(s) / unit)


def gaps(s: pd.Series) -> pd.Series:
    """The time to the next reading wherever it is over a step, indexed by the last one before."""
    waits = s.index.to_series().diff().shift(-1)
    return waits[waits > step(s)]


def missing_samples(s: pd.Series) -> int:
    return round((gaps(s) / step(s) - 1).sum())


def repeated_times(s: pd.Series) -> pd.DatetimeIndex:
    return s.index[s.index.duplicated()]


def leaders(s: pd.Series, n: int = 1) -> pd.Series:
    """The n largest. A tie at the cut would leave a question with two answers, so it is refused."""
    ranked = s.dropna().sort_values(ascending=False)
    if ranked.iloc[n - 1] == ranked.iloc[n]:
        raise ValueError(f"A tie between {ranked.index[n - 1]} and {ranked.index[n]}")
    return ranked.iloc[:n]


def highest(s: pd.Series):
    return leaders(s).index[0]


def lowest(s: pd.Series):
    return highest(-s)


def to_celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) / 1.8


def to_fahrenheit(celsius: float) -> float:
    return celsius * 1.8 + 32
