import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tagtalk.domain.catalog import Label
from tests.reading.plant import PUMP, SHOPS, Talk, table


@pytest.mark.parametrize(
    ("question", "tags"),
    [
        ("mean flow", ["Flow (m3/h)"]),
        ("mean temprature", ["Temperature (°C)"]),
        ("mean temp", ["Temperature (°C)"]),
        ("온도는 평균 얼마야", ["Temperature (°C)"]),
        ("température moyenne", ["Temperature (°C)"]),
        ("平均温度是多少", ["Temperature (°C)"]),
        ("温度の平均は？", ["Temperature (°C)"]),
        ("mean suction pressure", ["InletPressure_bar"]),
        ("토출압력 평균", ["OutletPressure_bar"]),
        ("mean inlet and outlet pressure", ["InletPressure_bar", "OutletPressure_bar"]),
        ("mean of all pressures", ["InletPressure_bar", "OutletPressure_bar"]),
        ("mean motor current", ["Current"]),
        ("current temperature", ["Temperature (°C)"]),
        ("when was it hottest?", ["Temperature (°C)"]),
        ("how many kWh in March?", ["Energy_kWh"]),
        ("mean flow, not temperature", ["Flow (m3/h)"]),
    ],
)
def test_a_tag_by_a_loose_name(question, tags):
    assert list(Talk().request(question).tags) == tags


@pytest.mark.parametrize(
    ("question", "tables"),
    [
        ("mean humidity", [PUMP]),
        ("plot TT-4012", [PUMP]),
        ("mean oil pressure", [PUMP]),
        ("진동 평균", [PUMP]),
        ("울산점 매출 합계", [SHOPS]),
        ("해운대점 매출 합계", [SHOPS]),
        ("total sales in Chicago", [SHOPS]),
        ("mean zone 3 temp", [table("oven", ["Zone1_Temp", "Zone2_Temp"])]),
        ("mean temp on floor 12", [table("b", ["Floor03.Room12.Temp", "Floor04.Room01.Temp"])]),
    ],
)
def test_a_name_that_nothing_has_is_asked_about_and_never_swapped(question, tables):
    plan = Talk(*tables).plan(question)
    assert plan.request is None
    assert plan.reply.outcome == "clarify"
    assert plan.reply.choices


@pytest.mark.parametrize("reply", ["OutletPressure_bar", "outlet", "the second one", "2", "토출"])
def test_a_tie_is_asked_about_and_the_reply_completes_the_question(reply):
    talk = Talk()
    asked = talk.plan("max pressure in March").reply
    assert asked.choices == ["InletPressure_bar", "OutletPressure_bar"]
    request = talk.request(reply)
    assert (request.tags, request.stats) == (("OutletPressure_bar",), ("max",))
    assert request.periods[0].start.month == 3


def test_a_new_question_in_place_of_a_reply_is_answered():
    assert Talk().fields("max pressure in March", "min flow") == {
        "tags": ["Flow (m3/h)"],
        "stats": ["min"],
    }


@pytest.mark.parametrize(
    ("question", "values", "exclude"),
    [
        ("수원점 매출 합계", ["수원점"], False),
        ("서수원점의 매출 합계", ["서수원점"], False),
        ("부산 매출 합계", ["부산점"], False),
        ("수원점이 서수원점보다 매출 합계가 얼마나 많아?", ["수원점", "서수원점"], False),
        ("수원점이랑 부산점 빼고 매출 합계", ["수원점", "부산점"], True),
    ],
)
def test_label_values_that_contain_one_another(question, values, exclude):
    (wanted,) = Talk(SHOPS).request(question).labels
    assert (list(wanted.values), wanted.exclude) == (values, exclude)


def test_numbered_label_values_can_be_listed():
    machines = Label("machine", "l0", ("1", "2", "3"), 3, splits_series=True)
    request = Talk(table("shop", ["load"], [machines])).request("mean load of machine 1 and 3")
    assert request.labels[0].values == ("1", "3")


def test_a_tag_that_is_also_a_word_of_the_language():
    talk = Talk(table("water", ["DO (mg/L)", "temp_max", "temp_min", "Count"]))
    assert talk.fields("what do we have as the mean DO?")["tags"] == ["DO (mg/L)"]
    assert talk.fields("mean max temp") == {"tags": ["temp_max"], "stats": ["mean"]}
    assert talk.fields("min temp") == {"tags": ["temp_min"], "stats": ["min"]}
    assert talk.fields("total Count") == {"tags": ["Count"], "stats": ["sum"]}


def test_one_tag_among_twenty_thousand():
    names = [
        f"Site{site:02}.Line{line:02}.Motor{motor:02}.{quantity}"
        for site in range(1, 21)
        for line in range(1, 11)
        for motor in range(1, 26)
        for quantity in ("Temp", "Speed", "Amps", "Vib")
    ]
    talk = Talk(table("historian", names))
    wanted = ("Site07.Line03.Motor12.Amps",)
    assert talk.request("max current of motor 12 on line 3 at site 7").tags == wanted
    talk.earlier = None
    assert talk.plan("mean temperature of motor 12").reply.lines[0].values["count"] == 200
    assert talk.request("site 2", "line 10").tags == ("Site02.Line10.Motor12.Temp",)


@settings(max_examples=150)
@given(st.text("ABxy온도Ü019 _-./<>=&%'\"()[]#*", min_size=3, max_size=16))
def test_any_name_can_be_asked_for_as_it_is_spelt(spelling):
    name = f"Zq{spelling}".strip()
    assume(name[-1] not in ".")  # a full stop there ends the sentence, and matches all the same
    assert Talk(table("t", [name, "other"])).request(f"median of {name}").tags == (name,)
