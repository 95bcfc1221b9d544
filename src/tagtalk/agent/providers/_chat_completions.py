"""Chat Completions, as DeepSeek, vLLM, llama.cpp and many others speak it."""

import re
from typing import TYPE_CHECKING, Any

from .._messages import Call, Message, ModelMessage, ToolResult, Usage, UserMessage
from .._model import ModelRequest, ToolSpec
from ._base import Json, Provider, arguments_text

if TYPE_CHECKING:
    import httpx2
    import openai

_FINISH: dict[str, Any] = {
    "stop": "complete",
    "tool_calls": "complete",
    "eos": "complete",
    "length": "cut_off",
    "content_filter": "refused",
}
# Servers want these back as they sent them. Other fields of a reply are refused as input.
_REPLAYED = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")


class OpenAICompatible(Provider):
    """Any Chat Completions server, at `base_url` or OPENAI_BASE_URL."""

    provider = "openai-compatible"
    _sdk = "openai"
    key_variables = ("OPENAI_API_KEY",)
    needs_key = False
    url_variable = "OPENAI_BASE_URL"
    default_url = None

    async def _list(self, http: "httpx2.AsyncClient") -> list[str]:
        return await openai_models(self._api_key or "none", self.base_url, http)

    async def _send(self, request: ModelRequest, http: "httpx2.AsyncClient") -> Json:
        messages = [self._write(message) for message in request.messages]
        if "deepseek" in f"{self.name} {self.base_url}".lower() or any(
            "reasoning_content" in message for message in messages
        ):
            # DeepSeek demands the field even on calls that another planner made.
            messages = [
                {"reasoning_content": "", **m} if "tool_calls" in m else m for m in messages
            ]
        if request.instructions:
            messages.insert(0, {"role": "system", "content": request.instructions})
        body: Json = {"model": self.name, "messages": messages}
        if request.tools:
            body["tools"] = [function_tool(spec) for spec in request.tools]
        if "max_completion_tokens" not in self.options:
            body["max_tokens"] = self.max_tokens
        client = openai_client(self._api_key or "none", self.base_url, http)
        response = await client.chat.completions.with_raw_response.create(
            **body, extra_body=self.options
        )
        return dict(response.http_response.json())

    def _write(self, message: Message) -> Json:
        if isinstance(message, UserMessage):
            return {"role": "user", "content": message.text}
        if isinstance(message, ToolResult):
            return {"role": "tool", "tool_call_id": message.call.id, "content": message.text}
        raw = self._own(message) or {}
        written: Json = {"role": "assistant", "content": message.text, **_replayed(raw)}
        if message.calls:
            originals = raw.get("tool_calls") or [{}] * len(message.calls)
            written["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.tool, "arguments": arguments_text(call)},
                    **_replayed(original),
                }
                for call, original in zip(message.calls, originals, strict=True)
            ]
        return written

    def _read(self, reply: Json) -> ModelMessage:
        counts = reply.get("usage") or {}
        cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens")
        usage = Usage(
            input_tokens=counts.get("prompt_tokens") or 0,
            output_tokens=counts.get("completion_tokens") or 0,
            cached_tokens=cached or counts.get("prompt_cache_hit_tokens") or 0,
        )
        if not reply["choices"]:
            return ModelMessage(usage=usage)
        choice = reply["choices"][0]
        raw = choice.get("message") or {}
        calls: list[Call] = []
        for call in raw.get("tool_calls") or ():
            taken = any(call.get("id") == earlier.id for earlier in calls)
            name, arguments = call["function"].get("name") or "", call["function"].get("arguments")
            calls.append(Call.parse(name, arguments, None if taken else call.get("id")))
        finish = _FINISH.get(choice.get("finish_reason"), "abnormal")
        return ModelMessage(
            without_thoughts(raw.get("content")),
            tuple(calls),
            "refused" if raw.get("refusal") else finish,
            usage,
            raw=raw,
        )


def openai_client(key: str, url: str, http: "httpx2.AsyncClient") -> "openai.AsyncOpenAI":
    import openai

    return openai.AsyncOpenAI(
        api_key=key, base_url=url, http_client=http, timeout=http.timeout, max_retries=0
    )


async def openai_models(key: str, url: str, http: "httpx2.AsyncClient") -> list[str]:
    response = await openai_client(key, url, http).models.with_raw_response.list()
    return sorted(model["id"] for model in response.http_response.json()["data"])


def function_tool(spec: ToolSpec) -> Json:
    function = {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
    return {"type": "function", "function": function}


def without_thoughts(content: str | list[Json] | None) -> str:
    """The text of a reply. Servers with no reasoning parser leave the thinking in it."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return re.sub(r"\A\s*<think>.*?(</think>\s*|\Z)", "", content or "", flags=re.DOTALL)


def _replayed(raw: Json) -> Json:
    return {key: raw[key] for key in _REPLAYED if raw.get(key) is not None}
