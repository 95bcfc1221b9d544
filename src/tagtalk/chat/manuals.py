"""The manuals, for the page and the command line. The readers load on first use."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from tagtalk.analyst.errands.manuals.quoting import shelf_of
from tagtalk.embedded import models

if TYPE_CHECKING:
    from tagtalk.manuals.shelf import Shelf

__all__ = ["MODEL_MEGABYTES", "Stage", "has_model", "learn", "shelf_of"]

Stage = Literal["download", "learn"]
MODEL_MEGABYTES = round(models.MODELS[models.ENCODER].download_bytes / 1e6)


def has_model() -> bool:
    """Whether the model is here by which manuals are searched by meaning."""
    return models.path_of(models.ENCODER) is not None


def learn(shelf: "Shelf", progress: Callable[[Stage, float], None]) -> None:
    """Fetches that model if need be, and has it read what is new. `progress` may raise to stop."""
    models.fetch(
        models.ENCODER,
        lambda stage, done, total: progress("download", done / total if stage == "download" else 1),
    )
    shelf.learn(lambda fraction: progress("learn", fraction))
