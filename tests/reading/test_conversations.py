"""What a question takes from the one before it, and what it leaves."""

import pandas as pd
import pytest

from tagtalk.chat import Workspace
from tests.reading.plant import SHOPS, Talk, table
from tests.reading.test_periods import ends

TIMES = pd.date_range("2024-03-01", "2024-04-10 11:00", freq="h")
HOURS = pd.Series(range(len(TIMES)), index=TIMES, dtype=float)
GAS = HOURS % 2 * HOURS
FRAME = pd.DataFrame({"flow": 500 - (HOURS - 110).abs(), "level": HOURS, "Gas_Used (m3)": GAS})


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    frame = FRAME.rename_axis("time").reset_index()
    with Workspace([frame], tz="UTC", home=tmp_path_factory.mktemp("home")) as opened:
        yield opened


@pytest.fixture
def ask(workspace):
    chat = workspace.chat("none")
    return lambda *questions: [chat.ask(question) for question in questions][-1]


@pytest.mark.parametrize(
    "question", ["and the level at that time?", "level then?", "level at the peak?", "그때 수위는?"]
)
def test_that_time_is_the_moment_of_the_last_answer(ask, question):
    assert [fact["value"] for fact in ask("max flow", question).facts] == [110]


def test_then_is_when_an_event_began_or_while_the_longest_lasted(ask):
    assert ask("when did flow first go above 497?", "level then?").facts[0]["value"] == 108
    answer = ask("longest time flow was above 497", "max level then")
    assert answer.facts[0]["value"] == 112
    assert "from 2024-03-05 12:00 to 2024-03-05 16:00 is" in answer.text


def test_then_holds_the_last_reading_of_an_anomaly(tmp_path):
    frame = FRAME.assign(temp=20 + HOURS * 7 % 11 / 10 + 9 * HOURS.between(500, 503))
    with Workspace([frame.rename_axis("time").reset_index()], tz="UTC", home=tmp_path / "new") as w:
        chat = w.chat("none")
        chat.ask("any anomalies in temp?")
        assert chat.ask("max level then").facts[0]["value"] == 503


@pytest.mark.parametrize(
    "question",
    [
        "what was the level during that?",
        "level while it was happening",
        "그동안 수위는?",
        "그 구간 수위",
    ],
)
def test_during_an_event_is_its_time_and_not_its_test(ask, question):
    answer = ask("was flow ever above 497?", question)
    assert sorted(fact["value"] for fact in answer.facts) == [108, 110, 112]


def test_during_several_events_is_while_their_test_held(ask):
    asked = ("how many times was gas above 900?", "level during those?")
    held = HOURS[GAS > 900]
    assert {901, held.mean(), held.max()} <= {fact["value"] for fact in ask(*asked).facts}
    assert f"is **{610 - held.max():.0f}**" in ask("min flow while that was happening").text


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("drop the night filter", TIMES.day_of_week > 4),
        ("야간 조건 빼줘", TIMES.day_of_week > 4),
        ("without the weekend restriction", (TIMES.hour > 21) | (TIMES.hour < 6)),
        ("주말 필터 없이", (TIMES.hour > 21) | (TIMES.hour < 6)),
        ("remove the filters", TIMES.hour >= 0),
    ],
)
def test_a_filter_that_is_dropped_is_not_turned_round(ask, question, kept):
    answer = ask("mean level in March at night on weekends", question)
    assert answer.facts[0]["value"] == pytest.approx(HOURS[kept & (TIMES.month == 3)].mean())


@pytest.mark.parametrize(
    "question",
    ["remove the flow filter", "when did it next get above 70?", "그 다음 70을 넘은 건 언제?"],
)
def test_a_follow_up_that_cannot_be_carried_out_is_asked_back(ask, question):
    assert ask("lowest level when flow was above 400", question).outcome == "clarify"


def test_when_it_passed_a_limit_is_not_about_the_extreme_before(ask):
    assert "Shortest" not in ask("lowest gas", "when did it get above 900?").text


