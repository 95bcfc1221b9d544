"""The stand-in's SQL: Machbase's dialect, run on DuckDB. What Machbase lacks is refused.

It shares no code with the product, and like Neo it runs writes as readily as reads.
"""

import re
import threading
from dataclasses import dataclass, field
from itertools import pairwise

import duckdb
import pyarrow as pa

TOKEN = re.compile(
    r"""(?sx) \s+ | --[^\n]* | /\*.*?\*/ | '(?:[^']|'')*' | "(?:[^"]|"")*" | [^\W\d][\w$]*
    | \d+\.?\d*(?:[eE][-+]?\d+)? | <> | [<>!]= | \|\| | :: | // | ."""
)
SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86400, "week": 604800}
NANOSECONDS = {"nsec": 1, "usec": 1000, "msec": 10**6} | {u: s * 10**9 for u, s in SECONDS.items()}
MOST_TRUNCATED = {"sec": 86400, "min": 1440, "hour": 24, "day": 1, "week": 1, "month": 1, "year": 1}
FUNCTIONS = {
    **{name: name for name in ("COUNT", "SUM", "AVG", "MIN", "MAX", "VAR_POP", "STDDEV_POP")},
    **{name: f"mach_{name}" for name in ("FIRST", "LAST", "SUMSQ", "STDDEV", "VARIANCE")},
    **{name: f"mach_{name}" for name in ("DATE_TRUNC", "DATE_BIN", "ROLLUP", "TO_DATE")},
    **{name: name for name in ("LAG", "LEAD", "NTILE")},
    "FROM_TIMESTAMP": "make_timestamp_ns",
    "TO_TIMESTAMP": "epoch_ns",
    "NVL": "coalesce",
}
RECENT = {"PERCENTILE_CONT": "quantile_cont", "PERCENTILE_DISC": "quantile_disc"}
RECENT |= {name: name for name in ("MEDIAN", "SQRT", "POWER", "FLOOR")}
ROLLED_UP = {"ROLLUP", "MIN", "MAX", "SUM", "COUNT", "AVG", "SUMSQ", "FROM_TIMESTAMP"}
BEFORE_BRACKETS = {"SELECT", "FROM", "WHERE", "AND", "OR", "NOT", "IN", "ON", "BY", "OVER", "JOIN"}
BEFORE_BRACKETS |= {"WHEN", "THEN", "ELSE", "BETWEEN", "HAVING", "ALL", "DISTINCT"}
LACKED = {"WITH", "FULL", "INTERSECT", "EXCEPT", "WITHIN", "OFFSET", "QUALIFY", "ASOF", "NULLS"}
LACKED |= {"TRUE", "FALSE", "INTERVAL", "ILIKE", "::", "//", "%", ";", "["}
RESERVED = {"RANGE", "VALUE", "TIME", "NAME", "DATE"}
TYPES = {
    "SHORT": (4, "SMALLINT"),
    "INT": (8, "INTEGER"),
    "INTEGER": (8, "INTEGER"),
    "LONG": (12, "BIGINT"),
    "FLOAT": (16, "FLOAT"),
    "DOUBLE": (20, "DOUBLE"),
    "VARCHAR": (5, "VARCHAR"),
    "DATETIME": (6, "TIMESTAMP_NS"),
    "TEXT": (49, "VARCHAR"),
    "JSON": (61, "VARCHAR"),
}
FLAGS = {"PRIMARY": 0x08000000, "BASETIME": 0x01000000, "SUMMARIZED": 0x02000000}
METADATA, UNDOCUMENTED_FLAG = 0x04000000, 0x10
SET_UP = """
CREATE SCHEMA SYS; USE SYS;
CREATE TABLE M$SYS_USERS AS SELECT 1 USER_ID, 'SYS' AS NAME;
CREATE TABLE M$SYS_TABLES (NAME TEXT, ID INT, TYPE INT, DATABASE_ID INT, USER_ID INT, FLAG INT);
CREATE TABLE M$SYS_COLUMNS (NAME TEXT, TYPE INT, LENGTH INT, ID INT, FLAG INT, TABLE_ID INT,
    DATABASE_ID INT);
CREATE TABLE V$ROLLUP (ROLLUP_TABLE TEXT, COLUMN_NAME TEXT, INTERVAL_TIME BIGINT, EXT_TYPE INT,
    ENABLED INT, ROOT_TABLE TEXT);
CREATE MACRO mach_first(k, v) AS arg_min_null(v, k);
CREATE MACRO mach_last(k, v) AS arg_max_null(v, k);
CREATE MACRO mach_sumsq(v) AS sum(v::DOUBLE * v);
CREATE MACRO mach_variance(v) AS CASE WHEN count(v) > 0 THEN coalesce(covar_samp(v, v), 0) END;
CREATE MACRO mach_stddev(v) AS sqrt(mach_variance(v));
CREATE MACRO binned(t, width, origin) AS
    make_timestamp_ns(epoch_ns(t) - ((epoch_ns(t) - origin) % width + width) % width);
CREATE MACRO width_of(unit) AS CASE unit {widths} END::BIGINT;
CREATE MACRO mach_date_bin(unit, n, t, origin) AS binned(t, n * width_of(unit), epoch_ns(origin));
CREATE MACRO mach_date_trunc(unit, t, n) AS CASE WHEN unit IN ('month', 'year')
    THEN make_timestamp_ns(
        epoch_ns(date_trunc(if(unit = 'year', 'year', 'month'),
        make_timestamp_ns(epoch_ns(t) + {offset}))) - {offset})
    ELSE binned(t, n * width_of(unit), 3 * width_of('day') * (unit = 'week')::INT - {offset}) END;
CREATE MACRO mach_rollup(unit, n, t) AS mach_date_trunc(unit, t, n);
CREATE MACRO mach_to_date(t) AS make_timestamp_ns(epoch_ns(t::TIMESTAMP) - {offset});
"""


