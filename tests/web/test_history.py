"""Conversations belong to the server: they outlast sockets and restarts, and stay their owner's."""

import json
import re
import sqlite3
import threading
from dataclasses import replace
from pathlib import Path
from socket import socket as Socket

import pytest

from tagtalk.agent.testing import ScriptedModel
from tagtalk.chat import models
from tagtalk.chat.history import History
from tagtalk.domain.connection import Connection
from tagtalk.sources.parquet import ParquetSource
from tagtalk.web import events, history
from tagtalk.web.limits import Limits
from tests.web.test_conversation import hear, send

DOCS = Path(__file__).parents[2] / "docs/websocket.md"
FIRST_DAY = "average Pressure on 2024-03-01"
PATH = "/api/v1/conversations"


def follow(site, conversation=""):
    return site.chat(f"{conversation}&protocol=2")


def until(socket, *kinds):
    while (event := hear(socket))["type"] not in kinds:
        pass
    return event


def ask(socket, question, **fields):
    send(socket, "ask", question=question, **fields)
    return until(socket, "answer", "error", "refused")


def converse(site, *questions, **fields):
    """The conversation's id, and the ending of its last question."""
    with follow(site) as socket:
        conversation = hear(socket)["conversation"]
        return conversation, [ask(socket, question, **fields) for question in questions][-1]


def figure(ending):
    return ending["answer"]["facts"][0]["value"]


def stored(site, conversation, **query):
    return site.http.get(f"{PATH}/{conversation}", params=query).raise_for_status().json()


def kinds(site, conversation):
    return [event["type"] for event in stored(site, conversation)["events"]]


def found(site, search=""):
    return site.http.get(PATH, params={"search": search}).json()["conversations"]


@pytest.fixture
def gate(monkeypatch):
    """Questions wait in mid-answer until it is set."""
    opened, reader = threading.Event(), ParquetSource.reader
    monkeypatch.setattr(ParquetSource, "reader", lambda self: opened.wait(60) and reader(self))
    yield opened
    opened.set()


def test_an_answer_outlasts_its_socket_and_reaches_every_tab(site, gate):
    with follow(site) as socket:
        conversation = hear(socket)["conversation"]
        send(socket, "ask", question=FIRST_DAY, turn="one")
        assert hear(socket)["type"] == "accepted"
    assert kinds(site, conversation) == ["accepted"]

    with follow(site, conversation) as first, follow(site, conversation) as second:
        for socket in (first, second):
            assert hear(socket)["conversation"] == conversation
            assert hear(socket)["question"] == FIRST_DAY
        send(first, "ask", question=FIRST_DAY, turn="one")
        assert ask(first, "maximum Pressure", turn="two")["type"] == "refused"
        gate.set()
        assert figure(until(first, "answer")) == figure(until(second, "answer")) == 11.5
        assert figure(ask(first, FIRST_DAY, turn="one")) == 11.5  # told again, not asked again
    assert kinds(site, conversation) == ["accepted", "answer"]


def test_a_first_protocol_client_can_ask_again_after_a_drop(waiting_site):
    with waiting_site.chat() as socket:
        conversation = hear(socket)["conversation"]
        send(socket, "ask", question=FIRST_DAY)
        send(socket, "ask", question=FIRST_DAY)
        assert hear(socket)["type"] == "refused"
    with waiting_site.chat(conversation) as socket:
        assert hear(socket)["conversation"] == conversation
        assert figure(ask(socket, FIRST_DAY, model="none")) == 11.5
    assert kinds(waiting_site, conversation) == ["accepted", "stopped", "accepted", "answer"]


def test_after_a_restart_a_cut_question_shows_and_follow_ups_work(waiting_site, serve, pump_file):
    with follow(waiting_site) as socket:
        conversation = hear(socket)["conversation"]
        ask(socket, FIRST_DAY, model="none")
        send(socket, "ask", question="and the maximum?", turn="cut")
        until(socket, "accepted")
        waiting_site.stop()
    site = serve(pump_file)
    assert kinds(site, conversation) == ["accepted", "answer", "accepted", "interrupted"]
    with follow(site, conversation) as socket:
        assert figure(ask(socket, "and the maximum?", replaces="cut")) == 23
    assert kinds(site, conversation) == ["accepted", "answer"] * 2


