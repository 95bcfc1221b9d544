"""Appending, and keeping earlier data whole."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagtalk.domain.errors import SourceError, Stopped, UsageError
from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest import Library, table_names


def days(header, *rows):
    return f"time,{header}\n" + "".join(f"2025-03-{row}\n" for row in rows)


def test_a_newer_export_is_appended_without_doubling(load):
    load(days("a,b", "14,1,10", "15,2,20", "16,3,"))
    loaded = load(days("c,a,b", "15,7,,21", "16,8,3,30", "17,9,4,40"))
    assert loaded["a"] == [1, 2, 3, 4]
    assert loaded["b"] == [10, 21, 30, 40]
    assert loaded["c"] == [None, 7, 8, 9]
    assert (loaded.report.rows_read, loaded.report.rows_added, loaded.report.rows_total) == (
        3,
        1,
        4,
    )
    for said in (
        "Found 2 rows",
        "Replaced 1 earlier value",
        "Filled in 3",
        "New in this table: 'c'",
    ):
        assert said in loaded.notes


@pytest.mark.parametrize(
    "text",
    [
        days("a,note", "14,1,x", "14,2,", "14,1,x", "15,,y"),
        days("tag,value,quality", "14,a,1,Good", "14,a,2,Bad", "14,b,ON,Good"),
        days("oven,a,on", *(f"{day},{n},{day}.5,true" for day in range(14, 20) for n in (1, 2))),
    ],
)
def test_the_same_file_again_changes_nothing(load, library, text):
    first, revision = load(text), library.revision()
    again = load(text)
    assert (again.table, again.report.rows_added, library.revision()) == (first.table, 0, revision)
    assert first.table.rows == text.count("\n") - 1


ROWS = st.lists(
    st.tuples(st.integers(14, 17), st.sampled_from("ab"), st.integers(0, 3)), min_size=1
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(exports=st.lists(ROWS, min_size=2, max_size=3))
def test_appending_agrees_with_a_dictionary(load, exports):
    expected = {}
    for number, rows in enumerate(exports):
        for at, (day, tag, value) in enumerate(rows):
            expected[tag, day, [row[:2] for row in rows[:at]].count((day, tag))] = value
        text = days("tag,value", *(f"{day},{tag},{value}" for day, tag, value in rows))
        loaded = load(text, replace=number == 0)
    stored = loaded.select("(name, day(time), value)")
    assert stored == [(tag, day, value) for (tag, day, _), value in sorted(expected.items())]


@pytest.mark.parametrize(
    ("name", "one", "other"), [("site", "A", "B"), ("machine", 1, 2), ("kiln", "A", "B")]
)
def test_another_series_at_the_same_times_replaces_nothing(load, name, one, other):
    load(days(f"{name},x", f"14,{one},1", f"15,{one},2"))
    loaded = load(days(f"{name},x", f"14,{other},3", f"15,{other},4"))
    assert (loaded["x"], loaded.table.labels[0].splits_series) == ([1, 2, 3, 4], True)


def test_states_keep_their_numbers_and_a_fault_word_is_no_state(load):
    load(days("tag,value", "14,mode,Manual", "15,mode,Auto", "14,flow,1.5"))
    loaded = load(days("tag,value", "16,mode,Trip", "17,mode,auto", "16,flow,Shutdown"))
    assert loaded.table.tags_by_name["mode"].states == ("Manual", "Auto", "Trip")
    assert (loaded["mode"], loaded["flow"]) == ([0, 1, 2, 1], [1.5, None])


def test_columns_keep_or_find_their_kind(load):
    load(days("x,note,y", "14,1.5,,1"))
    loaded = load(days("x,note,y", "15,Shutdown,cleaned,2"))
    assert (loaded["x"], loaded["note"]) == ([1.5, None], [None, "cleaned"])
    assert load(days("z", "16,5"))["y"] == [1, 2, None]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (days("tag,value", "14,a,1"), days("a,b", "15,1,2"), "a column for each tag"),
        (days("a", "14,1 kW"), days("a", "15,1 MW"), "in kW there and in MW here"),
        (days("site,a", "14,A,1", "14,B,2"), days("a", "15,1"), "a series for each 'site'"),
        (days("tag,value", "14,a,ON"), days("tag,value", "15,a,5"), "words there and numbers here"),
    ],
)
def test_what_does_not_fit_is_refused_unless_it_replaces(load, refusal, first, second, cause):
    load(first)
    assert cause in refusal(second)
    assert load(second, replace=True).table.rows == 1


def test_an_older_catalog_stays_readable_for_a_while(load, library):
    older = load(days("a", "14,1"))
    load(days("a", "15,2"))
    library.remove("data")
    assert (older["a"], library.catalog().tables) == ([1], ())
    os.utime(older.table.files[0], (0, 0))
    load(days("a", "16,3"))
    assert not older.table.files[0].exists()
    with pytest.raises(UsageError, match="Saved tables: data"):
        library.remove("x")


def test_progress_rises_to_one_and_can_stop_at_any_point(load, library, save):
    load(days("a", "14,1"))
    path, before, heard = save(days("a", "14,2", "15,2")), library.catalog(), []

    for limit in (0, 0.5, 1):

        def stop(share, limit=limit):
            if share >= limit:
                raise Stopped

        with pytest.raises(Stopped):
            library.add(path, ImportOptions(), stop)
        assert library.catalog() == before
    library.add(path, ImportOptions(), heard.append)
    assert (heard == sorted(heard), heard[0], heard[-1]) == (True, 0, 1)


def test_writers_at_once_lose_nothing(library, save):
    paths = [save(days("a", f"{day},{day}")) for day in range(14, 18)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda path: Library(library.folder).add(path, ImportOptions()), paths))
    assert library.catalog().tables[0].rows == 4


# Forks one import for each step that touches the disk, and has it die there.
KILLER = """
import os, signal, sys
from pathlib import Path
import pandas, pyarrow.parquet, tagtalk.ingest.importing  # once, for all the children
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.summaries import summary_files
from tagtalk.ingest import Library

