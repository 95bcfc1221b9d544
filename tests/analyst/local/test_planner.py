"""What code makes of the model's replies.

The unread words are invented, so that the rules will never learn them.
"""

import asyncio
import threading
import time

import pytest

import tagtalk
from tagtalk.analyst.local import meanings
from tagtalk.domain.errors import Stopped
from tagtalk.embedded.engine import Engine

EVERY_REPLY = (*meanings.HARMLESS, *meanings.SYNONYMS)


def figures(answer):
    return [fact["value"] for fact in answer.facts]


def test_what_the_rules_understand_never_reaches_the_model(chat, model):
    answer = chat.ask("max pressure")
    assert (answer.planner, answer.model_calls, model.tails) == ("rules", 0, [])


@pytest.mark.parametrize(
    ("question", "reply", "figure"),
    [
        ("how high did the pressure zorble on 2024-03-01", "verb", 23),
        ("압력 평균 쫘르륵 알려줘", "filler", 23.5),
        ("how many samples did pressure zorble 40", "above", 7),
        ("avg pressure on strdy", "saturday", 35.5),
    ],
)
def test_a_sure_reply_completes_the_question_and_is_disclosed(chat, model, question, reply, figure):
    model.odds = {reply: 0.95}
    answer = chat.ask(question)
    assert (answer.outcome, answer.planner, answer.model_calls) == ("answered", "local", 1)
    assert figure in figures(answer)
    unread = model.tails[0].split('"')[1]
    assert any(unread in note for note in answer.assumptions)
    assert answer.language == ("en" if question.isascii() else "ko")


@pytest.mark.parametrize(
    ("odds", "outcome"),
    [
        ({"verb": 0.45, "filler": 0.45}, "answered"),
        ({"verb": 0.5, "condition": 0.45}, "clarify"),
        ({"verb": 0.2, "banana": 0.7}, "clarify"),  # only the grammar made it say "verb"
        ({"unknown": 0.99}, "clarify"),
        ({"unclear": 0.99}, "clarify"),
    ],
)
def test_replies_that_agree_pool_their_odds_and_doubt_abstains(chat, model, odds, outcome):
    model.odds = odds
    answer = chat.ask("how high did the pressure zorble on 2024-03-01")
    assert (answer.outcome, answer.model_calls) == (outcome, 1)


@pytest.mark.parametrize(
    "question",
    [
        "average pressure during zorbling",
        "average pressure on zorble days",
        "average pressure excluding the zorbles",
        "mean pressure zorbleward",
        "max zorbidity on 2024-03-01",
        "how many zorbles were there on 2024-03-01",
        "쫘르륵할 때 압력 평균",
        "쫘르륵 중 압력 평균",
        "3월 1일 쫘르륵 평균",
    ],
)
def test_a_filter_or_a_name_is_never_dropped_or_swapped_whatever_the_model_says(
    chat, model, question
):
    chat.ask("max flow")  # a tag that a follow-up could fall back on
    for reply in (*EVERY_REPLY, "Pressure"):
        model.odds = {reply: 1.0}
        assert chat.ask(question).outcome == "clarify", reply
        if not model.tails:
            break  # it is not even asked


@pytest.mark.parametrize(
    "question", ["how many times did the pressure zorble", "did the pressure zorble 40"]
)
def test_a_word_that_the_question_needs_is_not_dropped(chat, model, question):
    for reply in meanings.HARMLESS:
        model.odds = {reply: 1.0}
        assert chat.ask(question).outcome == "clarify"


def test_a_chart_does_not_answer_a_yes_or_no_question(chat, model):
    model.odds = {"plot": 1.0}
    assert chat.ask("zorble the pressure").artifacts
    assert chat.ask("does the pressure zorble the flow").outcome == "clarify"


def test_for_is_a_filter_where_the_data_has_something_to_choose(files, tmp_path, model):
    rows = [f"2024-03-01 0{n}:00,{room},{n}" for n in range(4) for room in ("Dairy", "Produce")]
    (tmp_path / "rooms.csv").write_text("\n".join(["time,room,Temperature", *rows]))
    model.odds = {"background": 1.0}
    with tagtalk.connect(
        tmp_path / "rooms.csv", tz="UTC", model=f"local:{files}/model.gguf"
    ) as chat:
        assert chat.ask("max Dairy temperature for the zorblery").outcome == "clarify"
        assert chat.ask("For the zorblery what is the max temperature").outcome == "clarify"
        assert chat.ask("For the zorblery what is the max Dairy temperature").outcome == "answered"


def test_a_follow_up_builds_on_the_local_plan(chat, model):
    model.odds = {"verb": 0.95}
    chat.ask("how high did the pressure zorble on 2024-03-01")
    answer = chat.ask("and the flow?")
    assert (answer.planner, figures(answer)) == ("rules", [46])


def test_the_model_sees_no_name_and_no_markup(chat, model):
    model.odds = {"verb": 0.95}
    chat.ask('how high did the Pressure zorble "{}"')
    assert model.tails == [' how high did the X zorble\n"zorble" is:']


def test_stopping_a_question_stops_the_reading_of_the_examples(chat, monkeypatch):
    began, stopped = threading.Event(), threading.Event()

    def read_for_long(engine, tail, most_tokens, grammar, progress):
        began.set()
        with pytest.raises(Stopped):
            for _ in range(1000):
                progress(0)
                time.sleep(0.01)
        stopped.set()
        raise Stopped

    async def ask():
        return [event async for event in chat.stream("how high did the pressure zorble")]

    async def ask_and_stop():
        asking = asyncio.create_task(ask())
        await asyncio.to_thread(began.wait, 30)
        asking.cancel()

    monkeypatch.setattr(Engine, "complete", read_for_long)
    asyncio.run(ask_and_stop())
    assert stopped.is_set()


def test_a_model_that_cannot_load_leaves_the_question_back_and_says_why(chat):
    answer = chat.ask("how high did the pressure zorble")
    assert answer.outcome == "clarify"
    assert "zorble" in answer.text
    assert "Cannot load the model" in answer.text
    assert chat.ask("max pressure").outcome == "answered"
