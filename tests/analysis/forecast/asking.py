"""Carries out requests on real imported tables, for the tests of the analysis methods."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import pandas as pd

from tagtalk.analysis import operations
from tagtalk.analysis.job import Job
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.request import Request
from tagtalk.domain.result import Result
from tagtalk.ingest.library import Library
from tagtalk.sources.parquet import ParquetSource
from tagtalk.wording import Voice


@dataclass
class Answer:
    result: Result
    voice: Voice

    @property
    def text(self):
        return self.voice.answer(self.result)

    @property
    def assumptions(self):
        return "\n".join(map(self.voice.plain, self.result.assumptions))

    def table(self, kind):
        """With times and words as the user reads them."""
        [table] = [table for table in self.result.tables if table.kind == kind]
        rows = [
            [
                cell if isinstance(cell, int | float | None) else self.voice.plain(cell)
                for cell in row
            ]
            for row in table.rows
        ]
        return pd.DataFrame(rows, columns=table.columns)

    def fact(self, statistic):
        return next(fact.value for fact in self.result.facts if fact.statistic == statistic)


class Plant:
    def __init__(self, folder, *data, zone="UTC"):
        self.library, self.zone = Library(folder), ZoneInfo(zone)
        for each in data:
            name = "plant" if isinstance(each, pd.DataFrame) else None
            self.library.add(each, ImportOptions(zone=zone, table=name))

    def ask(self, op, **request):
        source = ParquetSource(self.library.catalog)
        try:
            job = Job(Request(op=op, **request), source.catalog(), source.reader(), self.zone)
            result = operations.carry_out(job)
        finally:
            source.close()
        # Whatever is asked must be sayable in both languages, and short in both.
        for voice in (Voice("ko", self.zone), Voice("en", self.zone)):
            assert len(voice.answer(result)) < 1500
            voice.plain([*result.assumptions, *(chart.title for chart in result.charts)])
            voice.plain([row for table in result.tables for row in table.rows[:20]])
        return Answer(result, voice)
