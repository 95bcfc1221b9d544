"""Every price figure, against pandas."""

import numpy as np
import pandas as pd
import pytest

from tagtalk.analysis import finance
from tests.reports import samples
from tests.reports.samples import Read

QUOTES = samples.quotes()


def expected(whole, since):
    close, part = whole.set_index("time").Close, whole[whole.time >= since]
    middle, spread = close.rolling(20).mean().iloc[-1], close.rolling(20).std(ddof=0).iloc[-1]
    return {
        "first": part.Open.iloc[0],
        "max": part.High.max(),
        "min": part.Low.min(),
        "last": part.Close.iloc[-1],
        "sum": part.Volume.sum(),
        "percent change": 100 * (part.Close.iloc[-1] / part.Open.iloc[0] - 1),
        "maximum drawdown": 100 * (1 - part.Close / part.Close.cummax()).max(),
        "volatility": 100 * part.Close.pct_change().std(),
        "lower Bollinger band": middle - 2 * spread,
        "upper Bollinger band": middle + 2 * spread,
        **{f"moving average of {n}": close.rolling(n).mean().iloc[-1] for n in (5, 20, 60)},
    }


def check(report, figures, **fields):
    for statistic, value in figures.items():
        assert pytest.approx(value) in report.values(statistic, **fields), statistic


@pytest.mark.parametrize(
    ("question", "since"),
    [("write a report", "2023-01-01"), ("report on the close for November 2024", "2024-11-01")],
)
def test_wide_quotes(ask_about, question, since):
    report = Read(ask_about(QUOTES, question))
    assert "Finance report" in report.text("header")
    check(report, expected(QUOTES, since))


def test_symbols_in_a_column_or_in_the_names(ask_about):
    other = samples.quotes(seed=1)
    both = pd.concat([QUOTES.assign(symbol="ACME"), other.assign(symbol="BOLT")])
    check(Read(ask_about(both, "write a report")), expected(other, "2023"), labels=["BOLT"])
    long = both.melt(["time", "symbol"])
    long = long.assign(name=long.symbol + "." + long.variable)[["time", "name", "value"]]
    report = Read(ask_about(long, "write a report"))
    check(report, expected(other, "2023"))
    assert {row["Instrument"] for row in report.table("Over the period")} == {"ACME", "BOLT"}


def test_ticks_make_true_candles_and_a_drawdown_inside_one_counts(ask_about, monkeypatch):
    times = pd.date_range("2024-01-01", periods=20_000, freq="min", tz="UTC")
    price = pd.Series(100 + np.random.default_rng(2).normal(0, 0.05, 20_000).cumsum(), times)
    price.iloc[9_990] = 40
    made, bars = [], finance.bars
    monkeypatch.setattr(finance, "bars", lambda *given: made.append(bars(*given)) or made[-1])
    report = Read(ask_about(pd.DataFrame({"time": times, "price": price.values}), "finance report"))
    hourly = price.resample("h").ohlc()
    for part in finance.PRICES:
        assert list(getattr(made[0], part)) == pytest.approx(list(hourly[part]))
    check(report, {"maximum drawdown": 100 * (1 - price / price.cummax()).max()})


def test_a_drawdown_is_followed_across_batches():
    values = np.array([5, 9, 7, 8, 3, 4, 9.5, 8.0])

    class Batches:
        def samples(self, series):
            return ((np.arange(at, at + 2), values[at : at + 2]) for at in range(0, 8, 2))

    worst = finance.deepest_drawdown(Batches(), None)
    assert (worst.peak, worst.peak_time, worst.trough_time, worst.recovered) == (9, 1, 4, 6)
