"""A database's catalog: which of its tables need another look before a question."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from tagtalk.domain.catalog import Catalog
from tagtalk.domain.errors import ConnectionLost, LoginRefused, SourceError
from tagtalk.domain.layout import DatabaseTable, Layout
from tagtalk.sources.server.engine import Listed
from tagtalk.sources.server.ledger import Bookkeeper, Ledger

MOST_TABLES = 200
_CACHE_FORMAT = 1
_SECONDS_FOR_QUIET_TABLES = 0.5  # in each look, for all those whose books show no change
_SECONDS_AFTER_A_FAILURE = 30


@dataclass
class _Entry:
    ledger: Ledger | None = None
    table: DatabaseTable | None = None
    failure: Layout | None = None  # with the reason as its problem
    looked_at: float = 0
    took: float = 0

    @property
    def layout(self) -> Layout | None:
        return self.failure or (self.ledger.layout if self.ledger else None)


class Books:
    def __init__(
        self, tables: Callable[[], list[Listed]], keeper: Bookkeeper, cache: Path | None
    ) -> None:
        self._tables, self._keeper, self._cache = tables, keeper, cache
        self._connection = keeper.connection
        self._lock = threading.Lock()
        self._entries: dict[tuple[str, str], _Entry] = {}
        self._layouts: list[Layout] = []

    def catalog(self) -> Catalog:
        with self._lock:
            wanted = [one for one in self._tables() if self._connection.wants(*_key(one))]
            usable = [one for one in wanted if not one.layout.problem]
            listed = {_key(one): one for one in usable[:MOST_TABLES]}
            self._entries = {key: self._entries.get(key) or _Entry() for key in listed}
            deadline = time.monotonic() + _SECONDS_FOR_QUIET_TABLES
            for key, entry in sorted(self._entries.items(), key=lambda item: item[1].looked_at):
                if _is_due(entry, listed[key], deadline):
                    self._look_at(entry, listed[key])
            entries = self._entries.values()
            too_many = f"Only {MOST_TABLES} tables are read. Name those that you need with --table."
            self._layouts = [
                *(entry.layout for entry in entries if entry.layout),
                *(one.layout for one in wanted if one.layout.problem),
                *(replace(one.layout, problem=too_many) for one in usable[MOST_TABLES:]),
            ]
            return Catalog(tuple(entry.table for entry in entries if entry.table))

    def layouts(self) -> list[Layout]:
        return self._layouts

    def _look_at(self, entry: _Entry, listed: Listed) -> None:
        """One table that cannot be read, such as a broken view, does not take down the others."""
        began, before = time.monotonic(), entry.ledger or self._recalled(listed)
        try:
            if before and _is_unchanged(before, listed):
                ledger = before
            else:
                ledger = self._keeper.brought_up_to_date(before, listed)
        except (ConnectionLost, LoginRefused):
            raise
        except SourceError as error:
            entry.failure = replace(listed.layout, problem=str(error))
        else:
            entry.ledger, entry.failure = ledger, None
            entry.table = None if ledger.layout.problem else self._keeper.table(ledger)
            if not ledger.is_small and (not before or before.settled is not ledger.settled):
                self._keep(ledger, listed)
        entry.looked_at = time.monotonic()
        is_recount = not (before and entry.ledger and before.counted_at == entry.ledger.counted_at)
        entry.took = 0 if is_recount else entry.looked_at - began

    # A large table's ledger is kept on disk, or each `tagtalk ask` would count it all again.

    def _file(self, listed: Listed) -> Path | None:
        connection = self._connection
        key = [_CACHE_FORMAT, connection.address, sorted(connection.roles.items()), _key(listed)]
        name = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]
        return self._cache / f"{name}.json" if self._cache else None

    def _recalled(self, listed: Listed) -> Ledger | None:
        with suppress(OSError, ValueError):
            if file := self._file(listed):
                saved = file.read_bytes()
                return TypeAdapter(Ledger).validate_json(saved)
        return None

    def _keep(self, ledger: Ledger, listed: Listed) -> None:
        with suppress(OSError):  # it only saves time
            if file := self._file(listed):
                file.parent.mkdir(exist_ok=True)
                draft = file.with_suffix(f".{os.getpid()}")
                draft.write_bytes(TypeAdapter(Ledger).dump_json(ledger))
                draft.replace(file)


def _key(listed: Listed) -> tuple[str, str]:
    return listed.layout.schema, listed.layout.name


def _is_unchanged(ledger: Ledger, listed: Listed) -> bool:
    is_same = ledger.found == listed.layout and ledger.mark == listed.mark
    return is_same and listed.mark.version is not None and not ledger.is_in_doubt


def _is_due(entry: _Entry, listed: Listed, deadline: float) -> bool:
    ledger, now = entry.ledger, time.monotonic()
    if entry.failure:
        return now > entry.looked_at + _SECONDS_AFTER_A_FAILURE
    if ledger is None or ledger.found != listed.layout:
        return True
    if _is_unchanged(ledger, listed):
        return False
    if ledger.layout.problem:  # only a table that was empty is likely to have mended
        return ledger.mark.rows != listed.mark.rows and not ledger.mark.rows
    if replace(ledger.mark, version=None) != replace(listed.mark, version=None):
        return True
    # The books lag, and none are kept of a view, so it is looked at while there is time.
    return now < deadline and (entry.took < 1 or now > entry.looked_at + 10 * entry.took)
