"""Who is asking. The guard has settled that before any route runs."""

from typing import Annotated, Literal

from fastapi import Depends, HTTPException
from starlette.requests import HTTPConnection

from tagtalk.domain.account import User

__all__ = ["COOKIE", "Admin", "CurrentUser", "User", "credential_of"]

COOKIE = "tagtalk_session"


def credential_of(connection: HTTPConnection) -> tuple[Literal["session", "token"], str] | None:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return "token", secret.strip()
    return ("session", connection.cookies[COOKIE]) if COOKIE in connection.cookies else None


async def _current(connection: HTTPConnection) -> User:
    user: User = connection.scope["user"]
    return user


CurrentUser = Annotated[User, Depends(_current)]


async def _administrator(user: CurrentUser) -> User:
    if not user.is_admin:
        raise HTTPException(403, "Only an administrator can do this. Ask one.")
    return user


Admin = Annotated[User, Depends(_administrator)]
