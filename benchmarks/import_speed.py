"""Time and memory of a CSV import, as ratios to DuckDB's own CSV to sorted Parquet.

    python benchmarks/import_speed.py [--rows 10000000] [--case long] [--repeats 3]

Each run is a fresh process, so start-up counts on both sides. The best of the repeats is shown.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TAGS = 100
WIDE_TAGS = 10
START = "TIMESTAMP '2025-01-13'"


@dataclass(frozen=True)
class Case:
    rows_query: str  # of the numbers i, from 0 to {values}
    order: str
    writing: str = ""
    reading: str = ""  # what DuckDB has to be told, and Tagtalk works out


def long_rows(time_text: str, value_text: str) -> str:
    moment = f"{START} + to_seconds(i // {TAGS} * 10)"
    value = "round(50 + 20 * sin(i / 9999) + hash(i) % 1000 / 100, 3)"
    return (
        f"SELECT {time_text.format(moment)} AS time, printf('tag_%03d', i % {TAGS}) AS tag, "
        f"{value_text.format(value)} AS value FROM range({{values}}) t(i)"
    )


CASES = {
    "long": Case(long_rows("{}", "{}"), "tag, time"),
    "european": Case(
        long_rows("strftime({}, '%d.%m.%Y %H:%M:%S')", "replace({}::VARCHAR, '.', ',')"),
        "tag, time",
        writing=", DELIMITER ';'",
        reading=", delim = ';', decimal_separator = ',', timestampformat = '%d.%m.%Y %H:%M:%S'",
    ),
    "wide": Case(
        f"SELECT {START} + to_seconds(i) AS time, "
        + ", ".join(f"hash(i, {n}) % 100000 / 100 AS tag_{n}" for n in range(WIDE_TAGS))
        + f" FROM range({{values}} // {WIDE_TAGS}) t(i)",
        "time",
    ),
}


def work(who: str, case: Case, csv: Path, values: int) -> None:
    """One step, in a process of its own. Prints the rows stored and what they cost."""
    with tempfile.TemporaryDirectory() as folder:
        if who == "tagtalk":
            from tagtalk.domain.imports import ImportOptions
            from tagtalk.ingest import Library

            rows = Library(Path(folder)).add(csv, ImportOptions(zone="Asia/Seoul"))[0].rows_total
        else:
            import duckdb

            statement = (
                f"COPY ({case.rows_query.format(values=values)}) TO '{csv}' (HEADER{case.writing})"
                if who == "writer"
                else f"COPY (FROM read_csv('{csv}'{case.reading}) ORDER BY {case.order}) "
                f"TO '{folder}/sorted.parquet' (COMPRESSION zstd)"
            )
            connection = duckdb.connect(config={"temp_directory": folder})
            connection.execute("SET enable_progress_bar = false")
            [(rows,)] = connection.execute(statement).fetchall()
    used = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"rows": rows, "cpu": used.ru_utime + used.ru_stime, "mb": megabytes}))


def measure(who: str, name: str, csv: Path, values: int) -> dict[str, float]:
    command = [__file__, "--case", name, "--rows", str(values), "--worker", who, str(csv)]
    started = time.perf_counter()
    # An installed package starts from compiled bytecode, whatever this shell is set to.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    caching = ["-X", f"pycache_prefix={csv.parent / 'bytecode'}"]
    printed = subprocess.check_output([sys.executable, *caching, *command], env=environment)
    return {**json.loads(printed), "wall": time.perf_counter() - started}


def compare(name: str, values: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder) / "export.csv"
        rows = measure("writer", name, csv, values)["rows"]
        runs = [
            [measure(who, name, csv, values) for who in ("duckdb", "tagtalk")]
            for _ in range(repeats)
        ]
    if any(run["rows"] != rows for pair in runs for run in pair):
        sys.exit(f"{name}: an import did not store all {rows} rows")
    for figure, unit in (("wall", "s"), ("cpu", "s"), ("mb", "MB peak")):
        baseline, ours = (min(pair[side][figure] for pair in runs) for side in (0, 1))
        print(
            f"{name:9} {rows:>11,} rows  {figure:4}  DuckDB {baseline:7.1f}  Tagtalk {ours:7.1f} "
            f"{unit:7}  ratio {ours / baseline:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000_000, help="values in each file")
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in arguments.case or CASES:
        if arguments.worker:
            work(arguments.worker[0], CASES[name], Path(arguments.worker[1]), arguments.rows)
        else:
            compare(name, arguments.rows, arguments.repeats)


if __name__ == "__main__":
    main()
