"""The grammar, the side effects, and finding scripts in prose."""

from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.render.tql import check, is_same, mend, scripts_in
from tagtalk.render.tql.tokens import quoted, raw, tokens
from tagtalk.sources.machbase.read_only import only_reads
from tagtalk.wording import Voice
from tests.render.tql.scripts import fragments, scripts

VOICES = [Voice(language, ZoneInfo("UTC")) for language in ("en", "ko")]
READ = "SQL(`SELECT time, value FROM demo`)"


def kinds(messages):
    for voice in VOICES:
        assert all(map(voice.markdown, messages))
    return [message.key.rpartition(".")[2] for message in messages]


@pytest.mark.parametrize(
    "script",
    [
        f"{READ}\nCSV()",
        f"# a note\n{READ} // another\n\nMAPVALUE(0,\n  list(value(0), -value(1) * 2)\n)\nJSON()\n",
        "SQL({SELECT 1}, param('x') ?? 'a')\nFILTER(value(0) in (1, 2) && !$on)\nCSV(precision(2))",
        "SQL('SELECT name ' + \"FROM demo WHERE name = 'drop; it'\")\nMARKDOWN()",
        "SQL_SELECT('time', 'avg(value)', from('demo', 'a'), between('last-1h', 'last'))\nCSV()",
        "FAKE(oscillator(freq(1.5, 1), range('now', '1s', '1ms')))\nCHART(chartOption({a:{b:1}}))",
        "SQL(`WITH x AS (SELECT load FROM demo) SELECT * FROM x;`)\nCSV()",
    ],
)
def test_harmless_scripts_may_run(script):
    assert check(script).may_run, check(script)


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("// nothing", "empty"),
        (READ, "no_sink"),
        (f"{READ}\nTAKE(1)", "no_sink"),
        (f"{READ} CSV()", "one_line"),
        ("TAKE(1)\nCSV()", "no_source"),
        (f"{READ}\nJSON()\nCSV()", "no_map"),
        (f"{READ}\nPLOT()", "unknown"),
        (f"{READ}\ncsv()", "unknown"),
        (f"{READ}\nCSV(TAKE(1))", "nested"),
        (f"{READ}\nCHART(type='line')", "bare_word"),
        (f"{READ}\nTAKE(1e5)\nCSV()", "unexpected"),
        (f"{READ}\nCSV(", "unfinished"),
        (f"{READ}\nCHART(chartOption({{a: '{{'}}))", "unclosed"),  # quotes do not hide a brace
        ("SQL('SELECT\n1')\nCSV()", "unclosed"),
        ("SQL()\nCSV()", "no_argument"),
        ("FAKE" + "(" * 5000, "deep"),
        (" " * 50_001, "long"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_not_tql_is_told_why(script, problem):
    checked = check(script)
    assert kinds(checked.problems) == [problem] and not checked.may_run


def test_a_problem_names_its_line():
    [problem] = check(f"{READ}\n\nMAPVALUE(0,\n oops)\nCSV()").problems
    assert VOICES[0].plain(problem).startswith("Line 4:")


@pytest.mark.parametrize(
    ("script", "effect"),
    [
        (f"{READ}\nINSERT('time', 'value', table('demo'))", "writes"),
        (f"{READ}\nAPPEND(table('demo'))", "writes"),
        ("FAKE(once(1))\nSHELL('ls')\nCSV()", "program"),
        ("SCRIPT({ $.yield(1) })\nCSV()", "program"),
        ("HTTP({GET http://example.invalid})\nTEXT()", "outside"),
        (f"{READ}\nWHEN(true, doHttp('GET', 'http://example.invalid', NULL))\nCSV()", "outside"),
        ("CSV(file('a.csv'))\nCSV()", "outside"),
        ("SQL(bridge('pg'), 'SELECT 1')\nCSV()", "outside"),
        ("SQL('DROP TABLE demo')\nCSV()", "sql"),
        ("SQL('SELECT 1' + '; DROP TABLE demo')\nCSV()", "sql"),
        ("SQL('SELECT 1\\; \\DROP TABLE demo')\nCSV()", "sql"),
        (f"{READ}\nSQL('DELETE FROM demo')", "sql"),
        ("SQL_SELECT('1 FROM a; DROP TABLE demo --', from('demo', 'a'))\nCSV()", "sql"),
        ("SQL(`SELECT '\n# '\n'; DROP TABLE demo; --'`)\nCSV()", "sql"),  # if the line is dropped
        ("SQL(param('q'))\nCSV()", "computed"),
        ("SQL('SELECT ' + param('q'))\nCSV()", "computed"),
        ("QUERY(param('q'), from('demo', 'a'))\nCSV()", "computed"),
        (f"{READ}\nMAPVALUE(0, somethingNew())\nCSV()", "unknown"),
    ],
)
def test_a_script_with_side_effects_is_valid_but_may_not_run(script, effect):
    checked = check(script)
    assert checked.is_valid and kinds(checked.effects) == [effect] and not checked.may_run


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "WITH x AS (SELECT 1) DELETE FROM t",
        "/* SELECT */ DROP TABLE t",
        "-- SELECT\rDROP TABLE t",
        "SELECT 1; SELECT 2",
        "SELECT * INTO copy FROM t",
        "EXEC ROLLUP_FORCE(r)",
        "SAVE DATA INTO 'f' AS SELECT 1",
        "SELECT 'a\\''; DROP TABLE t; --'",
        "SELECT 1 /* /* */ ' */; DROP TABLE t; --'",
        "SELECT 'open",
    ],
)
def test_sql_that_may_write_is_told_from_sql_that_reads(sql):
    assert not only_reads(sql)


