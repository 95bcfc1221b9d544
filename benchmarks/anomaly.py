"""Anomaly detection on labelled public data, against a three-sigma rule on the same series.

    python benchmarks/anomaly.py DATA

DATA holds the public sets that docs/methods.md lists.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from tagtalk.analysis.anomaly.detect import detect
from tagtalk.analysis.anomaly.events import Readings

Detector = Callable[[pd.Series], list[pd.Timestamp]]  # gives the start of each event
SKAB_LEAD = pd.Timedelta(seconds=10)  # an event may start this much before its label


def tagtalk(series: pd.Series) -> list[pd.Timestamp]:
    same_time = series.groupby(level=0).agg(["mean", "min", "max"]).astype(float)
    times = same_time.index.as_unit("ns").asi8
    found = detect(Readings(times, *same_time.to_numpy().T), times)
    return [pd.Timestamp(event.start) for event in found.events]


def three_sigma(series: pd.Series) -> list[pd.Timestamp]:
    beyond = (series - series.mean()).abs() > 3 * series.std()
    return list(series.index[beyond & ~beyond.shift(fill_value=False)])


def nab(folder: Path, files: list[Path], detector: Detector) -> str:
    """A labelled window is found if an event starts in it. Any other event is a false alarm."""
    labels = json.loads((folder / "labels/combined_windows.json").read_text())
    found = total = false_alarms = 0
    for file in files:
        series = pd.read_csv(file, index_col=0, parse_dates=True)["value"]
        scored_from = series.index[min(len(series) * 15 // 100, 750)]  # NAB's own probation
        starts = [start for start in detector(series) if start >= scored_from]
        windows = [pd.to_datetime(ends) for ends in labels[file.relative_to(folder).as_posix()]]
        total += len(windows)
        found += sum(any(a <= start <= b for start in starts) for a, b in windows)
        false_alarms += sum(not any(a <= start <= b for a, b in windows) for start in starts)
    f1 = 2 * found / (total + found + false_alarms)
    return f"{found} of {total} windows, {false_alarms} false alarms, F1 {f1:.3f}"


def skab(file: Path, detector: Detector) -> str:
    """Each of the eight sensors is checked alone, without the labels."""
    frame = pd.read_csv(file, sep=";", index_col=0, parse_dates=True)
    sensors = frame.drop(columns=["anomaly", "changepoint"], errors="ignore")
    starts = pd.DatetimeIndex([at for _, series in sensors.items() for at in detector(series)])
    if "anomaly" not in frame:
        return f"no fault, {len(starts)} events"
    first, last = frame.index[np.flatnonzero(frame["anomaly"])[[0, -1]]]
    inside = starts[(starts >= first - SKAB_LEAD) & (starts <= last)]
    found = (
        f"found after {(inside.min() - first).total_seconds():.0f} s" if len(inside) else "missed"
    )
    return f"{found}, {len(inside)} events in the fault, {len(starts) - len(inside)} outside"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    files = sorted((data / "nab").glob("real*/*.csv"), key=Path.as_posix)
    halves = {"tuning half": files[::2], "held-out half": files[1::2], "all": files}
    for detector in (tagtalk, three_sigma):
        print(detector.__name__)
        for name, half in halves.items():
            print(f"  NAB {name}: {nab(data / 'nab', half, detector)}")
        for file in sorted((data / "skab").glob("*/*.csv")):
            print(f"  SKAB {file.parent.name}/{file.stem}: {skab(file, detector)}")


if __name__ == "__main__":
    main()
