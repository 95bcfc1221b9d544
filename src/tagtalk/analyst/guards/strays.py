"""A figure from another question or call would be taken for the answer, unless it is set apart."""

from tagtalk.analyst.fixers.time_range import is_same, periods_asked_for
from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.binding import About, is_figure
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import is_of_a_table
from tagtalk.analyst.guards.prose.numerals import Numeral
from tagtalk.analyst.guards.prose.sentences import Sentence
from tagtalk.analyst.turn import Finding, Turn


class Strays:
    def __init__(self, figures: list[Figure], turn: Turn) -> None:
        self._turn, asked = turn, periods_asked_for(turn.question)
        current = [f for f in turn.findings if not f.errand and f.job.request.op != "describe"]
        on_time = [
            finding
            for finding in current
            if any(is_same(finding.job, a, b) for a in finding.job.request.periods for b in asked)
        ]
        self._answering = on_time or current
        self._answers = {_what(one) for one in figures if one.finding in self._answering}

    def of(self, figure: Figure, said: About, sentence: Sentence) -> str | None:
        """What it differs in from what was asked, if the sentence does not say so."""
        finding, whole = figure.finding, sentence.whole
        request, is_new = finding.job.request, finding in self._turn.findings
        if finding in self._answering or not self._answering or (is_new and finding.errand):
            return None
        if is_of_a_table(figure):
            return None
        has_a_rival = _what(figure) in self._answers
        is_compared = whole.has("than", "up", "down") and sum(map(is_figure, whole.items)) > 1
        if is_compared or (is_new and not has_a_rival):
            return None
        if not any(_have_one_period(finding, other) for other in self._answering):
            is_dated = any(timing.fit(date, figure) for date in (*said.dates, *said.own_dates))
            is_dated |= any(timing.fit(date, figure) == "exact" for date in said.nearby_dates)
            is_overall = not request.periods and whole.has("stat:sum", "whole")
            return None if is_dated or is_overall or whole.has("when") else "period"
        others = [other.job.request for other in self._answering]
        is_named = any(figure.labels & names for names in said.names.values())
        is_overall = whole.has("when", "whole", "stat:sum")
        if all(request.labels != other.labels for other in others):
            return None if is_named or (is_overall and not request.labels) else "label"
        if has_a_rival and all(request.conditions != other.conditions for other in others):
            stated = {numeral.value for numeral in whole.of(Numeral)}
            is_told = any(test.value in stated for test in request.conditions)
            return None if is_told or is_overall else "condition"
        return None


def _what(figure: Figure) -> tuple[frozenset[str], str]:
    return figure.tags, figure.fact.statistic


def _have_one_period(a: Finding, b: Finding) -> bool:
    ours, theirs = a.job.request.periods, b.job.request.periods
    return len(ours) == len(theirs) and all(
        is_same(a.job, *pair) for pair in zip(ours, theirs, strict=True)
    )
