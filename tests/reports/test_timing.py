"""Due times and their periods, over clock changes and short months."""

# ruff: noqa: E501
from datetime import date, datetime, time
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analyst.errands.schedules import timing
from tagtalk.domain.schedule import Cadence
from tagtalk.domain.times import to_datetime, to_instant

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("cadence", "after", "expected"),
    [
        ({"every": "day", "at": "02:30"}, "2024-03-30", "03-30 02:30+01, 03-31 03:30+02, 04-01 02:30+02"),
        ({"every": "day", "at": "02:30"}, "2024-10-26", "10-26 02:30+02, 10-27 02:30+02, 10-28 02:30+01"),
        ({"every": "hour", "at": "00:00"}, "2024-10-27 01:30", "10-27 02:00+02, 10-27 02:00+01, 10-27 03:00+01"),
        ({"every": "month", "day": 31}, "2024-01-01", "01-31 08:00+01, 02-29 08:00+01, 03-31 08:00+02"),
        ({"every": "week", "weekdays": [0, 4]}, "2024-03-25 08:00", "03-29 08:00+01, 04-01 08:00+02, 04-05 08:00+02"),
        ({"every": "week", "count": 2, "weekdays": [0]}, "2024-01-02", "01-15 08:00+01, 01-29 08:00+01, 02-12 08:00+01"),
        ({"every": "month", "weekdays": [4], "day": 31}, "2024-01-01", "01-26 08:00+01, 02-23 08:00+01, 03-29 08:00+01"),
        ({"every": "quarter"}, "2024-02-02", "04-01 08:00+02, 07-01 08:00+02, 10-01 08:00+02"),
    ],
)  # fmt: skip
def test_due_times(cadence, after, expected):
    times = timing.due_times(
        Cadence(**cadence), to_instant(datetime.fromisoformat(after), BERLIN), BERLIN
    )
    said = [f"{to_datetime(due, BERLIN):%m-%d %H:%M%z}"[:-2] for due in islice(times, 3)]
    assert ", ".join(said) == expected


@settings(max_examples=60)
@given(
    st.sampled_from(["hour", "day", "week", "month"]),
    st.sampled_from([1, 1, 2, 3]),
    st.sets(st.integers(0, 6), max_size=3),
    st.integers(1, 31),
    st.sampled_from([time(0), time(2, 30), time(8), time(23, 45)]),
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Seoul"]),
    st.sampled_from([date(2024, 3, 30), date(2024, 4, 6), date(2024, 9, 7), date(2024, 10, 26)]),
)
def test_one_period_starts_where_the_last_one_ended(every, count, weekdays, day, at, name, since):
    zone, days = ZoneInfo(name), tuple(weekdays) if every != "day" else ()
    cadence = Cadence(every=every, count=count, weekdays=days, day=day, at=at)
    after = to_instant(datetime.combine(since, time(22)), zone)
    dues = list(islice(timing.due_times(cadence, after, zone), 7))
    assert [timing.next_due(cadence, due, zone) for due in dues[:-1]] == dues[1:]
    periods = [timing.period_at(cadence, None, due, zone) for due in dues]
    ends = [(to_instant(one.start, zone), to_instant(one.end, zone)) for one in periods]
    assert all(start < end <= due for (start, end), due in zip(ends, dues, strict=True))
    assert all(earlier[1] == later[0] for earlier, later in pairwise(ends))
