"""HTML, without its scripts, menus and tables of contents."""

import re
from dataclasses import dataclass, replace
from html import unescape
from html.parser import HTMLParser

import nh3

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.manuals import Block, BlockKind
from tagtalk.manuals.formats.outline import Heading, Piece

MOST_DEPTH = 2000
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_KINDS: dict[str, BlockKind] = {"li": "item", "dt": "term", "pre": "code"}
_BREAKS = {
    *_HEADINGS, *_KINDS, "p", "div", "section", "article", "main", "header", "aside", "footer",
    "ul", "ol", "dl", "dd", "table", "caption", "blockquote", "figure", "figcaption", "details",
    "summary", "hr",
}  # fmt: skip
_DROPPED = {
    "script", "style", "title", "nav", "noscript", "template", "svg", "button", "select", "iframe",
}  # fmt: skip
_FURNITURE = re.compile(
    r"(?:^|\s)(?:toc|toctree-wrapper|nav|navigation|navbar|navheader|navfooter|breadcrumbs?|"
    r"(?:sphinx)?sidebar|footer|contentinfo|banner|headerlink|linenos?)(?:\s|$)",
    re.IGNORECASE,
)
_NESTING = re.compile(r"<(/?)(?:div|span|ul|ol|dl|table|section|blockquote|b|i|font)[\s>]", re.I)
_ADMONITIONS = {"note", "tip", "warning", "caution", "important", "참고", "주의", "경고", "위험"}


def pieces(markup: str) -> list[Piece]:
    _check_depth(markup)
    # Cleaning closes tags as a browser would, so the reader below meets a proper tree.
    tidy = nh3.clean(
        markup,
        tags={*_BREAKS, "tr", "td", "th", "a", "br", "span", "sup"},
        clean_content_tags=_DROPPED,
        attributes={"*": {"class", "id", "role"}, "a": {"href"}, "ol": {"start"}},
    )
    reader = _Reader(has_main=bool(re.search(r'<main[ >]|<[^<>]* role="main"', tidy)))
    reader.feed(tidy)
    reader.close()
    reader.end_block()
    return _under_title(reader.pieces, markup)


def _under_title(found: list[Piece], markup: str) -> list[Piece]:
    """A first heading that repeats the page's title stands over the rest, whatever its level."""
    title = re.search(r"<title>([^<]{1,500})</title>", markup, re.IGNORECASE)
    first = next((piece for piece in found if isinstance(piece, Heading)), None)
    if title and first and _one_line(unescape(title[1])) == first.text:
        found[found.index(first)] = Heading(0, first.text)
    return found


def _check_depth(markup: str) -> None:
    """Parsing takes time by the square of the depth."""
    depth = 0
    for tag in _NESTING.finditer(markup):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > MOST_DEPTH:
            raise UnreadableFile(
                f"Its tags are nested more than {MOST_DEPTH:,} deep. Print it to a PDF instead."
            )


@dataclass
class _Within:
    """What the open tags make of the text inside them."""

    kind: BlockKind = "paragraph"
    level: int = 0
    is_outside: bool = False  # of the page's main part
    is_furniture: bool = False
    is_link: bool = False
    is_row: bool = False


class _Reader(HTMLParser):
    def __init__(self, has_main: bool) -> None:
        super().__init__()
        self.pieces: list[Piece] = []
        self._open = [_Within(is_outside=has_main)]
        self._numbers: list[int | None] = []  # of the next item, in each open list
        self._text: list[str] = []
        self._marker, self._linked, self._has_data_cell = "", 0, False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, outer = dict(attrs), self._open[-1]
        if tag in ("br", "hr"):
            self._text.append("\n")
            return
        within = replace(outer, is_link=outer.is_link or "href" in given)
        names = " ".join(given.get(name) or "" for name in ("class", "id", "role"))
        is_named_so = tag not in _HEADINGS and tag != "section" and _FURNITURE.search(names)
        if tag == "main" or given.get("role") == "main":
            within.is_outside = within.is_furniture = False
        elif tag == "footer" or is_named_so:
            within.is_furniture = True
        if tag in _HEADINGS or tag in ("pre", "table"):
            # Old pages are laid out in a table, whose "row" is the whole text.
            within.is_row = outer.is_row = outer.is_row and tag == "pre"
        if within.is_row:
            self._text.append("\0" if tag in ("td", "th") else " " if tag in _BREAKS else "")
            self._has_data_cell |= tag == "td"
        elif tag in _BREAKS or tag == "tr":
            if outer.kind != "code" and not outer.level:
                self.end_block()
            within.is_row, within.level = tag == "tr", _HEADINGS.get(tag, outer.level)
            within.kind = _KINDS.get(tag, outer.kind)
            self._count_items(tag, given.get("start") or "")
        if tag == "sup":
            self._text.append("^")  # else 10³ would be quoted as 103
        self._open.append(within)

    def handle_endtag(self, tag: str) -> None:
        if len(self._open) == 1:
            return
        outer = self._open[-2]
        if outer.is_row:
            self._text.append(" " if tag in _BREAKS else "")
        elif outer.kind == "code":
            self._text.append("\n" if tag in _BREAKS else "")
        elif (tag in _BREAKS or tag == "tr") and not outer.level:
            self.end_block()
            if tag in ("ul", "ol") and self._numbers:
                self._numbers.pop()
        self._open.pop()

    def handle_data(self, data: str) -> None:
        within = self._open[-1]
        if not (within.is_outside or within.is_furniture):
            self._text.append(data)
            self._linked += len("".join(data.split())) if within.is_link else 0

    def end_block(self) -> None:
        within, raw = self._open[-1], "".join(self._text)
        text, linked, has_data_cell = _one_line(raw), self._linked, self._has_data_cell
        self._text, self._linked, self._has_data_cell = [], 0, False
        if not text:
            return
        if within.level and text.lower() not in _ADMONITIONS:
            self.pieces.append(Heading(within.level, text))
        elif within.kind == "code":
            self.pieces.append(Block("code", raw.replace("\0", "").strip("\n").rstrip()))
        elif linked > 0.8 * len(text.replace(" ", "")) and within.kind != "term":
            pass  # a line of a menu or an index
        elif within.is_row:
            cells = "\t".join(map(_one_line, raw.split("\0")[1:]))
            self.pieces.append(Block("row" if has_data_cell else "header", cells))
        elif within.kind == "item" and self._marker:
            self.pieces.append(Block("item", f"{self._marker} {text}"))
        else:
            self.pieces.append(Block("term" if within.kind == "term" else "paragraph", text))
        self._marker = ""

    def _count_items(self, tag: str, start: str) -> None:
        if tag in ("ul", "ol"):
            first = int(start) if re.fullmatch(r"[0-9]{1,6}", start) else 1
            self._numbers.append(first if tag == "ol" else None)
        elif tag == "li":
            self._marker = "-"
            if self._numbers and (number := self._numbers[-1]) is not None:
                self._marker, self._numbers[-1] = f"{number}.", number + 1


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())
