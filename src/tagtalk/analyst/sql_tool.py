"""Raw SQL, which a user has pasted or a model needs as its last resort."""

from tagtalk.agent import Context, Output, tool
from tagtalk.analysis import raw_sql
from tagtalk.analyst import fixers
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS, NeedsTheUser, SourceFailed, recorded
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.errors import SourceError
from tagtalk.domain.raw_sql import SqlRefused, SqlWrites, sql_columns
from tagtalk.domain.result import Message, Result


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
    return recorded(turn, Finding(job, result, [query], turn.voice, rows))


def _columns_hint(turn: Turn, query: str) -> str:
    named = [table for table in turn.catalog.tables if table.name.lower() in query.lower()]
    return " ".join(f"{t.name} starts with {list(sql_columns(t))[:12]}." for t in named[:2])


sql.fixer(fixers.argument_names)
