import json
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import httpx2
import pytest
from argon2 import PasswordHasher
from fastapi import FastAPI
from websockets.sync.client import connect

from tagtalk.chat import Workspace
from tagtalk.chat.access import Access
from tagtalk.web.limits import Limits
from tagtalk.web.server import Serving, listen, server_for, url_of
from tests.browser import browser, page  # noqa: F401

PASSWORD = "four plain words here"


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """A password's hash is slow on purpose. tests/cli/test_user.py uses the real strength."""
    monkeypatch.setattr("tagtalk.store.passwords._hasher", lambda: PasswordHasher(1, 8, 1))


@dataclass
class Site:
    """A real server on a free port."""

    url: str
    http: httpx2.Client
    stop: Callable[[], None]
    workspace: Workspace
    app: FastAPI
    closing: ExitStack

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def chat(self, conversation="", **options):
        address = f"ws://127.0.0.1:{self.port}/api/v1/chat?conversation={conversation}"
        login = {k: v for k, v in self.http.headers.items() if k in ("authorization", "cookie")}
        options.setdefault("additional_headers", login)
        return connect(address, proxy=None, max_size=None, **options)

    @property
    def access(self):
        return Access(self.workspace)

    def with_headers(self, **headers):
        http = httpx2.Client(base_url=self.url, headers=headers, trust_env=False, verify=False)
        http.timeout = 60
        return replace(self, http=self.closing.enter_context(http))

    def user(self, name, is_admin=False):
        """The site as this user's API token sees it. The first user is an administrator."""
        if name not in [user.name for user in self.access.accounts.users()]:
            self.access.accounts.add(name, PASSWORD, is_admin)
        _, secret = self.access.credentials.add_token(name, "test")
        return self.with_headers(authorization=f"Bearer {secret}")

    def in_person(self, name, password=PASSWORD):
        """The site as this user's browser sees it after a login."""
        login = self.with_headers().http.post(
            "/api/v1/session", json={"name": name, "password": password}
        )
        return self.with_headers(
            cookie=login.raise_for_status().headers["set-cookie"].split(";")[0]
        )

    def upload(self, name, content):
        """The path of the new upload."""
        response = self.http.post("/api/v1/uploads", params={"name": name}, content=content)
        return f"/api/v1/uploads/{response.raise_for_status().json()['id']}"

    def add(self, upload, **options):
        """The events of an import."""
        lines = self.http.post(f"{upload}/import", json=options).text.splitlines()
        return [json.loads(line) for line in lines]

    def tables(self, search=""):
        return self.http.get("/api/v1/tables", params={"search": search}).json()["tables"]


@contextmanager
def _running(server, listener):
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture
def serve():
    with ExitStack() as all_sites:

        def start(*data, model="none", port=0, **serving):
            stack = all_sites.enter_context(ExitStack())
            listener = stack.enter_context(listen("127.0.0.1", port))
            url = url_of(listener)
            workspace = stack.enter_context(Workspace(data, tz="UTC"))
            server = stack.enter_context(server_for(workspace, model, Serving(**serving)))
            stack.enter_context(_running(server, listener))
            http = stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=60))
            return Site(url, http, stack.close, workspace, server.config.app, stack)

        yield start


@pytest.fixture
def pump_file(tmp_path):
    """Two days, hourly. Pressure averages 11.5 on the first and 35.5 on the second."""
    rows = [
        f"2024-03-{1 + hour // 24:02} {hour % 24:02}:00,{hour},{60 + hour % 2},{80 + hour % 2}"
        for hour in range(48)
    ]
    file = tmp_path / "pump.csv"
    file.write_text("\n".join(["time,Pressure,Inlet temperature,Outlet temperature", *rows]))
    return file


@pytest.fixture
def site(serve, pump_file):
    return serve(pump_file)


@pytest.fixture
def waiting_site(serve, pump_file, monkeypatch, request):
    """Its model accepts a question and never answers. Its parameter, if any, is its limits."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        yield serve(
            pump_file, model="openai-compatible:silent", limits=getattr(request, "param", Limits())
        )
