"""Warm questions: Tagtalk, DuckDB and pandas take turns in one process, and must agree."""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow.parquet as pq

from benchmarks.speed.data import Plant, quoted
from benchmarks.speed.tables import Row, verdict
from benchmarks.speed.works import ZONE, Rows, Work, works
from tagtalk.chat import Workspace

HEADER = ("Question", "Tagtalk", "SQL", "pandas", "Ratio", "Target")
_ENOUGH_SECONDS = 2  # a contender that has had this long sits out the further rounds


def measure(plant: Plant, repeats: int) -> list[Row]:
    file = plant.imported()
    frame = pq.read_table(file, read_dictionary=["name"]).to_pandas()
    with ExitStack() as stack:
        # One optimiser of DuckDB's helps some queries and harms others, so the better counts.
        engines = [stack.enter_context(duckdb.connect()) for _ in range(2)]
        engines[1].execute("SET disabled_optimizers = 'partitioned_execution'")
        for engine in engines:
            engine.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
            engine.execute(f"CREATE VIEW plant AS FROM read_parquet({quoted(file)})")
            engine.execute("SELECT count(*) FROM plant")
        spaces = {z: stack.enter_context(Workspace(tz=z, home=plant.home)) for z in ("UTC", ZONE)}
        rows, before = [], 0.0
        for work in works(plant):
            ours, sql, by_pandas = _race(work, spaces[work.zone], engines, frame, repeats)
            times = [f"{1000 * seconds:,.0f} ms" for seconds in (ours, sql, by_pandas)]
            rows.append((work.title, *times, *_judged(work, plant, ours, sql, before)))
            before = ours
    return rows


def _race(
    work: Work,
    workspace: Workspace,
    engines: list[duckdb.DuckDBPyConnection],
    frame: pd.DataFrame,
    repeats: int,
) -> tuple[float, float, float]:
    """The median times. Each question is the first of a new chat, and nothing keeps its answer."""
    contenders: list[Callable[[], Any]] = [
        lambda: workspace.chat("none").ask(work.question),
        *(lambda engine=engine: engine.execute(work.sql).fetchall() for engine in engines),
        lambda: work.pandas(frame),
    ]
    contenders[0]()  # loads the modules that it needs
    times: list[list[float]] = [[] for _ in contenders]
    results: list[Any] = [None] * len(contenders)
    for _ in range(repeats):
        for place, contender in enumerate(contenders):
            if sum(times[place]) < _ENOUGH_SECONDS:
                started = time.perf_counter()
                results[place] = contender()
                times[place].append(time.perf_counter() - started)
    answer, expected, _, found = results
    if answer.outcome != "answered":
        sys.exit(f"{work.question!r} was not answered: {answer.text}")
    by_pandas = list(found.reset_index().itertuples(index=False))
    for who, rows in (("Tagtalk", work.rows(answer)), ("pandas", by_pandas)):
        if not agree(work.compared(rows), work.compared(expected)):
            sys.exit(f"{who} and the SQL disagree on {work.question!r}.")
    ours, *sql, last = map(statistics.median, times)
    return ours, min(sql), last


def agree(ours: Rows, theirs: Rows) -> bool:
    cells = [[cell for row in rows for cell in row] for rows in (ours, theirs)]
    return 0 < len(cells[0]) == len(cells[1]) and all(
        math.isclose(a, b, rel_tol=1e-10) if isinstance(b, float) else a == b
        for a, b in zip(*cells, strict=True)
    )


def _judged(work: Work, plant: Plant, ours: float, sql: float, in_utc: float) -> tuple[str, str]:
    match work.target:
        case "all tags":
            most = 0.1 if plant.values >= 100_000_000 else 0.5
            return f"{ours / sql:.2f}", verdict(str(most), ours <= most * sql)
        case "one tag":
            most = 1.25 * sql + 0.03
            return f"{ours / sql:.2f}", verdict(f"{1000 * most:.0f} ms", ours <= most)
        case "zone":
            return f"{ours / in_utc:.2f} of UTC", verdict("2", ours <= 2 * in_utc)
    return f"{ours / sql:.2f}", ""


if __name__ == "__main__":
    folder, values, repeats = sys.argv[1:]
    print(json.dumps([HEADER, *measure(Plant(Path(folder), int(values)), int(repeats))]))
