import sqlite3
from contextlib import closing
from datetime import time

import pytest

from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary, Limits
from tagtalk.store import Store

TAUGHT = Glossary({"우물": "LT-1"}, {"LT-1": Limits(upper=4.5)}, {"night": (time(22), time(6))})


def test_what_was_taught_is_there_for_the_next_process(tmp_path):
    Store(tmp_path / "store").save_glossary(TAUGHT)
    assert Store(tmp_path / "store").glossary() == TAUGHT


def test_reading_makes_no_file(tmp_path):
    assert Store(tmp_path / "store").glossary() == Glossary()
    assert not (tmp_path / "store").exists()


def test_the_first_format_opens(tmp_path):
    saved = (
        '{"aliases":{"우물":"LT-1"},"limits":{"LT-1":{"lower":null,"upper":4.5}},'
        '"shifts":{"night":["22:00:00","06:00:00"]}}'
    )
    with closing(sqlite3.connect(tmp_path / "store", isolation_level=None)) as database:
        database.execute(
            "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT"
        )
        database.execute("INSERT INTO settings VALUES ('glossary', ?)", (saved,))
        database.execute("PRAGMA user_version = 1")
    assert Store(tmp_path / "store").glossary() == TAUGHT


def test_a_newer_format_is_refused_untouched(tmp_path):
    path = tmp_path / "store"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(UsageError, match="newer Tagtalk"):
        Store(path).save_glossary(TAUGHT)
    assert path.read_bytes() == before


def test_a_damaged_file_gets_a_message(tmp_path):
    (tmp_path / "store").write_text("not a database" * 20)
    with pytest.raises(UsageError, match="TAGTALK_HOME"):
        Store(tmp_path / "store").glossary()
