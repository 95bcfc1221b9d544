"""Work of minutes, such as a download, which outlasts the page that began it."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from tagtalk.domain.errors import Stopped
from tagtalk.web.failures import explain

Stage = TypeVar("Stage")


class LongWork(Generic[Stage]):
    """`work` reports each stage's fraction, and goes on from where it was stopped."""

    def __init__(self, work: Callable[[Callable[[Stage, float], None]], None]) -> None:
        self.progress: tuple[Stage, float] | None = None
        self.error: str | None = None
        self._work = work
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._is_wanted = False

    def start(self, stage: Stage, fraction: float) -> None:
        """If it is running, it runs once more afterwards, for what has come up meanwhile."""
        with self._lock:
            self._stop.clear()
            self._is_wanted = True
            if self.progress is None:
                self.progress, self.error = (stage, fraction), None
                threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stop.set()
            self._is_wanted = False

    def _run(self) -> None:
        while self._take_request():
            try:
                self._work(self._advance)
            except Stopped:
                pass
            except Exception as error:
                self.error = explain(error)

    def _take_request(self) -> bool:
        with self._lock:
            is_wanted, self._is_wanted = self._is_wanted and not self.error, False
            if not is_wanted:
                self.progress = None
            return is_wanted

    def _advance(self, stage: Stage, fraction: float) -> None:
        if self._stop.is_set():
            raise Stopped
        self.progress = stage, fraction
