"""Questions about the solar farm: one inverter's file, then all four files together."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import solar_farm


def questions() -> list[Question]:
    east, west, carport, mast = solar_farm()
    inverters = {"east": east, "west": west, "carport": carport}
    power, energy, heatsink, volts = east.columns(
        "AcPower_kW", "IntervalEnergy_kWh", "HeatsinkTemp_C", "DcVoltage_V"
    )
    sun, air, wind = mast.columns("Irradiance_Wm2", "AmbientTemp_C", "WindSpeed_ms")
    energies = {name: table.rows["IntervalEnergy_kWh"] for name, table in inverters.items()}
    heatsinks = {name: table.rows["HeatsinkTemp_C"] for name, table in inverters.items()}

    one = Sheet(east)
    one("catalog", "What period does the log cover?", e.day(power.index[0]), e.day(power.index[-1]))
    one(
        "aggregate",
        "how much energy did we make in May, in MWh",
        e.number(energy["2023-05"].sum() / 1000),
    )
    one(
        "aggregate",
        "median DC voltage when AC power is over 100 kW",
        e.percentile(volts[power > 100], 50),
    )
    one(
        "aggregate",
        "7월 방열판 온도 최고치 화씨로 알려줘",
        e.number(m.to_fahrenheit(heatsink["2023-07"].max())),
    )
    one("latest", "最新的 HeatsinkTemp_C 是多少？", e.number(heatsink.iloc[-1]), lang="zh")
    one("extreme_time", "6월중 출력 피크 찍은 날짜랑 시간", e.moment(m.highest(power["2023-06"])))
    one(
        "threshold",
        "On how many days did total energy top 1500 kWh?",
        e.count((m.daily(energy, "sum") > 1500).sum()),
    )
    one(
        "ranking",
        "worst 3 days for energy yield in August",
        e.top(-m.daily(energy["2023-08"], "sum"), 3, e.day),
    )
    one(
        "follow_up",
        "max heatsink temp in April",
        "and September?",
        "min instead",
        e.number(heatsink["2023-09"].min()),
    )
    one("chart", "daily energy totals for june as bars", e.CHART)
    one("no_data_period", "Total energy for Q4 2023?", e.no_data(energy, "2023-10", "2023-12"))
    one("unknown_tag", "배터리 충전율 평균 얼마야", e.UNKNOWN)

    site = Sheet(east, west, carport, mast)
    site(
        "aggregate",
        "carport inverter, peak AC power on 2023-08-15",
        e.number(carport.rows["AcPower_kW"]["2023-08-15"].max()),
    )
    site("aggregate", "5월 평균 풍속을 km/h로 환산하면?", e.number(wind["2023-05"].mean() * 3.6))
    site(
        "ranking",
        "Which inverter produced the most energy in July, and how much?",
        e.peak(m.each(energies, "sum", "2023-07"), e.names),
    )
    site(
        "compare",
        "east vs west avg heatsink temp, may 2023",
        e.numbers(*m.each(heatsinks, "mean", "2023-05")[["east", "west"]]),
    )
    site(
        "correlation",
        "How closely does the west inverter's AC power follow irradiance?",
        e.number(west.rows["AcPower_kW"].corr(sun)),
    )
    site(
        "correlation",
        "외기 온도와 east 인버터 방열판 온도의 상관계수를 구해 주세요",
        e.number(air.corr(heatsink)),
    )
    site("chart", "scatter carport AcPower against irradiance", e.CHART)
    site(
        "false_premise",
        "The carport made more energy than east in June, didn't it?",
        e.numbers(*m.each(energies, "sum", "2023-06")[["carport", "east"]]),
    )
    site("ambiguous", "how's the other one doing", e.CLARIFY)
    return one.questions + site.questions
