"""Collects the questions about one table, or about several that are loaded together."""

import re
from dataclasses import dataclass

from benchmarks.questions.expect import Expect
from benchmarks.questions.table import Table

HANGUL = re.compile("[가-힣]")


@dataclass(frozen=True)
class Question:
    category: str
    lang: str
    tables: tuple[Table, ...]
    turns: tuple[str, ...]
    expect: Expect

    def to_case(self, case_id: str) -> dict:
        return {
            "id": case_id,
            "lang": self.lang,
            "category": self.category,
            "data": [table.file for table in self.tables],
            "tz": self.tables[0].zone,
            "turns": list(self.turns),
            "expect": self.expect.to_json(),
        }


class Sheet:
    def __init__(self, *tables: Table) -> None:
        self.tables = tables
        self.questions: list[Question] = []

    def __call__(self, category: str, *parts: str | Expect, lang: str | None = None) -> None:
        """Add a conversation: its turns, then what the last answer must hold.

        Unless `lang` says otherwise, it is Korean if it has any Hangul, and English if not.
        """
        turns = tuple(part for part in parts if isinstance(part, str))
        expect = sum(parts[len(turns) :], Expect())
        lang = lang or ("ko" if HANGUL.search("".join(turns)) else "en")
        self.questions.append(Question(category, lang, self.tables, turns, expect))
