"""The SELECT for a request's statistics: alone, in groups, ranked or tested."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from tagtalk.analysis import accruing, counting, figures, groups, phrases, totals
from tagtalk.analysis.job import Job, Series, splitting
from tagtalk.analyst.errands.tql.query import Field, Query, Scope, Subject, beyond, tests_of
from tagtalk.domain.catalog import Label
from tagtalk.domain.layout import Column
from tagtalk.domain.query import Key, Selection, Test
from tagtalk.domain.request import Length, Period
from tagtalk.domain.result import Message, Result
from tagtalk.sources.machbase.spelling import case, identifier, number
from tagtalk.sources.machbase.terms import BY_ROW, Terms, compared

_Of = Callable[[str], str]  # SQL for one of the source's measures


def _peak(of: _Of) -> str:
    return case([(f"{of('max')} + {of('min')} < 0", f"0 - {of('min')}")], of("max"))


def _mean_square(of: _Of) -> str:
    return case([(f"{of('count')} > 0", f"1.0 * {of('squares')} / {of('count')}")], "NULL")


def _crest_squared(of: _Of) -> str:
    ratio = f"1.0 * {_peak(of)} * {_peak(of)} * {of('count')} / {of('squares')}"
    return case([(f"{of('squares')} > 0", ratio)], "NULL")


_FORMS: dict[str, Callable[[_Of], str]] = {
    "median": lambda of: of("p50"),
    "change": lambda of: f"{of('last')} - {of('first')}",
    "p2p": lambda of: f"{of('max')} - {of('min')}",
    "peak": _peak,
    "rms": _mean_square,
    "crest": _crest_squared,
    "std": lambda of: case([(f"{of('count')} > 1", of("std"))], "NULL"),
    "var": lambda of: case([(f"{of('count')} > 1", of("var"))], "NULL"),
}
_KEY_ALIASES = {"clockhour": "HOUR_OF_DAY", "weekday": "DAY_OF_WEEK", "monthofyear": "MONTH_NUMBER"}
_TIMED = {"min": "min_time", "max": "max_time", "first": "first_time", "last": "last_time"}


def query_of(scope: Scope, is_drawn: bool) -> Query:
    job, request = scope.job, scope.job.request
    statistics = totals.with_true_total(job, figures.statistics_of(request) or ["mean"], Result())
    if "kurtosis" in statistics:
        raise beyond("kurtosis")
    rates = job.series() if "integral" in statistics else []
    if "increase" in statistics or any(accruing.is_held(job, [s], job.period) for s in rates):
        raise beyond("accrued")
    [(table, tags)] = job.tags.items()
    is_counting = set(statistics) <= set(figures.COUNTS)
    counts_rows = is_counting and all(c.tag for c in request.conditions) and not request.tags
    tags = () if counts_rows and "tag" not in request.by and len(tags) != 1 else tags
    labels = job.compared_labels(table)
    if set(statistics) & set(figures.NEED_ORDER):
        labels = list(dict.fromkeys([*labels, *splitting(table)]))
    keys = groups.time_keys(request)
    if job.periods[1:] and (request.pooled or any(isinstance(key, Length) for key in keys)):
        raise beyond("periods")

    def selection(series: Series, period: Period) -> Selection:
        choose = counting.marking if is_counting else Job.selection
        return choose(job, series, period, scope.span(period))

    alone = [replace(selection(Series(table, tag), job.period), tags=()) for tag in tags]
    is_alike = len(tags) < 2 or (
        scope.place.table.is_long and len(set(alone)) == 1 and "integral" not in statistics
    )
    is_one_line = not (is_drawn and keys and (labels or tags[1:]) and not request.pooled)
    if is_alike and is_one_line and not job.periods[1:]:
        first = Series(table, tags[0] if tags else None)
        terms = scope.terms(replace(selection(first, job.period), tags=tags))
        query = Query(terms.source, tests_of(terms), list(_names(scope, terms, labels, statistics)))
        subjects = [Subject(first, job.period, terms)]
    elif request.pooled and tags[1:]:
        raise beyond("pooled")
    else:
        every = [(s, p) for s in job.split(table, tags, labels) for p in job.periods]
        if not every:
            raise job.no_data(job.first_series)
        query, subjects = scope.side_by_side([(s, p, selection(s, p)) for s, p in every])
    query.keys += [key_field(subjects, key, place) for place, key in enumerate(keys)]
    for place, subject in enumerate(subjects, 1):
        suffix = f"_{place}" if subjects[1:] else ""
        for statistic in statistics:
            name = [scope.name(subject)] * bool(subjects[1:] or not statistics[1:])
            query.figures.append(
                Field(
                    _figure(job, subject, statistic),
                    re.sub(r"\W", "_", f"{statistic}_VALUE{suffix}".upper()),
                    name=name + [phrases.statistic(statistic)] * bool(statistics[1:]),
                    unit=figures.unit_of(job, subject.series, statistic),
                    is_squared=statistic in ("rms", "crest"),
                )
            )
    if not (keys or is_drawn or subjects[1:] or request.across):
        query.figures += _times(subjects[0], statistics)
    if request.top or request.bottom or request.having or request.across:
        return _contest(job, query, subjects)
    return query


def key_field(subjects: list[Subject], key: Key, place: int = 0) -> Field:
    """Over the spans of them all."""
    spans = [subject.terms.selection.span for subject in subjects]
    whole = replace(spans[0], start=min(s.start for s in spans), end=max(s.end for s in spans))
    sql = Terms(replace(subjects[0].terms.selection, span=whole)).key(key)
    alias = _KEY_ALIASES[key] if isinstance(key, str) else "BUCKET" + "_2" * bool(place)
    return Field(sql, alias, key)


def _names(
    scope: Scope, terms: Terms, labels: list[Label], statistics: list[str]
) -> Iterator[Field]:
    if len(terms.selection.tags) > 1:
        if not scope.job.request.pooled:
            yield Field(terms.name, terms.name)
        elif set(statistics) & set(figures.NEED_ORDER):
            raise beyond("pooled")
    for label in labels:
        column = identifier(terms.table.labels_by_name[label.name].column)
        yield Field(column, column, label)


def _figure(job: Job, subject: Subject, statistic: str) -> str:
    terms = subject.terms

    def of(measure: str) -> str:
        if measure in BY_ROW and subject.own:
            raise beyond("ends")
        return terms.aggregate(measure, subject.value)

    if statistic in figures.COUNTS:
        is_marked = bool(terms.selection.marked and counting.counted(job, subject.series))
        tag = next(iter(terms.selection.tags), None)
        marked = f"SUM({subject.only(terms.marked(tag))})" if is_marked else of("count")
        if statistic == "count":
            return marked
        if not is_marked:
            raise beyond("share")
        return case([(f"{of('count')} > 0", f"100.0 * {marked} / {of('count')}")], "NULL")
    if statistic == "integral":
        return f"{of('sum')} * {number(figures.integral_of(job, subject.series)[1])}"
    return _FORMS[statistic](of) if statistic in _FORMS else of(statistic)


def _times(subject: Subject, statistics: list[str]) -> Iterator[Field]:
    for statistic in statistics:
        if measure := _TIMED.get(statistic):
            yield Field(subject.terms.aggregate(measure, subject.value), measure.upper())


def _contest(job: Job, query: Query, subjects: list[Subject]) -> Query:
    """Tests, sums up or ranks the rows, if they all are rivals of one another."""
    request, first = job.request, query.figures[0]
    named = [key for key in query.keys if not isinstance(key.key, Length | str)]
    is_one_contest = len(named) == len(query.keys) == 1 or not named
    if subjects[1:] or not is_one_contest or (request.top and request.bottom):
        raise beyond("contests")
    if len(named) == 1 and named[0].key and not ("label" in request.by or not request.by):
        raise beyond("contests")
    is_tested = request.having or request.across
    if is_tested and (first.is_squared or (request.having and request.having.unit)):
        raise beyond("contests")
    query = query.wrapped()
    query.where = [f"{key.alias} IS NOT NULL" for key in (*named, first)]
    if having := request.having:
        if set(request.measures) - {"count", "share"}:
            raise beyond("runs")
        test = Test(having.op, having.value, having.upper)
        query.where.append(compared(Column(first.alias, "float"), test))
    if request.across:
        measure = "p50" if request.across == "median" else request.across
        name = Message("list.of", what=phrases.statistic(request.across), subject=first.name)
        across = subjects[0].terms.aggregate(measure, first.alias)
        query.keys, query.figures = [], [replace(first, sql=across, alias="OVERALL", name=name)]
    elif wanted := request.top or request.bottom:
        query.order, query.limit = first.alias + " DESC" * bool(request.top), wanted
    return query
