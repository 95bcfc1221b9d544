import json

import pytest


@pytest.fixture
def questions(tank_file):
    def case(question, value):
        expect = {"numbers": [{"value": value}]}
        return {"category": "peaks", "data": ["tank.csv"], "turns": [question], "expect": expect}

    file = tank_file.with_name("questions.jsonl")
    cases = [case("max level", 7), case("max flow", 31), case("max zorbidity", 1)]
    file.write_text("\n".join(map(json.dumps, cases)))
    return file


def test_misses_then_a_table(run, questions, home):
    result = run("eval", questions)
    assert "line 2, wrong: max flow" in result.out
    assert "max level" not in result.out
    assert ["peaks", "3", "1", "1", "1"] in [line.split() for line in result.out.splitlines()]
    assert "With --model none: 33.3% right" in result.out
    assert (result.status, home.exists()) == (0, False)


def test_json_with_the_data_elsewhere(run, questions, tmp_path_factory):
    moved = questions.rename(tmp_path_factory.mktemp("elsewhere") / questions.name)
    assert run("eval", moved).status == 2
    report = json.loads(run("eval", moved, "--data-folder", questions.parent, "--json").out)
    assert report["categories"] == {"peaks": {"of": 3, "right": 1, "abstained": 1, "wrong": 1}}
    assert [case["verdict"] for case in report["cases"]] == ["right", "wrong", "abstained"]
