"""The state of one question while it is being answered. Tools and guards work on this."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from tagtalk.analysis.job import Job
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.query import Reader
from tagtalk.domain.request import Request
from tagtalk.domain.result import Result
from tagtalk.wording import Voice


@dataclass(frozen=True)
class Finding:
    """A request that was carried out, and what came of it."""

    job: Job
    result: Result
    queries: list[str]
    voice: Voice  # in the request's own zone


@dataclass
class Turn:
    catalog: Catalog
    reader: Reader
    zone: ZoneInfo
    language: str
    illustrate: bool = False
    findings: list[Finding] = field(default_factory=list)

    @property
    def voice(self) -> Voice:
        return Voice(self.language, self.zone)

    def job(self, request: Request) -> Job:
        return Job(request, self.catalog, self.reader, self.zone, self.illustrate)
