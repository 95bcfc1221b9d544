"""Raw SQL only reads. Each layer is tried with the others out of the way."""

import threading
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk import ingest
from tagtalk.domain.errors import Stopped
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.raw_sql import SqlRefused, SqlWrites
from tagtalk.domain.result import Moment
from tagtalk.domain.times import to_instant
from tagtalk.sources import raw_check, raw_duckdb, raw_lineage
from tagtalk.sources.raw_duckdb import Caps

BERLIN = ZoneInfo("Europe/Berlin")
ENDLESS = "SELECT sum(a.range * b.range) FROM range(1000000) a, range(1000000) b"


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    """Three days by the minute, across the night when the clocks went forward."""
    folder = tmp_path_factory.mktemp("raw")
    rows = [
        f"2024-03-{29 + n // 1440}T{n // 60 % 24:02}:{n % 60:02}:00Z,{n},{n % 7}.5"
        for n in range(3 * 1440)
    ]
    (folder / "t.csv").write_text("\n".join(["time,p,Flow rate", *rows]))
    library = ingest.Library(folder / "library")
    library.add(folder / "t.csv", ImportOptions(zone="UTC", table="t"), None)
    return library.catalog()


def run(sql, catalog):
    return raw_duckdb.run(sql, catalog, BERLIN, threading.Event())


def unchecked(sql, catalog, stop=None, **caps):
    tables = list(catalog.tables)
    return raw_duckdb.execute(sql, tables, BERLIN, stop or threading.Event(), Caps(**caps))


@pytest.mark.parametrize(
    "sql",
    [
        "WITH x AS (SELECT 1) DELETE FROM t",
        "/* just looking */ DELETE FROM t",
        "-- SELECT\nUPDATE t SET p = 0",
        "SELECT 1; DROP TABLE t",
        "WITH x AS (DELETE FROM t RETURNING *) SELECT * FROM x",
        "WITH x AS (COPY t TO 'out.csv') SELECT 1",
        "SELECT * INTO u FROM t",
        "SELECT * FROM t FOR UPDATE",
        "INSERT INTO t SELECT * FROM t",
        "CREATE TABLE u AS SELECT * FROM t",
        "COPY t TO 'out.csv'",
        "ATTACH 'other.db'",
        "SET threads = 1",
        "PRAGMA version",
        "CALL checkpoint()",
    ],
)
def test_the_allow_list_refuses_all_but_reading(sql, catalog):
    with pytest.raises(SqlWrites):
        raw_check.checked(sql, catalog)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM 'other.csv'", "no table"),
        ("SELECT * FROM read_csv('other.csv')", "not allowed"),
        ("SELECT * FROM information_schema.tables", "no table"),
        ("SELECT * FROM u, (WITH u AS (SELECT 1) SELECT * FROM u) AS v", "no table"),
        ("SELECT current_setting('threads')", "not allowed"),
        ("SELECT repeat('x', 2000000000)", "not allowed"),
        ("WITH RECURSIVE r AS (SELECT 1 UNION ALL SELECT 1 FROM r) FROM r", "RECURSIVE"),
        ("SELECT 1; SELECT 2", "one SELECT"),
        ("SELECT FROM WHERE (", "cannot be parsed"),
        ("-- nothing", "empty"),
        ("SELECT " + "1 + " * 3000 + "1", "Shorten"),
    ],
    ids=lambda value: value[:40],
)
def test_a_refusal_names_its_cause(sql, cause, catalog):
    with pytest.raises(SqlRefused, match=cause):
        raw_check.checked(sql, catalog)


def test_everyday_functions_pass_and_run(catalog):
    calls = """avg(p), median(p), stddev(p), var_samp(p), var_pop(p), quantile_cont(p, 0.9),
        arg_max(time, p), max_by(time, p), count(DISTINCT p), count_if(p > 1), corr(p, p),
        regr_slope(p, epoch(time)), sqrt(avg(power(p, 2))), round(max(abs(p)), 1), mode(p),
        min(date_trunc('day', time)), min(time_bucket(INTERVAL 1 HOUR, time)), max(hour(time)),
        min(extract(dow FROM time)), min(date_part('hour', time)), min(strftime(time, '%H')),
        date_diff('minute', min(time), max(time)), max(time) - min(time), min(time::DATE),
        max(dayofweek(time)), max(isodow(time)), max(dayname(time)), now(), bool_or(p > 1),
        percentile_cont(0.5) WITHIN GROUP (ORDER BY p), first(p ORDER BY time), max(ln(p + 1)),
        sum(CASE WHEN p > 1 AND p < 5 THEN 1 ELSE 0 END), avg(p) FILTER (p > 3),
        max(epoch_ms(time))"""
    (row,) = run(f"WITH u AS (SELECT * FROM T) SELECT {calls} FROM u; -- done", catalog).rows
    assert row[0] == 2159.5
    assert None not in row


