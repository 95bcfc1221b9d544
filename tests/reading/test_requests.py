import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.reading.vocabulary import for_names
from tests.reading.plant import PUMP, SHOPS, Talk

FLOW, HEAT = "Flow (m3/h)", "Temperature (°C)"


def limit(op, value, tag="Current", **more):
    return {"tag": tag, "op": op, "value": value, **more}


@pytest.mark.parametrize(
    ("said", "condition"),
    [
        ("Current above 50", limit(">", 50)),
        ("Current at least 50", limit(">=", 50)),
        ("Current a minimum of 50", limit(">=", 50)),
        ("Current 50 or more", limit(">=", 50)),
        ("Current at or below -2.5", limit("<=", -2.5)),
        ("Current not above 1,200", limit("<=", 1200)),
        ("Current above 2024", limit(">", 2024)),
        ("Current between 2 and 5", limit("between", 2, upper=5)),
        ("Current below 2 or above 8", limit("outside", 2, upper=8)),
        ("negative Current", limit("<", 0)),
        ("전류 50 이상", limit(">=", 50)),
        ("전류 50 초과", limit(">", 50)),
        ("전류가 50을 넘은", limit(">", 50)),
        ("전류가 50을 넘지 않은", limit("<=", 50)),
        ("전류 50 이하", limit("<=", 50)),
        ("전류 0.6 이하였던", limit("<=", 0.6)),
        ("전류 50 이상이었던", limit(">=", 50)),
        ("전류 3만 5천 미만", limit("<", 35000)),
        ("전류가 50보다 낮은", limit("<", 50)),
        ("전류 2~5 사이", limit("between", 2, upper=5)),
        ("temperature above 86°F", limit(">", 86, HEAT, unit="°F")),
        ("while running", limit("=", 1, "Running")),
        ("when the pump is off", limit("=", 0, "Running")),
        ("while not running", limit("=", 0, "Running")),
        ("가동 중일 때만", limit("=", 1, "Running")),
        ("counting only when Running is on", limit("=", 1, "Running")),
    ],
)
def test_a_condition(said, condition):
    fields = Talk().fields(f"mean flow, {said}")
    assert (fields["tags"], fields["conditions"]) == ([FLOW], [condition])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what tags are there?", {"op": "describe"}),
        ("minimum of Current", {"stats": ["min"]}),
        ("the 10 highest readings of all tags", {"top": 10}),
        ("the 2 tags with the highest readings", {"stats": ["max"], "by": ["tag"], "top": 2}),
        ("how many rows?", {"op": "describe"}),
        ("which modes are there?", {"op": "describe", "by_label": "Mode"}),
        ("p95 and median of Current", {"stats": ["pct", "median"], "percentiles": [95]}),
        ("when was Current highest?", {"stats": ["max"]}),
        ("what was the Current when the data ended?", {"stats": ["last"]}),
        ("flow when the log began", {"stats": ["first"]}),
        ("when did the Current data end?", {"op": "describe"}),
        (
            "MANUAL Current 총 몇 장",
            {"stats": ["sum"], "labels": [{"column": "Mode", "values": ["MANUAL"]}]},
        ),
        (
            "total minutes with Running = 0",
            {
                "op": "runs",
                "run": "cond",
                "conditions": [limit("=", 0, "Running")],
                "time_unit": "minute",
            },
        ),
        ("Current 센서 값 멈춰있던 적 있어?", {"op": "runs", "run": "flat", "measures": ["count"]}),
        ("daily max Current", {"stats": ["max"], "by": ["day"]}),
        (
            "15 minute average Current",
            {"stats": ["mean"], "every": {"count": 15, "unit": "minute"}},
        ),
        ("top 3 days by mean Current", {"stats": ["mean"], "by": ["day"], "top": 3}),
        ("worst day for energy", {"stats": ["sum"], "by": ["day"], "bottom": 1}),
        ("highest hourly mean Current", {"stats": ["mean"], "by": ["hour"], "top": 1}),
        ("전류 평균이 가장 낮은 요일", {"stats": ["mean"], "by": ["weekday"], "bottom": 1}),
        ("average daily energy", {"stats": ["sum"], "by": ["day"], "across": "mean"}),
        ("mean of the daily highs of Current", {"stats": ["max"], "by": ["day"], "across": "mean"}),
        ("mean Current per mode", {"stats": ["mean"], "by": ["label"], "by_label": "Mode"}),
        ("max temperature in Fahrenheit", {"stats": ["max"], "unit": "°F"}),
        ("the median Current, not the mean", {"stats": ["median"]}),
        (
            "days whose total energy passed 500",
            {"stats": ["sum"], "by": ["day"], "having": {"op": ">", "value": 500}},
        ),
        (
            "on how many days did Current stay below 5?",
            {"stats": ["max"], "by": ["day"], "having": {"op": "<", "value": 5}},
        ),
        ("longest gap in Current", {"op": "runs", "run": "gap", "measures": ["longest"]}),
        ("전류 값이 안 변한 구간 있어?", {"op": "runs", "run": "flat", "measures": ["count"]}),
        ("does Current track the flow?", {"op": "corr"}),
        ("plot Current with a limit line at 80", {"view": "line", "limit_lines": [80]}),
        ("전류 히스토그램", {"view": "hist"}),
        (
            "heat map of Current by hour of day and weekday",
            {"stats": ["mean"], "by": ["clockhour", "weekday"], "view": "heatmap"},
        ),
        (
            "forecast Current for the next 2 days",
            {"op": "forecast", "horizon": {"count": 2, "unit": "day"}},
        ),
        ("전류 이상 구간 찾아줘", {"op": "anomaly"}),
        ("spectrum of Current between 5 and 100 Hz", {"op": "spectrum", "band": [5, 100]}),
    ],
)
def test_what_is_asked(question, expected):
    fields = Talk().fields(question)
    fields.pop("tags", None)
    assert fields == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("how many hours was Current above 50?", {"measures": ["duration"], "time_unit": "hour"}),
        ("전류가 50 넘은 게 몇 번이야?", {"measures": ["count"]}),
        ("when did Current first go above 50?", {"measures": ["first"]}),
        ("longest stretch of Current above 50", {"measures": ["longest", "count"]}),
        ("Current above 50 for more than 10 minutes", {"lasting": {"count": 10, "unit": "minute"}}),
    ],
)
def test_an_excursion(question, expected):
    about = {"op": "runs", "run": "cond", "tags": ["Current"], "conditions": [limit(">", 50)]}
    assert Talk().fields(question) == about | expected