def test_an_edit_goes_back_and_clearing_forgets(site):
    with follow(site) as socket:
        conversation = hear(socket)["conversation"]
        ask(socket, FIRST_DAY, turn="a")
        ask(socket, "average Pressure on 2024-03-02", turn="b")
        ask(socket, "and the minimum?")
        assert figure(ask(socket, "and the maximum?", replaces="b")) == 23  # of the first day
        assert ask(socket, FIRST_DAY, replaces="b")["type"] == "refused"
        assert kinds(site, conversation) == ["accepted", "answer"] * 2

        ask(socket, "minimum Pressure on 2024-03-02", replaces="a")
        assert [one["title"] for one in found(site)] == ["minimum Pressure on 2024-03-02"]
        site.http.delete(f"{PATH}/{conversation}/turns")
        assert hear(socket) == {"type": "changed", "change": "cleared"}
        assert found(site, "minimum") == []
        assert ask(socket, "and the maximum?")["answer"]["outcome"] == "clarify"


def test_search_rename_delete_and_pages(site, monkeypatch):
    english, _ = converse(site, "what tags are there?", FIRST_DAY)
    korean, _ = converse(site, "2024년 3월 2일 Pressure 평균은?")
    decomposed = "\u1111\u1167\u11bc\u1100\u1172\u11ab"  # 평균, as a Mac may send it
    for search, wanted in {
        "": [korean, english],
        "PRESSURE": [korean, english],
        "평균": [korean],
        decomposed: [korean],
        "tags 11.5": [english],
        "%": [],
        "' OR 1": [],
    }.items():
        assert [one["id"] for one in found(site, search)] == wanted, search
    assert found(site, "11.5")[0]["match"] == FIRST_DAY

    site.http.patch(f"{PATH}/{english}", json={"title": " 펌프 점검 "}).raise_for_status()
    assert [one["title"] for one in found(site, "점검")] == ["펌프 점검"]
    assert site.http.patch(f"{PATH}/{english}", json={"title": " "}).is_client_error

    monkeypatch.setattr(history, "TURNS_A_PAGE", 1)
    last = stored(site, english)
    first = stored(site, english, before=last["earlier"])
    assert last["events"][0]["question"] == FIRST_DAY
    assert (first["events"][0]["question"], first["earlier"]) == ("what tags are there?", None)

    site.http.delete(f"{PATH}/{english}").raise_for_status()
    assert site.http.get(f"{PATH}/{english}").status_code == 404
    with site.workspace.store.connection() as database:
        assert database.execute("SELECT DISTINCT conversation FROM turns").fetchall() == [(korean,)]


def test_users_are_kept_apart_and_see_no_paths(site):
    kim, lee = site.user("kim"), site.user("lee")
    conversation, ending = converse(kim, "plot daily average Pressure")
    assert str(site.workspace.home) not in json.dumps([ending, stored(kim, conversation)])
    assert kim.http.get(ending["answer"]["artifacts"][0]["url"]).is_success
    [favourite] = kim.http.post("/api/v1/favourites", json={"question": "mine"}).json()

    table = f"{PATH}/{conversation}/turns/{ending['turn']}/tables/0"
    for method, path, body in [
        ("GET", f"{PATH}/{conversation}", None),
        ("GET", f"{PATH}/{conversation}/markdown", None),
        ("GET", table, None),
        ("PATCH", f"{PATH}/{conversation}", {"title": "x"}),
        ("DELETE", f"{PATH}/{conversation}/turns", None),
        ("DELETE", f"{PATH}/{conversation}", None),
        ("PATCH", f"/api/v1/favourites/{favourite['id']}", {"position": 0}),
        ("DELETE", f"/api/v1/favourites/{favourite['id']}", None),
    ]:
        assert lee.http.request(method, path, json=body).status_code == 404, (method, path)
        if path == table:
            assert kim.http.get(path).is_success
    assert found(lee) == lee.http.get("/api/v1/favourites").json() == []
    with follow(lee, conversation) as socket:
        assert hear(socket)["conversation"] != conversation
    assert kinds(kim, conversation) == ["accepted", "answer"]


def test_a_member_is_not_told_where_the_models_file_or_the_store_is(serve, pump_file, tmp_path):
    weights = tmp_path / "_private" / "plant.gguf"
    weights.parent.mkdir()
    weights.write_bytes(b"GGUF")
    site = serve(pump_file, model=f"local:{weights}")
    site.user("kim")
    lee = site.user("lee")
    with follow(lee) as socket:
        ready = hear(socket)
        socket.send(
            json.dumps({"type": "ask", "question": "max Pressure", "model": ready["model"]})
        )
        told = [ready, until(socket, "accepted"), until(socket, "answer", "error", "refused")]
    assert (ready["model"], told[-1]["type"]) == ("local:plant.gguf", "answer")
    weights.unlink()
    told += [converse(lee, "max Pressure")[1], stored(lee, ready["conversation"])]
    told += [lee.http.get("/api/v1/models").json()]
    assert "Cannot read the model plant.gguf" in told[3]["message"]
    (site.workspace.home / "secrets.json").write_text("damaged")
    told += [lee.http.get("/api/v1/settings/providers").json()]
    assert "secrets.json cannot be read" in told[-1]["detail"]
    assert str(tmp_path) not in json.dumps(told)
    assert str(site.workspace.home) not in json.dumps(told)