def test_times_are_on_the_users_clock(catalog):
    sql = "SELECT time::DATE, count(*), min(time) FROM t WHERE time >= '2024-03-30' GROUP BY 1"
    rows = run(sql + " ORDER BY 1", catalog).rows
    assert [row[1] for row in rows] == [24 * 60, 23 * 60, 2 * 60]
    assert rows[1][2] == Moment(to_instant(datetime(2024, 3, 31), BERLIN))


def test_a_cut_result_knows_its_total_unless_its_own_limit_cut_it(catalog):
    found = run("SELECT * FROM t WHERE p < 1200", catalog)
    assert (len(found.rows), found.total, found.is_cut) == (1000, 1200, True)
    found = run("SELECT * FROM t LIMIT 500", catalog)
    assert (len(found.rows), found.total, found.is_cut) == (500, None, True)


@pytest.mark.parametrize(
    "sql",
    [
        "COPY (SELECT 1) TO '{data}' (USE_TMP_FILE false)",
        "WITH x AS (COPY (SELECT 1) TO '{folder}/new.csv') SELECT 1",
        "SELECT * FROM read_csv('{folder}/other.csv')",
        "SELECT 1; DROP VIEW t",
    ],
)
def test_the_engine_holds_without_the_allow_list(sql, catalog, tmp_path):
    (data,) = catalog.tables[0].files
    before = data.read_bytes()
    (tmp_path / "other.csv").write_text("a\n1\n")
    with pytest.raises(SqlRefused, match=r"single SELECT|disabled"):
        unchecked(sql.format(data=data, folder=tmp_path), catalog)
    assert data.read_bytes() == before
    assert not (tmp_path / "new.csv").exists()


def test_the_process_holds_where_the_engine_does_not(catalog):
    with pytest.raises(SqlRefused, match="memory"):
        unchecked("SELECT repeat('x', 2000000000)", catalog)
    with pytest.raises(SqlRefused, match="stopped after 1 seconds"):
        unchecked(ENDLESS, catalog, seconds=1)
    stop = threading.Event()
    threading.Timer(0.2, stop.set).start()
    with pytest.raises(Stopped):
        unchecked(ENDLESS, catalog, stop)


@pytest.mark.parametrize(
    ("sql", "statistic"),
    [
        ("SELECT min(p) AS maximum FROM t", "min"),
        ('SELECT round(avg("Flow rate"), 2) FROM t', "mean"),
        ("WITH d AS (SELECT avg(p) a FROM t GROUP BY time::DATE) SELECT max(a) FROM d",
         "max of mean"),
        ("SELECT sum(CASE WHEN p > 5 THEN 1 ELSE 0 END) FROM t", "count"),
        ("SELECT 100.0 * count_if(p > 5) / count(*) FROM t", "computed"),
        ("SELECT p - lag(p, 1) OVER (ORDER BY time) FROM t", "computed"),
        ("SELECT (SELECT max(p) FROM t)", "max"),
        ("SELECT max(p) FROM t UNION ALL SELECT max(p) FROM t", "max"),
        ("SELECT 42.7 AS average", None),
        ("SELECT max(42.7) FROM t", None),
        ("SELECT avg(p) * 0 + 40 + 2.7 FROM t", None),
        ("SELECT avg(p) * 1.37 FROM t", None),
        ("SELECT least(max(p), 42.7) FROM t", None),
        ("SELECT avg(CASE WHEN p >= 0 THEN 42.7 END) FROM t", None),
        ("SELECT '42.7'::DOUBLE FROM t", None),
        ("WITH t AS (SELECT 42.7 AS p) SELECT avg(p) FROM t", None),
        ("SELECT avg(p) FROM (VALUES (42.7)) AS v(p)", None),
        ("SELECT max(p) FROM t UNION ALL SELECT 42.7", None),
        ("SELECT count(*) FROM (SELECT * FROM t LIMIT 500)", None),
    ],
)  # fmt: skip
def test_a_column_is_what_its_expression_says(sql, statistic, catalog):
    (origin,) = raw_lineage.origins(*raw_check.checked(sql, catalog))
    assert (origin and origin.statistic) == statistic


PIECES = "SELECT FROM WITH x AS t p ( ) , ; * 1 'a' \" -- /* */ \n DELETE INTO UNION avg( OVER JOIN"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=10))
def test_any_text_is_refused_or_reads_known_tables(catalog, pieces):
    with suppress(SqlRefused):
        query, tables = raw_check.checked("SELECT " + " ".join(pieces), catalog)
        raw_lineage.origins(query, tables)
        assert set(tables) <= set(catalog.tables)
