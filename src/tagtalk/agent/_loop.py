"""The loop: ask the model, take its calls through the wall, and check its answer."""

import asyncio
import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ._answers import AnswerGuard, Fallback, OutputType, guard_answer, warnings_for
from ._concurrency import resolved
from ._errors import Failure, FalseReport, InvalidOutput, LimitReached, ModelError, Rejected
from ._fixers import calls_in_text
from ._messages import Call, Message, ModelMessage, ToolResult, Usage, UserMessage, new_id
from ._model import Model, ModelRequest
from ._record import Finished, Fix, ModelAsked, Reply, Retrying
from ._scene import Scene, failure_of, log
from ._tool import CallRule, Tool
from ._tracing import span
from ._wall import Wall

_NOT_RUN_YET = "Not run: an earlier call needs a person's approval."


@dataclass(frozen=True, slots=True)
class Setup:
    """The parts of an agent that are the same in every run."""

    model: Model
    instructions: str
    tools: Mapping[str, Tool]
    fixers: Sequence[CallRule]
    call_guards: Sequence[CallRule]
    answer_guards: Sequence[AnswerGuard]
    fallback: Fallback | None
    output: OutputType | None


class Loop:
    """One run. It appends to the history and never edits what a provider has seen."""

    def __init__(self, setup: Setup, scene: Scene, history: list[Message]) -> None:
        self.reply: Reply | None = None
        self._setup, self._scene, self._history = setup, scene, history
        self._record = scene.context.record
        self._wall = Wall(scene, setup.tools, setup.fixers, setup.call_guards)
        self._reasks = 0

    async def run(self, waiting: Sequence[ToolResult], approved: bool) -> Reply:
        """Run to the end. If cancelled it still leaves a reply, then lets the cancel go on."""
        with span("invoke_agent") as attributes:
            try:
                reply = await self._within_time(waiting, approved)
            except asyncio.CancelledError:
                self._finish(self._end("cancelled", "Stopped." + self._changes()))
                raise
            if reply.failure:
                attributes["error.type"] = reply.failure.kind
        return self._finish(reply)

    async def _within_time(self, waiting: Sequence[ToolResult], approved: bool) -> Reply:
        seconds = self._scene.limits.seconds
        calls, write_ids = [w.call for w in waiting], [w.write_id for w in waiting]
        try:
            async with asyncio.timeout(seconds) as deadline:
                resumed = await self._call_tools(calls, (), write_ids, approved)
                return resumed or await self._converse()
        except Exception as error:
            late = LimitReached(f"the run reached its limit of {seconds:g} seconds.")
            return await self._fail(late if deadline.expired() else failure_of(error, "The agent"))

    async def _converse(self) -> Reply:
        limits = self._scene.limits
        for number in range(1, limits.steps + 1):
            usage = self._record.usage
            if usage.input_tokens + usage.output_tokens >= limits.tokens:
                raise LimitReached(f"the run reached its limit of {limits.tokens:,} tokens.")
            try:
                message, fixes = self._read(await self._ask(number))
                if not message.calls:
                    return await self._answer(message)
            except (InvalidOutput, FalseReport, Rejected) as failure:
                self._spend_reask(failure)
                feedback = f"Your last reply was not shown to the user. {failure}"
                self._history.append(UserMessage(feedback, True, self._scene.conversation))
                continue
            if len(self._record.steps) + len(message.calls) > limits.calls:
                raise LimitReached(f"the run reached its limit of {limits.calls} tool calls.")
            self._history.append(message)
            if reply := await self._call_tools(message.calls, fixes):
                return reply
        raise LimitReached(f"the run reached its limit of {limits.steps} steps.")

    async def _ask(self, number: int) -> ModelMessage:
        setup = self._setup
        specs = [tool.spec for tool in setup.tools.values()]
        request = ModelRequest(setup.instructions, tuple(self._history), specs)
        for retries_made in itertools.count():
            await asyncio.sleep(0)  # a cancel gets in here even if the model never waits
            self._scene.emit(ModelAsked(number))
            try:
                with span("chat", name := getattr(setup.model, "name", "")) as attributes:
                    attributes["gen_ai.request.model"] = name
                    message = await setup.model.respond(request)
                    attributes["gen_ai.usage.input_tokens"] = message.usage.input_tokens
                    attributes["gen_ai.usage.output_tokens"] = message.usage.output_tokens
                break
            except Exception as error:
                self._record.usage += Usage(requests=1)
                failure = failure_of(error, "The model")
                if not await self._scene.waited_to_retry(failure, retries_made):
                    raise failure from failure.__cause__
        self._record.usage += message.usage
        return message

    def _read(self, message: ModelMessage) -> tuple[ModelMessage, list[Fix]]:
        """Refuse a reply that is not whole, and find calls that were written as text."""
        if message.finish == "refused":
            raise ModelError("The model or its provider declined this request.", "refused")
        if message.finish == "cut_off":
            raise InvalidOutput("It was cut off, and no call in it was run. Be briefer.")
        if message.finish != "complete":
            raise InvalidOutput("It ended abnormally, and no call in it was run. Try again.")
        if message.calls:
            return message, []
        if not message.text.strip():
            raise InvalidOutput("It was empty. Call a tool, or answer.")
        if self._setup.tools and (calls := calls_in_text(message.text, self._setup.tools)):
            fix = Fix("Read a call that was written as text.", {}, by="call_in_text")
            return ModelMessage(calls=calls, usage=message.usage), [fix]
        return message, []

    async def _answer(self, message: ModelMessage) -> Reply:
        output = self._setup.output
        try:
            text = output.tidy(message.text) if output else message.text
            text = await guard_answer(self._scene, self._setup.answer_guards, text)
            value = output.parse(text) if output else None
        except (InvalidOutput, FalseReport, Rejected):
            self._history.append(message)  # the model must see what it is to correct
            raise
        return self._end("answered", text, message if text == message.text else None, output=value)

    async def _call_tools(
        self,
        calls: Sequence[Call],
        fixes: Sequence[Fix] = (),
        write_ids: Sequence[str | None] = (),
        approved: bool | None = None,
    ) -> Reply | None:
        """Run calls in order. Whatever happens, each gets exactly one result."""
        self._wall.next_reply()
        start = len(self._record.steps)
        ids = list(write_ids) or [None] * len(calls)
        stopper = None
        try:
            for call, write_id in zip(calls, ids, strict=True):
                found = [replace(fix, arguments=call.arguments) for fix in fixes]
                step = await self._wall.run(call, fixes=found, approved=approved, write_id=write_id)
                approved = None  # it was given for the first call alone
                if step.final or step.status == "waiting":
                    stopper = step
                    break
        finally:
            steps = self._record.steps[start:]
            self._history += [ToolResult(s.call, s.status, s.text, s.write_id) for s in steps]
            for call, write_id in list(zip(calls, ids, strict=True))[len(steps) :]:
                self._history.append(
                    ToolResult(call, "waiting", _NOT_RUN_YET, write_id or new_id())
                    if stopper and not stopper.final
                    else ToolResult(call, "cancelled", "Not run: the turn had ended.")
                )
        if stopper and stopper.final:
            return self._end("answered", stopper.text)
        if stopper:
            arguments = json.dumps(stopper.call.arguments, ensure_ascii=False, default=str)
            text = f"{stopper.call.tool} {arguments} needs your approval, and has not run."
            return self._reply("needs_approval", text, pending=stopper.call)
        if invalid := next((step.failure for step in steps if step.status == "invalid"), None):
            self._spend_reask(invalid)
        return None

    def _spend_reask(self, failure: Failure) -> None:
        if self._reasks >= self._scene.limits.reasks:
            raise failure
        self._reasks += 1
        self._scene.emit(Retrying(failure))

    async def _fail(self, failure: Failure) -> Reply:
        log.warning("The run failed (%s): %s", failure.kind, failure)
        text = None
        try:
            if self._setup.fallback:
                text = await resolved(self._setup.fallback(self._scene.context, failure))
        except Exception:
            log.exception("The fallback raised an exception")
        return self._end("failed", text or self._failure_text(failure), failure=failure)

    def _failure_text(self, failure: Failure) -> str:
        # A guard's reason is meant for the model, and may quote the false claim.
        if isinstance(failure, FalseReport | Rejected):
            reason = "the model's answer did not pass its checks, so it is withheld."
        elif isinstance(failure, InvalidOutput):
            reason = "the model kept replying in a form that cannot be used."
        else:
            reason = str(failure)
        return f"I could not finish: {reason}{self._changes()}"

    def _changes(self) -> str:
        done = {s.write_id: s.text for s in self._record.steps if s.write_id and s.status == "ok"}
        return "\n\nAlready done:" * bool(done) + "".join(f"\n- {text}" for text in done.values())

    def _end(
        self, status: Any, text: str, message: ModelMessage | None = None, **details: Any
    ) -> Reply:
        self._history.append(replace(message or ModelMessage(text), shown=True))
        return self._reply(status, text, **details)

    def _reply(self, status: Any, text: str, **details: Any) -> Reply:
        warnings = warnings_for(self._record.steps)
        return Reply(status, text, self._history, self._record, warnings, **details)

    def _finish(self, reply: Reply) -> Reply:
        # After a failure or a cancel, the caller may drop this history and ask again.
        self._scene.close(reported=reply.status in ("answered", "needs_approval"))
        self.reply = reply
        self._scene.emit(Finished(reply))
        return reply
