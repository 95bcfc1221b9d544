import io

import pytest

from tagtalk.chat import Workspace
from tagtalk.chat.access import Access


@pytest.fixture
def typed(run, monkeypatch):
    def typed(line, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(line + "\n"))
        return run("user", *arguments)

    return typed


@pytest.fixture
def access():
    with Workspace(tz="UTC") as workspace:
        yield Access(workspace)


def test_users_and_tokens_are_managed(run, typed, access):
    assert "an administrator" in typed("first password", "add", "Kim").out
    assert typed("short", "add", "lee").status == 2
    assert "already" in typed("other password", "add", "kim").err
    typed("other password", "add", "lee")
    assert run("user", "list").out == "kim  admin\nlee  member\n"
    typed(" spaces are kept ", "password", "lee")
    run("user", "role", "lee", "admin")
    assert access.accounts.with_password("lee", " spaces are kept ").is_admin

    secret = run("user", "token", "add", "lee", "--label", "night job").out.strip()
    assert access.credentials.holder("token", secret).name == "lee"
    token, *rest = run("user", "token", "list", "lee").out.split()
    assert rest[-2:] == ["night", "job"]
    assert run("user", "token", "revoke", "kim", token).status == 2
    assert run("user", "token", "revoke", "lee", token).status == 0
    assert access.credentials.holder("token", secret) is None
    assert "belongs to lee" in typed("", "remove", "kim").out
    assert "tagtalk user list" in run("user", "token", "add", "kim").err


def test_a_password_is_typed_twice_and_is_never_an_argument(run, access, monkeypatch):
    assert run("user", "add", "kim", "--password", "first password").status == 2
    typing = iter(["first password", "first passwrod", "first password", "first password"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(typing))
    assert "differ" in run("user", "add", "kim").err
    run("user", "add", "kim")
    assert access.accounts.with_password("kim", "first password")


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        (["--host", "0.0.0.0"], "tagtalk user add"),
        (["--host", ""], "tagtalk user add"),
        (["--host", "plant-pc"], "tagtalk user add"),
        (["--url", "https://plant.example"], "tagtalk user add"),
        (["--url", "https://plant.example/tagtalk"], "no path"),
        (["--tls-cert", "missing.pem"], "PEM files"),
        (["--tls-cert", __file__], "PEM files"),
        (["--tls-key", __file__], "--tls-cert"),
        (["--limit", "runs=none"], "NAME=N"),
    ],
)
def test_an_unsafe_server_is_refused_before_it_listens(run, monkeypatch, flags, remedy):
    monkeypatch.setattr("tagtalk.web.server.listen", lambda *_: pytest.fail("it listened"))
    refused = run("serve", *flags)
    assert refused.status == 2
    assert remedy in refused.err
