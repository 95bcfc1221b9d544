"""The analyst's tools. They only read, and all but the last resort take intent rather than code."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from tagtalk.agent import Context, Failure, Output, Rejected, Reply, tool
from tagtalk.analysis import lookup, operations, raw_sql
from tagtalk.analyst import fixers
from tagtalk.analyst.tool_text import for_a_model
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.errors import SourceError, Stopped, TagtalkError
from tagtalk.domain.raw_sql import SqlRefused, SqlWrites, sql_columns
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message, Result
from tagtalk.reading.name_index import whole_key
from tagtalk.wording import Voice

LONGEST_ANALYSIS_SECONDS = 600


class NeedsTheUser(Rejected):
    """A refusal that carries what to tell the user, or to ask."""

    def __init__(self, result: Result, voice: Voice, hint: str = "") -> None:
        super().__init__(f"{voice.answer(result)} {hint}".strip())
        self.result = result


def question_back(run: Reply) -> Result | None:
    """What the last refusal that concerns the user has to say."""
    failures = (step.failure for step in reversed(run.record.steps))
    return next((f.result for f in failures if isinstance(f, NeedsTheUser)), None)


class SourceFailed(Failure):
    """The data could not be read. Only this bears out a model's talk of an outage."""

    kind = "source"


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def analyse(ctx: Context[Turn], request: Request) -> Output:
    """Compute figures, tables and charts from the time-series data. Give only the fields you need.

    Average: {"tags":["T"],"stats":["mean"],"periods":[{"start":"2024-03-01","end":"2024-04-01"}]}
    Top day: {"tags":["T"],"stats":["mean"],"by":["day"],"top":1}
    Time above 80: {"op":"runs","run":"cond","tags":["T"],"conditions":[{"op":">","value":80}]}
    Chart: {"tags":["T"],"view":"line"}
    """
    return _carry_out(ctx.state, request)


@analyse.validator
def names_what_exists(ctx: Context[Turn], request: Request) -> None:
    try:
        operations.check(ctx.state.job(request))
    except CannotAnswer as reason:
        raise NeedsTheUser(reason.result, ctx.state.voice) from None
    except (operations.Malformed, TagtalkError) as error:
        raise Rejected(str(error)) from None


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def find_tags(ctx: Context[Turn], words: Annotated[str, Field(max_length=200)]) -> Output:
    """List the tags whose name or description holds all of these words, with unit and range."""
    turn, wanted = ctx.state, list(map(whole_key, words.split()))
    tags = [tag for table in turn.catalog.tables for tag in table.tags]
    names = [
        tag.name
        for tag in tags
        if all(word in whole_key(f"{tag.name} {tag.description or ''}") for word in wanted)
    ]
    if not names:
        unknown = lookup.unknown("tag", words, (tag.name for tag in tags))
        raise NeedsTheUser(unknown.result, turn.voice)
    return _carry_out(turn, Request(op="describe", tags=tuple(dict.fromkeys(names))))


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def sql(ctx: Context[Turn], query: str) -> Output:
    """The last resort, for what analyse cannot do: one read-only DuckDB SELECT.

    A table has `time` (on the user's clock), its labels, and a column per tag; a long table has
    `tag` and `value` instead. Put names in double quotes.
    """
    from tagtalk.sources import raw_duckdb

    turn = ctx.state
    try:
        rows = raw_duckdb.run(query, turn.catalog, turn.zone, ctx.cancelled)
    except SqlWrites:
        declined = Result([Message("sql.writes")], outcome="declined")
        raise NeedsTheUser(declined, turn.voice) from None
    except SqlRefused as error:
        declined = Result([Message("sql.refused", reason=str(error))], outcome="declined")
        raise NeedsTheUser(declined, turn.voice, _columns_hint(turn, query)) from None
    except SourceError as error:
        raise SourceFailed(str(error)) from error
    job, result = turn.job(raw_sql.request_like(rows)), raw_sql.result_of(rows, turn.zone)
    return _recorded(turn, Finding(job, result, [query], turn.voice, rows))


def _columns_hint(turn: Turn, query: str) -> str:
    named = [table for table in turn.catalog.tables if table.name.lower() in query.lower()]
    return " ".join(f"{t.name} starts with {list(sql_columns(t))[:12]}." for t in named[:2])


def _carry_out(turn: Turn, request: Request) -> Output:
    job, earlier_queries = turn.job(request), len(turn.reader.queries)
    try:
        result = operations.carry_out(job)
    except Stopped:
        raise
    except SourceError as error:
        raise SourceFailed(str(error)) from error
    except TagtalkError as error:
        raise Rejected(str(error)) from error
    queries = turn.reader.queries[earlier_queries:]
    return _recorded(turn, Finding(job, result, queries, Voice(turn.language, job.zone)))


def _recorded(turn: Turn, finding: Finding) -> Output:
    finding = replace(finding, adjustments=tuple(turn.adjustments))
    turn.findings.append(finding)
    return Output(for_a_model(finding, turn.references), finding)


def _brief(schema: Any) -> Any:
    """A schema without its nulls and defaults, which cost a third of the tokens and say nothing."""
    if not isinstance(schema, dict):
        return schema
    branches = [branch for branch in schema.get("anyOf", ()) if branch != {"type": "null"}]
    if len(branches) == 1:
        schema = branches[0] | {key: value for key, value in schema.items() if key != "anyOf"}
    if "prefixItems" in schema:  # which some providers refuse
        schema = schema | {"items": schema["prefixItems"][0]}
    unsaid = ("default", "additionalProperties", "exclusiveMinimum", "prefixItems")
    return {key: _brief(value) for key, value in schema.items() if key not in unsaid}


analyse.spec = replace(analyse.spec, parameters=_brief(analyse.spec.parameters))
TOOLS = (analyse, find_tags, sql)
for _tool in TOOLS:
    _tool.fixer(fixers.argument_names)
for _fixer in (fixers.tag_names, fixers.time_range, fixers.chart_asked_for):
    analyse.fixer(_fixer)
