"""A simulated plant to try Tagtalk on. docs/files.md says what is hidden in it."""

from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from tagtalk.domain.calendar import offset_at
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.times import DAY, HOUR, MINUTE, SECOND
from tagtalk.ingest.cells.text import Floats, Integers
from tagtalk.ingest.cells.zones import zone_of_option
from tagtalk.ingest.library import Library

_DAYS = 63  # so that 'last month' is always whole
_SAMPLE_RATE = 12_800
_SHAFT_HZ = 29.5
_OUTER_RACE_HZ = 105.8
_UNITS = {
    "pump_flow": "m³/h",
    "pump_pressure": "bar",
    "bearing_temperature": "°C",
    "motor_current": "A",
    "power": "kW",
    "tank_level": "%",
    "ambient_temperature": "°C",
    "acceleration": "g",
}


def add_tables(library: Library, now: datetime, zone: str) -> None:
    now = now.astimezone(zone_of_option(zone))
    tables = {"plant": _plant(now), "vibration": _vibration(now), "prices": _prices(now)}
    for name, table in tables.items():
        library.add(table, ImportOptions(table=name, zone=zone, replace=True), simulated=True)


def _plant(now: datetime) -> pa.Table:
    """A cooling-water pump and its tank, each minute."""
    random = np.random.default_rng(1)
    end = int(now.timestamp()) // 60 * MINUTE
    times = end - np.arange(_DAYS * 1440, -1, -1) * MINUTE
    days_ago = (end - times) / DAY
    wall = times + _offsets(times, now)
    hour, weekday = wall % DAY / HOUR, (wall // DAY + 3) % 7

    def noise(size: float, minutes: int = 1) -> Floats:
        window = np.hanning(minutes + 2)[1:-1]
        return size * np.convolve(
            random.normal(size=len(times)), window / np.hypot.reduce(window), "same"
        )

    day_shift = 1 / (1 + np.exp(2 * (7 - hour))) - 1 / (1 + np.exp(2 * (19 - hour)))
    demand = 0.62 + day_shift * np.where(weekday < 5, 0.33, 0.1) + noise(0.02, 180)
    running = ~((weekday == 6) & (hour >= 2) & (hour < 5))  # the weekly service
    running &= ~((days_ago > 9) & (days_ago < 9 + 40 / 1440))  # a trip
    wear = np.clip(1 - days_ago / 6, 0, 1) ** 2
    ambient = 19 + 5 * np.sin((hour - 9) * np.pi / 12) + noise(1.5, 2880) + noise(0.05)
    flow = running * (125 * demand + noise(0.9))
    pressure = np.where(running, 6.4 - 2.1 * demand**2 + noise(0.03), 0.3)
    pressure[np.argmin(np.abs(days_ago - 16.3) + ~running)] = 9.1  # water hammer
    current = running * (22 + 30 * demand + 3 * wear + noise(0.35))
    lag = np.exp(-np.arange(150) / 25)
    heat = running * (24 + 14 * demand + 21 * wear)
    heat = np.convolve(np.r_[np.full(len(lag) - 1, heat[0]), heat], lag / lag.sum(), "valid")
    level = 62 - 14 * np.sin((hour - 10) * np.pi / 12) + noise(2.5, 600) + noise(0.12)
    stuck = (days_ago > 12) & (days_ago < 12 + 14 / 24)
    level[stuck] = level[stuck][0]
    columns = {
        "pump_flow": flow.round(1),
        "pump_pressure": pressure.round(2),
        "bearing_temperature": (14 + 0.4 * ambient + heat + noise(0.15)).round(1),
        "motor_current": current.round(1),
        "power": (np.sqrt(3) * 0.4 * 0.86 * current).round(2),
        "tank_level": level.round(1),
        "ambient_temperature": ambient.round(1),
        "pump_running": running,
    }
    logged = ~((days_ago > 20) & (days_ago < 20 + 3 / 24))
    return _table(times, columns).filter(logged)


def _offsets(times: Integers, now: datetime) -> Integers:
    hours, positions = np.unique(times // HOUR, return_inverse=True)
    zone = now.tzinfo or UTC
    return np.array([offset_at(hour * HOUR, zone) for hour in hours.tolist()])[positions]


def _vibration(now: datetime) -> pa.Table:
    """The worn bearing: each ball that passes the damage rings a resonance at 3 kHz."""
    random = np.random.default_rng(2)
    samples = np.arange(4 * _SAMPLE_RATE)
    seconds = samples / _SAMPLE_RATE
    since_impact = seconds % (1 / _OUTER_RACE_HZ)
    acceleration = (
        0.25 * np.sin(2 * np.pi * _SHAFT_HZ * seconds)
        + 0.08 * np.sin(4 * np.pi * _SHAFT_HZ * seconds + 1)
        + 1.6 * np.exp(-900 * since_impact) * np.sin(2 * np.pi * 3000 * since_impact)
        + random.normal(0, 0.08, len(samples))
    )
    start = (int(now.timestamp()) // 60 - 1) * MINUTE
    times = start + samples * SECOND // _SAMPLE_RATE
    return _table(times, {"acceleration": acceleration.round(4)})


def _prices(now: datetime) -> pa.Table:
    """A year of a made-up commodity, on each weekday up to yesterday."""
    random = np.random.default_rng(3)
    days = np.datetime64(now.date()) - np.arange(365, 0, -1)
    days = days[np.is_busday(days)]
    moves = random.normal(0.0004, 0.013, len(days))
    close = 80 * np.exp(np.cumsum(moves))
    opening = np.r_[80, close[:-1]] * np.exp(random.normal(0, 0.003, len(days)))
    above, below = np.abs(random.normal(0, 0.005, (2, len(days))))
    return pa.table(
        {
            "date": days,
            "open": opening.round(2),
            "high": (np.maximum(opening, close) * (1 + above)).round(2),
            "low": (np.minimum(opening, close) * (1 - below)).round(2),
            "close": close.round(2),
            "volume": (random.lognormal(11, 0.25, len(days)) * (1 + 40 * np.abs(moves))).round(),
        }
    )


def _table(times: Integers, columns: dict[str, np.typing.NDArray[np.generic]]) -> pa.Table:
    table = pa.table({"time": pa.array(times, pa.timestamp("ns", "UTC")), **columns})
    fields = [field.with_metadata({"unit": _UNITS.get(field.name, "")}) for field in table.schema]
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields))
