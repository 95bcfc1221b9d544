"""The agent, and the ways to run it."""

import asyncio
import contextvars
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from ._answers import AnswerGuard, Fallback, OutputType
from ._conversations import Conversations
from ._errors import UsageError
from ._journal import Journal
from ._limits import Limits
from ._loop import Loop, Setup
from ._messages import Call, Message, ToolResult, UserMessage, repair
from ._model import Model
from ._record import Context, Event, Finished, Record, Reply, Step
from ._scene import Scene
from ._tool import CallRule, Tool
from ._wall import Wall
from .providers import model_from_spec

Listener = Callable[[Event], None]


class Run:
    """A run that is being watched: `async for event in run`. It starts when iteration does."""

    def __init__(
        self, make_loop: Callable[[Listener], Loop], waiting: list[ToolResult], approved: bool
    ) -> None:
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        self._loop = make_loop(self._events.put_nowait)
        self._waiting, self._approved = waiting, approved
        self._task: asyncio.Task[Reply] | None = None
        self._cancelled = False

    @property
    def reply(self) -> Reply:
        """The reply. It is there after a cancel too, with a history that can be continued."""
        if self._loop.reply is None:
            raise UsageError("This run has not ended. Iterate over it first.")
        return self._loop.reply

    def cancel(self) -> None:
        """Stop the run, from any thread. Iteration goes on to the Finished event."""
        if self._cancelled:
            return
        self._cancelled = True
        if self._task and not self._task.done():
            self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def __aiter__(self) -> AsyncGenerator[Event]:
        if self._task:
            raise UsageError("A run can be iterated over only once.")
        task = self._task = asyncio.create_task(self._start())
        task.add_done_callback(lambda _: self._events.put_nowait(None))
        try:
            while event := await self._events.get():
                if isinstance(event, Finished):
                    await asyncio.wait([task])
                yield event
        finally:
            self.cancel()
            await asyncio.wait([task])
            with suppress(asyncio.CancelledError):
                task.result()

    async def _start(self) -> Reply:
        if self._cancelled and self._task:
            self._task.cancel()
        return await self._loop.run(self._waiting, self._approved)


