"""Chooses a dashboard's panels from what the data is like."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tagtalk.analysis import lookup, phrases
from tagtalk.analysis.job import Job
from tagtalk.analysis.special_charts import tag_called
from tagtalk.domain.catalog import Label, Table
from tagtalk.domain.dashboard import Panel
from tagtalk.domain.request import LabelFilter, Statistic
from tagtalk.domain.result import Message
from tagtalk.domain.times import DAY, HOUR, SECOND
from tagtalk.recipes.dashboard.subjects import MOST_SUBJECTS, Subject, subjects_of, worth_showing

MOST_TRENDS = 24
MOST_TILES = 8
MOST_STUDIED = 3  # subjects that get each of the comparisons and analyses
MOST_COMPARISONS = 6
MOST_RANKED = 15
MOST_HEAT_ROWS = 60
SLOWEST_ENVELOPE = SECOND // 2000  # between two samples
_PRICES = ("open|시가", "high|고가", "low|저가", "close|종가")
_POSITION = ("lat|latitude|위도", "lon|lng|long|longitude|경도")
# What the user said of the data holds for every panel.
_SHARED = ("labels", "periods", "conditions", "unit", "stored_unit", "zone")


@dataclass(frozen=True)
class Wishes:
    advanced: bool = False
    per: str | None = None  # a panel for each "table", or for each value of this label
    is_amount: Callable[[str], bool] = lambda tag: False  # whether its samples add up, as sales do
    trends_only: bool = False  # with their tiles, as when tags are added to a dashboard


@dataclass
class Choice:
    panels: list[Panel] = field(default_factory=list)
    extras: set[str] = field(default_factory=set)  # ids of those to drop if they cannot run
    notes: list[Message] = field(default_factory=list)


def choose(job: Job, wishes: Wishes) -> Choice:
    """Panels about the job's tags, or else its tables. It reads only the catalog."""
    return _Chooser(job, wishes).choose()


