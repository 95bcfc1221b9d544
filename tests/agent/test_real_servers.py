"""The adapters against real servers, with a real model.

The model is tiny, so it is shown an example to imitate: this tests protocols, not judgement.
"""

import os
import shutil
import socket
import subprocess
import time

import httpx2
import pytest

from tagtalk.agent import (
    Agent,
    Call,
    ModelMessage,
    ToolResult,
    UserMessage,
    dump_history,
    load_history,
    providers,
    tool,
)

WINDOW = 1024
MODELFILE = '''
PARAMETER stop <|im_end|>
TEMPLATE """{{ if .Tools }}<|im_start|>system
You have access to the following tools:
<tools>{{ .Tools }}</tools><|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ if eq .Role "tool" }}user
The tool returned: {{ else }}{{ .Role }}
{{ end }}{{ .Content }}{{ if .ToolCalls }}<tool_call>[{{ range .ToolCalls }}\
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\
{{ end }}]</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''


@pytest.fixture(scope="module")
def llama_cpp(tiny_model):
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = str(tiny_model)
    settings.n_ctx, settings.n_parallel, settings.verbosity = WINDOW, 1, 0
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = 1
    settings.api_keys = ["right-key"]
    server = xllamacpp.Server(settings)
    yield server.listening_address
    del server


@pytest.fixture(scope="module")
def ollama(tiny_model, unavailable, tmp_path_factory):
    program = os.environ.get("TAGTALK_TEST_OLLAMA") or shutil.which("ollama")
    if not program:
        unavailable("ollama is not installed; see .ci/install/ollama.sh")
    folder = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    env = {"HOME": str(folder), "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1", "PATH": os.defpath}
    (folder / "Modelfile").write_text(f"FROM {tiny_model}{MODELFILE}")
    with subprocess.Popen([program, "serve"], env=env, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not answers(url):
                time.sleep(0.1)
            subprocess.run([program, "create", "tiny"], env=env, cwd=folder, check=True)
            yield url
        finally:
            server.terminate()


def answers(url):
    try:
        return httpx2.get(url).is_success
    except httpx2.TransportError:
        return False


@pytest.fixture(params=["OpenAICompatible", "OpenAI", "Anthropic", "Ollama"])
def connect(request):
    if request.param == "Ollama":
        url = request.getfixturevalue("ollama")
        options = {"options": {"temperature": 0, "num_thread": 1, "num_ctx": WINDOW}}
    else:
        url = request.getfixturevalue("llama_cpp") + "/v1" * (request.param != "Anthropic")
        options = {"temperature": 0}

    def connect(name="tiny", **settings):
        settings = {"api_key": "right-key", "max_tokens": 48, "window": WINDOW} | settings
        return getattr(providers, request.param)(name, base_url=url, options=options, **settings)

    return connect


def example(city):
    call = Call("weather", {"city": city})
    return [
        UserMessage(f"Weather in {city}?"),
        ModelMessage(calls=(call,)),
        ToolResult(call, "ok", "rain"),
        ModelMessage("It is rain."),
    ]


def test_a_call_its_result_and_an_answer_then_a_restart(connect):
    asked = []

    @tool
    def weather(city: str) -> str:
        """The weather in a city."""
        asked.append(city)
        return "snow"

    history = example("Rome") + example("Lima")
    reply = Agent(connect(), tools=[weather]).run_sync("Weather in Paris?", history=history)
    assert (asked, reply.text, reply.record.steps[0].fixes) == (["Paris"], "It is snow.", ())
    assert reply.usage.requests == 2
    assert reply.usage.input_tokens > reply.usage.output_tokens > 10

    history = load_history(dump_history(reply.history))
    Agent(connect(), tools=[weather]).run_sync("Weather in London?", history=history)
    assert asked == ["Paris", "London"]


def test_a_reply_that_is_cut_off_is_not_an_answer(connect):
    reply = Agent(connect(max_tokens=2)).run_sync("Tell me a long story.")
    assert "cut off" in str(reply.record.retries[0].failure)


def test_a_history_longer_than_the_servers_window_is_trimmed(connect):
    digits = " ".join(map(str, range(100, 150)))  # 200 tokens, far more than their length suggests
    history = [UserMessage(digits), ModelMessage("Noted.")] * 6 + [
        UserMessage("Say OK."),
        ModelMessage("OK."),
    ]
    reply = Agent(connect()).run_sync("Say OK.", history=history)
    assert reply.status == "answered"
    assert reply.usage.requests > 1
    assert reply.usage.input_tokens < WINDOW


def test_a_wrong_key_or_model_is_named(connect):
    reply = Agent(connect("absent", api_key="wrong-key")).run_sync("Hi")
    is_ollama = isinstance(connect(), providers.Ollama)
    assert ("ollama pull absent" if is_ollama else "did not accept the API key") in reply.text
