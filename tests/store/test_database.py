import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import time
from pathlib import Path

import pytest

from tagtalk.chat import Workspace
from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary, Limits
from tagtalk.store import Store
from tagtalk.store.database import migrations

TAUGHT = Glossary({"우물": "LT-1"}, {"LT-1": Limits(upper=4.5)}, {"night": (time(22), time(6))})


def test_what_was_taught_is_there_for_the_next_process(tmp_path):
    Store(tmp_path / "store").save_glossary(TAUGHT)
    assert Store(tmp_path / "store").glossary() == TAUGHT


def test_reading_makes_no_file(tmp_path):
    assert Store(tmp_path / "store").glossary() == Glossary()
    assert not (tmp_path / "store").exists()


def test_a_home_of_the_first_release_opens_with_everything(home):
    shutil.copytree(Path(__file__).with_name("first_release"), home)  # as that program wrote it
    with Workspace(tz="UTC") as workspace:
        assert workspace.store.glossary() == TAUGHT
        assert workspace.store.setting("model") == "none"
        assert workspace.chat().ask("average 우물").facts[0]["value"] == 2.0
        assert workspace.store.path.stat().st_mode & 0o777 == 0o600


def test_a_migration_that_fails_leaves_the_older_format_whole(tmp_path, monkeypatch):
    path = Path(shutil.copy(Path(__file__).with_name("first_release") / "tagtalk.sqlite", tmp_path))
    before, broken = path.read_bytes(), (*migrations(), "SELECT * FROM nothing_of_the_kind;")
    monkeypatch.setattr("tagtalk.store.database.migrations", lambda: broken)
    with pytest.raises(UsageError):
        Store(path).glossary()
    assert path.read_bytes() == before


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_newer_format_is_refused_untouched(tmp_path, journal):
    """Its program was killed, and left a journal that opening the file would fold into it."""
    running, left = tmp_path / "running", tmp_path / "left"
    running.mkdir()
    with closing(sqlite3.connect(running / "store", isolation_level=None)) as database:
        database.executescript(
            f"PRAGMA user_version = 999; PRAGMA journal_mode = {journal}; PRAGMA cache_size = 1; "
            "CREATE TABLE later (value); BEGIN; INSERT INTO later VALUES (zeroblob(100000))"
        )
        shutil.copytree(running, left)

    def files():
        return {file: (file.read_bytes(), file.stat().st_mode) for file in left.iterdir()}

    before = files()
    with pytest.raises(UsageError, match="newer Tagtalk"):
        Store(left / "store").save_glossary(TAUGHT)
    assert len(before) > 1 and files() == before


def test_a_new_file_is_private_and_threads_may_race_to_make_it(tmp_path):
    def save(number):
        Store(tmp_path / "store").save_setting(str(number), "saved")

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(save, range(8)))
    assert {Store(tmp_path / "store").setting(str(number)) for number in range(8)} == {"saved"}
    assert (tmp_path / "store").stat().st_mode & 0o777 == 0o600


def test_a_transaction_that_runs_out_of_room_saves_none_of_itself(tmp_path):
    store = Store(tmp_path / "store")
    store.save_setting("model", "none")
    with pytest.raises(UsageError, match="is full"), store.transaction() as database:
        database.execute("PRAGMA max_page_count = 1")  # so, no more than it has
        database.execute("UPDATE settings SET value = 'local'")
        database.execute("INSERT INTO settings VALUES ('', 'large', hex(zeroblob(100000)))")
    assert (store.setting("model"), store.setting("large")) == ("none", None)


def test_a_damaged_file_gets_a_message(tmp_path):
    (tmp_path / "store").write_text("not a database" * 20)
    with pytest.raises(UsageError, match="TAGTALK_HOME"):
        Store(tmp_path / "store").glossary()
