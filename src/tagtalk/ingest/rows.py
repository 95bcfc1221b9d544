"""Gives each row its time, and decides what becomes of a row that has none."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.cells.kinds import kind_of
from tagtalk.ingest.cells.stamps import Stamps
from tagtalk.ingest.cells.text import Integers, as_text, for_each, is_text, tidy, to_numpy
from tagtalk.ingest.cells.zones import to_utc
from tagtalk.ingest.formats.raw import Chunk, column_names
from tagtalk.ingest.plan import Plan
from tagtalk.ingest.problems import LookFurther, Unsettled, quoted
from tagtalk.ingest.tally import Tally
from tagtalk.ingest.vocabulary import TOTAL

# What printed reports and restarted loggers write above a repeated header.
_PAGE_BREAK = re.compile(r"page|seite|페이지|start|\d\d:\d\d|\d[-./]\d+[-./]\d", re.IGNORECASE)


class RowTimer:
    def __init__(self, plan: Plan, tally: Tally) -> None:
        self._plan, self._tally = plan, tally
        self._last_date: str | None = None
        self._last_remark = (-10, "")  # the line and text of the latest row of words alone

    def time_rows(self, chunk: Chunk) -> tuple[Chunk, Integers, Integers]:
        """The rows that have a time; their times in UTC; and how much later each might be."""
        stamps = self._read(chunk)
        if chunk.short_lines:
            short = np.intersect1d(chunk.short_lines, chunk.lines[stamps.valid]).tolist()
            self._tally.rows("Read {rows} with too few cells as lacking the last columns", short)
        if self._plan.time.has_separate_clock:
            self._count_ends_of_days(chunk)
        if not stamps.valid.all():
            self._set_aside(chunk.take(np.flatnonzero(~stamps.valid)))
            chunk, stamps = chunk.take(np.flatnonzero(stamps.valid)), stamps.take(stamps.valid)
        if stamps.absolute.all():
            return chunk, stamps.times, np.zeros(len(stamps.times), np.int64)
        instants = to_utc(stamps.times, self._plan.time.zone)
        local = ~stamps.absolute
        self._tally.rows(
            f"Moved {{rows}} forward, because clocks in {self._plan.time.zone} skipped that time; "
            "if the file's clock ignores summer time, give --tz a fixed zone",
            chunk.lines[instants.skipped & local].tolist(),
        )
        return chunk, np.where(local, instants.utc, stamps.times), instants.repeat_after * local

    def _read(self, chunk: Chunk) -> Stamps:
        """Read the times. A date that is written once above its hours holds for all of them."""
        reader = self._plan.time
        stamps = reader.read(chunk)
        at = reader.parts.get("date")
        if at is None or not reader.has_separate_clock or not is_text(chunk.columns[at]):
            return stamps
        dates = pc.if_else(pc.equal(chunk.columns[at], ""), None, chunk.columns[at])
        dates = pc.fill_null_forward(pa.concat_arrays([pa.array([self._last_date], "str"), dates]))
        self._last_date = dates[-1].as_py()
        if stamps.valid.all():
            return stamps
        columns = [*chunk.columns[:at], dates[1:].fill_null(""), *chunk.columns[at + 1 :]]
        filled = reader.read(replace(chunk, columns=columns))
        lines = chunk.lines[filled.valid & ~stamps.valid].tolist()
        self._tally.rows("Gave {rows} with no date the date above", lines)
        return filled

    def _count_ends_of_days(self, chunk: Chunk) -> None:
        parts = self._plan.time.parts
        if (at := parts.get("hour", parts.get("clock"))) is not None:
            last = for_each(chunk.columns[at], lambda cell: bool(re.match(r"24(\D|$)", cell)))
            sentence = "Read hour 24 in {rows} as midnight at the start of the next day"
            self._tally.rows(sentence, chunk.lines[last].tolist())

    def _set_aside(self, chunk: Chunk) -> None:
        texts = [as_text(cells) for cells in chunk.columns]
        whole = pc.binary_join_element_wise(*texts, " ")
        blank = to_numpy(pc.match_substring_regex(whole, r"^[\s\x{a0}]*$"))
        self._tally.rows("Skipped {rows} left empty", chunk.lines[blank].tolist())
        filled = np.flatnonzero(~blank)
        rows = zip(*(text.take(filled).to_pylist() for text in texts), strict=True)
        time_columns = self._plan.having("time")
        for line, cells in zip(chunk.lines[filled].tolist(), rows, strict=True):
            time = " ".join(tidy(cells[column.index]) for column in time_columns).strip()
            text = tidy(" ".join(cells))
            values = (cells[column.index] for column in self._plan.having("tag", "value"))
            if time == " ".join(column.name for column in time_columns):
                self._check_same_table(line, cells)
                self._tally.rows("Skipped {rows} repeating the header", [line])
            elif (
                any(map(str.isdigit, time))
                and not TOTAL.search(text)
                and any(kind_of(cell) == "number" for cell in values)
            ):
                raise self._unreadable(line, time)
            else:
                self._tally.rows("Skipped {rows} with no time", [line], text)
                self._last_remark = (line, text)

    def _check_same_table(self, line: int, header: tuple[str, ...]) -> None:
        """Rows under other names, or under a title of their own, measure other things."""
        names = zip(self._plan.columns, column_names(header), strict=True)
        same_names = all(c.name.endswith(name) or c.role == "ignored" for c, name in names)
        remark_line, remark = self._last_remark
        has_title = line - remark_line <= 3 and remark not in self._plan.titles
        if not same_names or (
            has_title and not _PAGE_BREAK.search(remark) and not TOTAL.search(remark)
        ):
            raise UnreadableFile(
                f"{self._tally.row_word.capitalize()} {line:,} starts another table: "
                f"{quoted(remark if same_names else ' '.join(header))}. Save each table in a file "
                "or sheet of its own."
            )

    def _unreadable(self, line: int, time: str) -> Exception:
        if not self._plan.final:
            return LookFurther()
        order = self._plan.time.order
        how, option = (f" in the order {order}", "date_order") if order else ("", "time_format")
        return Unsettled(
            f"{self._tally.row_word.capitalize()} {line:,} has {quoted(time)}, which is not a "
            f"time{how}. Correct it, or give {'--date-order or ' if order else ''}--time-format.",
            option,
        )
