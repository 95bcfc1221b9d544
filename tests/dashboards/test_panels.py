"""What is chosen for each kind of data, and what a panel then shows."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from tagtalk.analysis.job import Job
from tagtalk.chat import Workspace
from tagtalk.domain.catalog import Catalog, Table, Tag
from tagtalk.domain.dashboard import Dashboard, Panel
from tagtalk.domain.request import Request
from tagtalk.domain.times import DAY, HOUR, to_instant
from tagtalk.recipes.dashboard import Board
from tagtalk.recipes.dashboard.choosing import Wishes, choose
from tagtalk.store.dashboards import DashboardStore
from tests.dashboards.plant import FLOW, GAP, HEAT, PRESSURE, SPIKE, between, plant


def run(workspace, period, kind="chart", now=None, **request):
    panel = Panel(kind=kind, request=Request(tables=("data",), **request))
    dashboard = Dashboard(title="T", period=period, panels=[panel])
    board = Board(dashboard, workspace.source.catalog(), workspace.zone, now=now)
    return board.run(panel, workspace.source.reader())


def made(data, question):
    with Workspace(data, tz="UTC") as workspace:
        answer = workspace.chat("none").ask(question)
        assert answer.outcome == "answered", answer.text
        return answer, DashboardStore(workspace.store, "").visible()[0].numbered


def test_a_tile_is_compared_with_the_period_before(workspace):
    frame = plant()
    now, before = (
        between(frame, "2024-03-14", "2024-03-21"),
        between(frame, "2024-03-07", "2024-03-14"),
    )
    tile = run(workspace, "last 7 days", "tile", tags=[PRESSURE], stats=["mean"]).tile
    assert tile.figure.value == pytest.approx(now[PRESSURE].mean())
    assert tile.change.percent == pytest.approx(
        100 * (now[PRESSURE].mean() / before[PRESSURE].mean() - 1)
    )
    assert [fact.value for _, fact in tile.details] == [
        *now[PRESSURE].agg(["min", "max"]),
        now[PRESSURE].iloc[-1],
    ]
    heat = run(workspace, "last 7 days", "tile", tags=[HEAT], stats=["mean"]).tile.change
    assert heat.difference == pytest.approx(now[HEAT].mean() - before[HEAT].mean())
    assert heat.percent is None


def test_a_total_is_compared_only_with_as_much_time_as_it_covers(workspace):
    total = {"tags": [FLOW], "stats": ["sum"]}
    # The data ends two days into these four, and starts half-way through the period before those.
    tile = run(workspace, "2024-03-19/2024-03-23", "tile", **total).tile
    assert tile.figure.unit == "m³"
    assert tile.change.previous.value == pytest.approx(
        between(plant(), "2024-03-15", "2024-03-17")[FLOW].sum() / 12
    )
    assert run(workspace, "2024-03-03/2024-03-07", "tile", **total).tile.change is None


def test_a_trend_keeps_the_spike_and_the_gap_and_a_zoom_has_every_sample(workspace):
    [whole] = run(workspace, "all", tags=[PRESSURE], view="line").result.charts[0].traces
    assert len(whole.x) < len(plant()) * 0.7
    assert whole.x[whole.y.index(19.5)] == SPIKE.value
    [break_at] = [x for x, y in zip(whole.x, whole.y, strict=True) if y is None]
    assert abs(break_at - pd.Timestamp(GAP[0]).value) < HOUR
    [day] = (
        run(workspace, "2024-03-12/2024-03-13", tags=[PRESSURE], view="line")
        .result.charts[0]
        .traces
    )
    assert list(day.y) == between(plant(), "2024-03-12", "2024-03-13")[PRESSURE].tolist()


def test_a_rolling_period_moves_with_the_clock(workspace):
    now = to_instant(datetime(2024, 3, 10, 12, tzinfo=UTC), UTC)
    views = [
        run(workspace, "last 1 day", now=at, tags=[FLOW], view="line") for at in (now, now + DAY)
    ]
    assert [view.result.charts[0].traces[0].x[0] for view in views] == [now - DAY, now]


@pytest.mark.parametrize(
    ("period", "hours_later", "notices"),
    [
        ("last 7 days", 0, []),
        ("last 7 days", 2, ["late"]),
        ("last 1 hour", 2, ["slid"]),
        ("today", 2, ["ended"]),
        ("all", 2, []),
    ],
)
def test_a_page_says_when_the_data_has_stopped_coming(workspace, period, hours_later, notices):
    now = to_instant(datetime(2024, 3, 21, hours_later, tzinfo=UTC), UTC)
    dashboard = Dashboard(title="T", period=period, panels=[Panel(request={"tables": ["data"]})])
    board = Board(dashboard, workspace.source.catalog(), workspace.zone, now=now)
    assert [notice.key for notice in board.notices] == [f"dashboard.{key}" for key in notices]


def test_a_tag_that_has_left_the_data_is_named_in_its_panel(workspace):
    result = run(workspace, "all", tags=["Torque"], view="line").result
    assert (result.outcome, result.lines[0].values) == ("failed", {"name": "Torque"})


def test_an_advanced_dashboard_of_a_wide_table(chat, saved):
    answer = chat.ask("make an advanced dashboard")
    requests = [panel.request for panel in saved()[0].panels]
    assert answer.mode == "advanced"
    assert {"anomaly", "corr"} <= {request.op for request in requests}
    assert {"line", "hist", "heatmap"} <= {request.view for request in requests}
    assert "spectrum" not in {request.op for request in requests}
    assert "Spare" not in {tag for request in requests for tag in request.tags}
    assert "4 of the 5 tags" in answer.text
    figures = {fact["tag"]: fact["value"] for fact in answer.facts}
    assert figures[PRESSURE] == pytest.approx(plant()[PRESSURE].mean())
    assert figures["Running"] == 0


def test_a_vibration_record_gets_levels_a_spectrum_and_an_envelope():
    seconds = np.arange(8000) / 8000
    wave = np.sin(2 * np.pi * 120 * seconds) + np.random.default_rng(0).normal(0, 0.2, 8000)
    frame = pd.DataFrame(
        {"time": pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s"), "accel": wave}
    )
    answer, panels = made([frame], "고급 대시보드 만들어줘")
    assert {"spectrum", "envelope"} <= {panel.request.op for panel in panels}
    assert answer.facts[0]["statistic"] == "rms"
    assert answer.facts[0]["value"] == pytest.approx(np.sqrt(np.mean(wave**2)))


def test_a_plants_dashboard_leaves_out_prices_and_a_waveform_unless_they_are_named():
    answer, panels = made([], "make a dashboard")
    assert {panel.request.tables for panel in panels} == {("plant",)}
    assert "left out: vibration, prices" in answer.text
    assert made([], "make a dashboard of prices")[1][0].request.view == "candles"


def test_a_steady_level_has_a_level_outline():
    times = pd.date_range("2024-01-01", periods=4802, freq="ms")
    frame = pd.DataFrame({"time": times, "accel": np.cos(np.arange(4802) * np.pi / 10)})
    with Workspace([frame], tz="UTC") as workspace:
        outline = run(workspace, "all", "tile", tags=("accel",), stats=("rms",)).tile.outline
    assert len(outline) > 40
    assert outline == pytest.approx([0.5**0.5] * len(outline), rel=0.03)


def test_each_machine_of_a_long_table_gets_a_panel():
    rows = [
        (time, machine, tag, hour + size)
        for hour, time in enumerate(pd.date_range("2024-01-01", periods=30, freq="h"))
        for size, machine in enumerate(["Press A", "Press B"])
        for tag in ("temperature", "load")
    ]
    frame = pd.DataFrame(rows, columns=["time", "machine", "tag", "value"])
    answer, panels = made([frame], "temperature dashboard, one panel per machine")
    trends = [panel.request for panel in panels if panel.request.view == "line"]
    assert [(r.tags, r.labels[0].values) for r in trends] == [
        (("temperature",), (m,)) for m in ("Press A", "Press B")
    ]
    assert [fact["value"] for fact in answer.facts] == [14.5, 15.5]


def chosen(tables, wishes, **about):
    return choose(Job(Request(**about), Catalog(tuple(tables)), None, UTC), wishes)


def test_files_of_one_kind_share_a_chart_unless_each_is_to_have_its_own():
    tables = [
        Table(name, (Tag("value", "v", count=9),)) for name in ("cpu_24ae", "cpu_53ea", "taxi")
    ]

    def trends(per):
        panels = chosen(tables, Wishes(per=per)).panels
        return [panel.request.tables for panel in panels if panel.request.view == "line"]

    assert trends(None) == [("cpu_24ae", "cpu_53ea"), ("taxi",)]
    assert trends("table") == [("cpu_24ae",), ("cpu_53ea",), ("taxi",)]


def test_of_20000_tags_a_few_of_each_kind_are_shown_and_that_is_said():
    names = [f"{kind}-{number:04}" for kind in ("TT", "PT", "FT", "LT") for number in range(5000)]
    table = Table("plant", tuple(Tag(name, "v", count=9) for name in names), name_column="tag")
    choice = chosen([table], Wishes())
    assert {panel.request.tags[0][:2] for panel in choice.panels} == {"TT", "PT", "FT", "LT"}
    assert choice.notes[0].values == {"shown": 8, "count": 20_000}
    ranking = chosen([table], Wishes(), tags=names[:5000]).panels[0].request
    assert (len(ranking.tags), ranking.by, ranking.top) == (5000, ("tag",), 15)
