"""What is Machbase's own. The rest is in the contract suite, under tests/sources."""

import threading
from dataclasses import replace
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analysis import faults
from tagtalk.chat import Workspace
from tagtalk.domain import calendar
from tagtalk.domain.connection import Connection
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.raw_sql import SqlRefused, SqlWrites
from tagtalk.domain.request import Length, Period
from tagtalk.domain.times import DAY, HOUR, Span
from tagtalk.sources.machbase import scanning
from tagtalk.sources.machbase.clock import Clock
from tagtalk.sources.machbase.listing import Listing
from tests.analysis.tables import CLOCKS
from tests.machbase.engine import SqlError
from tests.machbase.plant import AWKWARD, ZONE, series

HOURLY, DAILY = (Length(count=1, unit=unit) for unit in ("hour", "day"))


def arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def samples(count, step="1min", start="2024-03-30 20:07", **columns):
    times = pd.date_range(start, periods=count, freq=step, tz="UTC")
    return pd.DataFrame({"name": "a", "time": times, "value": np.sin(np.arange(count))} | columns)


def whole(table, *names, zone=ZONE):
    tags = tuple(table.tags_by_name[name] for name in names) or table.tags[:1]
    return Selection(table, tags, Span(table.first, table.last + 1), ZoneInfo(zone))


@pytest.mark.parametrize(
    "sql",
    [
        "WITH x AS (SELECT 1) SELECT * FROM x",
        "SELECT 1 UNION SELECT 2",
        "SELECT NAME FROM M$SYS_USERS GROUP BY 1",
        "SELECT 1 AS TIME",
        "SELECT 1 AS 값",
        "SELECT CORR(1, 2)",
        "SELECT 7 % 2",
        "SELECT EXTRACT(EPOCH FROM FROM_TIMESTAMP(1))",
        "SELECT DATE_TRUNC('day', FROM_TIMESTAMP(1), 2)",
        "SELECT DATE_TRUNC(FROM_TIMESTAMP(1), 'day')",
        "SELECT DATE_BIN('day', 1, FROM_TIMESTAMP(1))",
        "SELECT ROLLUP('min', 1, NAME) FROM M$SYS_USERS",
    ],
)
def test_the_stand_in_refuses_what_machbase_lacks(server, sql):
    with pytest.raises(SqlError):
        server.query(sql)


def test_the_stand_in_has_a_zone_of_its_own_and_weeks_from_sunday(server):
    noon = pd.Timestamp("2024-03-06 12:00", tz="UTC").value
    _, _, [[week]] = server.query(f"SELECT DATE_TRUNC('week', FROM_TIMESTAMP({noon}))")
    assert week == pd.Timestamp("2024-03-03", tz="Asia/Kolkata").value


def test_tables_are_found_with_their_owners_and_shapes(neo, opened):
    kim, lee = neo.owner(), neo.owner()
    neo.make(kim, "rooms", arrow(samples(6, name=["a", "b"] * 3, humidity=50.5)))
    neo.make(lee, "rooms", arrow(samples(3, quality=["Good", "Bad input", None])))
    neo.execute(f"CREATE TABLE {kim}.EVENTS (LINE VARCHAR(9), SPEED DOUBLE, NOTE TEXT)")
    neo.execute(f"INSERT INTO {kim}.EVENTS (LINE, SPEED) VALUES ('north', 2.5)")
    neo.execute(f"CREATE LOOKUP TABLE {kim}.CODES (CODE INT, SINCE DATETIME)")
    neo.execute(
        f"CREATE TAG TABLE {kim}.RAIL (N VARCHAR(9) PRIMARY KEY, KM DOUBLE BASETIME, V DOUBLE)"
    )
    source = opened(
        neo.url(*(f"{kim}.{t}" for t in ("rooms", "events", "codes", "rail")), f"{lee}.rooms")
    )
    found = {table.layout.full_name: table for table in source.catalog().tables}
    assert found.keys() == {f"{kim}.ROOMS", f"{kim}.EVENTS", f"{lee}.ROOMS"}
    several, log, one = found[f"{kim}.ROOMS"], found[f"{kim}.EVENTS"], found[f"{lee}.ROOMS"]
    assert [tag.name for tag in several.tags] == ["VALUE", "HUMIDITY"]
    assert [(x.name, x.values, x.splits_series) for x in several.labels] == [
        ("NAME", ("a", "b"), True)
    ]
    assert (log.time_column, log.tags[0].maximum) == ("_ARRIVAL_TIME", 2.5)
    assert [(tag.name, tag.count) for tag in one.tags] == [("a", 2)]  # a bad value is a missing one
    assert ["distance" in x.problem for x in source.layouts() if x.problem] == [True]
    assert source.version() == "Machbase Neo v8.5.10"


