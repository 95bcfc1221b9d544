"""What every database says when it fails, and how a lost connection is tried again."""

import threading
from collections.abc import Callable
from typing import TypeVar

from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import ConnectionLost, LoginRefused, SourceError, Stopped

CONNECT_SECONDS = 5
PAUSES = (0.05, 0.25, 0.75)  # seconds before each further try
T = TypeVar("T")


def retrying(read: Callable[[], T], stop: threading.Event | None = None) -> T:
    """Reading changes nothing, so it is safe to repeat."""
    stop = stop or threading.Event()
    for pause in PAUSES:
        try:
            return read()
        except ConnectionLost:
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
