"""Manuals, as they are read, listed and found."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from tagtalk.domain.errors import UsageError

BUILT_IN = "tagtalk"  # the id of Tagtalk's own manual
BlockKind = Literal["paragraph", "item", "term", "code", "header", "row"]


class NoSuchManual(UsageError):
    """It does not exist, or is another user's."""


@dataclass(frozen=True, slots=True)
class Block:
    """Plain text that is never cut. The cells of a table's header or row are parted by tabs."""

    kind: BlockKind
    text: str


@dataclass
class Section:
    """What stands between two headings."""

    headings: list[str]  # from the outermost down to its own
    blocks: list[Block] = field(default_factory=list)
    anchor: str = ""  # unique in its document
    page: int | None = None  # of a PDF


@dataclass
class Document:
    path: str  # within its manual, with forward slashes
    title: str
    sections: list[Section]


@dataclass(frozen=True)
class Manual:
    id: str
    name: str
    documents: int
    sections: int
    is_shared: bool
    is_built_in: bool
    can_remove: bool


@dataclass(frozen=True)
class Added:
    manual: Manual
    is_replacement: bool
    skipped: list[str]  # why each file was left out


@dataclass(frozen=True)
class Hit:
    """A passage that a search has found: neighbouring blocks of one section."""

    manual: str
    manual_name: str
    path: str
    headings: list[str]
    anchor: str
    page: int | None
    blocks: list[Block]
    first_block: int
    last_block: int
    language: str
    fits: bool  # it holds enough of the question to be given as the answer

    @property
    def address(self) -> str:
        """Where the page shows it in its document."""
        place = f"?blocks={self.first_block}-{self.last_block}#{quote(self.anchor)}"
        return f"/manuals/{self.manual}/{quote(self.path)}{place}"

    @property
    def citation(self) -> str:
        return " › ".join(dict.fromkeys([self.manual_name, *(self.headings or [self.path])]))

    @property
    def text(self) -> str:
        return "\n".join(block.text.replace("\t", " | ") for block in self.blocks)
