"""Questions that a server is answering. Each is stored first, and goes on whoever leaves."""

import asyncio
import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from tagtalk.chat import models
from tagtalk.chat.answer import Answer, Step
from tagtalk.chat.conversation import Chat, checked_question
from tagtalk.chat.history import History, PastTurn, StillAnswering
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.errors import UsageError

MOST_WAITING_CHATS = 64
_log = logging.getLogger(__name__)

_Key = tuple[str, str]  # an owner and a conversation


@dataclass(frozen=True)
class Asker:
    name: str = ""
    is_admin: bool = True


@dataclass(frozen=True)
class Question:
    text: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))  # of its turn
    model: str | None = None
    replaces: str = ""  # a turn that goes, with all after it


@dataclass(frozen=True)
class News:
    """What those who follow a conversation are told."""

    kind: Literal["accepted", "step", "ended"]
    turn: PastTurn
    step: Step | None = None
    replaces: str = ""


Change = Literal["renamed", "cleared", "deleted"]
Listener = Callable[[News | Change], None]


@dataclass
class _Run:
    turn: PastTurn
    replaces: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))  # in the logs
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    task: "asyncio.Task[PastTurn] | None" = None


class Runs:
    """One for a server, and used from its event loop alone."""

    def __init__(
        self, workspace: Workspace, model: str | None, explain: Callable[[Exception], str]
    ) -> None:
        self._workspace, self._model, self._explain = workspace, model, explain
        workspace.model_file = models.file_of(model)
        self._running: dict[_Key, _Run] = {}
        self._listeners: dict[_Key, list[Listener]] = {}
        # A chat knows more than its snapshot holds, so the latest are kept with what they rest on.
        self._waiting: OrderedDict[_Key, tuple[object, Chat]] = OrderedDict()

    def history(self, owner: str) -> History:
        return History(self._workspace, owner)

    async def model_of(self, owner: str) -> str:
        """The model of a question that names none."""
        return _shown(await asyncio.to_thread(self._chosen, owner), owner)

    async def ask(
        self,
        asker: Asker,
        question: str,
        place: Callable[[], ExitStack],
        conversation: str | None = None,
        model: str | None = None,
    ) -> PastTurn:
        """Ask in a new conversation or a stored one, and wait for the ending."""
        if conversation:
            await asyncio.to_thread(self.history(asker.name).conversations.get, conversation)
        asked = Question(question, model=model)
        task = await self.start(asker, conversation or new_id(), asked, place)
        return await asyncio.shield(task)

    async def start(
        self, asker: Asker, conversation: str, question: Question, place: Callable[[], ExitStack]
    ) -> asyncio.Task[PastTurn]:
        """Returns once the question is on the disk. `place` is held until the run has ended."""
        key, text = (asker.name, conversation), checked_question(question.text)
        if self._model and question.model == models.as_shown(self._model, asker.name):
            question = replace(question, model=None)
        if (question.model or "").startswith("local:"):
            raise UsageError("A model's file can be named only when the server starts.")
        if key in self._running:
            raise StillAnswering
        with ExitStack() as held:
            held.enter_context(place())
            asked = datetime.now(UTC).isoformat(timespec="seconds")
            run = _Run(PastTurn(conversation, question.id, text, asked, ""), question.replaces)
            self._running[key] = run
            held.callback(self._running.pop, key)
            spec = question.model or await asyncio.to_thread(self._chosen, asker.name)
            run.turn = replace(run.turn, model=_shown(spec, asker.name))
            begin = self.history(asker.name).begin
            snapshot = await asyncio.to_thread(begin, run.turn, question.replaces)
            self._tell(key, News("accepted", run.turn, replaces=run.replaces))
            run.task = asyncio.create_task(self._run(asker, run, spec, snapshot, held.pop_all()))
            return run.task

    async def stop(self, owner: str, conversation: str) -> None:
        if run := self._running.get((owner, conversation)):
            run.stop.set()
            if run.task:
                await asyncio.wait([run.task])

    async def turns(
        self, owner: str, conversation: str, most: int = -1, before: str = ""
    ) -> list[PastTurn]:
        was_running = self.running(owner, conversation)
        turns = await asyncio.to_thread(self.history(owner).turns, conversation, most, before)
        return [self._as_it_stands(owner, turn, was_running) for turn in turns]

    async def turn(self, owner: str, conversation: str, turn: str) -> PastTurn | None:
        was_running = self.running(owner, conversation)
        found = await asyncio.to_thread(self.history(owner).turn, conversation, turn)
        return self._as_it_stands(owner, found, was_running) if found else None

    def running(self, owner: str, conversation: str) -> PastTurn | None:
        run = self._running.get((owner, conversation))
        return run.turn if run else None

    async def rename(self, owner: str, conversation: str, title: str) -> None:
        await asyncio.to_thread(self.history(owner).conversations.rename, conversation, title)
        self._tell((owner, conversation), "renamed")

    async def erase(
        self, owner: str, conversation: str, how: Literal["cleared", "deleted"]
    ) -> None:
        await self.stop(owner, conversation)
        await asyncio.to_thread(self.history(owner).erase, conversation, how == "cleared")
        self._waiting.pop((owner, conversation), None)
        self._tell((owner, conversation), how)

    def is_followed(self, owner: str, conversation: str) -> bool:
        return (owner, conversation) in self._listeners

    @contextmanager
    def following(self, owner: str, conversation: str, listener: Listener) -> Iterator[None]:
        """The listener first hears how far a question that is under way has got."""
        key = (owner, conversation)
        if (run := self._running.get(key)) and run.task:
            for news in story_of(run.turn, run.replaces):
                listener(news)
        listeners = self._listeners.setdefault(key, [])
        listeners.append(listener)
        try:
            yield
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[key]

    def _chosen(self, owner: str) -> str | None:
        return self._model or self._workspace.store.setting("model", owner) or None

    def _tell(self, key: _Key, news: News | Change) -> None:
        for listener in self._listeners.get(key, ()):
            listener(news)

    def _as_it_stands(self, owner: str, turn: PastTurn, was_running: PastTurn | None) -> PastTurn:
        """The disk cannot tell a question that is running from one that never ended."""
        if turn.status != "running":
            return turn
        live = (self.running(owner, turn.conversation), was_running)
        found = next((one for one in live if one and one.id == turn.id), None)
        return found or replace(turn, status="interrupted")

    async def _run(
        self, asker: Asker, run: _Run, spec: str | None, snapshot: str | None, held: ExitStack
    ) -> PastTurn:
        """Only a shutdown cancels this, and that leaves the turn as a crash would."""
        key, history = (asker.name, run.turn.conversation), self.history(asker.name)
        with held:
            work = asyncio.create_task(self._answer(asker, run, spec, snapshot))
            stopping = asyncio.create_task(run.stop.wait())
            stopping.add_done_callback(lambda _: work.cancel())
            await asyncio.wait([work])
            stopping.cancel()
            turn, snapshot = replace(run.turn, status="stopped", steps=()), None
            if work.cancelled():
                pass
            elif isinstance(error := work.exception(), Exception):
                turn = replace(turn, status="failed", message=self._explain(error))
            else:
                answer, snapshot = work.result()
                turn = replace(turn, status="answered", answer=answer)
            try:
                turn = await asyncio.to_thread(history.finish, turn, snapshot)
            except Exception as error:  # an answer that would be gone after a reload is not given
                message = history.without_paths(self._explain(error))
                turn = replace(turn, status="failed", message=message, answer=None)
        if not turn.answer:  # which has its own line
            _log.info("no answer", extra={"run": run.id, "status": turn.status})
        self._tell(key, News("ended", turn))
        return turn

    async def _answer(
        self, asker: Asker, run: _Run, spec: str | None, snapshot: str | None
    ) -> tuple[Answer, str]:
        key = (asker.name, run.turn.conversation)
        desk = self._workspace.desk(asker.name, asker.is_admin)
        model = spec, await asyncio.to_thread(models.fingerprint, spec, desk)
        basis, chat = self._waiting.pop(key, (None, None))
        if chat is None or basis != (asker, model, snapshot):
            chat = await asyncio.to_thread(
                self._workspace.chat,
                spec,
                illustrate=True,
                owner=asker.name,
                is_admin=asker.is_admin,
                snapshot=snapshot,
            )
        async with aclosing(chat.stream(run.turn.question, run.id)) as items:
            async for item in items:
                if isinstance(item, Answer):
                    answer = item
                    continue
                steps = {step.id: step for step in (*run.turn.steps, item)}
                run.turn = replace(run.turn, steps=tuple(steps.values()))
                self._tell(key, News("step", run.turn, item))
        snapshot = await asyncio.to_thread(chat.snapshot)
        self._waiting[key] = (asker, model, snapshot), chat
        if len(self._waiting) > MOST_WAITING_CHATS:
            self._waiting.popitem(last=False)
        return answer, snapshot


def _shown(spec: str | None, owner: str) -> str:
    return models.as_shown(spec or models.automatic_spec(), owner)


def new_id() -> str:
    return secrets.token_hex(12)


def story_of(turn: PastTurn, replaces: str = "") -> Iterator[News]:
    """What someone who had followed the turn would have heard so far."""
    yield News("accepted", turn, replaces=replaces)
    yield from (News("step", turn, step) for step in turn.steps)
    if turn.status != "running":
        yield News("ended", turn)
