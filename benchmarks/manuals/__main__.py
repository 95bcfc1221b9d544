"""How often manual search finds the right section, on manuals that others wrote.

    apt-get install postgresql-doc-15 debian-faq-ko
    python -m benchmarks.manuals [--root FOLDER] [--set development] [--misses] [--keep FOLDER]

It searches by words alone, and then by meaning too, for which the model first reads for minutes.
The baseline is SQLite's own BM25 with Porter stemming, over the same sections.
"""

import argparse
import re
import sqlite3
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tagtalk.chat.manuals import learn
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


def measure(search, sections, questions, show_misses):
    baseline, rows, seconds = plain_search(sections), [], []
    for line in questions:
        question, *labels = line.split(" | ")
        right = {place for place, text in sections.items() if holds(place[0], text, labels)}
        assert right, f"no section fits the labels of: {question}"
        started = time.perf_counter()
        found = search(question)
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


def measure_refusals(search, questions, show_misses):
    answered = [one for one in questions if any(passage.fits for passage in search(one))]
    print(f"  off-topic questions refused: {len(questions) - len(answered)} of {len(questions)}")
    for question in answered if show_misses else ():
        print(f"      {question} -> {search(question)[0].citation}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path("/"), help="where the packages are")
    parser.add_argument("--set", choices=["unseen", "first", "development"], default="unseen")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--keep", type=Path, help="keeps what the model has read, for another run")
    given = parser.parse_args()
    for manual, folder in MANUALS.items():
        if questions := lines_of(HERE / f"{manual}-{given.set}.txt"):
            with tempfile.TemporaryDirectory() as home:
                shelf = Shelf(given.keep / manual if given.keep else Path(home))
                started = time.perf_counter()
                added = shelf.add(given.root / folder, manual).manual
                spent = time.perf_counter() - started
                print(f"{manual}: {added.sections:,} sections, added in {spent:.1f} s")
                learn(shelf, lambda stage, fraction: None)
                print(f"read by the model in {time.perf_counter() - started - spent:.0f} s")
                off_topic = lines_of(HERE / f"off-topic-{given.set}.txt")
                for by_meaning in (False, True):
                    print("by words and meaning" if by_meaning else "by words alone")
                    search = partial(shelf.search, by_meaning=by_meaning)
                    measure(search, sections_of(shelf, manual), questions, given.misses)
                    measure_refusals(search, off_topic, given.misses)


if __name__ == "__main__":
    main()
