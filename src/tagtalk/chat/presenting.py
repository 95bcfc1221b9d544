"""Turns a finished turn into the answer that the user gets."""

import math
from collections.abc import Iterator
from typing import Any

from tagtalk.analysis import phrases
from tagtalk.analysis.job import Series
from tagtalk.analyst.analyst import Conclusion
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.chat.answer import Answer, Json, Step
from tagtalk.chat.artifacts import Artifacts
from tagtalk.domain.result import Cell, DataTable, Duration, Fact, Message, Moment, Result, Value
from tagtalk.domain.times import Span, to_datetime
from tagtalk.wording import Voice
from tagtalk.wording.voice import templates

_ADVANCED_OPERATIONS = ("anomaly", "spectrum", "envelope", "vibration")
_ADVANCED_STATISTICS = frozenset({"rms", "crest", "p2p", "kurtosis"})


def present(
    question: str, turn: Turn, conclusion: Conclusion, steps: list[Step], artifacts: Artifacts
) -> Answer:
    findings, voice = turn.findings, turn.voice
    details: dict[str, Any] = {}
    result = conclusion.reply or (findings[-1].result if findings else Result())
    failure = conclusion.run.failure or next((s.failure for s in conclusion.run.record.steps), None)
    if conclusion.prose is not None:
        text = conclusion.prose
    elif conclusion.reply:
        text = voice.answer(conclusion.reply)
    elif findings:
        text = "\n\n".join(finding.voice.answer(finding.result) for finding in findings)
    else:
        reason = conclusion.run.answer if conclusion.run.failure else str(failure)
        details["error"] = {"kind": failure.kind if failure else "internal", "message": reason}
        text, result = (
            voice.markdown(Message("chat.failed", reason=reason)),
            Result(outcome="failed"),
        )
    if result.outcome == "declined":
        details["reason"] = voice.plain(result.lines[0])
    made, figures = artifacts.make(findings)
    facts = [(fact, finding.voice) for finding in findings for fact in finding.result.facts]
    return Answer(
        question,
        text,
        result.outcome,
        voice.language,
        "advanced" if any(map(_is_advanced, findings)) else "basic",
        conclusion.planner,
        conclusion.model_calls,
        understood=[entry for finding in findings[-1:] for entry in _understood(finding)],
        facts=[_fact(f"f{number}", *found) for number, found in enumerate(facts, 1)],
        assumptions=list(
            dict.fromkeys(f.voice.plain(note) for f in findings for note in f.result.assumptions)
        ),
        tables=[
            _table(table, finding.voice) for finding in findings for table in finding.result.tables
        ],
        artifacts=made,
        steps=[step.to_dict() for step in steps],
        guards=[fired.guard for fired in conclusion.run.record.guards],
        choices=result.choices,
        figures=figures,
        **details,
    )


def _is_advanced(finding: Finding) -> bool:
    request = finding.job.request
    return request.op in _ADVANCED_OPERATIONS or bool(_ADVANCED_STATISTICS & set(request.stats))


def _understood(finding: Finding) -> Iterator[Json]:
    job, voice = finding.job, finding.voice
    table, tags = next(iter(job.tags.items()))
    first = Series(table, tags[0] if tags else None)
    names = list(dict.fromkeys(tag.name for tags in job.tags.values() for tag in tags))
    is_about_tags = job.request.tags or len(names) == 1
    entries: list[tuple[str, Value]] = [
        ("tag", phrases.some(names) if is_about_tags else None),
        ("table", phrases.some([table.name for table in job.tags])),
        ("filter", [*map(phrases.label, job.request.labels), *job.conditions(first)]),
        *(("period", phrases.period(p, job.zone) or Message("scope.all")) for p in job.periods),
        ("zone", job.zone.key),
        ("rows", finding.result.rows),
    ]
    for kind, value in entries:
        if text := voice.plain(value):
            yield {"kind": kind, "name": voice.plain(Message(f"understood.{kind}")), "value": text}


def _time(instant: int | None, voice: Voice) -> str | None:
    return None if instant is None else to_datetime(instant, voice.zone).isoformat()


def _period(span: Span | None, voice: Voice) -> Json | None:
    # Rounded up to what ISO times hold here, so that the end still lies past the last sample.
    return {"start": _time(span.start, voice), "end": _time(span.end + 999, voice)} if span else None


def _fact(name: str, fact: Fact, voice: Voice) -> Json:
    return {
        "id": name,
        "value": _raw(fact.value, voice),
        "unit": fact.unit,
        "statistic": fact.statistic,
        "tag": fact.tag,
        "table": fact.table,
        "labels": list(fact.labels),
        "period": _period(fact.period, voice),
        "time": _time(fact.time, voice),
        "rows": fact.rows,
        "query": fact.query,
    }


def _raw(cell: Cell, voice: Voice) -> str | float | None:
    match cell:
        case Moment(instant):
            return _time(instant, voice)
        case Duration(length):
            return length / 1e9
        case Message():
            return voice.plain(cell)
        case float():
            return float(cell) if math.isfinite(cell) else None
    return cell


def _header(column: str, voice: Voice) -> str:
    for key in (f"column.{column}", f"statistic.{column}", f"group.{column}.other"):
        if key in templates("en") and column != "pct":
            word = voice.plain(Message(key.removesuffix(".other"), count=2))
            return word[:1].upper() + word[1:]
    return column


def _table(table: DataTable, voice: Voice) -> Json:
    return {
        "kind": table.kind,
        "columns": list(table.columns),
        "rows": [[_raw(cell, voice) for cell in row] for row in table.rows],
        "truncated": table.truncated,
        "headers": [_header(column, voice) for column in table.columns],
        "display": [[voice.plain(cell) for cell in row] for row in table.rows],
    }
