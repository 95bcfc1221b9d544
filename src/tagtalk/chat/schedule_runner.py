"""One server's work on the schedules: reports that are due, alerts, and their delivery."""

import logging
import secrets
from collections import deque
from typing import TYPE_CHECKING

from tagtalk.analysis.job import Job
from tagtalk.analyst.errands.reports.writing import write
from tagtalk.analyst.errands.schedules import telling, timing
from tagtalk.analyst.errands.schedules.progress import job_of
from tagtalk.chat import webhooks
from tagtalk.domain.errors import SourceError, Stopped, TagtalkError
from tagtalk.domain.query import Reader
from tagtalk.domain.request import Period
from tagtalk.domain.result import CannotAnswer, Message, Moment, Result, Value
from tagtalk.domain.schedule import SENT, Entry, Outcome, Schedule, Task
from tagtalk.domain.times import MINUTE, to_datetime, zone_named
from tagtalk.store.schedule_claims import Claims
from tagtalk.store.schedules import can_do
from tagtalk.store.webhooks import webhook_of
from tagtalk.wording import Voice

if TYPE_CHECKING:
    from tagtalk.analysis.crossings import Crossing
    from tagtalk.chat.workspace import Workspace

MOST_MADE_UP = 10  # due times that were missed while no server ran
MOST_STARTS = 3
MOST_CROSSINGS = 20  # of one alert in one look; the rest are told together
RETRY_AFTER = (MINUTE, 10 * MINUTE)
OUTAGE_PATIENCE = 60 * MINUTE  # for which a report is tried again, each minute
_NAMES_SECONDS = 60
_log = logging.getLogger(__name__)


def _voice(task: Task) -> Voice:
    return Voice(task.language, zone_named(task.zone))


