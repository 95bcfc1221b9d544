"""Which messages ask for a report or a schedule, which do not, and what each is read as."""

import re
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.analyst import errands, rules
from tagtalk.analyst.desk import Memory
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.turn import Turn
from tagtalk.chat import Workspace
from tagtalk.reading.context import Context

DOCS = Path(__file__).parents[2] / "docs"
LAST = {"tags": ["tank_level"]}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Workspace(tz="UTC", home=tmp_path_factory.mktemp("demo")) as workspace:
        yield workspace


def plan(workspace, question, after_a_report=False):
    index, glossary = workspace.names()
    context = Context(index, workspace.zone, datetime.now(workspace.zone), glossary)
    memory = Memory(subject="report", report=LAST) if after_a_report else Memory()
    turn = Turn(index.catalog, None, workspace.zone, "en", workspace.desk(), memory)
    usual = rules.plan(question, context, None, None)
    return errands.plan(Asking(question, usual, None, context, turn))


REPORTS = {
    "Can you put together a PDF report for my boss?": {},
    "압력이랑 유량에 대한 보고서를 PDF로 만들어 주세요": {"tags": ["pump_pressure", "pump_flow"]},
    "진동 분석 보고서 작성해줘": {"kind": "vibration"},
    "stock report in Korean": {"kind": "finance", "language": "ko"},
    "prediction report for tank level": {"tags": ["tank_level"], "forecast": True},
    "report on power when flow is above 100": {
        "tags": ["power"],
        "conditions": [{"tag": "pump_flow", "op": ">", "value": 100}],
    },
    "year-over-year report": {"against_year_before": True},
    "report on power for the morning meeting": {"tags": ["power"]},
    "what about flow?": {"tags": ["pump_flow"]},
    "단위는 g": LAST | {"stored_unit": "g"},
}
CADENCES = {
    "send this report every Monday at 8": {"every": "week", "weekdays": [0]},
    "I want this every two hours": {"every": "hour", "count": 2, "at": "00:00:00"},
    "mail the report daily, 7 in the evening": {"every": "day", "at": "19:00:00"},
    "email me that weekly": {"every": "week"},
    "send this at 8am on Mondays and Thursdays": {"every": "week", "weekdays": [0, 3]},
    "send it Friday to Sunday at 12am": {"every": "week", "weekdays": [4, 5, 6], "at": "00:00:00"},
    "send this every 15 minutes": {"every": "minute", "count": 15, "at": "00:00:00"},
    "send this on the 3rd of each month at noon": {"every": "month", "day": 3, "at": "12:00:00"},
    "send this every first of the month": {"every": "month"},
    "send this on the last Friday of every month": {"every": "month", "weekdays": [4], "day": 31},
    "매월 둘째 주 화요일에 이 보고서 보내줘": {"every": "month", "weekdays": [1], "day": 2},
    "이거 매월 말일 저녁 6시에 보내줘": {"every": "month", "day": 31, "at": "18:00:00"},
    "격주 월요일마다 보고서 보내줘": {"every": "week", "count": 2, "weekdays": [0]},
    "평일 오전 7시 반에 보내줘": {"every": "week", "weekdays": [0, 1, 2, 3, 4], "at": "07:30:00"},
    "set this report up daily at 06:00": {"every": "day", "at": "06:00:00"},
}
ALERTS = {
    "tell me when pressure passes 7": ("pump_pressure", ">", 7),
    "I want to be notified if power goes negative": ("power", "<", 0),
    "let me know when the pump stops": ("pump_running", "=", 0),
    "압력이 7 넘어가면 나한테 알려줘": ("pump_pressure", ">", 7),
    "압력 7 초과 시 알림 설정해줘": ("pump_pressure", ">", 7),
}


@pytest.mark.parametrize("question", REPORTS)
def test_a_report(demo, question):
    call = plan(demo, question, after_a_report=True).call
    assert (call.tool, call.arguments) == ("report", REPORTS[question])


@pytest.mark.parametrize(
    ("question", "asked_about"),
    [
        ("report for Thanksgiving week 2014", "Thanksgiving week"),
        ("report on power since the retrofit", "retrofit"),
        ("report for the week of the audit", "the week of the audit"),
        ("report on power for harvest season", "harvest season"),
        ("report on power for the last few days", "the last few days"),
        ("make a dashboard of power during the trial", "trial"),
        ("report on power for the ISO audit", "ISO audit"),
        ("report on power for Songkran", "Songkran"),
        ("전력 김장철 보고서", "김장철"),
        ("청소 기간 전력 보고서", "청소 기간"),
        ("정비 이후 전력 대시보드 만들어줘", "정비"),
    ],
)
def test_a_period_that_is_not_understood_is_asked_about(demo, question, asked_about):
    [line] = plan(demo, question).reply.lines
    assert (line.key, line.values["name"]) == ("clarify.occasion", asked_about)