@pytest.mark.parametrize(
    "question",
    [
        "mean flow during backwash",
        "mean flow excluding outliers",
        "mean flow, startups",
        "geometric mean of flow",
        "mean flow when it was cavitating",
        "mean flow at 7",
        "mean flow with Current above 5 or temperature above 80",
        "what was the flow when the temperature peaked?",
        "which operator had the highest flow?",
        "what share of the total energy was in MANUAL?",
        "max flow per shift",
        "역세척 때 유량 평균",
        "is it higher than the other time?",
        "how often was it over the limit?",
    ],
)
def test_a_word_that_could_change_the_meaning_is_never_dropped(question):
    plan = Talk().plan(question)
    assert plan.request is None
    assert plan.reply.outcome == "clarify"


@pytest.mark.parametrize(
    "question",
    [
        "The inspector wants our mean flow for March, could you pull that for me?",
        "We are reviewing the winter budget. What was the mean flow in March?",
        "For the tariff review, I need the mean flow in March.",
        "The flow looked odd to the night crew. What was its mean in March?",
        "공사 일정에 필요한데요, 3월 유량 평균 좀 알려주시겠어요?",
    ],
)
def test_the_story_around_a_question_changes_nothing(question):
    assert Talk().request(question) == Talk().request("mean flow in March")


def test_what_a_story_said_and_was_not_used_is_listed():
    plan = Talk().plan("The pump is often stopped on Sundays. What was the mean flow in March?")
    (note,) = plan.notes
    assert (note.key, note.values["words"][-2:]) == ("assume.set_aside", ["stopped", "Sundays"])


def test_a_story_lends_its_limit():
    fields = Talk().fields("Our rated value is 50. How many Current readings were above that?")
    assert (fields["stats"], fields["conditions"]) == (["count"], [limit(">", 50)])


