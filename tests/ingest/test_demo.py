"""The demo holds what docs/files.md says it does."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest import Library, add_demo

NOW = datetime(2026, 11, 5, 9, 30, tzinfo=UTC)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("demo"))
    add_demo(library, NOW - timedelta(days=3), "UTC")
    add_demo(library, NOW, "Europe/Berlin")
    return library


def frame(library, name):
    table = library.catalog().tables_by_name[name]
    assert table.simulated
    names = {tag.column: tag.name for tag in table.tags}
    return pd.read_parquet(table.files[0]).set_index("time").rename(columns=names)


def test_the_plant_has_a_fault_a_gap_and_a_stuck_sensor(demo):
    plant = frame(demo, "plant")
    assert (plant.index[-1], plant.index[-1] - plant.index[0]) == (
        NOW.replace(tzinfo=None),
        timedelta(63),
    )
    assert plant.index.diff().max() == timedelta(hours=3)
    assert demo.catalog().tables_by_name["plant"].tags_by_name["pump_flow"].unit == "m³/h"
    heat = plant.bearing_temperature
    assert heat[-1440:].mean() > heat[-8 * 1440 : -7 * 1440].mean() + 12
    assert plant.tank_level.diff().ne(0).cumsum().value_counts().max() >= 14 * 60 - 1
    assert plant.pump_flow[plant.pump_running == 0].max() == 0
    assert (plant.pump_pressure > 7).sum() == 1


def test_the_waveform_knocks_at_the_outer_race_frequency(demo):
    energy = frame(demo, "vibration").acceleration.diff().dropna().to_numpy() ** 2
    spectrum = np.abs(np.fft.rfft(energy - energy.mean()))[:600]
    assert np.fft.rfftfreq(len(energy), 1 / 12_800)[spectrum.argmax()] == pytest.approx(
        105.8, abs=0.3
    )


def test_prices_make_candles(demo):
    prices = frame(demo, "prices")
    assert (prices.high >= prices[["open", "close"]].max(axis=1)).all()
    assert (prices.low <= prices[["open", "close"]].min(axis=1)).all()


def test_real_rows_replace_simulated_ones(library, save):
    path = save("time,x\n2025-03-14,1\n")
    library.add(path, ImportOptions(), simulated=True)
    library.add(save("time,x\n2025-03-15,2\n"), ImportOptions())
    [table] = library.catalog().tables
    assert (table.rows, table.simulated) == (1, False)
