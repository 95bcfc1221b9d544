import numpy as np
import pandas as pd
import pytest

from tests.analysis.forecast.asking import Plant


def ahead(count, unit):
    return {"count": count, "unit": unit}


def hourly(days=21):
    time = pd.date_range("2024-01-01", periods=24 * days, freq="h")
    noise = np.random.default_rng(0).normal(0, 0.3, (2, len(time)))
    day = np.cos(2 * np.pi * (time.hour - 14) / 24)
    return pd.DataFrame({"time": time, "load": 50 + 10 * day + noise[0], "flow": 5 + noise[1]})


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    return Plant(tmp_path_factory.mktemp("plant"), hourly())


def test_gives_a_row_per_step_and_a_leaderboard_with_seasonal_naive(plant):
    answer = plant.ask("forecast", tags=["load"], horizon=ahead(24, "hour"))
    table = answer.table("forecast")
    assert list(table.columns) == ["tag", "time", "forecast", "lower", "upper"]
    assert list(table.time) == [f"2024-01-22 {hour:02}:00" for hour in range(24)]
    assert ((table.lower < table.forecast) & (table.forecast < table.upper)).all()
    assert answer.fact("forecast highest") == pytest.approx(60, abs=0.5)
    board = answer.table("leaderboard").set_index("model")
    assert board.backtest_error.is_monotonic_increasing
    assert board.against_naive["seasonal naive"] == 1
    assert "Cycles found: daily." in answer.text


def test_several_tags_share_a_table_and_a_page(plant):
    answer = plant.ask("forecast", horizon=ahead(6, "hour"))
    assert answer.table("forecast").tag.value_counts().to_dict() == {"load": 6, "flow": 6}
    assert [view.name for view in answer.result.charts[0].tags] == ["load", "flow"]


def test_a_named_model_is_used_even_when_another_is_better(plant):
    answer = plant.ask("forecast", tags=["load"], horizon=ahead(12, "hour"), method="naive")
    assert set(answer.table("forecast").forecast) == {hourly().load.iloc[-1]}
    assert "did better" in answer.text


def test_a_period_after_the_data_is_what_gets_forecast(plant):
    day = {"start": "2024-01-23", "end": "2024-01-24"}
    times = plant.ask("forecast", tags=["load"], periods=[day]).table("forecast").time
    assert list(times) == [f"2024-01-23 {hour:02}:00" for hour in range(24)]


def test_a_period_within_the_data_is_what_is_learnt_from(plant):
    early = {"end": "2024-01-10"}
    answer = plant.ask("forecast", tags=["load"], periods=[early], horizon=ahead(1, "hour"))
    assert list(answer.table("forecast").time) == ["2024-01-10 00:00"]


def test_a_limit_is_answered_and_does_not_filter_the_history(plant):
    over = {"op": ">", "value": 56}
    answer = plant.ask("forecast", tags=["load"], horizon=ahead(1, "day"), conditions=[over])
    assert "first expected at **2024-01-22 11:00**" in answer.text
    assert answer.result.rows == 21 * 24


@pytest.mark.parametrize(("value", "unit"), [(56, "°C"), (132.8, "°F"), (132.8, None)])
def test_a_limit_is_put_in_the_unit_of_the_forecast(plant, value, unit):
    over, units = {"op": ">", "value": value, "unit": unit}, {"stored_unit": "°C", "unit": "°F"}
    answer = plant.ask("forecast", tags=["load"], conditions=[over], **units)
    assert "first expected at **2024-01-22 11:00**" in answer.text
    assert [marker.at for marker in answer.result.charts[0].markers] == [132.8]


