"""Which of a dashboard's panels a message means, and what it wants made of them."""

import re
from typing import Any

from tagtalk.analyst import rules
from tagtalk.analyst.errands.dashboards import telling, wishing
from tagtalk.analyst.errands.dashboards.said import vocabulary
from tagtalk.analyst.errands.dashboards.situation import Situation, names_data
from tagtalk.analyst.errands.dashboards.wishing import Unclear
from tagtalk.analyst.errands.sentence import PARTICLE, any_of
from tagtalk.domain.dashboard import Dashboard, Panel
from tagtalk.domain.request import LabelFilter, Request
from tagtalk.domain.result import MOST_CHOICES, Message
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots

_CHART = "chart, charts, graph, plot, one, 차트!, 그래프!"
# The fields that say what is worked out, as against from which data.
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


def take_numbers(now: Situation, dashboard: Dashboard) -> list[int]:
    """ "Panel 3", "panels 2 and 4", "the last chart", "3번", or a panel's own title."""
    said, words, panels = now.said, vocabulary()["words"], dashboard.numbered
    noun = any_of(", ".join([words["panel"], words["panels"], words["tile"], _CHART]))
    listed = r"\d+(?:\s*(?:,|and|&)\s*\d+)*"
    after_the_noun = rf"{noun}\s*(?:no\.?|number)?\s*{listed}(?!\.?\d|[가-힣])"
    in_korean = rf"(?<![\w.])\d+\s*(?:번째?{PARTICLE}?(?=[\s,]|패널|차트|$)|(?<=\d)[을를])"
    numbers: list[int] = []
    # The 20 of "그래프에 20 기준선" is where the line goes.
    limits = {t.end for t in now.usual.tokens if t.has("number") and t.precedes("line", "limit")}
    for found in re.finditer(rf"#\d+|{after_the_noun}|{in_korean}", said.rest, re.IGNORECASE):
        if not (said.is_in_a_name(*found.span()) or found.end() in limits):
            named = list(map(int, re.findall(r"\d{1,9}", said.take(*found.span()))))
            if not all(1 <= number <= len(panels) for number in named):
                raise _which(now, dashboard, [], found.span())
            numbers += named
    kind = "tile" if said.has("tile") else "chart"
    of_kind = [number for number, panel in enumerate(panels, 1) if panel.kind == kind]
    for place, spellings in vocabulary()["ordinals"].items():
        if ordinal := re.search(rf"({any_of(spellings)})\s*{noun}", said.rest, re.IGNORECASE):
            said.take(*ordinal.span(1))
            chosen = of_kind[-1:] if place == "-1" else of_kind[int(place) - 1 : int(place)]
            if not chosen:
                raise _which(now, dashboard, [], ordinal.span(1))
            numbers += chosen
    for number, title in enumerate((panel.title or "" for panel in panels), 1):
        at = said.rest.lower().find(title.lower()) if title and not numbers else -1
        if at >= 0 and not said.is_in_a_name(at, at + len(title)):
            said.take(at, at + len(title))
            numbers.append(number)
    return list(dict.fromkeys(numbers))


def described(now: Situation, dashboard: Dashboard, text: str, is_one: bool = False) -> list[int]:
    """ "The pressure histogram". A tag's name alone means every panel that is only about it."""
    said, slots, panels = now.said, wishing.read_loosely(text, now.context), dashboard.numbered
    kinds = ("tile",) if said.has("tile", "tiles") else ("chart", "tile")
    wanted = [token for token in slots.tokens if not token.tags and token.has("view", "op", "stat")]
    is_told = names_data(slots) or slots.intent.column or wanted or said.has("tile", "tiles")
    if slots.unread or not (is_told or len(panels) == 1):
        raise _which(now, dashboard, [])
    fitting = [
        number
        for number, panel in enumerate(panels, 1)
        if panel.kind in kinds and _is_about(panel, slots) and _is_like(panel, slots)
    ]
    if not fitting:  # then perhaps one that has the tag among others
        named = set(slots.subject.tags)
        raise _which(
            now, dashboard, [n for n, p in enumerate(panels, 1) if named & {*p.request.tags}]
        )
    is_several = said.has("panels", "tiles") or any(t.has("plural", "all") for t in wanted)
    if (is_one or wanted or said.has("panel", "tile")) and not is_several:
        fitting = [n for n in fitting if _is_trend(panels[n - 1].request)] or fitting
        if len(fitting) > max(len(slots.subject.tags), 1):
            raise _which(now, dashboard, fitting)
    return fitting


