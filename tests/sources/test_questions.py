"""Whole questions through `tagtalk.connect`. Each backend gives the figures that pandas does."""

from contextlib import ExitStack
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tagtalk

ZONE = "Europe/Berlin"
AWKWARD = ['it\'s "x"', "100% load?", "{a}:b %s", "back\\slash`", "냉각수 온도", "MixedCase"]


def _plant():
    """Four days about the night when the clocks went forward, with every kind of missing value."""
    times = pd.date_range("2024-03-29", "2024-04-02", freq="10min", tz=ZONE, inclusive="left")
    random, n = np.random.default_rng(1), len(times)
    rows = pd.DataFrame({"ts": times, "pressure": random.normal(5, 1, n).round(3)})
    rows["temperature"] = (rows["pressure"] * 3 + random.normal(60, 1, n)).round(1)
    rows["pieces"] = random.integers(0, 9, n)
    rows["running"] = np.arange(n) // 20 % 3 > 0
    rows["crew"] = np.array(["Red", "Blue"])[np.arange(n) // 50 % 2]
    rows.loc[[5, 77, 301], "pressure"] = np.nan
    return rows.drop(index=range(100, 112)).reset_index(drop=True)


ROWS = _plant()
SUNDAY = ROWS[ROWS["ts"].dt.day == 31]


def arrow(rows, time=pa.timestamp("us", "UTC")):  # noqa: B008
    table = pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata()
    return table.set_column(0, "ts", table["ts"].cast(time))


def wide(lacks):
    table = arrow(ROWS)
    cells = table["pressure"].to_pylist()
    if "nan" not in lacks:
        cells[77], cells[289] = np.nan, np.inf  # and the first stays NULL
    changed = {"pressure": pa.array(cells)}
    if "decimals" not in lacks:
        changed["temperature"] = pa.array(Decimal(f"{t:.1f}") for t in ROWS["temperature"])
    if "booleans" in lacks:
        changed["running"] = table["running"].cast(pa.int32())
    return pa.table({name: changed.get(name, table[name]) for name in table.column_names})


def long(lacks):
    numbers = ROWS.astype({"pieces": float, "running": float})
    return arrow(numbers.melt(["ts", "crew"], var_name="tag_name", value_name="val"))


def on_the_wall(lacks):
    return arrow(ROWS.assign(ts=ROWS["ts"].dt.tz_localize(None)), pa.timestamp("us"))


def in_milliseconds(lacks):
    return arrow(ROWS.assign(ts=ROWS["ts"].dt.as_unit("ms").astype("int64")), pa.int64())


SHAPES = {wide: None, long: None, on_the_wall: "wall_times", in_milliseconds: "epoch_times"}


@pytest.fixture
def connect(backend):
    with ExitStack() as stack:

        def connect(needs=None, tz=ZONE, **tables):
            if needs in backend.lacks:
                pytest.skip(f"it has no {needs}")
            return stack.enter_context(tagtalk.connect(backend.load(tables), tz=tz, model="none"))

        yield connect


def figures(chat, question):
    answer = chat.ask(question).to_dict()
    assert answer["outcome"] == "answered", (question, answer["text"])
    cells = [cell for table in answer["tables"] for row in table["rows"] for cell in row]
    found = [fact["value"] for fact in answer["facts"]] + cells
    return [cell for cell in found if isinstance(cell, int | float)], answer


def says(chat, question, *expected):
    found, answer = figures(chat, question)
    for figure in expected:
        assert pytest.approx(figure, rel=1e-9) in found, (question, figure, answer["text"])
    return answer


@cache
def _expected():
    pressure, by_day = ROWS["pressure"], ROWS.groupby(ROWS["ts"].dt.date)
    return {
        "average pressure": [pressure.mean()],
        "how many samples of pieces on 31 March 2024?": [23 * 6],
        "daily total of pieces": list(by_day["pieces"].sum()),
        "2024년 3월 31일 temperature 표준편차": [SUNDAY["temperature"].std()],
        "95th percentile of pressure": [pressure.quantile(0.95)],
        "latest temperature": [ROWS["temperature"].iloc[-1]],
        "average pressure by crew": list(ROWS.groupby("crew")["pressure"].mean()),
        "average temperature when running is on": [ROWS["temperature"][ROWS["running"]].mean()],
        "how many pressure samples were above 6?": [(pressure > 6).sum()],
        "correlation between pressure and temperature": [pressure.corr(ROWS["temperature"])],
    }


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_the_same_rows_give_the_same_figures(connect, backend, shape):
    chat = connect(SHAPES[shape], plant=shape(backend.lacks))
    for question, expected in _expected().items():
        says(chat, question, *expected)
    peak = SUNDAY.loc[SUNDAY["pressure"].idxmax()]
    answer = says(chat, "highest pressure on 31 March 2024, and when?", peak["pressure"])
    assert f"{peak['ts']:%H:%M}" in answer["text"]
    earliest = ROWS["ts"][ROWS["pieces"].idxmax()]  # of many that tie
    assert f"{earliest:%F %H:%M}" in says(chat, "highest pieces, and when?", 8)["text"]
    [gap] = figures(chat, "gaps in pieces")[1]["tables"][0]["rows"]
    assert ROWS["ts"][99].isoformat() in gap and ROWS["ts"][100].isoformat() in gap
    assert chat.ask("average pressure in May 2020").outcome == "no_data"
    assert chat.ask("average temperature when pressure is above 99").outcome == "no_data"


def test_a_date_is_the_same_day_in_every_zone(connect):
    days = pd.date_range("2024-02-27", periods=20).date
    for zone in ("America/Los_Angeles", "Asia/Seoul"):
        chat = connect("dates", zone, sales=pa.table({"day": days, "revenue": np.arange(20.0)}))
        says(chat, "total revenue in February 2024", 0 + 1 + 2)
        assert "2024-03-17" in says(chat, "highest revenue, and when?", 19)["text"]


def test_machines_are_told_apart_by_their_numbers(connect):
    rows = ROWS[["ts", "temperature"]]
    both = [rows.assign(machine_id=n, temperature=rows["temperature"] + n) for n in (3, 12)]
    chat = connect(plant=arrow(pd.concat(both)))
    means = [part["temperature"].mean() for part in both]
    says(chat, "average temperature of machine 12", means[1])
    says(chat, "average temperature by machine", *means)


@pytest.mark.parametrize("is_long", [False, True])
def test_awkward_names_stay_names(connect, is_long):
    rows = pd.DataFrame({"ts": ROWS["ts"][:9]} | {name: n + 0.5 for n, name in enumerate(AWKWARD)})
    rows = rows.melt("ts", var_name="name") if is_long else rows
    table = "plant" if is_long else 'O\'Neil "%s" {x} 공장'
    chat = connect(None if is_long else "awkward_names", **{table: arrow(rows)})
    for n, name in enumerate(AWKWARD):
        answer = says(chat, f"average {name}", n + 0.5)
        assert {fact["tag"] for fact in answer["facts"]} == {name}


def test_bad_quality_is_missing_and_units_are_read(connect):
    rows = pd.DataFrame({"ts": ROWS["ts"][:4], "tag": "TT101", "value": [20.0, 22, 999, 24]})
    rows = rows.assign(quality=["Good", "Good", "Bad_Sensor", None], unit="°C")
    says(connect(historian=arrow(rows)), "average TT101 in Fahrenheit", 71.6)


def test_an_empty_table_has_no_data(connect, backend):
    chat = connect("empty_tables", plant=wide(backend.lacks)[:0], later=long(backend.lacks)[:0])
    for question in ("average pressure", "plot pressure", "latest pressure in the last hour"):
        assert chat.ask(question).outcome == "no_data"
    text = chat.ask("what tables are there?").text
    assert "plant" in text.lower() and "1970" not in text
