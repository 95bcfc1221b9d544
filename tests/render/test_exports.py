"""Files are read back by other programs' parsers, and must hold what the table held."""

import csv
import io
import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tagtalk.render import exports
from tagtalk.render.markup import markdown_to_html
from tagtalk.wording import Voice

VOICE = Voice("en", ZoneInfo("Europe/Berlin"))
FORMULAS = ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\t=1", "\r=1", "\uff1d1", "{=1}", "a;=1"]


def table(types, rows, truncated=False, headers=None):
    headers = headers or [f"c{at}" for at in range(len(types))]
    return {"headers": headers, "types": types, "rows": rows, "display": rows} | {
        "truncated": truncated,
        "zone": "Europe/Berlin",
    }


def sheet(*arguments, **options):
    return exports.sheet_of(table(*arguments, **options), [("Question", "=2+2")], VOICE)


def from_csv(made, **dialect):
    content = exports.as_csv(made)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


def from_xlsx(made):
    book = CalamineWorkbook.from_filelike(io.BytesIO(exports.as_xlsx(made, VOICE)))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_text_never_becomes_a_formula_or_a_link():
    texts = [*FORMULAS, "https://example.com", "007", "<r><t>x</t></r>", "<r>&</r>", "압력"]
    made = sheet(["text", "number"], [[text, -1.5] for text in texts], headers=["=h", "-h"])
    for delimiter in ",;":
        cells = [cell for row in from_csv(made, delimiter=delimiter) for cell in row]
        assert [c for c in cells if re.match(r"\s*[=+@\uff1d-]", c) and c != "-1.5"] == []
    assert from_csv(made)[-1] == ["압력", "-1.5"]

    assert from_xlsx(made) == [["=h", "-h"], *([text, -1.5] for text in texts)]
    book = openpyxl.load_workbook(io.BytesIO(exports.as_xlsx(made, VOICE)))
    cells = [cell for page in book for row in page.iter_rows() for cell in row]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None), ("n", None)}


@settings(max_examples=25)
@example([0.1 + 0.2, 1e-300, 1e22, 123456789012345680.0])
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_keep_every_digit(numbers):
    made = sheet(["number"], [[number] for number in numbers])
    assert [float(cell) for [cell] in from_csv(made)[1:]] == numbers
    assert [cell for [cell] in from_xlsx(made)[1:]] == numbers


def test_a_whole_number_too_long_for_a_spreadsheet_keeps_its_digits_as_text():
    assert from_xlsx(sheet(["number"], [[2**63 - 1]]))[1] == ["9223372036854775807"]


def test_times_are_times_and_a_repeated_hour_is_told_apart():
    rows = [
        ["2024-10-27T02:30:00.250000+02:00", "2024-10-27T00:00:00+02:00", 90.0],
        ["2024-10-27T02:30:00.250000+01:00", "1880-01-01T00:00:00+00:53:28", None],
    ]
    made, moment = (
        sheet(["time", "time", "duration"], rows),
        datetime(2024, 10, 27, 2, 30, 0, 250_000),
    )
    headers = ["c0 (Europe/Berlin)", "c0: hours from UTC", "c1 (Europe/Berlin)", "c2 (seconds)"]
    assert from_xlsx(made) == [
        headers,
        [moment, 2, date(2024, 10, 27), 90],
        [moment, 1, "1880-01-01", ""],
    ]
    assert from_csv(made)[:2] == [headers, [str(moment), "2.0", "2024-10-27", "90.0"]]


@pytest.mark.parametrize("read", [from_csv, from_xlsx])
def test_a_cut_table_says_so(read):
    assert read(sheet(["number"], [[1], [2]], truncated=True))[-1][0].startswith("Only the first 2")
    assert read(sheet(["mixed"], [])) == [["c0"]]


@example('압력 "A"/..\\\r\nSet-Cookie: x' + "가" * 300)
@given(st.text())
def test_a_file_name_is_safe_anywhere(title):
    name = exports.file_name(title, "csv", "first 1,000 rows")
    assert re.fullmatch(r'[^.\s][^<>:"/\\|?*\x00-\x1f]*\.csv', name)
    assert len(name.encode()) < 255


def test_markdown_keeps_names_as_text_and_makes_links_whole():
    names = ["a|b", "<b>x</b>", "back\\|slash", "*y*", "two\nlines"]
    answer = {
        "text": "See [it](/dashboards/1).\n\n```\nx[0](/2)\n```",
        "tables": [table(["text"], [[name] for name in names], truncated=True)],
        "assumptions": [],
        "artifacts": [{"title": "a] b", "url": "/api/v1/artifacts/7"}],
        "understood": [],
        "steps": [{"queries": ["SELECT '```'"]}],
    }
    html = markdown_to_html(exports.answer_markdown(answer, "http://plant", VOICE))
    cells = ["a|b", "&lt;b&gt;x&lt;/b&gt;", "back\\|slash", "*y*", "two lines"]
    assert re.findall("<td>(.*)</td>", html) == cells
    links = ["http://plant/dashboards/1", "http://plant/api/v1/artifacts/7"]
    assert re.findall('href="(.*?)"', html) == links
    for part in ("x[0](/2)", "SELECT '```'", "Only the first 5 rows"):
        assert part in html
