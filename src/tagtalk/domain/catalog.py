"""What there is to ask about. Every time here is nanoseconds since 1970-01-01 UTC."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

MOST_LABEL_VALUES = 20_000
_UNNAMED = frozenset({"value", "values", "val", "reading", "data", "y", "값", "측정값", "데이터"})


@dataclass(frozen=True, slots=True)
class Tag:
    """One measured quantity: a column of a wide table, or a name in a long one."""

    name: str
    column: str  # where the database keeps its values; all tags of a long table share one
    unit: str | None = None
    count: int = 0  # values that are not missing
    first: int | None = None
    last: int | None = None
    step: int | None = None  # the usual time between two samples of one series
    minimum: float | None = None
    maximum: float | None = None
    description: str | None = None
    states: tuple[str, ...] = ()  # words stored as their position here: ("OFF", "ON")

    @property
    def is_state(self) -> bool:
        """Whether it says which state something is in, such as a flag that is 0 or 1."""
        return bool(self.states) or (self.minimum, self.maximum) == (0, 1)

    @property
    def is_periodic(self) -> bool:
        """Whether it is mostly sampled by the clock, rather than on a change or an event."""
        if not self.step or self.first is None or self.last is None:
            return False
        return self.count * self.step * 2 >= self.last - self.first

    @property
    def stale_after(self) -> int | None:
        """A state lasts until it changes, but a measurement says nothing about a gap after it."""
        return 2 * self.step if self.step and self.is_periodic and not self.is_state else None


@dataclass(frozen=True, slots=True)
class Label:
    """A text column that rows can be filtered and grouped by."""

    name: str
    column: str
    values: tuple[str, ...] = ()  # the most frequent first, at most MOST_LABEL_VALUES
    distinct: int = 0
    # A station or a machine has a series of its own. A season or a status only describes a row.
    splits_series: bool = False


@dataclass(frozen=True)
class Table:
    """Samples that share a time column."""

    name: str
    tags: tuple[Tag, ...]
    labels: tuple[Label, ...] = ()
    rows: int = 0
    first: int | None = None
    last: int | None = None
    step: int | None = None
    time_column: str = "time"
    name_column: str | None = None  # set when the table is long: one row per tag and time
    files: tuple[Path, ...] = ()  # the Parquet files of an imported table
    zone: str | None = None  # the zone in which times with no offset were read
    simulated: bool = False

    def __hash__(self) -> int:
        return hash(self.name)  # the default would hash thousands of tags

    @property
    def has_unnamed_tag(self) -> bool:
        """Whether its only tag is called just "value", so the table's name says what it is."""
        return len(self.tags) == 1 and self.tags[0].name.lower() in _UNNAMED

    @property
    def is_long(self) -> bool:
        return self.name_column is not None

    def is_filled_by(self, tag: Tag) -> bool:
        """Whether the tag is in enough of a wide table's rows to be read beside the others."""
        return not self.is_long and tag.count * 2 >= self.rows

    @cached_property
    def tags_by_name(self) -> dict[str, Tag]:
        return {tag.name: tag for tag in self.tags}

    @cached_property
    def labels_by_name(self) -> dict[str, Label]:
        return {label.name: label for label in self.labels}


@dataclass(frozen=True)
class Catalog:
    """Every table that one chat can see."""

    tables: tuple[Table, ...]
    absent: tuple[str, ...] = ()  # connections that did not answer: their tables are old or missing

    @cached_property
    def tables_by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}
