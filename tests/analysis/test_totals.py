"""Totals of counters and of rates that are logged on change, against what was really used."""

import numpy as np
import pandas as pd
import pytest

from tagtalk.domain.request import Condition, Period
from tagtalk.sources import parquet
from tests.analysis.tables import plant_of
from tests.analysis.test_answers import frame, say

# In each hour of five days. A meter is read as each hour starts, and once more at the end.
USED = 20.0 + np.arange(120) * 7 % 11
METER = 9000 + np.r_[0, USED.cumsum()]
DAILY = list(USED.reshape(5, 24).sum(axis=1))
SECOND_DAY = Period(start="2024-01-02", end="2024-01-03")


def with_readings(changes):
    readings = METER.copy()
    readings[list(changes)] = list(changes.values())
    return readings


def totals(plant, statistic="increase", **request):
    result = plant.ask(**{"tags": ["x"], "stats": ["sum"]} | request)
    return pytest.approx([fact.value for fact in result.facts if fact.statistic == statistic])


@pytest.mark.parametrize("batch", [7, 1000])
@pytest.mark.parametrize(
    "readings",
    [
        METER,
        METER % 10_000,
        (METER + 55_000) % 2**16,
        (METER + 22_000 + 2**15) % 2**16 - 2**15,
        np.r_[METER[:31], METER[31:] - METER[30]],
        with_readings({30: 0, 31: 0, 32: 0, 80: -9999}),
        with_readings({30: 999_999}),
        with_readings({30: np.nan, 31: np.nan}),
    ],
    ids=["steady", "digits", "register", "signed", "reset", "dropouts", "spike", "gap"],
)
def test_a_counter_gives_what_was_used(readings, batch, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", batch)
    plant, asked = plant_of(frame(x=readings)), {"stats": ["increase"]}
    assert totals(plant, **asked) == [USED.sum()]
    assert totals(plant, **asked, by=["day"]) == DAILY
    assert totals(plant, **asked, periods=[SECOND_DAY]) == DAILY[1:2]
    nights = Period(clock_from="22:00", clock_to="02:00")
    assert totals(plant, **asked, periods=[nights]) == [
        USED.reshape(5, 24)[:, [0, 1, 22, 23]].sum()
    ]


def test_a_total_is_the_increase_if_the_readings_are_a_counters():
    shifts = USED.reshape(15, 8).cumsum(axis=1).ravel()
    plant = plant_of(frame(x=np.r_[0, shifts]))
    assert totals(plant, by=["day"]) == DAILY
    [restarts] = plant.ask(stats=["sum"]).assumptions
    assert (restarts.key, restarts.values["count"]) == ("stat.restart", 14)
    assert totals(plant_of(frame(x=USED))) == []
    warming_up = np.r_[np.arange(2100) / 100, 21 + np.sin(np.arange(3000))]
    assert totals(plant_of(frame("min", x=warming_up))) == []
    idle_at_first = np.r_[np.zeros(2100), np.arange(3000)] + 500
    assert totals(plant_of(frame("min", x=idle_at_first))) == [2999]


def test_a_replaced_meter_loses_one_step_and_says_so():
    plant = plant_of(frame(x=np.r_[METER[:31], METER[31:] - 4000]))
    assert totals(plant, stats=["increase"]) == [USED.sum() - USED[30]]
    assert "x leapt at 2024-01-02 07:00" in say(plant, stats=["increase"])
    assert "계량기를 교체" in say(plant, "ko", stats=["increase"])


def test_each_station_counts_on_its_own_under_a_condition_and_in_the_unit_asked():
    is_on = np.arange(121) % 3 == 0
    sites = [frame(x=METER * n % 10_000, on=is_on * 1.0, site=f"s{n}") for n in (1, 2)]
    plant = plant_of(pd.concat(sites, ignore_index=True), units={"x": "kWh"})
    assert totals(plant, unit="MWh") == [3 * USED.sum() / 1000]
    assert totals(plant, by=["label"]) == [USED.sum(), 2 * USED.sum()]
    on = Condition(tag="on", op="=", value=1)
    assert totals(plant, conditions=[on]) == [3 * USED[::3].sum()]


def test_a_rate_that_is_logged_on_change_holds_until_the_next_sample():
    hours = [0, 6, 6.5, 6.75, 18, 23, 73, 73.1, 80]
    times = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(hours, "h")
    rows = pd.DataFrame({"time": times, "x": [0, 20, 60, 100, 0, 5, 10, 0, 0]})
    plant = plant_of(rows, units={"x": "kW"})
    daily = [10 + 15 + 1125 + 5, 120, 120, 5 + 1]
    assert totals(plant, "integral", by=["day"]) == daily
    assert totals(plant, "integral") == [sum(daily)]
    assert "however long each one held" in say(plant, stats=["mean"])
    above = Condition(op=">", value=50)
    assert totals(plant, "integral", conditions=[above]) == [15 + 1125]


def test_the_plain_sum_is_given_only_on_request_and_after_the_true_total():
    steam = plant_of(frame("30min", x=[4.0, 6, 8, 2]), units={"x": "t/h"})
    assert say(steam, stats=["sum"]) == "The total over time of x is 10 t."
    both = say(steam, stats=["sum"], plain_sum=True)
    assert both.endswith("- Total over time: 10 t\n- Sum of the samples: 20")
    meter = plant_of(frame(x=METER))
    assert totals(meter, "sum") == []
    for statistic in ("sum", "increase"):
        assert totals(meter, "sum", stats=[statistic], plain_sum=True) == [METER.sum()]


def test_a_limit_on_daily_totals_is_on_the_figure_that_is_given():
    steam = plant_of(frame("30min", x=[4.0] * 48 + [6.0] * 48), units={"x": "t/h"})
    above = Condition(op=">", value=100)
    assert say(steam, stats=["sum"], by=["day"], having=above).startswith("1 of 2")
    assert say(steam, stats=["sum"], by=["day"], having=above, plain_sum=True).startswith("2 of 2")


def test_rates_in_different_units_have_totals_in_one():
    plant = plant_of(frame(x=[1.0, 2], y=[500.0, 1500]), units={"x": "t/h", "y": "kg/h"})
    assert totals(plant, "integral", tags=["x", "y"]) == [3, 2]
    assert totals(plant, "integral", tags=["y", "x"]) == [2000, 3000]
    assert totals(plant, "integral", unit="kg") == [3000]
