"""Harsh acceleration, braking and turning, by thresholds in m/s² that do not depend on the data."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.stretches import Times, Values
from tagtalk.domain import units
from tagtalk.domain.catalog import Tag
from tagtalk.domain.times import SECOND, Span

Kind = Literal["acceleration", "braking", "turning"]
Stream = Iterable[tuple[Times, Values]]

GRAVITY = 9.80665
THRESHOLDS: dict[Kind, float] = {"acceleration": 3.0, "braking": 3.5, "turning": 4.0}  # m/s²
SMOOTHING = SECOND // 2  # a pothole shakes an accelerometer hard, but for less than this
SAME_EVENT = 2 * SECOND  # samples past a threshold that are no further apart make one event
LONGEST_STEP = 3 * SECOND  # a harsh manoeuvre can be over between samples further apart
MOVING = 1.0  # m/s
_CHUNK = 2_000_000

_ACCELERATION = r"(?:acc(?:el(?:eration|erometer)?)?|가속도|a|g)"
_ROLES = {
    "x": rf"{_ACCELERATION} ?x|x(?: axis|축)? {_ACCELERATION}|x축 ?가속도"
    rf"|(?:lon|long|longitudinal|forward) {_ACCELERATION}|{_ACCELERATION} (?:lon|long|longitudinal)"
    r"|(?:종|전후) ?(?:방향)? ?가속도",
    "y": rf"{_ACCELERATION} ?y|y(?: axis|축)? {_ACCELERATION}|y축 ?가속도"
    rf"|(?:lat|lateral|side) {_ACCELERATION}|{_ACCELERATION} (?:lat|lateral)"
    r"|(?:횡|좌우) ?(?:방향)? ?가속도",
    "z": rf"{_ACCELERATION} ?z|z(?: axis|축)? {_ACCELERATION}|z축 ?가속도",
    "yaw": r"yaw ?rate|gyro(?:scope)? ?z|요 ?레이트|자이로 ?z",
    "heading": "heading|course|방위각|진행 ?방향",
    "speed": "speed|velocity|차속|(?<![가각])속도",
    "position": "lat|latitude|위도",
}
_NOT_A_VEHICLE = re.compile("wind|engine|motor|fan|pump|shaft|rotor|limit|풍속|엔진|회전|제한")


@dataclass(frozen=True)
class Manoeuvre:
    kind: Kind
    start: int
    end: int  # its last sample
    peak: float  # m/s², never negative
    at: int


@dataclass(frozen=True)
class Travel:
    metres: float
    moving: int  # nanoseconds


def role_of(tag: Tag) -> str | None:
    """What a tag measures in a vehicle, going by its name and unit."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", tag.name).lower()
    unit = units.unit_named(units.unit_of(tag))
    for role, words in _ROLES.items():
        if tag.is_state or not re.search(rf"(?<![a-z])(?:{words})(?![a-z])", name):
            continue
        is_other = unit and (unit.dimension != "speed" or unit.symbol in ("mm/s", "in/s"))
        return None if role == "speed" and (is_other or _NOT_A_VEHICLE.search(name)) else role
    return None


def owner_of(tag: Tag) -> str | None:
    """The vehicle that a name such as truck7.speed or CAR_12_acc_x starts with."""
    found = re.match(r"([^\W_]*[_ -]?\d+호?)[\W_]", tag.name)
    return found[1] if found else None


def scaled(stream: Stream, scale: float, zero: float = 0.0) -> Stream:
    return ((times, (values - zero) * scale) for times, values in stream)


def smoothed(stream: Stream, window: int = SMOOTHING) -> Stream:
    """Each value becomes the mean of those in the `window` up to it."""
    old_times, old_values = np.zeros(0, np.int64), np.zeros(0)
    for times, values in stream:
        every, sums = np.r_[old_times, times], np.r_[0, np.cumsum(np.r_[old_values, values])]
        first = np.searchsorted(every, times - window, "right")
        last = np.arange(len(old_times), len(every)) + 1
        yield times, (sums[last] - sums[first]) / (last - first)
        old_times, old_values = every[first[-1] :], np.r_[old_values, values][first[-1] :]


