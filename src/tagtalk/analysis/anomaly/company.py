"""Whether another tag moved when an event happened."""

import numpy as np

from tagtalk.analysis.anomaly.detect import FEWEST_READINGS
from tagtalk.analysis.anomaly.events import Event, Readings
from tagtalk.analysis.anomaly.yardstick import smallest_real_change


def moved_with(event: Event, other: Readings) -> bool:
    """Its change into the event is compared with the same change at every other moment.

    The bar is lower than for an anomaly of its own, because the moment is given, not searched for.
    """
    count = len(other)
    if count < FEWEST_READINGS:
        return False
    start = int(np.searchsorted(other.times, event.start))
    stop = int(np.searchsorted(other.times, event.end, "right"))
    window = int(np.clip(stop - start, 1, max(count // 50, 1)))
    before = max(window, 4)
    if stop == start or not before <= start <= count - window:
        return False
    totals = np.concatenate([[0], np.cumsum(other.mean - other.mean[0])])
    at = np.arange(before, count - window + 1)
    change = (totals[at + window] - totals[at]) / window - (
        totals[at] - totals[at - before]
    ) / before
    size = np.abs(change - np.median(change))
    elsewhere = size[np.abs(at - start) > 2 * before]
    noise = np.median(size) / 0.6745
    limit = max(4 * noise, np.quantile(elsewhere, 0.97), smallest_real_change(other.mean) / 3)
    return bool(size[start - before] > limit)
