"""Small tables whose answers are known, and ways to read a report."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

HOSTILE = '<img src=x onerror=alert(1)> "flow" & </script>{{7*7}}'


def plant():
    """Hourly, February and March 2024. March runs 1 bar higher, with a spike and a gap."""
    random = np.random.default_rng(0)
    times = pd.date_range("2024-02-01", "2024-04-01", freq="h", inclusive="left", tz="UTC")
    frame = pd.DataFrame(
        {
            "time": times,
            "pressure (bar)": 5 + (times.month == 3) + random.normal(0, 0.1, len(times)),
            "energy (kWh)": random.uniform(10, 20, len(times)),
            HOSTILE: random.normal(50, 2, len(times)),
        }
    )
    frame.loc[frame.time == "2024-03-12 07:00Z", "pressure (bar)"] = 9.5
    return frame[~frame.time.between("2024-03-20 00:00Z", "2024-03-20 11:00Z")]


def quotes(seed=0, days=500):
    random = np.random.default_rng(seed)
    close = 100 * np.exp(np.cumsum(random.normal(0, 0.02, days)))
    opening = close * np.exp(random.normal(0, 0.01, days))
    return pd.DataFrame(
        {
            "time": pd.bdate_range("2023-01-02", periods=days, tz="UTC"),
            "Open": opening,
            "High": np.maximum(opening, close) * 1.01,
            "Low": np.minimum(opening, close) * 0.99,
            "Close": close,
            "Volume": random.integers(1000, 9000, days),
        }
    )


def drive():
    """Ten minutes at 10 Hz, in SI units: 2 harsh starts, 3 harsh stops, 1 harsh turn, potholes."""
    random = np.random.default_rng(0)
    forwards, sideways = np.zeros(6000), np.zeros(6000)
    pushes = {20: 3.6, 60: 2.0, 100: -5.0, 150: 4.0, 200: -4.2, 300: 2.5, 400: -6.0, 500: 2.8}
    for second, push in pushes.items():
        forwards[10 * second : 10 * second + 20] = push
    sideways[2500:2530], sideways[3500:3530] = -4.8, 3.0
    speed = 15 + np.cumsum(forwards) / 10
    measured = forwards + random.normal(0, 0.05, 6000)
    measured[[777, 4444]] = -9
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-05-01 08:00", periods=6000, freq="100ms", tz="UTC"),
            "speed": speed,
            "forwards": measured,
            "sideways": sideways + random.normal(0, 0.05, 6000),
            "turn": sideways / speed,
        }
    )


class Read:
    """The report of an answer."""

    def __init__(self, answer):
        assert answer.outcome == "answered", answer.text
        [artifact] = answer.artifacts
        assert artifact["kind"] == "report"
        self.path = Path(artifact["path"])
        self.soup = BeautifulSoup(self.path.read_text("utf-8"), "html.parser")
        self.facts = json.loads(self.soup.select_one("#facts").string)

    def text(self, selector="main"):
        return re.sub(r"\s+", " ", self.soup.select_one(selector).get_text())

    def values(self, statistic, **fields):
        wanted = {"statistic": statistic, **fields}.items()
        return [fact["value"] for fact in self.facts if wanted <= fact.items()]

    def table(self, caption):
        [table] = [one for one in self.soup.select("table") if one.caption.string == caption]
        headers = [cell.get_text() for cell in table.select("th")]
        rows = [[cell.get_text() for cell in row.select("td")] for row in table.select("tbody tr")]
        return [dict(zip(headers, row, strict=True)) for row in rows]
