import re
import threading

import pytest

from tagtalk.chat import Workspace
from tagtalk.domain.errors import Stopped, UsageError
from tagtalk.web import tables, uploads
from tagtalk.web.limits import Limits
from tagtalk.web.server import listen

TANK = "time,Level\n2024-03-01 00:00,1.5\n2024-03-01 01:00,2.5\n"


def test_health(site):
    assert site.http.get("/health").json() == {"ok": True}


def test_a_busy_port_names_the_remedy(site):
    with pytest.raises(UsageError, match=r"already in use.*--port"):
        listen("127.0.0.1", site.port)


def test_many_tags_are_bounded_and_searchable(serve, tmp_path):
    file = tmp_path / "historian.csv"
    rows = [f"FT-{tag:04},2024-03-01 0{hour}:00,{tag}" for tag in range(2000) for hour in (1, 2)]
    file.write_text("\n".join(["name,time,value", *rows]))
    site = serve(file)
    [table] = site.tables()
    assert len(table["tags"]) == tables.MOST_TAGS_PER_TABLE
    assert len(table["tags"]) + table["tags_left_out"] == table["tag_count"] == 2000
    [table] = site.tables("HIST ft-1999")
    assert [tag["name"] for tag in table["tags"]] == ["FT-1999"]
    assert site.tables("boiler") == []


def test_an_upload_is_previewed_imported_and_removed(site):
    upload = site.upload("tank.csv", TANK)
    preview = site.http.post(f"{upload}/preview", json={"zone": "Asia/Seoul"}).json()
    assert preview["times"][0] == "2024-03-01T00:00:00+09:00"
    *progress, ending = site.add(upload)
    assert {event["type"] for event in progress} == {"progress"}
    assert [(report["table"], report["rows_added"]) for report in ending["reports"]] == [
        ("tank", 2)
    ]
    assert {table["name"] for table in site.tables()} == {"pump", "tank"}

    site.http.delete("/api/v1/tables", params={"name": "tank"}).raise_for_status()
    assert [table["name"] for table in site.tables()] == ["pump"]
    site.http.delete(upload).raise_for_status()
    assert site.http.post(f"{upload}/preview", json={}).status_code == 404


def test_hanging_up_stops_an_import(site, monkeypatch):
    stopped = threading.Event()

    def endless_import(workspace, path, options, progress, owner):
        with pytest.raises(Stopped):
            while not stopped.wait(0.01):
                progress(0.5)
        stopped.set()
        return []

    monkeypatch.setattr(Workspace, "add", endless_import)
    with site.http.stream("POST", f"{site.upload('tank.csv', TANK)}/import", json={}) as response:
        assert any("0.5" in line for line in response.iter_lines())
    try:
        assert stopped.wait(60)
    finally:
        stopped.set()


def test_a_file_name_is_never_a_path(site):
    for name, table in [("../../tank.csv", "tank"), ("C:\\exports\\탱크.csv", "탱크")]:
        assert site.add(site.upload(name, TANK))[-1]["reports"][0]["table"] == table


def test_a_file_that_is_no_table_is_explained(site):
    ending = site.add(site.upload("notes.txt", "Call the supplier.\n"))[-1]
    assert ending["type"] == "error"
    assert "notes.txt" in ending["message"]
    assert "tagtalk-uploads" not in ending["message"]


def test_a_wrong_option_is_named(site):
    response = site.http.post(f"{site.upload('tank.csv', TANK)}/preview", json={"decimal": ";"})
    assert response.status_code == 400
    assert response.json()["detail"].startswith("decimal:")


def test_the_upload_limit_holds_with_or_without_a_stated_length(serve):
    site, large = serve(limits=Limits(upload_megabytes=2)), TANK.encode() * 50_000
    site.upload("tank.csv", large[:2_000_000])
    for content in (large, iter([large])):
        response = site.http.post("/api/v1/uploads?name=tank.csv", content=content)
        assert response.status_code == 413
        assert re.search("2 MB.*tagtalk import", response.json()["detail"])


def test_forgotten_uploads_make_room(site):
    first, *later = [site.upload("a.csv", TANK) for _ in range(uploads.MOST_WAITING_UPLOADS + 1)]
    assert site.http.post(f"{first}/preview", json={}).status_code == 404
    assert site.http.post(f"{later[0]}/preview", json={}).status_code == 200