def test_a_run_keeps_its_place_until_it_ends(serve, pump_file, gate):
    site = serve(pump_file, limits=Limits(runs=1))
    with follow(site) as socket:
        conversation = hear(socket)["conversation"]
        send(socket, "ask", question=FIRST_DAY)
        until(socket, "accepted")
    with follow(site) as socket:
        assert ask(socket, FIRST_DAY)["retry_after"] == 1
        site.http.delete(f"{PATH}/{conversation}").raise_for_status()
        gate.set()
        assert "file" in ask(socket, FIRST_DAY, model=f"local:{pump_file}")["message"]
        assert len(found(site)) == 0  # nothing that was refused is stored
        assert ask(socket, FIRST_DAY, model="nonsense")["type"] == "error"
        assert figure(ask(socket, FIRST_DAY)) == 11.5


@pytest.mark.parametrize(("step", "ending"), [("begin", "refused"), ("finish", "error")])
def test_what_cannot_be_stored_is_not_acknowledged(site, monkeypatch, step, ending):
    def full(*_):
        with site.workspace.store.connection():
            raise sqlite3.OperationalError("database or disk is full")

    with follow(site.user("kim")) as socket:
        with monkeypatch.context() as patch:
            patch.setattr(History, step, full)
            told = ask(socket, FIRST_DAY)
        assert told["type"] == ending
        assert "disk" in told["message"]
        assert str(site.workspace.home) not in told["message"]
        assert figure(ask(socket, FIRST_DAY)) == 11.5


def test_a_changed_key_is_taken_up_in_mid_conversation(site, monkeypatch):
    made = []

    def planners_for(spec, desk):
        made.append(spec)
        return ScriptedModel(*["Hello."] * 9), None

    monkeypatch.setattr(models, "planners_for", planners_for)
    with follow(site) as socket:
        for key, chats in (("sk-first-0123456789", 1), (None, 1), ("sk-second-0123456789", 2)):
            if key:
                path = "/api/v1/settings/providers/openai"
                site.http.patch(path, json={"key": key}).raise_for_status()
            assert ask(socket, "hello", model="openai:m")["type"] == "answer"
            assert len(made) == chats


def test_a_database_that_does_not_answer_is_named(serve):
    site = serve()
    kim, lee = site.user("kim"), site.user("lee")
    with Socket() as deaf:  # bound, so that nothing else has the port
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://reader:hunter2@127.0.0.1:{deaf.getsockname()[1]}/plant"
        site.workspace.databases.saved.save(replace(Connection.parse(url), name="line 1"))
        [for_kim], [for_lee] = (
            one.http.get("/api/v1/tables").json()["databases"] for one in (kim, lee)
        )
    assert for_lee == {"name": "line 1", "ok": False, "problem": None}
    assert "cannot be reached" in for_kim["problem"]
    assert "hunter2" not in for_kim["problem"]


def test_favourites_keep_their_order(site):
    def questions(response):
        return "".join(one["question"] for one in response.raise_for_status().json())

    path = "/api/v1/favourites"
    for question in "abca":
        added = site.http.post(path, json={"question": question})
    a, b, c = (f"{path}/{one['id']}" for one in added.json())
    assert questions(site.http.patch(c, json={"position": 0})) == "cab"
    assert questions(site.http.patch(a, json={"position": 9})) == "cba"
    assert questions(site.http.delete(b)) == "ca"
    assert questions(site.http.post(path, json={"question": "b"})) == "cab"


def test_the_manual_names_every_event_and_field():
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \|(.*)", DOCS.read_text("utf-8")))
    for kind in (events.Ask, events.Stop, *events.Event.__subclasses__()):
        [name] = kind.model_fields["type"].annotation.__args__
        assert [f for f in kind.model_fields if f != "type" and f"`{f}`" not in rows[name]] == []


def test_the_manuals_client(site, capsys):
    example = re.search("```python\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1]
    exec(example.replace("8884", str(site.port)), {})
    assert "23.5" in capsys.readouterr().out
