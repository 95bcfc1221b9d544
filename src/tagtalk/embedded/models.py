"""The models that Tagtalk knows, and how one gets into the user's cache."""

import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import platformdirs

from tagtalk.domain.errors import TagtalkError, UsageError

# Called with the stage, the amount done and the total: bytes in "download", tensors in "convert".
# It may raise to stop the work. What was downloaded is kept for the next try.
Progress = Callable[[Literal["download", "convert"], int, int], None]

_WEIGHTS = "model.safetensors"
_TRIES = 4


@dataclass(frozen=True, slots=True)
class KnownModel:
    repository: str
    revision: str
    sha256: str  # of the weights
    download_bytes: int  # the weights; the tokenizer adds 2 MB
    disk_bytes: int  # roughly, once converted
    quantization: Literal["Q8_0", "Q4_0"]


MODELS = {
    "smollm2-135m": KnownModel(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        269_060_552,
        145_000_000,
        "Q8_0",
    ),
    "smollm2-360m": KnownModel(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
        723_674_912,
        387_000_000,
        "Q8_0",
    ),
    "smollm2-1.7b": KnownModel(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "31b70e2e869a7173562077fd711b654946d38674",
        "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
        3_422_777_952,
        1_016_000_000,
        "Q4_0",
    ),
}


def path_of(name: str) -> Path | None:
    """The model's GGUF file, or None if it has not been fetched."""
    target = _target(name)
    return target if target.is_file() else None


def fetch(name: str, progress: Progress = lambda stage, done, total: None) -> Path:
    """Download and convert a model, unless that has been done. An interrupted fetch resumes."""
    from filelock import FileLock

    target = _target(name)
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


def _target(name: str) -> Path:
    if name.lower() not in MODELS:
        raise UsageError(f"There is no model called {name!r}. Choose one of: {', '.join(MODELS)}.")
    cache = os.environ.get("TAGTALK_CACHE") or platformdirs.user_cache_dir("tagtalk")
    return Path(cache) / "models" / f"{name.lower()}.gguf"


def _build(model: KnownModel, folder: Path, progress: Progress) -> Path:
    from .gguf import convert

    weights, converted = folder / _WEIGHTS, folder / "converted.gguf"
    needed = model.download_bytes + model.disk_bytes - _size(weights) - _size(converted)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise OSError(f"it needs {needed / 1e9:.1f} GB more, and {free / 1e9:.1f} GB is free")
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    base = f"{hub}/{model.repository}/resolve/{model.revision}"
    for small in ("config.json", "tokenizer.json"):
        (folder / small).unlink(missing_ok=True)  # with no checksum, a part cannot be trusted
        _download(f"{base}/{small}", folder / small, lambda done: None)
    if _size(weights) < model.download_bytes:
        total = model.download_bytes
        _download(f"{base}/{_WEIGHTS}", weights, lambda done: progress("download", done, total))
    with weights.open("rb") as file:
        intact = hashlib.file_digest(file, "sha256").hexdigest() == model.sha256
    if not intact:
        weights.unlink()
        raise TagtalkError("The download was damaged (wrong checksum) and is deleted. Try again.")
    convert(folder, converted, model.quantization, lambda *done: progress("convert", *done))
    with converted.open("r+b") as file:
        os.fsync(file.fileno())  # or a power cut could leave a short file under the final name
    return converted


def _download(url: str, path: Path, progress: Callable[[int], None]) -> None:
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
                done = done if response.status_code == 206 else 0
                with path.open("ab" if done else "wb") as file:
                    progress(done)
                    for chunk in response.iter_bytes(1 << 20):
                        done += file.write(chunk)
                        progress(done)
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
