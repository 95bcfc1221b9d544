"""Excursions, gaps, frozen values and duplicates are what pandas finds, however the scan is cut."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tagtalk.domain.request import Condition, LabelFilter, Length
from tagtalk.sources import parquet
from tests.analysis import by_pandas
from tests.analysis.tables import SITES, comparisons, filters, periods, plant_of, plants
from tests.analysis.test_statistics import close, column, facts

BATCHES = st.sampled_from([7, 50, 500_000])


def ask(plant, batch, labels=(), **request):
    """Of the first site."""
    site = (
        [LabelFilter(column=plant.names["site"], values=SITES[:1])]
        if plant.names and plant.has_sites
        else []
    )
    with patch.object(parquet, "BATCH_ROWS", batch):
        return plant.ask(op="runs", time_unit="second", labels=[*labels, *site], **request)


def first_site(plant, period):
    rows = plant.frame[plant.frame["site"] == SITES[0]].dropna(subset="x")
    rows = rows[by_pandas.in_dates(rows["time"], period)]
    return rows, by_pandas.in_period(rows["time"], period, plant.zone)


@settings(max_examples=35)
@given(
    plants, st.data(), BATCHES, st.sampled_from(["cond", "flat", "dup"]), st.sampled_from([0, 0, 2])
)
def test_stretches_and_their_measures(plant, data, batch, kind, hours):
    request = data.draw(filters(plant))
    request["conditions"] += [data.draw(comparisons())] * (kind == "cond")
    rows, in_period = first_site(plant, request["periods"][0])
    assume(in_period.any())
    keep = in_period & by_pandas.holds(plant, rows, **request)
    step = plant.table.tags[0].step / 1e9
    found = by_pandas.runs(rows, keep, {"cond": None, "flat": "x", "dup": "time"}[kind])
    found = [part for part in found if kind == "cond" or len(part) > 1]
    found = [part for part in found if part["time"].nunique() * step > hours * 3600]
    lasting = Length(count=hours, unit="hour") if hours else None
    measures = ["longest", "shortest", "first", "last", "average"]
    result = ask(
        plant, batch, run=kind, measures=measures, stats=["max"], lasting=lasting, **request
    )
    assert facts(result, f"{kind} count") == [len(found)]
    if not found:
        return
    durations = [part["time"].nunique() * step for part in found]
    listed = result.tables[0].rows
    assert [row[1].instant for row in listed] == [part["time"].min().value for part in found]
    assert [row[3].length / 1e9 for row in listed] == durations
    assert [row[4:] for row in listed] == [[len(part), part["x"].max()] for part in found]
    assert facts(result, f"{kind} average") == close([np.mean(durations)])
    assert set(facts(result, f"{kind} event")) >= {
        max(durations),
        min(durations),
        durations[0],
        durations[-1],
    }
    if kind == "cond":
        assert facts(result, "max")[0] == max(part["x"].max() for part in found)
        assert facts(result, "cond duration") == close([sum(durations)])
        assert facts(result, "cond share") == close([100 * sum(map(len, found)) / in_period.sum()])


@settings(max_examples=15)
@given(plants, st.data(), BATCHES, st.sampled_from(["day", "clockhour", "weekday", "hour"]))
def test_excursions_by_time_group(plant, data, batch, by):
    period, test = data.draw(periods(plant)), data.draw(comparisons())
    rows, in_period = first_site(plant, period)
    keep = in_period & by_pandas.passes(rows["x"], test)
    assume(keep.any())
    keys = by_pandas.group(rows["time"], by, plant.zone)[in_period]
    request = {
        "run": "cond",
        "tags": [plant.names["x"]],
        "conditions": [test],
        "periods": [period],
        "by": [by],
    }
    starts = keep & ~keep.shift(fill_value=False)
    for measure, name, each in (("samples", "samples", keep), ("count", "events", starts)):
        result = ask(plant, batch, measures=[measure], **request)
        assert column(result, name) == close(each[in_period].groupby(keys).sum())


@settings(max_examples=15)
@given(plants, st.data(), BATCHES)
def test_gaps_honour_weekdays_and_clock_times(plant, data, batch):
    period = data.draw(periods(plant))
    rows, _ = first_site(plant, period)
    assume(len(rows))
    times = plant.frame["time"]
    missing = by_pandas.missing(rows, plant.table.tags[0].step, times.min(), times.max())
    missing = missing[by_pandas.in_period(missing, period, plant.zone)]
    assume(len(missing))
    request = {"run": "gap", "tags": [plant.names["x"]], "periods": [period]}
    result = ask(plant, batch, **request)
    assert facts(result, "gap samples") == [len(missing)]
    assert facts(result, "gap count") == [len(set(rows["time"].searchsorted(missing)))]
    daily = column(ask(plant, batch, by=["day"], **request), "samples")
    assert daily[daily > 0] == close(
        missing.groupby(by_pandas.group(missing, "day", plant.zone)).size()
    )


@settings(max_examples=12)
@given(st.integers(0, 3), st.data(), BATCHES)
def test_a_value_logged_on_change_holds_until_the_next(seed, data, batch):
    random = np.random.default_rng(seed)
    minutes = np.cumsum(random.geometric(1 / 120, 120))
    times = pd.Timestamp("2023-10-25", tz="UTC") + pd.to_timedelta(minutes, "min")
    frame = pd.DataFrame({"time": times, "x": random.integers(0, 20, len(times))})
    plant = plant_of(frame, "Europe/Berlin")
    period = data.draw(periods(plant))
    held = frame.set_index("time")["x"].resample("min").ffill().iloc[:-1].reset_index()
    inside = by_pandas.in_period(held["time"], period, plant.zone)
    keep = inside & (held["x"] > 9)
    assume(keep.any())
    result = ask(
        plant, batch, run="cond", conditions=[Condition(op=">", value=9)], periods=[period]
    )
    assert facts(result, "cond duration") == [pytest.approx(60 * keep.sum())]
    assert facts(result, "cond share") == [pytest.approx(100 * keep.sum() / inside.sum())]
