"""The same report, and the same crossings, on every kind of source."""

import time

import pytest

from tagtalk.analysis import crossings
from tagtalk.analysis.job import Job
from tagtalk.chat import Workspace
from tagtalk.domain.request import Condition, Request
from tests.reports.samples import Read
from tests.sources.test_questions import ROWS, SUNDAY, ZONE, long


def test_a_report_on_the_short_day_and_an_alert(backend):
    loaded = backend.load({"plant": long(backend.lacks)})
    data, url = ([], loaded) if isinstance(loaded, str) else (loaded, None)
    pressure = ROWS["pressure"].dropna()
    limit = float(pressure.quantile(0.9))
    request = Request(tags=("pressure",), conditions=(Condition(op=">", value=limit),))
    with Workspace(data, source=url, tz=ZONE) as workspace:
        report = Read(workspace.chat("none").ask("report on the pressure for 2024-03-31"))
        job = Job(request, workspace.catalog, workspace.source.reader(), workspace.zone)
        watch, found = crossings.advance(job, crossings.Watch(start=0), time.time_ns())
        assert crossings.advance(job, watch, time.time_ns())[1] == []
    assert pytest.approx(SUNDAY["pressure"].mean()) in report.values("mean", tag="pressure")
    above = pressure > limit
    assert len(found) == (above & ~above.shift(fill_value=False)).sum() > 0
