"""The models that Tagtalk knows, and how one gets into the user's cache."""

import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tagtalk.domain.errors import TagtalkError, UsageError
from tagtalk.embedded.cache import cache_folder

# Called with the stage, the amount done and the total: bytes in "download", tensors in "convert".
# It may raise to stop the work. What was downloaded is kept for the next try.
Progress = Callable[[Literal["download", "convert"], int, int], None]

# It writes nothing: manuals are searched by meaning with it. Vectors of two models cannot be
# compared, so another needs a new format of the manuals' index.
ENCODER = "minilm"
_TRIES = 4


@dataclass(frozen=True, slots=True)
class Shard:
    """One file of a checkpoint's weights."""

    name: str
    sha256: str
    size: int


@dataclass(frozen=True, slots=True)
class KnownModel:
    repository: str
    revision: str
    shards: tuple[Shard, ...]
    disk_bytes: int  # roughly, once converted
    quantization: Literal["Q8_0", "Q4_0"]

    @property
    def download_bytes(self) -> int:
        """The weights. The tokenizer adds a few megabytes."""
        return sum(shard.size for shard in self.shards)


MODELS = {
    "smollm3-3b": KnownModel(
        "HuggingFaceTB/SmolLM3-3B",
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        (
            Shard(
                "model-00001-of-00002.safetensors",
                "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
                4_966_315_264,
            ),
            Shard(
                "model-00002-of-00002.safetensors",
                "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
                1_183_919_744,
            ),
        ),
        1_870_000_000,
        "Q4_0",
    ),
    ENCODER: KnownModel(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        (
            Shard(
                "model.safetensors",
                "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
                90_868_376,
            ),
        ),
        26_000_000,
        "Q8_0",
    ),
    # Too small to judge a word. The tests use it.
    "smollm2-135m": KnownModel(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        (
            Shard(
                "model.safetensors",
                "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
                269_060_552,
            ),
        ),
        145_000_000,
        "Q8_0",
    ),
}


def path_of(name: str) -> Path | None:
    """The model's GGUF file, or None if it has not been fetched."""
    target = target_of(name)
    return target if target.is_file() else None


def fetch(name: str, progress: Progress = lambda stage, done, total: None) -> Path:
    """Download and convert a model, unless that has been done. An interrupted fetch resumes."""
    from filelock import FileLock

    target = target_of(name)
    sources = target.with_suffix(".download")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.is_file():
                sources.mkdir(exist_ok=True)
                _build(MODELS[name.lower()], sources, progress).replace(target)
            shutil.rmtree(sources, ignore_errors=True)
    except OSError as error:
        raise TagtalkError(
            f"Cannot save the model in {target.parent}: {error.strerror or error}. "
            "Free some space there, or set TAGTALK_CACHE to another folder."
        ) from error
    return target


def target_of(name: str) -> Path:
    """Where the model's GGUF file is, or will be."""
    if name.lower() not in MODELS:
        raise UsageError(f"There is no model called {name!r}. Choose one of: {', '.join(MODELS)}.")
    return cache_folder() / "models" / f"{name.lower()}.gguf"


def received_bytes(name: str) -> int:
    """How much an unfinished fetch has downloaded."""
    return _received(MODELS[name.lower()], target_of(name).with_suffix(".download"))


def hub() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def _received(model: KnownModel, folder: Path) -> int:
    return sum(_size(folder / shard.name) for shard in model.shards)


def _build(model: KnownModel, folder: Path, progress: Progress) -> Path:
    from .gguf import convert

    converted = folder / "converted.gguf"
    needed = model.download_bytes + model.disk_bytes - _received(model, folder) - _size(converted)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise OSError(f"it needs {needed / 1e9:.1f} GB more, and {free / 1e9:.1f} GB is free")
    base = f"{hub()}/{model.repository}/resolve/{model.revision}"
    for small in ("config.json", "tokenizer.json"):
        (folder / small).unlink(missing_ok=True)  # with no checksum, a part cannot be trusted
        _download(f"{base}/{small}", folder / small, lambda: None)
    for shard in model.shards:
        if _size(folder / shard.name) < shard.size:
            _download(
                f"{base}/{shard.name}",
                folder / shard.name,
                lambda: progress("download", _received(model, folder), model.download_bytes),
            )
    progress("convert", 0, 1)
    for shard in model.shards:
        with (folder / shard.name).open("rb") as file:
            intact = hashlib.file_digest(file, "sha256").hexdigest() == shard.sha256
        if not intact:
            (folder / shard.name).unlink()
            raise TagtalkError(
                "The download was damaged (wrong checksum) and is deleted. Try again."
            )
    convert(folder, converted, model.quantization, lambda *done: progress("convert", *done))
    with converted.open("r+b") as file:
        os.fsync(file.fileno())  # or a power cut could leave a short file under the final name
    return converted


def _download(url: str, path: Path, progress: Callable[[], None]) -> None:
    """Add to `path` what it lacks. (huggingface_hub starts afresh in each new process.)"""
    import httpx2

    for tries_left in reversed(range(_TRIES)):
        done = _size(path)
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
        try:
            with httpx2.stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=120
            ) as response:
                response.raise_for_status()
                with path.open("ab" if response.status_code == 206 else "wb") as file:
                    progress()
                    for chunk in response.iter_bytes(1 << 20):
                        file.write(chunk)
                        file.flush()
                        progress()
            return
        except httpx2.HTTPError as error:
            refused = isinstance(error, httpx2.HTTPStatusError)
            if refused or not tries_left:
                cause = f"HTTP {response.status_code}" if refused else str(error) or "time-out"
                raise TagtalkError(
                    f"Cannot download {url} ({cause}). Check the network and any proxy, then "
                    "try again: the download goes on from where it stopped."
                ) from error


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
