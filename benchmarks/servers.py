"""PostgreSQL and ClickHouse, from question to answer, beside hand-written SQL on the same server.

    python -m benchmarks.servers [--rows 1000000 10000000] [--only postgresql]

It starts the servers that the tests use. A table has 100 tags, each sampled every 10 seconds.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module

import clickhouse_connect

import tagtalk
from tagtalk.sources.server.engine import Runner
from tests.sources.clickhouse_front import PASSWORD

TAGS, START, REPEATS = 100, 1_704_067_200, 5
ONE = "FROM {t} WHERE tag = 'TAG_042'"
# The question, and what one would write for it in PostgreSQL and in ClickHouse.
WORK = {
    "average of every tag": ("SELECT tag, count(value), avg(value) FROM {t} GROUP BY tag",) * 2,
    "average TAG_042": (f"SELECT count(value), avg(value) {ONE}",) * 2,
    "hourly average TAG_042": (
        f"SELECT date_trunc('hour', time), avg(value) {ONE} GROUP BY 1",
        f"SELECT toStartOfHour(time), avg(value) {ONE} GROUP BY 1",
    ),
    "plot TAG_042": (
        "SELECT floor(date_part('epoch', time) / {width}), "
        "min(ARRAY[value, date_part('epoch', time)]), max(ARRAY[value, date_part('epoch', time)]) "
        f"{ONE} GROUP BY 1",
        "SELECT intDiv(toUInt32(time), {width}), min(value), argMin(time, value), max(value), "
        f"argMax(time, value) {ONE} GROUP BY 1",
    ),
    "average TAG_042 in the last hour": (
        f"SELECT avg(value) {ONE} AND time > to_timestamp({{end}} - 3600)",
        f"SELECT avg(value) {ONE} AND time > toDateTime({{end}} - 3600)",
    ),
}


class Postgres:
    def __init__(self, server):
        self.server, self.run = server, server.execute

    def create(self, table, rows):
        self.run(f"CREATE UNLOGGED TABLE {table} (time timestamptz, tag text, value float8)")
        self.append(table, 0, rows)
        self.run(f"CREATE INDEX ON {table} (tag, time)")
        self.run(f"VACUUM ANALYZE {table}")

    def append(self, table, start, end):
        self.run(
            f"INSERT INTO {table} SELECT to_timestamp({START} + n / {TAGS} * 10), "
            f"'TAG_' || lpad((n % {TAGS})::text, 3, '0'), sin(n / 90000.0::float8) + random() "
            f"FROM generate_series({start}, {end - 1}) n"
        )


class ClickHouse:
    def __init__(self, server):
        self.server = server
        port = server.front.server_port
        self.run = clickhouse_connect.get_client(
            host="127.0.0.1",
            port=port,
            username="admin",
            password=PASSWORD,
            autogenerate_session_id=False,
        ).query_arrow

    def create(self, table, rows):
        columns = "time DateTime64(3), tag LowCardinality(String), value Float64"
        self.server.execute(
            f"CREATE TABLE {table} ({columns}) ENGINE MergeTree ORDER BY (tag, time)"
        )
        self.append(table, 0, rows)
        self.server.execute(f"OPTIMIZE TABLE {table} FINAL")

    def append(self, table, start, end):
        self.server.execute(
            f"INSERT INTO {table} SELECT {START} + intDiv(number, {TAGS}) * 10, "
            f"'TAG_' || leftPad(toString(number % {TAGS}), 3, '0'), "
            f"sin(number / 90000) + randCanonical() FROM numbers({start}, {end - start})"
        )


@contextmanager
def counting_rows():
    counts, table, batches = [], Runner.table, Runner.batches

    def counted(rows):
        counts.append(len(rows))
        return rows

    Runner.table = lambda *given: counted(table(*given))
    Runner.batches = lambda *given: map(counted, batches(*given))
    try:
        yield counts
    finally:
        Runner.table, Runner.batches = table, batches


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - began) * 1000


def connect(url):
    return tagtalk.connect(url, tz="UTC", model="none")


def answer(chat, question):
    found = chat.ask(question)
    if found.outcome != "answered":
        sys.exit(f"{question}: {found.text}")


def measure(name, engine, place, rows):
    table = f"{engine.server.schema()}.log"
    engine.create(table, rows)
    url, seconds = engine.server.url(table), rows // TAGS * 10
    first, again = (timed(lambda: connect(url).close()) for _ in range(2))
    print(f"\n{name}, {rows:,} rows. First connection {first:.0f} ms, a later one {again:.0f} ms.")
    print("| Question | Tagtalk ms | SQL ms | Ratio | Rows fetched |\n|---|---|---|---|---|")
    with connect(url) as chat:
        for question, statements in WORK.items():
            sql = statements[place].format(t=table, width=seconds // 1500, end=START + seconds)
            answer(chat, "what tags are there?")  # so that the next is no follow-up
            with counting_rows() as counts:
                answer(chat, question)
            pairs = [
                (timed(answer, chat, question), timed(engine.run, sql)) for _ in range(REPEATS)
            ]
            ours, theirs = map(statistics.median, zip(*pairs, strict=True))
            print(
                f"| {question} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.1f} | {sum(counts)} |"
            )
        live = []
        for end in range(rows, rows + REPEATS * TAGS, TAGS):
            engine.append(table, end, end + TAGS)
            live.append(timed(answer, chat, "average TAG_042 in the last hour"))
        print(f"The last, with new rows before each question: {statistics.median(live):.0f} ms.")
    engine.server.execute(f"DROP TABLE {table}")


def main():
    engines = {"postgresql": Postgres, "clickhouse": ClickHouse}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--only", choices=engines)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAGTALK_HOME"] = home
        for place, (name, engine) in enumerate(engines.items()):
            if given.only in (None, name):
                with import_module(f"tests.sources.backends.{name}").serve(sys.exit) as server:
                    for rows in given.rows:
                        measure(name, engine(server), place, rows)


if __name__ == "__main__":
    main()