class Runner:
    """Each step takes the time, so that a test can set the clock."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._claims = Claims(workspace.store, secrets.token_hex(8))
        self._readers: dict[str, Reader] = {}  # the latest of each kind of work
        self._outages: dict[int, tuple[int, int]] = {}  # a result's first and latest failure
        self._is_stopped = False

    def check_in(self, now: int) -> None:
        self._claims.check_in(self._given_tables(), now)

    def interrupt(self) -> None:
        self._is_stopped = True
        for reader in list(self._readers.values()):
            reader.interrupt()

    def check_out(self) -> None:
        self._claims.check_out()

    def _given_tables(self) -> list[str] | None:
        workspace = self._workspace
        if workspace.saves_imports:
            return None
        return list(workspace.source.catalog(age=_NAMES_SECONDS).tables_by_name)

    def _is_ours(self, one: Schedule) -> bool:
        return not self._is_stopped and can_do(one.task, self._given_tables())

    def _job(self, task: Task) -> Job:
        source = self._workspace.source
        reader = self._readers["report" if task.report else "alert"] = source.reader()
        if self._is_stopped:
            raise Stopped
        # An alert reads past the end that the catalog knows of, so an older one will do.
        catalog = source.catalog(age=0 if task.report else _NAMES_SECONDS)
        if catalog.absent and not catalog.tables_by_name.keys() >= set(task.tables):
            raise SourceError(f"The database cannot be reached: {', '.join(catalog.absent)}.")
        return job_of(task, catalog, reader)

    def _failure(self, error: Exception, one: Schedule) -> str:
        reason: Value = Message("schedule.internal")
        if isinstance(error, TagtalkError):
            reason = self._workspace.without_paths(str(error), one.owner)
        else:
            _log.error("Schedule %s failed", one.id, exc_info=error)
        return _voice(one.task).markdown(Message("schedule.failed", reason=reason))

    # Reports

    def write_reports(self, now: int) -> None:
        for one in self._claims.active():
            if one.task.cadence and int(one.progress) <= now and self._is_ours(one):
                self._take_due_times(one, now)
        for entry in self._claims.waiting(now):
            is_too_soon = entry.id in self._outages and now < self._outages[entry.id][1] + MINUTE
            if not is_too_soon and self._is_ours(entry.schedule) and self._claims.claim(entry, now):
                outcome = self._written(entry, now)
                artifacts = self._workspace.desk(entry.schedule.owner).artifacts
                is_lost = not self._claims.finish(entry, outcome)
                spare = [outcome.artifact] if is_lost and outcome.artifact else []
                for name in (*spare, *self._claims.forget_old(entry.schedule)):
                    artifacts.remove(name)

    def _take_due_times(self, one: Schedule, now: int) -> None:
        assert one.task.cadence
        voice, first = _voice(one.task), int(one.progress)
        due, count, latest = first, 0, deque[int](maxlen=MOST_MADE_UP)
        for due in timing.due_times(one.task.cadence, first - 1, voice.zone):
            if due > now:
                break
            count += 1
            latest.append(due)
        outcomes = [Outcome(time, "running") for time in latest]
        if missed := count - len(latest):
            said = Message("schedule.missed", count=missed, time=Moment(first))
            outcomes.insert(0, Outcome(first, "missed", voice.markdown(said)))
        self._claims.move_on(one, str(due), outcomes)

    def _written(self, entry: Entry, now: int) -> Outcome:
        task, due = entry.schedule.task, entry.outcome.due
        assert task.report and task.cadence
        voice, desk = _voice(task), self._workspace.desk(entry.schedule.owner)
        if entry.starts >= MOST_STARTS:
            return Outcome(due, "failed", voice.markdown(Message("schedule.gave_up")))
        since, _ = self._outages.pop(entry.id, (now, now))
        dates = timing.period_at(task.cadence, task.window, due, voice.zone)
        period = (*task.report.periods, Period())[0]
        period = period.model_copy(update={"start": dates.start, "end": dates.end})
        wanted = task.report.model_copy(update={"periods": (period,)})
        try:
            job = self._job(task).amended(periods=wanted.periods)
            written = write(wanted, job, desk, task.language, now)
        except CannotAnswer as reason:
            is_empty = reason.result.outcome == "no_data"
            return Outcome(due, "empty" if is_empty else "failed", voice.answer(reason.result))
        except Exception as error:
            is_passing = isinstance(error, SourceError) and now < since + OUTAGE_PATIENCE
            if is_passing or self._is_stopped:
                self._outages[entry.id] = since, now
                return Outcome(due, "running")
            return Outcome(due, "failed", self._failure(error, entry.schedule))
        made = written.edition.report
        heading = Message("report.name", title=made.title, subject=made.subject, scope=made.scope)
        text = voice.answer(Result([heading, *written.main_findings], made.warnings))
        return Outcome(due, "done", text, written.artifact.id)

    # Alerts

    def check_alerts(self, now: int) -> None:
        for one in self._claims.active():
            if one.task.alert and self._is_ours(one):
                self._check(one, now)

    def _check(self, one: Schedule, now: int) -> None:
        from tagtalk.analysis import crossings

        voice, before = _voice(one.task), crossings.Watch.model_validate_json(one.progress)
        try:
            job = self._job(one.task)
            watch, found = crossings.advance(job, before, now)
            outcomes = _told(job, found, voice)
        except Exception as error:
            # It is told once. The place is kept, so nothing is missed when the data is back.
            if before.failure or self._is_stopped:
                return
            text = (
                voice.answer(error.result)
                if isinstance(error, CannotAnswer)
                else self._failure(error, one)
            )
            watch = before.model_copy(update={"failure": text})
            outcomes = [Outcome(now, "failed", text)]
        if (
            watch != before
            and self._claims.move_on(one, watch.model_dump_json(), outcomes)
            and outcomes
        ):
            self._claims.forget_old(one)

    # Delivery

    def deliver(self, now: int) -> None:
        failing: set[str] = set()  # so that one dead address keeps nobody else waiting
        for entry in self._claims.undelivered(now):
            owner, tries = entry.schedule.owner, entry.deliveries
            again = now + RETRY_AFTER[tries] if tries < len(RETRY_AFTER) else None
            if (
                self._is_stopped
                or owner in failing
                or not self._claims.claim_delivery(entry, again)
            ):
                continue
            url = webhook_of(self._workspace.store, owner)
            try:
                if url:
                    self._post(url, entry)
            except webhooks.Undelivered as error:
                failing.add(owner)
                self._claims.note_delivery(entry, str(error), again if error.may_pass else None)
            else:
                self._claims.note_delivery(entry, SENT if url else None, None)

    def _post(self, url: str, entry: Entry) -> None:
        one, outcome = entry.schedule, entry.outcome
        is_a_failure = outcome.status != "done"
        message = {
            "id": f"{one.id}-{entry.id}",
            "kind": "report" if one.task.report else "alert",
            "status": outcome.status,
            "schedule": one.title,
            "time": to_datetime(outcome.due, zone_named(one.task.zone)).isoformat(),
            "text": for_a_channel(f"{one.title}\n\n" * is_a_failure + outcome.text),
        }
        artifacts = self._workspace.desk(one.owner).artifacts
        page = artifacts.page(outcome.artifact) if outcome.artifact else None
        try:
            webhooks.post(url, message | ({"html": page.decode()} if page else {}))
        except webhooks.Undelivered as error:
            if not (page and error.status == webhooks.TOO_LARGE):
                raise
            webhooks.post(url, message)


def for_a_channel(text: str) -> str:
    """Chat services read <!channel> and <url|text> in a message, and a tag may be named so."""
    return text.replace("\\<", "<").replace("<", "‹").replace("‹ ", "< ")


def _told(job: Job, found: "list[Crossing]", voice: Voice) -> list[Outcome]:
    said = [(one.start, telling.crossed(job, one)) for one in found[:MOST_CROSSINGS]]
    if rest := found[MOST_CROSSINGS:]:
        first, last = (job.moment(one.start, one.series) for one in (rest[0], rest[-1]))
        more = Message("schedule.more", test=telling.test(job), count=len(rest), a=first, b=last)
        said.append((rest[-1].start, more))
    return [Outcome(time, "done", voice.markdown(message)) for time, message in said]
