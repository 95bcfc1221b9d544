"""The download button. tests/embedded and tests/cli test what it sets going."""

import threading

from playwright.sync_api import expect

from tagtalk.chat import models
from tagtalk.domain.errors import TagtalkError
from tagtalk.embedded.models import target_of
from tests.web.test_page import ask, visit


def test_download_pause_failure_and_success_while_the_chat_works(
    page, serve, pump_file, monkeypatch
):
    may_end, failures = threading.Event(), [TagtalkError("Cannot download it (HTTP 503).")]

    def download(progress):
        while not may_end.wait(0.02):
            progress("download", 0.5)
        if failures:
            raise failures.pop()
        weights = target_of(models.DEFAULT_LOCAL_MODEL)
        weights.parent.mkdir(parents=True)
        weights.touch()

    monkeypatch.setattr(models, "download", download)
    visit(page, serve(pump_file, model=None))
    card = page.locator("#local-model")
    start = card.get_by_role("button", name="Download (6.2 GB)")
    start.click()
    expect(card).to_contain_text("Downloading: 3.1 of 6.2 GB")
    expect(ask(page, "max pressure")).to_contain_text("47")

    page.reload()
    card.get_by_role("button", name="Pause").click()
    expect(start).to_be_visible()
    may_end.set()
    start.click()
    expect(card).to_contain_text("HTTP 503")
    start.click()
    expect(card).to_contain_text("The local model is ready.")
    expect(page.locator("#model")).to_have_text("Rules and local model")


def test_it_is_not_the_default_once_another_is_chosen(site):
    state = site.http.get("/api/v1/local-model").json()
    assert (state["stage"], state["is_default"]) == ("absent", False)