class SqlError(Exception):
    def __init__(self, code, text):
        super().__init__(f"MACH-ERR {code} [ERR-{code:05}: {text}]")


@dataclass
class Stored:
    number: int
    columns: dict  # Machbase's type, by name
    roles: dict = field(default_factory=dict)  # the column that has each of FLAGS
    rollup: str | None = None  # its finest unit


class Engine:
    """`offset` is the server's zone, in minutes east of UTC. An old one lacks recent functions."""

    def __init__(self, offset=330):
        self.is_old = False
        self.tables = {}
        self._offset, self._made, self._lock = offset * 60 * 10**9, 0, threading.Lock()
        self._database = duckdb.connect(config={"threads": 1, "enable_external_access": False})
        widths = " ".join(f"WHEN '{unit}' THEN {width}" for unit, width in NANOSECONDS.items())
        self._database.execute(SET_UP.format(widths=widths, offset=f"({self._offset})"))

    def run(self, sql, parameters=()):
        """An Arrow table, or None for a statement that is no SELECT."""
        words = [w for w in TOKEN.findall(sql) if not (w.isspace() or w.startswith(("--", "/*")))]
        words = [word if word[0] in "'\"" else word.upper() for word in words]
        words = words[:-1] if words[-1:] == [";"] else words
        verb = next((word for word in words if word != "("), "")
        change = {"CREATE": self._create, "DROP": self._drop, "EXEC": self._force}.get(verb)
        try:
            with self._lock:
                if change:
                    return change(words)
                if verb not in ("SELECT", "INSERT", "DELETE"):
                    raise SqlError(2010, f"Syntax error: near token ({verb}).")
                found = self._database.sql(self._translated(words), params=list(parameters))
                rows = found.to_arrow_table() if verb == "SELECT" else None
        except duckdb.Error as error:
            code = 2044 if "GROUP BY" in str(error) else 2056 if "column" in str(error) else 2010
            raise SqlError(code, str(error).partition("\n")[0]) from None
        if rows is None:
            return None
        # With no ORDER BY, nothing may be assumed.
        return rows if "ORDER" in words or not len(rows) else rows[::-1]

    def insert(self, name, columns, rows):
        owner, table = _owned(name.upper().split("."))
        if (owner, table) not in self.tables:
            raise SqlError(2025, f"Table {table} does not exist.")
        kinds = self.tables[owner, table].columns
        names = [name if name in kinds else name.upper() for name in columns]
        arrays = []
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            if kinds[name] in ("DOUBLE", "FLOAT"):
                cells = [None if cell is None else float(cell) for cell in cells]
            arrays.append(
                pa.array(cells, pa.timestamp("ns") if kinds[name] == "DATETIME" else None)
            )
        with self._lock:
            self._database.register(
                "arriving", pa.table(arrays, [_unquoted(_quoted(name)) for name in names])
            )
            self._database.execute(f"INSERT INTO {owner}.{_quoted(table)} BY NAME FROM arriving")

    def _translated(self, words):
        spelt = list(words)
        for place, word in enumerate(words):
            before, after = words[place - 1], words[place + 1 : place + 4] or [""]
            is_called = word.isidentifier() and after[0] == "("
            if word in LACKED or (word == "UNION" and after[0] != "ALL"):
                raise SqlError(2010, f"Syntax error: near token ({word}).")
            if before == "AS" and (word in RESERVED or not word.isascii()):
                raise SqlError(2010, f"Syntax error: near token ({word}).")
            if (before, word) == ("GROUP", "BY") and (after[0].isdigit() or after[0] == "ALL"):
                raise SqlError(2129, "A constant is not allowed in GROUP BY.")
            if word == "LIMIT" and after[1:2] == [","]:
                spelt[place + 1 : place + 4] = after[2], "OFFSET", after[0]
            elif word[0] == '"':
                spelt[place] = _quoted(_unquoted(word))
            elif re.fullmatch(r"\d+\.\d*", word):
                spelt[place] = f"{word}e0"  # a double, not DuckDB's decimal
            elif is_called and word not in BEFORE_BRACKETS and words[0] != "INSERT":
                spelt[place] = self._function(words, place, spelt)
        return " ".join(spelt).replace("MACHBASEDB . ", "")

    def _function(self, words, place, spelt):
        name = words[place]
        known = FUNCTIONS if self.is_old else FUNCTIONS | RECENT
        if name not in known or (self.is_old and name == "DATE_BIN"):
            raise SqlError(2010, f"Function [{name}] does not exist.")
        if name in ("DATE_TRUNC", "DATE_BIN", "ROLLUP"):
            end = _closing(words, place + 1)
            unit = words[place + 2].strip("'")
            has_count = len(_items(words[place + 2 : end])) > 2
            count = words[end - 1 if name == "DATE_TRUNC" else place + 4] if has_count else "1"
            most = (
                2**31 if name == "DATE_BIN" and unit in NANOSECONDS else MOST_TRUNCATED.get(unit, 0)
            )
            if not (count.isdigit() and 1 <= int(count) <= most):
                raise SqlError(2010, f"Invalid argument for function ({name}).")
            if not has_count:
                spelt[end] = ", 1)"
            if name == "ROLLUP":
                self._read_the_rollup(words, place, spelt, int(count) * NANOSECONDS.get(unit, 0))
        return known[name]

    def _read_the_rollup(self, words, place, spelt, width):
        start = words.index("FROM", place) + 1
        length = 3 if words[start + 1 : start + 2] == ["."] else 1
        stored = self.tables.get(_owned(words[start : start + length : 2]))
        if not (stored and stored.rollup) or width % NANOSECONDS[stored.rollup]:
            raise SqlError(2264, "There is no rollup for this interval.")
        own = words[place : _closing(words, place, depth=1)]
        called = {a for a, b in pairwise(own) if b == "(" and a.isidentifier()}
        is_filtered = stored.roles["SUMMARIZED"] in own[own.index("FROM") : own.index("GROUP")]
        if called - ROLLED_UP - BEFORE_BRACKETS or is_filtered:
            raise SqlError(2816, "The rollup does not support this query.")
        if stored.roles["PRIMARY"] in own[own.index("GROUP") :]:
            raise SqlError(2044, "Not a GROUP BY expression.")
        spelt[start : start + length] = [f"rolled_{stored.number}", *[""] * (length - 1)]

    def _create(self, words):
        if words[1] == "USER":
            self._database.execute(f"CREATE SCHEMA {words[2]}")
            self._execute(
                "INSERT INTO M$SYS_USERS SELECT count(*) + 1, ? FROM M$SYS_USERS", words[2]
            )
            return
        opening = words.index("(")
        named = [w for w in words[words.index("TABLE") + 1 : opening] if w != "."]
        owner, table = _owned(named[3:] if named[0] == "IF" else named)
        if (owner, table) in self.tables:
            if named[0] == "IF":
                return
            raise SqlError(2024, f"Table {table} already exists.")
        kind = {"TAG": 6, "LOOKUP": 4, "VOLATILE": 3}.get(words[1], 0)
        self._made += 1
        stored = Stored(self._made, {"_ARRIVAL_TIME": "DATETIME"} if kind == 0 else {})
        flags = dict.fromkeys(stored.columns, 0)
        lists = {opening: 0} | {i + 1: METADATA for i, w in enumerate(words) if w == "METADATA"}
        for start, flag in lists.items():
            for name, type_name, *rest in _items(words[start + 1 : _closing(words, start)]):
                name = _unquoted(name)
                stored.columns[name] = type_name
                stored.roles |= {role: name for role in FLAGS if role in rest}
                flags[name] = flag | UNDOCUMENTED_FLAG | sum(FLAGS.get(word, 0) for word in rest)
        if "ROLLUP" in words:
            stored.rollup = next((u for u in ("min", "hour") if u.upper() in words[-4:]), "sec")
        self._define(owner, table, kind, stored, flags)

    def _define(self, owner, table, kind, stored, flags):
        whole = f"{owner}.{_quoted(table)}"
        columns = [f"{_quoted(name)} {TYPES[kind][1]}" for name, kind in stored.columns.items()]
        columns[0] += " DEFAULT now()::TIMESTAMP" * (kind == 0)
        self._execute(f"CREATE TABLE {whole} ({', '.join(columns)})")
        self.tables[owner, table] = stored
        listing = "INSERT INTO M$SYS_TABLES SELECT ?, ?, ?, -1, USER_ID, ? FROM M$SYS_USERS"
        listing += " WHERE NAME = ?"
        self._execute(listing, table, stored.number, kind, 0, owner)
        described = [
            (n, TYPES[t][0], i, flags[n]) for i, (n, t) in enumerate(stored.columns.items())
        ]
        for column in [*described, ("_RID", 12, 65534, 0)]:
            self._execute(
                "INSERT INTO M$SYS_COLUMNS VALUES (?, ?, 8, ?, ?, ?, -1)", *column, stored.number
            )
        if kind != 6:
            return
        self._execute(listing, f"_{table}_META", stored.number, 4, 4, owner)
        name, time = (_quoted(stored.roles[role]) for role in ("PRIMARY", "BASETIME"))
        value = _quoted(stored.roles["SUMMARIZED"]) if "SUMMARIZED" in stored.roles else "NULL"
        self._execute(
            f"CREATE OR REPLACE VIEW {owner}.{_quoted(f'_{table}_META')} AS "
            f"SELECT DISTINCT {name} FROM {whole}; "
            f"CREATE OR REPLACE VIEW {owner}.{_quoted(f'V${table}_STAT')} AS SELECT {name} NAME, "
            f"count(*) ROW_COUNT, min({time}) MIN_TIME, max({time}) MAX_TIME, "
            f"min({value}) MIN_VALUE, max({value}) MAX_VALUE FROM {whole} GROUP BY 1"
        )
        if stored.rollup:
            self._execute(f"CREATE TABLE rolled_{stored.number} AS FROM {whole}")
            for unit in ("sec", "min", "hour"):
                if SECONDS[unit] >= SECONDS[stored.rollup]:
                    row = f"_{table}_ROLLUP_{unit.upper()}", stored.roles["SUMMARIZED"]
                    self._execute(
                        "INSERT INTO V$ROLLUP VALUES (?, ?, ?, 0, 1, ?)",
                        *row,
                        SECONDS[unit] * 1000,
                        table,
                    )

    def _force(self, words):
        """Until this is run, a rollup knows nothing of what has been written or deleted."""
        for (owner, table), stored in self.tables.items():
            if stored.rollup and words[3].strip("'").upper().startswith(f"_{table}_ROLLUP"):
                time, width = _quoted(stored.roles["BASETIME"]), NANOSECONDS[stored.rollup]
                self._execute(
                    f"CREATE OR REPLACE TABLE rolled_{stored.number} AS SELECT * REPLACE "
                    f"(binned({time}, {width}, {-self._offset}) AS {time}) "
                    f"FROM {owner}.{_quoted(table)}"
                )

    def _drop(self, words):
        owner, table = _owned([word for word in words[2:] if word not in (".", "CASCADE")])
        self._execute(f"DROP TABLE {owner}.{_quoted(table)}")
        self._execute(
            "DELETE FROM M$SYS_TABLES WHERE ID = ?", self.tables.pop((owner, table)).number
        )
        self._execute("DELETE FROM V$ROLLUP WHERE ROOT_TABLE = ?", table)

    def _execute(self, sql, *parameters):
        self._database.execute(sql, parameters)


def _closing(words, start, depth=0):
    for place in range(start, len(words)):
        depth += {"(": 1, ")": -1}.get(words[place], 0)
        if depth == 0:
            return place
    return len(words)


def _items(words):
    items, depth = [[]], 0
    for word in words:
        depth += {"(": 1, ")": -1}.get(word, 0)
        items.append([]) if (word, depth) == (",", 0) else items[-1].append(word)
    return items


def _owned(parts):
    return tuple(map(_unquoted, ["SYS", *parts][-2:]))


def _quoted(name):
    """DuckDB takes no notice of case even in quotes, so small letters are marked."""
    return '"' + re.sub("[a-z]", r"·\g<0>", name).replace('"', '""') + '"'


def _unquoted(word):
    return word[1:-1].replace('""', '"') if word[0] == '"' else word
