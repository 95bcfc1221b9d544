"""What passages and questions mean, as vectors from a small model. The model knows only English."""

import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tagtalk.domain.manuals import BUILT_IN
from tagtalk.embedded import models
from tagtalk.embedded.process import ModelFailed
from tagtalk.manuals import index
from tagtalk.manuals.passages import wording
from tagtalk.manuals.terms import language_of

if TYPE_CHECKING:
    from tagtalk.embedded.encoder import Encoder

_AT_ONCE = 16  # a search waits for the model while these are read
# A section whose second passage is close too is more likely to be on the subject.
_SUPPORT, _UNRELATED = 0.3, 0.2
_UNREAD = "FROM passages p WHERE digest NOTNULL AND digest NOT IN (SELECT digest FROM meanings)"


class Close(NamedTuple):
    """The passage of a section that is closest to a question."""

    passage: int
    section: int
    is_built_in: bool
    likeness: float  # the cosine


def unread(database: sqlite3.Connection) -> int:
    return int(database.execute(f"SELECT count(DISTINCT digest) {_UNREAD}").fetchone()[0])


def learn(folder: Path, progress: Callable[[float], None]) -> None:
    """Reads the passages that have no vector yet. `progress` may raise: what was read is kept."""
    done = after = 0
    with index.opened(folder) as database:
        total = unread(database)
    while True:
        progress(done / max(total, done, 1))
        with index.opened(folder) as database:
            rows = database.execute(
                f"""SELECT p.id, digest, first_block, last_block, anchor, page, headings, blocks
                FROM (SELECT * {_UNREAD} AND id > ? ORDER BY id LIMIT {_AT_ONCE}) p
                JOIN sections s ON s.id = p.section ORDER BY p.id""",
                (after,),
            ).fetchall()
        if not rows and not after:
            return
        # Once more from the start, since a manual that was added meanwhile may reuse lower ids.
        done, after = done + len(rows), rows[-1]["id"] if rows else 0
        if rows:
            _keep(folder, rows)


def _keep(folder: Path, rows: list[sqlite3.Row]) -> None:
    texts = [wording(index.section_from(r), r["first_block"], r["last_block"]) for r in rows]
    vectors = _encoder().vectors(texts).astype("<f2")
    with index.opened(folder, to_write=True) as database:
        database.executemany(
            "INSERT OR IGNORE INTO meanings SELECT digest, ? FROM passages WHERE digest = ?",
            [(vector.tobytes(), row["digest"]) for vector, row in zip(vectors, rows, strict=True)],
        )


def closest(database: sqlite3.Connection, among: str, question: str) -> list[Close]:
    """Closest first. Empty where the model cannot help, so that words alone decide."""
    if language_of(question) != "en" or not models.path_of(models.ENCODER):
        return []
    rows = database.execute(
        f"""SELECT id, section, manual = ?, vector FROM passages JOIN meanings USING (digest)
        WHERE {index.AMONG}""",
        (BUILT_IN, among),
    ).fetchall()
    if not rows:
        return []
    import numpy as np

    try:
        (asked,) = _encoder().vectors([question])
    except ModelFailed as error:
        logging.getLogger(__name__).warning("Manuals are searched by words alone. %s", error)
        return []
    kept = np.frombuffer(b"".join(row["vector"] for row in rows), "<f2").reshape(len(rows), -1)
    likeness, best = kept.astype(np.float32) @ asked, dict[int, Close]()
    support: dict[int, float] = {}
    for at in np.argsort(-likeness):
        (passage, section, is_built_in, _), cosine = rows[at], float(likeness[at])
        if section in best:
            support.setdefault(section, _SUPPORT * max(cosine - _UNRELATED, 0))
        else:
            best[section] = Close(passage, section, bool(is_built_in), cosine)
    return sorted(best.values(), key=lambda one: -one.likeness - support.get(one.section, 0))


def _encoder() -> "Encoder":
    from tagtalk.embedded.encoder import shared_encoder

    return shared_encoder(models.target_of(models.ENCODER))
