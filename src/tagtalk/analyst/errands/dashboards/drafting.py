"""From an order to the dashboard as it will be. Nothing is run or saved here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tagtalk.agent import Rejected
from tagtalk.analysis import operations
from tagtalk.analyst.composer import Draft as Reading
from tagtalk.analyst.errands.dashboards import finding
from tagtalk.analyst.errands.dashboards.order import Action, Order
from tagtalk.analyst.modes import mode_of
from tagtalk.analyst.turn import Turn
from tagtalk.domain.dashboard import MOST_TITLE_CHARACTERS, Dashboard, Panel
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message
from tagtalk.reading.slots import Slots, Subject
from tagtalk.recipes.dashboard import editing, titles
from tagtalk.recipes.dashboard.choosing import MOST_STUDIED, Wishes, choose
from tagtalk.recipes.dashboard.subjects import subjects_of, worth_showing

_ONE_TAG_EACH = ("anomaly", "forecast", "spectrum", "envelope", "vibration")


@dataclass
class Draft:
    action: Action
    dashboard: Dashboard
    before: Dashboard | None = None
    must_show: set[str] = field(default_factory=set)  # ids of the panels that were asked for
    extras: set[str] = field(default_factory=set)  # and of those that code added
    notes: list[Message] = field(default_factory=list)  # said in the answer
    remarks: list[Message] = field(default_factory=list)  # listed among its assumptions


def draft(turn: Turn, order: Order) -> Draft:
    if order.action == "show":
        found = finding.meant(turn, order.name)
        return Draft("show", found, found)
    is_first_pin = order.action == "add" and not order.name and not finding.owns_any(turn)
    if order.action == "create" or is_first_pin:
        return _created(turn, order)
    before = finding.own(turn, order.name)
    made = Draft(order.action, before, before)
    _EDITS[order.action](turn, order, made)
    settings = {"period": order.period, "refresh": order.refresh}
    settings["title"] = None if order.numbers or order.action == "add" else order.title
    made.dashboard = made.dashboard.changed(**{k: v for k, v in settings.items() if v is not None})
    return made


def _created(turn: Turn, order: Order) -> Draft:
    made = Draft("create", Dashboard(title=order.title or "?", owner=turn.desk.owner))
    wanted = [panel.request() for panel in order.panels] + [*filter(None, [order.about])]
    if order.is_a_pin:
        wanted = [_last_chart(turn)]
    period = order.period or str(editing.period_of(wanted, turn.zone) or "")
    made.dashboard = made.dashboard.changed(period=period or "all")
    _add(turn, order, made)
    usual = editing.with_usual_period(made.dashboard, turn.catalog, turn.zone)
    made.dashboard = usual.changed(
        title=_unused(turn, order.title or turn.voice.plain(_title(turn, order, usual))),
        period=period or ("all" if order.action == "add" else usual.period),
        refresh=usual.refresh if order.refresh is None else order.refresh,
    )
    return made


def _add(turn: Turn, order: Order, made: Draft) -> None:
    is_new = order.action == "create"
    given_title = None if is_new or order.panels[1:] else order.title
    panels: list[Panel] = []
    if order.about or (is_new and not order.panels):
        job = turn.job(order.about or Request())
        operations.check(job)
        is_advanced = turn.asked is not None and mode_of(turn.asked.plan.slots) == "advanced"
        advanced = order.advanced or (is_new and is_advanced)
        choice = choose(job, Wishes(advanced, order.per, _is_amount(turn), trends_only=not is_new))
        panels, made.extras, made.notes = choice.panels, choice.extras, choice.notes
    elif not order.panels:
        request = editing.anchored(_last_chart(turn), turn.catalog)
        panels = [Panel(request=request, title=order.title)]
    named = [
        panel
        for wanted in order.panels
        for request in _with_tags(turn, wanted.request(), order.about)
        for panel in editing.panels_for(request, turn.catalog, wanted.title or given_title)
    ]
    for panel in named:
        operations.check(turn.job(panel.request))
    # What was asked for comes before what code adds, and stands in for its like.
    basics = [panel for panel in panels if panel.id not in made.extras]
    cut = panels.index(basics[-1]) + 1 if basics else 0
    made.dashboard = editing.with_panels(
        made.dashboard, [*panels[:cut], *named, *panels[cut:]], turn.zone
    )
    made.must_show = {panel.id for panel in (*basics, *named)}


def _last_chart(turn: Turn) -> Request:
    if turn.memory.request is None:
        raise CannotAnswer("clarify", Message("dashboard.nothing_to_pin"))
    return turn.memory.request


def _with_tags(turn: Turn, request: Request, about: Request | None) -> list[Request]:
    """A panel that names no tag, as in "with histograms", is of the dashboard's main ones."""
    scope = {name: getattr(about, name) for name in ("tables", "labels")} if about else {}
    request = request.model_copy(update={k: v for k, v in scope.items() if not getattr(request, k)})
    tags = request.tags
    is_of_rows = (
        request.view in ("map", "candles") or request.stats == ("count",) or "tag" in request.by
    )
    if not (tags or request.conditions or request.run or is_of_rows):
        subjects = subjects_of(
            turn.job(request.model_copy(update={"tags": about.tags if about else ()}))
        )
        measured = [one.tag.name for one in worth_showing(subjects) if not one.tag.is_state]
        tags = tuple(dict.fromkeys(measured))
        if request.op in _ONE_TAG_EACH and not (about and about.tags):
            tags = tags[:MOST_STUDIED]
    is_each = request.op in _ONE_TAG_EACH or request.view == "hist"
    is_each |= (
        not (request.tags or is_of_rows) and request.op == "stat" and request.view != "scatter"
    )
    groups = [(tag,) for tag in tags] if is_each and tags else [tags]
    view = request.view or ("heatmap" if request.op == "corr" and tags[2:] else None)
    return [request.model_copy(update={"tags": group, "view": view}) for group in groups]


