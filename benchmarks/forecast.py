"""Forecast accuracy, against seasonal naive on the same series.

    python benchmarks/forecast.py DATA [--every N]

DATA holds the public sets that docs/methods.md lists. No forecast sees the values it is scored on.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tagtalk.analysis.forecast.backtest import forecast
from tagtalk.analysis.forecast.grid import MONTH
from tagtalk.analysis.forecast.seasons import Floats
from tagtalk.domain.times import DAY, HOUR, MINUTE

CUTS = 4  # ends at which each series of a table is cut


@dataclass(frozen=True)
class Case:
    past: Floats
    future: Floats
    step: int
    season: int  # of the seasonal naive forecast, and of the scale of the error


def m4_hourly(data: Path, every: int) -> Iterator[Case]:
    train, test = (
        pd.read_csv(data / f"m4/Hourly-{part}.csv", index_col=0).to_numpy()[::every]
        for part in ("train", "test")
    )
    for past, future in zip(train, test, strict=True):
        yield Case(past[~np.isnan(past)], future, HOUR, 24)


def cut(frame: pd.DataFrame, step: int, horizon: int, season: int) -> Iterator[Case]:
    """Every column, cut at several points of its last quarter."""
    for _, column in frame.items():
        values = column.interpolate().bfill().to_numpy(float)
        for end in np.linspace(0.75 * len(values), len(values) - horizon, CUTS).astype(int):
            yield Case(values[:end], values[end : end + horizon], step, season)


def tables(data: Path) -> Iterator[tuple[str, Iterator[Case]]]:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(data / name, index_col=0, parse_dates=True).select_dtypes("number")

    power = pd.concat([read("ett/ETTh1.csv"), read("ett/ETTh2.csv")], axis=1)
    yield "transformers, hourly, 48 ahead", cut(power, HOUR, 48, 24)
    yield "transformers, daily, 14 ahead", cut(power.resample("D").mean(), DAY, 14, 7)
    weather = read("vega/seattle-weather.csv")
    yield "weather, daily, 30 ahead", cut(weather, DAY, 30, 365)
    yield "weather, monthly, 6 ahead", cut(weather.resample("MS").mean(), MONTH, 6, 12)
    bikes = pd.read_csv(data / "seoul_bike/SeoulBikeData.csv").select_dtypes("number")
    yield "bikes and weather, hourly, 24 ahead", cut(bikes.drop(columns="Hour"), HOUR, 24, 24)
    air = pd.read_csv(data / "seoul_air/seoul_air_2022.csv", encoding="cp949")
    air = air.groupby(air.columns[0]).mean(numeric_only=True)
    yield "air quality, daily, 7 ahead", cut(air, DAY, 7, 7)
    taxis = read("nab/realKnownCause/nyc_taxi.csv")
    yield "taxis, half-hourly, 336 ahead", cut(taxis, 30 * MINUTE, 336, 336)
    office = pd.read_csv(data / "occupancy/datatest2.txt")[["Temperature", "Humidity", "CO2"]]
    yield "office, by the minute, 120 ahead", cut(office, MINUTE, 120, 1440)


def score(name: str, cases: Iterator[Case]) -> None:
    ours, naive, covered = [], [], []
    began = time.process_time()
    for case in cases:
        chosen = forecast(case.past, case.step, len(case.future)).chosen
        scale = np.abs(case.past[case.season :] - case.past[: -case.season]).mean()
        repeated = np.resize(case.past[-case.season :], len(case.future))
        ours.append(np.abs(chosen.forecast - case.future).mean() / scale)
        naive.append(np.abs(repeated - case.future).mean() / scale)
        covered.append(np.mean((chosen.lower <= case.future) & (case.future <= chosen.upper)))
    print(
        f"{name:36} {len(ours):4} forecasts  MASE {np.mean(ours):.3f}  "
        f"to seasonal naive {np.mean(ours) / np.mean(naive):.2f}  coverage {np.mean(covered):.1%}  "
        f"CPU {(time.process_time() - began) / len(ours):.2f} s each",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth M4 series")
    arguments = parser.parse_args()
    for name, cases in tables(arguments.data):
        score(name, cases)
    score("M4 Hourly, 48 ahead", m4_hourly(arguments.data, arguments.every))


if __name__ == "__main__":
    main()
