"""Who is asking."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException
from starlette.requests import HTTPConnection


@dataclass(frozen=True)
class User:
    name: str  # the owner of what they store; empty where there are no accounts
    is_admin: bool


def _current(connection: HTTPConnection) -> User:
    user: User = connection.scope.get("user") or User("", is_admin=True)
    return user


CurrentUser = Annotated[User, Depends(_current)]


def _administrator(user: CurrentUser) -> User:
    if not user.is_admin:
        raise HTTPException(403, "Only an administrator can do this. Ask one.")
    return user


Admin = Annotated[User, Depends(_administrator)]
