"""A historian's table on a server, which a test can add to."""

from datetime import UTC, datetime

from tests.sources.backends.postgresql import Postgres

START = datetime(2024, 1, 1, tzinfo=UTC)


class Growing:
    """In minute n, the tags flow and level are both n."""

    def __init__(self, server, length):
        self._server, self.schema = server, server.schema()
        self.is_postgresql = isinstance(server, Postgres)
        self.name = f"{self.schema}.log"
        self.url = server.url(self.name)
        columns = "(time DateTime, tag String, value Float64) ENGINE MergeTree ORDER BY (tag, time)"
        if self.is_postgresql:
            columns = "(time timestamptz, tag text, value float8)"
        server.execute(f"CREATE TABLE {self.name} {columns}")
        self.add(0, length)

    def add(self, start, end):
        tags = "(SELECT 'flow' AS tag UNION ALL SELECT 'level') AS tags"
        numbers = f"generate_series({start}, {end - 1}) AS numbers"
        n = "numbers" if self.is_postgresql else "generate_series"
        time = self._time(f"{START.timestamp():.0f} + 60 * {n}")
        self._write(f"SELECT {time}, tag, {n} FROM {numbers}, {tags}")
        self.length = end

    def insert(self, rows):
        spelt = (
            f"({self._time(int(at.timestamp()))}, '{tag}', {value})" for at, tag, value in rows
        )
        self._write(f"VALUES {', '.join(spelt)}")

    def delete(self, where):
        self._change(f"DELETE FROM {self.name} WHERE {where}")

    def _time(self, seconds):
        return f"{'to_timestamp' if self.is_postgresql else 'toDateTime'}({seconds})"

    def _write(self, rows):
        self._change(f"INSERT INTO {self.name} {rows}")

    def _change(self, statement):
        self._server.execute(statement)
        if self.is_postgresql:  # else its write counters are up to ten seconds late
            self._server.execute("SELECT pg_stat_force_next_flush()")
