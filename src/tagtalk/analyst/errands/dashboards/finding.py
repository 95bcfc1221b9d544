"""Which dashboard is meant."""

from tagtalk.analyst.turn import Turn
from tagtalk.domain.dashboard import Dashboard
from tagtalk.domain.result import MOST_CHOICES, CannotAnswer, Message
from tagtalk.reading.name_index import whole_key
from tagtalk.store.dashboards import DashboardStore


def store_of(turn: Turn) -> DashboardStore:
    return DashboardStore(turn.desk.store, turn.desk.owner)


def owns_any(turn: Turn) -> bool:
    return any(one.owner == turn.desk.owner for one in store_of(turn).visible())


def meant(turn: Turn, name: str | None) -> Dashboard:
    """By its id or title. With no name, the conversation's, or the only one."""
    every = store_of(turn).visible()
    if not every:
        raise CannotAnswer("no_data", Message("dashboard.none_yet"))
    if name:
        found = [one for one in every if name in (one.id, one.title)][:1]
        found = found or [one for one in every if whole_key(name) == whole_key(one.title)]
        found = found or [one for one in every if whole_key(name) in whole_key(one.title)]
    else:
        found = [one for one in every if one.id == turn.memory.dashboard]
        found = found or [one for one in every if one.owner == turn.desk.owner] or every
    if len(found) == 1:
        return found[0]
    question = Message("dashboard.which") if found else Message("dashboard.unknown", name=name)
    titles = list(dict.fromkeys(one.title for one in found or every))
    raise CannotAnswer("clarify", question, choices=titles[:MOST_CHOICES])


def own(turn: Turn, name: str | None) -> Dashboard:
    found = meant(turn, name)
    if found.owner != turn.desk.owner:
        refusal = Message("dashboard.not_yours", title=found.title, owner=found.owner)
        raise CannotAnswer("declined", refusal)
    return found