def test_a_chart_is_tried_with_a_sink_that_shows_its_rows():
    tried = check(f"{READ}\nCHART(\n size('1px', '1px')\n) // done").for_rows(5)
    assert [call.name for call in tried.statements] == ["SQL", "TAKE", "JSON"] and tried.may_run
    assert tried.queries == ["SELECT time, value FROM demo"]


@settings(max_examples=60)
@given(scripts)
def test_what_the_grammar_makes_passes_and_is_found_whole(script):
    assert check(script).may_run
    for prose in (f"Try this:\n```tql\n{script}\n```\nDone.", f"Run {script} 실행해 줘"):
        assert [found.text for found in scripts_in(prose)] == [script]


@settings(max_examples=300)
@given(fragments)
def test_any_text_gets_a_verdict_that_can_be_said(text):
    mended = mend(text)
    checked = check(mended.text)
    kinds([*mended.changes, *checked.problems, *checked.effects])
    assert all(text[found.start : found.end] for found in scripts_in(text))
    assert not checked.may_run or all(map(only_reads, checked.queries))


@given(st.text(st.sampled_from("'\"`\\{}()\n\t#/ nt가")))
def test_any_name_stays_one_string(name):
    for spelt in (quoted(name), raw(name)):
        assert [token.content for token in tokens(spelt)] == [name]


@pytest.mark.parametrize(
    "prose",
    [
        "Export it as CSV(comma-separated) or use SQL (the language).",
        "SELECT max(value), count(*) FROM demo GROUP BY name",
        "the average of FILTER(2) and TEXT(a)",
        "```python\nspark.sql('select 1')\n```",
    ],
)
def test_prose_is_not_taken_for_tql(prose):
    assert scripts_in(prose) == []


def test_pretended_tql_is_found_and_fails():
    for text in ("SRC=SQL('SELECT 1')\nSINK=CHART()", "SRC('demo')\nSINK('chart')"):
        [found] = scripts_in(f"Here it is:\n{text}\nEnjoy.")
        assert found.text == text and not check(text).is_valid


def test_sameness_ignores_layout_but_not_names():
    assert is_same(
        "SQL(`SELECT a\n  FROM b`, 'x y')\nCSV()", "SQL( `SELECT a FROM b`,'x y' ) //\nCSV()"
    )
    assert not is_same("SQL(`SELECT 1`, 'x y')\nCSV()", "SQL(`SELECT 1`, 'x  y')\nCSV()")
