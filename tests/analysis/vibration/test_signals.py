"""Known signals must give their analytic values."""

import numpy as np
import pytest

from tagtalk.analysis.vibration import waveform
from tagtalk.analysis.vibration.bearings import diagnose, fault_frequencies
from tagtalk.analysis.vibration.demodulation import envelope_of
from tagtalk.analysis.vibration.severity import severity_of, velocity_rms
from tagtalk.analysis.vibration.spectra import spectrogram_of, spectrum_of
from tagtalk.analysis.vibration.waveform import Unsuitable, survey
from tagtalk.domain.request import Bearing

RATE = 12_000
SECONDS = np.arange(2 * RATE) / RATE
BEARING = Bearing(rpm=1800, balls=9, ball_diameter=7.94, pitch_diameter=39.04)
EXPECTED = fault_frequencies(BEARING)


def tone(frequency, amplitude=1.0, seconds=SECONDS):
    return amplitude * np.sin(2 * np.pi * frequency * seconds)


def noise(size=1.0):
    return np.random.default_rng(0).normal(0, size, len(SECONDS))


def wave_of(values, seconds=SECONDS, tick=1, batch=5000):
    times = 1_700_000_000 * 10**9 + np.round(seconds * 1e9).astype(np.int64) // tick * tick
    return survey(
        lambda: ((times[at:][:batch], values[at:][:batch]) for at in range(0, len(times), batch))
    )


@pytest.mark.parametrize("frequency", [50, 120.25, 333.37, 5500.1])
def test_a_tone_has_its_frequency_and_amplitude_wherever_it_falls_between_bins(frequency):
    spectrum = spectrum_of(wave_of(100 + 3 * SECONDS + tone(frequency, 2.5)))
    [peak] = spectrum.peaks(least=spectrum.clear)
    assert (peak.frequency, peak.amplitude) == pytest.approx((frequency, 2.5), rel=1e-4)


@pytest.mark.parametrize("tick", [1, 1000, 10**6], ids=["ns", "µs", "ms"])
def test_rounded_times_do_not_bias_the_rate(tick):
    wave = wave_of(tone(1000), tick=tick)
    assert not wave.resampled
    assert wave.rate == pytest.approx(RATE, rel=6e-4 if tick == 10**6 else 1e-6)


def test_the_result_does_not_depend_on_batches_and_the_last_samples_count(monkeypatch):
    monkeypatch.setattr(waveform, "LONGEST_FRAME", 4096)
    values = noise(0.01) + tone(900) * (SECONDS > 1.9)
    first, *others = (spectrum_of(wave_of(values, batch=size)) for size in (10**6, 4096, 777))
    assert first.peaks()[0].frequency == pytest.approx(900, abs=2)
    for other in others:
        assert other.amplitudes == pytest.approx(first.amplitudes)


@pytest.mark.parametrize("flaw", ["jitter", "lost samples"])
def test_uneven_samples_are_resampled(flaw):
    random = np.random.default_rng(0)
    seconds = SECONDS + random.uniform(-0.2, 0.2, len(SECONDS)) / RATE
    if flaw == "lost samples":
        seconds = SECONDS[random.random(len(SECONDS)) > 0.03]
    wave = wave_of(tone(700, 2, seconds), seconds)
    peak = spectrum_of(wave).peaks()[0]
    assert wave.resampled
    assert (peak.frequency, peak.amplitude) == pytest.approx((700, 2), rel=2e-3)


def test_snapshots_are_averaged_and_never_joined():
    seconds = np.concatenate([start + SECONDS[:3000] for start in (0, 600.0013, 1200.0071)])
    wave = wave_of(tone(101, 2, seconds), seconds)
    peak = spectrum_of(wave).peaks()[0]
    assert (wave.recordings, wave.resampled) == (3, False)
    assert (peak.frequency, peak.amplitude) == pytest.approx((101, 2), rel=1e-3)


@pytest.mark.parametrize(
    ("seconds", "tick", "reason"),
    [
        (SECONDS[:20], 1, "too_few"),
        (np.random.default_rng(0).exponential(0.001, 5000).cumsum(), 1, "uneven"),
        (np.r_[SECONDS[:5000], 10 + 2 * SECONDS[:5000]], 1, "mixed_rates"),
        (SECONDS, 10**9, "coarse_times"),
    ],
)
def test_samples_with_no_honest_spectrum_are_refused(seconds, tick, reason):
    with pytest.raises(Unsuitable, match=reason):
        wave_of(tone(50, 1, seconds), seconds, tick)


