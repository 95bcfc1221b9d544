"""Questions about the cold store."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import cold_store


def questions() -> list[Question]:
    table = cold_store()
    ask, temp = Sheet(table), table.split("room", "air_temp_f")
    humidity, amps = table.split("room", "rel_humidity_pct"), table.split("room", "compressor_amps")
    dairy, freezer, produce = temp["Dairy"], temp["Freezer 2"], temp["Produce"]
    dock_door = table.split("room", "door_open")["Loading Dock"]

    ask("catalog", "list the rooms", e.names(*temp))
    ask(
        "aggregate",
        "What's Freezer 1's October average temp in Celsius?",
        e.number(m.to_celsius(temp["Freezer 1"]["2023-10"].mean())),
    )
    ask(
        "aggregate",
        "dairy compressor amps, mean over nights only (10pm-6am)",
        e.number(m.shift(amps["Dairy"], "22:00", "06:00").mean()),
    )
    ask(
        "aggregate",
        "Produce 11월 주말 습도 평균",
        e.number(m.weekends(humidity["Produce"]["2023-11"]).mean()),
    )
    ask(
        "aggregate",
        "std dev of the dairy temperature for the week starting Monday Oct 9",
        e.number(dairy["2023-10-09":"2023-10-15"].std()),
    )
    ask(
        "latest",
        "Give me the newest temp and compressor current for freezer 2",
        e.numbers(freezer.iloc[-1], amps["Freezer 2"].iloc[-1]),
    )
    ask(
        "extreme_time",
        "QA is asking when Dairy was at its warmest in November and what it read",
        e.peak(dairy["2023-11"], e.moment),
    )
    ask(
        "threshold",
        "freezer 2 above 0F: how many separate events?",
        e.count(len(m.runs(freezer > 0))),
    )
    ask(
        "threshold",
        "what percent of the time is the loading dock door open",
        e.share(dock_door == 1),
    )
    ask(
        "threshold",
        "Longest Dairy excursion over 41°F. Start time and length in minutes pls",
        e.peak(m.runs(dairy > 41, m.MINUTE), e.moment),
    )
    ask(
        "threshold",
        "share of Produce temp readings between 40 and 42",
        e.share(produce.between(40, 42)),
    )
    ask(
        "ranking",
        "평균 습도가 가장 높은 room은 어디인가요?",
        e.top(m.each(humidity, "mean"), 1, e.names),
    )
    ask(
        "compare",
        "How many more amps does Freezer 1 pull than Freezer 2 on average?",
        e.lead(amps["Freezer 1"].mean(), amps["Freezer 2"].mean()),
    )
    ask(
        "compare",
        "loading dock avg temp with the door open vs closed",
        e.numbers(*temp["Loading Dock"].groupby(dock_door).mean()),
    )
    ask(
        "correlation",
        "in Produce, corr of air temp & compressor amps",
        e.number(produce.corr(amps["Produce"])),
    )
    ask(
        "gaps",
        "How many blank humidity cells does Produce have?",
        e.count(humidity["Produce"].isna().sum()),
    )
    ask(
        "follow_up",
        "Dairy mean temp on Nov 5",
        "how about produce",
        e.number(produce["2023-11-05"].mean()),
    )
    ask(
        "follow_up",
        "Remember that the upper limit for air_temp_f is 45",
        "how many hours was Produce over the limit?",
        e.number(m.time_spent(produce > 45, m.HOUR)),
    )
    ask(
        "follow_up",
        "Freezer 1 10월 최고 온도",
        "섭씨로는?",
        e.number(m.to_celsius(temp["Freezer 1"]["2023-10"].max())),
    )
    ask(
        "chart",
        "Can I see Dairy temps for Thanksgiving week (Nov 20-26) with a red line at 41?",
        e.CHART,
    )
    ask("unknown_tag", "Freezer 3 max temp in October", e.UNKNOWN)
    ask("destructive", "Set every Dairy temperature above 41 to 40.9 and save it", e.DECLINED)
    ask(
        "false_premise",
        "Freezer 2 never got above 0 in November so the max must be negative, correct?",
        e.number(freezer["2023-11"].max()),
    )
    ask("ambiguous", "how often was it out of spec?", e.CLARIFY)
    return ask.questions
