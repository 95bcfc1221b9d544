import pytest

from tests.reading.plant import SHOPS, Talk


@pytest.mark.parametrize(
    "question",
    [
        "outlet minus inlet pressure yesterday",
        "mean outlet pressure - inlet pressure",
        "subtract the inlet pressure from the outlet pressure",
        "max of inlet pressure plus outlet pressure",
        "sum of inlet and outlet pressure",
        "largest difference between outlet and inlet pressure",
        "plot the difference between outlet and inlet pressure",
        "when was the difference between outlet and inlet pressure above 3?",
        "how often was the inlet pressure above the outlet pressure?",
        "average pressure drop across the filter",
        "ratio of energy to flow",
        "energy as a percentage of flow",
        "average energy per flow",
        "flow times temperature",
        "출구 압력에서 입구 압력을 뺀 값의 평균",
        "출구 압력과 입구 압력 차이의 최댓값",
        "유량 나누기 온도",
    ],
)
def test_arithmetic_between_tags_is_declined(question):
    reply = Talk().plan(question).reply
    assert (reply.outcome, reply.lines[0].key) == ("declined", "declined.arithmetic")


def test_so_is_the_largest_difference_between_two_shops():
    assert Talk(SHOPS).plan("수원점과 부산점 매출 차이가 가장 컸던 날").reply.outcome == "declined"


@pytest.mark.parametrize(
    "question",
    [
        "average difference between outlet and inlet pressure",
        "difference between the max outlet pressure and the max inlet pressure",
        "was the mean outlet pressure higher than the inlet pressure?",
        "plot flow plus temperature",
        "mean flow and temperature per day",
        "flow - temperature correlation",
        "유량/온도 평균",
    ],
)
def test_two_tags_side_by_side_are_no_arithmetic(question):
    assert len(Talk().request(question).tags) == 2
