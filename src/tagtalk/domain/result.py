"""What an analysis found. It holds no prose: each sentence is a key and typed values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from tagtalk.domain.chart import Chart
from tagtalk.domain.request import TimeUnit
from tagtalk.domain.times import Span

MOST_ROWS = 1000  # of a table in an answer
MOST_CHOICES = 8  # in a question back
Outcome = Literal["answered", "clarify", "no_data", "declined", "failed"]


@dataclass(frozen=True, slots=True)
class Moment:
    """An instant, to be shown in the user's zone down to `precision`."""

    instant: int
    precision: TimeUnit = "minute"


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time in nanoseconds, shown in `unit`, or else in the unit that suits it."""

    length: int
    unit: TimeUnit | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    """A figure and where it came from."""

    value: float
    statistic: str
    unit: str | None = None
    tag: str | None = None
    table: str | None = None
    labels: tuple[str, ...] = ()
    period: Span | None = None
    time: int | None = None  # when a minimum, a maximum or a single reading occurred
    rows: int | None = None
    query: str | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """An address that code has made: a path on this server, or a URL."""

    text: "Value"
    url: str


@dataclass(frozen=True, slots=True)
class Code:
    """A script, shown whole as a block. Give it a line of its own: Message("block", text=...)."""

    text: str
    language: str = ""


@dataclass(frozen=True, slots=True)
class Quotation:
    """A document's own Markdown, set apart as a block. It too takes a line of its own."""

    markdown: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A part of a manual that an answer rests on."""

    document: str
    section: str
    text: str
    url: str


@dataclass(frozen=True, init=False)
class Message:
    """A sentence or phrase in no language yet. `wording` has a template for each key."""

    key: str
    values: "dict[str, Value]"

    def __init__(self, key: str, /, **values: "Value") -> None:
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "values", values)


# A string is always the user's own text, such as a tag name, and is escaped wherever it is shown.
Cell: TypeAlias = str | int | float | Moment | Duration | Message | None
Value: TypeAlias = "Cell | Fact | Span | Link | Code | Quotation | Sequence[Value]"


@dataclass(frozen=True)
class DataTable:
    """Rows to show under the answer. Column names are stable identifiers or tag names."""

    kind: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    truncated: bool = False


@dataclass
class Result:
    """Sentences to say, with the tables and charts that go with them."""

    lines: list[Message] = field(default_factory=list)  # the answer, a line each
    warnings: list[Message] = field(default_factory=list)  # said right after it
    assumptions: list[Message] = field(default_factory=list)
    tables: list[DataTable] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    outcome: Outcome = "answered"
    rows: int | None = None  # samples that the answer rests on
    focus: Span | None = None  # what "that day" means in the next question

    @property
    def facts(self) -> list[Fact]:
        """Every figure that is said, so none can reach the user without its provenance."""
        return list(dict.fromkeys(_facts_in([*self.lines, *self.warnings])))


def _facts_in(value: Value) -> Iterator[Fact]:
    if isinstance(value, Fact):
        yield value
    elif isinstance(value, Message):
        yield from _facts_in(list(value.values.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _facts_in(item)


class CannotAnswer(Exception):
    """Ends an analysis early with something to say instead: a question back, or "no data"."""

    def __init__(self, outcome: Outcome, *lines: Message, choices: Sequence[str] = ()) -> None:
        super().__init__(lines[0].key)
        self.result = Result(lines=list(lines), choices=list(choices), outcome=outcome)
