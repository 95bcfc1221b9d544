"""Models behind an API. Each provider's SDK is imported by its first request."""

from .._errors import UsageError
from .._model import Model
from ._anthropic import Anthropic
from ._base import Provider
from ._chat_completions import OpenAICompatible
from ._gemini import Gemini
from ._ollama import Ollama
from ._responses import OpenAI

__all__ = [
    "PROVIDERS",
    "Anthropic",
    "Gemini",
    "Ollama",
    "OpenAI",
    "OpenAICompatible",
    "Provider",
    "model_from_spec",
]

PROVIDERS: dict[str, type[Provider]] = {
    cls.provider: cls for cls in (Anthropic, OpenAI, Gemini, Ollama, OpenAICompatible)
}


def model_from_spec(spec: str) -> Model:
    """The model that "PROVIDER:NAME" names, with its key and address from the environment."""
    provider, _, name = spec.partition(":")
    if provider not in PROVIDERS or not name.strip():
        forms = ", ".join(f"{known}:NAME" for known in PROVIDERS)
        raise UsageError(f"{spec!r} does not name a model. Write one of: {forms}.")
    return PROVIDERS[provider](name.strip())
