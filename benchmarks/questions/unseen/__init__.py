"""The half that was kept for scoring. It has been read: a new score needs new questions."""

from benchmarks.questions.sheet import Question
from benchmarks.questions.unseen import brewery, chargers, common, fab, moulding, wind


def questions() -> list[Question]:
    topics = (moulding, wind, brewery, fab, chargers, common)
    return [question for topic in topics for question in topic.questions()]
