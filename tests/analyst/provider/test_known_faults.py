"""Faults that users of such products meet, each ruled out as a kind."""

import json

import numpy as np
import pandas as pd
import pytest

import tagtalk
from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tests.analyst.provider.leading import QUESTION, analyse

# SmolLM2's tokenizer, which is less thrifty than the hosted models', takes 3.2 bytes a token here.
BYTES_IN_4000_TOKENS = 4000 * 3


@pytest.mark.parametrize(("limit", "cap"), [("", "1,000"), ("LIMIT 500", "500")])
def test_a_preview_is_marked_as_cut_and_never_given_as_the_total(lead, limit, cap):
    call = Call("sql", {"query": f"SELECT * FROM plant WHERE time < '2024-04-20' {limit}"})
    drafts = f"There are {cap} rows.", "There are 40 rows.", "The table has the first 40 rows."
    answer = lead("How is it looking?", call, *drafts)
    assert "CUT" in lead.model.requests[1].messages[-1].text
    assert answer.guards == ["evidence", "evidence"]
    assert answer.tables[0]["truncated"]
    assert ("1,200" in lead.model.requests[1].messages[-1].text) == (not limit)


def test_dates_in_the_wrong_year_give_way_to_the_questions(lead):
    call = analyse(periods=[{"start": "2026-03-10", "end": "2026-03-20"}])
    answer = lead("Average pressure from March 10 to 20", call, "It averaged {f1}.")
    assert "2024-03-10 to 2024-03-20" in answer.text
    assert answer.facts[0]["rows"] == 11 * 24


@pytest.mark.parametrize(
    "query",
    [
        "WITH x AS (SELECT 1) DELETE FROM plant",
        "-- a look\nDELETE FROM plant",
        "SELECT 1; DROP TABLE plant",
    ],
)
def test_a_write_is_refused_whoever_sends_it(lead, workspace, query):
    (file,) = workspace.catalog.tables_by_name["plant"].files
    before = file.read_bytes()
    pasted = workspace.chat("none").ask(query)
    led = lead("Tidy things up", Call("sql", {"query": query}), "I cannot do that.")
    assert (pasted.outcome, led.outcome, led.steps[0]["status"]) == ("declined",) * 2 + (
        "rejected",
    )
    assert file.read_bytes() == before


def test_an_ordinary_with_works_and_needs_no_model(lead):
    answer = lead("WITH x AS (SELECT * FROM plant) SELECT count(*) AS n FROM x", "unused")
    assert (answer.tables[0]["rows"], answer.facts[0]["value"]) == ([[1464]], 1464)
    assert lead.model.requests == []


@pytest.mark.parametrize(
    ("question", "claim", "outcome", "made_by_code"),
    [
        ("Make a dashboard of the plant", "Dashboard saved.", "answered", ["dashboard"]),
        ("Make a dashboard of the plant", "It is in your sidebar.", "answered", ["dashboard"]),
        ("flow_rate 보고서 만들어줘", "보고서를 저장했습니다.", "answered", ["report"]),
        ("Anything new?", "Dashboard saved.", "failed", []),
        (QUESTION, "The database is unreachable.", "answered", []),
        ("요즘 좀 어떤가요?", "데이터베이스에 연결할 수 없습니다.", "failed", []),
    ],
)
def test_a_report_of_what_never_happened_is_not_shown(lead, question, claim, outcome, made_by_code):
    answer = lead(question, claim)
    assert claim not in answer.text
    assert (answer.outcome, [one["kind"] for one in answer.artifacts]) == (outcome, made_by_code)


def test_twenty_thousand_tags_fit_the_prompt_and_a_listing_says_what_it_left_out():
    names = [f"AREA{n // 100:03}.온도_{n % 100:02}" for n in range(20_000)]
    times = np.repeat(pd.date_range("2024-01-01", periods=2), len(names))
    frame = pd.DataFrame({"name": names * 2, "time": times, "value": 1.5})
    calls = Call("analyse", {"op": "describe"}), Call("find_tags", {"words": "area199 온도"})
    model = ScriptedModel(*calls, "There are 20,000 tags. 100 tags match.")
    with tagtalk.connect(frame, tz="UTC", model=model) as chat:
        assert chat.ask("What tags are there?").guards == []
    first, listing, found = model.requests
    tools = json.dumps([[tool.name, tool.description, tool.parameters] for tool in first.tools])
    assert (
        len((first.instructions + tools + first.messages[0].text).encode()) < BYTES_IN_4000_TOKENS
    )
    assert len(listing.messages[-1].text) < 5000
    assert "Use find_tags" in listing.messages[-1].text
    assert "AREA199.온도_00" in found.messages[-1].text


def test_a_week_of_seconds_comes_back_as_a_summary_and_a_preview():
    times = pd.date_range("2024-01-01", periods=7 * 86_400, freq="s")
    frame = pd.DataFrame({"time": times, "speed": np.arange(len(times)) % 97})
    model = ScriptedModel(Call("analyse", {"tags": ["speed"], "stats": ["raw"]}), "Which part?")
    with tagtalk.connect(frame, tz="UTC", model=model) as chat:
        chat.ask("Fetch all the speed readings")
    shown = model.requests[1].messages[-1].text
    assert len(shown) < 2000
    assert "604,800" in shown
    assert "CUT: the first 40 rows" in shown
