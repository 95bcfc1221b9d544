"""A panel's title, from its request. It holds no dates, since the period can change."""

import re
from itertools import takewhile

from tagtalk.analysis import phrases
from tagtalk.analysis.figures import statistics_of
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.dashboard import Panel
from tagtalk.domain.request import LabelFilter, Request
from tagtalk.domain.result import MOST_ROWS, Message, Value

MOST_NAMED, MOST_LETTERS = 3, 45
_NAMED_VIEWS = ("hist", "scatter", "candles", "map", "spectrogram")


def title(panel: Panel, catalog: Catalog) -> Value:
    request, subject = panel.request, subject_of(panel.request, catalog)
    if panel.kind == "tile":
        return subject
    is_one_tag = len(request.tags) == 1
    if request.op == "runs":
        return Message(f"dashboard.title.runs.{request.run or 'cond'}", subject=subject)
    if request.view in _NAMED_VIEWS and request.op in ("stat", "spectrum"):
        return Message(f"dashboard.title.{request.view}", subject=subject)
    if request.op != "stat":
        return Message(f"dashboard.title.{request.op}", subject=subject)
    if request.view == "heatmap" and not request.by:
        return Message("dashboard.title.heatmap", subject=subject)
    if request.stats == ("count",) and request.by_label and not request.tags:
        return Message("dashboard.title.rows", column=request.by_label)
    groups = [
        Message(
            f"dashboard.by.{'table' if group == 'tag' and is_one_tag else group}",
            column=request.by_label,
        )
        for group in request.by
        if group != "label" or request.by_label
    ]
    is_averaged = groups or request.every or request.view in ("bar", "heatmap")
    statistics = statistics_of(request) or ["mean"] * bool(is_averaged)
    if not statistics:
        return subject
    figure = Message("dashboard.title.stat", stat=phrases.statistic(statistics[0]), subject=subject)
    figure = Message("dashboard.title.by", figure=figure, groups=groups) if groups else figure
    if 0 < (request.top or request.bottom or 0) < MOST_ROWS:  # else all are ranked
        end, count = ("top", request.top) if request.top else ("bottom", request.bottom)
        figure = Message(f"dashboard.title.{end}", figure=figure, count=count)
    return figure


def is_in_title(wanted: LabelFilter) -> bool:
    return len(wanted.values) == 1 and not wanted.exclude


def subject_of(request: Request, catalog: Catalog) -> Value:
    """A name loses the unit in brackets at its end, which the axis or the figure carries."""
    tables = [table for table in catalog.tables if table.name in request.tables]
    owners = [wanted.values[0] for wanted in request.labels if is_in_title(wanted)]
    names = list(request.tags)
    if not names or (tables and all(table.has_unnamed_tag for table in tables)):
        names = _shortened(list(request.tables))
    elif len(request.tables) == 1 and _is_shared(names[0], catalog):
        owners.insert(0, request.tables[0])
    units = {t.tags_by_name[name].unit for t in tables for name in names if name in t.tags_by_name}
    names = [_without_unit(name, units) for name in names]
    subject: Value = names
    if len(names) > MOST_NAMED or (names[1:] and len("".join(names)) > MOST_LETTERS):
        subject = Message("dashboard.title.several", first=names[0], count=len(names) - 1)
    return Message("scope.series", tag=subject, owner=owners) if owners else subject


def _shortened(tables: list[str]) -> list[str]:
    """What several have in common, if that is a name: cpu, of cpu_24ae and cpu_53ea."""
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*tables, strict=False))
    shared = re.sub(r"[\W_]\d\w*$|[\W_\d]+$", "", "".join(letters[0] for letters in columns))
    return [shared] if tables[1:] and len(shared) > 2 else tables


def _without_unit(name: str, units: set[str | None]) -> str:
    endings = (f"{a}{unit}{b}" for unit in units for a, b in ("()", "[]"))
    return next((name.removesuffix(e).strip() for e in endings if name.endswith(e)), name) or name


def _is_shared(name: str, catalog: Catalog) -> bool:
    return sum(name in table.tags_by_name for table in catalog.tables) > 1
