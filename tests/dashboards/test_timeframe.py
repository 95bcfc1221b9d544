from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagtalk.domain.errors import UsageError
from tagtalk.domain.timeframe import Timeframe
from tagtalk.domain.times import Span, to_instant

BERLIN = ZoneInfo("Europe/Berlin")  # its clocks went forward on 2024-03-31


def at(text):
    return to_instant(datetime.fromisoformat(text), BERLIN)


def span(text):
    return Span(*map(at, text.split("/"))) if text else None


NOW, LIVE = at("2024-04-01 12:00"), span("2024-01-01/2024-04-01 11:59")


@pytest.mark.parametrize(
    ("text", "shown", "before"),
    [
        ("all", "2024-01-01/2024-04-01 11:59", None),
        ("last 2 days", "2024-03-30 12:00/2024-04-01 12:00", "2024-03-28 12:00/2024-03-30 12:00"),
        ("last 36 hours", "2024-03-30 23:00/2024-04-01 12:00", "2024-03-29 11:00/2024-03-30 23:00"),
        ("today", "2024-04-01/2024-04-01 12:00", "2024-03-31/2024-03-31 12:00"),
        ("yesterday", "2024-03-31/2024-04-01", "2024-03-30/2024-03-31"),
        ("last month", "2024-03-01/2024-04-01", "2024-02-01/2024-03-01"),
        ("2024-03-01/2024-04-01", "2024-03-01/2024-04-01", "2024-02-01/2024-03-01"),
        ("2024-03-31/2024-04-01", "2024-03-31/2024-04-01", "2024-03-30/2024-03-31"),
        ("2024-03-05/", "2024-03-05/2024-04-01 11:59", None),
    ],
)
def test_where_a_period_and_the_one_before_it_lie(text, shown, before):
    window = Timeframe.parse(text).at(NOW, LIVE, BERLIN)
    assert (window.span, window.previous, window.is_slid) == (span(shown), span(before), False)


def test_on_data_that_has_stopped_only_a_rolling_period_moves_back():
    stale = span("2023-05-01/2023-06-10")
    rolling = Timeframe.parse("last 7 days").at(NOW, stale, BERLIN)
    assert (rolling.span, rolling.is_slid) == (span("2023-06-03/2023-06-10"), True)
    assert Timeframe.parse("yesterday").at(NOW, stale, BERLIN).span == span("2024-03-31/2024-04-01")


WORDS = ["last ", "this ", "7", "0", "999999", ".5", " days", " year", "week", "/", "2024-03-01"]


@given(st.lists(st.sampled_from([*WORDS, "0001-01-01", "T09:00+09:00"]) | st.text(max_size=3)))
def test_any_text_is_a_period_that_reads_back_or_is_refused_plainly(pieces):
    try:
        timeframe = Timeframe.parse("".join(pieces))
        window = timeframe.at(NOW, LIVE, BERLIN)
    except UsageError as error:
        assert "period" in str(error)
    else:
        assert Timeframe.parse(str(timeframe)) == timeframe
        assert window.span.start < window.span.end
