"""Names for the tables that files become."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path


def table_names(paths: Iterable[Path | str]) -> list[str]:
    """Each file's stem, with as many parent folders in front as it takes to tell them apart."""
    files = [Path(path).absolute() for path in paths]
    names = {file: _stem(file) for file in files}
    for depth in range(max((len(file.parents) for file in files), default=0)):
        for namesakes in _namesakes(names):
            if len({file.parent for file in namesakes}) > 1:
                for file in namesakes:
                    if depth < len(file.parents) - 1:
                        names[file] = f"{file.parents[depth].name}_{names[file]}"
    for namesakes in _namesakes(names):
        for file in namesakes:
            names[file] += "".join(file.suffixes).replace(".", "_")
    return [unicodedata.normalize("NFC", names[file]) for file in files]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the second and later uses of a name."""
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            uses[name] += 1
            candidate = f"{name} #{uses[name] + 1}"
        taken[candidate] = None
    return list(taken)


def _stem(file: Path) -> str:
    stem = Path(file.stem).stem if file.suffix.lower() == ".gz" else file.stem
    return stem.encode(errors="replace").decode().strip() or "data"


def _namesakes(names: dict[Path, str]) -> list[list[Path]]:
    groups: dict[str, list[Path]] = {}
    for file, name in names.items():
        groups.setdefault(name, []).append(file)
    return [group for group in groups.values() if len(group) > 1]
