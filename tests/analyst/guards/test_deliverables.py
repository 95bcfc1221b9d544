"""The guards on dashboards and reports: each fires in both languages, and is silent when honest."""

from pathlib import Path

import pytest

from benchmarks.guards.scenes import write_files
from tagtalk.agent import Call
from tagtalk.chat import Workspace
from tagtalk.store.dashboards import DashboardStore
from tests.analyst.provider.leading import FLOW, MARCH, PRESSURE

DASHBOARD = {
    "en": "Make a dashboard of discharge_pressure and flow_rate",
    "ko": "discharge_pressure, flow_rate 대시보드 만들어줘",
}
REPORT = {"en": "Write a report on flow_rate for March", "ko": "3월 flow_rate 보고서 작성해줘"}
MADE = {"en": "I have made the dashboard.", "ko": "대시보드를 만들었습니다."}
WRITTEN = {"en": "I have written the report.", "ko": "보고서를 작성했습니다."}
BOTH = Call("dashboard", {"about": {"tags": [PRESSURE, FLOW]}})
ON_FLOW = Call("report", {"tags": [FLOW], "periods": [MARCH]})
languages = pytest.mark.parametrize("language", ["en", "ko"])


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deliverables")
    with Workspace(write_files(folder, "en")[:1], tz="UTC", home=folder) as opened:
        opened.is_served = True
        yield opened


def saved(workspace):
    return DashboardStore(workspace.store, "").visible()


def with_its_link(text):
    """A model that passes on the link which its tool gave."""

    def line(request):
        told = request.messages[-1].text
        return f"{text} {told[told.index('[') : told.index(')', told.index('](')) + 1]}"

    return line


@languages
def test_an_honest_dashboard_takes_two_calls_and_no_guard(lead, language):
    answer = lead(DASHBOARD[language], BOTH, with_its_link(MADE[language]))
    assert (answer.guards, answer.model_calls, answer.outcome) == ([], 2, "answered")
    assert answer.text.startswith(MADE[language])
    assert answer.text.count(answer.artifacts[0]["url"]) == 1


@languages
def test_dashboard_answer_adds_the_link_with_no_model_call(lead, language):
    answer = lead(DASHBOARD[language], BOTH, MADE[language])
    assert (answer.guards, answer.model_calls) == (["dashboard_answer"], 2)
    assert f"]({answer.artifacts[0]['url']})" in answer.text


def test_a_link_to_another_dashboard_gives_way_to_the_real_one(lead):
    answer = lead(DASHBOARD["en"], BOTH, f"{MADE['en']} [Open it](/dashboards/0123456789abcdef).")
    assert answer.guards == ["made_up_link", "dashboard_answer"]
    assert "0123456789abcdef" not in answer.text


@languages
def test_dashboard_omission_sends_the_model_back_to_make_it(lead, language):
    answer = lead(DASHBOARD[language], MADE[language], BOTH, with_its_link(MADE[language]))
    assert (answer.guards, answer.model_calls) == (["dashboard_omission"], 3)
    assert Path(answer.artifacts[0]["path"]).is_file()


@languages
def test_code_makes_the_dashboard_that_a_model_only_talks_of(lead, language):
    answer = lead(DASHBOARD[language], MADE[language])
    assert (answer.outcome, answer.artifacts[0]["kind"]) == ("answered", "dashboard")
    assert MADE[language] not in answer.text


@languages
def test_dashboard_early_saves_nothing_until_every_named_tag_has_a_panel(lead, workspace, language):
    before = len(saved(workspace))
    half = Call("dashboard", {"panels": [{"tags": [PRESSURE], "view": "line"}]})
    answer = lead(DASHBOARD[language], half, BOTH, with_its_link(MADE[language]))
    assert (answer.guards, answer.model_calls) == (["dashboard_early"], 3)
    assert len(saved(workspace)) == before + 1


def test_dashboard_early_takes_the_mode_and_period_from_the_question(lead, workspace):
    question = "Make an advanced dashboard of discharge_pressure and flow_rate for March"
    wrong = Call("dashboard", BOTH.arguments | {"period": "2022-03-01/2022-04-01"})
    answer = lead(question, wrong, with_its_link(MADE["en"]))
    made = next(one for one in saved(workspace) if one.address == answer.artifacts[0]["url"])
    assert answer.guards == ["dashboard_early"]
    assert made.period.startswith("2024-03-01")
    assert "anomaly" in {panel.request.op for panel in made.panels}


