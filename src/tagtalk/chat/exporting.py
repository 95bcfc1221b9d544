"""Files that a user takes away: a page, a table, or a whole conversation."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tagtalk.analysis.job import Job
from tagtalk.analysis.operations import Malformed, carry_out, check
from tagtalk.chat.answer import Answer, Json
from tagtalk.chat.history import History, PastTurn
from tagtalk.chat.tabulating import raw_rows
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.errors import SourceError
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message
from tagtalk.domain.times import zone_named
from tagtalk.render import exports
from tagtalk.wording import Voice

MOST_EXPORTED_ROWS = 200_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    content: bytes


def page_file(title: str, page: bytes) -> File:
    return File(exports.file_name(title, "html"), "text/html; charset=utf-8", page)


def table_file(
    workspace: Workspace, owner: str, answer: Answer, place: int, kind: Literal["csv", "xlsx"]
) -> File:
    table = answer.tables[place]
    voice = Voice(answer.language, zone_named(table["zone"]))
    if request := answer.requests.get(f"table{place}"):
        table = _whole(workspace, owner, table, Request.model_validate(request), voice)
    about = [
        (voice.plain(Message("export.question")), answer.question),
        *((one["name"], one["value"]) for one in answer.understood),
        *((voice.plain(Message("export.note")), note) for note in answer.assumptions),
    ]
    sheet = exports.sheet_of(_with_units(table, answer.facts, voice), about, voice)
    note = voice.plain(Message("export.first", count=len(sheet.rows))) if sheet.cut else ""
    name = exports.file_name(answer.question, kind, note)
    if kind == "csv":
        return File(name, "text/csv; charset=utf-8", exports.as_csv(sheet))
    return File(name, _XLSX, exports.as_xlsx(sheet, voice))


def _with_units(table: Json, facts: list[Json], voice: Voice) -> Json:
    """On the page the sentences give the units. A file of one tag has them in its headers."""
    names = [at for at, column in enumerate(table["columns"]) if column in ("tag", "table")]
    listed = {tuple(row[at] for at in names) for row in table["rows"]}
    if len(listed) != 1 or len({(fact["table"], fact["tag"]) for fact in facts}) != 1:
        return _with_unit_column(table, facts, voice)

    def headed(column: str, header: str, kind: str) -> str:
        units = {fact["unit"] for fact in facts if fact["statistic"] == column}
        unit = units.pop() if len(units) == 1 and kind == "number" else None
        return f"{header} ({unit})" if unit else header

    return table | {
        "headers": list(map(headed, table["columns"], table["headers"], table["types"]))
    }


def _with_unit_column(table: Json, facts: list[Json], voice: Voice) -> Json:
    """Facts cover only the rows that are spoken of, so a tag that has none gets an empty cell."""
    columns = table["columns"]
    if "tag" not in columns or {"table", "unit"} & set(columns) or table["kind"] == "sql":
        return table
    units: defaultdict[str, set[str | None]] = defaultdict(set)
    for fact in facts:
        if fact["statistic"] in columns and fact["statistic"] != "count":
            units[fact["tag"]].add(fact["unit"])
    if any(len(some) > 1 for some in units.values()) or not any(map(any, units.values())):
        return table
    unit_of, at = {tag: some.pop() for tag, some in units.items()}, columns.index("tag")
    return table | {
        "headers": [*table["headers"], voice.plain(Message("column.unit"))],
        "types": [*table["types"], "text"],
        "rows": [[*row, unit_of.get(row[at])] for row in table["rows"]],
    }


def _whole(workspace: Workspace, owner: str, table: Json, request: Request, voice: Voice) -> Json:
    """The request is run again. It stays cut unless that gives the very rows that were shown."""
    source = workspace.desk(owner).source
    try:
        catalog, reader = source.catalog(), source.reader()
        job = Job(request, catalog, reader, voice.zone, most_rows=MOST_EXPORTED_ROWS)
        check(job)
        found = carry_out(job).tables
    except (CannotAnswer, Malformed, SourceError):
        return table
    for longer in found:
        rows = raw_rows(longer, voice)
        if list(longer.columns) == table["columns"] and _starts_with(rows, table["rows"]):
            return table | {"rows": rows, "truncated": longer.truncated}
    return table


def _starts_with(rows: list[list[str | float | None]], first: list[list[object]]) -> bool:
    def is_same(new: object, old: object) -> bool:
        if isinstance(new, float) and isinstance(old, float):
            return math.isclose(new, old, rel_tol=1e-9)  # parallel sums differ in the last digit
        return new == old

    pairs = zip(rows, first, strict=False)
    return len(rows) >= len(first) and all(all(map(is_same, new, old)) for new, old in pairs)


def conversation_file(workspace: Workspace, owner: str, conversation: str, site: str) -> File:
    history, zone = History(workspace, owner), workspace.zone_of(owner)
    title = history.conversations.get(conversation).title
    parts, language = [f"# {exports.markdown_line(title or 'Tagtalk')}"], "en"
    for turn in history.turns(conversation):
        language = turn.answer.language if turn.answer else language
        parts.append(_turn_markdown(turn, site.rstrip("/"), Voice(language, zone)))
    content = ("\n\n".join(parts) + "\n").encode(errors="replace")
    return File(exports.file_name(title, "md"), "text/markdown; charset=utf-8", content)


def _turn_markdown(turn: PastTurn, site: str, voice: Voice) -> str:
    asked = datetime.fromisoformat(turn.asked).astimezone(voice.zone)
    if turn.answer:
        said = exports.answer_markdown(turn.answer.to_dict(), site, voice)
    else:
        said = voice.markdown(Message("export.unanswered", reason=turn.message))
    when = f"{asked:%Y-%m-%d %H:%M} ({voice.zone.key})"
    return f"## {exports.markdown_line(turn.question)}\n\n{when}\n\n{said}"
