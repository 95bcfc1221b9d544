"""Try every model on the series' own past, and forecast with what did best there."""

from dataclasses import dataclass

import numpy as np

from tagtalk.analysis.forecast import models
from tagtalk.analysis.forecast.bands import half_widths, natural_limits
from tagtalk.analysis.forecast.models import Model, Problem
from tagtalk.analysis.forecast.seasons import Floats, Season, fill_gaps, find_seasons

COMBINED = "combined"
BASELINES = ("seasonal_naive", "naive")
FAMILIES: dict[str, Model] = {
    "naive": models.naive,
    "average": models.average,
    "drift": models.drift,
    "linear": models.linear,
    "ets": models.ets,
    "theta": models.theta,
    "autoregression": models.autoregression,
    "harmonic": models.harmonic,
}
ON_REQUEST: dict[str, Model] = {"arima": models.arima}  # slower than all the others together
ALSO_ON_LOG_SCALE = ("autoregression", "theta", "harmonic")
METHODS = (COMBINED, "seasonal_naive", *FAMILIES, *ON_REQUEST)

FEWEST_VALUES = 12
MOST_ORIGINS = 16
MOST_COMBINED = 5
SHARPNESS = 5  # a model with 15% more error gets half the weight
CLEAR_GAIN = 0.03  # of the baseline's error; any less is a tie


class TooShort(Exception):
    """The history cannot support a backtest."""

    def __init__(self, have: int, need: int) -> None:
        super().__init__(f"{have} values where {need} are needed")
        self.have, self.need = have, need


@dataclass(frozen=True)
class Entry:
    """One model's line on the leaderboard, with its forecast and 95% band."""

    name: str
    error: float  # mean absolute error in the backtest
    weight: float  # its share of the combination
    logarithmic: bool
    forecast: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Outlook:
    entries: tuple[Entry, ...]  # the lowest error first
    chosen: Entry
    baseline: Entry  # the better of naive and seasonal naive
    beats_baseline: bool
    seasons: tuple[Season, ...]
    origins: int
    tested_steps: int  # less than the horizon when the history is short
    limits: tuple[float, float]  # that no forecast or band passes


