"""Summaries never change an answer: everything here is asked with them and without."""

import shutil
import statistics
import tempfile
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analysis import operations
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.query import Filter, Selection
from tagtalk.domain.request import LabelFilter, Length, Period
from tagtalk.domain.result import CannotAnswer, Fact
from tagtalk.domain.summaries import WIDTHS, summary_files
from tagtalk.domain.times import DAY, HOUR, MINUTE, Span
from tagtalk.ingest import Library
from tagtalk.ingest.summarising import write_summaries
from tagtalk.sources.parquet import FROM_SUMMARIES, ParquetSource
from tagtalk.sources.summary_sql import MEASURES
from tagtalk.wording import Voice
from tests.analysis.tables import CLOCKS, NAMES, SHIFTS, SITES, Plant, periods, plant_of, stored
from tests.analysis.test_any_request import requests

SOURCE = ParquetSource(lambda: Catalog(()))
FOLDER = tempfile.TemporaryDirectory(prefix="tagtalk-tests-")


@pytest.fixture(autouse=True, scope="module")
def summaries_wherever_they_are_exact():
    # So that each further file pays, and the finest is used beside the coarsest.
    with patch.multiple("tagtalk.sources.summary_cover", FILE_COST=-1e9, BLOCK_COST=0):
        yield


def summarised(table, *widths):
    """A copy of the table with summaries, written in batches that cut through blocks and runs."""
    file = Path(shutil.copy(table.files[0], tempfile.mkdtemp(dir=FOLDER.name)))
    copy = replace(table, files=(file,))
    with patch.multiple(
        "tagtalk.ingest.sorted_rows", CELLS_IN_A_BATCH=0, FEWEST_ROWS_IN_A_BATCH=331
    ):
        write_summaries(copy, [width for width in WIDTHS if width <= max(widths)][2:], lambda _: 0)
    for width, unwanted in summary_files(file).items():
        if width not in widths:
            unwanted.unlink()
    return copy


