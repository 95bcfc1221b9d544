"""A file, a folder or a ZIP archive to the documents of one manual, within limits."""

import os
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.manuals import Document
from tagtalk.manuals import formats

MOST_FILES = 10_000
MOST_UNPACKED_BYTES = 500_000_000
MOST_CHARACTERS = 50_000_000
_KINDS = "Markdown, HTML, text or PDF"
Progress = Callable[[float], None]


def read_manual(path: Path, progress: Progress) -> tuple[list[Document], list[str]]:
    """The documents, and a note on each thing that was left out. One bad file spoils no folder."""
    try:
        if path.is_dir():
            return _read_all(_files_in(path), progress)
        if not path.is_file():
            raise UnreadableFile("There is no such file or folder.")
        if path.suffix.lower() == ".zip":
            with tempfile.TemporaryDirectory(prefix="tagtalk-") as folder:
                return _read_all(_unpacked(path, Path(folder)), progress)
        if path.suffix.lower() not in formats.SUFFIXES:
            raise UnreadableFile(
                f"A manual is {_KINDS} ({', '.join(formats.SUFFIXES)}), or a folder or ZIP "
                "archive of those. Save it as a PDF, and add that."
            )
        return _read_all({path.name: path}, progress)
    except UnreadableFile as error:
        raise UnreadableFile(f"Cannot add {printable_name(path.name)}. {error}") from error


def printable_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _read_all(files: dict[str, Path], progress: Progress) -> tuple[list[Document], list[str]]:
    if not files:
        raise UnreadableFile(f"It holds no {_KINDS} file.")
    documents, notes, characters = [], [], 0
    named = {printable_name(name): file for name, file in files.items()}
    for done, (name, file) in enumerate(sorted(named.items())):
        progress(done / len(files))
        try:
            document, scanned = formats.read(file, name)
        except UnreadableFile as error:
            if len(files) == 1:
                raise
            notes.append(f"{name} was left out. {error}")
            continue
        if scanned:
            pages = ", ".join(map(str, scanned[:10])) + ("…" if scanned[10:] else "")
            notes.append(f"{name}: pages with pictures and no text cannot be searched ({pages}).")
        characters += sum(len(b.text) for section in document.sections for b in section.blocks)
        if characters > MOST_CHARACTERS:
            raise UnreadableFile(f"It has over {MOST_CHARACTERS:,} characters. Add it in parts.")
        documents += [document] if document.sections else []
    if not documents:
        raise UnreadableFile(" ".join(["It holds no text to search.", *notes[:3]]))
    return documents, notes


def _is_wanted(path: PurePosixPath) -> bool:
    return path.suffix.lower() in formats.SUFFIXES and not any(map(_is_hidden, path.parts))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "node_modules", "_sources")


def _check_count(files: int) -> None:
    if files > MOST_FILES:
        raise UnreadableFile(f"It holds more than {MOST_FILES:,} documents. Add a part of it.")


def _files_in(folder: Path) -> dict[str, Path]:
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        for file in (Path(parent, name) for name in names):
            name = file.relative_to(folder).as_posix()
            if _is_wanted(PurePosixPath(name)) and file.is_file():
                found[name] = file
        _check_count(len(found))
    return found


def _unpacked(path: Path, folder: Path) -> dict[str, Path]:
    """Members are written under numbers, so that their names cannot lead anywhere."""
    try:
        with zipfile.ZipFile(path) as archive:
            named = {_member_name(member): member for member in archive.infolist()}
            members = {name: one for name, one in named.items() if _is_wanted(name)}
            _check_count(len(members))
            # No more than a member's stated size is ever read from it.
            if sum(member.file_size for member in members.values()) > MOST_UNPACKED_BYTES:
                limit = MOST_UNPACKED_BYTES // 10**6
                raise UnreadableFile(f"It unpacks to more than {limit} MB. Add it in parts.")
            files = {str(name): folder / f"{n}{name.suffix}" for n, name in enumerate(members)}
            for file, member in zip(files.values(), members.values(), strict=True):
                with archive.open(member) as packed, file.open("wb") as unpacked:
                    unpacked.writelines(iter(lambda: packed.read(2**20), b""))
            return files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise UnreadableFile(f"It cannot be unpacked ({error}). Pack it again.") from error


def _member_name(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & 0x800:  # not marked as UTF-8, as from a Mac or Korean Windows
        for encoding in ("utf-8", "cp949"):
            if "\ufffd" not in (decoded := name.encode("cp437").decode(encoding, "replace")):
                name = decoded
                break
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))
