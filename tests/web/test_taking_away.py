"""Tables and conversations as files, and the sidebar's trends."""

import io
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from tagtalk.chat import trends
from tagtalk.domain.imports import ImportOptions
from tests.web.test_history import FIRST_DAY, PATH, converse


@pytest.fixture
def minutes():
    """Sixty days, with the last but one missing."""
    times = pd.date_range("2024-01-01", periods=60 * 1440, freq="min")
    frame = pd.DataFrame(
        {"time": times, "flow": np.random.default_rng(1).normal(50, 5, len(times))}
    )
    return frame[frame["time"].dt.day_of_year != 59]


def test_a_cut_table_is_given_whole_unless_its_data_has_changed(serve, minutes):
    site = serve(minutes)
    conversation, ending = converse(site, "flow 시간별 평균")
    assert ending["answer"]["tables"][0]["truncated"]
    path = f"{PATH}/{conversation}/turns/{ending['turn']}/tables/0"
    wanted = minutes.groupby(minutes["time"].dt.floor("h"))["flow"].mean()

    as_csv, as_xlsx = (site.http.get(path, params={"format": kind}) for kind in ("csv", "xlsx"))
    name = as_csv.headers["Content-Disposition"]
    assert name.isascii()
    assert unquote(name).endswith("''flow 시간별 평균.csv")
    for read in (
        pd.read_csv(io.BytesIO(as_csv.content), parse_dates=[0]),
        pd.read_excel(io.BytesIO(as_xlsx.content), engine="calamine"),
    ):
        assert list(read.iloc[:, 0]) == list(wanted.index)
        assert list(read["평균"]) == pytest.approx(list(wanted), rel=1e-12)

    site.workspace.add(minutes.assign(flow=1.0), ImportOptions(table="data", replace=True))
    cut = site.http.get(path)
    assert "처음 1,000행" in unquote(cut.headers["Content-Disposition"])
    assert cut.text.splitlines()[:2] == as_csv.text.splitlines()[:2]
    assert "처음 1,000행만" in cut.text.splitlines()[-1]
    assert site.http.get(f"{path[:-1]}1").status_code == 404


def test_raw_readings_can_be_taken_away(serve, minutes):
    site = serve(minutes)
    conversation, ending = converse(site, "list the readings of flow on 2024-01-02")
    file = site.http.get(f"{PATH}/{conversation}/turns/{ending['turn']}/tables/0")
    values = [float(line.rpartition(",")[2]) for line in file.text.splitlines()[1:]]
    assert values == list(minutes["flow"][1440:2880])


def test_one_tags_unit_is_in_the_header_and_those_of_several_are_in_a_column(serve, minutes):
    site = serve(minutes.rename(columns={"flow": "flow (m³/h)"}).assign(**{"heat (kW)": 2.0}))
    for question, header in {
        "monthly average flow": "Average (m³/h),Samples",
        "monthly average flow and heat": "Average,Samples,Unit",
    }.items():
        conversation, ending = converse(site, question)
        file = site.http.get(f"{PATH}/{conversation}/turns/{ending['turn']}/tables/0")
        assert file.text.splitlines()[0].endswith(header)
    read = pd.read_csv(io.BytesIO(file.content))
    assert set(zip(read["Tag"].str[:4], read["Unit"], strict=True)) == {
        ("flow", "m³/h"),
        ("heat", "kW"),
    }


def test_a_conversation_as_markdown(site):
    conversation, _ = converse(site, FIRST_DAY, "plot daily maximum Pressure for all the data")
    text = site.http.get(f"{PATH}/{conversation}/markdown").text
    assert text.startswith(f"# {FIRST_DAY}\n\n## {FIRST_DAY}\n")
    for part in (
        "**11.5**",
        "| 2024-03-02 | 47 | 24 |",
        f"]({site.url}/api/v1/artifacts/",
        "```sql",
    ):
        assert part in text


def test_a_trend_reads_only_the_latest_samples_and_keeps_gaps(serve, minutes):
    site = serve(minutes)
    query = {"table": "data", "tag": ["flow", "no such tag"]}
    [trend] = site.http.get("/api/v1/trends", params=query).json().values()
    assert trend["last"] == "2024-02-29T23:59:00+00:00"
    wanted = minutes.set_index("time")["flow"].resample("h").mean().iloc[-trends.POINTS :]
    assert trend["means"] == pytest.approx(list(wanted.dropna()))  # nothing is drawn before it

    gappy = minutes[minutes["time"].dt.hour != 5]
    site.workspace.add(gappy, ImportOptions(table="data", replace=True))
    means = site.http.get("/api/v1/trends", params=query).json()["flow"]["means"]
    assert [at for at, mean in enumerate(means) if mean is None] == [5]
