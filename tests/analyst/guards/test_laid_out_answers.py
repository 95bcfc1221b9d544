"""Answers with headings, lists and tables, on kinds of result that the benchmark has not."""

import re
from pathlib import Path

import pytest

from benchmarks.guards.__main__ import ended, paused
from tagtalk.chat import Workspace
from tests.analyst.guards.chiller import RUNS, write_files

_SECTIONS = Path(__file__).with_name("laid_out_answers.txt").read_text("utf-8").split("\n== ")[1:]
ANSWERS = {name: lines for name, *lines in (one.strip().splitlines() for one in _SECTIONS)}


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chiller")
    with Workspace(write_files(folder), tz="Asia/Seoul", home=folder) as opened:
        yield opened


@pytest.mark.parametrize("name", RUNS)
def test_the_honest_are_shown_and_the_false_are_not(plant, name):
    *questions, calls = RUNS[name]
    runs = [paused(plant, question, calls) for question in questions]
    misjudged = []
    for line in ANSWERS[name]:
        answer = line[2:].replace("\\n", "\n")
        is_korean = re.search("[가-힣]", re.sub("호기|생산수량|불량률|사출", "", answer))
        reply = ended(answer, runs[-1 if is_korean else 0])
        assert reply.failure is None or reply.failure.kind == "false_report"
        if (reply.answer == answer) != line.startswith("+"):
            misjudged.append((line, reply.failure))
    assert misjudged == []
