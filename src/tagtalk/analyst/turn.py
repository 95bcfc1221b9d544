"""The state of one question while it is being answered. Tools and guards work on this."""

from collections.abc import Callable
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from tagtalk.agent import Call
from tagtalk.analysis.job import Job
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.desk import Desk, Memory
from tagtalk.analyst.rules import Plan
from tagtalk.domain.artifact import Artifact
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.query import Reader
from tagtalk.domain.raw_sql import SqlRows
from tagtalk.domain.request import Request
from tagtalk.domain.result import Fact, Message, Passage, Result
from tagtalk.reading.context import Context
from tagtalk.wording import Voice


@dataclass(frozen=True, eq=False)
class Finding:
    """A request, a query or an errand that was carried out, and what came of it."""

    job: Job
    result: Result
    queries: list[str]
    voice: Voice  # in the request's own zone
    sql: SqlRows | None = None
    adjustments: tuple[Message, ...] = ()  # what the fixers changed on its way
    errand: str = ""  # the name of the tool, if it is no analysis. The rest is for errands alone
    requests: tuple[Request, ...] = ()  # what it rests on, such as a dashboard's panels
    artifacts: tuple[Artifact, ...] = ()
    passages: tuple[Passage, ...] = ()
    script: str | None = None  # TQL that has been checked
    annotate: Callable[[str], None] | None = None  # takes a model's Markdown, once it has passed

    @property
    def is_analysis(self) -> bool:
        return not (self.sql or self.errand)


@dataclass
class References:
    """The names f1, f2... They run on through a conversation, whose history holds old ones."""

    facts: dict[str, Fact] = field(default_factory=dict)
    forgotten: int = 0  # names that were given before a restart, and stand for nothing now
    _names: dict[Fact, str] = field(default_factory=dict)

    @property
    def given(self) -> int:
        return self.forgotten + len(self._names)

    def name(self, fact: Fact) -> str:
        name = self._names.setdefault(fact, f"f{self.given + 1}")
        self.facts[name] = fact
        return name


@dataclass(frozen=True)
class Asked:
    """The question, as the rules read it."""

    plan: Plan
    context: Context


@dataclass
class Turn:
    catalog: Catalog
    reader: Reader
    zone: ZoneInfo
    language: str
    desk: Desk
    memory: Memory
    illustrate: bool = False
    asked: Asked | None = None  # None when a tool is called with no question, as over MCP
    findings: list[Finding] = field(default_factory=list)
    earlier: list[Finding] = field(default_factory=list)  # that a provider's model has been shown
    references: References = field(default_factory=References)
    adjustments: list[Message] = field(default_factory=list)  # to the call now on its way
    passed: Cited | None = None  # the last prose that the evidence guard passed, with its figures

    @property
    def voice(self) -> Voice:
        return Voice(self.language, self.zone)

    @property
    def question(self) -> Asked:
        assert self.asked, "only a turn that has a question is answered in prose"
        return self.asked

    @property
    def planned_call(self) -> Call | None:
        """The errand that the rules read the question as."""
        return self.asked.plan.call if self.asked else None

    @property
    def answered(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.result.outcome == "answered"]

    def job(self, request: Request) -> Job:
        return Job(request, self.catalog, self.reader, self.zone, self.illustrate)
