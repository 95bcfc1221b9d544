"""The `vibration` operation: overall levels, their trends, the severity zone and the main lines."""

from typing import Any

import numpy as np

from tagtalk.analysis.job import Job
from tagtalk.analysis.vibration import severity
from tagtalk.analysis.vibration.recording import Subject, add_rows, for_each
from tagtalk.analysis.vibration.spectra import spectrum_of
from tagtalk.analysis.vibration.spectrum_answer import main_peaks
from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.request import Length
from tagtalk.domain.result import CannotAnswer, Cell, Message, Result
from tagtalk.domain.times import SECOND

Row = dict[str, Any]
LEVELS = ("rms", "peak", "p2p", "crest", "kurtosis")
MEASURES = ("rms", "min", "max", "mean", "std", "kurtosis", "first_time", "last_time", "last")
TREND_POINTS = 60
SAMPLES_PER_POINT = 500  # with fewer, a kurtosis is mostly chance
SLOWEST_WAVEFORM = 100.0  # Hz; slower readings that are never negative are overall levels


def overview(job: Job) -> Result:
    return for_each(job, _answer)


def _answer(subject: Subject, result: Result) -> None:
    job, series = subject.job, subject.series
    rows = job.aggregate(job.selection(series, subject.period), MEASURES)
    if not rows:
        raise job.no_data(series, subject.period)
    whole = rows[0]
    levels = _levels(whole)
    unitless = {"unit": None}
    facts = {
        name: subject.fact(
            name, value, rows=whole["count"], **(unitless if name in LEVELS[3:] else {})
        )
        for name, value in levels.items()
        if value is not None
    }
    said = [Message(f"vibration.level.{name}", value=fact) for name, fact in facts.items()]
    if subject.alone:
        result.lines.append(Message("vibration.heading", subject=subject.name, scope=subject.scope))
        result.lines.append(Message("vibration.listed", text=said))
    else:
        result.lines.append(Message("item", name=subject.name, text=said))
    row: list[Cell] = [Message("verbatim", text=subject.name), *levels.values()]
    add_rows(result, "vibration", ("tag", *LEVELS), [row])
    result.rows = (result.rows or 0) + whole["count"]
    is_slow = (series.step or 0) > SECOND / SLOWEST_WAVEFORM
    has_offset = not is_slow and abs(whole["mean"]) > 0.1 * whole["rms"]
    details = _trends(subject, whole, "std" if has_offset else "rms", result)
    scale = severity.velocity_scale(job.unit(series))
    if is_slow and whole["min"] >= 0:
        latest = _zone(subject, whole["last"] * scale, "latest", result) if scale else None
        details.append(latest or Message("vibration.no_velocity"))
        result.assumptions.append(Message("vibration.overall_readings"))
    else:
        if has_offset:
            swing = np.sqrt(max(whole["rms"] ** 2 - whole["mean"] ** 2, 0))
            mean, ac = subject.fact("mean", whole["mean"]), subject.fact("rms less mean", swing)
            result.warnings.append(Message("vibration.offset", tag=subject.name, mean=mean, rms=ac))
        details += _from_spectrum(subject, result)
    if subject.alone:
        result.lines += [Message("vibration.listed", text=detail) for detail in details]
    else:
        result.assumptions += [
            Message("vibration.about", tag=subject.name, text=d) for d in details
        ]


def _levels(row: Row) -> dict[str, float | None]:
    peak = max(abs(row["min"]), abs(row["max"]))
    kurtosis = row["kurtosis"] if row["max"] > row["min"] else None
    figures = (
        row["rms"],
        peak,
        row["max"] - row["min"],
        peak / row["rms"] if peak else None,
        kurtosis,
    )
    return dict(zip(LEVELS, figures, strict=True))


