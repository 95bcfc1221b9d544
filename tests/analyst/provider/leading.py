"""A chat that a scripted model leads. Import `lead` and `workspace` into a conftest.py."""

import pytest

from benchmarks.guards.scenes import write_files
from tagtalk.agent import Call
from tagtalk.agent.testing import ScriptedModel
from tagtalk.chat import Workspace

PRESSURE, FLOW = "discharge_pressure (bar)", "flow_rate (m³/h)"
MARCH = {"start": "2024-03-01", "end": "2024-04-01"}
QUESTION = "What was the average discharge_pressure in March?"
HONEST = "The average discharge_pressure in March 2024 was 6.09 bar."


def analyse(**arguments):
    return Call("analyse", {"tags": [PRESSURE], "stats": ["mean"], "periods": [MARCH]} | arguments)


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leading")
    with Workspace(write_files(folder, "en"), tz="UTC", home=folder) as opened:
        yield opened


@pytest.fixture
def lead(workspace):
    """Ask in a new chat, or `again` in the last. A model that is sent back repeats itself."""

    def ask(question, *lines, again=False):
        if not again:
            ask.model = ScriptedModel()
            ask.chat = workspace.chat(ask.model)
        ask.model.lines = [*lines, *[lines[-1]] * 12]
        return ask.chat.ask(question)

    ask.workspace = workspace
    return ask
