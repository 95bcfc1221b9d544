import json
from datetime import UTC, datetime
from typing import get_args
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from playwright.sync_api import expect

from tagtalk.domain.chart import Chart, Marker, Style, Trace
from tagtalk.domain.times import HOUR, MINUTE, SECOND, Span, to_instant
from tagtalk.render import charts
from tagtalk.wording import Voice

NOON = to_instant(datetime(2024, 3, 1, 12), UTC)
HOURS = [NOON, NOON + HOUR, NOON + 2 * HOUR]
VALUES = [2.0, 3.0, 2.5]
# Each style, with what Plotly puts on the screen for it.
DRAWN = {
    "line": (Chart("t", [Trace("a", "line", HOURS, VALUES)]), ".js-line"),
    "dashed": (Chart("t", [Trace("a", "dashed", HOURS, VALUES)]), ".js-line[style*=dasharray]"),
    "points": (Chart("t", [Trace("a", "points", VALUES, VALUES)], "number"), ".point"),
    "bars": (Chart("t", [Trace("a", "bars", ["x", "y", "z"], VALUES)], "category"), ".bars path"),
    "band": (Chart("t", [Trace("a", "band", HOURS, VALUES, low=[1, 1, 2])]), ".js-fill"),
    "heatmap": (
        Chart("t", [Trace("a", "heatmap", HOURS, ["Mon", "Tue"], z=[VALUES, [1, None, 3]])]),
        ".hm image",
    ),
    "candles": (
        Chart("t", [Trace("a", "candles", HOURS, VALUES, [1, 1, 1], [4, 4, 4], [3, 2, 2])]),
        ".boxlayer path.box",
    ),
    "map": (
        Chart("t", [Trace("a", "map", [126, 127, 128], [35, 37, 36], z=[VALUES])], "number"),
        ".point",
    ),
}


def figure(chart, zone="UTC"):
    """As it arrives in a browser: strict JSON."""
    made = charts.figure(chart, Voice("en", ZoneInfo(zone)))
    return json.loads(json.dumps(made, allow_nan=False))


def line(x, y):
    return Chart("t", [Trace("a", "line", x, y)])


def test_times_are_on_the_wall_clock_of_the_zone():
    chart = Chart("t", line(HOURS, VALUES).traces, shaded=[Span(NOON, NOON + HOUR)])
    drawn = figure(chart, "Asia/Seoul")
    assert drawn["data"][0]["x"][0] == "2024-03-01 21:00:00"
    assert drawn["layout"]["shapes"][0]["x1"] == "2024-03-01 22:00:00"
    assert drawn["layout"]["xaxis"]["title"]["text"] == "Asia/Seoul"


def test_no_line_runs_backwards_when_the_clocks_go_back():
    start = to_instant(datetime(2023, 10, 29, 0, 20), UTC)
    times = [start + step * 20 * MINUTE for step in range(5)]
    [trace] = figure(line(times, [1, 2, 3, 4, 5]), "Europe/Berlin")["data"]
    assert trace["y"] == [1, 2, None, 3, 4, 5]
    assert [x[11:16] for x in trace["x"]] == ["02:20", "02:40", "02:00", "02:00", "02:20", "02:40"]


def test_a_night_that_ends_within_the_repeated_hour_is_broken_too():
    start = to_instant(datetime(2023, 10, 29, 0, 40), UTC)
    [trace] = figure(line([start, start + 20 * MINUTE], [1, 2]), "Europe/Berlin")["data"]
    assert trace["y"] == [1, None, 2]


def test_milliseconds_are_kept():
    drawn = figure(line([NOON, NOON + SECOND // 100], [1, 2]))
    assert drawn["data"][0]["x"][1] == "2024-03-01 12:00:00.010000"


def test_a_waveform_is_drawn_in_seconds_from_its_start():
    drawn = figure(line([NOON + sample * 20_833 for sample in range(3)], VALUES))
    assert drawn["data"][0]["x"] == [0, 0.000020833, 0.000041666]
    assert "2024-03-01 12:00:00" in drawn["layout"]["xaxis"]["title"]["text"]


def test_numpy_values_and_nan_become_plain_json():
    drawn = figure(line(np.array(HOURS), np.array([1, np.nan, np.inf], dtype=np.float32)))
    assert drawn["data"][0]["y"] == [1, None, None]


def test_a_lone_sample_between_gaps_gets_a_dot():
    values = [1.0] * 50 + [None, 9.0, None, 1.0, 1.0]
    [trace] = figure(line([NOON + at * HOUR for at in range(55)], values))["data"]
    assert [at for at, size in enumerate(trace["marker"]["size"]) if size] == [51]


def test_a_band_has_the_colour_of_its_forecast():
    ahead = [at + 3 * HOUR for at in HOURS]
    traces = [
        Trace("history", "line", HOURS, VALUES),
        Trace("95%", "band", ahead, VALUES, low=[1, 1, 1]),
        Trace("forecast", "dashed", ahead, VALUES),
    ]
    history, band, _, forecast = figure(Chart("t", traces))["data"]
    assert history["line"]["color"] != forecast["line"]["color"] == "#E69F00"
    assert band["fillcolor"].startswith("rgba(230,159,0,")


def test_a_second_unit_gets_the_right_axis():
    traces = [Trace("a", "line", HOURS, VALUES), Trace("b", "line", HOURS, VALUES, right_axis=True)]
    drawn = figure(Chart("t", traces, right_title="bar"))
    assert [trace.get("yaxis") for trace in drawn["data"]] == [None, "y2"]
    assert drawn["layout"]["yaxis2"]["title"]["text"] == "bar"


@pytest.mark.parametrize("style", get_args(Style))
def test_an_empty_series_is_no_error(style):
    assert figure(Chart(None, [Trace(None, style, [], [])]))["data"][0]["x"] == []


def open_file(page, tmp_path, chart, title="t"):
    file = tmp_path / "chart.html"
    file.write_bytes(charts.page(figure(chart), title, "en"))
    page.goto(file.as_uri())


def test_every_style_is_drawn_with_no_network(page, tmp_path):
    open_file(page, tmp_path, Chart("t", []))
    for style in get_args(Style):
        chart, shape = DRAWN[style]
        page.evaluate("figure => Plotly.newPlot('chart', figure).then(() => {})", figure(chart))
        expect(page.locator(f".cartesianlayer {shape}").first).to_be_visible()
    expect(page.locator(".modebar-btn[data-title*=Share]")).to_have_count(0)


def test_names_stay_text(page, tmp_path):
    name = "</script><b>P&amp;1</b> %{y} $x$"
    traces = [Trace(name, "bars", [name], [1.0]), Trace("b", "bars", [name], [2.0])]
    chart = Chart(name, traces, "category", y_title=name, markers=[Marker("y", 1.5, name)])
    open_file(page, tmp_path, chart, name)
    for place in (".gtitle", ".ytitle", ".xtick text", ".legendtext", ".shape-label-text"):
        expect(page.locator(f"#chart {place}").first).to_have_text(name)
    assert page.title() == name


def test_many_times_are_placed_on_the_wall_clock_as_few_are():
    voice = Voice("en", ZoneInfo("Australia/Lord_Howe"))
    times = [1_712_400_000 * 10**9 + n * 30 * 10**9 for n in range(1200)]  # clocks go back

    def placed(some):
        chart = Chart("", [Trace("", "points", some, [1.0] * len(some))])
        return charts.figure(chart, voice)["data"][0]["x"]

    assert placed(times) == placed(times[:400]) + placed(times[400:800]) + placed(times[800:])
    assert placed(times) != sorted(placed(times))
