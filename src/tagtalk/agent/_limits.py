"""How far a run may go, and how long it waits before another try."""

import random
from dataclasses import dataclass, fields

from ._errors import Failure, TransientError, UsageError


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    steps: int = 16  # replies of the model
    calls: int = 64
    seconds: float = 600
    tokens: int = 500_000  # input and output, over all requests
    retries: int = 3  # further tries after a transient failure, for each request or call
    reasks: int = 3  # times the model is asked again after invalid output or a false report
    backoff: float = 0.5  # seconds before the first retry; it doubles
    longest_wait: float = 60  # a longer Retry-After is a failure, not a wait
    tool_seconds: float = 60  # for tools with no timeout of their own
    result_chars: int = 8_000  # of a result, as the model sees it

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if not isinstance(value, int | float) or not value >= 0:
                raise UsageError(f"Limits.{limit.name} must be zero or more, not {value!r}.")

    def wait_before_retry(self, failure: Failure, retries_made: int) -> float | None:
        """Seconds to wait, or None if there is to be no other try."""
        if not isinstance(failure, TransientError) or retries_made >= self.retries:
            return None
        if failure.retry_after is not None:
            return failure.retry_after if failure.retry_after <= self.longest_wait else None
        jitter = random.uniform(0.75, 1.25)
        return min(self.backoff * 2.0**retries_made * jitter, self.longest_wait)
