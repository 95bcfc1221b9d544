"""Stand-ins for each provider's server. They refuse what the real ones are documented to refuse.

Each reads a request into a plain transcript, and renders a scripted Say in its own protocol.
"""

import asyncio
import base64
import json
import re
from dataclasses import dataclass

import httpx2

from tagtalk.agent import providers

KEY = "sk-test-0123456789"
FINISHES = ("complete", "cut_off", "refused", "odd")  # each fake has its own words for these


@dataclass
class Say:
    text: str = ""
    calls: tuple = ()  # of (name, arguments)
    finish: str = "complete"


class Refusal(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refusal(message)


class Fake:
    """A script line is a Say, a Response, an exception to raise, or "hang"."""

    url = "https://models.example"
    window = None

    def __init__(self, *script):
        self.script, self.bodies, self.transcripts, self.refusals = list(script), [], [], []
        self.thoughts = {}  # by call id: what must come back, unchanged, with that call
        self.hanging = False

    def model(self, name="m", **settings):
        settings = {"api_key": KEY, "base_url": self.url} | settings
        return self.provider(name, transport=httpx2.MockTransport(self.handle), **settings)

    async def handle(self, request):
        self.headers, body = request.headers, json.loads(request.content)
        self.bodies.append(body)
        try:
            require(request.url.path == self.path, f"no route {request.url.path}")
            if KEY not in request.headers.get(self.key_header, ""):
                return self.bad_key()
            if body["model"] == "no-such-model":
                return self.error(404, "model 'no-such-model' not found")
            require(body.keys() <= set(self.fields.split()), f"unknown field in {list(body)}")
            require("$ref" not in json.dumps(body.get("tools", [])), "$ref is not supported")
            transcript = list(self.read(body))
            self.check_pairs(transcript)
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return self.error(400, str(refusal))
        if self.window and len(request.content) // 4 > self.window:
            return self.error(400, self.overflow.format(self.window))
        self.transcripts.append([entry[:1] + entry[2:] for entry in transcript])
        return await self.play(self.script.pop(0))

    async def play(self, line):
        if line == "hang":
            self.hanging = True
            try:
                await asyncio.Event().wait()
            finally:
                self.hanging = False
        if isinstance(line, Exception):
            raise line
        if isinstance(line, httpx2.Response):
            return line
        calls = [(f"call_{len(self.bodies)}_{n}", *call) for n, call in enumerate(line.calls)]
        thought = base64.b64encode(b"\xff\xfe\x00%d" % len(self.bodies)).decode()
        self.thoughts |= {call[0]: thought for call in calls}
        reply = self.render(line.text, calls, self.finishes[FINISHES.index(line.finish)], thought)
        return httpx2.Response(
            200, text=json.dumps(reply), headers={"content-type": "application/json"}
        )

    def check_pairs(self, transcript):
        unanswered, seen = [], set()
        for kind, id, *_ in [*transcript, ("user", None)]:
            if kind == "call":
                require(id not in seen and re.fullmatch(r"[\w-]{1,64}", id), f"bad id {id}")
                seen.add(id)
                unanswered.append(id)
            elif kind == "result":
                require(id in unanswered, f"result {id} has no call")
                unanswered.remove(id)
            else:
                require(not unanswered, f"calls {unanswered} have no result")

    def call(self, id, name, arguments, thought):
        require(self.thoughts.get(id) == (thought or None), f"call {id} lost its thought")
        require(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), f"bad name {name}")
        require(isinstance(arguments, dict), "arguments must be an object")
        return ("call", id, name, arguments)

    def error(self, status, message, headers=None):
        return httpx2.Response(status, json={"error": {"message": message}}, headers=headers)

    def bad_key(self):
        return self.error(401, "Incorrect API key provided: wrong-key-123")


