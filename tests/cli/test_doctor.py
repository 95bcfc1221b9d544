import json
import shutil
import socket
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tagtalk.chat import Workspace
from tagtalk.chat.providers import Providers
from tagtalk.domain.connection import Connection
from tagtalk.store import Store


@pytest.fixture
def doctor(run, monkeypatch):
    """Gives the status, and the message for each topic where not all is well."""
    for name in ("ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE"):
        monkeypatch.delenv(f"{name}_API_KEY", raising=False)
    for name in ("OPENAI_BASE_URL", "OLLAMA_HOST"):
        monkeypatch.delenv(name, raising=False)
    roomy = shutil.disk_usage(".")._replace(free=10**11)
    monkeypatch.setattr("shutil.disk_usage", lambda _: roomy)

    def doctor(port=0):
        done = run("doctor", "--json", "--port", port)
        checks = map(json.loads, done.out.splitlines())
        return done.status, {c["topic"]: c["message"] for c in checks if c["state"] != "ok"}

    return doctor


def test_a_new_home_is_well_and_nothing_is_contacted(doctor, run, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for another program")
    monkeypatch.setattr("tagtalk.chat.providers.Providers.check", lambda *_: pytest.fail("asked"))
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it connected"))
    assert doctor() == (0, {})
    assert "Accounts" in run("doctor", "--port", 0).out


def test_each_fault_is_found_with_its_remedy(doctor, run, home, tank_file, monkeypatch):
    run("import", tank_file, "--tz", "UTC")
    assert doctor() == (0, {})
    for file in (home / "tables").rglob("*.parquet"):
        file.write_bytes(file.read_bytes()[:50])
    Store(home / "tagtalk.sqlite").save_setting("model", "local")
    home.chmod(0o755)
    full = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr("shutil.disk_usage", lambda _: full)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, faults = doctor(taken.getsockname()[1])
    remedies = {
        "Home": "chmod 700",
        "Disk": "Free some space",
        "Tables": "--replace",
        "Model": "tagtalk model download",
        "Port": "--port",
    }
    assert (status, set(faults)) == (1, set(remedies))
    assert [topic for topic in remedies if remedies[topic] not in faults[topic]] == []
    run("import", tank_file, "--tz", "UTC", "--replace")
    assert "Tables" not in doctor()[1]


def test_a_database_or_a_provider_that_is_down_is_named_without_its_secret(doctor):
    with socket.socket() as closed, Workspace(tz="UTC") as workspace:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://kim:hunter2@127.0.0.1:{closed.getsockname()[1]}/plant"
        workspace.databases.saved.save(replace(Connection.parse(url), name="historian"))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        Providers(workspace.desk()).save("openai-compatible", address, "hunter2", ["small"])
        status, faults = doctor()
    assert (status, list(faults)) == (1, ["Connections", "Providers"])
    assert "historian" in faults["Connections"] and "hunter2" not in str(faults)
    assert "cannot be reached" in faults["Providers"]


def test_a_newer_or_damaged_store_is_named(doctor, home):
    home.mkdir(mode=0o700)
    store = Store(home / "tagtalk.sqlite")
    store.save_setting("notes", "x" * 20_000)
    whole = store.path.read_bytes()
    store.path.write_bytes(whole[:-8192] + bytes(8192))
    assert "backup" in doctor()[1]["Store"]
    store.path.write_bytes(whole)
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA user_version = 999")
    status, faults = doctor()
    assert (status, list(faults)) == (1, ["Store"])
    assert "newer Tagtalk" in faults["Store"]
