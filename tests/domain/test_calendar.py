"""Buckets and recurring windows, across clock changes."""

from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from tagtalk.domain import calendar
from tagtalk.domain.request import Length, Period
from tagtalk.domain.times import DAY, Span
from tests.analysis import by_pandas
from tests.analysis.tables import CLOCKS


@pytest.fixture(params=CLOCKS, ids=" ".join)
def days(request):
    zone, day = request.param
    start = pd.Timestamp(day, tz="UTC").value
    return Span(start, start + 5 * DAY), ZoneInfo(zone)


@pytest.mark.parametrize(
    "length", [(7, "minute"), (1, "hour"), (6, "hour"), (1, "day"), (1, "week"), (0.5, "year")]
)
def test_buckets_cover_the_span_and_each_ends_where_the_next_starts(days, length):
    span, zone = days
    buckets = calendar.Buckets(Length(count=length[0], unit=length[1]), span, zone)
    edges = buckets.edges()
    assert edges[0] <= span.start < edges[1] and edges[-2] < span.end <= edges[-1]
    assert all(start < end == buckets.end_of(start) for start, end in pairwise(edges))


@pytest.mark.parametrize(
    "period",
    [
        Period(weekdays=[6]),
        Period(clock_from="22:00", clock_to="02:30"),
        Period(months=[1, 4, 10], clock_from="01:45"),
    ],
)
def test_windows_hold_just_the_times_of_the_period(days, period):
    span, zone = days
    instants = np.arange(span.start, span.end, 5 * 60 * 10**9)
    edges = [
        end for window in calendar.windows(span, period, zone) for end in (window.start, window.end)
    ]
    expected = by_pandas.in_period(pd.Series(pd.to_datetime(instants, utc=True)), period, zone)
    assert list(np.searchsorted(edges, instants, "right") % 2 == 1) == list(expected)
