"""Counts what an import left out or changed, in order to say so."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tagtalk.ingest.problems import counted, listed, quoted

_MOST_WORDS = 50
_MOST_TAGS_NAMED = 12


@dataclass
class _Rows:
    count: int
    first_line: int
    example: str


@dataclass
class Tally:
    row_word: str
    _rows: dict[str, _Rows] = field(default_factory=dict)
    _words: dict[str, Counter[str]] = field(default_factory=dict)

    def rows(self, sentence: str, lines: Sequence[int], example: str = "") -> None:
        """Count rows under a sentence in which {rows} stands for their number."""
        if len(lines):
            self._rows.setdefault(sentence, _Rows(0, lines[0], example)).count += len(lines)

    def missing(self, tag: str, word: str, count: int) -> None:
        """Count values that are missing because of what stood in their place."""
        words = self._words.setdefault(tag, Counter())
        shown = quoted(word) if word else "empty"
        words[shown if shown in words or len(words) < _MOST_WORDS else "other text"] += count

    def notes(self) -> list[str]:
        notes = []
        for sentence, rows in self._rows.items():
            where = f"{'first at ' if rows.count > 1 else ''}{self.row_word} {rows.first_line:,}"
            example = f": {quoted(rows.example)}" if rows.example else ""
            notes.append(f"{sentence.format(rows=counted(rows.count, 'row'))} ({where}{example}).")
        tags = sorted(self._words.items(), key=lambda item: -item[1].total())
        for tag, words in tags[:_MOST_TAGS_NAMED]:
            notes.append(f"{quoted(tag)} has {_summary(words)}.")
        if rest := tags[_MOST_TAGS_NAMED:]:
            together: Counter[str] = Counter()
            for _, words in rest:
                together.update(words)
            notes.append(f"In {counted(len(rest), 'other tag')}: {_summary(together)}.")
        return notes


def _summary(words: Counter[str]) -> str:
    each = [f"{word} ({count:,})" for word, count in words.most_common()]
    return f"{counted(words.total(), 'missing value')}: {listed(each)}"
