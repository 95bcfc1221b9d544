"""Refuses a request that contradicts itself, whatever the data is."""

from datetime import tzinfo

from tagtalk.domain.calendar import MONTHS_IN
from tagtalk.domain.request import Length, Period, Request
from tagtalk.domain.times import NOMINAL, to_instant

_YEARS = range(1000, 9000)
_LONGEST = 100 * NOMINAL["year"]


class Malformed(ValueError):
    """The request contradicts itself. This is its planner's mistake, and says how to mend it."""


def validate(request: Request, zone: tzinfo) -> None:
    for period in request.periods:
        _validate_period(period, zone)
    tests = (*request.conditions, request.having, *(period.when for period in request.periods))
    for test in filter(None, tests):
        if test.op in ("between", "outside") and (test.upper is None or test.upper < test.value):
            raise Malformed(f"{test.op!r} needs an upper value that is at least its value.")
    if request.every:
        _validate_buckets(request.every)
    if "pct" in request.stats and not request.percentiles:
        raise Malformed("The statistic 'pct' needs percentiles, such as [95].")
    if request.op == "runs" and not request.run:
        raise Malformed("The operation 'runs' needs run: cond, gap, flat or dup.")
    is_tested = bool(request.conditions or request.labels or request.by_label)
    if (request.run == "cond" or "share" in request.stats) and not is_tested:
        raise Malformed("There is nothing to count: give conditions.")
    if (request.having or request.across) and not (request.by or request.every):
        raise Malformed("having and across apply to groups: give by or every.")
    if request.having and request.having.tag and request.tags != (request.having.tag,):
        raise Malformed(
            "having tests the groups' own figure: leave out its tag, or use conditions."
        )


def _validate_period(period: Period, zone: tzinfo) -> None:
    ends = [time for time in (period.start, period.end) if time]
    if any(time.year not in _YEARS for time in ends):
        raise Malformed("For a period with no start or no end, leave that out.")
    if len(ends) == 2 and to_instant(ends[0], zone) >= to_instant(ends[1], zone):
        raise Malformed("A period must end after it starts; its end is excluded.")


def _validate_buckets(length: Length) -> None:
    if length.count * NOMINAL[length.unit] > _LONGEST:
        raise Malformed("Buckets can be at most 100 years long.")
    if length.count * MONTHS_IN.get(length.unit, 0) % 1:
        raise Malformed("Buckets cannot be a fraction of a month: give their length in days.")
