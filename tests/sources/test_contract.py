"""What every `Reader` must do. A new database joins by adding a module to `backends`."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tagtalk.domain.catalog import Catalog
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError, Stopped
from tagtalk.domain.query import Bins, Filter, Selection
from tagtalk.domain.query import Test as Comparison
from tagtalk.domain.request import LabelFilter, Length, Period
from tagtalk.domain.times import Span
from tagtalk.sources.connecting import open_source
from tagtalk.sources.parquet import ParquetSource
from tests.analysis import by_pandas
from tests.analysis.tables import CLOCKS, SITES, generated, stored
from tests.sources.backends.parquet import Files


def parquet(tables):
    return ParquetSource(lambda: Catalog(tables))


def as_a_user_has_it(table, backend):
    """Its rows, with the names of its tags and labels on the columns."""
    rows = pq.read_table(table.files[0])
    named = (*table.labels, *(() if table.is_long else table.tags))
    names = {"time": "ts"} | {one.column: one.name for one in named}
    unit = "us" if "nanoseconds" in backend.lacks else "ns"
    rows = rows.set_column(0, "time", rows["time"].cast(pa.timestamp(unit, "UTC")))
    return rows.rename_columns([names.get(name, name) for name in rows.column_names])


@cache
def loaded(backend, tables):
    return backend.load({table.name: as_a_user_has_it(table, backend) for table in tables})


@pytest.fixture(scope="module")
def opened():
    with ExitStack() as stack:

        @cache
        def open_at(url):
            source = open_source(Connection.parse(url), ZoneInfo("UTC"))
            return stack.enter_context(closing(source)), source.catalog()

        yield open_at


@pytest.fixture
def load(backend, opened):
    """Gives a reader, and the tables as the database's own catalog has them."""

    def load(*tables):
        if isinstance(backend, Files):
            return parquet(tables).reader(), *tables
        if "before_1970" in backend.lacks and any(table.first < 0 for table in tables):
            pytest.skip("it stores no time before 1970")
        source, catalog = opened(loaded(backend, tables))
        found = {table.name.lower(): table for table in catalog.tables}
        return source.reader(), *(in_order(found[table.name], table) for table in tables)

    return load


def in_order(found, table):
    tags = found.tags_by_name
    tags = [tags.get(tag.name) or tags[tag.name.upper()] for tag in table.tags]
    return replace(found, tags=tuple(tags))


@cache
def to_the_microsecond(seed):
    plant = generated(seed)
    frame = plant.frame.assign(time=plant.frame["time"].dt.floor("us"))
    kept = frame if plant.has_sites else frame.drop(columns="site")
    table = stored(kept, plant.table.name, names=plant.names, long=plant.table.is_long)
    return replace(plant, frame=frame, tables=(table,))


@pytest.fixture(params=range(len(CLOCKS)))
def plant(request, backend):
    """Between them: every zone, both shapes of table, and all the awkward names."""
    return (to_the_microsecond if "nanoseconds" in backend.lacks else generated)(request.param)


def everything(table, tags=slice(1), zone="UTC", **parts):
    span = Span(table.first, table.last + 1)
    return Selection(table, table.tags[tags], span, ZoneInfo(str(zone)), **parts)


def hourly(**columns):
    length = len(next(iter(columns.values())))
    return pd.DataFrame(
        {"time": pd.date_range("2024", periods=length, freq="h", tz="UTC"), **columns}
    )


def test_the_catalog_has_each_tag_and_label(load, plant):
    _, table = load(plant.table)
    assert (table.is_long, table.first, table.last) == (
        plant.table.is_long,
        plant.table.first,
        plant.table.last,
    )
    for found, tag in zip(table.tags, plant.table.tags, strict=True):
        assert replace(found, column=tag.column, unit=tag.unit) == tag
    for found, label in zip(table.labels, plant.table.labels, strict=True):
        assert (found.name, found.splits_series) == (label.name, label.splits_series)
        assert (set(found.values), found.distinct) == (set(label.values), label.distinct)


