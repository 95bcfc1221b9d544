"""The engine, with a real model that is tiny: this tests the plumbing, not judgement."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from tagtalk.domain.errors import Stopped
from tagtalk.embedded.engine import Engine, shared_engine
from tagtalk.embedded.process import ModelFailed

PREFIX = "Capitals.\nItaly: Rome\nSpain: Madrid\n"
GRAMMAR = 'root ::= " Paris" | " Tokyo"'


@pytest.fixture
def engine(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGTALK_CACHE", str(tmp_path))
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")  # tests run side by side
    with closing(Engine(tiny_model, PREFIX)) as engine:
        yield engine


def test_several_threads_share_one_quiet_server_that_needs_a_key(engine, capfd):
    with ThreadPoolExecutor(4) as threads:
        replies = list(
            threads.map(lambda c: engine.complete(c, 5, GRAMMAR), ["France:", "Japan:"] * 2)
        )
    assert [reply.text for reply in replies] == [" Paris", " Tokyo"] * 2
    assert replies[0].pieces[0].odds[" Paris"] > 0.5
    assert capfd.readouterr() == ("", "")

    assert engine.address.startswith("http://127.0.0.1:")
    foreign = {"Origin": "http://example.com"}
    with httpx2.Client(base_url=engine.address, headers=foreign, trust_env=False) as stranger:
        refusal = stranger.post("/completion", json={"prompt": "Hi", "n_predict": 1})
    assert refusal.status_code == 401
    assert refusal.headers.get("Access-Control-Allow-Origin") not in ("*", foreign["Origin"])


def test_the_prefix_is_saved_restored_and_made_again_if_damaged(engine, tmp_path):
    def prepare():
        engine.close()
        steps = []
        engine.prepare(steps.append)
        assert engine.complete("France:", 5, GRAMMAR).text == " Paris"
        return "read" if steps else "restored"

    assert not engine.is_prepared
    assert (prepare(), engine.is_prepared, prepare()) == ("read", True, "restored")
    (saved,) = (tmp_path / "prefixes").iterdir()
    saved.write_bytes(saved.read_bytes()[:1000])
    assert prepare() == "read"
    assert not Engine(engine.weights, "Another prefix").is_prepared


def test_a_stopped_preparation_saves_nothing(engine):
    def stop_half_way(fraction):
        if fraction >= 0.5:
            raise Stopped

    with pytest.raises(Stopped):
        engine.prepare(stop_half_way)
    assert not engine.is_prepared


def test_a_damaged_model_is_named(engine, tmp_path):
    cut = tmp_path / "cut.gguf"
    with engine.weights.open("rb") as whole:
        cut.write_bytes(whole.read(5_000_000))
    with pytest.raises(ModelFailed, match=r"Cannot load the model .*cut\.gguf"):
        Engine(cut, PREFIX).prepare()


def test_the_server_ends_when_its_parent_is_killed(engine):
    script = (
        "import pathlib, sys; from tagtalk.embedded.engine import Engine\n"
        "engine = Engine(pathlib.Path(sys.argv[1]), 'Hi, there. Hello.'); engine.prepare()\n"
        "print(engine.address, flush=True); input()"
    )
    command = [sys.executable, "-c", script, engine.weights]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as parent:
        address = parent.stdout.readline().strip()
        assert httpx2.get(f"{address}/health", trust_env=False).is_success
        os.kill(parent.pid, signal.SIGKILL)
    with pytest.raises(httpx2.TransportError):
        for _ in range(200):
            httpx2.get(f"{address}/health", trust_env=False)
            time.sleep(0.05)


def test_a_process_has_one_engine_for_a_model(tmp_path):
    assert shared_engine(tmp_path / "a", PREFIX) is shared_engine(tmp_path / "a", PREFIX)
    assert shared_engine(tmp_path / "a", PREFIX) is not shared_engine(tmp_path / "b", PREFIX)
