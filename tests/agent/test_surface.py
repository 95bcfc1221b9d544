"""The public names, and what importing them costs."""

import subprocess
import sys

import tagtalk.agent

PUBLIC = """
    Agent Run Reply Limits Journal tool Tool Output Context Record Step Fix
    Model ModelRequest ToolSpec Message UserMessage ModelMessage ToolResult Call Usage
    dump_history load_history
    Event ModelAsked CallStarted CallFinished Retrying GuardFired Finished
    AgentError UsageError Failure TransientError InvalidOutput Rejected FalseReport
    UnknownOutcome LimitReached ModelError ErrorWords
"""
HEAVY = """
    sqlite3 duckdb psycopg numpy scipy pandas pyarrow rapidfuzz
    openai anthropic google httpx2 mcp jsonschema opentelemetry
"""


def test_the_public_names_are_these():
    assert sorted(tagtalk.agent.__all__) == sorted(PUBLIC.split())
    assert all(hasattr(tagtalk.agent, name) for name in PUBLIC.split())


def test_importing_loads_no_database_numeric_package_sdk_or_other_part_of_tagtalk():
    code = (
        "import sys; before = set(sys.modules); from tagtalk.agent import Agent;"
        "Agent('openai-compatible:x'); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {name.partition(".")[0] for name in loaded} & set(HEAVY.split())
    assert {name.split(".")[1] for name in loaded if name.startswith("tagtalk.")} == {"agent"}
