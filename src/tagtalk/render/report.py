"""A report as one HTML file that needs no script, no server and no network."""

import re
from dataclasses import dataclass

from markupsafe import Markup, escape

from tagtalk.domain.chart import Chart
from tagtalk.domain.report import Listing, Report
from tagtalk.domain.result import Fact, Message, Value
from tagtalk.domain.times import to_datetime
from tagtalk.render import svg
from tagtalk.render.look import Json
from tagtalk.render.markup import markdown_to_html
from tagtalk.render.templating import fill, text_of
from tagtalk.wording import Voice, markdown
from tagtalk.wording.voice import templates

SECTIONS = (
    "header", "tiles", "findings", "commentary", "charts", "forecast", "statistics", "quality",
    "recommendations", "method",
)  # fmt: skip
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_WORD = "report.word."
_FIGURES = ("report.bare", "report.plus")


def _with_dates_whole(html: str) -> Markup:
    """So that no line breaks inside one."""
    return Markup(_DATE.sub(r"<time>\g<0></time>", str(html)))


@dataclass(frozen=True)
class Edition:
    """A report in one language, as of one moment."""

    report: Report
    voice: Voice
    made: int
    template: str | None = None  # the source of one of the user's own

    @property
    def title(self) -> str:
        report = self.report
        name = Message(
            "report.name", title=report.title, subject=report.subject, scope=report.scope
        )
        return self.voice.plain(name)

    def html(self, commentary: str = "") -> str:
        """`commentary` is a model's Markdown, once it has passed the guards."""
        values = self._values(commentary)
        parts = {name: fill("report_section.html", section=name, **values) for name in SECTIONS}
        sections = {name: Markup(part.strip()) for name, part in parts.items()}
        style = Markup(text_of("report.css"))
        if self.template is None:
            return fill("report.html", sections=sections, style=style, **values)
        from tagtalk.render import own_template

        shown = values | {"sections": sections, "style": style}
        del shown["words"]
        body = own_template.render(self.template, shown)
        return fill("report_frame.html", language=self.voice.language) + body

    def _inline(self, value: Value) -> Markup:
        html = markdown_to_html(self.voice.markdown(value)).strip()
        return _with_dates_whole(html.removeprefix("<p>").removesuffix("</p>"))

    def _values(self, commentary: str) -> Json:
        report, voice, plain = self.report, self.voice, self.voice.plain
        findings = list(enumerate(report.findings, 1))
        advice: dict[Markup, list[int]] = {}
        for number, point in findings:
            if point.advice:
                advice.setdefault(self._inline(point.advice), []).append(number)
        forecast = markdown.joined(map(voice.markdown, report.forecast))
        keys = [key for key in templates("en") if key.startswith(_WORD)]
        return {
            "language": voice.language,
            "words": {key.removeprefix(_WORD): plain(Message(key)) for key in keys},
            "name": self.title,
            "title": plain(report.title),
            "kind": report.kind,
            "subject": plain(report.subject),
            "period": plain(Message("report.capital", text=report.scope)),
            "first": plain(report.ends[0]),
            "last": plain(report.ends[1]),
            "zone": voice.zone.key,
            "samples": plain(report.samples),
            "made": f"{to_datetime(self.made, voice.zone):%Y-%m-%d %H:%M}",
            "warnings": list(map(self._inline, report.warnings)),
            "tiles": [
                {
                    "name": plain(tile.name),
                    "value": plain(tile.value),
                    "note": _with_dates_whole(escape(plain(tile.note))),
                }
                for tile in report.tiles
            ],
            "findings": [
                {"number": number, "level": point.level, "text": self._inline(point.text)}
                for number, point in findings
            ],
            "commentary": Markup(markdown_to_html(commentary)),
            "charts": self._charts(report.charts),
            "forecast": Markup(markdown_to_html(forecast)),
            "forecast_charts": self._charts(report.forecast_charts),
            "tables": list(map(self._table, report.statistics)),
            "quality": list(map(self._inline, report.quality)),
            "recommendations": [{"text": text, "evidence": why} for text, why in advice.items()],
            "method": list(map(self._inline, report.method)),
            "facts": list(map(self._fact, report.facts)),
        }

    def _charts(self, charts: list[Chart]) -> list[Json]:
        return [vars(drawing) for chart in charts if (drawing := svg.draw(chart, self.voice))]

    def _table(self, listing: Listing) -> Json:
        def is_figure(cell: Value) -> bool:
            return isinstance(cell, Fact) or (isinstance(cell, Message) and cell.key in _FIGURES)

        plain = self.voice.plain
        return {
            "title": plain(listing.title),
            "headers": list(map(plain, listing.headers)),
            "is_numeric": [any(map(is_figure, cells)) for cells in zip(*listing.rows, strict=True)],
            "rows": [[plain(cell) or "–" for cell in row] for row in listing.rows],
            "note": plain(listing.note),
        }

    def _fact(self, fact: Fact) -> Json:
        """Without its query, which may name the server's files."""

        def iso(instant: int | None) -> str | None:
            return None if instant is None else to_datetime(instant, self.voice.zone).isoformat()

        fields = {
            "value": float(fact.value),
            "unit": fact.unit,
            "statistic": fact.statistic,
            "tag": fact.tag,
            "table": fact.table,
            "labels": list(fact.labels) or None,
            "period": [iso(fact.period.start), iso(fact.period.microsecond_end)]
            if fact.period
            else None,
            "time": iso(fact.time),
            "rows": fact.rows,
        }
        return {name: value for name, value in fields.items() if value is not None}
