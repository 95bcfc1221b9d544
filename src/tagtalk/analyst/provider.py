"""A conversation that a provider's model leads, and how each of its turns comes out."""

import re
from collections.abc import Iterator

from tagtalk import agent
from tagtalk.agent import (
    Agent,
    Limits,
    Model,
    ModelMessage,
    Reply,
    Run,
    UserMessage,
    dump_history,
    load_history,
)
from tagtalk.analysis import phrases, raw_sql
from tagtalk.analyst import citing, guards
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.guards import backed, slots
from tagtalk.analyst.guards.asserting import says
from tagtalk.analyst.guards.prose.dates import dates_in
from tagtalk.analyst.provider_prompt import INSTRUCTIONS, prompt_for
from tagtalk.analyst.remarks import SAID_ALOUD, add_remarks
from tagtalk.analyst.snapshot import Snapshot
from tagtalk.analyst.toolbox import for_a_provider
from tagtalk.analyst.tools import SourceFailed, question_back
from tagtalk.analyst.turn import Finding, References, Turn
from tagtalk.domain.result import Message, Result

LIMITS = Limits(steps=12, calls=24, reasks=2, seconds=1200)
FINDINGS_REMEMBERED = 12
QUESTIONS_REMEMBERED = 12
MOST_WARNINGS = 4
_SAID_ALOUD = ("fixed.slid", *SAID_ALOUD)


class Provider:
    """It keeps the model's history in `saved` as it goes."""

    def __init__(self, model: Model, saved: Snapshot) -> None:
        self._model, self._saved = model, saved
        self._history = load_history(saved.history) if saved.history else []
        self._references = References(forgotten=saved.references)
        self._findings: list[Finding] = []

    def start(self, question: str, turn: Turn) -> Run:
        turn.earlier, turn.references = list(self._findings), self._references
        leader = Agent(
            self._model,
            tools=for_a_provider(turn.desk),
            instructions=INSTRUCTIONS,
            call_guards=guards.CALL_GUARDS,
            answer_guards=guards.ANSWER_GUARDS,
            limits=LIMITS,
        )
        return leader.stream(prompt_for(question, turn), state=turn, history=self._history)

    def remember(self, turn: Turn, run: Reply) -> None:
        """If code wrote the answer, the model learns what the user was told."""
        history = list(run.history)
        if run.failure and turn.findings:
            told = "\n\n".join(f.voice.answer(f.result) for f in turn.findings)
            history[-1] = ModelMessage(told, shown=True)
        self._keep(history, turn)

    def overhear(self, question: str, turn: Turn, reply: Result | None) -> None:
        """A turn that code took alone, such as a confirmation."""
        results = [finding.result for finding in turn.findings] or [reply or Result()]
        if told := "\n\n".join(map(turn.voice.answer, results)):
            self._keep(
                [*self._history, UserMessage(question), ModelMessage(told, shown=True)], turn
            )

    def _keep(self, history: list[agent.Message], turn: Turn) -> None:
        self._history = _latest(history)
        self._findings = [*self._findings, *turn.findings][-FINDINGS_REMEMBERED:]
        self._saved.history = dump_history(self._history)
        self._saved.references = self._references.given


def _latest(history: list[agent.Message]) -> list[agent.Message]:
    starts = [
        place
        for place, message in enumerate(history)
        if isinstance(message, UserMessage) and not message.feedback
    ]
    return history[starts[-QUESTIONS_REMEMBERED:][0] :] if starts else history


def keep_what_code_can_say(turn: Turn) -> None:
    """After a failed run. SQL goes, since its columns are named by the model."""
    plan = turn.question.plan
    turn.findings = [finding for finding in turn.findings if not finding.sql]
    if plan.call:
        turn.findings = [f for f in turn.findings if f.errand == backed.wanted(turn)][-1:]
    elif any(finding.artifacts for finding in turn.findings):  # it exists, so the user is told
        turn.findings = [finding for finding in turn.findings if finding.artifacts]
    elif exact := [finding for finding in turn.findings if finding.job.request == plan.request]:
        turn.findings = exact[:1]
    elif plan.request or slots.missing_name(turn):  # the rules know better what was asked
        turn.findings = []


def concluded(turn: Turn, run: Reply) -> tuple[Cited, Result]:
    """The prose that passed, with code's notes under it, and the outcome by the record."""
    prose = turn.passed
    assert prose, "the evidence guard has the last word on any answer"
    if slots.name_to_ask_about(turn):
        turn.findings = [f for f in turn.findings if f.job.request.op == "describe"]
    turn.findings = [f for f in turn.findings if not (f.sql and _is_all_constants(f))]
    notes = Result(list(_receipts(turn, prose)), list(_notes(turn, prose)))
    for finding in turn.findings:
        if finding.annotate and (commentary := _commentary(prose.text, finding)):
            finding.annotate(commentary)
    return citing.paragraphs([prose, citing.said(notes, turn.voice)]), _outcome(turn, run, prose)


