"""A figure may have the right value, name and date, and still be taken for something it is not."""

from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.binding import About
from tagtalk.analyst.guards.comparisons import changes_over_time
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import has_the_value
from tagtalk.analyst.guards.prose.dates import dates_in
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral
from tagtalk.analyst.guards.prose.sentences import Clause
from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.analyst.turn import Asked


class Misuse:
    def __init__(self, figures: list[Figure], asked: Asked, answer: str) -> None:
        self._figures, self._asked = figures, asked
        self._speaks_of_forecasts = bool(patterns("roles")["forecast"].search(answer))

    def of(self, figure: Figure, numeral: Numeral, said: About, part: Clause) -> str | None:
        """What a reader would get wrong about it, if anything."""
        fact = figure.fact
        is_change = "change" in figure.kinds and fact.statistic != "computed"
        is_directed = part.has("up", "down", "than")
        is_marked = numeral.marks & {"amount", "signed"} or part.has("change")
        if is_change and not (is_directed or is_marked):
            return "statistic"
        if fact.statistic == "percent change" and self._is_backward(figure, numeral, is_directed):
            return "base of the percentage"
        if "amount" in numeral.marks and not figure.kinds & {"change", "p2p", "std", "count"}:
            is_aside = fact.statistic.endswith(("share", "duration", "event", "error"))
            return None if is_aside and numeral.unit else "statistic"
        if fact.statistic == "change" and part.has("up", "down") and not part.has("not"):
            return None if part.has("up" if fact.value > 0 else "down") else "direction"
        is_a_bound = numeral.marks & {"over", "under"} and part.has("not") and not said.words
        if is_a_bound and figure.kinds & {"mean", "median"}:  # "it never fell below" a minimum
            return "statistic"
        if "forecast" in figure.kinds and not self._speaks_of_forecasts:
            return "statistic, a forecast,"
        if figure.finding.job.request.op == "runs" and self._mixes_up(figure, numeral, said, part):
            return "statistic"
        return "period or label" if self._is_adrift(figure, said, part) else None

    def _is_backward(self, figure: Figure, numeral: Numeral, is_directed: bool) -> bool:
        """With a sign, or no word for its direction, a change is from the earlier period."""
        if is_directed and "signed" not in numeral.marks:
            return False
        forward = [
            abs(one.fact.value)
            for one in changes_over_time(self._figures)
            if (one.finding, one.fact.statistic) == (figure.finding, figure.fact.statistic)
        ]
        size = abs(figure.fact.value)
        return bool(forward) and all(abs(one - size) > 1e-6 * size for one in forward)

    def _mixes_up(self, figure: Figure, numeral: Numeral, said: About, part: Clause) -> bool:
        """Stretches of time have many small numbers: of events, of samples, of one and of all."""
        fact = figure.fact
        if fact.statistic == "length":  # the sampling interval
            return not part.has("sampled") and numeral.unit in SECONDS_IN
        if "samples" in figure.kinds and numeral.unit in (None, "items") and not said.is_of_samples:
            return True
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
        dates = [*said.dates, *said.nearby_dates, *dates_in(self._asked.plan.slots.text)]
        is_dated = any(timing.fit(date, figure) == "exact" for date in dates)
        is_conditional = any(period.when for period in figure.finding.job.periods)
        is_placed = is_ranked or is_named or is_dated or is_conditional
        return not (is_placed or part.has("when", "up", "down") or self._is_in_turn(figure, part))

    def _is_in_turn(self, figure: Figure, part: Clause) -> bool:
        """In "118.6 vs 118.9", the figures of all the periods stand in the order of time."""
        like = (figure.tags, figure.labels, figure.fact.statistic, figure.finding)
        series = {
            one.fact.period.start: one.fact
            for one in self._figures
            if one.fact.period and (one.tags, one.labels, one.fact.statistic, one.finding) == like
        }
        numerals = iter(part.of(Numeral))
        return len(series) > 1 and all(
            any(has_the_value(numeral, series[start]) for numeral in numerals)
            for start in sorted(series)
        )
