"""One series' forecast, as sentences, table rows and what the chart shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tagtalk.analysis import conversions, phrases, totals
from tagtalk.analysis.figures import ADDITIVE, integral_of, unit_of
from tagtalk.analysis.forecast.backtest import COMBINED, Entry, Outlook
from tagtalk.analysis.forecast.grid import MONTH, usually_recorded
from tagtalk.analysis.forecast.history import History, step_in_words
from tagtalk.analysis.forecast.seasons import Floats, Season
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.chart import Chart, Marker, Trace
from tagtalk.domain.forecast import ModelView, TagView
from tagtalk.domain.query import Test
from tagtalk.domain.request import Condition
from tagtalk.domain.result import Cell, Duration, Fact, Message, Moment, Value
from tagtalk.domain.times import DAY, MINUTE, Span

MOST_HISTORY_DRAWN = 2000


class Report:
    def __init__(
        self, job: Job, series: Series, history: History, outlook: Outlook, error_codes: list[float]
    ) -> None:
        self._error_codes = error_codes
        self.job, self.series, self.history, self.outlook = job, series, history, outlook
        self.name = job.name(series)
        self.grid = history.regular.grid
        self.unit = unit_of(job, series, history.statistic or "mean")
        slots = self.grid.slots(history.times).clip(min=1)
        shown = usually_recorded(history.regular, slots)
        self._skips_closed_times = bool(shown.any() and not shown.all())
        shown |= not shown.any()
        self._index = slots[shown] - 1
        self.times: list[int] = history.times[shown].tolist()
        self.ahead, self.lower, self.upper = self._paths(outlook.chosen)
        self._query = job.reader.queries[-1] if job.reader.queries else None

    # Sentences

    def heading(self) -> Message:
        return Message(
            "forecast.heading",
            subject=self._subject(),
            first=self._moment(0),
            last=self._moment(-1),
            count=len(self.times),
            step=step_in_words(self.grid.step),
        )

    def figures(self) -> list[Message]:
        if len(self.times) == 1:
            return [self._point("last", 0)]
        lines = [self._point("last", -1), Message("forecast.mean", value=self._mean())]
        if self.history.statistic in ADDITIVE or "sum" in self.job.request.stats:
            lines.append(Message("forecast.sum", value=self._total()))
        high, low = int(self.ahead.argmax()), int(self.ahead.argmin())
        # The peak of an all but flat forecast is an accident of the fit.
        if np.ptp(self.ahead) > 0.05 * np.mean(self.upper - self.lower):
            lines += [self._point("highest", high), self._point("lowest", low)]
        return lines

    def summary(self) -> Message:
        return Message("forecast.summary", tag=self.name, mean=self._mean(), **self._at("last", -1))

    def crossings(self, limits: Sequence[Condition]) -> list[Message]:
        lines = []
        for limit, test in self._tests(limits):
            expected = _passes(self.ahead, test)
            possible = _passes(np.linspace(self.lower, self.upper, 21), test).any(axis=0)
            key = "expected" if expected.any() else "possible" if possible.any() else "unlikely"
            when = self._moment(int((expected if expected.any() else possible).argmax()))
            wanted = phrases.condition(limit, self.series.tag_name)
            lines.append(Message(f"forecast.limit.{key}", condition=wanted, time=when))
        return lines

    def method(self) -> list[Message]:
        outlook, chosen = self.outlook, self.outlook.chosen
        model: Value = _model_name(chosen)
        if chosen.name == COMBINED:
            parts = sorted((e for e in outlook.entries if e.weight), key=lambda e: -e.weight)
            shares = [
                Message("forecast.share", model=_model_name(e), percent=round(100 * e.weight))
                for e in parts
            ]
            model = (
                Message("forecast.mixture", parts=shares) if parts[1:] else _model_name(parts[0])
            )
        backtest = Message(
            "forecast.backtest",
            model=model,
            count=outlook.origins,
            error=self._fact("backtest error", chosen.error, period=self.history.span),
            baseline=_model_name(outlook.baseline),
            baseline_error=self._fact(
                "naive backtest error", outlook.baseline.error, period=self.history.span
            ),
        )
        cycles = [self._season_name(season) for season in outlook.seasons]
        seasons = Message("forecast.seasons" if cycles else "forecast.no_seasons", seasons=cycles)
        return [backtest, Message("forecast.basis", history=self._regularised(), seasons=seasons)]

    def warnings(self) -> list[Message]:
        outlook, method = self.outlook, self.job.request.method
        found = []
        if outlook.tested_steps < len(outlook.chosen.forecast):
            found.append(
                Message("forecast.partly_tested", tag=self.name, count=outlook.tested_steps)
            )
        elif outlook.origins < 8:
            found.append(Message("forecast.few_tests", tag=self.name, count=outlook.origins))
        if method and method != outlook.chosen.name:
            found.append(Message("forecast.no_season_to_repeat", tag=self.name))
        best = outlook.entries[0]
        if method and outlook.chosen.error > 1.1 * best.error:
            error = self._fact("best backtest error", best.error, period=self.history.span)
            found.append(
                Message("forecast.better", tag=self.name, model=_model_name(best), error=error)
            )
        return found

    def assumptions(self) -> list[Message]:
        span = self.history.span
        first, last = (self.job.moment(at, self.series) for at in (span.start, span.end - 1))
        found = [Message("forecast.learnt_from", first=first, last=last)]
        if self.history.cut_at_gap:
            found.append(Message("forecast.cut_at_gap"))
        if self.history.statistic:
            found.append(Message("forecast.whole_buckets"))
        if self._skips_closed_times:
            found.append(Message("forecast.closed_times"))
        for limit, edge in zip(self.outlook.limits, (self.lower, self.upper), strict=True):
            if np.any(edge == limit):
                found.append(Message("forecast.held_at", limit=limit))
        return found

    def about(self, text: Message) -> Message:
        return Message("forecast.about", tag=self.name, text=text)

    # Tables and the chart

    def rows(self) -> list[list[Cell]]:
        figures = np.column_stack([self.ahead, self.lower, self.upper]).tolist()
        return [[self._tag_cell(), self._moment(at), *row] for at, row in enumerate(figures)]

    def leaderboard(self) -> list[list[Cell]]:
        return [
            [self._tag_cell(), _model_name(e), e.error, self._ratio(e), round(e.weight, 2) or None]
            for e in self.outlook.entries
        ]

    def view(self, limits: Sequence[Condition]) -> TagView:
        levels = [*self.job.request.limit_lines, *(test.value for _, test in self._tests(limits))]
        horizon = len(self.outlook.chosen.forecast)
        cycles = [2 * season.steps for season in self.outlook.seasons if season.steps < 8 * horizon]
        values = self.history.regular.values[
            -min(max(4 * horizon, 48, *cycles), MOST_HISTORY_DRAWN) :
        ]
        times = self.grid.instants(range(1 - len(values), 1)).tolist()
        drawn = [None if np.isnan(value) else value for value in values.tolist()]
        frame = Chart(
            Message("forecast.title", subject=self._subject()),
            [Trace(Message("forecast.history"), "line", times, drawn)],
            y_title=self.unit,
            markers=[Marker("y", at, Message("chart.limit", at=at)) for at in levels],
        )
        entries = self.outlook.entries
        notes = [self.method()[-1], *self.warnings(), *self.assumptions()]
        if not self.outlook.beats_baseline:
            notes.insert(0, Message("forecast.no_gain", tags=self.name))
        chosen = [entry.name for entry in entries].index(self.outlook.chosen.name)
        return TagView(self.name, frame, [self._model_view(e) for e in entries], chosen, notes)

    def _model_view(self, entry: Entry) -> ModelView:
        ahead, lower, upper = (path.tolist() for path in self._paths(entry))
        line = Trace(Message("column.forecast"), "line", self.times, ahead)
        band = replace(line, name=Message("forecast.band"), style="band", y=upper, low=lower)
        return ModelView(
            _model_name(entry), entry.error, self._ratio(entry), entry.weight, [line, band]
        )

    # Parts

    def _tests(self, limits: Sequence[Condition]) -> Iterator[tuple[Condition, Test]]:
        """Those on this series, in the unit of its forecast, which need not be the stored one."""
        for limit in limits:
            if not (limit.tag and self.series.tag and limit.tag != self.series.tag.name):
                scale, offset = conversions.of_limit(self.series.tag_name, limit.unit, self.unit)
                value, upper = (at * scale + offset for at in (limit.value, limit.upper or 0))
                yield limit, Test(limit.op, conversions.rounded(value), conversions.rounded(upper))

    def _paths(self, entry: Entry) -> tuple[Floats, Floats, Floats]:
        return entry.forecast[self._index], entry.lower[self._index], entry.upper[self._index]

    def _ratio(self, entry: Entry) -> float | None:
        baseline = self.outlook.baseline.error
        return round(entry.error / baseline, 2) if baseline else None

    def _tag_cell(self) -> Cell:
        return self.name if isinstance(self.name, str | Message) else None

    def _subject(self) -> Value:
        if not self.history.statistic:
            return self.name
        statistic = phrases.statistic(self.history.statistic)
        step = step_in_words(self.grid.step)
        return Message("forecast.bucketed", tag=self.name, statistic=statistic, step=step)

    def _moment(self, at: int) -> Moment:
        step, instant = self.grid.step, self.times[at]
        if step >= MONTH and self.history.statistic:
            return Moment(instant, "month")
        return Moment(instant, "day" if step >= DAY else "minute" if step >= MINUTE else "second")

    def _fact(self, statistic: str, value: float, **details: object) -> Fact:
        known = {
            "unit": self.unit,
            "period": Span(self.times[0], self.times[-1] + self.grid.step),
            "rows": self.history.regular.samples,
            "query": self._query,
        }
        # What is left of a zero after floating-point sums should read as zero.
        value = 0.0 if abs(value) < 1e-10 * np.abs(self.upper).max() else float(value)
        return self.job.fact(self.series, f"forecast {statistic}", value, **(known | details))

    def _mean(self) -> Fact:
        return self._fact("mean", self.ahead.mean())

    def _total(self) -> Fact:
        if self.history.statistic or not totals.is_rate(self.job, self.series):
            return self._fact("sum", self.ahead.sum())
        unit, factor = integral_of(self.job, self.series)
        return self._fact("sum", self.ahead.sum() * factor, unit=unit)

    def _at(self, which: str, at: int) -> dict[str, Value]:
        time = self.times[at]
        return {
            "time": self._moment(at),
            "value": self._fact(which, self.ahead[at], time=time),
            "lower": self._fact("lower bound", self.lower[at], time=time),
            "upper": self._fact("upper bound", self.upper[at], time=time),
        }

    def _point(self, which: str, at: int) -> Message:
        return Message(f"forecast.{which}", **self._at(which, at))

    def _season_name(self, season: Season) -> Message:
        length = Duration(round(season.period * self.grid.step))
        return Message(f"forecast.season.{season.name}", length=length)

    def _regularised(self) -> list[Message]:
        regular = self.history.regular
        step = step_in_words(self.grid.step)
        parts = [Message("forecast.steps", count=len(regular.values), step=step)]
        if regular.jitter > self.grid.step / 1000:
            parts.append(Message("forecast.jitter", length=Duration(regular.jitter)))
        if self._error_codes:
            parts.append(Message("forecast.error_codes", codes=self._error_codes))
        if regular.duplicates:
            parts.append(Message("forecast.duplicates", count=regular.duplicates))
        if regular.gaps:
            longest = max(regular.gaps, key=lambda gap: gap.end - gap.start)
            # In whole steps, and from a slot: the jitter of its two ends is no part of a gap.
            steps = round((longest.end - longest.start) / self.grid.step)
            start = self.grid.instant(round((longest.start - self.grid.origin) / self.grid.step))
            parts.append(
                Message(
                    "forecast.gaps",
                    count=len(regular.gaps),
                    length=step_in_words(steps * self.grid.step),
                    start=Moment(start, self._moment(0).precision),
                )
            )
        return parts


def _model_name(entry: Entry) -> Message:
    name = Message(f"forecast.model.{entry.name}")
    return Message("forecast.logarithmic", model=name) if entry.logarithmic else name


def _passes(values: Floats, test: Test) -> np.ndarray:
    low, high = test.value, test.upper or 0
    inside = (values >= low) & (values <= high)
    outcomes = {
        ">": values > low,
        ">=": values >= low,
        "<": values < low,
        "<=": values <= low,
        "between": inside,
        "outside": ~inside,
        "!=": values != low,
        # A forecast hardly ever equals a figure, so "reaches 80" means from the side it starts on.
        "=": values >= low if values.flat[0] < low else values <= low,
    }
    return np.asarray(outcomes[test.op])
