"""What a tool may reach beyond the question: one user's things, and one conversation's memory."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, JsonValue

from tagtalk.domain.query import Source
from tagtalk.domain.request import Request
from tagtalk.store import Store
from tagtalk.store.artifacts import Artifacts


@dataclass(frozen=True)
class Desk:
    home: Path
    store: Store
    source: Source
    owner: str = ""  # a user's name, or nothing where there are no accounts
    is_admin: bool = True
    is_served: bool = False  # asked through a running server, so links to its pages will open
    has_saved_data: bool = True  # else it was given by --data or --source, for this process only

    @property
    def artifacts(self) -> Artifacts:
        return Artifacts(self.store, self.home / "artifacts", self.owner)


class Proposal(BaseModel):
    """A call that waits for the user's yes."""

    tool: str
    arguments: dict[str, JsonValue]


class Memory(BaseModel):
    """What "this" and "it" mean in the next question. It is stored with the conversation."""

    request: Request | None = None  # the last analysis that was carried out
    dashboard: str | None = None  # its id
    report: dict[str, JsonValue] | None = None  # what it takes to make the last report again
    subject: str | None = None  # the errand that the last answer came from; None for an analysis
    proposal: Proposal | None = None
    notes: dict[str, JsonValue] = {}  # an errand's own, under its name