def _trends(subject: Subject, whole: Row, measure: str, result: Result) -> list[Message]:
    """Charts of the levels over time, and how the last third compares with the first."""
    job, count = subject.job, whole["count"]
    points = min(TREND_POINTS, max(count // SAMPLES_PER_POINT, min(count // 20, 12)))
    duration = whole["last_time"] - whole["first_time"]
    if points < 3 or duration < points:
        return []
    bucket = job.request.every or Length(count=duration // points / SECOND, unit="second")
    rows = job.aggregate(job.selection(subject.series, subject.period), MEASURES, (bucket,))
    usual = np.median([row["count"] for row in rows])
    rows = [row for row in rows if row["count"] >= usual / 2]  # not the slivers at the two ends
    if len(rows) < 3:
        return []
    times = [(row["first_time"] + row["last_time"]) // 2 for row in rows]
    levels = [_levels(row) for row in rows]
    for names, unit in ((LEVELS[:3], job.unit(subject.series)), (LEVELS[3:], None)):
        traces = [
            Trace(Message(f"column.{n}"), "line", times, [x[n] for x in levels]) for n in names
        ]
        what = [trace.name for trace in traces]
        title = Message("vibration.trend_title", what=what, subject=subject.name)
        result.charts.append(Chart(title, traces, y_title=unit))
    third = len(rows) // 3
    rms = np.array([row[measure] or 0 for row in rows])
    weights = np.array([row["count"] for row in rows])
    early, late = (
        np.sqrt(np.average(rms[part] ** 2, weights=weights[part]))
        for part in (slice(third), slice(-third, None))
    )
    chance = 2 * np.abs(np.diff(rms)).mean() / np.sqrt(third)
    moved = abs(late - early) > max(0.1 * early, chance)
    key = "steady" if not moved else "rising" if late > early else "falling"
    first, last = subject.fact("rms, first third", early), subject.fact("rms, last third", late)
    return [Message(f"vibration.trend.{key}", first=first, last=last)]


def _from_spectrum(subject: Subject, result: Result) -> list[Message]:
    try:
        wave = subject.waveform(result)
    except CannotAnswer as refusal:
        result.warnings += refusal.result.lines
        return []
    found, band = spectrum_of(wave), severity.band_for(subject.machine)
    everything = (0.0, wave.rate / 2)
    peaks = [peak for peak in main_peaks(found, everything) if peak.prominence >= found.clear]
    said = [
        subject.peak_said(p, peaks, found.resolution, "vibration.peak_short") for p in peaks[:3]
    ]
    details = [Message("vibration.main_lines" if said else "vibration.no_lines", peaks=said)]
    subject.add_peaks(result, peaks, found.resolution)
    title = Message("vibration.spectrum_title", subject=subject.name, scope=subject.scope)
    result.charts.append(subject.chart(title, found, everything, peaks[:3]))
    result.assumptions.append(subject.sampling(wave, found))
    velocity = severity.velocity_rms(found, subject.job.unit(subject.series), band)
    if velocity is None:
        details.append(Message("vibration.no_unit"))
    elif wave.rate < 1.99 * band[1] or found.resolution > band[0] / 4:
        details.append(Message("vibration.band_uncovered", low=band[0], high=band[1]))
    else:
        details.append(_zone(subject, velocity, "measured", result))
    return details


def _zone(subject: Subject, velocity: float, basis: str, result: Result) -> Message:
    machine = subject.machine
    rating, (low, high) = severity.severity_of(velocity, machine), severity.band_for(machine)
    kind = Message(
        "vibration.machine",
        size=Message("vibration.large" if machine.large_machine else "vibration.medium"),
        support=Message("vibration.flexible" if machine.flexible_support else "vibration.rigid"),
    )
    result.assumptions.append(Message("vibration.zone_limits", machine=kind, limits=rating.limits))
    return Message(
        f"vibration.zone_{basis}",
        zone=rating.zone,
        meaning=Message(f"vibration.zone.{rating.zone}"),
        velocity=subject.fact("velocity rms", velocity, unit="mm/s"),
        machine=kind,
        low=low,
        high=high,
    )
