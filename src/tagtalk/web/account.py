"""Logging in and out, and a user's own password and API tokens."""

import logging
from collections.abc import Hashable
from datetime import datetime
from typing import Annotated

import anyio
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field, SecretStr

from tagtalk.chat.access import SESSION_SECONDS, Access, spelled
from tagtalk.domain.account import Token, User
from tagtalk.web.limits import Busy, Rate
from tagtalk.web.reach import is_encrypted
from tagtalk.web.users import COOKIE, CurrentUser, credential_of

_log = logging.getLogger(__name__)

Password = Annotated[SecretStr, Field(max_length=1000)]


class Login(BaseModel):
    name: str = Field(max_length=200)
    password: Password


class PasswordChange(BaseModel):
    current: Password
    new: Password


class TokenRequest(BaseModel):
    label: str = ""


class NewToken(BaseModel):
    id: str
    label: str
    created: datetime
    secret: str = Field(description="It is not shown again.")


class _Guesses:
    """Checks passwords, and slows down whoever keeps giving wrong ones.

    One address uses up its own tries long before the name's, so it cannot lock the user out.
    """

    def __init__(self, access: Access) -> None:
        self._access = access
        self._of_name_from_address = Rate(5, 300)
        self._from_address = Rate(30, 300)
        self._of_name = Rate(30, 300)
        self._threads = anyio.CapacityLimiter(2)  # each hash takes 64 MB

    async def check(self, request: Request, name: str, password: SecretStr) -> User | None:
        name, address = spelled(name), request.client and request.client.host
        counts: list[tuple[Rate, Hashable]] = [
            (self._of_name_from_address, (name, address)),
            (self._from_address, address),
            (self._of_name, name),
        ]
        if wait := max(rate.wait(key) for rate, key in counts):
            raise Busy(f"Too many wrong passwords. Try again in {wait} s.", wait)
        for rate, key in counts:  # before the check, so that guesses sent together all count
            rate.spend(key)
        user = await anyio.to_thread.run_sync(
            self._access.accounts.with_password,
            name,
            password.get_secret_value(),
            limiter=self._threads,
        )
        for rate, key in counts if user else ():
            rate.refund(key)
        return user


async def _in_person(request: Request, user: CurrentUser) -> User:
    """A stolen token must not be able to make another, which would outlive it."""
    if not user.name:
        raise HTTPException(404, "There are no accounts. To make one, run: tagtalk user add NAME")
    credential = credential_of(request)
    if credential is None or credential[0] != "session":
        raise HTTPException(403, "An API token cannot manage its account. Log in on the page.")
    return user


InPerson = Annotated[User, Depends(_in_person)]


def router(access: Access) -> APIRouter:
    routes, guesses, credentials = APIRouter(tags=["account"]), _Guesses(access), access.credentials

    async def start_session(request: Request, response: Response, user: User) -> None:
        secret = await anyio.to_thread.run_sync(credentials.start_session, user.name)
        # Lax, so that a link to a report in a mail opens. The guard refuses other sites' writes.
        secure = is_encrypted(request) or request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            COOKIE, secret, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )

    @routes.post("/api/v1/session", openapi_extra={"security": []})
    async def log_in(login: Login, request: Request, response: Response) -> User:
        """Sets the session's cookie. A program sends an API token instead."""
        user = await guesses.check(request, login.name, login.password)
        if user is None:  # the name is not logged, as people type their password there
            raise HTTPException(401, "The name or the password is wrong.")
        await start_session(request, response, user)
        _log.info("login", extra={"user": user.name})
        return user

    @routes.delete("/api/v1/session", status_code=204)
    def log_out(request: Request, response: Response) -> None:
        """Ends this session, and closes its WebSockets."""
        if secret := request.cookies.get(COOKIE):
            credentials.end_session(secret)
        response.delete_cookie(COOKIE, httponly=True)

    @routes.put("/api/v1/account/password", status_code=204)
    async def change_password(
        change: PasswordChange, user: InPerson, request: Request, response: Response
    ) -> None:
        """Ends the user's other sessions."""
        if not await guesses.check(request, user.name, change.current):
            raise HTTPException(403, "The current password is wrong.")
        new = change.new.get_secret_value()
        await anyio.to_thread.run_sync(access.accounts.set_password, user.name, new)
        await start_session(request, response, user)

    @routes.get("/api/v1/account/tokens")
    def list_tokens(user: InPerson) -> list[Token]:
        """The user's API tokens, without their secrets."""
        return credentials.tokens(user.name)

    @routes.post("/api/v1/account/tokens", status_code=201)
    def add_token(wanted: TokenRequest, user: InPerson) -> NewToken:
        """A token has all its user's rights, but for managing the account."""
        token, secret = credentials.add_token(user.name, wanted.label)
        return NewToken(id=token.id, label=token.label, created=token.created, secret=secret)

    @routes.delete("/api/v1/account/tokens/{token}", status_code=204)
    def revoke_token(token: str, user: InPerson) -> None:
        """The token is refused from the next request on."""
        if not credentials.revoke_token(user.name, token):
            raise HTTPException(404, "You have no such token. It may be revoked already.")

    return routes
