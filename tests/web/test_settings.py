"""Settings, against stand-ins for the providers that listen on loopback."""

import asyncio
import json
import logging
import stat
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from playwright.sync_api import expect

from tagtalk.agent.providers import PROVIDERS
from tagtalk.chat.teaching import Teaching
from tagtalk.domain.glossary import Glossary, Limits
from tests.agent import fakes
from tests.agent.fakes import KEY, Say
from tests.sources.backends import postgresql

API = "/api/v1/settings"
_EMBEDDER = {"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]}
LISTS = {
    "anthropic": (fakes.Anthropic, "/v1/models", {"data": [{"id": "m1"}, {"id": "m2"}]}),
    "openai": (fakes.Responses, "/models", {"data": [{"id": "m2"}, {"id": "m1"}]}),
    "openai-compatible": (fakes.ChatCompletions, "/models", {"data": [{"id": "m1"}, {"id": "m2"}]}),
    "ollama": (fakes.Ollama, "/api/tags", {"models": [{"name": "m1"}, {"name": "m2"}]}),
    "gemini": (
        fakes.Gemini,
        "/v1beta/models",
        {"models": [{"name": "models/m1"}, {"name": "models/m2"}, _EMBEDDER]},
    ),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, path, models = self.server.fake, *self.server.listing
        if self.path.partition("?")[0] != path:
            self.reply(fake.error(404, "no route"))
        elif KEY not in self.headers.get(fake.key_header, ""):
            self.reply(fake.error(401, f"Incorrect API key: {self.headers.get(fake.key_header)}"))
        else:
            self.reply(httpx2.Response(200, json=models))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/hook/secret-part":
            return self.reply(httpx2.Response(200, json={}))
        request = httpx2.Request("POST", self.path, headers=dict(self.headers), content=body)
        return self.reply(asyncio.run(self.server.fake.handle(request)))

    def reply(self, response):
        self.server.heard.append(f"{self.path} {self.headers}")
        self.send_response(response.status_code)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(response.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(monkeypatch):
    for kind in PROVIDERS.values():
        for variable in (*kind.key_variables, kind.url_variable):
            monkeypatch.delenv(variable, raising=False)
    with ExitStack() as stack:

        def start(kind="ollama"):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            fake, *server.listing = LISTS[kind]
            server.fake, server.heard = fake(*[Say("Hello there.")] * 3), []
            server.url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
            return server

        yield start


def save(site, kind="ollama", **change):
    return site.http.patch(f"{API}/providers/{kind}", json=change)


def check(site, kind="ollama", **login):
    return site.http.post(f"{API}/providers/{kind}/test", json=login).json()


def ask(site, question, **more):
    return site.http.post("/api/v1/ask", json={"question": question, **more}).text


def specs(site):
    return [model["spec"] for model in site.http.get("/api/v1/models").json()["models"]]


def test_each_provider_lists_its_models_and_tells_a_bad_key(site, provider):
    for kind in LISTS:
        url = provider(kind).url
        assert check(site, kind, address=url, key=KEY)["models"] == ["m1", "m2"], kind
        refused = check(site, kind, address=url, key="wrong-key-123")
        assert (refused["state"], "wrong-key" in str(refused)) == ("key", False), kind
        assert check(site, kind, address=f"{url}/other", key=KEY)["state"] == "address", kind
    stopped = provider()
    stopped.shutdown()
    stopped.server_close()
    assert check(site, address=stopped.url)["state"] == "unreachable"
    assert check(site, "openai-compatible")["state"] == "no_address"
    assert check(site, "anthropic", address=url)["state"] == "no_key"


def test_a_saved_key_is_used_and_never_shown_or_logged(serve, pump_file, provider, home, caplog):
    caplog.set_level(logging.DEBUG, "tagtalk")
    site, server = serve(pump_file, model=None), provider()
    said = [save(site, address=server.url, key=KEY, models=["m1", "typo"]).text]
    assert specs(site) == ["none", "ollama:m1", "ollama:typo"]
    assert check(site)["missing"] == ["typo"]
    site.http.put("/api/v1/models/choice", json={"spec": "ollama:m1"}).raise_for_status()
    said += [ask(site, "hello"), site.http.get(f"{API}/providers").text]
    assert "Hello there." in said[1]
    said += [save(site, key=f"{KEY} é").text, save(site, key=[KEY]).text]
    said += [save(site, address=f"http://u:{KEY}@127.0.0.1").text]
    assert all('"detail"' in refusal for refusal in said[3:])
    assert KEY not in "".join(said) + caplog.text
    holding = [
        file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()
    ]
    assert [stat.S_IMODE(file.stat().st_mode) for file in holding] == [0o600]
    assert save(site, key="").json()["key"] == "none"


@pytest.mark.parametrize("source", ["saved", "environment"])
def test_a_key_does_not_follow_a_changed_address(site, provider, monkeypatch, source):
    old, new = provider(), provider()
    if source == "saved":
        save(site, address=old.url, key=KEY)
    else:
        monkeypatch.setenv("OLLAMA_HOST", old.url)
        monkeypatch.setenv("OLLAMA_API_KEY", KEY)
    assert (save(site).json()["key"], check(site)["state"]) == (source, "ok")
    assert check(site, address=new.url)["state"] == "key"
    assert save(site, address=new.url).json()["key"] == "stale"
    assert check(site)["state"] == "key"
    assert "the address has changed" in ask(site, "hello", model="ollama:m1")
    assert (len(new.heard), KEY in "".join(new.heard)) == (3, False)
    save(site, key=KEY)
    assert "Hello there." in ask(site, "hello", model="ollama:m1")


def test_keys_are_each_users_and_addresses_are_the_administrators(site, provider):
    kim, lee, server, other = site.user("kim"), site.user("lee"), provider("openai"), provider()
    save(kim, "openai", address=server.url, key=KEY, models=["m1"])
    assert (specs(kim), specs(lee)) == (["none", "openai:m1"], ["none"])
    assert check(lee, "openai")["state"] == "no_key"
    assert "administrator" in save(lee, "openai", address=other.url, key="k").json()["detail"]
    assert "administrator" in check(lee, "openai", address=other.url, key="k")["detail"]
    assert other.heard == []
    save(lee, "openai", address=server.url, key=KEY)
    assert specs(lee) == ["none", "openai:m1"]
    for spec in ("local:model.gguf", "local", "nobody:m"):
        assert lee.http.put("/api/v1/models/choice", json={"spec": spec}).status_code == 400


def test_what_is_taught_in_settings_is_used_in_answers(site):
    def put(kind, **entry):
        return site.http.put(f"{API}/glossary/{kind}", json=entry).status_code

    assert put("aliases", name="head", tag="pressure") == 204
    assert put("limits", tag="Pressure", upper=44.5) == 204
    assert put("shifts", name="B조", start="02:00", end="04:00") == 204
    assert put("shifts", name="tea break", start="10:00", end="11:00") == 204
    assert "**47**" in ask(site, "max head")
    assert "**3**" in ask(site, "how many samples of pressure were over the limit?")
    assert "**14.5**" in ask(site, "average pressure during shift B")  # 2, 3, 26 and 27
    assert "**22**" in ask(site, "average pressure during the tea break")  # 10 and 34
    before = site.http.get(f"{API}/glossary").json()
    refused = [
        put("aliases", name="Inlet temperature", tag="Pressure"),
        put("aliases", name="x", tag="Humidity"),
        put("limits", tag="Pressure", lower=5, upper=1),
        put("limits", tag="Pressure"),
        put("shifts", name="!", start="01:00", end="02:00"),
    ]
    assert (refused, site.http.get(f"{API}/glossary").json()) == ([400] * 5, before)
    site.http.delete(f"{API}/glossary/aliases", params={"key": "head"})
    assert site.http.get(f"{API}/glossary").json() == before | {"aliases": {}}


def test_only_an_administrator_teaches_in_the_chat(site):
    kim, lee = site.user("kim"), site.user("lee")
    assert "Noted" in ask(kim, "the upper limit for Pressure is 44.5")
    before = lee.http.get(f"{API}/glossary").json()
    for lesson, refusal in [
        ("the upper limit for Pressure is 2", "only an administrator"),
        ("forget the limit for Pressure", "only an administrator"),
        ("야간조는 22시부터 6시까지야", "관리자만"),
    ]:
        answer = json.loads(ask(lee, lesson))
        assert (answer["outcome"], refusal in answer["text"]) == ("declined", True)
    assert lee.http.get(f"{API}/glossary").json() == before
    assert "**3**" in ask(lee, "how many samples of pressure were over the limit?")


def test_a_lesson_does_not_undo_what_was_taught_while_it_was_read(site, monkeypatch):
    workspace, names = site.workspace, site.workspace.names
    ask(site, "call Pressure the head")

    def names_and_another_lesson():
        found = names()
        Teaching(workspace).set_limits("Pressure", None, 7)
        return found

    monkeypatch.setattr(workspace, "names", names_and_another_lesson)
    ask(site, "forget head")
    assert workspace.store.glossary() == Glossary(limits={"Pressure": Limits(upper=7)})


def test_a_file_is_read_on_the_clock_of_whoever_adds_it_or_of_its_table(serve, pump_file):
    kim = serve().user("kim")

    def rows_added_in(zone):
        kim.http.patch(f"{API}/preferences", json={"zone": zone})
        return kim.add(kim.upload("pump.csv", pump_file.read_bytes()))[-1]["reports"][0][
            "rows_added"
        ]

    assert rows_added_in("Asia/Seoul") == 48
    assert "**11.5**" in ask(kim, "average Pressure on 2024-03-01")
    assert rows_added_in("Europe/Berlin") == 0


def test_a_zone_and_a_webhook_are_one_users(site, provider):
    kim, lee, server = site.user("kim"), site.user("lee"), provider()
    lee.http.patch(f"{API}/preferences", json={"zone": "Asia/Seoul"})
    assert lee.http.patch(f"{API}/preferences", json={"zone": "Seoul"}).status_code == 400
    assert "2024-03-03 08:00" in ask(lee, "max pressure")
    assert "2024-03-02 23:00" in ask(kim, "max pressure")
    for name in ("kim", "lee"):
        kim.http.put(
            f"{API}/webhooks", json={"url": f"{server.url}/hook/secret-part", "user": name}
        )
    assert lee.http.get(f"{API}/webhooks").json() == [{"user": "lee", "address": f"{server.url}/…"}]
    assert b"secret-part" not in site.workspace.store.path.read_bytes()
    assert lee.http.post(f"{API}/webhooks/test", params={"user": "kim"}).status_code == 400
    assert lee.http.delete(f"{API}/webhooks", params={"user": "kim"}).status_code == 400
    assert (lee.http.post(f"{API}/webhooks/test").status_code, len(server.heard)) == (204, 1)


@pytest.fixture
def database(unavailable):
    with postgresql.serve(unavailable) as server:
        server.execute("CREATE TABLE oven (at timestamptz, heat float8, batch int)")
        server.execute("INSERT INTO oven VALUES ('2024-03-01Z', 200, 7), ('2024-03-02Z', 220, 8)")
        yield server


def test_setting_up_in_the_browser(page, serve, provider, database):
    site, server, dialog = serve(model=None), provider(), page.get_by_role("dialog")
    page.goto(f"{site.url}/settings")
    expect(page.get_by_text("What a hosted provider will see")).to_be_visible()
    page.get_by_role("button", name="Edit Ollama").click()
    dialog.get_by_label("Address").fill(server.url)
    dialog.get_by_role("button", name="Test and fetch models").click()
    expect(dialog).to_contain_text("did not accept the key")
    dialog.get_by_label("API key").fill(KEY)
    dialog.get_by_role("button", name="Test and fetch models").click()
    dialog.get_by_label("m2").check()
    dialog.get_by_label("Add models by name").fill("<b>mine</b>")
    dialog.get_by_role("button", name="Save").click()
    page.get_by_label("Model", exact=True).select_option("ollama:m2")
    expect(page.locator("#toasts")).to_contain_text("Saved")
    page.reload()
    expect(page.get_by_label("Model", exact=True)).to_have_value("ollama:m2")
    page.get_by_role("button", name="Test Ollama").click()
    expect(page.locator("#part")).to_contain_text("does not list <b>mine</b>")
    assert KEY not in page.content()

    page.get_by_role("link", name="Databases").click()
    page.get_by_role("button", name="Add a connection").click()
    dialog.get_by_label("Name").fill("Ovens")
    dialog.get_by_label("Address").fill(f"postgresql://admin@127.0.0.1:{database.port}/postgres")
    dialog.get_by_label("Password or token").fill("wrong")
    dialog.get_by_role("button", name="Test").click()
    expect(dialog).to_contain_text("refused the login")
    dialog.get_by_label("Password or token").fill(postgresql.PASSWORD)
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator("#part")).to_contain_text("rows: 2 · tags: 2")
    page.get_by_role("button", name="Ovens").last.click()
    page.get_by_role("menuitem", name="Tables and columns").click()
    dialog.get_by_label("Read batch as").select_option("ignored")
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator("#part")).to_contain_text("rows: 2 · tags: 1")
    saved = site.http.get(f"{API}/databases").json()["connections"][0]
    for zone, kept in [("Asia/Seoul", "Asia/Seoul"), (None, "Asia/Seoul"), ("", None)]:
        site.http.put(
            f"{API}/databases", json={"name": "Ovens", "url": saved["address"], "zone": zone}
        )
        assert site.http.get(f"{API}/databases").json()["connections"][0]["zone"] == kept
    assert "hunter2" not in json.dumps(site.http.get(f"{API}/databases").json()) + page.content()

    page.get_by_role("link", name="Aliases, limits and shifts").click()
    page.get_by_role("button", name="Add an alias").click()
    dialog.get_by_label("Name").fill("bake")
    dialog.get_by_label("Tag").fill("heat")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Remove bake")).to_be_visible()
    assert "**210**" in ask(site, "average bake", model="none")

    page.get_by_role("link", name="General").click()
    page.get_by_label("Language", exact=True).select_option("ko")
    expect(page.get_by_role("heading", level=1)).to_have_text("설정")
    assert site.http.get(f"{API}/preferences").json()["language"] == "ko"
