"""A user's data and settings, which any number of chats share."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from zoneinfo import ZoneInfo

import platformdirs

from tagtalk import ingest
from tagtalk.analyst.desk import Desk
from tagtalk.analyst.starters import starters
from tagtalk.chat.databases import Databases
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.connection import is_url
from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.imports import ImportOptions, ImportPreview, ImportReport
from tagtalk.domain.times import zone_named
from tagtalk.embedded.cache import cache_folder
from tagtalk.sources.combined import Combined
from tagtalk.sources.parquet import ParquetSource
from tagtalk.store import Store
from tagtalk.store.accounts import Accounts
from tagtalk.store.connections import SavedConnections
from tagtalk.store.scratch import Scratch
from tagtalk.wording import Voice
from tagtalk.wording.markdown import escaped

if TYPE_CHECKING:  # an import of files needs none of these
    from tagtalk.agent import Model
    from tagtalk.chat.conversation import Chat
    from tagtalk.reading.name_index import NameIndex

SECONDS_FOR_A_DATABASE = 10  # that a server waits for its catalog, before it goes on without


class Workspace:
    """With `data` or a `source` it holds that alone. Else what has been saved, or the demo.

    A source is a database's URL, or the name of a saved connection.
    """

    def __init__(
        self,
        data: Sequence[object] = (),
        *,
        source: str | Sequence[str] | None = None,
        tz: str | None = None,
        options: ImportOptions | None = None,
        progress: Callable[[str, float], None] | None = None,
        home: Path | None = None,
    ) -> None:
        sources = [source] if isinstance(source, str) else list(source or ())
        sources += [str(item) for item in data if is_url(item)]
        data = [item for item in data if not is_url(item)]
        options = options or ImportOptions()
        tz = tz or options.zone
        self.zone = zone_named(tz) if tz else _system_zone()
        self.home = _usable_home(home)
        self.store = Store(self.home / "tagtalk.sqlite")
        self.is_served = False  # the server sets it
        self.model_file: Path | None = None  # of its --model local:FILE; the server sets it too
        self._is_zone_given = bool(tz)
        self.saves_imports = not data and not sources
        self.import_reports: list[ImportReport] = []
        self._scratch = Scratch()
        self.scratch = self._scratch.path  # deleted on closing, or by the next one after a crash
        self._library = ingest.Library(
            self.home / "tables" if self.saves_imports else self.scratch / "data"
        )
        self._demo = ingest.Library(self.scratch / "demo")
        self._lock = threading.RLock()
        self._index: tuple[Hashable, NameIndex] | None = None
        saved = SavedConnections(self.store, self.home)
        self.databases = Databases(saved, self.home, self.zone, self.saves_imports)
        self.source = Combined(
            ParquetSource(self._imported),
            self.databases.current,
            lambda: SECONDS_FOR_A_DATABASE if self.is_served else None,
        )
        try:
            if sources:
                options = self.databases.open(sources, options, has_files=bool(data))
            self._import(data, options, progress or (lambda name, share: None))
        except BaseException:
            self.close()
            raise

    @property
    def is_demo(self) -> bool:
        has_data = self._library.catalog().tables or self.databases.current()
        return self.saves_imports and not has_data

    @property
    def catalog(self) -> Catalog:
        return self.source.catalog()

    def names(self) -> tuple[NameIndex, Glossary]:
        """The index of names, which is built again only when the data or an alias changes."""
        from tagtalk.reading.name_index import NameIndex

        glossary, catalog = self.store.glossary(), self.source.catalog(age=0)
        with self._lock:
            key = (id(catalog), tuple(glossary.aliases.items()))  # the index keeps it alive
            if self._index is None or self._index[0] != key:
                self._index = key, NameIndex(catalog, glossary.aliases)
            return self._index[1], glossary

    def preview(self, path: Path, options: ImportOptions, owner: str = "") -> ImportPreview:
        return ingest.preview(path, self._in_zone(path, options, owner))

    def add(
        self,
        data: object,
        options: ImportOptions,
        progress: Callable[[float], None] | None = None,
        owner: str = "",
    ) -> list[ImportReport]:
        """The table is for everyone. `owner` is who adds it."""
        return self._library.add(data, self._in_zone(data, options, owner), progress)

    def remove(self, table: str) -> None:
        self._library.remove(table)

    def starters(self, language: str, table: str | None = None, owner: str = "") -> list[str]:
        catalog, zone = self.catalog, self.zone_of(owner)
        if not catalog.tables:
            return []
        richest = max(catalog.tables, key=lambda one: len(one.tags))
        chosen = catalog.tables_by_name.get(table or "", richest)
        return list(map(Voice(language, zone).plain, starters(catalog, chosen, zone)))

    def zone_of(self, owner: str = "") -> ZoneInfo:
        """A user's own choice, unless --tz has made it for the one user that there is."""
        if self._is_zone_given and not (owner and self.is_served):
            return self.zone
        chosen = self.store.setting("zone", self.desk(owner).owner)
        return zone_named(chosen) if chosen else self.zone

    def desk(self, owner: str = "", is_admin: bool | None = None) -> Desk:
        """Whoever can run the program itself acts as the first administrator."""
        if not owner:
            owner, is_admin = Accounts(self.store, self.home).first_administrator(), True
        return Desk(
            self.home,
            self.store,
            self.source,
            owner,
            bool(is_admin),
            self.is_served,
            self.saves_imports,
        )

    def without_paths(self, message: str, reader: str | None) -> str:
        """The server's disk is not that of a user with an account, or of a stranger (None)."""
        if reader == "":
            return message
        short = {self.model_file: self.model_file.name} if self.model_file else {}
        short |= dict.fromkeys((self.scratch, self.home, cache_folder()), "…")
        for path, shown in short.items():
            message = message.replace(str(path), shown).replace(escaped(str(path)), escaped(shown))
        return message

    def chat(
        self,
        model: str | Model | None = None,
        illustrate: bool = False,
        *,
        owner: str = "",
        is_admin: bool | None = None,
        snapshot: str | None = None,
    ) -> Chat:
        """With `illustrate`, answers come with a chart in `figures` even if none was asked for."""
        from tagtalk.chat.conversation import Chat

        return Chat(self, model, illustrate, desk=self.desk(owner, is_admin), snapshot=snapshot)

    def close(self) -> None:
        self.databases.close()
        self.source.close()
        self._scratch.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _imported(self) -> Catalog:
        if not self.is_demo:
            return self._library.catalog()
        with self._lock:
            if not self._demo.catalog().tables:
                ingest.add_demo(self._demo, datetime.now(self.zone), self.zone.key)
            return self._demo.catalog()

    def _in_zone(self, data: object, options: ImportOptions, owner: str) -> ImportOptions:
        """Times with no offset are on the clock of the table that they join, or else the user's."""
        name = options.table or (ingest.table_names([data])[0] if isinstance(data, Path) else "")
        joined = None if options.replace else self._library.catalog().tables_by_name.get(name)
        zone = options.zone or (joined and joined.zone) or self.zone_of(owner).key
        return options.model_copy(update={"zone": zone})

    def _import(
        self, data: Sequence[object], options: ImportOptions, progress: Callable[[str, float], None]
    ) -> None:
        items = [Path(item) if isinstance(item, str | os.PathLike) else item for item in data]
        paths = list(dict.fromkeys(item for item in items if isinstance(item, Path)))
        frames = [item for item in items if not isinstance(item, Path)]
        names = ingest.table_names(paths)
        names += ["data" if len(frames) == 1 else f"data{n}" for n in range(1, len(frames) + 1)]
        for item, name in zip([*paths, *frames], names, strict=True):
            named = options.model_copy(update={"table": options.table or name})
            self.import_reports += self.add(item, named, partial(progress, name))


