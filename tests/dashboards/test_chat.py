"""Dashboards made and changed in the chat, by the rules."""

import re
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analyst import errands, rules
from tagtalk.analyst.desk import Memory
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.turn import Turn
from tagtalk.chat import Workspace
from tagtalk.chat.dashboards import Dashboards
from tagtalk.domain.dashboard import Dashboard, Panel
from tagtalk.domain.errors import UsageError
from tagtalk.domain.request import Request
from tagtalk.domain.times import HOUR
from tagtalk.reading.context import Context
from tagtalk.recipes.dashboard import Board
from tagtalk.store.dashboards import DashboardStore
from tests.dashboards.plant import FLOW, HEAT, PRESSURE, plant

PANELS = [
    Panel(request=Request(tables=["data"], tags=[PRESSURE], view="line")),
    Panel(request=Request(tables=["data"], tags=[FLOW], view="line")),
    Panel(request=Request(tables=["data"], tags=[FLOW], view="hist")),
    Panel(kind="tile", request=Request(tables=["data"], tags=[FLOW], stats=["mean"])),
]


@pytest.fixture(scope="module")
def planned(workspace):
    """The plan for a message that follows the making of a dashboard with PANELS."""
    desk, (index, glossary) = workspace.desk("planner"), workspace.names()
    made = DashboardStore(desk.store, desk.owner).save(Dashboard(title="Line 1", panels=PANELS))
    context = Context(index, workspace.zone, datetime.now(workspace.zone), glossary)

    def plan(message):
        memory = Memory(dashboard=made.id, subject="dashboard", request=PANELS[0].request)
        turn = Turn(index.catalog, desk.source.reader(), workspace.zone, "en", desk, memory)
        usual = rules.plan(message, context, None, None)
        return errands.dashboards.plan(Asking(message, usual, None, context, turn))

    return plan


def holds(found, wanted):
    if isinstance(wanted, dict):
        return all(holds(found.get(name), part) for name, part in wanted.items())
    if isinstance(wanted, list):
        return len(found or ()) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


