"""The first layer around raw SQL: an allow-list on the parsed statement."""

import logging
import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import traverse_scope

from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.raw_sql import SqlRefused, SqlWrites

MOST_CHARACTERS = 8000
ONLY_READING = "Only a single SELECT is run. Data is never changed."
_NOT_READING = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock)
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


def checked(sql: str, catalog: Catalog) -> tuple[exp.Query, list[Table]]:
    """The statement and the tables that it reads, if it does nothing else."""
    query = _only_query(sql)
    for node in query.walk():
        if isinstance(node, _NOT_READING):
            raise SqlWrites(ONLY_READING)
        if isinstance(node, exp.With) and node.args.get("recursive"):
            raise SqlRefused("WITH RECURSIVE is not run. Use a window function instead.")
        if isinstance(node, exp.Func):
            name = node.name if isinstance(node, exp.Anonymous) else node.key
            if name.lower().replace("_", "") not in _FUNCTIONS:
                spelt = node.sql("duckdb").partition("(")[0][:40]
                raise SqlRefused(
                    f"The function {spelt} is not allowed. Aggregate, window, arithmetic, date "
                    "and simple text functions are."
                )
    return query, _tables_read(query, catalog)


def without_ending(sql: str) -> str:
    """With no semicolon or comment at its end, since it is run as a subquery."""
    tokens = [
        token
        for token in sqlglot.tokenize(sql, "duckdb")
        if token.text != ";" or token.end > token.start
    ]
    return sql[tokens[0].start : tokens[-1].end + 1]


def _only_query(sql: str) -> exp.Query:
    if len(sql) > MOST_CHARACTERS:
        raise SqlRefused(f"The statement is over {MOST_CHARACTERS:,} characters. Shorten it.")
    try:
        parsed = sqlglot.parse(sql, "duckdb")
    except (SqlglotError, RecursionError) as error:
        if re.search(r"(?i)\b(delete|drop|insert|update|alter|create|copy|truncate|export)\b", sql):
            raise SqlWrites(ONLY_READING) from None
        cause = str(error).partition("\n")[0][:200]
        raise SqlRefused(f"The SQL cannot be parsed as DuckDB's: {cause}") from None
    statements = [one for one in parsed if one and not isinstance(one, exp.Semicolon)]
    if not statements:
        raise SqlRefused("The statement is empty. Give a SELECT.")
    if not all(isinstance(one, exp.Query) for one in statements):
        raise SqlWrites(ONLY_READING)
    if len(statements) > 1 or not isinstance(statements[0], exp.Query):
        raise SqlRefused("Give one SELECT at a time.")
    return statements[0]


def _tables_read(query: exp.Query, catalog: Catalog) -> list[Table]:
    """A name counts as a WITH clause only within that clause's scope."""
    known = {table.name.lower(): table for table in catalog.tables}
    try:
        clauses = {
            id(node)
            for scope in traverse_scope(query)
            for node in scope.tables
            if node.name.lower() in map(str.lower, scope.cte_sources)
        }
    except SqlglotError as error:
        raise SqlRefused(f"The SQL cannot be followed: {str(error)[:200]}") from None
    read = []
    for node in query.find_all(exp.Table):
        is_plain = isinstance(node.this, exp.Identifier) and not node.db
        if is_plain and id(node) in clauses:
            continue
        if not is_plain or node.name.lower() not in known:
            names = ", ".join(f'"{table.name}"' for table in catalog.tables[:10])
            raise SqlRefused(f"There is no table {node.sql('duckdb')[:80]}. Tables: {names}.")
        read.append(known[node.name.lower()])
    return list(dict.fromkeys(read))
