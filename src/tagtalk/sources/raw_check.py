"""The first layer around raw SQL: an allow-list on the parsed statement."""

import logging
import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.raw_sql import Grammar, SqlRefused, SqlWrites

DUCKDB = Grammar("DuckDB", "duckdb")
MOST_CHARACTERS = 8000
ONLY_READING = "Only a single SELECT is run. Data is never changed."
_WRITING_WORD = re.compile(
    r"(?i)\b(delete|drop|insert|update|alter|create|copy|truncate|export|outfile)\b"
)
_NOT_READING = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock)
# On a server, ('path').pg_read_file calls a function, and {name:Identifier} names a table.
_INDIRECT = (exp.Dot, exp.Placeholder, exp.Parameter, exp.Operator)
_UNKNOWN_AGGREGATES = (exp.AnonymousAggFunc, exp.ParameterizedAgg)
# sqlglot's names for the functions that it knows, and DuckDB's for the rest, with no underscores.
_FUNCTIONS = frozenset(
    """
    and or xor case if cast trycast coalesce nullif exists greatest least array
    count countif sum fsum avg mean min max median mode stddev stddevsamp stddevpop variance
    variancepop percentilecont percentiledisc quantile approxquantile approxdistinct corr covarpop
    covarsamp regrslope regrintercept regrr2 regrcount skewness kurtosis kurtosispop mad geomean
    argmin argmax first last anyvalue logicaland logicalor
    rownumber rank denserank percentrank cumedist ntile lag lead firstvalue lastvalue nthvalue
    abs round floor ceil trunc sign sqrt cbrt pow exp ln log sin cos tan asin acos atan atan2 pi
    degrees radians isnan isinf isfinite
    datetrunc timestamptrunc datebin timebucket extract datepart datediff datesub dateadd date
    year quarter month week weekofyear day dayofmonth dayofweek dayofweekiso dayofyear weekday
    hour minute second dayname monthname lastday now today epoch epochms epochus epochns timetounix
    unixtotime timetostr strtotime datefromparts timestampfromparts
    currentdate currenttimestamp
    lower upper length trim substring left right concat contains startswith endswith splitpart
    strposition regexplike regexpfullmatch regexpextract
    """.split()  # noqa: SIM905
)

# It warns of each statement that it takes for a bare command, and those are refused here.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


def checked(sql: str, catalog: Catalog, grammar: Grammar = DUCKDB) -> tuple[exp.Query, list[Table]]:
    """The statement and the tables that it reads, if it does nothing else."""
    query = _only_query(sql, grammar)
    for node in query.walk():
        if isinstance(node, _NOT_READING):
            raise SqlWrites(ONLY_READING)
        if isinstance(node, exp.With) and node.args.get("recursive"):
            raise SqlRefused("WITH RECURSIVE is not run. Use a window function instead.")
        if node.args.get("settings") or (isinstance(node, exp.Query) and node.args.get("format")):
            raise SqlRefused("SETTINGS and FORMAT are not run. Leave them out.")
        is_in_a_table = isinstance(node, exp.In) and node.args.get("field")
        if grammar != DUCKDB and (isinstance(node, _INDIRECT) or is_in_a_table):
            raise SqlRefused(f"{node.sql(grammar.dialect)[:80]} is not allowed. Use plain names.")
        if isinstance(node, exp.Func):
            name = function_name(node)
            if name not in _FUNCTIONS and not (name and re.fullmatch(grammar.functions, name)):
                spelt = node.sql(grammar.dialect).partition("(")[0][:40]
                raise SqlRefused(
                    f"The function {spelt} is not allowed. Aggregate, window, arithmetic, date "
                    "and simple text functions are."
                )
    return query, list(dict.fromkeys(table for _, table in tables_read(query, catalog, grammar)))


def function_name(node: exp.Expr) -> str:
    name = node.name if isinstance(node, (exp.Anonymous, *_UNKNOWN_AGGREGATES)) else node.key
    return name.lower().replace("_", "")


def spellings(table: Table) -> set[str]:
    """The names that a statement may call it by, in lower case."""
    names = {table.name}
    if isinstance(table, DatabaseTable):
        names.add(table.layout.full_name)
    return {name.lower() for name in names}


def without_ending(sql: str) -> str:
    """With no semicolon or comment at its end, since it is run as a subquery."""
    tokens = [
        token
        for token in sqlglot.tokenize(sql, "duckdb")
        if token.text != ";" or token.end > token.start
    ]
    return sql[tokens[0].start : tokens[-1].end + 1]


def _only_query(sql: str, grammar: Grammar) -> exp.Query:
    if len(sql) > MOST_CHARACTERS:
        raise SqlRefused(f"The statement is over {MOST_CHARACTERS:,} characters. Shorten it.")
    try:
        parsed = sqlglot.parse(sql, grammar.dialect)
    except (SqlglotError, RecursionError) as error:
        if _WRITING_WORD.search(sql):
            raise SqlWrites(ONLY_READING) from None
        cause = str(error).partition("\n")[0][:200]
        raise SqlRefused(f"The SQL cannot be parsed as {grammar.name}'s: {cause}") from None
    statements = [one for one in parsed if one and not isinstance(one, exp.Semicolon)]
    if not statements:
        raise SqlRefused("The statement is empty. Give a SELECT.")
    if not all(isinstance(one, exp.Query) for one in statements):
        raise SqlWrites(ONLY_READING)
    if len(statements) > 1 or not isinstance(statements[0], exp.Query):
        raise SqlRefused("Give one SELECT at a time.")
    return statements[0]


def tables_read(
    query: exp.Query, catalog: Catalog, grammar: Grammar
) -> list[tuple[exp.Table, Table]]:
    """A name counts as a WITH clause only within that clause's scope, and spelt as it is there."""
    known = {name: table for table in catalog.tables for name in spellings(table)}
    dialect = sqlglot.Dialect.get_or_raise(grammar.dialect)

    def folded(name: exp.Expr) -> str:
        return dialect.normalize_identifier(name.copy()).name

    def is_a_clause(node: exp.Table, scope: Scope) -> bool:
        clauses = (
            source.expression.find_ancestor(exp.CTE)
            for source in scope.cte_sources.values()
            if isinstance(source, Scope)
        )
        return folded(node.this) in (folded(c.args["alias"].this) for c in clauses if c)

    try:
        scopes = {id(node): scope for scope in traverse_scope(query) for node in scope.tables}
    except SqlglotError as error:
        raise SqlRefused(f"The SQL cannot be followed: {str(error)[:200]}") from None
    read = []
    for node in query.find_all(exp.Table):
        is_plain = isinstance(node.this, exp.Identifier)
        if is_plain and not node.db and id(node) in scopes and is_a_clause(node, scopes[id(node)]):
            continue
        table = known.get(".".join(part.name for part in node.parts).lower())
        if not is_plain or not table or (node.db and not isinstance(table, DatabaseTable)):
            names = ", ".join(f'"{table.name}"' for table in catalog.tables[:10])
            raise SqlRefused(
                f"There is no table {node.sql(grammar.dialect)[:80]}. Tables: {names}."
            )
        read.append((node, table))
    return read
