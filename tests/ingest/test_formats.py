"""Each kind of file, its damaged forms and its limits."""

import gzip
import io
import json
import zipfile
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tagtalk.domain.errors import UsageError
from tagtalk.domain.imports import ImportOptions

PLAIN = "time,x\n2025-03-14,1.5\n2025-03-15,2.5\n"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("온도", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp949")),
        ("유량(㎥/h)", "cp949"),
        ("Temp (℃)", "cp949"),
        ("Temp (°C)", "cp1252"),
        ("Größe (µm)", "cp1252"),
        ("Débit (m³/h)", "cp1252"),
        ("Température entrée", "cp1252"),
        ("Температура воды на входе", "cp1251"),
        ("ポンプの入口温度", "cp932"),
    ],
)
def test_encodings(load, name, encoding):
    assert load(PLAIN.replace("x", name).encode(encoding))[name] == [1.5, 2.5]


def test_korean_that_first_appears_late(load, small_blocks):
    text = "time,x,note\n" + "2025-03-14,1,ok\n" * 200 + "2025-03-15,2,교체\n"
    assert load(text.encode("cp949"))["note"][-1] == "교체"


def test_wrong_or_unknown_encoding(refusal):
    korean = PLAIN.replace("x", "온도").encode("cp949")
    assert "not utf-8 text" in refusal(korean, "encoding", encoding="utf-8")
    assert "not an encoding" in refusal(korean, "encoding", encoding="klingon")
    assert "not utf-16 text" in refusal(PLAIN, "encoding", encoding="utf-16")


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "packed", [gzip.compress(PLAIN.encode()), zipped(a=PLAIN)], ids=["gz", "zip"]
)
def test_packed_files(load, save, packed):
    loaded = load(save(packed, "pump.csv.gz"))
    assert (loaded.table.name, loaded["x"]) == ("pump", [1.5, 2.5])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"time,x\n", "no rows"),
        (b"a,b\n1,2\n3,4\n", "No column holds dates"),
        (b"time,x\n08:00:00,1\n", "no date"),
        (gzip.compress(PLAIN.encode())[:-12], "cut short"),
        (zipped(a=PLAIN, b=PLAIN), "archive of 2 files"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"PAR1 broken", "Parquet file is damaged"),
        (b"\xd0\xcf\x11\xe0 broken", "workbook cannot be opened"),
        (b"<html><table>", "web page"),
        (b"%PDF-1.7", "not text"),
        (bytes(range(256)) * 9, "not text"),
        (b'time,x,y\n2025-03-14,1,"a\n2025-03-15,2,b\n', "Line 2 opens a quote"),
        (b'time,x,y\n2025-03-14,1,"a\n2025-03-15,2,b"\n', "Line 2 opens a quote"),
        (b'{"time": "2025-03-14", "x": 1}\n{"time": \n', "Line 2 is not valid JSON"),
        (b"[[1, 2]]", "Record 1 is not a record"),
        (b'{"a": [{"x": 1}], "b": [{"x": 1}]}', "several ('a', 'b')"),
        (b"[]", "no records"),
        (b'{"a":' * 20 + b"1" + b"}" * 20, "nested more than 16"),
        (b"[" * 100_000, "nested more than 16"),
        (b"time" + b",x" * 5_000 + b"\n", "limit is 5,000"),
        (gzip.compress(b"1" * 2**23), "A line is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_name_the_cause(refusal, content, cause):
    message = refusal(content)
    assert message.startswith("Cannot import data.csv. ")
    assert cause in message


def test_a_packing_bomb_is_refused_early(refusal, small_blocks, monkeypatch):
    monkeypatch.setattr("tagtalk.ingest.formats.streams.MOST_PACKING_RATIO", 10)
    assert "unpacks to more" in refusal(gzip.compress(b"time,x\n" + b"2025-03-14,1\n" * 10**6))


def test_missing_file(refusal, tmp_path):
    assert "not a file" in refusal(tmp_path, None)
    assert "No such file" in refusal(tmp_path / "absent.csv", None)


def test_cells_over_several_lines_keep_line_numbers_true(load, small_blocks):
    text = "time,x,note\n" + '2025-03-14,1,"one,\ntwo"\n' * 100 + "end\n"
    loaded = load(text)
    assert loaded["note"] == ["one, two"] * 100
    assert "line 202: 'end'" in loaded.notes


def test_an_inch_mark_is_not_a_quote(load):
    assert load("time,x,pipe\n2025-03-14,1,2\" main\n2025-03-15,2,6' hose\n")["x"] == [1, 2]


def test_json_lines_with_nested_and_late_fields(load, small_blocks):
    records = [{"ts": 1741964400000000001 + n, "pump": {"flow": n, "on": True}} for n in range(60)]
    records[-1]["note"] = "late"
    loaded = load("\n".join(map(json.dumps, records)))
    assert (loaded["pump.flow"][-1], loaded["pump.on"][0], loaded["note"][-1]) == (59, 1, "late")
    assert (loaded.table.first, loaded.table.step) == (1741964400000000001, 1)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda r: r, lambda r: {"ok": True, "result": {"rows": r}}])
