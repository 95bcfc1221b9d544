"""A request in the making, and what the composer needs to know about the data that it names."""

from typing import Any

from tagtalk.domain import units
from tagtalk.domain.catalog import Table
from tagtalk.domain.request import Condition, LabelFilter, Request
from tagtalk.domain.result import MOST_CHOICES, Message
from tagtalk.domain.times import DAY, HOUR, NOMINAL
from tagtalk.reading.context import Doubt
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.slots import Slots

MOST_TAGS_UNASKED = 30
LENGTHS: dict[str | None, int] = dict(NOMINAL.items())
_AMOUNTS = ("mass", "volume", "normal volume", "length", "won")  # if the name says that they add up


class Unsure(Exception):
    """The slots do not add up to one request. With a doubt, the user's reply can settle it."""

    def __init__(self, doubt: Doubt | None = None) -> None:
        self.doubt = doubt


class Draft:
    def __init__(self, slots: Slots, index: NameIndex) -> None:
        self.slots, self.index = slots, index
        self.intent, self.subject = slots.intent, slots.subject
        self.tags = list(slots.subject.tags)
        self.conditions = list(slots.conditions)
        self.stats = list(slots.intent.stats)
        self.fields: dict[str, Any] = dict(slots.options)
        self.notes: list[Message] = []
        self.claims = list(slots.numbers)  # figures that the question asserts

    def request(self) -> Request:
        labels = [
            LabelFilter(column=column, values=tuple(values), exclude=exclude)
            for exclude, named in ((False, self.subject.labels), (True, self.subject.excluded))
            for column, values in named.items()
        ]
        named = {"tables": self.subject.tables, "tags": self.tags, "labels": labels}
        limits = {"periods": self.slots.periods, "conditions": self.conditions}
        return Request.model_validate(named | limits | self.fields)

    # What was said

    def cue(self, *cues: str) -> bool:
        return not self.intent.cues.isdisjoint(cues)

    def asks(self, *asks: str) -> bool:
        return not self.intent.asks.isdisjoint(asks)

    def noun(self, *nouns: str) -> bool:
        return not self.intent.nouns.isdisjoint(nouns)

    @property
    def view(self) -> str | None:
        return self.fields.get("view")

    @property
    def is_grouped(self) -> bool:
        return bool(self.fields.get("by") or self.fields.get("every"))

    @property
    def own(self) -> list[Condition]:
        """The conditions on the values that are asked about."""
        return [c for c in self.conditions if c.tag is None or c.tag in self.tags]

    @property
    def rivals(self) -> int:
        """How many things the question sets side by side."""
        counts = (len(values) for values in self.subject.labels.values())
        return max(len(self.tags), len(self.tables), len(self.slots.periods), *counts, 1)

    # What the data is like

    @property
    def tables(self) -> list[Table]:
        tested = [c.tag for c in self.conditions if c.tag and self.index.named(c.tag)]
        names = self.tags or tested
        return [
            table
            for table in self.index.catalog.tables
            if (table.name in self.subject.tables or not self.subject.tables)
            and (not names or any(name in table.tags_by_name for name in names))
            and all(column in table.labels_by_name for column in self.subject.labels)
        ]

    @property
    def entities(self) -> list[Entity]:
        """The tags asked about; with none named, every tag that could be meant."""
        if named := [entity for name in self.tags if (entity := self.index.named(name))]:
            return named
        tables = set(self.tables)
        return [entity for entity in self.index.series if tables & set(entity.tables)]

    @property
    def has_open_owners(self) -> bool:
        """Whether the data has stations, machines or the like, and none of them was named."""
        labels = (label for table in self.tables for label in table.labels)
        return any(x.splits_series and x.name not in self.subject.labels for x in labels)

    @property
    def names_a_state(self) -> bool:
        """Whether a named label says what was going on, as a status does, and not where."""
        columns = (*self.subject.labels, *self.subject.excluded)
        named = (t.labels_by_name[c] for t in self.tables for c in columns if c in t.labels_by_name)
        return any(not label.splits_series for label in named)

    @property
    def is_additive(self) -> bool:
        """Whether the samples are amounts (kWh, visitors), rather than levels or rates."""
        entities = self.entities
        return bool(entities) and all(map(self._adds_up, entities))

    @property
    def is_counter(self) -> bool:
        """Whether the names say that these are running totals, as a meter's readings are."""
        return all(any("+counter_name" in w.keys for w in e.words) for e in self.entities)

    def _adds_up(self, entity: Entity) -> bool:
        keys = {key for word in entity.words for key in word.keys}
        if "+counter_name" in keys:
            return True
        if unit := units.unit_named(units.unit_of(entity.tag)):
            is_amount = unit.dimension in _AMOUNTS and "+additive" in keys
            return is_amount or unit.dimension == "energy"
        if "+rate" in keys or "/" in (entity.tag.unit or ""):
            return False
        is_nameless = not any(word.is_quantity for word in entity.words)
        ends = (entity.tag.minimum or 0.0, entity.tag.maximum or 0.0)
        is_a_count = "+plural" in keys and all(end >= 0 and end % 1 == 0 for end in ends)  # Orders
        return "+additive" in keys or (is_nameless and (is_a_count or self.cue("additive")))

    def is_one_sample(self, unit: str | None) -> bool:
        """Whether a bucket of this unit holds one sample, as a day does in daily data."""
        step = min((entity.tag.step or 0 for entity in self.entities), default=0)
        length = LENGTHS.get(unit)
        return length is not None and step >= (length - HOUR if length >= DAY else length)

    def need_tag(self, most: int = 1) -> None:
        """Without a named tag, take the one that is tested, or the only one; else ask."""
        if self.tags or self.noun("tag"):
            return
        named = (self.index.named(condition.tag or "") for condition in self.conditions)
        tested = [entity for entity in named if entity and entity.kind == "tag"]
        measured = [entity for entity in tested if not entity.tag.is_state]
        is_counting = set(self.stats) <= {"count"}
        if measured or (tested and is_counting):
            self.tags = [(measured or tested)[0].name]
            return
        every = self.entities
        candidates = [entity for entity in every if not entity.tag.is_state] or every
        amounts = [entity for entity in candidates if self._adds_up(entity)]
        if len(amounts) == 1 and self.asks("howmuch") and set(self.stats) <= {"sum"}:
            candidates = amounts  # "how many went through", where only one tag is an amount
        if len({entity.tag.name for entity in candidates}) == 1:
            self.tags = [candidates[0].tag.name] * (len(every) > len(candidates))
        elif len(every) > most:
            names = [entity.name for entity in candidates[:MOST_CHOICES]]
            raise self.asking(Message("clarify.which_tag", choices=names), names)

    def asking(self, question: Message, choices: list[str]) -> Unsure:
        """A question back, whose reply is added to the end of the user's."""
        end = len(self.slots.text)
        return Unsure(Doubt(question, {choice: choice for choice in choices}, end, end))