def connect(
    data: Any = None,
    *,
    tz: str | None = None,
    model: str | Model | None = None,
    options: ImportOptions | None = None,
) -> Chat:
    """Open a chat on a path, a DataFrame, a URL or a list of them; by default on what is saved.

    tz: the zone of questions, answers, and times that have no offset. By default the system's.
    model: "none" for the rules alone, "local", or a provider such as "anthropic:NAME".
        A model from `tagtalk.agent.providers` will do too, for settings of your own.
    options: settles how the data is read, where that cannot be told from it.
    """
    from tagtalk.chat.conversation import Chat

    items = [] if data is None else list(data) if isinstance(data, list | tuple) else [data]
    workspace = Workspace(items, tz=tz, options=options)
    try:
        return Chat(workspace, model, on_close=workspace.close)
    except BaseException:
        workspace.close()
        raise


def _usable_home(home: Path | None) -> Path:
    home = home or Path(
        os.environ.get("TAGTALK_HOME") or platformdirs.user_data_dir("tagtalk", appauthor=False)
    )
    try:
        home.expanduser().mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise UsageError(
            f"The folder {home} cannot be used ({error.strerror}). Set TAGTALK_HOME to another."
        ) from error
    return home.expanduser().absolute()


def _system_zone() -> ZoneInfo:
    import tzlocal

    try:
        return zone_named(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError, UsageError):
        raise UsageError("The system's time zone is not clear. Give one, as in --tz UTC.") from None
