"""What can go wrong. The type of a failure decides its remedy."""

from typing import Literal


class AgentError(Exception):
    """The root of this library's exceptions."""


class UsageError(AgentError):
    """The library was set up or called wrongly. This is raised, never put in a reply."""


class Failure(AgentError):
    """Something went wrong during a run. The message is fit to show to the user."""

    kind: str = "internal"


class TransientError(Failure):
    """A connection, rate limit, overload or time-out. Remedy: wait and try again."""

    kind = "transient"

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class InvalidOutput(Failure):
    """The model's output has the wrong form. Remedy: ask again, with this reason."""

    kind = "invalid_output"


class Rejected(Failure):
    """A business rule says no, and nothing changed. Remedy: tell the model; never retry."""

    kind = "business"


class FalseReport(Failure):
    """The answer disagrees with the real state. Remedy: withhold it and have it corrected."""

    kind = "false_report"


class UnknownOutcome(Failure):
    """A write began, and nothing shows whether it took effect. It is not repeated."""

    kind = "unknown_outcome"


class LimitReached(Failure):
    """The run used up its steps, calls, time or tokens."""

    kind = "limit"


class ModelError(Failure):
    """The provider said no, and would say so again."""

    def __init__(
        self,
        message: str,
        kind: Literal["auth", "model", "quota", "window", "refused", "request"] = "request",
    ) -> None:
        super().__init__(message)
        self.kind = kind


def as_failure(error: Exception, source: str) -> Failure:
    """Give a type to an exception from someone else's code."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, ConnectionError | TimeoutError):
        failure: Failure = TransientError(str(error) or type(error).__name__)
    else:
        # An unplanned message may hold paths or secrets, so only the log gets it.
        failure = Failure(f"{source} met an unexpected {type(error).__name__}; see the log.")
    failure.__cause__ = error
    return failure
