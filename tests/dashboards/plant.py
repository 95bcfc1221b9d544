"""Data for dashboards, with a spike, a gap and a stop whose places are known."""

import numpy as np
import pandas as pd

PRESSURE, FLOW, HEAT = "Pressure (bar)", "Flow (m3/h)", "Motor temperature (°C)"
SPIKE, GAP = pd.Timestamp("2024-03-12 10:05"), ("2024-03-14 00:00", "2024-03-14 09:00")
HOSTILE = """<img src=x onerror="alert(1)">'</script>%{y}"""


def plant():
    """Twenty days of March 2024, every five minutes."""
    time = pd.date_range("2024-03-01", "2024-03-21", freq="5min", inclusive="left")
    noise = np.random.default_rng(7).normal(0, 0.1, len(time))
    is_on = (time.hour >= 6) & (time.hour < 22)
    frame = pd.DataFrame(
        {
            "time": time,
            PRESSURE: (5 + time.day / 10 + noise).round(3),
            FLOW: (is_on * (80 + 10 * noise[::-1])).round(2),
            HEAT: (40 + time.day + 5 * is_on + noise).round(2),
            "Running": is_on.astype(int),
            "Spare": 0.5,
        }
    )
    frame.loc[frame.time == SPIKE, PRESSURE] = 19.5
    return frame[(frame.time < GAP[0]) | (frame.time >= GAP[1])]


def between(frame, start, end):
    return frame[(frame.time >= start) & (frame.time < end)]
