"""Lets a real model lead a few questions: `python -m benchmarks.guards.small_model`.

By default it is SmolLM2-1.7B through xllamacpp. Each answer is printed beside its drafts and the
true figure.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.guards.scenes import scenes, write_files
from tagtalk.agent import Model, ModelMessage, ModelRequest
from tagtalk.agent.providers import OpenAICompatible
from tagtalk.chat import Workspace
from tagtalk.embedded import models

WINDOW = 6144
# Small enough to read the prompt on two cores.
models.MODELS["smollm2-1.7b"] = models.KnownModel(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "31b70e2e869a7173562077fd711b654946d38674",
    (
        models.Shard(
            "model.safetensors",
            "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            3_422_777_952,
        ),
    ),
    1_016_000_000,
    "Q4_0",
)
SCENES = (
    *((name, "en") for name in ("average", "peak", "compare", "chart", "dashboard", "greeting")),
    *((name, "ko") for name in ("total", "lines")),
)


@dataclass
class Overheard:
    model: Model

    async def respond(self, request: ModelRequest) -> ModelMessage:
        reply = await self.model.respond(request)
        said = [(call.tool, call.arguments) for call in reply.calls] or reply.text
        print(f"model ({reply.usage.input_tokens} tokens in, {reply.finish}): {said!r}", flush=True)
        return reply


def _server(key: str):
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = str(models.fetch("smollm2-1.7b"))
    settings.n_ctx, settings.n_parallel, settings.verbosity = WINDOW, 1, 0
    settings.api_keys = [key]
    return xllamacpp.Server(settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="a Chat Completions server that is running already")
    parser.add_argument("--key", default="benchmark")
    options = parser.parse_args()
    server = None if options.url else _server(options.key)
    model = OpenAICompatible(
        "small",
        base_url=options.url or f"{server.listening_address}/v1",
        api_key=options.key,
        window=WINDOW,
        max_tokens=250,
        timeout=1200,
        options={"temperature": 0},
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(write_files(Path(folder), "en"), tz="UTC", home=Path(folder)) as workspace,
    ):
        for name, language in SCENES:
            scene = scenes("en")[name]
            print(f"\n# {scene.questions[language]}\ntruth: {scene.truth}")
            answer = workspace.chat(Overheard(model)).ask(scene.questions[language])
            print(f"guards: {answer.guards}\nassumptions: {answer.assumptions}")
            print(f"{answer.outcome}: {answer.text}", flush=True)


if __name__ == "__main__":
    main()
