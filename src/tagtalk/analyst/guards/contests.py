"""Figures that can be set side by side: one statistic, in several places or at several times."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.figures import WEEK_PARTS, Figure
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import WEEK_PART, Name
from tagtalk.analyst.guards.prose.sentences import Clause, Sentence, Word

Place = Name | Date
_NO_LEVELS = {"change", "threshold", "bound", "error"}


@dataclass(frozen=True)
class Contest:
    figures: list[Figure]
    varies: str  # "time", "label" or "tag"

    @property
    def values(self) -> list[float]:
        return [one.fact.value for one in self.figures]

    def places(self, items: Sequence[object]) -> list[Place]:
        """The items that could tell its figures apart."""
        return [
            item
            for item in items
            if (isinstance(item, Name) and item.kind.startswith(self.varies))
            or (self.varies == "time" and isinstance(item, Date))
            or (self.varies == "time" and isinstance(item, Name) and item.kind == WEEK_PART)
        ]

    def at(self, place: Place) -> list[float]:
        return [one.fact.value for one in self.figures if is_at(one, place)]


def is_at(figure: Figure, place: Place) -> bool:
    if isinstance(place, Date):
        return timing.fit(place, figure) == "exact"
    days = {day for cycle, day in figure.setting.cycles if cycle == "weekday"}
    parts = {part for part, own in WEEK_PARTS.items() if days and days <= own}
    return bool(place.names & (figure.tags | figure.labels | parts))


def contests_of(figures: Sequence[Figure]) -> list[Contest]:
    groups: dict[tuple[str, object], list[Figure]] = {}
    for one in figures:
        if not one.is_cell or one.kinds & _NO_LEVELS or one.fact.statistic == "samples":
            continue
        where = {
            "time": (one.fact.period, one.setting.cycles),
            "label": one.labels,
            "tag": one.tags,
        }
        for varies in where:
            rest = [value for name, value in where.items() if name != varies]
            key = one.finding, one.fact.statistic, one.fact.unit, *rest
            groups.setdefault((varies, key), []).append(one)
    return [
        Contest(group, varies)
        for (varies, _), group in groups.items()
        if len(group) > 1 and _differ(group[0], group[1], varies)
    ]


def _differ(a: Figure, b: Figure, varies: str) -> bool:
    if varies == "time":
        return (a.fact.period, a.setting.cycles) != (b.fact.period, b.setting.cycles)
    return a.labels != b.labels if varies == "label" else a.tags != b.tags


def spoken_of(contests: list[Contest], part: Clause, sentence: Sentence) -> list[Contest]:
    """Those of the tag, label and statistic that are named nearest."""
    holders = [part, sentence.whole, *(one.whole for one in list(sentence.earlier())[:3])]
    tags = next(filter(None, (_named(holder, "tag") for holder in holders)), set())
    labels = _named(part, "label")
    found = [
        contest
        for contest in contests
        if not tags or any(tags & one.tags for one in contest.figures)
    ]
    labelled = [c for c in found if any(labels & one.labels for one in c.figures)]
    found = labelled or found
    stats = {word.role[5:] for word in part.of(Word) if word.role.startswith("stat:")}
    return [c for c in found if stats & c.figures[0].kinds or not stats - {"sum"}]


def _named(holder: Clause, kind: str) -> set[str]:
    return {one for name in holder.of(Name) if name.kind.startswith(kind) for one in name.names}
