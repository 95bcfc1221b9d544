"""A figure in a list of them, whichever operation it comes from."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tagtalk.analysis.figures import Figures
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.naming import Naming
from tagtalk.domain.request import Period, Request
from tagtalk.domain.result import Fact, Message, Value

MOST_LISTED = 12
T = TypeVar("T")
Figure = Callable[[Naming], Value]  # says what the entries measure: "average pressure"


@dataclass(slots=True)  # not frozen, which would slow the making of one for each bucket
class Entry:
    """Its fact and its words are made only if it comes to be said."""

    series: Series
    period: Period
    slots: tuple[Slot, ...]
    value: float
    fact: Callable[[], Fact]
    text: Callable[[], Value]
    figures: Figures | None = None  # if it is a statistic

    def fact_about_all(self, job: Job, statistic: str, value: float, unit: str | None) -> Fact:
        """A figure worked out from this entry and the others of its series and period."""
        span = job.span(self.series, self.period)
        return replace(
            self.fact(),
            value=value,
            statistic=statistic,
            unit=unit,
            period=span,
            time=None,
            rows=None,
        )


def is_ranked(request: Request) -> bool:
    return bool(request.top or request.bottom)


def is_plain_list(request: Request) -> bool:
    return not (is_ranked(request) or request.having or request.across)


def split(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    parts: dict[Hashable, list[T]] = {}
    for item in items:
        parts.setdefault(key(item), []).append(item)
    return list(parts.values())


def items(naming: Naming, entries: Sequence[Entry], most: int) -> list[Message]:
    lines = [Message("item", name=naming.name(e), text=e.text()) for e in entries[:most]]
    return lines + more(len(entries), most)


def more(count: int, shown: int) -> list[Message]:
    return [Message("more", count=count - shown)] if count > shown else []
