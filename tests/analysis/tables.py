"""Generated tables for property tests: each as a data frame, and as a source that holds it."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import strategies as st

from tagtalk.analysis import operations
from tagtalk.analysis.job import Job
from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.request import Condition, LabelFilter, Period, Request
from tagtalk.sources.parquet import ParquetSource

# Each starts shortly before a clock change, if its zone has any.
CLOCKS = [
    ("UTC", "2024-02-27"),
    ("Europe/Berlin", "2023-10-28"),
    ("Europe/Berlin", "2024-03-30"),
    ("Australia/Lord_Howe", "2023-09-29"),
    ("Australia/Lord_Howe", "2024-04-05"),
    ("Asia/Kathmandu", "1985-12-30"),
    ("America/Santiago", "2023-09-01"),
    ("America/Santiago", "2024-04-05"),
    ("America/New_York", "1967-10-27"),
]
# Two measured tags, a flag, a label that splits the series, and one that does not.
NAMES = [
    ("flow", "Flow", "on", "site", "shift"),
    ('a"b', "it's", "select", "t", "key0"),
    ("time", "epoch", "tag", "value0", "count"),
    ("**x**_", "<b>y</b>", "[z](u)", "`l`", "온도 | a\\"),
]
SITES, SHIFTS = ("O'Hare", "o'hare", "<i>*b*"), ("day", "night")
STEPS = ("20min", "1h", "7h")
_FOLDER = tempfile.TemporaryDirectory(prefix="tagtalk-tests-")


@dataclass(frozen=True, eq=False)
class Plant:
    """`frame` has the columns time, x, y, flag, site and shift. `names` are theirs in the table."""

    frame: pd.DataFrame
    names: dict
    zone: ZoneInfo
    tables: tuple

    @property
    def table(self):
        return self.tables[0]

    @property
    def has_sites(self):
        return self.names["site"] in self.table.labels_by_name

    def __repr__(self):
        return f"Plant({self.table.name}, {self.zone}, long={self.table.is_long})"

    def job(self, illustrate=False, **request):
        return Job(
            Request(**request), Catalog(self.tables), _SOURCE.reader(), self.zone, illustrate
        )

    def ask(self, **request):
        job = self.job(**request)
        operations.check(job)
        return operations.carry_out(job)


_SOURCE = ParquetSource(lambda: Catalog(()))


def stored(frame, name="plant", zone="UTC", names=None, units=None, long=False, splits=("site",)):
    """A table of the frame's number and text columns, stored as an import stores it."""
    names, units = names or {}, units or {}
    numbers = list(frame.select_dtypes("number"))
    texts = [column for column in frame if column not in ("time", *numbers)]
    splits = [column for column in splits if column in texts]
    frame = frame.sort_values([*splits, "time"], kind="stable")
    frame = frame.assign(time=frame["time"].dt.tz_convert(None).dt.as_unit("ns"))

    def extent(rows):
        times = rows["time"].astype("int64")
        steps = np.concatenate(
            [
                np.diff(part)
                for _, part in times.groupby([rows[c] for c in splits] or np.zeros(len(rows)))
            ]
        )
        steps = np.sort(steps[steps > 0])
        step = int(steps[(len(steps) - 1) // 2]) if len(steps) else None
        return {"first": int(times.min()), "last": int(times.max()), "step": step}

    tags = []
    for column in numbers:
        rows = frame.dropna(subset=column)
        figures = {"count": len(rows), "minimum": rows[column].min(), "maximum": rows[column].max()}
        tag = Tag(names.get(column, column), "value" if long else column, units.get(column))
        tags.append(replace(tag, **figures, **extent(rows)))
    labels = tuple(
        Label(
            names.get(c, c), c, tuple(frame[c].dropna().unique()), frame[c].nunique(), c in splits
        )
        for c in texts
    )
    whole = extent(frame)
    frame = frame.astype(dict.fromkeys(numbers, float))
    if long:
        frame = frame.melt(["time", *texts], var_name="name").dropna(subset="value")
        frame["name"] = frame["name"].replace(names)
    path = Path(tempfile.mkdtemp(dir=_FOLDER.name), "rows.parquet")
    pq.write_table(pa.Table.from_pandas(frame, preserve_index=False), path)
    where = {"name_column": "name" if long else None, "files": (path,), "zone": zone}
    return Table(name, tuple(tags), labels, len(frame), **whole, **where)


def plant_of(frame, zone="UTC", **options):
    return Plant(frame, {}, ZoneInfo(zone), (stored(frame, zone=zone, **options),))


@cache
def generated(seed):
    random = np.random.default_rng(seed)
    zone, day = CLOCKS[seed % len(CLOCKS)]
    names = dict(zip(("x", "y", "flag", "site", "shift"), NAMES[seed % len(NAMES)], strict=True))
    start = pd.Timestamp(day, tz="UTC") + pd.Timedelta(int(random.choice([0, 0, 999_999_999])))
    long, step = seed % 5 < 2, STEPS[random.integers(len(STEPS))]
    parts = []
    for site in SITES if seed % 2 else SITES[:1]:
        keep = random.random(240) > 0.04
        hole = random.integers(20, 200)
        keep[hole : hole + 12] = False
        times = pd.date_range(start, periods=240, freq=step, unit="ns")[keep]
        times = times.append(times[random.integers(0, len(times), 3)]).sort_values()
        x = np.round(10 + 3 * np.sin(np.arange(len(times)) / 4) + random.normal(size=len(times)))
        part = pd.DataFrame(
            {"time": times, "x": x, "y": np.round(x / 2 + random.normal(size=len(x)), 2)}
        )
        # Rows of one time agree on the flag, so that another table's row can be matched by time.
        part["flag"] = (times.asi8 // pd.Timedelta(step).value // 7 % 3 > 0).astype(float)
        part.loc[random.random(len(part)) < 0.04, "x"] = np.nan
        part["site"] = site
        part["shift"] = pd.Series(
            np.array([*SHIFTS, None])[np.arange(len(part)) // 9 % 3], dtype="str"
        )
        parts.append(part)
    frame = pd.concat(parts, ignore_index=True)
    kept = frame if seed % 2 else frame.drop(columns="site")
    table = stored(kept, f"p{seed}", zone, names, {"x": "°C", "y": "kW"}, long)
    # With no zone of its own, no gap is excused as the hour that a clock repeats.
    return Plant(frame, names, ZoneInfo(zone), (replace(table, zone=None),))


plants = st.integers(0, 35).map(generated)


@st.composite
def periods(draw, plant):
    times = plant.frame["time"].dt.floor("h")
    ends = st.integers(0, len(times) - 1).map(lambda row: times[row].to_pydatetime(warn=False))
    start, end = sorted(draw(st.lists(ends, min_size=2, max_size=2, unique=True)))
    clocks = st.none() | st.sampled_from(["00:00", "02:30", "06:00", "22:00"])
    choices = {
        "start": st.just(start),
        "end": st.just(end),
        "weekdays": st.sampled_from([(0, 1, 2, 3, 4), (5, 6), (6,), (0, 5)]),
        "months": st.sampled_from([(1, 3, 10), (2, 4, 9, 12)]),
        "clock_from": clocks,
        "clock_to": clocks,
    }
    used = draw(st.sets(st.sampled_from(sorted(choices)), max_size=3))
    return Period(**{name: draw(choices[name]) for name in sorted(used)})


def comparisons(tag=None, levels=(8, 10, 11.5)):
    ops = st.sampled_from([">", ">=", "<", "<=", "=", "!=", "between", "outside"])
    return st.builds(
        lambda op, value: Condition(tag=tag, op=op, value=value, upper=value + 2),
        ops,
        st.sampled_from(levels),
    )


@st.composite
def filters(draw, plant):
    """The parts of a request that narrow the samples of x."""
    names = plant.names
    tests = (
        comparisons()
        | comparisons(names["x"])
        | st.just(Condition(tag=names["flag"], op="=", value=1))
    )
    shift = st.builds(
        LabelFilter,
        column=st.just(names["shift"]),
        values=st.just(SHIFTS[:1]),
        exclude=st.booleans(),
    )
    return {
        "tags": (names["x"],),
        "periods": (draw(periods(plant)),),
        "conditions": draw(st.lists(tests, max_size=2)),
        "labels": draw(st.lists(shift, max_size=1)),
    }
