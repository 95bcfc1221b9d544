"""The dashboards' routes and pages, on a real server and in a real browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.dashboards.plant import FLOW, HOSTILE, PRESSURE, between, plant

API = "/api/v1/dashboards"
TREND = {"tags": ["Pressure"], "view": "line"}


def test_a_shared_dashboard_can_be_looked_at_and_no_more(site):
    ann, bob = site.user("ann").http, site.user("bob").http
    made = ann.post(API, json={"title": "Pump", "requests": [TREND]}).json()
    board, panel = f"{API}/{made['id']}", f"{API}/{made['id']}/panels/{made['panels'][0]['id']}"

    def reads():
        return {bob.get(path).status_code for path in (board, panel, f"{board}/export")}

    assert (reads(), bob.get(API).json()) == ({404}, [])
    ann.patch(board, json={"shared": True})
    assert (reads(), [one["is_own"] for one in bob.get(API).json()]) == ({200}, [False])
    changes = [
        bob.patch(board, json={"title": "Mine"}),
        bob.post(f"{board}/panels", json={"request": TREND}),
        bob.patch(panel, json={"wide": True}),
        bob.delete(panel),
        bob.post(f"{board}/undo"),
        bob.delete(board),
    ]
    assert {response.status_code for response in changes} == {404}
    refusal = site.workspace.chat("none", owner="bob").ask("remove panel 1 from the dashboard")
    assert (refusal.outcome, "belongs to ann" in refusal.text) == ("declined", True)
    after = ann.get(board).json()
    assert (after["title"], after["panels"]) == ("Pump", made["panels"])


def test_a_panel_that_fails_does_not_tell_a_user_where_the_servers_files_are(site):
    ann, folder = site.user("ann").http, site.workspace.scratch
    made = ann.post(API, json={"title": "Pump", "requests": [TREND]}).json()
    for file in folder.rglob("*.parquet"):
        file.write_text("damaged")
    for part in (f"panels/{made['panels'][0]['id']}", "export"):
        text = ann.get(f"{API}/{made['id']}/{part}").text
        assert ("could not be read" in text, folder.name in text) == (True, False)


def test_bad_input_is_refused_with_its_cause_and_changes_nothing(site):
    http = site.http
    made = http.post(API, json={"title": "Pump", "requests": [TREND]}).json()
    board = f"{API}/{made['id']}"
    refusals = {
        "Torque": http.post(API, json={"title": "X", "requests": [TREND, {"tags": ["Torque"]}]}),
        "cannot be a panel": http.post(f"{board}/panels", json={"request": {"op": "describe"}}),
        "needs run": http.post(f"{board}/panels", json={"request": {"op": "runs"}}),
        "title": http.patch(board, json={"title": " "}),
        "refresh": http.patch(board, json={"refresh": 1}),
        "end after it starts": http.patch(board, json={"period": "2024-03-02/2024-03-01"}),
        "Reload": http.patch(board, json={"order": []}),
        "not a period": http.get(board, params={"period": "soon"}),
    }
    for cause, response in refusals.items():
        assert (response.status_code, cause in response.json()["detail"]) == (400, True), cause
    assert (http.get(board).json(), len(http.get(API).json())) == (made, 1)


def test_the_latest_changes_are_undone_one_by_one_and_sharing_is_not(site, monkeypatch):
    monkeypatch.setattr("tagtalk.store.dashboards.MOST_UNDONE", 2)
    http = site.http
    made = http.post(API, json={"title": "Pump", "requests": [TREND]}).json()
    board = f"{API}/{made['id']}"
    http.patch(board, json={"title": "Oven"})
    http.patch(board, json={"title": "Kiln"})
    site.workspace.chat("none").ask("add a histogram of Pressure to the dashboard")
    assert len(http.patch(board, json={"shared": True}).json()["panels"]) == 2

    steps = [http.post(f"{board}/undo").json() for _ in range(2)]
    assert [(one["title"], one["can_undo"]) for one in steps] == [("Kiln", True), ("Oven", False)]
    assert all(one["shared"] and one["panels"] == made["panels"] for one in steps)
    assert "no change left" in http.post(f"{board}/undo").json()["detail"]


def settled(page, panels):
    expect(page.locator(".panel[aria-busy=false]")).to_have_count(panels)


def choose(page, opener, item):
    page.get_by_role("button", name=opener).first.click()
    page.locator("[role^=menuitem]", has_text=item).click()


def confirm(page, name=None):
    dialog = page.get_by_role("dialog")
    if name:
        dialog.get_by_role("textbox").fill(name)
    dialog.locator("button.primary").click()
    expect(dialog).to_have_count(0)


def drawn(page, title):
    plot = page.get_by_role("region", name=title, exact=True).locator(".js-plotly-plot")
    return plot.evaluate("plot => ({ x: plot.data[0].x, y: plot.data[0].y })")


@pytest.fixture
def plant_site(serve):
    return serve(plant()[["time", PRESSURE, FLOW]].assign(**{HOSTILE: lambda f: f[FLOW] / 2}))


def test_zooming_editing_reloading_and_exporting(plant_site, page, tmp_path):
    site, chat = plant_site, plant_site.workspace.chat("none")
    chat.ask("dashboard with the average pressure and a histogram of flow")
    board = chat.ask("add a chart of pressure and flow on one chart").artifacts[0]["url"]
    site.http.post(f"/api/v1{board}/panels", json={"request": {"tags": [HOSTILE], "view": "line"}})
    page.goto(site.url + board)
    settled(page, 4)
    whole = drawn(page, "Pressure, Flow")
    assert (19.5 in whole["y"], None in whole["y"]) == (True, True)

    # A drag on one chart moves the other, which then has every sample.
    area = (
        page.locator(".panel", has_text="Pressure, Flow").locator(".nsewdrag").first.bounding_box()
    )
    middle = area["y"] + area["height"] / 2
    page.mouse.move(area["x"] + 0.5 * area["width"], middle)
    page.mouse.down()
    page.mouse.move(area["x"] + 0.6 * area["width"], middle, steps=3)
    page.mouse.up()
    expect(page.locator("#reset")).to_be_visible()
    settled(page, 4)
    start, end = re.findall(r"2024-\S+(?: \d\d:\d\d)?", page.locator("#facts").inner_text())
    rows = between(plant(), start, pd.Timestamp(end) + pd.Timedelta(days=int(" " not in end)))
    assert 400 < len(rows) < 800
    assert drawn(page, HOSTILE)["y"] == pytest.approx((rows[FLOW] / 2).tolist())
    expect(page.locator(".tile-value strong")).to_have_text(
        f"{rows[PRESSURE].mean():.3f}".rstrip("0")
    )
    page.go_back()
    expect(page.locator("#period")).to_have_text("All the data")

    choose(page, "Period:", "Last 7 days")
    expect(page.locator(".tile-change")).to_contain_text("▲")
    page.locator("#keep").click()
    expect(page.locator("#keep")).to_have_count(0)
    choose(page, "Distribution of Flow", "Move down")
    expect(page.locator("#charts h2").first).to_have_text("Pressure, Flow")
    choose(page, "Pressure, Flow", "Rename")
    confirm(page, "<b>Both</b>")
    choose(page, "Distribution of Flow", "Remove")
    confirm(page)
    page.locator("#more").click()
    page.get_by_role("menuitem", name="Undo").click()
    settled(page, 4)
    choose(page, "Distribution of Flow", "Remove")
    confirm(page)
    with page.expect_download() as picture:
        choose(page, "<b>Both</b>", "PNG")
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")
    choose(page, "<b>Both</b>", "query")
    expect(page.get_by_role("dialog")).to_contain_text("SELECT")

    # After a reload all of that is still so, and one panel's failure is its own.
    tile = site.http.get(f"/api/v1{board}").json()["panels"][-1]["id"]
    page.route(f"**/panels/{tile}?*", lambda route: route.abort())
    page.reload()
    settled(page, 3)
    expect(page.locator(".panel h2")).to_have_text(["Pressure", "<b>Both</b>", HOSTILE])
    expect(page.locator("#period")).to_have_text("The last 7 days")
    assert [page.locator(part).count() for part in (".panel .problem", ".js-plotly-plot")] == [1, 2]
    assert page.locator("main img, h2 b").count() == 0

    page.goto(f"{site.url}/dashboards")
    choose(page, "overview", "Rename")
    confirm(page, HOSTILE)
    with page.expect_download() as export:
        choose(page, HOSTILE, "Export")
    export.value.save_as(file := tmp_path / "export.html")
    choose(page, HOSTILE, "Delete")
    confirm(page)
    expect(page.get_by_text("No dashboards yet")).to_be_visible()

    page.goto("about:blank")
    site.stop()
    page.goto(file.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    expect(page.locator("h1, h2")).to_have_text([HOSTILE, "Pressure", "<b>Both</b>", HOSTILE])
    assert page.locator("img").count() == 0


def test_a_chart_is_pinned_from_the_chat_and_new_data_shows_by_itself(serve, pump_file, page):
    site = serve()
    site.add(site.upload("pump.csv", pump_file.read_bytes()), table="pump")
    page.goto(site.url)
    page.locator("textarea").first.fill("plot pressure")
    page.keyboard.press("Enter")
    choose(page, "Pin to a dashboard", "New dashboard")
    confirm(page, "Pump")
    page.clock.install()
    page.goto(site.url + site.http.get(API).json()[0]["url"])
    settled(page, 1)
    with page.expect_response("**/panels/**"):
        choose(page, "Automatic refresh", "30 s")
    settled(page, 1)
    more = "time,Pressure,Inlet temperature,Outlet temperature\n2024-03-03 00:00,99,60,80\n"
    site.add(site.upload("pump.csv", more + "2024-03-03 01:00,98,60,80"), table="pump")
    page.clock.fast_forward(31_000)
    expect(page.locator("#facts")).to_contain_text("2024-03-03 01:00")
    settled(page, 1)
    assert drawn(page, "Pressure")["y"][-2:] == [99, 98]
    page.locator("#language").click()
    expect(page.locator("#period")).to_have_text("전체 기간")
