"""Speed and memory on imported data, as the tables of docs/performance.md.

    python -m benchmarks.speed FOLDER [--rows N]... [--part PART]... [--repeats N]

FOLDER keeps the generated files and the imported libraries for the next run: 6 GB by default.
"""

import argparse
import json
from pathlib import Path

from benchmarks.speed import commands
from benchmarks.speed.data import EXPORTS, TAGS, Plant
from benchmarks.speed.tables import show

PARTS = ("import", "questions", "cold", "memory")
LARGE = 100_000_000


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, action="append", help="default: 10 and 100 million")
    parser.add_argument("--part", choices=PARTS, action="append", help="default: all")
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    folder, sizes = arguments.folder.absolute(), arguments.rows or [LARGE // 10, LARGE]
    if any(rows < 2_000_000 or rows % TAGS for rows in sizes):
        parser.error(f"--rows must be a multiple of {TAGS}, and 2 million or more")
    folder.mkdir(parents=True, exist_ok=True)
    for part in arguments.part or PARTS:
        for rows in [max(sizes)] if part in ("cold", "memory") else sizes:
            _run(part, Plant(folder, rows), arguments.repeats)


def _run(part: str, plant: Plant, repeats: int) -> None:
    size = f"{plant.values / 1e6:g} million"
    plant.forget()
    if part == "import":
        kinds, repeats = (
            (["long"], 1) if plant.values >= LARGE else (list(EXPORTS), min(repeats, 2))
        )
        rows = commands.imports(plant, kinds, repeats)
        show(f"Import, {size} values", commands.IMPORT_HEADER, rows)
    elif part == "cold":
        show(f"A cold start, {size} rows", commands.COLD_HEADER, commands.cold(plant, repeats))
    elif part == "memory":
        show(f"Memory, {size} rows", commands.MEMORY_HEADER, commands.memory(plant))
    else:
        # Elsewhere, because pandas' gigabytes would count in the peak of every later child.
        arguments = map(str, (plant.folder, plant.values, repeats))
        header, *rows = json.loads(
            plant.python("-m", "benchmarks.speed.questions", *arguments).printed
        )
        show(f"Questions, {size} rows", header, rows)


if __name__ == "__main__":
    main()
