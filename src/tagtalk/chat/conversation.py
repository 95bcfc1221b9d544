"""One conversation."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Self

from tagtalk import agent
from tagtalk.analysis import phrases
from tagtalk.analyst.analyst import Analyst, Conclusion, Consulting
from tagtalk.analyst.desk import Desk
from tagtalk.analyst.snapshot import Snapshot
from tagtalk.analyst.toolbox import READING_TOOLS
from tagtalk.analyst.tools import analyse
from tagtalk.analyst.turn import Finding, Turn
from tagtalk.chat import models
from tagtalk.chat.answer import Answer, Step
from tagtalk.chat.presenting import present
from tagtalk.chat.teaching import Teaching
from tagtalk.domain.connection import without_passwords
from tagtalk.domain.errors import UsageError
from tagtalk.domain.result import Message, Result
from tagtalk.wording.voice import templates

if TYPE_CHECKING:
    from tagtalk.chat.workspace import Workspace

MOST_QUESTION_CHARACTERS = 2000
_log = logging.getLogger(__name__)


class Chat:
    """Made by `tagtalk.connect`. A question may follow up on the one before it."""

    def __init__(
        self,
        workspace: "Workspace",
        model: str | agent.Model | None,
        illustrate: bool = False,
        on_close: Callable[[], None] = lambda: None,
        desk: Desk | None = None,
        snapshot: str | None = None,
    ) -> None:
        self._workspace, self._illustrate, self._on_close = workspace, illustrate, on_close
        self._desk = desk = desk or workspace.desk()
        saved = Snapshot.model_validate_json(snapshot) if snapshot else Snapshot()
        if not snapshot:
            saved.language = desk.store.setting("language", desk.owner) or saved.language
        if model is None or isinstance(model, str):
            self._spec = model or desk.store.setting("model", desk.owner) or None
            self._analyst = Analyst(*models.planners_for(self._spec, desk), saved)
        else:
            self._spec = getattr(model, "name", "custom")
            self._analyst = Analyst(model, saved=saved)

    def snapshot(self) -> str:
        """JSON from which `Workspace.chat` goes on where this chat stands, with any model."""
        return self._analyst.saved.model_dump_json(exclude_defaults=True)

    @property
    def model(self) -> str:
        """The spec in use. If none was chosen, it turns to "local" once that is downloaded."""
        return self._spec or models.automatic_spec()

    def ask(self, question: str) -> Answer:
        async def last() -> Answer:
            answers = [event async for event in self.stream(question) if isinstance(event, Answer)]
            return answers[0]

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # a notebook, whose own loop cannot be entered again
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(asyncio.run, last()).result()
        return asyncio.run(last())

    async def stream(self, question: str, run: str = "") -> AsyncGenerator[Step | Answer]:
        """Each step as it starts and ends, then the answer. Cancelling stops the query too."""
        question, run = checked_question(question), run or secrets.token_hex(8)
        workspace, started = self._workspace, time.monotonic()
        index, glossary = await asyncio.to_thread(workspace.names)
        turn = await asyncio.to_thread(self._turn)
        now, steps = datetime.now(turn.zone), []
        async with aclosing(self._analyst.answer(question, turn, index, glossary, now)) as events:
            async for event in events:
                match event:
                    case agent.CallStarted(call):
                        yield _step(call, turn, "running")
                    case agent.CallFinished(finished):
                        steps.append(_finished(finished, turn))
                        facts = {"tool": steps[-1].tool, "status": steps[-1].status}
                        _log.info("step", extra={"run": run, **facts})
                        yield steps[-1]
                    case Consulting(is_done):
                        title = turn.voice.plain(Message("local.step"))
                        yield Step("local", "local", title, "ok" if is_done else "running")
                    case Conclusion():
                        conclusion = event
        if conclusion.glossary and self._desk.is_admin:
            await asyncio.to_thread(Teaching(workspace).keep_lesson, glossary, conclusion.glossary)
        elif conclusion.glossary:
            conclusion.reply = Result([Message("taught.needs_admin")], outcome="declined")
        answer = await asyncio.to_thread(present, question, turn, conclusion, steps)
        answer = replace(answer, run=run, seconds=round(time.monotonic() - started, 3))
        told = ("run", "outcome", "planner", "model_calls", "guards", "seconds")
        _log.info("answer", extra={name: getattr(answer, name) for name in told})
        yield answer

    def tools(self) -> tuple[agent.Tool, ...]:
        """The analyst's tools that change nothing."""
        return READING_TOOLS

    async def call_tool(self, name: str, arguments: Mapping[str, Any]) -> Answer:
        """Run one tool behind the wall, for a model that is not ours."""
        turn = await asyncio.to_thread(self._turn)
        try:
            conclusion = await self._analyst.call(name, arguments, turn)
        finally:
            turn.reader.interrupt()
        steps = [_finished(step, turn) for step in conclusion.run.record.steps]
        return await asyncio.to_thread(present, name, turn, conclusion, steps)

    def close(self) -> None:
        self._on_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _turn(self) -> Turn:
        desk, analyst = self._desk, self._analyst
        return Turn(
            desk.source.catalog(),
            desk.source.reader(),
            self._workspace.zone_of(desk.owner),
            analyst.saved.language,
            desk,
            analyst.saved.memory,
            self._illustrate,
        )


def checked_question(question: str) -> str:
    if not isinstance(question, str) or not question.strip():
        raise UsageError("The question is empty. Ask something such as: what tags are there?")
    if len(question) > MOST_QUESTION_CHARACTERS:
        raise UsageError(
            f"The question has {len(question):,} characters, and the limit is "
            f"{MOST_QUESTION_CHARACTERS:,}. Please shorten it."
        )
    return without_passwords(question.encode(errors="replace").decode().strip())


def _step(
    call: agent.Call,
    turn: Turn,
    status: Literal["running", "ok", "rejected", "failed"],
    queries: list[str] | None = None,
) -> Step:
    key = f"step.{call.arguments.get('op', 'stat') if call.tool == analyse.name else call.tool}"
    title = Message(key if key in templates("en") else "step.other")
    if isinstance(tags := call.arguments.get("tags"), list) and tags:
        title = Message("step.about", step=title, tags=phrases.some(list(map(str, tags)), 3))
    return Step(call.id, call.tool, turn.voice.plain(title), status, queries or [])


def _finished(step: agent.Step, turn: Turn) -> Step:
    if isinstance(step.value, Finding):
        done = _step(step.call, turn, "ok", step.value.queries)
    else:
        is_refused = step.status in ("refused", "invalid")
        done = _step(step.call, turn, "rejected" if is_refused else "failed")
    return replace(done, fixes=[fix.note for fix in step.fixes])