def test_measures_leave_out_missing_values(load, plant):
    reader, table = load(plant.table)
    names = ("sum", "mean", "min", "max", "std", "var", "rms", "kurtosis", "p95")
    selection = everything(table, slice(2), scale=2.0, offset=-1.0)
    rows = reader.aggregate(selection, (*names, "first_time", "last_time")).to_pylist()
    by_tag = {row["tag"]: row for row in rows}
    assert len(rows) == 2 and reader.queries
    for column in ("x", "y"):
        row, present = by_tag[plant.names[column]], plant.frame.dropna(subset=column)
        for name in ("count", *names):
            assert row[name] == pytest.approx(by_pandas.STATISTICS[name](present[column] * 2 - 1))
        assert row["first_time"] == present["time"].min().value
        assert row["last_time"] == present["time"].max().value


def test_time_keys_follow_the_zones_clock(load, plant):
    reader, table = load(plant.table)
    rows = plant.frame.dropna(subset="x")
    for by in ("hour", "day", "week", "month", "clockhour", "weekday", "monthofyear"):
        is_bucket = by in ("hour", "day", "week", "month")
        key = Length(count=1, unit=by) if is_bucket else by
        found = reader.aggregate(everything(table, zone=plant.zone), (), (key,)).sort_by("key0")
        groups = rows.groupby(by_pandas.group(rows["time"], by, plant.zone))["time"]
        assert found["count"].to_pylist() == list(groups.size()), by
        keys = found["key0"].to_numpy()
        if is_bucket:  # each starts after the samples of the one before, and not after its own
            assert (keys <= groups.min().astype("int64")).all()
            assert (keys[1:] > groups.max().astype("int64")[:-1]).all()
        else:
            assert list(keys) == list(groups.size().index)


def test_a_scan_is_in_time_order_and_flags_what_is_marked(load, plant):
    reader, table = load(plant.table)
    nights = Period(weekdays=(5, 6), clock_from="22:00", clock_to="06:00")
    not_day = LabelFilter(column=plant.names["shift"], values=("day",), exclude=True)
    running = Comparison("=", 1, tag=table.tags[2], table=table)
    marked = Filter((not_day,), (Comparison(">", 9), running), nights)
    batches = reader.scan(everything(table, zone=plant.zone, marked=marked), table.labels[-1:])
    found = pd.concat(batch.to_pandas() for batch in batches)
    rows = plant.frame.dropna(subset="x")
    passing = (rows["shift"] != "day") & (rows["x"] > 9) & (rows["flag"] == 1)
    passing &= by_pandas.in_period(rows["time"], nights, plant.zone)
    assert list(found["time"]) == sorted(rows["time"].astype("int64"))
    assert sorted(found["value0"][found["marked"]]) == sorted(rows["x"][passing])
    assert found["label0"].value_counts().to_dict() == rows["shift"].value_counts().to_dict()


def test_label_values_are_text_and_case_matters(load):
    reader, table = load(stored(hourly(x=[1, 2, 4], site=list(SITES))))
    for value, total in zip(SITES, (1, 2, 4), strict=True):
        where = Filter((LabelFilter(column="site", values=(value, "x' OR '1'='1", "\0")),))
        [row] = reader.aggregate(everything(table, where=where), ("sum",), table.labels).to_pylist()
        assert (row["key0"], row["sum"]) == (value, total)


def test_a_span_excludes_its_end_to_the_nanosecond(load, backend):
    tick = 1000 if "nanoseconds" in backend.lacks else 1
    zero = 10**18 if "before_1970" in backend.lacks else 0
    times = pd.to_datetime([zero + n * tick for n in (-2, -1, 0, 1)], unit="ns", utc=True)
    reader, table = load(stored(pd.DataFrame({"time": times, "x": [1, 2, 4, 8]})))
    selection = replace(everything(table), span=Span(zero - 2 * tick + 1, zero + tick))
    names = ("first", "last", "min_time", "max_time")
    [row] = reader.aggregate(selection, names).to_pylist()
    assert [row[name] for name in names] == [2, 4, zero - tick, zero]