def test_a_spectrogram_follows_a_run_up():
    wave = wave_of(np.sin(2 * np.pi * (500 * SECONDS + 1000 * SECONDS**2)))
    times, frequencies, amplitudes = spectrogram_of(wave, 0, 6000)
    truth = 500 + 2000 * (times - wave.span.start) / 1e9
    cell = np.diff(truth).max() / 2 + np.diff(frequencies).max()
    assert frequencies[amplitudes.argmax(axis=0)] == pytest.approx(truth, abs=cell)


@pytest.mark.parametrize("floor", [0, 0.1])
def test_the_envelope_finds_the_carrier_and_the_depth_of_modulation(floor):
    values = (1 + tone(37.3, 0.5)) * tone(3100, 2) + tone(30, 20) + noise(floor)
    envelope = envelope_of(wave_of(values), 500)
    peak = envelope.spectrum.peaks()[0]
    assert envelope.band[0] < 3100 < envelope.band[1]
    assert (peak.frequency, peak.amplitude) == pytest.approx((37.3, 1), rel=0.01)


def knocks(frequency, modulation=0.0):
    """A resonance at 3.5 kHz, struck with the slight irregularity of rolling elements."""
    count = int(2 * frequency) - 1
    when = (np.arange(count) + np.random.default_rng(1).normal(0, 0.01, count) + 0.5) / frequency
    blows = np.zeros(len(SECONDS))
    blows[(when * RATE).astype(int)] = 1 + np.sin(2 * np.pi * modulation * when)
    return np.convolve(blows, np.exp(-900 * SECONDS[:100]) * tone(3500)[:100])[: len(SECONDS)]


def verdicts(values, expected=EXPECTED):
    envelope = envelope_of(wave_of(values + tone(30, 3) + noise(0.1)), 700)
    return {finding.fault: finding for finding in diagnose(envelope, expected, 30)}


def faults(values):
    return {fault for fault, finding in verdicts(values).items() if finding.verdict == "fault"}


def test_geometry_gives_the_catalogue_orders_of_a_6205():
    orders = {fault: frequency / 30 for fault, frequency in EXPECTED.items()}
    assert orders == pytest.approx(
        {"bpfo": 3.585, "bpfi": 5.415, "bsf": 2.357, "ftf": 0.398}, abs=1e-3
    )


def test_each_damaged_part_is_named_alone():
    assert faults(knocks(0.992 * EXPECTED["bpfo"])) == {"bpfo"}
    assert faults(knocks(EXPECTED["bpfi"], 30)) == {"bpfi"}
    assert faults(knocks(2 * EXPECTED["bsf"], EXPECTED["ftf"])) == {"bsf"}
    assert faults(knocks(EXPECTED["bpfo"]) + knocks(EXPECTED["bpfi"], 30)) == {"bpfo", "bpfi"}


def test_an_inner_race_has_harmonics_and_sidebands_at_the_shaft_speed():
    finding = verdicts(knocks(EXPECTED["bpfi"], 30))["bpfi"]
    assert len(finding.harmonics) == 3
    assert {-30, 30} <= {round(p.frequency - EXPECTED["bpfi"]) for p in finding.sidebands}


def test_noise_or_a_single_knock_is_no_fault():
    assert faults(0 * SECONDS) == set()
    assert faults(50.0 * (np.arange(len(SECONDS)) == 9000)) == set()


def test_looseness_is_not_taken_for_a_bearing_with_a_nearly_whole_order():
    assert verdicts(knocks(30), {"bpfo": 3.04 * 30})["bpfo"].verdict == "shaft"


def test_velocity_is_integrated_from_acceleration_within_the_band():
    spectrum = spectrum_of(wave_of(tone(50, 0.1) + tone(3000, 5)))
    analytic = 0.1 * 9806.65 / (2 * np.pi * 50) / np.sqrt(2)
    assert velocity_rms(spectrum, "g", (10, 1000)) == pytest.approx(analytic, rel=1e-3)
    assert velocity_rms(spectrum, "mm/s", (10, 1000)) == pytest.approx(0.1 / np.sqrt(2))
    assert velocity_rms(spectrum, "V", (10, 1000)) is None


def test_zones_depend_on_the_machine():
    assert [severity_of(v, Bearing()).zone for v in (1, 2.8, 3, 5)] == ["A", "B", "C", "D"]
    assert severity_of(5, Bearing(large_machine=True, flexible_support=True)).zone == "B"
