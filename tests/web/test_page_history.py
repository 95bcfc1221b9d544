"""The page over a working day: reloads, restarts, old chats, favourites and files to take away."""

import re

from playwright.sync_api import expect

from tagtalk.agent import Call, ModelMessage, Usage
from tagtalk.agent.testing import ScriptedModel
from tagtalk.chat import models
from tagtalk.web import history
from tagtalk.web.limits import Limits
from tests.web.test_history import FIRST_DAY, converse, follow, gate, until  # noqa: F401
from tests.web.test_page import ask, saved, visit


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def chat_menu(page, item):
    page.locator("#chat-menu").click()
    return page.get_by_role("menuitem", name=item)


def test_a_reload_a_second_tab_and_a_drop_lose_nothing(page, site, gate):  # noqa: F811
    sockets = []
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url) { window.last = super(url) } }"
    )
    page.on("websocket", lambda opened: sockets.append(opened))
    visit(page, site)
    ask(page, FIRST_DAY)
    expect(page).to_have_url(re.compile(r"\?chat="))
    page.locator("#question").fill("and the maximum?")
    page.reload()
    expect(page.locator(".turn .spinner")).to_be_visible()
    expect(page.locator("#question")).to_have_value("and the maximum?")
    second = page.context.new_page()
    second.goto(page.url)
    expect(second.locator(".turn .spinner")).to_be_visible()
    gate.set()
    for tab in (page, second):
        expect(tab.locator(".prose")).to_contain_text("11.5")

    # The socket dies with the question in it, so the server never hears that one.
    before = len(sockets)
    page.evaluate("last.send = () => last.close(); null")
    page.locator("#question").press("Enter")
    for tab in (page, second):
        expect(tab.locator(".prose")).to_have_text([re.compile("11.5"), re.compile("23")])
    assert len(sockets) == before + 1


def test_history_after_a_restart(page, waiting_site, serve, pump_file):
    conversation, _ = converse(waiting_site, "plot Pressure on 2024-03-01", model="none")
    page.goto(f"{waiting_site.url}/?chat={conversation}")
    expect(page.locator(".js-line").first).to_be_visible()
    with follow(waiting_site, conversation) as socket:
        cut = ask(page, "and the maximum?")
        until(socket, "accepted")
    waiting_site.stop()
    expect(page.locator("#connection")).to_contain_text("Not connected")

    site = serve(pump_file, port=waiting_site.port)
    expect(cut).to_contain_text("stopped running before it had answered")
    page.goto(site.url)
    page.get_by_role("tab", name="Chats").click()
    page.get_by_role("link", name="plot Pressure on 2024-03-01").click()
    expect(page.locator(".js-line").first).to_be_visible()
    button(page, "Ask again").click()
    expect(page.locator(".prose").nth(1)).to_contain_text("23")
    expect(page.locator(".turn")).to_have_count(2)
    page.go_back()
    expect(page.locator("#welcome")).to_be_visible()


def test_search_edit_export_rename_clear_and_delete(page, site, monkeypatch):
    monkeypatch.setattr(history, "TURNS_A_PAGE", 2)
    converse(site, "what tags are there?")
    converse(
        site, FIRST_DAY, "2024년 3월 2일 Pressure 평균", "and the minimum?", "and the maximum?"
    )
    visit(page, site)
    page.get_by_role("searchbox", name="Search chats").fill("평균")
    expect(page.locator("#chats small")).to_have_text("2024년 3월 2일 Pressure 평균")
    page.locator("#chats a").click()
    expect(page.locator(".turn")).to_have_count(4)  # back to the one that was found

    page.locator(".turn").nth(1).get_by_role("button", name="Edit the question").click()
    expect(page.locator(".editing")).to_contain_text("The 2 questions after it will be removed")
    page.get_by_role("textbox", name="Edit the question").fill("Pressure 일별 최댓값 전체 기간")
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_have_text([FIRST_DAY, "Pressure 일별 최댓값 전체 기간"])

    table = saved(page, button(page, "Save as CSV"))
    assert table.suggested_filename == "Pressure 일별 최댓값 전체 기간.csv"
    assert "2024-03-02,47.0" in table.path().read_text("utf-8-sig")
    chat_menu(page, "Rename").click()
    page.get_by_role("textbox", name="Name").fill("펌프 점검")
    page.keyboard.press("Enter")
    expect(page).to_have_title("펌프 점검 · Tagtalk")
    assert saved(page, chat_menu(page, "Save as Markdown")).suggested_filename == "펌프 점검.md"

    chat_menu(page, "Clear chat").click()
    button(page, "Clear").click()
    expect(page.locator("#welcome")).to_be_visible()
    address = page.url
    chat_menu(page, "Delete chat").click()
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_have_count(0)  # nothing behind it takes keys
    page.get_by_role("searchbox", name="Search chats").fill("")
    expect(page.locator("#chats a")).to_have_text(["what tags are there?"])
    page.goto(address)
    expect(page.locator("#toasts")).to_contain_text("That chat was deleted")


