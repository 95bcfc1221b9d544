"""Checks a request against the catalog, and hands it to the operation that it names."""

from importlib import import_module

from tagtalk.analysis import groups
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.request import Operation
from tagtalk.domain.result import CannotAnswer, Result
from tagtalk.domain.times import to_instant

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
MOST_BARS = 40


class Malformed(ValueError):
    """The request contradicts itself. This is its planner's mistake, and says how to mend it."""


def check(job: Job) -> None:
    """Raise Malformed, or CannotAnswer for a name or unit that only the user can settle."""
    request = job.request
    for period in request.periods:
        ends = [to_instant(time, job.zone) for time in (period.start, period.end) if time]
        if len(ends) == 2 and ends[0] >= ends[1]:
            raise Malformed("A period must end after it starts; its end is excluded.")
    for condition in filter(None, (*request.conditions, request.having)):
        is_range = condition.op in ("between", "outside")
        if is_range and (condition.upper is None or condition.upper < condition.value):
            raise Malformed(f"{condition.op!r} needs an upper value that is at least its value.")
    if "pct" in request.stats and not request.percentiles:
        raise Malformed("The statistic 'pct' needs percentiles, such as [95].")
    if request.op == "runs" and not request.run:
        raise Malformed("The operation 'runs' needs run: cond, gap, flat or dup.")
    if (request.run == "cond" or "share" in request.stats) and not (
        request.conditions or request.labels
    ):
        raise Malformed("There is nothing to count: give conditions.")
    if (request.having or request.across) and not (request.by or request.every):
        raise Malformed("having and across apply to groups: give by or every.")
    for table, tags in job.tags.items():
        for tag in tags if request.unit else tags[:1]:
            job.selection(Series(table, tag))


def carry_out(job: Job) -> Result:
    module, name = _OPERATIONS[job.request.op]
    operation = getattr(import_module(f"tagtalk.analysis.{module}"), name)
    try:
        result: Result = operation(_with_default_groups(job))
    except CannotAnswer as reason:
        return reason.result
    return result


def _with_default_groups(job: Job) -> Job:
    """Bars and heat maps need groups, so choose some if the request names too few."""
    request, keys = job.request, groups.time_keys(job.request)
    if request.op != "stat" or request.view not in ("bar", "heatmap"):
        return job
    table, tags = next(iter(job.tags.items()))
    is_several = len(job.tags) > 1 or len(tags) > 1 or len(job.periods) > 1
    is_several |= "label" in request.by or any(len(f.values) > 1 for f in request.labels)
    length = groups.round_length(job.span(Series(table, tags[0])), MOST_BARS)
    if request.view == "bar":
        if keys or is_several:
            return job.amended(stats=request.stats if set(request.stats) - {"raw"} else ("mean",))
        return job.amended(every=length)
    if len(keys) == 2 or (keys and is_several):
        return job
    if is_several:
        return job.amended(every=length)
    down = next((group for group in request.by if group not in ("hour", "clockhour")), "day")
    return job.amended(by=(down, "clockhour"), every=None)
