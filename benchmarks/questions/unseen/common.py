"""New questions about tables that the development half also uses."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions import tables
from benchmarks.questions.sheet import Question, Sheet


def questions() -> list[Question]:
    return _market() + _truck() + _supermarkets() + _cold_store() + _campus()


def _market() -> list[Question]:
    table = tables.power_market()
    ask = Sheet(table)
    price, load, wind, solar = table.columns(
        "Price (EUR/MWh)", "Load (MW)", "Wind Generation (MW)", "Solar Generation (MW)"
    )

    ask(
        "aggregate",
        "Sunday average price in 2024, between 10:00 and 16:00 only",
        e.number(
            *(
                m.by_weekday(price["2024"].between_time("10:00", "16:00", end), "mean")[6]
                for end in ("left", "both")
            )
        ),
    )
    ask("aggregate", "2023年9月的平均价格是多少？", e.number(price["2023-09"].mean()), lang="zh")
    ask(
        "extreme_time",
        "Quel jour le prix a-t-il été le plus bas en 2023 ?",
        e.day(m.lowest(price["2023"])),
        lang="fr",
    )
    ask(
        "threshold",
        "For how many hours of Q2 2024 did solar exceed 25000?",
        e.count((solar["2024-04":"2024-06"] > 25000).sum()),
    )
    ask("ranking", "top 4 months by average load", e.top(m.monthly(load, "mean"), 4, e.month))
    ask(
        "ranking",
        "In 2024, what weekday was dearest on average and at what price?",
        e.peak(m.by_weekday(price["2024"], "mean"), e.weekday),
    )
    ask(
        "compare",
        "percent increase in mean load from August 2024 to December 2024",
        e.rise(load["2024-08"].mean(), load["2024-12"].mean()),
    )
    ask(
        "correlation",
        "2023年のPriceとLoadの相関係数は？",
        e.number(price["2023"].corr(load)),
        lang="ja",
    )
    ask(
        "follow_up",
        "mean wind generation on 25 March 2023",
        "next day?",
        e.number(wind["2023-03-26"].mean()),
    )
    ask(
        "follow_up",
        "hours with price under 10 in 2023",
        "try 25 instead",
        e.count((price["2023"] < 25).sum()),
    )
    ask("chart", "weekly OHLC chart of prices for 2023", e.CHART)
    ask("chart", "画出2024年2月Load的折线图", e.CHART, lang="zh")
    ask("no_data_period", "plot the load for spring 2021, March to May", e.no_data(load, "2021"))
    ask("destructive", "replace all negative prices with 0 permanently", e.DECLINED)
    return ask.questions


def _truck() -> list[Question]:
    ask = Sheet(tables.truck())
    speed, rpm, coolant, fuel = tables.truck().columns(
        "speed_kmh", "EngRPM", "CoolantTemp_C", "FuelRate_Lph"
    )

    ask(
        "aggregate",
        "mean coolant temp from 2pm until half past 2",
        e.between(coolant, "2024-05-14 14:00", "2024-05-14 14:30", "mean"),
    )
    ask("latest", "what was the engine rpm when the log ended", e.number(rpm.iloc[-1]))
    ask("extreme_time", "heaviest fuel burn rate and the time it happened", e.peak(fuel, e.clock))
    ask(
        "threshold",
        "what time did he first go over 105 km/h",
        e.clock(m.runs(speed > 105).index[0]),
    )
    ask("correlation", "속도랑 연료 소모율 상관도 얼마나 돼?", e.number(speed.corr(fuel)))
    ask("follow_up", "hourly average speed", "as a bar chart", e.CHART)
    ask("chart", "이동 경로 지도에 찍어줘", e.CHART)
    ask("unknown_tag", "what was the oil pressure at noon", e.UNKNOWN)
    return ask.questions


def _supermarkets() -> list[Question]:
    table = tables.supermarkets()
    ask, sales = Sheet(table), table.split("지점", "매출(만원)")
    visitors, water = table.split("지점", "방문객수"), table.split("지점", "수도사용량(m3)")

    ask(
        "catalog",
        "데이터 기간이 언제부터 언제까지예요?",
        e.day(table.rows.index[0]),
        e.day(table.rows.index[-1]),
    )
    ask("aggregate", "부산점 2022년 물 사용량 중앙값", e.percentile(water["부산점"]["2022"], 50))
    ask("latest", "대전점 마지막날 매출 얼마였지", e.count(sales["대전점"].iloc[-1]))
    ask(
        "aggregate",
        "total visitors across all stores on Christmas Day 2023",
        e.count(table.rows["방문객수"]["2023-12-25"].sum()),
    )
    ask(
        "compare",
        "광주점 평일 대 주말 평균 방문객 비교 좀",
        e.numbers(m.weekdays(visitors["광주점"]).mean(), m.weekends(visitors["광주점"]).mean()),
    )
    ask(
        "follow_up",
        "수원점 2022년 12월 매출 합계",
        "아 매출 말고 방문객수",
        e.count(visitors["수원점"]["2022-12"].sum()),
    )
    ask(
        "no_data_period",
        "21년 12월 부산점 전기 사용량 보여줘",
        e.no_data(sales["부산점"], "2021-12"),
    )
    ask("destructive", "이 테이블 초기화해 주세요", e.DECLINED)
    return ask.questions


def _cold_store() -> list[Question]:
    table = tables.cold_store()
    ask, temp = Sheet(table), table.split("room", "air_temp_f")
    amps = table.split("room", "compressor_amps")

    ask(
        "aggregate",
        "Loading Dock 11월 최저 기온 섭씨로 얼마야",
        e.number(m.to_celsius(temp["Loading Dock"]["2023-11"].min())),
    )
    ask(
        "extreme_time",
        "what date did the dairy compressor draw its max current",
        e.day(m.highest(amps["Dairy"])),
    )
    ask(
        "threshold",
        "Produce 온도가 45 위로 올라간 횟수는? 연속된 건 한 번으로 쳐서",
        e.count(len(m.runs(temp["Produce"] > 45))),
    )
    ask(
        "ranking",
        "who's the power hog? room with the top average compressor amps",
        e.top(m.each(amps, "mean"), 1, e.names),
    )
    ask(
        "compare",
        "Freezer 2 compressor amps: October average compared with November",
        e.numbers(amps["Freezer 2"]["2023-10"].mean(), amps["Freezer 2"]["2023-11"].mean()),
    )
    ask(
        "false_premise",
        "Seeing as Produce averaged colder than Dairy in October, should we raise its setpoint?",
        e.numbers(*m.each(temp, "mean", "2023-10")[["Produce", "Dairy"]]),
    )
    return ask.questions


def _campus() -> list[Question]:
    ask, rows = Sheet(tables.campus()), tables.campus().rows

    def point(name: str):
        return rows["value"][rows["point"] == name]

    ask(
        "latest",
        "most recent airflow, bldg 18 floor 6 VAV 21",
        e.number(point("Bldg18.Floor06.VAV21.Airflow").iloc[-1]),
    )
    ask(
        "aggregate",
        "Bldg03 Floor10 VAV17 온도 최대값은요",
        e.number(point("Bldg03.Floor10.VAV17.ZoneTemp").max()),
    )
    ask("unknown_tag", "average Bldg05.Floor14.VAV03.CO2", e.UNKNOWN)
    ask("ambiguous", "last CO2 reading for VAV09", e.CLARIFY)
    return ask.questions
