from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.domain.times import HOUR, to_instant
from tests.reading.plant import SHOPS, ZONE, Talk, table


def ends(period):
    return tuple(
        t and f"{t.astimezone(ZONE):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        for t in (period.start, period.end)
    )


@pytest.mark.parametrize(
    ("said", "start", "end"),
    [
        ("on 2024-03-09", "2024-03-09", "2024-03-10"),
        ("on 14/03/2024", "2024-03-14", "2024-03-15"),
        ("on the 3rd of March", "2024-03-03", "2024-03-04"),
        ("in March", "2024-03-01", "2024-04-01"),
        ("for Q2", "2024-04-01", "2024-07-01"),
        ("in the first half of 2024", "2024-01-01", "2024-07-01"),
        ("March 10 to 20", "2024-03-10", "2024-03-21"),
        ("10-20 March", "2024-03-10", "2024-03-21"),
        ("from Dec 20 to Jan 5, 2024", "2023-12-20", "2024-01-06"),
        ("between 10:20 and 10:25 on 9 March", "2024-03-09 10:20", "2024-03-09 10:25"),
        ("March 9, 2 to 4 pm", "2024-03-09 14:00", "2024-03-09 16:00"),
        ("March 9 from 11 to 1 pm", "2024-03-09 11:00", "2024-03-09 13:00"),
        ("mar 9 2200-0600", "2024-03-09 22:00", "2024-03-10 06:00"),
        ("since April 1", "2024-04-01", None),
        ("after April 1", "2024-04-02", None),
        ("before April 1", None, "2024-04-01"),
        ("after March 3 and before April 5", "2024-03-04", "2024-04-05"),
        ("in the first week of April", "2024-04-01", "2024-04-08"),
        ("in the last 3 days of February", "2024-02-27", "2024-03-01"),
        ("for the week of March 6", "2024-03-04", "2024-03-11"),
        ("for the week starting Wednesday March 6", "2024-03-06", "2024-03-13"),
        ("the day before March 1", "2024-02-29", "2024-03-01"),
        ("today", "2024-06-12", "2024-06-13"),
        ("yesterday", "2024-06-11", "2024-06-12"),
        ("last week", "2024-06-03", "2024-06-10"),
        ("last month", "2024-05-01", "2024-06-01"),
        ("last Monday", "2024-06-10", "2024-06-11"),
        ("in the last 6 hours", "2024-06-12 04:30", "2024-06-12 10:30"),
        ("3 days ago", "2024-06-09", "2024-06-10"),
        ("2024년 3월 9일", "2024-03-09", "2024-03-10"),
        ("24년 1분기", "2024-01-01", "2024-04-01"),
        ("3월 10일부터 20일까지", "2024-03-10", "2024-03-21"),
        ("1~3월", "2024-01-01", "2024-04-01"),
        ("3월 9일 오후 2시부터 4시 반까지", "2024-03-09 14:00", "2024-03-09 16:30"),
        ("3월9일 밤10시부터 다음날 새벽6시까지", "2024-03-09 22:00", "2024-03-10 06:00"),
        ("2023년 12월부터 이듬해 2월까지", "2023-12-01", "2024-03-01"),
        ("3월 중순", "2024-03-11", "2024-03-21"),
        ("4월 첫째 주", "2024-04-01", "2024-04-08"),
        ("3/4 하루", "2024-03-04", "2024-03-05"),
        ("지난달", "2024-05-01", "2024-06-01"),
        ("최근 3일", "2024-06-09 10:30", "2024-06-12 10:30"),
        ("in early March", "2024-03-01", "2024-03-11"),
        ("at the end of February", "2024-02-21", "2024-03-01"),
        ("from mid-March to early May", "2024-03-11", "2024-05-11"),
        ("since the start of April", "2024-04-01", None),
        ("3월 중순부터 4월 초까지", "2024-03-11", "2024-04-11"),
        ("2월 말", "2024-02-21", "2024-03-01"),
        ("in week 10", "2024-03-04", "2024-03-11"),
        ("in week 1 of 2021", "2021-01-04", "2021-01-11"),
        ("from week 10 to week 11", "2024-03-04", "2024-03-18"),
        ("10주차", "2024-03-04", "2024-03-11"),
        ("3월 2주차", "2024-03-08", "2024-03-15"),
        ("in the leap day week", "2024-02-26", "2024-03-04"),
        ("since Monday", "2024-06-10", None),
        ("during the overhaul, May 3 to May 5", "2024-05-03", "2024-05-06"),
        ("last weekend", "2024-06-08", "2024-06-10"),
        ("지난 주말", "2024-06-08", "2024-06-10"),
        ("in the two weeks before May 1", "2024-04-17", "2024-05-01"),
        ("in the week after May 1", "2024-05-02", "2024-05-09"),
        ("어린이날", "2024-05-05", "2024-05-06"),
        ("this morning", "2024-06-12 06:00", "2024-06-12 12:00"),
        ("on Tuesday", "2024-06-11", "2024-06-12"),
        ("du 1er au 3 mars 2024", "2024-03-01", "2024-03-04"),
        ("2024年3月9日", "2024-03-09", "2024-03-10"),
    ],
)
def test_a_period_as_people_say_it(said, start, end):
    (period,) = Talk().request(f"mean Current {said}").periods
    assert ends(period) == (start, end)


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("on weekdays", {"weekdays": (0, 1, 2, 3, 4)}),
        ("Mon-Fri", {"weekdays": (0, 1, 2, 3, 4)}),
        ("except Sundays", {"weekdays": (0, 1, 2, 3, 4, 5)}),
        ("주말 제외", {"weekdays": (0, 1, 2, 3, 4)}),
        ("between 10pm and 6am", {"clock_from": time(22), "clock_to": time(6)}),
        ("from 8 to 5", {"clock_from": time(8), "clock_to": time(17)}),
        ("outside 08:00-18:00", {"clock_from": time(18), "clock_to": time(8)}),
        ("leaving out March and April", {"months": (1, 2, 5, 6, 7, 8, 9, 10, 11, 12)}),
    ],
)
def test_a_time_that_comes_round_again(said, rule):
    (period,) = Talk().request(f"mean Current {said}").periods
    assert period.model_dump(exclude_defaults=True) == rule


