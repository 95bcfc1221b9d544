"""A user's own report templates. One is saved only once it has filled a sample report."""

import re
import time
from zoneinfo import ZoneInfo

from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.errors import UsageError
from tagtalk.domain.report import Listing, Point, Report, Tile
from tagtalk.domain.result import Fact, Message, Moment
from tagtalk.domain.times import DAY, Span
from tagtalk.render.own_template import MOST_SOURCE_BYTES
from tagtalk.render.templating import text_of
from tagtalk.store import Store
from tagtalk.store.report_templates import ReportTemplates
from tagtalk.wording import Voice

MOST_TEMPLATES = 50
_NAME = re.compile(r"[^\W_](?:[\w -]{0,38}[^\W_])?")

__all__ = ["MOST_SOURCE_BYTES", "UsersTemplates", "starter_template"]


class UsersTemplates:
    def __init__(self, store: Store, owner: str) -> None:
        self._own = ReportTemplates(store, owner)
        self.names, self.source, self.remove = self._own.names, self._own.source, self._own.remove

    def add(self, name: str, content: bytes) -> None:
        """It replaces one of the same name. Raises UsageError, and then nothing has changed."""
        from tagtalk.render.report import Edition

        if not _NAME.fullmatch(name):
            raise UsageError(
                "A template's name is up to 40 letters, digits, spaces and hyphens, such as "
                "“shift handover”."
            )
        if self.source(name) is None and len(self.names()) >= MOST_TEMPLATES:
            raise UsageError(f"You can have {MOST_TEMPLATES} templates. Remove one first.")
        source = _text_of(content)
        Edition(_sample(), Voice("en", ZoneInfo("UTC")), time.time_ns(), source).html("Sample.")
        self._own.save(name, source)


def starter_template() -> str:
    return text_of("report_starter.html")


def _text_of(content: bytes) -> str:
    if len(content) > MOST_SOURCE_BYTES:
        raise UsageError(f"A template can have {MOST_SOURCE_BYTES // 1000} kB. Use a smaller logo.")
    try:
        source = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        source = "\0"
    if "\0" in source or not source.strip():
        raise UsageError("A template must be HTML with Jinja in it, saved as UTF-8, and not empty.")
    return source


def _sample() -> Report:
    """With several of everything, so that a template's loops are entered."""
    span, line = Span(0, DAY), Message("verbatim", text="Sample.")
    fact = Fact(1.0, "mean", "bar", "sample", "sample", ("sample",), span, 0, 2)
    chart = Chart("Sample", [Trace(name, "line", [0, DAY], [1.0, 2.0]) for name in "ab"])
    return Report(
        "general",
        "sample",
        span,
        span,
        (Moment(0), Moment(DAY)),
        Fact(2, "count"),
        tiles=[Tile("Sample", fact)] * 8,
        points=[Point("watch", line, line)] * 8,
        charts=[chart] * 8,
        statistics=[Listing("Sample", ["Sample"] * 8, [[fact] * 8] * 8)] * 4,
        forecast=[line],
        forecast_charts=[chart],
        quality=[line],
        warnings=[line],
        method=[line],
    )
