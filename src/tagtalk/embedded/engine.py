"""Completes text with a GGUF model, after a fixed prefix that is read once and kept on disk."""

import atexit
import hashlib
import math
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tagtalk.embedded.cache import cache_folder
from tagtalk.embedded.process import ModelFailed, ModelProcess

WINDOW = 3072  # tokens
ALTERNATIVES = 20
MOST_SAVED_PREFIXES = 4  # about 100 MB each, and an upgrade may leave one behind
_PREFIX_STEPS = 10

Progress = Callable[[float], None]  # told how much of the prefix is read; may raise to stop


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
        self._process = ModelProcess(weights, "use --model none")
        self._folder = cache_folder() / "prefixes"
        self.is_held_back = False

    @property
    def address(self) -> str:
        return self._process.address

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
            reply = self._process.post(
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
        self._process.close()

    @contextmanager
    def _running(self, progress: Progress) -> Iterator[None]:
        with self._lock:
            try:
                if not self._process.is_running:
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
        self._folder.mkdir(parents=True, exist_ok=True)
        self._process.start(window=WINDOW, folder=str(self._folder))

    def _read_prefix(self, progress: Progress) -> None:
        saved = self._saved_prefix()
        if saved.is_file():
            with suppress(ModelFailed):
                self._process.post("/slots/0?action=restore", filename=saved.name)
                return
            saved.unlink(missing_ok=True)  # it is damaged, and may have brought the server down
            self._start()
        for step in range(1, _PREFIX_STEPS + 1):  # the server keeps what it has read
            progress((step - 1) / _PREFIX_STEPS)
            start = self._prefix[: len(self._prefix) * step // _PREFIX_STEPS]
            self._process.post("/completion", prompt=start, n_predict=1)
        # Under another name first, so that no other process reads half of it.
        partial = saved.with_suffix(f".{secrets.token_hex(4)}")
        try:
            self._process.post("/slots/0?action=save", filename=partial.name)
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


_engines: dict[tuple[Path, Path, str], Engine] = {}


def shared_engine(weights: Path, prefix: str) -> Engine:
    """The one engine of this process for a model, however many chats use it."""
    return _engines.setdefault((cache_folder(), weights, prefix), Engine(weights, prefix))


@atexit.register
def close_engines() -> None:
    for engine in list(_engines.values()):
        engine.close()
