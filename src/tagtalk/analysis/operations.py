"""Checks a request against the catalog, and hands it to the operation that it names."""

from importlib import import_module

from tagtalk.analysis import defaults, unused
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.validation import Malformed, validate
from tagtalk.domain.request import Operation
from tagtalk.domain.result import CannotAnswer, Message, Result

__all__ = ["Malformed", "carry_out", "check"]

# By name, so that a plain average does not wait for scipy to load.
_OPERATIONS: dict[Operation, tuple[str, str]] = {
    "describe": ("describe", "run"),
    "stat": ("stat", "run"),
    "runs": ("runs", "run"),
    "corr": ("correlation", "run"),
    "anomaly": ("anomaly", "run"),
    "forecast": ("forecast", "run"),
    "spectrum": ("vibration", "spectrum"),
    "envelope": ("vibration", "envelope"),
    "vibration": ("vibration", "overview"),
}


def check(job: Job) -> None:
    """Raise Malformed, or CannotAnswer for a name or unit that only the user can settle."""
    validate(job.request, job.zone)
    for table, tags in job.tags.items():
        for tag in tags if job.request.unit else tags[:1]:
            for period in job.periods:
                job.selection(Series(table, tag), period)


def carry_out(job: Job) -> Result:
    try:
        job = defaults.filled_in(job)
        module, name = _OPERATIONS[job.request.op]
        result: Result = getattr(import_module(f"tagtalk.analysis.{module}"), name)(job)
    except CannotAnswer as reason:
        return reason.result
    if result.outcome == "answered":
        unused.report(job, result)
    result.warnings, result.assumptions = _once(result.warnings), _once(result.assumptions)
    return result


def _once(notes: list[Message]) -> list[Message]:
    return [note for place, note in enumerate(notes) if note not in notes[:place]]
