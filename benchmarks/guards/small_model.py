"""Lets a real model lead a few questions: `python -m benchmarks.guards.small_model`.

By default it is SmolLM2-1.7B through xllamacpp. Each answer is printed beside its drafts and the
true figure.
"""

import argparse
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.guards.scenes import scenes, write_files
from tagtalk.agent import Model, ModelMessage, ModelRequest
from tagtalk.agent.providers import OpenAICompatible
from tagtalk.chat import Workspace
from tagtalk.embedded import models

WINDOW = 6144
SCENES = (("average", "en"), ("peak", "en"), ("compare", "en"), ("total", "ko"), ("chart", "en"))


@dataclass
class Overheard:
    model: Model
    replies: list[ModelMessage] = field(default_factory=list)

    async def respond(self, request: ModelRequest) -> ModelMessage:
        self.replies.append(await self.model.respond(request))
        return self.replies[-1]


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
        max_tokens=160,
        options={"temperature": 0},
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(write_files(Path(folder), "en"), tz="UTC", home=Path(folder)) as workspace,
    ):
        for name, language in SCENES:
            scene, overheard = scenes("en")[name], Overheard(model)
            answer = workspace.chat(overheard).ask(scene.questions[language])
            print(f"\n# {answer.question}\ntruth: {scene.truth}")
            for reply in overheard.replies:
                calls = [(call.tool, call.arguments) for call in reply.calls]
                print(f"model ({reply.usage.input_tokens} tokens in): {calls or reply.text!r}")
            print(
                f"guards: {answer.guards}\n{answer.outcome}: {answer.text}",
                answer.assumptions,
                flush=True,
            )


if __name__ == "__main__":
    main()
