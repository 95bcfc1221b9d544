"""Fits a history into a model's context window."""

import json
from dataclasses import replace

from .._errors import ModelError
from .._messages import Message, ModelMessage, ToolResult, UserMessage
from .._model import ModelRequest

_LEFT_OUT = "[Left out to fit the context window. Call the tool again if you need it.]"


def estimate(request: ModelRequest) -> int:
    """A request's tokens, on the high side: three bytes each, so one for a Korean syllable."""
    tools = [[spec.name, spec.description, spec.parameters] for spec in request.tools]
    return _tokens(request.instructions, tools) + sum(map(_size, request.messages))


def fit(request: ModelRequest, budget: int) -> ModelRequest:
    """Drop the oldest turns, then this turn's older results. Calls always keep their results."""
    excess = estimate(request) - budget
    if excess <= 0:
        return request
    messages = list(request.messages)
    # Turns go in batches, so that the prefix, and the provider's cache of it, lasts a while.
    batch = max(budget // 4, 1)
    wanted = -(-excess // batch) * batch
    start = dropped = passed = 0
    for index, message in enumerate(messages):
        if isinstance(message, UserMessage) and not message.feedback and dropped < wanted:
            start, dropped = index, passed
        passed += _size(message)
    messages, excess = messages[start:], excess - dropped
    newest = max((n for n, m in enumerate(messages) if isinstance(m, ModelMessage)), default=0)
    for index, message in enumerate(messages[:newest]):
        # A write's result stays, or the model would be tempted to write again.
        if excess > 0 and isinstance(message, ToolResult) and not message.write_id:
            shorter = replace(message, text=min(message.text, _LEFT_OUT, key=len))
            excess -= _size(message) - _size(shorter)
            messages[index] = shorter
    if excess > 0:
        raise ModelError(
            f"This turn needs about {budget + excess:,} tokens, and the model's window leaves "
            f"{budget:,}. Ask for less at once, or use a model with a larger window.",
            "window",
        )
    return replace(request, messages=messages)


def _size(message: Message) -> int:
    calls = message.calls if isinstance(message, ModelMessage) else ()
    return _tokens(message.text, [[c.tool, c.unparsed or c.arguments] for c in calls]) + 8


def _tokens(text: str, data: object) -> int:
    whole = text + json.dumps(data, ensure_ascii=False, default=str)
    return len(whole.encode(errors="replace")) // 3
