"""Search by meaning, with the real model."""

import sqlite3
from contextlib import closing

import pytest

from tagtalk.chat.manuals import learn
from tagtalk.cli import main
from tagtalk.domain.errors import Stopped
from tagtalk.embedded import models
from tagtalk.embedded.encoder import shared_encoder
from tagtalk.manuals.shelf import Shelf
from tests.manuals.samples import ENGLISH, IN_OTHER_WORDS, KOREAN
from tests.manuals.test_shelf import fitting

pytestmark = pytest.mark.usefixtures("encoder_at_hand", "own_pages")


def add(shelf, folder, text, name="pump.md"):
    (folder / name).write_text(text, "utf-8")
    shelf.add(folder / name)
    return shelf


def learnt(shelf):
    learn(shelf, lambda stage, fraction: None)
    return shelf


def test_other_words_find_the_passage_and_other_subjects_find_none(home, tmp_path):
    shelf = add(add(Shelf(home), tmp_path, ENGLISH), tmp_path, KOREAN, "압축기.txt")
    assert fitting(shelf, IN_OTHER_WORDS) == []
    assert fitting(learnt(shelf), IN_OTHER_WORDS) == ["Greasing the bearings"]
    assert fitting(shelf, "how do I bake bread?") == []
    assert fitting(shelf, "E-102") == ["Alarms"]
    assert fitting(shelf, "필터 교체 주기")[0] == "1.1 필터 교체 주기"
    assert fitting(shelf, "how often is the filter replaced?")[0] == "1.1 필터 교체 주기"
    assert shelf.search("\x00\ud800 [SEP] " + "x," * 5000 + "oil")


def test_another_users_manual_is_not_found_by_its_meaning(home, tmp_path):
    kim = learnt(add(Shelf(home, "kim", is_admin=False), tmp_path, ENGLISH))
    assert fitting(kim, IN_OTHER_WORDS)
    assert {hit.manual_name for hit in Shelf(home, "lee").search(IN_OTHER_WORDS)} == {"Tagtalk"}


def test_only_what_is_new_is_read_and_what_is_removed_is_forgotten(home, tmp_path):
    notes = "".join(f"# Note {number}\nValve {number} is open.\n" for number in range(40))
    shelf = add(Shelf(home), tmp_path, notes)

    def stop_half_way(stage, fraction):
        if stage == "learn" and fraction > 0.5:
            raise Stopped

    with pytest.raises(Stopped):
        learn(shelf, stop_half_way)
    assert 0 < shelf.unlearnt() < 20
    assert add(learnt(shelf), tmp_path, notes.replace("Valve 7 is", "Valve 7 was")).unlearnt() == 1
    shelf.remove("pump")
    with closing(sqlite3.connect(home / "manuals" / "manuals.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM meanings").fetchone() == (1,)


def test_with_a_damaged_model_words_still_find(home, tmp_path, caplog):
    shelf, weights = learnt(add(Shelf(home), tmp_path, ENGLISH)), models.target_of(models.ENCODER)
    shared_encoder(weights).close()
    weights.write_bytes(b"GGUF")
    assert fitting(shelf, "how do I change the seals") == ["Replacing the seal"]
    assert "searched by words alone" in caplog.text


def test_once_turned_on_from_the_command_line_it_reads_each_manual_that_is_added(tmp_path, capsys):
    (tmp_path / "pump.md").write_text(ENGLISH, "utf-8")
    for words in (["learn"], ["add", str(tmp_path / "pump.md")], ["search", IN_OTHER_WORDS]):
        with pytest.raises(SystemExit, match="0"):
            main(["manuals", *words])
    assert "lithium grease" in capsys.readouterr().out
