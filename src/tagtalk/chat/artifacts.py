"""What an answer comes with: a figure for each chart, and the files that were made."""

import secrets
from dataclasses import dataclass, field

from tagtalk.analyst.turn import Finding
from tagtalk.chat.answer import Json
from tagtalk.domain.artifact import Artifact
from tagtalk.domain.chart import Chart
from tagtalk.domain.forecast import ForecastChart
from tagtalk.render import charts
from tagtalk.store.artifacts import Artifacts


@dataclass
class Attachments:
    artifacts: list[Json] = field(default_factory=list)
    figures: dict[str, Json] = field(default_factory=dict)
    requests: dict[str, Json] = field(default_factory=dict)


def attachments_of(findings: list[Finding], files: Artifacts) -> Attachments:
    """A chart that only illustrates an answer gets no file."""
    attached, tables = Attachments(), 0
    for finding in findings:
        request, made = finding.job.request, list(finding.artifacts)
        asked = request.model_dump(mode="json", exclude_defaults=True)
        is_illustration = not request.view and request.op in ("stat", "runs", "corr")
        for chart in finding.result.charts:
            name, figure = secrets.token_hex(8), charts.figure(chart, finding.voice)
            if not (is_illustration or finding.errand):
                made.append(_saved(chart, figure, finding, files))
                name = made[-1].id
            attached.figures[name] = figure
            if finding.is_analysis:
                attached.requests[name] = asked
        for table in finding.result.tables:
            if table.truncated and finding.is_analysis:  # so that an export can get the rest
                attached.requests[f"table{tables}"] = asked
            tables += 1
        attached.artifacts += [vars(one) | {"path": str(one.path)} for one in made]
    return attached


def _saved(chart: Chart, figure: Json, finding: Finding, files: Artifacts) -> Artifact:
    voice = finding.voice
    title = voice.plain(chart.title)
    if isinstance(chart, ForecastChart):
        from tagtalk.render import forecast

        return files.save(chart.kind, title, forecast.page(chart, voice))
    return files.save(chart.kind, title, charts.page(figure, title, voice.language))
