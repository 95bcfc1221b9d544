"""The chat over a WebSocket. docs/websocket.md describes the protocol."""

import asyncio
import hmac
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from tagtalk.chat import Workspace
from tagtalk.chat.history import NoSuchConversation, StillAnswering
from tagtalk.chat.runs import Asker, Change, News, Question, Runs, new_id, story_of
from tagtalk.domain.errors import TagtalkError
from tagtalk.web import events
from tagtalk.web.failures import explain
from tagtalk.web.language import worded
from tagtalk.web.limits import Busy, limiter_of
from tagtalk.web.users import CurrentUser

_EXPECTED = 'Send {"type": "ask", "question": "..."} or {"type": "stop"}.'


def router(workspace: Workspace, runs: Runs) -> APIRouter:
    routes, new_ids = APIRouter(), _NewIds()

    async def is_theirs(conversation: str, owner: str) -> bool:
        if not conversation or new_ids.was_given(conversation, owner):
            return bool(conversation)
        with suppress(NoSuchConversation):
            await asyncio.to_thread(runs.history(owner).conversations.get, conversation)
            return True
        return False

    @routes.websocket("/chat")
    async def converse(
        socket: WebSocket,
        user: CurrentUser,
        conversation: str = "",
        protocol: Annotated[int, Query(ge=1, le=2)] = 1,
    ) -> None:
        await socket.accept()
        try:
            model = await runs.model_of(user.name)
            is_open = await is_theirs(conversation, user.name)
        except TagtalkError as error:
            message = worded(socket, workspace.without_paths(explain(error), user.name))
            await socket.send_text(events.Failed(message=message).as_text())
            return
        if not is_open or (protocol == 1 and runs.is_followed(user.name, conversation)):
            conversation = new_ids.give(user.name)
        kind = _Connection if protocol == 2 else _FirstProtocol
        await kind(socket, runs, Asker(user.name, user.is_admin), conversation).run(model)

    return routes


class _NewIds:
    """A conversation is stored only with its first question. Until then its id vouches for it."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes()

    def give(self, owner: str) -> str:
        return self._signed(new_id()[:16], owner)

    def was_given(self, conversation: str, owner: str) -> bool:
        expected = self._signed(conversation[:16], owner)
        return hmac.compare_digest(conversation.encode(), expected.encode())

    def _signed(self, start: str, owner: str) -> str:
        return start + hmac.digest(self._key, f"{start}{owner}".encode(), "sha256").hex()[:8]


class _Connection:
    """Follows one conversation. A run is the server's, so nothing ends with the socket."""

    def __init__(self, socket: WebSocket, runs: Runs, asker: Asker, conversation: str) -> None:
        self._socket, self._runs, self._asker = socket, runs, asker
        self._conversation = conversation
        self._outbox: asyncio.Queue[events.Event | News] = asyncio.Queue()

    async def run(self, model: str) -> None:
        self._outbox.put_nowait(events.Ready(conversation=self._conversation, model=model))
        sending = asyncio.create_task(self._send_all())
        try:
            with self._runs.following(self._asker.name, self._conversation, self._hear):
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    await self._obey(message.get("text") or message.get("bytes") or "")
        finally:
            sending.cancel()

    def _hear(self, news: News | Change) -> None:
        self._outbox.put_nowait(news if isinstance(news, News) else events.Changed(change=news))

    async def _obey(self, text: str | bytes) -> None:
        try:
            command = events.COMMAND.validate_json(text)
        except ValidationError:
            self._outbox.put_nowait(events.Refused(message=_EXPECTED))
            return
        if isinstance(command, events.Stop):
            await self._runs.stop(self._asker.name, self._conversation)
            return
        question = Question(command.question, model=command.model, replaces=command.replaces or "")
        try:
            if not (command.turn and await self._tell_again(command.turn)):
                await self._ask(replace(question, id=command.turn or question.id))
        except Exception as error:
            self._outbox.put_nowait(self._refusal(error, command.turn))

    async def _tell_again(self, turn: str) -> bool:
        """Whether this question has come before."""
        running = self._runs.running(self._asker.name, self._conversation)
        if running and running.id == turn:
            return True  # the socket is hearing of it already
        known = await self._runs.turn(self._asker.name, self._conversation, turn)
        for news in story_of(known) if known else ():
            self._hear(news)
        return known is not None

    async def _ask(self, question: Question) -> None:
        limiter, asker = limiter_of(self._socket), self._asker
        await self._runs.start(
            asker, self._conversation, question, lambda: limiter.start_run(asker.name)
        )

    def _refusal(self, error: Exception, turn: str | None) -> events.Event:
        wait = error.retry_after if isinstance(error, Busy) else None
        return events.Refused(turn=turn, message=self._explain(error), retry_after=wait)

    def _explain(self, error: Exception) -> str:
        message = self._runs.history(self._asker.name).without_paths(explain(error))
        return worded(self._socket, message)

    def _text(self, item: events.Event | News) -> str:
        return (events.event_of(item, self._socket) if isinstance(item, News) else item).as_text()

    async def _send_all(self) -> None:
        # When the client has gone, `run` hears of it next.
        with suppress(WebSocketDisconnect, RuntimeError):
            while item := await self._outbox.get():
                is_large = isinstance(item, News) and item.turn.answer
                text = await asyncio.to_thread(self._text, item) if is_large else self._text(item)
                await self._socket.send_text(text)


class _FirstProtocol(_Connection):
    """For a client that knows nothing of turns: it hears only how its own questions go."""

    _own: str | None = None

    def _hear(self, news: News | Change) -> None:
        if isinstance(news, News) and news.turn.id == self._own and news.kind != "accepted":
            super()._hear(news)

    async def _ask(self, question: Question) -> None:
        running = self._runs.running(self._asker.name, self._conversation)
        if running and running.id == self._own:
            raise StillAnswering
        # It gave up on a question when its last socket dropped, and may be asking that again.
        await self._runs.stop(self._asker.name, self._conversation)
        self._own = question.id
        await super()._ask(question)

    async def _tell_again(self, turn: str) -> bool:
        return False

    def _refusal(self, error: Exception, turn: str | None) -> events.Event:
        if isinstance(error, Busy | StillAnswering):
            return super()._refusal(error, None)
        return events.Failed(message=self._explain(error))

    def _text(self, item: events.Event | News) -> str:
        if isinstance(item, News):
            item = events.event_of(item, self._socket).model_copy(update={"turn": None})
        return item.as_text()
