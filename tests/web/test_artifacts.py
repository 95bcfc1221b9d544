import pytest
from playwright.sync_api import expect

from tagtalk.store import artifacts, pages


def chart_of(site, owner):
    answer = site.workspace.chat("none", owner=owner).ask("plot Pressure on 2024-03-01")
    return answer.artifacts[0]["id"]


def listed(site, **query):
    found = site.http.get("/api/v1/artifacts", params=query).json()["artifacts"]
    return [one["id"] for one in found]


def test_an_artifact_is_its_owners_until_it_is_shared(site):
    kim, lee = site.user("kim"), site.user("lee")
    chart = chart_of(site, "lee")
    path = f"/api/v1/artifacts/{chart}"

    def tries():  # by an administrator, who has no more right to it than anyone
        changes = kim.http.patch(path, json={"shared": True}), kim.http.delete(path)
        return [response.status_code for response in (kim.http.get(path), *changes)]

    assert (listed(kim), listed(lee), tries()) == ([], [chart], [404, 404, 404])
    lee.http.patch(path, json={"shared": True}).raise_for_status()
    assert (listed(kim), tries()) == ([chart], [200, 403, 403])
    assert listed(kim, search="PRESS", kind="chart") == [chart]
    assert listed(kim, kind="report") == listed(kim, search="%") == []
    lee.http.patch(path, json={"shared": False}).raise_for_status()
    assert tries() == [404, 404, 404]
    lee.http.delete(path).raise_for_status()
    assert (listed(lee), lee.http.get(path).status_code) == ([], 404)
    assert list((site.workspace.home / "artifacts").iterdir()) == []


def test_a_title_cannot_write_a_header(site):
    saved = site.workspace.desk().artifacts.save("report", '펌프 "1"\r\nSet-Cookie: a=b', "<p>")
    headers = site.http.get(saved.url, params={"download": True}).headers
    name = "filename*=utf-8''%ED%8E%8C%ED%94%84%201%20Set-Cookie%20a%3Db.html"
    assert headers["Content-Disposition"] == f'attachment; filename="tagtalk.html"; {name}'
    assert headers["Content-Security-Policy"].startswith("sandbox")
    assert "allow-same-origin" not in headers["Content-Security-Policy"]


def test_older_charts_take_little_room_and_still_draw(site, page, tmp_path, monkeypatch):
    monkeypatch.setattr(artifacts, "KEPT_WHOLE", 1)
    monkeypatch.setattr(artifacts, "_SLIMMED_TOGETHER", 1)
    files = site.workspace.desk().artifacts
    older = files.path(chart_of(site, ""))
    as_saved = older.read_bytes()
    newer = files.path(chart_of(site, ""))
    assert older.stat().st_size < 20_000 < 4_000_000 < newer.stat().st_size
    assert (
        pages.whole(older) == site.http.get(f"/api/v1/artifacts/{older.stem}").content == as_saved
    )
    page.goto(older.as_uri())
    expect(page.locator(".js-line")).to_be_visible()

    alone = tmp_path / "copied.html"  # it says what it lacks
    alone.write_bytes(older.read_bytes())
    other = page.context.new_page()
    other.goto(alone.as_uri())
    expect(other.locator("body")).to_contain_text("Download the whole file")


@pytest.mark.parametrize("ending", ["", "/turns"])
def test_a_conversations_charts_go_with_it(site, ending):
    kim, lee = site.user("kim"), site.user("lee")

    def ask(question, conversation=None):
        sent = {"question": question, "conversation": conversation}
        answer = lee.http.post("/api/v1/ask", json=sent).json()
        return answer["conversation"], answer["artifacts"][0]["id"]

    conversation, chart = ask("plot Pressure")
    _, shared = ask("plot Inlet temperature", conversation)
    _, report = ask("write a report on Pressure", conversation)
    _, other = ask("plot Pressure")
    lee.http.patch(f"/api/v1/artifacts/{shared}", json={"shared": True})
    address = f"/api/v1/conversations/{conversation}{ending}"
    assert (kim.http.delete(address).status_code, chart in listed(lee)) == (404, True)
    lee.http.delete(address).raise_for_status()
    files = {file.stem for file in (site.workspace.home / "artifacts").iterdir()}
    assert files == set(listed(lee)) == {shared, report, other}
