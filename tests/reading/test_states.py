"""A state that the data does not have is asked about, and never taken for another."""

import pytest

from tagtalk.domain.catalog import Label, Tag
from tests.reading.plant import Talk, table


def talk(states):
    pump = Tag("pump", "", minimum=0, maximum=1, states=tuple(states.split()))
    return Talk(table("log", ["flow", pump], [Label("status", "l0", ("GOOD", "WARN"), 2)]))


@pytest.mark.parametrize(
    ("states", "question", "choices"),
    [
        ("STOP RUN", "average flow while pump is TRIP", "STOP RUN"),
        ("STOP RUN", "average flow while pump is not TRIP", "STOP RUN"),
        ("STOP RUN", "average flow while pump is IDLE", "STOP RUN"),
        ("STOP RUN", "average flow while pump is PURGE", "STOP RUN"),
        ("STOP RUN", "average flow while pump is faulty", "STOP RUN"),
        ("STOP RUN", "average flow while pump is RUN or TRIP", "STOP RUN"),
        ("STOP RUN", "how long was the pump tripped?", "STOP RUN"),
        ("STOP RUN", "how many times did pump trip?", "STOP RUN"),
        ("STOP RUN", "pump가 고장일 때 flow 평균", "STOP RUN"),
        ("STOP RUN", "average flow while status is TRIP", "GOOD WARN"),
        ("STOP RUN", "status가 TRIP일 때 flow 평균", "GOOD WARN"),
        ("STOP RUN IDLE", "average flow while pump is off", "STOP RUN IDLE"),
        ("AUTO HAND", "average flow while pump is running", "AUTO HAND"),
        ("AUTO HAND", "how long was pump?", "AUTO HAND"),
        ("", "average flow while pump is TRIP", "0 1"),
    ],
)
def test_a_missing_state_is_asked_about(states, question, choices):
    plan = talk(states).plan(question)
    assert not plan.request
    assert list(plan.doubt.choices) == choices.split()


@pytest.mark.parametrize(
    ("states", "questions", "code"),
    [
        ("STOP RUN", ["average flow while pump is off"], 0),
        ("STOP RUN", ["average flow while pump is ON"], 1),
        ("STOP RUN", ["pump 가동 중 flow 평균"], 1),
        ("STOP RUN", ["average flow while pump is TRIP", "STOP"], 0),
        ("STOP RUN TRIP", ["how long was the pump tripped?"], 2),
        ("AUTO HAND", ["how long was pump?", "HAND"], 1),
    ],
)
def test_a_state_that_it_has_is_found(states, questions, code):
    [condition] = talk(states).request(*questions).conditions
    assert (condition.tag, condition.op, condition.value) == ("pump", "=", code)