def test_an_empty_span_gives_no_rows(load):
    reader, table = load(stored(hourly(x=[1, 2])))
    selection = replace(everything(table), span=Span(0, 1))
    assert len(reader.aggregate(selection, ("mean",))) == 0
    assert sum(map(len, reader.scan(selection))) == 0


def test_each_tag_is_filtered_by_its_own_values(load):
    reader, table = load(stored(hourly(x=[1, 9, 0.1 + 0.2], y=[8, 0.3, 7])))
    selection = everything(table, slice(2), where=Filter(tests=(Comparison(">", 0.3),)))
    rows = reader.aggregate(selection, ()).to_pylist()
    assert {row["tag"]: row["count"] for row in rows} == {"x": 3, "y": 2}


def test_a_state_elsewhere_lasts_but_a_measurement_goes_stale(load):
    x = hourly(x=np.arange(8))
    other = hourly(on=[np.nan, 1, 0, 1], level=[5, 6, 5, 6])
    reader, ours, theirs = load(stored(x, "ours"), stored(other, "theirs"))
    for tag, expected in zip(theirs.tags, ([1, 3, 4, 5, 6, 7], [0, 1, 2, 3, 4]), strict=True):
        where = Filter(tests=(Comparison(">", 0, tag=tag, table=theirs),))
        batches = reader.scan(everything(ours, where=where))
        assert [value for batch in batches for value in batch["value0"].to_pylist()] == expected


def test_bins_correlation_and_rows(load):
    frame = hourly(x=[0, 0.3, 0.5, 1, np.nan], y=[2, 1, 5, 7, 9])
    reader, table = load(stored(frame))
    bins = reader.aggregate(everything(table), (), (Bins(0, 0.1, 10),))
    assert sorted(bins["key0"].to_pylist()) == [0, 3, 5, 9]
    [row] = reader.aggregate(
        everything(table), ("corr", "pairs"), against=table.tags[1]
    ).to_pylist()
    assert (row["corr"], row["pairs"]) == (pytest.approx(frame["x"].corr(frame["y"])), 4)
    assert reader.aggregate(everything(table, slice(0)), ())["count"].to_pylist() == [5]


def test_figures_far_from_zero_keep_their_digits(load):
    frame = hourly(x=1e9 + np.arange(40) % 7 / 2, y=1e9 - np.arange(40) % 5.0)
    reader, table = load(stored(frame))
    measures = ("std", "var", "corr", "p50")
    [row] = reader.aggregate(everything(table), measures, against=table.tags[1]).to_pylist()
    x, y = frame["x"] - 1e9, frame["y"] - 1e9
    assert [row[name] for name in measures[:3]] == pytest.approx(
        [x.std(), x.var(), x.corr(y)], rel=1e-4
    )
    assert row["p50"] == frame["x"].median()


def test_one_sample_has_no_spread(load):
    reader, table = load(stored(hourly(x=[3.5, 4.5])))
    found = reader.aggregate(everything(table), ("std",), (Length(count=1, unit="hour"),))
    assert found["std"].to_pylist() == [None, None]


def test_after_an_interrupt_every_query_is_stopped(load):
    reader, table = load(stored(hourly(x=[1, 2])))
    reader.interrupt()
    with pytest.raises(Stopped):
        reader.aggregate(everything(table), ())
    with pytest.raises(Stopped):
        list(reader.scan(everything(table)))


def test_a_lost_file_is_an_error_that_names_the_table():
    table = stored(hourly(x=[1, 2]), "boiler")
    table.files[0].unlink()
    with pytest.raises(SourceError, match="boiler"):
        parquet((table,)).reader().aggregate(everything(table), ())
