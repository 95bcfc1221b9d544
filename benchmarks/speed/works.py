"""Each question, with the SQL and the pandas that a practised user would write for it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

import pandas as pd

from benchmarks.speed.data import SPIKE_ABOVE, START, STEP_SECONDS, TAGS, Plant
from tagtalk.chat.answer import Answer

Rows = list[tuple[Any, ...]]
ONE = "tag_042"
ZONE = "Europe/Berlin"
_FIGURES = "avg(value), min(value), max(value), stddev_samp(value)"


def _table(answer: Answer) -> Rows:
    return [tuple(row[:-1]) for row in answer.tables[0]["rows"]]  # without the count of samples


@dataclass(frozen=True)
class Work:
    title: str
    target: Literal["all tags", "one tag", "zone", "none"]
    question: str
    sql: str  # on the view `plant`
    pandas: Callable[[pd.DataFrame], pd.DataFrame | pd.Series]
    zone: str = "UTC"
    rows: Callable[[Answer], Rows] = _table
    compared: Callable[[Rows], Rows] = lambda rows: rows


def works(plant: Plant) -> list[Work]:
    # Ends that cut the blocks of every summary.
    start = START + timedelta(hours=6, minutes=20)
    end = plant.end.replace(minute=47, second=0) - timedelta(hours=7)
    period = f"between {start:%Y-%m-%d %H:%M} and {end:%Y-%m-%d %H:%M}"
    within = f"time >= TIMESTAMP_NS '{start}' AND time < TIMESTAMP_NS '{end}'"
    sliver = max(STEP_SECONDS, plant.values // TAGS * STEP_SECONDS // 1500)

    def cut(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[(frame["time"] >= start) & (frame["time"] < end)]

    def by_tag(frame: pd.DataFrame) -> Any:
        return frame.groupby("name")["value"]

    def one(frame: pd.DataFrame) -> pd.Series:
        return frame[frame["name"] == ONE].set_index("time")["value"]

    statistics = "mean, minimum, maximum and standard deviation of every tag"
    return [
        Work(
            "Four statistics of all tags",
            "all tags",
            statistics,
            f"SELECT name, {_FIGURES} FROM plant GROUP BY name ORDER BY name",
            lambda frame: by_tag(frame).agg(["mean", "min", "max", "std"]),
        ),
        Work(
            "The same, from 06:20 to a minute 47",
            "all tags",
            f"{statistics} {period}",
            f"SELECT name, {_FIGURES} FROM plant WHERE {within} GROUP BY name ORDER BY name",
            lambda frame: by_tag(cut(frame)).agg(["mean", "min", "max", "std"]),
        ),
        Work(
            "The five tags with the highest mean",
            "all tags",
            "which 5 tags have the highest average?",
            "SELECT name, avg(value) FROM plant GROUP BY name ORDER BY 2 DESC LIMIT 5",
            lambda frame: by_tag(frame).mean().nlargest(5),
        ),
        Work(
            "The three highest maxima in that cut period",
            "all tags",
            f"which 3 tags had the highest maximum {period}?",
            f"SELECT name, max(value) FROM plant WHERE {within} GROUP BY name "
            "ORDER BY 2 DESC LIMIT 3",
            lambda frame: by_tag(cut(frame)).max().nlargest(3),
        ),
        Work(
            "One tag, hourly means",
            "one tag",
            f"hourly average of {ONE}",
            f"SELECT date_trunc('hour', time), avg(value) FROM plant WHERE name = '{ONE}' "
            "GROUP BY 1 ORDER BY 1",
            lambda frame: one(frame).resample("h").mean(),
            compared=_first_thousand,
        ),
        Work(
            "One tag, a chart with every spike",
            "one tag",
            f"plot {ONE}",
            "SELECT arg_min(time, value), min(value), arg_max(time, value), max(value) FROM plant "
            f"WHERE name = '{ONE}' GROUP BY epoch_ns(time) // {sliver * 10**9} ORDER BY 1",
            lambda frame: one(frame).resample(f"{sliver}s").agg(["idxmin", "min", "idxmax", "max"]),
            rows=_points,
            compared=_spikes,
        ),
        *(
            _daily(subject, tags, zone)
            for subject, tags in (("One tag", [ONE]), ("All tags", []))
            for zone in ("UTC", ZONE)
        ),
    ]


def _daily(subject: str, tags: list[str], zone: str) -> Work:
    where = f"WHERE name = '{ONE}'" if tags else ""
    sql = f"SELECT name, time::DATE, avg(value) FROM plant {where} GROUP BY ALL ORDER BY ALL"
    if zone != "UTC":  # converting each row's time would take twenty times as long
        sql = (
            f"SELECT name, (to_timestamp(quarter * 900) AT TIME ZONE '{zone}')::DATE, "
            f"sum(total) / sum(n) FROM (SELECT name, epoch_ns(time) // {900 * 10**9} AS quarter, "
            f"sum(value) AS total, count(value) AS n FROM plant {where} GROUP BY ALL) "
            "GROUP BY ALL ORDER BY ALL"
        )

    def with_pandas(frame: pd.DataFrame) -> pd.Series:
        frame = frame[frame["name"].isin(tags)] if tags else frame
        local = frame["time"].dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
        return frame.groupby(["name", local.dt.floor("D")])["value"].mean()

    return Work(
        f"{subject}, daily means in {zone}",
        "none" if zone == "UTC" else "zone",
        f"daily average of {ONE if tags else 'every tag'}",
        sql,
        with_pandas,
        zone,
        compared=_first_thousand,
    )


def _first_thousand(rows: Rows) -> Rows:
    """The buckets' starts on the wall clock, and their values. An answer's table holds no more."""
    return [(pd.Timestamp(row[-2]).tz_localize(None), row[-1]) for row in rows[:1000]]


def _points(answer: Answer) -> Rows:
    [figure] = answer.figures.values()
    return [(value,) for value in figure["data"][0]["y"]]


def _spikes(rows: Rows) -> Rows:
    """However the time is cut into slivers, the lowest value and the spikes must be drawn."""
    values = sorted({cell for row in rows for cell in row if isinstance(cell, float)})
    return [(value,) for value in values if value == values[0] or value > SPIKE_ABOVE]
