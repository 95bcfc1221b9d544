"""Schedules at work: once for each due time and each crossing, and on to a webhook."""

import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tagtalk.chat import Workspace, schedule_runner, webhooks
from tagtalk.chat.schedule_runner import Runner
from tagtalk.chat.schedules import UsersSchedules
from tagtalk.domain.errors import SourceError, UsageError
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.times import DAY, MINUTE

TODAY = pd.Timestamp.now("UTC").floor("D")


class Plant:
    """Saved data that grows by the minute, and a user's schedules on it."""

    def __init__(self, workspace):
        self.workspace, self.chat = workspace, workspace.chat("none")
        self.schedules, self.end = UsersSchedules(workspace, ""), TODAY

    def log(self, step="min", **lines):
        times = pd.date_range(self.end, periods=len(next(iter(lines.values()))) + 1, freq=step)
        parts = [pd.DataFrame({"time": times[1:], "line": x, "pressure": lines[x]}) for x in lines]
        self.workspace.add(
            pd.concat(parts).astype({"pressure": float}), ImportOptions(table="pump")
        )
        self.end = times[-1]

    def confirm(self, question):
        assert self.chat.ask(question).choices == ["Yes", "No"]
        return self.chat.ask("yes")

    def server(self, now):
        runner = Runner(self.workspace)
        runner.check_in(now)
        return runner

    def check(self):
        """By a new server each time, as after a restart."""
        known = len(self.results())
        self.server(time.time_ns()).check_alerts(time.time_ns())
        return [one.text.replace("**", "") for one in self.results()[known:]]

    def results(self):
        return self.schedules.results(100)[::-1]

    @property
    def due(self):
        return pd.Timestamp(self.schedules.listed()[0].next_due).as_unit("ns").value


@pytest.fixture
def pump():
    with Workspace(tz="UTC") as workspace:
        made = Plant(workspace)
        made.log(north=[5, 9, 5, 5.5], south=[6, 5, 6, 6.5])
        yield made


