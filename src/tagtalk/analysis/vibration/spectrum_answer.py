"""The `spectrum` operation: the strongest lines, with a spectrum or a spectrogram."""

import numpy as np

from tagtalk.analysis.job import Job
from tagtalk.analysis.vibration.recording import Subject, for_each
from tagtalk.analysis.vibration.spectra import Peak, Spectrum, spectrogram_of, spectrum_of
from tagtalk.analysis.vibration.waveform import Waveform
from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.result import CannotAnswer, Message, Result

USUALLY_SAID = 5
MOST_SAID = 12
DECIBELS_SHOWN = 70


def spectrum(job: Job) -> Result:
    return for_each(job, _answer)


def _answer(subject: Subject, result: Result) -> None:
    wave = subject.waveform(result)
    found = spectrum_of(wave)
    band = asked_band(subject, wave, result) or (0.0, wave.rate / 2)
    peaks = main_peaks(found, band)
    say_peaks(subject, result, "spectrum", found, band, peaks)
    sampling = subject.sampling(wave, found)
    (result.lines if subject.alone else result.assumptions).append(sampling)
    result.assumptions.append(Message("vibration.spectrum_method"))
    result.rows = (result.rows or 0) + wave.samples
    if subject.job.request.view == "spectrogram":
        result.charts.append(_spectrogram(subject, wave, band))
    else:
        title = Message("vibration.spectrum_title", subject=subject.name, scope=subject.scope)
        result.charts.append(subject.chart(title, found, band, peaks[:USUALLY_SAID]))


def asked_band(subject: Subject, wave: Waveform, result: Result) -> tuple[float, float] | None:
    """The request's frequencies, cut to those that the sampling can show."""
    if not subject.job.request.band:
        return None
    low, high = sorted(max(edge, 0.0) for edge in subject.job.request.band)
    nyquist, resolution = wave.rate / 2, wave.rate / wave.frame
    limit = subject.hertz("Nyquist frequency", nyquist)
    if low >= nyquist - resolution:
        raise CannotAnswer(
            "declined", Message("vibration.above_nyquist", tag=subject.name, limit=limit)
        )
    if high > 1.001 * nyquist:
        result.warnings.append(Message("vibration.above_nyquist", tag=subject.name, limit=limit))
    if high - low < resolution:  # "at 120 Hz" is the few bins around it
        low, high = max(low - 2 * resolution, 0), high + 2 * resolution
    return low, min(high, nyquist)


def main_peaks(found: Spectrum, band: tuple[float, float]) -> list[Peak]:
    """The band's highest point, even on a broad resonance, then the lines that stand clear."""
    every = found.peaks(*band)
    if not every:
        return []
    least = 1e-3 * every[0].amplitude
    clear = [p for p in every[1:] if p.prominence >= found.clear and p.amplitude > least]
    return [every[0], *clear]


def say_peaks(
    subject: Subject,
    result: Result,
    kind: str,
    found: Spectrum,
    band: tuple[float, float],
    peaks: list[Peak],
) -> None:
    about = {"subject": subject.name, "scope": subject.scope, "low": band[0], "high": band[1]}
    if not peaks:
        result.lines.append(Message("vibration.no_peaks", **about))
        return
    wanted = subject.job.request.top or USUALLY_SAID
    if subject.alone:
        said = peaks[: min(wanted, MOST_SAID)]
        result.lines.append(Message(f"vibration.{kind}_heading", count=len(said), **about))
        result.lines += [
            subject.peak_said(p, peaks, found.resolution, "vibration.peak") for p in said
        ]
    else:
        short = [
            subject.peak_said(peak, peaks, found.resolution, "vibration.peak_short")
            for peak in peaks[: min(wanted, 2)]
        ]
        result.lines.append(Message("item", name=subject.name, text=short))
    if peaks[0].prominence < found.clear:
        result.warnings.append(Message("vibration.only_noise", tag=subject.name))
    subject.add_peaks(result, peaks, found.resolution)


def _spectrogram(subject: Subject, wave: Waveform, band: tuple[float, float]) -> Chart:
    times, frequencies, amplitudes = spectrogram_of(wave, *band)
    loudest = np.nanmax(amplitudes) or 1.0
    decibels = 20 * np.log10(amplitudes.clip(min=loudest * 10 ** (-DECIBELS_SHOWN / 20)))
    rows = [[None if np.isnan(z) else z for z in row] for row in decibels.round(1).tolist()]
    unit = Message("vibration.decibels", unit=subject.job.unit(subject.series))
    return Chart(
        Message("vibration.spectrogram_title", subject=subject.name, scope=subject.scope),
        [Trace(unit, "heatmap", times.tolist(), frequencies.tolist(), z=rows)],
        y_title=Message("vibration.frequency"),
    )
