"""The generated exports, and the library that they are imported into. Both are kept for reuse."""

import os
import shutil
import sys
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.speed import processes

TAGS = 100
WIDE_TAGS = 10
STEP_SECONDS = 10
START = datetime(2025, 3, 24)  # Europe's clocks change six days later
SPIKE_ABOVE = 90  # for tag_042, whose other values stay below 85

# Each tag has a level, a daily swing, noise, and a spike in about one sample of 50,000.
_TIME = f"TIMESTAMP '{START}' + to_seconds(i // {TAGS} * {STEP_SECONDS})"
_VALUE = (
    f"round(50 + i % {TAGS} / 10 + 20 * sin(i // {TAGS} * 2 * pi() / 8640 + i % {TAGS}) "
    "+ hash(i) % 10000 / 1000 + if(hash(i, 1) % 50000 = 0, 60, 0), 3)"
)
_TAG = f"'tag_' || lpad((i % {TAGS})::VARCHAR, 3, '0')"


@dataclass(frozen=True)
class Export:
    title: str
    columns: str  # of the row's number, i
    order: str = "tag, time"
    values_in_a_row: int = 1
    writing: str = ""
    reading: str = ""  # what DuckDB has to be told, and Tagtalk works out


EXPORTS = {
    "long": Export("Long", f"{_TIME} AS time, {_TAG} AS tag, {_VALUE} AS value"),
    "european": Export(
        "Long, day-first dates and decimal commas",
        f"strftime({_TIME}, '%d.%m.%Y %H:%M:%S') AS time, {_TAG} AS tag, "
        f"replace({_VALUE}::VARCHAR, '.', ',') AS value",
        writing=", DELIMITER ';'",
        reading=", delim = ';', decimal_separator = ',', timestampformat = '%d.%m.%Y %H:%M:%S'",
    ),
    "wide": Export(
        f"Wide, {WIDE_TAGS} columns",
        f"TIMESTAMP '{START}' + to_seconds(i) AS time, "
        + ", ".join(f"hash(i, {n}) % 100000 / 100 AS tag_{n}" for n in range(WIDE_TAGS)),
        order="time",
        values_in_a_row=WIDE_TAGS,
    ),
}


@dataclass(frozen=True)
class Plant:
    folder: Path
    values: int

    @property
    def end(self) -> datetime:
        return START + timedelta(seconds=self.values // TAGS * STEP_SECONDS)

    @property
    def home(self) -> Path:
        return self.folder / f"home-{self.values}"

    def csv(self, kind: str = "long") -> Path:
        path, export = self.folder / f"{kind}-{self.values}.csv", EXPORTS[kind]
        if not path.exists():
            draft, rows = path.with_suffix(".draft"), self.values // export.values_in_a_row
            self.run_sql(
                f"COPY (SELECT {export.columns} FROM range({rows}) t(i)) "
                f"TO {quoted(draft)} (FORMAT csv, HEADER{export.writing})"
            )
            draft.replace(path)
        return path

    def imported(self) -> Path:
        """The Parquet file of the long export, as Tagtalk has stored it."""
        if not (self.home / "tables" / "catalog.json").exists():
            self.import_export("long", self.home)
        return min((self.home / "tables" / "data").iterdir(), key=lambda file: len(file.name))

    def forget(self) -> None:
        """Of an earlier run, only the tables are kept."""
        (self.home / "tagtalk.sqlite").unlink(missing_ok=True)
        shutil.rmtree(self.home / "artifacts", ignore_errors=True)

    def import_export(self, kind: str, home: Path) -> processes.Cost:
        return self.tagtalk("import", str(self.csv(kind)), "--table", "plant", home=home)

    def tagtalk(self, *arguments: str, home: Path | None = None) -> processes.Cost:
        settings = {"TAGTALK_HOME": str(home or self.home)}
        return self.python("-m", "tagtalk", *arguments, "--tz", "UTC", **settings)

    def run_sql(self, statement: str) -> processes.Cost:
        """In a DuckDB of its own, with the default settings. It prints the number of rows."""
        program = (
            "import duckdb, sys\n"
            "connection = duckdb.connect(config={'temp_directory': sys.argv[2]})\n"
            "connection.execute('SET enable_progress_bar = false')\n"
            "print(connection.execute(sys.argv[1]).fetchall()[0][0])"
        )
        return self.python("-c", program, statement, str(self.folder / "spill"))

    def python(self, *arguments: str, **settings: str) -> processes.Cost:
        # An installed package starts from compiled bytecode, whatever this shell is set to.
        compiled = {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(self.folder / "bytecode"),
        }
        return processes.run([sys.executable, *arguments], os.environ | compiled | settings)


def quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"
