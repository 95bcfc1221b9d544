"""What only a server can do: refuse a login, go away, grow, and be told to stop."""

import asyncio
import logging
import signal
import subprocess
import sys
import time
import traceback
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

import tagtalk
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import LoginRefused, UsageError
from tagtalk.domain.imports import ImportOptions
from tagtalk.sources.connecting import open_source
from tagtalk.sources.server import ledger
from tagtalk.sources.server.engine import Runner
from tests.sources.growing import START, Growing
from tests.sources.test_questions import says


def connect(url, tz="UTC", **options):
    return tagtalk.connect(url, tz=tz, model="none", options=ImportOptions(**options))


def soon(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


@pytest.fixture
def fetched(monkeypatch):
    """Each of Tagtalk's own statements, and the number of rows that came back."""
    seen, table, batches = [], Runner.table, Runner.batches

    def counted_table(runner, sql, types):
        seen.append((sql, len(found := table(runner, sql, types))))
        return found

    def counted_batches(runner, sql, schema):
        for batch in batches(runner, sql, schema):
            seen.append((sql, len(batch)))
            yield batch

    monkeypatch.setattr(Runner, "table", counted_table)
    monkeypatch.setattr(Runner, "batches", counted_batches)
    return seen


def test_a_wrong_password_is_said_plainly_and_shown_nowhere(server, caplog):
    caplog.set_level(logging.DEBUG)
    url = server.url(password="swordfish")
    with pytest.raises(LoginRefused, match="user name or password is wrong") as caught:
        connect(url)
    assert "swordfish" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_lost_connection_is_retried_then_reported_and_then_mends(server, caplog):
    caplog.set_level(logging.DEBUG)
    table = Growing(server, 10)
    with connect(table.url) as chat:
        server.cut_connections()
        says(chat, "maximum of flow", 9)
        with server.down():
            answer = chat.ask("maximum of flow").to_dict()
        assert (answer["outcome"], answer["error"]["kind"]) == ("failed", "transient")
        assert "cannot be reached" in answer["text"]
        assert "hunter2" not in str(answer) + caplog.text
        table.add(10, 12)
        assert soon(lambda: "11" in chat.ask("maximum of flow").text)


@pytest.mark.parametrize("question", ["average flow", "SELECT avg(value) FROM slow"])
def test_stop_cancels_the_query_in_the_database(server, question):
    table = Growing(server, 10)
    pace = f"{table.schema}.pace"
    if table.is_postgresql:
        server.execute(f"CREATE TABLE {pace} (seconds int)")
        wait = f"(SELECT count(pg_sleep(seconds)) FROM {pace}) >= 0"
    else:
        server.execute(f"CREATE TABLE {pace} (seconds UInt16) ENGINE Log")
        ticks = f"numbers(assumeNotNull((SELECT 10 * sum(seconds) FROM {pace})))"
        wait = f"tag NOT IN (SELECT toString(sleep(0.1)) FROM {ticks} SETTINGS max_block_size = 1)"
    server.execute(f"CREATE VIEW {table.schema}.slow AS SELECT * FROM {table.name} WHERE {wait}")

    async def ask_then_stop(chat):
        async def ask():
            async for event in chat.stream(question):
                if getattr(event, "status", "") == "running":  # the catalog has been read
                    server.execute(f"INSERT INTO {pace} VALUES (30)")

        task = asyncio.create_task(ask())
        is_ours = lambda: any("avg" in query.lower() for query in server.running())  # noqa: E731
        assert await asyncio.to_thread(soon, is_ours)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        assert await asyncio.to_thread(soon, lambda: not server.running())

    with connect(server.url(f"{table.schema}.slow")) as chat:
        asyncio.run(ask_then_stop(chat))


@pytest.mark.parametrize(
    ("rows", "question", "running"),
    [
        ("pg_sleep(60)", "mean x", "slow"),  # which is stopped at the first count
        (
            "generate_series(1, 999)",
            "SELECT count(*) FROM slow a, slow b, slow c, slow d",
            "result",
        ),
    ],
)
def test_ctrl_c_cancels_the_query(postgresql, rows, question, running):
    view = f"{postgresql.schema()}.slow"
    postgresql.execute(f"CREATE VIEW {view} AS SELECT now() AS time, 1 AS x FROM {rows}")
    command = [sys.executable, "-m", "tagtalk", "ask", "--source", postgresql.url(view), question]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert soon(lambda: running in str(postgresql.running()), 60)
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read().strip()) == (130, b"")
    assert soon(lambda: not postgresql.running())


