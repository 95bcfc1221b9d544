"""Whether the plain sum, or a verdict on the trend, was asked for."""

import pytest

from tests.reading.plant import Talk


@pytest.mark.parametrize(
    ("turns", "is_plain"),
    [
        (["total flow"], False),
        (["sum of flow"], True),
        (["유량 총량"], False),
        (["유량 합계"], True),
        (["sum of flow", "and in March?"], True),
        (["sum of flow", "and the total?"], False),
    ],
)
def test_a_sum_is_told_from_a_total(turns, is_plain):
    request = Talk().request(*turns)
    assert (request.stats, request.plain_sum) == (("sum",), is_plain)


@pytest.mark.parametrize(
    ("turns", "is_asked"),
    [
        (["is the flow rising?"], True),
        (["is there a downward trend in flow?"], True),
        (["유량이 증가 추세야?"], True),
        (["유량이 줄고 있어?"], True),
        (["average flow", "is it trending up?", "and in March?"], True),
        (["is the flow trending up?", "what is the maximum?"], False),
        (["flow trend"], False),
        (["how often was the flow rising above 50?"], False),
    ],
)
def test_a_verdict_on_the_trend(turns, is_asked):
    assert Talk().request(*turns).trend == is_asked
