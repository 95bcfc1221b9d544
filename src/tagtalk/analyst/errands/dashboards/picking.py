"""Which of a dashboard's panels a message means, and what it wants made of them."""

import re
from typing import Any

from tagtalk.analyst import rules
from tagtalk.analyst.errands.dashboards import telling, wishing
from tagtalk.analyst.errands.dashboards.said import Said, any_of, joint, vocabulary
from tagtalk.analyst.errands.dashboards.wishing import Unclear
from tagtalk.domain.dashboard import Panel
from tagtalk.domain.request import LabelFilter, Request
from tagtalk.domain.result import MOST_CHOICES, Message
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.recipes.dashboard import Board
from tagtalk.wording import Voice

_CHART = "chart, charts, graph, plot, one, 차트, 그래프"
_SHAPE = (
    "op",
    "stats",
    "percentiles",
    "by",
    "by_label",
    "every",
    "top",
    "bottom",
    "run",
    "measures",
)


def take_numbers(said: Said, board: Board, voice: Voice) -> list[int]:
    """ "Panel 3", "panels 2 and 4", "the last chart", "3번", or a panel's own title."""
    words, panels = vocabulary()["words"], board.dashboard.numbered
    noun = any_of(", ".join([words["panel"], words["panels"], words["tile"], _CHART]))
    listed = r"\d+(?:\s*(?:,|and|&)\s*\d+)*"
    after_the_noun = rf"{noun}\s*(?:no\.?|number)?\s*{listed}(?!\.?\d|[가-힣])"
    in_korean = (
        rf"(?<![\w.])\d+\s*(?:번째?{joint('particles')}?(?=[\s,]|패널|차트|$)|(?<=\d)[을를])"
    )
    pattern = rf"#\d+|{after_the_noun}|{in_korean}"
    numbers: list[int] = []
    for found in re.finditer(pattern, said.rest, re.IGNORECASE):
        if not said.is_in_a_name(*found.span()):
            numbers += map(int, re.findall(r"\d+", said.take(*found.span())))
    kind = "tile" if said.has("tile") else "chart"
    of_kind = [number for number, panel in enumerate(panels, 1) if panel.kind == kind]
    for place, spellings in vocabulary()["ordinals"].items():
        if found_place := re.search(rf"({any_of(spellings)})\s*{noun}", said.rest, re.IGNORECASE):
            said.take(*found_place.span(1))
            numbers += (
                of_kind[-1:] if place == "-1" else of_kind[int(place) - 1 : int(place)]
            ) or [0]
    for number, panel in enumerate(panels, 1):
        at = said.rest.lower().find(panel.title.lower()) if panel.title and not numbers else -1
        if panel.title and at >= 0 and not said.is_in_a_name(at, at + len(panel.title)):
            said.take(at, at + len(panel.title))
            numbers.append(number)
    if any(not 1 <= number <= len(panels) for number in numbers):
        raise _which(said, board, list(range(1, len(panels) + 1)), voice, is_afresh=True)
    return list(dict.fromkeys(numbers))


def described(said: Said, text: str, board: Board, context: Context, voice: Voice) -> list[int]:
    """ "The pressure histogram". A tag's name alone means every panel that is only about it."""
    slots, panels = wishing.read_loosely(text, context), board.dashboard.numbered
    kinds = {"tile"} if said.has("tile", "tiles") else {"chart", "tile"}
    wanted = [token for token in slots.tokens if not token.tags and token.has("view", "op", "stat")]
    subject = slots.subject
    fitting = [
        number
        for number, panel in enumerate(panels, 1)
        if panel.kind in kinds and _is_about(panel, slots) and _is_like(panel, slots)
    ]
    is_named = subject.tags or subject.tables or subject.labels
    is_several = said.has("panels", "tiles") or any(token.has("plural", "all") for token in wanted)
    is_one = said.has("panel", "tile", "change", "make", "rename") or bool(wanted)
    if not (is_named or wanted or said.has("tile", "tiles")) or slots.unread:
        fitting = fitting if len(panels) == 1 and not slots.unread else []
    if fitting[1:] and is_one and not is_several:
        trends = [n for n in fitting if _is_trend(panels[n - 1].request)]
        fitting = trends or fitting
        if len(fitting) > max(len(subject.tags), 1):
            raise _which(said, board, fitting, voice)
    if not fitting:
        raise _which(said, board, list(range(1, len(panels) + 1)), voice)
    return fitting


