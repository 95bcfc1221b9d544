"""A real PostgreSQL server on loopback, which lives as long as the tests."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg
import pyarrow as pa
from psycopg import sql

PASSWORD = "hunter2 p@ss/w%rd"
_TYPES = {
    "double": "float8", "float": "real", "int64": "bigint", "int32": "integer", "bool": "boolean",
    "string": "text", "large_string": "text", "date32[day]": "date",
}  # fmt: skip


class Postgres:
    lacks = frozenset({"nanoseconds"})

    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, itertools.count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # it refuses to run as root
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        login = "-U admin -A scram-sha-256 --pwfile password"
        self._run("initdb", *f"-D data {login} -E UTF8 --locale C --no-sync".split())

    def start(self):
        # In a zone that no test uses, so that nothing can lean on the server's.
        options = (
            f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= "
            "-c fsync=off -c timezone=Pacific/Chatham"
        )
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")
        self.admin = self.connect("postgres")

    def stop(self):
        self.admin.close()
        self._run("pg_ctl", "-D", "data", "-m", "fast", "-w", "stop")

    def url(self, *tables, user="admin", password=PASSWORD, database="postgres"):
        query = "&".join(f"table={quote(table, safe='')}" for table in tables)
        place = f"{user}:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"
        return f"postgresql://{place}?{query}".removesuffix("?")

    def execute(self, statement):
        cursor = self.admin.execute(statement.encode())
        return cursor.fetchall() if cursor.description else []

    def schema(self):
        name = f"s{next(self._numbers)}"
        self.execute(f"CREATE SCHEMA {name}")
        return name

    def load(self, tables):
        schema = self.schema()
        for name, rows in tables.items():
            table = sql.Identifier(schema, name).as_string()
            columns = (f"{sql.Identifier(f.name).as_string()} {_type(f.type)}" for f in rows.schema)
            self.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            with self.admin.cursor().copy(f"COPY {table} FROM STDIN".encode()) as copy:
                for row in zip(*(cells.to_pylist() for cells in rows), strict=True):
                    copy.write_row(row)
        return self.url(*(f"{schema}.{name}" for name in tables))

    def connect(self, database):
        return psycopg.connect(self.url(database=database), autocommit=True)

    def cut_connections(self):
        ours = "pg_stat_activity WHERE application_name = 'tagtalk'"
        assert self.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM {ours}")

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def running(self):
        """The statements that Tagtalk has running."""
        where = "application_name = 'tagtalk' AND state = 'active'"
        return [row[0] for row in self.execute(f"SELECT query FROM pg_stat_activity WHERE {where}")]

    def _run(self, program, *arguments):
        user = "nobody" if os.geteuid() == 0 else None
        command = [self._programs / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=user, check=True, stdout=subprocess.DEVNULL)


def _type(kind):
    if pa.types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    return "numeric" if pa.types.is_decimal(kind) else _TYPES[str(kind)]


@contextmanager
def serve(unavailable):
    found = shutil.which("initdb") or max(
        Path("/usr/lib").glob("postgresql/*/bin/initdb"), default=""
    )
    if not found:
        unavailable("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory(prefix="tagtalk-postgresql-") as folder:
        server = Postgres(Path(found).parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
