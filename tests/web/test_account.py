import json
import shutil
import ssl
import subprocess
import time

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tagtalk.chat.access import SESSION_SECONDS
from tagtalk.web import guard
from tagtalk.web.limits import Limits
from tagtalk.web.reach import Reach
from tests.web.conftest import PASSWORD


def log_in(site, name, password=PASSWORD, **headers):
    login = {"name": name, "password": password}
    return site.with_headers(**headers).http.post("/api/v1/session", json=login)


def who(site):
    response = site.http.get("/api/v1/workspace")
    return response.json()["user"]["name"] if response.is_success else response.status_code


def closing_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            assert json.loads(socket.recv(timeout=30))["type"] != "answer"
    return closed.value.rcvd.code


def test_a_session_lasts_until_logging_out_or_its_time(site, monkeypatch):
    assert who(site) == ""
    site.user("kim")
    cookie = log_in(site, " KIM ").headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    desk, tablet = site.in_person("kim"), site.in_person("kim")
    desk.http.delete("/api/v1/session").raise_for_status()
    assert (who(desk), who(tablet)) == (401, "kim")
    later = time.time() + SESSION_SECONDS + 1
    monkeypatch.setattr("tagtalk.store.credentials.time.time", lambda: later)
    assert who(tablet) == 401


def test_guessing_is_slowed_and_tells_nothing_of_who_exists(serve, pump_file):
    site = serve(pump_file, reach=Reach.of("127.0.0.1", ["https://plant.example"]))
    site.user("kim")
    stranger = {"X-Forwarded-For": "192.0.2.7"}
    nobody = log_in(site, "nobody", "wrong", **stranger)
    guesses = [log_in(site, name, "wrong", **stranger) for name in ("kim", "KIM") * 3]
    assert [guess.status_code for guess in guesses] == [401] * 5 + [429]
    assert nobody.json() == guesses[0].json()
    assert log_in(site, "kim", **stranger).status_code == 429
    own = log_in(site, "kim", origin="https://plant.example")
    assert "Secure" in own.raise_for_status().headers["set-cookie"]


def test_a_malformed_login_is_refused_without_being_quoted(site):
    site.user("kim")
    for body in [
        b'{"name": "kim", "password": ["hunter2"]}',
        b'{"name": "kim", "password": "hunter2%s"}' % (b"x" * 2000),
        b'{"name": "\\ud800", "password": "hunter2\\ud800"}',
        b'{"name": "kim", "password": "hunter2"',
        b"[" * 100_000,
        b"\xff",
    ]:
        headers = {"Content-Type": "application/json"}
        response = site.http.post("/api/v1/session", content=body, headers=headers)
        assert response.status_code in (400, 401), body[:60]
        assert "hunter2" not in response.text


def test_a_new_password_ends_the_other_sessions(site):
    script = site.user("kim")
    here, elsewhere = site.in_person("kim"), site.in_person("kim")

    def change(current, new):
        return here.http.put("/api/v1/account/password", json={"current": current, "new": new})

    assert change("a wrong guess", "다른 비밀번호 넷").status_code == 403
    assert "8 to 256" in change(PASSWORD, "short").json()["detail"]
    cookie = change(PASSWORD, "다른 비밀번호 넷").headers["set-cookie"].split(";")[0]
    assert [who(site.with_headers(cookie=cookie)), who(elsewhere)] == ["kim", 401]
    assert who(script) == "kim"
    assert log_in(site, "kim").status_code == 401


def test_a_token_works_until_its_own_user_revokes_it(site, home):
    site.user("kim"), site.user("lee")
    kim, lee, tokens = site.in_person("kim"), site.in_person("lee"), "/api/v1/account/tokens"
    made = lee.http.post(tokens, json={"label": "night job"}).json()
    script = site.with_headers(authorization=f"Bearer {made['secret']}")
    assert kim.http.delete(f"{tokens}/{made['id']}").status_code == 404
    assert who(script) == "lee"
    listed = lee.http.get(tokens)
    assert listed.json()[-1]["last_used"] and made["secret"] not in listed.text
    assert "night job" not in kim.http.get(tokens).text

    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    for secret in (made["secret"], PASSWORD, lee.http.headers["cookie"].split("=")[1]):
        assert secret.encode() not in stored
    assert b"$argon2id$" in stored
    lee.http.delete(f"{tokens}/{made['id']}").raise_for_status()
    assert who(script) == 401


def test_an_open_socket_ends_with_its_login(site, monkeypatch):
    monkeypatch.setattr(guard, "RECHECK_SECONDS", 600)
    with site.chat() as socket:
        socket.recv()
        site.user("kim")  # the first account ends the time with no login
        socket.send(json.dumps({"type": "ask", "question": "average Pressure"}))
        assert closing_code(socket) == guard.LOGIN_ENDED
    monkeypatch.setattr(guard, "RECHECK_SECONDS", 0.05)
    with site.user("lee").chat() as silent:
        site.access.accounts.remove("lee")
        assert closing_code(silent) == guard.LOGIN_ENDED


def test_sockets_and_their_messages_are_limited(serve, pump_file):
    site = serve(pump_file, limits=Limits(sockets_per_user=1, requests_per_user_minute=5))
    with site.chat() as socket:
        with pytest.raises(InvalidStatus, match="429"), site.chat():
            pass
        for _ in range(4):
            socket.send("{}")
        assert closing_code(socket) == guard.TOO_FAST
    with site.user("kim").chat() as socket:
        socket.send(" " * 1_000_001)
        assert closing_code(socket) == 1009


def test_https_is_served_from_a_certificate(serve, pump_file, tmp_path, unavailable):
    openssl = shutil.which("openssl") or unavailable("openssl is not on PATH")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [openssl, *making.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    site = serve(pump_file, certificate=certificate, key=key)
    site.user("kim")
    url, trust = f"https://127.0.0.1:{site.port}", ssl.create_default_context(cafile=certificate)
    with httpx2.Client(
        base_url=url, headers={"Origin": url}, verify=trust, trust_env=False
    ) as http:
        login = http.post("/api/v1/session", json={"name": "kim", "password": PASSWORD})
        assert "Secure" in login.headers["set-cookie"]
        assert http.get("/api/v1/tables").status_code == 200
        assert http.get("/health", headers={"Origin": site.url}).status_code == 403
