"""What every database says when it fails, and how a lost connection is tried again."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import ConnectionLost, LoginRefused, SourceError, Stopped, UsageError

CONNECT_SECONDS = 5
PAUSES = (0.05, 0.25, 0.75)  # seconds before each further try
T = TypeVar("T")


def retrying(read: Callable[[], T], stop: threading.Event | None = None) -> T:
    """Reading changes nothing, so it is safe to repeat."""
    stop = stop or threading.Event()
    deadline = math.inf
    for pause in PAUSES:
        try:
            return read()
        except ConnectionLost:
            deadline = min(deadline, time.monotonic() + CONNECT_SECONDS / 2)
            if time.monotonic() > deadline:  # each try is a long wait for a silent host
                raise
            if stop.wait(pause):
                raise Stopped("Stopped.") from None
    return read()


# Raise these `from None`: a driver's exception may hold the password.


def lost(connection: Connection, cause: object) -> ConnectionLost:
    return ConnectionLost(
        f"The database {connection} cannot be reached ({_brief(connection, cause)}). "
        "Check that it is running and that its address is right, then try again."
    )


def login_refused(connection: Connection) -> LoginRefused:
    if not connection.password:
        return LoginRefused(f"The database {connection} refused the login. Give a password.")
    wrong = "user name or password" if connection.user else "password or token"
    return LoginRefused(f"The database {connection} refused the login: the {wrong} is wrong.")


def failed(connection: Connection, cause: object) -> SourceError:
    return SourceError(f"The database {connection} could not answer: {_brief(connection, cause)}.")


def _brief(connection: Connection, cause: object) -> str:
    words = connection.without_password(str(cause)).strip()
    return words.partition("\n")[0][:300].rstrip(". ") or type(cause).__name__


def check_options(connection: Connection, known: Sequence[str]) -> None:
    if any(option not in known for option in connection.options):
        raise UsageError(
            f"The URL has an option that is not known. It may have: table, tz, {', '.join(known)}."
        )
