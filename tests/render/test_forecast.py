from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tagtalk.render import forecast
from tagtalk.wording import Voice
from tests.analysis.forecast.asking import Plant

ODD_NAME = "<b>flow</b></script>"
DRAWN = "document.getElementById('chart').data[1].y"


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    time = pd.date_range("2024-01-01", periods=240, freq="h")
    noise = np.random.default_rng(0).normal(size=(2, 240))
    frame = pd.DataFrame({"time": time, "load": time.hour + noise[0], ODD_NAME: 90 + noise[1]})
    plant = Plant(tmp_path_factory.mktemp("plant"), frame)
    return plant.ask("forecast", horizon={"count": 6, "unit": "hour"})


def show(page, tmp_path, answer, language):
    file = tmp_path / "forecast.html"
    file.write_text(
        forecast.page(answer.result.charts[0], Voice(language, ZoneInfo("UTC"))), "utf-8"
    )
    page.goto(file.as_uri())


def test_the_selectors_change_what_is_drawn(page, tmp_path, answer):
    show(page, tmp_path, answer, "en")
    table = answer.table("forecast")
    assert page.evaluate(DRAWN) == list(table[table.tag == "load"].forecast)

    page.get_by_label("Tag").select_option(label=ODD_NAME)
    assert page.evaluate(DRAWN) == list(table[table.tag == ODD_NAME].forecast)

    page.get_by_label("Model").select_option(label="naive")
    last = page.evaluate("document.getElementById('chart').data[0].y.at(-1)")
    assert page.evaluate(DRAWN) == [last] * 6
    expect(page.locator("tr[aria-current=true] td").first).to_have_text("naive")

    page.get_by_role("cell", name="drift").click()
    expect(page.get_by_label("Model")).to_have_value("drift")


def test_speaks_korean(page, tmp_path, answer):
    show(page, tmp_path, answer, "ko")
    expect(page.get_by_role("heading", name="백테스트 순위")).to_be_visible()
    expect(page.get_by_role("cell", name="계절 나이브")).to_be_visible()