tagtalk.ingest.summarising.FEWEST_VALUES = 0

def import_and_die(steps):
    def step(*_):
        if next(steps, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.utime") and step())
    os.fsync = step
    library.add(Path(sys.argv[2]), ImportOptions(), lambda share: share == 0.5 and step())
    os._exit(0)

library = Library(Path(sys.argv[1]))
for survived in range(30):
    if not (child := os.fork()):
        import_and_die(iter(range(survived)))
    killed = os.waitpid(child, 0)[1] == signal.SIGKILL
    [table] = library.catalog().tables
    stored = pyarrow.parquet.read_metadata(table.files[0]).num_rows
    summaries = summary_files(table.files[0]).values()
    print(table.rows, stored, *(pandas.read_parquet(file)["count"].sum() for file in summaries))
    if not killed:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_killed_import_leaves_the_earlier_or_the_whole_new_table(load, library, save):
    load(days("a", "14,1"))
    hours = [f"15 {hour:02d}:00,2" for hour in range(24)]
    command = [sys.executable, "-c", KILLER, library.folder, save(days("a", *hours))]
    seen = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert set(seen) == {"1 1", "25 25 25"}
    assert seen == sorted(seen)
    assert seen.count("1 1") >= 5
    assert load(days("a", "17,4"))["a"] == [1, *[2] * 24, 4]
    assert not (library.folder / "work").exists()


def test_a_full_disk_is_a_message(load, library, monkeypatch):
    before = load(days("a", "14,1")).table

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SourceError, match="No space left"):
        load(days("a", "15,2"))
    assert library.catalog().tables == (before,)


def test_reading_the_catalog_loads_nothing_heavy(load, library):
    load(days("a", "14,1"))
    code = (
        "import sys, pathlib, tagtalk.ingest as i\n"
        "print(i.Library(pathlib.Path(sys.argv[1])).catalog().tables[0].rows, "
        "{'numpy', 'pyarrow', 'duckdb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, library.folder]).split() == [
        b"1",
        b"set()",
    ]


def test_a_newer_format_is_refused_untouched(load, library):
    library.folder.mkdir()
    (library.folder / "catalog.json").write_text('{"format": 2}')
    with pytest.raises(SourceError, match="newer Tagtalk"):
        load(days("a", "14,1"))
    assert [path.name for path in library.folder.iterdir()] == ["catalog.json"]


def test_format_1_opens(library):
    """This text is what users have on disk. It must never be edited to make the test pass."""
    library.folder.mkdir()
    span = {"first": 1, "last": 2, "step": 1}
    tag = {"name": "flow", "column": "c0", "unit": "t/h", "count": 2, "minimum": 1.0, **span}
    tag |= {"maximum": 2.0, "description": None, "states": []}
    label = {"name": "site", "column": "c1", "values": ["A"], "distinct": 1, "splits_series": True}
    table = {
        "name": "t",
        "tags": [tag],
        "labels": [label],
        "rows": 2,
        "time_column": "time",
        **span,
    }
    table |= {"name_column": None, "files": ["data/a.parquet"], "zone": "UTC", "simulated": False}
    (library.folder / "catalog.json").write_text(json.dumps({"format": 1, "tables": [table]}))
    [found] = library.catalog().tables
    assert (found.tags[0].unit, found.labels[0].values) == ("t/h", ("A",))
    assert found.files == (library.folder / "data" / "a.parquet",)


def test_a_library_in_an_awkward_folder_can_be_moved(tmp_path, save):
    Library(tmp_path / "it's [1] a=b").add(save(days("a", "14,1")), ImportOptions())
    moved = Library((tmp_path / "it's [1] a=b").rename(tmp_path / "데이터"))
    assert moved.add(save(days("a", "15,2")), ImportOptions())[0].rows_total == 2


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("a/x.csv b/y.tsv.gz", "x y"),
        ("in/0.csv out/0.csv out/1.csv", "in_0 out_0 1"),
        ("p/a/x.csv q/a/x.csv", "p_a_x q_a_x"),
        ("a/x.csv a/x.xlsx a/x.csv", "x_csv x_xlsx x_csv"),
    ],
)
def test_table_names(paths, names):
    assert table_names([Path(path) for path in paths.split()]) == names.split()


def test_rows_that_need_no_sort_are_stored_as_those_that_do(load):
    times = pd.date_range("2025-03-14", periods=3000, freq="s", tz="UTC")
    frame = pd.DataFrame({"time": times, "a": range(3000), "b": [1.5, None] * 1500})
    kept, ordered = load(frame, table="kept"), load(frame[::-1], table="sorted")
    writers = [pq.read_metadata(one.table.files[0]).created_by for one in (kept, ordered)]
    assert ["DuckDB" in writer for writer in writers] == [False, True]
    assert kept.table.tags == ordered.table.tags
    assert (kept.times(), kept["a"], kept["b"]) == (ordered.times(), ordered["a"], ordered["b"])
    later = frame.assign(time=times + pd.Timedelta("3000s"))
    assert load(later, table="kept")["a"] == [*range(3000)] * 2
