"""The model families. Each forecasts from several origins, seeing only what came before each."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tagtalk.analysis.forecast.seasons import Floats, Season

SMOOTHED_POINTS = 1000  # exponential smoothing has forgotten anything older
MOST_HARMONICS = 12


@dataclass(frozen=True)
class Problem:
    """A regular series with no holes. An origin is the number of values that a model may see."""

    values: Floats
    seasons: tuple[Season, ...]
    origins: Sequence[int]
    horizon: int

    def seasons_at(self, origin: int, cycles: float) -> list[Season]:
        return [season for season in self.seasons if origin >= cycles * season.steps]

    def each_origin(self, predict: Callable[[Floats], Floats]) -> Floats:
        return np.array([predict(self.values[:origin]) for origin in self.origins])


Model = Callable[[Problem], Floats]  # one row per origin, one column per step ahead


def naive(problem: Problem) -> Floats:
    return problem.each_origin(lambda past: np.full(problem.horizon, past[-1]))


def seasonal_naive(season: Season) -> Model:
    return lambda problem: problem.each_origin(
        lambda past: np.resize(past[-season.steps :], problem.horizon)
    )


def average(problem: Problem) -> Floats:
    """The median of the same moment in the last few cycles, or the recent mean with no cycle."""

    def predict(past: Floats) -> Floats:
        seasons = [s for s in problem.seasons_at(len(past), 2) if s.name != "yearly"]
        if not seasons:
            return np.full(problem.horizon, past[-max(4 * problem.horizon, 20) :].mean())
        steps = seasons[-1].steps
        cycles = min(len(past) // steps, 7 if len(seasons) == 1 else 4)
        shape = np.median(past[-cycles * steps :].reshape(cycles, steps), axis=0)
        return np.resize(shape, problem.horizon)

    return problem.each_origin(predict)


def autoregression(problem: Problem) -> Floats:
    """Least squares on the last few values and on those around one to three cycles ago."""

    def predict(past: Floats) -> Floats:
        yearly = _yearly_wave(past, problem)
        centre = np.mean(past - yearly[: len(past)])
        level = past - yearly[: len(past)] - centre
        lags = _lags(problem, len(past))
        rows = np.arange(max(lags[-1], len(past) - 6000), len(past))
        design = np.column_stack([level[rows[:, None] - lags], np.ones(len(rows))])
        recency = 0.5 ** ((len(past) - rows) / (0.5 * len(rows)))
        weights = recency
        for _ in range(3):  # Huber's reweighting, so that one upset does not set the slopes
            gram = design.T @ (design * weights[:, None])
            ridge = 1e-7 * np.diag(np.diag(gram)) + 1e-30 * np.eye(len(gram))
            slopes = np.linalg.solve(gram + ridge, design.T @ (level[rows] * weights))
            misses = np.abs(level[rows] - design @ slopes)
            usual = np.mean(misses) + 1e-300
            weights = recency * usual / np.maximum(misses, usual)
        path = np.concatenate([level, np.zeros(problem.horizon)])
        with np.errstate(over="ignore", invalid="ignore"):  # the backtest reins in a runaway
            for at in range(len(past), len(path)):
                path[at] = path[at - lags] @ slopes[:-1] + slopes[-1]
        return np.asarray((path + yearly + centre)[len(past) :])

    return problem.each_origin(predict)


def _lags(problem: Problem, count: int) -> np.ndarray:
    lags = set(range(1, min(3, max(count // 8, 1)) + 1))
    for season in problem.seasons:
        if season.name == "yearly" and season.period > 12:
            continue
        for cycles in (1, 2, 3):
            lag = round(cycles * season.period)
            if count - lag >= max(0.5 * lag if cycles == 1 else 2 * lag, 4 * (len(lags) + 3)):
                lags |= {lag - 1, lag, lag + 1}
    return np.array(sorted(lags))


def _waves(count: int, seasons: Sequence[Season]) -> Floats:
    """Sines and cosines for each season's harmonics, a column each."""
    frequencies = {
        round(harmonic / season.period, 12)
        for season in seasons
        for harmonic in range(1, 1 + (3 if season.name == "yearly" else MOST_HARMONICS))
        if harmonic <= season.period / 2
    }
    angles = 2 * np.pi * np.outer(np.arange(count), sorted(frequencies))
    return np.hstack([np.sin(angles), np.cos(angles)])


def _fit_waves(past: Floats, seasons: Sequence[Season], horizon: int) -> tuple[Floats, Floats]:
    """A straight line and the seasons' waves, fitted together and carried past the end."""
    count = len(past)
    line = np.vander(np.arange(count + horizon) / count - 0.5, 2)
    design = np.hstack([line, _waves(count + horizon, seasons)])
    known = design[:count]
    fit = np.linalg.lstsq(known.T @ known, known.T @ past, rcond=1e-10)[0]
    return line @ fit[:2], design[:, 2:] @ fit[2:]


def _yearly_wave(past: Floats, problem: Problem) -> Floats:
    yearly = [s for s in problem.seasons_at(len(past), 1.2) if s.name == "yearly"]
    if not yearly:
        return np.zeros(len(past) + problem.horizon)
    return _fit_waves(past, yearly, problem.horizon)[1]


