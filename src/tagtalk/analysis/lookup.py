"""Finds what a request names in the catalog. A name that matches nothing is asked about."""

from collections.abc import Iterable, Sequence

from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.request import Request
from tagtalk.domain.result import MOST_CHOICES, CannotAnswer, Message


def nearest(name: str, known: Iterable[str]) -> list[str]:
    from rapidfuzz import fuzz, process, utils

    found = process.extract(
        name,
        list(dict.fromkeys(known)),
        scorer=fuzz.WRatio,
        processor=utils.default_process,
        limit=MOST_CHOICES,
    )
    return [match[0] for match in found]


def unknown(kind: str, name: str, known: Iterable[str]) -> CannotAnswer:
    choices = nearest(name, known)
    question = Message(f"clarify.unknown_{kind}", name=name, choices=choices)
    return CannotAnswer("clarify", question, choices=choices)


def tables_of(request: Request, catalog: Catalog) -> list[Table]:
    """The named tables, or all; without those that lack a label which the request relies on."""
    if not catalog.tables:
        raise CannotAnswer("no_data", Message("no_data.nothing"))
    for name in request.tables:
        if name not in catalog.tables_by_name:
            raise unknown("table", name, catalog.tables_by_name)
    tables = [catalog.tables_by_name[name] for name in dict.fromkeys(request.tables)]
    tables = tables or list(catalog.tables)
    by_label = None if grouping_state(request, catalog) else request.by_label
    for column in filter(None, [*(wanted.column for wanted in request.labels), by_label]):
        having = [table for table in tables if column in table.labels_by_name]
        if not having:
            raise unknown("label", column, (x.name for table in tables for x in table.labels))
        tables = having
    for wanted in request.labels:
        _check_values(wanted.values, [table.labels_by_name[wanted.column] for table in tables])
    return tables


def grouping_state(request: Request, catalog: Catalog) -> tuple[Table, Tag] | None:
    """The state tag that `by_label` names, if it names no label. One in a named table is first."""
    name = request.by_label
    if not name or any(name in table.labels_by_name for table in catalog.tables):
        return None
    tables = sorted(catalog.tables, key=lambda table: table.name not in request.tables)
    found = ((table, table.tags_by_name.get(name)) for table in tables)
    return next(((table, tag) for table, tag in found if tag and tag.is_state), None)


def _check_values(values: Sequence[str], labels: list[Label]) -> None:
    if any(label.distinct > len(label.values) for label in labels):
        return  # the catalog does not list them all
    known = [value for label in labels for value in label.values]
    for value in values:
        if value not in known:
            raise unknown("value", value, known)


def tags_named(name: str, tables: Sequence[Table]) -> list[tuple[Table, Tag]]:
    """Every tag of that name. `table.tag` picks one of several."""
    found = [(table, table.tags_by_name[name]) for table in tables if name in table.tags_by_name]
    found = found or [
        (table, tag)
        for table in tables
        if name.startswith(f"{table.name}.")
        and (tag := table.tags_by_name.get(name[len(table.name) + 1 :]))
    ]
    if not found:
        raise unknown("tag", name, (tag.name for table in tables for tag in table.tags))
    return found


def tags_of(request: Request, catalog: Catalog) -> dict[Table, tuple[Tag, ...]]:
    """The tags asked about, by table. With none named, all of them."""
    tables = tables_of(request, catalog)
    if not request.tags:
        return {table: table.tags for table in tables}
    chosen: dict[Table, dict[str, Tag]] = {}
    for name in request.tags:
        for table, tag in tags_named(name, tables):
            chosen.setdefault(table, {})[tag.name] = tag
    return {table: tuple(tags.values()) for table, tags in chosen.items()}


def condition_tag(name: str, home: Table, catalog: Catalog) -> tuple[Table, Tag]:
    """The tag that a condition tests: the one beside the data asked about, if there is one."""
    if name in home.tags_by_name:
        return home, home.tags_by_name[name]
    found = tags_named(name, catalog.tables)
    if len(found) > 1:
        choices = [f"{table.name}.{tag.name}" for table, tag in found][:MOST_CHOICES]
        raise CannotAnswer("clarify", Message("clarify.which", choices=choices), choices=choices)
    table, tag = found[0]
    for label in table.labels:
        # Of several stations' values at one time, none is "the" value.
        if label.splits_series and label.distinct > 1 and label.name not in home.labels_by_name:
            question = Message("unmatched", tag=tag.name, column=label.name, table=home.name)
            raise CannotAnswer("clarify", question)
    return table, tag
