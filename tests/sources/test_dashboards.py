"""The same dashboard, with the same figures, on every kind of source."""

import pytest

from tagtalk.chat import Workspace
from tagtalk.chat.dashboards import Dashboards
from tests.sources.test_questions import ROWS, SUNDAY, ZONE, long


def test_an_advanced_dashboard_and_a_zoom_into_the_short_day(backend):
    loaded = backend.load({"plant": long(backend.lacks)})
    data, url = ([], loaded) if isinstance(loaded, str) else (loaded, None)
    with Workspace(data, source=url, tz=ZONE) as workspace:
        answer = workspace.chat("none").ask("advanced dashboard of the pressure")
        assert answer.facts[0]["value"] == pytest.approx(ROWS["pressure"].mean()), answer.text
        boards = Dashboards(workspace)
        layout = boards.layout(boards.listed()[0].id)
        assert "anomaly" in {place.request.get("op") for place in layout.panels}
        trend = boards.panel(layout.id, layout.panels[0].id, "2024-03-31/2024-04-01", False)
    assert trend.figures[0]["data"][0]["y"] == SUNDAY["pressure"].dropna().tolist()
