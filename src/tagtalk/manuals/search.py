"""A question to passages: the index proposes, and `ranking` and `fusion` decide."""

import json
import sqlite3
from functools import cache

from tagtalk.domain.manuals import BUILT_IN, Hit
from tagtalk.manuals import index, meaning, ranking
from tagtalk.manuals.fusion import Found, fused
from tagtalk.manuals.passages import quoted
from tagtalk.manuals.query import SYNONYM, Phrase, ideas_in
from tagtalk.manuals.terms import language_of

_CANDIDATES = 200
_MATCHES = f"terms CROSS JOIN passages ON id = terms.rowid WHERE terms MATCH ? AND {index.AMONG}"


def search(
    database: sqlite3.Connection, manuals: list[str], question: str, most: int, by_meaning: bool
) -> list[Hit]:
    """Other manuals play no part, even in how rare a word is taken to be."""
    among = json.dumps(manuals)
    close = meaning.closest(database, among, question) if by_meaning else []
    found = fused(_by_words(database, among, question), close)
    # What does not fit only fills the places that are left, and nothing fits far down the list.
    best = sorted(found[: max(most, 10)], key=lambda one: not one.fits)
    return [_hit(database, one) for one in best[:most]]


def _by_words(database: sqlite3.Connection, among: str, question: str) -> list[ranking.Ranked]:
    @cache
    def count(phrase: Phrase) -> int:
        query = f"SELECT count(*) FROM {_MATCHES}"
        return int(database.execute(query, (_any_of([phrase]), among)).fetchone()[0])

    ideas = ideas_in(question, count)
    forms = [(phrase, worth) for idea in ideas for phrase, worth in idea.forms.items()]
    candidates: dict[int, ranking.Candidate] = {}
    # Once without the synonyms, which could crowd out the words that were said.
    for least in (SYNONYM, 0):
        if phrases := [phrase for phrase, worth in forms if worth > least and count(phrase)]:
            rows = database.execute(
                f"""SELECT id, section, document, manual = ?, first_block = 0,
                section = (SELECT min(id) FROM sections s WHERE s.document = passages.document),
                heading, context, body FROM {_MATCHES}
                ORDER BY bm25(terms, 3, 1, 1) LIMIT {_CANDIDATES}""",
                (BUILT_IN, _any_of(phrases), among),
            )
            candidates |= {row["id"]: ranking.Candidate(*row) for row in rows}
    total = database.execute(f"SELECT count(*) FROM passages WHERE {index.AMONG}", (among,))
    return ranking.rank(ideas, list(candidates.values()), count, total.fetchone()[0])


def _any_of(phrases: list[Phrase]) -> str:
    """Terms hold only letters, digits and underscores, so none can end its quotation."""
    return " OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases)


def _hit(database: sqlite3.Connection, found: Found) -> Hit:
    row = database.execute(
        """SELECT p.manual, name, path, anchor, page, headings, blocks, first_block, last_block
        FROM passages p JOIN sections s ON s.id = p.section JOIN documents d ON d.id = p.document
        JOIN manuals m ON m.id = p.manual WHERE p.id = ?""",
        (found.passage,),
    ).fetchone()
    section, first, last = index.section_from(row), row["first_block"], row["last_block"]
    blocks = quoted(section.blocks, first, last)
    prose = " ".join(block.text for block in blocks if block.kind != "code")
    return Hit(
        row["manual"],
        row["name"],
        row["path"],
        section.headings,
        section.anchor,
        section.page,
        blocks,
        first,
        last,
        language_of(prose),
        fits=found.fits,
    )
