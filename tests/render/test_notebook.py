from playwright.sync_api import expect

import tagtalk
from tagtalk.render.notebook import answer_html


def test_an_answer_shows_with_no_kernel_and_no_network(page, tmp_path):
    data = tmp_path / "pump.csv"
    data.write_text("time,<b>P1</b>\n2024-03-01 00:00,1\n2024-03-01 01:00,2\n2024-03-02 00:00,7\n")
    with tagtalk.connect([data], tz="UTC", model="none") as chat:
        questions = ["plot March 2024", "daily average"]
        charted, tabled = (answer_html(chat.ask(question).to_dict()) for question in questions)

    page.set_content(charted)
    expect(page.frame_locator("iframe").locator(".js-line").first).to_be_visible()
    expect(page.locator(".chip").first).to_contain_text("<b>P1</b>")

    page.set_content(tabled)
    expect(page.locator("tbody tr").first).to_contain_text("1.5")
    page.get_by_text("SQL", exact=True).click()
    expect(page.locator("pre").first).to_contain_text("SELECT")