class _Chooser:
    def __init__(self, job: Job, wishes: Wishes) -> None:
        self.request, self.wishes, self.choice = job.request, wishes, Choice()
        self.every = self._without_other_kinds(subjects_of(job))
        is_all_shown = self.request.tags and len(self.every) <= MOST_TRENDS
        shown = self.every if is_all_shown else worth_showing(self.every)
        self.subjects = shown
        self.measured = [subject for subject in shown if not subject.tag.is_state]

    def choose(self) -> Choice:
        choice = self.choice
        if len(self.subjects) < len(self.every):
            key = "some" if len(self.every) > MOST_SUBJECTS else "constant"
            counts = {"shown": len(self.subjects), "count": len(self.every)}
            choice.notes.append(Message(f"dashboard.{key}", **counts))
        special = [*self._ranking()] if self.request.tags else []
        special += [] if self.request.tags or self.wishes.trends_only else self._special()
        parts = [part for subject in self.subjects for part in self._parts(subject)]
        if len(parts) > MOST_TRENDS:
            choice.notes.append(Message("dashboard.cut", shown=MOST_TRENDS, count=len(parts)))
        trends = [self._trend(subject, **pinned) for subject, pinned in parts[:MOST_TRENDS]]
        extras = [] if self.wishes.trends_only else [*self._comparisons()][:MOST_COMPARISONS]
        extras += self._analyses() if self.wishes.advanced else []
        tiles = [*self._tiles(parts)][:MOST_TILES]
        if len(trends) % 2 and not self.wishes.trends_only:
            trends[0] = trends[0].changed(wide=True)
        choice.panels = [*special, *trends, *extras, *tiles]
        choice.extras = {panel.id for panel in (*special, *extras, *tiles)}
        return choice

    def _without_other_kinds(self, subjects: list[Subject]) -> list[Subject]:
        """Unasked, prices or a moment's waveform would only stretch a plant's dashboard."""

        def is_other(one: Subject) -> bool:
            is_brief = one.is_waveform and one.length < HOUR and not self.wishes.advanced
            return is_brief or _has_all(one.tables[0], _PRICES)

        kept = [one for one in subjects if not is_other(one)]
        shown = {table for one in kept for table in one.tables}
        if self.request.tags or self.request.tables or all(one.is_waveform for one in kept):
            return subjects
        left = dict.fromkeys(t.name for one in subjects for t in one.tables if t not in shown)
        if left:
            self.choice.notes.append(Message("dashboard.apart", names=phrases.some(list(left))))
        return [one for one in subjects if shown.intersection(one.tables)]

    def _panel(self, subject: Subject, kind: str = "chart", **fields: Any) -> Panel:
        shared = {name: getattr(self.request, name) for name in _SHARED}
        about = {"tables": [table.name for table in subject.tables], "tags": [subject.tag.name]}
        return Panel.model_validate({"kind": kind, "request": shared | about | fields})

    # Trends and tiles

    def _parts(self, subject: Subject) -> list[tuple[Subject, dict[str, Any]]]:
        """What gets a trend of its own, with the fields that single it out."""
        per = self.wishes.per
        if per == "table":
            return [(one, {}) for one in subject.apart]
        if per in (None, "tag"):
            return [(subject, {})]
        known = {label.name: label for table in subject.tables for label in table.labels}
        if per not in known:
            raise lookup.unknown("label", per, known)
        others = [wanted for wanted in self.request.labels if wanted.column != per]
        return [
            (subject, {"labels": [*others, LabelFilter(column=per, values=(value,))]})
            for value in self._values(known[per])
        ]

    def _values(self, label: Label) -> list[str]:
        values = sorted(label.values, key=lambda value: (len(value), value))
        for wanted in self.request.labels:
            if wanted.column == label.name:
                kept = (value for value in values if value not in wanted.values)
                values = list(kept if wanted.exclude else wanted.values)
        return values

    def _trend(self, subject: Subject, **pinned: Any) -> Panel:
        return self._panel(subject, view="line", limit_lines=self.request.limit_lines, **pinned)

    def _tiles(self, parts: list[tuple[Subject, dict[str, Any]]]) -> Iterator[Panel]:
        singles = [(one, pinned) for subject, pinned in parts for one in subject.apart]
        if len(singles) > MOST_TILES and any(pinned for _, pinned in singles):
            # The first few stations are no headline. All of them together are.
            singles = [(one, {}) for subject in self.subjects for one in subject.apart]
        for subject, pinned in singles:
            if subject.tag.is_state and subject.stations(self.request) and not pinned:
                continue  # no one state is that of all the machines
            statistics = [self._statistic(subject)]
            if subject.is_waveform and len(singles) <= MOST_TILES // 4:
                statistics += ["peak", "crest", "kurtosis"]
            for statistic in dict.fromkeys(statistics):
                yield self._panel(subject, "tile", stats=[statistic], pooled=True, **pinned)

    def _statistic(self, subject: Subject) -> Statistic:
        if subject.tag.is_state or _has_all(subject.tables[0], _PRICES):
            return "last"
        if subject.is_waveform:
            return "rms"
        return "sum" if self.wishes.is_amount(subject.name) else "mean"

    def _special(self) -> Iterator[Panel]:
        """Prices are drawn as candles and positions as a map, in place of their lines."""
        for table in dict.fromkeys(table for one in self.subjects for table in one.tables):
            for view, words in (("candles", _PRICES), ("map", _POSITION)):
                if _has_all(table, words):
                    tags = [tag for word in words if (tag := tag_called(table, word))]
                    panel = self._panel(Subject(tags[-1], (table,)), view=view, tags=())
                    yield panel.changed(wide=True)
                    drawn = tags[:-1] if view == "candles" else tags
                    rest = [one for one in self.subjects if one.tag not in drawn]
                    self.subjects = rest or self.subjects
                    self.measured = [one for one in self.measured if one in self.subjects]

    # Comparisons

    def _comparisons(self) -> Iterator[Panel]:
        for place, subject in enumerate(self.measured[:MOST_STUDIED]):
            statistic = self._statistic(subject)
            bars: dict[str, Any] = {
                "view": "bar",
                "stats": ["mean" if statistic == "last" else statistic],
            }
            if label := subject.stations(self.request) or (
                None if place else self._condition(subject)
            ):
                top = MOST_RANKED if label.distinct > 2 * MOST_RANKED else None
                yield self._panel(subject, by=["label"], by_label=label.name, top=top, **bars)
            elif subject.tables[2:]:  # two are compared well enough by their tiles
                yield self._panel(subject, by=["tag"], **bars)
        for subject in self.measured:
            statistic = self._statistic(subject)
            if statistic in ("sum", "rms") and not subject.tables[1:]:
                yield self._panel(subject, view="bar", stats=[statistic])  # buckets suit the period
        patterned = [one for one in self.measured if _has_daily_pattern(one)]
        for subject in patterned[:2]:
            yield self._panel(subject, view="line", stats=["mean"], by=["clockhour"])

    def _condition(self, subject: Subject) -> Label | None:
        """A label such as a status or a season, by which the values can be compared."""
        named = {wanted.column for wanted in self.request.labels}
        labels = subject.tables[0].labels if len(subject.tables) == 1 else ()
        fitting = (x for x in labels if not x.splits_series and 1 < x.distinct <= MOST_SUBJECTS)
        return next((label for label in fitting if label.name not in named), None)

    def _ranking(self) -> Iterator[Panel]:
        """More tags of one kind were named than can have a trend each."""
        first = self.every[0]
        is_one_kind = all(
            (s.tables, s.tag.unit) == (first.tables, first.tag.unit) for s in self.every
        )
        if self.request.tags and len(self.every) > MOST_SUBJECTS and is_one_kind:
            names = [subject.tag.name for subject in self.every]
            top = MOST_RANKED if len(names) > 2 * MOST_RANKED else None
            bars = self._panel(first, tags=names, stats=["mean"], by=["tag"], top=top, view="bar")
            yield bars.changed(wide=True)

    # Advanced mode

    def _analyses(self) -> Iterator[Panel]:
        singles = [one for subject in self.measured for one in subject.apart]
        waves = [one for one in singles if one.is_waveform][:MOST_STUDIED]
        for wave in waves:
            yield self._panel(wave, op="spectrum", bearing=self.request.bearing)
            if wave.step <= SLOWEST_ENVELOPE:
                yield self._panel(wave, op="envelope", bearing=self.request.bearing)
        for subject in singles[: MOST_STUDIED + 1]:
            if not subject.is_waveform:
                yield self._panel(subject, op="anomaly")
        for subject in singles[: MOST_STUDIED + 1]:
            yield self._panel(subject, view="hist", limit_lines=self.request.limit_lines)
        yield from self._correlations()
        heat: dict[str, Any] = {"view": "heatmap", "stats": ["mean"]}
        for subject in singles[:2]:
            if _has_daily_pattern(subject):
                down = "weekday" if subject.length > 45 * DAY else "day"
                yield self._panel(subject, by=[down, "clockhour"], **heat)
            elif (label := subject.stations(self.request)) and label.distinct <= MOST_HEAT_ROWS:
                yield self._panel(subject, by=["label"], by_label=label.name, **heat)
            elif subject.length >= 90 * DAY and subject.step <= DAY:
                yield self._panel(subject, by=["month", "weekday"], **heat)

    def _correlations(self) -> Iterator[Panel]:
        """Of the first table's tags; or of one tag in several tables."""
        for first in self.measured[:1]:
            table = first.tables[0]
            names = [one.tag.name for one in self.measured if table in one.tables]
            if len(names) > 1:
                view = "heatmap" if names[2:] else "scatter"
                yield self._panel(first.apart[0], op="corr", tags=names[:MOST_SUBJECTS], view=view)
            elif first.tables[1:] and not first.is_waveform:
                yield self._panel(first, op="corr", view="heatmap")


def _has_all(table: Table, words: tuple[str, ...]) -> bool:
    return len(table.tags) < 100 and all(tag_called(table, word) for word in words)


def _has_daily_pattern(subject: Subject) -> bool:
    """Whether one could show, if there is one."""
    return subject.length >= 3 * DAY and 0 < subject.step <= HOUR
