"""The tools of analysis, which take intent and only read, and what every tool shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from tagtalk.agent import Context, Failure, Output, Rejected, Reply, tool
from tagtalk.analysis import lookup, operations
from tagtalk.analyst import fixers
from tagtalk.analyst.tool_text import for_a_model
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.errors import ConnectionLost, SourceError, Stopped, TagtalkError
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Result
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


class SourceLost(SourceFailed):
    """The source has tried again by itself, so the loop does not."""

    kind = "transient"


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
    with reading_data(ctx.state):
        operations.check(ctx.state.job(request))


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


@contextmanager
def reading_data(turn: Turn) -> Iterator[None]:
    """Sorts what goes wrong inside a tool into the loop's kinds of failure."""
    try:
        yield
    except Stopped:
        raise
    except CannotAnswer as reason:
        raise NeedsTheUser(reason.result, turn.voice) from None
    except ConnectionLost as error:
        raise SourceLost(str(error)) from error
    except SourceError as error:
        raise SourceFailed(str(error)) from error
    except (operations.Malformed, TagtalkError) as error:
        raise Rejected(str(error)) from error


def _carry_out(turn: Turn, request: Request) -> Output:
    job, earlier_queries = turn.job(request), len(turn.reader.queries)
    with reading_data(turn):
        result = operations.carry_out(job)
    queries = turn.reader.queries[earlier_queries:]
    return recorded(turn, Finding(job, result, queries, Voice(turn.language, job.zone)))


def recorded(turn: Turn, finding: Finding) -> Output:
    finding = replace(finding, adjustments=tuple(turn.adjustments))
    turn.findings.append(finding)
    turn.memory.subject = finding.errand or None
    if finding.is_analysis and finding in turn.answered and finding.job.request.op != "describe":
        turn.memory.request = finding.job.request
    return Output(for_a_model(finding, turn.references), finding)


def brief(schema: Any) -> Any:
    """A schema without its nulls and defaults, which cost a third of the tokens and say nothing."""
    if not isinstance(schema, dict):
        return schema
    branches = [branch for branch in schema.get("anyOf", ()) if branch != {"type": "null"}]
    if len(branches) == 1:
        schema = branches[0] | {key: value for key, value in schema.items() if key != "anyOf"}
    if "prefixItems" in schema:  # which some providers refuse
        schema = schema | {"items": schema["prefixItems"][0]}
    unsaid = ("default", "additionalProperties", "exclusiveMinimum", "prefixItems")
    return {key: brief(value) for key, value in schema.items() if key not in unsaid}


def _with_one_condition(schema: dict[str, Any]) -> dict[str, Any]:
    """A condition is spelt out once, under `conditions`, and its other two uses point there."""
    fields = schema["properties"]
    for holder, name in ((fields, "having"), (fields["periods"]["items"]["properties"], "when")):
        said = f"{holder[name]['description']}. Shaped like an item of conditions"
        holder[name] = {"type": "object", "description": said}
    return schema


analyse.spec = replace(analyse.spec, parameters=_with_one_condition(brief(analyse.spec.parameters)))
for _tool in (analyse, find_tags):
    _tool.fixer(fixers.argument_names)
for _fixer in (fixers.tag_names, fixers.time_range, fixers.chart_asked_for):
    analyse.fixer(_fixer)
