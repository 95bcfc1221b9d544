"""A user's language and zone."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tagtalk.domain.times import zone_named

if TYPE_CHECKING:
    from tagtalk.chat.workspace import Workspace


@dataclass(frozen=True)
class Preferences:
    """Each is empty until the user chooses."""

    language: str
    zone: str
    zone_in_use: str


def preferences(workspace: "Workspace", owner: str) -> Preferences:
    language, zone = (workspace.store.setting(name, owner) or "" for name in ("language", "zone"))
    return Preferences(language, zone, workspace.zone_of(owner).key)


def save_preferences(
    workspace: "Workspace", owner: str, language: str | None, zone: str | None
) -> None:
    """What is None stays as it is."""
    zone = zone and zone.strip() and zone_named(zone.strip()).key
    for name, value in (("language", language), ("zone", zone)):
        if value is not None:
            workspace.store.save_setting(name, value, owner)
