"""A table written in any dialect reads back the same, and no file causes a traceback."""

import csv
import gzip
import io
from contextlib import suppress
from datetime import datetime, timedelta

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest import preview

SHARED_FIXTURES = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
EPOCH = datetime(1970, 1, 1)
TIME_SPELLINGS = [
    lambda t: [t.isoformat()],
    lambda t: [f"{t:%d/%m/%Y %H:%M:%S}"],
    lambda t: [f"{t.month}/{t.day}/{t.year} {t:%I:%M:%S %p}"],
    lambda t: [f"{t:%d.%m.%Y}", f"{t:%H:%M:%S}"],
    lambda t: [f"{t:%d-%b-%y %H:%M:%S}"],
    lambda t: [f"{t:%b %d, %Y}", f"{t:%I:%M:%S %p}"],
    lambda t: [f"{t:%Y%m%d%H%M%S}"],
    lambda t: [f"{t + timedelta(hours=9):%Y-%m-%d %H:%M:%S}+09:00"],
    lambda t: [str((t - EPOCH) // timedelta(milliseconds=1))],
]
NAMES = ["Flow (m³/h)", "Temp °C", "PT-101.PV", "level; tank 2", "load, net", "x"]
TITLES = [[], ["Daily report"], ["Site", "North"], ["Exported", "2025-01-31 08:00"], ["Rate", "10"]]
NUMBERS = st.decimals(-99999, 99999, places=2).map(float)


@st.composite
def exports(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    start = datetime(draw(st.integers(2000, 2030)), draw(st.integers(1, 12)), 20, 23, 58, 7)
    step = timedelta(seconds=draw(st.sampled_from([1, 60, 3600, 86400])))
    cells = st.lists(NUMBERS | st.none(), min_size=len(names), max_size=len(names))
    values = [[1.25] * len(names), *draw(st.lists(cells, min_size=1, max_size=12))]
    values = draw(st.permutations(values))
    times = [start + n * step for n in range(len(values))]
    spell_time, decimal = draw(st.sampled_from(TIME_SPELLINGS)), draw(st.sampled_from(".,"))
    grouping, missing = draw(st.sampled_from(["", ","])), draw(st.sampled_from(["", "Bad", "N/A"]))
    marks = str.maketrans(".,", ",." if decimal == "," else ".,")

    def spell(value):
        return missing if value is None else f"{value:{grouping}.2f}".translate(marks)

    header = [*["Date", "Time"][-len(spell_time(start)) :], *names]
    rows = [[*spell_time(t), *map(spell, row)] for t, row in zip(times, values, strict=True)]
    rows = [header, *rows[:: draw(st.sampled_from([1, -1]))]]
    order = draw(st.permutations(range(len(header))))
    rows = [[row[n] for n in order] for row in rows]
    if draw(st.booleans()):
        rows.insert(draw(st.integers(1, len(rows))), [])
    rows = [*draw(st.lists(st.sampled_from(TITLES), max_size=3)), *rows]
    csv.writer(
        text := io.StringIO(),
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(rows)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    content = text.getvalue().encode(encoding)
    columns = dict(zip(names, map(list, zip(*values, strict=True)), strict=True))
    return gzip.compress(content, mtime=0) if draw(st.booleans()) else content, times, columns


@settings(max_examples=60, suppress_health_check=SHARED_FIXTURES)
@given(export=exports())
def test_any_dialect_reads_back(load, export):
    content, times, columns = export
    loaded = load(content, replace=True)
    assert loaded.times() == [str(time) for time in times]
    assert {tag.name: loaded[tag.name] for tag in loaded.table.tags} == columns


PIECES = [
    "time", "tag", "value", "unit", "quality", "hour", "date", "year", "2025-03-14", "01/02/25",
    "08:00", "20250314", "1741964400", "1", "1,5", "2.5", "ON", "Bad", "true",
    "°C", "", "", '"', "{",
]  # fmt: skip
GRIDS = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.sampled_from(PIECES), min_size=max(width - 1, 1), max_size=width), max_size=5
    )
)


@settings(max_examples=100, suppress_health_check=SHARED_FIXTURES)
@given(grid=GRIDS, separator=st.sampled_from(",; "))
def test_any_grid_is_imported_or_refused_as_its_preview_says(library, save, grid, separator):
    path, reports = save("\n".join(map(separator.join, grid))), None
    with suppress(UnreadableFile):
        reports = library.add(path, ImportOptions(replace=True))
    assert (preview(path, ImportOptions()).problem is None) == bool(reports)
