import subprocess
import sys

from tagtalk.store.scratch import Scratch

HOLDING = "from tagtalk.store.scratch import *; s = Scratch(); print(s.path, flush=True); input()"


def test_what_a_killed_process_left_is_swept_and_a_live_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDING], text=True, **pipes) as other:
        upload = tmp_path / other.stdout.readline().strip() / "upload.csv"
        upload.touch()
        first = Scratch()
        assert upload.exists()
        other.kill()
    second = Scratch()
    assert set(tmp_path.glob("tagtalk-*")) == {first.path, second.path}
    first.close(), second.close()
    assert list(tmp_path.glob("tagtalk-*")) == []