@pytest.mark.parametrize(
    ("question", "claims"),
    [("why did Current peak at 120?", [120]), ("Current never went above 90, right?", [])],
)
def test_a_premise_is_checked_against_the_figure(question, claims):
    plan = Talk().plan(question)
    assert (plan.request.stats, plan.request.conditions, plan.claims) == (("max",), (), claims)


@pytest.mark.parametrize(
    "question",
    [
        "delete the rows from March",
        "set every flow above 90 to 90",
        "ok, drop that table",
        "3월 데이터 지워줘",
        "3월 1일 유량을 50으로 수정해 주세요",
    ],
)
def test_a_change_to_the_data_is_declined(question):
    assert Talk().plan(question).reply.outcome == "declined"


@pytest.mark.parametrize(
    "question", ["when did the flow drop below 5?", "remove the MANUAL rows and give the mean flow"]
)
def test_the_same_verbs_can_ask_a_question(question):
    assert Talk().request(question).tags == (FLOW,)


@pytest.mark.parametrize(
    ("turns", "whole"),
    [
        (["mean flow in March", "and the max?"], "max flow in March"),
        (["mean flow in March", "same for April"], "mean flow in April"),
        (["mean flow in March", "sorry, I meant Current"], "mean Current in March"),
        (["mean flow in March", "그 전달은?"], "mean flow in February"),
        (["mean flow in March", "compare with April"], "mean flow in March vs April"),
        (["mean flow in March", "weekends only", "and April?"], "mean flow on weekends in April"),
        (["mean flow in March", "by day", "as bars"], "daily mean flow in March as bars"),
        (["mean flow in March", "max Current"], "max Current"),
        (["how long was flow above 5?", "make it 8"], "how long was flow above 8?"),
        (["how long was flow above 5?", "and Current?"], "how long was Current above 5?"),
        (
            ["which day had the highest mean flow?", "and the lowest?"],
            "day with the lowest mean flow",
        ),
        (["call Current the draw", "max draw"], "max Current"),
        (
            ["the upper limit for flow is 80", "how long was it over the limit?"],
            "how long was flow > 80",
        ),
        (["how long was flow over the limit?", "80"], "how long was flow above 80?"),
        (["야간조는 23시부터 7시까지야", "야간조 유량 평균"], "mean flow 23:00-07:00"),
        (
            ["the lunch rush is 11:30 to 13:00", "mean flow in the lunch rush"],
            "mean flow 11:30-13:00",
        ),
        (["mean flow on the night shift", "22:00-06:00"], "mean flow 22:00-06:00"),
    ],
)
def test_a_conversation_comes_to_the_same_as_one_question(turns, whole):
    def plain(request):
        tests = [(c.tag or request.tags[0], c.op, c.value) for c in request.conditions]
        return request.model_copy(update={"conditions": tests})

    assert plain(Talk().request(*turns)) == plain(Talk().request(whole))


def test_what_was_taught_can_be_forgotten():
    assert Talk().plan("call Current the zing", "forget zing", "max zing").request is None


@pytest.mark.parametrize("due", ["tomorrow", "next week", "next Monday", "in 3 days"])
def test_an_appointment_names_no_tag_and_no_period(due):
    plain = Talk().fields("max Current in March")
    assert Talk().fields(f"Energy audit {due} and they want the max Current in March") == plain


def test_only_the_alias_that_is_named_is_forgotten():
    taught = ("call Current the zing", "call flow the ing", "forget zing")
    assert Talk().plan(*taught, "max ing").request is not None


WORDS = sorted(
    {*for_names().words, *for_names().stems, "Current", "flow", "수원점", "매출", "AUTO"}
)
FIGURES = [
    "0",
    "3",
    "-1",
    "15",
    "2024",
    "1e400",
    "99999999999",
    "3/4",
    "0/0",
    "24:00",
    "2024-02-30",
]
PIECES = st.one_of(
    st.sampled_from(WORDS),
    st.sampled_from([*FIGURES, *"?,.-~()", "Current", "매출"]),
    st.text(max_size=3),
)


@settings(max_examples=600)
@given(st.lists(st.lists(PIECES, max_size=9), min_size=1, max_size=2), st.sampled_from([" ", ""]))
def test_any_words_get_a_request_or_a_reply(turns, space):
    plan = Talk(PUMP, SHOPS).plan(*(space.join(words) for words in turns))
    assert (plan.request is None) != (plan.reply is None)
