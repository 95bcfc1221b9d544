"""A real server's process, under load, killed, and out of disk."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from benchmarks import load
from benchmarks.crashes import Ledger, losses_after_kills
from benchmarks.served import Served, served


def test_what_was_acknowledged_outlives_kill_9(home):
    lost, ledger = losses_after_kills(home, kills=2, seed=5)
    assert lost == []
    assert min(ledger.batches, len(ledger.answers), len(ledger.files)) >= 2


def test_chats_at_once_lose_and_cross_nothing(serve, tmp_path, monkeypatch):
    (tmp_path / "plant.csv").write_text(load.readings(chats=8, days=2))
    with load.scripted_model() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{model.server_port}/v1")
        site = serve(tmp_path / "plant.csv", model="openai-compatible:scripted")
        tokens = [site.user(name).http.headers["authorization"].split()[1] for name in "ab"]
        assert load.chat_at_once(Served(None, site.url), tokens, 8, 2) + model.faults == []


@pytest.fixture
def small_disk(home, unavailable):
    """A 24 MB disk over `home`, which only commands with the prefix see, and its path for us."""
    home.mkdir()
    mount = 'mount -t tmpfs -o size=24m disk "$0" && echo mounted && exec cat'
    command = [shutil.which("unshare") or unavailable("no unshare"), "-rm", "sh", "-c", mount, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            unavailable("a user's own mounts are not allowed here")
        prefix = ["nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials"]
        yield prefix, Path(f"/proc/{holder.pid}/root{home}")


def test_a_full_disk_refuses_clearly_and_loses_nothing(home, small_disk):
    prefix, disk = small_disk
    ledger = Ledger(home)
    shutil.copy(home / "tagtalk.sqlite", disk)
    filler = disk / "filler"

    def leave_free(size):
        with filler.open("ab", buffering=0) as file:
            with suppress(OSError):
                while True:
                    file.write(bytes(2**20))
            file.truncate(filler.stat().st_size - size)

    def work(http):
        refusals = []
        for change in (ledger.add_rows, ledger.ask, ledger.make_tokens):
            try:
                change(http)
            except httpx2.HTTPStatusError as error:
                refusals.append(error.response)
        return refusals

    with served(home, "--model=none", prefix=prefix) as server, server.client(ledger.token) as http:
        ledger.log_in(http)
        assert work(http) == []
        for size in (2**17, 2**15, 2**14, 2**13, 0):  # so that a different write fails each time
            leave_free(size)
            refusals = work(http)
            for refusal in refusals:
                assert refusal.status_code == 507, refusal.text
                assert "space" in refusal.json()["detail"], refusal.text
        assert len(refusals) == 3
        assert http.get(f"{server.url}/health").json() == {"ok": True}

    with served(home, "--model=none", prefix=prefix) as server, server.client(ledger.token) as http:
        assert ledger.losses(http) == []  # while it is still full
        http.delete(f"/artifacts/{ledger.files.popitem()[0]}").raise_for_status()
        filler.unlink()
        assert work(http) == []
        assert ledger.losses(http) + ledger.wrong_sum(http) == []
