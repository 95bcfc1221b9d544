"""Charts as files that open with no server."""

import re
import secrets
from pathlib import Path

from tagtalk.analyst.turn import Finding
from tagtalk.chat.answer import Json
from tagtalk.domain.errors import UsageError
from tagtalk.domain.forecast import ForecastChart
from tagtalk.render import charts


class Artifacts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, name: str) -> Path | None:
        path = self._folder / f"{name}.html"
        return path if re.fullmatch("[0-9a-f]{16}", name) and path.is_file() else None

    def make(self, findings: list[Finding]) -> tuple[list[Json], dict[str, Json]]:
        """The artifacts, and every chart's figure. A chart that only illustrates gets no file."""
        made, figures = [], {}
        for finding in findings:
            request, voice = finding.job.request, finding.voice
            is_illustration = not request.view and request.op in ("stat", "runs", "corr")
            for chart in finding.result.charts:
                name = secrets.token_hex(8)
                figures[name] = charts.figure(chart, voice)
                if is_illustration:
                    continue
                if isinstance(chart, ForecastChart):
                    from tagtalk.render import forecast

                    page = forecast.page(chart, voice)
                else:
                    page = charts.page(figures[name], voice.plain(chart.title), voice.language)
                made.append({"id": name, "kind": chart.kind, "path": str(self._write(name, page))})
        return made, figures

    def _write(self, name: str, page: str) -> Path:
        path = self._folder / f"{name}.html"
        draft = path.with_suffix(".part")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(page, "utf-8")
            return draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise UsageError(
                f"The chart could not be saved in {self._folder} ({error.strerror}). "
                "Free some space, or set TAGTALK_HOME to another folder."
            ) from error
