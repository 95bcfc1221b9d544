"""Logging in, failures by kind, reading only, and Stop."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import ConnectionLost, LoginRefused, SourceError, Stopped
from tagtalk.domain.raw_sql import SqlWrites
from tagtalk.render.tql import check
from tagtalk.sources import failures
from tagtalk.sources.machbase.client import TABLES, Client, Refused
from tests.machbase.stand_in import PASSWORD


def client(server, login=f"sys:{PASSWORD}@"):
    return Client(Connection.parse(f"machbase://{login}{server.address}"))


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(failures, "PAUSES", (0, 0))


def test_floats_keep_their_digits_and_their_type(server):
    [row] = client(server).query("SELECT 0.1234567890123456, 2.0, 1e308 * 10").rows
    assert row == [0.1234567890123456, 2, float("inf")] and isinstance(row[1], float)


@pytest.mark.parametrize(
    ("login", "token", "refusal"),
    [
        ("", None, None),
        (":nt_right@", "nt_right", None),
        ("sys:nt_right@", "nt_right", None),  # a token where the password goes
        ("sys:hunter2@", None, "user name or password is wrong"),  # although queries are open
        (":hunter2@", "nt_right", "token is wrong"),
        (":hunter2 ü@", "nt_right", "token is wrong"),
        ("", "nt_right", "demands an API token"),
        (f"sys:{PASSWORD}@", "nt_right", "demands an API token"),
    ],
)
def test_a_token_or_a_login(server, login, token, refusal):
    server.token = token
    if refusal is None:
        assert client(server, login).query("SELECT 1").rows == [[1]]
        return
    with pytest.raises(LoginRefused, match=refusal) as raised:
        client(server, login).query(TABLES)
    assert "hunter2" not in str(raised.value) and PASSWORD not in str(raised.value)
    assert server.requests.count(("POST", "/web/api/login")) <= 1  # more could lock the account


def test_an_expired_login_is_refreshed_or_else_made_again(server):
    own = client(server)
    for expired, renewal in (
        ([], "login"),
        (["access"], "relogin"),
        (["access", "refresh"], "login"),
    ):
        for kind in expired:
            getattr(server, kind).clear()
        assert own.file_request("GET", "/").status == 200
        assert server.requests[-2] == ("POST", f"/web/api/{renewal}")


@pytest.mark.parametrize(
    "sql", ["DROP TABLE t", "SELECT 1; DELETE FROM t", "WITH x AS (SELECT 1) DELETE FROM t"]
)
def test_a_write_never_leaves_the_client(server, sql):
    with pytest.raises(SqlWrites):
        client(server).query(sql)
    with pytest.raises(SqlWrites):
        client(server).tql(check(f"SQL(`{sql}`)\nJSON()"))
    assert server.requests == []


def test_an_error_in_sql_is_not_tried_again(server):
    with pytest.raises(Refused, match="ERR-02056"):
        client(server).query("SELECT nothing FROM M$SYS_USERS")
    with pytest.raises(Refused, match="ERR-02129"):  # TQL reports it with status 200
        client(server).tql(check("SQL(`SELECT NAME FROM M$SYS_USERS GROUP BY 1`)\nJSON()"))
    assert len(server.statements) == 2


def test_a_busy_server_is_tried_again(server):
    statuses = iter([503, 503, None])
    server.fault = lambda method, path: next(statuses)
    assert client(server, "").query("SELECT 1").rows == [[1]]
    server.fault = lambda method, path: 503
    with pytest.raises(ConnectionLost):
        client(server, "").query("SELECT 1")


def test_a_server_that_is_down_is_a_lost_connection():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"machbase://sys:hunter2@127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ConnectionLost, match="cannot be reached") as raised:
            Client(Connection.parse(url)).query("SELECT 1")
    assert "hunter2" not in str(raised.value)


def test_a_redirect_is_not_followed(server):
    server.fault = lambda method, path: 302
    with pytest.raises(SourceError):
        client(server).query("SELECT 1")
    assert server.statements == []


def test_stop_closes_the_connection_of_the_running_query(server):
    server.fault, stop = lambda method, path: "hang", threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(client(server, "").query, "SELECT 1", (), stop)
        assert server.is_hanging.wait(10)
        stop.set()
        with pytest.raises(Stopped):
            running.result(10)
    assert server.was_left.wait(10)
