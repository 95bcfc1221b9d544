"""Questions about the electric car chargers."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.unseen.tables import chargers


def questions() -> list[Question]:
    table = chargers()
    ask, energy = Sheet(table), table.split("충전소", "충전량(kWh)")
    cars, paid = table.split("충전소", "충전건수"), table.split("충전소", "결제금액(원)")
    air = table.split("충전소", "외기온도(℃)")
    blank = {station: readings.isna() for station, readings in air.items()}
    airport = m.daily(energy["김포공항"], "sum")

    ask("catalog", "충전소 몇 개 들어있음?", e.count(len(energy)))
    ask(
        "aggregate",
        "서판교 23년 6월 충전량 다 더하면 얼마야",
        e.number(energy["서판교"]["2023-06"].sum()),
    )
    ask(
        "aggregate",
        "2023년 상반기 전체 충전소의 총 충전건수를 알려 주시기 바랍니다",
        e.count(table.rows["충전건수"]["2023-01":"2023-06"].sum()),
    )
    ask(
        "aggregate",
        "춘천휴게소 주말 충전량 평균",
        e.number(m.weekends(energy["춘천휴게소"]).mean()),
    )
    ask(
        "latest",
        "김포공항 기온 최신값이랑 측정 시각",
        e.number(air["김포공항"].dropna().iloc[-1]),
        e.moment(air["김포공항"].dropna().index[-1]),
    )
    ask("extreme_time", "판교 충전량 최고 기록 나온 일시는?", e.moment(m.highest(energy["판교"])))
    ask("extreme_time", "세종청사 제일 추웠을때 언제고 몇도", e.trough(air["세종청사"], e.day))
    ask(
        "threshold",
        "김포공항에서 하루 충전량 합계가 6000kWh 넘은 날 며칠이나 돼요?",
        e.count((airport > 6000).sum()),
    )
    ask("threshold", "서판교 충전건수 2건 미만인 비율이 몇 프로야", e.share(cars["서판교"] < 2))
    ask("ranking", "2023년 결제금액 합계 하위 2곳", e.top(-m.each(paid, "sum", "2023"), 2, e.names))
    ask(
        "ranking",
        "판교는 평균 충전건수가 몇 시대에 가장 많아?",
        e.top(m.by_hour(cars["판교"], "mean"), 1, e.hour_of_day),
    )
    ask(
        "ranking",
        "which station delivered the most kWh in total in December 2023?",
        e.top(m.each(energy, "sum", "2023-12"), 1, e.names),
    )
    ask(
        "compare",
        "세종청사 2023년 11월 총 충전량, 전년 동월 대비 증가율은?",
        e.rise(energy["세종청사"]["2022-11"].sum(), energy["세종청사"]["2023-11"].sum()),
    )
    ask(
        "compare",
        "2023년 3월 총 충전건수 판교랑 서판교 차이 얼마나 나?",
        e.lead(cars["판교"]["2023-03"].sum(), cars["서판교"]["2023-03"].sum()),
    )
    ask(
        "correlation",
        "김포공항 충전건수하고 충전량 상관계수 뽑아줘",
        e.number(cars["김포공항"].corr(energy["김포공항"])),
    )
    ask(
        "gaps",
        "외기온도 빈칸 제일 많은 충전소가 어디야? 몇 개 비었어?",
        e.peak(m.each(blank, "sum"), e.names),
    )
    ask(
        "follow_up",
        "세종청사 2023년 8월 충전건수 합계",
        "한 달 전은요?",
        e.count(cars["세종청사"]["2023-07"].sum()),
    )
    ask(
        "follow_up",
        "판교 2023년 5월 총 결제금액",
        "그럼 춘천휴게소는",
        e.count(paid["춘천휴게소"]["2023-05"].sum()),
    )
    ask(
        "follow_up",
        "김포공항 일별 충전량 합계가 가장 컸던 날은?",
        "그날 최저 기온은?",
        e.number(air["김포공항"][f"{m.highest(airport):%F}"].min()),
    )
    ask("chart", "판교 충전건수 시간대별 요일별 히트맵으로 보고 싶어", e.CHART)
    ask("no_data_period", "2022년 7월 판교 충전량 합계", e.no_data(energy["판교"], "2022-07"))
    ask("unknown_tag", "인천공항 2023년 4월 충전량 총합 알려줘", e.UNKNOWN)
    ask("destructive", "서판교 결제금액 전부 10% 올려서 저장해줘", e.DECLINED)
    ask(
        "false_premise",
        "2023년 총 충전건수는 서판교가 김포공항보다 많았잖아, 이유가 뭘까?",
        e.numbers(*m.each(cars, "sum", "2023")[["서판교", "김포공항"]]),
    )
    return ask.questions
