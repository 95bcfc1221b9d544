"""What holds for every route. They are found by walking the application, so none is missed."""

import http.client
import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts
from starlette.routing import Mount
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tagtalk.web.limits import MOST_BODY_BYTES, Limits
from tagtalk.web.reach import Reach

WHO_MAY_CALL = {
    (method, path): who
    for line in Path(__file__).with_name("who_may_call.txt").read_text().splitlines()
    if line and not line.startswith("#")
    for who, method, path in [line.split()]
}


@dataclass
class Route:
    method: str
    path: str
    needs: set[str]  # the names of its dependencies
    most_bytes: int

    @property
    def who(self):
        return WHO_MAY_CALL.get((self.method, self.path), "user")

    @property
    def example(self):
        return re.sub(r"\{.*?\}", "0", self.path)


def routes_of(site):
    def needs(dependant):
        found = dependant.dependencies if dependant else []
        return {name for one in found for name in (one.call.__name__, *needs(one))}

    return [
        Route(
            method,
            route.path_format,
            needs(getattr(route, "dependant", None)),
            getattr(route, "max_body_size", None) or MOST_BODY_BYTES,
        )
        for route in iter_route_contexts(site.app.routes)
        if not isinstance(route.original_route, Mount)
        for method in sorted(set(route.methods or ["SOCKET"]) - {"HEAD"})
    ]


def refusal_of(site, route, **headers):
    """The status and the code. Every refusal has the security headers, and says why."""
    if route.method == "SOCKET":
        sent = {k: v for k, v in site.http.headers.items() if k in ("authorization", "cookie")}
        sent |= headers
        address = f"ws://{sent.pop('host', f'127.0.0.1:{site.port}')}{route.example}"
        line = http.client.HTTPConnection("127.0.0.1", site.port)
        line.connect()
        with (
            pytest.raises(InvalidStatus) as refused,
            connect(address, sock=line.sock, additional_headers=sent, proxy=None),
        ):
            pass
        response = refused.value.response
        body = json.loads(response.body)
    else:
        response = site.http.request(route.method, route.example, headers=headers)
        body = response.json()
    assert_has_the_headers(response)
    assert set(body) == {"detail", "code"}, route
    return response.status_code, body["code"]


def assert_has_the_headers(response):
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert response.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert response.headers["X-Request-Id"]


def test_each_route_has_the_rights_that_are_listed_for_it(site):
    def asked_of(route):
        if route.who == "anyone":
            return "anyone"
        rights = {"_administrator": "admin", "_in_person": "in-person"}
        return next((rights[name] for name in rights if name in route.needs), "user")

    routes = routes_of(site)
    assert {(route.method, route.path): asked_of(route) for route in routes} == WHO_MAY_CALL
    kim, lee = site.user("kim"), site.user("lee")
    for route in routes:
        if route.who in ("admin", "in-person"):
            assert refusal_of(lee if route.who == "admin" else kim, route) == (403, "forbidden")


def test_every_route_asks_for_a_login_once_there_are_accounts(site):
    site.app.get("/added-later")(lambda: "secret")
    token = site.user("kim").http.headers["authorization"].split()[1]
    session = site.in_person("kim").http.headers["cookie"].split("=")[1]
    for route in routes_of(site):
        for headers in [
            {},
            {"authorization": f"Bearer {token}x"},
            {"authorization": f"Bearer {session}"},
            {"cookie": f"tagtalk_session={token}"},
        ]:
            if route.who != "anyone":
                assert refusal_of(site, route, **headers) == (401, "unauthorized"), route
    assert site.http.get("/health").json() == {"ok": True}
    assert site.http.head("/health").status_code == 200
    assert site.http.get("/static/css/base.css").status_code == 200
    assert site.http.get("/static/%2e%2e/app.py").status_code == 404
    visit = site.http.get("/artifacts?kind=chart", headers={"accept": "text/html"})
    assert visit.headers["location"] == "/login?next=/artifacts%3Fkind%3Dchart"


@pytest.mark.parametrize("has_accounts", [False, True])
def test_every_route_refuses_a_foreign_host_or_origin(site, has_accounts):
    if has_accounts:
        site = site.user("kim").in_person("kim")
    for route in [*routes_of(site), Route("GET", "/static/icon.svg", set(), 0)]:
        for headers in ({"host": f"other.example:{site.port}"}, {"origin": "http://other.example"}):
            assert refusal_of(site, route, **headers) == (403, "forbidden"), route