def test_a_large_table_is_counted_once_and_stays_fresh(server, fetched, monkeypatch):
    monkeypatch.setattr(ledger, "LATEST_ROWS", 100)
    monkeypatch.setattr(ledger, "_REST_AFTER_A_RECOUNT", 0)
    table = Growing(server, 3000)

    def whole_counts():
        found = [sql for sql, _ in fetched if "1900-01-01" in sql or "'1970-01-01" in sql]
        fetched.clear()
        return len(found)

    with connect(table.url) as chat:
        assert whole_counts()
        for end in (3010, 3400):  # the second moves the edge on
            table.add(table.length, end)
            says(chat, "latest flow", end - 1)
            says(chat, "how many samples does level have?", end)
        table.insert([(START + timedelta(minutes=3400), "remote", 1)])
        table.add(3400, 3800)
        says(chat, "latest remote", 1)
        table.insert([(START + timedelta(minutes=3401), "remote", 2)])  # far behind the others
        says(chat, "total remote", 3)
        now = datetime.now(UTC)
        table.insert([(now - timedelta(minutes=n), "speed", 7 + n) for n in (5, 10)])
        says(chat, "average speed in the last hour", 14.5)
        assert not whole_counts()
    with connect(table.url) as chat:  # as another process would
        says(chat, "how many rows are there?", 2 * 3800 + 4)
        assert not whole_counts()
        table.insert([(START - timedelta(days=n), "flow", -n) for n in range(1, 10)])
        says(chat, "what was the lowest flow?", -9)
        table.delete("value < 1000")
        assert chat.ask("what tags are there?").to_dict()["tables"][0]["rows"][0][3] == 2800


def test_rows_fetched_do_not_grow_with_the_table(server, fetched):
    counts = []
    for length in (6000, 30_000, 90_000):
        with connect(Growing(server, length).url) as chat:
            fetched.clear()
            says(chat, "average flow", (length - 1) / 2)
            assert chat.ask("plot level").outcome == "answered"
            counts.append(sum(rows for _, rows in fetched))
    assert max(counts) < 3500  # two points for each pixel of the chart, and the mean's check


def test_words_in_a_column_of_text_are_states(server):
    table = Growing(server, 10)
    view = f"{table.schema}.words"
    word = "CASE WHEN value < 3 THEN 'STOP' WHEN value < 10 THEN 'RUN' ELSE 'PURGE' END"
    number = "CASE WHEN value = 9 THEN 'Comm Fail' ELSE CAST(value AS text) END"
    server.execute(
        f"CREATE VIEW {view} AS SELECT time, replace(tag, 'level', 'pump') AS name, "
        f"CASE tag WHEN 'level' THEN {word} ELSE {number} END AS val FROM {table.name}"
    )
    with connect(server.url(view)) as chat:
        says(chat, "average flow while pump is RUN", 5.5)
        table.add(10, 12)
        says(chat, "what is the average flow while pump is PURGE?", 10.5)
        assert "PURGE" in chat.ask("what is the latest value of pump?").text


@pytest.mark.parametrize("is_long", [True, False])
def test_states_keep_their_codes_as_words_arrive(server, is_long, monkeypatch):
    monkeypatch.setattr(ledger, "LATEST_ROWS", 4)
    table = Growing(server, 10)
    view = f"{table.schema}.words"
    later = {10: "Stop", 11: " run", 12: "TRIP", 13: "ALARM", 14: "N/A", 15: "7.5"}
    cases = " ".join(f"WHEN value = {n} THEN '{word}'" for n, word in later.items())
    cells = "'pump' AS name, " * is_long + f"CASE {cases} ELSE 'RUN' END AS val"
    server.execute(
        f"CREATE VIEW {view} AS SELECT time, {cells} FROM {table.name} WHERE tag = 'flow'"
    )
    connection = Connection.parse(server.url(view))
    connection = connection if is_long else replace(connection, roles={"val": "tag"})
    with closing(open_source(connection, ZoneInfo("UTC"))) as source:

        def after(end):
            table.add(table.length, end)
            [tag] = source.catalog().tables[0].tags
            return tag.states, tag.count, tag.maximum

        assert source.catalog().tables[0].tags[0].states == ("STOP", "RUN")
        assert after(12) == (("Stop", "RUN"), 12, 1)
        assert after(15) == (("Stop", "RUN", "TRIP", "ALARM"), 14, 3)
        assert after(16) == ((), 1, 7.5)  # among numbers, words are missing


