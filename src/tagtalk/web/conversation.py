"""The chat over a WebSocket: a question in, its steps and its answer out."""

import asyncio
import secrets
from contextlib import aclosing, suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError

from tagtalk.chat import Answer, Chat, Workspace, cited_html
from tagtalk.domain.errors import TagtalkError
from tagtalk.web import events
from tagtalk.web.failures import explain

MOST_WAITING_CHATS = 64


def router(workspace: Workspace, model: str | None) -> APIRouter:
    routes = APIRouter()
    # Chats whose socket closed, oldest first. A chat leaves while it is connected, so that two
    # sockets never share one.
    waiting: dict[str, Chat] = {}

    @routes.websocket("/chat")
    async def converse(socket: WebSocket, conversation: str = "") -> None:
        await socket.accept()
        chat = waiting.pop(conversation, None)
        if chat is None:
            conversation = secrets.token_urlsafe()
            try:
                chat = await asyncio.to_thread(workspace.chat, model, illustrate=True)
            except TagtalkError as error:
                await socket.send_text(events.Failed(message=explain(error)).model_dump_json())
                return
        try:
            await _Connection(socket, chat).run(conversation)
        finally:
            waiting[conversation] = chat
            if len(waiting) > MOST_WAITING_CHATS:
                del waiting[next(iter(waiting))]

    return routes


class _Connection:
    """Goes on listening while it answers, so that Stop is heard. Each question gets one ending."""

    def __init__(self, socket: WebSocket, chat: Chat) -> None:
        self._socket = socket
        self._chat = chat
        self._answering: asyncio.Task[None] | None = None

    async def run(self, conversation: str) -> None:
        await self._send(events.Ready(conversation=conversation, model=self._chat.model))
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                await self._obey(message.get("text") or message.get("bytes") or "")
        finally:
            await self._stop()

    async def _obey(self, text: str | bytes) -> None:
        try:
            command = events.COMMAND.validate_json(text)
        except ValidationError:
            expected = 'Send {"type": "ask", "question": "..."} or {"type": "stop"}.'
            await self._send(events.Refused(message=expected))
            return
        if isinstance(command, events.Stop):
            if await self._stop():
                await self._send(events.Halted())
        elif self._answering:
            await self._send(events.Refused(message="Wait for the last answer, or stop it."))
        else:
            self._answering = asyncio.create_task(self._answer(command.question))

    async def _stop(self) -> bool:
        """Whether there was a question to stop."""
        task, self._answering = self._answering, None
        if task:
            task.cancel()
            await asyncio.wait([task])
        return task is not None

    async def _answer(self, question: str) -> None:
        ending: BaseModel = events.Halted()
        try:
            async with aclosing(self._chat.stream(question)) as items:
                async for item in items:
                    if isinstance(item, Answer):
                        ending = await asyncio.to_thread(_answered, item)
                    else:
                        await self._send(events.Stepped(step=item.to_dict()))
        except Exception as error:
            ending = events.Failed(message=explain(error))
        if self._answering:  # or else Stop came first, and has its own ending
            self._answering = None
            await self._send(ending)

    async def _send(self, event: BaseModel) -> None:
        # When the page has gone, `run` hears of it next and stops the work.
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.send_text(event.model_dump_json())


def _answered(answer: Answer) -> events.Answered:
    fields = answer.to_dict()
    html = cited_html(answer)
    return events.Answered(answer=fields, html=html, figures=answer.figures)
