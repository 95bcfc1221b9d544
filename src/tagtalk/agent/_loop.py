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
from ._messages import Call, Message, ModelMessage, Status, ToolResult, Usage, UserMessage
from ._model import Model, ModelRequest
from ._record import CallFinished, Finished, Fix, ModelAsked, Reply, Retrying, Step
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

    async def run(self, waiting: Sequence[ToolResult] = (), approved: bool = False) -> Reply:
        """Run to the end. If cancelled it still leaves a reply, then lets the cancel go on."""
        seconds = self._scene.limits.seconds
        with span("invoke_agent") as attributes:
            try:
                async with asyncio.timeout(seconds) as deadline:
                    reply = await self._resume(waiting, approved) or await self._converse()
            except asyncio.CancelledError:
                self._finish(self._end("cancelled", "Stopped."))
                raise
            except Exception as error:
                late = LimitReached(f"the run reached its limit of {seconds:g} seconds.")
                failure = late if deadline.expired() else failure_of(error, "The agent")
                attributes["error.type"] = failure.kind
                reply = await self._fail(failure)
        return self._finish(reply)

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
            if output:
                output.parse(message.text)  # so that guards may rely on the form
            text = await guard_answer(self._scene, self._setup.answer_guards, message.text)
            value = output.parse(text) if output else None
        except (InvalidOutput, FalseReport, Rejected):
            self._history.append(message)  # the model must see what it is to correct
            raise
        return self._end("answered", text, message if text == message.text else None, output=value)

    async def _call_tools(
        self, calls: Sequence[Call], fixes: Sequence[Fix] = (), first: Step | None = None
    ) -> Reply | None:
        """Run calls in order. Whatever happens, each gets exactly one result."""
        self._wall.next_reply()
        start = len(self._record.steps) - (first is not None)
        stopper = first if first and (first.final or first.status == "waiting") else None
        try:
            for call in calls[first is not None :]:
                if stopper:
                    break
                step = await self._wall.run(
                    call, fixes=[replace(fix, arguments=call.arguments) for fix in fixes]
                )
                stopper = step if step.final or step.status == "waiting" else None
        finally:
            steps = self._record.steps[start:]
            self._history += [ToolResult(s.call, s.status, s.text, s.write_id) for s in steps]
            paused = stopper is not None and not stopper.final
            status: Status = "waiting" if paused else "cancelled"
            text = _NOT_RUN_YET if paused else "Not run: the turn had ended."
            self._history += [ToolResult(call, status, text) for call in calls[len(steps) :]]
        if stopper and stopper.final:
            return self._end("answered", stopper.text)
        if stopper:
            arguments = json.dumps(stopper.call.arguments, ensure_ascii=False, default=str)
            text = f"{stopper.call.tool} {arguments} needs your approval, and has not run."
            return self._reply("needs_approval", text, pending=stopper.call)
        if invalid := next((step.failure for step in steps if step.status == "invalid"), None):
            self._spend_reask(invalid)
        return None

    async def _resume(self, waiting: Sequence[ToolResult], approved: bool) -> Reply | None:
        if not waiting:
            return None
        pending = waiting[0]
        if approved:
            try:
                step = await self._wall.run(pending.call, approved=True, write_id=pending.write_id)
            except asyncio.CancelledError:
                step = self._record.steps[-1]
                self._history.append(ToolResult(step.call, step.status, step.text, step.write_id))
                self._history += [replace(rest, status="cancelled") for rest in waiting[1:]]
                raise
        else:
            denial = Rejected("The person did not approve this. Do not try it again.")
            step = Step(pending.call, "refused", f"Refused: {denial}", failure=denial)
            self._scene.emit(CallFinished(step))
        return await self._call_tools([result.call for result in waiting], first=step)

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
        done = {s.write_id: s.text for s in self._record.steps if s.write_id and s.status == "ok"}
        changes = "".join(f"\n- {text}" for text in done.values())
        return f"I could not finish: {reason}" + (changes and f"\n\nAlready done:{changes}")

    def _end(
        self, status: Any, text: str, message: ModelMessage | None = None, **details: Any
    ) -> Reply:
        self._history.append(replace(message or ModelMessage(text), shown=True))
        return self._reply(status, text, **details)

    def _reply(self, status: Any, text: str, **details: Any) -> Reply:
        warnings = warnings_for(self._record.steps)
        return Reply(status, text, self._history, self._record, warnings, **details)

    def _finish(self, reply: Reply) -> Reply:
        # After a failure or a cancel the caller may drop this history and ask again. The writes
        # then stay open, so that the second run finds them.
        if reply.status in ("answered", "needs_approval"):
            for step in self._record.steps:
                if step.write_id and step.status == "ok":
                    self._scene.journal._report(step.write_id)
        self.reply = reply
        self._scene.emit(Finished(reply))
        return reply
