"""One user's past questions, with their answers. Every call here waits for the disk."""

import re
from dataclasses import dataclass, fields, replace
from typing import Literal

from pydantic_core import from_json, to_json

from tagtalk.chat import models
from tagtalk.chat.answer import Answer, Step
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.errors import TagtalkError
from tagtalk.store.conversations import (
    MOST_TITLE_CHARACTERS,
    Conversation,
    ConversationStore,
    NoSuchConversation,
    StoredTurn,
)
from tagtalk.store.favourites import MOST_FAVOURITES, Favourite, Favourites

__all__ = [
    "MOST_FAVOURITES",
    "MOST_TITLE_CHARACTERS",
    "Conversation",
    "Favourite",
    "Favourites",
    "History",
    "NoSuchConversation",
    "PastTurn",
    "StillAnswering",
]

Status = Literal["running", "answered", "stopped", "failed", "interrupted"]
_ANSWER_FIELDS = {field.name for field in fields(Answer)}


class StillAnswering(TagtalkError):
    def __init__(self) -> None:
        super().__init__("Wait for the last answer, or stop it.")


@dataclass(frozen=True)
class PastTurn:
    """A question and how far it has got. One that a crash or a shutdown cut is "interrupted"."""

    conversation: str
    id: str
    question: str
    asked: str
    model: str
    status: Status = "running"
    message: str | None = None  # why it failed
    answer: Answer | None = None
    steps: tuple[Step, ...] = ()  # while it runs


class History:
    def __init__(self, workspace: Workspace, owner: str) -> None:
        self.conversations = ConversationStore(workspace.store, owner)
        self._workspace, self._owner = workspace, owner

    def turns(self, conversation: str, most: int = -1, before: str = "") -> list[PastTurn]:
        stored = self.conversations.turns(conversation, most, before)
        return [self._past(conversation, one) for one in stored]

    def turn(self, conversation: str, turn: str) -> PastTurn | None:
        stored = self.conversations.turn(conversation, turn)
        return self._past(conversation, stored) if stored else None

    def begin(self, turn: PastTurn, replacing: str) -> str | None:
        return self.conversations.begin(turn.conversation, _stored(turn), replacing)

    def finish(self, turn: PastTurn, snapshot: str | None) -> PastTurn:
        """Gives the turn as it will be read from now on."""
        stored = _stored(turn)
        text = re.sub(r"\*\*|\\(?=\W|_)", "", turn.answer.text) if turn.answer else ""
        made = [one["id"] for one in turn.answer.artifacts] if turn.answer else []
        self.conversations.finish(turn.conversation, stored, text, snapshot, made)
        return self._past(turn.conversation, stored)

    def erase(self, conversation: str, keep_its_place: bool) -> None:
        """Its charts go first, which on a full disk makes room to delete the rest."""
        self._workspace.desk(self._owner).artifacts.remove_charts_of(conversation)
        (self.conversations.clear if keep_its_place else self.conversations.delete)(conversation)

    def without_paths(self, message: str) -> str:
        return self._workspace.without_paths(message, self._owner)

    def _past(self, conversation: str, stored: StoredTurn) -> PastTurn:
        return PastTurn(
            conversation,
            stored.id,
            stored.question,
            stored.asked,
            models.as_shown(stored.model, self._owner),
            stored.status,
            stored.message and self.without_paths(stored.message),
            self._answer(stored.answer) if stored.answer else None,
        )

    def _answer(self, stored: bytes) -> Answer:
        answer = Answer(**{k: v for k, v in from_json(stored).items() if k in _ANSWER_FIELDS})
        if not self._owner:
            return answer
        if answer.error:
            error = answer.error | {"message": self.without_paths(answer.error["message"])}
            answer = replace(answer, error=error)
        if not answer.citations:  # a failure's words come with no figures, whose places would shift
            answer = replace(answer, text=self.without_paths(answer.text))
        artifacts = [{k: v for k, v in one.items() if k != "path"} for one in answer.artifacts]
        return replace(answer, artifacts=artifacts)


def _stored(turn: PastTurn) -> StoredTurn:
    assert turn.status != "interrupted"  # that is only ever seen afterwards
    answer = to_json(vars(turn.answer), inf_nan_mode="null") if turn.answer else None
    return StoredTurn(
        turn.id, turn.question, turn.asked, turn.model, turn.status, turn.message, answer
    )