def test_json_documents(load, wrap, indent):
    records = [{"time": "2025-03-14", "x": 1.234}, {"time": "2025-03-15", "x": None}]
    assert load(json.dumps(wrap(records), indent=indent))["x"] == [1.234, None]


def test_geojson(load):
    point = {"type": "Point", "coordinates": [127.0, 37.5]}
    feature = {"type": "Feature", "geometry": point, "properties": {"time": "2025-03-14", "x": 2}}
    loaded = load(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    assert (loaded["latitude"], loaded["longitude"], loaded["x"]) == ([37.5], [127], [2])


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_sheet_with_a_title_midnight_and_numbers_typed_as_text(load):
    rows = [
        ["Boiler log"],
        [],
        [None, "Time", "Steam (t/h)"],
        [None, datetime(2025, 3, 14, 23, 59, 59, 500000), 1.234],
        [None, datetime(2025, 3, 15), "2,5"],
        [None, datetime(2025, 3, 15, 1), "Bad"],
    ]
    loaded = load(workbook(Log=rows))
    assert loaded["Steam (t/h)"] == [1.234, 2.5, None]
    assert loaded.times()[:2] == ["2025-03-14 23:59:59.5", "2025-03-15 00:00:00"]


def test_dates_that_a_spreadsheet_half_converted_are_refused(refusal):
    rows = [["time", "x"], [date(2025, 11, 3), 1], [date(2025, 12, 3), 2], ["13/03/2025", 3]]
    assert "day and month swapped" in refusal(workbook(Log=rows))


def test_merged_cells_hold_for_all_their_rows(load):
    rows = [
        ["Date", "Time", "Crew", "x"],
        [date(2025, 3, 14), time(8), "A", 1],
        [None, time(9), None, 2],
    ]

    def merge(book):
        book["Log"].merge_cells("A2:A3")
        book["Log"].merge_cells("C2:C3")

    loaded = load(workbook(merge, Log=rows))
    assert (loaded.times()[1], loaded["Crew"]) == ("2025-03-14 09:00:00", ["A", "A"])


def test_an_opendocument_sheet(load):
    def row(*cells):
        cells = "".join(f"<table:table-cell office:value-type={cell}/>" for cell in cells)
        return f"<table:table-row>{cells}</table:table-row>"

    rows = row('"string" office:string-value="time"', '"string" office:string-value="x"')
    for hour in (8, 9):
        rows += row(
            f'"date" office:date-value="2025-03-14T0{hour}:00:00"',
            f'"float" office:value="{hour}.5"',
        )
    sheet = f'<table:table table:name="Log">{rows}</table:table>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content>{sheet}</office:document-content>"
        )
    loaded = load(file.getvalue())
    assert (loaded.times()[1], loaded["x"]) == ("2025-03-14 09:00:00", [8.5, 9.5])


def test_each_sheet_of_data_becomes_a_table(library, save, refusal):
    rows = [["time", "x"], [date(2025, 3, 14), 1]]
    cover = [["Made on", "By"], [date(2025, 3, 20), "Maintenance"]]

    def hide(book):
        book["Old"].sheet_state = "hidden"

    path = save(workbook(hide, Cover=cover, A=rows, B=rows, Old=rows, Empty=[]), "site.xlsx")
    reports = library.add(path, ImportOptions())
    assert [report.table for report in reports] == ["site_A", "site_B"]
    assert all(f"'{sheet}'" in str(reports[0].notes) for sheet in ("Cover", "Old", "Empty"))
    assert library.add(path, ImportOptions(sheet="B"))[0].rows_added == 0
    assert "one of 'Cover', 'A'" in refusal(path, "sheet", sheet="C")


def test_one_unclear_sheet_stops_the_whole_workbook(refusal):
    sheets = {"A": [["time", "x"], ["2025-03-14", 1]], "B": [["time", "x"], ["01/02/2025", 1]]}
    assert "Sheet 'B': The dates" in refusal(workbook(**sheets))


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(refusal):
    def stray(book):
        book["A"]["XFD1048576"] = 1

    assert "Delete stray cells" in refusal(workbook(stray, A=[["time", "x"]]))


