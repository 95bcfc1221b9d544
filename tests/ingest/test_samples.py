"""Public data sets, against pandas told exactly how to read each."""

import numpy as np
import pandas as pd
import pytest


def check(loaded, frame, times, by=None):
    frame = frame.assign(_time=times).sort_values([by, "_time"] if by else "_time", kind="stable")
    numbers = frame.select_dtypes("number")
    assert set(loaded.units) == set(numbers)
    assert loaded.select("epoch_ns(time)") == frame._time.dt.as_unit("ns").astype("int64").tolist()
    for name in numbers:
        np.testing.assert_array_equal(np.array(loaded[name], float), numbers[name])
    for label in loaded.table.labels:
        assert loaded[label.name] == frame[label.name].tolist()
        assert label.splits_series == (label.name == by)


@pytest.mark.parametrize(
    "pattern",
    ["nab/*/*.csv", "skab/*/*.csv", "ett/*.csv", "occupancy/*.txt", "vega/*.csv"],
)
def test_tables_that_start_with_their_time(load, sample_data, pattern):
    paths = sorted(sample_data.glob(pattern))
    assert paths
    for path in paths:
        frame = pd.read_csv(path, sep=";" if pattern.startswith("skab") else ",")
        times = pd.to_datetime(frame.pop(frame.columns[0]), format="ISO8601")
        check(load(path, replace=True), frame, times)


def test_korean_stations(load, sample_data):
    [path] = sample_data.glob("seoul_air/*.csv")
    frame = pd.read_csv(path, encoding="cp949")
    check(
        load(path),
        frame,
        pd.to_datetime(frame.pop("측정일시").astype(str), format="%Y%m%d"),
        by="측정소명",
    )


def test_day_first_with_an_hour_column(load, sample_data):
    [path] = sample_data.glob("seoul_bike/*.csv")
    frame = pd.read_csv(path)
    dates = pd.to_datetime(frame.pop("Date"), format="%d/%m/%Y")
    check(load(path), frame, dates + pd.to_timedelta(frame.pop("Hour"), "h"))


def test_waveforms_keep_nanoseconds(load, sample_data):
    path = sample_data / "bearing/bearing_a.parquet"
    frame, loaded = pd.read_parquet(path), load(path)
    check(loaded, frame, frame.pop("time"))
    assert loaded.table.step == round(1e9 / 51_200)


def test_geojson_agrees_with_its_csv(load, sample_data):
    one, other = (load(path, table=path.name) for path in sample_data.glob("vega/earthquakes.*"))
    assert one.times() == other.times()
    for name in ("mag", "latitude", "longitude"):
        assert one[name] == other[name]
