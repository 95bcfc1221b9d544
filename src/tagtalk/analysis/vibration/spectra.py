"""Amplitude spectra: a sine of amplitude A shows as a line of height A."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tagtalk.analysis.vibration.waveform import Floats, Instants, Waveform

HANN_BANDWIDTH = 1.5  # in bins; what a sum of squared amplitudes over-counts by
FIRST_BIN = 2  # the window smears the mean and the trend over the bins below


@dataclass(frozen=True, slots=True)
class Peak:
    frequency: float
    amplitude: float
    prominence: float  # times the noise around it


@dataclass(frozen=True)
class Spectrum:
    amplitudes: Floats  # the root mean square over the frames
    resolution: float  # Hz from one bin to the next
    frames: int

    @property
    def top(self) -> float:
        return (len(self.amplitudes) - 1) * self.resolution

    @cached_property
    def frequencies(self) -> Floats:
        return np.arange(len(self.amplitudes), dtype=np.float64) * self.resolution

    @cached_property
    def noise(self) -> Floats:
        from scipy.ndimage import median_filter

        around = median_filter(self.amplitudes, min(101, len(self.amplitudes)), mode="mirror")
        return np.asarray(np.maximum(around, 1e-5 * self.amplitudes.max() + 1e-300))

    @property
    def clear(self) -> float:
        """The prominence that noise does not reach. Averaging smooths noise, and lowers it."""
        return max(1 + 4.2 / np.sqrt(max(self.frames / 2, 1)), 2.0)

    def peaks(self, low: float = 0, high: float = np.inf, least: float = 0) -> list[Peak]:
        """Local maxima of at least that prominence, the highest first."""
        heights = self.amplitudes
        first = max(int(low / self.resolution) - 1, FIRST_BIN)
        bins = np.arange(first, min(min(high, self.top) / self.resolution + 2, len(heights) - 1))
        bins = bins.astype(int)
        bins = bins[(heights[bins] > heights[bins - 1]) & (heights[bins] >= heights[bins + 1])]
        bins = bins[heights[bins] >= least * self.noise[bins]]
        # Under a Hann window, the higher neighbour tells exactly where between bins a tone lies.
        below, above = heights[bins - 1], heights[bins + 1]
        ratio = np.maximum(below, above) / heights[bins]
        offset = ((2 * ratio - 1) / (ratio + 1)).clip(0, 0.5)
        frequencies = (bins + np.where(above > below, offset, -offset)) * self.resolution
        amplitudes = heights[bins] * (1 - offset**2) / np.sinc(offset)
        found = np.column_stack([frequencies, amplitudes, heights[bins] / self.noise[bins]])
        slack = self.resolution / 4  # a line at 100 Hz is "up to 100 Hz", though measured at 100.01
        found = found[(frequencies >= low - slack) & (frequencies <= high + slack)]
        return [Peak(*row) for row in found[np.argsort(-found[:, 1])].tolist()]

    def rms(self, low: float, high: float, integrate: bool = False) -> float:
        """Of the signal between two frequencies, or of its integral over time."""
        inside = (self.frequencies >= low - self.resolution) & (self.frequencies <= high)
        inside[0] = False
        amplitudes = self.amplitudes[inside]
        if integrate:
            amplitudes = amplitudes / (2 * np.pi * self.frequencies[inside])
        return float(np.sqrt(np.sum(amplitudes**2) / 2 / HANN_BANDWIDTH))


@lru_cache(maxsize=8)
def hann(length: int) -> Floats:
    return 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(length) / length)


def amplitudes_of(frame: Floats) -> Floats:
    """One frame's single-sided amplitudes, less its mean and its trend."""
    from scipy.fft import rfft

    ramp = np.linspace(-1, 1, len(frame))
    window = hann(len(frame))
    level = frame - frame[0]
    level = level - window @ level / window.sum()
    level = level - ramp * ((window * ramp) @ level / ((window * ramp) @ ramp))
    return np.asarray(np.abs(rfft(level * window)) * 2 / window.sum())


def spectrum_of(wave: Waveform) -> Spectrum:
    """Welch's average over the whole range."""
    power, frames = np.zeros(wave.frame // 2 + 1), 0
    for _, frame in wave.frames(wave.frame):
        power += amplitudes_of(frame) ** 2
        frames += 1
    return Spectrum(np.sqrt(power / max(frames, 1)), wave.rate / wave.frame, frames)


def spectrogram_of(
    wave: Waveform, low: float, high: float, columns: int = 160, rows: int = 200
) -> tuple[Instants, Floats, Floats]:
    """Times, frequencies, and an amplitude for each; NaN where there was no recording."""
    high = min(high, wave.rate / 2)
    enough = 2 * rows * wave.rate / (high - low)
    length = int(min(max(min(wave.samples // 24, enough), 32), wave.frame))
    frequencies = np.fft.rfftfreq(length, 1 / wave.rate)
    bins = np.flatnonzero(
        (frequencies >= low - frequencies[1]) & (frequencies <= high + frequencies[1])
    )
    starts = np.arange(0, len(bins), -(-len(bins) // rows))
    duration = wave.span.end - wave.span.start
    columns = int(np.clip(duration / 1e9 * wave.rate // length, 1, columns))
    power, counts, places = np.zeros((columns, len(bins))), np.zeros(columns), np.zeros(columns)
    for time, frame in wave.frames(length):
        column = min((time - wave.span.start) * columns // duration, columns - 1)
        power[column] += amplitudes_of(frame)[bins] ** 2
        counts[column] += 1
        places[column] += time - wave.span.start
    power /= np.where(counts > 0, counts, np.nan)[:, None]
    centres = (np.arange(columns) + 0.5) * duration / columns
    places = np.where(counts > 0, places / np.maximum(counts, 1), centres)
    times = wave.span.start + places.astype(np.int64)
    middles = np.add.reduceat(frequencies[bins], starts) / np.diff(starts, append=len(bins))
    return times, middles, np.sqrt(np.maximum.reduceat(power, starts, axis=1)).T
