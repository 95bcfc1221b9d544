import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from tagtalk.analysis.anomaly.detect import detect
from tagtalk.analysis.anomaly.events import Readings
from tagtalk.analysis.anomaly.faults import UNLIMITED, physical_limits
from tagtalk.domain.times import DAY, HOUR, MINUTE

COUNT, STEP = 4032, 15 * MINUTE  # six weeks
INDEX = np.arange(COUNT)
TIMES = 4 * DAY + INDEX * STEP  # from a Monday
DAILY = 10 * np.sin(2 * np.pi * TIMES / DAY)
AT_WORK = (INDEX // 96 % 7 < 5) & (TIMES % DAY >= 8 * HOUR) & (TIMES % DAY < 18 * HOUR)


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=COUNT)


def switched(mean, seed):
    waits = np.random.default_rng(seed).uniform(0.4 * mean, 1.6 * mean, COUNT)
    return np.searchsorted(waits.cumsum(), INDEX) % 2


def events(values, limits=UNLIMITED):
    times = TIMES[: len(values)]
    found = detect(Readings.of(times, np.asarray(values, float)), times, limits).events
    return [(e.kind, *np.searchsorted(times, [e.start, e.end]).tolist()) for e in found]


HEALTHY = {
    "noise": lambda seed: 50 + noise(seed),
    "wandering": lambda seed: lfilter([1], [1, -0.95], noise(seed)),
    "daily cycle": lambda seed: 50 + DAILY + noise(seed),
    "exact daily cycle": lambda seed: 50 + DAILY,
    "working week": lambda seed: 10 + 30 * AT_WORK + noise(seed),
    "two working weeks": lambda seed: (10 + 30 * AT_WORK + noise(seed))[:1400],
    "slow trend": lambda seed: INDEX / 100 + noise(seed),
    "warm-up": lambda seed: 60 - 40 * np.exp(-INDEX / 800) + 0.2 * noise(seed),
    "on and off": lambda seed: switched(40, seed) * (50 + noise(seed)),
    "seldom switched": lambda seed: 5 + 50 * switched(400, seed) + noise(seed),
    "noisier when on": lambda seed: switched(330, seed) * (50 + noise(seed)) + noise(9) / 5,
    "soft starts": lambda seed: softened(50.0 * switched(300, seed)) + 0.5 * noise(seed),
    "inrush": lambda seed: with_inrush(switched(400, seed) * (50 + noise(seed))),
    "noise in proportion": lambda seed: (12 + DAILY) * (1 + 0.05 * noise(seed)),
    "daily counts": lambda seed: np.random.default_rng(seed).poisson(11 + DAILY),
    "flag": lambda seed: switched(1500, seed),
    "counter": lambda seed: (5 + noise(seed)).round().cumsum(),
    "counter with resets": lambda seed: (5 + noise(seed)).round().cumsum() % 6000,
    "coarse sensor": lambda seed: (20 + DAILY / 16 + 0.1 * noise(seed)).round(),
    "rare counts": lambda seed: np.random.default_rng(seed).poisson(0.3, COUNT),
    "nightly backup": lambda seed: 5 + 40 * (INDEX % 96 == 10) + noise(seed),
    "machine cycle": lambda seed: INDEX % 97 + 0.5 * noise(seed),
    "constant": lambda seed: np.full(COUNT, 3.3),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_data_gives_none(name):
    assert [events(HEALTHY[name](seed)) for seed in range(3)] == [[], [], []]


def during(start, stop):
    return (start <= INDEX) & (stop > INDEX)


def softened(values):
    return lfilter([0.15], [1, -0.85], values, zi=[0.85 * values[0]])[0]


def with_inrush(values):
    return values + 60 * (np.diff(values, prepend=values[0]) > 25)


RUNS = {
    "started": (during(900, COUNT), [(0, 899)]),
    "stopped": (during(0, 3000), [(3000, COUNT - 1)]),
    "one run": (during(1000, 2500), [(0, 999), (2500, COUNT - 1)]),
    "one stop": (~during(1500, 2000), [(1500, 1999)]),
    "two stops": (~during(700, 1000) & ~during(3000, 3300), [(700, 999), (3000, 3299)]),
}
MACHINES = {
    "plain": lambda on: on * (50 + noise()),
    "daily demand": lambda on: on * (50 + DAILY + noise()),
    "meter with an offset": lambda on: on * (50 + noise()) + 0.3,
    "negative": lambda on: on * (noise() - 50) + 0.05 * noise(1),
    "soft starter": lambda on: softened(50.0 * on) + 0.5 * noise(),
    "inrush": lambda on: with_inrush(on * (50 + noise())),
}


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("runs", RUNS)
def test_switching_on_or_off_is_a_stop_and_no_event(runs, machine):
    on, stops = RUNS[runs]
    found = detect(Readings.of(TIMES, MACHINES[machine](on)), TIMES)
    assert found.events == []
    assert [tuple(np.searchsorted(TIMES, [s.start, s.end - 1])) for s in found.stops] == [
        pytest.approx(stop, abs=10) for stop in stops
    ]


def test_a_brief_dropout_and_a_surge_before_a_stop_are_still_events():
    values = during(0, 3000) * ~during(1000, 1012) * (50 + noise()) + 30 * during(2999, 3000)
    assert sorted(start for _, start, _ in events(values)) == [1000, 2999]


def test_a_tag_that_seldom_leaves_zero_is_not_taken_for_a_machine():
    assert events(during(3700, COUNT) * (50 + noise()))[0][:2] == ("level_shift", 3700)


FAULTS = {
    "spike": (lambda x: x + 10 * during(2500, 2501), "spike", 2500, 2500),
    "dip at the very end": (lambda x: x - 12 * during(4031, 4032), "spike", 4031, 4031),
    "step": (lambda x: x + 5 * during(2500, COUNT), "level_shift", 2500, 4031),
    "step and back": (lambda x: x - 6 * during(2500, 2900), "level_shift", 2500, 2899),
    "noisier": (lambda x: x + 3 * noise(1) * during(2500, 3000), "variance", 2500, 2999),
    "stuck": (lambda x: np.where(during(2500, 2530), x[2500], x), "frozen", 2500, 2529),
    "error code": (lambda x: np.where(during(2500, 2503), -9999, x), "impossible", 2500, 2502),
}


@pytest.mark.parametrize("base", [0, DAILY, INDEX / 200], ids=["flat", "daily", "trend"])
@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_one_event_of_its_kind(name, base):
    spoil, kind, start, end = FAULTS[name]
    slack = 8 if kind in ("level_shift", "variance") else 0
    [found] = events(spoil(50 + base + noise()))
    assert found == (kind, pytest.approx(start, abs=slack), pytest.approx(end, abs=slack))


def test_a_ramp_between_two_levels_is_a_shift_from_where_it_starts():
    [found] = events(50 + noise() + 40 * ((INDEX - 2000) / 200).clip(0, 1))
    assert found == ("level_shift", pytest.approx(2000, abs=30), COUNT - 1)


def test_a_working_day_that_looks_like_a_sunday_is_unusual():
    holiday = INDEX // 96 == 23
    [found] = events(10 + 30 * (AT_WORK & ~holiday) + noise())
    assert found == ("pattern", 23 * 96 + 32, 23 * 96 + 71)


def test_many_stray_spikes_do_not_pass_for_normal():
    places = [90, 300, 720, 810, 1300, 1550, 1900, 2010, 2480, 2900, 3350, 3470, 3900]
    found = events(50 + noise() + 12 * np.isin(INDEX, places))
    assert sorted(start for _, start, _ in found) == places


def test_faults_of_several_kinds_do_not_hide_one_another():
    values = 50 + noise() + 40 * during(500, 501) + 6 * during(3300, COUNT)
    values[1200:1240] = values[1200]
    values[1800:2200] += 3 * noise(1)[:400]
    assert {kind for kind, *_ in events(values)} == {"spike", "level_shift", "frozen", "variance"}


def test_a_switched_machine_still_shows_a_spike_while_it_runs():
    on = switched(300, 0)
    at = int(np.flatnonzero(on)[100])
    assert events(on * (50 + noise()) + 15 * during(at, at + 1)) == [("spike", at, at)]


@pytest.mark.parametrize("level", [12 + DAILY, np.exp(INDEX / 1200)], ids=["daily", "growing"])
def test_noise_that_grows_with_the_level_hides_no_spike_and_makes_none(level):
    values = level * (1 + 0.03 * noise() + 0.4 * during(3480, 3481))
    assert events(values) == [("spike", 3480, 3480)]


def test_a_counter_is_judged_by_its_rise():
    assert events((5 + 0.5 * noise() + 30 * during(2000, 2001)).cumsum()) == [("spike", 2000, 2000)]


def test_only_a_known_unit_makes_a_value_impossible():
    values = np.where(during(100, 101), 100.4, 96 + noise().clip(-3, 3))
    assert events(values, physical_limits("room humidity", "%")) == [("impossible", 100, 100)]
    assert events(values, physical_limits("motor load", "%")) == []
    assert events(np.where(during(100, 101), 999, 999.5 + noise())) == []


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, -3, 0.5, 9999, 1e12]), st.integers(1, 60), st.booleans()),
        min_size=1,
        max_size=12,
    )
)
def test_events_of_any_series_are_in_order_of_time_and_score(pieces):
    values = np.concatenate([level + noisy * noise()[:size] for level, size, noisy in pieces])
    times = TIMES[: len(values)]
    with np.errstate(all="raise", under="ignore"):
        found = detect(Readings.of(times, values), times).events
    assert all(e.start <= e.at <= e.end and np.isfinite([e.value, e.usual]).all() for e in found)
    assert [e.score for e in found] == sorted((e.score for e in found), reverse=True)
