"""Summaries of an imported table: the figures of each series in each block of time.

A block starts at a multiple of its width since 1970 UTC. Each width has a file beside the table's
own and is named after it, so no summary can outlive its rows. Any of them may be absent.
docs/files.md describes the columns.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from tagtalk.domain.query import Selection
from tagtalk.domain.times import DAY, HOUR, MINUTE, SECOND

# Each divides the next. Every zone's midnight today falls on a quarter of an hour.
WIDTHS = (SECOND, MINUTE, 15 * MINUTE, HOUR, DAY, 16 * DAY)
GAP_IN_STEPS = 1.5  # beyond this, a sample is missing and not just late


def summary_file(rows: Path, width: int) -> Path:
    return rows.with_name(f"{rows.stem}.summary-{width // SECOND}s.parquet")


def summary_files(rows: Path) -> dict[int, Path]:
    """Those that exist, by width."""
    return {width: file for width in WIDTHS if (file := summary_file(rows, width)).exists()}


@dataclass(frozen=True)
class Flaws:
    """Of the blocks of one series that a span touches, so they may reach beyond it."""

    missing: int  # samples, in the gaps that end in these blocks
    doubled: int  # samples with the time of the one before
    frozen: int  # the most samples in a row with one value other than zero
    first: int
    last: int
    inside: int  # the samples of the blocks that lie wholly within the span


@runtime_checkable
class KnowsFlaws(Protocol):
    """A reader that may be able to spare a look at each sample."""

    def flaws(self, selection: Selection) -> Flaws | None: ...
