"""Saved connections, beside imported tables, from Python and from the command line."""

import json
import socket
from dataclasses import replace

import pandas as pd
import pytest

import tagtalk
from tagtalk.chat import Workspace
from tagtalk.chat.connections import Connections
from tagtalk.domain.errors import LoginRefused, UsageError
from tagtalk.domain.imports import ImportOptions
from tagtalk.sources import connecting
from tests.cli.conftest import run, tank_file  # noqa: F401
from tests.sources.backends.postgresql import PASSWORD
from tests.sources.growing import START, Growing
from tests.sources.test_questions import says

OVEN = pd.DataFrame({"time": pd.date_range(START, periods=3, freq="min"), "heat": [1.0, 2, 6]})


@pytest.fixture
def workspace():
    with Workspace(tz="UTC") as workspace:
        yield workspace


def test_files_and_databases_are_one_catalog(workspace, postgresql, clickhouse):
    connections, chat = Connections(workspace), workspace.chat("none")
    assert workspace.is_demo
    report = connections.add("east", Growing(postgresql, 10).url)
    assert (report.state, report.tables[0].rows, report.tables[0].tags) == ("ok", 20, 2)
    assert [column.role for column in report.tables[0].columns] == ["time", "name", "value"]
    assert not workspace.is_demo
    with Workspace() as other:  # as another process would
        Connections(other).add("west", Growing(clickhouse, 20).url)
    workspace.add(OVEN, ImportOptions(table="oven"))
    assert list(workspace.catalog.tables_by_name) == ["oven", "log", "west.log"]
    says(chat, "maximum heat", 6)
    says(chat, "SELECT max(value) FROM log", 9)
    says(chat, 'SELECT max(value) FROM "west.log"', 19)
    says(chat, "SELECT max(heat) FROM oven", 6)
    assert "different databases" in chat.ask("SELECT 1 FROM oven JOIN log USING (time)").text
    connections.remove("WEST")
    assert "same database" in chat.ask("average heat when flow is above 1").text
    with clickhouse.down(), postgresql.down():
        answer = says(chat, "what is the minimum heat?", 1)
    assert "east" in answer["text"]


def test_a_database_that_never_replies_holds_up_no_other(workspace, postgresql, monkeypatch):
    workspace.is_served = True
    Connections(workspace).add("east", Growing(postgresql, 10).url)
    monkeypatch.setattr("tagtalk.chat.workspace.SECONDS_FOR_A_DATABASE", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        saved = workspace.databases.saved
        saved.save(replace(saved.named("east"), name="far", port=silent.getsockname()[1]))
        assert "far" in says(workspace.chat("none"), "maximum flow", 9)["text"]
        assert workspace.databases.current()[1].failure is None  # it is still being waited for


def test_a_saved_password_goes_to_its_own_address_only(workspace, postgresql, home, monkeypatch):
    connections, table = Connections(workspace), Growing(postgresql, 2)
    bare = f"postgresql://admin@127.0.0.1:{postgresql.port}/postgres"
    with pytest.raises(LoginRefused):
        connections.add("plant", bare, "swordfish")
    assert connections.saved() == []
    connections.add("plant", bare, PASSWORD, tables=[table.name])
    assert connections.add("plant", bare).state == "ok"
    sent, open_source = [], connecting.open_source
    monkeypatch.setattr(
        connecting, "open_source", lambda *a: sent.append(a[0].password) or open_source(*a)
    )
    for changed in (bare.replace("127.0.0.1", "localhost"), f"{bare}?sslmode=disable"):
        assert connections.test("plant", changed).state == "login"
    with workspace.store.connection() as database:
        database.execute("UPDATE connections SET address = ?", (f"{bare}?sslmode=allow",))
    assert connections.test("plant").state == "login"
    assert sent == [""] * 3
    holders = [f.name for f in home.rglob("*") if f.is_file() and b"hunter2" in f.read_bytes()]
    assert holders == ["secrets.json"] and "hunter2" not in repr(connections.saved())
    connections.remove("plant")
    assert "hunter2" not in (home / "secrets.json").read_text()


def test_a_test_says_what_is_wrong_and_a_correction_is_kept(workspace, postgresql):
    connections, table = Connections(workspace), Growing(postgresql, 3)
    report = connections.test(url=postgresql.url(database="plnat"))
    assert (report.state, '"plnat" does not exist' in report.message) == ("failed", True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for scheme in ("postgresql", "clickhouse"):
            report = connections.test(url=f"{scheme}://kim:pw@127.0.0.1:{closed.getsockname()[1]}")
            assert (report.state, "refused" in report.message) == ("unreachable", True)
    for url, words in [("clickhouse://ch:9000", "HTTP port"), ("postgres://db?ssl=1", "sslmode")]:
        with pytest.raises(UsageError, match=words):
            connections.add("plant", url)
    connections.add("plant", table.url)
    report = connections.correct("plant", roles={f"{table.name}.tag": "label"})
    assert [column.role for column in report.tables[0].columns] == ["time", "label", "tag"]
    with tagtalk.connect(tz="UTC", model="none") as chat:
        says(chat, "total value", 6)


def test_the_command_line(run, postgresql, tank_file, monkeypatch):  # noqa: F811
    table = Growing(postgresql, 5)

    def ask(*arguments):
        done = run("ask", "--json", "--tz", "UTC", "--model", "none", *arguments)
        return [json.loads(line)["facts"][0]["value"] for line in done.out.splitlines()]

    url = f"postgresql://admin@127.0.0.1:{postgresql.port}/postgres"
    for flag, words in [("--source", "Give a password"), ("--data", "--source")]:
        refused = run("ask", flag, url, "maximum flow")
        assert (refused.status, words in refused.err) == (2, True)
    monkeypatch.setenv("TAGTALK_SOURCE_PASSWORD", PASSWORD)
    both = ("--source", url, "--table", table.name, "--data", tank_file, "--role", "Flow=ignored")
    assert ask(*both, "maximum flow", "SELECT max(Level) FROM tank") == [4, 7]
    added = run("sources", "add", "plant", url, "--table", table.name)
    assert added.status == 0 and "10 rows, 2 tags" in added.out and "name: tag" in added.out
    monkeypatch.delenv("TAGTALK_SOURCE_PASSWORD")
    assert run("sources", "list").out == f"plant: {url} --table {table.name}\n"
    assert ask("maximum flow") == ask("--source", "plant", "maximum flow") == [4]
    assert run("sources", "correct", "plant", "--table", "absent").status == 1
    assert run("sources", "remove", "plant").status == 0
    assert run("sources", "test", "plant").status == 2
