import numpy as np
import pandas as pd
import pytest

from tests.analysis.forecast.asking import Plant


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    time = pd.date_range("2024-01-01", "2024-02-15", freq="15min", inclusive="left")
    noise = np.random.default_rng(0).normal(size=(3, len(time)))
    blocked = (time >= "2024-02-01") & (time < "2024-02-04")
    frame = pd.DataFrame(
        {
            "time": time,
            "flow": 100 - 30 * blocked + 15 * (time == "2024-01-10 06:00") + noise[0],
            "pressure": 5 + 0.1 * (2 * blocked + noise[1]),
            "voltage": 230 + noise[2],
        }
    )
    return Plant(tmp_path_factory.mktemp("plant"), frame)


def test_ranks_events_and_names_the_tags_that_moved_too(plant):
    answer = plant.ask("anomaly", tags=["flow"])
    assert answer.table("anomalies")[["tag", "start", "end", "kind"]].values.tolist() == [
        ["flow", "2024-02-01 00:00", "2024-02-03 23:45", "level shift"],
        ["flow", "2024-01-10 06:00", "2024-01-10 06:00", "spike"],
    ]
    shift, spike = answer.text.splitlines()[-2:]
    assert shift.endswith("Also moved: pressure.")
    assert "Also moved" not in spike
    assert answer.fact("median after") == pytest.approx(70, abs=0.5)
    assert len(answer.result.charts[0].shaded) == 2


def test_a_day_that_is_bad_throughout_is_judged_by_the_days_around_it(plant):
    day = {"start": "2024-02-02", "end": "2024-02-03"}
    answer = plant.ask("anomaly", tags=["flow"], periods=[day])
    assert list(answer.table("anomalies").kind) == ["level shift"]


def test_events_outside_the_period_are_not_reported(plant):
    week = {"start": "2024-01-15", "end": "2024-01-22"}
    answer = plant.ask("anomaly", periods=[week])
    assert "no anomaly" in answer.text
    assert answer.result.tables == []


def test_top_shortens_the_list_but_not_the_count(plant):
    answer = plant.ask("anomaly", tags=["flow"], top=1, by=["day"])
    assert "2 anomalies" in answer.text
    assert len(answer.table("anomalies")) == 1
    assert "2024-02-01, 2024-02-02, 2024-02-03." in answer.text


def test_a_period_with_no_data_is_not_called_healthy(plant):
    assert plant.ask("anomaly", periods=[{"start": "2025-01-01"}]).result.outcome == "no_data"


def test_a_handful_of_samples_is_not_called_healthy(tmp_path):
    frame = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=9), "x": np.arange(9.0)})
    answer = Plant(tmp_path, frame).ask("anomaly")
    assert answer.result.outcome == "declined"
    assert "only 9 samples" in answer.text


def test_one_bad_sample_survives_the_bucketing_of_a_long_series(tmp_path):
    time = pd.date_range("2024-01-01", periods=300_000, freq="s")
    values = np.random.default_rng(0).normal(50, 1, len(time))
    values[123_457] = 60
    answer = Plant(tmp_path, pd.DataFrame({"time": time, "x": values})).ask("anomaly")
    assert len(answer.table("anomalies")) == 1
    [reading] = [fact for fact in answer.result.facts if fact.statistic == "value"]
    assert (reading.value, reading.time) == (60, time[123_457].value)
    assert "steps of 10 seconds" in answer.assumptions


def test_finds_the_start_of_a_real_rotor_imbalance(tmp_path, sample_data):
    plant = Plant(tmp_path, sample_data / "skab/other/5.csv")
    table = plant.ask("anomaly", tags=["Accelerometer1RMS"]).table("anomalies")
    assert table.start[0] == "2020-02-08 16:16:48"


def test_a_stop_is_told_though_it_is_no_anomaly(tmp_path):
    time = pd.date_range("2024-01-01", "2024-01-21", freq="15min", inclusive="left")
    running = (time < "2024-01-10") | (time >= "2024-01-13")
    flow = running * np.random.default_rng(0).normal(100, 1, len(time))
    plant = Plant(tmp_path, pd.DataFrame({"time": time, "flow": flow}))
    text = plant.ask("anomaly").text
    assert "no anomaly" in text
    assert "zero from 2024-01-10 00:00 to 2024-01-12 23:45" in text
    assert "zero" not in plant.ask("anomaly", periods=[{"start": "2024-01-15"}]).text


@pytest.mark.parametrize("weekday", [2, 5, 6])
def test_a_stop_on_one_day_of_every_week_is_routine_in_a_short_history(tmp_path, weekday):
    time = pd.date_range("2024-01-01", "2024-01-25", freq="min", inclusive="left")
    noise = np.random.default_rng(weekday).normal(size=len(time))
    flow = 80 + 40 * ((time.hour > 7) & (time.hour < 18) & (time.day_of_week < 5)) + noise
    is_routine = (time.day_of_week == weekday) & (time.hour >= 2) & (time.hour < 5)
    is_a_trip = (time >= "2024-01-16 11:00") & (time < "2024-01-16 12:00")
    frame = pd.DataFrame({"time": time, "flow": flow * ~(is_routine | is_a_trip)})
    found = Plant(tmp_path, frame).ask("anomaly", tags=["flow"]).table("anomalies")
    assert list(found.start) == ["2024-01-16 11:00"]
