"""No word that changes the meaning is dropped, or carried into a question that it is not of."""

import pytest

from tagtalk.domain.catalog import Label, Tag
from tests.reading.plant import Talk, table
from tests.reading.test_periods import ends

STATE = Label("state", "l0", ("RUN", "STOP"), 2)
PRESSES = table(
    "presses",
    ["force", "defects"],
    [
        Label("machine", "l0", ("Press A", "Press B"), 2, splits_series=True),
        Label("status", "l1", ("RUNNING", "DOWN"), 2),
    ],
)
FANS = table(
    "historian",
    [
        "FAN1.Power_kW",
        "FAN2.Power_kW",
        "Duct.Pressure",
        Tag("FAN1.State", "", minimum=0, maximum=2, states=("STOP", "RUN", "UNLOAD")),
        Tag("FAN2.State", "", minimum=0, maximum=1, states=("RUN", "STOP")),
    ],
)
FURNACE = table(
    "열처리",
    ["온도", "생산수량", "불량수"],
    [
        Label("운전상태", "l0", ("승온", "정지"), 2),
        Label("근무조", "l1", ("A조", "B조"), 2),
        Label("품목", "l2", ("기어", "볼트"), 2),
    ],
)


def conditions(request):
    return [(one.tag, one.op, one.value) for one in request.conditions]


@pytest.mark.parametrize("as_a_label", [True, False])
@pytest.mark.parametrize(
    "question",
    [
        "average flow during TRIP",
        "average flow during the trip",
        "during the inspection, what was the average flow?",
        "average flow in setup",
        "average flow when faulty",
        "average flow when purging the line",
        "average flow while idle",
        "average flow in standby",
        "average flow while state is open",
        "how many times did the flow trip?",
        "고장 났을 때 유량 평균",
        "점검 중 유량 평균",
        "대기 중 유량 평균",
    ],
)
def test_a_filter_that_the_data_lacks_is_asked_about(question, as_a_label):
    flag = Tag("state", "", minimum=0, maximum=1, states=STATE.values)
    log = table("log", ["flow"], [STATE]) if as_a_label else table("log", ["flow", flag])
    assert Talk(log).plan(question).reply.outcome == "clarify"


@pytest.mark.parametrize("ending", ["in detail", "in the plant", "and when it happened"])
def test_what_filters_nothing_is_let_through(ending):
    assert Talk().request(f"max flow {ending}").stats == ("max",)


def test_standby_is_idle():
    log = table("log", ["flow"], [Label("state", "l0", ("RUN", "STOP", "IDLE"), 3)])
    assert Talk(log).request("average flow in standby").labels[0].values == ("IDLE",)


def test_the_time_in_a_state_stands_alone():
    question, before = "How long was Press B DOWN?", "mean force on Press A above 9 on weekends"
    assert Talk(PRESSES).request(before, question) == Talk(PRESSES).request(question)


def test_the_time_that_it_was_in_a_state_keeps_the_machine_and_the_dates():
    request = Talk(PRESSES).request("mean force on Press A above 9 in May", "how long was it DOWN?")
    assert request == Talk(PRESSES).request("how long was Press A DOWN in May?")


def test_a_state_and_its_time_in_korean():
    assert Talk(FURNACE).request("온도 평균", "정지 시간 얼마나 돼?").measures == ("duration",)


def test_a_numbered_meter():
    meters = Label("meter_id", "l0", ("M1", "M2"), 2, splits_series=True)
    request = Talk(table("meter", ["kwh"], [meters])).request("total kwh of meter 1")
    assert request.labels[0].values == ("M1",)


def test_a_question_that_was_not_understood_lends_its_tag_and_dates():
    plan = Talk().plan("min Current", "mean flow in May during backwash", "and the max?")
    assert plan.request == Talk().request("max flow in May")
    assert [note.values["words"] for note in plan.notes if "words" in note.values] == [["backwash"]]


def test_a_follow_up_does_not_pass_over_a_tag_that_is_in_doubt():
    plan = Talk().plan("mean flow in May", "and the pressure?", "compare that with April")
    assert list(plan.doubt.choices) == ["InletPressure_bar", "OutletPressure_bar"]


def test_each_machine_has_its_own_state():
    talk = Talk(FANS)
    assert conditions(talk.request("mean fan 1 power while running")) == [("FAN1.State", "=", 1)]
    assert conditions(talk.request("same for fan 2")) == [("FAN2.State", "=", 0)]


