"""How large a departure must be before it is unusual for this very series.

Real signals are seldom Gaussian: they have nightly backups, machine starts and heavy tails. So a
departure is measured against the series' own everyday peaks, the maxima of its blocks. Where the
tails are heavy, it is also measured against the largest departure seen before it.
"""

import numpy as np

from tagtalk.analysis.anomaly.events import Floats, Readings, runs_of

BANDS = 8  # of the level, each with its own noise
BLOCKS = 40
EVERYDAY = 0.82  # the quantile of the blocks' maxima that counts as an everyday peak
MARGIN = 1.6  # times the everyday peak
SIGMAS = 5.8  # and at least this many robust standard deviations
PRECEDENT = 0.55  # how far the limit moves towards an earlier, larger departure, on a log scale


def limits_for(departure: Floats, window: int, floor: float) -> Floats:
    """The limit at each reading, on the side to which it departs. `window` readings made each."""
    count, size = len(departure), np.abs(departure)
    # While a machine is off its reading is exact, which says nothing of its noise when on.
    live = size[size > 0] if np.mean(size > 0) > 0.1 else size
    measured = float(np.quantile(live, 0.6)) / 0.842  # the standard deviation, if it is Gaussian
    noise = max(measured, floor / SIGMAS)
    # A spread that is estimated from few independent values may be too small by chance.
    by_noise = noise * SIGMAS * (1 + 5 * window / count)
    if window == 1 and measured == noise and _are_stray_spikes(size, by_noise):
        return np.full(count, by_noise)
    blocks = int(np.clip(count // max(2 * window, 6), 5, BLOCKS))
    peaks = np.maximum.reduceat(size, np.arange(blocks) * count // blocks)
    # Among a few blocks, an upper quantile could be the anomaly itself.
    upper = np.interp(blocks, [5, 20], [0.5, EVERYDAY])
    middle, everyday = np.maximum(np.quantile(peaks, [0.5, upper]), noise)
    # Near 1 for Gaussian noise, where a second spike is as much news as the first.
    heaviness = max(everyday / (2.5 * noise), everyday / middle) ** 3
    record = np.where(departure > 0, _record(departure, window), _record(-departure, window))
    precedent = np.clip(record / everyday, 1, heaviness)
    return np.asarray(np.maximum(MARGIN * everyday * precedent**PRECEDENT, by_noise))


def _are_stray_spikes(size: Floats, limit: float) -> bool:
    """Spikes that stand clear of tame noise and keep no schedule are faults, however many."""
    spikes = np.array([start for start, _ in runs_of(size > limit)])
    shoulder = np.sum((size > 0.7 * limit) & (size <= limit))
    if len(spikes) < 5 or shoulder > 0.25 * len(spikes) + 1e-4 * len(size):
        return False
    waits = np.diff(spikes)
    scheduled = np.mean(np.abs(waits / np.median(waits) - 1) < 0.05) >= 0.6
    return bool(np.sum(size > limit) <= min(3 * len(spikes), 0.03 * len(size)) and not scheduled)


def _record(values: Floats, window: int) -> Floats:
    """The highest value so far, leaving out the run-up to each reading."""
    lag = min(max(len(values) // (2 * BLOCKS), 2 * window), len(values) - 1)
    return np.concatenate([np.zeros(lag), np.maximum.accumulate(values)[:-lag]])


def loudness_by_level(values: Floats, swing: Floats) -> Floats:
    """How much noisier than on average each reading should be, if noise grows with the level."""
    plain, level = np.ones(len(values)), values - swing
    if len(values) < 30 * BANDS:
        return plain
    # The level is a slow one, so that a fault cannot excuse itself by raising it.
    usual = running_median(level, len(values) // 5) + swing
    jumps = np.abs(np.diff(level, prepend=level[1]))
    bands = np.array_split(np.argsort(usual, kind="stable"), BANDS)
    centres, noises = np.array([(usual[b].mean(), np.median(jumps[b])) for b in bands]).T
    if centres[-1] <= 3 * abs(centres[0]) or noises[-1] <= 3 * noises[0]:
        return plain
    if np.corrcoef(centres, noises)[0, 1] < 0.95:
        return plain
    slope, offset = np.polyfit(centres, noises, 1)
    return np.asarray(np.maximum((offset + slope * usual) / noises.mean(), 1))


def is_a_state(values: Floats, usual: float, reached: float) -> bool:
    """A machine that keeps moving between the same two levels is only being switched."""
    if reached == usual:
        return False
    place = (running_median(values, 3) - usual) / (reached - usual)
    there, home, between = (np.abs(place - at) < 0.2 for at in (1, 0, 0.5))
    switches = np.count_nonzero(np.diff(there[there | home]))
    share = min(there.mean(), home.mean())
    habit = (switches >= 5 and share > 0.02) or (switches >= 3 and share > 0.2)
    return bool(habit and between.sum() < 0.3 * there.sum())


def state_ranges(readings: Readings) -> list[tuple[float, float]]:
    """The ordinary readings of a machine when off and when on, each with its own noise."""
    values = readings.mean
    is_on = values > np.mean(np.quantile(values, [0.01, 0.99]))
    if is_on.all() or not is_on.any():
        return []
    levels = [float(np.median(values[side])) for side in (~is_on, is_on)]
    if not is_a_state(values, *levels):
        return []
    ranges = []
    for side, level in zip((~is_on, is_on), levels, strict=True):
        noise = np.median(np.abs(values[side] - level)) / 0.6745
        reach = SIGMAS * noise + np.median((readings.high - readings.low)[side])
        ranges.append((level - float(reach), level + float(reach)))
    return ranges


def smallest_real_change(values: Floats) -> float:
    """Below this, a change is only the flicker of the last digit."""
    steps = np.abs(np.diff(values))
    rounding = 1e-9 * float(np.abs(values).max()) + 1e-300
    steps = steps[steps > rounding]
    if steps.size and np.sum(steps < 1.01 * steps.min()) >= 5:
        return 2.5 * float(steps.min())
    return max(rounding, 5e-3 * float(np.ptp(np.quantile(values, [0.05, 0.95]))))


def running_median(values: Floats, window: int) -> Floats:
    from scipy.ndimage import median_filter

    return np.asarray(
        median_filter(values, max(min(window, len(values) - 1), 1) | 1, mode="mirror")
    )


def running_mean(values: Floats, window: int) -> Floats:
    from scipy.ndimage import uniform_filter1d

    return np.asarray(uniform_filter1d(values, window, mode="mirror")) if window > 1 else values
