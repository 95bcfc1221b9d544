"""The threads that work on the schedules while a server runs."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tagtalk.chat.schedule_runner import Runner
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.errors import TagtalkError
from tagtalk.domain.times import SECOND
from tagtalk.store.schedules import HEARTBEAT

REPORT_SECONDS = 5
ALERT_SECONDS = 10
DELIVERY_SECONDS = 2
_PATIENCE_SECONDS = 2  # for work in hand, when the server stops
_log = logging.getLogger(__name__)


@contextmanager
def running(workspace: Workspace) -> Iterator[None]:
    """Each kind of work has a thread, so that a long report holds up no alert."""
    runner, stop = Runner(workspace), threading.Event()

    def repeat(step: Callable[[int], None], seconds: float) -> None:
        last_failure = None
        while not stop.wait(seconds):
            try:
                step(time.time_ns())
                last_failure = None
            except Exception as error:  # such as a full disk, which may be mended
                if str(error) != last_failure:
                    is_expected = isinstance(error, TagtalkError)
                    _log.error("Schedules could not be run: %s", error, exc_info=not is_expected)
                last_failure = str(error)

    steps = {
        runner.check_in: HEARTBEAT / SECOND,
        runner.write_reports: REPORT_SECONDS,
        runner.check_alerts: ALERT_SECONDS,
        runner.deliver: DELIVERY_SECONDS,
    }
    threads = [threading.Thread(target=repeat, args=step, daemon=True) for step in steps.items()]
    with suppress(TagtalkError):  # a full disk must not keep the server from starting
        runner.check_in(time.time_ns())
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        runner.interrupt()
        for thread in threads:
            thread.join(_PATIENCE_SECONDS)
        with suppress(TagtalkError):
            runner.check_out()
