"""Where an answer describes the data, the dates and tags that it gives a table are its own."""

import re
from collections.abc import Iterator

from tagtalk.analyst.guards.asserting import says
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.sentences import Clause, Sentence
from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.analyst.turn import Turn
from tagtalk.domain.catalog import Table
from tagtalk.domain.times import to_datetime

_OF_EACH = re.compile(
    r"(?i)\b(?:both|each|all) (?:\w+ )?tables?\b|^both\b|테이블 모두|둘 다|모든 테이블"
)
_OF_SOME = re.compile(
    r"(?i)overlap|common|gap|missing|example|e\.g|\btry\b|겹|공통|결측|누락|예를|예:"
)


_OF_ANOTHER = re.compile(r"(?i)other|second|while|whereas|다른|나머지|반면")


def table_claims(sentence: Sentence, turn: Turn) -> Iterator[str]:
    requests = [finding.job.request for finding in turn.findings if finding.is_analysis]
    is_describing = requests and all(r.op == "describe" and not r.periods for r in requests)
    is_aside = (
        sentence.is_question or says(sentence.text, "offer") or _OF_SOME.search(sentence.text)
    )
    if not is_describing or is_aside or sentence.whole.has("not"):
        return
    yield from _foreign_tags(sentence, turn)
    for date in sentence.whole.of(Date):
        edge = _edge(date, sentence)
        is_of_each = _OF_EACH.search(sentence.text)
        named = set() if is_of_each else _tables_of(date, sentence)
        verdicts = [
            any(date.holds(to_datetime(time, turn.zone)) for time in _ends(table, edge))
            for table in turn.catalog.tables
            if table.name in named or not named
        ]
        if edge and not (all if is_of_each else any)(verdicts):
            yield f"that data does not {edge} at {sentence.text[date.start : date.end]}."


def _ends(table: Table, edge: str | None) -> list[int]:
    """A tag may start later than its table does, or end sooner."""
    firsts = [table.first, *(tag.first for tag in table.tags)]
    lasts = [table.last, *(tag.last for tag in table.tags)]
    return [time for time in (firsts if edge == "start" else lasts) if time is not None]


def _foreign_tags(sentence: Sentence, turn: Turn) -> Iterator[str]:
    """Only where the sentence opens with one table, and speaks of no other."""
    names, tables = sentence.whole.of(Name), _tables_in(sentence.whole)
    if len(tables) != 1 or names[0] is not tables[0] or _OF_ANOTHER.search(sentence.text):
        return
    homes = [table for table in turn.catalog.tables if table.name in tables[0].names]
    own = {tag.name for table in homes for tag in table.tags}
    for name in names:
        if name.kind == "tag" and name.is_whole and own.isdisjoint(name.names):
            yield f"{sentence.text[name.start : name.end]} is in another table."


def _edge(date: Date, sentence: Sentence) -> str | None:
    own = sentence.clause_of(date)
    if own.header and len(dates := sentence.whole.of(Date)) == 2:
        return "start" if date is dates[0] else "end"
    opens, closes = (
        patterns("relations")[kind].search(sentence.text, own.start, own.end)
        for kind in ("opens", "closes")
    )
    if bool(opens) != bool(closes) and len(own.of(Date)) == 1:
        return "start" if opens else "end"
    return date.edge


def _tables_of(date: Date, sentence: Sentence) -> set[str]:
    """The table in its clause, or else the last one that was named before it."""
    tables = _tables_in(sentence.whole)
    earlier = [table for table in tables if table.start < date.start]
    lead = next(sentence.earlier(), None)
    found = _tables_in(sentence.clause_of(date)) or earlier[-1:] or tables
    if (
        not found
        and lead
        and (sentence.is_listed or re.match(r"Its?\b|Data\b|기간", sentence.text))
    ):
        found = _tables_in(lead.whole)
    return {name for table in found for name in table.names}


def _tables_in(clause: Clause) -> list[Name]:
    return [name for name in clause.of(Name) if name.kind == "table"]
