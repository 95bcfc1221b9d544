"""The envelope spectrum: how often a machine's resonances are struck."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tagtalk.analysis.vibration.spectra import Spectrum, amplitudes_of, hann
from tagtalk.analysis.vibration.waveform import Floats, Waveform

Band = tuple[float, float]
FRAMES_TO_CHOOSE_BY = 6
FINEST_SPLIT = 16
USUAL_TOP = 500.0  # Hz; most bearings' fault frequencies and first harmonics lie below


@dataclass(frozen=True)
class Envelope:
    band: Band
    spectrum: Spectrum
    mean: float  # a line's amplitude over this is its depth of modulation


def envelope_of(
    wave: Waveform,
    top: float,
    band: Band | None = None,
    evidence: Callable[[Envelope], float] | None = None,
) -> Envelope:
    """Lines up to `top` Hz. With no band given, take the one whose envelope is most periodic.

    Kurtosis, the usual guide, is as high for one stray knock as for a damaged bearing. With
    `evidence`, a band that scores on it goes before any that is merely periodic.
    """
    if band is None:
        stride = max(2 * wave.samples // wave.frame // FRAMES_TO_CHOOSE_BY, 1)
        some = islice(wave.frames(wave.frame), 0, None, stride)
        tried = _demodulate(wave, some, _candidate_bands(wave.rate, top), top)
        # A band that holds next to nothing shows only what leaks in from its neighbours.
        loudest = max(envelope.mean for envelope in tried)
        tried = [envelope for envelope in tried if envelope.mean >= 0.01 * loudest]
        band = max(tried, key=lambda e: (evidence(e) if evidence else 0, _periodicity(e))).band
    return _demodulate(wave, wave.frames(wave.frame), [band], top)[0]


def _candidate_bands(rate: float, top: float) -> list[Band]:
    """Halves, quarters... of the range, half overlapping, above the shaft's own harmonics."""
    nyquist = rate / 2
    lowest = nyquist / 32
    bands = [(lowest, nyquist)]
    parts = 2
    # A band must be wide enough for a carrier and its sidebands.
    while parts <= FINEST_SPLIT and (parts == 2 or nyquist / parts >= 2 * top):
        width = nyquist / parts
        bands += [
            (max(at * width / 2, lowest), (at / 2 + 1) * width) for at in range(2 * parts - 1)
        ]
        parts *= 2
    return bands


def _periodicity(envelope: Envelope) -> float:
    """How far its three clearest lines stand out, counting none of under 1% depth."""
    peaks = envelope.spectrum.peaks(least=3)
    heights = [min(peak.prominence, 300 * peak.amplitude / envelope.mean) for peak in peaks]
    return sum(sorted(heights)[-3:])


def _demodulate(
    wave: Waveform, frames: Iterable[tuple[int, Floats]], bands: Sequence[Band], top: float
) -> list[Envelope]:
    from scipy.fft import ifft, next_fast_len, rfft

    resolution = wave.rate / wave.frame
    slices = [
        slice(max(round(low / resolution), 1), round(high / resolution) + 1) for low, high in bands
    ]
    lines = [min(int(top / resolution) + 3, max(part.stop - part.start, 8)) for part in slices]
    powers = [np.zeros(count) for count in lines]
    means, count = np.zeros(len(bands)), 0
    for _, frame in frames:
        whole = rfft(frame - frame[0]) * 2 / len(frame)
        for at, part in enumerate(slices):
            # The band alone, moved down to 0 Hz, is the analytic signal at a fraction of the cost.
            length = next_fast_len(2 * max(part.stop - part.start, 8))
            envelope = np.abs(ifft(whole[part], length)) * length
            powers[at] += amplitudes_of(envelope)[: lines[at]] ** 2
            means[at] += np.average(envelope, weights=hann(length))
        count += 1
    return [
        Envelope(band, Spectrum(np.sqrt(power / count), resolution, count), mean / count + 1e-300)
        for band, power, mean in zip(bands, powers, means, strict=True)
    ]
