"""Severity zones of industrial machines, by the limits of ISO 20816-3 (formerly 10816-3)."""

from bisect import bisect_left
from dataclasses import dataclass

from tagtalk.analysis.vibration.spectra import Spectrum
from tagtalk.domain import units
from tagtalk.domain.request import Bearing

BAND = (10.0, 1000.0)  # Hz
SLOW_BAND = (2.0, 1000.0)  # for machines under 600 rpm
# Where zones A, B and C end, in mm/s RMS, by (large machine, flexible support).
_LIMITS = {
    (False, False): (1.4, 2.8, 4.5),
    (False, True): (2.3, 4.5, 7.1),
    (True, False): (2.3, 4.5, 7.1),
    (True, True): (3.5, 7.1, 11.0),
}


@dataclass(frozen=True, slots=True)
class Severity:
    velocity: float  # mm/s RMS
    zone: str
    limits: tuple[float, float, float]


def severity_of(velocity: float, machine: Bearing) -> Severity:
    limits = _LIMITS[machine.large_machine, machine.flexible_support]
    return Severity(velocity, "ABCD"[bisect_left(limits, velocity)], limits)


def band_for(machine: Bearing) -> tuple[float, float]:
    return SLOW_BAND if machine.rpm and machine.rpm < 600 else BAND


def velocity_scale(unit: str | None) -> float | None:
    """Millimetres a second per unit, for the two units in which vibration velocity is given."""
    known = units.unit_named(unit)
    return known.scale * 1e3 if known and known.symbol in ("mm/s", "in/s") else None


def velocity_rms(spectrum: Spectrum, unit: str | None, band: tuple[float, float]) -> float | None:
    """In mm/s. None unless the unit is one of velocity or acceleration."""
    known = units.unit_named(unit)
    if known is None or known.dimension not in ("speed", "acceleration"):
        return None
    return spectrum.rms(*band, integrate=known.dimension == "acceleration") * known.scale * 1e3
