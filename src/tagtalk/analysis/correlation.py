"""The `corr` operation: Pearson correlation of two series, or of one with all the others."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

from tagtalk.analysis import pairing, phrases, special_charts
from tagtalk.analysis.entries import MOST_LISTED
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.request import Period
from tagtalk.domain.result import CannotAnswer, Cell, DataTable, Duration, Fact, Message, Result
from tagtalk.domain.times import Span, nominal

MOST_PAIRS = 300
FEWEST_SAMPLES = 3
_STRENGTHS = ((0.9, "very_strong"), (0.7, "strong"), (0.4, "moderate"), (0.2, "weak"), (0, "none"))


@dataclass(frozen=True)
class Link:
    a: Series
    b: Series
    period: Period
    fact: Fact


def run(job: Job) -> Result:
    job = job.amended(unit=None)  # no unit changes a correlation
    pairs = _pairs(job)
    result, lining = Result(), pairing.Lining(job)
    tried = (_link(job, lining, a, b, p, result) for a, b in pairs for p in job.periods)
    links = [link for link in tried if link]
    if not links:
        for series in pairs[0]:
            if not job.aggregate(job.selection(series), ()):
                raise job.no_data(series)
        a, b = pairs[0]
        raise CannotAnswer("no_data", Message("corr.undefined", a=job.name(a), b=job.name(b)))
    request = job.request
    is_weakest = request.bottom and not request.top
    if len(pairs) > 1:
        links.sort(key=lambda link: abs(link.fact.value), reverse=not is_weakest)
        result.assumptions.append(Message("corr.by_strength"))
    wanted = request.top or request.bottom or MOST_LISTED
    said = links[: min(wanted, MOST_LISTED)]
    if len(said) < len(links):
        end = Message("corr.weakest" if is_weakest else "corr.strongest")
        result.lines.append(Message("corr.heading", end=end, count=len(links)))
    result.lines += [_line(job, link, "corr.item" if said[1:] else "corr.one") for link in said]
    result.rows = said[0].fact.rows
    result.assumptions = list({repr(note): note for note in result.assumptions}.values())
    if len(links) > 1:
        rows: list[list[Cell]] = [
            [
                _cell(job, link.a),
                _cell(job, link.b),
                *_period_cell(job, link),
                link.fact.value,
                link.fact.rows,
            ]
            for link in links
        ]
        columns = ["tag", "against", *["period"] * (len(job.periods) > 1), "correlation", "samples"]
        result.tables.append(DataTable("correlation", columns, rows))
    if request.view == "heatmap":
        for period in dict.fromkeys(link.period for link in links):
            result.charts.append(_matrix(job, [link for link in links if link.period == period]))
    elif request.view or job.illustrate:
        best = said[0]
        within = job.amended(periods=(best.period,))
        result.charts.append(special_charts.scatter_of(within, best.a, best.b, result))
    return result


def _pairs(job: Job) -> list[tuple[Series, Series]]:
    every = pairing.candidates(job)
    if len(every) == 1:
        others = pairing.candidates(job.amended(tags=()))
        beside = [series for series in others if series.table == every[0].table]
        others = beside if len(beside) > 1 else pairing.candidates(job.amended(tags=(), tables=()))
        pairs = [
            (every[0], other)
            for other in others
            if other != every[0] and other.labels in ((), every[0].labels)
        ]
    elif len({series.tag_name for series in every}) == 2 < len(every):
        # Two tags at several stations or in several tables: a pair at each.
        owners = [
            (a, b) for a, b in combinations(every, 2) if (a.table, a.labels) == (b.table, b.labels)
        ]
        pairs = owners or list(combinations(every, 2))
    elif math.comb(len(every), 2) <= MOST_PAIRS:
        pairs = list(combinations(every, 2))
    else:
        raise CannotAnswer("clarify", Message("corr.too_many", most=MOST_PAIRS))
    if not pairs:
        raise CannotAnswer("clarify", Message("corr.needs_two"))
    if len(pairs) > MOST_PAIRS:
        raise CannotAnswer("clarify", Message("corr.too_many", most=MOST_PAIRS))
    return pairs


def _link(
    job: Job, lining: pairing.Lining, a: Series, b: Series, period: Period, result: Result
) -> Link | None:
    span: Span = job.span(a, period)
    if selection := pairing.same_rows(job, [a, b], period):
        own = replace(selection, tags=selection.tags[:1])
        rows = job.reader.aggregate(own, ("corr", "pairs"), against=b.tag).to_pylist()
        value, count = (rows[0]["corr"], rows[0]["pairs"]) if rows else (None, 0)
        query = job.reader.queries[-1]
    else:
        import numpy as np

        (x, y), length, query = lining.up([a, b], period)
        count = len(x)
        # The means of a constant differ in their last digits, and that is not a variation.
        varies = count and all(np.ptp(means) > 1e-12 * abs(means[0]) for means in (x, y))
        value = float(np.corrcoef(x, y)[0, 1]) if varies else None
        if length:
            result.assumptions.append(Message("corr.lined_up", length=Duration(nominal(length))))
    if count < FEWEST_SAMPLES or value is None or not math.isfinite(value):
        return None
    fact = job.fact(
        a, f"correlation with {b.tag_name}", value, unit=None, rows=count, period=span, query=query
    )
    return Link(a, b, period, fact)


def _line(job: Job, link: Link, key: str) -> Message:
    value = link.fact.value
    strength = next(name for least, name in _STRENGTHS if abs(value) >= least)
    direction = Message("corr.positive" if value > 0 else "corr.negative")
    return Message(
        key,
        a=job.name(link.a),
        b=job.name(link.b),
        scope=job.scope(link.a, link.period),
        value=link.fact,
        strength=Message(f"corr.{strength}", direction=direction),
        count=link.fact.rows,
    )


def _cell(job: Job, series: Series) -> Message:
    return Message("verbatim", text=job.name(series))


def _period_cell(job: Job, link: Link) -> list[Cell]:
    name = job.period_name(link.a, link.period) or Message("scope.all")
    return [Message("verbatim", text=name)] if len(job.periods) > 1 else []


def _matrix(job: Job, links: list[Link]) -> Chart:
    every = list(dict.fromkeys(series for link in links for series in (link.a, link.b)))
    known = {frozenset((link.a, link.b)): link.fact.value for link in links}
    grid = [[1.0 if a == b else known.get(frozenset((a, b))) for b in every] for a in every]
    names = [job.name(series) for series in every]
    subject = phrases.statistic("correlation")
    title = Message("chart.title", subject=subject, scope=job.scope(every[0], links[0].period))
    return Chart(title, [Trace(subject, "heatmap", names, names, z=grid)], "category")
