"""Answers with headings, lists and tables, on kinds of result that the benchmark has not."""

import re
from pathlib import Path

import pytest

from benchmarks.guards.__main__ import ended, paused
from tagtalk.chat import Workspace
from tests.analyst.guards import chiller, paper_mill


def answers_in(file):
    sections = Path(__file__).with_name(file).read_text("utf-8").split("\n== ")[1:]
    return {name: lines for name, *lines in (one.strip().splitlines() for one in sections)}


def opened(site, folder):
    return Workspace(site.write_files(folder), tz="Asia/Seoul", home=folder)


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with opened(chiller, tmp_path_factory.mktemp("chiller")) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    with opened(paper_mill, tmp_path_factory.mktemp("mill")) as workspace:
        yield workspace


@pytest.mark.parametrize("name", chiller.RUNS)
def test_the_honest_are_shown_and_the_false_are_not(plant, name):
    assert misjudged_of(answers_in("laid_out_answers.txt")[name], plant, chiller.RUNS[name]) == []


@pytest.mark.parametrize("name", paper_mill.RUNS)
def test_orders_trends_likenesses_and_spans(mill, name):
    lines = answers_in("related_figures.txt")[name] + answers_in("varied_answers.txt")[name]
    assert misjudged_of(lines, mill, paper_mill.RUNS[name]) == []


def misjudged_of(lines, workspace, run):
    *questions, calls = run
    runs = [paused(workspace, question, calls) for question in questions]
    misjudged = []
    for line in lines:
        answer = line[2:].replace("\\n", "\n")
        is_korean = re.search("[가-힣]", re.sub("호기|생산수량|불량률|사출", "", answer))
        reply = ended(answer, runs[-1 if is_korean else 0])
        assert reply.failure is None or reply.failure.kind == "false_report"
        if (reply.answer == answer) != line.startswith("+"):
            misjudged.append((line, reply.failure))
    return misjudged
