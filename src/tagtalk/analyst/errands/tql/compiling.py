"""Compiles a request to TQL. What a script cannot do as Tagtalk does it is declined."""

from dataclasses import dataclass, field, replace

from tagtalk.analysis import defaults, figures, groups, operations, phrases
from tagtalk.analysis.job import Job, Series
from tagtalk.analyst.errands.tql import samples, statistics
from tagtalk.analyst.errands.tql.placing import Place
from tagtalk.analyst.errands.tql.query import HORIZON, Field, Query, Scope, beyond
from tagtalk.domain.dashboard import Panel
from tagtalk.domain.query import Bins
from tagtalk.domain.request import Length
from tagtalk.domain.result import Duration, Message, Moment, Value
from tagtalk.domain.times import DAY, NOMINAL, SECOND, Span, nominal
from tagtalk.recipes.dashboard import titles
from tagtalk.render.tql.chart import Axis, Kind, Line, Picture
from tagtalk.render.tql.writing import Program, script
from tagtalk.sources.machbase.spelling import with_placeholders
from tagtalk.sources.machbase.terms import Inexpressible, layout_of, time_of
from tagtalk.wording import Voice

_KINDS: dict[str | None, Kind] = {
    "bar": "bar",
    "hist": "bar",
    "scatter": "scatter",
    "heatmap": "heatmap",
    "candles": "candlestick",
}


@dataclass(frozen=True)
class Compiled:
    script: str
    title: Value
    notes: list[Message] = field(default_factory=list)  # what was assumed, or differs
    follows_the_period: bool = False


@dataclass(frozen=True)
class Wishes:
    is_in_neo: bool = False  # else a table is assumed
    as_chart: bool = False  # even where a table would do
    is_live: bool = False  # it reads its period from the URL's `from` and `to`, if it can
    is_panel: bool = False  # of a dashboard, which shows its title


def compiled(job: Job, language: str, wishes: Wishes) -> Compiled:
    """Raises CannotAnswer, with the reason."""
    operations.check(job)
    job = _simplified(job, wishes.as_chart)
    request, voice = job.request, Voice(language, job.zone)
    [table] = job.tags
    for period in job.periods:
        if (span := job.whole_span(period)).start == span.end:
            raise job.no_data(job.first_series, period)
    place = Place(table) if wishes.is_in_neo else Place.assumed(table, _needs_whole_rows(job))
    scope = Scope(job, place, _reach(job) if wishes.is_live else None)
    notes = [place.assumption] if place.assumption else []
    is_drawn = bool(request.view or wishes.as_chart or request.op == "spectrum")
    try:
        query = _query(scope, is_drawn, notes)
    except Inexpressible:
        raise beyond("other_tag") from None
    subject, span = _subject(job), job.whole_span(job.period)
    when = job.scope(job.first_series) if not (scope.reach or job.periods[1:]) else []
    title = Message("chart.title", subject=subject, scope=when) if when else subject
    comments: list[Value] = [title, *_legend(query)]
    if scope.reach:
        time = time_of(layout_of(place.table))
        query = _told_its_period(query, time)
        comments.append(Message("tql.note.live", until=Moment(scope.reach.end, "day")))
    else:
        spans = list(map(scope.span, job.periods))
        comments.append(Message("tql.note.fixed", span=spans, zone=job.zone.key))
    sql, values = with_placeholders(query.sql())
    picture = _picture(job, query, voice, voice.plain(subject)) if is_drawn else None
    if picture and picture.kind != "tile":
        picture = replace(picture, subtitle=voice.plain(when))
    if picture and wishes.is_panel:
        picture = replace(picture, title="")
    program = Program(
        tuple(map(voice.plain, comments)),
        sql,
        tuple(values),
        (span.start, span.end) if scope.reach else None,
        tuple(place for place, one in enumerate(query.fields) if one.is_squared),
        _band(job),
        picture,
        job.zone.key,
    )
    return Compiled(script(program), title, notes, follows_the_period=bool(scope.reach))


def _simplified(job: Job, as_chart: bool) -> Job:
    if job.request.op == "describe":
        job = job.amended(op="stat", stats=("count", "min", "mean", "max"), by=("tag",))
    request = (job := defaults.filled_in(job)).request
    if request.op not in ("stat", "spectrum"):
        raise beyond(request.op)
    if len(job.tags) > 1:
        raise beyond("tables")
    is_pair = request.view == "scatter" and sum(map(len, job.tags.values())) > 1
    is_of_figures = request.view == "hist" and (groups.time_keys(request) or request.stats)
    if request.view in ("map", "spectrogram") or is_pair or is_of_figures:
        raise beyond("chart")
    is_grouped = request.by or request.every
    if not is_grouped and (request.view not in (None, "bar")):
        return job.amended(stats=(), percentiles=())  # the chart of an average is of its samples
    return job


