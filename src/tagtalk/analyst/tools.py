"""The analyst's tools. They take what is wanted, never code, and they only read."""

from tagtalk.agent import Context, Output, Rejected, tool
from tagtalk.analysis import operations
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.errors import Stopped, TagtalkError
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Result
from tagtalk.wording import Voice

LONGEST_ANALYSIS_SECONDS = 600
ROWS_SHOWN = 40


class NeedsTheUser(Rejected):
    """A refusal that carries the question to put to the user."""

    def __init__(self, result: Result, voice: Voice) -> None:
        super().__init__(voice.answer(result))
        self.result = result


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def analyse(ctx: Context[Turn], request: Request) -> Output:
    """Compute figures, tables and charts from the time-series data.

    Give exact tag names; op "describe" lists them. A chart is shown to the user by itself.
    """
    turn = ctx.state
    job, earlier_queries = turn.job(request), len(turn.reader.queries)
    try:
        result = operations.carry_out(job)
    except Stopped:
        raise
    except TagtalkError as error:
        raise Rejected(str(error)) from error
    finding = Finding(
        job, result, turn.reader.queries[earlier_queries:], Voice(turn.language, job.zone)
    )
    turn.findings.append(finding)
    return Output(_for_a_model(finding), finding)


@analyse.validator
def names_what_exists(ctx: Context[Turn], request: Request) -> None:
    try:
        operations.check(ctx.state.job(request))
    except CannotAnswer as reason:
        raise NeedsTheUser(reason.result, ctx.state.voice) from None
    except (operations.Malformed, TagtalkError) as error:
        raise Rejected(str(error)) from None


def _for_a_model(finding: Finding) -> str:
    result, voice = finding.result, finding.voice
    parts = [voice.answer(result), *map(voice.plain, result.assumptions)]
    for table in result.tables:
        rows = [" | ".join(map(voice.plain, row)) for row in table.rows[:ROWS_SHOWN]]
        is_cut = table.truncated or len(table.rows) > ROWS_SHOWN
        note = [f"(Only the first {len(rows)} rows. Narrow the request for others.)"] * is_cut
        parts.append("\n".join([" | ".join(table.columns), *rows, *note]))
    return "\n\n".join(parts)


TOOLS = (analyse,)