@cache
def twins(seed):
    """A plant with its own mix of flaws, without summaries and with them."""
    random = np.random.default_rng(seed)
    zone, day = CLOCKS[seed % len(CLOCKS)]
    names = dict(zip(("x", "y", "flag", "site", "shift"), NAMES[seed % len(NAMES)], strict=True))
    start = pd.Timestamp(day, tz="UTC") - pd.Timedelta(int(random.choice([0, 1, 7 * HOUR + 1])))
    parts = []
    for site in SITES[: 1 + seed % 2]:
        times = pd.date_range(start, periods=900, freq="10min", unit="ns")
        x, y = np.round(random.normal(10, 2, (2, len(times))), 1)
        part = pd.DataFrame({"time": times, "x": x, "y": y + 1e9 * (seed % 7 == 0), "site": site})
        part["flag"] = (np.arange(len(part)) // 50 % 2).astype(float)
        part["shift"] = np.array(SHIFTS)[np.arange(len(part)) // 72 % 2]
        hole, frozen = random.integers(0, 880, 2)
        part.loc[hole : hole + random.choice([-1, -1, 0, 30]), "x"] = np.nan
        part.loc[frozen : frozen + random.choice([0, 8, 9, 60]), "x"] = 11.5
        twice = part.sample(random.choice([0, 0, 1, 30]), random_state=seed)
        parts += [part, twice]
    frame = pd.concat(parts, ignore_index=True)
    kept = frame if seed % 2 else frame.drop(columns="site")
    table = stored(kept, f"p{seed}", zone, names, {"x": "°C", "y": "kW"}, long=seed % 5 < 2)
    widths = [(15 * MINUTE,), (HOUR,), (HOUR, DAY), (DAY,)][seed // 2 % 4]
    return tuple(
        Plant(frame, names, ZoneInfo(zone), (t,)) for t in (table, summarised(table, *widths))
    )


plants = st.integers(0, 26).map(twins)


def flattened(item):
    """All that a result holds, but for the queries."""
    if is_dataclass(item):
        names = [f.name for f in fields(item) if not (isinstance(item, Fact) and f.name == "query")]
        item = [getattr(item, name) for name in names]
    item = list(item.items()) if isinstance(item, dict) else item
    if isinstance(item, list | tuple):
        return [leaf for part in item for leaf in flattened(part)]
    return [item]


def assert_same(ours, theirs, level=0):
    """At a high level, the rounding of each value shows in their spread."""
    ours, theirs = flattened(ours), flattened(theirs)
    close = {"rel": 1e-12, "abs": 1e-11 + level * 1e-14}
    assert ours == [pytest.approx(x, **close) if isinstance(x, float) else x for x in theirs]


def aggregates(plain, quick, measures, keys=(), **selection):
    found = []
    for table in (plain, quick):
        reader = SOURCE.reader()
        rows = reader.aggregate(Selection(table, **selection), measures, keys)
        order = [(name, "ascending") for name in ("tag", *(f"key{i}" for i in range(len(keys))))]
        found.append(rows.sort_by(order).select([name for name, _ in order] + list(measures)))
    return *(rows.to_pylist() for rows in found), FROM_SUMMARIES in reader.queries[-1]


def test_no_aggregate_changes():
    used = []
    units = st.sampled_from(["minute", "hour", "day", "week", "month"])
    lengths = st.builds(Length, count=st.sampled_from([1, 1, 2, 1.5, 30]), unit=units)

    @settings(max_examples=100)
    @given(plants, st.data())
    def compare(pair, data):
        plant, table = pair[0], pair[0].table
        inside = st.integers(table.first - HOUR, table.last + HOUR)
        ends = inside | inside.map(lambda at: at // HOUR * HOUR)
        start, end = data.draw(
            st.tuples(st.just(table.first) | ends, st.just(table.last + 1) | ends)
        )
        cycles = st.sampled_from(["clockhour", "weekday", "monthofyear", *table.labels])
        keys = tuple(data.draw(st.lists(lengths | cycles, max_size=2, unique=True)))
        site = LabelFilter(column=plant.names["site"], values=SITES[:1], exclude=bool(start % 2))
        labels = st.sampled_from([(), (site,) * plant.has_sites])
        rules = st.builds(Filter, labels=labels, calendar=st.none() | periods(plant))
        scale, offset = data.draw(st.sampled_from([(1.0, 0.0), (1.8, 32.0)]))
        # Which of equal samples is taken is left open, and other series have the same times.
        open_ended = {"min_time", "max_time", *(("first", "last") * plant.has_sites)}
        ours, theirs, is_used = aggregates(
            table,
            pair[1].table,
            tuple(name for name in MEASURES if name not in open_ended),
            keys,
            tags=table.tags[data.draw(st.sampled_from([slice(1), slice(1, 3), slice(3)]))],
            span=Span(min(start, end), max(start, end)),
            zone=plant.zone,
            where=data.draw(rules),
            marked=data.draw(rules),
            scale=scale,
            offset=offset,
        )
        assert_same(ours, theirs, level=table.tags[1].maximum)
        used.append(is_used)

    compare()
    assert sum(used) > len(used) / 3


@st.composite
def statistic_requests(draw, plant):
    """Mostly what summaries serve, which few of all possible requests are."""
    names = st.sampled_from(["mean", "sum", "min", "max", "std", "count", "last", "p2p"])
    return {
        "tags": draw(st.sampled_from([(plant.names["x"],), (plant.names["x"],), ()])),
        "stats": draw(st.lists(names, min_size=1, max_size=2, unique=True)),
        "periods": (draw(st.just(Period()) | periods(plant)),),
        "by": draw(st.sampled_from([(), (), ("tag",), ("day",), ("label",)])),
        "top": draw(st.sampled_from([None, 1])),
    }


@settings(max_examples=60)
@given(plants, st.data())
def test_no_answer_or_warning_changes(pair, data):
    request = data.draw(
        statistic_requests(pair[0]) | statistic_requests(pair[0]) | requests(pair[0])
    )
    results = []
    for plant in pair:
        try:
            results.append(plant.ask(**request))
        except operations.Malformed:
            return
        except CannotAnswer as reason:
            results.append(reason.result)
    if pair[0].table.tags[1].maximum < 1e9:
        voice = Voice("en", pair[0].zone)
        assert voice.answer(results[0]) == voice.answer(results[1])
    assert_same(*results, level=pair[0].table.tags[1].maximum)


@settings(max_examples=40)
@given(st.data())
def test_flaws_are_those_of_the_samples(data):
    runs = data.draw(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 400)), max_size=8))
    values = [7, 8] * 400 + [value for value, length in runs for _ in range(length)]
    spacings = np.ones(len(values), int)
    odd = data.draw(st.dictionaries(st.integers(1, len(values) - 1), st.sampled_from([0, 2, 40])))
    spacings[list(odd)] = list(odd.values())
    times = pd.to_datetime(np.cumsum(spacings) * MINUTE, utc=True)
    frame = pd.DataFrame({"time": times, "other": 7, "x": values})
    table = summarised(stored(frame, long=data.draw(st.booleans())), HOUR)
    everything = Selection(table, table.tags[1:], Span(0, table.last + DAY), ZoneInfo("UTC"))
    found = SOURCE.reader().flaws(everything)
    lengths = frame["x"].groupby(frame["x"].diff().ne(0).cumsum()).agg(["first", "size"])
    assert found.missing == sum(spacing - 1 for spacing in odd.values() if spacing)
    assert found.doubled == list(odd.values()).count(0)
    assert max(found.frozen, 1) == lengths["size"][lengths["first"] != 0].max()


@pytest.mark.parametrize("statistic", ["mean", "sum"])
def test_each_kind_of_flaw_is_still_warned_of(statistic):
    times = pd.date_range("2024-01-01", periods=8 * 1440, freq="min", tz="UTC")
    frame = pd.DataFrame({"time": times, "x": np.arange(len(times)) * 3 % 7 + 1.0})
    day = 1440
    frame.loc[day + 300 : day + 329, "x"] = np.nan
    frame.loc[2 * day + 300, "x"] = np.nan
    frame.loc[3 * day + 300 : 3 * day + 329, "x"] = 9.0
    frame.loc[6 * day - 40 : 6 * day + 70, "x"] = np.nan  # over midnight
    plain = plant_of(pd.concat([frame, frame[4 * day + 300 : 4 * day + 330]]))
    quick = replace(plain, tables=(summarised(plain.table, HOUR),))
    warned = []
    for start in times[::day] + pd.Timedelta("1min"):
        period = Period(start=start, end=start + pd.Timedelta("1432min"))
        ours, theirs = (p.ask(stats=[statistic], periods=[period]).warnings for p in (quick, plain))
        assert_same(ours, theirs)
        warned.append(" ".join(note.key.removeprefix("quality.") for note in ours))
    one_sample = "gaps" if statistic == "sum" else ""
    assert warned == ["", "gaps", one_sample, "frozen", "duplicates", "gaps", "gaps", ""]


def test_spread_and_totals_keep_their_digits():
    random = np.random.default_rng(0)
    noise = random.normal(size=5000)
    columns = {"high": 1e9 + noise / 2, "flat": np.full(5000, 0.1), "signed": 1e6 * noise}
    times = pd.date_range("2024-01-01 00:07", periods=5000, freq="min", tz="UTC")
    table = summarised(stored(pd.DataFrame({"time": times, **columns})), DAY)
    span = Span(table.first + 7 * MINUTE, table.last + 1)
    reader = SOURCE.reader()
    selection = Selection(table, table.tags, span, ZoneInfo("UTC"))
    measures = ("sum", "mean", "std", "min", "min_time", "max_time")
    rows = {row["tag"]: row for row in reader.aggregate(selection, measures).to_pylist()}
    assert FROM_SUMMARIES in reader.queries[-1]
    for name, values in columns.items():
        exact = values[7:].tolist()  # the standard library works in fractions
        assert rows[name]["std"] == pytest.approx(statistics.stdev(exact), rel=1e-8, abs=0)
        assert rows[name]["sum"] == pytest.approx(statistics.mean(exact) * len(exact), rel=1e-14)
    flat = [rows["flat"][name] for name in ("mean", "min_ties", "min_first")]
    assert flat == [0.1, 4993, span.start]
    extremes = [times[7:][pick(noise[7:])].value for pick in (np.argmin, np.argmax)]
    assert [rows["signed"]["min_time"], rows["signed"]["max_time"]] == extremes


def test_they_follow_appends_replacements_and_removal(tmp_path, monkeypatch):
    monkeypatch.setattr("tagtalk.ingest.summarising.FEWEST_VALUES", 0)
    monkeypatch.setattr("tagtalk.ingest.library.GRACE_SECONDS", -1)
    library = Library(tmp_path)

    def total_after(start, value, **options):
        times = pd.date_range(start, periods=1440, freq="min", tz="UTC")
        library.add(pd.DataFrame({"time": times, "flow": value}), ImportOptions(**options))
        [table] = library.catalog().tables
        reader, span = SOURCE.reader(), Span(table.first, table.last + 1)
        found = reader.aggregate(Selection(table, table.tags, span, ZoneInfo("UTC")), ("sum",))
        assert FROM_SUMMARIES in reader.queries[-1]
        return found["sum"][0].as_py()

    assert total_after("2024-01-01 00:00", 2.0) == 2 * 1440
    assert total_after("2024-01-01 12:30", 3.0) == 2 * 750 + 3 * 1440
    assert total_after("2024-01-01 00:00", 5.0, replace=True) == 5 * 1440
    library.remove("data")
    library.add(pd.DataFrame({"time": ["2024-01-01"], "x": [1]}), ImportOptions(table="other"))
    assert list((tmp_path / "data").iterdir()) == list(library.catalog().tables[0].files)