def test_the_user_corrects_tables_and_columns(server):
    table = Growing(server, 4)
    view = f"{table.schema}.odd"
    server.execute(
        f"CREATE VIEW {view} AS SELECT time, time + INTERVAL '1 day' AS due, tag AS what, "
        f"value AS low, value + 10 AS high FROM {table.name}"
    )
    with connect(server.url(), table=view) as chat:
        says(chat, "maximum of high", 13)
    roles = {"due": "time", "odd.what": "name", "HIGH": "value"}
    with connect(server.url(), table=view, roles=roles) as chat:
        assert "2024-01-02" in says(chat, "maximum of flow, and when?", 13)["text"]
    for wrong, words in [
        ({"roles": {"hihg": "value"}}, "no column 'hihg'"),
        ({"roles": {"what": "time"}}, "holds times"),
        ({"table": "absent"}, "no table 'absent'"),
    ]:
        with pytest.raises(UsageError, match=words):
            connect(server.url(), **{"table": view} | wrong)


def test_postgresql_as_it_is_found_in_the_wild(postgresql):
    postgresql.execute("CREATE DATABASE wild")
    postgresql.execute("CREATE ROLE reader LOGIN PASSWORD 'x'")
    with postgresql.connect("wild") as link:
        link.execute("""
            CREATE TYPE crew AS ENUM ('red', 'blue');
            CREATE DOMAIN celsius AS real;
            CREATE TABLE oven (id serial, updated_at timestamptz, at timestamp, oven_id uuid,
                crew crew, heat celsius, raw jsonb) PARTITION BY RANGE (at);
            CREATE TABLE oven_rest PARTITION OF oven DEFAULT;
            COMMENT ON COLUMN oven.heat IS 'Zone 1 (°C)';
            INSERT INTO oven (at, crew, heat) VALUES ('2024-10-27 01:30', 'red', 20.1),
                ('2024-10-27 02:30', 'blue', 20.2), ('2024-10-27 03:30', 'blue', 20.1),
                ('infinity', 'red', 99), (NULL, 'red', 99);
            CREATE SCHEMA old;
            CREATE TABLE old.oven AS SELECT 'f' AS tag, '2020-01-01'::date + n AS day,
                CASE n WHEN 2 THEN 'Comm Fail' ELSE n || '.5' END AS value
                FROM generate_series(0, 2) n;
            CREATE TABLE users (id int, created timestamptz, name text, password_hash text);
            CREATE TABLE hidden AS SELECT now() AS time, 1.0 AS salary;
            CREATE VIEW broken AS SELECT at, 1 / (heat - heat) AS ratio FROM oven;
            GRANT USAGE ON SCHEMA old TO reader;
            GRANT SELECT ON oven, oven_rest, old.oven, users, broken TO reader;
        """)
    url = postgresql.url(user="reader", password="x", database="wild") + "?tz=Europe/Berlin"
    with closing(open_source(Connection.parse(url), ZoneInfo("UTC"))) as source:
        oven, _ = source.catalog().tables
        problems = {layout.name: layout.problem for layout in source.layouts() if layout.problem}
    assert (oven.time_column, oven.rows, [(t.name, t.unit) for t in oven.tags]) == (
        "at",
        3,
        [("heat", "°C")],
    )
    assert problems.keys() == {"broken", "users"} and "division by zero" in problems["broken"]
    with connect(url) as chat:
        says(chat, "how many heat samples were above 20.1?", 1)
        # The clock showed 02:30 twice that night.
        assert "00:30" in says(chat, "highest heat of the blue crew, and when?")["text"]
        says(chat, "total of f", 2)
        assert "old.oven" in chat.ask("what tables are there?").text


def test_a_foreign_key_gives_tags_their_names(postgresql, monkeypatch):
    monkeypatch.setattr(ledger, "LATEST_ROWS", 10)
    s = postgresql.schema()
    postgresql.execute(f"""
        CREATE TABLE {s}.tags (id int PRIMARY KEY, name text, unit text, made date, high real);
        CREATE TABLE {s}.sites (id int PRIMARY KEY, site_name text);
        INSERT INTO {s}.tags VALUES (1, 'inlet', '°C'), (2, 'outlet', '°C');
        INSERT INTO {s}.sites VALUES (1, 'Ulsan'), (2, 'Yeosu');
        CREATE TABLE {s}.log (time timestamptz, tag_id int REFERENCES {s}.tags,
            site_id int REFERENCES {s}.sites, flags int, value float8);
        INSERT INTO {s}.log SELECT to_timestamp(1.7e9 + 60 * n), t, s, n, 10 * t + s
        FROM generate_series(1, 30) n, generate_series(1, 2) t, generate_series(1, 2) s
    """)
    with connect(postgresql.url(f"{s}.log")) as chat:
        says(chat, "average outlet at Yeosu in Fahrenheit", 71.6)
        says(chat, "SELECT max(value) FROM log WHERE tag = 'inlet' AND site_id = 1", 11)
        postgresql.execute(f"UPDATE {s}.tags SET name = 'intake' WHERE id = 1")
        says(chat, "what is the total intake at Ulsan?", 30 * 11)


