"""One change, told to both the run's record and the user."""

from typing import Any

from tagtalk.agent import Fix
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import Message


def noted(turn: Turn, arguments: dict[str, Any], notes: list[Message]) -> Fix | None:
    turn.adjustments += notes
    return Fix(" ".join(map(turn.voice.plain, notes)), arguments) if notes else None
