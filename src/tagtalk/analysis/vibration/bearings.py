"""Which part of a rolling bearing, if any, an envelope spectrum shows to be damaged."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from tagtalk.analysis.vibration.demodulation import Envelope
from tagtalk.analysis.vibration.spectra import Peak, Spectrum
from tagtalk.domain.request import Bearing

Verdict = Literal["fault", "shaft", "faint", "absent", "unresolved"]

SLIP = 0.025  # rolling elements slip, and a nameplate speed is a little off
HARMONICS = 4
CLEAR = 10.0  # times the noise, for a line with a harmonic beside it
ALONE = 20.0  # for a line with none
FAINT = 4.0
# A long record makes the faintest line prominent, so it must also shake the envelope this much.
SHALLOWEST = 0.1


@dataclass(frozen=True)
class Finding:
    fault: str  # bpfo, bpfi, bsf or ftf
    expected: float  # Hz
    verdict: Verdict
    line: Peak | None = None
    harmonics: tuple[Peak, ...] = ()  # from the second up
    sidebands: tuple[Peak, ...] = ()

    @property
    def strength(self) -> float:
        return sum(peak.prominence for peak in (self.line, *self.harmonics) if peak)


def orders_of(bearing: Bearing) -> dict[str, float]:
    """Fault frequencies as multiples of shaft speed, from geometry, for a fixed outer ring."""
    if not (bearing.balls and bearing.ball_diameter and bearing.pitch_diameter):
        return {}
    size = bearing.ball_diameter / bearing.pitch_diameter
    ratio = size * math.cos(math.radians(bearing.contact_angle))
    return {
        "bpfo": bearing.balls / 2 * (1 - ratio),
        "bpfi": bearing.balls / 2 * (1 + ratio),
        "bsf": (1 - ratio**2) / (2 * size),
        "ftf": (1 - ratio) / 2,
    }


def fault_frequencies(bearing: Bearing) -> dict[str, float]:
    """In Hz. Empty without the speed, unless they were given as frequencies."""
    shaft = (bearing.rpm or 0) / 60
    given = {"bpfo": bearing.bpfo, "bpfi": bearing.bpfi, "bsf": bearing.bsf, "ftf": bearing.ftf}
    found = {name: order * shaft for name, order in orders_of(bearing).items()}
    found |= {name: x * (1 if bearing.in_hertz else shaft) for name, x in given.items() if x}
    return {name: frequency for name, frequency in found.items() if frequency}


def diagnose(envelope: Envelope, expected: dict[str, float], shaft: float | None) -> list[Finding]:
    """A finding per fault frequency, the best supported first.

    The strongest fault is judged first and claims its harmonics and sidebands, so that they
    cannot pass for a second fault: twice an inner race's frequency is often thrice an outer's.
    """
    spectrum = envelope.spectrum
    turning = _line_near(spectrum, shaft, SLIP * shaft, CLEAR) if shaft else None
    speed = turning.frequency if turning else shaft
    # An inner race passes through the load zone once a turn; a ball, once a turn of the cage.
    spacing = {"bpfi": speed, "bsf": expected.get("ftf") or (speed and 0.4 * speed)}
    findings = []
    for fault, frequency in expected.items():
        # A damaged ball strikes both races, and catalogues differ on whether BSF counts both.
        multiples = (1, 2) if fault == "bsf" else (1,)
        tried = [_judge(envelope, fault, m * frequency, spacing.get(fault)) for m in multiples]
        findings.append(max(tried, key=lambda finding: finding.strength))
    claimed: list[float] = []
    judged = []
    # The cage comes last, because a damaged ball beats at the cage's frequency too.
    for finding in sorted(
        findings, key=lambda finding: (finding.fault == "ftf", -finding.strength)
    ):
        line = finding.line
        if line and any(abs(line.frequency - at) < spectrum.resolution for at in claimed):
            finding = Finding(finding.fault, finding.expected, "absent")
        elif (
            line
            and turning
            and finding.verdict == "fault"
            and _is_harmonic(line, turning, spectrum)
        ):
            finding = replace(finding, verdict="shaft")
        if line and finding.verdict == "fault":
            gap = spacing.get(finding.fault) or speed or 0
            claimed += [k * line.frequency + n * gap for k in range(7) for n in range(-5, 6)]
        judged.append(finding)
    return sorted(judged, key=lambda finding: (finding.verdict != "fault", -finding.strength))


def _judge(envelope: Envelope, fault: str, expected: float, spacing: float | None) -> Finding:
    spectrum = envelope.spectrum
    if not 6 * spectrum.resolution < expected < spectrum.top / (1 + SLIP):
        return Finding(fault, expected, "unresolved")
    line = _line_near(spectrum, expected, SLIP * expected, FAINT)
    if line is None:
        return Finding(fault, expected, "absent")

    def lines_at(frequencies: list[float]) -> tuple[Peak, ...]:
        found = (_line_near(spectrum, at, 0.004 * at, FAINT) for at in frequencies)
        return tuple(peak for peak in found if peak)

    harmonics = lines_at([k * line.frequency for k in range(2, HARMONICS + 1)])
    sidebands = lines_at([line.frequency + n * spacing for n in (-2, -1, 1, 2)]) if spacing else ()
    is_clear = line.prominence >= (CLEAR if harmonics else ALONE)
    is_deep = line.amplitude >= SHALLOWEST * envelope.mean
    verdict: Verdict = "fault" if is_clear and is_deep else "faint"
    return Finding(fault, expected, verdict, line, harmonics, sidebands)


def _line_near(spectrum: Spectrum, frequency: float, reach: float, least: float) -> Peak | None:
    reach = max(reach, spectrum.resolution)
    peaks = spectrum.peaks(frequency - reach, frequency + reach, least)
    return peaks[0] if peaks else None


def _is_harmonic(line: Peak, shaft: Peak, spectrum: Spectrum) -> bool:
    """Looseness and gears ring at whole multiples of the speed, and a bearing does not."""
    order = round(line.frequency / shaft.frequency)
    miss = abs(line.frequency - order * shaft.frequency)
    return order > 0 and miss < max(spectrum.resolution / 2, 0.002 * line.frequency)
