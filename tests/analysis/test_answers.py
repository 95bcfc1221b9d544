"""What answers say, warn of and set aside, on small tables made for each case."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tagtalk.analysis.operations import Malformed, carry_out
from tagtalk.domain.request import Condition, LabelFilter, Length, Period
from tagtalk.wording import Voice
from tests.analysis.tables import plant_of, stored

ABOVE_5 = Condition(op=">", value=5)


def frame(step="h", start="2024-01-01", zone="UTC", **columns):
    length = len(next(iter(columns.values())))
    return pd.DataFrame(
        {"time": pd.date_range(start, periods=length, freq=step, tz=zone), **columns}
    )


def moving(count):
    return np.sin(np.arange(count)) + 2


def say(plant, language="en", **request):
    return Voice(language, plant.zone).answer(plant.ask(**request)).replace("**", "")


def fleet(count, length=48):
    return pd.concat(
        [frame(x=moving(length) + n, site=f"s{n:02d}") for n in range(count)], ignore_index=True
    )


def test_a_plain_figure_is_one_short_sentence_with_its_unit_once():
    plant = plant_of(frame(**{"flow (m³)": [1, 2]}), units={"flow (m³)": "m³"})
    assert say(plant, stats=["sum"]) == "The total flow is 3 m³."
    assert say(plant, stats=["p2p"]) == "The range (peak to peak) of flow is 1 m³."


def test_days_that_pass_are_counted_as_days_and_a_missing_day_ends_a_row():
    plant = plant_of(frame("D", x=[9, 9, np.nan, 9, 9, 9, 1]))
    request = {"stats": ["max"], "by": ["day"], "having": ABOVE_5, "measures": ["longest"]}
    assert "3 days, from 2024-01-04 to 2024-01-06" in say(plant, **request)
    assert "전체 6일 중 5일" in say(plant, "ko", **request)


def test_the_total_of_a_counter_is_its_increase():
    text = say(plant_of(frame(x=1000 + 2 * np.arange(48))), stats=["sum"])
    assert "The increase in x is 94." in text and "keep rising" in text


def test_an_average_of_three_states_is_said_to_mean_nothing():
    plant = plant_of(frame(x=[0, 1, 2]))
    tag = replace(plant.table.tags[0], states=("STOP", "RUN", "TRIP"))
    plant = replace(plant, tables=(replace(plant.table, tags=(tag,)),))
    assert "no physical meaning" in say(plant, stats=["mean"])
    assert "meaning" not in say(plant, stats=["last"])


def test_candles_are_of_the_instrument_that_is_named():
    prices = {"Open": 2, "High": 4, "Low": 1, "Close": 3}
    columns = {
        f"{n}.{p}": [v * k] * 3 for n, k in (("A", 1), ("BB", 10)) for p, v in prices.items()
    }
    [chart] = plant_of(frame("D", **columns)).ask(tags=["BB.Close"], view="candles").charts
    [trace] = chart.traces
    assert [part[0] for part in (trace.open, trace.high, trace.low, trace.y)] == [20, 40, 10, 30]


def test_a_limit_in_kwh_is_on_the_energy_of_a_power():
    plant = plant_of(frame("15min", x=[4] * 96), units={"x": "kW"})
    having = Condition(op=">", value=100, unit="kWh")
    assert say(plant, stats=["sum"], by=["day"], having=having).startswith("0 of 1 day")


def test_tables_are_pooled_by_day():
    plant = plant_of(frame("D", x=[1, 5, 2]))
    plant = replace(plant, tables=(plant.table, stored(frame("D", "2024-01-02", x=[1, 9]), "west")))
    text = say(plant, tags=["x"], stats=["sum"], by=["day"], pooled=True, top=1)
    assert text.startswith(
        "2024-01-03 is the day with the highest total x (plant and west together): 11."
    )


def test_extremes_are_compared_and_a_ratio_is_given_except_of_temperatures():
    rows, stats = frame(x=[2, 7]), ["max", "min", "p2p"]
    assert "The maximum is 3.5 times the minimum." in say(plant_of(rows), stats=stats)
    assert "times" not in say(plant_of(rows, units={"x": "°C"}), stats=stats)


def test_events_are_ranked_by_their_peaks():
    plant = plant_of(frame(x=[6, 6, 6, 0, 9, 0, 7, 7]))
    result = plant.ask(op="runs", run="cond", conditions=[ABOVE_5], stats=["max"], top=2)
    assert [fact.value for fact in result.facts if fact.statistic == "max"] == [9, 7]


def test_a_label_values_share_is_of_all_the_samples():
    plant = plant_of(frame(x=[1, 2, 3, 4], mode=list("aaab")))
    text = say(plant, stats=["share"], labels=[LabelFilter(column="mode", values=["a", "b"])])
    assert "- a: 75%\n- b: 25%" in text


def test_a_condition_on_several_stations_at_once_is_asked_about():
    plant = plant_of(frame(y=[1, 2]))
    plant = replace(plant, tables=(plant.table, stored(fleet(2), "fleet")))
    job = plant.job(tags=["y"], stats=["mean"], conditions=[Condition(tag="x", op=">", value=2)])
    assert carry_out(job).outcome == "clarify"


def test_the_hour_that_a_wall_clock_log_lacks_is_no_gap():
    rows = frame("15min", "2023-10-28", "Europe/Berlin", x=moving(200))
    rows = rows[~rows["time"].dt.tz_localize(None).duplicated()]
    assert "Note" not in say(plant_of(rows, "Europe/Berlin"), stats=["sum"])
    assert "4 samples of x" in say(plant_of(rows, "UTC"), stats=["sum"])


def test_a_day_of_25_hours_lacks_no_daily_sample():
    plant = plant_of(frame("D", "2023-10-20", "Europe/Berlin", x=moving(20)), "Europe/Berlin")
    assert "no gaps" in say(plant, op="runs", run="gap", periods=[Period(end="2023-10-30")])


def test_nights_and_weekends_that_are_never_logged_are_no_gaps():
    rows = frame(x=moving(24 * 28))
    rows = rows[rows["time"].dt.hour.between(8, 17) & (rows["time"].dt.day_of_week < 5)]
    assert "Note" not in say(plant_of(rows), stats=["sum"])
    assert "10 samples of x" in say(plant_of(rows[rows["time"].dt.day != 10]), stats=["sum"])


def test_only_faults_within_the_days_asked_about_are_warned_of():
    rows = frame(x=np.r_[moving(130), [7] * 20, moving(18)])  # frozen over the weekend
    assert "frozen" in say(plant_of(rows), stats=["mean"])
    assert "frozen" not in say(plant_of(rows), stats=["mean"], periods=[Period(weekdays=range(5))])


def test_a_station_that_stops_early_is_pointed_out():
    plant = plant_of(fleet(20).iloc[:-30])
    assert "x (s19) the most" in say(plant, stats=["sum"])
    assert "run to 2024-01-02 23:00: x (s19)." in say(plant, stats=["last"])


def test_many_stations_are_drawn_as_a_band():
    [chart] = plant_of(fleet(20)).ask(view="line").charts
    band, mean = chart.traces
    assert np.allclose([band.low, mean.y, band.y], [moving(48) + n for n in (0, 9.5, 19)])


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ({"stats": ["mean"], "lasting": Length(count=1, unit="hour")}, "the least duration"),
        ({"stats": ["mean"], "top": 3}, "the ranking"),
        ({"stats": ["mean"], "by": ["label"]}, "the grouping"),
        ({"stats": ["mean"], "view": "spectrogram"}, "the kind of chart"),
        ({"stats": ["median"], "pooled": True}, "the request to combine"),
        ({"op": "corr", "by": ["weekday"]}, "the grouping"),
        ({"op": "runs", "run": "gap", "conditions": [ABOVE_5]}, "the conditions"),
        ({"op": "describe", "stats": ["mean"]}, "the statistic"),
    ],
)
def test_what_is_not_used_is_said(request_, said):
    plant = plant_of(frame(x=moving(9), y=moving(9) ** 2))
    tags = ["x", "y"] if "pooled" in request_ else ["x"]
    assert f"does not use {said}" in say(plant, tags=tags, **request_)


@pytest.mark.parametrize(
    "request_",
    [
        {"periods": [Period(start="2024-01-02", end="2024-01-01")]},
        {"periods": [Period(end="9999-12-31")]},
        {"periods": [Period(when=Condition(op="between", value=1))]},
        {"every": Length(count=1.5, unit="month")},
        {"by": ["day"], "having": Condition(tag="y", op=">", value=1)},
    ],
)
def test_a_request_that_contradicts_itself_is_refused(request_):
    with pytest.raises(Malformed):
        plant_of(frame(x=[1, 2])).ask(stats=["mean"], **request_)


@pytest.mark.parametrize(
    "request_", [{"stats": ["last"]}, {"stats": ["mean"], "by": ["tag"], "top": 3}, {"top": 3}]
)
def test_thousands_of_tags_take_only_a_few_queries(request_):
    plant = plant_of(frame(x=[1, 2]), long=True)
    names = [f"t{n}" for n in range(2000)]
    rows = pd.read_parquet(plant.table.files[0]).drop(columns="name")
    rows = pd.DataFrame({"name": names}).merge(rows, how="cross")
    rows.assign(value=np.arange(len(rows), dtype=float)).to_parquet(plant.table.files[0])
    tags = tuple(replace(plant.table.tags[0], name=name) for name in names)
    job = replace(plant, tables=(replace(plant.table, tags=tags),)).job(**request_)
    assert len(Voice("en", plant.zone).answer(carry_out(job))) < 1500
    assert len(job.reader.queries) < 15


@pytest.mark.parametrize("step", ["MS", "QS", "YS"])
def test_series_that_follow_the_calendar_are_correlated_sample_by_sample(step):
    a, b = moving(90), np.cos(np.arange(90) / 2) + moving(90)
    both = pd.concat([frame(step, x=a, site="a"), frame(step, x=b, site="b")], ignore_index=True)
    sites = LabelFilter(column="site", values=("a", "b"))
    fact = plant_of(both).ask(op="corr", tags=["x"], labels=[sites]).facts[0]
    assert (fact.rows, fact.value) == (90, pytest.approx(np.corrcoef(a, b)[0, 1]))


def test_tags_that_are_logged_together_are_correlated_as_in_a_wide_table():
    rows = frame("min", x=moving(90), y=np.cos(np.arange(90) / 2) + moving(90))
    rows.loc[1::3, "time"] -= pd.Timedelta(seconds=1)  # so two samples share a minute
    rows.loc[7, "y"] = np.nan
    result = plant_of(rows, long=True).ask(op="corr", tags=["x", "y"])
    fact = result.facts[0]
    assert (fact.rows, fact.value) == (89, pytest.approx(rows["x"].corr(rows["y"])))
    assert not result.assumptions


def test_tags_in_different_units_are_not_pooled_behind_a_count():
    plant = plant_of(frame(x=moving(9), y=moving(9)), units={"x": "bar", "y": "kPa"})
    assert "the request to combine" in say(plant, stats=["count", "mean"], pooled=True)


def test_empty_cells_are_told_from_missing_rows():
    values = moving(48)
    values[[5, 20]] = np.nan
    plant = plant_of(frame(x=values, y=moving(48)).drop(index=[30, 31, 32]))
    answer = say(plant, op="runs", run="gap", tags=["x"])
    assert "5 missing samples" in answer
    assert "Empty cells: 2." in answer


def test_one_sample_is_said_in_the_singular():
    plant = plant_of(frame(x=moving(48)).drop(index=[30]))
    assert "1 missing sample, or" in say(plant, op="runs", run="gap", tags=["x"])


def test_where_one_series_of_several_has_a_gap_its_dates_are_given():
    answer = say(plant_of(fleet(3).drop(index=[58, 59])), op="runs", run="gap", tags=["x"])
    assert "2024-01-01 09:00 and 2024-01-01 12:00" in answer


def test_gaps_that_tags_share_are_not_added_up():
    asked = {"op": "runs", "run": "gap", "tags": ["x", "y"]}
    rows = frame(x=moving(100), y=moving(100))
    assert "In all" not in say(plant_of(rows.drop(range(20, 60))), **asked)
    rows.loc[10:12, "x"] = rows.loc[50:51, "y"] = np.nan
    assert "In all: 5." in say(plant_of(rows), **asked)


def test_a_time_is_named_once_and_by_the_shorter_list():
    plant = plant_of(frame("D", x=moving(366)))
    months = [Period(start=f"2024-0{n}-01", end=f"2024-0{n + 1}-01") for n in (5, 6)]
    assert "\n- 2024-05: " in say(plant, stats=["mean"], periods=months, by=["month"])
    most = [Period(months=range(1, 12), weekdays=range(6))]
    assert "x except December except Sunday is" in say(plant, stats=["mean"], periods=most)
    assert "12월을 제외한" in say(plant, "ko", stats=["mean"], periods=most)


@pytest.mark.parametrize(("value", "is_frozen"), [(0.3, False), (6.5, True), (-9999, True)])
def test_a_machine_at_rest_has_no_frozen_sensor(value, is_frozen):
    values = moving(200) + 4
    values[50:150] = value
    assert ("frozen" in say(plant_of(frame(x=values)), stats=["mean"])) == is_frozen


HOURS = np.arange(24 * 20)
DAILY_SWING = 10 * np.sin(HOURS * np.pi / 12)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (DAILY_SWING + HOURS / 100, "trending up"),
        (DAILY_SWING - HOURS / 100, "trending down"),
        (DAILY_SWING, "no steady trend"),
        (DAILY_SWING + 1000 * (HOURS == 470), "no steady trend"),
        (np.ones(100), "no steady trend"),
        ([1.0, 2, 3], "too few samples"),
    ],
)
def test_a_trend_gets_a_verdict(values, verdict):
    assert verdict in say(plant_of(frame(x=values)), trend=True, view="line")


def test_a_trend_is_of_the_statistic_that_is_named():
    widening = DAILY_SWING * HOURS + 5000
    plant = plant_of(frame(x=widening))
    early, late = widening.reshape(2, 10, 24).min(axis=2).mean(axis=1)
    result = plant.ask(trend=True, stats=["min"])
    assert result.lines[0].key == "tendency.falling"
    assert [fact.value for fact in result.facts[:2]] == pytest.approx([early, late])
    assert "does not use the question of a trend" in say(plant, trend=True, stats=["kurtosis"])


def test_a_state_is_told_as_a_state_and_not_as_an_average():
    plant = plant_of(frame(x=[5.0, 6, 7, 8], on=[0.0, 1, 1, 1], burner=["OFF", "ON", "ON", "ON"]))
    assert "on was 1 in 75% of" in say(plant, tags=["on"], stats=["mean", "min", "max"])
    asked = {"tags": ["x"], "stats": ["mean"], "by_label": "burner"}
    then = Period(start="2024-01-01 01:00", end="2024-01-01 01:01")
    assert say(plant, **asked, periods=[then]) == "burner was ON at 2024-01-01 01:00, when x was 6."
    later = say(plant, **asked, periods=[Period(start="2024-01-01 01:00")])
    assert later.startswith("burner was ON in every sample of x")
    assert "every sample" not in say(plant, **asked)
