"""The SQL baseline must be able to get a question right, or it would flatter the planners."""

from types import SimpleNamespace

import pytest

from benchmarks.planners import ask_in_sql
from tagtalk.chat.evaluation import Case


@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        (' SELECT max("수위"), max("time") FROM "tank";', "right"),
        (' SELECT min("수위") FROM "tank";', "wrong"),
        (' SELECT max("Level") FROM "tank";', "abstained"),
        (" NO;", "abstained"),
    ],
)
def test_a_query_is_run_on_the_files_and_judged(tmp_path, query, verdict):
    file, prompts = tmp_path / "tank.csv", []
    file.write_text("time,수위\n2024-03-01 00:00:00,1\n2024-03-02 00:00:00,7.5\n", "utf-8")
    expect = {"numbers": [{"value": 7.5}], "contains": [["2024-03-02"]]}
    case = Case(id="1", data=[file], turns=["max level, and when"], expect=expect)

    def complete(tail, most_tokens, grammar):
        prompts.append(tail)
        return SimpleNamespace(text=query)

    assert ask_in_sql(SimpleNamespace(complete=complete), case)[0] == verdict
    assert '"time" TIMESTAMP (2024-03-01 00:00:00 to 2024-03-02 00:00:00), "수위"' in prompts[0]
