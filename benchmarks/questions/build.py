"""Write the tables and both halves of the questions into a folder."""

import argparse
import json
from collections import Counter
from importlib import import_module
from pathlib import Path

HALVES = ("development", "unseen")


def build(folder: Path, half: str) -> list[dict]:
    """Write HALF.jsonl and the CSV files that it names, and return its cases."""
    questions = import_module(f"benchmarks.questions.{half}").questions()
    folder.mkdir(parents=True, exist_ok=True)
    for table in {table for question in questions for table in question.tables}:
        table.write(folder)
    cases = [q.to_case(f"{half[0]}{n:03}") for n, q in enumerate(questions, start=1)]
    lines = (json.dumps(case, ensure_ascii=False, allow_nan=False) + "\n" for case in cases)
    (folder / f"{half}.jsonl").write_text("".join(lines), encoding="utf-8")
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for half in HALVES:
        languages = Counter(case["lang"] for case in build(folder, half))
        print(f"{half}: {languages.total()} questions", dict(languages.most_common()))


if __name__ == "__main__":
    main()