def forecast(values: Floats, step: int, horizon: int, method: str | None = None) -> Outlook:
    """Forecast a regular series, in which NaN marks a hole, `horizon` steps past its end."""
    known = ~np.isnan(values)
    have, need = int(known.sum()), max(FEWEST_VALUES, horizon)
    if have < need:
        raise TooShort(have, need)
    seasons = find_seasons(fill_gaps(values, ()), step)
    tested = min(horizon, len(values) // 4)
    origins = _origins(values, seasons, tested)
    if len(origins) < 2:  # the values are there, but a gap fills the half that tests run on
        raise TooShort(int(known[len(values) // 2 :].sum()), max(need, 2 * tested))
    problem = Problem(fill_gaps(values, seasons), seasons, [*origins, len(values)], horizon)
    actual = np.array([values[origin : origin + tested] for origin in origins])
    limits = natural_limits(values[known])

    def misses(paths: Floats) -> Floats:
        return np.abs(paths[:-1, :tested] - actual)

    paths: dict[str, Floats] = {}
    logarithmic = set()
    for name, variants in _candidates(problem, method).items():
        tried = [_within_reach(model(problem), problem).clip(*limits) for model in variants]
        best = int(np.argmin([np.nanmean(misses(each)) for each in tried]))
        paths[name] = tried[best]
        if best and name in ALSO_ON_LOG_SCALE:
            logarithmic.add(name)
    stacked = np.array(list(paths.values()))
    weights = _weights_by_origin(np.nanmean([misses(p) for p in stacked], axis=2), origins, tested)
    shares = dict(zip(paths, weights[-1], strict=True))
    paths[COMBINED] = np.einsum("om,moh->oh", weights, stacked)

    def entry(name: str) -> Entry:
        ahead = paths[name][-1]
        half = half_widths(paths[name][:-1, :tested], actual, ahead, origins)
        lower, upper = (ahead - half).clip(*limits), (ahead + half).clip(*limits)
        error = float(np.nanmean(misses(paths[name])))
        return Entry(
            name, error, float(shares.get(name, 0)), name in logarithmic, ahead, lower, upper
        )

    entries = {name: entry(name) for name in paths}
    baseline = min((entries[n] for n in BASELINES if n in entries), key=lambda e: e.error)
    # The combination stands for all the models here: the best single score is partly luck.
    ours, theirs = (np.nanmean(misses(paths[n]), axis=1) for n in (COMBINED, baseline.name))
    separate_tests = 1 + np.minimum(np.diff(origins), tested).sum() / tested
    beats = _clearly_lower(ours, theirs, separate_tests)
    ranked = tuple(sorted(entries.values(), key=lambda e: e.error))
    chosen = entries.get(method or COMBINED, entries["naive"])
    return Outlook(ranked, chosen, baseline, beats, seasons, len(origins), tested, limits)


def _clearly_lower(errors: Floats, baseline: Floats, separate_tests: float) -> bool:
    """Lower by a margin that matters, and by more than its own standard error."""
    gain = baseline - errors
    chance = gain.std(ddof=1) / np.sqrt(separate_tests)
    return bool(gain.mean() > max(CLEAR_GAIN * baseline.mean(), chance))


def _origins(values: Floats, seasons: tuple[Season, ...], tested: int) -> list[int]:
    """Origins in the later half of the series, spread over at least two of its shortest cycle."""
    latest = len(values) - tested
    room = latest - max(len(values) // 2, 7)
    cycle = min((s.steps for s in seasons if s.name != "yearly"), default=0)
    stride = max(1, min(max(tested // 2, 2 * cycle // MOST_ORIGINS), room // (MOST_ORIGINS - 1)))
    origins = []
    for start in range(latest, latest - room - 1, -stride):
        # A value filled in from both sides of a gap would show a model its future.
        origin = 1 + int(np.flatnonzero(~np.isnan(values[:start]))[-1])
        if origin >= 7 and not np.isnan(values[origin : origin + tested]).all():
            origins.append(origin)
    return sorted(set(origins))[-MOST_ORIGINS:]


def _candidates(problem: Problem, method: str | None) -> dict[str, list[Model]]:
    """Each family's variants, of which the backtest keeps one."""
    families = FAMILIES | {name: model for name, model in ON_REQUEST.items() if name == method}
    candidates = {name: [model] for name, model in families.items()}
    if 0 < problem.values.min() < problem.values.max() / 1.2:
        for name in ALSO_ON_LOG_SCALE:
            candidates[name].append(models.on_log_scale(families[name]))
    if seasons := problem.seasons_at(problem.origins[0], 1):
        candidates["seasonal_naive"] = [models.seasonal_naive(season) for season in seasons]
    return candidates


def _within_reach(paths: Floats, problem: Problem) -> Floats:
    """Stop an unstable fit from running away; a real trend stays well inside these limits."""
    rows = []
    for path, origin in zip(paths, problem.origins, strict=True):
        past = problem.values[:origin]
        reach = np.ptp(past) * (0.5 + 6 * problem.horizon / origin)
        rows.append(np.nan_to_num(path, nan=past[-1]).clip(past.min() - reach, past.max() + reach))
    return np.array(rows)


def _weights_by_origin(errors: Floats, origins: list[int], tested: int) -> Floats:
    """The models' weights at each origin, then for the forecast itself.

    An origin's weights come from origins whose test values it does not share. Otherwise the
    combination's score would flatter it, and its band would be too narrow.
    """
    starts = np.array(origins)
    rows = []
    for origin in origins:
        apart = np.abs(starts - origin) >= tested
        rows.append(_weights(errors[:, apart if apart.any() else starts != origin].mean(axis=1)))
    return np.array([*rows, _weights(errors.mean(axis=1))])


def _weights(errors: Floats) -> Floats:
    weights = ((errors.min() + 1e-300) / (errors + 1e-300)) ** SHARPNESS
    weights[np.argsort(errors, kind="stable")[MOST_COMBINED:]] = 0
    weights[weights < 0.02] = 0
    return np.asarray(weights / weights.sum())
