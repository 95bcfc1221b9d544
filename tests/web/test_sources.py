"""On the page, a figure opens its source."""

from playwright.sync_api import expect


def test_a_figure_opens_its_query_period_and_rows(site, page):
    page.goto(site.url)
    page.locator("textarea").fill("average Pressure on 2024-03-02")
    page.keyboard.press("Enter")
    figure, source = page.locator(".prose [data-fact]"), page.locator(".source")
    expect(figure).to_have_text("35.5")
    expect(source).to_be_hidden()
    figure.click()
    for part in ("2024-03-02 00:00:00", "Rows24", 'avg(t."Pressure")'):
        expect(source).to_contain_text(part)
    figure.press("Enter")
    expect(source).to_be_hidden()
