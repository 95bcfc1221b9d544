"""The general report, its forecast, and a model's part in it."""

import re

import numpy as np
import pandas as pd
import pytest

from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analysis.job import Job
from tagtalk.chat import Workspace
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import Condition, Request
from tagtalk.recipes.report import compile_report
from tagtalk.wording import Voice
from tests.reports import samples
from tests.reports.samples import Read

FRAME = samples.plant()
FEBRUARY, MARCH = (FRAME[FRAME.time.dt.month == month] for month in (2, 3))
PRESSURE = "pressure (bar)"


@pytest.fixture(scope="module")
def answer(plant):
    return plant.chat("none").ask("Write a report for March 2024")


def test_statistics_and_the_comparison_are_those_of_pandas(answer):
    report = Read(answer)
    for statistic in ("mean", "min", "max", "std", "count"):
        expected = pytest.approx(MARCH[PRESSURE].agg(statistic))
        assert expected in report.values(statistic, tag=PRESSURE, rows=len(MARCH))
    change = 100 * (MARCH[PRESSURE].mean() / FEBRUARY[PRESSURE].mean() - 1)
    assert report.values("percent change", tag=PRESSURE) == [round(change, 2)]
    assert f"+{change:.2f}%" in answer.text
    energy = report.table("Against the previous period")[1]
    assert energy["Figure"] == "total"
    assert energy["2024-02"] == f"{FEBRUARY['energy (kWh)'].sum():,.1f} kWh"
    days = MARCH.set_index("time")[PRESSURE].resample("D").mean()
    shown = [float(row["pressure (average, bar)"]) for row in report.table("Over time")]
    assert shown == pytest.approx(list(days), abs=5e-4)


def test_findings_come_first_and_each_recommendation_cites_one(answer):
    report = Read(answer)
    assert [h.string for h in report.soup.select("h2")] == [
        "Findings", "Charts", "Statistics", "Data quality", "Recommendations", "Method",
    ]  # fmt: skip
    cited = {
        advice.get_text(): report.text(advice.a["href"])
        for advice in report.soup.select("#recommendations li")
    }
    assert "9.5 bar" in next(why for text, why in cited.items() if "2024-03-12 07:00" in text)
    assert "12 samples" in next(why for text, why in cited.items() if "logger" in text)


def test_every_figure_in_the_file_is_a_fact_of_the_answer(answer):
    report = Read(answer)
    known = np.abs([fact["value"] for fact in answer.facts])
    parts = [report.text(x) for x in (".tiles", "#findings", "#quality")]
    parts += [cell.get_text() for cell in report.soup.select("td")]
    text = " ; ".join(parts).replace(samples.HOSTILE, "")
    figures = re.findall(r"\d[\d,]*(?:\.\d+)?", re.sub(r"\d{4}-\d\d(-\d\d)?|\d\d:\d\d", "", text))
    assert len(figures) > 100
    for figure in figures:
        slack = 0.51 * 10 ** -len(figure.partition(".")[2])
        assert np.abs(known - float(figure.replace(",", ""))).min() <= slack, figure


def test_a_limit_that_was_taught_is_checked(ask_about, plant):
    report = Read(plant.chat("none").ask("report on pressure above 6.2 in March 2024"))
    above = MARCH[PRESSURE] > 6.2
    assert report.values("excursions") == [(above & ~above.shift(fill_value=False)).sum()]
    assert report.values("mean", rows=len(MARCH)), "a limit is no filter"
    assert ask_about(FRAME, "the upper limit of pressure is 9").outcome == "answered"
    taught = Read(ask_about(FRAME, "report on pressure"))
    assert "Act pressure passed its limit (pressure > 9) once" in taught.text("#finding-1")


def test_only_series_that_passed_a_limit_are_said_to_have():
    times = pd.date_range("2024-01-01", periods=48, freq="h", tz="UTC")
    levels = {"ash": 1, "birch": 1, "cedar": 5, "elm": 5, "fir": 5, "oak": 5, "yew": 1}
    frame = pd.DataFrame({"time": times} | {tag: x + times.hour / 100 for tag, x in levels.items()})
    wanted = ReportRequest(limits=[Condition(op="between", value=4, upper=6)])
    with Workspace([frame], tz="UTC") as workspace:
        job = Job(Request(), workspace.catalog, workspace.source.reader(), workspace.zone)
        points = compile_report(wanted, job).points
        voice = Voice("en", workspace.zone)
        said = " ".join(voice.plain(one.text) for one in points if one.level == "alert")
    assert [tag for tag in levels if tag in said] == ["cedar", "elm", "fir", "oak"]


def test_a_long_table_with_stations_is_filtered_and_ranked(ask_about):
    times = pd.date_range("2024-01-01", periods=96, freq="h", tz="UTC")
    rows = [
        (time, site, f"T{tag:03}", tag + place + (tag == 277 and time.day == 4) * 9 + time.hour % 3)
        for time in times
        for tag in range(300)
        for place, site in enumerate(("Ulsan", "Busan"))
    ]
    frame = pd.DataFrame(rows, columns=["time", "site", "name", "value"])
    report = Read(ask_about(frame, "report for Busan on 2024-01-04"))
    assert "T277 rose from 279 (2024-01-03) to 288" in report.text("#finding-1")
    assert "Ulsan" not in report.text()
    assert "The first 100 of 300 rows" in report.text("#statistics")
    assert report.table("Summary")[0]["Tag"] == "T277"