def _commentary(text: str, finding: Finding) -> str:
    """Inside a report, neither its own announcement nor a link to it makes sense."""
    voice, lines = finding.voice, finding.result.lines
    text = text.replace(voice.markdown(lines[0]), "")
    for link in backed.links_in(lines):
        text = text.replace(voice.markdown(link), voice.markdown(link.text))
    return text.strip()


def _receipts(turn: Turn, prose: Cited) -> Iterator[Message]:
    """What an errand did is told in code's words too, since a model's may not be exact."""
    for finding in turn.answered:
        for line in finding.result.lines if finding.errand and not finding.passages else ():
            said = finding.voice.markdown(line)
            is_detail = Result([line]).facts or re.match(r"- |\d+\. |```", said)
            is_heading = line.key.endswith("_heading")  # of such details
            is_linked = line.key.endswith(".created") and any(backed.links_in(line))
            if not (is_detail or is_heading or is_linked or said in prose.text):
                yield line


def _is_all_constants(finding: Finding) -> bool:
    return bool(
        finding.sql and raw_sql.constant_columns(finding.sql) and not any(finding.sql.origins)
    )


def _outcome(turn: Turn, run: Reply, prose: Cited) -> Result:
    plan = turn.question.plan
    asks = "?" in prose.text or re.search("(?i)please|주세요|주시", prose.text) is not None
    told = [reply for reply in (plan.reply, question_back(run)) if reply]
    has_figures = any(f.errand or f.job.request.op != "describe" for f in turn.answered)
    if has_figures:
        return Result()
    if any(isinstance(step.failure, SourceFailed) for step in run.record.steps):
        return Result(outcome="failed")
    if reply := slots.name_to_ask_about(turn):
        return reply
    if reply := next((reply for reply in told if reply.outcome == "declined"), None):
        return reply
    if any(finding.result.outcome == "no_data" for finding in turn.findings):
        return Result(outcome="no_data")
    if prose.citations and not (asks and slots.missing_name(turn)):
        return Result()
    told += [finding.result for finding in turn.findings]
    questions = [reply for reply in reversed(told) if reply.outcome == "clarify"]
    is_small_talk = plan.reply is not None and plan.reply.outcome == "answered"
    if question_back(run) or any(f.result.outcome == "clarify" for f in turn.findings):
        return questions[0]
    if is_small_talk or (turn.answered and not slots.missing_name(turn)):
        return Result()
    if says(prose.text, "refusal") and not (asks and any(one.choices for one in questions)):
        return Result([Message("provider.declined")], outcome="declined")
    is_a_question = prose.text.rstrip().endswith("?") or (asks and bool(plan.request or plan.doubt))
    return (questions or [Result(outcome="clarify")])[0] if is_a_question else Result()


def _notes(turn: Turn, prose: Cited) -> Iterator[Message]:
    """What the user must hear, whether or not the model chose to say it."""
    yield from set_aside_notes(turn)
    if not turn.answered:
        return
    # A plain "yes" to "it peaked at 120, right?" holds no figure for the evidence guard to stop.
    remarked = Result([line for finding in turn.answered for line in finding.result.lines])
    add_remarks(turn.question.plan, remarked)
    yield from (line for line in remarked.lines if line.key == "premise.wrong")
    changes = [note for finding in turn.findings for note in finding.adjustments]
    yield from (note for note in (*turn.question.plan.notes, *changes) if note.key in _SAID_ALOUD)
    queries = {citation.fact.query for citation in prose.citations}
    cited = [f for f in turn.answered if queries & set(f.queries)] or turn.answered[-1:]
    periods = {
        finding.voice.plain(phrases.period(period, finding.job.zone)): None
        for finding in cited
        for period in finding.job.request.periods
        if not finding.sql
    }
    is_dated = any("year" in date.fields for date in dates_in(prose.text))
    is_changed = any(note.key in ("fixed.period", "fixed.period_added") for note in changes)
    if any(periods) and (is_changed or not is_dated):
        yield Message("provider.period", periods="; ".join(filter(None, periods)))
    warnings = {f.voice.plain(one): one for f in cited for one in f.result.warnings}
    yield from [one for text, one in warnings.items() if text not in prose.text][:MOST_WARNINGS]


def set_aside_notes(turn: Turn) -> Iterator[Message]:
    if unused := slots.set_aside(turn):
        yield Message("provider.set_aside", parts=unused)
    tags = list(dict.fromkeys(tag for f in turn.answered for tag in f.job.request.tags))
    if tags and (name := slots.missing_name(turn)):
        yield Message("provider.stand_in", name=name, tags=phrases.some(tags))
