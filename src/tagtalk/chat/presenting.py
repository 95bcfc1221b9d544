"""Turns a finished turn into the answer that the user gets."""

from collections.abc import Iterator
from dataclasses import asdict

from tagtalk.analysis import phrases
from tagtalk.analysis.job import Series
from tagtalk.analyst import citing
from tagtalk.analyst.analyst import Conclusion
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.modes import mode_of
from tagtalk.analyst.starters import suggestions
from tagtalk.analyst.tools import SourceFailed
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.chat.answer import Answer, Json, Step
from tagtalk.chat.artifacts import attachments_of
from tagtalk.chat.tabulating import iso_time, raw_cell, table_json
from tagtalk.domain.result import Fact, Message, Result, Value
from tagtalk.domain.times import Span
from tagtalk.wording import Voice


def present(question: str, turn: Turn, conclusion: Conclusion, steps: list[Step]) -> Answer:
    findings, voice = turn.findings, turn.voice
    said, result, error = _ending(turn, conclusion)
    if turn.catalog.absent and not error:
        absent = Result(warnings=[Message("sources.absent", names=list(turn.catalog.absent))])
        said = citing.paragraphs([said, citing.said(absent, voice)])
    attached, usage = attachments_of(findings, turn.desk.artifacts), conclusion.run.usage
    facts = {fact: finding.voice for finding in findings for fact in finding.result.facts}
    facts |= {one.fact: voice for one in said.citations if one.fact not in facts}
    name = turn.references.name
    notes = [
        finding.voice.plain(note)
        for finding in findings
        for note in (*finding.adjustments, *finding.result.assumptions)
    ]
    if conclusion.run.failure and not error:
        notes.append(voice.plain(Message("provider.withheld")))
    return Answer(
        question,
        said.text,
        result.outcome,
        voice.language,
        mode_of(turn.asked.plan.slots) if turn.asked else "basic",
        conclusion.planner,
        conclusion.model_calls,
        understood=[e for one in findings[-1:] if one.is_analysis for e in _understood(one)],
        facts=[_fact(name(fact), fact, its_voice) for fact, its_voice in facts.items()],
        citations=[{"fact": name(c.fact), "start": c.start, "end": c.end} for c in said.citations],
        assumptions=list(dict.fromkeys(notes)),
        tables=[
            table_json(table, finding.voice)
            for finding in findings
            for table in finding.result.tables
        ],
        artifacts=attached.artifacts,
        steps=[step.to_dict() for step in steps],
        guards=[fired.guard for fired in conclusion.run.record.guards],
        suggestions=_suggestions(turn) if result.outcome == "answered" else [],
        choices=result.choices,
        reason=voice.plain(result.lines[0]) if result.outcome == "declined" else None,
        error=error,
        figures=attached.figures,
        requests=attached.requests,
        passages=[asdict(passage) for finding in findings for passage in finding.passages],
        usage={"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens},
    )


def _ending(turn: Turn, conclusion: Conclusion) -> tuple[Cited, Result, Json | None]:
    """What is said, the result that gives its outcome, and the error if there is nothing to say."""
    run, voice = conclusion.run, turn.voice
    if conclusion.reply and conclusion.reply.outcome != "failed":
        return conclusion.prose or citing.said(conclusion.reply, voice), conclusion.reply, None
    if turn.findings and not conclusion.reply:
        said = citing.paragraphs(citing.said(one.result, one.voice) for one in turn.findings)
        return said, (turn.answered or turn.findings)[-1].result, None
    failures = [step.failure for step in run.record.steps if step.failure]
    failure = run.failure or next(
        iter(sorted(failures, key=lambda f: not isinstance(f, SourceFailed))), None
    )
    reason = str(failure)
    if conclusion.is_the_models_fault:  # a guard's reason may quote the false claim
        reason = voice.plain(Message("provider.nothing_true"))
    text = voice.markdown(Message("chat.failed", reason=reason))
    error = {"kind": failure.kind if failure else "internal", "message": reason}
    return Cited(text), Result(outcome="failed"), error


def _suggestions(turn: Turn) -> list[str]:
    return [
        turn.voice.plain(question)
        for last in turn.answered[-1:]
        if last.is_analysis
        for question in suggestions(last.job.request, last.result, turn.catalog)
    ]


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


def _period(span: Span | None, voice: Voice) -> Json | None:
    return (
        {"start": iso_time(span.start, voice), "end": iso_time(span.microsecond_end, voice)}
        if span
        else None
    )


def _fact(name: str, fact: Fact, voice: Voice) -> Json:
    return {
        "id": name,
        "value": raw_cell(fact.value, voice),
        "unit": fact.unit,
        "statistic": fact.statistic,
        "tag": fact.tag,
        "table": fact.table,
        "labels": list(fact.labels),
        "period": _period(fact.period, voice),
        "time": iso_time(fact.time, voice),
        "rows": fact.rows,
        "query": fact.query,
    }