def _query(scope: Scope, is_drawn: bool, notes: list[Message]) -> Query:
    request = scope.job.request
    if request.op == "spectrum":
        notes.append(Message("tql.spectrum_differs", most=samples.MOST_FOR_A_SPECTRUM))
        return samples.for_a_spectrum(scope)
    if request.view in ("hist", "candles"):
        return samples.histogram(scope) if request.view == "hist" else samples.candles(scope)
    if request.by or request.every or figures.statistics_of(request):
        return statistics.query_of(scope, is_drawn)
    if not is_drawn:
        return samples.listed(scope)
    query, length = samples.drawn(scope)
    if length:
        notes.append(Message("tql.envelope", length=Duration(nominal(length))))
    return query


def _needs_whole_rows(job: Job) -> bool:
    request = job.request
    tested = {c.tag for c in (*request.conditions, *(p.when for p in job.periods)) if c and c.tag}
    counts_rows = bool(request.stats) and set(request.stats) <= set(figures.COUNTS)
    return (len(tested | set(request.tags)) > 1 and bool(tested)) or (
        counts_rows and not request.tags
    )


def _reach(job: Job) -> Span | None:
    """None where buckets or bins depend on the period, so that it has to stay as it is."""
    request, span = job.request, job.whole_span(job.period)
    lengths = [key for key in groups.time_keys(request) if isinstance(key, Length)]
    is_anchored = any(key.count != 1 and DAY % nominal(key) for key in lengths)
    if is_anchored or job.periods[1:] or request.view == "hist" or request.op != "stat":
        return None
    start = Series(next(iter(job.tags)), None).extent.start
    return Span(max(0, min(start, span.start) - NOMINAL["year"]), span.end + HORIZON)


def _told_its_period(query: Query, time: str) -> Query:
    """The two question marks must come last, after any that stand for names."""
    window = f"{time} >= FROM_TIMESTAMP(?)\n  AND {time} < FROM_TIMESTAMP(?)"
    if query.inner:
        return replace(query, inner=_told_its_period(query.inner, time))
    return replace(query, where=[*query.where, window])


def _subject(job: Job) -> Value:
    """As a dashboard would call it, with any further statistics."""
    [(table, tags)] = job.tags.items()
    names = tuple(tag.name for tag in tags) if job.request.tags or len(tags) == 1 else ()
    request = job.request.model_copy(update={"tables": (table.name,), "tags": names})
    more = [phrases.statistic(name) for name in figures.statistics_of(request)[1:]]
    every = request.every and Duration(nominal(request.every), request.every.unit)
    more += [Message("dashboard.every", length=every)] if every else []
    title = titles.title(Panel(request=request), job.catalog)
    return Message("scope.series", tag=title, owner=more) if more else title


def _legend(query: Query) -> list[Value]:
    """An alias is ASCII, so it cannot say whose figure it holds."""
    numbered = [f for f in query.figures if f.alias.rpartition("_")[2].isdigit()]
    is_needed = len({repr(one.name) for one in numbered}) > 1
    return [Message("tql.note.field", alias=f.alias, name=f.name) for f in numbered if is_needed]


def _band(job: Job) -> tuple[float, float] | None:
    if job.request.op != "spectrum":
        return None
    return job.request.band or (0, SECOND / 2 / (job.series()[0].step or SECOND))


def _picture(job: Job, query: Query, voice: Voice, title: str) -> Picture:
    request = job.request
    axes = tuple(_axis(place, key, voice) for place, key in enumerate(query.keys))
    units = list(dict.fromkeys(one.unit for one in query.figures))
    is_dual = bool(axes) and (request.view == "dual" or len(units) == 2)
    first = query.figures[0]

    def line(place: int, one: Field) -> Line:
        is_other = one.unit != first.unit if units[1:] else one.name != first.name
        return Line(voice.plain(one.name), place, one.unit or "", is_dual and is_other)

    lines = tuple(line(place, one) for place, one in enumerate(query.figures, len(axes)))
    is_timed = [axis.kind for axis in axes] == ["time"]
    kind = _KINDS.get(request.view, "line" if is_timed or request.view else "bar")
    if request.op == "spectrum":
        kind, axes = "line", (Axis(0, "value", unit="Hz"),)
    elif kind == "heatmap" and (len(axes) != 2 or lines[1:]):
        raise beyond("chart")
    elif not axes and len(lines) == 1:
        kind = "tile"
    elif query.limit and is_timed:  # a ranking is shown in its own order
        kind, axes = "bar", (replace(axes[0], is_named=True),)
    joins_gaps = len({line.name for line in lines}) > 1
    return Picture(kind, title, "", axes, lines, request.limit_lines, job.zone.key, joins_gaps)


def _axis(place: int, key: Field, voice: Voice) -> Axis:
    if isinstance(key.key, Length | Bins):
        return Axis(place, "time" if isinstance(key.key, Length) else "value", unit=key.unit or "")
    if not isinstance(key.key, str):
        return Axis(place, "category")
    places = {"clockhour": range(24), "weekday": range(7), "monthofyear": range(1, 13)}[key.key]
    names = [voice.plain(groups.Slot(key.key, value).cell) for value in places]
    return Axis(place, "category", ("",) * places.start + tuple(names))
