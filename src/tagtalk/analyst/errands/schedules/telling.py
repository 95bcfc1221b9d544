"""Schedules and crossings, in words."""

from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from tagtalk.analysis import phrases
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.request import Length, Period
from tagtalk.domain.result import Duration, Message, Value
from tagtalk.domain.schedule import LAST_DAY, Cadence, Task
from tagtalk.domain.times import Span, nominal

if TYPE_CHECKING:
    from tagtalk.analysis.crossings import Crossing


def title(task: Task, job: Job) -> Message:
    """`job` is that of the task's request."""
    if not (task.report and task.cadence):
        return Message("schedule.title.alert", test=test(job))
    wanted = task.report
    names = [Series(table, tag).tag_name for table, tags in job.tags.items() for tag in tags]
    subject = list(dict.fromkeys(names)) if wanted.tags else list(task.tables)
    scope = phrases.some(subject, 3)
    filters = [*phrases.period(job.period, job.zone), *job.conditions(job.first_series)]
    if filters := [*map(phrases.label, wanted.labels), *filters]:
        scope = Message("scope.series", tag=scope, owner=filters)
    kind = Message("schedule.plain")
    if named := "forecast" if wanted.forecast else wanted.kind:
        kind = Message("report.link", kind=Message(f"report.kind.{named}"))
    kind = Message("schedule.template", name=wanted.template) if wanted.template else kind
    return Message("schedule.title.report", kind=kind, subject=scope, when=how_often(task.cadence))


def how_often(cadence: Cadence) -> Message:
    at, days = (
        f"{cadence.at:%H:%M}",
        phrases.period(Period(weekdays=cadence.weekdays), ZoneInfo("UTC")),
    )
    length = Length(count=cadence.count, unit=cadence.every)
    every: Value = Message(f"schedule.every.{cadence.every}")
    if cadence.count > 1:
        every = Message("schedule.every.several", length=Duration(nominal(length), cadence.every))
    if cadence.every in ("minute", "hour"):
        start = Message("schedule.starting", at=at) if at != "00:00" else None
        return Message("schedule.when.elapsed", every=every, start=start, days=days)
    if cadence.every == "week":
        return Message("schedule.when.weekly", every=every, days=days, at=at)
    if cadence.every == "day":
        return Message("schedule.when.daily", every=every, at=at)
    if cadence.weekdays:
        nth = Message(f"schedule.nth.{min(cadence.day, 5)}")
        names = [Message(f"weekday.{day}") for day in cadence.weekdays]
        return Message("schedule.when.nth", every=every, nth=nth, days=names, at=at)
    key = "last_day" if cadence.day == LAST_DAY else "monthly"
    return Message(f"schedule.when.{key}", every=every, day=cadence.day, at=at)


def test(job: Job, series: Series | None = None) -> Message:
    """What an alert watches for: in one series, or in all that it covers."""
    request = job.request
    names = [Series(table, tag).tag_name for table, tags in job.tags.items() for tag in tags]
    table, tags = next(iter(job.tags.items()))
    subject = series.tag_name if series else phrases.some(list(dict.fromkeys(names)), 3)
    tests = job.conditions(series or Series(table, tags[0]), subject=subject)
    owner: list[Value] = [value for _, value in series.labels] if series else []
    where = [*(owner or map(phrases.label, request.labels)), *phrases.period(job.period, job.zone)]
    if (
        sum(tags[0].name in one.tags_by_name for one in job.catalog.tables) > 1
        and not table.has_unnamed_tag
    ):
        where = [*([series.table.name] if series else request.tables), *where]
    said = Message("schedule.test", tests=tests)
    if request.lasting:
        length = Duration(nominal(request.lasting), request.lasting.unit)
        said = Message("schedule.lasting", tests=tests, length=length)
    return Message("scope.series", tag=said, owner=where) if where else said


def crossed(job: Job, crossing: "Crossing") -> Message:
    series, end = crossing.series, crossing.end
    own = [c for c in job.request.conditions if c.tag in (None, series.tag and series.tag.name)]
    limit = job.test(own[0], series) if own else None
    is_low = limit and (
        limit.op[0] == "<" or (limit.op == "outside" and crossing.low < limit.value)
    )
    reached = None
    if limit and limit.op not in ("=", "!="):
        statistic, value = ("min", crossing.low) if is_low else ("max", crossing.high)
        during = Span(crossing.start, (end or crossing.start) + 1)
        reached = Message(
            "schedule.reached", value=job.fact(series, statistic, value, period=during)
        )
    until = Message("schedule.goes_on")
    if end is not None:
        until = Message(
            f"schedule.{'once' if end == crossing.start else 'over'}", time=job.moment(end, series)
        )
    start = job.moment(crossing.start, series)
    return Message(
        "schedule.crossed", test=test(job, series), time=start, reached=reached, until=until
    )
