"""The question sets are well-formed and repeatable, and SQL on their files agrees with pandas."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import pytest

from benchmarks.questions.build import HALVES, build

OUTCOMES = {"answered", "clarify", "declined", "no_data"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    command = [sys.executable, "-m", "benchmarks.questions.build", folder]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    return folder


def read(folder, half):
    return [json.loads(line) for line in (folder / f"{half}.jsonl").read_text("utf-8").splitlines()]


def is_well_formed(case, folder):
    expect = case["expect"]
    outcomes = {expect["outcome"]} if isinstance(expect["outcome"], str) else set(expect["outcome"])
    checks = expect.keys() & {"numbers", "contains", "artifact"}
    return (
        list(case) == ["id", "lang", "category", "data", "tz", "turns", "expect"]
        and all((folder / file).is_file() for file in case["data"])
        and len(case["turns"]) >= (2 if case["category"] == "follow_up" else 1)
        and outcomes <= OUTCOMES
        and bool(checks) == (outcomes == {"answered"})
        and all(number["tol"] >= 0 for number in expect.get("numbers", []))
        and all(spellings and all(spellings) for spellings in expect.get("contains", []))
    )


@pytest.mark.parametrize("half", HALVES)
def test_every_case_is_well_formed(folder, half):
    # Failures name only ids, so that they do not give the unseen questions away.
    faulty = [case["id"] for case in read(folder, half) if not is_well_formed(case, folder)]
    assert faulty == []


def test_the_halves_have_the_same_mix_and_no_question_in_common(folder):
    development, unseen = (read(folder, half) for half in HALVES)
    for key in ("lang", "category"):
        ours, theirs = (Counter(case[key] for case in cases) for cases in (development, unseen))
        assert ours == theirs
    conversations = len({tuple(case["turns"]) for case in development + unseen})
    assert conversations == 2 * 170
    seen = {file for case in development for file in case["data"]}
    new_sources = len({case["data"][0] for case in unseen} - seen)
    assert new_sources >= 3


def test_a_second_build_writes_the_same_bytes(folder, tmp_path):
    for half in HALVES:
        build(tmp_path, half)
    changed = [
        f.name for f in folder.iterdir() if f.read_bytes() != (tmp_path / f.name).read_bytes()
    ]
    assert changed == []


@pytest.mark.parametrize(
    ("words", "query"),
    [
        (
            "readings were logged on 31 March",
            "SELECT count(*) FROM t WHERE tag = 'LIT-201.Level' AND time::DATE = '2024-03-31'",
        ),
        (
            "how about produce",
            "SELECT avg(air_temp_f) FROM t "
            "WHERE room = 'Produce' AND logged_at::DATE = '2023-11-05'",
        ),
        (
            "how many separate events",
            """SELECT count(*) FROM (
                SELECT air_temp_f AS now, lag(air_temp_f) OVER (ORDER BY logged_at) AS earlier
                FROM t WHERE room = 'Freezer 2'
            ) WHERE now > 0 AND earlier <= 0""",
        ),
        (
            "야간조 평균 가스유량",
            'SELECT avg("가스유량(Nm3/h)") FROM t WHERE hour(일시) >= 23 OR hour(일시) < 7',
        ),
        (
            "How many samples are we missing",
            "SELECT epoch(max(time)) - epoch(min(time)) + 1 - count(*) FROM t",
        ),
    ],
)
def test_sql_on_the_written_file_finds_the_expected_value(folder, words, query):
    (case,) = (case for case in read(folder, "development") if words in case["turns"][-1])
    with duckdb.connect() as database:
        database.execute(f"SET TimeZone = '{case['tz']}'")
        database.read_csv(str(folder / case["data"][0])).create_view("t")
        (value,) = database.execute(query).fetchone()
    assert value == pytest.approx(case["expect"]["numbers"][0]["value"])
