import io
import json
import re
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import httpx2
import pytest
from typer.main import get_command

from tagtalk.cli import app
from tagtalk.domain.imports import ImportOptions

RULES = ["--tz", "UTC", "--model", "none"]


def test_version(run):
    assert run("--version").out == f"tagtalk {version('tagtalk')}\n"


def test_starting_imports_nothing_slow():
    code = "import sys, tagtalk.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"duckdb", "fastapi", "numpy", "prompt_toolkit", "tagtalk.chat"} & set(loaded)


def test_every_command_and_flag_is_in_the_manual():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    for name, command in get_command(app).commands.items():
        assert f"tagtalk {name}" in manual
        for flag in (flag for option in command.params for flag in option.opts):
            assert not flag.startswith("--") or f"`{flag}" in manual


def test_every_import_option_has_a_flag(run):
    flags = re.findall(r"--([a-z-]+)", run("import", "--help").out)
    renamed = {"tz": "zone", "role": "roles"}
    given = {renamed.get(flag, flag.replace("-", "_")) for flag in flags}
    assert set(ImportOptions.model_fields) <= given


def test_a_real_export_gives_the_right_figure(run, sample_data):
    file = sample_data / "nab/realKnownCause/machine_temperature_system_failure.csv"
    done = run("ask", "--data", file, *RULES, "--json", "average value on 2014-02-03")
    assert done.status == 0
    assert "76.3" in json.loads(done.out)["text"]


def test_json_is_one_line_a_question_and_notes_go_elsewhere(run, tank_file):
    questions = ["average Level on 2024-03-01", "2024년 3월 2일 Level 최댓값"]
    done = run("ask", "--data", tank_file, *RULES, "--json", *questions)
    answers = [json.loads(line) for line in done.out.splitlines()]
    assert [answer["facts"][0]["value"] for answer in answers] == [1.5, 7]
    assert "Bad" in done.err


def test_text_has_the_table_how_it_was_understood_and_the_query_on_request(run, tank_file):
    asking = ["ask", "--data", tank_file, *RULES, "daily average Level"]
    text = run(*asking).out
    assert re.search(r"^2024-03-01 +1\.5 +2$", text, re.MULTILINE)
    assert "UTC" in text
    assert "**" not in text
    assert "SELECT" not in text
    assert "SELECT" in run(*asking, "--show-query").out


def test_names_stay_text(run, tmp_path):
    file = tmp_path / "odd.csv"
    file.write_text(
        "time,[red]:smile:*a*,b\x9b2J\n2024-03-01 00:00,1,2\n2024-03-02 00:00,3,4\n", "utf-8"
    )
    text = run("ask", "--data", file, *RULES, "which tags are there?").out
    assert "[red]:smile:*a*" in text
    assert "\x9b" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "--data", "missing.csv", "average"], "missing.csv"),
        (["import", "missing.csv"], "missing.csv"),
        (["import", "line1/log.csv", "line2/log.csv"], "--table"),
        (["ask", "--tz", "Seoul", "average"], "Asia/Seoul"),
        (["ask", "--role", "Level", "average"], "COLUMN=ROLE"),
        (["ask", "--model", "clever", "average"], "clever"),
        (["ask"], "QUESTION"),
        (["--host", "0.0.0.0"], "no login"),
        (["tables", "--remove", "boiler"], "boiler"),
    ],
)
def test_a_mistake_is_explained_with_status_2(run, arguments, cause):
    done = run(*arguments)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_failed_answer_has_status_1(run, tank_file, monkeypatch):
    with socket.socket() as closed:  # ours, and never listening
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        done = run("ask", "--data", tank_file, "--model", "openai-compatible:x", "--json", "why?")
    assert (done.status, json.loads(done.out)["outcome"]) == (1, "failed")


def test_import_list_ask_and_remove(run, tank_file):
    assert "read 3 rows, added 3." in run("import", "--tz", "UTC", tank_file).out
    assert "read 3 rows, added 0." in run("import", "--tz", "UTC", tank_file).out
    assert re.search(r"tank +2 +3 ", run("tables").out)
    assert "1.5" in run("ask", *RULES, "average Level on 2024-03-01").out
    assert run("tables", "--remove", "tank").status == 0
    assert "No table is saved" in run("tables").out


def test_flags_settle_how_a_file_is_read(run, tmp_path):
    file = tmp_path / "export.txt"
    file.write_text("when\tLevel\tBatch\n01/02/2024 10:00\t1,5\t7\n01/02/2024 11:00\t2,5\t8\n")
    refused = run("import", file)
    assert refused.status == 2
    assert "--date-order" in refused.err
    flags = ["--date-order", "dmy", "--separator", "tab", "--role", "Batch=ignored"]
    done = run("import", file, "--table", "tank", "--tz", "Asia/Seoul", *flags)
    assert "It has 1 tag and 2 rows, from 2024-02-01T10:00:00+09:00" in done.out


def test_replace_keeps_all_the_files_that_make_up_one_table(run, tank_file, tmp_path):
    later = tmp_path / "later.csv"
    later.write_text("time,Level,Flow\n2024-04-01 00:00,1,1\n2024-04-02 00:00,2,2\n")
    done = run("import", "--table", "tank", "--replace", tank_file, later)
    assert "2 tags and 5 rows" in done.out


def test_chat_follows_up_and_survives_mistakes(run, tank_file, monkeypatch):
    lines = ["average Level on 2024-03-01", "/what", "x" * 100_000, "and the minimum?", "/query"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join([*lines, "/quit", "/tables"])))
    done = run("chat", "--data", tank_file, *RULES)
    assert done.status == 0
    assert re.search(r"1\.5.*no command /what.*(minimum|lowest).*SELECT", done.out, re.DOTALL)
    assert "From (UTC)" not in done.out
    assert "characters" in done.err


def test_chat_takes_a_choice_by_its_number(run, tmp_path, monkeypatch):
    file = tmp_path / "pump.csv"
    rows = "2024-03-01 00:00,60,80\n2024-03-01 01:00,61,81\n"
    file.write_text("time,Inlet temperature,Outlet temperature\n" + rows)
    monkeypatch.setattr(sys, "stdin", io.StringIO("average temperature\n2\n"))
    assert "80.5" in run("chat", "--data", file, *RULES).out


def test_with_no_command_it_serves_until_it_is_told_to_stop(tank_file):
    command = [sys.executable, "-m", "tagtalk", "--data", tank_file, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            [url] = re.findall(r"http://\S+", server.stdout.readline())
            assert httpx2.get(f"{url}/health", trust_env=False, timeout=60).json() == {"ok": True}
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.mark.parametrize("command", [[], ["ask"], ["serve"], ["user", "add"]])
def test_help_shows_no_value_for_a_flag(run, command):
    shown = run(*command, "--help").out
    assert "--help" in shown and "bool" not in shown
