"""Settings: preferences, the glossary and webhooks, and the way to its other routes."""

from datetime import time
from typing import Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from tagtalk.chat import Workspace, settings, webhooks
from tagtalk.chat.access import Access
from tagtalk.chat.settings import Preferences
from tagtalk.chat.teaching import Taught, Teaching
from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary
from tagtalk.web import settings_databases, settings_models
from tagtalk.web.limits import run_place
from tagtalk.web.users import Admin, CurrentUser, User


class PreferenceChange(BaseModel):
    language: Literal["", "en", "ko"] | None = None
    zone: str | None = None


class Alias(BaseModel):
    name: str
    tag: str


class TagLimits(BaseModel):
    tag: str
    lower: float | None = None
    upper: float | None = None


class Shift(BaseModel):
    name: str
    start: time
    end: time


class Webhook(BaseModel):
    user: str
    address: str | None  # its scheme and host alone


class NewWebhook(BaseModel):
    url: str
    user: str | None = None


def router(workspace: Workspace, model: str | None = None) -> APIRouter:
    routes = APIRouter(tags=["settings"])

    routes.include_router(settings_models.router(workspace, model), prefix="/api/v1")
    for part in (_preferences, _glossary, _webhooks, settings_databases.router):
        routes.include_router(part(workspace), prefix="/api/v1/settings")
    return routes


def _preferences(workspace: Workspace) -> APIRouter:
    routes = APIRouter(prefix="/preferences")

    @routes.get("")
    def read_preferences(user: CurrentUser) -> Preferences:
        """Your language and time zone."""
        return settings.preferences(workspace, user.name)

    @routes.patch("")
    def change_preferences(change: PreferenceChange, user: CurrentUser) -> Preferences:
        """What is left out stays. An empty string undoes a choice."""
        settings.save_preferences(workspace, user.name, change.language, change.zone)
        return settings.preferences(workspace, user.name)

    return routes


def _glossary(workspace: Workspace) -> APIRouter:
    routes, teaching = APIRouter(prefix="/glossary"), Teaching(workspace)

    @routes.get("")
    def read_glossary() -> Glossary:
        """The aliases, limits and shifts, which all users share."""
        return workspace.store.glossary()

    @routes.put("/aliases", status_code=204)
    def add_alias(alias: Alias, _: Admin) -> None:
        """Gives a tag another name."""
        teaching.add_alias(alias.name, alias.tag)

    @routes.put("/limits", status_code=204)
    def set_limits(limits: TagLimits, _: Admin) -> None:
        """Sets a tag's limits, in its own unit."""
        teaching.set_limits(limits.tag, limits.lower, limits.upper)

    @routes.put("/shifts", status_code=204)
    def set_shift(shift: Shift, _: Admin) -> None:
        """Names hours of the day. They may run over midnight."""
        teaching.set_shift(shift.name, shift.start, shift.end)

    @routes.delete("/{kind}", status_code=204)
    def forget(kind: Taught, key: str, _: Admin) -> None:
        """Removes the entry that has this key in the glossary."""
        teaching.forget(kind, key)

    return routes


def _webhooks(workspace: Workspace) -> APIRouter:
    routes = APIRouter(prefix="/webhooks")

    def within_reach(user: User) -> list[str]:
        others = Access(workspace).accounts.users() if user.is_admin else []
        return list(dict.fromkeys([user.name, *(other.name for other in others)]))

    def whose(user: User, name: str | None) -> str:
        if name and name not in within_reach(user):
            raise UsageError("There is no such user, or their webhook is not yours to change.")
        return name or user.name

    @routes.get("")
    def list_webhooks(user: CurrentUser) -> list[Webhook]:
        """Your webhook, and for an administrator everyone's. The full address is never given."""
        return [
            Webhook(user=name, address=webhooks.webhook(workspace.desk(name)))
            for name in within_reach(user)
        ]

    @routes.put("", status_code=204)
    def set_webhook(new: NewWebhook, admin: Admin) -> None:
        """Sets where the results of your schedules are sent, or of another user's."""
        webhooks.set_webhook(workspace.desk(admin.name, True), new.url, whose(admin, new.user))

    @routes.delete("", status_code=204)
    def remove_webhook(asker: CurrentUser, user: str | None = None) -> None:
        """Removes your webhook, or as an administrator another user's."""
        webhooks.set_webhook(workspace.desk(asker.name, asker.is_admin), None, whose(asker, user))

    @routes.post("/test", status_code=204, dependencies=[Depends(run_place)])
    def test_webhook(asker: CurrentUser, user: str | None = None) -> None:
        """Posts a test message to the saved address. A refusal says why it did not arrive."""
        webhooks.try_webhook(workspace.desk(whose(asker, user)))

    return routes
