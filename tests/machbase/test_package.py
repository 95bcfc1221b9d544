"""`tagtalk machbase package`. Its scripts run under node, with mocks of Neo's modules."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tagtalk.cli import app
from tests.cli.conftest import run  # noqa: F401


@pytest.fixture
def jsh(unavailable):
    node = shutil.which("node") or unavailable("node is not on PATH")
    mock = Path(__file__).with_name("jsh.js")
    return lambda script, **state: json.loads(
        subprocess.check_output([node, mock, script, json.dumps(state)])
    )


def test_it_installs_stops_starts_and_uninstalls(run, jsh, tmp_path):  # noqa: F811
    assert run("machbase", "package", tmp_path, "--source", 'line "2"', "--port", 9001).status == 0
    scripts, services = json.loads((tmp_path / "package.json").read_text())["scripts"], {}
    for action, expected in (
        ("install", [True]), ("install", [True]), ("stop", [False]),
        ("start", [True]), ("uninstall", [])
    ):  # fmt: skip
        state = jsh(tmp_path / scripts[action], services=services)
        services = state["services"]
        assert ([one["isRunning"] for one in services.values()], state["exit"]) == (expected, 0)
    [service] = jsh(tmp_path / scripts["install"])["services"].values()
    launcher = tmp_path / Path(service["executable"]).relative_to(service["working_dir"])
    python, module, name, command, *options = jsh(launcher)["ran"]
    assert (python, module, name) == (f"@{sys.executable}", "-m", "tagtalk")
    parsed = typer.main.get_command(app).commands[command].make_context(command, options).params
    assert (parsed["source"], parsed["host"], parsed["port"]) == ('line "2"', "127.0.0.1", 9001)
    assert 'href="http://127.0.0.1:9001/"' in (tmp_path / "main.html").read_text("utf-8")
    for failed in (jsh(launcher, status=127), jsh(tmp_path / scripts["install"], isFull=True)):
        assert failed["exit"] == 1 and len(failed["said"]) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--source", "machbase://sys:hunter2@neo.invalid"], "cannot hold a password"),
        (["--name", "../up"], "name"),
        (["--python", "python3"], "whole path"),
        (["--url", "javascript:alert(1)"], "http"),
    ],
)
def test_bad_options_write_nothing(run, tmp_path, options, words):  # noqa: F811
    ended = run("machbase", "package", tmp_path / "out", *options)
    assert ended.status == 2 and words in ended.err and "hunter2" not in ended.err
    assert not (tmp_path / "out").exists()


def test_a_folder_with_files_is_left_alone(run, tmp_path):  # noqa: F811
    (tmp_path / "main.html").write_text("mine")
    assert run("machbase", "package", tmp_path).status == 2
    assert (tmp_path / "main.html").read_text() == "mine"
