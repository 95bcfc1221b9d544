"""Neo's HTTP API. Nothing but a SELECT, or a script without side effects, is ever sent to run."""

import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import LoginRefused, SourceError
from tagtalk.domain.raw_sql import SqlWrites
from tagtalk.sources import failures
from tagtalk.sources.machbase.read_only import only_reads
from tagtalk.sources.machbase.wire import Reply, exchange

TABLES = (
    "SELECT u.NAME, t.NAME, t.ID, t.TYPE, t.DATABASE_ID FROM M$SYS_TABLES t, M$SYS_USERS u "
    "WHERE t.USER_ID=u.USER_ID AND t.FLAG=0"
)
_JSON = "application/json"


class Refused(SourceError):
    """The server read the query or script, and would not run it. Sending it again is no use."""

    def __init__(self, connection: Connection, reason: str) -> None:
        super().__init__(*failures.failed(connection, reason).args)
        self.reason = connection.without_password(reason).strip().partition("\n")[0][:300]


class Script(Protocol):
    """TQL that has been through the checker."""

    @property
    def text(self) -> str: ...

    @property
    def may_run(self) -> bool: ...


@dataclass(frozen=True)
class Rows:
    """Times are nanoseconds since 1970. NaN and the infinities are floats again."""

    columns: list[str]
    types: list[str]
    rows: list[list[Any]]


class Client:
    """Thread-safe. With a user it logs in; with a password alone, that is an API token."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.version = ""
        self._token = "" if connection.user else connection.password
        self._session: tuple[str, str] | None = None  # the access and refresh tokens
        self._lock = threading.Lock()

    @property
    def has_login(self) -> bool:
        self._log_in_once()
        return self._session is not None

    def query(
        self, sql: str, parameters: Sequence[str] = (), stop: threading.Event | None = None
    ) -> Rows:
        if not only_reads(sql):
            raise SqlWrites("Nothing but a single SELECT is sent to Neo.")
        body = _query_body(sql, parameters)
        return failures.retrying(lambda: self._rows("/db/query", body, _JSON, stop), stop)

    def tql(self, script: Script, stop: threading.Event | None = None) -> Rows:
        """Runs a script that ends in a JSON sink."""
        if not script.may_run:
            raise SqlWrites("A script with side effects is never run.")
        body = script.text.encode()
        return failures.retrying(lambda: self._rows("/db/tql", body, "text/plain", stop), stop)

    def file_request(self, method: str, path: str, body: bytes | None = None) -> Reply:
        """`path` is quoted, and starts with a slash."""
        kind = "text/plain" if body else None
        if not self.has_login:
            return self._send(method, f"/db/files{path}", body, kind, self._token)
        for may_renew in (True, False):
            session = self._session or ("", "")
            reply = self._send(method, f"/web/api/files{path}", body, kind, session[0])
            if reply.status != 401 or not may_renew:
                break
            self._renew(session)
        return reply

    def _rows(self, path: str, body: bytes, kind: str, stop: threading.Event | None) -> Rows:
        self._log_in_once(stop)
        reply = self._send("POST", path, body, kind, self._token, stop)
        if reply.status in (401, 403):
            raise self._token_refused()
        found = reply.json()
        if found.get("success") is False:  # TQL reports a failed run with status 200
            raise Refused(self.connection, reply.reason)
        data = found.get("data")
        if reply.status != 200 or not isinstance(data, dict):
            if reply.status == 200 and reply.body.lstrip().startswith(b'{"data"'):
                raise failures.lost(self.connection, "its reply broke off")
            raise self._not_neo(reply)
        rows = Rows(data.get("columns") or [], data.get("types") or [], data.get("rows") or [])
        for place, type_name in enumerate(rows.types):
            if type_name in ("double", "float"):  # 2.0 may arrive as 2, and NaN as "NaN"
                for row in rows.rows:
                    if place < len(row) and isinstance(row[place], int | str):
                        row[place] = float(row[place])
        return rows

    def _log_in_once(self, stop: threading.Event | None = None) -> None:
        """Queries need no login, but a wrong password should not seem to work."""
        with self._lock:
            if self.connection.user and not (self._session or self._token):
                self._log_in(stop)

    def _log_in(self, stop: threading.Event | None = None) -> None:
        login = {"loginName": self.connection.user, "password": self.connection.password}
        reply = self._send("POST", "/web/api/login", json.dumps(login).encode(), _JSON, "", stop)
        if self._keep_session(reply):
            server = reply.json().get("server")
            self.version = str(server.get("version", "")) if isinstance(server, dict) else ""
        elif self._is_a_token(stop):
            self._token = self.connection.password
        elif reply.status in (400, 401, 403) or (reply.status == 404 and reply.json()):
            raise failures.login_refused(self.connection)
        else:
            raise self._not_neo(reply)

    def _is_a_token(self, stop: threading.Event | None) -> bool:
        """Whether what was given as a user's password is the token that the server demands."""

        def status(token: str) -> int:
            return self._send("POST", "/db/query", _query_body(TABLES), _JSON, token, stop).status

        password = self.connection.password
        return _fits_a_header(password) and status("") == 401 and status(password) == 200

    def _renew(self, expired: tuple[str, str]) -> None:
        with self._lock:
            if self._session != expired:
                return  # another thread has done it
            body = json.dumps({"refreshToken": expired[1]}).encode()
            if not self._keep_session(
                self._send("POST", "/web/api/relogin", body, _JSON, expired[0])
            ):
                self._log_in()

    def _keep_session(self, reply: Reply) -> bool:
        access, refresh = (reply.json().get(key) for key in ("accessToken", "refreshToken"))
        if reply.status != 200 or not isinstance(access, str) or not _fits_a_header(access):
            return False
        self._session = access, str(refresh)
        return True

    def _send(
        self,
        method: str,
        path: str,
        body: bytes | None,
        kind: str | None,
        token: str,
        stop: threading.Event | None = None,
    ) -> Reply:
        if token and not _fits_a_header(token):
            raise failures.login_refused(self.connection)
        headers = {"Content-Type": kind} if kind else {}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        return exchange(self.connection, method, path, body, headers, stop)

    def _token_refused(self) -> LoginRefused:
        if self._token:
            return failures.login_refused(self.connection)
        return LoginRefused(
            f"The database {self.connection} demands an API token for queries. "
            "Give one as machbase://:TOKEN@host:port."
        )

    def _not_neo(self, reply: Reply) -> SourceError:
        cause = f"its reply (HTTP status {reply.status}) is not Machbase Neo's. Neo's port is 5654"
        return failures.failed(self.connection, cause)


def _query_body(sql: str, parameters: Sequence[str] = ()) -> bytes:
    # Neo's default precision rounds to six decimals.
    body: dict[str, Any] = {"q": sql, "format": "json", "timeformat": "ns", "precision": 17}
    return json.dumps(body | ({"p": list(parameters)} if parameters else {})).encode()


def _fits_a_header(secret: str) -> bool:
    return re.fullmatch(r"[!-~]+", secret) is not None
