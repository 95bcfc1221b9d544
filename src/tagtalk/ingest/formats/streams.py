"""A file's bytes, unpacked within limits, and its text."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from tagtalk.domain.errors import UnreadableFile
from tagtalk.ingest.problems import (
    MOST_LINE_CHARACTERS,
    MOST_PACKING_RATIO,
    MOST_UNPACKED_BYTES,
    Unsettled,
    quoted,
)

_FIRST_BLOCK = 2**20  # small, because a preview reads no more
_BLOCK = 8 * 2**20
_MOST_LINES_IN_A_CELL = 200
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """The unpacked bytes, and a function that checks the limits and gives the share read."""
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            stream: IO[bytes] = file
            if file.peek(2).startswith(b"\x1f\x8b"):
                stream = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=file)))
            elif file.peek(4).startswith(b"PK\x03\x04"):
                stream = stack.enter_context(_only_member(zipfile.ZipFile(file)))
            size = max(path.stat().st_size, 1)

            def share_read() -> float:
                allowed = min(MOST_UNPACKED_BYTES, 2 * _BLOCK + MOST_PACKING_RATIO * file.tell())
                if stream is not file and stream.tell() > allowed:
                    raise UnreadableFile(
                        f"It unpacks to more than {MOST_PACKING_RATIO} times its size, or to more "
                        f"than {MOST_UNPACKED_BYTES >> 30} GB. If that is right, unpack it first."
                    )
                return min(file.tell() / size, 1.0)

            yield stream, share_read
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise UnreadableFile(
            f"The packed file is damaged or cut short ({error}). Copy or export it again."
        ) from error
    except OSError as error:
        raise UnreadableFile(f"It cannot be opened: {error.strerror or error}.") from error


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    members = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
    if len(members) != 1:
        raise UnreadableFile(f"It is an archive of {len(members)} files. Unpack it first.")
    try:
        return archive.open(members[0])
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise UnreadableFile(f"The archive cannot be opened ({error}). Unpack it first.") from error


def detect_encoding(path: Path) -> str:
    with open_bytes(path) as (stream, _):
        block = stream.read(_FIRST_BLOCK)
        for mark, encoding in _MARKED_ENCODINGS:
            if block.startswith(mark):
                return encoding
        start = block[:2000]
        for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
            if high_bytes.count(0) > len(start) / 4 > start.count(0) - high_bytes.count(0):
                return encoding
        while block and block.isascii() and stream.tell() < 8 * _BLOCK:
            block = stream.read(_FIRST_BLOCK)
        block += stream.readline(_FIRST_BLOCK)
    try:
        codecs.getincrementaldecoder("utf-8")().decode(block)
    except UnicodeDecodeError:
        lines = [line for line in block.splitlines() if not line.isascii()]
        return _legacy_encoding(b"\n".join(lines[:500]))
    return "utf-8"


def _legacy_encoding(text: bytes) -> str:
    """A table has too few words for statistics, so the two usual encodings are tried first."""
    korean = re.findall(r"[^\x00-\x7f]", text.decode("cp949", errors="replace"))
    # Western text such as '°C' also decodes as CP949, but into syllables that nobody uses.
    usual = [c for c in korean if len(c.encode("euc_kr", "replace")) == 2 and not "一" <= c <= "龥"]
    if len(usual) >= 0.9 * len(korean) and "\ufffd" not in korean:
        return "cp949"
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", text):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(text, cp_isolation=["cp949", "cp932", "gb18030", "cp1251", "cp1252"]).best()
    return best.encoding if best else "cp1252"


def text_start(path: Path, encoding: str) -> str:
    """Enough of the text to tell its format."""
    with (
        open_bytes(path) as (stream, _),
        _decoded(stream, encoding, "replace") as text,
        suppress(UnicodeError),
    ):
        return text.read(_FIRST_BLOCK).removeprefix("\ufeff")
    return ""


def _decoded(stream: IO[bytes], encoding: str, errors: str) -> IO[str]:
    try:
        return io.TextIOWrapper(stream, encoding, errors)
    except (LookupError, ValueError):
        raise Unsettled(
            f"{quoted(encoding)} is not an encoding. Give --encoding a name such as utf-8, "
            "utf-16, cp949 or cp1252.",
            "encoding",
        ) from None


def text_blocks(path: Path, encoding: str) -> Generator[tuple[str, float]]:
    """Whole lines, each ending in a line feed, with the share of the file read so far."""
    with open_bytes(path) as (stream, share_read), _decoded(stream, encoding, "strict") as text:
        size = _FIRST_BLOCK
        try:
            while block := text.read(size):
                block += _rest_of_line(text)
                # An odd number of quotes may mean that the block ends inside a cell.
                inside_quotes = '"' in block and block.count('"') % 2
                for _ in range(_MOST_LINES_IN_A_CELL):
                    if not inside_quotes or not (line := _rest_of_line(text)):
                        break
                    block += line
                    inside_quotes = not line.count('"') % 2
                if "\0" in block or "\x1a" in block:  # looking is far quicker than replacing
                    block = block.replace("\0", "").replace("\x1a", "")
                block = block.removeprefix("\ufeff")
                yield block if block.endswith("\n") else block + "\n", share_read()
                size = _BLOCK
        except UnicodeError as error:
            raise Unsettled(
                f"It is not {encoding} text throughout{_where(error)}. Give its encoding with "
                "--encoding, such as cp949, cp1252 or utf-16.",
                "encoding",
            ) from error


def _rest_of_line(text: IO[str]) -> str:
    line = text.readline(MOST_LINE_CHARACTERS)
    if len(line) == MOST_LINE_CHARACTERS:
        raise UnreadableFile(
            f"A line is longer than {MOST_LINE_CHARACTERS:,} characters, which is the limit. "
            "Export the data with one row for each time."
        )
    return line


def _where(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    nearby = error.object[max(error.start - 40, 0) : error.end + 10]
    return f" (near {quoted(nearby.decode('ascii', 'replace'))})"
