"""Spells out what a request only implies, so that each operation meets one form of it."""

from dataclasses import replace

from tagtalk.analysis import groups, lookup
from tagtalk.analysis.figures import COUNTS
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.query import Filter, Selection, Test
from tagtalk.domain.request import Condition
from tagtalk.domain.result import CannotAnswer, Message

MOST_BARS = 40


def filled_in(job: Job) -> Job:
    for step in (_by_state, _by_label, _tested_tag, _chart_for_limits, _groups_for_chart):
        job = step(job)
    return job


def _by_state(job: Job) -> Job:
    """A group per state of a tag is a period per state: "while it is on", "while it is off"."""
    request, state = job.request, lookup.grouping_state(job.request, job.catalog)
    if state is None:
        return job
    table, tag = state
    if any(period.when for period in job.periods) or has_fractions(job, table, tag):
        raise CannotAnswer("clarify", Message("not_a_state", tag=tag.name))
    tests = [Condition(tag=tag.name, op="=", value=value) for value in range(len(tag.states) or 2)]
    periods = tuple(p.model_copy(update={"when": test}) for p in job.periods for test in tests)
    by = tuple(group for group in request.by if group != "label")
    job = job.amended(periods=periods, by=by, by_label=None)
    if request.op == "describe":
        return job.amended(op="stat", stats=("count",), tags=(tag.name,), tables=(table.name,))
    return job.amended(stats=("mean",)) if request.op == "stat" and not request.stats else job


def has_fractions(job: Job, table: Table, tag: Tag) -> bool:
    """A tag that runs from 0 to 1 may be a ratio rather than a flag."""
    between = Filter(tests=(Test(">", 0), Test("<", 1)))
    selection = Selection(table, (tag,), Series(table, tag).extent, job.zone)
    return bool(job.aggregate(replace(selection, where=between), ()))


def _by_label(job: Job) -> Job:
    request = job.request
    if request.by_label and "label" not in request.by and request.op in ("stat", "runs", "corr"):
        return job.amended(by=("label", *request.by))
    return job


def _tested_tag(job: Job) -> Job:
    """In a long table, "how often is X above 5" is about X, not about every tag at those times."""
    request = job.request
    is_counting = request.run == "cond" or (request.stats and set(request.stats) <= set(COUNTS))
    if request.tags or "tag" in request.by or not (is_counting and request.conditions):
        return job
    name = request.conditions[0].tag
    tables = [table for table in job.tags if name in table.tags_by_name]
    is_one_tag = all(condition.tag == name for condition in request.conditions)
    if tables and (is_one_tag or tables[0].is_long):
        return job.amended(tags=(name,))
    return job


def _chart_for_limits(job: Job) -> Job:
    request = job.request
    if request.op == "stat" and request.limit_lines and not request.view:
        return job.amended(view="line")
    return job


def _groups_for_chart(job: Job) -> Job:
    """Bars and heat maps need groups, so choose some if the request names too few."""
    request, keys = job.request, groups.time_keys(job.request)
    if request.op != "stat" or request.view not in ("bar", "heatmap"):
        return job
    rivals = (sum(map(len, job.tags.values())), len(job.periods))
    is_several = max(rivals) > 1 or any(map(job.compared_labels, job.tags))
    length = groups.round_length(job.whole_span(job.period), MOST_BARS)
    if request.view == "bar":
        if keys or is_several:
            return job.amended(stats=request.stats if set(request.stats) - {"raw"} else ("mean",))
        return job.amended(every=length)
    if len(keys) >= 2 or (keys and is_several):
        return job
    if is_several:
        return job.amended(every=length)
    if request.every and request.every.unit in ("second", "minute", "hour"):
        return job.amended(by=("day", "clockhour"), every=None)
    down = next((group for group in request.by if group not in ("hour", "clockhour")), "day")
    return job.amended(by=("clockhour",) if request.every else (down, "clockhour"))
