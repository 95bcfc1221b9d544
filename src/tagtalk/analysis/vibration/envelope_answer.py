"""The `envelope` operation: the envelope's lines, and the bearing's state if its speed is known."""

from tagtalk.analysis.job import Job
from tagtalk.analysis.vibration.bearings import (
    HARMONICS,
    SHALLOWEST,
    Finding,
    diagnose,
    fault_frequencies,
)
from tagtalk.analysis.vibration.demodulation import USUAL_TOP, Band, Envelope, envelope_of
from tagtalk.analysis.vibration.recording import Subject, add_rows, for_each
from tagtalk.analysis.vibration.spectrum_answer import (
    USUALLY_SAID,
    asked_band,
    main_peaks,
    say_peaks,
)
from tagtalk.analysis.vibration.waveform import Waveform
from tagtalk.domain.chart import Marker
from tagtalk.domain.request import Bearing
from tagtalk.domain.result import CannotAnswer, Cell, Message, Result

SLOWEST_RATE = 500.0  # Hz; anything slower cannot hold a resonance to demodulate
COLUMNS = ("tag", "fault", "expected", "measured", "harmonics", "sidebands", "verdict")


def envelope(job: Job) -> Result:
    _check(job.request.bearing or Bearing())
    return for_each(job, _answer)


def _check(bearing: Bearing) -> None:
    geometry = (bearing.balls, bearing.ball_diameter, bearing.pitch_diameter)
    has_orders = any((bearing.bpfo, bearing.bpfi, bearing.bsf, bearing.ftf))
    if any(geometry) and not all(geometry) and not has_orders:
        raise CannotAnswer("clarify", Message("bearing.needs_geometry"))
    if (bearing.ball_diameter or 0) >= (bearing.pitch_diameter or float("inf")):
        raise CannotAnswer("clarify", Message("bearing.bad_geometry"))
    if (has_orders or all(geometry)) and not fault_frequencies(bearing):
        raise CannotAnswer("clarify", Message("bearing.needs_speed"))


def _answer(subject: Subject, result: Result) -> None:
    wave = subject.waveform(result)
    if wave.rate < SLOWEST_RATE:
        rate = subject.hertz("sampling rate", wave.rate)
        slow = Message("bearing.too_slow", tag=subject.name, rate=rate, need=SLOWEST_RATE)
        raise CannotAnswer("declined", slow)
    expected, shaft = fault_frequencies(subject.machine), (subject.machine.rpm or 0) / 60 or None
    top = (HARMONICS + 0.3) * max(expected.values()) if expected else USUAL_TOP
    carrier, shown = _bands(subject, wave, result)
    top = max(top, shown[1]) if shown else top

    def evidence(tried: Envelope) -> float:
        return sum(f.strength for f in diagnose(tried, expected, shaft) if f.verdict == "fault")

    found = envelope_of(wave, top, carrier, evidence if expected else None)
    spectrum = found.spectrum
    shown = shown or (0.0, min(top, spectrum.top))
    # Beside a steady tone the envelope is flat, and its highest point is only rounding.
    peaks = [p for p in main_peaks(spectrum, shown) if p.amplitude > 1e-4 * found.mean]
    findings = diagnose(found, expected, shaft)
    if findings:
        _say_diagnosis(subject, result, findings)
        subject.add_peaks(result, peaks, spectrum.resolution)
    else:
        say_peaks(subject, result, "envelope", spectrum, shown, peaks)
        if peaks and peaks[0].amplitude < SHALLOWEST * found.mean:
            result.warnings.append(Message("bearing.all_faint", tag=subject.name))
        result.assumptions.append(Message("bearing.how_to_diagnose"))
    low, high = (subject.hertz("demodulation band", edge) for edge in found.band)
    how = Message("bearing.band_given" if carrier else "bearing.band_chosen", low=low, high=high)
    method = Message("bearing.method", band=how, sampling=subject.sampling(wave, spectrum))
    if subject.alone:
        result.lines.append(method)
    else:
        result.assumptions.append(Message("vibration.about", tag=subject.name, text=method))
    result.rows = (result.rows or 0) + wave.samples
    title = Message("vibration.envelope_title", subject=subject.name, scope=subject.scope)
    result.charts.append(
        subject.chart(title, spectrum, shown, peaks[:USUALLY_SAID], _markers(findings))
    )


def _bands(subject: Subject, wave: Waveform, result: Result) -> tuple[Band | None, Band | None]:
    """A high band is the resonance to demodulate. A low one says where to look for lines."""
    band = asked_band(subject, wave, result)
    return (band, None) if band and band[0] >= min(USUAL_TOP, wave.rate / 10) else (None, band)


def _markers(findings: list[Finding]) -> list[Marker]:
    markers = [
        Marker("x", f.expected, f.fault.upper()) for f in findings if f.verdict != "unresolved"
    ]
    for finding in (f for f in findings if f.verdict == "fault" and f.line):
        for peak in finding.harmonics:
            order = round(peak.frequency / finding.expected)
            name = Message("vibration.source.fault", order=order, fault=finding.fault.upper())
            markers.append(Marker("x", peak.frequency, name))
    return markers


def _say_diagnosis(subject: Subject, result: Result, findings: list[Finding]) -> None:
    faults = [finding for finding in findings if finding.verdict == "fault"]
    judged = [finding for finding in findings if finding.verdict != "unresolved"]
    if not judged:
        raise CannotAnswer("declined", Message("bearing.unresolved", tag=subject.name))
    if faults:
        parts = [Message(f"bearing.part.{finding.fault}") for finding in faults]
        measured = [
            subject.hertz(f"{f.fault} measured", f.line.frequency) for f in faults if f.line
        ]
        headline = Message("bearing.damaged", tag=subject.name, parts=parts, measured=measured)
    else:
        key = "unclear" if any(f.verdict == "shaft" for f in findings) else "healthy"
        checked = [finding.fault.upper() for finding in judged]
        headline = Message(f"bearing.{key}", tag=subject.name, checked=checked)
    result.lines.append(headline if subject.alone else Message("vibration.listed", text=headline))
    if subject.alone:
        result.lines += [_detail(subject, finding) for finding in findings]
    result.assumptions.append(Message("bearing.rule"))
    rows: list[list[Cell]] = [
        [
            Message("verbatim", text=subject.name),
            finding.fault.upper(),
            finding.expected,
            finding.line.frequency if finding.line else None,
            len(finding.harmonics),
            len(finding.sidebands),
            Message(f"bearing.verdict.{finding.verdict}"),
        ]
        for finding in findings
    ]
    add_rows(result, "bearing", COLUMNS, rows)


def _detail(subject: Subject, finding: Finding) -> Message:
    fault, line = finding.fault, finding.line
    expected = subject.hertz(f"{fault} expected", finding.expected)
    if line is None:
        return Message(f"bearing.detail.{finding.verdict}", fault=fault.upper(), expected=expected)
    support = [
        Message(
            f"bearing.{name}", at=[subject.hertz(f"{fault} {name}", p.frequency) for p in peaks]
        )
        for name, peaks in (("harmonics", finding.harmonics), ("sidebands", finding.sidebands))
        if peaks and finding.verdict == "fault"
    ]
    return Message(
        f"bearing.detail.{finding.verdict}",
        fault=fault.upper(),
        expected=expected,
        measured=subject.hertz(f"{fault} measured", line.frequency),
        times=subject.fact(f"{fault} over noise", round(line.prominence), unit=None),
        harmonics=support[0] if support else None,
        sidebands=support[1] if support[1:] else None,
    )
