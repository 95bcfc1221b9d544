"""The questions that one user keeps at hand, in their own order."""

import sqlite3
from dataclasses import dataclass

from tagtalk.domain.errors import UsageError
from tagtalk.store.database import Store

MOST_FAVOURITES = 100


@dataclass(frozen=True)
class Favourite:
    id: int
    question: str


class Favourites:
    """`move` and `remove` say whether the user has such a favourite."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def all(self) -> list[Favourite]:
        with self._store.connection() as database:
            return self._all(database)

    def add(self, question: str) -> None:
        with self._store.transaction() as database:
            others = [one for one in self._all(database) if one.question != question]
            if len(others) >= MOST_FAVOURITES:
                raise UsageError(
                    f"You have {MOST_FAVOURITES} favourites, which is the limit. Remove one first."
                )
            database.execute(
                "INSERT OR IGNORE INTO favourites (owner, question, position)"
                " SELECT :owner, :question, ifnull(max(position) + 1, 0)"
                " FROM favourites WHERE owner = :owner",
                {"owner": self._owner, "question": question},
            )

    def move(self, favourite: int, position: int) -> bool:
        with self._store.transaction() as database:
            order = [one.id for one in self._all(database)]
            if favourite not in order:
                return False
            order.remove(favourite)
            order.insert(position, favourite)
            database.executemany(
                "UPDATE favourites SET position = ? WHERE id = ?", enumerate(order)
            )
        return True

    def remove(self, favourite: int) -> bool:
        with self._store.transaction() as database:
            query = "DELETE FROM favourites WHERE id = ? AND owner = ?"
            return database.execute(query, (favourite, self._owner)).rowcount > 0

    def _all(self, database: sqlite3.Connection) -> list[Favourite]:
        query = "SELECT id, question FROM favourites WHERE owner = ? ORDER BY position"
        return [Favourite(*row) for row in database.execute(query, (self._owner,))]