class Anthropic(Fake):
    provider, path, key_header = providers.Anthropic, "/v1/messages", "authorization"
    fields = "model max_tokens messages system tools cache_control thinking"
    overflow = "prompt is too long: 99999 tokens > {} maximum"
    finishes = ("end_turn", "max_tokens", "refusal", "pause_turn")

    def read(self, body):
        require(body["max_tokens"] > 0, "max_tokens is required")
        roles = [turn["role"] for turn in body["messages"]]
        require(
            roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "roles must alternate"
        )
        yield from (("system", None, block["text"]) for block in body.get("system", ()))
        for turn in body["messages"]:
            require(turn["content"], "empty content")
            thought = turn["content"][0].get("signature")
            for block in turn["content"]:
                if block["type"] == "text":
                    require(block["text"].strip(), "text blocks must be non-empty")
                    yield (turn["role"], None, block["text"])
                elif block["type"] == "tool_use":
                    yield self.call(block["id"], block["name"], block["input"], thought)
                elif block["type"] == "tool_result":
                    yield ("result", block["tool_use_id"], block["content"])

    def render(self, text, calls, finish, thought):
        blocks = [{"type": "thinking", "thinking": "", "signature": thought}]
        blocks += [{"type": "text", "text": text}]
        blocks += [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
        usage = {"input_tokens": 30, "cache_creation_input_tokens": 30, "output_tokens": 10}
        usage["cache_read_input_tokens"] = 40
        return {"content": blocks, "stop_reason": finish, "usage": usage}


class Responses(Fake):
    provider, path, key_header = providers.OpenAI, "/responses", "authorization"
    fields = "model input instructions tools store max_output_tokens"
    overflow = "Your input exceeds the context window of this model."
    finishes = (None, "max_output_tokens", "content_filter", "x")

    def read(self, body):
        require(body["store"] is False, "would be stored")
        require(all(tool["strict"] is False for tool in body.get("tools", ())), "not strict")
        if "instructions" in body:
            yield ("system", None, body["instructions"])
        thought = None
        for item in body["input"]:
            if item.get("type") == "reasoning":
                thought = item["encrypted_content"]
            elif item.get("type") == "function_call":
                yield self.call(
                    item["call_id"], item["name"], json.loads(item["arguments"]), thought
                )
            elif item.get("type") == "function_call_output":
                thought = None
                yield ("result", item["call_id"], item["output"])
            elif isinstance(item["content"], str):
                thought = None
                yield (item["role"], None, item["content"])
            else:
                require(item["phase"] == "final_answer", "phase was dropped")
                yield (item["role"], None, item["content"][0]["text"])

    def render(self, text, calls, finish, thought):
        items = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": thought}]
        if text:
            message = {"type": "message", "role": "assistant", "phase": "final_answer"}
            items.append(message | {"content": [{"type": "output_text", "text": text}]})
        items += [
            {"type": "function_call", "call_id": i, "name": n, "arguments": as_text(a)}
            for i, n, a in calls
        ]
        usage = {"input_tokens": 100, "output_tokens": 10}
        return {
            "status": "incomplete" if finish else "completed",
            "incomplete_details": finish and {"reason": finish},
            "output": items,
            "usage": usage | {"input_tokens_details": {"cached_tokens": 40}},
        }


class ChatCompletions(Fake):
    """With DeepSeek's rule about reasoning_content."""

    provider, path, key_header = providers.OpenAICompatible, "/chat/completions", "authorization"
    fields = "model messages tools max_tokens"
    overflow = "This model's maximum context length is {} tokens."
    finishes = ("stop", "length", "content_filter", "x")

    def read(self, body):
        require(body.get("tools") != [], "tools must not be empty")
        for message in body["messages"]:
            require("annotations" not in message, "annotations are output only")
            if message["role"] == "tool":
                yield ("result", message["tool_call_id"], message["content"])
            elif message["content"]:
                yield (message["role"], None, message["content"])
            for call in message.get("tool_calls", ()):
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                thought = message.get("reasoning_content")
                require(thought is not None or body["model"] != "deepseek", "reasoning_content")
                yield self.call(call["id"], name, json.loads(arguments), thought)

    def render(self, text, calls, finish, thought):
        message = {"role": "assistant", "content": text or None, "reasoning_content": thought}
        message["annotations"] = []
        message["tool_calls"] = [
            {"id": i, "type": "function", "function": {"name": n, "arguments": as_text(a)}}
            for i, n, a in calls
        ]
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_cache_hit_tokens": 40}
        return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


class Gemini(Fake):
    provider, path, key_header = providers.Gemini, "/v1/interactions", "x-goog-api-key"
    fields = "model input system_instruction tools store generation_config stream"
    overflow = "The input token count exceeds the maximum number of tokens allowed ({})."
    finishes = ("completed", "incomplete", "failed", "queued")

    def read(self, body):
        require(body["store"] is False, "would be stored")
        if "system_instruction" in body:
            yield ("system", None, body["system_instruction"])
        thought, names = None, {}
        for step in body["input"]:
            if step["type"] == "thought":
                thought = step["signature"]
            elif step["type"] == "function_call":
                names[step["id"]] = step["name"]
                yield self.call(step["id"], step["name"], step["arguments"], thought)
            elif step["type"] == "function_result":
                require(step["name"] == names.get(step["call_id"]), "result names another function")
                thought = None
                yield ("result", step["call_id"], step["result"][0]["text"])
            elif step["type"] == "user_input":
                thought = None
                yield ("user", None, step["content"][0]["text"])
            else:
                yield ("assistant", None, step["content"][0]["text"])

    def render(self, text, calls, finish, thought):
        steps = [{"type": "thought", "signature": thought}]
        if text:
            steps.append({"type": "model_output", "content": [{"type": "text", "text": text}]})
        steps += [
            {"type": "function_call", "id": i, "name": n, "arguments": a} for i, n, a in calls
        ]
        usage = {"total_input_tokens": 100, "total_cached_tokens": 40}
        usage |= {"total_output_tokens": 6, "total_thought_tokens": 4}
        status = "requires_action" if calls and finish == "completed" else finish
        return {"status": status, "steps": steps, "usage": usage}

    def bad_key(self):
        return httpx2.Response(400, json=[{"error": {"message": "API key not valid."}}])


class Ollama(Fake):
    provider, path, key_header = providers.Ollama, "/api/chat", "authorization"
    fields = "model messages tools options stream truncate shift"
    overflow = "the input length exceeds the context length"
    finishes = ("stop", "length", "unload", "load")

    def read(self, body):
        require(body["options"]["num_ctx"], "the window would be 4k")
        require(body["truncate"] is body["shift"] is body["stream"] is False, "would cut silently")
        for message in body["messages"]:
            if message["role"] == "tool":
                yield ("result", message["tool_call_id"], message["content"])
            elif message["content"]:
                yield (message["role"], None, message["content"])
            for call in message.get("tool_calls", ()):
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                yield self.call(call["id"], name, arguments, message.get("thinking"))

    def render(self, text, calls, finish, thought):
        message = {"role": "assistant", "content": text, "thinking": thought}
        message["tool_calls"] = [
            {"id": i, "function": {"name": n, "arguments": a}} for i, n, a in calls
        ]
        counts = {"prompt_eval_count": 100, "eval_count": 10}
        return {"message": message, "done": True, "done_reason": finish, **counts}

    def error(self, status, message, headers=None):
        return httpx2.Response(status, json={"error": message}, headers=headers)


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


ALL = [Anthropic, Responses, ChatCompletions, Gemini, Ollama]