def test_an_index_on_name_and_time_finds_new_rows_and_new_tags(postgresql, fetched, monkeypatch):
    monkeypatch.setattr(ledger, "LATEST_ROWS", 100)
    table = Growing(postgresql, 3000)
    with closing(open_source(Connection.parse(table.url), ZoneInfo("UTC"))) as source:
        source.catalog()
        assert "CREATE INDEX" in source.layouts()[0].advice
        postgresql.execute(f"CREATE INDEX ON {table.name} (tag, time); ANALYZE {table.name}")
        table.insert([(START + timedelta(days=9), "another", 1)])
        [found] = source.catalog().tables
    assert [(tag.name, tag.count) for tag in found.tags][:2] == [("another", 1), ("flow", 3000)]
    with postgresql.connect("postgres") as link:
        link.execute("SET enable_seqscan = off")  # as it would choose for a table that is large
        plan = link.execute(f"EXPLAIN {fetched[-1][0]}").fetchall()
    assert any("Index Cond" in line and "tag = ANY" in line for (line,) in plan)


def test_a_date_and_a_time_of_day_are_one_time(postgresql):
    table = f"{postgresql.schema()}.meter"
    postgresql.execute(
        f"CREATE TABLE {table} AS SELECT date '2024-05-01' + n / 24 AS read_date, n AS level, "
        "time '00:00' + n * interval '1 hour' AS read_time, now() AS created_at "
        "FROM generate_series(0, 47) n"
    )
    with connect(postgresql.url(table), tz="Asia/Seoul") as chat:
        assert "2024-05-02 23:00" in says(chat, "highest level, and when?", 47)["text"]


def test_the_columns_that_clickhouse_merges_by_are_no_tags(clickhouse):
    db = clickhouse.schema()
    clickhouse.execute(
        f"CREATE TABLE {db}.line (t DateTime, speed Float64, ver UInt8, sign Int8) "
        "ENGINE VersionedCollapsingMergeTree(sign, ver) ORDER BY t"
    )
    with closing(open_source(Connection.parse(clickhouse.url(database=db)), UTC)) as source:
        assert [tag.name for tag in source.catalog().tables[0].tags] == ["speed"]


def test_clickhouse_as_it_is_found_in_the_wild(clickhouse):
    db = clickhouse.schema()
    for statement in (
        f"CREATE TABLE {db}.local (d Date, t DateTime('Asia/Seoul'), name LowCardinality(String), "
        "state Enum8('ok' = 1), value Float32) ENGINE ReplacingMergeTree ORDER BY (name, t)",
        f"SYSTEM STOP MERGES {db}.local",
        f"INSERT INTO {db}.local VALUES (0, 60, 'rate', 1, 500), (0, 120, 'rate', 1, 20.1)",
        f"INSERT INTO {db}.local VALUES (0, 60, 'rate', 1, 30)",
        f"CREATE TABLE {db}.everywhere AS {db}.local ENGINE Distributed(two, {db}, local)",
        f"CREATE TABLE {db}.days ENGINE Log AS SELECT toDate('2024-05-01') day, 3::UInt64 made",
        f"CREATE TABLE {db}.legacy ENGINE Log AS SELECT now() t, unhex('BFC2B5B5') name, 1.0 value",
        f"CREATE TABLE {db}.endless AS {db}.days ENGINE GenerateRandom",
    ):
        clickhouse.execute(statement)
    with connect(clickhouse.url(user="viewer", database=db)) as chat:
        text = chat.ask("what tables are there?").text
        assert "everywhere" in text and "local" not in text and "endless" not in text
        assert "legacy" not in text  # its names are not UTF-8
        assert "00:01" in says(chat, "highest rate, and when?", 30)["text"]
        says(chat, "how many rate samples were above 20.1?", 2)  # each shard has a copy
        says(chat, "total made on 1 May 2024", 3)
        says(chat, "SELECT max(value) FROM everywhere", 30)


def test_clickhouse_aggregates_on_each_shard(clickhouse):
    db = Growing(clickhouse, 50).schema
    clickhouse.execute(f"CREATE TABLE {db}.all AS {db}.log ENGINE Distributed(two, {db}, log)")
    with connect(clickhouse.url(database=db)) as chat:
        answer = says(chat, "hourly average flow when level is above 3")
    plan = str(clickhouse.execute(f"EXPLAIN {answer['steps'][0]['queries'][0]}"))
    assert "MergingAggregated" in plan
