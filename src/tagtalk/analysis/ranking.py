"""Says many figures: all of them, the highest or lowest, or a statistic of them."""

import statistics
from collections.abc import Callable

from tagtalk.analysis import comparison, passing, phrases
from tagtalk.analysis.conversions import rounded
from tagtalk.analysis.entries import (
    MOST_LISTED,
    Entry,
    Figure,
    is_plain_list,
    is_ranked,
    items,
    more,
    split,
)
from tagtalk.analysis.job import Job
from tagtalk.analysis.naming import Naming, contest
from tagtalk.domain.result import Message, Result, Value

FEW_RIVALS = 4  # with no more than these, the winner's rivals are given too
_ACROSS: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "sum": sum,
    "std": statistics.stdev,
}


def tell(
    job: Job, entries: list[Entry], figure: Figure, result: Result, most: int = MOST_LISTED
) -> list[Entry]:
    """Add the sentences that the request calls for, and return the entries that they are about."""
    if is_plain_list(job.request):
        _list(Naming(job, entries), entries, figure, result, most)
        return entries
    told = []
    contests = split(entries, lambda entry: contest(job, entry))
    shown = contests[: MOST_LISTED // 2]
    for rivals in shown:
        told += _tell_contest(job, rivals, figure, result, max(1, most // len(shown)))
    if len(contests) > len(shown):
        result.warnings.append(Message("list.only_first", shown=len(shown), count=len(contests)))
    if told and told[0].slots and (len(told) == 1 or not job.request.having):
        result.focus = told[0].slots[0].span(job.zone)
    return told


def tell_tallies(job: Job, entries: list[Entry], figure: Figure, result: Result) -> list[Entry]:
    """Say each series' number of passing buckets, or rank the series by it. Returns the tallies."""
    assert job.request.having
    tallies, tallied = passing.tallies(job, entries, figure, job.request.having)
    naming = Naming(job, tallies)
    if is_ranked(job.request):
        _rank_both_ends(naming, tallies, tallied, result, MOST_LISTED)
    tallies.sort(key=lambda tally: -tally.value)
    if not is_ranked(job.request):
        result.lines.append(Message("list.heading", figure=tallied(naming), scope=naming.scope))
        result.lines += items(naming, tallies, MOST_LISTED)
    return tallies


def _tell_contest(
    job: Job, rivals: list[Entry], figure: Figure, result: Result, most: int
) -> list[Entry]:
    request, naming = job.request, Naming(job, rivals)
    by_unit = split(rivals, lambda e: job.unit(e.series)) if naming.tags_differ else [rivals]
    if len({alike[0].fact().unit for alike in by_unit}) > 1:
        result.warnings.append(Message("rank.mixed_units"))
    if request.having:
        passed = [entry for alike in by_unit for entry in passing.passed(alike, request.having)]
        test = passing.test_of(request.having, figure(naming))
        result.lines += passing.summary(naming, rivals, passed, test)
        rivals = passed
    if request.across and rivals:
        result.lines.append(_summarise(naming, rivals, figure, request.across))
    if rivals and is_ranked(request):
        return _rank_both_ends(naming, rivals, figure, result, most)
    if request.having and not set(request.measures) - {"count", "share"}:
        result.lines += items(naming, rivals, most)
    return rivals


def _list(naming: Naming, entries: list[Entry], figure: Figure, result: Result, most: int) -> None:
    key = "list.heading_by" if entries[0].slots else "list.heading"
    result.lines.append(Message(key, figure=figure(naming), scope=naming.scope, noun=naming.noun()))
    if entries[0].slots and not naming.owner(entries[0]):
        most *= 2  # their names are short, and a day has 24 hours
    # The first few tags are the ones named first, and events come sorted, the most first.
    starts_well = not entries[0].slots and (naming.tags_differ or naming.job.request.op == "runs")
    if len(entries) <= most or starts_well:
        result.lines += items(naming, entries, most)
        return
    for rivals in split(entries, lambda entry: entry.series.tag_name)[: max(1, most // 2)]:
        for end, pick in (("highest", max), ("lowest", min)):
            entry = pick(rivals, key=lambda entry: entry.value)
            result.lines.append(Message(f"list.{end}", name=naming.name(entry), text=entry.text()))
    result.lines.append(Message("list.in_table", count=len(entries)))


def _rank_both_ends(
    naming: Naming, rivals: list[Entry], figure: Figure, result: Result, most: int
) -> list[Entry]:
    request, best = naming.job.request, []
    for end, wanted in (("highest", request.top), ("lowest", request.bottom)):
        if wanted:
            ranked = sorted(rivals, key=lambda e: rounded(e.value), reverse=end == "highest")
            result.lines += _podium(naming, ranked[:wanted], figure, end, most)
            result.lines += _runners_up(naming, ranked, wanted)
            best += ranked[:wanted]
    if len(rivals) == 2 and len(best) == 1 and not best[0].slots:
        result.lines += comparison.of_entries(naming, *rivals)
    return best


def _podium(
    naming: Naming, best: list[Entry], figure: Figure, end: str, most: int
) -> list[Message]:
    about: dict[str, Value] = {
        "noun": naming.noun(len(best)),
        "end": Message(f"rank.{end}"),
        "figure": figure(naming),
        "scope": naming.scope,
    }
    if len(best) == 1:
        return [Message("rank.one", name=naming.name(best[0]), text=best[0].text(), **about)]
    places = [
        Message("rank.item", place=place, name=naming.name(entry), text=entry.text())
        for place, entry in enumerate(best[:most], 1)
    ]
    return [Message("rank.several", count=len(best), **about), *places, *more(len(best), most)]


def _runners_up(naming: Naming, ranked: list[Entry], wanted: int) -> list[Message]:
    last = rounded(ranked[:wanted][-1].value)
    if tied := [naming.name(entry) for entry in ranked[wanted:] if rounded(entry.value) == last]:
        return [Message("rank.tied", names=phrases.some(tied))]
    is_close_field = wanted == 1 and len(ranked) <= FEW_RIVALS and not ranked[0].slots
    return items(naming, ranked[1:], FEW_RIVALS) if is_close_field else []


def _summarise(naming: Naming, rivals: list[Entry], figure: Figure, across: str) -> Message:
    if across == "std" and len(rivals) < 2:
        return Message("stat.undefined")
    first, value = rivals[0].fact(), _ACROSS[across]([entry.value for entry in rivals])
    return Message(
        "rank.across",
        across=phrases.statistic(across),
        figure=figure(naming),
        noun=naming.noun(),
        total=naming.counted(len(rivals)),
        scope=naming.scope,
        value=rivals[0].fact_about_all(
            naming.job, f"{across} of {first.statistic}", value, first.unit
        ),
    )
