"""The tables that both halves ask about."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.questions.signals import Signals, freeze, repeat
from benchmarks.questions.table import Table, interleaved, stacked


@cache
def water_works() -> Table:
    """Long, with instrument tags; a clock change, gaps, a frozen probe and resent rows."""
    s = Signals("time", "2024-03-11", "2024-04-08", "5min", "Europe/London", 1)
    running = s.episodes(9, 12, 70) == 0
    setpoint = 420 + 40 * s.during("2024-03-25 09:00", "2024-04-08")
    flow = (setpoint + 35 * s.daily(9) + s.drift(14, 60)).where(running, s.noise(1).abs())
    level = 68 + 9 * s.daily(5) + s.drift(6, 300) + 0.02 * (flow - 420)
    turbidity = 0.32 + s.drift(0.05, 80) + 1.6 * s.episodes(7, 6, 40) + s.noise(0.02).abs()
    lost = s.during("2024-03-19 06:00", "2024-03-21 14:00") | s.during(
        "2024-04-04 10:00", "2024-04-04 13:00"
    )
    ph = freeze(
        7.3 + s.drift(0.2, 200) + s.noise(0.02), s.during("2024-03-26 03:10", "2024-03-26 19:40")
    )
    chlorine = 0.85 + s.drift(0.07, 90) - 0.12 * s.daily(15) - 0.02 * (ph - 7.3)
    tags = {
        "FIC-101.PV": flow.round(2),
        "FIC-101.SP": setpoint,
        "LIT-201.Level": level.round(2),
        "AIT-301.Turbidity": turbidity.round(3)[~lost],
        "AIT-302.pH": ph.round(3),
        "AIT-303.Chlorine": repeat(
            chlorine.round(3), s.during("2024-04-02 08:00", "2024-04-02 11:05")
        ),
        "P-101.Running": running.astype(int),
    }
    return Table("water_works.csv", stacked(tags, "tag", "value"), "offset", time_position=1)


@cache
def solar_farm() -> tuple[Table, ...]:
    """Three inverters in sibling files with the same columns, then the weather mast."""
    s = Signals("Timestamp", "2023-04-01", "2023-10-01", "15min", "Asia/Kolkata", 2)
    clear = (0.72 + 0.1 * s.yearly(110) + s.drift(0.12, 120)).clip(0.1, 1)
    sun = s.daily(12.5).clip(lower=0) * clear * (1000 + s.noise(35))
    air = 29 + 4 * s.yearly(135) + 5 * s.daily(15) + s.drift(1.5, 200)
    tables = []
    for name, size in (("east", 0.24), ("west", 0.26), ("carport", 0.11)):
        power = size * sun * (1 + s.drift(0.04, 40))
        columns = {
            "AcPower_kW": power,
            "IntervalEnergy_kWh": power / 4,
            "DcVoltage_V": (790 - 2.2 * air + s.noise(7)).where(sun > 0, 0),
            "HeatsinkTemp_C": air + 0.16 * power + s.noise(0.8),
        }
        tables.append(Table(f"inverter_{name}.csv", pd.DataFrame(columns).round(2)))
    mast = {
        "Irradiance_Wm2": sun,
        "AmbientTemp_C": air,
        "WindSpeed_ms": (3.5 + s.daily(16) + s.drift(1.6, 30)).abs(),
    }
    return (*tables, Table("weather_mast.csv", pd.DataFrame(mast).round(2)))


@cache
def cold_store() -> Table:
    """Wide with a label column, in Fahrenheit; a 25-hour day and empty cells."""
    s = Signals("logged_at", "2023-10-01", "2023-12-01", "10min", "America/Chicago", 3)
    rooms = {"Freezer 1": -8, "Freezer 2": -4, "Dairy": 36, "Produce": 41, "Loading Dock": 50}
    frames = []
    for n, (room, target) in enumerate(rooms.items()):
        door = s.chance(0.07 + 0.05 * s.daily(11))
        warmth = s.drift(0.7, 40) + 1.1 * door + 0.5 * s.daily(14) + 11 * s.episodes(5 + n, 4, 30)
        humidity = (70 + 3 * n + s.drift(3, 90) + 2 * door).round(1)
        amps = (
            31
            - 4 * n
            + 0.9 * warmth
            + s.noise(1.1)
            + 2.5 * s.during("2023-11-14 13:00", "2023-12-01")
        )
        columns = {
            "room": room,
            "air_temp_f": (target + warmth).round(2),
            "rel_humidity_pct": humidity.mask(s.chance(0.02 if room == "Produce" else 0.003)),
            "door_open": door.astype(int),
            "compressor_amps": amps.round(2),
        }
        frames.append(pd.DataFrame(columns))
    return Table("cold_store.csv", interleaved(frames), "offset")


@cache
def reheating_furnace() -> Table:
    """Korean headers with units, a steel grade, a running flag and a frozen analyser."""
    s = Signals("일시", "2024-01-01", "2024-07-01", "10min", "Asia/Seoul", 4)
    running = s.episodes(11, 20, 90) == 0
    grade = s.batches(["SS275", "SM355", "SPHC", "S45C"], 36)
    hotter = grade.map({"SS275": 0, "SM355": 14, "SPHC": -9, "S45C": 6})
    heating = 1180 + hotter + s.drift(11, 30) + 75 * s.episodes(13, 3, 20) - 380 * ~running
    output = (21 + s.drift(1.6, 500) + s.daily(11) - 1.5 * s.weekend() + s.noise(1)) * running
    gas = 1500 + 190 * output + s.drift(180, 50) + 160 * s.yearly(15)
    new_burner = s.during("2024-04-08 14:00", "2024-07-01")
    oxygen = 2.7 - 0.4 * new_burner + s.drift(0.45, 25)
    oxygen = freeze(oxygen, s.during("2024-04-17 05:20", "2024-04-17 22:00"))
    columns = {
        "강종": grade,
        "가열대온도(℃)": heating.round(1),
        "균열대온도(℃)": (1225 + 0.6 * (heating - 1180) + s.drift(7, 20)).round(1),
        "가스유량(Nm3/h)": gas.round(1),
        "노내압력(Pa)": (12 + s.drift(2.5, 8)).round(2).mask(s.chance(0.004)),
        "산소농도(%)": oxygen.round(3),
        "생산량(t)": output.round(2),
        "가동여부": running.astype(int),
    }
    return Table("reheating_furnace.csv", pd.DataFrame(columns))


@cache
def supermarkets() -> Table:
    """Daily, with Korean labels of which one contains another, and unread meters."""
    s = Signals("날짜", "2022-01-01", "2024-01-01", "D", "Asia/Seoul", 5)
    sizes = {
        "수원점": 1.2,
        "서수원점": 0.8,
        "대전점": 1.0,
        "부산점": 1.35,
        "광주점": 0.9,
        "제주점": 0.6,
    }
    frames = []
    for store, size in sizes.items():
        growth = 1 + 0.08 * s.during("2023-01-01", "2024-01-01")
        visitors = size * growth * (2400 + 900 * s.weekend() + s.drift(170, 12) + s.noise(130))
        power = size * (5200 + 1100 * s.yearly(213) + s.drift(260, 6)) + 0.2 * visitors
        water = (0.012 * visitors + s.noise(3)).round(1)
        columns = {
            "지점": store,
            "전력사용량(kWh)": power.round(1),
            "수도사용량(m3)": water.mask(s.chance(0.05 if store == "광주점" else 0.01)),
            "방문객수": visitors.round().astype(int),
            "매출(만원)": (visitors * (3.1 + s.noise(0.22))).round().astype(int),
        }
        frames.append(pd.DataFrame(columns))
    return Table("supermarkets.csv", interleaved(frames), "date")


@cache
def truck() -> Table:
    """One day's drive by the second, logged in UTC and asked about in local time."""
    s = Signals("time", "2024-05-14 06:00", "2024-05-14 16:00", "s", "America/Denver", 6)
    moving = s.series(s.episodes(4, 300, 1200) == 0).rolling(40, min_periods=1).mean()
    speed = (moving * (84 + s.drift(9, 400))).clip(lower=0)
    climb = s.drift(1, 600)
    columns = {
        "latitude": (39.74 + (speed * (0.5 + s.drift(0.3, 3000))).cumsum() / 3600 / 111).round(5),
        "longitude": (-104.99 + (speed * 0.8).cumsum() / 3600 / 85).round(5),
        "speed_kmh": speed.round(2),
        "EngRPM": (650 + 9.5 * speed + 45 * climb * moving + s.noise(18)).round().astype(int),
        "CoolantTemp_C": (88 + 2.6 * climb + s.noise(0.1)).round(2),
        "FuelRate_Lph": (2.6 + moving * (0.32 * speed + 5 * climb) + s.noise(0.3)).round(2),
    }
    lost = s.during("2024-05-14 08:41:10", "2024-05-14 08:44:30") | s.during(
        "2024-05-14 13:07:20", "2024-05-14 13:24:45"
    )
    return Table("truck_417.csv", pd.DataFrame(columns)[~lost], "utc")