def test_the_state_of_another_machine_is_matched_by_name():
    request = Talk(FANS).request("longest stop of fan 1", "and fan 2?")
    assert conditions(request) == [("FAN2.State", "=", 1)]
    assert not Talk(FANS).plan("how long was fan 1 unloaded?", "and fan 2?").request


def test_a_state_is_no_test_of_the_next_tag_and_has_no_size():
    first = "how long was fan 2 stopped?"
    assert conditions(Talk(FANS).request(first, "duct pressure yesterday")) == []
    assert not Talk(FANS).plan(first, "how often was it below 6?").request


@pytest.mark.parametrize(
    ("question", "period"),
    [
        ("mean flow last night", ("2024-06-11 22:00", "2024-06-12 06:00")),
        ("어젯밤 유량 평균", ("2024-06-11 22:00", "2024-06-12 06:00")),
        ("flow at 3am last night", ("2024-06-12 03:00", "2024-06-12 04:00")),
        ("max flow last night from 1am to 3am", ("2024-06-12 01:00", "2024-06-12 03:00")),
        ("flow at 9pm last night", ("2024-06-11 21:00", "2024-06-11 22:00")),
    ],
)
def test_last_night_runs_past_midnight(question, period):
    assert ends(Talk().request(question).periods[0]) == period


@pytest.mark.parametrize("question", ["what is it now?", "지금은?"])
def test_now_is_the_last_value_whatever_the_dates_were(question):
    request = Talk().request("max flow in May", question)
    assert (request.stats, request.periods) == (("last",), ())


def test_an_amount_that_was_used_takes_over_no_statistic():
    question = "how many kWh did fan 2 use in May?"
    before = "mean fan 2 power on weekends"
    assert Talk(FANS).request(before, question) == Talk(FANS).request(question)


def test_a_comparison_ends_when_one_period_is_asked_for():
    request = Talk().request("energy in April", "vs the month before", "and May?")
    assert request == Talk().request("energy in May")


def test_per_shift_needs_a_label_that_holds_the_shift():
    assert Talk(FURNACE).request("조별 생산수량").by_label == "근무조"
    assert not Talk(PRESSES).plan("mean force per shift").request


def test_a_rate_is_not_the_count():
    assert Talk(FURNACE).plan("불량률은?").reply.outcome == "declined"
    assert Talk(PRESSES).plan("average defect rate").reply.outcome == "declined"


def test_making_a_product_does_not_ask_for_the_output():
    assert Talk(FURNACE).request("기어 생산할 때 온도 평균").tags == ("온도",)


def test_a_filter_alone_narrows_the_last_question():
    request = Talk(FANS).request("mean fan 1 power in May", "only when it was running")
    assert request == Talk(FANS).request("mean fan 1 power in May while running")


def test_a_state_is_not_averaged_in_place_of_a_tag():
    assert not Talk(FANS).plan("what does it draw when unloaded?").request


def test_an_ordinal_after_a_percentile_is_one_too():
    request = Talk().request("95th percentile of flow in May", "and the 5th?")
    assert request == Talk().request("5th percentile of flow in May")


def test_the_same_hours_of_another_day():
    request = Talk().request("min flow from 6am to 2pm on May 10", "same hours on May 11")
    assert ends(request.periods[0]) == ("2024-05-11 06:00", "2024-05-11 14:00")


def test_an_amount_in_the_same_month_keeps_only_the_month():
    request = Talk().request("top 3 days by flow in May", "energy used in the same month")
    assert request == Talk().request("energy in May")


def test_the_hour_after_an_event_is_not_after_the_last_period():
    assert not Talk().plan("mean flow in May", "mean flow in the hour after each start").request


def test_the_best_crew_is_found_by_its_total():
    talk = Talk(FURNACE)
    request = talk.request("생산 제일 많이 한 조는?")
    assert (request.by_label, request.stats, request.top) == ("근무조", ("sum",), 1)
    assert not talk.plan("그 조 불량은 몇 개야?").request


def test_the_longest_time_in_a_state_is_no_earlier_extreme():
    assert Talk(FURNACE).request("온도 최저", "승온이 제일 길었던 건 언제야?").measures == (
        "longest",
    )


def test_amounts_are_compared_by_their_totals():
    boiler = table("boiler", [Tag("Gas used (Nm3)", "", unit="Nm3"), "Power_kW"])
    for question in ("gas in May", "how much power did we use in May?"):
        assert Talk(boiler).request(question, "vs the month before").stats == ("sum",)
