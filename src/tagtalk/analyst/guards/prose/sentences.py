"""Cuts Markdown into sentences, and each sentence into clauses of names, words and numbers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from tagtalk.analyst.guards.prose.dates import Date, dates_in
from tagtalk.analyst.guards.prose.names import Name, names_in, week_parts_in
from tagtalk.analyst.guards.prose.numerals import Numeral, numerals_in
from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.reading.context import Context

_MARKER = re.compile(r"\s*(?:>\s*)?(?:#{1,6} +(?:\d{1,2}[.)] )?|[-*+•] +|\**\(?\d{1,2}[.)]\** +)?")
_SENTENCE = re.compile(
    r"(?:(?i:\b(?:vs|approx|e\.g|i\.e|no|[ap]\.m))\.(?= [a-z\d])|\b[A-Z][a-z]{2}\.(?= \d)|.)+?"
    r"(?:[.!?。]+[*)”\"]*(?=\s|$)|$)"
)
_DASHES = str.maketrans("’‘“”−–‑〜", "''\"\"---~")
# After one of these, a sentence speaks of something else.
_HARD_BREAK = re.compile(
    r"(?i);|\b(?:while|whereas|but|although|though)\b"
    r"|반면|지만|으나|(?<=는 )동안|(?<=[으이하되])므로|(?<=[는인은]데) "
)
_BREAK = re.compile(
    r"(?i)[,()|—]| - |\b(?:and|with|then|after|before|which|so|than|versus|vs|against|compared)\b"
    r"|(?<=[고며])(?<![최재참사경창]고) |보다|대비|에 ?비해|[와과] ?비교(?:하면|해)|"
    + _HARD_BREAK.pattern.removeprefix("(?i)")
)


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    role: str


Item = Name | Word | Date | Numeral
T = TypeVar("T", Name, Word, Date, Numeral)


@dataclass(eq=False)
class Clause:
    start: int
    end: int
    items: list[Item] = field(default_factory=list)
    is_bracketed: bool = False
    header: "Clause | None" = None  # of a table cell's column

    def of(self, kind: type[T]) -> list[T]:
        return [item for item in self.items if isinstance(item, kind)]

    def has(self, *roles: str) -> bool:
        return any(word.role.startswith(roles) for word in self.of(Word))


@dataclass(eq=False)
class Sentence:
    text: str  # with no Markdown, and in one spelling; items are placed in this
    places: list[int]  # where each of its characters stands in the answer
    whole: Clause
    clauses: list[Clause]
    previous: "Sentence | None" = None  # for an item of a list, the line that leads into the list
    following: "Sentence | None" = None
    is_listed: bool = False

    @property
    def is_question(self) -> bool:
        return self.text.rstrip().endswith("?")

    def earlier(self) -> "Iterator[Sentence]":
        sentence = self.previous
        while sentence:
            yield sentence
            sentence = sentence.previous

    def clause_of(self, item: Item) -> Clause:
        return next(clause for clause in self.clauses if item in clause.items)

    def part_around(self, position: int) -> Clause:
        """The stretch between two words such as "while" and "but"."""
        edges = [0, *(found.start() for found in _HARD_BREAK.finditer(self.text)), len(self.text)]
        start = max(edge for edge in edges[:-1] if edge <= position)
        end = min(edge for edge in edges if edge > position)
        return Clause(start, end, [item for item in self.whole.items if start <= item.start < end])


def spans_of_sentences(answer: str) -> Iterator[tuple[int, int, str]]:
    """Where each sentence starts and ends, and the list marker or heading of its line."""
    for line in re.finditer(r"[^\n]+", answer):
        marker = found[0] if (found := _MARKER.match(line[0])) else ""
        if line[0].lstrip().startswith("|"):
            yield line.start(), line.end(), "|"
            continue
        for sentence in _SENTENCE.finditer(answer, line.start() + len(marker), line.end()):
            if text := sentence[0].lstrip():
                yield sentence.end() - len(text), sentence.end(), marker
                marker = ""


def plain(answer: str, start: int = 0, end: int | None = None) -> tuple[str, list[int]]:
    """Without emphasis, escapes or invisible characters, and where each character came from."""
    parts, places = [], []
    for place, character in enumerate(answer[start:end], start):
        if "①" <= character <= "⑳":  # an item's number
            character = ";"
        if character not in "*`\\" and unicodedata.category(character) != "Cf":
            parts.append(unicodedata.normalize("NFKC", character.replace("º", "°")))
            places += [place] * len(parts[-1])
    return "".join(parts).translate(_DASHES), places


def sentences_of(answer: str, context: Context, by_week: bool = False) -> list[Sentence]:
    """With `by_week`, weekends and weekdays are read as the two values of a label."""
    found: list[Sentence] = []
    leads: list[tuple[float, Sentence]] = []  # the lines that lead into lists, by their indent
    header: Sentence | None = None
    has_figures = False
    for start, end, marker in spans_of_sentences(answer):
        sentence = _read(*plain(answer, start, end), context, marker == "|", by_week)
        sentence.is_listed = bool(marker.strip("#> "))
        indent = len(marker) - len(marker.lstrip()) if sentence.is_listed else -1
        starts_line = marker or not found or "\n" in answer[found[-1].places[-1] : start]
        if starts_line and sentence.is_listed:
            leads = [lead for lead in leads if lead[0] < indent]
        sentence.previous = leads[-1][1] if leads else None
        if marker == "|" and header:
            for cell, title in zip(sentence.clauses, header.clauses, strict=False):
                cell.header = title
        header = (header or sentence) if marker == "|" else None
        if sentence.places:
            depth = indent if starts_line or not leads else leads[-1][0]
            # "- Tag: flow" leads into the items after it, if no figure has come before it.
            has_figures = sentence.is_listed and (has_figures or bool(sentence.whole.of(Numeral)))
            if sentence.is_listed and not has_figures and re.search(r": \S", sentence.text):
                depth -= 0.5
            elif re.search(r"\d", marker) and not sentence.whole.of(Numeral):
                depth -= 0.5  # "1. Flow" heads the items under it
            leads.append((depth, sentence))
            if found:
                found[-1].following = sentence
            found.append(sentence)
    return found


def _read(text: str, places: list[int], context: Context, is_row: bool, by_week: bool) -> Sentence:
    items: list[Item] = []
    rest = text

    def take(found: list[Item]) -> None:
        nonlocal rest
        items.extend(found)
        for item in found:
            rest = rest[: item.start] + "#" * (item.end - item.start) + rest[item.end :]

    names = names_in(text, context)
    take([name for name in names if name.is_whole])
    take([*week_parts_in(rest)] if by_week else [])
    take(list(dates_in(rest)))
    take([name for name in names if not name.is_whole and "#" not in rest[name.start : name.end]])
    stated = frozenset(
        plain(t.unit)[0] for x in context.index.catalog.tables for t in x.tags if t.unit
    )
    numerals = numerals_in(rest, stated)
    items += numerals
    for numeral in numerals:
        rest = (
            rest[: numeral.start]
            + "0" * (numeral.unit_end - numeral.start)
            + rest[numeral.unit_end :]
        )
    edges = [found.start() for found in (re.compile(r"\|") if is_row else _BREAK).finditer(rest)]
    dates = [item for item in items if isinstance(item, Date)]
    ranges = [(a.end, b.start) for a, b in pairwise(dates) if (a.edge, b.edge) == ("start", "end")]
    edges = [e for e in edges if not any(a <= e < b <= a + len(" and ") for a, b in ranges)]
    for role, words in patterns("roles").items():
        take([Word(*found.span(), role) for found in words.finditer(rest)])
    items.sort(key=lambda item: item.start)
    clauses = [
        Clause(start, end, [x for x in items if start <= x.start < end], text[start:][:1] == "(")
        for start, end in zip([0, *edges], [*edges, len(text)], strict=True)
    ]
    return Sentence(text, places, Clause(0, len(text), items), clauses)