BOTH = {"action": None, "about": {"tags": [PRESSURE, FLOW]}, "panels": None}
CALLS = {
    "make a dashboard for pressure and flow for the past two weeks": BOTH,
    "build me a dashboard for this pump: pressure, flow": BOTH | {"title": "Pump overview"},
    "Make a dashboard. It should show pressure and flow.": BOTH,
    "pressure and flow dashboard for the morning meeting": BOTH | {"about": {"periods": None}},
    "압력이랑 유량 현황판 하나 만들어 주세요": BOTH,
    "a dashboard of everything except the temperature, running and spare": BOTH,
    'create a dashboard called "Flow & co" for pressure this week, refreshing every 30 seconds': {
        "title": "Flow & co",
        "about": {"tags": [PRESSURE]},
        "period": "this week",
        "refresh": 30,
    },
    "new dashboard with pressure and flow histograms, and the daily max temperature": {
        "about": None,
        "panels": [{"tags": [PRESSURE, FLOW], "view": "hist"}, {"tags": [HEAT], "by": ["day"]}],
    },
    "a dashboard with how long the pressure was above 6, and a heat map of flow": {
        "panels": [
            {"op": "runs", "conditions": [{"value": 6}]},
            {"view": "heatmap", "conditions": None},
        ],
    },
    "압력 분포랑 유량 일별 평균으로 최근 3일 대시보드 구성해줘": {
        "period": "last 3 days",
        "panels": [{"view": "hist", "periods": None}, {"tags": [FLOW], "by": ["day"]}],
    },
    "pin this to a new dashboard called Trips": {
        "action": None,
        "title": "Trips",
        "panels": [{"view": "line"}],
    },
    "pin this": {"action": "add", "about": None, "panels": None},
    "이 차트 대시보드에 고정해줘": {"action": "add", "about": None, "panels": None},
    "add the temperature": {"action": "add", "about": {"tags": [HEAT]}},
    "Line 1에 온도 히스토그램도 넣어줘": {
        "action": "add",
        "panels": [{"tags": [HEAT], "view": "hist"}],
    },
    "add how many hours the pressure was above 6": {
        "action": "add",
        "panels": [{"op": "runs", "time_unit": "hour"}],
    },
    "and the temperature too": {"action": "add", "about": {"tags": [HEAT]}},
    "show pressure as a histogram on the dashboard": {
        "action": "add",
        "panels": [{"view": "hist"}],
    },
    "take the pressure off the dashboard": {"action": "remove", "numbers": [1]},
    "유량은 빼고 압력만 남겨줘": {"action": "remove", "numbers": [2, 3, 4]},
    "the dashboard should cover last week": {"action": "change", "period": "previous week"},
    "update the dashboard every 5 minutes": {"action": "change", "refresh": 300},
    "refresh the dashboard": {"action": "show"},
    "대시보드 HTML로 저장해줘": {"action": "show"},
    "방금 만든 대시보드 지워": {"action": "delete"},
    "is there a dashboard for the pump?": {"action": "list"},
    "show me a dashboard of what the pressure and flow did": BOTH,
    "show pressure and flow dashboard": BOTH,
    "압력 유량 대시보드 보여줘": BOTH,
    "I'd like one screen to keep an eye on things, a slick dashboard": {"action": None},
    "I want a dashboard that tracks pressure and flow": BOTH,
    "a flow dashboard by hour of day": {"panels": [{"tags": [FLOW], "by": ["clockhour"]}]},
    "유량 차트는 필요 없어": {"action": "remove", "numbers": [2]},
    "what panels are on it?": {"action": "show"},
    "add a chart of flow against pressure": {"about": None, "panels": [{"tags": [FLOW, PRESSURE]}]},
    "a new dashboard with just flow and running": {
        "about": {"tags": [FLOW, "Running"], "conditions": None}
    },
    "a flow dashboard while running": {
        "about": {"tags": [FLOW], "conditions": [{"tag": "Running"}]}
    },
    "a dashboard for the heat pump": {"about": {"tags": None}},
    "압력 그래프에 상한선 8 표시해줘": {"numbers": [1], "panels": [{"limit_lines": [8]}]},
    "throw that dashboard away": {"action": "delete"},
    "give it the name Rig 2": {"title": "Rig 2"},
    "remove flow": {"action": "remove", "numbers": [2, 3, 4]},
    "remove the flow panel from the dashboard": {"action": "remove", "numbers": [2]},
    "drop the histogram": {"action": "remove", "numbers": [3]},
    "유량 타일 삭제": {"action": "remove", "numbers": [4]},
    "delete panels 1 and 3": {"action": "remove", "numbers": [1, 3]},
    "마지막 차트 빼줘": {"action": "remove", "numbers": [3]},
    "2번 패널을 막대그래프로 바꿔줘": {
        "action": "change",
        "numbers": [2],
        "panels": [{"view": "bar"}],
    },
    "change the pressure chart to daily max": {
        "numbers": [1],
        "panels": [{"stats": ["max"], "by": ["day"]}],
    },
    "replace flow with temperature": {"numbers": [2, 3, 4], "panels": [{"tags": [HEAT]}] * 3},
    "add a limit line at 7 to the pressure panel": {
        "numbers": [1],
        "panels": [{"limit_lines": [7]}],
    },
    "show the last 7 days": {"action": "change", "period": "last 7 days"},
    "기간을 지난달로 바꿔줘": {"action": "change", "period": "previous month"},
    "switch to March 5": {"period": "2024-03-05T00:00:00+00:00/2024-03-06T00:00:00+00:00"},
    "turn off auto refresh": {"action": "change", "refresh": 0},
    "rename it to Flow rig": {"action": "change", "title": "Flow rig", "numbers": None},
    "대시보드 이름을 1공장으로 바꿔줘": {"action": "change", "title": "1공장"},
    "rename panel 2 to Outflow": {"action": "change", "title": "Outflow", "numbers": [2]},
    "what dashboards do I have?": {"action": "list"},
    "open Line 1": {"action": "show"},
    "이 대시보드 삭제해줘": {"action": "delete"},
}


