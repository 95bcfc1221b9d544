"""A process's temporary folder. One that a killed process has left is deleted by the next."""

import os
import shutil
import sys
import tempfile
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from tagtalk.domain.errors import UsageError

_PREFIX = "tagtalk-scratch-"
_MARK = "locked"  # made after the lock is taken, so that a folder is never swept before that


class Scratch:
    """The system releases the folder's lock when the process ends, however it ends."""

    def __init__(self) -> None:
        held = ExitStack()
        try:
            _sweep()
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        except OSError as error:
            raise UsageError(
                f"No temporary folder can be made ({error.strerror}). Free some space, or set "
                "TMPDIR to a folder on another disk."
            ) from error
        if _lock(self.path, held):
            with suppress(OSError):
                (self.path / _MARK).touch()
        held.callback(shutil.rmtree, self.path, ignore_errors=True)
        self.close = weakref.finalize(self, held.close)


def _sweep() -> None:
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_MARK}"):
        with ExitStack() as held:
            if _lock(mark.parent, held):
                shutil.rmtree(mark.parent, ignore_errors=True)


def _lock(folder: Path, held: ExitStack) -> bool:
    """False if it is in use or another user's, or if this system has no locks on folders."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.fstat(descriptor).st_uid == os.getuid()
    except OSError:
        return False