def test_favourites_move_by_key_and_pointer_and_a_refusal_keeps_the_text(page, serve, pump_file):
    site = serve(pump_file, limits=Limits(questions_per_minute=1))
    for question in ("one", "two"):
        site.http.post("/api/v1/favourites", json={"question": question})
    visit(page, site)
    ask(page, FIRST_DAY).get_by_role("button", name="Favourite").click()
    page.get_by_role("tab", name="Data").press("ArrowRight")
    listed = page.locator("#favourites .entry")
    expect(listed).to_have_text(["one", "two", FIRST_DAY])

    page.locator(".grip").last.press("ArrowUp")
    page.keyboard.press("ArrowUp")
    expect(listed).to_have_text([FIRST_DAY, "one", "two"])
    expect(page.locator(".grip").first).to_be_focused()
    page.locator(".grip").nth(1).drag_to(page.locator(".grip").nth(2))
    expect(listed).to_have_text([FIRST_DAY, "two", "one"])
    page.reload()
    expect(listed).to_have_text([FIRST_DAY, "two", "one"])

    expect(page.locator(".prose")).to_contain_text("11.5")
    listed.nth(1).click()
    expect(page.locator("#toasts")).to_contain_text("The limit is")
    expect(page.locator("#question")).to_have_value("two")
    expect(page.locator(".turn")).to_have_count(1)


def test_a_picked_model_answers_with_a_trace_and_the_rules_follow_up(
    page, serve, pump_file, monkeypatch
):
    call = Call("analyse", {"tags": ["pressure"], "stats": ["mean"]})
    model = ScriptedModel(
        ModelMessage(calls=(call,), usage=Usage(1, input_tokens=1200, output_tokens=30)),
        "The average Pressure is 99.",
        "The average Pressure is {f1}.",
    )
    monkeypatch.setattr(
        models, "planners_for", lambda spec, _: (model if ":" in (spec or "") else None, None)
    )
    site = serve(pump_file, model=None)
    site.http.patch("/api/v1/settings/providers/ollama", json={"models": ["small"]})
    visit(page, site)
    page.locator("#model").click()
    page.get_by_role("menuitemradio", name="small").click()
    expect(page.locator("#model")).to_have_text("small")
    page.reload()
    expect(page.locator("#model")).to_have_text("small")
    turn = ask(page, "average Pressure")
    expect(turn.locator(".prose")).to_have_text("The average Pressure is 23.5.")
    turn.get_by_role("button", name="Trace").click()
    for part in ("small", "Model calls3", "1,200 in, 30 out", "Fixed", "evidence", "do not bear"):
        expect(turn.locator(".answer-trace")).to_contain_text(part)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(turn.locator(".answer-trace"), "Copy").first.click()
    expect(page.locator("#toasts")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").count("SELECT")

    page.locator("#model").press("Enter")
    expect(page.get_by_role("menuitemradio", name="small")).to_be_focused()
    page.keyboard.press("Home")
    page.keyboard.press("Enter")
    expect(page.locator("#model")).to_have_text("Built-in rules")
    expect(ask(page, "and the maximum?").locator(".prose")).to_contain_text("47")
    assert len(model.requests) == 3


def test_cards_open_and_a_chart_is_pinned(page, site):
    visit(page, site)
    card = ask(page, "make a dashboard for Pressure").locator(".artifact a")
    title = card.inner_text()
    ask(page, "plot Inlet temperature").locator("figcaption [aria-haspopup]").click()
    page.get_by_role("menuitem", name=title).click()
    expect(page.locator("#toasts")).to_contain_text(title)
    page.locator(".artifact a").first.click()
    expect(page).to_have_url(re.compile("/dashboards/"))
    expect(page.locator("main")).to_contain_text("Inlet temperature")
    page.go_back()
    expect(page.locator(".turn")).to_have_count(2)
