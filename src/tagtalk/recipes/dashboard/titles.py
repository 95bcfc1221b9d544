"""A panel's title, from its request. It holds no dates, since the period can change."""

from tagtalk.analysis import phrases
from tagtalk.analysis.figures import statistics_of
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.dashboard import Panel
from tagtalk.domain.request import LabelFilter, Request
from tagtalk.domain.result import Message, Value

MOST_NAMED = 3
_NAMED_VIEWS = ("hist", "scatter", "candles", "map", "spectrogram")


def title(panel: Panel, catalog: Catalog) -> Value:
    request, subject = panel.request, subject_of(panel.request, catalog)
    if panel.kind == "tile":
        return subject
    if request.op == "runs":
        return Message(f"dashboard.title.runs.{request.run or 'cond'}", subject=subject)
    if request.view in _NAMED_VIEWS and request.op in ("stat", "spectrum"):
        return Message(f"dashboard.title.{request.view}", subject=subject)
    if request.op != "stat":
        return Message(f"dashboard.title.{request.op}", subject=subject)
    groups = [
        Message(f"dashboard.by.{group}", column=request.by_label)
        for group in request.by
        if group != "label" or request.by_label
    ]
    is_averaged = groups or request.every or request.view in ("bar", "heatmap")
    statistics = statistics_of(request) or ["mean"] * bool(is_averaged)
    if not statistics:
        return subject
    figure = Message("dashboard.title.stat", stat=phrases.statistic(statistics[0]), subject=subject)
    if request.top or request.bottom:
        end, count = ("top", request.top) if request.top else ("bottom", request.bottom)
        figure = Message(f"dashboard.title.{end}", figure=figure, count=count)
    return Message("dashboard.title.by", figure=figure, groups=groups) if groups else figure


def is_in_title(wanted: LabelFilter) -> bool:
    return len(wanted.values) == 1 and not wanted.exclude


def subject_of(request: Request, catalog: Catalog) -> Value:
    tables = [table for table in catalog.tables if table.name in request.tables]
    owners = [wanted.values[0] for wanted in request.labels if is_in_title(wanted)]
    names = list(request.tags)
    if not names or (tables and all(table.has_unnamed_tag for table in tables)):
        names = list(request.tables)
    elif len(request.tables) == 1 and _is_shared(names[0], catalog):
        owners.insert(0, request.tables[0])
    subject = phrases.some(names, MOST_NAMED)
    if len(names) > MOST_NAMED:
        subject = Message("dashboard.title.several", first=names[0], count=len(names) - 1)
    return Message("scope.series", tag=subject, owner=owners) if owners else subject


def _is_shared(name: str, catalog: Catalog) -> bool:
    return sum(name in table.tags_by_name for table in catalog.tables) > 1
