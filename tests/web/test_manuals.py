from playwright.sync_api import expect

from tests.manuals.samples import ENGLISH, IN_OTHER_WORDS

API = "/api/v1/manuals"


def test_a_users_manual_is_hidden_from_others_on_every_route(site):
    kim, lee = site.user("kim"), site.user("lee")

    def add(user, name, content=ENGLISH):
        return user.http.post(API, params={"name": name}, content=content)

    own = add(lee, "pump.md").json()["manual"]["id"]
    paths = [f"{API}/{own}", f"{API}/{own}/documents/pump.md", f"{API}/search?words=x&manual={own}"]
    assert [lee.http.get(path).status_code for path in paths] == [200] * 3
    assert [kim.http.get(path).status_code for path in paths] == [404] * 3
    assert kim.http.delete(f"{API}/{own}").status_code == 404
    question = {"question": "how do I replace the mechanical seal?"}
    assert "Drain the casing" in lee.http.post("/api/v1/ask", json=question).text
    assert "Drain the casing" not in kim.http.post("/api/v1/ask", json=question).text
    shared = add(kim, "fan.md").json()["manual"]["id"]
    assert lee.http.delete(f"{API}/{shared}").status_code == 403
    assert "Cannot add scan.pdf" in add(lee, "scan.pdf", b"no").json()["detail"]


def test_adding_asking_opening_the_citation_and_removing(page, site):
    text = ENGLISH.replace("Drain the casing", "Drain the `<img src=x>` casing")
    file = {"name": "펌프 #1 (50%).md", "mimeType": "text/markdown", "buffer": text.encode()}
    page.goto(f"{site.url}/manuals")
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("1 document · 4 sections")).to_be_visible()
    page.get_by_role("searchbox").fill("볼트 토크")
    expect(page.locator(".passage").first).to_contain_text("85 Nm")

    page.goto(f"{site.url}/?ask=How do I replace the seal?")
    expect(page.locator("textarea")).to_have_value("How do I replace the seal?")
    page.locator("textarea").press("Enter")
    expect(page.locator(".prose blockquote")).to_contain_text("Drain the <img src=x> casing")
    address = page.locator(".prose a").first.get_attribute("href")
    page.goto(site.url + address)
    expect(page.locator(".cited")).to_have_text(
        [
            "1. Close the suction valve.",
            "2. Drain the <img src=x> casing.",
            "3. Slide the mechanical seal off the shaft.",
        ]
    )

    page.goto(f"{site.url}/manuals")
    page.get_by_role("button", name="Remove 펌프").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".list li")).to_have_count(1)
    page.goto(site.url + address)
    expect(page.get_by_text("has been removed")).to_be_visible()


def test_turning_on_search_by_meaning(page, site, encoder_at_hand, own_pages):
    page.goto(f"{site.url}/manuals")
    page.get_by_role("button", name="Turn on (downloads 91 MB)").click()
    expect(page.locator("#by-meaning")).to_contain_text("as well as by words", timeout=30_000)
    file = {"name": "pump.md", "mimeType": "text/markdown", "buffer": ENGLISH.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("1 document · 4 sections")).to_be_visible()
    page.reload()
    expect(page.locator("#by-meaning")).to_contain_text("as well as by words", timeout=30_000)
    page.get_by_role("searchbox").fill(IN_OTHER_WORDS)
    expect(page.get_by_text("1 passage fits")).to_be_visible()
    expect(page.locator(".passage").first).to_contain_text("lithium grease")