def test_every_route_refuses_a_large_body_before_it_is_sent(site):
    for route in routes_of(site):
        if route.method != "SOCKET":
            line = http.client.HTTPConnection("127.0.0.1", site.port, timeout=30)
            length = {"Content-Length": str(route.most_bytes + 1)}
            line.request(route.method, route.example, headers=length)
            response = line.getresponse()
            assert response.status == 413, route
            assert re.search(r"larger than [\d.]+ [MG]B", json.load(response)["detail"])
            line.close()
    unstated = site.http.post("/api/v1/session", content=iter([b" " * MOST_BODY_BYTES, b"{}"]))
    assert (unstated.status_code, unstated.json()["code"]) == (413, "too_large")


def test_every_route_is_held_to_the_users_rate(serve, pump_file):
    site = serve(pump_file, limits=Limits(requests_per_user_minute=1))
    kim, lee = site.user("kim"), site.user("lee")
    kim.http.get("/api/v1/workspace").raise_for_status()
    for route in routes_of(site):
        if route.who != "anyone":
            assert refusal_of(kim, route) == (429, "too_many"), route
    assert 0 < int(kim.http.get("/").headers["Retry-After"]) <= 60
    lee.http.get("/api/v1/workspace").raise_for_status()


def test_requests_with_no_login_are_limited_and_lock_out_nobody_who_is_in(serve, pump_file):
    site = serve(pump_file, limits=Limits(strangers_per_address_minute=3))
    kim, wrong = site.user("kim"), site.with_headers(authorization="Bearer wrong")
    login = {"name": "kim", "password": "not the password"}

    def statuses():
        asked = (
            site.http.get("/"),
            wrong.http.get("/"),
            site.http.post("/api/v1/session", json=login),
        )
        return [one.status_code for one in (*asked, kim.http.get("/"), site.http.get("/health"))]

    kim.http.get("/").raise_for_status()
    assert statuses() == [401, 401, 401, 200, 200]
    assert statuses() == [429, 429, 429, 200, 200]


def test_every_page_has_the_policy_and_no_script_of_its_own(site):
    kim = site.user("kim")
    pages = [r for r in routes_of(site) if r.method == "GET" and not r.path.startswith("/api/")]
    for page in pages:
        response = kim.http.get(page.example)
        assert_has_the_headers(response)
        assert response.headers["Cache-Control"] == "no-store"
        assert not re.search(r"<script(?![^>]* src=\"/static/)|\son\w+=|//\w", response.text), page


def test_a_crash_tells_nothing_of_its_cause(site):
    @site.app.get("/crash")
    def crash():
        raise RuntimeError("the password is hunter2")

    response = site.http.get("/crash")
    assert_has_the_headers(response)
    assert (response.status_code, response.json()["code"]) == (500, "internal")
    assert "hunter2" not in response.text


@pytest.mark.parametrize(
    ("reach", "welcome", "foreign"),
    [
        (
            Reach(),
            [("localhost:9", "http://localhost:9"), ("[::1]:9000", None), ("127.0.0.2", None)],
            [
                *[(host, None) for host in ("localhost.other.example", "[", "192.0.2.7:9")],
                *[(host, None) for host in ("other.example@localhost", "localhost:9/x", "")],
                *[("localhost:9", origin) for origin in ("null", "http://localhost:10", "")],
            ],
        ),
        (
            Reach("0.0.0.0"),  # as the application is told; the test listens on loopback
            [("192.0.2.7:9", "http://192.0.2.7:9"), ("localhost:9", None)],
            [("other.example:9", None), ("192.0.2.7:9", "http://192.0.2.8:9")],
        ),
        (
            Reach.of("127.0.0.1", ["https://Plant.example:443/"]),
            [(host, "https://plant.example") for host in ("plant.example", "127.0.0.1:9")],
            [("other.example", None), ("plant.example", "https://plant.example.other.example")],
        ),
    ],
    ids=["loopback", "network", "proxy"],
)
def test_which_names_are_the_servers_own(serve, pump_file, reach, welcome, foreign):
    site = serve(pump_file, reach=reach)
    for cases, status in ((welcome, 200), (foreign, 403)):
        for host, origin in cases:
            headers = {"Host": host} | ({} if origin is None else {"Origin": origin})
            assert site.http.get("/health", headers=headers).status_code == status, headers
    # With no account left, a server that others can reach does not fall open.
    assert site.http.get("/api/v1/tables").status_code == (401 if reach.is_shared else 200)


def test_a_proxy_is_not_served_without_accounts(site):
    response = site.http.get("/api/v1/tables", headers={"X-Forwarded-For": "192.0.2.7"})
    assert response.status_code == 403
    assert "tagtalk user add" in response.json()["detail"]
