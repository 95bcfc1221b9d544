"""Names, numbers and times as Machbase's SQL spells them. Users' text stays text."""

import re
from collections.abc import Iterable
from decimal import Decimal

from tagtalk.sources.machbase.read_only import WRITING

_RESERVED = WRITING | frozenset(
    """
    ALL AND AS ASC BETWEEN BY CASE CONTAINS DATE DEFAULT DESC DISTINCT DURATION ELSE END FROM FULL
    GROUP HAVING IN INDEX INNER IS JOIN KEY LEFT LIKE LIMIT NOT NULL ON OR ORDER OUTER PIVOT RANGE
    RIGHT ROLLUP ROWNUM SEARCH SELECT SERIES SET TABLE THEN UNION USER VALUES WHEN WHERE WITH
    """.split()  # noqa: SIM905
)
# Text that could end its quotes in SQL, or in the TQL around it, is sent apart from the query.
_UNQUOTABLE = re.compile(r"\\(?='|$)|[`\x00-\x1f]")
_LONGEST_LINE = 70
_SET_APART = re.compile("\0([0-9a-f]*)\0")


def identifier(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Z_][A-Z0-9_$]*", name) and name not in _RESERVED
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def text(value: str) -> str:
    if _UNQUOTABLE.search(value):
        return f"\0{value.encode().hex()}\0"
    return "'" + value.replace("'", "''") + "'"


def with_placeholders(sql: str) -> tuple[str, list[str]]:
    """The query as it is sent, and the values of its question marks."""
    values = [bytes.fromhex(spelt).decode() for spelt in _SET_APART.findall(sql)]
    return _SET_APART.sub("?", sql), values


def number(value: float) -> str:
    """With every digit that tells it from its neighbours."""
    spelt = repr(float(value))
    spelt = f"{Decimal(spelt):f}" if 1e-12 < abs(value) < 1e-3 else spelt
    return f"({spelt})" if spelt[0] == "-" else spelt


def instant(nanoseconds: int) -> str:
    """TO_DATE would read the server's clock, which need not be the user's."""
    return f"FROM_TIMESTAMP({nanoseconds})"


def one_of(column: str, spelt: Iterable[str]) -> str:
    values = list(spelt)
    if len(values) == 1:
        return f"{column} = {values[0]}"
    return f"{column} IN ({', '.join(values)})" if values else "1 = 0"


def case(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    whens = [f"WHEN {test} THEN {value}" for test, value in branches]
    gap = "\n    " if sum(map(len, whens)) > _LONGEST_LINE else " "
    return gap.join(["CASE", *whens, f"ELSE {otherwise} END"]) if whens else otherwise
