"""Each slip is mended and recorded, and a right script is left alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.render.tql import check, is_same, mend
from tests.render.tql.scripts import scripts, statement_lists

RIGHT = "SQL(`SELECT time FROM demo`)\nCSV()"


@pytest.mark.parametrize(
    ("slip", "meant", "change"),
    [
        ("SQL(`SELECT time FROM demo`)\\nCSV()", RIGHT, "line_breaks"),
        ("SQL(`SELECT time\\nFROM demo`)\nCSV()", RIGHT, "line_breaks"),
        ("SQL(`SELECT time FROM demo`) CSV()", RIGHT, "one_line"),
        ("SQL(`SELECT time FROM demo`) |> CSV();", RIGHT, "one_line"),
        ("SQL(`SELECT time FROM demo`)\n  .CSV()", RIGHT, "one_line"),
        ("sql(`SELECT time FROM demo`)\nCsv()", RIGHT, "case"),
        (
            "FAKE(JSON({[1]}))\nMAPVALUE(0, null)\nCSV()",
            "FAKE(json({[1]}))\nMAPVALUE(0, NULL)\nCSV()",
            "case",
        ),
        ("SQL(`SELECT time FROM demo`,)\nCSV()", RIGHT, "comma"),
        ("SQL(`SELECT time FROM demo`)", RIGHT, "sink"),
        ("SQL(`SELECT time FROM demo;`)\nCSV()", RIGHT, "semicolon"),
        ("SRC = SQL(`SELECT time FROM demo`)\nSINK=CSV()", RIGHT, "role"),
        ("INPUT(SQL(`SELECT time FROM demo`))\nOUTPUT(CSV())", RIGHT, "role"),
        ("SQL(SELECT time FROM demo)\nCSV()", RIGHT, "backticks"),
        ("SQL('SELECT time\nFROM demo')\nCSV()", RIGHT, "backticks"),
        (
            "SQL('SELECT max(v) FROM t WHERE n='a'')\nCSV()",
            "SQL(`SELECT max(v) FROM t WHERE n='a'`)\nCSV()",
            "backticks",
        ),
        ("SQL(“SELECT 1”)\nCSV()", 'SQL("SELECT 1")\nCSV()', "quotes"),
        ('SQL(\\"SELECT 1\\")\nCSV()', 'SQL("SELECT 1")\nCSV()', "quotes"),
    ],
)
def test_a_slip_in_the_script(slip, meant, change):
    mended = mend(slip)
    assert is_same(mended.text, meant) and check(mended.text).may_run
    assert {note.key for note in mended.changes} == {f"tql.mended.{change}"}


@pytest.mark.parametrize(
    ("slip", "meant", "change"),
    [
        ("DATE_TRUNC(time, 'hour') FROM t", "DATE_TRUNC('hour', time) FROM t", "swapped"),
        ("date_trunc(time, 'min', 5) FROM t", "date_trunc('min', time, 5) FROM t", "swapped"),
        ("ROLLUP(time, 'min', 5) FROM t", "ROLLUP('min', 5, time) FROM t", "swapped"),
        ("DATE_TRUNC('minutes', time) FROM t", "DATE_TRUNC('min', time) FROM t", "unit"),
        ("AVG(c1) AS 평균 FROM t ORDER BY 평균", "AVG(c1) AS C2 FROM t ORDER BY C2", "alias"),
        (
            "DATE_TRUNC('day', at) d, n, AVG(v) FROM t GROUP BY 1, 2 LIMIT 1",
            "DATE_TRUNC('day', at) d, n, AVG(v) FROM t GROUP BY DATE_TRUNC('day', at), n LIMIT 1",
            "ordinal",
        ),
    ],
)
def test_a_slip_in_the_sql(slip, meant, change):
    for quote in '`"':
        mended = mend(f"SQL({quote}SELECT {slip}{quote})\nCSV()")
        assert check(mended.text).queries == [f"SELECT {meant}"]
        assert {note.key for note in mended.changes} == {f"tql.mended.{change}"}


def test_a_name_that_looks_like_a_slip_is_left_alone():
    script = "SQL(`SELECT v FROM t WHERE n = 'DATE_TRUNC(a, ''b'') AS 값\\n;'`, 'csv() “x”')\nCSV()"
    assert mend(script).text == script


def test_mending_never_makes_a_write_harmless():
    checked = check(mend("sql(`SELECT 1`); insert('a', table('t'))").text)
    assert checked.is_valid and not checked.may_run


@settings(max_examples=60)
@given(scripts)
def test_a_right_script_is_left_alone(script):
    mended = mend(script)
    assert (mended.text, mended.changes) == (script, ())


@settings(max_examples=60)
@given(statement_lists, st.sampled_from([" ", "; ", "\\n", " | ", ";\n", "\\r\\n"]), st.booleans())
def test_slips_together_are_mended_to_the_script_that_was_meant(statements, joint, is_lower):
    slipped = [s.replace("MAPVALUE", "mapValue") if is_lower else s for s in statements]
    mended = mend(joint.join(slipped))
    assert is_same(mended.text, "\n".join(statements)) and check(mended.text).may_run
    assert mended.changes
