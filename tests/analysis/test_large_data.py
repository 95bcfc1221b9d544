"""What large data makes the code do, brought about on small data by lowering the limits."""

from contextlib import closing
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

from tagtalk.analysis import event_words, trend
from tagtalk.analysis.job import Series
from tagtalk.domain.request import Condition, Length
from tagtalk.sources.duckdb_engine import Engine
from tagtalk.wording import Voice
from tests.analysis.tables import generated, plant_of


def noise(rows, step="10s", start="2024-03-29"):
    values = np.round(np.random.default_rng(0).normal(10, 1, (3, rows)), 2)
    times = pd.date_range(start, periods=rows, freq=step, tz="UTC")
    return pd.DataFrame({"time": times, **dict(zip("abc", values, strict=True))})


@pytest.mark.parametrize("seed", [1, 2], ids=["long, with sites", "wide"])
@pytest.mark.parametrize("most_held", [3000, 600, 1], ids=["several", "one tag", "sorted"])
def test_percentiles_are_exact_however_few_values_can_be_held(monkeypatch, seed, most_held):
    plant = generated(seed)
    job = plant.job(tags=[plant.names["x"]])
    selection = job.selection(Series(plant.table, plant.table.tags[0]))
    selection = replace(selection, tags=plant.table.tags, scale=2.0, offset=1.0)
    measures = ("p0", "mean", "p37.5", "p100")

    def found(keys):
        rows = job.reader.aggregate(selection, measures, keys).to_pylist()
        names = ["tag", *(f"key{i}" for i in range(len(keys)))]
        return {(*map(row.get, names), m): row[m] for row in rows for m in ("count", *measures)}

    groupings = [(), (plant.table.labels[-1], Length(count=1, unit="day"))]
    expected = list(map(found, groupings))
    monkeypatch.setattr("tagtalk.sources.percentiles.MOST_HELD", most_held)
    monkeypatch.setattr("tagtalk.sources.parquet.BATCH_ROWS", 50)
    assert list(map(found, groupings)) == list(map(pytest.approx, expected))
    assert expected[0][plant.names["x"], "p37.5"] == plant.frame["x"].quantile(0.375) * 2 + 1


def test_a_query_that_cannot_spill_gets_more_room(monkeypatch):
    monkeypatch.setattr("tagtalk.sources.duckdb_engine.MEMORY_LIMIT", "4MB")
    with closing(Engine()) as engine, engine.cursor() as cursor:
        median = "SELECT median(i::DOUBLE) FROM range(1000001) t(i)"
        assert engine.table(cursor, median)[0].to_pylist() == [500_000]
        with pytest.raises(duckdb.OutOfMemoryException):  # the limit is back
            cursor.execute(median).fetchall()


def test_a_condition_on_another_tag_holds_for_each_batch_of_tags(monkeypatch):
    monkeypatch.setattr("tagtalk.sources.percentiles.MOST_HELD", 1)
    frame = noise(500)
    above = [Condition(tag="c", op=">", value=10)]
    [table] = plant_of(frame, long=True).ask(stats=["mean"], conditions=above).tables
    means = frame[frame["c"] > 10].mean(numeric_only=True).to_dict()
    assert {row[0]: row[1] for row in table.rows} == pytest.approx(means)


@pytest.mark.parametrize(
    "asked",
    [
        {"measures": ["count", "average", "longest", "shortest"]},
        {"measures": ["last", "first"], "stats": ["max", "min"]},
        {"measures": ["average", "longest"], "by": ["hour"], "top": 2},
    ],
)
def test_events_that_are_dropped_change_nothing_that_is_said(monkeypatch, asked):
    plant = plant_of(noise(3000))
    above = {"op": "runs", "run": "cond", "conditions": [Condition(op=">", value=10)]}
    thinned = plant.ask(**above, **asked)
    monkeypatch.setattr(event_words, "notable", lambda job, one, first: one)
    whole = plant.ask(**above, **asked)
    assert (thinned.lines, thinned.tables) == (whole.lines, whole.tables)
    assert whole.outcome == "answered"


def test_more_events_than_memory_holds_are_asked_about(monkeypatch):
    monkeypatch.setattr("tagtalk.analysis.stretches.MOST_STRETCHES", 100)
    plant = plant_of(noise(3000))
    result = plant.ask(op="runs", run="cond", tags=["a"], conditions=[Condition(op=">", value=10)])
    assert result.outcome == "clarify"
    assert all("100" in Voice(language, plant.zone).answer(result) for language in ("en", "ko"))


@pytest.mark.parametrize(("step", "start"), [("10s", "2024-03-29"), ("17min", "2024-03-01")])
def test_a_chart_keeps_each_spike_and_breaks_only_at_a_gap(step, start):
    frame = noise(20_000, step, start)
    spikes = [7, 5000, 19_999]
    frame.loc[spikes, "a"] = [50, -50, 60]
    frame.loc[9000:9999, "a"] = np.nan
    plant = plant_of(frame, "Europe/Berlin")
    line = trend.trace(plant.job(), Series(plant.table, plant.table.tags[0]))
    drawn = dict(zip(line.x, line.y, strict=True))
    assert [drawn[frame["time"][row].value] for row in spikes] == [50, -50, 60]
    assert list(line.y).count(None) == 1
    assert trend.COLUMNS < len(line.x) < 3 * trend.COLUMNS


def test_a_chart_spends_its_points_where_the_samples_are():
    frame = pd.concat([noise(1, start="2020-01-01"), noise(20_000)], ignore_index=True)
    plant = plant_of(frame)
    job = plant.job(periods=[{"start": "2021-01-01T00:00"}])
    assert len(trend.trace(job, Series(plant.table, plant.table.tags[0])).x) > trend.COLUMNS
