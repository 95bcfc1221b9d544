"""Everything that a question says, in no language: what it names, when, and what it asks."""

from dataclasses import dataclass, field

from tagtalk.domain.request import Condition, Length, Period
from tagtalk.domain.result import Message
from tagtalk.reading.context import Doubt
from tagtalk.reading.tokens import Token


@dataclass
class Subject:
    tags: list[str] = field(default_factory=list)  # asked about, as against only tested
    tables: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    excluded: dict[str, list[str]] = field(default_factory=dict)
    states: set[str] = field(default_factory=set)  # the labels that say what went on, not where
    is_implied: bool = False  # the tags come from a word such as "hottest", not from a name


@dataclass
class Intent:
    """What is to be worked out. Each field holds what was said, not yet what it adds up to."""

    op: str | None = None
    stats: list[str] = field(default_factory=list)
    percentiles: list[float] = field(default_factory=list)
    run: str | None = None
    measures: list[str] = field(default_factory=list)
    direction: str | None = None  # max or min, from "highest", "fewest", "top"
    lean: str | None = None  # the same, from a verb such as "dropped"
    places: int | None = None  # top N
    asks: set[str] = field(default_factory=set)  # when, where, howmany, howlong, share...
    nouns: set[str] = field(default_factory=set)  # event, sample, tag, table, owner
    counted: str | None = None  # the unit of time in "how many hours"
    ranked: str | None = None  # the unit of time in "which day"
    groups: list[str] = field(default_factory=list)
    every: Length | None = None
    column: str | None = None  # a label column that was named
    across: str | None = None
    lasting: Length | None = None
    cues: set[str] = field(default_factory=set)

    @property
    def says_what(self) -> bool:
        asks = self.asks - {"when", "where", "howmuch"}
        return bool(self.op or self.stats or self.run or self.measures or self.direction or asks)


@dataclass
class Slots:
    text: str
    language: str
    tokens: list[Token]
    subject: Subject = field(default_factory=Subject)
    intent: Intent = field(default_factory=Intent)
    periods: list[Period] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    options: dict[str, object] = field(default_factory=dict)  # fields of a Request, as they are
    numbers: list[float] = field(default_factory=list)  # that nothing above has claimed
    notes: list[Message] = field(default_factory=list)  # what was assumed
    unread: list[str] = field(default_factory=list)  # words that might change the meaning
    doubt: Doubt | None = None

    @property
    def is_refused(self) -> bool:
        return self.doubt is not None and self.doubt.reply.outcome == "declined"