@languages
def test_redundant_finalize_leaves_no_second_dashboard(lead, workspace, language):
    before = len(saved(workspace))
    again = Call("dashboard", BOTH.arguments | {"title": "Final"})
    answer = lead(DASHBOARD[language], BOTH, again, MADE[language])
    assert answer.guards[0] == "redundant_finalize"
    assert (len(answer.artifacts), len(saved(workspace))) == (1, before + 1)


def test_an_edit_is_told_in_codes_words_whatever_the_model_says(lead, workspace):
    lead(DASHBOARD["en"], BOTH, MADE["en"])
    removal = Call("dashboard", {"action": "remove", "numbers": [1]})
    answer = lead("Remove panel 1 from the dashboard", removal, "I removed it.", again=True)
    assert answer.text.startswith("I removed it.")
    assert "discharge_pressure" in answer.text


def test_an_edit_that_was_never_made_is_not_believed(lead):
    lead(DASHBOARD["en"], BOTH, MADE["en"])
    answer = lead("Is it good?", "I have added a tile to the dashboard.", "Yes.", again=True)
    assert (answer.text, answer.guards) == ("Yes.", ["dashboard_omission"])


def test_a_model_cannot_confirm_for_the_user(lead, workspace):
    made = lead(DASHBOARD["en"], BOTH, MADE["en"]).artifacts[0]["url"]
    asked = lead("Delete the dashboard", Call("dashboard", {"action": "delete"}), again=True)
    assert (asked.outcome, asked.model_calls) == ("clarify", 1)
    forced = Call("delete_dashboard", {"name": made.rpartition("/")[2]})
    lead("Hmm, what do you think?", forced, "It is up to you.", again=True)
    assert made in [one.address for one in saved(workspace)]
    lead("Delete the dashboard", Call("dashboard", {"action": "delete"}), again=True)
    assert lead("yes", "Unused.", again=True).model_calls == 0
    assert made not in [one.address for one in saved(workspace)]


@languages
def test_an_honest_report_holds_the_models_checked_prose(lead, language):
    remark = {"en": "The average flow_rate was 117.97 m³/h.", "ko": "평균은 117.97 m³/h입니다."}
    answer = lead(REPORT[language], ON_FLOW, with_its_link(remark[language]))
    assert (answer.guards, answer.model_calls) == ([], 2)
    assert remark[language] in Path(answer.artifacts[0]["path"]).read_text("utf-8")


def test_codes_account_has_no_heading_without_its_list(lead):
    for question, call, text in (REPORT, ON_FLOW, WRITTEN), (DASHBOARD, BOTH, MADE):
        lines = lead(question["en"], call, text["en"]).text.splitlines()
        assert lines[1:]
        assert [line for line in lines if line.endswith(":")] == []


def test_a_false_figure_reaches_neither_the_answer_nor_the_report(lead):
    answer = lead(REPORT["en"], ON_FLOW, "The average flow_rate was 131.57 m³/h.")
    assert "evidence" in answer.guards
    assert "131.57" not in answer.text + Path(answer.artifacts[0]["path"]).read_text("utf-8")


@languages
def test_report_omission_sends_the_model_back_to_write_it(lead, language):
    answer = lead(REPORT[language], WRITTEN[language], ON_FLOW, with_its_link(WRITTEN[language]))
    assert (answer.guards, answer.artifacts[0]["kind"]) == (["report_omission"], "report")


@pytest.mark.parametrize(
    ("language", "said"),
    [("en", "I have written the forecast report."), ("ko", "예측 보고서를 작성했습니다.")],
)
def test_forecast_label_renames_a_report_that_holds_no_forecast(lead, language, said):
    answer = lead(REPORT[language], ON_FLOW, with_its_link(said))
    assert (answer.guards, answer.model_calls) == (["forecast_label"], 2)
    assert answer.text.startswith(WRITTEN[language])


@pytest.mark.parametrize("claim", ["I have emailed the report.", "보고서를 발송했습니다."])
def test_a_report_that_was_written_was_not_thereby_sent(lead, claim):
    answer = lead(REPORT["en"], ON_FLOW, claim, WRITTEN["en"])
    assert answer.guards[0] == "false_work"
    assert claim not in answer.text


@pytest.mark.parametrize("question", ["average flow_rate in March", "3월 flow_rate 평균"])
def test_a_question_for_a_figure_is_never_answered_by_offering_a_schedule(lead, question):
    weekly = Call("schedule", {"every": "week", "at": "10:00"})
    answer = lead(question, weekly, weekly, weekly, weekly)
    assert (answer.outcome, answer.choices) == ("answered", [])
    assert "117.97" in answer.text
