import json

import pytest

import tagtalk
from tagtalk.chat.evaluation import Expectation, evaluate, read_cases, tally_by_category
from tagtalk.domain.errors import UsageError

MAX = {"data": ["tank.csv"], "turns": ["max level"], "expect": {"numbers": [{"value": 7}]}}


@pytest.fixture
def write(tmp_path):
    rows = ["time,Level,Flow", "2024-03-01 00:00,1,10", "2024-03-01 01:00,7,30"]
    (tmp_path / "tank.csv").write_text("\n".join(rows))

    def write(*lines):
        file = tmp_path / "questions.jsonl"
        file.write_text("\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines))
        return file

    return write


@pytest.mark.parametrize(
    ("expect", "outcome", "text", "verdict"),
    [
        ({"numbers": [{"value": 1234.5, "tol": 0.1}]}, "answered", "It is 1,234.46 kW.", "right"),
        ({"numbers": [{"value": 1234.5, "tol": 0.01}]}, "answered", "It is 1,234.46.", "wrong"),
        ({"numbers": [{"value": -3}]}, "answered", "It fell to −3 °C.", "right"),
        ({"numbers": [{"value": 3}]}, "answered", "It fell to -3 °C.", "wrong"),
        ({"numbers": [{"value": -101}]}, "answered", "FIC-101 is 5.", "wrong"),
        ({"numbers": [{"value": 9}]}, "answered", "5, on 2024-03-09 at 09:09", "wrong"),
        ({"numbers": [{"value": 5}]}, "answered", "5 " * 800, "wrong"),
        ({"numbers": [{"value": 5}]}, "no_data", "Nothing then.", "wrong"),
        ({"numbers": [{"value": 5}]}, "clarify", "Which of the 5?", "abstained"),
        ({"contains": [["monday", "월요일"], ["east"]]}, "answered", "East, on Monday", "right"),
        ({"contains": [["monday"], ["east"]]}, "answered", "West, on Monday", "wrong"),
        ({"outcome": ["clarify", "no_data"]}, "clarify", "Which?", "right"),
        ({"outcome": "declined"}, "answered", "Done.", "wrong"),
        ({"artifact": "chart"}, "answered", "No chart came with this.", "wrong"),
    ],
)
def test_verdicts(expect, outcome, text, verdict):
    assert Expectation.model_validate(expect).judge(outcome, text) == verdict


def test_cases_are_apart_from_each_other_and_from_the_users_home(write, home, tmp_path):
    lesson = "remember that zorble means Level"
    with tagtalk.connect(tmp_path / "tank.csv", tz="UTC", model="none") as chat:
        chat.ask(lesson)
    saved = {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}
    file = write(
        MAX | {"category": "taught", "turns": [lesson, "max zorble"]},
        MAX | {"category": "untaught", "turns": ["max zorble"]},
        "",
        MAX | {"turns": ["max flow"]},
        MAX | {"turns": ["plot level"], "expect": {"artifact": "chart"}},
    )
    assert tally_by_category(list(evaluate(read_cases(file), "none"))) == {
        "other": {"of": 2, "right": 1, "abstained": 0, "wrong": 1},
        "taught": {"of": 1, "right": 1, "abstained": 0, "wrong": 0},
        "untaught": {"of": 1, "right": 0, "abstained": 1, "wrong": 0},
    }
    assert {file: file.read_bytes() for file in home.rglob("*") if file.is_file()} == saved


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{'data': 1}", "not JSON"),
        ("[1]", "not a JSON object"),
        (MAX | {"turns": "max level"}, "turns: .*list"),
        (MAX | {"turns": [" "]}, "turns.0"),
        (MAX | {"expect": {"number": 7}}, "expect.number"),
        (MAX | {"expect": {"outcome": "fine"}}, "'answered'"),
        (MAX | {"tz": "Mars/Base"}, "Mars/Base"),
        (MAX | {"data": ["absent.csv"]}, "absent.csv.*--data-folder"),
    ],
)
def test_a_bad_line_is_named_before_anything_is_asked(write, line, cause):
    with pytest.raises(UsageError, match=f"line 2: .*{cause}"):
        read_cases(write(MAX, line))


def test_a_missing_empty_or_binary_file_is_named(write, tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        read_cases(tmp_path / "absent.jsonl")
    with pytest.raises(UsageError, match="no questions"):
        read_cases(write(""))
    (tmp_path / "old.jsonl").write_bytes("온도".encode("cp949"))
    with pytest.raises(UsageError, match="UTF-8"):
        read_cases(tmp_path / "old.jsonl")
