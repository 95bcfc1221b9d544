"""Names checked against the catalog. One that fits nothing is left, for the wall to ask about."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

from tagtalk.agent import Call, Context, Fix
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import Message
from tagtalk.reading.name_index import whole_key
from tagtalk.reading.question import read


def tag_names(ctx: Context[Turn], call: Call) -> Fix | None:
    turn, arguments = ctx.state, deepcopy(call.arguments)
    tables = turn.catalog.tables
    tags = {name for table in tables for name in table.tags_by_name}
    labels = [label for table in tables for label in table.labels]
    notes: list[Message] = []

    def mend(owner: Any, key: str, known: Collection[str]) -> None:
        given = owner.get(key) if isinstance(owner, dict) else None
        names = given if isinstance(given, list) else [given]
        for place, name in enumerate(names):
            if isinstance(name, str) and name not in known:
                meant = _respelt(name, known) or (_as_read(name, turn) if known is tags else None)
                if meant and meant != name:
                    names[place] = meant
                    owner[key] = names if isinstance(given, list) else meant
                    notes.append(Message("fixed.name", said=name, meant=meant))

    mend(arguments, "tags", tags)
    mend(arguments, "tables", turn.catalog.tables_by_name)
    mend(arguments, "by_label", {label.name for label in labels})
    whens = [period.get("when") for period in _objects(arguments.get("periods"))]
    for condition in (*_objects(arguments.get("conditions")), *whens):
        mend(condition, "tag", tags)
    for wanted in _objects(arguments.get("labels")):
        mend(wanted, "column", {label.name for label in labels})
        column = [label for label in labels if label.name == wanted.get("column")]
        mend(wanted, "values", {value for label in column for value in label.values})
    return noted(turn, arguments, notes)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _respelt(name: str, known: Collection[str]) -> str | None:
    """The one name that differs only by case and punctuation."""
    key = whole_key(name)
    found = [other for other in known if whole_key(other) == key]
    return found[0] if key and len(found) == 1 else None


def _as_read(name: str, turn: Turn) -> str | None:
    """A tag without its unit, an alias, or the question's own word for the tag that it names."""
    if not turn.asked or len(name) > 200:
        return None
    index, question = turn.asked.context.index, turn.asked.plan.slots
    whole = [index.entities[place] for place in index.whole.get(whole_key(name), ())]
    if len(whole) == 1 and whole[0].is_series:
        entity = whole[0]
        return entity.name if entity.kind == "tag" else f"{entity.name}.{entity.tag.name}"
    slots = read(name, turn.asked.context)
    is_sure = not (slots.doubt or slots.unread or slots.notes or slots.numbers)
    found = slots.subject.tags
    return found[0] if is_sure and len(found) == 1 and found[0] in question.subject.tags else None
