"""Gemini, through the Interactions API, with nothing stored on its side."""

from typing import TYPE_CHECKING, Any

from .._messages import Call, Message, ModelMessage, ToolResult, Usage, UserMessage
from .._model import ModelRequest
from ._base import Json, Provider, certificates
from ._chat_completions import function_tool

if TYPE_CHECKING:
    import httpx2

_FINISH: dict[str, Any] = {
    "completed": "complete",
    "requires_action": "complete",
    "incomplete": "cut_off",
    "requires_continuation": "cut_off",
    "budget_exceeded": "cut_off",
}


class Gemini(Provider):
    """Gemini, with the key in GEMINI_API_KEY or GOOGLE_API_KEY."""

    provider = "gemini"
    _sdk = "google.genai"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    default_url = "https://generativelanguage.googleapis.com"
    _default_window = 1_000_000

    async def _list(self, http: "httpx2.AsyncClient") -> list[str]:
        url = f"{self.base_url.rstrip('/')}/v1beta/models?pageSize=1000"
        response = await http.get(url, headers={"x-goog-api-key": self._api_key})
        return [
            model["name"].removeprefix("models/")
            for model in response.raise_for_status().json()["models"]
            if "generateContent" in model.get("supportedGenerationMethods", ["generateContent"])
        ]

    async def _send(self, request: ModelRequest, http: "httpx2.AsyncClient") -> Json:
        from google import genai

        generation = {"max_output_tokens": self.max_tokens}
        # Given as extra fields, the steps go out as they are, not through the SDK's own types.
        body: Json = self.options | {
            "input": [step for message in request.messages for step in self._steps(message)],
            "generation_config": generation | self.options.get("generation_config", {}),
        }
        if request.instructions:
            body["system_instruction"] = request.instructions
        if request.tools:
            body["tools"] = [
                {"type": "function", **function_tool(spec)["function"]} for spec in request.tools
            ]
        settings = genai.types.HttpOptions(
            base_url=self.base_url,
            httpx_async_client=http,
            client_args={"verify": certificates()},
            timeout=int(self.timeout * 1000),
            retry_options=genai.types.HttpRetryOptions(attempts=1),
        )
        with genai.Client(api_key=self._api_key, vertexai=False, http_options=settings) as client:
            interactions: Any = client.aio.interactions
            response = await interactions.with_raw_response.create(
                model=self.name, input=[], store=False, extra_body=body
            )
            return dict(response.http_response.json())

    def _steps(self, message: Message) -> list[Json]:
        content = [{"type": "text", "text": message.text}]
        if isinstance(message, UserMessage):
            return [{"type": "user_input", "content": content}]
        if isinstance(message, ToolResult):
            result = {"call_id": message.call.id, "name": message.call.tool, "result": content}
            return [{"type": "function_result", **result, "is_error": message.status != "ok"}]
        return self._own(message) or [
            *[{"type": "model_output", "content": content}] * bool(message.text),
            *(
                {"type": "function_call", "id": c.id, "name": c.tool, "arguments": c.arguments}
                for c in message.calls
            ),
        ]

    def _read(self, reply: Json) -> ModelMessage:
        steps = [step for step in reply.get("steps") or () if step["type"] != "user_input"]
        outputs = [step for step in steps if step["type"] == "model_output"]
        parts = [part for step in outputs for part in step.get("content") or ()]
        counts = reply.get("usage") or {}
        finish = _FINISH.get(reply["status"], "abnormal")
        return ModelMessage(
            "".join(part["text"] for part in parts if part["type"] == "text"),
            tuple(
                Call.parse(step["name"], step.get("arguments"), step["id"])
                for step in steps
                if step["type"] == "function_call"
            ),
            "abnormal" if any(step.get("error") for step in outputs) else finish,
            Usage(
                input_tokens=counts.get("total_input_tokens") or 0,
                output_tokens=(counts.get("total_output_tokens") or 0)
                + (counts.get("total_thought_tokens") or 0),
                cached_tokens=counts.get("total_cached_tokens") or 0,
            ),
            raw=steps,
        )
