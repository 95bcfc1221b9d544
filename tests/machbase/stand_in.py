"""A strict stand-in for Machbase Neo's HTTP API, whose engine is proprietary and cannot run here.

It listens on loopback, on a port of its own. Its zone is UTC+05:30, which no test's user has.
"""

import json
import math
import posixpath
import secrets
import select
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow as pa

from tests.machbase import pipeline
from tests.machbase.engine import Engine, SqlError

PASSWORD = "m4nager's secret"
EXTENSIONS = (".tql", ".dsh", ".html", ".sql", ".md", ".json", ".csv", ".txt", ".js", ".css")
TYPE_NAMES = {"timestamp[ns]": "datetime", "string": "string", "large_string": "string"}
TYPE_NAMES |= {name: name for name in ("double", "float", "int16", "int32", "int64")}


class StandIn:
    def __init__(self, offset=330):
        self.engine = Engine(offset)
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.neo = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        """Everything but the tables."""
        self.engine.is_old = False
        self.token = None  # once it is set, /db demands it
        self.has_token_files = False  # /db/files, which is new in 8.7
        self.access, self.refresh = set(), {}
        self.files = {"/": None}  # a folder has no content
        self.requests, self.statements, self.rows_sent = [], [], 0
        self.fault = lambda method, path: None  # may give a status to answer with, or "hang"
        self.is_hanging, self.was_left = threading.Event(), threading.Event()

    @property
    def url(self):
        return f"machbase://sys:{PASSWORD}@{self.address}"

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def query(self, sql, parameters=()):
        self.statements.append(sql)
        found = self.engine.run(sql, parameters)
        if found is None:
            return None
        types = [TYPE_NAMES.get(str(kind), "int64") for kind in found.schema.types]
        columns = [
            column.cast(pa.int64()) if kind in ("datetime", "int64") else column
            for column, kind in zip(found.columns, types, strict=True)
        ]
        self.rows_sent += len(found)
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return (
            [name.replace("·", "").upper() for name in found.column_names],
            types,
            list(map(list, rows)),
        )


def _reply(is_good=True, reason="success", **rest):
    return json.dumps({"success": is_good, "reason": reason, "elapse": "1ms", **rest})


def _data(columns, types, rows, precision):
    def cell(value):
        if not isinstance(value, float):
            return json.dumps(value)
        if not math.isfinite(value):
            return '"NaN"' if math.isnan(value) else '"+Inf"' if value > 0 else '"-Inf"'
        if precision >= 0:
            return f"{value:.{int(precision)}f}"
        return f"{value:.6f}".rstrip("0").rstrip(".")

    spelt = ",".join(f"[{','.join(map(cell, row))}]" for row in rows)
    data = f'{{"columns":{json.dumps(columns)},"types":{json.dumps(types)},"rows":[{spelt}]}}'
    return f'{{"data":{data},{_reply()[1:]}'


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _serve(self):
        self.neo = neo = self.server.neo
        url = urlsplit(self.path)
        path, self.options = unquote(url.path), dict(parse_qsl(url.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        neo.requests.append((self.command, path))
        fault = neo.fault(self.command, path)
        if fault == "hang":
            neo.is_hanging.set()
            if select.select([self.connection], [], [], 20)[0]:
                neo.was_left.set()
            return
        status, body = (fault, _reply(False, "a fault")) if fault else self._route(path)
        body = body if isinstance(body, bytes) else body.encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_DELETE = _serve

    def _route(self, path):
        neo = self.neo
        if path in ("/web/api/login", "/web/api/relogin"):
            return self._login(json.loads(self.body), is_again="relogin" in path)
        is_let_in = self.bearer in neo.access if path.startswith("/web/") else True
        if not is_let_in or (path.startswith("/db/") and neo.token not in (None, self.bearer)):
            return 401, _reply(False, "missing or invalid token")
        for prefix in ("/web/api/files", *["/db/files"] * neo.has_token_files):
            if path.startswith(prefix):
                return self._files(posixpath.normpath(path.removeprefix(prefix) or "/"))
        if path == "/db/query":
            return self._query()
        if path.startswith("/db/write/"):
            data = json.loads(self.body)["data"]
            neo.engine.insert(path.removeprefix("/db/write/"), data["columns"], data["rows"])
            return 200, _reply(reason=f"success, {len(data['rows'])} record(s) inserted")
        if path == "/db/tql" and self.command == "POST":
            return self._tql(self.body.decode(), 400)
        if saved := path.startswith("/db/tql/") and neo.files.get(path.removeprefix("/db/tql")):
            return self._tql(saved.decode(), 500) if path.endswith(".tql") else (200, saved)
        return 404, "404 page not found"

    def _login(self, given, is_again):
        if is_again and self.neo.refresh.pop(given["refreshToken"], None) != self.bearer:
            return 401, _reply(False, "invalid refresh token")
        if not is_again and (given["loginName"].lower(), given["password"]) != ("sys", PASSWORD):
            return 404, _reply(False, "user not found or wrong password")
        access, refresh = secrets.token_hex(8), secrets.token_hex(8)
        self.neo.access.add(access)
        self.neo.refresh[refresh] = access
        return 200, _reply(accessToken=access, refreshToken=refresh, server={"version": "v8.5.10"})

    def _query(self):
        options = self.options
        if self.command == "POST":
            if self.headers.get("Content-Type") != "application/json":
                return 415, _reply(False, "unsupported content-type")
            options = json.loads(self.body)
        if not options.get("q") or options.get("format", "json") != "json":
            return 400, _reply(False, "empty sql, or a format that the stand-in lacks")
        try:
            found = self.neo.query(options["q"], options.get("p", ()))
        except SqlError as error:
            return 500, _reply(False, str(error))
        return 200, _data(*found, int(options.get("precision", -1))) if found else _reply()

    def _tql(self, script, parse_status):
        try:
            output = pipeline.run(script, self.neo.query, self.options)
        except pipeline.ParseError as error:
            return parse_status, _reply(False, str(error))
        except SqlError as error:
            return 200, _reply(False, str(error))
        if output.sink == "CHART":  # no success and no data, with rows or without
            return 200, json.dumps({"chartID": "c", "jsCodeAssets": ["/web/api/tql-assets/c.js"]})
        if output.sink == "CSV":
            return 200, "".join(",".join(map(str, row)) + "\n" for row in output.rows)
        precision = output.options.get("precision", -1)
        return 200, _data(output.columns, output.types, output.rows, precision)

    def _files(self, path):
        files = self.neo.files
        children = [name for name in files if name != "/" and posixpath.dirname(name) == path]
        if self.command == "POST":
            is_file = path.endswith(EXTENSIONS)
            has_parent = files.get(posixpath.dirname(path), b"") is None
            if not has_parent or (not is_file and (path in files or self.body)):
                return 500, _reply(False, "the folder exists, or its parent does not")
            files[path] = self.body if is_file else None
        elif path not in files:
            return 404, _reply(False, "no such file or directory")
        elif self.command == "DELETE":
            if children:
                return 422, _reply(False, "directory is not empty")
            del files[path]
        elif files[path] is not None:
            return 200, files[path]
        else:
            listed = [
                {"name": posixpath.basename(name), "type": posixpath.splitext(name)[1] or "dir"}
                for name in children
            ]
            return 200, _reply(data={"children": listed})
        return 200, _reply()
