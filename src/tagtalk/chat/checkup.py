"""Whether Tagtalk is set up to work. It contacts only what the user has configured."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tagtalk import ingest
from tagtalk.chat import models
from tagtalk.chat.access import Access
from tagtalk.chat.connections import Connections
from tagtalk.chat.providers import Providers
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.errors import TagtalkError
from tagtalk.store.database import migrations
from tagtalk.store.secrets import Secrets

State = Literal["ok", "warning", "problem"]
_Verdicts = Iterator[tuple[State, str]]

_TOO_LITTLE_BYTES, _LITTLE_BYTES = 50_000_000, 1_000_000_000


@dataclass(frozen=True)
class Check:
    topic: str
    state: State
    message: str  # with the remedy, unless all is well


def checks() -> Iterator[Check]:
    """Each is given as soon as it is known. One that fails does not stop the rest."""
    try:
        workspace = Workspace(tz="UTC")
    except TagtalkError as error:
        yield Check("Home", "problem", str(error))
        return
    said = set()  # a store that cannot be read would fail every later check in the same words
    with workspace:
        for topic, check in _CHECKS.items():
            try:
                yield from (Check(topic, *verdict) for verdict in check(workspace))
            except TagtalkError as error:
                if str(error) not in said:
                    yield Check(topic, "problem", str(error))
                said.add(str(error))


def _home(workspace: Workspace) -> _Verdicts:
    home = workspace.home
    try:
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        remedy = "Check its permissions, or set TAGTALK_HOME to another folder."
        yield "problem", f"{home} cannot be written ({error.strerror}). {remedy}"
        return
    if os.name == "posix" and home.stat().st_mode & 0o055:
        yield "warning", f"Other users of this computer can read {home}. Run: chmod 700 '{home}'"
    else:
        yield "ok", str(home)


def _zone(_: Workspace) -> _Verdicts:
    with Workspace() as in_system_zone:
        yield "ok", in_system_zone.zone_of().key


def _disk(workspace: Workspace) -> _Verdicts:
    # An upload waits in the temporary folder, which may be on another disk.
    folders = {Path(tempfile.gettempdir()): "TMPDIR", workspace.home: "TAGTALK_HOME"}
    for folder in {one.stat().st_dev: one for one in folders}.values():
        free = shutil.disk_usage(folder).free
        state: State = "problem" if free < _TOO_LITTLE_BYTES else "warning"
        remedy = f"Free some space, or set {folders[folder]} to a folder on another disk."
        told = f"{free / 1e9:,.2f} GB free for {folder}."
        yield ("ok", told) if free >= _LITTLE_BYTES else (state, f"{told} {remedy}")


def _store(workspace: Workspace) -> _Verdicts:
    store = workspace.store
    Secrets(workspace.home).names("")  # raises if their file is damaged
    if not store.path.exists():
        yield "ok", "Nothing is stored yet."
        return
    with store.connection() as database:
        [(fault,)] = database.execute("PRAGMA integrity_check(1)")
    if fault == "ok":
        yield "ok", f"{store.path} is whole, in format {len(migrations())}."
    else:
        remedy = "Restore it from a backup, or move it away to start again with your tables."
        yield "problem", f"{store.path} is damaged. {remedy}"


def _tables(workspace: Workspace) -> _Verdicts:
    tables = ingest.Library(workspace.home / "tables").catalog().tables
    damaged = [table.name for table in tables if not all(map(_is_parquet, table.files))]
    for name in damaged:
        remedy = "Restore it from a backup, or import its files again with --replace."
        yield "problem", f"A file of the table {name} is missing or damaged. {remedy}"
    if not tables:
        yield "ok", "None is imported. To add one, run: tagtalk import FILE"
    elif not damaged:
        yield "ok", f"{len(tables):,}, with {sum(table.rows for table in tables):,} rows."


def _is_parquet(file: Path) -> bool:
    import pyarrow.parquet

    try:
        pyarrow.parquet.read_metadata(file)
    except (OSError, ValueError):
        return False
    return True


def _model(workspace: Workspace) -> _Verdicts:
    spec, local = workspace.chat().model, models.local_model()  # raises if it cannot be used
    download = "Run: tagtalk model download"
    if spec == "local" and not local.is_prepared:
        yield "warning", f"local, whose first question will take a minute or two. {download}"
    elif spec == "none" and not local.is_downloaded:
        yield "ok", f"none: the rules alone. The local model is optional. {download}"
    else:
        yield "ok", spec


def _providers(workspace: Workspace) -> _Verdicts:
    """Those with a listed or a chosen model. A key in the environment is not enough."""
    desk = workspace.desk()
    providers, chosen = Providers(desk), desk.store.setting("model", desk.owner) or ""
    in_use = [
        one.kind for one in providers.listed() if one.models or chosen.startswith(f"{one.kind}:")
    ]
    for kind in in_use:
        check = providers.check(kind)
        state: State = "problem" if not check.ok else "warning" if check.missing else "ok"
        yield state, f"{kind}: {check.message}"
    if not in_use:
        yield "ok", "None is set up. They are optional: see Settings on the page."


def _connections(workspace: Workspace) -> _Verdicts:
    connections = Connections(workspace)
    saved = connections.saved()
    for one in saved:
        report = connections.test(one.name)
        yield "ok" if report.state == "ok" else "problem", f"{one.name}: {report.message}"
    if not saved:
        yield "ok", "None is saved."


def _accounts(workspace: Workspace) -> _Verdicts:
    users = Access(workspace).accounts.users()
    if users:
        names = ", ".join(user.name for user in users if user.is_admin)
        yield "ok", f"{len(users):,}, so a login is needed. Administrators: {names}."
    else:
        yield "ok", "None, so it serves this computer alone. For a team: tagtalk user add NAME"


_CHECKS: dict[str, Callable[[Workspace], _Verdicts]] = {
    "Home": _home,
    "Disk": _disk,
    "Store": _store,
    "Zone": _zone,
    "Tables": _tables,
    "Connections": _connections,
    "Providers": _providers,
    "Model": _model,
    "Accounts": _accounts,
}
