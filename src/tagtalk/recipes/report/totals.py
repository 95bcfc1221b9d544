"""What a series comes to in a period, worked out as it is for a question."""

from dataclasses import replace

from tagtalk.analysis import accruing, figures
from tagtalk.analysis.figures import Figures
from tagtalk.domain.request import Length
from tagtalk.domain.result import Fact, Message, Result, Value
from tagtalk.recipes.report.study import MOST_ROWS, Study, Summary, counted, narrowed, with_facts

_ACCRUED = {"counter": "increase", "rate": "integral"}


def total_of(study: Study, one: Summary) -> Fact | None:
    """An amount's sum, a counter's increase, or a rate's total over time."""
    nature = study.nature(one.series)
    if nature not in _ACCRUED:
        return one.fact("sum") if nature == "amount" else None
    if nature == "counter" and _is_one_of_too_many(study, one):
        return _last_minus_first(study, one)
    if one not in study.totals:
        study.totals[one] = next(iter(by_time(study, one, None).values()), None)
    return study.totals[one]


def by_time(study: Study, one: Summary, length: Length | None) -> dict[int, Fact]:
    """A counter's or a rate's totals, by the start of each bucket."""
    if _is_one_of_too_many(study, one):
        return {}
    statistic, noted = _ACCRUED[study.nature(one.series)], Result()
    job = narrowed(one.job, one.series).amended(every=length, by=(), pooled=True)
    found = accruing.filled_in(job, figures.compute(job, [statistic]), [statistic], noted)
    if length is None:
        _note(study.report.warnings, one, noted.warnings)
        _note(study.report.method, one, noted.assumptions if job.period == study.job.period else [])

    def start(part: Figures) -> int:
        return part.slots[0].value if part.slots else 0

    return {start(x): x.fact(job, statistic) for x in found if x.value(statistic) is not None}


def _note(told: list[Message], one: Summary, notes: list[Message]) -> None:
    """Once, though a meter is counted on its own, with its fleet, and in each half."""

    def about(note: Message) -> tuple[Value, ...]:
        return note.key, *map(note.values.get, ("subject", "time", "step"))

    known = [about(note) for note in told]
    told += [with_facts(one.job, one.series, note) for note in notes if about(note) not in known]


def _is_one_of_too_many(study: Study, one: Summary) -> bool:
    """Each of them would be read from end to end."""
    is_named = one.series.tag_name in study.wanted.counters
    members = study.fleet_sizes[replace(one.series, labels=())]
    return members > MOST_ROWS or (is_named and len(study.wanted.counters) > MOST_ROWS)


def _last_minus_first(study: Study, one: Summary) -> Fact | None:
    """Of one meter, unless it was reset."""
    is_rising = (one["first"], one["last"]) == (one["min"], one["max"])
    if not (is_rising and one.series in study.summaries):
        return None
    study.explain("many_counters", most=counted(MOST_ROWS))
    return one.fact("change", one["last"] - one["first"])
