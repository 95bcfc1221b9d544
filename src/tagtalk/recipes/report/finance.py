"""The finance report: candles, moving averages, Bollinger bands, volume and drawdown."""

from dataclasses import replace
from typing import Any, SupportsFloat

import numpy as np

from tagtalk.analysis import finance, groups
from tagtalk.analysis.finance import PRICES, Bars, Instrument
from tagtalk.analysis.job import Series
from tagtalk.analysis.stretches import Values
from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.report import Tile
from tagtalk.domain.request import Length
from tagtalk.domain.result import Fact, Message, Moment, Value
from tagtalk.domain.times import DAY, HOUR, SECOND, Span, nominal
from tagtalk.recipes.report.study import Study, Summary, counted, heads, signed, summarise

AVERAGES = (5, 20, 60)  # bars
BAND_BARS, BAND_WIDTH = 20, 2
MOST_BARS = 400
MOST_CANDLES = 270  # a year of trading days
MOST_INSTRUMENTS = 30
MOST_CHARTED = 3
DEEP_DRAWDOWN = 10  # percent
HEAVY_VOLUME = 2  # times the average
_ONE_DAY = Length(count=1, unit="day")


def write(study: Study) -> None:
    every = _instruments(study)
    if not every:
        raise study.job.no_data(study.job.first_series)
    study.featured = [study.summaries[one.parts["close"]] for one in every]
    if len(every) > MOST_INSTRUMENTS:
        shown, count = counted(MOST_INSTRUMENTS), counted(len(every))
        study.report.warnings.append(Message("report.first_only", shown=shown, count=count))
    markets = [_Market(study, one, len(every) == 1) for one in every[:MOST_INSTRUMENTS]]
    markets.sort(key=lambda market: -abs(market.percent.value) if market.percent else 0)
    for market in markets[:MOST_CHARTED]:
        market.say()
        market.draw()
    for market in markets[:8]:
        study.report.tiles += market.tiles()
    columns = heads("instrument", *PRICES, "change", "drawdown", "volatility", "volume")
    study.tabulate("prices", columns, [market.prices() for market in markets])
    averages = [Message("report.average", count=count) for count in AVERAGES]
    columns = [*heads("instrument", "close"), *averages, *heads("lower_band", "upper_band")]
    study.tabulate("indicators", columns, [market.indicators() for market in markets])
    study.explain("bands", count=BAND_BARS, width=BAND_WIDTH)
    study.explain("returns")


def _instruments(study: Study) -> list[Instrument]:
    """Naming one price of a quote, such as its close, brings in the others."""
    found: dict[Series, Instrument] = {}
    for table, tags in study.job.tags.items():
        quotes = finance.quotes(table)
        homes = {tag: name for name, parts in quotes.items() for tag in parts.values()}
        lacking = [t.name for tag in tags if tag in homes for t in quotes[homes[tag]].values()]
        if not set(lacking) <= {tag.name for tag in tags}:
            wider = study.job.amended(tables=(table.name,), tags=tuple(lacking))
            study.summaries |= summarise(wider)
        volumes = [t for t in table.tags if (finance.part_of(t) or ("",))[0] == "volume"]
        for series in [s for s in study.summaries if s.table is table and s.tag in tags]:
            assert series.tag
            if series.tag in homes:
                name, own = homes[series.tag], quotes[homes[series.tag]]
            elif series.tag.is_state or series.tag in volumes:
                continue
            else:
                name, own = series.tag_name, dict.fromkeys(PRICES, series.tag)
                own |= {"volume": volumes[0]} if len(volumes) == len(tags) == 1 else {}
            parts = {part: replace(series, tag=tag) for part, tag in own.items()}
            if all(parts[part] in study.summaries for part in PRICES):
                found[parts["close"]] = Instrument(name, parts)
    return list(found.values())


def _numbers(values: Values) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


