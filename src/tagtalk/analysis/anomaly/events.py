"""What the detectors are given, and what they find."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Instants = NDArray[np.int64]
Kind = Literal["impossible", "frozen", "level_shift", "spike", "excursion", "pattern", "variance"]


@dataclass(frozen=True)
class Readings:
    """One series in time order. A long one comes in buckets, whose extremes keep the spikes."""

    times: Instants
    mean: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, times: Instants, values: Floats) -> "Readings":
        return cls(times, values, values, values)

    def __len__(self) -> int:
        return len(self.times)

    def where(self, keep: NDArray[np.bool_]) -> "Readings":
        return Readings(self.times[keep], self.mean[keep], self.low[keep], self.high[keep])


@dataclass(frozen=True, slots=True)
class Event:
    """Something unusual, from the reading at `start` to the one at `end`."""

    kind: Kind
    start: int
    end: int
    at: int  # when it was at its worst
    score: float  # 1 is just enough to be reported
    value: float  # the reading, the new level or the new spread
    usual: float  # what that would normally be
    lasting: bool = False  # a change that was still in force when the data ended


def runs_of(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and the stop of each stretch of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
