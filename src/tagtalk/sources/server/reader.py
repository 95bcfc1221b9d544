"""One question's access to a server."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.catalog import Label, Tag
from tagtalk.domain.query import Key, Selection
from tagtalk.sources.server.engine import INTEGER, NUMBER, TEXT, Engine, Runner
from tagtalk.sources.server.statement import Statement

MOST_FIGURES_PER_QUERY = 400
_COUNTS = ("count", "marked", "pairs")


class ServerReader:
    def __init__(self, engine: Engine, stored_zone: ZoneInfo) -> None:
        self.queries: list[str] = []
        self._runner = Runner(engine, threading.Event())
        self._stored_zone = stored_zone
        self._totals: dict[str, pa.Table] = {}  # by the SQL that would only count them

    def aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...] = (),
        against: Tag | None = None,
    ) -> pa.Table:
        measures, tags = tuple(dict.fromkeys(("count", *measures))), selection.tags
        size = len(tags) if selection.table.is_long else MOST_FIGURES_PER_QUERY // len(measures)
        parts: list[pa.Table] = []
        for start in range(0, len(tags) or 1, size or 1):
            some = replace(selection, tags=tags[start : start + size])
            parts += self._aggregate(some, measures, keys, against)
        found = pa.concat_tables(parts)
        return found.filter(pc.greater(found["count"], 0))

    def scan(
        self, selection: Selection, labels: tuple[Label, ...] = ()
    ) -> Iterator[pa.RecordBatch]:
        fields = [("time", INTEGER)]
        fields += [(f"value{place}", NUMBER) for place in range(len(selection.tags))]
        fields += [(f"label{place}", TEXT) for place in range(len(labels))]
        fields += [("marked", pa.bool_())] if selection.marked else []
        sql = self._statement(selection).scan(labels)
        self.queries.append(sql)
        yield from self._runner.batches(sql, pa.schema(fields))

    def interrupt(self) -> None:
        self._runner.stop.set()

    def _statement(self, selection: Selection) -> Statement:
        return Statement(selection, self._runner.engine.dialect, self._stored_zone)

    def _aggregate(
        self,
        selection: Selection,
        measures: tuple[str, ...],
        keys: tuple[Key, ...],
        against: Tag | None,
    ) -> Iterator[pa.Table]:
        statement = self._statement(selection)
        has_names = bool(selection.table.is_long and selection.tags)
        types = [TEXT if isinstance(key, Label) else INTEGER for key in keys] + [TEXT] * has_names
        types += list(map(_type_of, measures)) * len(statement.subjects)
        found = self._fetched(statement, statement.aggregate(measures, keys, against), types, keys)
        columns = iter(found.columns)
        groups = {f"key{place}": next(columns) for place in range(len(keys))}
        for place, decode in statement.decoders.items():
            indexes = groups[f"key{place}"]
            distinct = indexes.unique()
            starts = pa.array(map(decode, distinct.to_pylist()), INTEGER)
            groups[f"key{place}"] = starts.take(pc.index_in(indexes, distinct))
        for tag in statement.subjects:
            name = next(columns) if has_names else pa.repeat(tag.name if tag else "", len(found))
            figures = {measure: _defined(next(columns)) for measure in measures}
            yield pa.table({"tag": name, **groups, **figures})

    def _fetched(
        self, statement: Statement, sql: str, types: list[pa.DataType], keys: tuple[Key, ...]
    ) -> pa.Table:
        """A figure's warnings ask how many samples it had, which its own query has counted."""
        self.queries.append(sql)
        if keys or len(statement.subjects) > 1:
            return self._runner.table(sql, types)
        counting = statement.aggregate(("count",), (), None)
        if sql != counting or sql not in self._totals or self._runner.stop.is_set():
            self._totals[counting] = self._runner.table(sql, types)
        return self._totals[counting]


def _type_of(measure: str) -> pa.DataType:
    return INTEGER if measure in _COUNTS or measure.endswith("_time") else NUMBER


def _defined(figures: pa.ChunkedArray) -> pa.ChunkedArray:
    """The spread of one sample is NULL to one server, and NaN or infinite to another."""
    return pc.if_else(pc.is_finite(figures), figures, None) if figures.type == NUMBER else figures
