"""Grouped figures, worked out by the database."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tagtalk.domain.catalog import Label, Tag
from tagtalk.domain.query import Filter, Key, Selection
from tagtalk.sources.machbase.spelling import case, identifier, number
from tagtalk.sources.machbase.terms import BY_ROW, Inexpressible, Terms, select

Run = Callable[[str], list[list[Any]]]
Row = dict[str, Any]

NAMES_PER_QUERY = 500
COLUMNS_PER_QUERY = 50
_CENTRED = {"kurtosis", "corr", "pairs"}
# Sums of powers lose digits where a group lies far from the centre, compared with its spread.
_LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Aggregation:
    run: Run
    selection: Selection
    measures: tuple[str, ...]
    keys: tuple[Key, ...] = ()
    against: Tag | None = None

    def rows(self) -> Iterator[Row]:
        """As `Reader.aggregate` gives them, but also for groups that have no samples."""
        for tags in self._batches():
            part = replace(self, selection=replace(self.selection, tags=tags))
            # NaN is rare, and any SUM gives it away. Only then is each value tested.
            found = part._query(only_finite=False)
            if found is None and len(tags) > 1 and not self.selection.table.is_long:
                alone = (replace(part.selection, tags=(tag,)) for tag in tags)
                found = [row for one in alone for row in replace(part, selection=one).rows()]
            found = part._query(only_finite=True) if found is None else found
            if found is None:
                raise Inexpressible("values that are not numbers")
            yield from found

    def _batches(self) -> list[tuple[Tag, ...]]:
        selection, needs = self.selection, set(self.measures)
        if needs & _CENTRED:
            size = 1
        elif selection.table.is_long:
            is_all = selection.tags == selection.table.tags
            size = len(selection.tags) if is_all else NAMES_PER_QUERY
        else:
            is_apart = selection.where.tests or needs & {"marked", *BY_ROW}
            size = 1 if is_apart else COLUMNS_PER_QUERY
        starts = range(0, len(selection.tags), size or 1)
        return [selection.tags[start : start + size] for start in starts] or [()]

    def _query(self, only_finite: bool) -> list[Row] | None:
        """None if a value that is no number has spoilt a figure."""
        terms, tags, table = Terms(self.selection), self.selection.tags, self.selection.table
        subjects = (tags[:1] if table.is_long else tags) or (None,)
        groups = [f"K{i}" for i in range(len(self.keys))]
        columns = [f"{terms.key(key)} AS {k}" for key, k in zip(self.keys, groups, strict=True)]
        if is_named := table.is_long and len(tags) > 1:
            columns.append(terms.name)
            groups.append(terms.name)
        parts = [self._parts(terms, tag) for tag in subjects]
        columns += [sql for part in parts for sql in part.values()]
        where = terms.extent() + self._tests(terms, subjects, only_finite)
        order = f"\nORDER BY {', '.join(groups)}" if groups else ""
        names, found = {tag.name for tag in tags}, []
        for cells in map(iter, self.run(select(columns, terms.source, where, groups) + order)):
            keys = {f"key{i}": _key_value(key, next(cells)) for i, key in enumerate(self.keys)}
            name = str(next(cells)) if is_named else None
            for tag, part in zip(subjects, parts, strict=True):
                sums = {measure: next(cells) for measure in part}
                if not all(math.isfinite(cell) for cell in sums.values() if cell is not None):
                    return None
                if sums["count"] and (name is None or name in names):
                    found.append(
                        {"tag": name or (tag.name if tag else ""), **keys} | finished(sums)
                    )
        return found

    def _tests(
        self, terms: Terms, subjects: tuple[Tag | None, ...], only_finite: bool
    ) -> list[str]:
        only = subjects[0] if len(subjects) == 1 else None
        tests = terms.tests(self.selection.where, only)
        present = only or (terms.table.tags[0] if terms.table.is_long else None)
        return tests + (terms.is_present(present, only_finite) if present else [])

    def _parts(self, terms: Terms, tag: Tag | None) -> dict[str, str]:
        """What to select for one tag, by the name under which `finished` finds it."""
        value = terms.value(tag) if tag else terms.time
        parts = {"count": f"COUNT({value})"} | ({"sum": f"SUM({value})"} if tag else {})
        for measure in self.measures:
            if measure == "marked":
                is_all = (self.selection.marked or Filter()) == Filter()
                parts[measure] = parts["count"] if is_all else f"SUM({terms.marked(tag)})"
            elif measure == "rms":
                parts["squares"] = terms.aggregate("squares", value)
            elif measure not in _CENTRED:
                parts[measure] = terms.aggregate(measure, value)
        if tag and "kurtosis" in self.measures:
            away = self._centred(value, tag)
            parts |= {f"d{n}": f"SUM({' * '.join([away] * n)})" for n in range(1, 5)}
        if tag and self.against and {"corr", "pairs"} & set(self.measures):
            other = identifier(self.against.column)
            x, y = self._centred(value, tag), self._centred(other, self.against)
            products = {"x": x, "y": y, "xx": f"{x} * {x}", "yy": f"{y} * {y}", "xy": f"{x} * {y}"}
            parts["pairs"] = f"COUNT({other})"
            for name, product in products.items():
                parts[name] = f"SUM({case([(f'{other} IS NOT NULL', product)], '0.0')})"
        return parts

    def _centred(self, value: str, tag: Tag) -> str:
        selection = self.selection
        if tag not in selection.tags:
            selection = Selection(selection.table, (tag,), selection.span, selection.zone)
        rows = list(Aggregation(self.run, selection, ("mean",)).rows())
        return f"({value} - {number(rows[0]['mean'] if rows else 0)})"


def finished(sums: Row) -> Row:
    """The measures that are worked out from sums."""
    count, row = sums["count"], dict(sums)
    if count < 2:
        row |= dict.fromkeys({"std", "var"} & row.keys())
    if "squares" in sums:
        row["rms"] = math.sqrt(sums["squares"] / count)
    if "d4" in sums:
        m, second, third, fourth = (sums[f"d{n}"] / count for n in range(1, 5))
        variance = _variance(m, second, count)
        central = fourth - 4 * m * third + 6 * m * m * second - 3 * m**4
        row["kurtosis"] = central / variance**2 if variance else None
    if "xy" in sums:
        pairs = sums["pairs"]
        x, y, xx, yy, xy = (sums[name] / (pairs or 1) for name in ("x", "y", "xx", "yy", "xy"))
        spread = math.sqrt(_variance(x, xx, pairs) * _variance(y, yy, pairs))
        row["corr"] = max(-1.0, min(1.0, (xy - x * y) / spread)) if spread else None
    return row


def _variance(mean: float, mean_square: float, count: int) -> float:
    if count < 2 or mean_square == 0:
        return 0.0
    if mean_square - mean * mean < _LEAST_SPREAD * mean_square:
        raise Inexpressible("a spread that sums of powers would lose")
    return mean_square - mean * mean


def _key_value(key: Key, cell: Any) -> str | int | None:
    if cell is None:
        return None
    return str(cell) if isinstance(key, Label) else round(cell)
