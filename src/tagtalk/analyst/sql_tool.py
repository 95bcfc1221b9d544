"""Raw SQL, which a user has pasted or a model needs as its last resort."""

from tagtalk.agent import Context, Output, tool
from tagtalk.analysis import raw_sql
from tagtalk.analyst import fixers
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS, NeedsTheUser, reading_data, recorded
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.raw_sql import SqlRefused, SqlWrites, sql_columns
from tagtalk.domain.result import Message, Result
from tagtalk.sources.combined import Combined


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def sql(ctx: Context[Turn], query: str) -> Output:
    """The last resort, for what analyse cannot do: one read-only SELECT.

    A table has `time` (on the user's clock), its labels, and a column per tag; a long table has
    `tag` and `value` instead. Put names in double quotes. DuckDB's SQL, unless another is named.
    """
    turn, source = ctx.state, ctx.state.desk.source
    assert isinstance(source, Combined)
    declined, hint = Message("sql.writes"), ""
    with reading_data(turn):
        try:
            rows = source.run_sql(query, turn.catalog, turn.zone, ctx.cancelled)
        except SqlRefused as error:
            rows = None
            if not isinstance(error, SqlWrites):
                declined = Message("sql.refused", reason=str(error))
                hint = _columns_hint(turn, query)
    if rows is None:
        raise NeedsTheUser(Result([declined], outcome="declined"), turn.voice, hint)
    job, result = turn.job(raw_sql.request_like(rows)), raw_sql.result_of(rows, turn.zone)
    return recorded(turn, Finding(job, result, [query], turn.voice, rows))


def _columns_hint(turn: Turn, query: str) -> str:
    named = [table for table in turn.catalog.tables if table.name.lower() in query.lower()]
    return " ".join(f"{t.name} starts with {list(sql_columns(t))[:12]}." for t in named[:2])


sql.fixer(fixers.argument_names)
