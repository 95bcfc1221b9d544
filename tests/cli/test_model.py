"""From no model to an answer that went through one. It is real but tiny, so it judges nothing."""

import json

import pytest

from tagtalk.analyst.local import prompt
from tagtalk.chat import Workspace
from tagtalk.embedded import engine, models

UNREAD = "how high did the level zorble"


@pytest.fixture
def fetches_tiny(tiny_model, monkeypatch):
    def fetch(name, progress):
        progress("download", 1, 2)
        models.target_of(name).parent.mkdir(parents=True)
        models.target_of(name).symlink_to(tiny_model)

    monkeypatch.setattr(models, "fetch", fetch)
    monkeypatch.setattr(prompt, "PREFIX", prompt.PREFIX[-400:])  # quicker to read
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")  # tests run side by side
    yield
    engine.close_engines()


def test_download_then_ask(run, tank_file, fetches_tiny):
    def ask():
        result = run("ask", "--data", tank_file, "--tz", "UTC", "--json", UNREAD)
        answer = json.loads(result.out)
        assert "was not used" not in answer["text"]
        return answer["planner"], answer["model_calls"]

    assert "Default: none" in (status := run("model", "status").out)
    assert "not downloaded (6.2 GB)" in status
    assert ask() == ("rules", 0)
    with Workspace([tank_file], tz="UTC") as workspace:
        open_chat = workspace.chat()
        download = run("model", "download")
        assert (open_chat.model, open_chat.ask(UNREAD).planner) == ("local", "local")

    assert download.status == 0
    assert "6.2 GB to download" in download.err
    assert "Downloading: 50%" in download.err
    assert "Default: local" in (status := run("model", "status").out)
    assert "ready, in" in status
    assert ask() == ("local", 1)

    with Workspace(tz="UTC") as workspace:
        workspace.store.save_setting("model", "none")
    assert "Default: none (saved)" in run("model", "status").out
    assert ask() == ("rules", 0)


@pytest.mark.parametrize(
    ("spec", "remedy"),
    [
        ("local", "tagtalk model download"),
        ("local:", "No file follows"),
        ("local:absent.gguf", "Cannot read the model"),
        ("local:{csv}", "not a GGUF file"),
    ],
)
def test_a_model_that_is_not_there_is_refused(run, tank_file, spec, remedy):
    result = run("ask", "--data", tank_file, "--model", spec.format(csv=tank_file), "max level")
    assert (result.status, result.out) == (2, "")
    assert remedy in result.err