@cache
def power_market() -> Table:
    """Two years by the hour, with negative prices and four clock changes."""
    s = Signals("delivery_start", "2023-01-01", "2025-01-01", "h", "Europe/Berlin", 7)
    load = 54000 + 8000 * s.daily(13) + 5000 * s.yearly(15) - 8000 * s.weekend() + s.drift(1800, 30)
    wind = (15000 + 5000 * s.yearly(10) + s.drift(8000, 40)).abs()
    solar = s.daily(13).clip(lower=0) * (20000 + 12000 * s.yearly(172)) * (1 + s.drift(0.17, 24))
    price = (
        2.9e-3 * (load - wind - solar)
        - 5
        + 14 * s.daily(19)
        + s.noise(8)
        + 210 * s.episodes(16, 1, 5)
    )
    columns = {
        "Price (EUR/MWh)": price.round(2),
        "Load (MW)": load.round(1),
        "Wind Generation (MW)": wind.round(1),
        "Solar Generation (MW)": solar.round(1),
    }
    return Table("power_market.csv", pd.DataFrame(columns), "offset")


@cache
def campus() -> Table:
    """20,000 building automation points, with three readings each."""
    s = Signals("ts", "2024-09-03 09:00", "2024-09-03 12:00", "h", "Asia/Singapore", 8)
    points = {"ZoneTemp": (23, 1.2), "Airflow": (420, 70), "DamperPos": (55, 10), "CO2": (680, 90)}
    places = product(range(1, 21), range(1, 11), range(1, 26), points)
    tags = [f"Bldg{b:02}.Floor{f:02}.VAV{v:02}.{point}" for b, f, v, point in places]
    typical, spread = np.tile(np.array(list(points.values())).T, len(tags) // len(points))
    values = s.random.normal(typical, spread, (len(s.times), len(tags))).round(2)
    columns = {"point": tags * len(s.times), "value": values.ravel()}
    return Table(
        "campus_bms.csv", pd.DataFrame(columns, s.times.repeat(len(tags))), time_position=1
    )
