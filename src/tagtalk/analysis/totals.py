"""What "total" means where adding the samples up would mislead: for a rate, and for a counter."""

from tagtalk.analysis import conversions
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.domain import units
from tagtalk.domain.result import Message, Result


def with_true_total(job: Job, statistics: list[str], result: Result) -> list[str]:
    """The statistics, with the one that a sum was most likely meant as put before it."""
    if "sum" not in statistics:
        return statistics
    place, having = statistics.index("sum"), job.request.having
    every = [Series(table, tag) for table, tags in job.tags.items() for tag in tags]
    if not every:
        return statistics
    if all(is_rate(job, series) for series in every):
        meant = "integral"
        # A limit with no unit of energy or volume is on the plain sum, as it was asked.
        if having and not conversions.is_total_of(job.unit(every[0]), having.unit):
            place += 1
    elif all(is_counter(job, series) for series in every):
        meant = "increase"
        result.warnings.append(Message("stat.counter"))
    else:
        return statistics
    return list(dict.fromkeys([*statistics[:place], meant, *statistics[place:]]))


def is_rate(job: Job, series: Series) -> bool:
    return bool(series.step and units.total_of(units.unit_named(job.unit(series))))


def is_counter(job: Job, series: Series) -> bool:
    """Going by its first station or machine."""
    from tagtalk.analysis import counters  # it needs numpy, which a plain figure does not wait for

    assert series.tag
    stations = job.split(series.table, (series.tag,), splitting(series.table))
    return bool(stations) and counters.is_counter(job, stations[0])
