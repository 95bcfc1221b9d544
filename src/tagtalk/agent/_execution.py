"""Runs one call whose arguments fit the schema: validate, execute, retry, and write only once."""

import asyncio
import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ._concurrency import Turn, in_thread, resolved
from ._errors import Failure, InvalidOutput, Rejected, TransientError, UnknownOutcome
from ._journal import Write
from ._messages import new_id
from ._record import Retrying
from ._scene import Scene, failure_of, log
from ._tool import Arguments, Hook, Output, Tool


class NeedsApproval(Exception):
    """The call is valid, and waits for a person."""


@dataclass
class Execution:
    scene: Scene
    tool: Tool
    arguments: Arguments
    approved: bool
    write_id: str | None
    # Writes of this run that were in doubt and turned out done: the model may well resend them.
    recovered: list[Write]
    repeated: bool = False
    in_doubt: bool = False
    _fingerprint: str = field(default="", init=False)
    _turn: Turn | None = field(default=None, init=False)

    async def run(self) -> Output:
        if not self.tool.writes:
            return await self._with_retries(self._read)
        self._fingerprint = fingerprint(self.arguments)
        context = self.scene.context
        turn = self._turn = Turn(self.tool.lock(context) if self.tool.lock else id(context.state))
        try:
            try:
                await asyncio.wait_for(turn.wait(), self.scene.limits.tool_seconds)
            except TimeoutError:
                raise TransientError("Not run: an earlier write is still running.") from None
            # Before the validators, which may refuse a write precisely because it has happened.
            if earlier := await self._earlier_result():
                self.repeated = True
                return replace(earlier, text=f"Already done, so not repeated: {earlier.text}")
            return await self._with_retries(self._write)
        finally:
            turn.end()

    async def _with_retries(self, attempt: Callable[[], Any]) -> Output:
        for retries_made in itertools.count():
            try:
                for validator in self.tool._validators:
                    # One that returns its objection, instead of raising it, must not let it pass.
                    objection = await self._invoke(validator)
                    if objection is False or (objection and isinstance(objection, str)):
                        raise Rejected(objection or "A validator refused these arguments.")
                if self.tool.approval and not self.approved:
                    raise NeedsApproval
                output: Output = await attempt()
                break
            except Failure as failure:
                if not await self.scene.waited_to_retry(failure, retries_made):
                    raise
        return output

    async def _read(self) -> Output:
        return as_output(await self._invoke(self.tool._body))

    async def _write(self) -> Output:
        journal = self.scene.journal
        write = self._entry(self.write_id or new_id())
        self.write_id = write.id
        journal._begin(write)
        self.in_doubt = True
        try:
            output = as_output(await self._invoke(self.tool._body, late=self._record_late_end))
        except (Rejected, InvalidOutput):
            self.in_doubt = False
            journal._end(write.id, "undone")
            raise
        except Failure as failure:
            if found := await self._settle(write, str(failure)):
                return found
            raise
        journal._end(write.id, "done", output.text)
        self.in_doubt = False
        return output

    async def _earlier_result(self) -> Output | None:
        """The result of this same write, if it has been done and the model does not know."""
        journal = self.scene.journal
        same = self._entry("")
        # A call that waited for approval has its id already, so a second resume finds it.
        write = journal._get(self.write_id) if self.write_id else None
        if write is None or write.status == "undone":
            # A finished write of a run that is still going, this one or another, is no resend.
            untold = [
                write
                for write in journal._unsettled(same.conversation)
                if write.status == "started" or write.id not in journal._in_live_runs
            ]
            matching = (w for w in (*untold, *self.recovered) if w.tool == same.tool)
            write = next((w for w in matching if w.arguments == same.arguments), None)
        if write is None:
            return None
        self.write_id = write.id
        if write.status == "started":
            self.in_doubt = True
            return await self._settle(write, "An earlier try was interrupted.")
        self.recovered.append(write)
        return Output(write.result, write.result)

    async def _settle(self, write: Write, cause: str) -> Output | None:
        """Learn how a write in doubt ended: its result, or None if it did not happen."""
        unknown = UnknownOutcome(
            f"It is not known whether {write.tool} {write.arguments} took effect, "
            f"so it was not repeated. A person should check. Cause: {cause}"
        )
        # While its thread runs, "not there" would only mean "not there yet".
        if self._turn and self._turn.busy:
            raise unknown
        entry = self.scene.journal._get(write.id) or write
        found: Any
        if entry.status != "started":
            found = None if entry.status == "undone" else entry.result
        elif self.tool._check is None:
            raise unknown
        else:
            found = await self._ask_check(self.tool._check, unknown)
        self.in_doubt = False
        if found is None or found is False:
            self.scene.journal._end(write.id, "undone")
            return None
        self.scene.emit(Retrying(TransientError(f"{cause} Its check shows that it took effect.")))
        output = as_output(found)
        self.scene.journal._end(write.id, "done", output.text)
        self.recovered.append(replace(write, status="done", result=output.text))
        return output

    async def _ask_check(self, check: Hook, unknown: UnknownOutcome) -> Any:
        retries_made = 0
        while True:
            try:
                return await self._invoke(check)
            except Failure as failure:
                if not await self.scene.waited_to_retry(failure, retries_made):
                    raise unknown from failure
                retries_made += 1

    def _record_late_end(self, work: Future[Any]) -> None:
        """A thread that was given up on has ended after all, so its outcome is known."""
        assert self.write_id
        if isinstance(work.exception(), Rejected | InvalidOutput):
            self.scene.journal._end(self.write_id, "undone")
        elif error := work.exception():
            log.error("%s failed after it was given up on", self.tool.name, exc_info=error)
        else:
            self.scene.journal._end(self.write_id, "done", as_output(work.result()).text)

    def _entry(self, write_id: str) -> Write:
        return Write(write_id, self.scene.conversation, self.tool.name, self._fingerprint)

    async def _invoke(self, hook: Hook, late: Callable[[Future[Any]], None] | None = None) -> Any:
        """Call one of the tool's functions, within its time. Only a Failure comes out."""
        context = replace(
            self.scene.context, write_id=self.write_id or "", cancelled=threading.Event()
        )
        seconds = self.tool.timeout or self.scene.limits.tool_seconds
        work: Future[Any] | None = None
        try:
            async with asyncio.timeout(seconds) as deadline:
                if hook.is_async:
                    return await hook(context, self.arguments)
                work = in_thread(lambda: hook(context, self.arguments))
                value = await asyncio.wrap_future(work)
                work = None
                return await resolved(value)
        except BaseException as error:
            context.cancelled.set()
            given_up = deadline.expired() or isinstance(error, asyncio.CancelledError)
            if given_up and work and late and self._turn:
                recorded: Future[None] = Future()
                work.add_done_callback(late)
                work.add_done_callback(lambda _: recorded.set_result(None))
                self._turn.last_until(recorded)
            if not isinstance(error, Exception):
                raise
            if deadline.expired():
                raise TransientError(f"{self.tool.name} timed out after {seconds:g} s.") from None
            raise failure_of(error, self.tool.name) from error.__cause__


def as_output(value: Any) -> Output:
    if isinstance(value, Output):
        output = value
    else:
        text = "Done." if value is None else value if isinstance(value, str) else _as_json(value)
        output = Output(text, value)
    # Providers refuse an empty result, and half a surrogate pair cannot be sent or stored.
    return replace(output, text=output.text.encode(errors="replace").decode() or "(empty)")


def fingerprint(arguments: Arguments) -> str:
    """Arguments in one spelling, so that a resent write is known whatever its form."""
    return json.dumps(_canonical(arguments), ensure_ascii=False, sort_keys=True)


def _canonical(value: Any) -> Any:
    if isinstance(value, BaseModel):
        value = dict(value)
    if isinstance(value, dict):
        return {str(key): _canonical(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_canonical, value), key=str)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return json.loads(_as_json(value))


def _as_json(value: Any) -> str:
    try:
        plain = to_jsonable_python(value, fallback=str, inf_nan_mode="null", bytes_mode="base64")
    except ValueError:  # it refers to itself
        return str(value)
    return json.dumps(plain, ensure_ascii=False)
