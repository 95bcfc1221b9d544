"""A dashboard as Machbase Neo's `.dsh` file, in which each panel is a TQL script."""

import json
import posixpath
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tagtalk.domain.times import Span

COLUMNS = 36
_TILE, _CHART = (9, 4), (18, 9)  # width and height
# Those that Neo's viewer offers, by their seconds.
_REFRESHES = {10: "10 seconds", 30: "30 seconds", 60: "1 minute", 300: "5 minutes", 3600: "1 hour"}
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class Panel:
    title: str
    script: str
    is_tile: bool = False
    is_wide: bool = False
    follows_the_period: bool = False


@dataclass(frozen=True)
class Board:
    title: str
    panels: tuple[Panel, ...]
    span: Span
    last_seconds: int | None = None  # in place of the span, if it ends now and moves on
    refresh: int = 0


def document(board: Board, path: str, scripts: Sequence[str]) -> str:
    """`scripts` are the paths of the panels' files."""
    folder, name = posixpath.split(path)
    placed = sorted(zip(board.panels, scripts, strict=True), key=lambda pair: not pair[0].is_tile)
    boxes = _boxes([panel for panel, _ in placed])
    panels = [_panel(panel, script) | next(boxes) for panel, script in placed]
    inner = {
        "title": _text(board.title),
        "variables": [],
        "timeRange": _period(board),
        "panels": panels,
    }
    outer = {"id": secrets.token_hex(8), "type": "dsh", "name": name, "path": f"{folder}/"}
    whole = outer | {"code": "", "panelHeader": True, "dashboard": inner}
    return json.dumps(whole, ensure_ascii=False, indent=1)


def _period(board: Board) -> dict[str, Any]:
    slower = (name for seconds, name in _REFRESHES.items() if seconds >= board.refresh)
    refresh = next(slower, "1 hour") if board.refresh else "Off"
    if seconds := board.last_seconds:
        unit = next(unit for unit, size in _UNITS.items() if seconds % size == 0)
        return {"start": f"now-{seconds // _UNITS[unit]}{unit}", "end": "now", "refresh": refresh}
    start, end = board.span.start // 10**6, -(-board.span.end // 10**6)
    return {"start": start, "end": end, "refresh": refresh}


def _boxes(panels: list[Panel]) -> Iterator[dict[str, int]]:
    x = y = row_height = 0
    for panel in panels:
        width, height = _TILE if panel.is_tile else _CHART
        width = COLUMNS if panel.is_wide else width
        if x + width > COLUMNS or height != row_height:
            x, y, row_height = 0, y + row_height, height
        yield {"x": x, "y": y, "w": width, "h": height}
        x += width


def _panel(panel: Panel, script: str) -> dict[str, Any]:
    ends = ("from", "to") if panel.follows_the_period else ()
    parameters = [{"name": f"${end}_ns", "value": end} for end in ends]
    # The viewer reads the first block and the first of each axis even where a script draws.
    block = {"type": "tag", "table": "", "tag": "", "name": "NAME", "time": "TIME"}
    return {
        "id": secrets.token_hex(8),
        "title": _text(panel.title),
        "type": "Tql chart",
        "theme": "white",
        "version": "1.0.1",
        "useCustomTime": False,
        "isAxisInterval": False,
        "timeRange": {"start": "", "end": "", "refresh": "Off"},
        "tqlInfo": {"path": script, "params": parameters, "chart_id": ""},
        "transformBlockList": [],
        "blockList": [
            block | {"value": "VALUE", "aggregator": "avg", "filter": [], "useCustom": False}
        ],
        "chartOptions": {"theme": "white"},
        "commonOptions": {},
        "xAxisOptions": [{"type": "time"}],
        "yAxisOptions": [{"type": "value"}],
    }


def _text(title: str) -> str:
    """Neo reads {{name}} in a title as a variable."""
    return re.sub(r"\{(?=\{)", "{ ", title)
