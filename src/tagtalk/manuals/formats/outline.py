"""Headings and blocks to sections."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from tagtalk.domain.manuals import Block, Section

LONGEST_HEADING = 200
LONGEST_PARAGRAPH = 3000
_SENTENCES = re.compile(r".{1,900}(?:[.?!。]\s|$)|.{1,900}\s|.{1,900}", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
# These pages hold every word of a manual, and answer nothing.
_LISTINGS = re.compile(
    r"(table of )?contents|list of (tables|figures|examples)|see also|목\s*차|차\s*례|찾아보기",
    re.IGNORECASE,
)
_LEADER = re.compile(r"(?:[.·…] ?){4}\s*(?:\d+|[ivx]+)\s*$")  # Installation ....... 12


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class PageStart:
    number: int


Piece: TypeAlias = Heading | Block | PageStart


def is_contents_line(line: str) -> bool:
    return bool(_LEADER.search(line[-40:]))


def sections_of(pieces: Iterable[Piece], file_name: str) -> tuple[str, list[Section]]:
    """The title, and the sections. On a new page of a PDF a section goes on as another."""
    trail: list[Heading] = []
    sections, page = [Section([])], None
    for piece in pieces:
        if isinstance(piece, Block):
            if (text := _CONTROL.sub("", piece.text)).strip():
                sections[-1].blocks += _in_paragraphs(Block(piece.kind, text))
        elif isinstance(piece, PageStart):
            page = piece.number
            if sections[-1].blocks:
                sections.append(Section(sections[-1].headings))
            sections[-1].page = page
        elif text := " ".join(_CONTROL.sub("", piece.text).split()).strip("¶#§ "):
            trail = [outer for outer in trail if outer.level < piece.level]
            trail.append(Heading(piece.level, text[:LONGEST_HEADING]))
            sections.append(Section([heading.text for heading in trail], page=page))
    title = next((section.headings[0] for section in sections if section.headings), file_name)
    sections = [section for section in sections if section.blocks and not _is_listing(section)]
    _name_anchors(sections)
    return title, sections


def _in_paragraphs(block: Block) -> list[Block]:
    """Text that has no breaks of its own is cut between sentences."""
    if block.kind == "code" or len(block.text) <= LONGEST_PARAGRAPH:
        return [block]
    return [Block("paragraph", " ".join(part.split())) for part in _SENTENCES.findall(block.text)]


def _is_listing(section: Section) -> bool:
    """What follows "Contents" with no heading of its own may be the text itself, and is kept."""
    if all(block.kind == "term" for block in section.blocks):
        return True  # an index: its terms have no explanations
    is_named_so = bool(section.headings and _LISTINGS.fullmatch(section.headings[-1]))
    return is_named_so and not any(block.text.endswith(".") for block in section.blocks)


def _name_anchors(sections: list[Section]) -> None:
    seen: Counter[str] = Counter()
    for section in sections:
        name = "-".join(re.findall(r"\w+", "".join(section.headings[-1:]).lower()))[:80] or "top"
        seen[name] += 1
        section.anchor = name if seen[name] == 1 else f"{name}.{seen[name]}"