def test_a_weekly_report_without_sundays_is_still_on_one_week(demo):
    [period] = plan(demo, "weekly report on power except Sundays").call.arguments["periods"]
    start, end = (datetime.fromisoformat(period[name]) for name in ("start", "end"))
    assert ((end - start).days, period["weekdays"]) == (7, [0, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("question", CADENCES)
def test_a_cadence(demo, question):
    call = plan(demo, question, after_a_report=True).call
    assert (call.tool, call.arguments) == ("schedule", CADENCES[question] | {"report": LAST})


@pytest.mark.parametrize("question", ALERTS)
def test_an_alert(demo, question):
    [condition] = plan(demo, question).call.arguments["conditions"]
    assert tuple(condition.values()) == ALERTS[question]


@pytest.mark.parametrize(
    "question",
    [
        "report the average pressure",
        "report any anomalies in pressure",
        "tell me when pressure passed 7",
        "tell me when pressure exceeds 7 in the last 30 days",
        "tell me if pressure is above 7",
        "tell me when pressure peaks",
        "average pressure every Monday",
        "압력이 7을 넘은 적 있으면 알려줘",
        "압력이 7을 넘은 때 알려줘",
        "압력이 7을 넘으면 유량 평균이 얼마인지 알려줘",
    ],
)
def test_a_question_about_data_stays_one(demo, question):
    found = plan(demo, question, after_a_report=True)
    assert (found.call, found.reply) == (None, None)


@pytest.mark.parametrize(
    "question",
    [
        "send a report every Monday at 25:00",
        "send a report every day at 8:00 and 17:00",
        "send this report tomorrow at 8",
        "schedule this report",
        "alert me when pressure is too high",
        "alert me if the hourly average pressure exceeds 7",
        "report on humidity",
        "report on the ratio of power to flow",
        "alert me if power minus flow drops below 10",
    ],
)
def test_what_cannot_be_done_as_asked_is_not_done(demo, question):
    assert plan(demo, question).reply.outcome in ("clarify", "declined")


@pytest.mark.parametrize(
    "question",
    [
        "let me know whenever pressure is over 7 for 30 minutes",
        "warn me if pressure stays over 7 for half an hour",
        "압력이 7을 30분 이상 넘으면 경고해줘",
        "압력이 2 미만으로 30분 이상 지속되면 알려줘",
    ],
)
def test_how_long_an_alert_waits(demo, question):
    assert plan(demo, question).call.arguments["lasting"] == {"count": 30, "unit": "minute"}


@pytest.mark.parametrize(
    "question", ["5일 압력 평균이 7일보다 높아?", "압력 평균이 그 전 주보다 높아?"]
)
def test_than_in_korean_is_no_daily_or_weekly_report(demo, question):
    assert plan(demo, question).call is None


def test_tags_may_be_named_like_the_errands_words():
    times = pd.date_range("2024-01-01", periods=9, freq="h", tz="UTC")
    names = (
        "Report",
        "Schedule",
        "Alerts",
        "alarm_count",
        "jobs",
        "알림",
        "예약 건수",
        "email_sent",
    )
    frame = pd.DataFrame({"time": times, **{name: range(9) for name in names}})
    questions = [
        "average Report", "show Schedule", "show alerts", "list jobs",
        "when is alarm count above 5?", "show me alarm count if Schedule > 3", "알림 보여줘",
        "예약 건수 확인", "email sent every hour",
    ]  # fmt: skip
    with Workspace([frame], tz="UTC") as workspace:
        assert [one for one in questions if plan(workspace, one).call] == []
        assert plan(workspace, "write a report on jobs").call.tool == "report"


@pytest.mark.parametrize("page", ["reports", "schedules"])
def test_the_examples_in_the_docs_are_understood(demo, page):
    table = (DOCS / f"{page}.md").read_text("utf-8").partition("| Ask |")[2].partition("\n\n")[0]
    examples = re.findall(r"`([^`]+)` \|", table)
    assert len(examples) > 5
    for question in examples:
        found = plan(demo, question, after_a_report=True)
        assert found.call.tool == page[:-1], question
        assert [note for note in found.notes if "aside" in note.key] == []


_WORDS = """report send every other Monday month 31st 0 8 99 at pm : minutes alert me when if
pressure above schedule delete all template " last 매주 보고서 보내줘 마다 시 반 넘으면 알려줘 -"""


@settings(max_examples=60)
@given(st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=9), st.booleans())
def test_any_words_get_a_call_a_request_or_a_reply(demo, words, after_a_report):
    found = plan(demo, " ".join(words), after_a_report)
    assert found.call or found.request or found.reply


def test_a_scheduled_report_is_named_after_the_tables_that_it_covers(demo):
    asked = demo.chat("none").ask("send a report every Monday at 8")
    assert "Report on plant, every week" in asked.text
