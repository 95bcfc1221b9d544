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
            name = name_of(guard)
            try:
                mended = await resolved(guard(scene.context, text))
                if mended is not None and not isinstance(mended, str):
                    raise TypeError(f"An answer guard returns None or a text, not {mended!r}")
            except Exception as error:
                failure = failure_of(error, f"The guard {name}")
                scene.emit(GuardFired(name, "refused", str(failure)))
                raise failure from failure.__cause__
            if mended is not None and mended != text:
                scene.emit(GuardFired(name, "mended", "The answer was corrected in code."))
                text = mended
                break
        else:
            if not text.strip():
                raise FalseReport("Nothing in the answer was backed by what happened.")
            return text
    raise Failure("The answer guards keep undoing each other's corrections.")


def warnings_for(steps: Sequence[Step]) -> tuple[str, ...]:
    """The failures that a user must hear of: those that no later try of the call made good."""
    warnings = []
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
            warnings.append(
                str(reason) if step.status == "unknown" else f"{step.call.tool} failed: {reason}"
            )
    return tuple(dict.fromkeys(warnings))
