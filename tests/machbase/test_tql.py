"""Asking for TQL, and pasting it."""

import re
from typing import get_args

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analysis import operations
from tagtalk.analysis.job import Job
from tagtalk.analyst.errands.tql.compiling import Wishes, compiled
from tagtalk.chat import Workspace
from tagtalk.domain.request import Request, Statistic
from tagtalk.domain.result import CannotAnswer
from tagtalk.render.tql import check
from tests.machbase import pipeline
from tests.machbase.plant import AWKWARD, ZONE, frame, series

WEEK = {"start": "2024-03-28", "end": "2024-04-03T05:00"}


def script_in(answer):
    [script] = re.findall(r"(?s)`{3,}tql\n(.*)\n`{3,}", answer.text)
    return script


def rows_of(script, server):
    return pipeline.run(script, server.query).rows


def numbers(rows):
    return sorted(cell for row in rows for cell in row if isinstance(cell, float))


@pytest.mark.parametrize(
    "question",
    [
        "TQL for the hourly average of pressure on 2024-03-31",
        "Can you write me a TQL script that shows the hourly average pressure on 2024-03-31?",
        "hourly average of pressure on 2024-03-31 as TQL",
        "2024-03-31 pressure 시간별 평균을 TQL로 만들어줘",
        "hourly average of pressure on 2024-03-31 → give me the TQL for this",
        "2024년 3월 31일 pressure 시간별 평균 → 이거 TQL로 줘",
        "hourly average of pressure on 2024-03-31 → how would I do that in TQL? thanks",
        "hourly average of pressure on 2024-03-31 → 네오에서 돌릴 스크립트 좀 줄래?",
        "daily average of pressure on 2024-03-31 → and the TQL for the hourly one?",
    ],
)
def test_the_script_gives_the_rows_that_were_asked_for(chat, server, question):
    *_, answer = map(chat.ask, question.split(" → "))
    expected = series("pressure")["2024-03-31":"2024-03-31"].resample("h").mean()
    assert answer.outcome == "answered" and "23" in answer.text.rpartition("```")[2], answer.text
    times, values = zip(*rows_of(script_in(answer), server), strict=True)
    assert list(times) == [hour.value for hour in expected.index]
    assert values == pytest.approx(list(expected))


requests = st.fixed_dictionaries(
    {
        "tags": st.sampled_from([["pressure"], [AWKWARD], ["flow", "온도"]]),
        "stats": st.lists(
            st.sampled_from(sorted(set(get_args(Statistic)) - {"raw", "pct", "integral"})),
            min_size=1,
            max_size=2,
            unique=True,
        ),
        "periods": st.sampled_from(
            [
                [WEEK],
                [WEEK | {"weekdays": [5, 6], "clock_from": "22:00", "clock_to": "06:00"}],
                [{"end": "2024-03-20"}, {"start": "2024-04-06"}],
            ]
        ),
    },
    optional={
        "by": st.sampled_from([["day"], ["week"], ["month"], ["clockhour"], ["weekday"], ["tag"]]),
        "conditions": st.just([{"op": "outside", "value": 0.5, "upper": 6}]),
        "top": st.just(2),
        "view": st.just("bar"),
    },
)


@settings(max_examples=70, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(requests)
def test_a_scripts_rows_are_tagtalks_own_figures(plant, server, fields):
    request = Request.model_validate(fields)
    job = Job(request, plant.source.catalog(), plant.source.reader(), plant.zone)
    try:
        script = compiled(job, "en", Wishes(is_in_neo=True)).script
    except operations.Malformed:
        return
    except CannotAnswer as reason:
        assert reason.result.lines[0].key == "tql.cannot"
        return
    assert check(script).may_run
    output, result = pipeline.run(script, server.query), operations.carry_out(job)
    places = [i for i, name in enumerate(output.columns) if "_VALUE" in name]
    found = [row[i] for row in output.rows for i in places if row[i] is not None]
    own = [fact.value for fact in result.facts if fact.statistic in request.stats]
    for table in result.tables:
        places = [i for i, name in enumerate(table.columns) if name in request.stats]
        own = [row[i] for row in table.rows for i in places if row[i] is not None]
    if not result.tables:  # a sentence may leave a figure unsaid, or say one twice
        assert all(any(value == pytest.approx(one) for one in found) for value in own)
    else:  # side by side, a series with no samples counts 0, where Tagtalk has no row for it
        assert sorted(filter(None, found)) == pytest.approx(sorted(filter(None, own)))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("how many days was the average flow above 43", lambda: (d := daily("flow"))[d > 43]),
        ("average of the daily maximum flow", lambda: [daily("flow", "max").mean()]),
        ("the 3 highest pressure readings", lambda: series("pressure").nlargest(3)),
        ("95th percentile of 온도", lambda: [series("온도").quantile(0.95)]),
        ("plot flow on 2024-03-19", lambda: series("flow")["2024-03-19":"2024-03-19"]),
    ],
)
def test_other_kinds_of_question(chat, server, question, expected):
    rows = rows_of(script_in(chat.ask(f"TQL for {question}")), server)
    assert numbers(rows) == pytest.approx(sorted(expected()))


def daily(name, statistic="mean"):
    return series(name).resample("D").agg(statistic)


def test_a_long_chart_keeps_its_spikes_and_a_histogram_its_samples(chat, server):
    drawn = numbers(rows_of(script_in(chat.ask("TQL to plot flow")), server))
    assert (drawn[0], drawn[-1]) == pytest.approx((series("flow").min(), series("flow").max()))
    assert len(drawn) < len(series("flow"))
    bins = rows_of(script_in(chat.ask("TQL for a histogram of flow")), server)
    assert sum(count for _, count in bins) == len(series("flow"))


