"""The tables that only the unseen half asks about."""

from functools import cache

import pandas as pd

from benchmarks.questions.signals import Signals, freeze, repeat
from benchmarks.questions.table import Table, interleaved, stacked


@cache
def moulding_shop() -> Table:
    """Long, with paths for names; a clock change, gaps, a frozen sensor and resent rows."""
    s = Signals("Timestamp", "2024-10-14", "2024-11-07", "5min", "Europe/Prague", 11)
    auto = s.episodes(12, 8, 60) == 0
    zone1 = 215 + s.drift(1.8, 40) + 17 * s.episodes(8, 3, 24)
    zone2 = 228 + 0.5 * (zone1 - 215) + s.drift(1.5, 30)
    cycle = 31 + s.drift(0.8, 90) + s.noise(0.3) - 1.6 * s.during("2024-10-29 11:30", "2024-11-07")
    pressure = 980 - 4 * (zone2 - 228) + s.drift(22, 50) + 90 * ~auto
    water = freeze(
        14 + s.drift(0.9, 70) + 0.6 * s.daily(15), s.during("2024-10-22 04:15", "2024-10-22 17:50")
    )
    dew = -38 + s.drift(2.5, 120) + s.noise(0.3)
    lost = s.during("2024-11-01 15:00", "2024-11-04 07:00") | s.during(
        "2024-10-17 09:00", "2024-10-17 10:30"
    )
    scrap = s.series(s.random.poisson(0.35 + 0.3 * s.daily(3) + (zone1 > 225)))
    tags = {
        "Press4/Barrel/Zone1_Temp": zone1.round(2),
        "Press4/Barrel/Zone2_Temp": zone2.round(2),
        "Press4/Injection/Pressure_bar": repeat(
            pressure.round(1), s.during("2024-10-24 13:00", "2024-10-24 16:35")
        ),
        "Press4/CycleTime_s": cycle.round(2),
        "Press4/ScrapCount": scrap,
        "Press4/AutoMode": auto.astype(int),
        "Utilities/Chiller/SupplyTemp": water.round(3),
        "Utilities/Dryer/DewPoint": dew.round(2)[~lost],
    }
    return Table("moulding_shop.csv", stacked(tags, "TagName", "Value"), "offset", time_position=1)


@cache
def wind_farm() -> tuple[Table, ...]:
    """Three turbines in sibling files, with abbreviated headers; the first has outages."""
    s = Signals("ts", "2023-01-01", "2023-07-01", "10min", "Europe/Lisbon", 12)
    weather = 7.4 + s.yearly(20) + s.drift(2.8, 110) + 0.6 * s.daily(16)
    lost = (
        s.during("2023-02-13 08:20", "2023-02-15 16:00")
        | s.during("2023-05-03 10:00", "2023-05-03 15:00")
        | s.during("2023-06-20 01:00", "2023-06-20 02:30")
    )
    tables = []
    for n, exposure in enumerate((0.97, 1.06, 0.91), start=1):
        speed = (exposure * weather + s.noise(0.4)).abs()
        available = s.episodes(6 + n, 10, 120) == 0
        power = ((speed / 12.5).clip(upper=1) ** 3 * (2300 + s.noise(15))).where(
            available & (speed > 3), 0
        )
        columns = {
            "WindSpd [m/s]": speed.round(2),
            "ActivePower [kW]": power.round(1),
            "RotorSpd [rpm]": ((5 + 0.8 * speed.clip(upper=13) + s.noise(0.2)) * available).round(
                2
            ),
            "GearboxOilTemp [°C]": (
                46 + 2 * n + 0.009 * power.ewm(span=12).mean() + s.drift(2, 60)
            ).round(2),
            "Available": available.astype(int),
        }
        rows = pd.DataFrame(columns)
        tables.append(Table(f"WTG0{n}.csv", rows[~lost] if n == 1 else rows, "offset"))
    return tuple(tables)


