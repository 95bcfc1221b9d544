"""The Python interface, as docs/python.md promises it."""

import asyncio
import json
from pathlib import Path

import pandas as pd
import pytest

import tagtalk
from tagtalk.chat import Workspace


@pytest.fixture
def frame():
    times = pd.date_range("2020-03-01", "2020-04-30 23:00", freq="h")
    pressure = [5 + i % 7 / 10 for i in range(len(times))]
    pressure[200] = 9.25
    return pd.DataFrame({"time": times, "pressure": pressure, "flow": range(len(times))})


@pytest.fixture
def chat(frame, tmp_path):
    frame.to_csv(tmp_path / "pump.csv", index=False)
    with tagtalk.connect([tmp_path / "pump.csv"], tz="Asia/Seoul", model="none") as chat:
        yield chat


def test_the_public_names():
    assert tagtalk.__all__ == ["Answer", "Chat", "ImportOptions", "TagtalkError", "connect"]
    assert all(getattr(tagtalk, name) for name in tagtalk.__all__)


def test_an_answer_says_its_figure_and_where_it_came_from(chat):
    answer = chat.ask("highest pressure in March 2020, and when?").to_dict()
    assert json.loads(json.dumps(answer, allow_nan=False)) == answer
    assert "9.25" in answer["text"]
    assert "2020-03-09 08:00" in answer["text"]
    expected = {"version": 1, "outcome": "answered", "mode": "basic", "planner": "rules"}
    assert answer.items() >= (expected | {"model_calls": 0, "artifacts": [], "guards": []}).items()
    fact = answer["facts"][0]
    assert (fact["value"], fact["tag"], fact["statistic"]) == (9.25, "pressure", "max")
    assert (fact["time"], fact["rows"]) == ("2020-03-09T08:00:00+09:00", 744)
    assert fact["query"] in answer["steps"][0]["queries"]
    understood = {entry["kind"]: entry["value"] for entry in answer["understood"]}
    assert understood.items() >= {"period": "2020-03", "zone": "Asia/Seoul", "rows": "744"}.items()


def test_a_data_frame_and_a_follow_up_that_points_at_the_answer(frame):
    with tagtalk.connect(frame, tz="UTC", model="none") as chat:
        chat.ask("압력이 제일 높았던 게 언제야?")
        answer = chat.ask("그날 유량 평균은?")
    assert answer.language == "ko"
    assert answer.facts[0]["value"] == frame.flow[frame.time.dt.day_of_year == 69].mean()
    assert "203.5" in answer._repr_html_()


def test_a_chart_is_a_file_that_needs_no_server(chat):
    (artifact,) = chat.ask("plot pressure").artifacts
    page = Path(artifact["path"]).read_text("utf-8")
    assert artifact["kind"] == "chart"
    assert "9.25" in page
    assert "<script src" not in page


@pytest.mark.parametrize(
    ("question", "outcome", "key"),
    [
        ("mean humidity", "clarify", "choices"),
        ("delete March", "declined", "reason"),
        ("mean flow in June 2020", "no_data", "text"),
    ],
)
def test_the_other_outcomes(chat, question, outcome, key):
    answer = chat.ask(question).to_dict()
    assert answer["outcome"] == outcome
    assert answer[key]
    assert answer["facts"] == []


def test_a_false_premise_is_corrected(chat):
    text = chat.ask("why did the pressure peak at 12 in March?").text
    assert text.startswith("The data does not show 12.")
    assert "9.25" in text


def test_a_unit_that_the_data_lacks_is_asked_for(chat):
    assert "bar" in chat.ask("max pressure in psi").choices
    assert chat.ask("bar").facts[0]["value"] == pytest.approx(134.16, abs=0.01)


def test_what_is_taught_is_remembered_by_the_next_chat(chat, frame):
    chat.ask("from now on call pressure the head")
    with tagtalk.connect(frame, tz="UTC", model="none") as later:
        assert later.ask("max head").facts[0]["value"] == 9.25


@pytest.mark.parametrize("opener", ["mean pressure in March", "3월 9일 압력 평균", "max flow"])
def test_every_suggestion_can_be_answered(chat, opener):
    suggestions = chat.ask(opener).suggestions
    assert suggestions
    for suggestion in suggestions:
        chat.ask(opener)
        assert chat.ask(suggestion).outcome == "answered", suggestion


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_starter_of_the_demo_can_be_answered(language):
    with Workspace(tz="Europe/Berlin") as workspace:
        assert workspace.is_demo
        for table in workspace.catalog.tables:
            for starter in workspace.starters(language, table.name):
                assert workspace.chat("none").ask(starter).outcome == "answered", starter


def test_ask_works_inside_a_running_loop(chat):
    async def as_in_a_notebook():
        return chat.ask("max pressure").facts[0]["value"]

    assert asyncio.run(as_in_a_notebook()) == 9.25


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ({"tz": "Mars/Olympus"}, "IANA"),
        ({"model": "gpt"}, "none"),
        ({"data": "nowhere.csv"}, "nowhere"),
    ],
)
def test_a_mistake_gets_a_message(frame, arguments, remedy):
    with pytest.raises(tagtalk.TagtalkError, match=remedy):
        tagtalk.connect(**{"data": frame, **arguments})


@pytest.mark.parametrize("question", ["  ", "x" * 2001])
def test_an_empty_or_endless_question_is_refused(chat, question):
    with pytest.raises(tagtalk.TagtalkError, match=r"empty|limit"):
        chat.ask(question)
