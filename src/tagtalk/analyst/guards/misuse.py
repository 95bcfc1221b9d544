"""A figure may have the right value, name and date, and still be taken for something it is not."""

import re
from itertools import pairwise
from math import isclose

from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.binding import About
from tagtalk.analyst.guards.comparisons import changes_over_time
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import has_the_value
from tagtalk.analyst.guards.prose.dates import dates_in
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral
from tagtalk.analyst.guards.prose.sentences import Clause, Sentence
from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.analyst.turn import Asked
from tagtalk.domain.result import Fact

_OPPOSITE = {">": "under", "<": "over"}
_RETURNS = re.compile(r"\b(?:back|again|return(?:ed|ing|s)|rest|otherwise)\b|다시|복귀|돌아|나머지")


class Misuse:
    def __init__(self, figures: list[Figure], asked: Asked, answer: str) -> None:
        self._figures, self._asked = figures, asked
        self._speaks_of_forecasts = bool(patterns("roles")["forecast"].search(answer))

    def of(self, figure: Figure, numeral: Numeral, said: About, sentence: Sentence) -> str | None:
        """What a reader would get wrong about it, if anything."""
        fact, part = figure.fact, sentence.part_around(numeral.start)
        is_change = "change" in figure.kinds and fact.statistic != "computed"
        is_directed = part.has("up", "down", "than")
        is_marked = numeral.marks & {"amount", "signed"} or part.has("change")
        named = {tag for name in part.of(Name) for tag in name.names}
        is_of_several = "computed" in fact.statistic and len(figure.tags) > 1
        is_spelt_out = is_of_several and figure.tags <= named  # "A minus B averaged 4"
        if is_change and not (is_directed or is_marked or is_spelt_out):
            return "statistic"
        if is_change and "signed" in numeral.marks and self._is_signed_wrongly(figure, numeral):
            return "sign"
        if fact.statistic == "percent change" and self._is_backward(figure, numeral, is_directed):
            return "base of the percentage"
        if "forecast" in figure.kinds and not self._speaks_of_forecasts:
            return "statistic, a forecast,"
        if "forecast" in figure.kinds and _is_taken_for_the_forecast(figure, numeral, sentence):
            return "statistic"
        if "amount" in numeral.marks and not figure.kinds & {"change", "p2p", "std", "count"}:
            is_aside = fact.statistic.endswith(("share", "duration", "event", "error"))
            return None if is_aside and numeral.unit else "statistic"
        if fact.statistic == "change" and part.has("up", "down") and not part.has("not"):
            return None if part.has("up" if fact.value > 0 else "down") else "direction"
        is_a_bound = numeral.marks & {"over", "under"} and part.has("not") and not said.words
        if is_a_bound and figure.kinds & {"mean", "pct"}:  # "it never fell below" a minimum
            return "statistic"
        if "bound" in figure.kinds and self._is_of_another_band(figure, sentence):
            return "time"
        if "pct" in figure.kinds and _is_another_percentile(figure, numeral, sentence):
            return "percentile"
        if _has_the_opposite_test(figure, part, sentence):
            return "condition"
        if self._is_out_of_turn(figure, numeral, sentence):
            return "order in time"
        if figure.finding.job.request.op == "runs" and self._mixes_up(figure, numeral, said, part):
            return "statistic"
        return "period or label" if self._is_adrift(figure, said, part) else None

    def _is_backward(self, figure: Figure, numeral: Numeral, is_directed: bool) -> bool:
        """With a sign, or no word for its direction, a change is from the earlier period."""
        if is_directed and "signed" not in numeral.marks:
            return False
        forward = self._forward(figure)
        return bool(forward) and not any(isclose(abs(one), figure.fact.value) for one in forward)

    def _is_signed_wrongly(self, figure: Figure, numeral: Numeral) -> bool:
        same = [one for one in self._forward(figure) if isclose(abs(one), figure.fact.value)]
        return bool(same) and all(one * numeral.value < 0 for one in same)

    def _forward(self, figure: Figure) -> list[float]:
        """The changes of its kind in its result, each from the earlier period to the later."""
        return [
            one.fact.value
            for one in changes_over_time(self._figures)
            if (one.finding, one.fact.statistic) == (figure.finding, figure.fact.statistic)
        ]

    def _is_out_of_turn(self, figure: Figure, numeral: Numeral, sentence: Sentence) -> bool:
        """An arrow, like "rose from 3 to 5", leads from the earlier figure to the later."""
        series = self._series_of(figure)
        for a, b in pairwise(sentence.whole.of(Numeral)):
            joint = sentence.text[a.unit_end : b.start].strip()
            is_moving = joint in ("to", "에서") and sentence.whole.has("up", "down")
            if a is numeral and (joint in ("→", "->") or is_moving):
                places = [
                    [n for n, x in enumerate(series) if has_the_value(one, x)] for one in (a, b)
                ]
                return all(places) and places[0][0] > places[1][-1]
        return False

    def _is_of_another_band(self, bound: Figure, sentence: Sentence) -> bool:
        times = {
            one.setting.moments
            for one in self._figures
            if one.finding is bound.finding and "bound" not in one.kinds and one.setting.moments
            if any(has_the_value(numeral, one.fact) for numeral in sentence.whole.of(Numeral))
        }
        return bool(times) and bound.setting.moments not in times

    def _mixes_up(self, figure: Figure, numeral: Numeral, said: About, part: Clause) -> bool:
        """Stretches of time have many small numbers: of events, of samples, of one and of all."""
        fact = figure.fact
        if fact.statistic == "length":  # the sampling interval
            return not part.has("sampled") and numeral.unit in SECONDS_IN
        if "samples" in figure.kinds and numeral.unit in (None, "items") and not said.is_of_samples:
            return True
        if fact.statistic.endswith(" duration") and part.has("unbroken"):
            return any(len(table.rows) > 1 for table in figure.finding.result.tables)
        is_of_one = figure.is_cell or "event" in fact.statistic.split()
        siblings = {
            one.fact.value
            for one in self._figures
            if (one.finding, one.fact.statistic) == (figure.finding, fact.statistic)
        }
        if not (is_of_one and (fact.unit in SECONDS_IN or "samples" in figure.kinds)):
            return False
        is_dated = any(
            "day" in date.fields and timing.fit(date, figure)
            for date in (*said.dates, *said.own_dates)
        )
        lengths = [other for other in part.of(Numeral) if not other.marks & {"over", "under"}]
        is_listed = sum(other.unit in (numeral.unit, None) for other in lengths) > 1
        is_placed = is_dated or is_listed or part.has("end:", "reading", "rank", "not")
        is_a_total = said.words[-1:] == ["stat:sum"] and not said.is_inherited
        return len(siblings) > 1 and (is_a_total or not is_placed)

    def _is_adrift(self, figure: Figure, said: About, part: Clause) -> bool:
        """One day's average, given with no day, would be taken for the average of them all."""
        is_summary = figure.kinds & {"mean", "sum", "median", "std", "rms", "samples"}
        if not (figure.is_one_of_many and is_summary) or figure.fact.statistic == "usual":
            return False
        is_ranked = any(not word.startswith("stat:") for word in said.words)
        is_named = "table" in said.names or any(n & figure.labels for n in said.names.values())
        is_named &= len(self._series_of(figure)) < 2  # or else its label does not say which
        dates = [*said.dates, *said.nearby_dates, *dates_in(self._asked.plan.slots.text)]
        is_dated = any(timing.fit(date, figure) == "exact" for date in dates)
        is_conditional = any(period.when for period in figure.finding.job.periods)
        is_placed = is_ranked or is_named or is_dated or is_conditional
        return not (is_placed or part.has("when", "up", "down") or self._is_in_turn(figure, part))

    def _is_in_turn(self, figure: Figure, part: Clause) -> bool:
        """In "118.6 vs 118.9", the figures of all the periods stand in the order of time."""
        series, numerals = self._series_of(figure), iter(part.of(Numeral))
        return len(series) > 1 and all(
            any(has_the_value(numeral, fact) for numeral in numerals) for fact in series
        )

    def _series_of(self, figure: Figure) -> list[Fact]:
        """The same statistic of the same thing, in each period of its result."""
        like = (figure.tags, figure.labels, figure.fact.statistic, figure.finding)
        series = {
            one.fact.period.start: one.fact
            for one in self._figures
            if one.fact.period and (one.tags, one.labels, one.fact.statistic, one.finding) == like
        }
        return [series[start] for start in sorted(series)]


