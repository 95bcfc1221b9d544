"""PDF, whose headings, paragraphs and code are told by its fonts and spacing."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.manuals import Block
from tagtalk.manuals.formats.outline import Heading, PageStart, Piece, is_contents_line
from tagtalk.manuals.formats.text import ITEM, heading_level, starts_item

MOST_PAGES = 5000
_PDFIUM = threading.Lock()  # it is not safe in two threads, even on two files
_FIXED_WIDTH = re.compile(r"mono|nimbusmon|courier|consol|cmtt|typewriter|menlo", re.IGNORECASE)
_BOLD = re.compile(r"bold|black|heavy|cmbx", re.IGNORECASE)
_JOINED_WORD = re.compile("[\ufffe\x02]")  # where PDFium has taken out a hyphen and a line's end


@dataclass(frozen=True)
class _Line:
    text: str
    size: float
    left: float
    right: float
    top: float  # the baselines of its first and last letters
    bottom: float
    is_bold: bool
    is_code: bool


def pieces(file: Path) -> tuple[list[Piece], list[int]]:
    """The pieces, and the pages that have pictures and no text."""
    pages, scanned = _read(file)
    if not any(pages):
        raise UnreadableFile(
            "It holds no text: its pages are scanned pictures, or blank. Run it through text "
            "recognition (OCR) first, for example with ocrmypdf, and add the result."
        )
    pages = _without_running_lines(pages)
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page if not line.is_code):
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=math.inf)
    larger = sorted((size for size in sizes if size >= 1.12 * body), reverse=True)
    found: list[Piece] = []
    for number, page in enumerate(pages, 1):
        on_page = list(_page_pieces(page, larger))
        if found and on_page and (whole := _continued(found[-1], on_page[0])):
            found[-1], on_page = whole, on_page[1:]
        found += [PageStart(number), *on_page] if on_page else []
    return found, scanned


def _read(file: Path) -> tuple[list[list[_Line]], list[int]]:
    import pypdfium2 as pdfium

    pages, scanned = [], []
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(file)) as document:
            if len(document) > MOST_PAGES:
                raise UnreadableFile(f"It has more than {MOST_PAGES:,} pages. Split it.")
            for index in range(len(document)):
                with closing(document[index]) as page:
                    pages.append(list(_lines(page.get_textpage())))
                    pictures = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
                    if not pages[-1] and next(pictures, None):
                        scanned.append(index + 1)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableFile("It needs a password. Save a copy that has none.") from error
        raise UnreadableFile("It is not a PDF, or is damaged. Download it again.") from error
    return pages, scanned


def _lines(page: Any) -> Iterator[_Line]:
    from pypdfium2 import raw

    text = page.get_text_range()
    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        ends = (match.start(), sum(match.span()) // 2, match.end() - 1)
        first, middle, last = (
            _letter(page, raw.FPDFText_GetCharIndexFromTextIndex(page, end)) for end in ends
        )
        yield _Line(
            unicodedata.normalize("NFC", _JOINED_WORD.sub("", match[0])),
            sorted([first.size, middle.size, last.size])[1],
            first.left,
            last.left,
            first.top,
            last.top,
            first.is_bold and last.is_bold,
            first.is_code and middle.is_code and last.is_code,
        )


def _letter(page: Any, index: int) -> _Line:
    from pypdfium2 import raw

    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
    size = round(raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d) * 2) / 2
    font = name.value.decode(errors="replace")
    is_bold, is_code = bool(_BOLD.search(font)), bool(_FIXED_WIDTH.search(font))
    return _Line("", size, x.value, x.value, y.value, y.value, is_bold, is_code)


def _without_running_lines(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Leaves out headers, footers and page numbers: what recurs at the same edge of the page."""

    def marks(line: _Line, page: int) -> set[tuple[int, str | int]]:
        """Its height with its words, and with how far a number in it is from the page's."""
        numbers = re.findall(r"(?<![\w.,])\d{1,4}(?![\w.,])", line.text)
        offsets = [int(number) - page for number in numbers[:1] + numbers[-1:]]
        height = round(line.top)
        return {(height, line.text), *((height, offset) for offset in offsets)}

    edges = []
    for number, page in enumerate(pages):
        ordered = sorted(page, key=lambda line: line.top)
        edges.append({line: marks(line, number) for line in ordered[:2] + ordered[-2:]})
    seen = Counter(mark for edge in edges for mark in set().union(*edge.values()))
    enough = max(3, len(pages) // 4)
    return [
        [
            line
            for line in page
            if all(seen[mark] < enough for mark in edge.get(line, ()))
            and not is_contents_line(line.text)
        ]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _page_pieces(lines: list[_Line], larger: list[float]) -> Iterator[Piece]:
    groups: list[list[_Line]] = []
    right = max((line.right for line in lines), default=0)
    for line in lines:
        if groups and _goes_on(groups[-1][-1], line, right, larger):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        first, text = group[0], " ".join(line.text for line in group)
        if first.is_code:
            margin = min(line.left for line in group)
            indents = (round((line.left - margin) / (0.6 * line.size or 1)) for line in group)
            indented = (" " * min(n, 80) + one.text for n, one in zip(indents, group, strict=True))
            yield Block("code", "\n".join(indented))
        elif level := _level(first, text, larger):
            yield Heading(level, text)
        else:
            yield Block("item" if ITEM.match(text) else "paragraph", text)


def _goes_on(above: _Line, line: _Line, right: float, larger: list[float]) -> bool:
    if above.is_code or line.is_code:
        return above.is_code and line.is_code
    is_close = 0 <= above.bottom - line.top < 1.9 * line.size
    if line.size in larger or above.size in larger:
        return is_close and above.size == line.size and not heading_level(line.text)
    if line.is_bold != above.is_bold:
        return False
    # A line that stops well short of the margin ends its paragraph, or is a table's row.
    is_full = above.right - above.left > 0.75 * (right - above.left)
    is_mid_sentence = line.text[0].islower() and not above.text.endswith(".")
    return is_close and (is_full or is_mid_sentence) and not starts_item(line.text, above.text)


def _level(line: _Line, text: str, larger: list[float]) -> int | None:
    if len(text) > 150 or not re.search(r"[^\W\d]{2}", text):
        return None
    if line.size in larger:
        return larger.index(line.size) + 1
    numbered = heading_level(text)
    if numbered and (line.is_bold or numbered > 1) and not re.search(r"\d\S*$", text):
        return len(larger) + numbered
    return None


def _continued(last: Piece, first: Piece) -> Block | None:
    """A sentence or a listing that runs over the end of a page."""
    if not (isinstance(last, Block) and isinstance(first, Block)):
        return None
    if last.kind == first.kind == "code":
        return Block("code", f"{last.text}\n{first.text}")
    is_open = last.kind != "code" and len(last.text) > 60 and last.text[-1] not in ".:?!"
    if is_open and first.kind == "paragraph" and not first.text[0].isupper():
        return Block(last.kind, f"{last.text} {first.text}")
    return None