def amended(panel: Panel, text: str, context: Context) -> dict[str, Any] | None:
    """The fields that the text gives the panel. None if it says nothing about one."""
    slots, old = read(text, context), panel.request
    if slots.doubt:
        raise Unclear.of(slots.doubt)
    intent, subject = slots.intent, slots.subject
    changes: dict[str, Any] = dict(slots.options)
    if intent.says_what or intent.groups or intent.every or slots.unread:
        is_new_subject = bool(subject.tags)
        subject.tags = subject.tags or list(old.tags)
        subject.tables = subject.tables or ([] if is_new_subject else list(old.tables))
        if not intent.says_what:
            intent.stats = list(old.stats) or ["mean"]
        new = wishing.composed(rules.plan_from(slots, context, None))
        is_regrouped = new.by or new.every or new.op != "stat" or panel.kind == "tile"
        fields = _SHAPE if is_regrouped or _is_trend(old) else ("stats", "percentiles")
        changes |= {name: getattr(new, name) for name in fields}
        is_kept = new.op == old.op == "stat" and old.view in ("line", "bar")
        changes["view"] = new.view or (old.view if is_kept else None)
        subject.tags = subject.tags * is_new_subject
    elif changes.get("view") in ("hist", "scatter", "candles") or (
        "view" in changes
        and (panel.kind == "tile" or old.op != "stat" or old.view in ("hist", "heatmap"))
    ):
        changes |= {name: getattr(Request(), name) for name in _SHAPE}
    if subject.tags:
        changes |= {"tags": subject.tags, "tables": subject.tables}
    if subject.labels:
        changes["labels"] = [
            LabelFilter(column=c, values=tuple(v)) for c, v in subject.labels.items()
        ]
    changes |= {"periods": slots.periods} if slots.periods else {}
    changes |= {"conditions": slots.conditions} if slots.conditions else {}
    return Request.model_validate(changes).model_dump(mode="json", include=set(changes)) or None


def _is_trend(request: Request) -> bool:
    return request.op == "stat" and request.view == "line" and not (request.by or request.every)


def _is_about(panel: Panel, slots: Slots) -> bool:
    request, subject = panel.request, slots.subject
    values = {value for wanted in request.labels if not wanted.exclude for value in wanted.values}
    is_joint = request.op == "corr" or request.view == "scatter"
    own, named = set(request.tags), set(subject.tags)
    is_asked_for = any(token.has("op=corr", "view=scatter") for token in slots.tokens)
    return (
        (not named or (named <= own if is_joint and is_asked_for else bool(own) and own <= named))
        and (not subject.tables or set(request.tables) <= set(subject.tables))
        and all(values.intersection(wanted) for wanted in subject.labels.values())
    )


def _is_like(panel: Panel, slots: Slots) -> bool:
    request, view = panel.request, slots.options.get("view")
    ops = {t.get("op") for t in slots.tokens if t.has("op") and not t.tags} - {"dashboard"}
    groups = set(slots.intent.groups) - {"label"}
    return (
        (not ops or request.op in ops)
        and (view in (None, request.view) or (view == "line" and panel.kind == "chart"))
        and set(slots.intent.stats) <= set(request.stats)
        and groups <= set(request.by)
    )


def _which(
    said: Said, board: Board, numbers: list[int], voice: Voice, is_afresh: bool = False
) -> Unclear:
    """The reply becomes a panel's number: at the end, or in place of the one that is wrong."""
    panels = board.dashboard.numbered
    choices = {
        voice.plain(telling.panel_name(board, panels[number - 1])): f"#{number}"
        for number in numbers[: 2 * MOST_CHOICES]
    }
    wrong = re.search(r"\d+", said.text) if is_afresh else None
    start, end = wrong.span() if wrong else (len(said.text), len(said.text))
    question = Message("dashboard.which_panel", title=board.dashboard.title)
    return Unclear.of(Doubt(question, choices, start, end))
