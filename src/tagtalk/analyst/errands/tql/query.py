"""A SELECT whose fields know what they hold, so that a chart can be made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from textwrap import indent

from tagtalk.analysis.job import Job, Series
from tagtalk.analyst.errands.tql.placing import Place
from tagtalk.domain.query import Key, Selection
from tagtalk.domain.request import Period
from tagtalk.domain.result import CannotAnswer, Message, Value
from tagtalk.domain.times import NOMINAL, Span, to_instant
from tagtalk.sources.machbase.spelling import case
from tagtalk.sources.machbase.terms import Terms, select

MOST_FIELDS = 48
HORIZON = 5 * NOMINAL["year"]  # how far past the data the clock changes are written into a script


def beyond(what: str) -> CannotAnswer:
    return CannotAnswer("declined", Message("tql.cannot", what=Message(f"tql.beyond.{what}")))


@dataclass(frozen=True)
class Field:
    sql: str
    alias: str
    key: Key | None = None  # of a field that rows are grouped by
    name: Value = None  # of a figure
    unit: str | None = None
    is_squared: bool = False


@dataclass
class Query:
    source: str
    where: list[str]
    keys: list[Field] = field(default_factory=list)
    figures: list[Field] = field(default_factory=list)
    is_grouped: bool = True
    order: str = ""  # by default, the keys
    limit: int | None = None
    inner: "Query | None" = None  # in place of `source`

    @property
    def fields(self) -> list[Field]:
        return [*self.keys, *self.figures]

    def sql(self, is_inner: bool = False) -> str:
        columns = [f.sql if f.sql == f.alias else f"{f.sql} AS {f.alias}" for f in self.fields]
        keys = [key.alias for key in self.keys]
        source = f"(\n{indent(self.inner.sql(True), '  ')}\n)" if self.inner else self.source
        sql = select([",\n  ".join(columns)], source, self.where, keys * self.is_grouped)
        if not is_inner and (order := ", ".join(filter(None, [self.order, *keys]))):
            sql += f"\nORDER BY {order}"
        return sql + (f"\nLIMIT {self.limit}" if self.limit else "")

    def wrapped(self) -> "Query":
        """A query over this one's rows."""
        keys, figures = (
            [replace(f, sql=f.alias) for f in part] for part in (self.keys, self.figures)
        )
        return Query("", [], keys, figures, is_grouped=False, inner=self)


@dataclass(frozen=True)
class Subject:
    """One series in one period."""

    series: Series
    period: Period
    terms: Terms
    own: tuple[str, ...] = ()  # what tells its rows from those of the others in the query

    @property
    def value(self) -> str:
        tags = self.terms.selection.tags
        return self.only(self.terms.value(tags[0]) if tags else self.terms.time)

    def only(self, sql: str) -> str:
        return case([(" AND ".join(self.own), sql)], "NULL") if self.own else sql


@dataclass(frozen=True)
class Scope:
    """A request, and where its data is in Neo."""

    job: Job
    place: Place
    reach: Span | None = None  # in place of the period, for a script that is told its period

    def span(self, period: Period) -> Span:
        """To the end that was asked for, so that it takes in the samples that are yet to come."""
        known = self.job.whole_span(period)
        asked = to_instant(period.end, self.job.zone) if period.end else known.end
        return self.reach or Span(known.start, min(asked, known.end + HORIZON))

    def terms(self, selection: Selection) -> Terms:
        return Terms(self.place.of(selection))

    def side_by_side(
        self, parts: Sequence[tuple[Series, Period, Selection]]
    ) -> tuple[Query, list[Subject]]:
        """One query over the rows of them all, in which each is to have fields of its own."""
        if len(parts) > MOST_FIELDS:
            raise beyond("many")
        every = [self.terms(selection) for _, _, selection in parts]
        tests = [tests_of(terms) for terms in every]
        shared = [test for test in tests[0] if all(test in others for others in tests)]
        spans = [terms.selection.span for terms in every]
        whole = replace(
            every[0].selection,
            tags=tuple(dict.fromkeys(tag for terms in every for tag in terms.selection.tags)),
            span=Span(min(span.start for span in spans), max(span.end for span in spans)),
        )
        where = list(dict.fromkeys([*Terms(whole).extent(), *shared]))
        subjects = [
            Subject(series, period, terms, tuple(test for test in own if test not in where))
            for (series, period, _), terms, own in zip(parts, every, tests, strict=True)
        ]
        return Query(every[0].source, where), subjects

    def name(self, subject: Subject) -> Value:
        job = self.job
        period = job.period_name(subject.series, subject.period) if job.periods[1:] else []
        return [job.name(subject.series), *period]


def tests_of(terms: Terms) -> list[str]:
    tag = next(iter(terms.selection.tags), None)
    present = terms.is_present(tag) if tag else []
    return [*terms.extent(), *terms.tests(terms.selection.where, tag), *present]
