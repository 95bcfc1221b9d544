"""No valid request crashes, and whatever it gives can be said and drawn in both languages."""

from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analysis import operations
from tagtalk.domain import request as kinds
from tagtalk.domain.request import Condition, LabelFilter, Length
from tagtalk.domain.result import CannotAnswer
from tagtalk.render import charts
from tagtalk.wording import Voice
from tests.analysis.tables import SHIFTS, SITES, comparisons, periods, plants


def one_of(kind):
    return st.sampled_from(get_args(kind))


def some(element, most=2):
    return st.lists(element, min_size=1, max_size=most)


@st.composite
def requests(draw, plant):
    names = plant.names
    tags = st.sampled_from([names["x"], names["y"], names["flag"]])
    tests = (
        comparisons() | tags.flatmap(comparisons) | st.just(Condition(op=">", value=50, unit="°F"))
    )
    lengths = st.builds(
        Length,
        count=st.sampled_from([0.5, 1, 7]),
        unit=st.sampled_from(["hour", "day", "week", "month", "year"]),
    )
    values = {names["shift"]: SHIFTS} | ({names["site"]: SITES} if plant.has_sites else {})
    labels = st.sampled_from(sorted(values)).flatmap(
        lambda name: st.builds(
            LabelFilter,
            column=st.just(name),
            values=some(st.sampled_from(values[name])),
            exclude=st.booleans(),
        )
    )
    gated = st.builds(
        lambda period, when: period.model_copy(update={"when": when}),
        periods(plant),
        st.none() | tests,
    )
    fields = {
        "tags": some(tags),
        "labels": some(labels),
        "periods": some(gated),
        "conditions": some(tests),
        "stats": some(one_of(kinds.Statistic), 3),
        "percentiles": some(st.sampled_from([0, 99.9])),
        "measures": some(one_of(kinds.Measure)),
        "lasting": lengths,
        "by": some(one_of(kinds.Group)),
        "by_label": st.sampled_from([*values, names["flag"]]),
        "every": lengths,
        "pooled": st.just(True),
        "having": comparisons(),
        "across": st.sampled_from(["mean", "median", "sum", "std"]),
        "top": st.sampled_from([1, 3, 1000]),
        "bottom": st.sampled_from([1, 2]),
        "unit": st.sampled_from(["°F", "MWh"]),
        "time_unit": one_of(kinds.TimeUnit),
        "view": one_of(kinds.View),
        "limit_lines": st.just([9.5]),
        "horizon": lengths,
    }
    rarely = (
        "unit",
        "horizon",
        "having",
        "across",
        "percentiles",
        "every",
        "lasting",
        "limit_lines",
    )
    random = draw(st.randoms(use_true_random=True))
    request = {
        name: draw(kind)
        for name, kind in fields.items()
        if random.random() < (0.15 if name in rarely else 0.4)
    }
    request["op"] = random.choice(["stat"] * 4 + ["runs"] * 3 + ["corr", "describe"])
    if request["op"] == "runs":
        request["run"] = random.choice(get_args(kinds.RunKind))
    return request


@settings(max_examples=100)
@given(plants, st.data(), st.booleans())
def test_any_request_is_answered_or_refused_in_words(plant, data, illustrate):
    job = plant.job(illustrate, **data.draw(requests(plant)))
    try:
        operations.check(job)
        result = operations.carry_out(job)
    except operations.Malformed:
        return
    except CannotAnswer as reason:
        result = reason.result
    for voice in (Voice("en", plant.zone), Voice("ko", plant.zone)):
        assert voice.answer(result)
        assert all(map(voice.plain, result.assumptions))
        for table in result.tables:
            assert {len(row) for row in table.rows} <= {len(table.columns)}
            voice.plain(table.rows[:3])
        for chart in result.charts:
            assert charts.figure(chart, voice)["data"]