def test_the_past_of_what_was_forecast_is_measured(ask):
    answer = ask("forecast level for 2 days", "what was its actual average on 3 April?")
    assert answer.facts[0]["value"] == HOURS["2024-04-03"].mean()


@pytest.mark.parametrize(
    "question", ["수위 평균 알려 주는 거 가능해?", "평균 수위를 보여 주는 그래프"]
)
def test_the_verb_that_is_spelt_like_a_week_is_none(ask, question):
    assert ask(question).facts[0]["value"] == HOURS.mean()


def test_a_week_with_the_topic_particle(ask):
    answer = ask("3월 11일부터 17일까지 수위 평균", "그 전 주는?")
    assert answer.facts[0]["value"] == HOURS["2024-03-04":"2024-03-10"].mean()


@pytest.mark.parametrize(
    "question",
    ["which was highest?", "which one is higher?", "which month was lowest?", "어느 쪽이 더 높아?"],
)
def test_which_of_those_compared_keeps_their_statistic(ask, question):
    values = [fact["value"] for fact in ask("mean level in March and April", question).facts]
    assert values[:2] == [HOURS["2024-03"].mean(), HOURS["2024-04"].mean()]


def test_which_day_of_those_compared_is_still_a_ranking(ask):
    assert "2024-04-10" in ask("mean level in March and April", "which day was highest?").text


def test_the_whole_month_is_that_of_the_day_before(ask):
    answer = ask("mean level on 12 March", "the whole month")
    assert answer.facts[0]["value"] == HOURS["2024-03"].mean()


def test_putting_days_back_is_not_those_days_alone(ask):
    assert ask("mean level except Sundays", "put Sundays back").outcome == "clarify"


def test_a_statistic_of_that_time_is_of_its_day(ask):
    assert ask("max flow", "그때 수위 평균").facts[0]["value"] == HOURS["2024-03-05"].mean()


def test_hours_either_side_of_it(ask):
    answer = ask("max flow", "show the level two hours either side of it", "export that as CSV")
    assert [row[-1] for row in answer.tables[0]["rows"]] == [108, 109, 110, 111]


def test_a_verb_that_is_in_a_tags_name_keeps_the_period(ask):
    answer = ask("total gas in March", "which day used the most?")
    assert answer.facts[0]["value"] == GAS["2024-03-31"].sum()


def test_the_same_period_is_only_as_long_as_the_data_has_come(ask):
    values = [f["value"] for f in ask("total gas in April", "vs the same period last month").facts]
    assert values[:2] == [GAS[:"2024-03-10 11:00"].sum(), GAS["2024-04"].sum()]


@pytest.mark.parametrize(
    "questions",
    [
        ["daily max level in March", "put that in an Excel file"],
        ["download the daily max level in March as csv"],
        ["3월 일별 수위 최댓값 엑셀로 뽑아줘"],
    ],
)
def test_an_export_is_a_table_and_the_way_to_save_it(ask, questions):
    answer = ask(*questions)
    assert [row[1] for row in answer.tables[0]["rows"]] == list(range(23, 744, 24))
    assert "tagtalk serve" in answer.text


def test_the_file_that_was_loaded_is_no_export(ask):
    assert not ask("what is the max flow in this csv?").tables


def test_an_export_of_nothing_asks_and_mail_is_declined(ask):
    assert ask("export that as CSV").outcome == "clarify"
    assert ask("max flow", "email it to my manager").outcome == "declined"


def test_another_tag_on_other_dates_takes_nothing_over():
    alone = Talk().request("energy in May")
    assert Talk().request("mean flow on weekdays in April", "energy in May") == alone


def test_nor_do_two_tags_that_are_compared():
    question = "difference between inlet and outlet pressure in May"
    assert Talk().request("max flow in April", question) == Talk().request(question)


def test_gaps_in_the_data_are_not_only_the_last_tags():
    assert Talk().request("mean flow", "are there any gaps in the data?").tags == ()


