"""Says many figures: the highest or lowest, those that pass a test, or how two compare."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tagtalk.analysis import groups, phrases
from tagtalk.analysis.groups import Slot
from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.naming import Naming, contest
from tagtalk.domain import units
from tagtalk.domain.query import Test
from tagtalk.domain.request import Condition, Period
from tagtalk.domain.result import Fact, Message, Result, Value

MOST_LISTED = 12
T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    """One figure in a list. Its fact and its words are made only if it comes to be said."""

    series: Series
    period: Period
    slots: tuple[Slot, ...]
    value: float
    fact: Callable[[], Fact]
    text: Callable[[], Value]


def split(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    parts: dict[Hashable, list[T]] = {}
    for item in items:
        parts.setdefault(key(item), []).append(item)
    return list(parts.values())


def tell(job: Job, entries: list[Entry], what: Value, result: Result) -> list[Entry]:
    """Add the sentences that the request calls for, and return the entries that they are about."""
    request = job.request
    if not (request.top or request.bottom or request.having or request.across):
        _list(job, entries, what, result)
        return entries
    told = []
    contests = split(entries, lambda entry: contest(job, entry))
    for rivals in contests[:MOST_LISTED]:
        naming = Naming(job, rivals)
        if request.having:
            rivals = _count(job, naming, rivals, what, request.having, result)
        if request.across and rivals:
            _summarise(job, naming, rivals, what, result)
        if rivals and (request.top or request.bottom):
            rivals = [
                *_rank(naming, rivals, what, "highest", request.top, result),
                *_rank(naming, rivals, what, "lowest", request.bottom, result),
            ]
        elif request.having:
            result.lines += _items(naming, rivals, MOST_LISTED // len(contests))
        told += rivals
    if len(contests) > MOST_LISTED:
        result.warnings.append(Message("list.only_first", shown=MOST_LISTED, count=len(contests)))
    if told and told[0].slots and (len(told) == 1 or not request.having):
        result.focus = told[0].slots[0].span(job.zone)
    return told


def _list(job: Job, entries: list[Entry], what: Value, result: Result) -> None:
    naming = Naming(job, entries)
    if naming.tags_differ and not entries[0].slots:
        result.lines.append(Message("list.heading_tags", what=what, scope=naming.scope))
    else:
        heading = Message("list.heading", what=what, subject=naming.subject, scope=naming.scope)
        result.lines.append(heading)
    most = 2 * MOST_LISTED if entries[0].slots and not naming.owner(entries[0]) else MOST_LISTED
    if len(entries) <= most or (naming.tags_differ and not entries[0].slots):
        result.lines += _items(naming, entries, most)
        return
    for rivals in split(entries, lambda entry: entry.series.tag_name)[: MOST_LISTED // 2]:
        for end, pick in (("highest", max), ("lowest", min)):
            entry = pick(rivals, key=lambda entry: entry.value)
            result.lines.append(Message(f"list.{end}", name=naming.name(entry), text=entry.text()))
    result.lines.append(Message("list.in_table", count=len(entries)))


def _items(naming: Naming, entries: Sequence[Entry], most: int) -> list[Message]:
    lines = [Message("item", name=naming.name(e), text=e.text()) for e in entries[:most]]
    return lines + [Message("more", count=len(entries) - most)] * (len(entries) > most)


def _noun(naming: Naming, entry: Entry, count: int = 1) -> Value:
    if entry.slots:
        return groups.noun(entry.slots[-1].key, count)
    if naming.columns and not naming.tags_differ:
        return Message("group.label", column=naming.columns, count=count)
    kind = "period" if naming.periods_differ else "tag" if naming.tags_differ else "table"
    return Message(f"group.{kind}", count=count)


def _rank(
    naming: Naming,
    rivals: list[Entry],
    what: Value,
    end: str,
    wanted: int | None,
    result: Result,
) -> list[Entry]:
    if not wanted:
        return []
    ranked = sorted(rivals, key=lambda entry: entry.value, reverse=end == "highest")
    best = ranked[:wanted]
    about: dict[str, Value] = {
        "noun": _noun(naming, best[0], len(best)),
        "end": Message(f"rank.{end}"),
        "what": what,
        "subject": naming.subject,
        "scope": naming.scope,
    }
    if len(best) == 1:
        result.lines.append(
            Message("rank.one", name=naming.name(best[0]), text=best[0].text(), **about)
        )
    else:
        result.lines.append(Message("rank.several", count=len(best), **about))
        result.lines += [
            Message("rank.item", place=place, name=naming.name(entry), text=entry.text())
            for place, entry in enumerate(best[:MOST_LISTED], 1)
        ]
        result.lines += [Message("more", count=len(best) - MOST_LISTED)] * (len(best) > MOST_LISTED)
    if tied := [naming.name(e) for e in ranked[wanted:] if e.value == best[-1].value]:
        result.lines.append(Message("rank.tied", names=phrases.some(tied)))
    elif len(best) == 1 and 1 < len(ranked) <= 4 and not best[0].slots:
        result.lines += _items(naming, ranked[1:], MOST_LISTED)
    if len(ranked) == 2 and len(best) == 1 and not best[0].slots:
        result.lines += compare(naming, rivals[0], rivals[1])
    return best


def _count(
    job: Job, naming: Naming, rivals: list[Entry], what: Value, test: Condition, result: Result
) -> list[Entry]:
    limit = Test(test.op, test.value, test.upper)
    given, used = units.unit_named(test.unit), units.unit_named(rivals[0].fact().unit)
    scale, offset = 1.0, 0.0
    if given and used and given.dimension == used.dimension:
        scale, offset = units.conversion(used, given)
    # Rounded, because a sum of decimals that comes to 500 must not be "above 500".
    passed = [e for e in rivals if limit.passes(float(f"{e.value * scale + offset:.12g}"))]
    counted = replace(
        rivals[0].fact(),
        value=len(passed),
        statistic="groups",
        unit=None,
        period=job.span(rivals[0].series, rivals[0].period),
        time=None,
        rows=None,
    )
    subject = Message("list.of", what=what, subject=naming.subject)
    result.lines.append(
        Message(
            "rank.passed",
            count=counted,
            total=len(rivals),
            share=replace(
                counted, value=100 * len(passed) / len(rivals), statistic="share", unit="%"
            ),
            noun=_noun(naming, rivals[0], len(rivals)),
            test=phrases.condition(test.model_copy(update={"tag": None}), subject),
            scope=naming.scope,
        )
    )
    return passed


def _summarise(job: Job, naming: Naming, rivals: list[Entry], what: Value, result: Result) -> None:
    import statistics

    across, values = job.request.across or "mean", [entry.value for entry in rivals]
    if across == "std" and len(values) < 2:
        result.lines.append(Message("stat.undefined"))
        return
    compute: dict[str, Callable[[list[float]], float]] = {
        "mean": statistics.fmean,
        "median": statistics.median,
        "sum": sum,
        "std": statistics.stdev,
    }
    first = rivals[0].fact()
    fact = replace(
        first,
        value=compute[across](values),
        statistic=f"{across} of {first.statistic}",
        period=job.span(rivals[0].series, rivals[0].period),
        time=None,
        rows=None,
    )
    result.lines.append(
        Message(
            "rank.across",
            across=phrases.statistic(across),
            what=what,
            noun=_noun(naming, rivals[0]),
            nouns=_noun(naming, rivals[0], len(rivals)),
            count=len(rivals),
            subject=naming.subject,
            scope=naming.scope,
            value=fact,
        )
    )


def compare(naming: Naming, first: Entry, second: Entry) -> list[Message]:
    """How the second differs from the first; and the reverse, as the base changes a percentage."""
    a, b = first.fact(), second.fact()
    names: dict[str, Value] = {"a": naming.name(first), "b": naming.name(second)}
    if a.unit != b.unit:
        return []
    if a.value == b.value:
        return [Message("compare.same", **names)]
    change = b.value - a.value
    unit = "%p" if b.unit == "%" else b.unit
    names["difference"] = replace(
        b, value=abs(change), statistic="difference", unit=unit, time=None
    )
    direction = "higher" if change > 0 else "lower"
    if min(a.value, b.value) <= 0:  # a percentage of zero, or across zero, means nothing
        return [Message(f"compare.{direction}", **names)]
    for key, base in (("percent", a), ("reverse", b)):
        percent = 100 * abs(change) / base.value
        names[key] = replace(b, value=percent, statistic="percent change", unit="%", time=None)
    return [Message(f"compare.{direction}_percent", **names)]
