"""Writes the package by which Machbase Neo's side panel installs and uninstalls Tagtalk.

Its tab only links to Tagtalk. Neo's service proxy would let anyone past Neo's login, and a frame
would need Tagtalk to trust another page. Neo serves the package's files to all, so none holds a
secret.
"""

import json
import re
import shutil
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path, PurePosixPath, PureWindowsPath

from tagtalk.domain.connection import Connection, is_url
from tagtalk.domain.errors import UsageError
from tagtalk.render.templating import fill, text_of

_ACTIONS = ("install", "start", "stop", "uninstall")
_OLDEST_NEO = "8.5.2"
_ANY_ADDRESS = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Package:
    """Apart from `name` and `python`, these are options of `tagtalk serve`."""

    name: str
    python: str
    host: str
    port: int
    is_shared: bool
    source: str | None = None
    url: str | None = None

    def write(self, folder: Path) -> None:
        contents = self._contents()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(f"{folder} is there already. Name a new or empty folder.")
        is_new = not folder.exists()
        try:
            (folder / "scripts").mkdir(parents=True)
            for name, text in contents.items():
                (folder / name).write_text(text, "utf-8")
        except OSError as error:
            shutil.rmtree(folder if is_new else folder / "scripts", ignore_errors=True)
            raise UsageError(
                f"The package could not be written to {folder} ({error.strerror})."
            ) from None

    @property
    def place(self) -> str:
        """Where it has to be, in Neo's own file system."""
        return str(PurePosixPath("/", "work", "public", self.name))

    def _contents(self) -> dict[str, str]:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", self.name):
            raise UsageError("A package's name has only small letters, digits and hyphens.")
        if not (
            PurePosixPath(self.python).is_absolute() or PureWindowsPath(self.python).is_absolute()
        ):
            raise UsageError(
                "--python needs the whole path of Python on the computer that runs Neo."
            )
        settings = {
            "name": self.name,
            "folder": self.place,
            "port": self.port,
            "python": self.python,
        }
        settings_js = json.dumps(settings | {"arguments": self._arguments()}, indent=2)
        manifest = {
            "name": self.name,
            "version": version("tagtalk"),
            "minServerVersion": _OLDEST_NEO,
            "scripts": {action: f"./scripts/{action}.js" for action in _ACTIONS},
        }
        return {
            **{
                f"scripts/{name}": text_of(f"neo_package/scripts/{name}")
                for name in ("actions.js", "serve.js")
            },
            **{
                f"scripts/{action}.js": f'require("./actions").{action}();\n' for action in _ACTIONS
            },
            "scripts/settings.js": f"module.exports = {settings_js};\n",
            "main.html": self._tab(),
            "package.json": json.dumps(manifest, indent=2) + "\n",
        }

    def _arguments(self) -> list[str]:
        if self.source and is_url(self.source) and Connection.parse(self.source).password:
            raise UsageError(
                "Neo shows a package's files to anyone, so it cannot hold a password or a token. "
                "Save the connection with `tagtalk sources add`, and give its name as --source."
            )
        options = {
            "--host": self.host,
            "--port": str(self.port),
            "--source": self.source,
            "--url": self.url,
        }
        given = [part for option, value in options.items() if value for part in (option, value)]
        return ["-m", "tagtalk", "serve", "--no-browser", *given]

    def _tab(self) -> str:
        is_anywhere = self.host in _ANY_ADDRESS
        host = "localhost" if is_anywhere else f"[{self.host}]" if ":" in self.host else self.host
        return fill(
            "neo_package/main.html",
            url=self.url or f"http://{host}:{self.port}/",
            is_shared=self.is_shared,
            is_on_neos_host=is_anywhere and not self.url,
        )
