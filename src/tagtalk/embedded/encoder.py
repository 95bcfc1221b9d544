"""Turns English text into vectors that lie close together when the texts mean much the same."""

import atexit
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagtalk.embedded.process import ModelProcess

WINDOW = 512  # tokens, which is all that the model can take
MOST_CHARACTERS = 900


class Encoder:
    """Loads the model on first use. Callers take turns."""

    def __init__(self, weights: Path) -> None:
        self._process = ModelProcess(weights, "delete the file, to search by words alone")
        self._lock = threading.Lock()

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text. Only the start of a long text is read."""
        with self._lock:
            if not self._process.is_running:
                self._process.start(window=WINDOW, is_encoder=True)
            reply = self._process.post("/v1/embeddings", input=list(map(self._start_of, texts)))
        rows = sorted(reply["data"], key=lambda row: row["index"])
        return np.array([row["embedding"] for row in rows], np.float32)

    def close(self) -> None:
        self._process.close()

    def _start_of(self, text: str) -> list[int]:
        start = text[:MOST_CHARACTERS].encode(errors="replace").decode()
        *tokens, end = self._process.post(
            "/tokenize", content=start, add_special=True, parse_special=False
        )["tokens"]
        return [*tokens[: WINDOW // 2], end]


@cache
def shared_encoder(weights: Path) -> Encoder:
    encoder = Encoder(weights)
    atexit.register(encoder.close)
    return encoder
