"""Three weeks of a tag table, across the night on which Berlin's clocks go forward."""

from functools import cache

import numpy as np
import pandas as pd

ZONE = "Europe/Berlin"
AWKWARD = "o'clock`}</script>column(0)\\"


@cache
def frame():
    times = pd.date_range("2024-03-18", "2024-04-08", freq="10min", tz=ZONE, inclusive="left")
    random, hours = np.random.default_rng(1), np.arange(len(times)) / 6
    series = {
        "pressure": 6 + np.sin(hours / 3.8) + random.normal(0, 0.2, len(times)),
        "flow": 40 + hours / 100 + random.normal(0, 2, len(times)),
        "온도": 20 + 5 * np.sin(hours / 24) + random.normal(0, 0.5, len(times)),
        "running": (hours // 9 % 3 > 0).astype(float),
        AWKWARD: random.normal(0, 1, len(times)),
    }
    parts = (pd.DataFrame({"name": name, "time": times, "value": v}) for name, v in series.items())
    return pd.concat(parts, ignore_index=True)


def series(name):
    return frame().query("name == @name").set_index("time")["value"]
