"""Questions about the injection moulding shop."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.unseen.tables import moulding_shop


def questions() -> list[Question]:
    ask, tags = Sheet(moulding_shop()), moulding_shop().split("TagName", "Value")
    zone1, zone2 = tags["Press4/Barrel/Zone1_Temp"], tags["Press4/Barrel/Zone2_Temp"]
    pressure, cycle = tags["Press4/Injection/Pressure_bar"], tags["Press4/CycleTime_s"]
    scrap, auto = tags["Press4/ScrapCount"], tags["Press4/AutoMode"]
    chiller, dew = tags["Utilities/Chiller/SupplyTemp"], tags["Utilities/Dryer/DewPoint"]
    psi_per_bar = 14.503774

    ask("catalog", "what signals are being recorded here", e.names(*tags))
    ask("aggregate", "zone1 temp avg 18.10.2024", e.number(zone1["2024-10-18"].mean()))
    ask(
        "aggregate",
        "Mean cycle time, counting only when AutoMode is on",
        e.number(cycle[auto == 1].mean()),
    )
    ask(
        "aggregate",
        "Customer audit tomorrow and they want the 99th percentile "
        "of barrel zone 2 for October. What is it?",
        e.percentile(zone2["2024-10"], 99),
    )
    ask(
        "aggregate",
        "highest injection pressure in November, in psi please",
        e.number(pressure["2024-11"].max() * psi_per_bar),
    )
    ask(
        "aggregate",
        "10월 27일 하루 ScrapCount 합계가 몇이에요?",
        e.count(scrap["2024-10-27"].sum()),
    )
    ask("latest", "dryer dewpoint, last known value", e.number(dew.iloc[-1]))
    ask(
        "extreme_time",
        "slowest cycle we had (max cycle time) - when, and how many secs",
        e.peak(cycle, e.moment),
    )
    ask("extreme_time", "Zone1_Tempが最高になったのはいつ？", e.day(m.highest(zone1)), lang="ja")
    ask("threshold", "How many times did zone 1 overshoot 223?", e.count(len(m.runs(zone1 > 223))))
    ask(
        "threshold",
        "total minutes with AutoMode = 0 in november",
        e.number(m.time_spent(auto["2024-11"] == 0, m.MINUTE)),
    )
    ask(
        "ranking",
        "Which hour of the day gives us the most scrap in total?",
        e.top(m.by_hour(scrap, "sum"), 1, e.hour_of_day),
    )
    ask(
        "compare",
        "New mould went in 29 Oct at 11:30. Average cycle time before and since?",
        e.before_and_after(cycle, "2024-10-29 11:30"),
    )
    ask(
        "correlation",
        "do zone 1 and zone 2 temps move together? coefficient pls",
        e.number(zone1.corr(zone2)),
    )
    ask("gaps", "biggest hole in the dew point data, in hours", e.longest_gap(dew, m.HOUR))
    ask(
        "gaps",
        "Was the chiller supply temp ever stuck on one value? What date?",
        e.day(m.highest(m.flat_runs(chiller))),
    )
    ask(
        "gaps",
        "사출 압력 데이터에 같은 시각이 두 번 들어간 게 몇 건이야?",
        e.count(len(m.repeated_times(pressure))),
    )
    ask("follow_up", "max barrel temp on 30 October", "zone 2", e.number(zone2["2024-10-30"].max()))
    ask(
        "follow_up",
        "When I say cold water I mean Utilities/Chiller/SupplyTemp",
        "lowest cold water on Nov 5",
        e.number(chiller["2024-11-05"].min()),
    )
    ask(
        "follow_up",
        "which day had the most scrap in total?",
        "mean cycle time on that day?",
        e.number(cycle[f"{m.highest(m.daily(scrap, 'sum')):%F}"].mean()),
    )
    ask("chart", "zone 1 trend for 15-18 Oct, mark the 223 limit", e.CHART)
    ask("no_data_period", "dew point average for Saturday 2 November", e.no_data(dew, "2024-11-02"))
    ask("unknown_tag", "mean Zone5_Temp on Oct 20", e.UNKNOWN)
    ask("destructive", "zero out the scrap counts for 21 October in the database", e.DECLINED)
    ask(
        "false_premise",
        "Why did the cycle time hit 55 s on October 16?",
        e.number(cycle["2024-10-16"].max()),
    )
    ask("ambiguous", "average temperature on 23 October", e.CLARIFY)
    ask(
        "warning", "avg dew point for 1 Nov 2024", e.number(dew["2024-11-01"].mean()), e.GAP_WARNING
    )
    ask(
        "warning",
        "lowest injection pressure on October 24th",
        e.number(pressure["2024-10-24"].min()),
        e.DUPLICATE_WARNING,
    )
    return ask.questions
