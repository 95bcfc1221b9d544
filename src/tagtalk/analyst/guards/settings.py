"""Numbers that are no figures of the data: the question's own, limits, lengths of periods."""

import re
from collections.abc import Iterator
from typing import Any

from tagtalk.analyst.guards.binding import About
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import COUNTED, has_the_value
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral, numerals_in
from tagtalk.analyst.guards.prose.sentences import Clause, plain
from tagtalk.analyst.tool_text import MOST_ROWS
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.result import Fact, Message
from tagtalk.domain.times import SECOND
from tagtalk.wording.voice import templates


class Settings:
    """Each passes only in a role that fits it, so none can be passed off as a result."""

    def __init__(self, turn: Turn, findings: list[Finding], figures: list[Figure]) -> None:
        question = numerals_in(plain(turn.question.plan.slots.text)[0])
        self._quoted = {abs(numeral.value) for numeral in question}
        self._chosen = {n for f in findings for n in _numbers(f.job.request.model_dump())}
        for finding in findings:
            self._chosen |= {n.value for n in numerals_in(finding.sql.query if finding.sql else "")}
        requests = [finding.job.request for finding in findings]
        self._percentiles = {p for request in requests for p in request.percentiles}
        self._percentiles |= {50 for request in requests if "median" in request.stats}
        self._worded = {n for finding in findings for n in _in_templates(finding)}
        self._has_events = any(finding.job.request.op == "runs" for finding in turn.findings)
        self._is_correlated = any("correlation" in figure.kinds for figure in figures)
        tables = turn.catalog.tables
        self._counts = {len(tables), sum(len(table.tags) for table in tables)}
        self._counts |= {len(table.tags) for table in tables}
        self._counts |= {label.distinct for table in tables for label in table.labels}
        self._counts |= {len(f.job.request.tags) for f in findings}
        self._periods = {len(f.job.request.periods) for f in findings} - {0, 1}
        self._counts |= self._periods
        self._counts.discard(0)
        lengths = {(t.last or 0) - (t.first or 0) + (t.step or 0) for t in tables}
        whole = [f.fact.period for f in figures if f.fact.rows and f.fact.time is None]
        whole += [f.fact.period for f in figures if f.finding.job.request.op == "stat"]
        lengths |= {period.end - period.start for period in whole if period}
        self._lengths = [Fact(length / SECOND, "length", "second") for length in lengths]
        self._steps = [Fact(t.step / SECOND, "length", "second") for t in tables if t.step]

    def allow(self, numeral: Numeral, about: About, clause: Clause, shown: set[int]) -> bool:
        value, marks, unit = abs(numeral.value), numeral.marks, numeral.unit
        is_known = value in self._quoted or value in self._chosen
        if "shown" in marks and value in shown:
            return True
        if (marks & {"over", "under"} or clause.has("limit")) and is_known:
            return True
        if self._is_correlated and value in (0, 1) and numeral.step == 1 and not unit:
            is_a_level = clause.has("stat:", "end:", "up", "down") or clause.of(Name)
            return not is_a_level or clause.has("scale")
        if "setting" in marks and (is_known or value in self._worded):
            return True
        if unit == "%" and marks & {"part", "place"}:  # "95% of the readings", "the top 5%"
            is_above = any("over" in other.marks for other in clause.of(Numeral))
            return (100 - value if is_above or "place" in marks else value) in self._percentiles
        if value in self._percentiles and "setting" in marks and clause.has("stat:pct"):
            return True
        if (value, unit) == (1, "events") and any("day" in d.fields for d in clause.of(Date)):
            return self._has_events  # "most of it came from one event on May 5"
        is_a_place = "place" in marks or (clause.header and clause.header.has("rank"))
        if is_a_place and value in range(1, MOST_ROWS + 1):
            return True
        if "denied" in marks or clause.has("not"):
            return value in self._quoted or (
                unit in SECONDS_IN and self._is_a_length(numeral, clause)
            )
        if unit in SECONDS_IN:
            is_counted = value in self._periods and not clause.has("lasting", "stat:count")
            return is_counted or self._is_a_length(numeral, clause)
        if (
            unit == "items"
            and value in self._counts
            and not (self._has_events or clause.has("event"))
        ):
            return True
        # "Between 3 and 5" may restate a condition; "the average was 3" may not.
        words = [] if about.is_inherited else about.words
        is_condition = is_known and (words == ["reading"] or _is_equality(numeral, clause))
        is_plain = (
            not (about.words or clause.has("event"))
            and unit not in COUNTED
            and "tag" not in about.names
        )
        return is_condition or (is_plain and value in self._quoted | self._worded)

    def _is_a_length(self, numeral: Numeral, clause: Clause) -> bool:
        """Of the period or of the sampling interval, unless it is what something lasted."""
        if clause.has("sampled") and any(has_the_value(numeral, step) for step in self._steps):
            return True
        is_known = numeral.value in self._quoted or numeral.value in self._chosen
        if clause.has("lasting") or (not is_known and "lasted" in numeral.marks):
            return False
        return is_known or any(has_the_value(numeral, length) for length in self._lengths)


def _is_equality(numeral: Numeral, clause: Clause) -> bool:
    return "equal" in numeral.marks and not clause.has("stat:", "end:")


def _numbers(value: Any) -> Iterator[float]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("weekdays", "months")]
    if isinstance(value, list | tuple):
        yield from (number for item in value for number in _numbers(item))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield abs(value)


def _in_templates(finding: Finding) -> Iterator[float]:
    """Those that are part of a sentence's wording, such as the 95 of a forecast's band."""
    result, english = finding.result, templates("en")
    pending: list[Any] = [*result.lines, *result.warnings, *result.assumptions]
    while pending:
        item = pending.pop()
        if isinstance(item, Message):
            yield from map(float, re.findall(r"\d+", english.get(item.key, "")))
            pending += item.values.values()
        elif isinstance(item, list | tuple):
            pending += item
