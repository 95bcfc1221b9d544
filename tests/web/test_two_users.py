"""Two people take turns at one browser."""

from playwright.sync_api import expect

from tests.web.conftest import PASSWORD


def log_in(page, name, password=PASSWORD):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def log_out(page, site):
    page.goto(f"{site.url}/account")
    page.get_by_role("button", name="Log out").click()
    expect(page).to_have_url(f"{site.url}/login")


def test_two_users_are_kept_apart(page, site):
    site.user("kim"), site.user("lee")
    page.goto(site.url)
    log_in(page, "kim", "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    log_in(page, "kim")
    page.locator("#question").fill("plot Pressure on 2024-03-01")
    expect(page.locator("#send")).to_be_enabled()
    page.keyboard.press("Enter")
    expect(page.locator(".js-line").first).to_be_visible()
    conversation = page.url
    page.get_by_role("link", name="Files").click()
    chart = site.url + page.locator("#files a").get_attribute("href")
    log_out(page, site)

    page.goto(conversation)
    log_in(page, "lee")
    expect(page.locator(".starters button").first).to_be_visible()
    expect(page.get_by_text("plot Pressure on 2024-03-01")).to_have_count(0)
    assert page.goto(chart).status == 404
    page.goto(f"{site.url}/artifacts")
    expect(page.get_by_text("No files yet")).to_be_visible()
    log_out(page, site)

    page.goto(f"{site.url}/artifacts")
    log_in(page, "kim")
    page.locator("#files button").click()
    page.get_by_role("menuitem", name="Share").click()
    expect(page.locator("#files .badge")).to_have_text("Shared")
    log_out(page, site)

    page.goto(chart)  # as from a mail
    log_in(page, "lee")
    expect(page.locator(".js-line").first).to_be_visible()


def test_a_token_is_made_and_revoked_and_a_link_cannot_lead_away(page, site):
    site.access.accounts.add("kim", PASSWORD)
    page.goto(f"{site.url}/login?next=//127.0.0.1:{site.port}@other.example/")
    log_in(page, "kim")
    expect(page).to_have_url(f"{site.url}/")
    page.goto(f"{site.url}/account")
    page.locator("#language").click()
    page.get_by_role("button", name="새 토큰").click()
    page.get_by_label("용도").fill("<b>야간 집계</b>")
    page.keyboard.press("Enter")
    script = site.with_headers(authorization=f"Bearer {page.locator('#secret code').inner_text()}")
    assert script.http.get("/api/v1/tables").status_code == 200
    page.get_by_role("button", name="<b>야간 집계</b> 폐기").click()
    page.get_by_role("dialog").get_by_role("button", name="폐기").click()
    expect(page.get_by_text("발급한 토큰이 없습니다.")).to_be_visible()
    assert script.http.get("/api/v1/tables").status_code == 401
