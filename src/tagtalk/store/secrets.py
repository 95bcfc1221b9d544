"""Passwords and keys, in a file that only its owner can read.

They are kept out of the SQLite file so that it can be backed up or sent for help without them.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagtalk.domain.errors import UsageError

FORMAT = 1
_Entries = dict[str, dict[str, dict[str, str]]]  # by owner, then by name: value and address


class Secrets:
    """A secret is saved with the address that it is for, and is given out for no other."""

    def __init__(self, home: Path) -> None:
        self._path = home / "secrets.json"

    def get(self, owner: str, name: str, address: str = "") -> str | None:
        entry = self._read().get(owner, {}).get(name)
        return entry["value"] if entry and entry["address"] == address else None

    def names(self, owner: str) -> list[str]:
        return sorted(self._read().get(owner, {}))

    def put(self, owner: str, name: str, value: str, address: str = "") -> None:
        with self._changing() as entries:
            entries.setdefault(owner, {})[name] = {"value": value, "address": address}

    def remove(self, owner: str, name: str | None = None) -> None:
        """With no name, all of the owner's."""
        with self._changing() as entries:
            if name is None:
                entries.pop(owner, None)
            else:
                entries.get(owner, {}).pop(name, None)

    def hand_over(self, owner: str, heir: str) -> None:
        with self._changing() as entries:
            entries[heir] = entries.pop(owner, {}) | entries.get(heir, {})

    def _read(self) -> _Entries:
        try:
            saved = json.loads(self._path.read_bytes())
            if saved["format"] > FORMAT:
                raise UsageError(f"{self._path} was written by a newer Tagtalk. Upgrade Tagtalk.")
            entries: _Entries = saved["secrets"]
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, KeyError, TypeError):
            raise UsageError(
                f"{self._path} cannot be read. Check its permissions, or delete it and enter the "
                "passwords and keys again."
            ) from None  # a parser's error holds the text
        return entries

    @contextmanager
    def _changing(self) -> Iterator[_Entries]:
        from filelock import FileLock

        try:
            with FileLock(self._path.with_suffix(".lock"), timeout=30):
                entries = self._read()
                yield entries
                self._write(entries)
        except OSError as error:
            raise UsageError(
                f"{self._path} cannot be written ({error.strerror or 'it is locked'}). "
                "Check the disk and the folder's permissions."
            ) from None

    def _write(self, entries: _Entries) -> None:
        # Its mode is 0600 from the first byte, and it takes the old file's place in one step.
        descriptor, draft = tempfile.mkstemp(dir=self._path.parent, prefix=".secrets-")
        try:
            with os.fdopen(descriptor, "w") as file:
                json.dump({"format": FORMAT, "secrets": entries}, file)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(self._path)
        finally:
            Path(draft).unlink(missing_ok=True)
