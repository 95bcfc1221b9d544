"""Who is asking, and what they show to prove it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class User:
    name: str  # "" where there are no accounts
    is_admin: bool


@dataclass(frozen=True)
class Token:
    """An API token as it is listed. Its secret is shown once, when it is made."""

    id: str
    label: str
    created: datetime
    last_used: datetime | None