@pytest.mark.parametrize(
    "question",
    ["3월 중 밤 10시부터 새벽 5시 사이 전류 평균", "mean Current 10pm to 5am, March 2024"],
)
def test_hours_within_a_month_are_every_nights(question):
    (period,) = Talk().request(question).periods
    assert (ends(period), period.clock_from, period.clock_to) == (
        ("2024-03-01", "2024-04-01"),
        time(22),
        time(5),
    )


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("March vs April", [("2024-03-01", "2024-04-01"), ("2024-04-01", "2024-05-01")]),
        (
            "in the first and last week of May",
            [("2024-05-01", "2024-05-08"), ("2024-05-25", "2024-06-01")],
        ),
        ("5월 첫 주랑 마지막 주", [("2024-05-01", "2024-05-08"), ("2024-05-25", "2024-06-01")]),
        ("4월 전월 대비", [("2024-03-01", "2024-04-01"), ("2024-04-01", "2024-05-01")]),
        (
            "before and after 9 March 07:15",
            [(None, "2024-03-09 07:15"), ("2024-03-09 07:15", None)],
        ),
    ],
)
def test_two_periods_are_compared(said, expected):
    assert list(map(ends, Talk().request(f"mean Current {said}").periods)) == expected


def test_the_day_of_a_clock_change_has_23_hours():
    (period,) = Talk().request("mean Current on March 31").periods
    assert to_instant(period.end, ZONE) - to_instant(period.start, ZONE) == 23 * HOUR


def test_the_last_hours_of_stale_data_slide_back_but_a_named_day_does_not():
    talk = Talk(table("old", ["Current"], last="2024-02-01 11:59"))
    plan = talk.plan("mean Current over the last 2 hours")
    assert ends(plan.request.periods[0]) == ("2024-02-01 10:00", "2024-02-01 12:00")
    assert [note.key for note in plan.notes] == ["assume.slid_back"]
    assert ends(talk.request("mean Current yesterday").periods[0]) == ("2024-06-11", "2024-06-12")


def test_a_month_that_the_data_has_twice_is_the_later_and_says_so():
    plan = Talk(SHOPS).plan("3월 매출 합계")
    assert ends(plan.request.periods[0]) == ("2023-03-01", "2023-04-01")
    assert "assume.latest_date" in [note.key for note in plan.notes]


def test_a_date_that_reads_two_ways_is_asked_about():
    talk = Talk()
    assert talk.plan("mean Current on 03/04/2024").reply.choices == ["2024-03-04", "2024-04-03"]
    assert ends(talk.request("2024-04-03").periods[0]) == ("2024-04-03", "2024-04-04")


@pytest.mark.parametrize("said", ["on February 30", "in the last 9999999 years"])
def test_an_impossible_date_is_asked_about(said):
    assert Talk().plan(f"mean Current {said}").reply.lines[0].key == "clarify.no_such_date"


@settings(max_examples=150)
@given(
    st.dates(date(2015, 1, 1), date(2033, 12, 31)),
    st.sampled_from(
        [
            "{d:%Y-%m-%d}",
            "{d.year}.{d.month}.{d.day}",
            "{d:%Y%m%d}",
            "{d:%B} {d.day}, {d.year}",
            "{d.day} {d:%b} {d.year}",
            "{d:%d-%b-%Y}",
            "{d:%A} {d.day} {d:%B} {d.year}",
            "{d.year}년 {d.month}월 {d.day}일",
            "{d.year}年{d.month}月{d.day}日",
        ]
    ),
)
def test_any_day_in_any_spelling(day, spelling):
    (period,) = Talk().request(f"max Current {spelling.format(d=day)}").periods
    start = datetime.combine(day, time(), ZONE)
    assert (period.start, period.end, period.weekdays) == (start, start + timedelta(days=1), ())
