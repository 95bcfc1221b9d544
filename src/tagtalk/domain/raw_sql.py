"""SQL that a person or a model wrote, and what came of it."""

from dataclasses import dataclass

from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.errors import TagtalkError
from tagtalk.domain.result import Cell


class SqlRefused(TagtalkError):
    """The statement is not run, or could not finish. The message says what to change."""


class SqlWrites(SqlRefused):
    """The statement would do something other than read the tables."""


class TooSlow(SqlRefused):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The query was stopped after {seconds:g} seconds. Filter by time, or aggregate."
        )


@dataclass(frozen=True)
class Grammar:
    """One database's SQL, as far as checking a statement goes."""

    name: str
    dialect: str  # sqlglot's name for it
    functions: str = ""  # a pattern for its own harmless ones, in lower case with no underscores


@dataclass(frozen=True)
class Origin:
    """What a result column is, by its expression. Its alias may say anything."""

    statistic: str  # "value" for a stored column, "mean", "count"..., or else "computed"
    columns: frozenset[tuple[str, str]] = frozenset()  # table and column, as SQL names them


@dataclass(frozen=True)
class SqlRows:
    query: str
    columns: list[str]
    origins: list[Origin | None]  # None: the statement supplied the values, and not the data
    rows: list[list[Cell]]
    total: int | None  # rows in all. Unknown if the statement's own LIMIT was reached
    tables: list[Table]
    tags: list[Tag]  # those that the statement mentions
    texts: list[str]  # its string constants: names, label values and times

    @property
    def is_cut(self) -> bool:
        return self.total != len(self.rows)


def sql_columns(table: Table) -> dict[str, str]:
    """Each column as SQL names it, and where it is stored. Names differ by more than case."""
    wanted = [("time", table.time_column)]
    if table.name_column:
        wanted += [("tag", table.name_column), *(("value", tag.column) for tag in table.tags[:1])]
    else:
        wanted += [(tag.name, tag.column) for tag in table.tags]
    wanted += [(label.name, label.column) for label in table.labels]
    columns: dict[str, str] = {}
    taken: set[str] = set()
    for name, stored in wanted:
        name = "".join(filter(str.isprintable, name))
        while not name or name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        columns[name] = stored
    return columns
