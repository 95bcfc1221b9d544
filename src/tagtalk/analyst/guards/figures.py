"""Every number that a model has been shown, with all that the record says about it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tagtalk.analysis import groups, raw_sql
from tagtalk.analyst.tool_text import rows_shown
from tagtalk.analyst.turn import Finding
from tagtalk.domain import units
from tagtalk.domain.request import Length
from tagtalk.domain.result import Cell, DataTable, Duration, Fact, Message, Moment, Value
from tagtalk.domain.times import NOMINAL, SECOND, Span

# What prose may call a figure, by the words in its statistic.
_KINDS = {
    "mean": r"\b(mean|average|usual)\b(?<!less mean)",
    "median": r"\b(median|p50|usual)\b",
    "sum": r"\b(sum|integral|increase|duration)\b",
    "max": r"\b(max|highest|longest|extreme|peak$)",
    "min": r"\b(min|lowest|shortest|extreme)\b",
    "count": r"\b(count|rows|samples|groups|distinct|extra|events|tags|total)\b",
    "samples": r"\b(rows|samples|extra|total)\b|^count$",
    "events": r"\b(count|events|groups)\b",
    "change": r"\b(change|difference|rise|increase|computed)\b",
    "pct": r"\b(p[\d.]+|pct|median)\b",
    "std": r"\b(std|noise)\b",
    "p2p": r"\b(p2p|computed)\b",
    "reading": r"\b(value|first|last|min|max|extreme)$",
    "bound": r"\b(lower|upper)\b",
    "error": r"\berror$",
    "forecast": r"^(forecast|lower$|upper$)",
    **{
        name: rf"\b{name}\b"
        for name in ("first", "last", "var", "rms", "crest", "kurtosis", "correlation", "amplitude")
    },
    "threshold": "^threshold$",
}
_IN_THE_TAGS_UNIT = {"mean", "median", "max", "min", "pct", "std", "reading", "forecast", "rms"}
WEEK_PARTS = {"weekdays": {0, 1, 2, 3, 4}, "weekends": {5, 6}}
_NUMBERING = ("place", "most", "shown")


@dataclass(frozen=True)
class Setting:
    """What stands beside a number in its sentence or its row."""

    names: frozenset[str] = frozenset()
    moments: tuple[Moment, ...] = ()
    spans: tuple[Span, ...] = ()
    cycles: tuple[tuple[str, int], ...] = ()  # ("weekday", 1), ("hour", 14), ("month", 3)
    statistics: frozenset[str] = frozenset()  # of which a difference was taken

    def including(self, value: Value) -> "Setting":
        match value:
            case str():
                hours = tuple(("hour", int(h)) for h in re.findall(r"^(\d\d):\d\d$", value))
                return replace(self, names=self.names | {value}, cycles=self.cycles + hours)
            case Moment():
                return replace(self, moments=(*self.moments, value))
            case Span():
                return replace(self, spans=(*self.spans, value))
            case Message(key) if re.fullmatch(r"(weekday|month)\.\d+", key):
                name, number = key.split(".")
                return replace(self, cycles=(*self.cycles, (name, int(number))))
            case Message(key) if key.removeprefix("scope.") in WEEK_PARTS:
                return self.including(key.removeprefix("scope."))
            case Message(key) if key.startswith("statistic."):
                return replace(self, statistics=self.statistics | {key.partition(".")[2]})
            case Message():
                return self.including(list(value.values.values()))
            case list() | tuple():
                setting = self
                for item in value:
                    setting = setting.including(item)
                return setting
        return self


@dataclass(eq=False)
class Figure:
    fact: Fact
    finding: Finding
    setting: Setting
    tags: frozenset[str]
    labels: frozenset[str]
    kinds: frozenset[str]
    ends: set[str] = field(default_factory=set)  # "max" if it is the highest of its rivals
    is_one_of_many: bool = False  # of one tag, so it means little without its date or label
    is_beaten: bool = False  # a maximum below another of the same tag, or a minimum above one
    is_cell: bool = False


def figures_of(finding: Finding) -> list[Figure]:
    result = finding.result
    found = [
        _figure(fact, finding, setting)
        for line in (*result.lines, *result.warnings, *result.assumptions)
        for fact, setting in _numbers_in(line, Setting())
    ]
    for table in result.tables:
        cells = _cells(finding, table)
        is_top = bool(finding.job.request.top), bool(finding.job.request.bottom)
        ends = [end for end, asked in zip(("max", "min"), is_top, strict=True) if asked]
        rank(
            [f for row in cells for f in row],
            ends or ["max", "min"] * (not table.truncated),
            bool(ends),
        )
        for said in found:
            _take_the_rank(said, [cell for row in cells for cell in row])
        shown = [cell for row in cells[: len(rows_shown(table, finding.voice))] for cell in row]
        found += shown
        if not table.truncated and not (finding.sql and not any(finding.sql.origins)):
            rows = Fact(len(table.rows), "rows" if finding.sql else "groups", query=_query(finding))
            found.append(_figure(rows, finding, Setting()))
    return found


def _take_the_rank(said: Figure, cells: list[Figure]) -> None:
    for cell in cells:
        is_same = cell.fact.value == said.fact.value and cell.kinds & said.kinds
        if is_same and cell.tags & said.tags:
            said.ends |= cell.ends
            said.is_one_of_many, said.is_beaten = cell.is_one_of_many, cell.is_beaten


def rank(figures: Sequence[Figure], ends: Sequence[str], is_chosen: bool = False) -> None:
    """Mark the highest and lowest of each statistic: overall, per series, and per period."""
    contests: dict[tuple[object, ...], list[Figure]] = {}
    for one in figures:
        for scope in ((), ("tag", one.tags), (one.tags, one.labels), (one.fact.period,)):
            contests.setdefault((one.fact.statistic, *scope), []).append(one)
    for key, rivals in contests.items():
        if len(rivals) < 2 and not (is_chosen and len(key) == 1):
            continue
        values = [one.fact.value for one in rivals]
        best = {"max": max(values), "min": min(values)}
        for one in rivals:
            one.ends |= {end for end in ends if one.fact.value == best[end]}
            if "tag" in key[1:2] and one.is_cell:
                one.is_one_of_many = best["max"] != best["min"]
                own = one.kinds & best.keys()
                one.is_beaten = all(one.fact.value != best[end] or end not in ends for end in own)


def _numbers_in(message: Message, outer: Setting) -> Iterator[tuple[Fact, Setting]]:
    values = message.values
    setting = outer.including([value for value in values.values() if not _holds_a_fact(value)])
    for name, value in values.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, Message):
                yield from _numbers_in(item, setting)
            elif name not in _NUMBERING and (fact := _as_fact(item, _called(message, name))):
                yield fact, setting


def _called(message: Message, name: str) -> str:
    """A count in a sentence is of samples, unless the sentence is about events or names."""
    is_listing = message.key.startswith(
        ("anomaly.", "rank.", "list.", "describe.", "scope.", "more")
    )
    return "groups" if name in ("count", "total") and is_listing else name


def _holds_a_fact(value: Value) -> bool:
    if isinstance(value, Message):
        return _holds_a_fact(list(value.values.values()))
    if isinstance(value, list | tuple):
        return any(map(_holds_a_fact, value))
    return isinstance(value, Fact) and value.statistic != "threshold"


def _as_fact(value: Value, statistic: str) -> Fact | None:
    match value:
        case Fact():
            return value
        case Duration(length):
            return Fact(length / SECOND, "length" if statistic != "duration" else "event", "second")
        case int() | float():
            unit = "%" if statistic in ("share", "percent") else None
            return Fact(value, statistic, statistic if statistic in NOMINAL else unit)
    return None


def _cells(finding: Finding, table: DataTable) -> list[list[Figure]]:
    rows: Sequence[Sequence[Cell | Fact]] = table.rows
    if finding.sql:
        rows = list(raw_sql.cells_of(finding.sql, finding.job.zone))
    keys = [key for key in groups.time_keys(finding.job.request) if isinstance(key, Length)]
    found = []
    for row in rows:
        setting = Setting().including([cell for cell in row if not _holds_a_fact(cell)])
        period = setting.spans[0] if setting.spans else None
        if keys and setting.moments and table.kind != "forecast":
            period = groups.Slot(keys[0], setting.moments[0].instant).span(finding.job.zone)
        figures = []
        for column, cell in zip(table.columns, row, strict=True):
            if isinstance(cell, Message):
                figures += [_figure(f, finding, s) for f, s in _numbers_in(cell, setting)]
            elif isinstance(cell, Fact):
                figures.append(_figure(cell, finding, setting))
            elif not finding.sql and (fact := _as_fact(cell, column)):
                figures.append(_figure(replace(fact, period=period), finding, setting))
        for figure in figures:
            figure.is_cell = True
        found.append(figures)
    return found


def _query(finding: Finding) -> str | None:
    return finding.queries[0] if finding.queries else None


def _figure(fact: Fact, finding: Finding, setting: Setting) -> Figure:
    """A bare number becomes a fact here, with what its request and its row tell of it."""
    job, request = finding.job, finding.job.request
    kinds = frozenset(kind for kind, words in _KINDS.items() if re.search(words, fact.statistic))
    tables = list(job.tags) if request.tables or not finding.sql else []
    homes = [table for table in tables if table.name in (fact.table, *setting.names)] or tables
    named = {name for name in setting.names if any(name in t.tags_by_name for t in homes)}
    tags = {fact.tag} if fact.tag else set(named)
    if not tags:
        tags = {tag.name for table in homes for tag in job.tags[table]}
    if kinds & {"change", "correlation"}:
        tags |= named | (set(request.tags) if finding.sql else set())
    labels = set(fact.labels)
    if not labels or "change" in kinds:
        labels |= setting.names - named
    asked = [set(period.weekdays) for period in request.periods]
    labels |= {
        part
        for part, days in WEEK_PARTS.items()
        if part in setting.names or (asked and all(one == days for one in asked))
    }
    for wanted in request.labels:
        if not (wanted.exclude or labels & set(wanted.values)):
            labels |= set(wanted.values)
    if not fact.table and not finding.sql and "threshold" not in kinds:
        fact = replace(fact, labels=tuple(sorted(_label_values(finding, labels))))
        fact = _completed(fact, finding, kinds, tags, homes[0].name if len(homes) == 1 else None)
    if "count" in kinds or fact.unit in (*NOMINAL, "%") or "threshold" in kinds:
        tags |= {condition.tag for condition in request.conditions if condition.tag}
    tags |= {table.name for table in homes if table.has_unnamed_tag}
    return Figure(fact, finding, setting, frozenset(tags), frozenset(labels), kinds)


def _label_values(finding: Finding, names: set[str]) -> Iterator[str]:
    labels = [label for table in finding.job.tags for label in table.labels]
    return (name for name in names if any(name in label.values for label in labels))


def _is_within(said: Fact, cell: Fact) -> bool:
    """Whether a sentence's fact is this very cell, and not another of the same value."""
    inner, outer = said.period, cell.period
    is_inside = not (inner and outer) or outer.start <= inner.start < outer.end
    return is_inside and set(said.labels) <= set(cell.labels)


def _completed(
    fact: Fact, finding: Finding, kinds: frozenset[str], tags: set[str], table: str | None
) -> Fact:
    job = finding.job
    tag = next(iter(tags)) if len(tags) == 1 else None
    like = [f for f in finding.result.facts if (f.statistic, f.tag) == (fact.statistic, tag)]
    if said := next((f for f in like if f.value == fact.value and _is_within(f, fact)), None):
        return said
    unit = fact.unit or (like[0].unit if like else None)
    if not unit and not like and tag and table and kinds & _IN_THE_TAGS_UNIT:
        stored = job.catalog.tables_by_name[table].tags_by_name[tag]
        unit = job.request.unit or units.unit_of(stored)
    periods = {f.period for f in finding.result.facts if f.statistic != "threshold"}
    period = fact.period or (periods.pop() if len(periods) == 1 else None)
    return replace(fact, unit=unit, tag=tag, table=table, period=period, query=_query(finding))
