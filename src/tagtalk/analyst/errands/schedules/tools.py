"""The `schedule` tool, which only proposes, and those that act once the user has said yes."""

import time
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from tagtalk.agent import Context, Output, Rejected, tool
from tagtalk.analysis import operations, phrases
from tagtalk.analysis.job import Job
from tagtalk.analyst import fixers
from tagtalk.analyst.errands import confirming
from tagtalk.analyst.errands.errand import done
from tagtalk.analyst.errands.reports.tool import (
    as_the_question_says,
    notes_said_aloud,
    with_amounts,
)
from tagtalk.analyst.errands.reports.writing import template_of
from tagtalk.analyst.errands.schedules import telling, timing
from tagtalk.analyst.errands.schedules.order import Order
from tagtalk.analyst.errands.schedules.progress import job_of, resume, start_of
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS, NeedsTheUser, reading_data
from tagtalk.analyst.turn import Turn
from tagtalk.domain.calendar import MONTHS_IN
from tagtalk.domain.errors import Stopped
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import Length, Request
from tagtalk.domain.result import CannotAnswer, Link, Message, Moment, Result, Value
from tagtalk.domain.schedule import Cadence, Schedule, Task, Window
from tagtalk.domain.times import NOMINAL, nominal, to_datetime
from tagtalk.store.schedules import MOST_SCHEDULES, Schedules, can_do, live_servers
from tagtalk.store.webhooks import webhook_of

_NAME = "schedule"
_TEXT = {"type": "string"}
_TEST = {"tag": _TEXT, "op": _TEXT, "value": {"type": "number"}}
_SHOWN = {
    "every": {"enum": ["hour", "day", "week", "month"]},
    "weekdays": {"type": "array", "items": {"type": "integer"}},
    "at": _TEXT,
    "conditions": {"type": "array", "items": {"type": "object", "properties": _TEST}},
}


@tool
def schedule(ctx: Context[Turn], order: Order) -> Output:
    """Propose a recurring report (every; Monday=0; at HH:MM) or an alert (conditions)."""
    turn, now = ctx.state, time.time_ns()
    if not (order.every or order.conditions):
        return done(turn, _NAME, _listing(turn))
    if len(_own(turn).listed()) >= MOST_SCHEDULES:
        full = Result([Message("schedule.too_many", most=MOST_SCHEDULES)], outcome="declined")
        raise NeedsTheUser(full, turn.voice)
    with reading_data(turn):
        task = _report_task(order, turn, now) if order.every else _alert_task(order, turn)
        job = job_of(task, turn.catalog, turn.reader)
        operations.check(job)
    if any(one.task == task for one in _own(turn).listed()):
        return done(
            turn, _NAME, Result([Message("schedule.exists", title=telling.title(task, job))])
        )
    lines = [Message("schedule.confirm", title=telling.title(task, job)), _first(task, job, now)]
    warnings = [*notes_said_aloud(turn), *_unserved(task, turn, now)]
    question = Result([*lines, _destination(turn)], warnings)
    arguments = task.model_dump(mode="json", exclude_defaults=True)
    return confirming.propose(turn, _NAME, question, add_schedule, arguments)


def _own(turn: Turn) -> Schedules:
    return Schedules(turn.desk.store, turn.desk.owner)


def _task(turn: Turn, request: Request, **what: object) -> Task:
    job = turn.job(request)
    shared = {"language": turn.language, "zone": job.zone.key}
    tables = [table.name for table in job.tags]
    return Task.model_validate(
        shared | what | {"tables": tables, "is_of_saved_data": turn.desk.has_saved_data}
    )


def _report_task(order: Order, turn: Turn, now: int) -> Task:
    from tagtalk.recipes.report.kinds import choose

    wanted = order.report or ReportRequest.model_validate(turn.memory.report or {})
    template_of(wanted, turn.desk)
    zone = turn.job(wanted.scope()).zone
    today, fields = to_datetime(now, zone), order.model_dump(include=set(Cadence.model_fields))
    is_weekly = order.every == "week" or (order.every == "day" and order.weekdays)
    fields |= {"every": "week", "weekdays": order.weekdays or (0,)} if is_weekly else {}
    fields["at"] = order.at.replace(second=0, microsecond=0, tzinfo=None)
    if order.count > 1 and order.every in ("day", "week"):  # counted from the next that comes
        fields["since"] = today.date() + timedelta(days=today.time() >= fields["at"])
    elif 12 % (order.count * MONTHS_IN.get(order.every or "day", 0) or 1):
        raise CannotAnswer("clarify", Message("schedule.odd_months"))
    cadence, window = Cadence.model_validate(fields), order.window
    if not window and wanted.periods:
        # "This report" keeps a period such as "the last 7 days", unless it would come twice.
        kept = timing.window_of(wanted.periods[-1], today, zone)
        window = kept if kept and not _repeats(kept, cadence) else None
    undated = [p.model_copy(update={"start": None, "end": None}) for p in wanted.periods[-1:]]
    wanted = with_amounts(wanted.model_copy(update={"periods": tuple(undated)}), turn)
    covered = choose(wanted, turn.job(wanted.scope())).job.request
    return _task(turn, covered, report=wanted, cadence=cadence, window=window)


