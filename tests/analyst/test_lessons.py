"""A taught limit is stored in its tag's unit and on its side, or not at all."""

import pandas as pd
import pytest

from tagtalk.chat import Workspace
from tagtalk.domain.glossary import Limits

POWER, LEVEL = "power (kW)", "level"


@pytest.fixture
def taught(tmp_path):
    times = pd.date_range("2024-03-01", periods=6, freq="h").repeat(2)
    frame = pd.DataFrame({"time": times, "site": ["Ulsan", "Gumi"] * 6, POWER: range(12)})
    with Workspace([frame.assign(level=frame[POWER] / 2)], tz="UTC", home=tmp_path) as workspace:

        def teach(*lessons):
            chat = workspace.chat("none")
            for lesson in lessons:
                chat.ask(lesson)
            return workspace.store.glossary().limits

        yield teach


@pytest.mark.parametrize(
    ("lesson", "limits"),
    [
        ("the upper limit for power is 0.4 MW", {POWER: Limits(upper=400)}),
        ("power 하한은 0.2MW야", {POWER: Limits(lower=200)}),
        ("power has a lower limit of 200 kW and an upper limit of 1 MW", {POWER: Limits(200, 1e3)}),
        ("the limit for level is 7 m", {LEVEL: Limits(upper=7)}),
        ("power must stay above 40, that is the limit", {POWER: Limits(lower=40)}),
        ("power limit: it must not exceed 70", {POWER: Limits(upper=70)}),
        ("the limit for power is 4 bar", {}),
        ("the power limit is not 70", {}),
        ("the power limit for Ulsan is 70", {}),
    ],
)
def test_a_limit(taught, lesson, limits):
    assert taught(lesson) == limits


def test_a_lower_limit_above_the_upper_is_not_kept(taught):
    limits = taught("the upper limit for power is 60", "the lower limit for power is 80")
    assert limits == {POWER: Limits(upper=60)}
