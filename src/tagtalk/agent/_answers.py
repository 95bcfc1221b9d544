"""What stands between a model's text and the user."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import pydantic

from ._concurrency import resolved
from ._errors import Failure, FalseReport, InvalidOutput
from ._fixers import loose_json
from ._record import Context, GuardFired, Step
from ._scene import Scene, failure_of
from ._schema import inline
from ._tool import explain, name_of

# None passes, a text mends, and a Failure has the model asked again.
AnswerGuard = Callable[[Context[Any], str], str | Awaitable[str | None] | None]
# Writes the answer when the run has failed. None leaves the library's own message.
Fallback = Callable[[Context[Any], Failure], str | Awaitable[str | None] | None]


class OutputType:
    """A final answer that must be JSON of some type."""

    def __init__(self, kind: Any) -> None:
        self._adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(kind)
        schema = json.dumps(inline(self._adapter.json_schema()), ensure_ascii=False)
        self.instructions = f"Give your final answer as JSON alone, in this schema: {schema}"

    def tidy(self, text: str) -> str:
        """The answer as plain JSON that fits the type, so that guards can rely on that."""
        self.parse(text)
        return json.dumps(loose_json(text), ensure_ascii=False)

    def parse(self, text: str) -> Any:
        value = loose_json(text)
        if value is None and text.strip() != "null":
            raise InvalidOutput(f"The answer is not JSON. {self.instructions}")
        try:
            return self._adapter.validate_python(value)
        except pydantic.ValidationError as error:
            raise InvalidOutput(f"The answer is outside the schema: {explain(error)}") from None


async def guard_answer(scene: Scene, guards: Sequence[AnswerGuard], text: str) -> str:
    """The text, once every guard has passed it as it stands. Any mend starts the round again."""
    for _ in range(2 * len(guards) + 1):
        for guard in guards:
            mended = await _ask_guard(scene, guard, text)
            if mended is not None and mended != text:
                scene.emit(
                    GuardFired(name_of(guard), "mended", "The answer was corrected in code.")
                )
                text = mended
                break
        else:
            if not text.strip():
                raise FalseReport("Nothing in the answer was backed by what happened.")
            return text
    raise Failure("The answer guards keep undoing each other's corrections.")


async def _ask_guard(scene: Scene, guard: AnswerGuard, text: str) -> str | None:
    retries_made = 0
    while True:
        try:
            mended = await resolved(guard(scene.context, text))
            if mended is None or isinstance(mended, str):
                return mended
            raise TypeError(f"An answer guard returns None or a text, not {mended!r}")
        except Exception as error:
            failure = failure_of(error, f"The guard {name_of(guard)}")
            if not await scene.waited_to_retry(failure, retries_made):
                scene.emit(GuardFired(name_of(guard), "refused", str(failure)))
                raise failure from failure.__cause__
            retries_made += 1


def warnings_for(steps: Sequence[Step]) -> tuple[str, ...]:
    """The failures that a user must hear of: those that no later try of the call made good."""
    warnings: dict[str, str] = {}
    for index, step in enumerate(steps):
        if step.status not in ("failed", "unknown"):
            continue
        made_good = any(
            later.status == "ok"
            and later.call.tool == step.call.tool
            and (
                later.write_id == step.write_id
                if step.status == "unknown"
                else later.call.arguments == step.call.arguments
            )
            for later in steps[index + 1 :]
        )
        if not made_good:
            reason = step.failure or step.text
            text = str(reason) if step.status == "unknown" else f"{step.call.tool} failed: {reason}"
            warnings.setdefault(step.write_id or text, text)
    return tuple(warnings.values())
