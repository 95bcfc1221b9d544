"""The stand-in for Machbase Neo, or a live server if TAGTALK_TEST_MACHBASE holds its URL.

Tables are made and filled over HTTP alone, so that the same code serves both. On a live server
they belong to a user that is made for them, and all are dropped at the end.
"""

import itertools
import json
import math
import os
import secrets
from contextlib import closing, contextmanager
from urllib.parse import quote

import pyarrow as pa

from tagtalk.domain.connection import Connection
from tagtalk.sources.machbase.wire import exchange
from tests.machbase.stand_in import StandIn

_TYPES = {"double": "DOUBLE", "float": "FLOAT", "int64": "LONG", "int32": "INTEGER"}


class Neo:
    lacks = frozenset({"before_1970", "wall_times", "dates", "booleans", "decimals"})

    def __init__(self, url):
        self._url, self._connection = url, Connection.parse(url)
        self._prefix, self._numbers = f"TAGTALK_{secrets.token_hex(3).upper()}", itertools.count()
        self._undo = []

    def url(self, *tables):
        return self._url + "?" + "&".join(f"table={quote(table, safe='')}" for table in tables)

    def execute(self, sql):
        return self._post("/db/query", {"q": sql, "precision": 17}).get("data", {}).get("rows", [])

    def owner(self):
        name = f"{self._prefix}_{next(self._numbers)}"
        self.execute(f"CREATE USER {name} IDENTIFIED BY P{secrets.token_hex(8)}")
        self._undo.append(f"DROP USER {name}")
        return name

    def load(self, tables):
        owner = self.owner()
        return self.url(*(self.make(owner, n, rows, spell=str) for n, rows in tables.items()))

    def make(self, owner, name, rows, options="", spell=str.upper):
        """A tag table of rows with a name and a value, and else a log table."""
        whole = f"{owner}.{_quoted(name.upper())}"
        columns = {f.name: f"{_quoted(spell(f.name))} {_type(f.type)}" for f in rows.schema}
        time = next((f.name for f in rows.schema if pa.types.is_timestamp(f.type)), None)
        is_tagged = {"name", "value", time} <= set(columns) and not rows["name"].null_count
        first = (
            {"name": "PRIMARY KEY", time: "BASETIME", "value": "SUMMARIZED"} if is_tagged else {}
        )
        spelt = [f"{columns.pop(name)} {role}" for name, role in first.items()] + [
            *columns.values()
        ]
        self.execute(f"CREATE {'TAG ' * is_tagged}TABLE {whole} ({', '.join(spelt)}) {options}")
        self._undo.append(f"DROP TABLE {whole}{' CASCADE' * bool(options)}")
        self.write(f"{owner}.{name}", rows)
        return f"{owner}.{name}"

    def write(self, table, rows):
        cells = [
            c.cast(pa.timestamp("ns")).cast("int64") if pa.types.is_timestamp(c.type) else c
            for c in rows
        ]
        data = [list(map(_cell, row)) for row in zip(*(c.to_pylist() for c in cells), strict=True)]
        if data:
            body = {"data": {"columns": rows.column_names, "rows": data}}
            self._post(f"/db/write/{quote(table, safe='')}?timeformat=ns&method=insert", body)

    def close(self):
        for statement in reversed(self._undo):
            self.execute(statement)

    def _post(self, path, body):
        token = "" if self._connection.user else self._connection.password
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        reply = exchange(self._connection, "POST", path, json.dumps(body).encode(), headers)
        assert reply.json().get("success"), reply.reason
        return reply.json()


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _type(kind):
    return "DATETIME" if pa.types.is_timestamp(kind) else _TYPES.get(str(kind), "VARCHAR(400)")


def _cell(value):
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def serve(unavailable):
    if live := os.environ.get("TAGTALK_TEST_MACHBASE"):
        with closing(Neo(live)) as neo:
            yield neo
    else:
        with closing(StandIn()) as stand_in:
            yield Neo(stand_in.url)
