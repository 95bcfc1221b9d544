"""The half that is only for scoring. Do not read it while improving Tagtalk."""

from benchmarks.questions.sheet import Question
from benchmarks.questions.unseen import brewery, chargers, common, fab, moulding, wind


def questions() -> list[Question]:
    topics = (moulding, wind, brewery, fab, chargers, common)
    return [question for topic in topics for question in topic.questions()]