def harmonic(problem: Problem) -> Floats:
    """Trend plus waves, with today's departure from them fading at its usual rate."""

    def predict(past: Floats) -> Floats:
        seasons = problem.seasons_at(len(past), 1.2)
        past = past[-max(8 * seasons[-1].steps if seasons else 0, 10 * problem.horizon, 60) :]
        fitted = np.add(*_fit_waves(past, seasons, problem.horizon))
        rest = past - fitted[: len(past)]
        memory = np.clip(rest[1:] @ rest[:-1] / (rest @ rest + 1e-300), 0, 1)
        fading = rest[-1] * memory ** np.arange(1, problem.horizon + 1)
        return np.asarray(fitted[len(past) :] + fading)

    return problem.each_origin(predict)


def _seasonal_part(past: Floats, problem: Problem) -> Floats:
    """Every season's recent shape added up, over the past and the horizon."""
    from scipy.ndimage import uniform_filter1d

    total = _yearly_wave(past, problem)
    for season in problem.seasons_at(len(past), 2):
        if season.name == "yearly":
            continue
        if season.period != season.steps:
            total += _fit_waves(past - total[: len(past)], [season], problem.horizon)[1]
            continue
        steps, cycles = season.steps, min(len(past) // season.steps, 14)
        recent = (past - total[: len(past)])[-cycles * steps :]
        slope = np.mean(recent[steps:] - recent[:-steps]) / steps
        recent = recent - slope * np.arange(len(recent))
        wrapped = np.concatenate([recent[:steps], recent, recent[-steps:]])
        swing = (wrapped - uniform_filter1d(wrapped, steps))[steps:-steps]
        shape = np.average(swing.reshape(cycles, steps), 0, 0.85 ** np.arange(cycles)[::-1])
        total += (shape - shape.mean())[(np.arange(len(total)) - len(past)) % steps]
    return total


def _without_seasons(predict: Callable[[Floats, int], Floats]) -> Model:
    """Make a model of one that knows no seasons: take them out, forecast, and put them back."""

    def model(problem: Problem) -> Floats:
        def with_seasons(past: Floats) -> Floats:
            seasonal = _seasonal_part(past, problem)
            rest = (past - seasonal[: len(past)])[-max(SMOOTHED_POINTS, 5 * problem.horizon) :]
            centre, spread = rest.mean(), rest.std()
            ahead = np.zeros(problem.horizon)
            if spread > 1e-12 * np.abs(past).max():
                ahead = predict((rest - centre) / spread, problem.horizon)
            return np.asarray(centre + spread * ahead + seasonal[len(past) :])

        return problem.each_origin(with_seasons)

    return model


@contextmanager
def _quietly() -> Iterator[None]:
    # A fit that converges badly is not hidden: it loses the backtest.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _smooth(values: Floats, **form: object) -> Any:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    with _quietly():
        start = "heuristic" if len(values) >= 10 else "estimated"
        return ETSModel(values, initialization_method=start, **form).fit(disp=False)


@_without_seasons
def ets(values: Floats, horizon: int) -> Floats:
    """Exponential smoothing, with a damped trend if that fits better."""
    fits = [_smooth(values), _smooth(values, trend="add", damped_trend=True)]
    return np.asarray(min(fits, key=lambda fit: fit.aicc).forecast(horizon))


@_without_seasons
def theta(values: Floats, horizon: int) -> Floats:
    """Simple exponential smoothing that drifts at half the long-run slope."""
    fit = _smooth(values)
    alpha = fit.smoothing_level
    slope = np.polyfit(np.arange(len(values)), values, 1)[0]
    drift = np.arange(horizon) + (1 - (1 - alpha) ** len(values)) / alpha
    return np.asarray(fit.forecast(horizon) + slope / 2 * drift)


@_without_seasons
def linear(values: Floats, horizon: int) -> Floats:
    line = np.polyfit(np.arange(len(values)), values, 1)
    return np.asarray(np.polyval(line, len(values) + np.arange(horizon)))


@_without_seasons
def drift(values: Floats, horizon: int) -> Floats:
    """The last value, moving on at its average pace, as a meter's reading does."""
    pace = (values[-1] - values[0]) / (len(values) - 1)
    return np.asarray(values[-1] + pace * np.arange(1, horizon + 1))


@_without_seasons
def arima(values: Floats, horizon: int) -> Floats:
    """ARIMA(1,1,1) if the KPSS test finds that the level wanders, else ARIMA(2,0,1)."""
    from statsmodels.tsa.arima.model import ARIMA
    from statsmodels.tsa.stattools import kpss

    with _quietly():
        order = (1, 1, 1) if kpss(values)[1] < 0.05 else (2, 0, 1)
        return np.asarray(ARIMA(values, order=order).fit(cov_type="none").forecast(horizon))


def on_log_scale(model: Model) -> Model:
    """For a positive series whose swings grow with its level."""

    def logarithmic(problem: Problem) -> Floats:
        paths = model(replace(problem, values=np.log(problem.values)))
        return np.asarray(np.exp(paths.clip(max=700)))  # the largest power that a float can hold

    return logarithmic
