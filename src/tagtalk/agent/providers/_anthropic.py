"""Claude, through the Messages API."""

from typing import TYPE_CHECKING, Any

from .._messages import Call, Message, ModelMessage, ToolResult, Usage, UserMessage
from .._model import ModelRequest
from ._base import Json, Provider

if TYPE_CHECKING:
    import anthropic
    import httpx2

_FINISH: dict[str, Any] = {
    "end_turn": "complete",
    "tool_use": "complete",
    "stop_sequence": "complete",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
}
_CACHE = {"type": "ephemeral"}


class Anthropic(Provider):
    """Claude, with the key in ANTHROPIC_API_KEY."""

    provider = "anthropic"
    _sdk = "anthropic"
    key_variables = ("ANTHROPIC_API_KEY",)
    url_variable = "ANTHROPIC_BASE_URL"
    default_url = "https://api.anthropic.com"
    _default_window = 200_000
    _drops_stale_thinking = False

    def _client(self, http: "httpx2.AsyncClient") -> "anthropic.AsyncAnthropic":
        import anthropic

        return anthropic.AsyncAnthropic(
            api_key=self._api_key,
            base_url=self.base_url,
            http_client=http,
            timeout=http.timeout,
            max_retries=0,
        )

    async def _list(self, http: "httpx2.AsyncClient") -> list[str]:
        response = await self._client(http).models.with_raw_response.list(limit=1000)
        return [model["id"] for model in response.http_response.json()["data"]]

    async def _send(self, request: ModelRequest, http: "httpx2.AsyncClient") -> Json:
        import anthropic

        turns: list[Json] = []
        for message in request.messages:
            role = "assistant" if isinstance(message, ModelMessage) else "user"
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += self._blocks(message)
        body: Json = {"model": self.name, "max_tokens": self.max_tokens, "messages": turns}
        # One cache mark follows the conversation; the other serves every new conversation.
        body["cache_control"] = _CACHE
        if request.instructions:
            body["system"] = [
                {"type": "text", "text": request.instructions, "cache_control": _CACHE}
            ]
        if request.tools:
            body["tools"] = [
                {"name": s.name, "description": s.description, "input_schema": s.parameters}
                for s in request.tools
            ]
        create = self._client(http).messages.with_raw_response.create
        try:
            response = await create(**body, **self._extras())
        except anthropic.BadRequestError as error:
            # Thinking is bound to all that came before it, so trimming or new tools spoil it.
            has_thinking = any("thinking" in b["type"] for t in turns for b in t["content"])
            if self._drops_stale_thinking or not (has_thinking and "thinking" in str(error)):
                raise
            self._drops_stale_thinking = True
            response = await create(**body, **self._extras())
        return dict(response.http_response.json())

    def _extras(self) -> Json:
        if not self._drops_stale_thinking:
            return {"extra_body": self.options}
        thinking = self.options.get("thinking", {"type": "adaptive"})
        binding = {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}
        return {
            "extra_body": self.options | {"thinking": thinking | binding},
            "extra_headers": {"anthropic-beta": "thinking-binding-controls-2026-08-01"},
        }

    def _blocks(self, message: Message) -> list[Json]:
        if isinstance(message, UserMessage):
            return [{"type": "text", "text": message.text}]
        if isinstance(message, ToolResult):
            result = {"tool_use_id": message.call.id, "content": message.text}
            return [{"type": "tool_result", **result, "is_error": message.status != "ok"}]
        blocks = self._own(message) or [
            {"type": "text", "text": message.text},
            *(
                {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.arguments}
                for call in message.calls
            ),
        ]
        # The API may send a blank text block, but refuses to take one.
        return [block for block in blocks if block["type"] != "text" or block["text"].strip()]

    def _read(self, reply: Json) -> ModelMessage:
        blocks, counts = reply["content"], reply.get("usage") or {}
        cached = counts.get("cache_read_input_tokens") or 0
        fresh = (counts.get("input_tokens") or 0) + (counts.get("cache_creation_input_tokens") or 0)
        return ModelMessage(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            tuple(
                Call.parse(block["name"], block["input"], block["id"])
                for block in blocks
                if block["type"] == "tool_use"
            ),
            _FINISH.get(reply["stop_reason"], "abnormal"),
            Usage(0, fresh + cached, counts.get("output_tokens") or 0, cached),
            raw=blocks,
        )