@cache
def brewery() -> Table:
    """Wide with a label column; a 23-hour day and empty cells."""
    s = Signals("Sample Time", "2024-02-01", "2024-05-01", "15min", "America/Los_Angeles", 13)
    frames = []
    for n, (tank, target) in enumerate(
        {"FV1": 18.5, "FV2": 20, "FV3": 12, "Brite Tank": 2}.items()
    ):
        warmth = s.drift(0.35, 50) + 0.2 * s.daily(16) + 4 * s.episodes(7 + n, 4, 36)
        valve = (35 + 3 * n + 11 * warmth + s.noise(4)).clip(0, 100)
        columns = {
            "Tank": tank,
            "Beer Temp (°C)": (target + warmth).round(2),
            "Head Pressure (psi)": (9 + 1.5 * n + s.drift(1, 150) + 0.4 * warmth).round(2),
            "Dissolved O2 (ppb)": (44 - 5 * n + s.drift(6, 80))
            .abs()
            .round(1)
            .mask(s.chance(0.015 if n == 2 else 0.004)),
            "Glycol Valve (%)": valve.round(1),
            "Dry Hopping": (s.episodes(5, 100, 280) > 0).astype(int),
        }
        frames.append(pd.DataFrame(columns))
    return Table("cellar_log.csv", interleaved(frames), "offset")


@cache
def etcher() -> Table:
    """A semiconductor tool: Korean headers, a recipe, a state in words and a frozen gauge."""
    s = Signals("측정시각", "2024-07-01", "2024-11-01", "5min", "Asia/Seoul", 14)
    working = s.episodes(15, 12, 110) == 0
    recipe = s.batches(["OXIDE", "NITRIDE", "POLY"], 48)
    power = recipe.map({"OXIDE": 1500, "NITRIDE": 1320, "POLY": 1100}) + s.drift(18, 20)
    cleaned = s.during("2024-09-10 15:00", "2024-11-01")
    columns = {
        "레시피": recipe,
        "설비상태": working.map({True: "가동", False: "정지"}),
        "챔버압력(mTorr)": (45 + s.drift(1.4, 30) + 16 * s.episodes(17, 3, 26)).round(2),
        "RF파워(W)": (power * working).round(1),
        "상부전극온도(℃)": (62 + 0.012 * power * working + s.drift(1.5, 40)).round(2),
        "하부전극온도(℃)": (34 + 0.003 * power * working + s.drift(1.4, 60)).round(2),
        "헬륨유량(sccm)": freeze(
            11 + s.drift(0.8, 25), s.during("2024-08-21 02:35", "2024-08-21 20:00")
        ).round(3),
        "파티클수": s.series(s.random.poisson(9 - 3 * cleaned + 1.5 * s.daily(14)))
        .astype("Int64")
        .mask(s.chance(0.005)),
        "처리매수": s.series(s.random.poisson(4 - 0.6 * s.weekend())) * working,
    }
    return Table("etcher_07.csv", pd.DataFrame(columns))


@cache
def chargers() -> Table:
    """Hourly, with Korean station names of which one contains another, and empty cells."""
    s = Signals("기준일시", "2022-10-01", "2024-01-01", "h", "Asia/Seoul", 15)
    sizes = {"판교": 1.3, "서판교": 0.7, "김포공항": 1.6, "세종청사": 1.0, "춘천휴게소": 0.85}
    frames = []
    for station, size in sizes.items():
        growth = 1 + 0.3 * s.series(range(len(s.times))) / len(s.times)
        weekend = 0.45 if station == "춘천휴게소" else -0.15
        demand = size * growth * (5 + 3.5 * s.daily(17)) * (1 + weekend * s.weekend())
        cars = s.series(s.random.poisson(demand))
        energy = cars * (24 + 3 * s.yearly(15) + s.noise(2.5))
        air = 13 - 14 * s.yearly(18) + 4 * s.daily(15) + s.drift(2.6, 70)
        columns = {
            "충전소": station,
            "충전량(kWh)": energy.round(2),
            "충전건수": cars,
            "결제금액(원)": (energy * 324).round(-1).astype(int),
            "외기온도(℃)": air.round(1).mask(s.chance(0.012 if station == "세종청사" else 0.003)),
        }
        frames.append(pd.DataFrame(columns))
    return Table("ev_charging.csv", interleaved(frames))