@pytest.mark.parametrize("message", CALLS)
def test_what_a_message_is_read_as(planned, message):
    arguments = planned(message).call.arguments
    assert holds(arguments, CALLS[message]), arguments


@pytest.mark.parametrize(
    "message",
    [
        "average pressure last week",
        "pressure change by day",
        "make a histogram of flow",
        "delete the pressure data",
        "remove values above 7",
        "how do I share a dashboard?",
        "대시보드는 어떻게 만들어?",
        "change in panel temperature by day",
        "which panels had the highest flow?",
        "pin temperature last week",
        "압력 고정 구간 찾아줘",
        "새벽 유량 평균",
        "유량 변화 보여줘",
    ],
)
def test_what_is_not_about_the_dashboard_is_left_alone(planned, message):
    assert planned(message) is None


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("dashboard of pressure and torque", "torque"),
        ("a dashboard with pressure, blorp and flow", "blorp"),
        ("dashboard with a histogram of TT-401", "TT-401"),
        ("압력이랑 쿠쿠리 대시보드", "쿠쿠리"),
        ("add blorp to the dashboard", "blorp"),
        ("add flow to the boiler dashboard", "boiler"),
    ],
)
def test_a_name_that_nothing_has_is_asked_about(planned, message, name):
    plan = planned(message)
    assert (plan.call, plan.reply.lines[0].values["name"]) == (None, name)


@pytest.mark.parametrize("message", ["send this dashboard every Monday", "move panel 2 up", "undo"])
def test_what_the_chat_cannot_do_makes_no_new_dashboard(planned, message):
    assert planned(message).reply.outcome == "declined"


WORDS = sorted({word for message in CALLS for word in message.split()} | {"#9", "0", '"', "("})


@settings(max_examples=80)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7))
def test_any_jumble_of_these_words_is_a_call_a_reply_or_not_ours(planned, words):
    plan = planned(" ".join(words))
    assert plan is None or (plan.call is None) != (plan.reply is None) or plan.request


def test_a_dashboard_from_making_to_deleting(chat, saved):
    assert chat.ask("dashboard for pressure and torque").outcome == "clarify"
    assert saved() == []
    [artifact] = chat.ask(FLOW).artifacts
    [made] = saved()
    assert (artifact["kind"], artifact["url"]) == ("dashboard", f"/dashboards/{made.id}")
    assert "19.5" in Path(artifact["path"]).read_text("utf-8")

    assert (
        "is now “Distribution of Pressure”" in chat.ask("make the pressure chart a histogram").text
    )
    chat.ask("plot the temperature on March 5")
    assert "keeps its own period" in chat.ask("pin that").text
    assert "already" in chat.ask("pin that").text
    assert "counted back" in chat.ask("show the last 2 days on the dashboard").text
    assert chat.ask("remove panel 40").choices[1] == "Flow"
    chat.ask("Flow")
    [edited] = saved()
    charts = [(p.request.tags[0], p.request.view) for p in edited.numbered if not p.request.stats]
    assert (edited.period, charts) == ("last 2 days", [(PRESSURE, "hist"), (HEAT, "line")])

    assert chat.ask("delete this dashboard").choices == ["Yes", "No"]
    chat.ask("no")
    assert saved() == [edited]
    chat.ask("delete this dashboard")
    assert "I deleted" in chat.ask("yes").text
    assert saved() == []


@pytest.mark.parametrize(
    ("message", "outcome", "reason"),
    [
        ("dashboard with flow and a spectrum of spare", "declined", "Spare"),
        ("make a pressure dashboard for June 2024", "no_data", "2024-03-20"),
    ],
)
def test_a_panel_that_cannot_run_leaves_nothing(
    workspace, owner, chat, saved, message, outcome, reason
):
    answer = chat.ask(message)
    assert (answer.outcome, reason in answer.text, "Nothing was saved" in answer.text) == (
        outcome,
        True,
        True,
    )
    assert saved() == answer.artifacts == workspace.desk(owner).artifacts.listed() == []


