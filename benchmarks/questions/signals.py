"""Repeatable raw material for believable sensor data."""

import numpy as np
import pandas as pd


class Signals:
    """Makes series on one regular clock, from `start` up to but excluding `end`."""

    def __init__(self, name: str, start: str, end: str, step: str, zone: str, state: int) -> None:
        self.times = pd.date_range(start, end, freq=step, tz=zone, inclusive="left", name=name)
        self.random = np.random.default_rng(state)

    def series(self, values) -> pd.Series:
        return pd.Series(values, index=self.times)

    def noise(self, size: float) -> pd.Series:
        return self.series(self.random.normal(0, size, len(self.times)))

    def drift(self, size: float, memory: int) -> pd.Series:
        """A wander with standard deviation `size` that forgets over about `memory` samples."""
        lead = 5 * memory
        shocks = pd.Series(self.random.normal(size=lead + len(self.times)))
        wander = shocks.ewm(alpha=1 / memory).mean().to_numpy()[lead:]
        return self.series(size * (wander - wander.mean()) / wander.std())

    def daily(self, peak_hour: float) -> pd.Series:
        hour = self.times.hour + self.times.minute / 60
        return self.series(np.cos(2 * np.pi * (hour - peak_hour) / 24))

    def yearly(self, peak_day: int) -> pd.Series:
        return self.series(np.cos(2 * np.pi * (self.times.day_of_year - peak_day) / 365))

    def weekend(self) -> pd.Series:
        return self.series(self.times.day_of_week >= 5)

    def during(self, start: str, end: str) -> pd.Series:
        return self.series((self.times >= start) & (self.times < end))

    def chance(self, probability) -> pd.Series:
        return self.series(self.random.random(len(self.times)) < probability)

    def episodes(self, count: int, shortest: int, longest: int) -> pd.Series:
        """Zero, but for `count` separate stretches at a height between 0.6 and 1."""
        values, slot = np.zeros(len(self.times)), len(self.times) // count
        for n in range(count):
            start = n * slot + self.random.integers(1, slot - longest)
            length = self.random.integers(shortest, longest + 1)
            values[start : start + length] = self.random.uniform(0.6, 1)
        return self.series(values)

    def batches(self, labels: list[str], length: int) -> pd.Series:
        """A label that is drawn afresh every `length` samples."""
        drawn = self.random.choice(labels, len(self.times) // length + 1)
        return self.series(drawn.repeat(length)[: len(self.times)])


def freeze(values: pd.Series, when: pd.Series) -> pd.Series:
    """Hold the first value of a stretch throughout it, as a stuck sensor does."""
    return values.mask(when, values[when].iloc[0])


def repeat(rows: pd.Series | pd.DataFrame, when: pd.Series) -> pd.Series | pd.DataFrame:
    """Log some rows twice, as a collector does when it resends its buffer."""
    return pd.concat([rows, rows[when]]).sort_index(kind="stable")
