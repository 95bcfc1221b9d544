"""Conversions between the units that are asked for and those that are stored."""

from tagtalk.domain import units
from tagtalk.domain.result import MOST_CHOICES, CannotAnswer, Message

Conversion = tuple[float, float]  # a scale and an offset
_NONE = 1.0, 0.0


def rounded(value: float) -> float:
    """Without floating-point dust, so that decimals which add up to 500 are not "above 500"."""
    return float(f"{value:.12g}")


def of_values(tag: str, stored: str | None, wanted: str) -> Conversion:
    """From the stored unit to the one that figures are wanted in."""
    if wanted == stored:
        return _NONE
    source, target = units.unit_named(stored), units.unit_named(wanted)
    if not stored:
        alike = (
            u.symbol for u in units.UNITS.values() if target and u.dimension == target.dimension
        )
        question = Message("clarify.stored_unit", tag=tag, unit=wanted)
        raise CannotAnswer("clarify", question, choices=[*dict.fromkeys(alike)][:MOST_CHOICES])
    if source and target and source.dimension == target.dimension:
        return units.conversion(source, target)
    if is_total_of(stored, wanted):
        return _NONE  # it is the total over time that is converted
    raise _inconvertible(tag, stored, wanted)


def of_limit(tag: str, given: str | None, used: str | None) -> Conversion:
    """From a limit's unit to that of the values it tests. If either is unknown, none is made."""
    source, target = units.unit_named(given), units.unit_named(used)
    if not (source and target) or source == target:
        return _NONE
    if source.dimension != target.dimension:
        raise _inconvertible(tag, source.symbol, target.symbol)
    return units.conversion(source, target)


def is_total_of(rate: str | None, amount: str | None) -> bool:
    """Whether `amount` measures what `rate` adds up to over time, as MWh does for kW."""
    total, unit = units.total_of(units.unit_named(rate)), units.unit_named(amount)
    return bool(total and unit and total.dimension == unit.dimension)


def _inconvertible(tag: str, source: str, target: str) -> CannotAnswer:
    message = Message("clarify.inconvertible", tag=tag, source=source, target=target)
    return CannotAnswer("clarify", message)