def amended(panel: Panel, text: str, context: Context) -> dict[str, Any]:
    """The fields that the text gives the panel."""
    slots, old = read(text, context), panel.request
    if slots.doubt:
        raise Unclear.of(slots.doubt)
    intent, subject = slots.intent, slots.subject
    changes: dict[str, Any] = dict(slots.options)
    changes |= {"tags": subject.tags, "tables": subject.tables} if subject.tags else {}
    changes |= {"tables": subject.tables} if subject.tables else {}
    labels = [LabelFilter(column=name, values=tuple(v)) for name, v in subject.labels.items()]
    named = {"labels": labels, "periods": slots.periods, "conditions": slots.conditions}
    changes |= {name: value for name, value in named.items() if value}
    if intent.says_what or intent.groups or intent.every or slots.unread:
        changes |= _reshaped(panel, slots, context)
    elif "view" in changes:
        # Daily bars stay daily as a line, but not as a histogram, and a spectrum does not stay.
        views = (changes["view"], old.view)
        if old.op != "stat" or not all(view in ("line", "bar", "dual") for view in views):
            changes |= {name: getattr(Request(), name) for name in _SHAPE}
    return Request.model_validate(changes).model_dump(mode="json", include=set(changes))


def _reshaped(panel: Panel, slots: Slots, context: Context) -> dict[str, Any]:
    old, subject = panel.request, slots.subject
    if not subject.tags:
        subject.tags, subject.tables = list(old.tags), subject.tables or list(old.tables)
    if not slots.intent.says_what:
        slots.intent.stats = list(old.stats) or ["mean"]
    new = wishing.composed(rules.plan_from(slots, context, None))
    is_regrouped = new.by or new.every or new.op != "stat" or old.op != "stat"
    fields = _SHAPE if is_regrouped else ("stats", "percentiles")
    view = new.view or (old.view if new.op == "stat" and old.view in ("line", "bar") else None)
    if _is_trend(old) and not is_regrouped and new.stats and not new.view:
        view = "bar"  # a line of samples would not show the statistic
    return {name: getattr(new, name) for name in fields} | {"view": view}


def _is_trend(request: Request) -> bool:
    return request.op == "stat" and request.view == "line" and not (request.by or request.every)


def _is_about(panel: Panel, slots: Slots) -> bool:
    request, subject = panel.request, slots.subject
    values = {value for wanted in request.labels if not wanted.exclude for value in wanted.values}
    own, named = set(request.tags), set(subject.tags)
    is_joint = any(token.has("op=corr", "view=scatter") for token in slots.tokens)
    return (
        (not named or (named <= own if is_joint else bool(own) and own <= named))
        and (not subject.tables or set(request.tables) <= set(subject.tables))
        and all(values.intersection(wanted) for wanted in subject.labels.values())
        and (bool(subject.labels) or slots.intent.column in (None, request.by_label))
    )


def _is_like(panel: Panel, slots: Slots) -> bool:
    request, view = panel.request, slots.options.get("view")
    ops = {t.get("op") for t in slots.tokens if t.has("op") and not t.tags} - {"dashboard"}
    return (
        (not ops or request.op in ops)
        and (view in (None, request.view) or (view == "line" and panel.kind == "chart"))
        and set(slots.intent.stats) <= set(request.stats)
        and set(slots.intent.groups) - {"label"} <= set(request.by)
    )


def _which(
    now: Situation, dashboard: Dashboard, numbers: list[int], wrong: tuple[int, int] | None = None
) -> Unclear:
    """The reply becomes a panel's number: at the end, or in place of the one that is wrong."""
    panels, board = dashboard.numbered, now.board(dashboard)
    choices = {
        now.voice.plain(
            telling.panel_name(board, panels[number - 1], is_quoted=False)
        ): f"#{number}"
        for number in (numbers or range(1, len(panels) + 1))[: 2 * MOST_CHOICES]
    }
    question = Message("dashboard.which_panel", title=dashboard.title)
    return Unclear.of(Doubt(question, choices, *(wrong or [len(now.said.text)] * 2)))
