import json
import logging

import pytest

from tagtalk.web.logs import logging_to


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def test_a_run_is_followed_through_the_log_and_nothing_typed_is_in_it(site, tmp_path):
    log, kim = tmp_path / "log", site.user("kim")
    with logging_to(log):
        site.http.post("/api/v1/session", json={"name": "hunter2", "password": "hunter2"})
        kim.http.get("/api/v1/tables", params={"search": "Pressure"})
        with kim.chat() as socket:
            socket.send(json.dumps({"type": "ask", "question": "average Pressure"}))
            answer = next(e["answer"] for e in map(json.loads, socket) if e["type"] == "answer")
        site.stop()
    of_run = [line for line in lines_of(log) if line.get("run") == answer["run"]]
    assert [(line["event"], line["user"]) for line in of_run] == [
        ("step", "kim"),
        ("answer", "kim"),
    ]
    requests = {line["request"]: line for line in lines_of(log) if line["event"] == "request"}
    assert requests[of_run[0]["request"]]["path"] == "/api/v1/chat"
    assert sorted(line["status"] for line in requests.values()) == [101, 200, 401]
    for private in ("hunter2", "Pressure", kim.http.headers["authorization"].split()[1]):
        assert private not in log.read_text()
    assert log.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("with_text", [False, True])
def test_an_error_is_placed_and_is_quoted_only_on_request(tmp_path, with_text):
    with logging_to(tmp_path / "log", with_text):
        try:
            int("hunter2")
        except ValueError:
            logging.getLogger("tagtalk.web").exception("Unexpected error")
        logging.getLogger("a.library").warning("POST %s failed", "https://hook.example/hunter2")
    ours, theirs = lines_of(tmp_path / "log")
    assert ours["errors"][0]["type"] == "ValueError"
    assert "test_logs.py" in ours["errors"][0]["stack"][0]
    assert ["hunter2" in str(line) for line in (ours, theirs)] == [with_text] * 2
