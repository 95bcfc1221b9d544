"""Plain text, whose headings, lists and code are told by their layout."""

import re
import textwrap
from collections.abc import Iterator

from tagtalk.domain.manuals import Block
from tagtalk.manuals.formats.outline import Heading, Piece, is_contents_line

ITEM = re.compile(r"(?:[-*•·▪●○◦※①-⑳]|\(?\d{1,2}[.)]|[a-z가나다라마바][.)])\s")
_RULE = re.compile(r"([=\-~^*#_─━])\1{2,}")
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})(\.?)\s+([^\W\d_].*)")
_CHAPTER = re.compile(
    r"(?:(?:chapter|section|appendix)\s+(?:\d+|[A-Z])\b|제?\s?\d+\s?[장절]\b)", re.I
)
_MARKED = re.compile(r"(#{1,6})\s+(.+)|\[([^\[\]]+)\]|[■□◆▶]\s*(.+)")
_LONGEST_HEADING = 80


def pieces(text: str) -> Iterator[Piece]:
    lines = [line.rstrip() for line in text.expandtabs().split("\n") if not is_contents_line(line)]
    underlines: list[str] = []  # in order of first use, which is their order of rank
    code: list[str] = []
    margin = 0
    for chunk in re.split(r"\n{2,}", "\n".join(lines).strip("\n")):
        indent = min(len(line) - len(line.lstrip()) for line in chunk.split("\n"))
        if indent >= margin + 4 and not _is_prose(chunk):
            code.append(chunk)
            continue
        if code:
            yield Block("code", textwrap.dedent("\n\n".join(code)))
        code, margin = [], indent
        yield from _read_chunk(chunk.split("\n"), underlines)
    if code:
        yield Block("code", textwrap.dedent("\n\n".join(code)))


def heading_level(line: str) -> int | None:
    """For a short line with a number, as in "3.2 Bearings". "2. Open the valve." is a step."""
    if len(line) > _LONGEST_HEADING or line.endswith((".", ",", ";")):
        return None
    if _CHAPTER.match(line):
        return 1
    numbered = _NUMBERED.fullmatch(line)
    return numbered[1].count(".") + 1 if numbered and not numbered[3][0].islower() else None


def starts_item(line: str, above: str) -> bool:
    """A Korean sentence may be wrapped before its last syllable, 다, which also numbers lists."""
    return bool(ITEM.match(line)) and not (line[0] == "다" and above[-1] in "니한된있없이는")


def _is_prose(chunk: str) -> bool:
    is_sentences = len(chunk.split()) > 5 and chunk.endswith((".", ":", "?"))
    return is_sentences or bool(ITEM.match(chunk.lstrip()))


def _read_chunk(lines: list[str], underlines: list[str]) -> Iterator[Piece]:
    bare = [line.strip() for line in lines]
    if _RULE.fullmatch(bare[0]):
        lines, bare = lines[1:], bare[1:]
    if len(bare) > 1 and _RULE.fullmatch(bare[1]) and len(bare[0]) <= _LONGEST_HEADING:
        underlines += {bare[1][0]} - set(underlines)
        yield Heading(underlines.index(bare[1][0]) + 1, bare[0])
        lines = lines[2:]
    elif len(bare) == 2 and len(bare[0]) > 35 and not bare[1].endswith(".") and _is_deep(bare[0]):
        yield Heading((heading_level(bare[0]) or 0) + 2, " ".join(bare))  # a long one, wrapped
        return
    elif bare and (heading := _heading(bare[0], bare[1:])):
        yield heading
        lines = lines[1:]
    lines = [line for line in lines if not _RULE.fullmatch(line.strip())]
    if len(lines) > 1 and all(re.search(r"\S {3,}\S|\|", line) for line in lines):
        yield Block("code", textwrap.dedent("\n".join(lines)))  # columns, set with spaces
        return
    blocks: list[list[str]] = []
    for line in filter(None, map(str.strip, lines)):
        if not blocks or starts_item(line, blocks[-1][-1]):
            blocks.append([])
        blocks[-1] += line.split()
    for words in map(" ".join, blocks):
        yield Block("item" if ITEM.match(words) else "paragraph", words)


def _heading(line: str, rest: list[str]) -> Heading | None:
    if marked := _MARKED.fullmatch(line):
        return Heading(len(marked[1] or "##"), marked[2] or marked[3] or marked[4])
    level = heading_level(line)
    if level == 1 and any(following.startswith(f"{_next_number(line)}.") for following in rest):
        return None  # the first step of a list
    if level is None and line.isupper() and re.fullmatch(r"[A-Z][A-Z0-9 &/,-]{4,60}", line):
        level = 1
    return Heading(level + 2, line) if level else None


def _is_deep(line: str) -> bool:
    return (heading_level(line) or 0) > 1


def _next_number(line: str) -> int:
    numbered = _NUMBERED.fullmatch(line)
    return int(numbered[1]) + 1 if numbered else 0
