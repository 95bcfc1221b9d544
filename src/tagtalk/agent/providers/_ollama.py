"""Ollama, through its native API. Its SDK damages tool schemas, so this speaks HTTP itself."""

import json
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._messages import Call, Message, ModelMessage, ToolResult, Usage, UserMessage
from .._model import ModelRequest
from ._base import Json, Provider
from ._chat_completions import function_tool, without_thoughts

if TYPE_CHECKING:
    import httpx2

_FINISH: dict[str, Any] = {"stop": "complete", "length": "cut_off"}
# All that the server keeps of a property's schema.
_KEPT = ("type", "description", "enum", "items", "anyOf", "properties", "required")


class Ollama(Provider):
    """A model in Ollama, at OLLAMA_HOST or on this machine. `window` sets its `num_ctx`."""

    provider = "ollama"
    _sdk = "httpx2"
    key_variables = ("OLLAMA_API_KEY",)
    needs_key = False
    url_variable = "OLLAMA_HOST"
    default_url = "http://127.0.0.1:11434"
    _default_window = 16_384

    def _as_url(self, address: str) -> str:
        if "://" in address:
            return address
        host = address.rstrip("/").replace("0.0.0.0", "127.0.0.1")  # the server's own setting
        return f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:11434"

    @property
    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}

    async def _list(self, http: "httpx2.AsyncClient") -> list[str]:
        response = await http.get(f"{self.base_url.rstrip('/')}/api/tags", headers=self._headers)
        return [model["name"] for model in response.raise_for_status().json()["models"] or ()]

    async def _send(self, request: ModelRequest, http: "httpx2.AsyncClient") -> Json:
        messages = [self._write(message) for message in request.messages]
        if request.instructions:
            messages.insert(0, {"role": "system", "content": request.instructions})
        sizes = {"num_ctx": self.window, "num_predict": self.max_tokens}
        body = self.options | {
            "model": self.name,
            "messages": messages,
            "tools": [
                function_tool(replace(spec, parameters=_limits_in_words(spec.parameters)))
                for spec in request.tools
            ],
            "options": sizes | self.options.get("options", {}),
            "stream": False,
            # By default, what overflows the window is dropped in silence.
            "truncate": False,
            "shift": False,
        }
        url = f"{self.base_url.rstrip('/')}/api/chat"
        response = await http.post(url, json=body, headers=self._headers)
        return dict(response.raise_for_status().json())

    def _write(self, message: Message) -> Json:
        if isinstance(message, UserMessage):
            return {"role": "user", "content": message.text}
        if isinstance(message, ToolResult):
            names = {"tool_name": message.call.tool, "tool_call_id": message.call.id}
            return {"role": "tool", "content": message.text, **names}
        calls = [
            {"id": call.id, "function": {"name": call.tool, "arguments": call.arguments}}
            for call in message.calls
        ]
        written = {"role": "assistant", "content": message.text, "tool_calls": calls}
        return {**(self._own(message) or {}), **written}

    def _read(self, reply: Json) -> ModelMessage:
        raw = reply["message"]
        return ModelMessage(
            without_thoughts(raw.get("content")),
            tuple(
                Call.parse(c["function"]["name"], c["function"].get("arguments"), c.get("id"))
                for c in raw.get("tool_calls") or ()
            ),
            _FINISH.get(reply.get("done_reason", ""), "abnormal"),
            Usage(0, reply.get("prompt_eval_count") or 0, reply.get("eval_count") or 0),
            raw=raw,
        )

    def _no_such_model(self) -> str:
        return f"Ollama has no model {self.name!r}. Get it with: ollama pull {self.name}"


def _limits_in_words(schema: Any) -> Json:
    """Repeat in each description the bounds and defaults that the server would drop."""
    if not isinstance(schema, dict):
        return {}
    worded = dict(schema)
    if "properties" in schema:
        worded["properties"] = {k: _limits_in_words(v) for k, v in schema["properties"].items()}
    if branches := worded.pop("oneOf", schema.get("anyOf")):
        worded["anyOf"] = [_limits_in_words(branch) for branch in branches]
    dropped = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in worded.items()
        if key not in _KEPT and value is not None and value is not False
    ]
    if dropped:
        worded["description"] = f"{schema.get('description', '')} ({', '.join(dropped)})".strip()
    return worded
