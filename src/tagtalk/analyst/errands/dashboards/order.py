"""What the `dashboard` tool is told to do, whoever planned it."""

from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, PositiveInt

from tagtalk.domain.dashboard import PeriodText, Refresh, Title
from tagtalk.domain.request import Request

ERRAND = "dashboard"
PINNED = "pinned"  # noted in the conversation's memory, if that was the last thing done
Action = Literal["create", "add", "change", "remove", "show", "list", "delete"]


class WantedPanel(Request):
    title: Title | None = None

    def request(self, base: Request | None = None) -> Request:
        """With `base`, only the fields that were given replace its own."""
        given = {name: getattr(self, name) for name in self.model_fields_set - {"title"}}
        return (base or Request()).model_copy(update=given)


class Order(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    action: Action = "create"
    name: str | None = None  # the id or title of a dashboard that exists
    title: Title | None = None
    about: Request | None = None  # what code is to choose panels for
    panels: tuple[WantedPanel, ...] = ()
    numbers: tuple[PositiveInt, ...] = ()
    period: PeriodText | None = None
    per: str | None = None
    advanced: bool = False
    refresh: Refresh | None = None

    @property
    def is_a_pin(self) -> bool:
        return self.action == "add" and not (self.about or self.panels)


# A model has seen Request's schema under `analyse`, and a second copy would double the prompt.
SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "action": {"type": "string", "enum": list(get_args(Action))},
        "name": {"type": "string", "description": "Which one; default: the current"},
        "title": {"type": "string"},
        "about": {"type": "object"},
        "panels": {"type": "array", "items": {"type": "object"}},
        "numbers": {"type": "array", "items": {"type": "integer"}},
        "period": {"type": "string", "description": "all, last 7 days, this month or START/END"},
        "per": {"type": "string", "description": "A panel per: table or a label column"},
        "advanced": {"type": "boolean"},
        "refresh": {"type": "integer", "description": "Seconds"},
    },
}
