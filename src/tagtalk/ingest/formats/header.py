"""Finds where the data starts in a grid of cells, and what the rows above it say."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.cells.kinds import is_compact_date, kind_of
from tagtalk.ingest.cells.text import tidy
from tagtalk.ingest.cells.units import is_unit, unit_of_cell
from tagtalk.ingest.formats.raw import Header, check_width, column_names
from tagtalk.ingest.problems import Unsettled, counted, listed, quoted
from tagtalk.ingest.vocabulary import UNIT, key, names_time, says_no_value

HEAD_ROWS = 400  # the header is looked for among this many rows
_MOST_HEADER_ROWS = 6
_JUDGED_COLUMNS = 60

Row = Sequence[str]


@dataclass(frozen=True)
class _Body:
    """Which columns hold times and which hold numbers, going by the last rows of the head."""

    times: list[int]
    numbers: list[int]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "_Body":
        filled = [row for row in rows if any(row)]
        last = filled[len(filled) // 2 :][-60:]
        times, numbers = [], []
        for column in _judged(max(map(len, last))):
            kinds = Counter(_kind(row, column) for row in last)
            # In a short file, a few title rows may outnumber the data.
            recent = Counter(_kind(row, column) for row in last[-3:])
            if any(c["time"] > c["text"] + c["number"] for c in (kinds, recent)) or (
                recent["time"] and not recent["number"]
            ):
                times.append(column)
            elif kinds["number"] > kinds["text"] or recent["number"]:
                numbers.append(column)
        return cls(times, numbers)

    def could_hold(self, row: Row) -> bool:
        if self.times:
            return any(_kind(row, column) == "time" for column in self.times)
        kinds = [_kind(row, n) for n in self.numbers if n < len(row) and not says_no_value(row[n])]
        return (
            bool(kinds)
            and _kind(row, self.numbers[0]) == "number"
            and kinds.count("number") >= kinds.count("text")
        )

    def surely_holds(self, row: Row) -> bool:
        numbers = [_kind(row, column) == "number" for column in self.numbers]
        return self.could_hold(row) and (sum(numbers) >= min(len(numbers), 2 - bool(self.times)))


def find_header(rows: Sequence[Row], header_row: int | None) -> tuple[Header, int]:
    """The header, and the position of the first row of data."""
    check_width(max(map(len, rows), default=0))
    rows = [[tidy(cell) for cell in row] for row in rows]
    if not any(map(any, rows)):
        raise UnreadableFile("It is empty. Export the data again.")
    if header_row is not None and not (
        header_row == 0 or (0 < header_row <= len(rows) and any(rows[header_row - 1]))
    ):
        raise Unsettled(
            f"Row {header_row} holds no column names. Give --header-row the number of the row "
            "that does, or 0 if there is none.",
            "header_row",
        )
    body = _Body.of(rows)
    start = 0 if header_row == 0 else _first_data_row(rows, body, header_row or 0)
    names_at = _names_row(rows[:start], body) if header_row is None else header_row - 1
    # Rows that only look odd, far below the names, are data: they are judged with the rest.
    start = min(start, names_at + _MOST_HEADER_ROWS) if names_at >= 0 else start
    data = [row for row in rows[start:] if any(row)]
    data = [row for row in data if body.could_hold(row)] or data
    width = Counter(map(len, data)).most_common(1)[0][0] if data else 0
    if names_at < 0:
        notes = ["The file has no header, so its columns are named by their position."]
        return _with_titles(rows[:start], [""] * width, {}, {}, notes, 0), start
    names = list(rows[names_at])
    names[0] = names[0].lstrip("#; ") or names[0]
    shift = _missing_first_name(names, data, width, names_at)
    above = rows[names_at - 1] if names_at else []
    names = [""] * shift + _with_groups(names, above)
    while shift and len(names) > width and not names[-1]:
        names.pop()
    names += [""] * (width - len(names))
    units: dict[int, str] = {}
    descriptions: dict[int, str] = {}
    notes = []
    for at in range(max(names_at - 2, 0), start):
        row = rows[at]
        if at == names_at or not any(row):
            continue
        if not units and _is_unit_row(row, body) and (at > names_at or len(row) >= width):
            units = {n + shift: unit for n, cell in enumerate(row) if (unit := unit_of_cell(cell))}
            notes.append(f"Row {at + 1} was read as the units of the columns.")
        elif at > names_at:
            if not descriptions and not any(map(_looks_like_data, row)):
                descriptions = {n + shift: cell for n, cell in enumerate(row) if cell}
            notes.append(f"Row {at + 1}, below the header, is not data: {quoted(_line(row))}.")
    return _with_titles(rows[:names_at], names, units, descriptions, notes, names_at + 1), start


def _with_titles(
    above: Sequence[Row],
    names: list[str],
    units: dict[int, str],
    descriptions: dict[int, str],
    notes: list[str],
    row: int,
) -> Header:
    titles = [_line(each) for each in above if any(each)]
    if titles:
        shown = listed([quoted(title) for title in titles], 2)
        notes = [f"Skipped {counted(len(titles), 'row')} above the table: {shown}.", *notes]
    uses = Counter(filter(None, names))
    if repeated := [quoted(name) for name, count in uses.items() if count > 1]:
        notes.append(f"Columns that share a name were numbered: {listed(repeated)}.")
    unnamed = frozenset(n for n, name in enumerate(names) if not name)
    return Header(column_names(names), units, descriptions, titles, notes, unnamed, row)


def _first_data_row(rows: Sequence[Row], body: _Body, earliest: int) -> int:
    below = range(earliest, len(rows))
    for holds in (body.surely_holds, body.could_hold):
        start = next((at for at in below if holds(rows[at])), None)
        if start is not None:
            while start > earliest and (
                body.could_hold(rows[start - 1]) or not any(rows[start - 1])
            ):
                start -= 1
            return start
    return earliest or 1 + next(at for at, row in enumerate(rows) if any(row))


def _names_row(above: Sequence[Row], body: _Body) -> int:
    """The position of the row that best names the columns, or -1."""

    def merit(at: int) -> tuple[int, ...]:
        row = above[at]
        filled = [cell for cell in row if cell]
        judged = body.times + body.numbers
        named = sum(_kind(row, column) != "empty" for column in body.numbers)
        return (
            not any(_kind(row, column) == "time" for column in judged),
            2 * len(filled) > len(judged) and not _is_unit_row(row, body),
            named >= 0.7 * len(body.numbers),
            any(names_time(row[n]) for n in body.times or range(len(row)) if n < len(row)),
            named,
            len(set(filled)),
        )

    candidates = [at for at, row in enumerate(above) if any(row)][-_MOST_HEADER_ROWS:]
    # Among equals the nearest to the data wins.
    best = max(reversed(candidates), key=merit, default=-1)
    if best >= 0 and sum(map(bool, above[best])) == 1 and len(body.times + body.numbers) > 2:
        return -1  # a title over a table with no header
    if 0 <= best < len(above) - 1 and _splits_groups(above[best + 1], above[best], body):
        return best + 1
    return best


def _splits_groups(row: Row, groups: Row, body: _Body) -> bool:
    """Whether a row names the columns that a merged cell above it leaves blank."""
    blank = [column for column in body.numbers if _kind(groups, column) == "empty"]
    is_named = bool(blank) and all(_kind(row, column) == "text" for column in blank)
    return is_named and not _is_unit_row(row, body)


def _is_unit_row(row: Row, body: _Body) -> bool:
    if row and key(row[0]) in UNIT and not any(map(names_time, row[1:_JUDGED_COLUMNS])):
        return True
    cells = [row[n] for n in body.numbers if n < len(row) and unit_of_cell(row[n])]
    units = [c for c in cells if c[0] + c[-1] in ("()", "[]") or is_unit(c)]
    return bool(units) and 2 * len(units) >= len(cells)


def _with_groups(names: list[str], above: Row) -> list[str]:
    """Join a row of group names, such as merged cells leave, to names that need it."""
    filled = [name for name in names if name]
    if sum(map(bool, above)) < 2 or abs(len(above) - len(names)) > 1:
        return names
    repeats = len(set(filled)) < len(filled)
    joined, group = [], ""
    for name, over in zip(names, [*above, *[""] * len(names)], strict=False):
        group = over or group
        joined.append(f"{group} {name}".strip() if repeats and name else name or over)
    return joined


def _missing_first_name(names: Row, data: Sequence[Row], width: int, names_at: int) -> int:
    """1 if the rows start with a cell that the header does not name, as R writes them."""
    full = [row for row in data if len(row) == width]
    named = max(n + 1 for n, name in enumerate(names) if name)
    if width > named and names_time(names[0]) and _kind(full[0], 1) == "time":
        if _kind(full[0], 0) != "time" and not names_time("".join(names[1:2])):
            return 1
        if kind_of(full[0][1]) == "clock" and width == len(names) + 1:
            return 1  # spaces cut 'date time' in two
    if width <= len(names) or not any(any(row[len(names) :]) for row in full):
        return 0
    if width == len(names) + 1:
        firsts = [row[0] for row in full]
        numbered = len(set(firsts)) == len(firsts) and all(
            re.fullmatch(r"\d{1,7}", c) for c in firsts
        )
        times = [n for n in range(width) if _kind(full[0], n) == "time"]
        if not times and re.match(r"\d{5}", full[0][1]):
            times = [1]  # a serial date or an epoch number
        # The name of the time must come to stand above the times.
        named_times = [n + 1 for n, name in enumerate(names) if names_time(name)]
        if (numbered and times[:1] == named_times[:1]) or (times == [0] and not named_times):
            return 1
    raise Unsettled(
        f"The header in row {names_at + 1} names {counted(len(names), 'column')}, but the rows "
        f"below it have {width} cells, such as {quoted(_line(full[0]))}. If numbers hold the "
        "separator, export the file with another one. Otherwise give --separator or --header-row.",
        "header_row",
    )


def _judged(width: int) -> list[int]:
    return sorted({*range(min(width, _JUDGED_COLUMNS)), *range(max(width - 5, 0), width)})


def _kind(row: Row, column: int) -> str:
    cell = row[column] if column < len(row) else ""
    kind = kind_of(cell)
    return "time" if kind in ("date", "clock") or is_compact_date(cell) else kind


def _looks_like_data(cell: str) -> bool:
    return kind_of(cell) in ("number", "date")


def _line(row: Row) -> str:
    return " ".join(cell for cell in row if cell)
