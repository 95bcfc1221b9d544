"""Where a schedule starts from: a report's first due time, or the end of an alert's data."""

import time

from tagtalk.analysis.job import Job, Series
from tagtalk.analyst.errands.schedules import timing
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.errors import UsageError
from tagtalk.domain.query import Reader, Source
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer
from tagtalk.domain.schedule import Schedule, Task
from tagtalk.domain.times import zone_named
from tagtalk.store.schedules import Schedules


def job_of(task: Task, catalog: Catalog, reader: Reader) -> Job:
    """It sees only the tables that were confirmed, and none that has been added since."""
    request = task.report.scope() if task.report else task.alert or Request()
    request = request.model_copy(update={"tables": task.tables})
    return Job(request, catalog, reader, zone_named(task.zone))


def start_of(task: Task, job: Job, now: int) -> tuple[str, list[Series]]:
    """Its progress as of now; and of an alert, the series that are past the limit already."""
    if task.cadence:
        return str(timing.next_due(task.cadence, now, job.zone)), []
    from tagtalk.analysis import crossings

    watch, holding = crossings.begin(job, now)
    return watch.model_dump_json(), [one.series for one in holding if one.end is None]


def resume(own: Schedules, one: Schedule, source: Source) -> None:
    """What fell into the pause is not made up for."""
    job = job_of(one.task, source.catalog(), source.reader())
    try:
        own.resume(one.id, start_of(one.task, job, time.time_ns())[0])
    except CannotAnswer:
        raise UsageError(
            f"“{one.title}” cannot be resumed, because its table or tag is not in this data. "
            "Add the data again, or delete the alert."
        ) from None