def test_a_forecast_for_tomorrow_and_then_for_longer():
    talk = Talk()
    assert ends(talk.request("forecast flow for tomorrow").periods[0]) == (
        "2024-06-13",
        "2024-06-14",
    )
    fields = talk.fields("make it 3 days")
    assert (fields["horizon"], fields.get("periods")) == ({"count": 3, "unit": "day"}, None)


def test_dates_given_for_an_occasion_complete_the_question():
    request = Talk().request("max flow in Easter week", "March 25 to 31")
    assert (request.stats, ends(request.periods[0])) == (("max",), ("2024-03-25", "2024-04-01"))


def test_a_chart_is_no_reply_to_a_question_about_a_name():
    assert Talk().request("max pressure in May", "plot the flow").periods == ()


def test_the_past_days_are_a_period_and_not_how_long_it_lasted():
    request = Talk().request("how many times was the flow above 5 in the past 3 days?")
    assert (request.lasting, ends(request.periods[0])[0]) == (None, "2024-06-09 10:30")


@pytest.mark.parametrize("question", ["mean DO", "DO가 가장 낮은 때는?"])
def test_capitals_that_spell_a_small_word_are_part_of_a_name(question):
    assert Talk(table("basin", ["Aeration_DO", "MLSS"])).request(question).tags == ("Aeration_DO",)


@pytest.mark.parametrize("question", ["and the lowest in the whole dataset?", "and overall?"])
def test_the_whole_of_the_data_lifts_the_dates_and_keeps_the_tag(question):
    request = Talk().request("min Current in May", question)
    assert (request.tags, request.stats, request.periods) == (("Current",), ("min",), ())


@pytest.mark.parametrize("question", ["mean flow that day", "flow at the top one"])
def test_pointing_at_nothing_is_asked_about(question):
    assert Talk().plan("mean Current in May", question).reply.outcome == "clarify"


def test_a_question_in_the_past_tense_ends_a_forecast():
    talk = Talk()
    coming = talk.request("what will the energy be over the weekend?").periods[0]
    assert ends(coming) == ("2024-06-15", "2024-06-17")
    assert talk.request("how much energy did we use last week?").op == "stat"


def test_days_ago_in_a_whole_question_count_from_today():
    [period] = Talk().request("mean flow in May", "max flow 3 days ago").periods
    assert ends(period) == ("2024-06-09", "2024-06-10")


def test_the_other_shops():
    [labels] = Talk(SHOPS).request("부산점 매출 평균", "나머지 지점은?").labels
    assert (labels.values, labels.exclude) == (("부산점",), True)


def test_for_so_many_minutes_is_at_least_that_long():
    lasting = Talk().request("how often was the flow above 5 for 20 minutes?").lasting
    assert (lasting.count, lasting.unit) == (pytest.approx(20), "minute")


def test_a_report_is_scheduled_although_a_question_came_before_it(ask):
    answer = ask("max level", "report on flow for March", "have it run weekly")
    assert "Report on flow, every" in answer.text


def test_a_dashboard_of_the_same_has_the_reports_tags(ask):
    answer = ask("report on flow for March", "now a dashboard of the same")
    assert {fact["tag"] for fact in answer.facts} == {"flow"}


def test_a_number_before_a_limit_line_is_no_panels(ask):
    answer = ask("유량이랑 수위 대시보드 만들어줘", "수위 그래프에 20 기준선 그어줘")
    assert (answer.outcome, "“level”" in answer.text) == ("answered", True)


def test_a_test_is_kept_although_its_tag_was_only_tested():
    request = Talk().request("how long was the flow above 5?", "what fraction of May?")
    assert (request.stats, request.conditions[0].value) == (("share",), 5)


def test_over_it_is_the_limit_that_was_taught():
    request = Talk().request("the flow limit is 58", "how many hours were we over it in May?")
    assert [(one.op, one.value) for one in request.conditions] == [(">", 58)]


def test_a_histogram_after_a_minimum_is_of_the_samples():
    assert Talk().request("min flow in May", "histogram") == Talk().request("flow histogram in May")


def test_going_up_with_is_a_correlation():
    assert Talk().request("does the energy go up with the flow?").op == "corr"
