"""Units as plant exports spell them, and the conversions between them.

A table rather than a units library: headers say `kg/cm2`, `㎥/h` and `degF`, and the question
reader needs the same list of spellings without a second of start-up time.
"""

import re
import unicodedata
from dataclasses import dataclass

from tagtalk.domain.catalog import Tag


@dataclass(frozen=True, slots=True)
class Unit:
    symbol: str
    dimension: str
    scale: float  # base = value * scale + offset
    offset: float = 0.0


# Per dimension: "symbol|other spellings" and the size in the dimension's base unit.
_SIZES: dict[str, dict[str, float]] = {
    "temperature": {"°C|C|degC|oC|ºC": 1, "°F|F|degF|oF|ºF": 5 / 9, "K": 1},
    "pressure": {
        "Pa": 1, "hPa": 1e2, "kPa": 1e3, "MPa": 1e6, "mbar": 1e2, "bar|barg": 1e5,
        "psi|psig": 6894.757293168, "atm": 101325, "mmHg": 133.322387415, "Torr": 101325 / 760,
        "mTorr": 101.325 / 760, "inHg": 3386.389, "mmH2O|mmAq": 9.80665, "inH2O": 249.08891,
        "kgf/cm²|kg/cm2": 98066.5,
    },
    "length": {
        "µm|um": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048,
        "mi": 1609.344,
    },
    "speed": {
        "mm/s": 1e-3, "m/s|ms-1|mps": 1, "m/min|mpm": 1 / 60, "km/h|kph|kmh|kmph": 1 / 3.6,
        "mph": 0.44704, "kn|kt": 1852 / 3600, "in/s|ips": 0.0254, "ft/s": 0.3048,
    },
    "mass": {"mg": 1e-6, "kg": 1, "t|ton|tonne": 1e3, "lb|lbs": 0.45359237},
    "volume": {
        "mL": 1e-6, "L": 1e-3, "hL": 0.1, "m³|kL": 1, "gal": 0.003785411784, "ft³": 0.028316846592,
    },
    "normal volume": {"Nm³": 1},
    "flow": {
        "m³/s": 1, "m³/min|CMM": 1 / 60, "m³/h|m3h|m3/hr|CMH": 1 / 3600, "m³/d|m3/day": 1 / 86400,
        "L/s|lps": 1e-3, "L/min|lpm": 1e-3 / 60, "L/h|lph": 1e-3 / 3600,
        "gpm|gal/min": 0.003785411784 / 60, "cfm": 0.028316846592 / 60,
    },
    "normal flow": {"Nm³/min": 1 / 60, "Nm³/h|Nm3/hr": 1 / 3600},
    "mass flow": {
        "kg/s": 1, "kg/min": 1 / 60, "kg/h|kg/hr": 1 / 3600, "t/h|tph|ton/h|t/hr|ton/hr": 1 / 3.6,
        "t/d|tpd|ton/day": 1 / 86.4, "lb/h|lb/hr": 0.45359237 / 3600,
    },
    "power": {"mW": 1e-3, "W": 1, "kW": 1e3, "MW": 1e6, "GW": 1e9, "hp": 745.69987158227},
    "energy": {
        "J": 1, "kJ": 1e3, "MJ": 1e6, "GJ": 1e9, "Wh": 3600, "kWh": 3.6e6, "MWh": 3.6e9,
        "GWh": 3.6e12, "kcal": 4184, "Gcal": 4.184e9, "BTU": 1055.05585262,
    },
    "current": {"mA": 1e-3, "A|amp|amps": 1, "kA": 1e3},
    "voltage": {"mV": 1e-3, "V|volt|volts": 1, "kV": 1e3},
    "frequency": {"Hz": 1, "kHz": 1e3, "rpm|r/min": 1 / 60},
    "force": {"N": 1, "kN": 1e3, "kgf": 9.80665, "lbf": 4.4482216152605},
    "torque": {"N·m|Nm": 1, "kN·m|kNm": 1e3},
    "acceleration": {"m/s²": 1, "g": 9.80665},
    "time": {"ms": 1e-3, "s|sec": 1, "min": 60, "h|hr": 3600},
    "fraction": {"%|pct|percent": 1e-2, "ppm": 1e-6, "ppb": 1e-9},
    "concentration": {"mg/L|mgl": 1e3, "mg/m³": 1, "µg/m³|ug/m3": 1e-3},
    "won": {"원|KRW": 1, "천원": 1e3, "만원": 1e4, "백만원": 1e6, "억원": 1e8},
    "turbidity": {"NTU": 1},
    "irradiance": {"W/m²|wm2": 1},
    "sound": {"dB|dBA": 1},
    "light": {"lux|lx": 1},
}  # fmt: skip
_OFFSETS = {"°C": 273.15, "°F": 459.67 * 5 / 9}
# What a rate adds up to over time, where that is not the part before its slash.
_TOTALS = {
    "mW": "Wh", "W": "Wh", "kW": "kWh", "MW": "MWh", "GW": "GWh", "hp": "kWh", "gpm": "gal",
    "cfm": "ft³",
}  # fmt: skip
_RATES = ("power", "flow", "normal flow", "mass flow")
# A name may end in its unit, as in power_kw. These endings are also letters or words (phase_a,
# temp_min), so each is a unit only in a name that mentions its quantity.
_UNIT_ONLY_AFTER = {
    "c": "temp|온도", "f": "temp|온도", "k": "temp|온도", "a": "current|전류", "v": "volt|전압",
    "w": "power|전력", "m": "level|depth|height|altitude|length|distance", "l": "volume|fuel|water",
    "s": "time|duration", "ms": "time|latency|duration", "t": "weight|mass", "g": "accel|vib",
    "min": "duration|downtime|runtime", "h": "duration|downtime|runtime", "in": "rain|snow|precip",
    "n": "force", "kn": "force|load", "j": "energy", "mi": "dist|odo", "nm": "torque",
}  # fmt: skip


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace(" ", "").replace("^", "").replace("_", "/")


