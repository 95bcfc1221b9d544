"""The databases that a workspace has open: those that it was given, or else the saved ones."""

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

from tagtalk.domain.connection import Connection, is_url
from tagtalk.domain.errors import TagtalkError, UsageError
from tagtalk.domain.imports import ImportOptions
from tagtalk.domain.layout import Layout
from tagtalk.sources import connecting
from tagtalk.sources.attached import Attached
from tagtalk.store.connections import SavedConnections

PASSWORD_VARIABLE = "TAGTALK_SOURCE_PASSWORD"
_MOST_NAMED = 12


class Databases:
    def __init__(
        self, saved: SavedConnections, home: Path, zone: ZoneInfo, use_saved: bool
    ) -> None:
        self.saved = saved
        self._cache, self._zone, self._use_saved = home / "catalogs", zone, use_saved
        self._open: list[Attached] = []
        self._lock = threading.Lock()

    def current(self) -> list[Attached]:
        """The saved ones are read each time, since another process may have changed them."""
        with self._lock:
            if self._use_saved:
                before, wanted = self._open, self.saved.all()
                self._open = [
                    next((one for one in before if one.connection == connection), None)
                    or self.attach(connection)
                    for connection in wanted
                ]
                for gone in set(before) - set(self._open):
                    gone.database.close()
            return self._open

    def attach(self, connection: Connection) -> Attached:
        return Attached(connection, connecting.open_source(connection, self._zone, self._cache))

    def open(
        self, sources: Sequence[str], options: ImportOptions, has_files: bool
    ) -> ImportOptions:
        """Connects to URLs or saved names. Gives the options that are left for the files."""
        connections = [self._given(source, options) for source in dict.fromkeys(sources)]
        for number, connection in enumerate(connections, 1):
            if str(connection) in (str(one.connection) for one in self._open):
                connection = replace(connection, name=f"{connection} #{number}")
            self._open.append(self.attach(connection))
        for one, ticket in [(one, one.ask()) for one in self._open]:
            one.wait(ticket, None)
            if problem := one.failure or unusable(one):
                raise problem
        layouts = [layout for one in self._open for layout in one.database.layouts()]
        left = {c: role for c, role in options.roles.items() if not has_column(layouts, c)}
        if left and not has_files:
            raise unknown_column(layouts, next(iter(left)))
        return options.model_copy(update={"table": None, "roles": left})

    def close(self) -> None:
        with self._lock:
            self._use_saved = False
            for one in self._open:
                one.database.close()

    def _given(self, source: str, options: ImportOptions) -> Connection:
        connection = None if is_url(source) else self.saved.named(source)
        if connection is None:
            connection = Connection.parse(source)
            password = connection.password or os.environ.get(PASSWORD_VARIABLE, "")
            connection = replace(connection, password=password)
        tables = tuple(filter(None, map(str.strip, (options.table or "").split(","))))
        roles = {**connection.roles, **options.roles}
        return replace(connection, tables=tables or connection.tables, roles=roles)


def unusable(attached: Attached) -> TagtalkError | None:
    """Why a database that has answered does not give the tables that were asked for."""
    connection, layouts = attached.connection, attached.database.layouts()
    for name in connection.tables:
        only = replace(connection, tables=(name,))
        if not any(only.names(layout.schema, layout.name) for layout in layouts):
            return UsageError(
                f"{connection} has no table {name!r} that this user may read. Check the name, or "
                "leave it out to see all the tables."
            )
    problems = [f"{layout.name}: {layout.problem}" for layout in layouts if layout.problem]
    if attached.catalog.tables and not (connection.tables and problems):
        return None
    if not problems:
        return UsageError(
            f"{connection} has no table that this user may read. Check the database's name in the "
            "URL, and the user's rights."
        )
    return UsageError(" ".join([f"A table of {connection} cannot be used.", *problems[:3]]))


def has_column(layouts: Sequence[Layout], spelt: str) -> bool:
    return any(
        spelt.casefold() == (prefix + column.name).casefold()
        for layout in layouts
        for prefix in ("", f"{layout.name}.", f"{layout.full_name}.")
        for column in layout.columns
    )


def unknown_column(layouts: Sequence[Layout], spelt: str) -> UsageError:
    names = list(dict.fromkeys(column.name for layout in layouts for column in layout.columns))
    some = ", ".join(map(repr, names[:_MOST_NAMED])) + "…" * (len(names) > _MOST_NAMED)
    return UsageError(f"There is no column {spelt!r} to give a role. The columns are {some}.")
