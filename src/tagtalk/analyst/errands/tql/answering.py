"""Answers with a script. None is shown unless it has passed the checker."""

import threading
from typing import TYPE_CHECKING

from tagtalk.agent import Output
from tagtalk.analyst.errands.errand import done
from tagtalk.analyst.errands.tql.compiling import Wishes, compiled
from tagtalk.analyst.errands.tql.placing import server_of, servers
from tagtalk.analyst.errands.tql.trying import rows_of
from tagtalk.analyst.tools import reading_data
from tagtalk.analyst.turn import Turn
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.errors import ConnectionLost
from tagtalk.domain.raw_sql import SqlRefused
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Code, DataTable, Fact, Message, Result
from tagtalk.render.tql import Checked, check, is_same, mend
from tagtalk.sources.machbase.client import Refused

if TYPE_CHECKING:
    from tagtalk.sources.machbase.source import MachbaseSource

NAME = "tql"


def written(turn: Turn, request: Request, stop: threading.Event) -> Output:
    job = turn.job(request)
    with reading_data(turn):
        try:
            neo = next((server_of(table, turn.desk) for table in job.tags), None)
            made = compiled(job, turn.language, Wishes(is_in_neo=neo is not None))
        except CannotAnswer as reason:
            if reason.result.outcome == "no_data":
                return done(turn, NAME, reason.result)
            raise
        checked = _harmless(made.script)
        result = Result([Message("tql.written", title=made.title), _block(checked)])
        if neo is None:
            result.lines.append(Message(f"tql.{'elsewhere' if servers(turn.desk) else 'not_run'}"))
        elif (rows := _tried(checked, neo, stop)) and not rows.rows:
            return done(
                turn,
                NAME,
                Result([Message("tql.no_rows_for", title=made.title)], outcome="no_data"),
            )
        else:
            _tell_rows(result, rows, checked)
    result.lines += made.notes
    turn.memory.request = request if request.op != "describe" else turn.memory.request
    turn.memory.notes.pop(NAME, None)
    return done(turn, NAME, result, job=job, requests=(request,), script=checked.text)


def given(turn: Turn, script: str, stop: threading.Event) -> Output:
    with reading_data(turn):
        checked, neos = _harmless(script), servers(turn.desk)
        opening = Message("tql.mended_to" if turn.adjustments else "tql.valid")
        result = Result([opening, _block(checked)])
        if len(neos) == 1:
            _check_reach(turn, checked, neos[0], stop)
            _tell_rows(result, _tried(checked, neos[0], stop), checked)
        else:
            result.lines.append(Message("tql.several" if neos else "tql.not_run"))
    if not _is_the_users(turn, script):
        result.tables.clear()  # a model could have selected any figure that it liked
    turn.memory.notes[NAME] = checked.text
    return done(turn, NAME, result, script=checked.text)


def _harmless(script: str) -> Checked:
    checked = check(script)
    if checked.may_run:
        return checked
    key = "tql.has_effects" if checked.is_valid else "tql.invalid"
    reasons = [Message("tql.reason", text=one) for one in (checked.problems or checked.effects)[:5]]
    raise CannotAnswer("declined", Message(key), *reasons)


def _check_reach(turn: Turn, script: Checked, neo: "MachbaseSource", stop: threading.Event) -> None:
    """Neo runs a script as SYS, so it could read tables that were not meant for this chat."""
    if turn.desk.is_admin and not neo.connection.tables:
        return
    from tagtalk.sources.machbase.raw import RawSql

    own = Catalog(tuple(t for t in turn.catalog.tables if server_of(t, turn.desk) is neo))
    try:
        if not script.shows_all_its_sql:
            raise SqlRefused("Write its query out in SQL(), with no comment lines inside.")
        for sql in script.queries:
            RawSql(neo.client, turn.zone, stop).check_reach(sql, own)
    except SqlRefused as error:
        raise CannotAnswer("declined", Message("tql.out_of_reach", reason=str(error))) from None


def _tried(script: Checked, neo: "MachbaseSource", stop: threading.Event) -> DataTable | None:
    """None if Neo cannot be reached: the script is still worth having."""
    try:
        return rows_of(script, neo, stop)
    except ConnectionLost:
        return None
    except Refused as error:
        raise CannotAnswer("declined", Message("tql.refused", reason=error.reason)) from None


def _tell_rows(result: Result, rows: DataTable | None, script: Checked) -> None:
    if rows is None:
        result.lines.append(Message("tql.unreachable"))
    elif not rows.rows:
        result.lines.append(Message("tql.no_rows"))
        result.outcome = "no_data"
    else:
        count = Fact(len(rows.rows), "rows", query=next(iter(script.queries), None))
        result.lines.append(Message("tql.ran_cut" if rows.truncated else "tql.ran", count=count))
        result.tables.append(rows)


def _block(script: Checked) -> Message:
    return Message("block", text=Code(script.text, "tql"))


def _is_the_users(turn: Turn, script: str) -> bool:
    read = turn.planned_call
    pasted = read.arguments.get("script") if read and read.tool == NAME else None
    return isinstance(pasted, str) and is_same(mend(pasted).text, script)
