import numpy as np
import pandas as pd
import pytest

from tests.analysis.forecast.asking import Plant

ORDERS = {"rpm": 1200, "bpfo": 3.585, "bpfi": 5.415}


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    seconds = np.arange(20_000) / 5000
    shaft = np.sin(2 * np.pi * 25 * seconds)
    frame = pd.DataFrame(
        {
            "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(20_000) * 200, "us"),
            "sine": 5 * shaft,
            "pump": 2 * shaft
            + np.sin(2 * np.pi * 75 * seconds)
            + np.sin(2 * np.pi * 120 * seconds) / 2,
            "worn": 9 + (1 + seconds) * shaft,
            "dead": 0 * shaft,
        }
    )
    return Plant(tmp_path_factory.mktemp("plant"), frame)


def test_a_spectrum_names_its_peaks(plant):
    answer = plant.ask("spectrum", tags=["pump"], bearing={"rpm": 1500})
    peaks = answer.table("peaks")
    assert peaks[["frequency", "amplitude"]].values == pytest.approx(
        np.array([[25, 2], [75, 1], [120, 0.5]]), rel=1e-4
    )
    assert list(peaks.source) == ["1× shaft speed", "3× shaft speed", "possibly mains hum"]
    assert "a measured 5,000 Hz" in answer.text


def test_a_band_limits_the_search(plant):
    answer = plant.ask("spectrum", tags=["pump"], band=(50, 9000), top=1)
    assert answer.fact("peak frequency") == pytest.approx(75)
    assert "cannot show frequencies above 2,500 Hz" in answer.text


def test_a_spectrogram_is_a_heat_map_in_decibels(plant):
    [chart] = plant.ask("spectrum", tags=["sine"], view="spectrogram").result.charts
    assert np.max(chart.traces[0].z) == pytest.approx(20 * np.log10(5), abs=1.5)


def test_a_sine_has_its_analytic_levels_and_a_zone_only_with_a_unit(plant):
    answer = plant.ask("vibration", tags=["sine"])
    levels = [answer.fact(name) for name in ("rms", "peak", "p2p", "crest", "kurtosis")]
    assert levels == pytest.approx([5 / np.sqrt(2), 5, 10, np.sqrt(2), 1.5])
    assert "No severity zone" in answer.text
    assert "no clear trend" in answer.text
    assert "**zone C**" in plant.ask("vibration", tags=["sine"], stored_unit="mm/s").text


def test_an_offset_is_pointed_out_and_does_not_hide_a_rise(plant):
    text = plant.ask("vibration", tags=["worn"]).text
    assert "offset of 8.99" in text
    assert "**rising**" in text


@pytest.mark.parametrize("op", ["spectrum", "envelope", "vibration"])
def test_several_tags_get_a_line_each_even_if_one_is_dead(plant, op):
    text = plant.ask(op).text
    assert all(name in text for name in ("sine", "pump", "worn", "dead"))


def test_a_dead_sensor_is_not_called_a_healthy_bearing(plant):
    assert plant.ask("envelope", tags=["dead"], bearing=ORDERS).result.outcome == "declined"


def test_overall_readings_are_zoned_by_the_latest(tmp_path):
    time = pd.date_range("2024-01-01", periods=200, freq="h")
    plant = Plant(tmp_path, pd.DataFrame({"time": time, "fan": np.linspace(1, 5, 200)}))
    assert "**zone D**" in plant.ask("vibration", stored_unit="mm/s").text
    assert "needs a raw waveform" in plant.ask("envelope").text


@pytest.mark.parametrize(
    ("bearing", "words"),
    [
        ({"bpfo": 3.585}, "How fast"),
        ({"rpm": 1500, "balls": 9}, "rest of the geometry"),
        ({"rpm": 1500, "balls": 9, "ball_diameter": 39, "pitch_diameter": 8}, "must be smaller"),
    ],
)
def test_an_incomplete_bearing_is_asked_about(plant, bearing, words):
    answer = plant.ask("envelope", tags=["pump"], bearing=bearing)
    assert answer.result.outcome == "clarify"
    assert words in answer.text


@pytest.mark.parametrize(
    ("record", "words", "measured"),
    [("a", "**healthy**", []), ("b", "**inner race**", [107.8]), ("c", "**outer race**", [71.1])],
)
def test_real_bearings_get_their_authors_labels(tmp_path, sample_data, record, words, measured):
    plant = Plant(tmp_path, sample_data / f"bearing/bearing_{record}.parquet")
    answer = plant.ask("envelope", bearing=ORDERS)
    assert words in answer.text
    table = answer.table("bearing")
    assert list(table[table.verdict == "fault"].measured) == pytest.approx(measured, abs=0.2)
    in_hertz = {"bpfo": 71.7, "bpfi": 108.3, "in_hertz": True}
    assert words in plant.ask("envelope", bearing=in_hertz).text
