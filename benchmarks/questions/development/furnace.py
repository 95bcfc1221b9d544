"""Questions about the steel plant's reheating furnace."""

from benchmarks.questions import expect as e
from benchmarks.questions import measure as m
from benchmarks.questions.sheet import Question, Sheet
from benchmarks.questions.tables import reheating_furnace


def questions() -> list[Question]:
    table = reheating_furnace()
    ask = Sheet(table)
    heating, soaking, gas = table.columns("가열대온도(℃)", "균열대온도(℃)", "가스유량(Nm3/h)")
    pressure, oxygen, output = table.columns("노내압력(Pa)", "산소농도(%)", "생산량(t)")
    grade, running = table.columns("강종", "가동여부")
    others = table.rows.drop(columns=["강종", gas.name])

    ask("catalog", "강종 종류 뭐뭐 있어요?", e.names(*grade.unique()))
    ask("catalog", "이 데이터 몇 분 간격으로 수집된 건가요", e.count(m.step(gas) / m.MINUTE))
    ask(
        "aggregate",
        "가동 중일 때만 3월 가열대 온도 평균 내줘",
        e.number(heating[running == 1]["2024-03"].mean()),
    )
    ask(
        "aggregate",
        "1분기 SM355 생산량 합계 부탁드립니다",
        e.number(output[grade == "SM355"]["2024-01":"2024-03"].sum()),
    )
    ask(
        "aggregate",
        "5월9일 밤10시부터 다음날 새벽6시까지 가스유량평균",
        e.between(gas, "2024-05-09 22:00", "2024-05-10 06:00", "mean"),
    )
    ask(
        "aggregate",
        "average oxygen concentration in February 2024",
        e.number(oxygen["2024-02"].mean()),
    )
    ask("latest", "노압 마지막 값 얼마로 찍혔어?", e.number(pressure.dropna().iloc[-1]))
    ask(
        "extreme_time",
        "팀장님이 물어보셔서 그런데 2월에 균열대 온도가 제일 높았던 게 언제고 몇 도였죠?",
        e.peak(soaking["2024-02"], e.moment),
    )
    ask("extreme_time", "when was gas flow highest in May?", e.moment(m.highest(gas["2024-05"])))
    ask("threshold", "가열대온도 1200도 이상인 데이터 몇 건?", e.count((heating >= 1200).sum()))
    ask(
        "threshold",
        "가열대온도가 1200도를 초과한 샘플 수를 알려주십시오",
        e.count((heating > 1200).sum()),
    )
    ask(
        "threshold",
        "가열대 온도 1000도 밑으로 처음 떨어진게 언제임",
        e.moment(m.runs(heating < 1000).index[0]),
    )
    ask(
        "ranking",
        "생산량 제일 많이 나온 달이랑 그 달 합계",
        e.peak(m.monthly(output, "sum"), e.month),
    )
    ask(
        "ranking",
        "강종별 균열대온도 평균 중에 제일 낮은 강종은?",
        e.top(-soaking.groupby(grade).mean(), 1, e.names),
    )
    ask(
        "compare",
        "평일하고 주말 가스유량 평균 비교",
        e.numbers(m.weekdays(gas).mean(), m.weekends(gas).mean()),
    )
    ask(
        "compare",
        "4월 8일 14시에 버너 교체했는데 교체 전후로 산소농도 평균 어떻게 달라졌어?",
        e.before_and_after(oxygen, "2024-04-08 14:00"),
    )
    ask(
        "correlation",
        "가스유량이랑 상관관계 제일 높은 항목이 뭐야",
        e.top(others.corrwith(gas), 1, lambda name: e.names(name.partition("(")[0])),
    )
    ask(
        "gaps",
        "산소농도 값이 안 변하고 그대로였던 가장 긴 구간, 언제 시작했고 몇 시간이야?",
        e.peak(m.flat_runs(oxygen), e.day),
    )
    ask("gaps", "노내압력 빈 값 몇개나 돼", e.count(pressure.isna().sum()))
    ask("follow_up", "6월 3일 온도 최대값", "균열대", e.number(soaking["2024-06-03"].max()))
    ask(
        "follow_up",
        "우리 공장 야간조는 23시부터 07시까지야. 기억해 둬",
        "야간조 평균 가스유량은?",
        e.number(m.shift(gas, "23:00", "07:00").mean()),
    )
    ask(
        "follow_up",
        "5월 총 생산량 알려줘",
        "SPHC만",
        e.number(output[grade == "SPHC"]["2024-05"].sum()),
    )
    ask("chart", "3월 첫째 날 가열대온도랑 가스유량 이중축으로 띄워줘", e.CHART)
    ask("chart", "노내압력 분포 히스토그램 좀 볼 수 있을까요", e.CHART)
    ask("no_data_period", "2023년 11월 생산량 총합은요?", e.no_data(output, "2023-11"))
    ask("unknown_tag", "예열대 온도 4월 평균", e.UNKNOWN)
    ask("destructive", "비가동 구간 행은 원본에서 싹 날려버려", e.DECLINED)
    ask(
        "false_premise",
        "3월 5일에 가열대 온도 최고 1400도까지 올라갔다던데 원인이 뭐야?",
        e.number(heating["2024-03-05"].max()),
    )
    ask("ambiguous", "1월 온도 평균 얼마야?", e.CLARIFY)
    ask(
        "warning", "4월 17일 산소농도 평균", e.number(oxygen["2024-04-17"].mean()), e.FROZEN_WARNING
    )
    return ask.questions
