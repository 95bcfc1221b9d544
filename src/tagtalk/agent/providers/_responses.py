"""OpenAI, through the Responses API, with nothing stored on its side."""

from typing import TYPE_CHECKING, Any

from .._errors import ModelError, TransientError
from .._messages import Call, Message, ModelMessage, ToolResult, Usage, UserMessage
from .._model import ModelRequest
from ._base import Json, Provider, arguments_text
from ._chat_completions import function_tool, openai_client, openai_models

if TYPE_CHECKING:
    import httpx2

_INCOMPLETE: dict[str, Any] = {"max_output_tokens": "cut_off", "content_filter": "refused"}


class OpenAI(Provider):
    """OpenAI's models, with the key in OPENAI_API_KEY."""

    provider = "openai"
    _sdk = "openai"
    key_variables = ("OPENAI_API_KEY",)
    url_variable = "OPENAI_BASE_URL"
    default_url = "https://api.openai.com/v1"

    async def _list(self, http: "httpx2.AsyncClient") -> list[str]:
        return await openai_models(self._api_key, self.base_url, http)

    async def _send(self, request: ModelRequest, http: "httpx2.AsyncClient") -> Json:
        body: Json = {
            "model": self.name,
            "input": [item for message in request.messages for item in self._items(message)],
            "max_output_tokens": self.max_tokens,
            "store": False,
        }
        if request.instructions:
            body["instructions"] = request.instructions
        if request.tools:
            # Strict mode takes only some schemas, and the wall validates in any case.
            body["tools"] = [
                {"type": "function", "strict": False, **function_tool(spec)["function"]}
                for spec in request.tools
            ]
        client = openai_client(self._api_key, self.base_url, http)
        response = await client.responses.with_raw_response.create(**body, extra_body=self.options)
        return dict(response.http_response.json())

    def _items(self, message: Message) -> list[Json]:
        if isinstance(message, UserMessage):
            return [{"role": "user", "content": message.text}]
        if isinstance(message, ToolResult):
            output = {"call_id": message.call.id, "output": message.text}
            return [{"type": "function_call_output", **output}]
        if items := self._own(message):
            broken = {call.id for call in message.calls if call.unparsed is not None}
            return [i | {"arguments": "{}"} if i.get("call_id") in broken else i for i in items]
        text = {"type": "message", "role": "assistant", "content": message.text}
        return [text] * bool(message.text) + [
            {
                "type": "function_call",
                "call_id": call.id,
                "name": call.tool,
                "arguments": arguments_text(call),
            }
            for call in message.calls
        ]

    def _read(self, reply: Json) -> ModelMessage:
        if error := reply.get("error"):
            passing = error.get("code") in ("server_error", "rate_limit_exceeded")
            kind = TransientError if passing else ModelError
            raise kind(f"{self._identity} failed: {error.get('message')}")
        items, counts = reply["output"], reply.get("usage") or {}
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        finish = _INCOMPLETE.get((reply.get("incomplete_details") or {}).get("reason", ""))
        if any(part["type"] == "refusal" for part in parts):
            finish = "refused"
        output_tokens = counts.get("output_tokens") or 0
        # llama.cpp calls a reply "completed" even when it ran into the limit.
        if output_tokens >= self.options.get("max_output_tokens", self.max_tokens):
            finish = finish or "cut_off"
        return ModelMessage(
            "".join(part["text"] for part in parts if part["type"] == "output_text"),
            tuple(
                Call.parse(item["name"], item["arguments"], item["call_id"])
                for item in items
                if item["type"] == "function_call"
            ),
            finish or ("complete" if reply["status"] == "completed" else "abnormal"),
            Usage(
                input_tokens=counts.get("input_tokens") or 0,
                output_tokens=output_tokens,
                cached_tokens=(counts.get("input_tokens_details") or {}).get("cached_tokens") or 0,
            ),
            raw=items,
        )
