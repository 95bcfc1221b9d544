"""Lets two steps of an import run at the same time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Iterator[Item], pool: ThreadPoolExecutor) -> Iterator[Item]:
    """Make the next item while this one is being used."""

    def following() -> Item | None:
        return next(items, None)

    coming = pool.submit(following)
    while (item := coming.result()) is not None:
        coming = pool.submit(following)
        yield item