@pytest.fixture
def receiver():
    """A webhook on loopback. It answers with the statuses in `answers`, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.posts.append((self.path, json.loads(body)))
            self.send_response(server.answers.pop(0) if server.answers else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/hook/s3cret"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_nothing_is_saved_without_a_yes(pump):
    proposal = pump.chat.ask("tell me when pressure passes 7")
    assert "no server is running" in proposal.text
    pump.chat.ask("no")
    pump.chat.ask("yes")
    alert = {"conditions": [{"tag": "pressure", "op": ">", "value": 7}]}
    model = ScriptedModel(Call("schedule", alert), Call("add_schedule", {}), "Done.")
    chat = pump.workspace.chat(model)
    assert chat.ask("mind that it stays sensible").outcome == "clarify"
    assert pump.schedules.listed() == []
    chat.ask("yes")
    assert [one.title for one in pump.schedules.listed()] == ["Alert when pressure > 7"]


def test_schedules_are_managed_in_the_chat(pump):
    def paused():
        return [one.is_paused for one in pump.schedules.listed()]

    for question in ("send a report every Monday at 8", "tell me when pressure passes 7"):
        pump.confirm(question)
    for question in (
        "what alerts are set up?",
        "when does my next report run?",
        "걸려 있는 알림 뭐 있어?",
    ):
        assert "2. Alert when pressure > 7" in pump.chat.ask(question).text.replace("\\", "")
    assert pump.chat.ask("pause the humidity alert").outcome == "clarify"
    pump.chat.ask("압력 알림 잠깐 멈춰줘")
    assert paused() == [False, True]
    pump.chat.ask("turn it back on")
    assert paused() == [False, False]
    pump.confirm("delete all schedules")
    assert paused() == []


def test_two_servers_write_each_due_time_once_and_make_up_for_missed_ones(pump, monkeypatch):
    monkeypatch.setattr(schedule_runner, "MOST_MADE_UP", 3)
    pump.log("D", north=range(10, 16), south=range(10, 16))
    pump.chat.ask("report on pressure for north")
    pump.confirm("send this report every day at 8")
    first = pump.due
    pump.server(first - 1).write_reports(first - 1)
    assert pump.results() == []
    now = first + 4 * DAY + MINUTE
    with ThreadPoolExecutor(2) as threads:
        list(
            threads.map(lambda runner: runner.write_reports(now), [pump.server(now) for _ in "ab"])
        )
    pump.server(now).write_reports(now)
    missed, *written = pump.results()
    assert (missed.status, missed.text[:9]) == ("missed", "2 reports")
    assert len(written) == 3
    for result in written:
        day = result.time - pd.Timedelta(days=1)
        assert f"{day:%Y-%m-%d}, line = north" in result.text
        assert f"stayed at **{9 + (day - TODAY).days}**" in result.text
    assert len(pump.workspace.desk().artifacts.listed("report")) == 1 + 3
    assert pump.due == first + 5 * DAY


def test_a_dead_servers_report_is_taken_over(pump, monkeypatch):
    pump.confirm("send me a report every Friday at 17:00")
    now = pump.due
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(schedule_runner, "write", lambda *_: exit())
        pump.server(now).write_reports(now)
    pump.server(now).write_reports(now + 1)
    assert pump.results() == [], "its server may still be at work"
    for later in (now + 2 * MINUTE, now + 4 * MINUTE):
        pump.server(later).write_reports(later)
    assert len(pump.results()) == 1


def test_an_alert_fires_once_for_each_crossing(pump):
    pump.confirm("tell me when pressure passes 7")
    assert pump.check() == [], "the past is not told"
    pump.log(north=[8.5, 5, 7, 7.5], south=[5, 5, 5, 5])
    over, lasting = pump.check()
    assert f"(north) from {TODAY:%Y-%m-%d} 00:05, reaching 8.5. It held for one" in over
    assert "00:08, reaching 7.5. It still held" in lasting
    pump.log(north=[9, 9], south=[5, 8])
    assert ["south" in text for text in pump.check()] == [True]
    assert pump.check() == []
    pump.chat.ask("pause the alert")
    pump.log(north=[5, 9, 5], south=[5, 5, 5])
    assert pump.check() == []
    pump.chat.ask("resume it")
    pump.log(north=[5, 9], south=[5, 5])
    assert len(pump.check()) == 1


def test_a_lasting_condition_is_timed_across_checks(pump):
    pump.confirm("alert me if pressure at north is below 2 for more than 3 minutes")
    pump.log(north=[1, 1, 5, 1, 1], south=[1] * 5)
    assert pump.check() == []
    pump.log(north=[1, 1, 1], south=[1] * 3)
    [told] = pump.check()
    assert "00:08" in told
    pump.workspace.add(
        pd.DataFrame({"time": [TODAY, pump.end], "x": [1, 2]}), ImportOptions(table="x")
    )
    pump.workspace.remove("pump")
    assert len(pump.check()) == 1, "that it has lost its table is told"
    assert pump.check() == []


def test_a_result_reaches_the_webhook_once_after_a_failure(pump, receiver, caplog):
    caplog.set_level("DEBUG")
    webhooks.set_webhook(pump.workspace.desk(), receiver.url)
    pump.log("D", north=[1, 2], south=[3, 4])
    answer = pump.confirm("send me a report on pressure every day at 8")
    now, receiver.answers = pump.due, [503]
    servers = [pump.server(now), pump.server(now)]
    servers[0].write_reports(now)
    for later in (0, 1, 2 * MINUTE, 30 * MINUTE):
        assert later != 1 or "503" in pump.results()[0].delivery_problem
        for server in servers:
            server.deliver(now + later)
    (_, failed), (path, sent) = receiver.posts
    assert (path, sent["kind"], sent["id"]) == ("/hook/s3cret", "report", failed["id"])
    assert sent["html"].startswith("<!doctype html>")
    assert pump.results()[0].is_delivered
    assert (
        "s3cret"
        not in f"{caplog.text} {answer.to_dict()} {webhooks.webhook(pump.workspace.desk())}"
    )


def test_a_webhook_follows_no_redirect_and_waits_only_so_long(plant, receiver, monkeypatch):
    desk, receiver.answers = plant.desk("root", is_admin=True), [307]
    webhooks.set_webhook(desk, receiver.url)
    with pytest.raises(webhooks.Undelivered, match="redirects"):
        webhooks.try_webhook(desk)
    assert [path for path, _ in receiver.posts] == ["/hook/s3cret"]
    monkeypatch.setattr(webhooks, "MOST_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        webhooks.set_webhook(desk, f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(webhooks.Undelivered, match="did not answer"):
            webhooks.try_webhook(desk)


def test_only_an_administrator_sets_an_address_and_only_a_web_one(plant, receiver):
    for url in (
        "file:///hook",
        "127.0.0.1/hook",
        "http://",
        "http://127.0.0.1:x/",
        f"{receiver.url}\r\nA: b",
    ):
        with pytest.raises(UsageError, match="must start with http"):
            webhooks.set_webhook(plant.desk(), url)
    with pytest.raises(UsageError, match="administrator"):
        webhooks.set_webhook(plant.desk("lee"), receiver.url)
    plant.chat("none").ask(f"send a report every day at 8 to {receiver.url}")
    assert [webhooks.webhook(plant.desk(name)) for name in ("", "lee")] == [None, None]


def test_a_report_waits_out_an_outage(pump, monkeypatch):
    def away(*_):
        raise SourceError("The database cannot be reached.")

    pump.confirm("send me a report every Friday at 17:00")
    now = pump.due
    server = pump.server(now)
    with monkeypatch.context() as patch:
        patch.setattr(schedule_runner, "write", away)
        for minutes in range(5):
            server.write_reports(now + minutes * MINUTE)
    assert pump.results() == []
    server.write_reports(now + 5 * MINUTE)
    assert [one.status for one in pump.results()] in (["done"], ["empty"])