def test_a_newer_neo_has_databases_with_names():
    """The stand-in is version 8.5, so these are the replies that 8.7 is reported to give."""

    def run(sql):
        if "M$SYS_TABLES" in sql:
            return [["KIM", "EVENTS", 7, 0, 1, *["PLANT_DB"] * ("DATABASE_NAME" in sql)]]
        if "M$SYS_COLUMNS" in sql:
            return [["SINCE", 6, 8, 1, 0], ["SPEED", 20, 8, 2, 0]]
        assert sql == "SELECT COUNT(*) FROM PLANT_DB.KIM.EVENTS"
        return [[3]]

    [found] = Listing(run, Connection("machbase", "neo.invalid")).tables()
    assert (found.layout.full_name, found.mark.rows) == ("PLANT_DB.KIM.EVENTS", 3)


def test_fresh_rows_and_new_tags_show_at_the_next_question(neo, opened):
    name = neo.make(neo.owner(), "live", arrow(samples(5)))
    source = opened(neo.url(name))
    assert source.catalog().tables[0].rows == 5
    neo.write(name, arrow(samples(2, start="2024-04-01", name="b")))
    assert {tag.name: tag.count for tag in source.catalog().tables[0].tags} == {"a": 5, "b": 2}


def test_nan_and_infinity_are_missing_values(neo, opened):
    frame = samples(5, value=[1, 2, 4, 0, 0]).assign(other=1.5)
    rows = arrow(frame).set_column(
        2, "value", pa.array([1, np.nan, 4, np.inf, None], from_pandas=False)
    )
    source = opened(neo.url(neo.make(neo.owner(), "odd", rows)))
    [table] = source.catalog().tables
    found = source.reader().aggregate(whole(table, "VALUE", "OTHER"), ("mean", "max", "std"))
    assert found.select(["count", "mean", "max"]).to_pydict() == {
        "count": [2, 5], "mean": [2.5, 1.5], "max": [4, 1.5]
    }  # fmt: skip
    assert [b["value0"].to_pylist() for b in source.reader().scan(whole(table))] == [[1, 4]]


