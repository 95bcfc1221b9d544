"""95% bands, from the errors that a model really made in the backtest."""

from collections.abc import Sequence

import numpy as np

from tagtalk.analysis.forecast.seasons import Floats

COVERAGE = 0.95
NORMAL_QUANTILE = 1.96


def natural_limits(values: Floats) -> tuple[float, float]:
    """Rain and counts stop at 0, and a valve at 100: limits that the values pile up against."""
    low, high = values.min(), values.max()
    floored = low >= 0 and (np.sum(values == 0) > 1 or _are_amounts(values))
    capped = low >= 0 and high in (1, 100) and np.sum(values == high) > 1
    return 0.0 if floored else -np.inf, float(high) if capped else np.inf


def _are_amounts(values: Floats) -> bool:
    """Counts, or values that crowd towards zero; but not a reading on its way down through it."""
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    is_like = np.all(values == np.round(values)) or high - middle > 2 * (middle - low)
    recent = values[-max(len(values) // 20, 3) :]
    return bool(is_like and recent.mean() > 0.4 * middle)


def half_widths(predicted: Floats, actual: Floats, ahead: Floats, origins: Sequence[int]) -> Floats:
    """How far the band reaches on each side of `ahead`. The backtest has a row per origin."""
    from scipy.special import stdtrit

    errors = actual - predicted
    known = ~np.isnan(errors)
    if not np.any(errors[known]):
        return np.zeros(len(ahead))
    by_step = _growth(np.abs(errors), len(ahead))
    scaled = errors / by_step[: errors.shape[1]]
    base, slope = _rise_with_level(np.abs(predicted[known]), np.abs(scaled[known]))
    scaled /= base + slope * np.abs(predicted)
    sizes = np.abs(scaled[known])
    # A few dozen errors say little about their own tail, so their spread has a say as well.
    reach = max(np.quantile(sizes, COVERAGE), NORMAL_QUANTILE * np.mean(sizes) * np.sqrt(np.pi / 2))
    doubt = stdtrit(_independent_errors(scaled, origins), (1 + COVERAGE) / 2) / NORMAL_QUANTILE
    return np.asarray(reach * doubt * by_step * (base + slope * np.abs(ahead)))


def _growth(sizes: Floats, horizon: int) -> Floats:
    """The usual error at each step ahead: never shrinking, and widening past the tested steps."""
    from scipy.ndimage import uniform_filter1d
    from scipy.optimize import isotonic_regression

    tested = sizes.shape[1]
    counts = np.sum(~np.isnan(sizes), axis=0)
    means = np.nansum(sizes, axis=0) / np.maximum(counts, 1)
    # Smoothed in the later half, or the last step's luck alone would flare the band's end.
    means[tested // 2 :] = uniform_filter1d(means, tested // 4 + 1)[tested // 2 :]
    rising = np.maximum(isotonic_regression(means, weights=counts + 1e-9).x, 0.05 * means.mean())
    middle = (tested + 1) // 2
    power = np.log(rising[-1] / rising[middle - 1]) / np.log(max(tested / middle, 1.5))
    beyond = (np.arange(tested + 1, horizon + 1) / tested) ** np.clip(power, 0.5, 1)
    return np.concatenate([rising, rising[-1] * beyond])


def _rise_with_level(levels: Floats, sizes: Floats) -> tuple[float, float]:
    """Errors are often larger where the value is: the rush hour's exceed the night's."""
    from scipy.optimize import nnls

    if len(levels) < 50 or not levels.any():
        return 1.0, 0.0
    typical = levels.mean()
    base, slope = nnls(np.column_stack([np.ones(len(levels)), levels / typical]), sizes)[0]
    return max(base, 0.2 * sizes.mean()), slope / typical


def _independent_errors(errors: Floats, origins: Sequence[int]) -> float:
    """Errors that follow one another are alike, so they count as fewer."""
    tested = errors.shape[1]
    covered = tested + int(np.minimum(np.diff(origins), tested).sum())
    alike = float(np.nansum(errors[:, 1:] * errors[:, :-1]) / np.nansum(errors**2))
    alike = min(alike * tested / max(tested - 1, 1), 1)
    return float(max(covered * (1 - alike**2) / (1 + alike**2), covered / tested, 3))
