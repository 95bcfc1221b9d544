import numpy as np
import pytest

from tagtalk.analysis.forecast import backtest, models
from tagtalk.analysis.forecast.grid import MONTH
from tagtalk.analysis.forecast.seasons import Season, fill_gaps, find_seasons
from tagtalk.domain.times import DAY, HOUR, MINUTE


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def wave(count, period):
    return np.sin(2 * np.pi * np.arange(count) / period)


def office(count):
    hours = np.arange(count)
    return 10 + 30.0 * ((hours % 24 >= 8) & (hours % 24 < 18) & (hours // 24 % 7 < 5))


@pytest.mark.parametrize(
    ("values", "step", "names"),
    [
        (5 * wave(500, 24) + noise(500), HOUR, ["daily"]),
        (office(1000) + noise(1000), HOUR, ["daily", "weekly"]),
        (8 * wave(1100, 365.25) + 2 * wave(1100, 7) + noise(1100), DAY, ["weekly", "yearly"]),
        (8 * wave(720, 365.25) + noise(720), DAY, ["yearly"]),
        (5 * wave(48, 12) + np.arange(48) + noise(48), MONTH, ["yearly"]),
        (5 * wave(900, 20) + noise(900), MINUTE, ["other"]),
        (noise(1000), HOUR, []),
        (noise(1000).cumsum(), HOUR, []),
        (np.arange(400) * 0.1, HOUR, []),
        (np.full(400, 0.3), HOUR, []),
    ],
)
def test_finds_the_seasons_that_are_there_and_no_others(values, step, names):
    assert [season.name for season in find_seasons(values, step)] == names


def test_a_gap_is_filled_with_the_shape_of_the_day():
    values = 5 * wave(240, 24)
    holed = np.where((np.arange(240) > 100) & (np.arange(240) < 140), np.nan, values)
    assert fill_gaps(holed, (Season("daily", 24),)) == pytest.approx(values)


@pytest.mark.parametrize("name", [*backtest.FAMILIES, *backtest.ON_REQUEST])
def test_no_model_sees_past_its_origin(name):
    model = (backtest.FAMILIES | backtest.ON_REQUEST)[name]
    values = 50 + 5 * wave(200, 24) + noise(200)
    altered = np.concatenate([values[:150], values[150:] + 100])
    first, second = (
        model(models.Problem(series, (Season("daily", 24),), [150, 170], 12))
        for series in (values, altered)
    )
    assert first[0] == pytest.approx(second[0])
    assert first[1] != pytest.approx(second[1])


@pytest.mark.parametrize(
    ("truth", "spread", "step", "horizon"),
    [
        (office(1080), 1, HOUR, 72),
        (40 - 0.1 * np.arange(430) + 3 * wave(430, 7), 0.3, DAY, 30),
        (100 * 1.02 ** np.arange(84) * (1 + 0.2 * wave(84, 12)), 2, MONTH, 12),
        (1e9 + 5 * wave(630, 17.3), 0.3, MINUTE, 30),
    ],
    ids=["weekly shape", "trend through zero", "monthly growth", "machine cycle on a large offset"],
)
def test_comes_close_to_a_known_future(truth, spread, step, horizon):
    past = truth[:-horizon] + spread * noise(len(truth) - horizon)
    outlook = backtest.forecast(past, step, horizon)
    assert outlook.beats_baseline
    assert np.abs(outlook.chosen.forecast - truth[-horizon:]).mean() < 1.5 * spread


def test_bands_cover_about_95_percent_and_widen_for_a_random_walk():
    covered, ties = [], 0
    for seed in range(12):
        walk = noise(212, seed).cumsum()
        outlook = backtest.forecast(walk[:200], DAY, 12)
        chosen = outlook.chosen
        covered.append((chosen.lower <= walk[200:]) & (walk[200:] <= chosen.upper))
        assert (chosen.upper - chosen.lower)[-1] > 1.5 * (chosen.upper - chosen.lower)[0]
        ties += not outlook.beats_baseline
    assert 0.88 <= np.mean(covered) < 1
    assert ties >= 9


def test_output_that_rests_at_zero_is_never_forecast_below_it():
    sun = (wave(480, 24) * (100 + 20 * noise(480))).clip(min=0)
    assert min(entry.lower.min() for entry in backtest.forecast(sun, HOUR, 24).entries) == 0


@pytest.mark.parametrize("value", [0.0, 0.1, -7.0])
def test_a_constant_stays_constant(value):
    outlook = backtest.forecast(np.full(60, value), HOUR, 5)
    assert [*outlook.chosen.lower, *outlook.chosen.upper] == pytest.approx([value] * 10)
    assert not outlook.beats_baseline
