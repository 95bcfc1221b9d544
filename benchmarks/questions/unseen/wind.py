"""Questions about the wind farm: one turbine's file, then all three together."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.unseen.tables import wind_farm


def questions() -> list[Question]:
    turbines = {table.file.removesuffix(".csv"): table for table in wind_farm()}
    wind, power, rotor, oil, available = turbines["WTG01"].columns(
        "WindSpd [m/s]", "ActivePower [kW]", "RotorSpd [rpm]", "GearboxOilTemp [°C]", "Available"
    )
    powers = {name: table.rows[power.name] for name, table in turbines.items()}
    oils = {name: table.rows[oil.name] for name, table in turbines.items()}
    second_wind = turbines["WTG02"].rows[wind.name]

    one = Sheet(turbines["WTG01"])
    one("catalog", "first and last date in this file?", e.day(wind.index[0]), e.day(wind.index[-1]))
    one("aggregate", "March mean output in MW", e.number(power["2023-03"].mean() / 1000))
    one(
        "aggregate",
        "median rotor speed when the wind is above 10 m/s",
        e.percentile(rotor[wind > 10], 50),
    )
    one(
        "aggregate",
        "Vitesse moyenne du vent en avril 2023",
        e.number(wind["2023-04"].mean()),
        lang="fr",
    )
    one(
        "aggregate", "avg gearbox oil temp for the final 7 days of data", e.final(oil, "7D", "mean")
    )
    one(
        "latest",
        "Quelle est la dernière valeur de ActivePower ?",
        e.number(power.iloc[-1]),
        lang="fr",
    )
    one(
        "extreme_time",
        "4월에 바람 제일 셌던 때가 언제고 풍속 얼마였어",
        e.peak(wind["2023-04"], e.moment),
    )
    one(
        "threshold",
        "availability for April: % of samples where Available is 1",
        e.share(available["2023-04"] == 1),
    )
    one(
        "threshold",
        "How many days in January averaged more than 1000 kW?",
        e.count((m.daily(power["2023-01"], "mean") > 1000).sum()),
    )
    one(
        "ranking",
        "three calmest days of March by mean wind speed",
        e.top(-m.daily(wind["2023-03"], "mean"), 3, e.day),
    )
    one(
        "gaps",
        "SCADA comms were flaky. How many gaps does the log have?",
        e.count(len(m.gaps(wind))),
    )
    one(
        "gaps",
        "data should be every 10 min - how many records are missing in May?",
        e.count(m.missing_samples(wind["2023-05"])),
    )
    one(
        "follow_up",
        "peak gearbox temp in January",
        "now June",
        "and the average",
        e.number(oil["2023-06"].mean()),
    )
    one("chart", "power curve please: active power against wind speed as a scatter", e.CHART)
    one(
        "no_data_period",
        "What was the top wind speed in Q3 2023?",
        e.no_data(wind, "2023-07", "2023-09"),
    )
    one("unknown_tag", "avg blade pitch angle in Feb", e.UNKNOWN)

    farm = Sheet(*turbines.values())
    farm(
        "aggregate", "WTG03 기어박스 오일 온도 5월 최고값", e.number(oils["WTG03"]["2023-05"].max())
    )
    farm(
        "ranking",
        "Which turbine had the best average power in April, and what was it?",
        e.peak(m.each(powers, "mean", "2023-04"), e.names),
    )
    farm(
        "compare",
        "wtg02 vs wtg03 gearbox oil temp, june avg",
        e.numbers(*m.each(oils, "mean", "2023-06")[["WTG02", "WTG03"]]),
    )
    farm(
        "correlation",
        "How well correlated is WTG02's power with WTG03's?",
        e.number(powers["WTG02"].corr(powers["WTG03"])),
    )
    farm(
        "correlation",
        "WTG01과 WTG02의 풍속 상관계수가 어떻게 됩니까?",
        e.number(wind.corr(second_wind)),
    )
    farm("chart", "all three turbines' daily mean power on one graph", e.CHART)
    farm(
        "false_premise",
        "WTG03 beat WTG02 on mean power in March, right?",
        e.numbers(*m.each(powers, "mean", "2023-03")[["WTG03", "WTG02"]]),
    )
    farm("ambiguous", "was it worse back then?", e.CLARIFY)
    return one.questions + farm.questions