def test_a_meters_readings_are_never_added_up(ask_about):
    used = FRAME["energy (kWh)"]
    meters = {"main (kWh)": used.cumsum(), "today (kWh)": used.groupby(FRAME.time.dt.date).cumsum()}
    report = Read(ask_about(pd.DataFrame({"time": FRAME.time, **meters}), "report for March 2024"))
    assert report.values("sum") == []
    assert pytest.approx(MARCH["energy (kWh)"][1:].sum()) in report.values("increase")


@pytest.mark.parametrize(
    ("tag", "statistic"), [("gas (m3)", "increase"), ("heat (MW)", "integral")]
)
def test_a_total_is_the_one_that_the_chat_gives(ask_about, tag, statistic):
    hours = np.arange(len(FRAME))
    is_logged = np.random.default_rng(0).random(len(FRAME)) < 0.3
    columns = {
        "gas (m3)": (20.0 + hours % 7).cumsum() % 10_000,
        "heat (MW)": np.where(is_logged, 1.0 + hours % 11, np.nan),
    }
    frame = pd.DataFrame({"time": FRAME.time, tag: columns[tag]}).dropna()
    report = Read(ask_about(frame, "report for March 2024"))
    [told] = ask_about(frame, f"total {tag.split()[0]} in March 2024").to_dict()["facts"]
    assert told["statistic"] == statistic
    assert pytest.approx(told["value"]) in report.values(statistic, unit=told["unit"])
    assert report.values("sum") == report.values("change") == []


def test_of_very_many_meters_the_report_says_how_it_counted(ask_about):
    meters = {f"register {n} (kWh)": np.arange(48.0) * (n + 1) for n in range(101)}
    report = Read(ask_about(pd.DataFrame({"time": FRAME.time[:48], **meters}), "write a report"))
    assert report.values("change", tag="register 1 (kWh)", rows=48) == [94]
    assert "last reading minus its first" in report.text()


def test_no_data_makes_no_file(plant):
    answer = plant.chat("none").ask("report for June 2024")
    assert (answer.outcome, answer.artifacts) == ("no_data", [])


def test_only_a_backtested_forecast_is_called_one(ask_about):
    forecast = ask_about(FRAME[:40], "forecast report on pressure for the next 3 hours")
    assert "Forecast report" in Read(forecast).text("header")
    assert "backtests" in Read(forecast).text("#forecast")
    too_short = ask_about(FRAME[:5], "forecast report on pressure for the next 6 days")
    assert "Data report" in Read(too_short).text("header")
    assert Read(too_short).soup.select("#forecast") == []
    assert "not a forecast report" in too_short.text
    assert "I wrote the forecast" not in too_short.text


def test_a_vibration_report_rates_the_whole_recording(ask_about):
    seconds = np.arange(30_000) / 5000
    shaking = np.where(seconds < 4, 1, 20) * np.sin(2 * np.pi * 30 * seconds)
    times = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(np.arange(30_000) * 200, "us")
    report = Read(ask_about(pd.DataFrame({"time": times, "DE (mm/s)": shaking}), "write a report"))
    assert "Vibration report" in report.text("header")
    assert report.values("rms") == [pytest.approx(np.sqrt(np.mean(shaking**2)))]
    assert "zone D" in report.text("#finding-1")
    assert "rising" in report.text("#findings")


def test_a_models_checked_prose_is_added_and_the_questions_period_wins(plant):
    wrong_month = {"periods": [{"start": "2024-02-01", "end": "2024-03-01"}]}
    prose = "The report is ready. The spike deserves a look."
    model = ScriptedModel(Call("report", wrong_month), prose)
    answer = plant.chat(model).ask("Write a report on pressure for March 2024")
    report = Read(answer)
    assert report.text(".period") == "2024-03"
    assert "Written by a language model" in report.text("#commentary")
    assert "The spike deserves a look." in report.text("#commentary")


def test_one_trip_of_several_tags_is_one_finding():
    random, names = np.random.default_rng(0), ["flow", "pressure", "current", "power"]
    frame = pd.DataFrame(random.normal(50, 1, (1000, 4)), columns=names)
    frame.loc[300:302], frame.loc[700:702] = 0.0, 20.0
    frame["time"] = pd.date_range("2024-03-01", periods=1000, freq="h", tz="UTC")
    with Workspace([frame], tz="UTC") as workspace:
        text = workspace.chat("none").ask("write a report").text
    trips = [line for line in text.splitlines() if "Also unusual" in line]
    assert [re.search(r"2024-\S+ \S+", line)[0] for line in trips] == [
        "2024-03-13 12:00,",
        "2024-03-30 04:00,",
    ]
    assert all(line.count(name) == 1 for line in trips for name in names)
