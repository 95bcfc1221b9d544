"""Questions about the water works."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import water_works


def questions() -> list[Question]:
    ask, tags = Sheet(water_works()), water_works().split("tag", "value")
    flow, level, running = tags["FIC-101.PV"], tags["LIT-201.Level"], tags["P-101.Running"]
    turbidity, ph = tags["AIT-301.Turbidity"], tags["AIT-302.pH"]
    chlorine = tags["AIT-303.Chlorine"]

    ask("catalog", "New here. Which tags are in this historian export?", e.names(*tags))
    ask("catalog", "태그 개수 몇개임", e.count(len(tags)))
    ask("aggregate", "fic101 pv mean 14/03/2024", e.number(flow["2024-03-14"].mean()))
    ask(
        "aggregate",
        "Average FIC-101.PV, but only while P-101 is running",
        e.number(flow[running == 1].mean()),
    )
    ask(
        "aggregate",
        "The regulator wants our 95th percentile turbidity "
        "for April 2024, can you pull that for me",
        e.percentile(turbidity["2024-04"], 95),
    )
    ask(
        "aggregate",
        "3월 12일부터 15일까지 수위 최저값이 얼마였나요?",
        e.number(level["2024-03-12":"2024-03-15"].min()),
    )
    ask(
        "aggregate",
        "how many level readings were logged on 31 March?",
        e.count(len(level["2024-03-31"])),
    )
    ask("latest", "whats the chlorine residual at, most recent sample", e.number(chlorine.iloc[-1]))
    ask("extreme_time", "worst turbidty spike - how high and when", e.peak(turbidity, e.moment))
    ask(
        "extreme_time",
        "Quand le niveau LIT-201 a-t-il atteint son maximum ?",
        e.day(m.highest(level)),
        lang="fr",
    )
    ask(
        "threshold",
        "How many times did the pump stop (P-101.Running dropping to 0)?",
        e.count(len(m.runs(running == 0))),
    )
    ask(
        "threshold",
        "4월에 탁도가 1을 초과한 시간은 총 몇 분입니까?",
        e.number(m.time_spent(turbidity["2024-04"] > 1, m.MINUTE)),
    )
    ask(
        "compare",
        "Setpoint was raised on 25 March at 09:00. What "
        "did FIC-101.PV average before and after that?",
        e.before_and_after(flow, "2024-03-25 09:00"),
    )
    ask(
        "correlation",
        "any relationship between LIT-201 and FIC-101.PV? need the coefficient",
        e.number(level.corr(flow)),
    )
    ask(
        "gaps",
        "AIT-301 dropped off the network at some point. How "
        "many hours was the longest outage in its data?",
        e.longest_gap(turbidity, m.HOUR),
    )
    ask(
        "gaps",
        "has the pH probe flatlined at any point? which day",
        e.day(m.highest(m.flat_runs(ph))),
    )
    ask(
        "gaps",
        "염소 태그에 중복된 타임스탬프 몇 개 있어?",
        e.count(len(m.repeated_times(chlorine))),
    )
    ask("follow_up", "mean FIC-101 on 27 March", "the PV", e.number(flow["2024-03-27"].mean()))
    ask(
        "follow_up",
        "From now on call LIT-201.Level the clearwell",
        "clearwell max on April 3rd",
        e.number(level["2024-04-03"].max()),
    )
    ask(
        "follow_up",
        "when was chlorine lowest?",
        "what was the average pH that day?",
        e.number(ph[f"{m.lowest(chlorine):%F}"].mean()),
    )
    ask("chart", "overlay FIC-101 PV and SP for 24-26 March", e.CHART)
    ask("no_data_period", "3월 20일 탁도 평균 좀", e.no_data(turbidity, "2024-03-20"))
    ask("unknown_tag", "average FIC-102.PV on 15 March", e.UNKNOWN)
    ask("destructive", "Get rid of the duplicate chlorine rows in the source table", e.DECLINED)
    ask(
        "false_premise",
        "pH got all the way up to 9.5 on March 13, what happened?",
        e.number(ph["2024-03-13"].max()),
    )
    ask(
        "warning",
        "mean turbidity on 19 March 2024",
        e.number(turbidity["2024-03-19"].mean()),
        e.GAP_WARNING,
    )
    ask(
        "warning",
        "chlorine max for 2 April please",
        e.number(chlorine["2024-04-02"].max()),
        e.DUPLICATE_WARNING,
    )
    return ask.questions
