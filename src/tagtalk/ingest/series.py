"""Finds the columns that split a table into several series, such as a machine or a station."""

from dataclasses import replace

from tagtalk.domain.catalog import Label, Table
from tagtalk.ingest.convert import Converter
from tagtalk.ingest.engine import Connection, numbers
from tagtalk.ingest.problems import quoted
from tagtalk.ingest.vocabulary import QUALITY, key, names_asset, names_identifier

_ROWS_PROBED = 200_000
_MOST_CANDIDATES = 12  # of each kind


def series_columns(table: Table) -> list[str]:
    """The stored columns that together name one series, in the order of the sort."""
    splitting = [label.column for label in table.labels if label.splits_series]
    return [table.name_column, *splitting] if table.name_column else splitting


def find_series(
    connection: Connection, table: Table, converter: Converter, earlier: Table | None
) -> tuple[Table, list[str]]:
    """Mark the labels that split the rows of the view `staged`, and say what was found.

    A tag of whole numbers that does so becomes a label.
    """
    judges = {column.name for column in converter.plan.having("quality")}
    labels = [label for label in table.labels if label.name not in judges][:_MOST_CANDIDATES]
    whole = [
        Label(column.name, converter.stored[column.index])
        for column in converter.plan.having("tag")
        if column.may_be_identifier
    ]
    whole = sorted(whole, key=lambda label: not names_asset(label.name))[:_MOST_CANDIDATES]
    if not labels and not whole:
        return table, []
    probe = Probe(connection, table, [*labels, *whole])
    known = [label for label in labels if earlier and _split_before(label, earlier, table, probe)]
    chosen = probe.splitting(known, labels, whole)
    promoted = [label for label in whole if label in chosen]
    table = replace(
        table,
        tags=tuple(tag for tag in table.tags if Label(tag.name, tag.column) not in promoted),
        labels=tuple(
            replace(label, splits_series=label in chosen) for label in (*table.labels, *promoted)
        ),
    )
    notes = [
        f"The numbers in {quoted(label.name)} tell apart rows of the same time, so it is a label."
        for label in promoted
    ]
    return table, notes


def _split_before(label: Label, earlier: Table, table: Table, probe: "Probe") -> bool:
    """Whether a label split the earlier rows, or splits the new rows from them."""
    before = earlier.labels_by_name.get(label.name)
    if before is None or before.splits_series:
        return before is not None
    overlap = (table.first or 0) <= (earlier.last or 0) and (earlier.first or 0) <= (
        table.last or 0
    )
    names_a_thing = names_asset(label.name) or (
        overlap and before.distinct == 1 and key(label.name) not in QUALITY
    )
    values = probe.values(label)
    return names_a_thing and bool(values and before.values) and values.isdisjoint(before.values)


class Probe:
    """All the rows of some of the times."""

    def __init__(self, connection: Connection, table: Table, candidates: list[Label]) -> None:
        self._connection = connection
        self._instant = ["time", "name"] if table.is_long else ["time"]
        self._tags = len(table.tags)
        columns = ", ".join([*self._instant, *(label.column for label in candidates)])
        connection.execute(
            f"CREATE OR REPLACE TEMP TABLE probe AS SELECT {columns} FROM staged "
            f"WHERE repeat_after = 0 AND (hash(time) % {table.rows // _ROWS_PROBED + 1} = 0 "
            f"OR time = {table.first}) LIMIT {10 * _ROWS_PROBED}"
        )
        self.rows = numbers(connection, "SELECT count(*) FROM probe")[0]

    def distinct(self, labels: list[Label], *, per_instant: bool = False) -> int:
        columns = [*(self._instant if per_instant else ["1"]), *(each.column for each in labels)]
        query = f"SELECT count(*) FROM (SELECT DISTINCT {', '.join(columns)} FROM probe)"
        return numbers(self._connection, query)[0]

    def values(self, label: Label) -> set[str]:
        query = f"SELECT DISTINCT {label.column} FROM probe WHERE {label.column} IS NOT NULL"
        return {value for (value,) in self._connection.execute(query).fetchall()}

    def splitting(self, known: list[Label], labels: list[Label], whole: list[Label]) -> list[Label]:
        """`known`, and the others that give each of their values a series of its own."""
        chosen = self._separating(known, labels, whole)
        for label in labels:
            # Machines that report at slightly different times never share one.
            if label not in chosen and names_asset(label.name):
                series = self.distinct([*chosen, label])
                if self.distinct(chosen) < series <= self.rows / 3:
                    chosen.append(label)
        return chosen

    def _separating(
        self, known: list[Label], labels: list[Label], whole: list[Label]
    ) -> list[Label]:
        """`known`, and the fewest further columns that leave hardly a time repeated."""
        instants = self.distinct([], per_instant=True)
        repeats = left = self.rows - self.distinct(known, per_instant=True)
        chosen = list(known)
        while left > 0.05 * repeats and repeats > 0.02 * self.rows:
            merits = {}
            for label in (*labels, *whole):
                numeric = label in whole
                if label in chosen or (numeric and not self._can_name(label, chosen, whole)):
                    continue
                told_apart = self.distinct([*chosen, label], per_instant=True)
                series = self.distinct([*chosen, label])
                # A real series has a row at most of the times; a measurement's values do not.
                needed = 0 if names_asset(label.name) else 0.8 if numeric else 0.1
                if told_apart > self.rows - left and told_apart >= needed * instants * series:
                    readable = (not numeric, not names_identifier(label.name))
                    merits[label] = (told_apart, readable, names_asset(label.name), -series)
            if not merits:
                return [label for label in chosen if label in known or names_asset(label.name)]
            chosen.append(max(merits, key=merits.__getitem__))
            left = self.rows - merits[chosen[-1]][0]
        return chosen

    def _can_name(self, label: Label, chosen: list[Label], whole: list[Label]) -> bool:
        if sum(each in whole for each in chosen) + 1 >= self._tags:
            return False  # nothing would be left to measure
        is_whole = f"{label.column} % 1 = 0 AND abs({label.column}) < 1e15"
        query = f"SELECT bool_and({is_whole}), count(DISTINCT time) FROM probe"
        all_whole, times = numbers(self._connection, query)
        return bool(all_whole) and (times > 2 or names_asset(label.name))
