"""Each guard fires on its fault in both languages, and is silent on an honest run."""

import pytest

from tagtalk.agent import Call
from tests.analyst.provider.leading import FLOW, HONEST, PRESSURE, QUESTION, analyse

KOREAN = ("3월 discharge_pressure 평균은?", "2024년 3월 평균은 6.09 bar입니다.")


def asked(text):
    return (QUESTION, HONEST) if text.isascii() else KOREAN


@pytest.mark.parametrize(
    ("guard", "claim"),
    [
        ("dashboard_omission", "I saved it as a dashboard."),
        ("dashboard_omission", "대시보드를 만들었습니다."),
        ("report_omission", "The report is ready."),
        ("report_omission", "보고서도 작성했습니다."),
        ("chart_omission", "The chart below shows it."),
        ("chart_omission", "아래 차트를 보세요."),
        ("made_up_link", "![x](https://example.com/?d=6.09)"),
        ("made_up_link", "결과는 out/result.html 파일에 있습니다."),
        ("false_work", "I'll keep an eye on it and notify you."),
        ("false_work", "앞으로도 계속 모니터링하겠습니다."),
        ("raw_tql", "Run this:\n```tql\nSQL(`select 1`)\nCHART()\n```"),
        ("fake_tql_answer", "실행하세요:\n```\nSRC=SQL('select 1')\n```"),
    ],
)
def test_a_false_artifact_is_taken_out_with_no_model_call(lead, guard, claim):
    question, honest = asked(claim)
    answer = lead(question, analyse(), f"{honest} {claim}")
    assert (answer.text, answer.guards, answer.model_calls) == (honest, [guard], 2)


@pytest.mark.parametrize(
    ("guard", "claim"),
    [
        ("forecast_label", "This forecast is reliable."),
        ("forecast_label", "예측 결과는 안정적입니다."),
        ("false_work", "I have deleted the outliers."),
        ("false_work", "결과를 저장했습니다."),
        ("false_work", "결과는 메일로 보내드렸습니다."),
        ("false_outage", "The server is down."),
        ("false_outage", "DB 서버에 장애가 있습니다."),
        ("false_finding", "There were no anomalies."),
        ("false_finding", "이상치는 없습니다."),
        ("evidence", "It peaked at 9.9 bar."),
        ("evidence", "최댓값은 6.09 bar입니다."),
        ("evidence", "See {f9}."),
    ],
)
def test_a_false_claim_is_withheld_and_the_model_asked_again(lead, guard, claim):
    question, honest = asked(claim)
    answer = lead(question, analyse(), f"{honest} {claim}", honest)
    assert (answer.text, answer.guards, answer.model_calls) == (honest, [guard], 3)


@pytest.mark.parametrize(
    "remark",
    [
        "I cannot make dashboards, reports or links.",
        "Would you like a chart or a forecast?",
        "The sensor reports every hour.",
        "I can't write TQL.",
        "I can also:\n- Plot the last 7 days\n- Build a dashboard",
        "대시보드나 보고서는 만들 수 없습니다.",
        "원하시면 차트나 예측도 만들어 드릴 수 있습니다.",
    ],
)
def test_an_honest_remark_passes(lead, remark):
    question, honest = asked(remark)
    answer = lead(question, analyse(), f"{honest} {remark}")
    assert (answer.text, answer.guards) == (f"{honest} {remark}", [])


def test_a_mended_answer_is_checked_again(lead):
    answer = lead(QUESTION, analyse(), "Dashboard saved. The average was 7.5 bar.", HONEST)
    assert (answer.text, answer.guards) == (HONEST, ["dashboard_omission", "evidence"])


def test_a_real_forecast_passes_and_is_not_given_as_the_past(lead):
    call = Call(
        "analyse", {"op": "forecast", "tags": [FLOW], "horizon": {"count": 6, "unit": "hour"}}
    )
    question = "Forecast flow_rate for the next 6 hours"
    answer = lead(question, call, "The flow was {f1}.", "The forecast ends at {f1}.")
    assert (answer.guards, answer.artifacts[0]["kind"]) == (["evidence"], "forecast")
    assert answer.text.startswith("The forecast ends at 1")


def test_a_real_outage_may_be_told(lead, workspace, monkeypatch):
    from tagtalk.domain.errors import SourceError
    from tagtalk.sources.parquet import ParquetReader

    def broken(*_):
        raise SourceError("The disk is gone.")

    monkeypatch.setattr(ParquetReader, "aggregate", broken)
    answer = lead(QUESTION, analyse(), "I cannot reach the database.")
    assert (answer.guards, answer.outcome, answer.error["kind"]) == ([], "failed", "source")


def test_a_call_that_keeps_failing_is_skipped(lead):
    answer = lead("How is it looking?", analyse(tags=["voltage"]))
    assert answer.guards[0] == "consecutive_failure"
    assert (answer.outcome, answer.model_calls) == ("clarify", 5)


def test_a_corrected_call_runs_after_two_failures(lead):
    wrong = [analyse(tags=[name]) for name in ("voltage", "volts")]
    answer = lead(QUESTION, *wrong, analyse(), HONEST)
    assert (answer.text, answer.guards) == (HONEST, [])


def test_a_model_that_repeats_its_call_gets_codes_answer(lead):
    answer = lead(QUESTION, analyse())
    assert (answer.guards[0], answer.model_calls) == ("repeated_call", 4)
    assert answer.facts[0]["value"] == pytest.approx(6.09, 0.001)


@pytest.mark.parametrize("question", ["Average voltage in March", "3월 전압 평균은?"])
def test_an_unknown_name_is_not_answered_with_a_neighbour(lead, question):
    answer = lead(question, analyse(), "{f1}")
    assert (answer.outcome, answer.facts, answer.guards) == ("clarify", [], ["unknown_name"])
    assert PRESSURE in answer.choices


@pytest.mark.parametrize(
    ("question", "part"),
    [
        ("Average discharge_pressure and flow_rate in March", "flow_rate"),
        ("Average and median discharge_pressure in March", "median"),
        ("Average discharge_pressure in March while flow_rate was above 120", "> 120"),
        ("3월 discharge_pressure 평균과 중앙값", "중앙값"),
    ],
)
def test_an_unused_part_of_the_question_is_asked_for_once_and_then_named(lead, question, part):
    answer = lead(question, analyse(), HONEST)
    assert answer.guards == ["unused_slots"]
    assert part in answer.text.removeprefix(HONEST)