@pytest.mark.parametrize(
    ("request_", "outcome", "words"),
    [
        ({"method": "lstm"}, "clarify", "no forecast model called “lstm”"),
        ({"horizon": ahead(30, "day")}, "declined", "too short"),
        ({"horizon": ahead(1e6, "year")}, "clarify", "more than 1,000 steps"),
        ({"every": ahead(1, "minute")}, "clarify", "finer steps"),
        ({"by": ["month"]}, "declined", "too short"),
        ({"periods": [{"end": "2020-01-01"}]}, "no_data", "no data"),
        ({"horizon": ahead(10, "day")}, "answered", "too short to test more than the first 126"),
    ],
)
def test_says_what_it_cannot_do(plant, request_, outcome, words):
    answer = plant.ask("forecast", tags=["load"], **request_)
    assert answer.result.outcome == outcome
    assert words in answer.text


def test_jitter_a_duplicate_and_a_gap_are_mended_aloud(tmp_path):
    random = np.random.default_rng(1)
    minutes = np.r_[0:600, 720:1440, 300]
    jitter = random.integers(-3, 4, 1440)[minutes]
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(60 * minutes + jitter, "s")
    frame = pd.DataFrame({"time": time, "level": 20 + random.normal(size=len(time))})
    answer = Plant(tmp_path, frame).ask("forecast", horizon=ahead(1, "hour"))
    assert list(answer.table("forecast").time) == [f"2024-01-02 00:{m:02}" for m in range(60)]
    assert "1,440 steps of 1 minute" in answer.text
    assert "1 duplicate time averaged" in answer.text
    assert "a gap of 2 hours from 2024-01-01 10:00" in answer.text


@pytest.mark.parametrize(("end", "hours"), [("2024-03-31", 23), ("2024-04-03", 24)])
def test_the_daily_shape_follows_the_clock_when_it_changes(tmp_path, end, hours):
    time = pd.date_range("2024-03-10", end, freq="h", tz="Europe/Berlin", inclusive="left")
    frame = pd.DataFrame({"time": time, "load": np.where(time.hour == 8, 90.0, 10.0)})
    answer = Plant(tmp_path, frame, zone="Europe/Berlin").ask("forecast", horizon=ahead(1, "day"))
    table = answer.table("forecast")
    assert len(table) == hours
    assert table.time[table.forecast.idxmax()] == f"{end} 08:00"
    assert "gap" not in answer.text


@pytest.mark.parametrize(
    ("freq", "dates"),
    [
        ("MS", ["2024-01-01", "2024-02-01", "2024-03-01"]),
        ("ME", ["2024-01-31", "2024-02-29", "2024-03-31"]),
    ],
)
def test_months_step_by_the_calendar(tmp_path, freq, dates):
    time = pd.date_range("2020-01-01", periods=48, freq=freq)
    frame = pd.DataFrame({"time": time, "gas": 100.0 + 2 * np.arange(48)})
    plant = Plant(tmp_path, frame, zone="America/New_York")
    table = plant.ask("forecast", horizon=ahead(3, "month")).table("forecast")
    assert list(table.time) == dates
    assert list(table.forecast) == pytest.approx([196, 198, 200])


def test_a_day_cut_short_does_not_drag_down_daily_totals(tmp_path):
    plant = Plant(tmp_path, hourly(30)[:-15])
    answer = plant.ask(
        "forecast", tags=["load"], by=["day"], stats=["sum"], horizon=ahead(2, "day")
    )
    table = answer.table("forecast")
    assert list(table.time) == ["2024-01-30", "2024-01-31", "2024-02-01"]
    assert list(table.forecast) == pytest.approx([1200] * 3, abs=3)


def test_days_that_never_have_data_are_not_forecast(tmp_path):
    time = pd.bdate_range("2024-01-01", periods=60)
    frame = pd.DataFrame({"time": time, "output": np.random.default_rng(0).normal(100, 1, 60)})
    table = Plant(tmp_path, frame).ask("forecast", horizon=ahead(1, "week")).table("forecast")
    assert list(table.time) == [f"2024-03-{day}" for day in range(25, 30)]


