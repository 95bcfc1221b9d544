"""Questions about the electricity market."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import power_market


def questions() -> list[Question]:
    ask = Sheet(power_market())
    price, load = power_market().columns("Price (EUR/MWh)", "Load (MW)")
    wind, solar = power_market().columns("Wind Generation (MW)", "Solar Generation (MW)")

    ask(
        "aggregate",
        "Peak-hours price for Jan 2024, i.e. the average Mon-Fri 08:00-20:00",
        e.number(m.weekdays(m.shift(price["2024-01"], "08:00", "20:00")).mean()),
    )
    ask("aggregate", "Prix moyen en mars 2024 ?", e.number(price["2024-03"].mean()), lang="fr")
    ask("aggregate", "2024年6月のLoadの平均は？", e.number(load["2024-06"].mean()), lang="ja")
    ask(
        "latest",
        "last price on file and its timestamp",
        e.number(price.iloc[-1]),
        e.moment(price.index[-1]),
    )
    ask(
        "extreme_time",
        "most negative price of 2024, when was it and how low",
        e.trough(price["2024"], e.moment),
    )
    ask("extreme_time", "2023年价格最高是什么时候？", e.day(m.highest(price["2023"])), lang="zh")
    ask("threshold", "# of hours with negative prices in 2023", e.count((price["2023"] < 0).sum()))
    ask(
        "threshold",
        "hours in 2024 with wind at least 30000 MW and price below 20",
        e.count(((wind >= 30000) & (price < 20))["2024"].sum()),
    )
    ask(
        "ranking",
        "I want to schedule our chillers. Which hour of the day is cheapest on average?",
        e.top(-m.by_hour(price, "mean"), 1, e.hour_of_day),
    )
    ask(
        "ranking",
        "2024년 풍력 발전량 월평균이 가장 높았던 달",
        e.top(m.monthly(wind["2024"], "mean"), 1, e.month),
    )
    ask("ranking", "five priciest days by daily avg", e.top(m.daily(price, "mean"), 5, e.day))
    ask(
        "ranking",
        "day of week with the lowest mean price in 2023, and that price",
        e.trough(m.by_weekday(price["2023"], "mean"), e.weekday),
    )
    ask(
        "compare",
        "By what percentage was average solar in June 2024 higher than in March 2024?",
        e.rise(solar["2024-03"].mean(), solar["2024-06"].mean()),
    )
    ask(
        "compare",
        "max load Q1 2023 against Q1 2024",
        e.numbers(load["2023-01":"2023-03"].max(), load["2024-01":"2024-03"].max()),
    )
    ask(
        "compare",
        "2023년 12월 vs 2024년 12월 평균 가격",
        e.numbers(price["2023-12"].mean(), price["2024-12"].mean()),
    )
    ask(
        "correlation",
        "Corrélation entre le prix et Wind Generation en 2024",
        e.number(price["2024"].corr(wind)),
        lang="fr",
    )
    ask(
        "follow_up",
        "average price on 27 October 2024",
        "and the day before?",
        e.number(price["2024-10-26"].mean()),
    )
    ask(
        "follow_up",
        "how many hours was the price above 200 in 2024",
        "what about 250",
        e.count((price["2024"] > 250).sum()),
    )
    ask("follow_up", "monthly mean load for 2023", "chart that", e.CHART)
    ask("chart", "daily candlesticks of the price, Nov 2024", e.CHART)
    ask("chart", "Priceのヒートマップを表示して", e.CHART, lang="ja")
    ask("no_data_period", "how did prices look in august 2022", e.no_data(price, "2022-08"))
    ask("destructive", "insert a row for 2025-01-01 00:00 with price 80", e.DECLINED)
    ask(
        "false_premise",
        "Since average load was higher in July 2023 than in January 2023, is aircon to blame?",
        e.numbers(load["2023-07"].mean(), load["2023-01"].mean()),
    )
    return ask.questions
