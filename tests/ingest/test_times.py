"""Every spelling of time gives the same instant, or a message."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagtalk.domain.times import to_instant
from tagtalk.ingest.cells.stamps import read_written
from tagtalk.ingest.cells.zones import to_utc


def instant(text, order="dmy", zone=UTC):
    stamps = read_written(pa.array([text, "x"]), order, zone)
    return np.datetime64(int(stamps.times[0]), "ns") if stamps.valid[0] else None


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-14 15:09:00", "2025-03-14T15:09", "2025/3/14 15:09", "2025.03.14 15:09:00",
        "14.03.2025 15:09", "14/03/25 15:09:00", "14-03-2025 15.09.00", "14.03.2025, 15:09 Uhr",
        "14-Mar-25 15:09:00", "14-MAR-2025 03:09:00 PM", "March 14th, 2025 at 3:09 p.m.",
        "Fri Mar 14 15:09:00 2025", "Fri, 14 Mar 2025 15:09:00 GMT", "14. März 2025 15:09",
        "14 mars 2025 15h09", "14/Mar/2025:15:09:00 +0000", "14MAR2025 15:09:00",
        "2025-03-14 오후 3:09:00", "2025. 3. 14. 오후 3:09", "2025년 3월 14일 15시 9분",
        "2025년 03월 14일 (금) 오후 03시 09분 00초",
        "25년 3월 14일 15:09", "2025年3月14日 15時09分",
        "20250314150900", "202503141509", "20250314T150900Z", "20250314 150900", "20250314 15:09",
        "20250314_1509", "2025-03-14_15-09-00", "2025-03-14-15.09.00.000000", "15:09 14/03/2025",
        "2025-03-15T00:09:00+09:00", "2025-03-14 10:09:00-05", "2025-03-14 20:54:00 +0545",
        "2025-03-14 10:09-05:00", "2025-03-14 10:09:00.0-05:00", "14/03/2025 10:09:00 -05:00",
        "2025-03-15 00:09:00 KST", "2025-03-14 16:09:00 UTC+1", "2025-03-14 15:09:00 +0000 UTC",
        "2025-03-14T16:09:00+01:00[Europe/Berlin]", "2025-03-14 15:09:00,000",
        "2025-03-14 15:09:00:000", "２０２５-０３-１４ １５:０９", "14/03/2025 3:09\u202fPM",
        " 2025-03-14 15:09 ", "14/03/2025 3:09PM", "Fri Mar 14 11:09:00 EDT 2025",
    ],
)  # fmt: skip
def test_spellings(text):
    assert instant(text) == np.datetime64("2025-03-14T15:09")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025-03-14 12:30 AM", "2025-03-14T00:30"),
        ("2025-03-14 오전 12:30", "2025-03-14T00:30"),
        ("2025-03-14 오후 12:30", "2025-03-14T12:30"),
        ("2025-03-14 3 PM", "2025-03-14T15:00"),
        ("2025-12-31 24:00", "2026-01-01T00:00"),
        ("2025031424", "2025-03-15T00:00"),
        ("2025-03-14 07시", "2025-03-14T07:00"),
        ("14.03.2025 00:00:01,123456789", "2025-03-14T00:00:01.123456789"),
        ("Mar 2025", "2025-03-01"),
        ("2025년 3월", "2025-03-01"),
        ("2025-03", "2025-03-01"),
    ],
)
def test_edges_of_the_day_and_the_second(text, expected):
    assert instant(text) == np.datetime64(expected)


@pytest.mark.parametrize(
    "text",
    [
        "2025-02-29", "31/04/2025", "2025-13-01", "2025-03-14 24:01", "2025-03-14 10:60",
        "2025-03-14 13:00 AM", "0001-01-01", "9999-12-31", "2025-03-14 10:00 XYZT", "10:00",
        "2025-03-14 10:00 CST", "P-101", "12.5", "192.168.0.1", "2025-03-14 10:00 batch 7",
    ],
)  # fmt: skip
def test_what_is_no_time_is_not_read_as_one(text):
    assert instant(text) is None


def test_an_abbreviation_means_what_the_users_zone_means_by_it():
    text = "2025-01-14 10:00 CST"
    assert instant(text, zone=ZoneInfo("America/Chicago")) == np.datetime64("2025-01-14T16:00")
    assert instant(text, zone=ZoneInfo("Asia/Shanghai")) == np.datetime64("2025-01-14T02:00")


@given(st.lists(st.text("0123456789-/.:, TZ+apmMar오후년", max_size=30), max_size=5))
def test_any_text_is_read_alike_alone_and_among_others(cells):
    together = read_written(pa.array([*cells, "x"], pa.string()), "dmy", UTC)
    for row, cell in enumerate(cells):
        alone = read_written(pa.array([cell]), "dmy", UTC)
        assert alone.valid[0] == together.valid[row]
        assert not alone.valid[0] or alone.times[0] == together.times[row]


@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Seoul"]),
    st.integers(1975, 2060),
)
def test_wall_clocks_agree_with_zoneinfo(name, year):
    zone = ZoneInfo(name)
    noons = [datetime(year, 1, 1, 12) + timedelta(days=n) for n in range(365)]
    eves = [t for t in noons if zone.utcoffset(t) != zone.utcoffset(t + timedelta(days=1))]
    walls = [t + timedelta(minutes=15 * n) for t in [noons[0], *eves] for n in range(96)]
    found = to_utc(np.array([to_instant(wall, UTC) for wall in walls]), zone)
    first, second = (
        np.array([to_instant(wall.replace(fold=fold), zone) for wall in walls]) for fold in (0, 1)
    )
    assert found.utc.tolist() == first.tolist()
    assert found.repeat_after.tolist() == np.maximum(second - first, 0).tolist()
    assert found.skipped.tolist() == (second < first).tolist()


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("time", ["1741964400", "1741968000"]),
        ("ts", ["1741964400000", "1741968000000"]),
        ("epoch", ["1741964400000000", "1741968000000000"]),
        ("stamp_of_row", ["1.7419644e18", "1.741968e18"]),
        ("Time", ["45730.625", "45730.6666666667"]),
        ("일시", ["2025031415", "2025031416"]),
        ("Date,Time", ["03/14/2025,3:00:00 PM", "03/14/2025,4:00:00 PM"]),
        ("Date,Time,AMPM", ["03/14/2025,3:00,PM", "03/14/2025,4:00,PM"]),
        ("Date,Time", ["2025-03-14,1500", "2025-03-14,1600"]),
        ("Date,Time", ["20250314,150000", "20250314,160000"]),
        ("Date,Time", ["45730,15:00", "45730,16:00"]),
        ("Date,Period", ["2025-03-14,15:00-16:00", "2025-03-14,16:00-17:00"]),
        ("Date,Hour", ["2025-03-14 00:00:00,15.0", "2025-03-14 00:00:00,16.0"]),
        ("Date,Time", ["2025-03-14,15:00", ",16:00"]),
        ("날짜,시간", ["2025-03-14,15시", "2025-03-14,16시"]),
        ("날짜,시간", ["20250314,15", "20250314,16"]),
        ("year,month,day,hour,min", ["2025,3,14,15,0", "2025,3,14,16,0"]),
        ("Year,DOY,Hour", ["2025,73,15", "2025,73,16"]),
        ("Date,Time", ["45730,0.625", "45730,0.666666666667"]),
        ("Date,Time", ["14/03/2025,15.00.00", "14/03/2025,16.00.00"]),
        ("Date,Time", ["2025-03-14,1899-12-30 15:00", "2025-03-14,1899-12-30 16:00"]),
        ("Slot", ["14.03.2025 15:00 - 14.03.2025 16:00", "2025-03-14 16:00~17:00"]),
        ("time,tz", ["2025-03-14 10:00,EST", "2025-03-14 12:00,EDT"]),
        ("time,offset", ["2025-03-15 00:00,+09:00", "2025-03-14 16:00,+00:00"]),
        ("Time (UTC+09:00)", ["2025-03-15 00:00", "2025-03-15 01:00"]),
        ("loc,utc", ["2025-03-15 00:00,2025-03-14 15:00", "2025-03-15 01:00,2025-03-14 16:00"]),
        ("end,start", ["2025-03-14 16:00,2025-03-14 15:00", "2025-03-14 17:00,2025-03-14 16:00"]),
    ],
)  # fmt: skip
def test_time_columns(load, header, cells):
    loaded = load(f"{header},flow\n{cells[0]},1.5\n{cells[1]},2.5\n")
    assert loaded.times() == ["2025-03-14 15:00:00", "2025-03-14 16:00:00"]
    assert loaded.units == {"flow": None}
    assert loaded["flow"] == [1.5, 2.5]


def test_epoch_numbers_keep_every_digit_and_ignore_the_zone(load):
    loaded = load("time,x\n1741964400.000000001,1\n1741964400.000083334,2\n", zone="Asia/Seoul")
    assert loaded.select("epoch_ns(time)") == [1741964400000000001, 1741964400000083334]
    assert loaded.table.step == 83333
    assert loaded.report.first == "2025-03-15T00:00:00.000000001+09:00"


def test_elapsed_seconds_count_from_1970_aloud(load):
    loaded = load("Time (s),g\n" + "".join(f"{n / 12800},{n % 3}\n" for n in range(50)))
    assert (loaded.table.first, loaded.table.step) == (0, 78125)
    assert "has no date" in loaded.notes


def test_a_daily_table_keeps_its_other_clocks_and_counters(load):
    loaded = load(
        "date,sunrise,hour,run time\n2025-03-14,06:12,8,45000.5\n2025-03-15,06:10,7,45007.5\n"
    )
    assert loaded.times() == ["2025-03-14 00:00:00", "2025-03-15 00:00:00"]
    assert list(loaded.units) == ["hour", "run time"]


def test_own_format(load, refusal):
    text = "when,x\n2025 day 073 at 15,1\n"
    assert "line 2 has '2025 day 073 at 15'" in refusal(text, "time_format")
    assert "is not a time format" in refusal(text, "time_format", time_format="%Q")
    assert load(text, time_format="%Y day %j at %H").times() == ["2025-03-14 15:00:00"]


def rows(*times):
    return "time,x\n" + "".join(f"{time},{n}\n" for n, time in enumerate(times))


@pytest.mark.parametrize(
    "dates",
    [
        ["01/02/2025 10:00", "01/02/2025 11:00"],
        ["01/01/2025", "02/01/2025", "03/01/2025"],
        ["03/04/2025", "07/09/2025"],
        ["24-03-15 10:00"],
    ],
)
def test_ambiguous_dates_are_refused(refusal, dates):
    message = refusal(rows(*dates), "date_order")
    assert f"line 2 has '{dates[0]}'" in message
    assert "--date-order dmy" in message


def test_the_option_settles_the_order_and_a_wrong_one_is_refused(load, refusal):
    text = rows("01/02/2025", "01/13/2025")
    assert "Line 3 has '01/13/2025'" in refusal(text, "date_order", date_order="dmy")
    assert load(rows("01/02/2025"), date_order="mdy").times() == ["2025-01-02 00:00:00"]


@pytest.mark.parametrize(
    ("dates", "last"),
    [
        (["01/02/2025 22:00", "01/02/2025 23:00", "02/02/2025 00:00"], "2025-02-02 00:00:00"),
        (["02/01/2025 22:00", "02/01/2025 23:00", "02/02/2025 00:00"], "2025-02-02 00:00:00"),
        (["11/01/2024", "12/01/2024", "01/01/2025", "02/01/2025"], "2025-02-01 00:00:00"),
        (["15/03/24", "19/03/24", "28/03/24"], "2024-03-28 00:00:00"),
        (["24/03/15", "24/03/16", "24/03/17"], "2024-03-17 00:00:00"),
    ],
)
def test_dates_that_follow_one_another_tell_their_order(load, dates, last):
    loaded = load(rows(*dates))
    assert loaded.times()[-1] == last
    assert "because only then" in loaded.notes


def test_one_late_date_tells_the_order(load, small_blocks):
    loaded = load(rows(*["01/02/2025 10:00"] * 300, "01/13/2025 10:00"))
    assert loaded.times()[0] == "2025-01-02 10:00:00"


def test_a_damaged_time_is_refused_with_its_line(refusal):
    text = rows("2025-03-14 10:00", "2025-03-14 1O:05", "2025-03-14 10:10")
    assert "Line 3 has '2025-03-14 1O:05'" in refusal(text, "time_format")


AUTUMN = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]


@pytest.mark.parametrize("direction", [1, -1])
def test_the_repeated_hour_follows_the_rows_of_each_series(load, direction):
    lines = [f"2025-10-26 {t},{tag},{n}\n" for tag in "AB" for n, t in enumerate(AUTUMN)]
    loaded = load("time,tag,value\n" + "".join(lines[::direction]), zone="Europe/Berlin")
    assert loaded["A"] == loaded["B"] == [0, 1, 2, 3, 4, 5]
    assert np.diff(loaded.select("epoch(time)", "B")).tolist() == [1800] * 5
    assert "holds 8 rows, placed" in loaded.notes


def test_hourly_rows_through_the_repeated_hour(load):
    text = rows(*(f"2025-10-26 0{hour}:00" for hour in (1, 2, 2, 3)))
    assert np.diff(load(text, zone="Europe/Berlin").select("epoch(time)")).tolist() == [3600] * 3


def test_a_clock_that_ignores_summer_time_loses_no_row(load):
    times = [f"2025-{day} 0{hour}:00" for day in ("03-30", "10-26") for hour in (1, 2, 3)]
    loaded = load(rows(*times), zone="Europe/Berlin")
    assert loaded["x"] == [0, 1, 2, 3, 4, 5]
    assert "Moved 1 row forward" in loaded.notes
    assert "holds 1 row whose order does not tell" in loaded.notes


def test_a_header_that_hints_at_another_zone(load, refusal):
    text = "Time (CET),x\n2025-07-14 10:00,1\n"
    assert "times are in CET" in refusal(text, "zone", zone="Asia/Seoul")
    assert load(text, zone="Europe/Paris").times() == ["2025-07-14 08:00:00"]


def test_unknown_zone(refusal):
    assert "--tz" in refusal(rows("2025-03-14"), "zone", zone="Mars/Olympus")


@pytest.mark.parametrize("cells", [("1.74195E+12", "1.74196E+12"), ("1,74195E+18", "1,742E+18")])
def test_epoch_numbers_that_a_spreadsheet_rounded_are_refused(refusal, cells):
    text = f"time;flow\n{cells[0]};1\n{cells[0]};2\n{cells[1]};3\n"
    assert "rounded to six digits" in refusal(text, settled_by="time_format")


def test_epoch_numbers_with_an_exponent_and_every_digit_are_read(load):
    loaded = load("time,flow\n1.74195e+12,1\n1.74195006e+12,2\n")
    assert loaded.times() == ["2025-03-14 11:00:00", "2025-03-14 11:01:00"]


@pytest.mark.parametrize("hours", [range(24), range(9, 17), range(23, -1, -1)], ids=str)
@pytest.mark.parametrize("header", ["time,flow", "date,time,flow"])
def test_a_12_hour_clock_without_am_or_pm_is_refused(refusal, header, hours):
    gap = "," if "date" in header else " "
    rows = [f"2025-03-14{gap}{(hour + 11) % 12 + 1:02}:00,{hour}.5" for hour in hours]
    assert "no AM or PM" in refusal("\n".join([header, *rows]), settled_by="time_format")


def test_series_that_each_end_at_noon_are_no_12_hour_clock(load):
    rows = [f"{tag},2025-03-14 {hour:02}:00,{hour}.5" for tag in "AB" for hour in range(1, 13)]
    assert len(load("\n".join(["tag,time,value", *rows]))["B"]) == 12
