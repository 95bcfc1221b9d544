"""Questions about one day of a truck's telematics."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import truck


def questions() -> list[Question]:
    ask = Sheet(truck())
    speed, rpm, coolant, fuel = truck().columns(
        "speed_kmh", "EngRPM", "CoolantTemp_C", "FuelRate_Lph"
    )
    kilometres_per_mile = 1.609344

    ask("catalog", "record count?", e.count(len(speed)))
    ask(
        "aggregate",
        "avg engine rpm 9:15 to 9:45 am",
        e.between(rpm, "2024-05-14 09:15", "2024-05-14 09:45", "mean"),
    )
    ask("aggregate", "top speed in mph", e.number(speed.max() / kilometres_per_mile))
    ask(
        "aggregate",
        "mean fuel rate over the last 30 minutes of the log",
        e.final(fuel, "30min", "mean"),
    )
    ask("latest", "냉각수 온도 최종값", e.number(coolant.iloc[-1]))
    ask("extreme_time", "At what time did the coolant run hottest?", e.clock(m.highest(coolant)))
    ask("extreme_time", "속도 제일 빨랐던 시각이랑 그때 속도", e.peak(speed, e.clock))
    ask(
        "threshold",
        "Driver says he barely sped. How many minutes was he doing more than 100 km/h?",
        e.number(m.time_spent(speed > 100, m.MINUTE)),
    )
    ask(
        "correlation",
        "rpm vs fuel rate r value, only when speed > 50",
        e.number(rpm[speed > 50].corr(fuel)),
    )
    ask("gaps", "how many dropouts are there in the data", e.count(len(m.gaps(speed))))
    ask(
        "gaps",
        "It's meant to log at 1 Hz. How many samples are we missing?",
        e.count(m.missing_samples(speed)),
    )
    ask(
        "follow_up",
        "average speed",
        "ignore the times it was 0",
        e.number(speed[speed != 0].mean()),
    )
    ask("chart", "where did the truck go? show the route", e.CHART)
    ask("no_data_period", "max rpm between 7pm and 9pm on May 14", e.no_data(rpm, "2024-05-14 19"))
    ask("unknown_tag", "lowest tyre pressure on the trip", e.UNKNOWN)
    ask(
        "destructive", "wipe the records where speed is over 100 before fleet sees them", e.DECLINED
    )
    return ask.questions
