"""Questions that must find one point among 20,000."""

from benchmarks.questions import expect as e
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import campus


def questions() -> list[Question]:
    ask, rows = Sheet(campus()), campus().rows

    def point(name: str):
        return rows["value"][rows["point"] == name]

    ask(
        "latest",
        "latest zone temp for building 7 floor 3 vav 12",
        e.number(point("Bldg07.Floor03.VAV12.ZoneTemp").iloc[-1]),
    )
    ask(
        "aggregate",
        "Bldg14 Floor09 VAV05 CO2 평균이요",
        e.number(point("Bldg14.Floor09.VAV05.CO2").mean()),
    )
    ask("unknown_tag", "max of Bldg27.Floor02.VAV08.Airflow", e.UNKNOWN)
    ask("ambiguous", "what's the damper position on VAV12?", e.CLARIFY)
    return ask.questions