def rates(stream: Stream, turn: float | None = None) -> Stream:
    """The change per second, over about a second. `turn` is where an angle starts again.

    A speed is often logged faster than it is measured, so neighbouring samples would show steps.
    """
    old_times, old_values = np.zeros(0, np.int64), np.zeros(0)
    for times, values in stream:
        every, known = np.r_[old_times, times], np.r_[old_values, values]
        before = np.searchsorted(every, times - SECOND * 19 // 20, "right") - 1
        elapsed, change = times - every[before], values - known[before]
        change = (change + turn / 2) % turn - turn / 2 if turn else change
        usable = (before >= 0) & (elapsed <= LONGEST_STEP)
        if usable.any():
            yield times[usable], change[usable] / (elapsed[usable] / SECOND)
        old_times, old_values = every[max(before[-1], 0) :], known[max(before[-1], 0) :]


def sideways(job: Job, speed: Series, turning: Series, is_heading: bool) -> Stream:
    """Speed times the rate of turn, in their own units. They need not share their times."""
    span = job.span(turning)
    count = sum(row["count"] for row in job.aggregate(job.selection(speed), ()))
    pieces = count // _CHUNK + 1
    edges = [span.start + (span.end - span.start) * n // pieces for n in range(pieces + 1)]
    for start, end in pairwise(edges):
        around = Span(start - LONGEST_STEP, end)
        if not (speeds := list(job.samples(speed, span=around))):
            continue
        known_times, known = map(np.concatenate, zip(*speeds, strict=True))
        turns = job.samples(turning, span=around)
        for times, values in rates(turns, 360) if is_heading else smoothed(turns):
            latest = np.searchsorted(known_times, times, "right") - 1
            usable = (times >= start) & (latest >= 0)
            usable &= times - known_times[latest] <= LONGEST_STEP
            yield times[usable], (values * known[latest])[usable]


def manoeuvres(stream: Stream, kinds: Iterable[Kind]) -> list[Manoeuvre]:
    """Of accelerations in m/s²: forwards for the first two kinds, sideways for turning."""
    found: dict[Kind, list[Manoeuvre]] = {kind: [] for kind in kinds}
    for times, values in stream:
        for kind, own in found.items():
            sizes = {"acceleration": values, "braking": -values, "turning": np.abs(values)}[kind]
            for new in _past_the_threshold(kind, times, sizes):
                if own and new.start - own[-1].end <= SAME_EVENT:
                    old = own.pop()
                    top = max(old, new, key=lambda one: one.peak)
                    own.append(Manoeuvre(kind, old.start, new.end, top.peak, top.at))
                else:
                    own.append(new)
    return sorted((one for own in found.values() for one in own), key=lambda one: one.start)


def _past_the_threshold(kind: Kind, times: Times, sizes: Values) -> Iterator[Manoeuvre]:
    past = np.flatnonzero(sizes >= THRESHOLDS[kind] - 1e-9)
    for run in np.split(past, np.flatnonzero(np.diff(times[past]) > SAME_EVENT) + 1):
        if len(run):
            top = run[sizes[run].argmax()]
            start, end = int(times[run[0]]), int(times[run[-1]])
            yield Manoeuvre(kind, start, end, float(sizes[top]), int(times[top]))


def travel(stream: Stream, step: int) -> Travel:
    """From speeds in m/s, by trapezoids. A gap in the log adds nothing."""
    metres, moving = 0.0, 0
    old_times, old_values = np.zeros(0, np.int64), np.zeros(0)
    for times, values in stream:
        every, speeds = np.r_[old_times, times], np.abs(np.r_[old_values, values])
        waits, means = np.diff(every), (speeds[1:] + speeds[:-1]) / 2
        waits[waits > max(5 * step, LONGEST_STEP)] = 0
        metres += float(waits @ means) / SECOND
        moving += int(waits[means >= MOVING].sum())
        old_times, old_values = times[-1:], values[-1:]
    return Travel(metres, moving)
