"""The groups that pass a test: how many, the most in a row, and which series has the most."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from tagtalk.analysis import conversions, phrases
from tagtalk.analysis.entries import Entry, Figure, is_ranked, split
from tagtalk.analysis.job import Job
from tagtalk.analysis.naming import Naming
from tagtalk.domain.query import Test
from tagtalk.domain.request import Condition
from tagtalk.domain.result import Message, Value
from tagtalk.domain.times import NOMINAL

MEASURES = ("count", "share", "longest", "first", "last")
_DIFFERENCES = ("change", "p2p", "std")  # in these, 5 °C is 9 °F and not 41


def passed(rivals: list[Entry], having: Condition) -> list[Entry]:
    """Of entries in one unit."""
    first = rivals[0].fact()
    scale, offset = conversions.of_limit(rivals[0].series.tag_name, having.unit, first.unit)
    if having.unit in NOMINAL and first.unit in NOMINAL:
        lengths: dict[str, int] = {str(unit): length for unit, length in NOMINAL.items()}
        scale = lengths[having.unit] / lengths[first.unit]
    offset = 0 if first.statistic in _DIFFERENCES else offset
    value, upper = (
        conversions.rounded(at * scale + offset) for at in (having.value, having.upper or 0)
    )
    test = Test(having.op, value, upper)
    return [entry for entry in rivals if test.passes(conversions.rounded(entry.value))]


def summary(
    naming: Naming, rivals: list[Entry], passing: list[Entry], test: Value
) -> list[Message]:
    job = naming.job
    count = rivals[0].fact_about_all(job, "groups", len(passing), None)
    share = replace(count, value=100 * len(passing) / len(rivals), statistic="share", unit="%")
    counts: dict[str, Value] = {
        "passed": naming.counted(count),
        "total": naming.counted(len(rivals)),
    }
    lines = [Message("passing.summary", share=share, test=test, scope=naming.scope, **counts)]
    if not (passing and passing[0].slots):
        return lines
    measures = job.request.measures
    if "longest" in measures:
        lines.append(Message("passing.longest", text=_streak_text(naming, _longest(job, passing))))
    for end, entry in (("first", passing[0]), ("last", passing[-1])):
        if end in measures:
            lines.append(Message(f"passing.{end}", name=naming.name(entry), text=entry.text()))
    return lines


def test_of(having: Condition, figure: Value) -> Message:
    return phrases.condition(having.model_copy(update={"tag": None}), figure)


def compares_series(job: Job, entries: list[Entry]) -> bool:
    """Whether it asks for each station's or tag's number of passing buckets."""
    request = job.request
    if not (request.having and entries[0].slots) or request.across:
        return False
    is_asked = is_ranked(request) or "label" in request.by or "tag" in request.by
    return is_asked and len({(entry.series, entry.period) for entry in entries}) > 1


def tallies(
    job: Job, entries: list[Entry], figure: Figure, having: Condition
) -> tuple[list[Entry], Figure]:
    """An entry per series, whose value is its number of passing buckets, or its most in a row."""
    is_streak = "longest" in job.request.measures
    found = []
    for rivals in split(entries, lambda entry: (entry.series, entry.period)):
        passing, first = passed(rivals, having), rivals[0]
        counted = _longest(job, passing) if is_streak and passing else passing
        fact = partial(first.fact_about_all, job, "groups", len(counted), None)
        text = partial(_tally_text, job, rivals, counted, is_streak)
        found.append(Entry(first.series, first.period, (), len(counted), fact, text))
    nouns = Naming(job, entries[:1]).noun(2)

    def tallied(naming: Naming) -> Value:
        key = "passing.streak_of" if is_streak else "passing.number_of"
        return Message(key, nouns=nouns, test=test_of(having, figure(naming)))

    return found, tallied


def _tally_text(job: Job, rivals: list[Entry], counted: list[Entry], is_streak: bool) -> Value:
    naming = Naming(job, rivals[:1])
    if is_streak and counted:
        return _streak_text(naming, counted)
    count = rivals[0].fact_about_all(job, "groups", len(counted), None)
    return Message("passing.tally", passed=naming.counted(count), total=naming.counted(len(rivals)))


def _longest(job: Job, passing: list[Entry]) -> list[Entry]:
    """The first of the longest rows. A bucket with no data ends a row."""
    streaks = [passing[:1]]
    for before, entry in pairwise(passing):
        span = before.slots[-1].span(job.zone)
        follows = entry.slots[-1].value == (span.end if span else before.slots[-1].value + 1)
        is_same = (before.series, before.slots[:-1]) == (entry.series, entry.slots[:-1])
        if not (follows and is_same):
            streaks.append([])
        streaks[-1].append(entry)
    return max(streaks, key=len)


def _streak_text(naming: Naming, streak: list[Entry]) -> Value:
    length = streak[0].fact_about_all(naming.job, "groups in a row", len(streak), None)
    first, last = naming.name(streak[0]), streak[-1].slots[-1].name
    return Message("passing.streak", length=naming.counted(length), first=first, last=last)