def test_a_file_is_taken_back_if_its_dashboard_cannot_be_saved(workspace, owner, chat, monkeypatch):
    monkeypatch.setattr("tagtalk.store.dashboards.MOST_DASHBOARDS", 0)
    answer = chat.ask("dashboard with a histogram of flow")
    assert (answer.outcome, "limit" in answer.text) == ("failed", True)
    assert workspace.desk(owner).artifacts.listed() == []


def test_a_change_does_not_overwrite_one_made_meanwhile(workspace, owner):
    store = DashboardStore(workspace.store, owner)
    first = store.save(Dashboard(title="A"))
    store.save(first.changed(title="B"))
    with pytest.raises(UsageError, match="changed or deleted meanwhile"):
        store.save(first.changed(period="today"))
    assert store.get(first.id).title == "B"


def test_when_its_data_is_gone_a_dashboard_says_so_and_still_has_its_file(home, tmp_path):
    plant()[:50].to_csv(file := tmp_path / "pump.csv", index=False)
    with Workspace([file], tz="UTC") as first:
        answer = first.chat("none").ask("dashboard with a histogram of flow")
    assert "on the same data" in answer.text
    with Workspace([plant()[:50]], tz="UTC") as later:  # the same tags, in another table
        later.chat("none").ask("rename the dashboard to Old pump")
        boards = Dashboards(later)
        layout = boards.layout(boards.listed()[0].id)
        assert (layout.title, layout.missing_tables) == ("Old pump", ["pump"])
        assert layout.snapshot.endswith(answer.artifacts[0]["id"])
        assert boards.panel(layout.id, layout.panels[0].id, None, False).outcome == "failed"
        assert boards.export(layout.id).content == Path(answer.artifacts[0]["path"]).read_bytes()


def test_a_pinned_chart_of_the_last_hours_moves_on_with_the_clock():
    times = pd.date_range(end=pd.Timestamp.now("UTC"), periods=600, freq="min")
    with Workspace([pd.DataFrame({"time": times, "flow": range(600)})], tz="UTC") as live:
        chat = live.chat("none")
        for message in (
            "plot flow for the last 6 hours",
            "pin this",
            "same for the last 2 hours",
            "pin it",
        ):
            chat.ask(message)
        [made] = DashboardStore(live.store, "").visible()
        assert (made.period, [panel.period for panel in made.panels]) == (
            "last 6 hours",
            [None, "last 2 hours"],
        )
        later = Board(made, live.source.catalog(), live.zone, now=times[-1].value + HOUR // 2)
        [trace] = later.run(made.panels[1], live.source.reader()).result.charts[0].traces
    assert list(trace.y) == list(range(510, 600))


def test_the_examples_of_the_manual_work_in_turn_on_the_demo():
    page = (Path(__file__).parents[2] / "docs/dashboards.md").read_text("utf-8")
    examples = re.findall(r"^\| [^|]+ \| `([^`/]+)` \|$", page, re.MULTILINE)
    assert len(examples) > 8
    with Workspace(tz="Asia/Seoul") as demo:
        chat = demo.chat("none")
        for example in examples:
            answer = chat.ask(example)
            assert answer.outcome == "answered" or answer.choices == ["Yes", "No"], (
                example,
                answer,
            )


def test_a_machines_dashboard_has_all_its_tags_whichever_was_asked_about(tmp_path):
    tags = [f"pump{n}_{what}" for n in (1, 2) for what in ("flow", "pressure")]
    times = pd.date_range("2024-03-01", periods=200, freq="h")
    frame = pd.DataFrame({"time": times} | {tag: range(200) for tag in tags})
    with Workspace([frame], tz="UTC", home=tmp_path) as workspace:
        chat = workspace.chat("none")
        chat.ask("mean flow of pump 2")
        said = chat.ask("make a dashboard for this pump").text.replace("\\", "")
    assert [tag for tag in tags if tag in said] == ["pump2_flow", "pump2_pressure"]
