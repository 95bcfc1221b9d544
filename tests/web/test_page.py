"""The page in a real browser, against the real server and chat."""

import re
import struct
import subprocess
import sys
from importlib.resources import files

from playwright.sync_api import expect

from tagtalk.chat import MOST_QUESTION_CHARACTERS

STATIC = files("tagtalk.web") / "static"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def visit(page, site):
    page.goto(site.url)
    expect(page.locator(".starters button").first).to_be_visible()


def ask(page, question):
    """Returns the question's turn."""
    page.locator("#question").fill(question)
    expect(page.locator("#send")).to_be_enabled()
    page.keyboard.press("Enter")
    return page.locator(".turn").last


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def test_first_run_then_an_import_from_the_terminal(page, serve, pump_file):
    visit(page, serve())
    expect(page.get_by_text("Simulated demo data")).to_be_visible()
    expect(page.locator(".trend path").first).to_have_attribute("d", re.compile("^M.+L"))
    page.locator(".starters button").first.click()
    expect(page.locator(".prose.answered")).to_be_visible()

    subprocess.run(
        [sys.executable, "-m", "tagtalk", "import", "--tz", "UTC", pump_file], check=True
    )
    expect(page.locator(".table-name")).to_have_text(["pump"])
    expect(page.get_by_text("Simulated demo data")).to_be_hidden()
    expect(ask(page, "average Pressure on 2024-03-02")).to_contain_text("35.5")

    page.get_by_role("button", name="Remove table").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("Simulated demo data")).to_be_visible()


def test_a_dropped_export_gives_the_figure_and_a_chart(page, serve, sample_data):
    file = sample_data / "nab/realKnownCause/machine_temperature_system_failure.csv"
    visit(page, serve())
    page.evaluate(DROP, [file.name, file.read_text()])
    expect(page.locator("#preview tbody tr").first).to_contain_text("2013-12-02 21:15:00+00:00")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".imported")).to_contain_text("22,695 read")
    turn = ask(page, "average value on 2014-02-03")
    expect(turn.locator(".prose")).to_contain_text("76.3")
    expect(turn.locator(".js-line").first).to_be_visible()


def test_a_misread_file_is_corrected_in_the_preview(page, site):
    visit(page, site)
    rows = "01/02/2024 10:00;1,5;7\n01/02/2024 11:00;2,5;8\n"
    page.evaluate(DROP, ["tank.csv", "when;Level;Batch\n" + rows])
    expect(page.get_by_role("alert")).to_contain_text("“Date order”")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    expect(page.get_by_label("Date order")).to_be_focused()

    page.get_by_label("Date order").select_option("dmy")
    expect(page.locator("#preview tbody tr").first).to_contain_text("2024-02-01 10:00")
    page.get_by_label("Role of Batch").select_option("ignored")
    expect(page.locator("td.ignored")).to_have_count(2)
    page.get_by_label("Table name").fill("day tank")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".imported")).to_contain_text("Imported day tank")
    [table] = site.tables("day tank")
    assert [tag["name"] for tag in table["tags"]] == ["Level"]
    assert table["first"] == "2024-02-01T10:00:00+00:00"


def test_a_chart_its_trace_and_a_question_back(page, site):
    visit(page, site)
    turn = ask(page, "plot Pressure on 2024-03-01")
    for understood in ("Pressure", "2024-03-01", "UTC", "24"):
        expect(turn.get_by_role("group", name="How it was understood")).to_contain_text(understood)

    area = turn.locator(".nsewdrag").bounding_box()
    middle = area["y"] + area["height"] / 2
    page.mouse.move(area["x"] + area["width"] * 0.5, middle)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] * 0.7, middle, steps=4)
    page.mouse.up()
    expect(turn.locator(".xtick").first).to_contain_text("12:00")

    light_text = turn.locator(".xtitle").get_attribute("style")
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(turn.locator(".xtitle")).not_to_have_attribute("style", light_text)

    picture = saved(page, turn.get_by_role("button", name="Save as PNG"))
    assert picture.suggested_filename.startswith("Pressure")
    chunk, width, height = struct.unpack(">4s2I", picture.path().read_bytes()[12:24])
    assert (chunk, width) == (b"IHDR", 2000)
    assert 900 < height < 1100  # the chart, under its title

    expect(turn.locator(".answer-trace")).to_be_hidden()
    turn.get_by_role("button", name="Trace").click()
    expect(turn.locator(".answer-trace .step.ok")).to_be_visible()
    expect(turn.locator(".answer-trace")).to_contain_text("SELECT")

    with page.expect_popup() as opened:
        turn.get_by_role("link", name="Open in a new tab").click()
    expect(opened.value.locator(".js-line").first).to_be_visible()

    ask(page, "average temperature").get_by_role("button", name="Outlet temperature").click()
    expect(page.locator(".prose").last).to_contain_text("80.5")
    expect(page.locator(".choices")).to_be_hidden()  # they would answer a later question
    page.get_by_role("button", name="New chat").click()
    expect(page.locator(".turn")).to_have_count(0)
    expect(page.locator("#welcome")).to_be_visible()


