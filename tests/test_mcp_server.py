"""`tagtalk mcp`, through the SDK's own client."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

import tagtalk
from tagtalk import mcp_server


@pytest.fixture
def pump(tmp_path):
    """Ten days of hourly readings. Each is the number of its day."""
    rows = [f"2024-03-{day:02} {hour:02}:00,{day}" for day in range(1, 11) for hour in range(24)]
    path = tmp_path / "pump.csv"
    path.write_text("\n".join(["time,pressure", *rows]))
    return path


@pytest.fixture
def chat(pump):
    with tagtalk.connect([pump], tz="UTC", model="none") as chat:
        yield chat


def talk(server, *calls):
    async def session():
        async with Client(server) as client:
            listed = (await client.list_tools()).tools
            return listed, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


def test_the_command_answers_a_question_and_its_follow_up(pump, home):
    words = ["-m", "tagtalk", "mcp", "--data", str(pump), "--tz", "UTC", "--model", "none"]
    env = {"TAGTALK_HOME": str(home)}
    listed, results = talk(
        StdioServerParameters(command=sys.executable, args=words, env=env),
        ("ask", {"question": "average pressure"}),
        ("ask", {"question": "and the maximum?"}),
    )
    assert {tool.name for tool in listed} >= {"analyse", "ask"}
    assert [tool.name for tool in listed if not tool.annotations.read_only_hint] == ["ask"]
    assert "5.5" in results[0].content[0].text
    assert results[1].structured_content["facts"][0]["value"] == 10


def test_a_tool_runs_behind_the_wall(chat):
    _, (fixed, unknown_tag) = talk(
        mcp_server.build(chat),
        ("analyse", {"Tags": '["pressure"]', "stats": "mean"}),
        ("analyse", {"tags": ["voltage"], "stats": ["mean"]}),
    )
    assert fixed.structured_content["facts"][0]["value"] == 5.5
    assert json.loads(fixed.content[1].text) == fixed.structured_content
    assert (unknown_tag.structured_content["outcome"], unknown_tag.is_error) == ("clarify", False)


def test_a_long_table_is_cut_and_says_so(chat):
    hourly = {"tags": ["pressure"], "stats": ["mean"], "by": ["hour"]}
    _, (result,) = talk(mcp_server.build(chat), ("analyse", hourly))
    (table,) = result.structured_content["tables"]
    assert (len(table["rows"]), table["truncated"]) == (mcp_server.MOST_ROWS, True)
    assert "Narrow the request" in result.content[1].text


def test_a_bad_call_is_an_error_that_names_its_cause(chat):
    calls = {
        "no tool 'drop_table'": ("drop_table", {}),
        "no such argument": ("analyse", {"sql": "DROP TABLE pump"}),
        "one argument, question": ("ask", {"question": 5}),
        "empty": ("ask", {"question": " "}),
    }
    _, results = talk(mcp_server.build(chat), *calls.values())
    for cause, result in zip(calls, results, strict=True):
        assert result.is_error
        assert cause in result.content[0].text
