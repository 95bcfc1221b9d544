"""Fetching, from a small hub on this machine."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
from safetensors.numpy import save

from tagtalk.domain.errors import Stopped, TagtalkError, UsageError
from tagtalk.embedded import models
from tests.embedded.test_gguf import write_checkpoint

MEGABYTE = 1 << 20


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        if name not in hub.files:
            return self.send_error(404)
        asked = self.headers.get("Range", "bytes=0-")
        start = int(asked[6:-1]) if hub.honours_ranges else 0
        body = hub.files[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if name == "model.safetensors":
            hub.starts.append(start)
            body = body[: hub.hangs_up_after]
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    write_checkpoint(tmp_path)
    server = HTTPServer(("127.0.0.1", 0), Hub)
    weights = save({"model.embed_tokens.weight": np.ones((20_000, 32), np.float32)})
    server.files = {path.name: path.read_bytes() for path in tmp_path.glob("*.json")}
    server.files["model.safetensors"] = weights
    server.starts, server.honours_ranges, server.hangs_up_after = [], True, None
    shard = models.Shard("model.safetensors", hashlib.sha256(weights).hexdigest(), len(weights))
    tiny = models.KnownModel("a/b", "main", (shard,), MEGABYTE, "Q8_0")
    monkeypatch.setitem(models.MODELS, "tiny", tiny)
    monkeypatch.setenv("TAGTALK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def stop_at(stage_to_stop):
    def progress(stage, done, total):
        if stage == stage_to_stop and done:
            raise Stopped

    return progress


def test_a_model_is_fetched_once_and_its_sources_are_freed(hub):
    assert models.path_of("tiny") is None
    progress = []
    path = models.fetch("tiny", lambda *report: progress.append(report))

    assert models.fetch("tiny") == models.path_of("tiny") == path
    assert hub.starts == [0]
    assert gguf.GGUFReader(path).tensors[0].name == "token_embd.weight"
    assert [file.name for file in path.parent.iterdir() if file.suffix != ".lock"] == [path.name]
    size = len(hub.files["model.safetensors"])
    assert progress[0] == ("download", 0, size)
    assert progress[-3:] == [("download", size, size), ("convert", 0, 1), ("convert", 1, 1)]


@pytest.mark.parametrize(
    ("stage", "honours_ranges", "starts"),
    [("download", True, [0, MEGABYTE]), ("download", False, [0, 0]), ("convert", True, [0])],
)
def test_a_stopped_fetch_leaves_no_model_and_resumes(hub, stage, honours_ranges, starts):
    hub.honours_ranges = honours_ranges
    with pytest.raises(Stopped):
        models.fetch("tiny", stop_at(stage))
    assert models.path_of("tiny") is None
    assert models.received_bytes("tiny") >= MEGABYTE
    assert models.fetch("tiny").is_file()
    assert hub.starts == starts


def test_a_dropped_connection_resumes_by_itself(hub):
    hub.hangs_up_after = MEGABYTE
    assert models.fetch("tiny").is_file()
    assert hub.starts == [0, MEGABYTE, 2 * MEGABYTE]


def test_a_damaged_download_is_deleted(hub):
    whole = hub.files["model.safetensors"]
    hub.files["model.safetensors"] = whole[:-1] + b"\x00"
    with pytest.raises(TagtalkError, match="checksum"):
        models.fetch("tiny")
    hub.files["model.safetensors"] = whole
    assert models.fetch("tiny").is_file()


def test_errors_name_their_cause(hub, monkeypatch):
    with pytest.raises(UsageError, match="smollm3-3b"):
        models.fetch("gpt-9")
    del hub.files["model.safetensors"]
    with pytest.raises(TagtalkError, match="HTTP 404"):
        models.fetch("tiny")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    with pytest.raises(TagtalkError, match=r"GB is free.*TAGTALK_CACHE"):
        models.fetch("tiny")
