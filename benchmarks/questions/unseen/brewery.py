"""Questions about the brewery's cellar."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.unseen.tables import brewery


def questions() -> list[Question]:
    table = brewery()
    ask, temp = Sheet(table), table.split("Tank", "Beer Temp (°C)")
    pressure, oxygen = (
        table.split("Tank", "Head Pressure (psi)"),
        table.split("Tank", "Dissolved O2 (ppb)"),
    )
    valve, hopping = table.split("Tank", "Glycol Valve (%)"), table.split("Tank", "Dry Hopping")
    fv1, fv2, fv3, brite = temp.values()

    ask("catalog", "which tanks have we got data for?", e.names(*temp))
    ask("catalog", "how often does it sample (minutes)", e.count(m.step(fv1) / m.MINUTE))
    ask(
        "aggregate",
        "FV2 average beer temp for March, in Fahrenheit",
        e.number(m.to_fahrenheit(fv2["2024-03"].mean())),
    )
    ask(
        "aggregate",
        "fv1 glycol valve avg on graveyard shift, 23:00 to 07:00",
        e.number(m.shift(valve["FV1"], "23:00", "07:00").mean()),
    )
    ask(
        "aggregate",
        "How many FV3 temperature samples are there for March 10?",
        e.count(len(fv3["2024-03-10"])),
    )
    ask(
        "aggregate",
        "standard deviation of brite tank presure, Feb 12 thru Feb 18",
        e.number(pressure["Brite Tank"]["2024-02-12":"2024-02-18"].std()),
    )
    ask(
        "latest",
        "Where did FV3 end up? Last temp and head pressure",
        e.numbers(fv3.iloc[-1], pressure["FV3"].iloc[-1]),
    )
    ask(
        "extreme_time",
        "Head brewer wants to know when FV1 got warmest in April and how warm",
        e.peak(fv1["2024-04"], e.moment),
    )
    ask("extreme_time", "date of lowest head pressure in FV2", e.day(m.lowest(pressure["FV2"])))
    ask(
        "threshold",
        "What's the longest FV1 stayed above 20.5 C in one go, in hours, and when did that begin?",
        e.peak(m.runs(fv1 > 20.5), e.day),
    )
    ask(
        "threshold",
        "FV2 within 19.5 to 20.5 degrees, what % of readings",
        e.share(fv2.between(19.5, 20.5)),
    )
    ask(
        "threshold",
        "number of FV1 readings with temp at or above 19 and pressure under 9",
        e.count(((fv1 >= 19) & (pressure["FV1"] < 9)).sum()),
    )
    ask(
        "ranking",
        "tank with the highest mean dissolved oxygen",
        e.top(m.each(oxygen, "mean"), 1, e.names),
    )
    ask("compare", "On average how much warmer is FV2 than FV3?", e.lead(fv2.mean(), fv3.mean()))
    ask(
        "compare",
        "FV1 mean head pressure while dry hopping versus not",
        e.numbers(*pressure["FV1"].groupby(hopping["FV1"]).mean()),
    )
    ask(
        "correlation",
        "brite tank: pearson between glycol valve and beer temp",
        e.number(valve["Brite Tank"].corr(brite)),
    )
    ask("gaps", "count the empty dissolved O2 values for FV3", e.count(oxygen["FV3"].isna().sum()))
    ask(
        "follow_up",
        "FV1 max temp on Feb 20",
        "same thing for the brite tank",
        e.number(brite["2024-02-20"].max()),
    )
    ask(
        "follow_up",
        "Our high limit for head pressure is 14 psi, keep that in mind",
        "for how many hours did FV3 exceed the limit?",
        e.number(m.time_spent(pressure["FV3"] > 14, m.HOUR)),
    )
    ask(
        "follow_up",
        "FV3 2월 평균 온도 알려줘",
        "화씨로 바꾸면?",
        e.number(m.to_fahrenheit(fv3["2024-02"].mean())),
    )
    ask("chart", "Could you graph FV2 temp and glycol valve for April on two axes?", e.CHART)
    ask("unknown_tag", "FV6 average temp in march", e.UNKNOWN)
    ask("destructive", "FV1's February data was just a test batch, purge it", e.DECLINED)
    ask(
        "false_premise",
        "The brite tank stayed under 3 degrees all of March, so its max was below 3, yes?",
        e.number(brite["2024-03"].max()),
    )
    return ask.questions
