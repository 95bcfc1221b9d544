"""The only way from a call to a tool: fixers, call guards, the schema, then validators."""

import asyncio
import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ._concurrency import resolved
from ._errors import Failure, FalseReport, InvalidOutput, Rejected, UnknownOutcome
from ._execution import Execution, NeedsApproval
from ._fixers import fix_arguments, fix_json, fix_tool_name
from ._journal import Write
from ._messages import Call, Status, new_id
from ._record import CallFinished, CallStarted, Fix, GuardFired, Step
from ._scene import Scene, failure_of, log
from ._tool import CallRule, Tool, name_of
from ._tracing import span

_STATUS: dict[type[Failure], Status] = {
    Rejected: "refused",
    InvalidOutput: "invalid",
    FalseReport: "invalid",
    UnknownOutcome: "unknown",
}
_PREFIX = {"refused": "Refused: ", "invalid": "Invalid call: ", "failed": "Failed: "}


@dataclass
class _Passage:
    """One call on its way through."""

    call: Call
    fixes: list[Fix]
    approved: bool | None  # None: nobody was asked
    write_id: str | None
    execution: Execution | None = None
    announced: bool = False

    def apply(self, fix: Fix | None, by: str = "") -> None:
        if fix is not None:
            self.fixes.append(replace(fix, by=by or fix.by))
            self.call = Call(fix.tool or self.call.tool, fix.arguments, self.call.id)


@dataclass
class Wall:
    scene: Scene
    tools: Mapping[str, Tool]
    fixers: Sequence[CallRule]
    guards: Sequence[CallRule]
    _recovered: list[Write] = field(default_factory=list)
    _recovered_before_reply: int = 0

    def next_reply(self) -> None:
        """A twin within one reply is a second order; one in a later reply may be a resend."""
        self._recovered_before_reply = len(self._recovered)

    async def run(
        self,
        call: Call,
        *,
        fixes: Sequence[Fix] = (),
        approved: bool | None = None,
        write_id: str | None = None,
    ) -> Step:
        """Take a call through. However it ends, cancellation too, it leaves one step."""
        # A copy, so that no fixer or tool can rewrite what the history says the model sent.
        passage = _Passage(copy.deepcopy(call), list(fixes), approved, write_id)
        with span("execute_tool", call.tool if call.tool in self.tools else "") as attributes:
            try:
                step = await self._pass(passage)
            except asyncio.CancelledError:
                step = Step(passage.call, "cancelled", "Stopped before it finished.")
                self._finish(passage, step)
                raise
            except NeedsApproval:
                step = Step(passage.call, "waiting", "Not run: it needs a person's approval.")
            except Exception as error:
                step = self._failed(passage.call, failure_of(error, passage.call.tool))
            step = self._finish(passage, step)
            attributes["gen_ai.tool.name"] = step.call.tool
            attributes["gen_ai.tool.call.id"] = step.call.id
            if step.failure:
                attributes["error.type"] = step.failure.kind
        return step

    async def _pass(self, passage: _Passage) -> Step:
        await asyncio.sleep(0)  # a cancel gets in here even if nothing else ever waits
        if passage.approved is False:
            raise Rejected("The person did not approve this. Do not try it again.")
        if not passage.approved:  # what a person approved is what runs
            await self._fix(passage)
        self._announce(passage)
        for guard in self.guards:
            await self._guard(guard, passage)
        passage.apply(fix_tool_name(passage.call, self.tools))
        tool = self.tools[passage.call.tool]
        try:
            arguments = tool._arguments.parse(copy.deepcopy(passage.call.arguments))
        except InvalidOutput as error:
            names = ", ".join(tool.spec.parameters["properties"]) or "no arguments"
            raise InvalidOutput(f"{error}. {tool.name} takes: {names}.") from None
        recovered = self._recovered[: self._recovered_before_reply]
        known = len(recovered)
        write_id = passage.write_id if tool.writes else None
        passage.execution = Execution(
            self.scene, tool, arguments, bool(passage.approved), write_id, recovered
        )
        output = await passage.execution.run()
        self._recovered += recovered[known:]
        return Step(passage.call, "ok", output.text, output.value, final=output.final)

    async def _fix(self, passage: _Passage) -> None:
        unparsed = passage.call.unparsed
        passage.apply(fix_tool_name(passage.call, self.tools))
        passage.apply(fix_json(replace(passage.call, unparsed=unparsed)))
        tool = self.tools[passage.call.tool]
        passage.apply(fix_arguments(passage.call, tool.spec.parameters))
        for fixer in (*tool._fixers, *self.fixers):
            passage.apply(await resolved(fixer(self.scene.context, passage.call)), name_of(fixer))

    async def _guard(self, guard: CallRule, passage: _Passage) -> None:
        try:
            fix = await resolved(guard(self.scene.context, passage.call))
        except Failure as failure:
            self.scene.emit(GuardFired(name_of(guard), "refused", str(failure)))
            raise
        if fix is not None:
            before = passage.call
            passage.apply(fix, name_of(guard))
            if passage.call != before:
                passage.approved = None
            self.scene.emit(GuardFired(name_of(guard), "mended", fix.note))

    def _failed(self, call: Call, failure: Failure) -> Step:
        fitting = [status for kind, status in _STATUS.items() if isinstance(failure, kind)]
        status: Status = fitting[0] if fitting else "failed"
        level = log.warning if status in ("failed", "unknown") else log.info
        level("Call of %s: %s: %s", call.tool, status, failure)
        return Step(call, status, _PREFIX.get(status, "") + str(failure), failure=failure)

    def _announce(self, passage: _Passage) -> None:
        if not passage.announced:
            passage.announced = True
            self.scene.emit(CallStarted(passage.call))

    def _finish(self, passage: _Passage, step: Step) -> Step:
        execution = passage.execution
        if execution and execution.in_doubt and step.status != "unknown":
            doubt = f"{step.call.tool} was interrupted, and may or may not have taken effect."
            step = self._failed(step.call, UnknownOutcome(doubt))
        write_id = execution.write_id if execution else None
        if step.status == "waiting":
            write_id = write_id or new_id()
        limit = self.scene.limits.result_chars
        if len(step.text) > limit and not step.final:
            note = f"[Cut: {limit:,} of {len(step.text):,} characters shown. Ask for less.]"
            step = replace(step, text=f"{step.text[:limit]}\n{note}")
        step = replace(
            step,
            fixes=tuple(passage.fixes),
            write_id=write_id,
            repeated=bool(execution and execution.repeated),
        )
        self._announce(passage)
        self.scene.emit(CallFinished(step))
        return step