def _is_taken_for_the_forecast(figure: Figure, numeral: Numeral, sentence: Sentence) -> bool:
    """The ends of its band and its errors have its unit, so they must be called what they are."""
    own = sentence.clause_of(numeral)
    holders = [own, *filter(None, [own.header])]
    if "error" in figure.kinds:
        is_naive = "naive" in figure.fact.statistic
        everything = (sentence.whole, *holders)
        roles = ("error", "naive") if is_naive else ("error",)
        return not all(any(clause.has(role) for clause in everything) for role in roles)
    is_paired = len(own.of(Numeral)) > 1 or sentence.whole.has("reading", "band")
    is_named = any(clause.has("band", "limit", "hedge", "down") for clause in holders)  # "lower"
    return "bound" in figure.kinds and not (is_paired or is_named)


def _is_another_percentile(figure: Figure, numeral: Numeral, sentence: Sentence) -> bool:
    own = sentence.clause_of(numeral)
    earlier = reversed(sentence.clauses[: sentence.clauses.index(own)])
    holder = next((c for c in (own, own.header, *earlier) if c and c.has("stat:")), own)
    named = {n.value for n in holder.of(Numeral) if "setting" in n.marks and holder.has("stat:pct")}
    which = re.fullmatch(r"p([\d.]+)", figure.fact.statistic.replace("median", "p50"))
    return bool(named and which and float(which[1]) not in named)


def _has_the_opposite_test(figure: Figure, part: Clause, sentence: Sentence) -> bool:
    """The time above a limit is not the time below it."""
    if part.has("not") or _RETURNS.search(sentence.text):
        return False
    for test in figure.finding.job.request.conditions if _is_a_tally(figure) else ():
        sides = {m for n in part.of(Numeral) if n.value == test.value for m in n.marks}
        if sides & {"over", "under"} == {_OPPOSITE.get(test.op[0])}:
            return True
    return False


def _is_a_tally(figure: Figure) -> bool:
    return "count" in figure.kinds or figure.fact.statistic.startswith(("cond ", "share"))
