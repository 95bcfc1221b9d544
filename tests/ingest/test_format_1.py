"""`format_1/` is a library as the first release wrote it. It must never be written again.

Both tables have 96 hourly rows, numbered n, from 2025-03-29 00:00 UTC. `historian` is long:
level is n and speed n / 2. `stations` is wide: flow is n % 24 at north and 100 more at 남부,
and the valve is closed where n % 4 is 0.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tagtalk
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.summaries import summary_files
from tagtalk.ingest import Library

RELEASED = Path(__file__).with_name("format_1")


@pytest.fixture
def library(home):
    return Library(shutil.copytree(RELEASED, home / "tables"))


def figures(question):
    with tagtalk.connect(tz="UTC", model="none") as chat:
        return [fact["value"] for fact in chat.ask(question).to_dict()["facts"]]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("average level", 47.5),
        ("highest speed on 2025-03-30", 23.5),
        ("average flow at 남부", 111.5),
        ("average flow at north when the valve is CLOSED", 10),
    ],
)
def test_it_answers(library, question, value):
    assert figures(question) == [pytest.approx(value)]


def test_an_append_summarises_it_and_keeps_its_format(library, monkeypatch):
    monkeypatch.setattr("tagtalk.ingest.summarising.FEWEST_VALUES", 0)
    times = pd.date_range("2025-04-02", periods=4, freq="h", tz="UTC")
    later = pd.DataFrame({"time": times, "tag": "level", "value": [96, 97, 98, 99]})
    library.add(later, ImportOptions(table="historian", roles={"tag": "name", "value": "value"}))
    assert summary_files(library.catalog().tables_by_name["historian"].files[0])
    assert figures("average level") == [49.5]
    before, after = (
        json.loads((f / "catalog.json").read_bytes()) for f in (RELEASED, library.folder)
    )
    assert (after["format"], after["tables"][0]) == (1, before["tables"][0])
