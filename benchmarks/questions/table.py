"""A generated table: what is written as CSV, and the same rows as pandas series."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` is indexed by time in the user's zone; the index's name heads the time column."""

    file: str
    rows: pd.DataFrame
    stamps: Literal["local", "offset", "utc", "date"] = "local"
    time_position: int = 0

    @property
    def zone(self) -> str:
        return str(self.rows.index.tz)

    def columns(self, *names: str) -> list[pd.Series]:
        return [self.rows[name] for name in names]

    def split(self, label: str, column: str) -> dict[str, pd.Series]:
        """One series of `column` for each value of `label`."""
        return {name: group[column] for name, group in self.rows.groupby(label, sort=False)}

    def write(self, folder: Path) -> None:
        codes, times = self.rows.index.factorize()
        written = self.rows.reset_index(drop=True)
        written.insert(self.time_position, self.rows.index.name, self._printed(times)[codes])
        written.to_csv(folder / self.file, index=False, lineterminator="\n")

    def _printed(self, times: pd.DatetimeIndex) -> pd.Index:
        match self.stamps:
            case "offset":
                return pd.Index([time.isoformat() for time in times])
            case "utc":
                return times.tz_convert("UTC").tz_localize(None).strftime("%Y-%m-%dT%H:%M:%SZ")
            case "date":
                return times.strftime("%Y-%m-%d")
            case "local":
                return times.tz_localize(None).strftime("%Y-%m-%d %H:%M:%S")


def stacked(series: dict[str, pd.Series], tag: str, value: str) -> pd.DataFrame:
    """Rows of a long table, in order of time."""
    return interleaved([pd.DataFrame({tag: name, value: s}) for name, s in series.items()])


def interleaved(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames).sort_index(kind="stable")
