"""One user makes one of everything. Another, an administrator, tries every route on it."""

import pytest

from tests.web.conftest import PASSWORD
from tests.web.test_guard import routes_of

MARK = "zanzibar"  # in each of the first user's things
# One for each route that changes a thing, so that it is not refused merely as malformed.
BODIES = [
    {"title": "taken"},
    {"shared": True},
    {"position": 0},
    {"is_paused": True},
    {"request": {"tags": [MARK]}},
]
NOBODYS = ("/api/v1/settings/", "/api/v1/providers", "/api/v1/uploads", "/api/v1/models")


@pytest.fixture
def site(serve, pump_file):
    pump_file.write_text(pump_file.read_text().replace("Pressure", MARK))
    return serve(pump_file)


@pytest.fixture
def things(site):
    """The owner, and the ids of their things by the route's word for each."""
    site.user("kim"), site.user("lee")
    lee = site.in_person("lee")

    def post(path, **sent):
        return lee.http.post(f"/api/v1/{path}", **sent).raise_for_status().json()

    def get(path):
        return lee.http.get(f"/api/v1/{path}").raise_for_status().json()

    conversation = post("ask", json={"question": f"daily average {MARK}"})["conversation"]
    for question in (f"tell me when {MARK} passes 70", "yes"):
        post("ask", json={"question": question, "conversation": conversation})
    board = post("dashboards", json={"title": MARK, "requests": [{"tags": [MARK]}]})
    post(
        f"manuals?name={MARK}.md", content=f"# {MARK}\n\nBleed the pump at {MARK} before starting."
    )
    template = {"source": f"<p>{MARK}</p>"}
    lee.http.put(f"/api/v1/reports/templates/{MARK}", json=template).raise_for_status()
    return lee, {
        "conversation": conversation,
        "turn": get(f"conversations/{conversation}")["events"][0]["turn"],
        "table": 0,
        "favourite": post("favourites", json={"question": MARK})[0]["id"],
        "artifact": site.workspace.desk("lee").artifacts.save("report", MARK, MARK).id,
        "dashboards/name": board["id"],
        "panel": board["panels"][0]["id"],
        "templates/name": MARK,
        "manual": next(one["id"] for one in get("manuals") if not one["is_shared"]),
        "path": f"{MARK}.md",
        "number": get("schedules")[0]["id"],
        "token": post("account/tokens", json={"label": MARK})["id"],
    }


def addresses_of(site, ids):
    """A route for a new kind of thing fails here, until `things` makes one."""
    for route in routes_of(site):
        is_of_a_thing = "{" in route.path and not route.path.startswith(NOBODYS)
        if route.path.startswith("/api/") and is_of_a_thing:
            name = ids.get(route.path.partition("/{")[0].rpartition("/")[2] + "/name")
            yield route.method, route.path.format(**ids, name=name)


def lists_of(site):
    lists = ("conversations", "favourites", "artifacts", "dashboards", "schedules", "manuals")
    more = ("reports/templates", "account/tokens", "manuals/search?words=bleed+the+pump")
    return [site.http.get(f"/api/v1/{path}").raise_for_status().text for path in lists + more]


def test_no_route_shows_or_changes_another_users_things(site, things):
    (lee, ids), kim = things, site.in_person("kim")
    before = lists_of(lee)
    assert [text for text in before if MARK not in text] == []
    for method, address in addresses_of(site, ids):
        if method == "GET":
            assert lee.http.get(address).status_code == 200, address
        if method != "PUT":  # which makes one of the caller's own
            bodies = [None] if method in ("GET", "DELETE") else BODIES
            statuses = {kim.http.request(method, address, json=body).status_code for body in bodies}
            assert statuses - {400} == {404}, (method, address)
    assert lists_of(lee) == before
    assert [text for text in lists_of(kim) if MARK in text] == []
    asked = kim.http.post("/api/v1/ask", json={"question": "what does the manual say on bleeding?"})
    assert MARK not in asked.text

    site.access.remove_user("lee")
    site.access.accounts.add("lee", PASSWORD)  # another person
    assert [text for text in lists_of(site.in_person("lee")) if MARK in text] == []
