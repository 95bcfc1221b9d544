"""The real ClickHouse engine, reached over HTTP. Every table is Distributed over two shards.

Both shards are in this process, and each sees every other row. The engine still aggregates each
apart and merges their states, as it does across machines.
"""

import itertools
import json
import socket
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq

from tests.sources.clickhouse_front import PASSWORD, Front

_SHARD = "<shard><replica><host>127.0.0.1</host><port>{port}</port></replica></shard>"
_CONFIG = """<clickhouse><tcp_port>{port}</tcp_port>
<remote_servers><two>{shards}</two></remote_servers></clickhouse>"""
_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_TYPES = {
    "double": "Float64", "float": "Float32", "int64": "Int64", "int32": "Int32", "bool": "Bool",
    "string": "String", "large_string": "String", "date32[day]": "Date32",
}  # fmt: skip


class ClickHouse:
    lacks = frozenset({"wall_times"})

    def __init__(self, session, front, folder):
        self._session, self.front, self._folder = session, front, folder
        self._numbers = itertools.count()
        self.execute("CREATE DATABASE shards")
        self.execute("SET use_structure_from_insertion_table_in_table_functions = 0")

    def url(self, *tables, user="admin", password=PASSWORD, database=""):
        query = "&".join(f"table={quote(table, safe='')}" for table in tables)
        place = f"{user}:{quote(password, safe='')}@127.0.0.1:{self.front.server_port}/{database}"
        return f"clickhouse://{place}?{query}".removesuffix("?")

    def execute(self, statement):
        lines = self._session.query(statement, "JSONCompactEachRow").bytes().splitlines()
        return [tuple(json.loads(line)) for line in lines]

    def schema(self):
        name = f"s{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return name

    def load(self, tables):
        database = self.schema()
        for name, rows in tables.items():
            columns = ", ".join(f"{_quoted(f.name)} {_type(f.type)}" for f in rows.schema)
            local = f"local{next(self._numbers)}"
            file = self._folder / f"{local}.parquet"
            pq.write_table(rows.rename_columns([f"c{n}" for n in range(rows.shape[1])]), file)
            for statement in (
                f"CREATE TABLE shards.all_{local} ({columns}, turn UInt8) ENGINE Memory",
                # By turns, so that no series, hour or pair of tags lies on one shard.
                f"INSERT INTO shards.all_{local} "
                f"SELECT *, rowNumberInAllBlocks() % 2 + 1 FROM file('{file}')",
                f"CREATE VIEW shards.{local} AS "
                f"SELECT * EXCEPT turn FROM shards.all_{local} WHERE turn = shardNum()",
                f"CREATE TABLE {database}.{_quoted(name)} ({columns}) "
                f"ENGINE Distributed(two, shards, {local})",
            ):
                self.execute(statement)
        return self.url(database=database)

    def cut_connections(self):
        self.front.to_cut = 2

    @contextmanager
    def down(self):
        self.front.is_down = True
        try:
            yield
        finally:
            self.front.is_down = False

    def running(self):
        """The statements that Tagtalk has running."""
        where = "startsWith(Settings['log_comment'], 'tagtalk-')"
        return [row[0] for row in self.execute(f"SELECT query FROM system.processes WHERE {where}")]


def _quoted(name):
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def _type(kind):
    if pa.types.is_timestamp(kind):
        return f"DateTime64({_DIGITS[kind.unit]})"
    is_decimal = pa.types.is_decimal(kind)
    return f"Nullable({f'Decimal(18, {kind.scale})' if is_decimal else _TYPES[str(kind)]})"


@contextmanager
def serve(unavailable):
    try:
        import chdb
    except ImportError:
        unavailable("chdb is not installed")
    # A shard counts as local if it has the server's own port. This one is held, and never called.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port, config = held.getsockname()[1], Path(folder, "config.xml")
        shards = 2 * _SHARD.format(port=port)
        config.write_text(_CONFIG.format(port=port, shards=shards))

        def open_session():
            return chdb.connect(f"{folder}/data?config-file={config}")

        with closing(open_session()) as session, Front(open_session) as front:
            try:
                yield ClickHouse(session, front, Path(folder))
            finally:
                front.shutdown()
