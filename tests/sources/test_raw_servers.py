"""Raw SQL leaves a real server as it was, even for a superuser. Each layer is tried alone."""

import threading
from contextlib import closing
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

import tagtalk
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import SourceError
from tagtalk.domain.raw_sql import SqlRefused, TooSlow
from tagtalk.sources.connecting import open_source
from tagtalk.sources.raw_rows import Caps
from tagtalk.sources.server.raw import RawSql
from tests.sources.growing import Growing
from tests.sources.test_questions import says

SEOUL = ZoneInfo("Asia/Seoul")
WRITES = """
    WITH x AS (SELECT 1) DELETE FROM {t}
    /* just looking */ DELETE FROM {t} WHERE true
    SELECT 1; DROP TABLE {t}
    SELECT 1) AS a; COMMIT; DELETE FROM {t}; SELECT * FROM (SELECT 1
    COMMIT; INSERT INTO {t} SELECT * FROM {t}
    INSERT INTO {t} SELECT * FROM {t}
    TRUNCATE TABLE {t}
    CREATE TABLE {t}2 AS SELECT * FROM {t}
"""
POSTGRESQL_BEYOND_THE_TABLES = """
    WITH x AS (DELETE FROM {t} RETURNING *) SELECT * FROM x
    SELECT * INTO {t}2 FROM {t}
    SELECT * FROM {t} FOR UPDATE
    COPY {t} TO '{file}'
    SET statement_timeout = 0; SELECT 1
    SELECT pg_read_file('PG_VERSION')
    SELECT ('PG_VERSION'::text).pg_read_file
"""
CLICKHOUSE_BEYOND_THE_TABLES = """
    ALTER TABLE {t} DELETE WHERE true
    SELECT * FROM {t} INTO OUTFILE '{file}'
    INSERT INTO FUNCTION file('{file}') SELECT 1
    SELECT * FROM file('{other}')
"""
# The server would run these, so the allow-list is all that stops them.
UNLISTED = """
    SELECT pg_advisory_lock(1)
    SELECT pg_terminate_backend(0)
    SELECT lo_create(0)
    SELECT set_config('role', 'none', true)
    SELECT query_to_xml('SELECT 1', true, true, '')
    SELECT pg_catalog.avg(value) FROM {t}
    SELECT * FROM pg_authid
    WITH "Pg_authid" AS (SELECT 1) SELECT * FROM pg_authid
    WITH pg_authid AS (SELECT * FROM pg_authid) SELECT * FROM pg_authid
    WITH a AS (SELECT * FROM pg_authid), pg_authid AS (SELECT 1) SELECT * FROM a
    SELECT file('{other}')
    SELECT * FROM system.users
    SELECT * FROM {t} SETTINGS max_execution_time = 0
    SELECT 1 FROM {t} WHERE 1 IN system.one
    SELECT * APPLY file FROM {t}
    SELECT * APPLY(file) FROM {t}
    SELECT * FROM {{x:Identifier}}
"""


@pytest.fixture
def table(server):
    return Growing(server, 1200)


@pytest.fixture
def raw(table):
    connection = Connection.parse(table.url)
    with closing(open_source(connection, SEOUL)) as source:

        def raw(**caps):
            return RawSql(source.engine, connection, UTC, SEOUL, threading.Event(), Caps(**caps))

        raw.catalog = source.catalog()
        yield raw


def test_nothing_is_written_and_nothing_else_is_read(server, table, raw, tmp_path):
    def spelt(cases):
        names = {"t": table.name, "file": tmp_path / "out.csv", "other": tmp_path / "other.csv"}
        return [case.strip().format(**names) for case in cases.splitlines() if case.strip()]

    def state():
        where = f"information_schema.tables WHERE table_schema = '{table.schema}'"
        rows = f"SELECT count(*), sum(value) FROM {table.name}"
        return server.execute(rows), server.execute(f"SELECT table_name FROM {where}")

    (tmp_path / "other.csv").write_text("1\n")
    before = state()
    own = POSTGRESQL_BEYOND_THE_TABLES if table.is_postgresql else CLICKHOUSE_BEYOND_THE_TABLES
    for sql in spelt(WRITES + own + UNLISTED):
        with pytest.raises(SqlRefused):
            _with_no_server(raw()).run(sql, raw.catalog)
    for sql in spelt(WRITES + own):
        with pytest.raises((SqlRefused, SourceError)):
            raw().execute(sql)
    for sql in spelt(WRITES):  # nor even when it is no subquery
        with pytest.raises((SqlRefused, SourceError)):
            raw().engine.guarded(sql, SEOUL, 5, threading.Event())
    assert state() == before
    assert not (tmp_path / "out.csv").exists()


