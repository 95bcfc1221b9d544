import gzip
import io
import json
import os
import re
import shutil
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest

from tagtalk.chat import MOST_QUESTION_CHARACTERS
from tagtalk.web.limits import Limits

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")


def ask(site, question, **more):
    return site.http.post("/api/v1/ask", json={"question": question, **more})


def test_the_manuals_examples(serve, pump_file, monkeypatch, capsys, unavailable):
    if not shutil.which("curl"):
        unavailable("curl is not on PATH")
    site = serve()
    token = site.user("kim").http.headers["authorization"].split()[1]
    monkeypatch.setattr(os, "environ", os.environ | {"URL": site.url, "TOKEN": token})
    os.environ["no_proxy"] = "127.0.0.1"
    monkeypatch.chdir(pump_file.parent)
    shell, python = re.findall(r"```\w+\n(.*?)```", MANUAL, re.DOTALL)
    imported, answer = (
        json.loads(subprocess.check_output(command, shell=True, env=os.environ))
        for command in shell.split("\n\n")
    )
    assert imported[0]["rows_added"] == 48
    assert answer["facts"][0]["value"] == 35.5
    exec(python, {})
    assert capsys.readouterr().out.split() == ["answered", "23.0"]
    assert "Plotly.newPlot" in Path("pressure.html").read_text("utf-8")


def test_openapi_describes_every_route_and_the_answer_fits_it(site):
    schema = site.http.get("/api/v1/openapi.json").json()
    for path, operations in schema["paths"].items():
        assert path.startswith("/api/v1/") or path == "/health"
        for operation in operations.values():
            assert "422" not in operation["responses"], path
    for method, path in re.findall(r"`(GET|POST|PATCH|DELETE) (/(?!api|health)[^?`]+)", MANUAL):
        assert method.lower() in schema["paths"][f"/api/v1{path}"]
    responses = schema["paths"]["/api/v1/ask"]["post"]["responses"]
    for status, question in (("200", "plot Pressure"), ("default", " ")):
        shape = responses[status]["content"]["application/json"]["schema"]
        jsonschema.validate(ask(site, question).json(), schema | shape)


def test_a_conversation_is_its_users_alone(site):
    kim, lee = site.user("kim"), site.user("lee")
    first = ask(lee, "average Pressure on 2024-03-01").json()
    follow_up = {"question": "and on 2024-03-02?", "conversation": first["conversation"]}
    assert ask(kim, **follow_up).json()["code"] == "not_found"
    assert ask(lee, **follow_up).json()["facts"][0]["value"] == 35.5
    assert str(site.workspace.home) not in ask(lee, "plot Pressure").text


def test_a_wrong_request_is_told_what_is_wrong(site):
    for response, status, words in [
        (ask(site, "x" * (MOST_QUESTION_CHARACTERS + 1)), 400, "2,000"),
        (ask(site, "average Pressure", model="nobody:x"), 400, "none"),
        (ask(site, "average Pressure", model=f"local:{__file__}"), 400, "server starts"),
        (ask(site, "average Pressure", conversaton="1"), 400, "conversaton"),
        (site.http.post("/api/v1/ask", data={"question": "hi"}), 400, "application/json"),
        (site.http.post("/api/v1/imports?name=a.csv&roles={", content="x"), 400, "roles"),
        (site.http.post("/api/v1/imports?name=a.csv", files={"a": b"x"}), 400, "--data-binary"),
        (site.http.get("/api/v1/ask"), 405, "Method"),
        (site.http.get("/api/v2/ask"), 404, "Not Found"),
    ]:
        assert response.status_code == status, words
        assert words in response.json()["detail"]
        assert f"| {status} | `{response.json()['code']}` |" in MANUAL


def test_import_options_are_parameters(site, pump_file):
    options = {"name": "p.csv", "table": "펌프", "zone": "Asia/Seoul"}
    options["roles"] = json.dumps({"Pressure": "ignored"})
    response = site.http.post("/api/v1/imports", params=options, content=pump_file.read_bytes())
    [report] = response.json()
    assert (report["table"], report["tags"], report["first"][-6:]) == ("펌프", 2, "+09:00")


def test_an_upload_that_unpacks_too_far_is_refused(site, monkeypatch):
    monkeypatch.setattr("tagtalk.ingest.formats.workbook.MOST_WORKBOOK_BYTES", 2**20)
    monkeypatch.setattr("tagtalk.ingest.formats.streams.MOST_UNPACKED_BYTES", 2**20)
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**21)
    rows = gzip.compress(b"time,Level\n" + b"2024-03-01,1\n" * 2**17)
    for name, content in (("a.csv.gz", rows), ("a.xlsx", workbook.getvalue())):
        response = site.http.post("/api/v1/imports", params={"name": name}, content=content)
        assert response.status_code == 400
        assert "unpacks to more than" in response.json()["detail"]
    assert [table["name"] for table in site.tables()] == ["pump"]


@pytest.mark.parametrize("waiting_site", [Limits(runs_per_user=1)], indirect=True)
def test_http_and_the_socket_share_a_users_runs(waiting_site):
    kim, lee = waiting_site.user("kim"), waiting_site.user("lee")
    with ThreadPoolExecutor(1) as background:
        waiting = background.submit(ask, kim, "average Pressure")
        while not (running := kim.http.get("/api/v1/conversations").json()["conversations"]):
            time.sleep(0.02)
        conversation = running[0]["id"]
        assert ask(kim, "hello", conversation=conversation).status_code == 409
        assert ask(kim, "hello").status_code == 429
        assert kim.http.post("/api/v1/imports?name=a.csv", content="x").status_code == 429
        with kim.chat() as socket:
            socket.send(json.dumps({"type": "ask", "question": "hello"}))
            assert [json.loads(socket.recv(30))["type"] for _ in "12"] == ["ready", "refused"]
        assert ask(lee, "average Pressure", model="none").json()["outcome"] == "answered"
        kim.http.delete(f"/api/v1/conversations/{conversation}/turns").raise_for_status()
        assert waiting.result().status_code == 409
    assert ask(kim, "average Pressure", model="none").json()["outcome"] == "answered"


def test_questions_are_held_to_a_rate(serve, pump_file):
    site = serve(pump_file, limits=Limits(questions_per_user_minute=1, questions_per_minute=2))
    kim, lee, park = map(site.user, ("kim", "lee", "park"))
    asked = [ask(user, "average Pressure") for user in (kim, kim, lee, park)]
    assert [response.status_code for response in asked] == [200, 429, 200, 429]
    assert "from everyone" in asked[-1].json()["detail"]
