"""What the loop needs from a planner, whether it is a language model or plain code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ._messages import Message, ModelMessage


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as a model sees it. `parameters` is a JSON schema with its references inlined."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True, slots=True)
class ModelRequest:
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]


class Model(Protocol):
    async def respond(self, request: ModelRequest) -> ModelMessage:
        """Return text or calls. Raise TransientError to be asked again, or ModelError to stop.

        The run's counts add up each message's `usage`, so plain code counts as no request.
        """
