"""A report in the making, with the figures that every kind starts from."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

from tagtalk.analysis import phrases, totals, trend
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.domain import units
from tagtalk.domain.chart import Chart, Marker
from tagtalk.domain.report import Level, Listing, Point, Report, ReportRequest
from tagtalk.domain.request import LabelFilter, Period
from tagtalk.domain.result import Fact, Message, Moment, Value
from tagtalk.domain.times import SECOND, Span
from tagtalk.recipes.report.kinds import Choice

MOST_ROWS = 100  # of a table
MOST_QUERY_CHARACTERS = 2500  # one query may name thousands of tags, and each figure cites it
Nature = Literal["level", "amount", "counter", "rate"]
_METERED = ("energy", "volume", "normal volume", "mass", "length", "time")
MEASURES = (
    "mean", "sum", "min", "max", "std", "first", "last", "min_time", "max_time", "first_time",
    "last_time",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Summary:
    """One series in one period."""

    job: Job
    series: Series
    row: dict[str, Any]
    query: str

    def __getitem__(self, measure: str) -> Any:
        return self.row[measure]

    @property
    def name(self) -> Value:
        return name_of(self.job, self.series)

    def fact(self, statistic: str, value: float | None = None, **details: Any) -> Fact:
        """One of its measures, or a `value` that is worked out from the same samples."""
        known = {"rows": self["count"], "query": self.query}
        known |= {"time": self.row.get(f"{statistic}_time")}
        known |= {"unit": None} if statistic == "count" else {}
        value = self[statistic] if value is None else value
        return self.job.fact(self.series, statistic, value, **(known | details))

    def moment(self, instant: int) -> Moment:
        return self.job.moment(int(instant), self.series)


def summarise(job: Job, pooled: bool = False) -> dict[Series, Summary]:
    """Each series that has samples, in one query a table. `pooled` joins stations or machines."""
    found = {}
    for table, tags in job.tags.items():
        labels = [] if pooled else [*splitting(table), *job.compared_labels(table)]
        labels = list(dict.fromkeys(labels))
        span = job.span(Series(table, None))
        # Each tag has its own conversion.
        for group in filter(None, [(tag,) for tag in tags] if job.request.unit else [tags]):
            selection = replace(job.selection(Series(table, group[0]), span=span), tags=group)
            rows = job.aggregate(selection, MEASURES, tuple(labels))
            query = job.reader.queries[-1]
            if len(query) > MOST_QUERY_CHARACTERS:
                query = query[: MOST_QUERY_CHARACTERS // 5] + " …"
            for row in rows:
                pairs = tuple((label.name, row[f"key{i}"]) for i, label in enumerate(labels))
                if all(value is not None for _, value in pairs):
                    series = Series(table, table.tags_by_name[row["tag"]], pairs)
                    found[series] = Summary(job, series, row, query)
    return {series: found[series] for series in sorted(found, key=job.place)}


class Study:
    def __init__(self, chosen: Choice, wanted: ReportRequest) -> None:
        self.job, self.wanted = chosen.job, wanted
        self.summaries = summarise(self.job)
        self._natures: dict[Series, Nature] = {}
        self.fleet_sizes = Counter(replace(series, labels=()) for series in self.summaries)
        self.totals: dict[Summary, Fact | None] = {}  # those that take a reading of the samples
        if not self.summaries:
            raise self.job.no_data(self.job.first_series)
        every = list(self.summaries.values())
        # Those that get a chart and a closer look, the most telling first. A kind may reorder them.
        self.featured = [one for one in every if one.series.tag and not one.series.tag.is_state]
        span = Span(min(s["first_time"] for s in every), max(s["last_time"] for s in every) + 1)
        count = Fact(sum(one["count"] for one in every), "count", period=span, query=every[0].query)
        scope = self.job.scope(replace(every[0].series, labels=()))
        first, last = (every[0].moment(at - at % SECOND) for at in (span.start, span.end - 1))
        self.report = Report(chosen.kind, self._subject(), scope, span, (first, last), count)
        self.report.asides += chosen.notes
        if any(series.table.simulated for series in self.summaries):
            self.report.method.append(Message("report.simulated"))

    def _subject(self) -> Value:
        tables = list(dict.fromkeys(series.table.name for series in self.summaries))
        names = list(dict.fromkeys(series.tag_name for series in self.summaries))
        if self.wanted.tags and self.wanted.tables and names != tables:
            return Message(
                "scope.series", tag=phrases.some(names, 4), owner=phrases.some(tables, 2)
            )
        return phrases.some(names if self.wanted.tags or len(names) == 1 else tables, 4)

    def nature(self, series: Series) -> Nature:
        """Whether its samples add up. A name such as kWh does not tell a meter from an amount."""
        name, fleet = series.tag_name, replace(series, labels=())
        if name in self.wanted.counters:
            return "counter"
        is_amount, is_rate = name in self.wanted.amounts, totals.is_rate(self.job, series)
        unit = units.unit_named(self.job.unit(series))
        may_count = not unit or unit.dimension in _METERED
        if not is_amount and not ((is_rate or may_count) and len(self.fleet_sizes) <= MOST_ROWS):
            return "level"
        if is_rate:
            return "rate"
        if fleet not in self._natures:
            if len(self._natures) >= MOST_ROWS:
                return "level"  # its average is true whatever it is
            otherwise: Nature = "amount" if is_amount else "level"
            self._natures[fleet] = "counter" if totals.is_counter(self.job, fleet) else otherwise
        return self._natures[fleet]

    def find(self, level: Level, key: str, advice: str | None = None, /, **values: Value) -> None:
        """A finding, and the advice that follows from it. Both may use any of the values."""
        text = Message(f"report.found.{key}", **values)
        said = Message(f"report.advice.{advice}", **values) if advice else None
        self.report.points.append(Point(level, text, said))

    def explain(self, key: str, **values: Value) -> None:
        self.report.method.append(Message(f"report.method.{key}", **values))

    def tabulate(
        self,
        key: str,
        columns: list[Value],
        rows: list[list[Value]],
        most: int = MOST_ROWS,
        note: Value = None,
    ) -> None:
        """Columns with nothing in them are left out."""
        shown = rows[:most]
        kept = [at for at in range(len(columns)) if any(row[at] is not None for row in shown)]
        cut = Message("report.cut", shown=counted(len(shown)), count=counted(len(rows)))
        if rows:
            self.report.statistics.append(
                Listing(
                    Message(f"report.table.{key}"),
                    [columns[at] for at in kept],
                    [[row[at] for at in kept] for row in shown],
                    cut if len(rows) > len(shown) else note,
                )
            )

    def only(self, series: Series, period: Period | None = None) -> Job:
        """The job, narrowed to one series."""
        return narrowed(self.job, series, period)

    def line_chart(self, series: Series, markers: tuple[Marker, ...] = ()) -> Chart:
        job = self.job
        line = trend.trace(job, series)
        return Chart(name_of(job, series), [line], y_title=job.unit(series), markers=markers)


def narrowed(job: Job, series: Series, period: Period | None = None) -> Job:
    pinned = dict(series.labels)
    labels = [LabelFilter(column=column, values=(value,)) for column, value in series.labels]
    labels += [wanted for wanted in job.request.labels if wanted.column not in pinned]
    return job.amended(
        tables=(series.table.name,),
        tags=(series.tag.name,) if series.tag else (),
        labels=tuple(labels),
        periods=(period or job.period,),
    )


def name_of(job: Job, series: Series) -> Value:
    """Without a station that the whole report is on."""
    only = {f.column for f in job.request.labels if len(f.values) == 1 and not f.exclude}
    return job.subject(replace(series, labels=tuple(x for x in series.labels if x[0] not in only)))


def heads(*names: str) -> list[Value]:
    return [Message(f"report.column.{name}") for name in names]


def bare(fact: Fact | None) -> Value:
    """For a table that gives the unit once."""
    return Message("report.bare", value=fact) if fact else None


def signed(fact: Fact | None) -> Value:
    return Message("report.plus", value=fact) if fact and fact.value > 0 else fact


def counted(count: int, statistic: str = "series") -> Fact:
    return Fact(count, statistic)


def with_facts(job: Job, series: Series, message: Message) -> Message:
    """An analysis says its counts and shares as bare numbers. In a report they too are facts."""
    values = {
        name: job.fact(series, f"{message.key.rpartition('.')[2]} {name}", value, unit=None)
        if isinstance(value, int | float)
        else value
        for name, value in message.values.items()
    }
    return Message(message.key, **values)
