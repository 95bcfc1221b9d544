"""From a request to a saved report, for a chat and for a schedule alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tagtalk.analysis import operations, phrases
from tagtalk.analysis.job import Job
from tagtalk.analyst.desk import Desk
from tagtalk.domain.artifact import Artifact
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.report import ReportRequest
from tagtalk.domain.request import Condition
from tagtalk.domain.result import MOST_CHOICES, CannotAnswer, Message
from tagtalk.store.report_templates import ReportTemplates
from tagtalk.wording import Voice

if TYPE_CHECKING:
    from tagtalk.render.report import Edition

MOST_FINDINGS_SAID = 6


@dataclass(frozen=True)
class Written:
    edition: "Edition"
    artifact: Artifact

    @property
    def main_findings(self) -> list[Message]:
        """The gravest, and always some of the plain figures."""
        every = self.edition.report.findings
        grave = [point for point in every if point.level != "note"][: MOST_FINDINGS_SAID - 2]
        findings = [*grave, *(p for p in every if p.level == "note")][:MOST_FINDINGS_SAID]
        return [Message("report.item", text=point.text) for point in findings]


def template_of(wanted: ReportRequest, desk: Desk) -> str | None:
    """Its source. Raises CannotAnswer if the user has none of that name."""
    if wanted.template is None:
        return None
    templates = ReportTemplates(desk.store, desk.owner)
    if (source := templates.source(wanted.template)) is None:
        names = templates.names()
        key = "report.unknown_template" if names else "report.no_templates"
        question = Message(key, name=wanted.template, known=phrases.some(names))
        raise CannotAnswer("clarify", question, choices=names[:MOST_CHOICES])
    return source


def write(wanted: ReportRequest, job: Job, desk: Desk, language: str, now: int) -> Written:
    """`job` is that of the request's scope. Raises CannotAnswer, and then nothing is saved."""
    from tagtalk.recipes.report import compile_report
    from tagtalk.render.own_template import BadTemplate
    from tagtalk.render.report import Edition

    template = template_of(wanted, desk)
    operations.check(job)
    report = compile_report(_with_taught_limits(wanted, desk.store.glossary()), job)
    edition = Edition(report, Voice(wanted.language or language, job.zone), now, template)
    try:
        page = edition.html()
    except BadTemplate as error:
        reason = Message("report.bad_template", name=wanted.template, reason=str(error))
        raise CannotAnswer("declined", reason) from None
    return Written(edition, desk.artifacts.save("report", edition.title, page))


def _with_taught_limits(wanted: ReportRequest, glossary: Glossary) -> ReportRequest:
    limits, said = list(wanted.limits), {limit.tag for limit in wanted.limits}
    for tag, taught in glossary.limits.items():
        if taught.upper is not None and tag not in said:
            limits.append(Condition(tag=tag, op=">", value=taught.upper))
        if taught.lower is not None and tag not in said:
            limits.append(Condition(tag=tag, op="<", value=taught.lower))
    return wanted.model_copy(update={"limits": tuple(limits)})