@pytest.mark.parametrize(
    ("question", "outcome", "words"),
    [
        ("give me the TQL", "clarify", "What should the TQL compute"),
        ("TQL for a forecast of flow", "declined", "a forecast"),
        ("pressure 이상 탐지 TQL 만들어줘", "declined", "이상 탐지"),
        ("TQL for the average flow while running is 1", "declined", "another tag"),
        ("TQL for the average flow in 2019", "no_data", "2019"),
        ("TQL for the daily average of flow above 900", "no_data", "no rows"),
        ("TQL for the average torque", "clarify", "torque"),
    ],
)
def test_where_there_is_no_script_it_says_why(chat, question, outcome, words):
    answer = chat.ask(question)
    assert (answer.outcome, "```" in answer.text) == (outcome, False) and words in answer.text


def test_a_reply_completes_the_request_for_tql(chat):
    assert chat.ask("TQL for the average torque").outcome == "clarify"
    assert "'flow'" in script_in(chat.ask("flow"))


@pytest.mark.parametrize("question", ["What is TQL?", "TQL이 뭐야?", "How does FFT work in TQL?"])
def test_a_question_about_the_language_gets_no_script(chat, question):
    chat.ask("average flow")
    assert "tql_for" not in [step["tool"] for step in chat.ask(question).steps]


def test_with_no_neo_the_script_is_checked_and_not_run(neo, server, tmp_path):
    rows = frame().query("name == 'flow'")
    pd.DataFrame({"time": rows["time"], "flow": rows["value"]}).to_csv(
        tmp_path / "line 2.csv", index=False
    )
    with Workspace([tmp_path / "line 2.csv"], tz=ZONE) as workspace:
        answer = workspace.chat("none").ask("TQL for the daily average of flow")
    assert "not run" in answer.text and "tag table LINE" in answer.text and server.requests == []
    neo.execute(
        "CREATE TAG TABLE line_2 "
        "(name VARCHAR(9) PRIMARY KEY, time DATETIME BASETIME, value DOUBLE)"
    )
    server.engine.insert("line_2", rows.columns, [(n, t.value, v) for n, t, v in rows.to_numpy()])
    assert numbers(rows_of(script_in(answer), server)) == pytest.approx(sorted(daily("flow")))


def test_pasted_tql_is_mended_and_run(chat, plant):
    table = plant.source.catalog().tables[0].layout.full_name
    answer = chat.ask(
        f"run sql(`SELECT DATE_TRUNC(time, 'month') AS m, MAX(value) FROM {table} "
        "WHERE name = 'flow' GROUP BY 1 ORDER BY m`)\\nchart()"
    )
    assert answer.outcome == "answered" and len(answer.assumptions) == 5
    assert max(row[1] for row in answer.tables[0]["rows"]) == pytest.approx(series("flow").max())
    assert check(script_in(answer)).may_run


@pytest.mark.parametrize(
    "script",
    [
        "SQL(`DROP TABLE plant`)\nCSV()",
        "```tql\nFAKE(linspace(1, 2, 2))\nINSERT('value', table('plant'))\n```",
        "SCRIPT({ $.yield(1) })\nCSV() 실행해줘",
        "SQL(`SELECT 1`)\nPLOT()",
        "SQL(`SELECT * FROM M$SYS_USERS`)\nCSV()",  # the chat was given one table
        "SQL(`SELECT * FROM plant WHERE name = ?`, 'flow')\nCSV()",  # this would be SYS's
        "SQL_SELECT('value', from('other', 'a'))\nCSV()",
    ],
)
def test_pasted_tql_with_side_effects_or_faults_is_never_sent(chat, server, script):
    assert chat.ask(script).outcome == "declined"
    assert ("POST", "/db/tql") not in server.requests


def test_a_script_that_was_given_can_be_pasted_back(chat):
    script = script_in(chat.ask("TQL for the daily average of flow and pressure on weekends"))
    answer = chat.ask(f"```tql\n{script}\n```")
    assert (script_in(answer), answer.assumptions, len(answer.tables[0]["rows"])) == (
        script,
        [],
        12,
    )


def test_a_server_that_is_down_or_refuses_is_not_said_to_have_run_it(chat, plant, server):
    table = plant.source.catalog().tables[0].layout.full_name
    assert "ERR-02056" in chat.ask(f"SQL(`SELECT nothing FROM {table}`)\nCSV()").text
    server.fault = lambda method, path: 503 if path == "/db/tql" else None
    answer = chat.ask("TQL for the average flow")
    assert "It was not run" in answer.text and script_in(answer)


def test_a_providers_model_gets_the_script_of_its_last_analysis(plant, server):
    wanted = {"tags": ["flow"], "stats": ["mean"], "by": ["day"]}
    model = ScriptedModel(Call("analyse", wanted), Call("tql", {}), *["Here is the script."] * 5)
    answer = plant.chat(model).ask("I need TQL for the flow's daily average")
    assert numbers(rows_of(script_in(answer), server)) == pytest.approx(sorted(daily("flow")))


def test_figures_that_a_models_script_makes_up_are_not_shown(plant, server):
    made_up = Call("tql", {"code": "SQL(`SELECT 4321.5`) CSV()"})
    answer = plant.chat(ScriptedModel(made_up, *["The flow is 4321.5."] * 9)).ask(
        "What does Neo say?"
    )
    assert answer.tables == [] and "flow is 4321.5" not in answer.text
