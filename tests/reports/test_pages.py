"""In a browser: a report with no server, and the Reports and Schedules pages."""

import time

import pandas as pd
import pypdfium2
from playwright.sync_api import expect

from tagtalk.chat import schedule_threads
from tagtalk.chat.report_templates import starter_template
from tagtalk.domain.imports import ImportOptions
from tests.reports import samples
from tests.reports.samples import HOSTILE


def test_a_report_is_downloaded_and_opens_and_prints_with_no_server(serve, page, tmp_path):
    site = serve(samples.plant())
    page.goto(f"{site.url}/reports")
    expect(page.get_by_text("No reports yet")).to_be_visible()
    page.get_by_role("button", name="Add a template").click()
    for source, shown in (
        ("{{ titel }}", "'titel' is undefined"),
        (starter_template(), "is saved."),
    ):
        file = {"name": "handover.html", "mimeType": "text/html", "buffer": source.encode()}
        page.get_by_label("File", exact=True).set_input_files(file)
        page.get_by_role("button", name="Save").click()
        expect(
            page.get_by_role("alert").or_(page.get_by_role("status")).filter(has_text=shown)
        ).to_be_visible()
    expect(page.locator("#templates li")).to_contain_text("handover")

    site.workspace.chat("none").ask("report for March 2024")
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download Data report").click()
    download.value.save_as(file := tmp_path / "sent.html")
    page.goto("about:blank")
    site.stop()

    page.goto(file.as_uri())
    expect(page.locator("figure svg")).to_have_count(3)
    expect(page.locator("figcaption").last).to_have_text(HOSTILE)
    expect(page.get_by_role("cell", name=HOSTILE).first).to_be_visible()
    assert page.locator("img").count() == 0
    assert file.stat().st_size < 150_000
    printed = pypdfium2.PdfDocument(page.pdf(format="A4"))
    assert "Findings" in printed[0].get_textpage().get_text_bounded()
    assert len(printed) <= 5


def test_a_running_server_raises_an_alert_that_the_page_shows(serve, page, monkeypatch):
    monkeypatch.setattr(schedule_threads, "ALERT_SECONDS", 0.2)
    site = serve()

    def log(start, values):
        times = pd.date_range(start, periods=len(values), freq="min", tz="UTC")
        site.workspace.add(
            pd.DataFrame({"time": times, HOSTILE: values}), ImportOptions(table="pump")
        )

    log("2024-01-01", [1.5, 2.5, 1.5])
    chat = site.workspace.chat("none")
    assert chat.ask("tell me when it passes 7").choices == ["Yes", "No"]
    chat.ask("yes")
    log("2024-01-02", [1.5, 8.5, 1.5])
    deadline = time.monotonic() + 30
    while not site.http.get("/api/v1/schedules/unseen").json()["count"]:
        assert time.monotonic() < deadline
        time.sleep(0.1)

    page.goto(f"{site.url}/schedules")
    expect(page.locator("#results .result")).to_contain_text(f"{HOSTILE} > 7 from 2024-01-02 00:01")
    expect(page.locator("#results .badge")).to_have_text("New")
    assert page.locator("main img").count() == 0
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    assert site.http.get("/api/v1/schedules/unseen").json() == {"count": 0}
    page.reload()
    expect(page.locator("#schedules .badge")).to_have_text("Paused")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing is scheduled")).to_be_visible()


def test_users_do_not_see_one_anothers_schedules_or_templates(serve):
    site = serve(samples.plant())
    kim, lee = site.user("kim").http, site.user("lee").http
    chat = site.workspace.chat("none", owner="kim")
    chat.ask("send me a report every Monday at 8")
    chat.ask("yes")
    assert kim.put("/api/v1/reports/templates/mine", json={"source": "x"}).status_code == 204
    [own] = kim.get("/api/v1/schedules").json()
    assert not own["is_waiting"]
    assert lee.get("/api/v1/schedules").json() == lee.get("/api/v1/reports/templates").json() == []
    path = f"/api/v1/schedules/{own['id']}"
    refused = [lee.delete(path), lee.patch(path, json={"is_paused": True})]
    refused += [lee.request(x, "/api/v1/reports/templates/mine") for x in ("GET", "DELETE")]
    assert [answer.status_code for answer in refused] == [404] * 4
    assert kim.get("/api/v1/schedules").json() == [own]
