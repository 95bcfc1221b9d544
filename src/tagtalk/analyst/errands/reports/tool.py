"""The `report` tool."""

import time
from contextlib import suppress
from dataclasses import replace

from tagtalk.agent import Call, Context, Fix, Output, tool
from tagtalk.analyst import fixers
from tagtalk.analyst.composer import Draft
from tagtalk.analyst.errands.errand import done
from tagtalk.analyst.errands.reports.writing import Written, write
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS, reading_data
from tagtalk.analyst.turn import Turn
from tagtalk.domain.errors import UsageError
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.result import CannotAnswer, Link, Message, Result, Value
from tagtalk.wording import Voice

_SAID_ALOUD = ("report.set_aside", "report.no_such_thing", "report.not_sent", "unused.note")
_TEXT = {"type": "string"}
# The rest of a ReportRequest comes from the question, which the rules read better than a model.
_SHOWN = {
    "kind": {"enum": ["general", "vibration", "finance", "driving"]},
    "tags": {"type": "array", "items": _TEXT},
    "periods": {
        "type": "array",
        "items": {"type": "object", "properties": {"start": _TEXT, "end": _TEXT}},
    },
    "forecast": {"type": "boolean"},
    "template": _TEXT,
}


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def report(ctx: Context[Turn], wanted: ReportRequest) -> Output:
    """Write an HTML report; all fields optional. Your answer is added to it as commentary."""
    turn = ctx.state
    wanted = with_amounts(wanted, turn)
    with reading_data(turn):
        job = turn.job(wanted.scope())
        try:
            written = write(wanted, job, turn.desk, turn.language, time.time_ns())
        except CannotAnswer as reason:
            if reason.result.outcome == "no_data":
                return done(turn, report.name, reason.result)
            raise
    turn.memory.report = wanted.model_dump(mode="json", exclude_defaults=True)
    turn.memory.notes["report"] = written.artifact.id

    def annotate(commentary: str) -> None:
        with suppress(UsageError):  # it has been deleted meanwhile, or stands without one
            turn.desk.artifacts.rewrite(written.artifact, written.edition.html(commentary))

    return done(
        turn,
        report.name,
        _told(written, wanted, turn),
        job=job,
        voice=Voice(turn.language, job.zone),
        requests=(job.request,),
        artifacts=(written.artifact,),
        annotate=annotate,
    )


def with_amounts(wanted: ReportRequest, turn: Turn) -> ReportRequest:
    """Whether a tag adds up is told from its name, which only the reading of words can do."""
    if not turn.asked:
        return wanted
    index = turn.asked.context.index
    draft = Draft(turn.asked.plan.slots, index)
    amounts: list[str] = []
    counters: list[str] = []
    for entity in index.series:
        draft.tags = [entity.name]
        is_asked = not wanted.tags or {entity.name, entity.tag.name} & set(wanted.tags)
        if is_asked and not entity.tag.is_state and draft.is_additive:
            (counters if draft.is_counter else amounts).append(entity.name)
    return wanted.model_copy(update={"amounts": tuple(amounts), "counters": tuple(counters)})


def _told(written: Written, wanted: ReportRequest, turn: Turn) -> Result:
    made = written.edition.report
    kind = Message(f"report.kind.{'forecast' if made.forecast else made.kind}")
    name: Value = Message("report.link", kind=kind)
    if wanted.template:
        name = Message("report.own_link", template=wanted.template)
    link = Link(name, written.artifact.url) if turn.desk.is_served else name
    lines = [
        Message("report.made", link=link, subject=made.subject, scope=made.scope),
        Message("report.findings_heading"),
        *written.main_findings,
        # It stands for the rest of the file, so every figure in that is among the answer's facts.
        Message("report.own_rest" if wanted.template else "report.rest", figures=made.facts),
    ]
    assumptions = [Message("report.has_forecast")] * bool(made.forecast)
    return Result(
        lines,
        [*notes_said_aloud(turn), *made.warnings, *made.asides],
        assumptions,
        rows=int(made.samples.value),
    )


def notes_said_aloud(turn: Turn) -> list[Message]:
    """What was asked for and is not done. Other notes on the reading are mere assumptions."""
    return [note for note in turn.asked.plan.notes if note.key in _SAID_ALOUD] if turn.asked else []


def as_the_question_says(ctx: Context[Turn], call: Call) -> Fix | None:
    """Where the rules have read the same request, what they read wins over a model's version."""
    turn = ctx.state
    turn.adjustments.clear()  # every call meets this fixer first
    read = turn.planned_call
    if not read or read.tool != call.tool or any(f.errand == call.tool for f in turn.findings):
        return None
    # A model may choose a report's tags where the question names none; a schedule is as asked.
    meant = (call.arguments if call.tool == report.name else {}) | read.arguments
    changed = [
        name for name in meant | call.arguments if call.arguments.get(name) != meant.get(name)
    ]
    notes = [Message("report.as_asked", fields=changed)] if changed else []
    return noted(turn, meant, notes)


report.spec = replace(report.spec, parameters={"type": "object", "properties": _SHOWN})
report.fixer(as_the_question_says)
report.fixer(fixers.tag_names)