class Agent:
    """A model, the tools it may call, and the rules around them. It keeps no conversation.

    model: a Model, or "anthropic:NAME", "openai:NAME", "gemini:NAME", "ollama:NAME" or
        "openai-compatible:NAME".
    fixers, call_guards: `(ctx, call)`. Return None to pass or a Fix to mend; raise to refuse.
    answer_guards: `(ctx, text)`. Return None to pass or a text to mend; raise FalseReport or
        InvalidOutput to have the model asked again.
    fallback: `(ctx, failure)`. Writes the answer of a run that failed.
    output: a type that the final answer must have, as JSON.
    """

    def __init__(
        self,
        model: Model | str,
        *,
        tools: Iterable[Tool] = (),
        instructions: str = "",
        fixers: Iterable[CallRule] = (),
        call_guards: Iterable[CallRule] = (),
        answer_guards: Iterable[AnswerGuard] = (),
        fallback: Fallback | None = None,
        output: Any = None,
        limits: Limits | None = None,
        journal: Journal | None = None,
    ) -> None:
        self.model = model_from_spec(model) if isinstance(model, str) else model
        if not hasattr(self.model, "respond"):
            raise UsageError('A model is "PROVIDER:NAME", or an object with an async respond().')
        self.limits = limits or Limits()
        self.journal = journal or Journal()
        output_type = None if output is None else OutputType(output)
        if output_type:
            instructions = f"{instructions}\n\n{output_type.instructions}".strip()
        self._setup = Setup(
            self.model,
            instructions,
            _by_name(tools),
            tuple(fixers),
            tuple(call_guards),
            tuple(answer_guards),
            fallback,
            output_type,
        )
        self._conversations = Conversations(self.journal, self._setup.tools)

    def stream(
        self,
        prompt: str | None = None,
        *,
        state: Any = None,
        history: Iterable[Message] = (),
        conversation: str | None = None,
        approve: bool | None = None,
    ) -> Run:
        """Answer a prompt or, with `approve` and no prompt, go on with a run that paused.

        conversation: whose writes these are. A journal on disk needs it, to find them again.
        """
        messages = repair(history or ())
        conversation = self._conversations.name(conversation, messages, state)
        self._conversations.reconcile(conversation, messages)
        waiting: list[ToolResult] = []
        record = Record()
        if approve is None:
            if not isinstance(prompt, str) or not prompt.strip():
                raise UsageError("The prompt is empty. Pass the user's words, or approve=.")
            prompt = prompt.encode(errors="replace").decode()
            messages.append(UserMessage(prompt, conversation=conversation))
        elif prompt is not None:
            raise UsageError("Pass a prompt or approve=, not both.")
        else:
            prompt, record.steps, waiting = _take_paused_turn(messages)
        context = Context(state, prompt, record)

        def make_loop(listener: Listener) -> Loop:
            return Loop(self._setup, self._scene(context, conversation, listener), messages)

        return Run(make_loop, waiting, approve is True)

    async def run(
        self,
        prompt: str | None = None,
        *,
        state: Any = None,
        history: Iterable[Message] = (),
        conversation: str | None = None,
        approve: bool | None = None,
    ) -> Reply:
        """Like `stream`, for the reply alone."""
        run = self.stream(
            prompt, state=state, history=history, conversation=conversation, approve=approve
        )
        async for _ in run:
            pass
        return run.reply

    def run_sync(
        self,
        prompt: str | None = None,
        *,
        state: Any = None,
        history: Iterable[Message] = (),
        conversation: str | None = None,
        approve: bool | None = None,
    ) -> Reply:
        """Like `run`, for code that is not async. It works in a notebook too."""
        return _block_on(
            self.run(
                prompt, state=state, history=history, conversation=conversation, approve=approve
            )
        )

    async def call(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        *,
        state: Any = None,
        conversation: str | None = None,
    ) -> Step:
        """Take one call through the wall, with no model."""
        scene = self._scene(Context(state), self._conversations.name(conversation, [], state))
        wall = Wall(scene, self._setup.tools, self._setup.fixers, self._setup.call_guards)
        try:
            step = await wall.run(Call(tool, dict(arguments)))
        except asyncio.CancelledError:
            scene.close(reported=False)
            raise
        scene.close(reported=True)
        return step

    def _scene(
        self, context: Context[Any], conversation: str, listener: Listener = lambda _: None
    ) -> Scene:
        ended = partial(self._conversations.run_ended, conversation, context.state)
        return Scene(context, conversation, self.limits, self.journal, listener, ended)


def _by_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    named: dict[str, Tool] = {}
    for tool in tools:
        if not isinstance(tool, Tool):
            raise UsageError(f"{tool!r} is not a tool. Decorate the function with @tool.")
        if named.setdefault(tool.name, tool) is not tool:
            raise UsageError(f"Two tools are named {tool.name!r}. Give one another name=.")
    return named


def _take_paused_turn(history: list[Message]) -> tuple[str, list[Step], list[ToolResult]]:
    """Take the waiting calls off a history. Also give the turn's prompt and earlier steps."""
    waiting: list[ToolResult] = []
    while history and isinstance(last := history[-1], ToolResult) and last.status == "waiting":
        waiting.insert(0, last)
        history.pop()
    if not waiting:
        raise UsageError("Nothing waits for approval. Pass the history of the reply that paused.")
    steps: list[Step] = []
    for message in reversed(history):
        if isinstance(message, UserMessage) and not message.feedback:
            return message.text, steps, waiting
        if isinstance(message, ToolResult):
            steps.insert(
                0, Step(message.call, message.status, message.text, write_id=message.write_id)
            )
    return "", steps, waiting


def _block_on(work: Coroutine[Any, Any, Reply]) -> Reply:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(contextvars.copy_context().run, asyncio.run, work).result()
    return asyncio.run(work)
