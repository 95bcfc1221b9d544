"""Publishing: only on a yes, never over a file, and all or nothing."""

import json
import re
import shutil
import subprocess
from urllib.parse import unquote, urlsplit

import pytest

from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analysis.job import Job
from tagtalk.analyst.errands.publishing.parcel import Parcel
from tagtalk.analyst.errands.tql.compiling import Wishes, compiled
from tagtalk.chat import Workspace
from tagtalk.domain.request import Request
from tests.machbase import pipeline
from tests.machbase.plant import AWKWARD, ZONE, series


def published(server):
    return {path: content for path, content in server.files.items() if content is not None}


def linked(answer, server):
    url = urlsplit(re.search(r"\]\(<?([^)>]+)", answer.text)[1])
    assert url.netloc == server.address
    return unquote(url.path)


@pytest.mark.parametrize(
    ("questions", "yes"),
    [
        (["daily average of flow", "publish this chart to Neo"], "yes"),
        (["flow 일별 평균", "이거 Neo에 올려줘"], "네"),
        (["save a chart of the daily average of flow to Machbase as a .tql file"], "ok"),
        (["TQL for the daily average of flow", "publish it"], "yes please"),
    ],
)
def test_a_chart_is_published_on_a_yes(chat, server, questions, yes):
    *_, asked = map(chat.ask, questions)
    assert asked.outcome == "clarify" and server.files == {"/": None}, asked.text
    answer = chat.ask(yes)
    [(path, script)] = published(server).items()
    assert linked(answer, server) == f"/db/tql{path}"
    output = pipeline.run(script.decode(), server.query)
    assert output.sink == "CHART"
    assert [row[1] for row in output.rows] == pytest.approx(
        list(series("flow").resample("D").mean())
    )


@pytest.mark.parametrize("reply", ["no", "maximum pressure"])
def test_anything_but_a_yes_writes_nothing(chat, server, reply):
    for question in ("plot flow", "publish it", reply, "yes"):
        chat.ask(question)
    assert server.files == {"/": None}


def test_a_model_can_only_ask(plant, server):
    calls = [Call("analyse", {"tags": ["flow"], "view": "line"}), Call("publish", {})]
    chat = plant.chat(ScriptedModel(*calls, Call("publish_now", {}), *["Published."] * 9))
    assert chat.ask("get a picture of the flow onto our plant's server").outcome == "clarify"
    assert server.files == {"/": None}
    chat.ask("yes")
    assert len(published(server)) == 1


def test_a_file_that_is_there_is_never_overwritten(chat, server):
    chat.ask("plot flow")
    chat.ask("publish it")
    chat.ask("yes")
    [first] = published(server)
    server.files[first] = b"someone's work"
    assert "left as it is" in chat.ask("publish it").text
    server.files[second := first.replace(".tql", "-2.tql")] = b"made while the user thought"
    assert linked(chat.ask("yes"), server).endswith("-3.tql")
    assert (server.files[first], server.files[second]) == (
        b"someone's work",
        b"made while the user thought",
    )


def test_a_dashboard_is_published_with_panels_that_follow_its_period(chat, server):
    chat.ask("make a dashboard of flow and pressure")
    chat.ask("add a panel with the anomalies of flow")
    asked = chat.ask("publish the dashboard")
    assert "Left out" in asked.text and "anomalies" in asked.text
    viewer = linked(chat.ask("yes"), server)
    board = json.loads(server.files[viewer.removeprefix("/web/ui/view") + ".dsh"])
    panels = board["dashboard"]["panels"]
    assert len(panels) == len(published(server)) - 1 > 1
    cells = [(p["x"] + i, p["y"] + j) for p in panels for i in range(p["w"]) for j in range(p["h"])]
    assert len(set(cells)) == len(cells) and max(x for x, _ in cells) < 36
    day = series("flow")["2024-04-01":"2024-04-01"]
    ends = {"from": str(day.index[0].value), "to": str(day.index[-1].value + 1)}
    highest = []
    for panel in panels:
        assert panel["blockList"][0]["filter"] == [] and panel["xAxisOptions"]
        assert [one["name"] for one in panel["tqlInfo"]["params"]] == ["$from_ns", "$to_ns"]
        rows = pipeline.run(
            server.files[panel["tqlInfo"]["path"]].decode(), server.query, ends
        ).rows
        highest.append(max(cell for row in rows for cell in row if isinstance(cell, float)))
    assert max(highest) == pytest.approx(day.max())


