"""What "total" means where adding the samples up would mislead: for a rate, and for a counter."""

from tagtalk.analysis import conversions
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.domain import units
from tagtalk.domain.result import Message, Result


def with_true_total(job: Job, statistics: list[str], result: Result) -> list[str]:
    """The statistics, with the true total for a sum. The plain sum stays if it was asked for."""
    is_plain, having = job.request.plain_sum, job.request.having
    if "sum" not in statistics:
        return [*statistics, *["sum"] * (is_plain and "increase" in statistics)]
    every = [Series(table, tag) for table, tags in job.tags.items() for tag in tags]
    if not every:
        return statistics
    if all(is_rate(job, series) for series in every):
        meant = ["integral", *["sum"] * is_plain]
        is_on_total = not having or conversions.is_total_of(job.unit(every[0]), having.unit)
        if having and not is_on_total and (is_plain or having.unit):
            meant = ["sum", "integral"]  # a limit tests the first, and one in kW is not on kWh
    elif all(is_counter(job, series) for series in every):
        meant = ["increase", *["sum"] * is_plain]
        result.warnings.append(Message("stat.counter"))
    else:
        return statistics
    return list(
        dict.fromkeys(n for name in statistics for n in (meant if name == "sum" else [name]))
    )


def is_rate(job: Job, series: Series) -> bool:
    return bool(series.step and units.total_of(units.unit_named(job.unit(series))))


def is_counter(job: Job, series: Series) -> bool:
    """Going by its first station or machine."""
    from tagtalk.analysis import counters  # it needs numpy, which a plain figure does not wait for

    assert series.tag
    stations = job.split(series.table, (series.tag,), splitting(series.table))
    return bool(stations) and counters.is_counter(job, stations[0])
