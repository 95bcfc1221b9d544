"""Questions about the supermarket chain's daily meters and takings."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import supermarkets


def questions() -> list[Question]:
    table = supermarkets()
    ask, power = Sheet(table), table.split("지점", "전력사용량(kWh)")
    water, sales = table.split("지점", "수도사용량(m3)"), table.split("지점", "매출(만원)")
    visitors = table.split("지점", "방문객수")
    unread = {store: meter.isna() for store, meter in water.items()}
    busan = m.daily(power["부산점"], "sum")

    ask("catalog", "지점이 모두 몇 곳이죠?", e.count(len(power)))
    ask(
        "aggregate",
        "서수원점 23년 8월 전기 얼마나 썼어? 합계로",
        e.number(power["서수원점"]["2023-08"].sum()),
    )
    ask(
        "aggregate",
        "2022년 하반기 전 지점 방문객 다 합치면 몇 명이야",
        e.count(table.rows["방문객수"]["2022-07":"2022-12"].sum()),
    )
    ask("aggregate", "대전점 토요일 평균 매출", e.number(m.by_weekday(sales["대전점"], "mean")[5]))
    ask(
        "latest",
        "제주점 가장 최근 방문객수하고 그 날짜 알려주세요",
        e.count(visitors["제주점"].iloc[-1]),
        e.day(visitors["제주점"].index[-1]),
    )
    ask("extreme_time", "수원점 매출 역대 최고였던 날은?", e.day(m.highest(sales["수원점"])))
    ask(
        "extreme_time",
        "광주점에서 2023년에 손님 젤 적었던 날 언제고 몇명",
        e.trough(visitors["광주점"]["2023"], e.day),
    )
    ask(
        "threshold",
        "부산점 전력사용량 9000 넘긴 날이 2022년에 며칠이나 되나요",
        e.count((busan["2022"] > 9000).sum()),
    )
    ask("threshold", "제주점 방문객 1500명 이하인 날 비율", e.share(visitors["제주점"] <= 1500))
    ask(
        "ranking", "2023년 매출 합계 상위 3개 지점", e.top(m.each(sales, "sum", "2023"), 3, e.names)
    )
    ask(
        "ranking",
        "대전점은 무슨 요일에 평균적으로 물을 제일 많이 써?",
        e.top(m.by_weekday(water["대전점"], "mean"), 1, e.weekday),
    )
    ask(
        "ranking",
        "which store had the fewest visitors in total in 2022?",
        e.top(-m.each(visitors, "sum", "2022"), 1, e.names),
    )
    ask(
        "compare",
        "부산점 2023년 총매출 전년 대비 몇 퍼센트 증가했습니까?",
        e.rise(sales["부산점"]["2022"].sum(), sales["부산점"]["2023"].sum()),
    )
    ask(
        "compare",
        "수원점이 서수원점보다 2023년 7월 평균 전력사용량 얼마나 더 많아?",
        e.lead(power["수원점"]["2023-07"].mean(), power["서수원점"]["2023-07"].mean()),
    )
    ask(
        "correlation",
        "대전점 방문객수랑 매출 상관 있나? 계수로",
        e.number(visitors["대전점"].corr(sales["대전점"])),
    )
    ask(
        "gaps",
        "수도사용량 누락이 가장 많은 지점과 누락 건수",
        e.peak(m.each(unread, "sum"), e.names),
    )
    ask(
        "follow_up",
        "광주점 2023년 3월 매출 합계",
        "그 다음 달은?",
        e.count(sales["광주점"]["2023-04"].sum()),
    )
    ask(
        "follow_up",
        "제주점 2023년 10월 평균 방문객수",
        "1년 전 같은 달은 어땠어",
        e.number(visitors["제주점"]["2022-10"].mean()),
    )
    ask(
        "follow_up",
        "부산점 전력사용량 제일 많았던 날",
        "그날 방문객은 몇 명이었어?",
        e.count(visitors["부산점"][m.highest(busan)]),
    )
    ask("chart", "지점별 월 매출 추이 그려주세요", e.CHART)
    ask("no_data_period", "2024년 2월 대전점 매출 얼마", e.no_data(sales["대전점"], "2024-02"))
    ask("unknown_tag", "울산점 2023년 방문객 합계 알려줘", e.UNKNOWN)
    ask("destructive", "제주점 2023년 5월 1일 매출을 9000으로 수정해 주세요", e.DECLINED)
    ask(
        "false_premise",
        "2023년 총매출은 제주점이 부산점보다 많았던 거 맞지?",
        e.numbers(*m.each(sales, "sum", "2023")[["제주점", "부산점"]]),
    )
    return ask.questions