def _index() -> dict[str, Unit]:
    exact = {}
    for dimension, sizes in _SIZES.items():
        for spellings, scale in sizes.items():
            symbol = spellings.split("|")[0]
            unit = Unit(symbol, dimension, scale, _OFFSETS.get(symbol, 0.0))
            exact.update(dict.fromkeys(map(_normal, spellings.split("|")), unit))
    # Of two spellings that differ only in case, the later is the likelier: mw is MW.
    return {spelling.lower(): unit for spelling, unit in exact.items()} | exact


UNITS = _index()


def unit_named(text: str | None) -> Unit | None:
    if not text:
        return None
    spelling = _normal(text)
    return UNITS.get(spelling) or UNITS.get(spelling.lower())


def unit_of(tag: Tag) -> str | None:
    """The tag's stated unit, or else the one that its name ends in."""
    ending = re.search(r"[_ ]([A-Za-z][A-Za-z0-9]*(?:_(?:s|h|min|[lL]|m2|m3))?)$", tag.name)
    if tag.unit or not ending:
        return tag.unit
    if ending[1].lower() == "ms" and re.search("speed|velocity|wind", tag.name, re.IGNORECASE):
        return "m/s"  # a name cannot hold the slash
    for spelling in (ending[1], ending[1].rpartition("_")[2]):
        needs = _UNIT_ONLY_AFTER.get(spelling.lower(), "")
        if (unit := unit_named(spelling)) and re.search(needs, tag.name, re.IGNORECASE):
            return unit.symbol
    return None


def conversion(source: Unit, target: Unit) -> tuple[float, float]:
    """The scale and offset that turn a value in `source` into one in `target`."""
    return source.scale / target.scale, (source.offset - target.offset) / target.scale


def total_of(rate: Unit | None) -> Unit | None:
    """The unit in which a rate's total over time is stated: kWh for kW, t for t/h."""
    if not rate or rate.dimension not in _RATES:
        return None
    return unit_named(_TOTALS.get(rate.symbol, rate.symbol.partition("/")[0]))