def test_korean_is_complete_and_enter_during_composition_does_not_send(page, site):
    visit(page, site)
    with page.expect_response(lambda reply: reply.request.method == "PATCH"):
        page.get_by_role("button", name="한국어").click()
    page.evaluate("localStorage.clear()")  # as in another browser
    page.reload()
    expect(page.get_by_role("button", name="새 대화")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "ko")

    page.locator("#question").fill("2024년 3월 1일 Pressure 평")
    expect(page.locator("#send")).to_be_enabled()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "균", "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "균"})
    expect(page.locator(".turn")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_have_text("2024년 3월 1일 Pressure 평균")
    expect(page.locator(".prose")).to_contain_text("11.5")

    keys = "async (code) => Object.keys((await import(`/static/js/words/${code}.js`)).default)"
    known = page.evaluate(keys, "en")
    assert page.evaluate(keys, "ko") == known
    scripts = "".join(file.read_text("utf-8") for file in (STATIC / "js").glob("*.js"))
    used = re.findall(r'\b(?:say|words|labelled|titled)\("([^"]+)"', scripts)
    assert set(used) - set(known) == set()


def test_the_servers_notes_and_refusals_follow_the_pages_language(page, site):
    visit(page, site)
    page.get_by_role("button", name="한국어").click()
    page.evaluate(DROP, ["tank.csv", "time,level\n01/02/2024 00:00,1\n01/02/2024 01:00,N/A\n"])
    expect(page.locator("#import-problem")).to_contain_text("“날짜 순서” 항목을 지정하세요")
    page.get_by_label("날짜 순서").select_option("dmy")
    note = "'level'에 결측값 1개가 있습니다: 'N/A' (1)."
    expect(page.locator("#preview")).to_contain_text(note)
    page.locator("#import-confirm").click()
    expect(page.locator(".imported")).to_contain_text(note)

    refusal = site.http.get("/api/v1/conversations/gone", params={"language": "ko"}).json()
    assert refusal == {
        "detail": "해당 대화 항목이 없습니다. 삭제되었을 수 있습니다.",
        "code": "not_found",
    }


def test_names_stay_text(page, serve):
    name = "<img src=x><b>P1</b>"
    visit(page, serve())
    page.evaluate(DROP, ["odd.csv", f"time,{name}\n2024-03-01 00:00,1\n2024-03-01 01:00,2\n"])
    expect(page.locator("#preview thead")).to_contain_text(name)
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#tables")).to_contain_text(name)
    turn = ask(page, "plot 2024-03-01")
    for part in (".prose", ".understood", ".chart h3"):
        expect(turn.locator(part)).to_contain_text(name)
    expect(ask(page, name).locator(".question")).to_have_text(name)
    page.locator(".turn").last.get_by_role("button", name="Favourite").click()
    expect(page.locator("#favourites")).to_contain_text(name)
    expect(page.locator(":is(main, aside) :is(img, b)")).to_have_count(0)


def test_stop(page, waiting_site):
    visit(page, waiting_site)
    turn = ask(page, "average Pressure")
    expect(turn.locator(".spinner")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(turn).to_contain_text("Stopped.")
    expect(turn.locator(".spinner")).to_have_count(0)
    turn.get_by_role("button", name="Ask again").click()
    expect(page.locator(".spinner")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".spinner")).to_have_count(0)


def test_on_a_tablet_a_tag_is_found_in_the_drawer(page, site):
    page.set_viewport_size({"width": 768, "height": 1024})
    visit(page, site)
    expect(page.locator("#sidebar")).to_be_hidden()
    page.locator("#question").fill("average")
    page.get_by_role("button", name="Chats, data and favourites").click()
    page.get_by_role("searchbox").fill("outlet")
    expect(page.locator(".tag-name")).to_have_text(["Outlet temperature"])
    page.locator(".tag-name").click()
    expect(page.locator("#sidebar")).to_be_hidden()
    expect(page.locator("#question")).to_have_value("average Outlet temperature ")

    page.locator("#question").fill("x" * (MOST_QUESTION_CHARACTERS + 1))
    expect(page.locator("#composer-hint")).to_contain_text("Shorten it")
    expect(page.locator("#send")).to_be_disabled()
