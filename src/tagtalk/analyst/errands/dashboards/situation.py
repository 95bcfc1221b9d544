"""A message that may be about a dashboard, with what it takes to read it."""

from dataclasses import replace
from typing import Any

from tagtalk.analyst.errands.dashboards import finding, wishing
from tagtalk.analyst.errands.dashboards.said import Said
from tagtalk.analyst.errands.dashboards.wishing import Unclear, Wish
from tagtalk.analyst.errands.errand import Asking
from tagtalk.domain.dashboard import Dashboard
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message
from tagtalk.reading.context import Doubt
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import any_has
from tagtalk.recipes.dashboard import Board
from tagtalk.wording import Voice

Arguments = dict[str, Any]
PANEL_WORDS = ("panel", "panels", "tile", "tiles")
_IDLE = ("glue", "skip", "mark", "pronoun", "follow", "yesno", "request", "stop", "this", "that")


class Situation:
    def __init__(self, asking: Asking) -> None:
        self.turn, self.usual = asking.turn, asking.usual.slots
        self.said = Said(self.usual)
        self.context = replace(asking.context, language=self.usual.language)
        self.voice = Voice(self.usual.language, self.turn.zone)
        self.is_refused = bool(asking.usual.reply and asking.usual.reply.outcome == "declined")
        self.name: str | None = None  # the id of a dashboard whose title is in the message
        self.notes: list[Message] = []

    def rest(self) -> Slots:
        """What has not been taken yet, read as a question."""
        return read(self.said.question, self.context)

    def wish(self) -> Wish:
        wish = wishing.wish_in(self.said, self.context)
        self.notes += wish.notes
        return wish

    def points_back(self) -> bool:
        """ "This" and "that chart" are the last answer's, but "this pump" is not."""
        said, rest = self.said, self.rest()
        is_of_a_thing = any_has(rest.tokens, "thing", "data", "noun=table")
        is_handed_over = said.has("pin", "add") or any_has(rest.tokens, "view")
        is_pointing = said.has("pin") or any_has(rest.tokens, "pronoun", "that", "this")
        is_more = (
            names_data(rest) or rest.periods or rest.doubt or rest.intent.says_what or is_of_a_thing
        )
        return is_handed_over and is_pointing and not is_more

    def leftover(self) -> tuple[int, int] | None:
        """Where nothing else is asked, what is left of the message is part of a title."""
        left = [token for token in self.rest().tokens if token.tags or not token.has(*_IDLE)]
        return (left[0].start, left[-1].end) if left else None

    def target(self, hint: tuple[int, int] | None = None) -> Dashboard:
        said = self.said
        name = self.name or (said.take(*hint).strip() if hint else None)
        try:
            return finding.meant(self.turn, name)
        except CannotAnswer as reason:
            reply = reason.result
            choices = {title: f'"{title}"' for title in reply.choices}
            start, end = hint or (len(said.text), len(said.text))
            raise Unclear(reply, Doubt(reply.lines[0], choices, start, end)) from None

    def board(self, dashboard: Dashboard) -> Board:
        return Board(dashboard, self.turn.catalog, self.turn.zone)


def names_data(slots: Slots) -> bool:
    return bool(slots.subject.tags or slots.subject.tables or slots.subject.labels)


def as_json(request: Request) -> Arguments:
    return request.model_dump(mode="json", exclude_defaults=True)
