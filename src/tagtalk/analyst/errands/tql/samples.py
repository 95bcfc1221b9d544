"""The SELECT for samples as they are: listed, drawn, counted into bins, or made into candles."""

from dataclasses import replace

from tagtalk.analysis import groups, special_charts, trend
from tagtalk.analysis.job import Series
from tagtalk.analyst.errands.tql.query import Field, Query, Scope, Subject, beyond, tests_of
from tagtalk.analyst.errands.tql.statistics import key_field
from tagtalk.domain.request import Length
from tagtalk.domain.result import Message
from tagtalk.domain.times import SECOND
from tagtalk.sources.machbase.spelling import identifier, number

MOST_POINTS = 2 * trend.COLUMNS
MOST_FOR_A_SPECTRUM = 131_072
_CANDLE = {"first": "OPEN", "last": "CLOSE", "min": "LOW", "max": "HIGH"}  # in ECharts' order


def listed(scope: Scope) -> Query:
    job, request = scope.job, scope.job.request
    [(table, tags)] = job.tags.items()
    is_long = scope.place.table.is_long
    if job.periods[1:] or (request.top and request.bottom):
        raise beyond("periods" if job.periods[1:] else "contests")
    every = [job.selection(Series(table, tag), span=scope.span(job.period)) for tag in tags]
    if len({replace(one, tags=()) for one in every}) != 1 or (tags[1:] and not is_long):
        raise beyond("tags")
    terms = scope.terms(replace(every[0], tags=tags))
    names = [terms.name] * (len(tags) > 1)
    names += [identifier(x.column) for x in terms.table.labels if x.splits_series]
    keys = [_time(terms.time), *(Field(name, name) for name in names)]
    first = Subject(Series(table, tags[0]), job.period, terms)
    query = Query(terms.source, tests_of(terms), keys, [_reading(scope, first)], is_grouped=False)
    if wanted := request.top or request.bottom:
        query.order, query.limit = "READING" + " DESC" * bool(request.top), wanted
    return query


def drawn(scope: Scope) -> tuple[Query, Length | None]:
    """Every sample if there are few. Else the lowest and highest in each bucket of this length."""
    job = scope.job
    query, subjects = _series(scope, trend.MOST_SERIES)
    span = job.whole_span(job.period)
    counts = (row["count"] for s in subjects for row in job.aggregate(job.selection(s.series), ()))
    if not scope.reach and sum(counts) <= MOST_POINTS:
        query.keys, query.is_grouped = [_time(subjects[0].terms.time)], len(subjects) > 1
        if subjects[1:]:
            query.figures = [
                _measure(scope, s, "max", f"READING_{i}") for i, s in enumerate(subjects, 1)
            ]
        else:
            query.figures = [_reading(scope, subjects[0])]
        return query, None
    length = groups.round_length(span, trend.COLUMNS)
    if (milliseconds := (span.end - span.start) * 1000 // SECOND // trend.COLUMNS) < 200:
        length = Length(count=max(1, milliseconds) / 1000, unit="second")
    query.keys = [key_field(subjects, length)]
    query.figures = [
        _measure(scope, subject, measure, f"{measure.upper()}_VALUE_{place}")
        for place, subject in enumerate(subjects, 1)
        for measure in ("min", "max")
    ]
    return query, length


def histogram(scope: Scope) -> Query:
    job = scope.job
    query, [subject] = _series(scope, 1)
    whole = job.aggregate(job.selection(subject.series), ("min", "max"))
    if not whole:
        raise job.no_data(subject.series)
    bins = special_charts.round_bins(whole[0]["min"], whole[0]["max"])
    query.keys = [Field(subject.terms.key(bins), "BIN", bins)]
    query.figures = [Field("COUNT(*)", "SAMPLES", name=Message("column.samples"))]
    query = query.wrapped()
    centre = f"BIN * {number(bins.width)} + {number(bins.low + bins.width / 2)}"
    query.keys = [Field(centre, "CENTRE", bins, unit=job.unit(subject.series))]
    return query


def candles(scope: Scope) -> Query:
    job = scope.job
    query, [subject] = _series(scope, 1)
    if special_charts.tag_called(subject.series.table, "open|시가"):
        raise beyond("chart")  # its candles are made of four tags
    span = job.whole_span(job.period)
    samples = (span.end - span.start) // (subject.series.step or 1)
    fitting = groups.round_length(span, max(1, min(special_charts.CANDLES, samples // 4)))
    asked = (key for key in groups.time_keys(job.request) if isinstance(key, Length))
    query.keys = [key_field([subject], next(asked, fitting))]
    query.figures = [_measure(scope, subject, m, f"{name}_VALUE") for m, name in _CANDLE.items()]
    return query


def for_a_spectrum(scope: Scope) -> Query:
    query, [subject] = _series(scope, 1)
    query.keys, query.figures = [_time(subject.terms.time)], [_reading(scope, subject)]
    query.is_grouped, query.limit = False, MOST_FOR_A_SPECTRUM
    return query


def _series(scope: Scope, most: int) -> tuple[Query, list[Subject]]:
    job, period = scope.job, scope.job.period
    every = job.series()
    if job.periods[1:] or len(every) > most or not every[0].tag:
        raise beyond("periods" if job.periods[1:] else "many")
    return scope.side_by_side(
        [(s, period, job.selection(s, span=scope.span(period))) for s in every]
    )


def _time(sql: str) -> Field:
    alias = "SAMPLE_TIME" if "(" in sql else sql
    return Field(sql, alias, Length(count=1, unit="second"))


def _reading(scope: Scope, subject: Subject) -> Field:
    unit = scope.job.unit(subject.series)
    return Field(subject.value, "READING", name=scope.name(subject), unit=unit)


def _measure(scope: Scope, subject: Subject, measure: str, alias: str) -> Field:
    sql = subject.terms.aggregate(measure, subject.value)
    return replace(_reading(scope, subject), sql=sql, alias=alias)
