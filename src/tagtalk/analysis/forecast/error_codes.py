"""What loggers write when they have no reading. One such value would wreck every model."""

from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.domain.request import Condition

# Of either sign. The last few are the ends of integer registers.
ERROR_CODES = (999, 999.9, 9999, 9999.9, 99999, 999999, 32767, 32768, 65535, 2**31 - 1, 2**32 - 1)


def without_error_codes(job: Job, series: Series) -> tuple[Job, list[float]]:
    """The job with such values filtered out, and the codes that were found."""
    ends = (series.tag.minimum, series.tag.maximum) if series.tag else ()
    suspects = sorted({end for end in ends if end is not None and abs(end) in ERROR_CODES})
    if not suspects:
        return job, []
    as_stored = _without(job, suspects).amended(unit=None)
    rest = job.aggregate(as_stored.selection(series, ALL_TIME), ("min", "max"))
    if not rest:
        return job, []
    # 999 is an honest reading for a tag that also reads 998.
    low, high = rest[0]["min"], rest[0]["max"]
    codes = [code for code in suspects if not 2 * low - high <= code <= 2 * high - low]
    return _without(job, codes), codes


def _without(job: Job, values: list[float]) -> Job:
    tests = [Condition(op="!=", value=value) for value in values]
    return job.amended(conditions=(*job.request.conditions, *tests))