def _repeats(window: Window, cadence: Cadence) -> bool:
    every = nominal(Length(count=cadence.count, unit=cadence.every)) // max(
        1, len(cadence.weekdays)
    )
    return window.kind == "previous" and nominal(window.length) > every


def _alert_task(order: Order, turn: Turn) -> Task:
    tested = next((one.tag for one in order.conditions if one.tag), None)
    if not (order.tags or tested):
        raise Rejected("An alert needs the tag to watch: give each condition its tag.")
    request = Request(
        op="runs",
        run="cond",
        tags=order.tags or (str(tested),),
        periods=(order.during,) if order.during else (),
        **order.model_dump(include={"tables", "labels", "conditions", "lasting"}),
    )
    return _task(turn, request, alert=request)


def _first(task: Task, job: Job, now: int) -> Message:
    if not task.cadence:
        return Message("schedule.each_crossing")
    due = timing.next_due(task.cadence, now, job.zone)
    period = timing.period_at(task.cadence, task.window, due, job.zone)
    covered = phrases.period(period, job.zone)
    return Message("schedule.first", time=Moment(due), zone=job.zone.key, period=covered)


def _destination(turn: Turn) -> Message:
    page: Value = Message("schedule.page")
    page = Link(page, "/schedules") if turn.desk.is_served else page
    has_webhook = webhook_of(turn.desk.store, turn.desk.owner)
    return Message("schedule.to_webhook" if has_webhook else "schedule.to_page", page=page)


def _unserved(task: Task, turn: Turn, now: int) -> list[Message]:
    notes = [] if task.is_of_saved_data else [Message("schedule.given_data", tables=task.tables)]
    is_served = any(can_do(task, tables) for tables in live_servers(turn.desk.store, now))
    notes += [] if is_served or turn.desk.is_served else [Message("schedule.no_server")]
    last = max(turn.catalog.tables_by_name[name].last or now for name in task.tables)
    is_stale = now - last > NOMINAL["week"]
    return notes + [Message("schedule.stale", time=Moment(last, "day"))] * is_stale


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def add_schedule(ctx: Context[Turn], task: Task) -> Output:
    """Saves what the user has confirmed."""
    turn, now = ctx.state, time.time_ns()
    with reading_data(turn):
        job = job_of(task, turn.catalog, turn.reader)
        title = telling.title(task, job)
        progress, holding = start_of(task, job, now)
        if ctx.cancelled.is_set():  # the user has been told that it was not done
            raise Stopped
        _own(turn).add(turn.voice.plain(title), task, progress)
    turn.memory.notes[_NAME] = turn.voice.plain(title)
    result = Result([Message("schedule.added", title=title), _first(task, job, now)])
    if holding:
        names = phrases.some([job.name(series) for series in holding], 3)
        result.lines.append(Message("schedule.holds_now", names=names))
    result.warnings = [n for n in _unserved(task, turn, now) if n.key != "schedule.stale"]
    return done(turn, _NAME, result)


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def change_schedules(
    ctx: Context[Turn], action: Literal["pause", "resume", "delete"], numbers: list[int]
) -> Output:
    """Pauses or resumes at once, and asks before it deletes."""
    turn, own = ctx.state, _own(ctx.state)
    meant = [one for one in own.listed() if one.id in numbers]
    turn.memory.notes[_NAME] = meant[-1].title if meant else None
    if action == "delete":
        question = Result([Message("schedule.confirm_delete", count=len(meant)), *_items(meant)])
        return confirming.propose(turn, _NAME, question, delete_schedules, {"numbers": [*numbers]})
    with reading_data(turn):
        for one in meant:
            if action == "pause":
                own.pause(one.id)
            else:
                resume(own, one, turn.desk.source)
    return done(turn, _NAME, Result([Message(f"schedule.{action}d"), *_items(meant)]))


@tool
def delete_schedules(ctx: Context[Turn], numbers: list[int]) -> Output:
    """Deletes what the user has confirmed."""
    own = _own(ctx.state)
    meant = [one for one in own.listed() if one.id in numbers]
    for one in meant:
        own.remove(one.id)
    return done(ctx.state, _NAME, Result([Message("schedule.deleted"), *_items(meant)]))


def _items(some: list[Schedule]) -> list[Message]:
    return [Message("report.item", text=one.title) for one in some]


def _listing(turn: Turn) -> Result:
    every = _own(turn).listed()
    if not every:
        return Result([Message("schedule.none")])
    lines = [Message("schedule.listed")]
    for place, one in enumerate(every, 1):
        state = Message("schedule.state.paused" if one.is_paused else "schedule.state.watching")
        if one.task.cadence and not one.is_paused:
            state = Message("schedule.state.next", time=Moment(int(one.progress)))
        lines.append(Message("schedule.line", place=place, title=one.title, state=state))
    is_served = turn.desk.is_served or live_servers(turn.desk.store, time.time_ns())
    return Result(
        [*lines, _destination(turn)], [] if is_served else [Message("schedule.no_server")]
    )


schedule.spec = replace(schedule.spec, parameters={"type": "object", "properties": _SHOWN})
schedule.fixer(as_the_question_says)
schedule.fixer(fixers.tag_names)
