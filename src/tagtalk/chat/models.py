"""Which model a chat uses, and getting the embedded one onto this computer."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tagtalk import agent
from tagtalk.analyst.desk import Desk
from tagtalk.analyst.local import LocalPlanner
from tagtalk.domain.errors import UsageError
from tagtalk.embedded import models

DEFAULT_LOCAL_MODEL = "smollm3-3b"
Stage = Literal["download", "convert", "prepare"]


@dataclass(frozen=True)
class LocalModel:
    """The default embedded model, and how far it has got on this computer."""

    repository: str
    hub: str
    path: Path
    download_bytes: int
    disk_bytes: int
    received_bytes: int  # of an unfinished download
    is_downloaded: bool
    is_prepared: bool


@dataclass(frozen=True)
class Choice:
    spec: str
    hosted: bool  # questions and results leave this network


def local_model() -> LocalModel:
    known, planner = models.MODELS[DEFAULT_LOCAL_MODEL], _default_planner()
    return LocalModel(
        known.repository,
        models.hub(),
        planner.weights,
        known.download_bytes,
        known.disk_bytes,
        models.received_bytes(DEFAULT_LOCAL_MODEL),
        planner.weights.is_file(),
        planner.engine.is_prepared,
    )


def download(progress: Callable[[Stage, float], None]) -> None:
    """Do whatever is left to do before the model can answer in seconds.

    `progress` is given the fraction of each stage, and may raise to stop the work.
    """
    engine = _default_planner().engine
    with engine.held_back():
        models.fetch(DEFAULT_LOCAL_MODEL, lambda stage, done, total: progress(stage, done / total))
        if not engine.is_prepared:
            progress("prepare", 0)
            engine.prepare(lambda fraction: progress("prepare", fraction))


def automatic_spec() -> str:
    """What is used when the user has chosen nothing."""
    return "local" if models.path_of(DEFAULT_LOCAL_MODEL) else "none"


def choices(desk: Desk) -> list[Choice]:
    """What the user can use now. No server is asked."""
    from tagtalk.chat.providers import Providers

    embedded = ["none", "local"] if automatic_spec() == "local" else ["none"]
    return [Choice(spec, hosted=False) for spec in embedded] + [
        # Ollama passes its "cloud" models' questions on to its own servers.
        Choice(f"{provider.kind}:{name}", provider.is_hosted or name.endswith("cloud"))
        for provider in Providers(desk).listed()
        for name in (provider.models if provider.is_usable else ())
    ]


def choose(desk: Desk, spec: str | None) -> None:
    """Saves the user's default. With none, it is `automatic_spec`."""
    if spec and spec.startswith("local:"):
        raise UsageError("A model's file can be named only when Tagtalk starts, with --model.")
    planners_for(spec or "none", desk)
    desk.store.save_setting("model", spec or "", desk.owner)


def file_of(spec: str | None) -> Path | None:
    """The file that a local:FILE names."""
    kind, _, file = (spec or "").partition(":")
    return Path(file).expanduser().absolute() if kind == "local" and file else None


def as_shown(spec: str, owner: str) -> str:
    """A user with an account is told the name of a model's file, and not where it is."""
    file = file_of(spec) if owner else None
    return f"local:{file.name}" if file else spec


def fingerprint(spec: str | None, desk: Desk) -> Hashable:
    """Changes when a chat with this model would need another key or address."""
    from tagtalk.agent.providers import PROVIDERS
    from tagtalk.chat.providers import Providers

    kind = (spec or "").partition(":")[0]
    return Providers(desk).fingerprint(kind) if kind in PROVIDERS else None


def planners_for(
    spec: str | None, desk: Desk | None = None
) -> tuple[agent.Model | None, LocalPlanner | None]:
    """The provider's model or the local planner that a spec names. Nothing is loaded yet."""
    if spec is None:  # its file may arrive in the middle of the chat
        return None, _default_planner()
    if spec == "none":
        return None, None
    kind, has_name, name = spec.partition(":")
    if kind == "local":
        return None, LocalPlanner(_own_weights(spec) if has_name else _downloaded_weights())
    from tagtalk.agent.providers import model_from_spec
    from tagtalk.chat.providers import Providers

    try:
        from_environment = model_from_spec(spec)
    except agent.UsageError as error:
        raise UsageError(
            f"{error} Or use none, for the rules alone, or local, for the embedded model."
        ) from None
    return Providers(desk).model(kind, name.strip()) if desk else from_environment, None


def _default_planner() -> LocalPlanner:
    return LocalPlanner(models.target_of(DEFAULT_LOCAL_MODEL), is_optional=True)


def _downloaded_weights() -> Path:
    if weights := models.path_of(DEFAULT_LOCAL_MODEL):
        return weights
    size = models.MODELS[DEFAULT_LOCAL_MODEL].download_bytes / 1e9
    raise UsageError(
        f"The local model is not on this computer. Run `tagtalk model download` ({size:.1f} GB), "
        "or use --model none, for the rules alone."
    )


def _own_weights(spec: str) -> Path:
    weights = file_of(spec)
    remedy = "Give a model file, as in local:models/my-model.gguf."
    if weights is None:
        raise UsageError(f"No file follows local:. {remedy}")
    try:
        with weights.open("rb") as opened:
            is_gguf = opened.read(4) == b"GGUF"
    except OSError as error:
        raise UsageError(f"Cannot read the model {weights} ({error.strerror}). {remedy}") from None
    if not is_gguf:
        raise UsageError(f"{weights} is not a GGUF file. {remedy}")
    return weights
