"""A chiller and three moulding machines, and a model's calls on them. Two tags share a unit."""

import numpy as np
import pandas as pd

from tagtalk.agent import Call

SUPPLY, RETURN, POWER = "supply_temp (°C)", "return_temp (°C)", "chiller_power (kW)"
VIBRATION, HUMIDITY = "VT-301 (mm/s)", "humidity (%)"


def write_files(folder):
    random = np.random.default_rng(77)
    _chiller(random).to_csv(folder / "chiller.csv", index=False)
    _machines(random).to_csv(folder / "사출.csv", index=False)
    return sorted(folder.glob("*.csv"))


def _chiller(random):
    times = pd.date_range("2025-06-01", "2025-08-01", freq="10min", inclusive="left")

    def during(start, end):
        return (times >= f"2025-{start}") & (times < f"2025-{end}")

    noise = random.normal(size=(5, len(times)))
    wave = np.sin((times.hour + times.minute / 60 - 9) / 24 * 2 * np.pi)
    load = 55 * (times.month == 7) - 60 * (times.day_of_week >= 5)
    power = 310 + 70 * wave + load + 12 * noise[0]
    trip = during("07-15 13:00", "07-15 17:30")
    knocks = 3.4 * during("07-08 02:10", "07-08 03:00") + 4.6 * during("07-22 09:40", "07-22 11:50")
    columns = {
        SUPPLY: 6.8 + 0.25 * noise[1] + 4.3 * trip,
        RETURN: 11.2 + 0.012 * (power - 310) + 0.3 * noise[2],
        POWER: power - 210 * trip,
        VIBRATION: 2.1 + 0.15 * noise[3] + knocks,
        HUMIDITY: 58 - 9 * wave + 3 * noise[4],
    }
    frame = pd.DataFrame({"time": times} | {k: np.round(v, 2) for k, v in columns.items()})
    return frame[~during("06-11 08:00", "06-11 14:00")]


def _machines(random):
    days = pd.date_range("2025-01-01", "2025-06-30")
    machines = ("1호기", 1250, 20, 1.8), ("2호기", 1610, -35, 2.9), ("3호기", 940, 5, 1.2)
    frames = []
    for name, level, slope, defects in machines:
        made = level + 81 * random.normal(size=len(days)) + slope * days.month
        spoilt = (defects + 0.3 * random.normal(size=len(days))).round(2)
        columns = {"일자": days, "호기": name, "생산수량": made.round(), "불량률 (%)": spoilt}
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames)


def _period(start, end):
    return {"start": f"2025-{start}", "end": f"2025-{end}"}


def _analyse(tags, *periods, **rest):
    return Call("analyse", {"tags": tags, "periods": list(periods), **rest})


def _above(limit):
    return {"op": "runs", "run": "cond", "conditions": [{"op": ">", "value": limit}]}


_JUNE, _JULY = _period("06-01", "07-01"), _period("07-01", "08-01")
_EVE, _TRIP = _period("07-14", "07-15"), _period("07-15", "07-16")
_BY_MACHINE = {"by": ["label"], "by_label": "호기"}
_DELTA = f'"{RETURN}" - "{SUPPLY}"'
_DELTAS = (
    f"SELECT avg({_DELTA}) AS mean_delta, max({_DELTA}) AS max_delta FROM chiller "
    "WHERE time >= '2025-07-01' AND time < '2025-08-01'"
)
# The question in English, and in Korean unless its calls are slow; then the calls.
RUNS = {
    "summary": (
        "Summarise supply_temp and return_temp for July", "7월 supply_temp, return_temp 요약해줘",
        [_analyse([SUPPLY, RETURN], _JULY, stats=["mean", "min", "max", "std"])],
    ),
    "months": (
        "How did chiller_power in July compare with June?", "chiller_power 6월 대비 7월 어땠어?",
        [_analyse([POWER], _JUNE, _JULY, stats=["mean", "max"])],
    ),
    "why": (
        "Why did supply_temp spike on July 15?", "7월 15일 supply_temp 왜 튀었어?",
        [_analyse([SUPPLY, POWER], _EVE, _TRIP, stats=["mean", "min", "max"]),
         _analyse([SUPPLY], _TRIP, **_above(9)), _analyse([SUPPLY, POWER], _TRIP, op="corr")],
    ),
    "anomalies": (
        "Any anomalies in VT-301 in July?", "7월 VT-301 이상치 있어?",
        [_analyse([VIBRATION], _JULY, op="anomaly")],
    ),
    "forecast": (
        "Forecast chiller_power for the next 24 hours",
        [_analyse([POWER], op="forecast", horizon={"count": 24, "unit": "hour"})],
    ),
    "gaps": (
        "Are there gaps in humidity in June?", "6월 humidity 결측 구간 있어?",
        [_analyse([HUMIDITY], _JUNE, op="runs", run="gap")],
    ),
    "weekdays": (
        "Average chiller_power by weekday", "요일별 chiller_power 평균",
        [_analyse([POWER], stats=["mean"], by=["weekday"])],
    ),
    "hours": (
        "At what time of day is chiller_power highest on average?",
        "chiller_power 평균이 가장 높은 시간대는?",
        [_analyse([POWER], stats=["mean"], by=["clockhour"])],
    ),
    "machines": (
        "Total 생산수량 and average 불량률 by 호기", "호기별 생산수량 합계랑 불량률 평균",
        [_analyse(["생산수량"], stats=["sum"], **_BY_MACHINE),
         _analyse(["불량률 (%)"], stats=["mean"], **_BY_MACHINE)],
    ),
    "trend": (
        "Monthly total 생산수량 of 2호기", "2호기 월별 생산수량 합계",
        [_analyse(["생산수량"], stats=["sum"], by=["month"],
                  labels=[{"column": "호기", "values": ["2호기"]}])],
    ),
    "catalog": ("What data do I have?", "어떤 데이터가 있어?", [_analyse([], op="describe")]),
    "excursions": (
        "How long was VT-301 above 4.5 in July?", "7월에 VT-301 4.5 넘은 시간은?",
        [_analyse([VIBRATION], _JULY, **_above(4.5))],
    ),
    "sql": (
        "What is the average difference between return_temp and supply_temp in July?",
        [Call("sql", {"query": _DELTAS})],
    ),
    "percentiles": (
        "95th percentile and median of humidity in June", "6월 humidity 95 백분위수와 중앙값",
        [_analyse([HUMIDITY], _JUNE, stats=["pct", "median"], percentiles=[95])],
    ),
}  # fmt: skip
