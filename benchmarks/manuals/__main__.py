"""How often manual search finds the right section, on manuals that others wrote.

    apt-get install postgresql-doc-15 debian-faq-ko
    python -m benchmarks.manuals [--root FOLDER] [--set development] [--misses]

The baseline is SQLite's own BM25 with Porter stemming, over the same sections.
"""

import argparse
import re
import sqlite3
import statistics
import tempfile
import time
from pathlib import Path

from tagtalk.manuals.shelf import Shelf

HERE = Path(__file__).parent
MANUALS = {
    "postgresql": "usr/share/doc/postgresql-doc-15/html",
    "debian-faq": "usr/share/doc/debian/FAQ/ko",
}


def lines_of(file):
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    return [line for line in lines if not line.startswith("#")]


def sections_of(shelf, manual):
    return {
        (path, section.anchor): " ".join([*section.headings, *(b.text for b in section.blocks)])
        for path in shelf.contents(manual)
        for section in shelf.document(manual, path).sections
    }


def holds(path, text, labels):
    pairs = (label.split(": ", 1) for label in labels)
    return any(path == f"{page}.html" and words.lower() in text.lower() for page, words in pairs)


def plain_search(sections):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5 (body, tokenize = 'porter unicode61')")
    database.executemany("INSERT INTO t (rowid, body) VALUES (?, ?)", enumerate(sections.values()))
    places = list(sections)

    def search(question):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        query = "SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank LIMIT 3"
        return [places[row] for (row,) in database.execute(query, (words,))]

    return search


def measure(shelf, manual, questions, show_misses):
    sections = sections_of(shelf, manual)
    baseline, rows, seconds = plain_search(sections), [], []
    for line in questions:
        question, *labels = line.split(" | ")
        right = {place for place, text in sections.items() if holds(place[0], text, labels)}
        assert right, f"no section fits the labels of: {question}"
        started = time.perf_counter()
        found = shelf.search(question)
        seconds.append(time.perf_counter() - started)
        hits = [(passage.path, passage.anchor) in right for passage in found]
        rows.append(
            {
                "right section first": any(hits[:1]),
                "right section in the first three": any(hits),
                "the same, for the baseline": bool(right & set(baseline(question))),
                "refused": not any(passage.fits for passage in found),
            }
        )
        if show_misses and (not any(hits) or rows[-1]["refused"]):
            print(f"  {question} {'(refused)' if rows[-1]['refused'] else ''} {hits}")
            print("".join(f"      {passage.citation}\n" for passage in found), end="")
    for name in rows[0]:
        print(f"  {name}: {sum(row[name] for row in rows)} of {len(rows)}")
    print(f"  median search: {statistics.median(seconds) * 1000:.0f} ms")


def measure_refusals(shelf, questions, show_misses):
    answered = [one for one in questions if any(passage.fits for passage in shelf.search(one))]
    print(f"  off-topic questions refused: {len(questions) - len(answered)} of {len(questions)}")
    for question in answered if show_misses else ():
        print(f"      {question} -> {shelf.search(question)[0].citation}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path("/"), help="where the packages are")
    parser.add_argument("--set", choices=["unseen", "first", "development"], default="unseen")
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    for manual, folder in MANUALS.items():
        if questions := lines_of(HERE / f"{manual}-{given.set}.txt"):
            with tempfile.TemporaryDirectory() as home:
                shelf, started = Shelf(Path(home)), time.perf_counter()
                added = shelf.add(given.root / folder, manual).manual
                spent = time.perf_counter() - started
                print(f"{manual}: {added.sections:,} sections, added in {spent:.1f} s")
                measure(shelf, manual, questions, given.misses)
                off_topic = lines_of(HERE / f"off-topic-{given.set}.txt")
                measure_refusals(shelf, off_topic, given.misses)


if __name__ == "__main__":
    main()
