"""The queries that find out what a table holds.

Neo's view of each tag's statistics would be quicker, but it counts rows that have no value, and
the catalog's figures are shown to users.
"""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import pyarrow as pa

from tagtalk.domain.catalog import MOST_LABEL_VALUES, Label, Tag
from tagtalk.domain.layout import Column, DatabaseTable, Layout
from tagtalk.domain.query import Selection
from tagtalk.domain.times import Span
from tagtalk.sources.machbase import scanning
from tagtalk.sources.machbase.aggregating import Aggregation, Run
from tagtalk.sources.machbase.spelling import identifier
from tagtalk.sources.machbase.terms import Terms, select, source_of
from tagtalk.sources.server.relation import ALL_TIME
from tagtalk.sources.server.survey import Figures, Tally

_MEASURES = ("count", "first_time", "last_time", "min", "max")


@dataclass(frozen=True)
class Survey:
    run: Run
    layout: Layout

    def advice(self) -> None:
        return None

    def any_value(self, column: Column) -> float | None:
        value = identifier(column.name)
        sql = select([value], source_of(self.layout), [f"{value} > 0"])
        return next((row[0] for row in self.run(f"{sql}\nLIMIT 1")), None)

    def extent(self, span: Span = ALL_TIME) -> Figures:
        rows = Aggregation(self.run, self._selection(span), _MEASURES[:3]).rows()
        return next((Figures(*(row[name] for name in _MEASURES[:3])) for row in rows), Figures())

    def latest_rows(self, extent: Figures, most: int) -> pa.Table:
        others = [column for column in self.layout.columns if column.role != "time"]
        numbers = [column.name for column in others if column.is_number]
        texts = [column.name for column in others if column.kind == "text"]
        # Sorting a window that should hold enough rows is far quicker than sorting them all.
        window = (extent.last - extent.first) * 2 * most // max(1, extent.count)
        for start in (max(extent.first, extent.last - window), extent.first):
            terms = Terms(self._selection(Span(start, extent.last + 1)))
            columns = [terms.time, *map(identifier, numbers + texts)]
            sql = select(columns, terms.source, terms.extent())
            rows = self.run(f"{sql}\nORDER BY {terms.time} DESC\nLIMIT {most}")
            if len(rows) * 4 >= most or start == extent.first:
                break
        found = pa.Table.from_batches([scanning.batch_of(rows, numbers, texts)])
        return found.rename_columns([self.layout.time.name, *numbers, *texts])

    def tally(self, span: Span) -> Tally:
        names, about = self.layout.having("name"), self.layout.having("unit", "description")
        keys = tuple(Label(column.name, column.name) for column in (*names, *about))
        tags = tuple(Tag(c.name, c.name) for c in self.layout.having("tag", "value"))
        found: dict[str, Figures] = {}
        for row in Aggregation(self.run, self._selection(span, tags), _MEASURES, keys).rows():
            words = {c.role: row[f"key{i}"] for i, c in enumerate((*names, *about))}
            if (name := words.get("name", row["tag"])) is not None:
                figures = Figures(*(row[measure] for measure in _MEASURES))
                figures = replace(
                    figures, unit=words.get("unit"), description=words.get("description")
                )
                found[name] = found.get(name, Figures()) + figures
        return Tally(self.extent(span), found)

    def label(self, label: Label, span: Span) -> Label:
        """With the values that it has in the span added to its own."""
        terms, column = Terms(self._selection(span)), identifier(label.column)
        where = [*terms.extent(), f"{column} IS NOT NULL"]
        sql = select([f"{column} AS K0", "COUNT(*) AS N"], terms.source, where, ["K0"])
        rows = self.run(f"{sql}\nORDER BY N DESC, K0\nLIMIT {MOST_LABEL_VALUES}")
        values = tuple(dict.fromkeys([*label.values, *(str(row[0]) for row in rows)]))
        is_cut = len(rows) == MOST_LABEL_VALUES
        distinct = self.run(f"SELECT COUNT(*) FROM ({sql})")[0][0] if is_cut else 0
        distinct = max(label.distinct, len(values), distinct)
        return replace(label, values=values[:MOST_LABEL_VALUES], distinct=distinct)

    def _selection(self, span: Span, tags: tuple[Tag, ...] = ()) -> Selection:
        """Any table is taken as a wide one here. Machbase has no time before 1970."""
        table = DatabaseTable(self.layout.name, tags, layout=self.layout)
        return Selection(table, tags, Span(max(0, span.start), span.end), ZoneInfo("UTC"))