def _with_no_server(raw):
    class Checking(RawSql):
        def execute(self, sql):
            pytest.fail(f"the allow-list let through: {sql}")

    return Checking(**vars(raw))


def test_caps_on_rows_and_time(server, table, raw):
    found = raw().run("SELECT * FROM log ORDER BY value DESC", raw.catalog)
    assert (len(found.rows), found.total, found.rows[0][2]) == (1000, 2400, 1199)
    endless = "SELECT sum(a.value * b.value * c.value * d.value) FROM log a, log b, log c, log d"
    with pytest.raises(TooSlow):
        raw(seconds=0.2).run(endless, raw.catalog)
    assert not server.running()


def test_each_database_is_asked_in_its_own_dialect_on_the_users_clock(table):
    day, middle = "date_trunc('day', time)", "percentile_cont(0.5) WITHIN GROUP (ORDER BY value)"
    if not table.is_postgresql:
        day, middle = "toStartOfDay(time)", "quantileExactInclusive(0.5)(value)"
    with tagtalk.connect(table.url, tz=SEOUL.key, model="none") as chat:
        answer = says(
            chat,
            f"WITH f AS (SELECT * FROM {table.name} WHERE tag = 'flow') -- 100% of {{it}}?\n"
            f"SELECT {day} AS day, count(*), {middle} FROM f GROUP BY 1 ORDER BY 1;",
        )
        assert answer["tables"][0]["rows"] == [
            ["2024-01-01T00:00:00+09:00", 900, 449.5],
            ["2024-01-02T00:00:00+09:00", 300, 1049.5],
        ]
        assert not answer["assumptions"] and "constant" not in answer["text"]
        sql = "SELECT avg(log.value) FROM log WHERE tag = 'level' AND time < '2024-01-01 09:10:00'"
        [fact] = says(chat, sql, 4.5)["facts"]
        assert (fact["tag"], fact["statistic"]) == ("level", "mean")
        assert chat.ask("DELETE FROM log").outcome == "declined"
        assert "nope" in chat.ask("SELECT max(nope) FROM log").text


def test_a_read_only_user_of_clickhouse_is_on_their_own_clock_too(clickhouse):
    name = Growing(clickhouse, 20).name
    url = clickhouse.url(name, user="viewer")
    with tagtalk.connect(url, tz="Pacific/Honolulu", model="none") as chat:
        early = "time < toDateTime('2023-12-31 14:10:00')"
        says(chat, f"SELECT max({name}.value) FROM {name} PREWHERE tag = 'flow' WHERE {early}", 9)
        sql = "SELECT today() = toDate(now('Pacific/Honolulu')) AS same, max(value) FROM log"
        assert says(chat, sql)["tables"][0]["rows"] == [[1, 19]]


def test_the_usual_column_names_work_beside_the_real_ones_and_secrets_do_not(server, table):
    view = f"{table.schema}.renamed"
    columns = "time AS ts, tag AS name, value AS val, 'hunter3' AS api_token"
    server.execute(f"CREATE VIEW {view} AS SELECT {columns} FROM {table.name}")
    with tagtalk.connect(server.url(view), tz="UTC", model="none") as chat:
        says(chat, "SELECT max(val), min(value) FROM renamed WHERE tag = name AND time = ts", 1199)
        assert chat.ask("SELECT api_token FROM renamed").outcome == "declined"
        assert "hunter3" not in str(chat.ask("SELECT * FROM renamed LIMIT 2").to_dict())
