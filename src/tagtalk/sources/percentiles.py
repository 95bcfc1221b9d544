"""Exact percentiles in bounded memory. DuckDB's own hold every value, and cannot spill."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tagtalk.domain.catalog import Tag

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MOST_HELD = 8_000_000  # values, at about 15 bytes each


def tags_that_fit(tags: tuple[Tag, ...], weight: float) -> Iterator[tuple[Tag, ...]]:
    """As many at a time as can be held, with `weight` values for each sample. At least one."""
    start, held = 0, 0.0
    for place, tag in enumerate(tags):
        held += tag.count * weight
        if held > MOST_HELD and place > start:
            yield tags[start:place]
            start, held = place, tag.count * weight
    yield tags[start:]


def of_sorted(
    batches: "Iterable[NDArray[np.float64]]", counts: "NDArray[np.int64]", shares: list[float]
) -> "NDArray[np.float64]":
    """From values sorted by group and size: a row for each share, with a column for each group."""
    import numpy as np

    ranks = np.outer(shares, counts - 1)
    places = np.cumsum(counts) - counts + np.stack([np.floor(ranks), np.ceil(ranks)]).astype(int)
    found, passed = np.zeros(places.shape), 0
    for values in batches:
        here = (places >= passed) & (places < passed + len(values))
        found[here] = values[places[here] - passed]
        passed += len(values)
    between: NDArray[np.float64] = found[0] + (found[1] - found[0]) * (ranks - np.floor(ranks))
    return between
