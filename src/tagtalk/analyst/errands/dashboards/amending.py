"""Reads a message that changes or deletes a dashboard which exists."""

import re

from tagtalk.analyst.composer import Draft
from tagtalk.analyst.errands.dashboards import details, finding, picking, wishing
from tagtalk.analyst.errands.dashboards.said import blanked, joint
from tagtalk.analyst.errands.dashboards.situation import (
    PANEL_WORDS,
    Arguments,
    Situation,
    as_json,
    names_data,
)
from tagtalk.analyst.errands.dashboards.wishing import Unclear, Wish
from tagtalk.domain.calendar import is_recurring
from tagtalk.domain.dashboard import Dashboard
from tagtalk.domain.request import Request
from tagtalk.reading.question import read


def arguments(now: Situation, is_spoken_of: bool) -> Arguments | None:
    """None if the message asks for no change. `is_spoken_of` is whether it names a dashboard."""
    said = now.said
    is_naming = said.has("rename", "name")
    title, refresh = details.take_title(said), details.take_refresh(said, now.context)
    if is_naming and title is None:
        raise Unclear.saying("dashboard.which_title")
    if refresh is not None:
        return _on(now.target(details.hint(said)), "change", refresh=refresh, period=_period(now))
    if said.has("keep"):
        return _keep(now)
    if said.has("add", "pin") and said.has("remove"):
        raise Unclear.saying("dashboard.one_change")
    if said.has("add", "pin", "create"):
        return _add(now, title)
    if title:
        return _rename(now, title)
    if said.has("remove") or (said.has("off") and not said.has("change")):
        return _remove(now, is_spoken_of)
    rest = now.rest()
    if "limit_lines" in rest.options and not said.has("change"):
        return _add(now, None)
    is_of_a_period = (rest.periods or said.has("everything")) and not rest.subject.tags
    is_updating = said.has("refresh") and said.has(*PANEL_WORDS)
    if said.has("change", "make", "period") or is_of_a_period or is_updating:
        return _change(now)
    # "And the flow too", or "show the flow on the dashboard".
    return _add(now, None) if names_data(rest) and (said.is_a_place or not is_spoken_of) else None


def _on(target: Dashboard | None, action: str, **rest: object) -> Arguments:
    return {"action": action, "name": target.id if target else None, **rest}


def _add(now: Situation, title: str | None) -> Arguments:
    said = now.said
    has_one = now.name or finding.owns_any(now.turn)
    target = now.target(details.hint(said)) if has_one else None
    rest = now.rest()
    if target and "limit_lines" in rest.options and not rest.intent.says_what:
        names = " ".join(token.text for token in rest.tokens if token.tags)
        numbers = _numbers(now, target, f"{names} chart")
        lines = {"limit_lines": rest.options["limit_lines"]}
        return _on(target, "change", numbers=numbers, panels=[lines])
    points_back = now.points_back()
    wish = Wish() if points_back else now.wish()
    panels, about = list(map(as_json, wish.panels)), None
    if wish.about and (wish.about.tags or (not panels and names_data(rest))):
        about = as_json(wish.about)
    if about and target and not (rest.subject.labels or rest.intent.column or wish.per):
        about |= _shared_labels(target, now)
    if said.has(*PANEL_WORDS) and not (points_back or about or panels):
        raise Unclear.saying("dashboard.what_to_add")
    if about and said.has("tile", "tiles") and not panels:
        panels, about = [about | {"stats": ["mean"]}], None
    if target and wish.period not in (None, "all", target.period):  # these keep their own dates
        dates = [period.model_dump(mode="json", exclude_defaults=True) for period in rest.periods]
        panels += [about | {"view": "line"}] if about else []
        panels, about = [panel | {"periods": dates} for panel in panels], None
    period = None if target else wish.period
    return _on(target, "add", about=about, panels=panels, per=wish.per, period=period, title=title)


def _shared_labels(target: Dashboard, now: Situation) -> Arguments:
    """On a dashboard that is all about line 1, a tag that is added is line 1's."""
    shared = {panel.request.labels for panel in target.panels}
    labels = shared.pop() if len(shared) == 1 else ()
    homes = Draft(now.rest(), now.context.index).tables
    fits = all(one.column in table.labels_by_name for one in labels for table in homes)
    return as_json(Request(labels=labels)) if fits and "all" not in now.rest().intent.cues else {}


