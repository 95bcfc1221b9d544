"""A dashboard laid over the data at one moment."""

import time
from dataclasses import replace
from zoneinfo import ZoneInfo

from tagtalk.analysis import groups, operations, phrases
from tagtalk.analysis.defaults import MOST_BARS
from tagtalk.analysis.job import Job, splitting
from tagtalk.analysis.trend import GAP_IN_STEPS
from tagtalk.domain.catalog import Catalog, Table
from tagtalk.domain.dashboard import Dashboard, Panel
from tagtalk.domain.errors import SourceError, Stopped, TagtalkError
from tagtalk.domain.panel_view import PanelView
from tagtalk.domain.query import Reader
from tagtalk.domain.request import Length, Period, Request
from tagtalk.domain.result import CannotAnswer, Duration, Message, Moment, Result, Value
from tagtalk.domain.timeframe import Timeframe
from tagtalk.domain.times import MINUTE, SECOND, Span, nominal, to_datetime
from tagtalk.recipes.dashboard import tiles, titles
from tagtalk.wording import Voice

_FRACTIONS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_LATE_AFTER = 10 * MINUTE


class Board:
    """`timeframe` stands in for the dashboard's own, as a viewer's choice or zoom does."""

    def __init__(
        self,
        dashboard: Dashboard,
        catalog: Catalog,
        zone: ZoneInfo,
        timeframe: Timeframe | None = None,
        now: int | None = None,
    ) -> None:
        self.dashboard, self.catalog, self.zone = dashboard, catalog, zone
        self.timeframe = timeframe or dashboard.timeframe
        self.now = now or time.time_ns()
        known = catalog.tables_by_name
        self.missing_tables = [name for name in dashboard.tables if name not in known]
        self._tables = [known[name] for name in dashboard.tables if name in known]
        self.newest = max((t.last for t in self._tables if t.last is not None), default=None)
        self.window = self.timeframe.at(self.now, _extent(self._tables, self.now), zone)

    @property
    def period_name(self) -> Value:
        kind, length = self.timeframe.kind, self.timeframe.length
        if length is None:
            return self.window.span if kind == "fixed" else Message("dashboard.period.all")
        if kind == "last":
            said = Message(f"length.{length.unit}", count=length.count)
            return Message("dashboard.period.last", length=said)
        return Message(f"dashboard.period.{kind}.{length.unit}")

    @property
    def dates(self) -> Value:
        """Where the period lies now. All the data ends at its last sample."""
        span = self.window.span
        if self.timeframe.kind != "all":
            return span
        if self.newest is None:
            return None
        return Message("span", a=Moment(span.start), b=Moment(self.newest))

    @property
    def notices(self) -> list[Message]:
        """What anyone who looks at it must know."""
        found = []
        if self.missing_tables:
            found.append(Message("dashboard.missing", names=phrases.some(self.missing_tables)))
        if self.newest is not None and self.window.is_slid:
            found.append(Message("dashboard.slid", last=Moment(self.newest)))
        elif self.newest is not None and self.newest < self.window.span.start:
            found.append(Message("dashboard.ended", last=Moment(self.newest)))
        elif self.newest is not None and self._is_late(self.newest):
            found.append(Message("dashboard.late", last=Moment(self.newest)))
        return found

    def _is_late(self, newest: int) -> bool:
        """Whether a page that is taken to show the present has stopped getting data."""
        kind, step = self.timeframe.kind, max(table.step or 0 for table in self._tables)
        is_watched = kind in ("last", "this") or (kind == "all" and self.dashboard.refresh > 0)
        return is_watched and self.now - newest > max(GAP_IN_STEPS * step, _LATE_AFTER)

    def title(self, panel: Panel) -> Value:
        return panel.title or titles.title(panel, self.catalog)

    def request(self, panel: Panel) -> Request:
        """The panel's request, with the period's dates unless it has its own."""
        if panel.period:
            return self._at(panel.period).request(panel.changed(period=None))
        if not panel.follows_the_period or self.timeframe.kind == "all":
            return panel.request
        return self._within(panel.request, self.window.span)

    def run(self, panel: Panel, reader: Reader) -> PanelView:
        """Whatever goes wrong stays within the panel."""
        if panel.period:
            own = self._at(panel.period)
            view = own.run(panel.changed(period=None), reader)
            return replace(view, panel=panel, caption=[own.period_name, view.caption])
        title, earlier_queries = self.title(panel), len(reader.queries)
        tile = caption = states = outage = None
        try:
            job = Job(self.request(panel), self.catalog, reader, self.zone, panel.kind == "chart")
            self._check(job)
            job = _with_buckets(job)
            caption, states = self._caption(panel, job), _states(job)
            result = operations.carry_out(job)
            if panel.kind == "tile" and result.outcome == "answered":
                tile = tiles.tile(job, result, self._earlier(panel, job))
        except CannotAnswer as reason:
            result = reason.result
        except Stopped:
            raise
        except (TagtalkError, operations.Malformed) as error:
            result = Result([Message("dashboard.failed", reason=str(error))], outcome="failed")
            outage = str(error) if isinstance(error, SourceError) else None
        is_following = panel.follows_the_period and self.timeframe.kind != "all"
        span = self.window.span if is_following else None
        queries = reader.queries[earlier_queries:]
        return PanelView(panel, title, result, queries, caption, span, tile, states, outage)

    def page(self, views: list[PanelView], language: str) -> str:
        """The panels as they are now, in one HTML file."""
        from tagtalk.render import dashboard

        when = [] if self.timeframe.kind == "fixed" else [self.dates]
        taken = Message("dashboard.taken", time=Moment(self.now // MINUTE * MINUTE))
        facts = [Message("dashboard.cap", text=self.period_name), *when, self.zone.key, taken]
        voice = Voice(language, self.zone)
        return dashboard.page(self.dashboard.title, facts, self.notices, views, voice)

    def _at(self, period: str) -> "Board":
        return Board(self.dashboard, self.catalog, self.zone, Timeframe.parse(period), self.now)

    def _check(self, job: Job) -> None:
        """A stored panel is told what is missing. There is nobody to ask what was meant."""
        if missing := [name for name in job.request.tables if name in self.missing_tables]:
            raise CannotAnswer("failed", Message("dashboard.no_table", names=phrases.some(missing)))
        try:
            operations.check(job)
        except CannotAnswer as reason:
            line = reason.result.lines[0]
            if line.key.startswith("clarify.unknown_"):
                gone = Message("dashboard.no_name", name=line.values["name"])
                raise CannotAnswer("failed", gone) from None
            raise

    def _within(self, request: Request, span: Span) -> Request:
        start, end = (
            to_datetime(span.start, self.zone),
            to_datetime(span.microsecond_end, self.zone),
        )
        periods = request.periods or (Period(),)
        dated = tuple(period.model_copy(update={"start": start, "end": end}) for period in periods)
        return request.model_copy(update={"periods": dated})

    def _earlier(self, panel: Panel, job: Job) -> Job | None:
        """The tile's job in the period before, if the data covers as much of that one."""
        span, previous, series = self.window.span, self.window.previous, job.first_series
        if previous is None or panel.has_own_dates:
            return None
        step, extent = series.step or 0, series.extent
        # Half a day's total is compared with the same half of the day before.
        elapsed = extent.end + step - 1 - span.start
        end = previous.end if extent.end + step >= span.end else previous.start + elapsed
        if extent.start > previous.start + step or end <= previous.start:
            return None
        earlier = self._within(panel.request, Span(previous.start, min(end, previous.end)))
        return job.amended(periods=earlier.periods)

    def _caption(self, panel: Panel, job: Job) -> list[Value]:
        series, request = job.first_series, panel.request
        parts = [name for p in request.periods for name in job.period_name(series, p)]
        parts += [phrases.label(f) for f in request.labels if not titles.is_in_title(f)]
        parts += job.conditions(series)
        stations = [label.name for label in splitting(series.table) if label.distinct > 1]
        if panel.kind == "tile" and stations and not request.labels:
            parts.append(Message("dashboard.across", column=stations[0]))
        if every := job.request.every:
            parts.append(Message("dashboard.every", length=Duration(nominal(every), every.unit)))
        return parts


def _extent(tables: list[Table], now: int) -> Span:
    spans = [
        Span(table.first, table.last + (table.step or SECOND))
        for table in tables
        if table.first is not None and table.last is not None
    ]
    spans = spans or [Span(now - SECOND, now)]
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _with_buckets(job: Job) -> Job:
    """Bars over time get buckets that suit the period, and the caption says which."""
    request = job.request
    if request.op != "stat" or request.view != "bar" or request.by or request.every:
        return job
    rivals = max(sum(map(len, job.tags.values())), len(job.periods))
    if rivals > 1 or request.by_label or any(map(job.compared_labels, job.tags)):
        return job
    span, step = job.whole_span(job.period), job.first_series.step or SECOND
    for seconds in _FRACTIONS:  # a vibration record may last only a second or two
        if step <= seconds * SECOND and span.end - span.start <= MOST_BARS * seconds * SECOND:
            return job.amended(every=Length(count=seconds, unit="second"))
    return job.amended(every=groups.round_length(span, MOST_BARS))


def _states(job: Job) -> tuple[str, ...] | None:
    request, tags = job.request, [tag for tags in job.tags.values() for tag in tags]
    is_raw = request.op == "stat" and request.view == "line" and not (request.by or request.every)
    if is_raw and all(tag.is_state for tag in tags) and len({tag.states for tag in tags}) == 1:
        return tags[0].states
    return None
