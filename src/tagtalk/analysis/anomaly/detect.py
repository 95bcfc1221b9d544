"""Run every detector on one series, and boil what they find down to a few ranked events."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tagtalk.analysis.anomaly import faults
from tagtalk.analysis.anomaly.departures import departures
from tagtalk.analysis.anomaly.events import Event, Instants, Readings
from tagtalk.analysis.anomaly.shape import Cycle, usual_shape
from tagtalk.analysis.anomaly.shifts import level_shifts
from tagtalk.analysis.anomaly.spread import variance_changes
from tagtalk.analysis.anomaly.stops import stops
from tagtalk.analysis.anomaly.yardstick import smallest_real_change
from tagtalk.domain.times import Span

FEWEST_READINGS = 30
DWARFED = 0.08  # beside an event that scores 20, one must score 20 ** 0.08 = 1.27 to be told
MARGINAL = 1.2  # a score


@dataclass(frozen=True)
class Findings:
    events: list[Event]  # the strongest first
    cycle: Cycle | None = None
    counter: bool = False  # judged by its rise from one reading to the next
    stops: list[Span] = field(default_factory=list)  # when it was switched off, and not judged


def detect(
    readings: Readings, wall: Instants, limits: faults.Limits = faults.UNLIMITED
) -> Findings:
    """`wall` holds the readings' times on the user's clock."""
    events, wrong = faults.impossible(readings, limits)
    readings, wall = readings.where(~wrong), wall[~wrong]
    if len(readings) < FEWEST_READINGS or _is_switch(readings):
        return Findings(events)
    counter = _is_counter(readings)
    if counter:
        readings, counted = _rises(readings)
        wall = wall[1:][counted]
    rests, off = stops(readings, wall)
    if np.sum(~off) < FEWEST_READINGS:
        rests, off = [], np.zeros_like(off)
    readings, wall = readings.where(~off), wall[~off]
    stuck, still = faults.frozen(readings)
    events += stuck
    readings, wall = readings.where(~still), wall[~still]
    if len(readings) < FEWEST_READINGS:
        return Findings(events, counter=counter, stops=rests)
    floor = smallest_real_change(readings.mean)
    shape = usual_shape(wall, readings.mean)
    level = readings.mean - shape.swing
    shifts = list(level_shifts(readings, shape, floor))
    edges = [t for e in shifts if e.kind == "level_shift" for t in (e.start, e.end + 1)]
    breaks = np.unique(np.searchsorted(readings.times, edges)).tolist()
    found = [
        *shifts,
        *variance_changes(readings, level, floor),
        *departures(readings, shape, floor, breaks),
    ]
    wander = float(np.ptp(np.quantile(level, [0.05, 0.95])))
    found = [event for event in found if not _is_negligible(event, wander)]
    step = int(np.median(np.diff(readings.times)))
    kept = _one_per_incident(found, step * max(len(readings) // 100, 3))
    least = min(max((event.score for event in kept), default=1) ** DWARFED, 1.5)
    events += [event for event in kept if event.score >= least]
    return Findings(sorted(events, key=lambda event: -event.score), shape.cycle, counter, rests)


def _is_negligible(event: Event, wander: float) -> bool:
    """In a very smooth series, a bump can be significant and still tiny by every other measure."""
    size = abs(event.value - event.usual)
    is_tiny = size < 0.2 * wander and size < 0.05 * abs(event.usual)
    # What only just passes, well within the everyday range, is how a wandering signal behaves.
    is_slight = event.score < MARGINAL and size < wander * 2 / 3
    return (is_tiny or is_slight) and event.kind in ("excursion", "pattern", "level_shift")


def _is_switch(readings: Readings) -> bool:
    """A tag that is only ever 0 or 1 has no unusual values."""
    return bool(np.isin([readings.low, readings.high], (0, 1)).all())


def _is_counter(readings: Readings) -> bool:
    rises = np.diff(readings.high)
    falls = (rises < 0) & ~_resets(readings)
    rising = np.count_nonzero(rises > 0)
    return bool(rising >= 20 and falls.sum() <= 0.005 * rising and np.sum(rises < 0) < rising / 10)


def _resets(readings: Readings) -> NDArray[np.bool_]:
    return np.asarray((readings.high[1:] < readings.high[:-1] / 2) & (readings.high[1:] >= 0))


def _rises(readings: Readings) -> tuple[Readings, NDArray[np.bool_]]:
    """A counter's rise per usual step, and which steps have one: a reset to zero has none."""
    elapsed = np.diff(readings.times)
    rises = np.diff(readings.high) * (np.median(elapsed) / elapsed)
    rises = np.round(rises, 11 - int(np.log10(np.abs(readings.high).max())))  # subtraction's dust
    counted = ~_resets(readings)
    return Readings.of(readings.times[1:], rises).where(counted), counted


def _one_per_incident(found: list[Event], gap: int) -> list[Event]:
    """Several detectors see the same incident. Keep the account that explains the most."""
    rank = {"level_shift": 0, "variance": 2}
    kept: list[Event] = []
    for event in sorted(found, key=lambda event: (rank.get(event.kind, 1), -event.score)):
        for place, other in enumerate(kept):
            if merged := _merged(other, event, gap):
                kept[place] = merged
                break
        else:
            kept.append(event)
    noisier = [event for event in kept if event.kind == "variance" and event.value > event.usual]
    return [event for event in kept if not any(_is_noise_of(wide, event) for wide in noisier)]


def _merged(kept: Event, event: Event, gap: int) -> Event | None:
    score = max(kept.score, event.score)
    if kept.kind == "level_shift":
        return replace(kept, score=score) if _is_part_of_shift(kept, event, gap) else None
    if event.kind == "variance":
        if kept.kind == "variance" or abs(event.start - kept.start) > gap:
            return None
        return None if _is_noise_of(event, kept) else kept
    if kept.kind == event.kind == "pattern":
        # A day that loses its shape is too low at noon and too high at night, but is one event.
        gap = max(gap, kept.end - kept.start, event.end - event.start)
    if event.start > kept.end + gap or event.end < kept.start - gap:
        return None
    if kept.kind == event.kind and kept.kind in ("spike", "pattern"):
        return replace(kept, start=min(kept.start, event.start), end=max(kept.end, event.end))
    alike = (event.value > event.usual) == (kept.value > kept.usual)
    covers = event.start <= kept.at <= event.end and event.end - event.start > kept.end - kept.start
    return replace(event, score=score) if alike and covers and event.score > 0.7 * score else kept


def _is_part_of_shift(shift: Event, event: Event, gap: int) -> bool:
    """The new level itself, or the way there or back, as another detector saw it."""
    size = (event.value - event.usual) / (shift.value - shift.usual)
    ends = [abs(a - b) for a in (event.start, event.end) for b in (shift.start, shift.end)]
    if event.kind == "variance":
        return ends[0] <= gap
    is_inside = shift.start <= event.at <= shift.end and event.kind != "spike"
    is_alike = (min(ends) <= gap and abs(size) < 2) or (is_inside and 0 < size < 2)
    return is_alike and event.kind != "level_shift"


def _is_noise_of(wide: Event, event: Event) -> bool:
    """A stretch of greater spread is full of readings that would be spikes anywhere else."""
    inside = wide.start <= event.at <= wide.end and event.kind != "variance"
    spreads = 2 if event.kind == "level_shift" else 5
    return inside and abs(event.value - event.usual) < spreads * wide.value
