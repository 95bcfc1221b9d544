"""A stream of samples as evenly spaced frames, with its sampling rate measured on the way."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tagtalk.domain.times import SECOND, Span

Floats = NDArray[np.float64]
Instants = NDArray[np.int64]
Batches = Callable[[], Iterable[tuple[Instants, Floats]]]  # each call starts a fresh pass

FEWEST_SAMPLES = 64
LONGEST_FRAME = 2**18
BREAK = 6  # steps; a longer wait ends one recording, and no frame reaches across it
CHUNK = 2**16


class Unsuitable(Exception):
    """These samples have no meaningful spectrum."""

    def __init__(self, reason: Literal["too_few", "uneven", "mixed_rates", "coarse_times"]) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Waveform:
    batches: Batches
    span: Span
    rate: float  # samples per second
    samples: int
    longest_wait: int  # between two samples of one recording
    resampled: bool
    recordings: int
    frame: int  # the longest frame that leaves out few samples
    left_out: int  # samples in recordings shorter than that

    def frames(self, length: int) -> Iterator[tuple[int, Floats]]:
        """Half-overlapping frames that cover every recording, each with the time of its middle."""
        hop = length // 2
        times, values, unseen = np.empty(0, np.int64), np.empty(0), 0
        for is_new, more_times, more in self._even_pieces():
            if is_new:
                if unseen and len(values) >= length:
                    yield int(times[-hop]), values[-length:]
                times, values, unseen = times[:0], values[:0], 0
            start = max(len(values) - unseen - hop, 0)
            times, values = np.concatenate([times, more_times]), np.concatenate([values, more])
            unseen += len(more)
            while start + length <= len(values):
                yield int(times[start + hop]), values[start : start + length]
                unseen = len(values) - start - length
                start += length - hop
            times, values = times[-2 * length :], values[-2 * length :]
        if unseen and len(values) >= length:
            yield int(times[-hop]), values[-length:]

    def _even_pieces(self) -> Iterator[tuple[bool, Instants, Floats]]:
        pieces = _pieces(self.batches(), self.longest_wait)
        return _resampled(pieces, SECOND / self.rate) if self.resampled else pieces


def survey(batches: Batches) -> Waveform:
    """One pass over the times. The rate comes from elapsed time, which rounding does not bias."""
    step, tick = _step_and_tick(batches)
    # Times written to the millisecond make 12 kHz look ragged, though the samples are even.
    rounded = tick if step < 0.9 * tick or step > 1.2 * tick else 0
    longest_wait = int(max(BREAK * step, 2 * tick))
    lengths: Counter[int] = Counter()
    length = samples = intervals = elapsed = usual_count = usual_time = last = 0
    first, is_even = None, True
    paces: list[float] = []  # the shortest and the longest step of any recording
    for is_new, times, _ in _pieces(batches(), longest_wait):
        first = int(times[0]) if first is None else first
        joined = times if is_new else np.concatenate([[last], times])
        if is_new:
            lengths[length] += 1
            length = 0
        length, samples, last = length + len(times), samples + len(times), int(times[-1])
        waits, offsets = np.diff(joined), joined - joined[0]
        intervals, elapsed = intervals + len(waits), elapsed + int(offsets[-1])
        usual = waits[np.abs(waits - step) < 0.5 * step]
        usual_count, usual_time = usual_count + len(usual), usual_time + int(usual.sum())
        astray = np.abs(offsets - np.linspace(0, offsets[-1], len(offsets))).max()
        is_even &= bool(astray <= max(0.05 * step, 1.1 * rounded))
        if len(waits) >= FEWEST_SAMPLES and offsets[-1] > 200 * rounded:
            pace = offsets[-1] / len(waits)
            paces = [min([pace, *paces]), max([pace, *paces])]
    lengths[length] += 1
    del lengths[0]
    if first is None or samples < FEWEST_SAMPLES:
        raise Unsuitable("too_few")
    if is_even and paces and paces[1] > 1.02 * paces[0]:
        raise Unsuitable("mixed_rates")
    if not elapsed or (is_even and step < tick and elapsed < 100 * tick * lengths.total()):
        raise Unsuitable("coarse_times")
    if not is_even and usual_count < 0.8 * intervals:
        raise Unsuitable("uneven")
    rate = SECOND * (intervals / elapsed if is_even else usual_count / usual_time)
    frame = _frame_length(lengths, samples)
    if frame < FEWEST_SAMPLES:
        raise Unsuitable("uneven")
    left_out = sum(size * count for size, count in lengths.items() if size < frame)
    if not is_even:  # resampling drops repeated times, which can shorten a recording
        frame = int(frame * min(elapsed * rate / SECOND / intervals, 1) * 0.98)
    span = Span(first, last + 1)
    return Waveform(
        batches, span, rate, samples, longest_wait, not is_even, lengths.total(), frame, left_out
    )


def _step_and_tick(batches: Batches) -> tuple[float, int]:
    """The usual time between samples, and the smallest difference that the clock can show."""
    start: list[Instants] = []
    for times, _ in batches():
        start.append(times[:CHUNK])
        if sum(map(len, start)) >= CHUNK:
            break
    if sum(map(len, start)) < FEWEST_SAMPLES:
        raise Unsuitable("too_few")
    waits = np.diff(np.concatenate(start)).astype(np.int64)
    if not waits.any():
        raise Unsuitable("coarse_times")
    typical = float(np.median(waits[waits > 0]))
    divisor = int(np.gcd.reduce(waits))
    tick = max(10**power for power in range(10) if divisor % 10**power == 0)
    if typical > 4 * tick:
        return typical, tick
    return float(waits[waits <= 2 * typical].mean()), tick


def _frame_length(lengths: Counter[int], samples: int) -> int:
    covered = 0
    for length in sorted(lengths, reverse=True):
        covered += length * lengths[length]
        if covered >= 0.9 * samples:
            return min(length, LONGEST_FRAME)
    return 0


def _pieces(
    batches: Iterable[tuple[Instants, Floats]], longest_wait: int
) -> Iterator[tuple[bool, Instants, Floats]]:
    """Runs of samples with no break inside, and whether each starts a recording."""
    last = None
    for times, values in batches:
        breaks = np.flatnonzero(np.diff(times) > longest_wait) + 1
        for part, readings in zip(np.split(times, breaks), np.split(values, breaks), strict=True):
            yield last is None or part[0] - last > longest_wait, part, readings
            last = part[-1]


def _resampled(
    pieces: Iterator[tuple[bool, Instants, Floats]], step: float
) -> Iterator[tuple[bool, Instants, Floats]]:
    """A cubic spline through the samples, which loses far less of a high tone than lines do."""
    from scipy.interpolate import CubicSpline

    origin = done = 0
    old_times, old_values = np.empty(0, np.int64), np.empty(0)
    for is_new, times, values in pieces:
        if is_new:
            origin, done, old_times, old_values = int(times[0]), 0, times[:0], values[:0]
        times, values = np.concatenate([old_times, times]), np.concatenate([old_values, values])
        # Two samples at almost one time would make the spline swing wildly between them.
        apart = np.diff(times, prepend=times[0] - int(step) - 1) > 0.2 * step
        times, values = times[apart], values[apart]
        old_times, old_values = times[-8:], values[-8:]
        places = (times - origin) / step
        wanted = np.arange(done, int(places[-1]) + 1)
        done += len(wanted)
        even = CubicSpline(places, values)(wanted) if len(times) > 1 else values[: len(wanted)]
        yield is_new, origin + np.round(wanted * step).astype(np.int64), even