def test_a_long_text_counts_in_every_cell_that_repeats_it(refusal, tmp_path, monkeypatch):
    for limit in ("columnar._MOST_TEXT_IN_A_CHUNK", "workbook.MOST_WORKBOOK_BYTES"):
        monkeypatch.setattr(f"tagtalk.ingest.formats.{limit}", 1_000_000)
    text, rows = "x" * 2000, 1000
    notes = pa.DictionaryArray.from_arrays([0] * rows, [text])
    nested = pa.ListArray.from_arrays(range(rows + 1), notes)
    for column in (notes, nested):
        table = pa.table({"time": range(rows), "note": column})
        pq.write_table(table, tmp_path / "notes.parquet", store_schema=False)
        assert "unpacks to more than" in refusal(tmp_path / "notes.parquet")
    with xlsxwriter.Workbook(tmp_path / "notes.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["time", *[text] * rows])
    assert "unpacks to more than" in refusal(tmp_path / "notes.xlsx")


def test_a_workbook_damaged_inside(refusal):
    content = bytearray(workbook(A=[["time", "x"]]))
    at = content.index(b"sheet1.xml") + 30
    content[at : at + 20] = b"\xff" * 20
    assert "workbook cannot be opened" in refusal(bytes(content))


def test_parquet_types(load, tmp_path):
    table = pa.table(
        {
            "at": pa.array(
                [1741964400_000000001, 1741964400_000000003], pa.timestamp("ns", "+09:00")
            ),
            "x": pa.array([float("nan"), 0.1], pa.float32()),
            "y": [float("inf"), 2.0],
            "n": pa.array([1, None], pa.uint8()),
            "price": pa.array(["1.25", "2.50"]).cast(pa.decimal128(5, 2)),
            "on": [True, None],
            "site": pa.array(["a", None], pa.large_string()).dictionary_encode(),
            "gps": [{"lat": 1.5}, {"lat": 2.5}],
            "raw": [[1], [2]],
        }
    )
    pq.write_table(table, path := tmp_path / "t.parquet")
    loaded = load(path, zone="America/New_York")
    assert (loaded.table.first, loaded.table.step) == (1741964400_000000001, 2)
    assert [loaded[name] for name in ("x", "y", "n", "price", "on", "site", "gps.lat")] == [
        [None, pytest.approx(0.1)], [None, 2], [1, None], [1.25, 2.5], [1, None], ["a", None],
        [1.5, 2.5],
    ]  # fmt: skip
    assert "'raw'" in loaded.notes


TIMES = pd.date_range("2025-03-14 09:00", periods=2, freq="h")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"value": [1, 2]}, TIMES),
        pd.DataFrame({"value": [1, 2]}, TIMES.tz_localize("Asia/Seoul").tz_convert("US/Pacific")),
        pd.DataFrame({"value": [1, 2]}, TIMES.to_period()),
        pd.DataFrame({"value": [1, "2"], "when": TIMES.astype(str)}, [7, 3]),
        pd.DataFrame({"value": pd.array([1, 2], "Int64"), "t": TIMES, "k": "a"}).set_index(
            ["k", "t"]
        ),
        pd.Series([1.0, 2.0], TIMES),
        pa.table({"value": [1, 2], "t": TIMES}),
    ],
)
def test_data_frames(load, frame):
    loaded = load(frame, zone="Asia/Seoul")
    assert (loaded.table.name, loaded.units, loaded["value"]) == ("data", {"value": None}, [1, 2])
    assert loaded.times() == ["2025-03-14 00:00:00", "2025-03-14 01:00:00"]


def test_a_frame_row_with_no_time_is_counted(load):
    loaded = load(pd.DataFrame({"t": [TIMES[0], pd.NaT, TIMES[1]], "x": [1, 2, 3]}))
    assert loaded["x"] == [1, 3]
    assert "1 row with no time (row 2" in loaded.notes


def test_what_is_no_frame(load):
    with pytest.raises(UsageError, match="A list cannot be imported"):
        load([1, 2])


def test_a_parquet_file_that_unpacks_beyond_the_limit_is_refused(refusal, tmp_path, monkeypatch):
    monkeypatch.setattr("tagtalk.ingest.formats.columnar.MOST_UNPACKED_BYTES", 10_000)
    times = pd.date_range("2025-03-14", periods=1000, freq="s")
    pd.DataFrame({"time": times, "a": 1.0}).to_parquet(tmp_path / "equal.parquet")
    assert "unpacks to more than" in refusal(tmp_path / "equal.parquet")
