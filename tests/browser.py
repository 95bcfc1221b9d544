"""Headless Chromium for tests. Import `browser` and `page` into a conftest.py to use them."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_LOCAL = ("http://127.0.0.1:", "file:", "data:", "blob:", "about:")
PATIENCE = 30_000  # milliseconds; only a failing test waits this long


# One for each module: while Playwright runs, asyncio.run cannot be used in the same thread.
@pytest.fixture(scope="module")
def browser(unavailable):
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        unavailable("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, breaks its security policy or reaches for the network."""
    context = browser.new_context(viewport={"width": 1280, "height": 860}, locale="en-US")
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda asked: asked.url.startswith(_LOCAL) or faults.append(asked.url))
    yield page
    context.close()
    assert faults == []
