"""Runs users' functions without blocking the loop, and makes writers take turns."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any

_MOST_IDLE = 8
_idle: list["_Worker"] = []
_queues_guard = threading.Lock()
_last_in_queue: dict[Hashable, Future[None]] = {}


class _Worker(threading.Thread):
    """A standard pool's threads are waited for at exit, even if their tool timed out long ago."""

    def __init__(self) -> None:
        super().__init__(name="tagtalk-tool", daemon=True)
        self.jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while self._do(*self.jobs.get()):
            pass

    def _do(self, work: Callable[[], Any], result: Future[Any]) -> bool:
        try:
            finish = partial(result.set_result, work())
        except BaseException as error:
            unusable = isinstance(error, StopIteration)  # an asyncio future cannot carry it
            finish = partial(result.set_exception, RuntimeError(repr(error)) if unusable else error)
        # Idle before the result is out, so that the next call finds this thread.
        if stays := len(_idle) < _MOST_IDLE:
            _idle.append(self)
        finish()
        return stays


def in_thread(work: Callable[[], Any]) -> Future[Any]:
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()
    try:
        while not (worker := _idle.pop()).is_alive():  # threads do not survive a fork
            pass
    except IndexError:
        worker = _Worker()
    worker.jobs.put((partial(contextvars.copy_context().run, work), result))
    return result


async def resolved(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


class Turn:
    """A place in the queue of writers to one thing.

    Unlike asyncio.Lock it holds across threads and event loops, and it can outlast its owner:
    a thread that was given up on may still be writing.
    """

    def __init__(self, key: Hashable) -> None:
        self._key = key
        self._over: Future[None] = Future()
        self._over.set_running_or_notify_cancel()  # so that a waiter's cancelling cannot end it
        with _queues_guard:
            self._blocker: Future[Any] | None = _last_in_queue.get(key)
            _last_in_queue[key] = self._over

    async def wait(self) -> None:
        if self._blocker and not self._blocker.done():
            await asyncio.wrap_future(self._blocker)

    def last_until(self, work: Future[Any]) -> None:
        self._blocker = work

    @property
    def busy(self) -> bool:
        return self._blocker is not None and not self._blocker.done()

    def end(self) -> None:
        if self._blocker is None:
            self._let_next_in()
        else:
            self._blocker.add_done_callback(lambda _: self._let_next_in())

    def _let_next_in(self) -> None:
        with _queues_guard:
            if _last_in_queue.get(self._key) is self._over:
                del _last_in_queue[self._key]
        self._over.set_result(None)