def test_pages_neither_lose_nor_repeat_rows_of_one_time(neo, opened, monkeypatch):
    frame = samples(40)
    frame["time"] = frame["time"].iloc[[0] * 9 + [n // 3 for n in range(3, 34)]].array
    source = opened(neo.url(neo.make(neo.owner(), "ties", arrow(frame))))
    monkeypatch.setattr(scanning, "PAGE_CELLS", 8)
    batches = list(source.reader().scan(whole(source.catalog().tables[0])))
    found = pa.Table.from_batches(batches).to_pandas()
    assert len(batches) > 2 and found["time"].is_monotonic_increasing
    assert sorted(found["value0"]) == pytest.approx(sorted(frame["value"]))


def test_an_old_engine_gives_the_same_figures_from_a_scan(plant_url, opened, server):
    source = opened(plant_url)
    selection = whole(source.catalog().tables[0], "pressure", AWKWARD)
    selection = replace(selection, where=Filter(calendar=Period(weekdays=(5, 6))))

    def figures():
        server.rows_sent = 0
        found = source.reader().aggregate(selection, ("p95", "mean", "kurtosis"), (DAILY,))
        return found.to_pandas().sort_values(["tag", "key0"], ignore_index=True), server.rows_sent

    pushed, few = figures()
    server.engine.is_old = True
    scanned, many = figures()
    pd.testing.assert_frame_equal(pushed, scanned)
    weekends = series("pressure")[lambda s: s.index.day_of_week >= 5]
    expected = weekends.groupby(weekends.index.date).quantile(0.95)
    assert list(pushed.query("tag == 'pressure'")["p95"]) == pytest.approx(list(expected))
    assert few < 20 and many > len(weekends)


def test_the_rows_fetched_do_not_grow_with_the_table(neo, server, tmp_path, monkeypatch):
    monkeypatch.setattr(faults, "MOST_SAMPLES_FETCHED", 1000)  # up to here, gaps need a scan
    fetched = []
    for count, step in ((4000, "60s"), (16_000, "15s")):
        url = neo.url(neo.make(neo.owner(), "growing", arrow(samples(count, step, name="speed"))))
        with Workspace(source=url, tz=ZONE, home=tmp_path) as workspace:
            before = len(server.statements)
            for question in ("hourly average of speed", "plot speed"):
                assert workspace.chat("none").ask(question).outcome == "answered"
            again = [sql for sql in server.statements[before:] if "'speed'" in sql]
            fetched.append(sum(len(server.query(sql)[2]) for sql in again))
    assert fetched[1] < 1.1 * fetched[0] < 4000


@pytest.mark.parametrize("finest", ["", "(MIN)", "(HOUR)"])
def test_a_rollup_is_used_only_where_it_gives_the_same_answer(neo, opened, server, finest):
    frame, late = samples(3000), samples(3, start="2024-03-31 09:00:30", value=99.0)
    name = neo.make(neo.owner(), "rolled", arrow(frame), f"WITH ROLLUP {finest}")
    force = "EXEC ROLLUP_FORCE('_ROLLED_ROLLUP_HOUR')"
    source = opened(neo.url(name))

    def is_from_the_rollup(rows):
        reader, selection = source.reader(), whole(source.catalog().tables[0])
        values = rows.set_index("time")["value"].tz_convert(ZONE)
        days = reader.aggregate(selection, ("mean", "max", "rms"), (DAILY,)).sort_by("key0")
        by_day = values.resample("D")
        assert days["key0"].to_pylist() == [day.value for day in by_day.mean().index]
        assert days["mean"].to_pylist() == pytest.approx(list(by_day.mean()))
        assert days["max"].to_pylist() == pytest.approx(list(by_day.max()))
        [total] = reader.aggregate(selection, ("sum",)).to_pylist()
        assert (total["count"], total["sum"]) == (len(values), pytest.approx(values.sum()))
        return "ROLLUP" in reader.queries[-1]

    neo.execute(force)
    # The server's hours start at half past ours, so only a finer rollup can serve.
    assert is_from_the_rollup(frame) == (finest != "(HOUR)")
    neo.write(name, arrow(late))
    assert not is_from_the_rollup(pd.concat([frame, late]))
    neo.execute(force)
    neo.execute(f"DELETE FROM {name} WHERE VALUE = 99")
    assert not is_from_the_rollup(frame)
    neo.execute(f"DROP TABLE {name}")


@settings(max_examples=150)
@given(
    st.sampled_from(CLOCKS),
    st.sampled_from([(7, "minute"), (1, "hour"), (2, "hour"), (5, "hour"), (1, "day"), (3, "day")])
    | st.sampled_from(
        [(1, "week"), (1, "month"), (1, "quarter"), (90, "minute"), (2017, "second")]
    ),
    st.integers(-72, 72),
    st.sampled_from([1, HOUR, 3 * DAY, 9 * DAY, 400 * DAY]),
)
def test_stretches_give_the_same_buckets_as_the_calendar(clock, size, hours, length):
    start = pd.Timestamp(clock[1], tz="UTC").value + hours * HOUR
    every = Length(count=size[0], unit=size[1])
    span = Span(
        start, start + (min(length, 9 * DAY) if size[1] in ("minute", "second") else length)
    )
    edges = calendar.Buckets(every, span, ZoneInfo(clock[0])).edges()
    stretches = list(Clock("T", span, ZoneInfo(clock[0])).stretches(every))
    for first, end in pairwise(edges):
        for moment in (max(first, span.start), min(end, span.end) - 1):
            own = [stretch for stretch in stretches if stretch.start <= moment][-1]
            assert (moment - (moment - own.start) % own.width if own.width else own.start) == first


@pytest.fixture
def raw(plant_url, opened):
    source = opened(plant_url)
    return lambda sql: source.run_sql(sql, source.catalog(), ZoneInfo(ZONE), threading.Event())


def test_raw_sql_is_read_on_the_users_clock(raw):
    found = raw(
        """select date_trunc('day', "time") as d, avg(value), first(time, value) from plant
        where tag = 'flow' and time >= '2024-03-30' and time < TO_DATE('2024-04-02', 'YYYY-MM-DD')
        and value is not null group by d order by d limit 1, 2"""
    )
    days = series("flow")["2024-03-31":"2024-04-01"].resample("D")
    assert [row[0].instant for row in found.rows] == [day.value for day in days.mean().index]
    assert [row[1] for row in found.rows] == pytest.approx(list(days.mean()))
    assert [row[2] for row in found.rows] == pytest.approx(list(days.first()))
    assert found.origins[1].statistic == "mean" and [tag.name for tag in found.tags] == ["flow"]


def test_raw_sql_is_capped_and_may_have_clauses(raw):
    found = raw(
        "WITH f AS (SELECT time, value FROM plant WHERE name = 'flow') SELECT f.value FROM f"
    )
    assert (len(found.rows), found.total, found.is_cut) == (1000, len(series("flow")), True)
    assert raw("SELECT 42 FROM plant LIMIT 1").origins == [None]


@pytest.mark.parametrize(
    ("sql", "error"),
    [
        ("DELETE FROM plant", SqlWrites),
        ("SELECT 1; DROP TABLE plant", SqlWrites),
        ("SELECT * FROM M$SYS_USERS", SqlRefused),
        ("SELECT YEAR(time) FROM plant", SqlRefused),
        ("SELECT name FROM plant GROUP BY 1", SqlRefused),
    ],
)
def test_raw_sql_that_is_refused(raw, sql, error):
    with pytest.raises(error):
        raw(sql)
    assert raw("SELECT COUNT(*) FROM plant").rows == [[5 * len(series("flow"))]]


def test_a_table_whose_values_are_text_says_so(neo, opened):
    rows = samples(9, value="RUN").rename(columns={"name": "tag"})
    source = opened(neo.url(neo.make(neo.owner(), "words", arrow(rows))))
    assert source.catalog().tables == ()
    assert "in 'VALUE', are text" in source.layouts()[0].problem
