"""Keeps one table's entry in the catalog true while the table grows, without reading it all again.

The figures of all but the latest rows are *settled*: counted once, and kept. Only the rows from
`edge` on are counted before each question. A small table has nothing settled.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.catalog import Label, Tag
from tagtalk.domain.connection import Connection
from tagtalk.domain.layout import Column, DatabaseTable, Layout
from tagtalk.domain.times import MINUTE, Span
from tagtalk.sources import columns, sample, states
from tagtalk.sources.server.engine import Listed, Mark
from tagtalk.sources.server.relation import ALL_TIME, instant_of
from tagtalk.sources.server.survey import MOST_TAGS, Figures, LooksCloser, Surveying, Tally

LATEST_ROWS = 50_000
_LATEST_CELLS = 600_000
_MOST_LATE_TAGS = 500
_ROWS_FOR_ROLES = 5000
# In multiples of the time that a whole count takes, so that it never is much of a server's work.
_REST_AFTER_A_RECOUNT = 20
_LIFE_OF_A_COUNT = 100
_SHORTEST_LIFE_SECONDS = 3600
_SHORTEST_LIFE_WITH_NO_BOOKS = 60


@dataclass(frozen=True)
class Ledger:
    found: Layout  # as the database lists it
    layout: Layout  # with roles, or a problem
    mark: Mark
    edge: int = ALL_TIME.start
    settled: Tally = field(default_factory=Tally)
    latest: Tally = field(default_factory=Tally)
    labels: tuple[Label, ...] = ()
    step: int | None = None
    steps: dict[str, int | None] = field(default_factory=dict)
    # When all of it was last counted:
    counted_mark: Mark = field(default_factory=Mark)
    counted_rows: int = 0
    counted_at: float = 0
    counting_took: float = 0
    resting_until: float = 0
    is_in_doubt: bool = False  # a recount is wanted, and has to wait

    @property
    def is_small(self) -> bool:
        return self.edge == ALL_TIME.start

    @property
    def rows(self) -> int:
        return self.settled.rows.count + self.latest.rows.count

    @property
    def unexplained(self) -> int:
        """How many more rows the books show as added than have been counted."""
        now, then = self.mark.rows, self.counted_mark.rows
        return 0 if now is None or then is None else now - then - (self.rows - self.counted_rows)


@dataclass(frozen=True)
class Bookkeeper:
    survey: Callable[[Layout, Listed | None], Surveying]  # with the listing, it may use indexes
    connection: Connection
    zone: ZoneInfo

    def brought_up_to_date(self, ledger: Ledger | None, listed: Listed) -> Ledger:
        if ledger is None or ledger.found != listed.layout or ledger.layout.problem:
            return self._counted(listed)
        survey = self.survey(ledger.layout, listed)
        if _has_new_states(ledger, survey):
            return self._counted(listed)
        fresh = self._with_latest(replace(ledger, mark=listed.mark), survey)
        if fresh.is_small:
            has_new_tags = fresh.latest.tags.keys() != ledger.latest.tags.keys()
            has_new_shape = has_new_tags or abs(fresh.rows - fresh.counted_rows) * 4 > fresh.rows
            is_large = fresh.rows > 2 * _latest_rows(fresh.layout)
            return self._counted(listed) if has_new_shape or is_large else fresh
        if fresh.unexplained > 0 and fresh.layout.having("name"):
            fresh = _with_late_rows(fresh, survey)
        fresh = replace(fresh, is_in_doubt=_needs_a_recount(fresh, ledger))
        if fresh.is_in_doubt and time.time() >= fresh.resting_until:
            fresh = self._counted(listed)
            rest = _REST_AFTER_A_RECOUNT * fresh.counting_took
            return replace(fresh, resting_until=time.time() + rest)
        return self._settling(fresh, survey)

    def table(self, ledger: Ledger) -> DatabaseTable:
        layout, whole = ledger.layout, ledger.settled + ledger.latest
        instant = partial(instant_of, time=layout.time, zone=self.zone)
        series = max((label.distinct for label in ledger.labels if label.splits_series), default=1)

        def filled(tag: Tag) -> Tag:
            figures = whole.tags.get(tag.name, Figures())
            if not figures.count:
                return tag
            # A tag that is rare among the latest rows has its mean step in place of the median.
            samples = figures.count // max(1, series)
            mean = (figures.last - figures.first) // (samples - 1) if samples > 1 else 0
            return replace(
                tag,
                unit=figures.unit or tag.unit,
                description=figures.description or tag.description,
                count=figures.count,
                first=instant(figures.first),
                last=instant(figures.last),
                step=ledger.steps.get(tag.name) or mean or None,
                minimum=figures.minimum,
                maximum=figures.maximum,
            )

        tags = [columns.tag_of(column) for column in layout.having("tag")]
        for value in layout.having("value"):
            tags += [columns.tag_named(name, value) for name in sorted(whole.tags)]
        return DatabaseTable(
            layout.name,
            tuple(map(filled, tags)),
            ledger.labels,
            whole.rows.count,
            instant(whole.rows.first) if whole.rows.count else None,
            instant(whole.rows.last) if whole.rows.count else None,
            ledger.step,
            layout.time.name,
            next((column.name for column in layout.having("name")), None),
            zone=self.zone.key if layout.time.kind == "wall" else None,
            layout=layout,
            source=str(self.connection),
        )

    def _counted(self, listed: Listed) -> Ledger:
        began, found = time.time(), listed.layout
        layout = columns.with_time(found, self.connection, self.survey(found, None).any_value)
        if layout.problem:
            return Ledger(found, layout, listed.mark)
        survey = self.survey(layout, None)
        extent = survey.extent()
        most = _latest_rows(layout)
        rows = survey.latest_rows(extent, most)
        layout = columns.with_roles(layout, self.connection, rows[:_ROWS_FOR_ROLES].to_pydict())
        layout = layout if layout.problem else _with_states(layout, self.survey(layout, None))
        if layout.problem:
            return Ledger(found, layout, listed.mark)
        layout = sample.with_series(layout, self.connection, rows)
        step, steps = sample.usual_steps(layout, rows)
        ledger = Ledger(found, layout, listed.mark, step=step, steps=steps)
        if extent.count > most and len(rows):
            edge = min(rows[layout.time.name][-1].as_py(), self._a_moment_ago(layout))
            survey, past = self.survey(layout, None), Span(ALL_TIME.start, edge)
            labels = tuple(survey.label(label, past) for label in columns.labels_of(layout))
            layout = replace(layout, advice=self.survey(layout, listed).advice())
            ledger = replace(
                ledger, layout=layout, edge=edge, settled=survey.tally(past), labels=labels
            )
        ledger = self._with_latest(ledger, self.survey(layout, listed))
        if max(len(ledger.settled.tags), len(ledger.latest.tags)) > MOST_TAGS:
            problem = f"It has over {MOST_TAGS:,} tags. Make a view of those that you need."
            return Ledger(found, replace(layout, problem=problem), listed.mark)
        return replace(
            ledger,
            counted_mark=listed.mark,
            counted_rows=ledger.rows,
            counted_at=time.time(),
            counting_took=time.time() - began,
        )

    def _with_latest(self, ledger: Ledger, survey: Surveying) -> Ledger:
        span = Span(ledger.edge, ALL_TIME.end)
        known = columns.labels_of(ledger.layout) if ledger.is_small else ledger.labels
        labels = tuple(survey.label(label, span) for label in known)
        return replace(ledger, latest=survey.tally(span), labels=labels)

    def _settling(self, ledger: Ledger, survey: Surveying) -> Ledger:
        """Moves the edge on, once the latest rows have become many."""
        latest, most = ledger.latest.rows, _latest_rows(ledger.layout)
        if latest.count <= 2 * most:
            return ledger
        end = min(latest.last, self._a_moment_ago(ledger.layout))
        edge = end - (end - ledger.edge) * most // latest.count
        if edge <= ledger.edge:
            return ledger
        settled = ledger.settled + survey.tally(Span(ledger.edge, edge))
        return replace(
            ledger, edge=edge, settled=settled, latest=survey.tally(Span(edge, ALL_TIME.end))
        )

    def _a_moment_ago(self, layout: Layout) -> int:
        """A row dated in the future must not settle the present."""
        moment = time.time_ns() - MINUTE
        return calendar.on_the_wall(moment, self.zone) if layout.time.kind == "wall" else moment


def _latest_rows(layout: Layout) -> int:
    """How many are sampled, and counted before each question: fewer of a very wide table."""
    return min(LATEST_ROWS, _LATEST_CELLS // len(layout.columns))


def _worded(layout: Layout) -> list[Column]:
    return [column for column in layout.having("tag", "value") if column.kind == "text"]


def _with_states(layout: Layout, survey: Surveying) -> Layout:
    if not isinstance(survey, LooksCloser):
        problems = (
            f"Its values, in {column.name!r}, are text, which is not read from this database. "
            "Store them in a column of numbers, or export the table as a file."
            for column in _worded(layout)
        )
        return replace(layout, problem=next(problems, None))
    found = {
        c: replace(c, states=states.found_in(survey.words(c, ALL_TIME))) for c in _worded(layout)
    }
    return replace(layout, columns=tuple(found.get(column, column) for column in layout.columns))


def _has_new_states(ledger: Ledger, survey: Surveying) -> bool:
    if not isinstance(survey, LooksCloser):
        return False
    for column in _worded(ledger.layout):
        known, words = dict(column.states), survey.words(column, Span(ledger.edge, ALL_TIME.end))
        if not all(states.cover(own, words.get(tag, ())) for tag, own in known.items()):
            return True
        # A tag that has only words of late may have numbers among its settled rows.
        worded = dict(states.found_in(words)).keys() - known.keys()
        if worded - ledger.settled.tags.keys():
            return True
    return False


def _with_late_rows(ledger: Ledger, survey: Surveying) -> Ledger:
    """A gateway that lags behind the others writes its new rows among the settled ones."""
    if not isinstance(survey, LooksCloser):
        return ledger
    silent = ledger.settled.tags.keys() - ledger.latest.tags.keys()
    lasts = Counter({name: ledger.settled.tags[name].last for name in silent})
    latest = Span(ledger.edge, max(ledger.edge + MINUTE, ledger.latest.rows.last))
    late = survey.late(dict(lasts.most_common(_MOST_LATE_TAGS)), latest)
    # Only rows with a value move a tag's last time on, so only those are sure to be new.
    count = sum(figures.count for figures in late.tags.values())
    late = replace(late, rows=replace(late.rows, count=count))
    return replace(ledger, settled=ledger.settled + late) if count else ledger


def _needs_a_recount(ledger: Ledger, before: Ledger) -> bool:
    """Whether settled rows have changed, as by a late upload, a correction or a purge."""
    mark, then, now = ledger.mark, ledger.counted_mark, time.time()
    age, life = now - ledger.counted_at, _LIFE_OF_A_COUNT * ledger.counting_took
    if mark.rows is None or then.rows is None:  # a view, say, of which no books are kept
        return mark.edits != then.edits or age > max(life, _SHORTEST_LIFE_WITH_NO_BOOKS)
    # While rows pour in, the database's books and our count are never of the same moment.
    latest, is_live = ledger.latest.rows, ledger.rows != ledger.counted_rows
    slack = latest.count * MINUTE // max(MINUTE, latest.last - ledger.edge) if is_live else 0
    # Books that show too few rows only lag, unless they have gone down.
    has_shrunk = mark.rows < (before.mark.rows or 0)
    has_changed = before.is_in_doubt or mark.edits != then.edits or has_shrunk
    has_changed = has_changed or ledger.unexplained > slack
    return has_changed or (is_live and age > max(life, _SHORTEST_LIFE_SECONDS))
