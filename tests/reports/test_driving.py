"""Harsh events are those that were put into a simulated drive, whichever sensors show them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analysis import driving
from tests.reports import samples
from tests.reports.samples import Read

DRIVE = samples.drive()
G = 9.80665
KMH = {"speed (km/h)": DRIVE.speed * 3.6}
HEADING = np.degrees(DRIVE.turn.cumsum() / 10) % 360
SENSORS = {
    "in m/s²": {"AccX (m/s2)": DRIVE.forwards, "AccY (m/s2)": DRIVE.sideways, **KMH},
    "an upright phone, in g": {
        "acc_x": DRIVE.forwards / G + 0.1,
        "acc_y": 1 + DRIVE.turn / 100,
        "acc_z": DRIVE.sideways / G,
        "gyro_z": DRIVE.turn,
    },
    "speed and heading": {**KMH, "heading": HEADING},
    "speed and yaw": {
        "speed (mph)": DRIVE.speed / 0.44704,
        "yaw_rate (deg/s)": np.degrees(DRIVE.turn),
    },
}


def counts(report, **fields):
    return [report.values(f"harsh {kind}", **fields) for kind in driving.THRESHOLDS]


@pytest.mark.parametrize("sensors", SENSORS)
def test_events_are_found_and_potholes_are_not(ask_about, sensors):
    report = Read(
        ask_about(pd.DataFrame({"time": DRIVE.time, **SENSORS[sensors]}), "write a report")
    )
    assert "Driving report" in report.text("header")
    assert counts(report) == [[2], [3], [1]]
    assert max(report.values("peak braking")) == pytest.approx(6, abs=0.1)
    assert ("g was assumed" in report.text("header")) == ("phone" in sensors)


def test_a_fleet_in_a_long_table_against_pandas(ask_about):
    wild = pd.DataFrame({"time": DRIVE.time, **SENSORS["in m/s²"], "vehicle": "wild"})
    calm = wild.assign(vehicle="calm", **{x: wild[x] / 3 for x in ("AccX (m/s2)", "AccY (m/s2)")})
    long = pd.concat([wild, calm]).melt(["time", "vehicle"], var_name="name")
    report = Read(ask_about(long, "driving report"))
    assert counts(report, labels=["calm"]) == [[0], [0], [0]]
    smooth = DRIVE.set_index("time").forwards.rolling("500ms").mean()
    assert max(report.values("peak braking", labels=["wild"])) == pytest.approx(-smooth.min())
    distance = np.trapezoid(DRIVE.speed, dx=0.1) / 1000
    assert report.values("distance", labels=["wild"]) == [pytest.approx(distance)]


def test_a_slow_log_is_not_called_calm(ask_about):
    report = Read(ask_about(pd.DataFrame({"time": DRIVE.time, **KMH})[::300], "driving report"))
    assert counts(report) == [[], [], []]
    assert "could not be measured" in report.text("#findings")


@settings(max_examples=15)
@given(st.lists(st.integers(1, 5999), max_size=8, unique=True))
def test_where_batches_end_changes_nothing(cuts):
    times = np.arange(6000) * 10**8

    def found(edges):
        def stream(values):
            return zip(np.split(times, edges), np.split(values.to_numpy(), edges), strict=True)

        streams = driving.smoothed(stream(DRIVE.forwards)), driving.rates(stream(DRIVE.speed))
        events = [one for x in streams for one in driving.manoeuvres(x, ["braking"])]
        return [(one.start, one.end, round(one.peak, 6)) for one in events]

    assert found(sorted(cuts)) == found([]) != []
