import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.domain.errors import UnreadableFile, UsageError
from tagtalk.domain.manuals import NoSuchManual
from tagtalk.manuals.shelf import Shelf
from tests.manuals.samples import ENGLISH, KOREAN


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    for name, text in (("pump.md", ENGLISH), ("압축기.txt", KOREAN)):
        (folder / name).write_text(text, "utf-8")
        Shelf(folder).add(folder / name)
    return Shelf(folder)


def fitting(shelf, question):
    return [hit.headings[-1] for hit in shelf.search(question) if hit.fits]


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("How often should a bearing be lubricated?", "Greasing the bearings"),
        ("how do I change the seals", "Replacing the seal"),
        ("E102", "Alarms"),
        ("what does e 102 mean", "Alarms"),
        ("필터는 언제 교체해야 하나요?", "1.1 필터 교체 주기"),
        ("필터교체주기가 어떻게 돼", "1.1 필터 교체 주기"),
        ("윤활유 보충", "1.2 윤활유보충"),
        ("유면계눈금은 뭐야", "1.2 윤활유보충"),
        ("축이 걸림", "1.3 정렬"),
        ("플랜지 볼트 토크는?", "Ratings"),
        ("메카니컬 씰 교체 방법", "Replacing the seal"),
        ("when to replace the suction filter", "1.1 필터 교체 주기"),
        ("What is a rollup?", "Rollup"),
        ("what is RMS?", "RMS"),
        ("롤업이 뭐야?", "롤업"),
    ],
)
def test_a_question_finds_its_section(shelf, question, heading):
    assert fitting(shelf, question)[:1] == [heading]


@pytest.mark.parametrize(
    "question",
    ["How do I bake bread?", "E103", "what is it", "", "김치 담그는 법", "seal hunting season"],
)
def test_nothing_fits_another_subject(shelf, question):
    assert fitting(shelf, question) == []


@settings(max_examples=40)
@given(st.text(st.sampled_from('"*()^:-+_ aE1필터을하ᄀ漢\0İ²') | st.characters(), max_size=30))
def test_no_question_is_search_syntax(shelf, question):
    assert all(hit.blocks for hit in shelf.search(question))


def test_rows_from_a_long_table_come_with_its_header(tmp_path, own_pages):
    rows = "".join(f"| F{n:03} | Fault number {n} of the drive |\n" for n in range(200))
    (tmp_path / "drive.md").write_text(f"| Code | Meaning |\n|---|---|\n{rows}")
    Shelf(tmp_path).add(tmp_path / "drive.md")
    lines = Shelf(tmp_path).search("F150")[0].text.splitlines()
    assert lines[0] == "Code | Meaning"
    assert "F150 | Fault number 150 of the drive" in lines
    assert len(lines) < 40


def test_a_users_manual_is_theirs_and_an_administrators_is_everyones(tmp_path, own_pages):
    (tmp_path / "pump.md").write_text(ENGLISH, "utf-8")
    admin, lee, park = (
        Shelf(tmp_path, "kim"),
        Shelf(tmp_path, "lee", False),
        Shelf(tmp_path, "park", False),
    )
    own = lee.add(tmp_path / "pump.md").manual
    for other in (admin, park):
        assert other.search("seal") == []
        for attempt in (other.remove, other.contents):
            with pytest.raises(NoSuchManual):
                attempt(own.id)
    shared = admin.add(tmp_path / "pump.md").manual
    assert {hit.manual for hit in park.search("seal")} == {shared.id}
    with pytest.raises(UsageError, match="administrator"):
        park.remove(shared.id)
    lee.remove_own()
    assert [manual.id for manual in lee.manuals()] == [shared.id, "tagtalk"]


def test_a_new_version_replaces_the_old_and_a_bad_one_does_not(tmp_path, own_pages):
    shelf, file = Shelf(tmp_path), tmp_path / "fan.md"
    file.write_text("# Belt\nTension it weekly.")
    first = shelf.add(file)
    file.write_text("# Belt\nTension it monthly.")
    second = shelf.add(file)
    file.write_text("")
    with pytest.raises(UnreadableFile):
        shelf.add(file)
    assert (second.is_replacement, second.manual.id) == (True, first.manual.id)
    assert [hit.text for hit in shelf.search("belt")] == ["Tension it monthly."]


def test_the_own_manual_follows_its_pages_and_cannot_be_removed(tmp_path, own_pages):
    shelf = Shelf(tmp_path)
    assert fitting(shelf, "widget") == ["Widgets"]
    (own_pages / "a.md").write_text("# Gadgets\nA gadget hums.")
    assert (fitting(shelf, "widget"), fitting(shelf, "gadget")) == ([], ["Gadgets"])
    with pytest.raises(UsageError, match="cannot be removed"):
        shelf.remove("Tagtalk")


def test_a_newer_format_is_refused_untouched(tmp_path, own_pages):
    shelf, file = Shelf(tmp_path), tmp_path / "manuals" / "manuals.sqlite"
    shelf.manuals()
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    for attempt in (shelf.manuals, lambda: shelf.add(own_pages, "more")):
        with pytest.raises(UsageError, match="newer Tagtalk"):
            attempt()
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])