def test_a_failure_leaves_no_orphan(chat, server):
    chat.ask("make a dashboard of flow and pressure")
    chat.ask("publish the dashboard")
    server.fault = lambda method, path: 500 if (method, path[-4:]) == ("POST", ".dsh") else None
    answer = chat.ask("yes")
    assert answer.outcome == "failed" and "Nothing was published" in answer.text
    assert server.files == {"/": None}


def test_a_report_is_published_as_it_is(chat, server):
    assert chat.ask("publish the report").outcome == "clarify" and not server.files.keys() - {"/"}
    [made] = chat.ask("report on flow").artifacts
    chat.ask("보고서를 Neo에 게시해줘")
    server.access.clear()  # a login lasts five minutes
    path = linked(chat.ask("네"), server).removeprefix("/db/tql")
    with open(made["path"], "rb") as page:  # noqa: PTH123
        assert published(server) == {path: page.read()}


@pytest.mark.parametrize("has_token_files", [True, False])
def test_a_token_can_publish_only_where_neo_lets_it(plant_url, server, has_token_files):
    server.token, server.has_token_files = "nt_1", has_token_files
    url = plant_url.replace(server.url, f"machbase://:nt_1@{server.address}")
    with Workspace(source=url, tz=ZONE) as workspace:
        chat = workspace.chat("none")
        asked = chat.ask("publish a chart of flow")
        chat.ask("yes")
    assert len(published(server)) == has_token_files
    assert has_token_files or "user name and password" in asked.text


def test_with_no_neo_it_is_declined():
    with Workspace(tz=ZONE) as workspace:
        assert "needs a connection" in workspace.chat("none").ask("publish this to Neo").text


@pytest.mark.parametrize("title", ["../../x.sh", "a/b\\c?d#e%2f", "...", "온도 <b>"])
def test_a_title_names_one_file_in_the_users_folder(title):
    parcel = Parcel(what="chart", server="", title=title)
    assert re.fullmatch(r"/tagtalk/kim/[\w-]+\.tql", parcel.path(parcel.stem("../Kim")))


@pytest.mark.parametrize(
    "fields",
    [
        {"view": "line", "tags": [AWKWARD, "flow"], "limit_lines": [1]},
        {"by": ["day", "clockhour"], "view": "heatmap"},
        {"by": ["weekday"], "view": "bar"},
        {"view": "candles"},
        {"stats": ["rms"]},
        {"op": "spectrum"},
    ],
    ids=str,
)
def test_the_option_is_javascript_in_which_a_name_stays_text(plant, server, unavailable, fields):
    node = shutil.which("node") or unavailable("node is not on PATH")
    request = Request.model_validate({"tags": [AWKWARD]} | fields)
    job = Job(request, plant.source.catalog(), plant.source.reader(), plant.zone)
    script = compiled(job, "en", Wishes(is_in_neo=True, as_chart=True)).script
    output = pipeline.run(script, server.query)
    option = output.options["chartOption"]
    assert "</script" not in option
    # As Neo does: each column(N) is replaced as text, and times become milliseconds.
    columns = [
        [cell // 10**6 if kind == "datetime" else cell for cell in cells]
        for kind, cells in zip(output.types, zip(*output.rows, strict=True), strict=True)
    ]
    code = re.sub(r"column\((\d+)\)", r"columns[\1]", option)
    program = f"const columns = {json.dumps(columns)}; console.log(JSON.stringify({{{code}}}))"
    shown = json.loads(subprocess.check_output([node], input=program.encode()))
    assert AWKWARD in shown["title"]["text"] + shown["title"]["subtext"]
    points = 2 if fields.get("view") == "line" else 1  # the low and the high of each row
    assert all(len(one["data"]) == points * len(output.rows) for one in shown.get("series", ()))
