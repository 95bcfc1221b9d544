import json
import re

import pytest

from tagtalk.chat import Workspace
from tagtalk.embedded.engine import Completion, Engine, Piece


class ScriptedEngine:
    """Stands in for the model. It gives `odds` for every gap, and obeys the grammar."""

    def __init__(self):
        self.odds, self.tails = {}, []

    def complete(self, tail, most_tokens, grammar, progress):
        self.tails.append(tail)
        pieces = []
        for lead, options in re.findall(r'(?:("\\n.*?:") )?\((.*?)\)', grammar):
            allowed = [json.loads(option) for option in options.split(" | ")]
            odds = {f" {word}": chance for word, chance in self.odds.items()}
            pieces += [Piece(json.loads(lead), {})] if lead else []
            pieces.append(Piece(max(allowed, key=lambda word: odds.get(word, 0)), odds))
        return Completion("".join(piece.text for piece in pieces), pieces)


@pytest.fixture
def model(monkeypatch):
    scripted = ScriptedEngine()
    monkeypatch.setattr(Engine, "complete", lambda _, *call: scripted.complete(*call))
    return scripted


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Friday and Saturday, hourly. Pressure runs from 0 to 47, and flow is twice that."""
    folder = tmp_path_factory.mktemp("data")
    rows = [f"2024-03-{1 + n // 24:02} {n % 24:02}:00,{n},{2 * n}" for n in range(48)]
    (folder / "pump.csv").write_text("\n".join(["time,Pressure,Flow", *rows]))
    (folder / "model.gguf").write_bytes(b"GGUF")
    return folder


@pytest.fixture(scope="module")
def workspace(files):
    with Workspace([files / "pump.csv"], tz="UTC", home=files) as workspace:
        yield workspace


@pytest.fixture
def chat(workspace, files):
    return workspace.chat(f"local:{files}/model.gguf")
