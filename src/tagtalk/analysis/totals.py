"""What "total" means where adding the samples up would mislead: for a rate, and for a counter."""

from tagtalk.analysis import conversions, figures
from tagtalk.analysis.job import ALL_TIME, Job, Series
from tagtalk.domain import units
from tagtalk.domain.result import Message, Result
from tagtalk.domain.times import Span

PROBED_STEPS = 2000
FEWEST_SAMPLES = 20


def with_true_total(job: Job, statistics: list[str], result: Result) -> list[str]:
    """The statistics, with the one that a sum was most likely meant as put before it."""
    if "sum" not in statistics:
        return statistics
    place, having = statistics.index("sum"), job.request.having
    every = [Series(table, tag) for table, tags in job.tags.items() for tag in tags]
    if not every:
        return statistics
    if all(s.step and units.total_of(units.unit_named(job.unit(s))) for s in every):
        meant = "integral"
        # A limit with no unit of energy or volume is on the plain sum, as it was asked.
        if having and not conversions.is_total_of(job.unit(every[0]), having.unit):
            place += 1
    elif _are_counters(job, every[0]):
        meant = "change"
        result.warnings.append(Message("stat.counter"))
    else:
        return statistics
    return list(dict.fromkeys([*statistics[:place], meant, *statistics[place:]]))


def _are_counters(job: Job, first: Series) -> bool:
    """Whether every series only ever rises. The start of one is read first, as few do."""
    import numpy as np

    if job.request.conditions or not (first.tag and first.step) or first.tag.is_state:
        return False
    whole = job.amended(periods=(), by=(), every=None, pooled=False)
    series = whole.amended(tags=(first.tag.name,), tables=(first.table.name,)).series()[0]
    start = Span(
        first.extent.start, min(first.extent.end, first.extent.start + PROBED_STEPS * first.step)
    )
    for _, values in whole.samples(series, ALL_TIME, start):
        rises = np.diff(values)
        if (rises < 0).any() or np.count_nonzero(rises) < FEWEST_SAMPLES:
            return False
        rows = (one.row for one in figures.compute(whole, ("change", "p2p")))
        return all((row["first"], row["last"]) == (row["min"], row["max"]) for row in rows)
    return False
