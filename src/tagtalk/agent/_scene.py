"""What the loop and the wall share during one run."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._errors import Failure, as_failure
from ._journal import Journal
from ._limits import Limits
from ._record import CallFinished, Context, Event, GuardFired, Retrying

log = logging.getLogger("tagtalk.agent")


@dataclass(frozen=True, slots=True)
class Scene:
    context: Context[Any]
    conversation: str
    limits: Limits
    journal: Journal
    listener: Callable[[Event], None]
    ended: Callable[[], None]

    def emit(self, event: Event) -> None:
        record = self.context.record
        match event:
            case CallFinished(step):
                record.steps.append(step)
                if step.write_id and step.status == "ok":
                    self.journal._in_live_runs.add(step.write_id)
            case GuardFired(guard, action, reason):
                log.info("Guard %s %s: %s", guard, action, reason)
                record.guards.append(event)
            case Retrying(failure):
                log.info("Trying again after a failure (%s): %s", failure.kind, failure)
                record.retries.append(event)
        self.listener(event)

    def close(self, reported: bool) -> None:
        """End the run. Unless its reply `reported` them, its writes stay open in the journal."""
        steps = self.context.record.steps
        self.journal._release(
            [s.write_id for s in steps if s.write_id and s.status == "ok"], reported
        )
        self.ended()

    async def waited_to_retry(self, failure: Failure, retries_made: int) -> bool:
        wait = self.limits.wait_before_retry(failure, retries_made)
        if wait is None:
            return False
        self.emit(Retrying(failure, wait))
        await asyncio.sleep(wait)
        return True


def failure_of(error: Exception, source: str) -> Failure:
    """Type an exception. One that nobody planned for is logged with its traceback."""
    failure = as_failure(error, source)
    if failure is not error and type(failure) is Failure:
        log.error("%s raised an exception", source, exc_info=error)
    return failure