def _is_amount(turn: Turn) -> Callable[[str], bool]:
    """Whether a tag's samples add up, judged as it is for "how much"."""

    def is_amount(name: str) -> bool:
        index = turn.asked.context.index if turn.asked else None
        if index is None or index.named(name) is None:
            return False
        reading = Reading(Slots("", turn.language, [], Subject([name])), index)
        return reading.is_additive and not reading.is_counter

    return is_amount


def _change(turn: Turn, order: Order, made: Draft) -> None:
    if not order.numbers:
        if order.panels or not (order.title or order.period or order.refresh is not None):
            raise Rejected("Give numbers with panels or a title; or a title, period or refresh.")
        if order.period:  # a period with no data at all is refused
            following = (one for one in made.dashboard.panels if one.follows_the_period)
            made.must_show = {panel.id for panel in following}
        return
    if len(order.panels) not in (0, 1, len(order.numbers)):
        raise Rejected("Give one entry in panels, or one for each of numbers.")
    replaced = {}
    for place, old in enumerate(_numbered(made.dashboard, order)):
        new = old.changed(title=order.title or old.title)
        if order.panels:
            wanted = order.panels[place % len(order.panels)]
            moves = "tags" in wanted.model_fields_set and "tables" not in wanted.model_fields_set
            base = old.request.model_copy(update={"tables": ()}) if moves else old.request
            request = wanted.request(base)
            operations.check(turn.job(request))
            fresh = editing.panels_for(request, turn.catalog)
            is_tile = len(fresh) == 1 and fresh[0].kind == "tile"
            new = new.changed(
                request=fresh[0].request if is_tile else editing.anchored(request, turn.catalog),
                kind="tile" if is_tile else "chart",
                title=wanted.title
                or order.title
                or (old.title if request.tags == old.request.tags else None),
            )
            if "periods" in wanted.model_fields_set:
                new = new.changed(period=None)
            made.must_show.add(old.id)
        replaced[old.id] = new
    panels = [replaced.get(panel.id, panel) for panel in made.dashboard.panels]
    made.dashboard = made.dashboard.changed(panels=panels)


def _remove(turn: Turn, order: Order, made: Draft) -> None:
    gone = _numbered(made.dashboard, order)
    made.dashboard = made.dashboard.changed(
        panels=[panel for panel in made.dashboard.panels if panel not in gone]
    )


def _numbered(dashboard: Dashboard, order: Order) -> list[Panel]:
    panels = dashboard.numbered
    if not order.numbers or max(order.numbers) > len(panels):
        raise Rejected(f"Give numbers from 1 to {len(panels)}. The action show lists the panels.")
    return [panels[number - 1] for number in order.numbers]


_EDITS = {"add": _add, "change": _change, "remove": _remove}


def _title(turn: Turn, order: Order, dashboard: Dashboard) -> Message:
    """After the tags that were named, or else the tables, if their names say anything."""
    about, tables = order.about or Request(), tuple(dashboard.tables)
    is_of_tables = not about.tags and (
        order.about or (order.action == "create" and not order.panels)
    )
    shown = dict.fromkeys(tag for panel in dashboard.numbered for tag in panel.request.tags)
    is_telling = any(letter.isalpha() for letter in "".join(tables))
    tags = () if is_of_tables and is_telling else about.tags or tuple(shown)
    request = Request(tags=tags, tables=tables, labels=about.labels)
    return Message("dashboard.named", subject=titles.subject_of(request, turn.catalog))


def _unused(turn: Turn, title: str) -> str:
    """So that a title is enough to say which one is meant."""
    taken = set(finding.store_of(turn).titles().values())
    stem = title[: MOST_TITLE_CHARACTERS - len(" (1000)")]
    names = (title[:MOST_TITLE_CHARACTERS], *(f"{stem} ({n})" for n in range(2, len(taken) + 3)))
    return next(one for one in names if one not in taken)
