"""Completes text with a GGUF model, after a fixed prefix that is read once and kept on disk."""

import atexit
import hashlib
import json
import math
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tagtalk.domain.errors import TagtalkError
from tagtalk.embedded.cache import cache_folder

WINDOW = 3072  # tokens
ALTERNATIVES = 20
MOST_SAVED_PREFIXES = 4  # about 100 MB each, and an upgrade may leave one behind
LONGEST_CALL_SECONDS = 300  # a slow processor reading a long question
_PREFIX_STEPS = 10

Progress = Callable[[float], None]  # told how much of the prefix is read; may raise to stop


class ModelFailed(TagtalkError):
    """The model could not be loaded, or stopped."""


@dataclass(frozen=True)
class Piece:
    """One token that the model wrote, and how likely it found others, grammar aside."""

    text: str
    odds: dict[str, float]


@dataclass(frozen=True)
class Completion:
    text: str
    pieces: list[Piece]


class Engine:
    """Loads the model on first use. Callers take turns, since one call fills every core."""

    def __init__(self, weights: Path, prefix: str) -> None:
        self.weights, self._prefix = weights, prefix
        self._lock = threading.Lock()
        self._key = secrets.token_urlsafe()
        self._process: subprocess.Popen[str] | None = None
        self._folder = cache_folder() / "prefixes"
        self.address = ""
        self.is_held_back = False

    @property
    def is_prepared(self) -> bool:
        """Whether the model is there and its prefix is saved, so that it starts in seconds."""
        return self.weights.is_file() and self._saved_prefix().is_file()

    def prepare(self, progress: Progress = lambda fraction: None) -> None:
        """Load the model and read the prefix now, instead of at the first call."""
        with self._running(progress):
            pass

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """Tells those who can do without the model that it is being fetched."""
        self.is_held_back = True
        try:
            yield
        finally:
            self.is_held_back = False

    def complete(
        self, tail: str, most_tokens: int, grammar: str, progress: Progress = lambda fraction: None
    ) -> Completion:
        """The likeliest continuation of the prefix and `tail` that the GBNF grammar allows."""
        with self._running(progress):
            reply = self._post(
                "/completion",
                prompt=self._prefix + tail,
                grammar=grammar,
                n_predict=most_tokens,
                n_probs=ALTERNATIVES,
                temperature=0,
            )
        pieces = [
            Piece(one["token"], {o["token"]: math.exp(o["logprob"]) for o in one["top_logprobs"]})
            for one in reply.get("completion_probabilities", ())
        ]
        return Completion(reply["content"], pieces)

    def close(self) -> None:
        """Give the memory back. The next call loads the model again."""
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    @contextmanager
    def _running(self, progress: Progress) -> Iterator[None]:
        with self._lock:
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                    self._read_prefix(progress)
                yield
            except BaseException as error:
                self.close()
                if isinstance(error, OSError):
                    raise ModelFailed(
                        f"Cannot use {error.filename or self.weights} ({error.strerror}). "
                        "Check that it is there, or set TAGTALK_CACHE to another folder."
                    ) from error
                raise

    def _start(self) -> None:
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        settings = {
            "weights": str(self.weights),
            "folder": str(self._folder),
            "window": WINDOW,
            "key": self._key,
        }
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tagtalk.embedded.server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # Ctrl-C stops a question, and the model stays loaded
            )
            assert process.stdin and process.stdout
            print(json.dumps(settings), file=process.stdin, flush=True)
            self.address = next((x.strip() for x in process.stdout if x.startswith("http://")), "")
            if not self.address:
                status = process.wait()
                log.seek(0)
                cause = log.readline().strip() or f"exit status {status}"
                raise ModelFailed(
                    f"Cannot load the model {self.weights} ({cause}). Check that the file is "
                    "whole and that there is enough free memory, or use --model none."
                )

    def _read_prefix(self, progress: Progress) -> None:
        saved = self._saved_prefix()
        if saved.is_file():
            with suppress(ModelFailed):
                self._post("/slots/0?action=restore", filename=saved.name)
                return
            saved.unlink(missing_ok=True)  # it is damaged, and may have brought the server down
            self._start()
        for step in range(1, _PREFIX_STEPS + 1):  # the server keeps what it has read
            progress((step - 1) / _PREFIX_STEPS)
            start = self._prefix[: len(self._prefix) * step // _PREFIX_STEPS]
            self._post("/completion", prompt=start, n_predict=1)
        # Under another name first, so that no other process reads half of it.
        partial = saved.with_suffix(f".{secrets.token_hex(4)}")
        try:
            self._post("/slots/0?action=save", filename=partial.name)
            partial.replace(saved)
        finally:
            partial.unlink(missing_ok=True)
        by_age = sorted(self._folder.glob("*.bin"), key=lambda file: -file.stat().st_mtime)
        for outdated in by_age[MOST_SAVED_PREFIXES:]:
            outdated.unlink(missing_ok=True)

    def _saved_prefix(self) -> Path:
        file = self.weights.stat()
        state = (file.st_size, file.st_mtime_ns, version("xllamacpp"), WINDOW, self._prefix)
        return self._folder / f"{hashlib.sha256(repr(state).encode()).hexdigest()[:24]}.bin"

    def _post(self, path: str, **body: object) -> Any:
        import httpx2

        try:
            response = httpx2.post(
                self.address + path,
                json=body,
                headers={"Authorization": f"Bearer {self._key}"},
                timeout=LONGEST_CALL_SECONDS,
                trust_env=False,  # never through a proxy
                verify=False,  # there is no TLS here, and loading certificates takes time
            )
        except httpx2.HTTPError as error:
            cause = str(error) or "time-out"
        else:
            if response.is_success:
                return response.json()
            cause = response.text[:200]
        raise ModelFailed(
            f"The model {self.weights.name} failed ({cause}). Check that there is enough free "
            "memory and disk space, or use --model none."
        )


_engines: dict[tuple[Path, Path, str], Engine] = {}


def shared_engine(weights: Path, prefix: str) -> Engine:
    """The one engine of this process for a model, however many chats use it."""
    return _engines.setdefault((cache_folder(), weights, prefix), Engine(weights, prefix))


@atexit.register
def close_engines() -> None:
    for engine in list(_engines.values()):
        engine.close()