class _Market:
    """One instrument over the period."""

    def __init__(self, study: Study, instrument: Instrument, is_alone: bool) -> None:
        self.study, self.instrument, self.is_alone = study, instrument, is_alone
        job, series = study.job, instrument.parts["close"]
        self.ends = {part: study.summaries[instrument.parts[part]] for part in PRICES}
        self.close: Summary = self.ends["close"]
        labels = [value for _, value in series.labels]
        self.name: Value = (
            [instrument.name, *labels] if instrument.name or labels else series.table.name
        )
        self.span = job.span(Series(series.table, None))
        self.length = self._length(MOST_BARS, longest=_ONE_DAY)
        self.bars = finance.bars(job, instrument, self.length, self.span)
        self.query = job.reader.queries[-1]
        start = min(self.span.start, int(self.bars.times[0]))
        lead = finance.closes_before(job, series, self.length, start, max(AVERAGES))
        closes = np.r_[lead, self.bars.close]
        self.averages = {n: finance.moving_average(closes, n)[len(lead) :] for n in AVERAGES}
        self.bands = [x[len(lead) :] for x in finance.bollinger(closes, BAND_BARS, BAND_WIDTH)]
        self.is_positive = min(self.close["min"], self.ends["open"]["first"]) > 0
        self.drawdown = finance.deepest_drawdown(job, series) if self.is_positive else None

    def _length(self, most: int, longest: Length | None = None) -> Length:
        """Round, never shorter than a sample, and with a few of them if they are single prices."""
        close = self.close
        step, covered = close.series.step or SECOND, Span(close["first_time"], close["last_time"])
        shortest = step if self.instrument.is_quoted_in_bars or step >= DAY - HOUR else 4 * step
        least = groups.round_length(Span(0, shortest * 9 // 10), 1)
        if close["count"] <= most and shortest == step:
            return least
        fitting = groups.round_length(covered, most)
        return max(least, min(fitting, longest or fitting, key=nominal), key=nominal)

    def _fact(self, statistic: str, value: float, **details: Any) -> Fact | None:
        is_known = np.isfinite(value)
        return (
            self.close.fact(statistic, float(value), query=self.query, **details)
            if is_known
            else None
        )

    def _bar_time(self, place: int) -> Moment:
        return Moment(
            int(self.bars.times[place]), "day" if nominal(self.length) >= DAY else "minute"
        )

    @property
    def quote(self) -> dict[str, Fact]:
        measures = zip(PRICES, ("first", "max", "min", "last"), strict=True)
        return {part: self.ends[part].fact(measure) for part, measure in measures}

    @property
    def percent(self) -> Fact | None:
        ratio = self.close["last"] / self.ends["open"]["first"] if self.is_positive else np.nan
        return self._fact("percent change", 100 * (ratio - 1), unit="%")

    @property
    def change(self) -> Value:
        return signed(
            self.percent or self._fact("change", self.close["last"] - self.ends["open"]["first"])
        )

    @property
    def fall(self) -> Fact | None:
        percent = self.drawdown.percent if self.drawdown else 0 if self.is_positive else np.nan
        return self._fact("maximum drawdown", percent, unit="%")

    @property
    def volatility(self) -> Fact | None:
        closes = self.bars.close
        if len(closes) < 3 or not self.is_positive:
            return None
        return self._fact("volatility", 100 * np.std(closes[1:] / closes[:-1], ddof=1), unit="%")

    def _volume(self, statistic: str, value: SupportsFloat) -> Fact:
        job = self.study.job.amended(unit=None)
        return job.fact(self.instrument.parts["volume"], statistic, float(value), query=self.query)

    @property
    def has_volume(self) -> bool:
        return bool(np.nansum(self.bars.volume) > 0)

    def prices(self) -> list[Value]:
        volume = self._volume("sum", np.nansum(self.bars.volume)) if self.has_volume else None
        return [self.name, *self.quote.values(), self.change, self.fall, self.volatility, volume]

    def _average(self, count: int) -> Fact | None:
        return self._fact(f"moving average of {count}", self.averages[count][-1])

    def _bands(self) -> list[Fact | None]:
        sides = zip(("lower", "upper"), self.bands, strict=True)
        return [self._fact(f"{side} Bollinger band", band[-1]) for side, band in sides]

    def indicators(self) -> list[Value]:
        return [self.name, self.quote["close"], *map(self._average, AVERAGES), *self._bands()]

    def tiles(self) -> list[Tile]:
        quote = self.quote
        if not self.is_alone:
            return [Tile(self.name, quote["close"], self.change)]
        tiles = [Tile(heads("close"), quote["close"], Message("report.over", change=self.change))]
        for part in ("high", "low"):
            tiles.append(Tile(heads(part), quote[part], self.close.moment(quote[part].time or 0)))
        return [*tiles, Tile(heads("drawdown"), self.fall)] if self.fall else tiles

    def say(self) -> None:
        study, name, quote, bars = self.study, self.name, self.quote, self.bars
        times = {f"{p}_time": self.close.moment(quote[p].time or 0) for p in ("high", "low")}
        study.find("note", "price", name=name, change=self.change, **quote, **times)
        self._say_drawdown()
        close, (lower, upper) = quote["close"], self._bands()
        if lower and upper and not lower.value <= close.value <= upper.value:
            side, band = ("above", upper) if close.value > upper.value else ("below", lower)
            study.find("watch", f"band_{side}", "band", name=name, close=close, band=band)
        known = [(count, average) for count in AVERAGES[1:] if (average := self._average(count))]
        sides = [
            Message(f"report.{'above' if close.value >= x.value else 'below'}", count=n, average=x)
            for n, x in known
        ]
        if sides:
            study.find("note", "averages", name=name, sides=sides)
        if self.has_volume and np.nanmax(bars.volume) >= HEAVY_VOLUME * np.nanmean(bars.volume):
            at = int(np.nanargmax(bars.volume))
            most, usual = (
                self._volume("max", bars.volume[at]),
                self._volume("mean", np.nanmean(bars.volume)),
            )
            study.find("note", "volume", name=name, time=self._bar_time(at), most=most, usual=usual)
        odd = (bars.high < np.fmax(bars.open, bars.close)) | (
            bars.low > np.fmin(bars.open, bars.close)
        )
        if odd.any():
            count = self._fact("inconsistent bars", odd.sum(), unit=None)
            time = self._bar_time(int(odd.argmax()))
            study.find("watch", "odd_bars", "odd_bars", name=name, count=count, time=time)
            study.report.quality.append(study.report.points[-1].text)
        key = "bars" if self.instrument.is_quoted_in_bars else "bars_of_prices"
        study.explain(key, noun=groups.noun(self.length))

    def _say_drawdown(self) -> None:
        if not (worst := self.drawdown):
            return
        is_deep, moment = worst.percent >= DEEP_DRAWDOWN, self.close.moment
        self.study.find(
            "watch" if is_deep else "note",
            "drawdown",
            "drawdown" if is_deep else None,
            name=self.name,
            fall=self.fall,
            peak=self.close.fact("value", worst.peak, time=worst.peak_time),
            trough=self.close.fact("value", worst.trough, time=worst.trough_time),
            peak_time=moment(worst.peak_time),
            trough_time=moment(worst.trough_time),
            since=Message("report.recovered", time=moment(worst.recovered))
            if worst.recovered
            else Message("report.unrecovered"),
        )

    def draw(self) -> None:
        job, bars, times = self.study.job, self.bars, self.bars.times.tolist()
        length, shown = self.length, bars
        if len(times) > MOST_CANDLES:
            length = self._length(MOST_CANDLES)
            shown = finance.bars(job, self.instrument, length, self.span)
        closes = Trace(heads("close"), "line", times, _numbers(bars.close))
        averages = [
            Trace(Message("report.average", count=count), "line", times, _numbers(values))
            for count, values in self.averages.items()
            if not np.isnan(values).all()
        ]
        is_flat = np.array_equal(shown.high, shown.low)  # one price a bar makes no candle
        charts = {
            "closes" if is_flat else "candles": [closes if is_flat else _candles(shown), *averages]
        }
        lower, upper = map(_numbers, self.bands)
        if upper[-1] is not None:
            band = Trace(Message("report.band"), "band", times, upper, low=lower)
            charts["bollinger"] = [band, closes]
        if self.has_volume:
            charts["volume"] = [
                Trace(heads("volume"), "bars", shown.times.tolist(), _numbers(shown.volume))
            ]
        if self.is_positive:
            falls = _numbers(finance.below_peak(bars.close))
            charts["drawdown"] = [Trace(heads("drawdown"), "line", times, falls)]
        for key, traces in charts.items():
            unit = {"volume": None, "drawdown": "%"}.get(key, job.unit(self.close.series))
            nouns = {"noun": groups.noun(length), "bar": groups.noun(self.length)}
            title = Message(f"report.chart.{key}", name=self.name, **nouns)
            self.study.report.charts.append(Chart(title, traces, y_title=unit))


def _candles(bars: Bars) -> Trace:
    open_, high, low, close = map(_numbers, (bars.open, bars.high, bars.low, bars.close))
    return Trace(None, "candles", bars.times.tolist(), close, low=low, high=high, open=open_)
