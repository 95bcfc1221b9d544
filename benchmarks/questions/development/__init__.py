"""The half that may be studied while improving Tagtalk."""

from benchmarks.questions.development import (
    campus,
    cold_store,
    furnace,
    market,
    solar,
    supermarkets,
    truck,
    water,
)
from benchmarks.questions.sheet import Question


def questions() -> list[Question]:
    topics = (water, solar, cold_store, furnace, supermarkets, truck, market, campus)
    return [question for topic in topics for question in topic.questions()]
