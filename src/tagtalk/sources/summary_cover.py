"""Chooses the summaries that can stand in for a selection's rows without changing any figure."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Label, Table
from tagtalk.domain.query import Bins, Filter, Key, Selection
from tagtalk.domain.request import Length
from tagtalk.domain.summaries import summary_files
from tagtalk.domain.times import DAY, HOUR, Span

# In rows that a plain query could read in the same time.
BLOCK_COST = 3  # to merge a block, or a sample among blocks
FILE_COST = 20_000  # to read from one more file
PAGE_COST = 4096  # to reach one end of a span in one series


@dataclass(frozen=True)
class Piece:
    """The blocks of one summary whose first samples lie in some spans. With no file, the rows."""

    file: Path | None
    spans: tuple[Span, ...]


def cover_for(selection: Selection, keys: tuple[Key, ...]) -> list[Piece]:
    """The cheapest pieces that make up the span exactly. None, if that is its rows."""
    table, span = selection.table, selection.span
    summaries = _summaries(table) if selection.tags and selection.scale > 0 else {}
    grain = _grain(selection, keys) if summaries else None
    if grain is None:
        return []
    extent, step = Span(table.first or 0, (table.last or 0) + 1), table.step or 1
    span = Span(max(span.start, extent.start), min(span.end, extent.end))
    series = sum(tag.count for tag in selection.tags) * step / (_length(extent) + step)
    widths = sorted((width for width in summaries if grain % width == 0), reverse=True)

    def cost(cut: dict[int, list[Span]]) -> float:
        return sum(
            FILE_COST
            + series * BLOCK_COST * sum(map(_length, spans)) / (width or step)
            + series * min(PAGE_COST * len(spans), _length(extent) / (width or step))
            for width, spans in cut.items()
        )

    choices = (chosen for n in (1, 2, 3) for chosen in combinations(widths, n))
    best = min((_cut(span, chosen, extent) for chosen in choices), key=cost, default={})
    if not any(best) or cost(best) > FILE_COST + series * (_length(span) / step + PAGE_COST):
        return []
    return [Piece(summaries.get(width), tuple(spans)) for width, spans in best.items()]


def _cut(span: Span, widths: tuple[int, ...], extent: Span) -> dict[int, list[Span]]:
    """Each width in turn takes the whole blocks of what is left. The width 0 has the rest."""
    found: dict[int, list[Span]] = {}
    left = [span]
    for width in widths:
        parts, left = left, []
        for part in parts:
            # No sample lies beyond the table's ends, so a block that they cut is whole.
            start = part.start if part.start == extent.start else -(-part.start // width) * width
            end = part.end if part.end == extent.end else part.end // width * width
            if start < end:
                found.setdefault(width, []).append(Span(start, end))
                left += filter(_length, (Span(part.start, start), Span(end, part.end)))
            else:
                left.append(part)
    return found | {0: left} if left else found


def piece_around(selection: Selection) -> Piece | None:
    """Every block that the span touches, in a summary whose blocks reach little beyond it."""
    span, summaries = selection.span, _summaries(selection.table)
    fitting = [width for width in summaries if width * 8 <= _length(span)]
    if not fitting or _grain(replace(selection, marked=None), ()) != 0:
        return None
    width = max(fitting)
    return Piece(summaries[width], (Span(span.start // width * width, span.end),))


def _summaries(table: Table) -> dict[int, Path]:
    return summary_files(table.files[0]) if len(table.files) == 1 else {}


def _length(span: Span) -> int:
    return span.end - span.start


def _grain(selection: Selection, keys: tuple[Key, ...]) -> int | None:
    """The keys and filters can change only at multiples of this. 0: never. None: at any sample."""
    known = selection.table.labels_by_name
    labels, lengths = [key for key in keys if isinstance(key, Label)], []
    for rules in (selection.where, selection.marked or Filter()):
        if rules.tests:
            return None
        labels += [known[wanted.column] for wanted in rules.labels]
        if rules.calendar and calendar.is_recurring(rules.calendar):
            ranges = calendar.clock_ranges(rules.calendar)
            lengths += [DAY, *(end for hours in ranges for end in (hours.start, hours.end))]
    for key in keys:
        if isinstance(key, Bins):
            return None
        if isinstance(key, Length):
            lengths += [DAY, calendar.Buckets(key, selection.span, selection.zone).width]
        elif isinstance(key, str):
            lengths.append(HOUR if key == "clockhour" else DAY)
    if not all(label.splits_series for label in labels):
        return None
    if lengths:
        # A bucket's edge may stem from an offset that ended just before the span.
        around = Span(selection.span.start - DAY, selection.span.end + DAY)
        parts = list(calendar.offsets(around, selection.zone))
        lengths += [offset for _, offset in parts] + [part.start for part, _ in parts[1:]]
    return math.gcd(*lengths)
