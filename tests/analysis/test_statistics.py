"""Requests for statistics give what pandas gives, on generated tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tagtalk.domain.request import Condition, Length, Period
from tests.analysis import by_pandas
from tests.analysis.tables import comparisons, filters, periods, plants

GROUPS = st.sampled_from(
    ["hour", "day", "week", "month", "quarter", "year", "clockhour", "weekday", "monthofyear"]
)
few = settings(max_examples=10)


def facts(result, statistic):
    return [fact.value for fact in result.facts if fact.statistic == statistic]


def column(result, name):
    table = result.tables[0]
    return np.array([row[table.columns.index(name)] for row in table.rows], float)


def close(expected):
    return pytest.approx(np.asarray(expected, float), rel=1e-9, abs=1e-9, nan_ok=True)


def grouped(plant, rows, by):
    return rows.groupby(by_pandas.group(rows["time"], by, plant.zone))


@settings(max_examples=20)
@given(plants, st.data(), st.sampled_from([None, "°F"]))
def test_every_statistic_under_every_filter(plant, data, unit):
    request = data.draw(filters(plant))
    rows = by_pandas.samples(plant, **request)
    named = [name for name in by_pandas.STATISTICS if name != "p95"]
    result = plant.ask(stats=named, percentiles=[95], unit=unit, **request)
    assert result.outcome == ("answered" if len(rows) else "no_data")
    values = rows["x"] * 1.8 + 32 if unit else rows["x"]
    for name, compute in by_pandas.STATISTICS.items() if len(rows) else ():
        expected = compute(values)
        assert facts(result, name) == close([] if np.isnan(expected) else [expected]), name
    for fact in result.facts:
        if fact.statistic in ("min", "max"):
            extreme = rows[rows["x"] == rows["x"].agg(fact.statistic)]
            assert fact.time == extreme["time"].min().value


@settings(max_examples=40)
@given(plants, st.data(), GROUPS, st.sampled_from([None, "site", "shift"]))
def test_groups_by_time_and_label(plant, data, by, label):
    assume(plant.has_sites or label != "site")
    request = data.draw(filters(plant))
    rows = by_pandas.samples(plant, **request).dropna(subset=label or "x")
    assume(len(rows))
    result = plant.ask(stats=["mean", "max"], by=[by], by_label=plant.names.get(label), **request)
    keys = [*([rows[label]] if label else []), by_pandas.group(rows["time"], by, plant.zone)]
    expected = rows.groupby(keys)["x"].agg(["mean", "max", "size"])
    for ours, theirs in (("mean", "mean"), ("max", "max"), ("samples", "size")):
        assert column(result, ours) == close(expected[theirs])


@few
@given(plants, st.sampled_from([(6, "hour"), (2, "day"), (1.5, "day")]))
def test_buckets_of_any_length_follow_the_wall_clock(plant, length):
    rows = plant.frame
    wall = rows["time"].dt.tz_convert(plant.zone).dt.tz_localize(None)
    keys = (wall - wall.min().normalize()) // pd.Timedelta(*length)
    every = Length(count=length[0], unit=length[1])
    result = plant.ask(tags=[plant.names["y"]], stats=["mean"], every=every)
    assert column(result, "mean") == close(rows.groupby(keys)["y"].mean())


@few
@given(plants, st.data())
def test_first_last_and_change_are_of_each_series(plant, data):
    period = data.draw(periods(plant))
    rows = plant.frame[by_pandas.in_period(plant.frame["time"], period, plant.zone)]
    ends = rows.groupby("site")["time"].transform
    assume(
        len(rows)
        and not rows[(rows["time"] == ends("min")) | (rows["time"] == ends("max"))]
        .duplicated(["site", "time"])
        .any()
    )
    result = plant.ask(tags=[plant.names["y"]], periods=[period], stats=["first", "last", "change"])
    each = rows.groupby("site")["y"]
    assert facts(result, "first") == close(each.first())
    assert facts(result, "last") == close(each.last())
    assert facts(result, "change") == close(each.last() - each.first())


@few
@given(plants, st.data(), comparisons(), st.sampled_from([["share"], ["share", "mean"]]))
def test_a_share_is_of_the_samples_that_the_other_filters_leave(plant, data, test, stats):
    request = data.draw(filters(plant))
    request["conditions"] = [c for c in request["conditions"] if c.tag == plant.names["flag"]]
    passing = by_pandas.passes(by_pandas.samples(plant, **request)["x"], test)
    assume(passing.any())
    request["conditions"].append(test)
    assert facts(plant.ask(stats=stats, **request), "share") == close([100 * passing.mean()])


@few
@given(plants, st.data(), GROUPS, comparisons(), st.sampled_from(["mean", "median", "sum", "std"]))
def test_ranking_having_and_across(plant, data, by, test, across):
    request = data.draw(filters(plant))
    means = grouped(plant, by_pandas.samples(plant, **request), by)["x"].mean()
    assume(len(means) > 1)
    request |= {"stats": ["mean"], "by": [by]}
    ranked = plant.ask(top=3, bottom=2, **request)
    assert column(ranked, "mean") == close([*means.nlargest(3), *means.nsmallest(2)])
    assert facts(plant.ask(having=test, **request), "groups") == [
        by_pandas.passes(means.round(9), test).sum()
    ]
    assert facts(plant.ask(across=across, **request), f"{across} of mean") == close(
        [means.agg(across)]
    )


@few
@given(plants, comparisons())
def test_sites_ranked_by_their_days_that_pass_and_by_the_most_in_a_row(plant, test):
    assume(plant.has_sites)
    counts, streaks = [], []
    for _, rows in plant.frame.groupby("site"):
        highs = grouped(plant, rows, "day")["x"].max()
        highs = highs.reindex(pd.period_range(highs.index.min(), highs.index.max()))
        passing = by_pandas.passes(highs, test)
        counts.append(passing.sum())
        streaks.append(passing.groupby((~passing).cumsum()).sum().max())
    request = {
        "tags": [plant.names["x"]],
        "stats": ["max"],
        "by": ["label", "day"],
        "having": test,
        "top": 3,
    }
    assert column(plant.ask(**request), "count") == close(sorted(counts, reverse=True))
    assert column(plant.ask(measures=["longest"], **request), "count") == close(
        sorted(streaks, reverse=True)
    )


@few
@given(plants, st.data())
def test_two_periods_are_compared(plant, data):
    both = data.draw(st.lists(periods(plant), min_size=2, max_size=2, unique=True))
    a, b = (by_pandas.samples(plant, [period])["x"].sum() for period in both)
    assume(a and b and a != b)
    result = plant.ask(tags=[plant.names["x"]], stats=["sum"], periods=both)
    assert facts(result, "difference") == close([abs(b - a)])
    assert facts(result, "percent change") == close([100 * abs(b - a) / a, 100 * abs(b - a) / b])


@few
@given(plants)
def test_groups_by_a_state(plant):
    result = plant.ask(
        tags=[plant.names["x"]], stats=["mean", "share"], by_label=plant.names["flag"]
    )
    rows = plant.frame.dropna(subset="x")
    assert column(result, "mean") == close(rows.groupby("flag")["x"].mean())
    assert column(result, "share") == close(100 * rows.groupby("flag").size() / len(rows))


@few
@given(plants, st.sampled_from(["day", "weekday"]))
def test_tags_are_pooled_in_each_group(plant, by):
    rows = plant.frame.melt("time", ["y", "flag"])
    names = ["mean", "max", "std", "rms"]
    tags = [plant.names["y"], plant.names["flag"]]
    result = plant.ask(tags=tags, stats=names, by=[by], pooled=True, stored_unit="kW")
    for name in names:
        assert column(result, name) == close(
            grouped(plant, rows, by)["value"].agg(by_pandas.STATISTICS[name])
        )


@few
@given(plants, st.data())
def test_correlation(plant, data):
    period = data.draw(periods(plant))
    rows = plant.frame[by_pandas.in_period(plant.frame["time"], period, plant.zone)]
    by = ["day"] if plant.table.is_long else data.draw(st.sampled_from([[], ["day"]]))
    pairs = (grouped(plant, rows, "day")[["x", "y"]].mean() if by else rows[["x", "y"]]).dropna()
    assume(len(pairs) >= 3 and pairs.nunique().min() > 1)
    result = plant.ask(
        op="corr", tags=[plant.names["x"], plant.names["y"]], periods=[period], by=by
    )
    assert facts(result, f"correlation with {plant.names['y']}") == close(
        [pairs["x"].corr(pairs["y"])]
    )


@few
@given(plants)
def test_units_of_limits_and_of_totals_over_time(plant):
    x, y, rows = plant.names["x"], plant.names["y"], plant.frame
    above = Condition(op=">", value=50, unit="°F")  # exactly 10 °C
    assert facts(plant.ask(tags=[x], stats=["count"], conditions=[above]), "count") == [
        (rows["x"] > 10).sum()
    ]
    hours = plant.table.tags_by_name[y].step / 3.6e12
    result = plant.ask(tags=[y], stats=["sum"], unit="MWh", periods=[Period()])
    assert facts(result, "integral") == close([rows["y"].sum() * hours / 1000])
