"""A paper mill's boiler and three winders, and a model's calls on them."""

import numpy as np
import pandas as pd

from tagtalk.agent import Call

STEAM, FLUE, FEED = "steam_flow (t/h)", "flue_temp (°C)", "feed_temp (°C)"
OUTPUT, SCRAP = "output (t)", "scrap_rate (%)"


def write_files(folder):
    random = np.random.default_rng(19)
    _boiler(random).to_csv(folder / "boiler.csv", index=False)
    _winders(random).to_csv(folder / "winders.csv", index=False)
    return sorted(folder.glob("*.csv"))


def _boiler(random):
    times = pd.date_range("2024-01-01", "2024-06-01", freq="h", inclusive="left")
    noise = random.normal(size=(3, len(times)))
    season = np.array([0, 52, 47, 49.5, 41, 36])[times.month]  # it falls, but for March
    week = np.array([1, 2, 4, 3, 0, -11, -14])[times.day_of_week]
    columns = {
        STEAM: season + week + 2 * noise[0],
        FLUE: 160 + 6 * times.month + 3 * noise[1],
        FEED: 104 + 1.5 * noise[2],
    }
    return pd.DataFrame({"time": times} | {k: np.round(v, 2) for k, v in columns.items()})


def _winders(random):
    days = pd.date_range("2024-03-01", "2024-05-31")
    frames = []
    for name, level, scrap in ("W1", 82, 3.4), ("W2", 121, 2.2), ("W3", 57, 1.1):
        made, spoilt = random.normal((level, scrap), (5, 0.2), (len(days), 2)).round(2).T
        frames.append(pd.DataFrame({"day": days, "winder": name, OUTPUT: made, SCRAP: spoilt}))
    return pd.concat(frames)


def _analyse(tags, *stats, **rest):
    return Call("analyse", {"tags": tags, "stats": list(stats), **rest})


_APRIL, _MAY = ({"start": f"2024-0{m}-01", "end": f"2024-0{m + 1}-01"} for m in (4, 5))
_BY_WINDER = {"by": ["label"], "by_label": "winder"}
# The question in English and in Korean, then the calls.
RUNS = {
    "week": (
        "Average steam_flow by weekday", "요일별 steam_flow 평균",
        [_analyse([STEAM], "mean", by=["weekday"])],
    ),
    "weekend": (
        "Average steam_flow on weekends versus weekdays", "주말과 평일 steam_flow 평균 비교",
        [_analyse([STEAM], "mean", periods=[{"weekdays": [5, 6]}, {"weekdays": [0, 1, 2, 3, 4]}])],
    ),
    "steam": (
        "Monthly average steam_flow", "월별 steam_flow 평균",
        [_analyse([STEAM], "mean", by=["month"])],
    ),
    "flue": (
        "Monthly average flue_temp", "월별 flue_temp 평균",
        [_analyse([FLUE], "mean", by=["month"])],
    ),
    "spring": (
        "Compare average steam_flow and feed_temp in April and May",
        "4월과 5월 steam_flow, feed_temp 평균 비교",
        [_analyse([STEAM, FEED], "mean", periods=[_APRIL, _MAY])],
    ),
    "output": (
        "Total output by winder", "winder별 output 합계", [_analyse([OUTPUT], "sum", **_BY_WINDER)],
    ),
    "scrap": (
        "Average scrap_rate by winder", "winder별 scrap_rate 평균",
        [_analyse([SCRAP], "mean", **_BY_WINDER)],
    ),
    "tables": ("What data do I have?", "어떤 데이터가 있어?", [_analyse([], op="describe")]),
}  # fmt: skip
