"""Recognises units of measurement in headers and cells."""

import re
import unicodedata

from tagtalk.domain.units import unit_named

_PREFIXED = r"[kmgμuncdh]?(?:g|m|l|s|a|v|w|wh|va|vah|var|varh|pa|bar[ga]?|hz|j|n|nm|cal|ohm|ω|t)"
_NAMED = (
    r"°\s?[cfk]?|deg(?:rees?)?\s?[cfk]?|[cfk]|%\s?(?:rh)?|‰|rh|pp[mb]|rpm|psi[ga]?|dba?|dbm|lux|lx"
    r"|h|hr|min|sec|d|day|in|ft|mi|lbs?|gal|gp[mh]|lpm|s?cfm|cmh|bbl|btu|hp|mph|kph|knots?|atm|torr"
    r"|mmhg|inhg|mmh2o|mmaq|kgf|tons?|mol|ntu|ph|pf|volts?|amps?|watts?|percent|celsius|fahrenheit"
    r"|[kmgt]i?b|counts?|pcs"
    r"|ea|usd|eur|krw|[$€£₩¥]|원|개|도|톤|회|건|명|대"
)
_ONE_UNIT = rf"(?:{_PREFIXED}|{_NAMED})\^?-?[123]?"
_UNIT = re.compile(rf"(?:1/)?{_ONE_UNIT}(?:\s?[/·*.∕]\s?{_ONE_UNIT}){{0,3}}", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"[(（]([^()（）]{1,20})[)）]\s*$|[\[［]([^\[\]［］]{1,20})[\]］]")
_NOT_A_UNIT = re.compile(r"\d+|-|avg|average|mean|max|min|sum|total|raw|pv|sp|평균|최대|최소|합계")


def is_unit(text: str) -> bool:
    """Besides the units that can be converted, any that is built like one, such as kg/m³."""
    return len(text) <= 20 and bool(
        unit_named(text) or _UNIT.fullmatch(unicodedata.normalize("NFKC", text))
    )


def same_unit(one: str, other: str) -> bool:
    return (unit_named(one) or one) == (unit_named(other) or other)


def unit_of_header(header: str) -> str | None:
    """The unit in 'Flow (m³/h)', 'Flow [m³/h]' or 'Temp, °C (logger 7)'."""
    for round_, square in reversed(_IN_BRACKETS.findall(header)):
        unit: str = (round_ or square).strip()
        plausible = " " not in unit and not _NOT_A_UNIT.fullmatch(unit.casefold())
        # A longer word, as in 'Temperature (inlet)', tells tags apart and is no unit.
        if is_unit(unit) or (plausible and (square or not unit.isalpha())):
            return unit
    after_comma = header.partition(", ")[2].partition("(")[0].strip()
    return after_comma if is_unit(after_comma) else None


def unit_of_cell(cell: str) -> str | None:
    """The unit in a cell of a unit row or a unit column."""
    unit = cell.strip()
    if unit[:1] + unit[-1:] in ("()", "[]"):
        unit = unit[1:-1].strip()
    return unit if unit.strip("-") else None
