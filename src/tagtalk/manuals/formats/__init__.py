"""One file to a document. Each format gives headings and blocks, in reading order."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.manuals import Document
from tagtalk.ingest.formats.streams import detect_encoding
from tagtalk.manuals.formats import html, markdown, pdf, text
from tagtalk.manuals.formats.outline import Piece, sections_of

MOST_TEXT_BYTES = 20_000_000
MOST_PDF_BYTES = 500_000_000
_READERS: dict[str, Callable[[str], Iterable[Piece]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), markdown.pieces),
    **dict.fromkeys((".html", ".htm", ".xhtml"), html.pieces),
    **dict.fromkeys((".txt", ".text", ".rst"), text.pieces),
}
SUFFIXES = (*_READERS, ".pdf")
_DECLARED = re.compile(rb"<(?:meta|\?xml)[^>]+(?:charset|encoding)=[\"']?([\w-]+)", re.IGNORECASE)


def read(file: Path, path: str) -> tuple[Document, list[int]]:
    """The document, and the pages that are only pictures."""
    suffix, scanned = file.suffix.lower(), list[int]()
    try:
        _check_size(file, MOST_PDF_BYTES if suffix == ".pdf" else MOST_TEXT_BYTES)
        if suffix == ".pdf":
            found, scanned = pdf.pieces(file)
        else:
            found = list(_READERS[suffix](_text_of(file)))
    except OSError as error:
        raise UnreadableFile(f"It cannot be opened: {error.strerror or error}.") from error
    return Document(path, *sections_of(found, Path(path).stem)), scanned


def _check_size(file: Path, limit: int) -> None:
    if file.stat().st_size > limit:
        raise UnreadableFile(f"It is larger than {limit // 10**6} MB. Split it into chapters.")


def _text_of(file: Path) -> str:
    data, encoding = file.read_bytes(), detect_encoding(file)
    if not encoding.startswith("utf") and (declared := _DECLARED.search(data[:2000])):
        encoding = declared[1].decode() if _decodes(data, declared[1].decode()) else encoding
    decoded = data.decode(encoding, "replace").removeprefix("\ufeff")
    if decoded.count("\0") + decoded.count("\ufffd") > 3 + len(decoded) / 100:
        raise UnreadableFile("It is not text, or its encoding is mixed. Save it again as UTF-8.")
    decoded = re.sub(r"\x1b\[[\d;]*m|\0", "", decoded).replace("\xa0", " ")  # as pasted or logged
    # A Mac may keep Korean syllables as their separate letters.
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", decoded))


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except (LookupError, ValueError):
        return False
    return True