def test_a_long_horizon_gets_a_coarser_step(tmp_path):
    time = pd.date_range("2024-01-01", periods=4 * 8640, freq="10s")
    frame = pd.DataFrame({"time": time, "level": np.random.default_rng(0).normal(7, 1, len(time))})
    answer = Plant(tmp_path, frame).ask("forecast", horizon=ahead(6, "hour"))
    assert "360 steps of 1 minute" in answer.text
    assert answer.fact("forecast mean") == pytest.approx(7, abs=0.1)


def test_an_error_code_is_not_learnt_from(tmp_path):
    frame = hourly(7)
    frame.loc[[100, 166], "load"] = -9999
    answer = Plant(tmp_path, frame).ask("forecast", tags=["load"], horizon=ahead(1, "day"))
    assert answer.fact("forecast mean") == pytest.approx(50, abs=0.3)
    assert "-9,999 left out" in answer.text


def test_old_data_beyond_a_long_gap_is_left_out(tmp_path):
    frame = hourly(40)
    frame.loc[:239, "load"] += 500
    plant = Plant(tmp_path, pd.concat([frame[:240], frame[600:]]))
    answer = plant.ask("forecast", tags=["load"], horizon=ahead(1, "day"))
    assert "long gap" in answer.assumptions
    assert answer.fact("forecast mean") == pytest.approx(50, abs=0.3)


def test_irregular_events_are_counted_per_step(tmp_path):
    random = np.random.default_rng(0)
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.exponential(1, 1500).cumsum(), "h")
    plant = Plant(tmp_path, pd.DataFrame({"time": time, "size": random.normal(3, 1, 1500)}))
    answer = plant.ask("forecast", by=["day"], stats=["count"], horizon=ahead(3, "day"))
    assert answer.fact("forecast mean") == pytest.approx(24, abs=3)
    answer = plant.ask("forecast", horizon=ahead(1, "day"))
    assert answer.fact("forecast mean") == pytest.approx(3, abs=0.4)
    assert "steps of 6 hours" in answer.text


def test_a_logger_that_runs_a_little_off_keeps_its_round_step(tmp_path):
    random = np.random.default_rng(0)
    seconds = 60 * np.arange(300) + random.uniform(-3, 3, 300)
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s")
    plant = Plant(tmp_path, pd.DataFrame({"time": time, "level": random.normal(size=300)}))
    table = plant.ask("forecast", horizon=ahead(2, "minute")).table("forecast")
    assert list(table.time) == ["2024-01-01 05:00", "2024-01-01 05:01"]


def test_the_total_of_several_machines_is_their_sum(tmp_path):
    frame = pd.concat([hourly(7).assign(machine=name) for name in ("north", "south")])
    answer = Plant(tmp_path, frame).ask(
        "forecast", tags=["flow"], pooled=True, stats=["sum"], horizon=ahead(10, "hour")
    )
    assert answer.fact("forecast sum") == pytest.approx(2 * 5 * 10, abs=3)


def test_the_total_of_a_power_is_energy_and_a_counter_is_not_added_up(tmp_path):
    time = pd.date_range("2024-01-01", periods=4 * 24 * 16, freq="15min")
    plant = Plant(
        tmp_path, pd.DataFrame({"time": time, "load_kw": 10.0, "meter": range(len(time))})
    )
    asked = {"stats": ["sum"], "horizon": ahead(2, "day")}
    daily = plant.ask("forecast", tags=["load_kw"], by=["day"], **asked)
    assert list(daily.table("forecast")["forecast"]) == pytest.approx([240, 240])
    assert "Total: **480 kWh**" in daily.text
    asked["horizon"] = ahead(1, "hour")
    assert "Total: **10 kWh**" in plant.ask("forecast", tags=["load_kw"], **asked).text
    counter = plant.ask("forecast", tags=["meter"], **asked)
    assert "Total" not in counter.text
    assert "unused.note" in [note.key for note in counter.result.warnings]
