"""Whole commands, each in a fresh process: imports, a cold question, and the peak of memory."""

import json
import shutil
import statistics
import sys

from benchmarks.speed.data import EXPORTS, Plant, quoted
from benchmarks.speed.processes import Cost
from benchmarks.speed.tables import Row, verdict

IMPORT_HEADER = (
    "CSV",
    "Tagtalk",
    "DuckDB",
    "Ratio",
    "Target",
    "CPU ratio",
    "Peak memory",
    "Target",
)
COLD_HEADER = ("Question", "`tagtalk ask`", "`import duckdb`", "Ratio", "Target")
MEMORY_HEADER = ("Question", "Time", "Peak memory", "Target")

COLD_QUESTIONS = ("which 5 tags have the highest average?", "plot tag_042")
HUNGRY_QUESTIONS = (
    "median of every tag",
    "5th and 95th percentile of every tag",
    "daily median of every tag",
    "hourly average of every tag",
    "how many times was each tag above 60?",
    "are there any gaps?",
    "which tag was stuck?",
    "average of every tag when tag_007 is above 70",
    "the 10 highest readings of tag_042",
    "find anomalies",
    "which tags are most correlated with tag_042?",
    "forecast tag_042 for the next day",
    "histogram of every tag",
    "plot all tags",
    "heat map of all tags",
    "spectrum of tag_042",
    "make a dashboard",
    "write a report",
)


def imports(plant: Plant, kinds: list[str], repeats: int) -> list[Row]:
    """The best of the repeats. The long export becomes the library that the other parts ask."""
    rows = []
    for kind in kinds:
        runs = [_import_both_ways(plant, kind) for _ in range(repeats)]
        ours, theirs = (
            min(side, key=lambda cost: cost.seconds) for side in zip(*runs, strict=True)
        )
        ratio, peak = ours.seconds / theirs.seconds, max(run[0].megabytes for run in runs)
        rows.append(
            (
                EXPORTS[kind].title,
                *(f"{cost.seconds:.1f} s" for cost in (ours, theirs)),
                f"{ratio:.2f}",
                verdict("1.5", ratio <= 1.5),
                f"{ours.cpu_seconds / theirs.cpu_seconds:.2f}",
                f"{peak:,.0f} MB (DuckDB {theirs.megabytes:,.0f})",
                verdict("3 GB", peak <= 3000),
            )
        )
    return rows


def _import_both_ways(plant: Plant, kind: str) -> tuple[Cost, Cost]:
    export, sorted_file = EXPORTS[kind], plant.folder / "sorted.parquet"
    theirs = plant.run_sql(
        f"COPY (FROM read_csv({quoted(plant.csv(kind))}{export.reading}) ORDER BY {export.order}) "
        f"TO {quoted(sorted_file)} (COMPRESSION zstd)"
    )
    sorted_file.unlink()
    home = plant.home if kind == "long" else plant.folder / "home-other"
    shutil.rmtree(home, ignore_errors=True)
    ours = plant.import_export(kind, home)
    [table] = json.loads((home / "tables" / "catalog.json").read_bytes())["tables"]
    if (table["rows"], sum(t["count"] for t in table["tags"])) != (
        int(theirs.printed),
        plant.values,
    ):
        sys.exit(f"The {kind} export was not stored whole.")
    return ours, theirs


def cold(plant: Plant, repeats: int) -> list[Row]:
    """Medians. The first round, which may compile bytecode, is left out."""
    rows = []
    for question in COLD_QUESTIONS:
        runs = [
            (_ask(plant, question).seconds, plant.python("-c", "import duckdb").seconds)
            for _ in range(repeats + 1)
        ]
        ours, theirs = map(statistics.median, zip(*runs[1:], strict=True))
        times, ratio = (f"{1000 * seconds:,.0f} ms" for seconds in (ours, theirs)), ours / theirs
        rows.append((question, *times, f"{ratio:.1f}", verdict("8", ratio <= 8)))
    return rows


def memory(plant: Plant) -> list[Row]:
    costs = {question: _ask(plant, question) for question in HUNGRY_QUESTIONS}
    return [
        (
            question,
            f"{c.seconds:.1f} s",
            f"{c.megabytes:,.0f} MB",
            verdict("1 GB", c.megabytes <= 1000),
        )
        for question, c in costs.items()
    ]


def _ask(plant: Plant, question: str) -> Cost:
    plant.imported()
    cost = plant.tagtalk("ask", "--json", "--model", "none", question)
    if (answer := json.loads(cost.printed))["outcome"] != "answered":
        sys.exit(f"{question!r} was not answered: {answer['text']}")
    return cost