def _rename(now: Situation, title: str) -> Arguments:
    said = now.said
    is_panel = said.has(*PANEL_WORDS) or "view" in now.rest().options or "#" in said.rest
    target = now.target(details.hint(said) if is_panel else now.leftover())
    return _on(target, "change", title=title, numbers=_numbers(now, target) if is_panel else [])


def _remove(now: Situation, is_spoken_of: bool) -> Arguments:
    said, rest = now.said, now.rest()
    is_from = re.search(r"(?<![a-z])(?:from|off|on|in)\s|에서", said.text, re.I)
    is_part = said.has(*PANEL_WORDS) or "view" in rest.options or "#" in said.rest or is_from
    if not is_part and said.has("dashboards"):
        raise Unclear.saying("dashboard.one_at_a_time", "declined")
    if not is_part and (is_spoken_of or now.leftover() is None):
        return _on(now.target(now.leftover()), "delete")
    target = now.target(details.hint(said))
    return _on(target, "remove", numbers=_numbers(now, target))


def _keep(now: Situation) -> Arguments:
    """ "Keep only the pressure". In "유량은 빼고 압력만 남겨줘", the start says the same again."""
    target, opening = now.target(details.hint(now.said)), now.said.first("remove")
    kept = _numbers(now, target, blanked(now.said.question, 0, opening.end if opening else 0))
    others = [number for number in range(1, len(target.panels) + 1) if number not in kept]
    return _on(target, "remove", numbers=others) if others else _on(target, "show")


def _change(now: Situation) -> Arguments:
    said, context = now.said, now.context
    target = now.target(details.hint(said))
    numbers = picking.take_numbers(now, target)
    text, cut = said.question, _turning_point(now)
    old, new = blanked(text, cut, len(text)), blanked(text, 0, cut)
    named = read(old, context)
    is_panel = (
        numbers or said.has(*PANEL_WORDS) or names_data(named) or "view" in now.rest().options
    )
    if not is_panel and (period := _period(now)):
        return _on(target, "change", period=period)
    if not (is_panel or named.intent.says_what):
        raise Unclear.saying("dashboard.how")
    new = re.sub(rf"^\s*{joint('into')}\s", lambda found: " " * len(found[0]), new)
    wanted = read(new, context)
    is_a_swap = names_data(wanted) and not (wanted.intent.says_what or wanted.options)
    numbers = numbers or picking.described(now, target, old, is_one=not is_a_swap)
    panels = [picking.amended(target.numbered[number - 1], new, context) for number in numbers]
    if not all(panels):
        raise Unclear.saying("dashboard.how")
    return _on(target, "change", numbers=numbers, panels=panels)


def _turning_point(now: Situation) -> int:
    """Where "change the pressure chart" ends, and "to a histogram" begins."""
    said, tokens = now.said, now.rest().tokens
    joints = rf"(?<![a-z]){joint('into')}\s|(?<=[을를은는])\s|(?<=\s)an?\s|(?<=대신)"
    if found := re.search(joints, said.rest, re.I):
        return found.start()
    if word := said.first(*PANEL_WORDS):
        return word.end
    views = [token for token in tokens if token.has("view") and not token.tags]
    ends = views[:1] if views[1:] else [token for token in tokens if token.tags][-1:]
    return ends[0].end if ends else 0


def _period(now: Situation) -> str | None:
    if now.said.has("everything"):
        return "all"
    rest = wishing.read_loosely(now.said.question, now.context)
    if len({(period.start, period.end) for period in rest.periods}) > 1:
        raise Unclear.saying("dashboard.one_period")
    if any(map(is_recurring, rest.periods)):
        raise Unclear.saying("dashboard.only_dates")
    lengths = [token for token in rest.tokens if token.has("length") and not token.used]
    if not rest.periods and len(lengths) == 1:  # "change the period to 7 days"
        unit, _, count = lengths[0].roles["length"].partition(":")
        return f"last {float(count):g} {unit}"
    return details.period_of(rest, now.context.now)


def _numbers(now: Situation, target: Dashboard, text: str | None = None) -> list[int]:
    numbers = picking.take_numbers(now, target)
    return numbers or picking.described(now, target, text or now.said.question)
