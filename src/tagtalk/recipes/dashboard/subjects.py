"""Which of the data's tags a dashboard shows, and which of them belong on one chart."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest

from tagtalk.analysis.job import Job, splitting
from tagtalk.domain import units
from tagtalk.domain.catalog import Label, Table, Tag
from tagtalk.domain.request import Request
from tagtalk.domain.times import SECOND

MOST_SUBJECTS = 12
MOST_UNASKED = 8  # of too many to show them all
MOST_OVERLAID = 12
SLOWEST_WAVEFORM = SECOND // 100  # between two samples


@dataclass(frozen=True)
class Subject:
    """A tag, in each table that has it."""

    tag: Tag
    tables: tuple[Table, ...]

    @property
    def name(self) -> str:
        return self.tables[0].name if self.tables[0].has_unnamed_tag else self.tag.name

    @property
    def step(self) -> int:
        return self.tag.step or self.tables[0].step or 0

    @property
    def length(self) -> int:
        return (self.tag.last or 0) - (self.tag.first or 0)

    @property
    def is_waveform(self) -> bool:
        return 0 < self.step <= SLOWEST_WAVEFORM and not self.tag.is_state

    @property
    def varies(self) -> bool:
        """A source that has not measured a tag's range gets the benefit of the doubt."""
        tags = [table.tags_by_name[self.tag.name] for table in self.tables]
        return any(t.count and (t.minimum is None or t.minimum != t.maximum) for t in tags)

    @property
    def apart(self) -> "list[Subject]":
        return [Subject(table.tags_by_name[self.tag.name], (table,)) for table in self.tables]

    def stations(self, request: Request) -> Label | None:
        """The label that tells its stations or machines apart, unless one of them is named."""
        named = {f.column for f in request.labels if len(f.values) == 1 and not f.exclude}
        labels = [x for x in splitting(self.tables[0]) if x.distinct > 1]
        return None if any(x.name in named for x in labels) else next(iter(labels), None)


def subjects_of(job: Job) -> list[Subject]:
    """In the order named. A tag that several tables have is one subject, to be compared."""
    alike: defaultdict[tuple[str | None, ...], list[tuple[Table, Tag]]] = defaultdict(list)
    for table, tags in job.tags.items():
        for tag in tags:
            # "value" is the same thing in cpu_1 and cpu_2, but not in cpu_1 and taxi.
            kind = _stem(table.name) if table.has_unnamed_tag else None
            alike[tag.name, units.unit_of(tag), kind].append((table, tag))
    places = {name: place for place, name in enumerate(job.request.tags)}
    found = [
        Subject(pairs[0][1], tuple(table for table, _ in pairs[start : start + MOST_OVERLAID]))
        for pairs in alike.values()
        for start in range(0, len(pairs), MOST_OVERLAID)
    ]
    return sorted(found, key=lambda subject: places.get(subject.tag.name, 0))


def worth_showing(subjects: list[Subject]) -> list[Subject]:
    """When none is named: those that vary, and of very many, one of each kind before a second."""
    lively = [subject for subject in subjects if subject.varies] or subjects
    lively.sort(key=lambda subject: subject.tag.is_state)
    if len(lively) <= MOST_SUBJECTS:
        return lively
    kinds: defaultdict[str, list[Subject]] = defaultdict(list)
    for subject in lively:
        kinds[units.unit_of(subject.tag) or _stem(subject.name)].append(subject)
    in_turn = filter(None, chain.from_iterable(zip_longest(*kinds.values())))
    return [subject for subject, _ in zip(in_turn, range(MOST_UNASKED), strict=False)]


def _stem(name: str) -> str:
    """The name without the numbers and codes that tell one of a kind from the next."""
    words = re.findall(r"[^\W_]+", name.lower())
    plain = [word for word in words if word.isalpha() and len(word) > 1]
    return " ".join(plain) or re.sub(r"[\W\d_]+", "", name.lower())
