"""A section to the passages that are searched and quoted. A block is never cut."""

from collections.abc import Iterator
from typing import NamedTuple

from tagtalk.domain.manuals import Block, Section
from tagtalk.manuals.terms import terms_of

USUAL_CHARACTERS = 900


class Entry(NamedTuple):
    """A passage's place in its section, and its terms."""

    first_block: int
    last_block: int
    heading: str
    context: str
    body: str


def entries(section: Section) -> Iterator[Entry]:
    context, term = section.headings[:-1], ""
    for first, last in _cuts(section.blocks):
        blocks = section.blocks[first : last + 1]
        term = blocks[0].text if blocks[0].kind == "term" else term
        headings = [*context, *section.headings[-1:], *filter(None, [term[:200]])]
        body = [block.text for block in blocks]
        yield Entry(first, last, _terms(headings[-1:]), _terms(headings[:-1]), _terms(body))


def wording(section: Section, first: int, last: int) -> str:
    """A passage under its headings, as the model reads it."""
    texts = (block.text for block in section.blocks[first : last + 1])
    return "\n".join([" > ".join(section.headings), *texts])


def quoted(blocks: list[Block], first: int, last: int) -> list[Block]:
    """Rows from the middle of a table come with its header."""
    above = first
    while above > 0 and blocks[above].kind == "row":
        above -= 1
    header = [blocks[above]] if above < first and blocks[above].kind == "header" else []
    return header + blocks[first : last + 1]


def _cuts(blocks: list[Block]) -> Iterator[tuple[int, int]]:
    first, length = 0, 0
    for at, block in enumerate(blocks):
        if at and _starts_anew(blocks[at - 1], block, length):
            yield first, at - 1
            first, length = at, 0
        length += len(block.text)
    yield first, len(blocks) - 1


def _starts_anew(above: Block, block: Block, length: int) -> bool:
    is_long = length > 3 * USUAL_CHARACTERS
    if above.kind in ("term", "header") and not is_long:
        return False
    if block.kind == "term":
        return True
    # An example stays with the words that lead to it, and the steps of a procedure stay together.
    if block.kind in ("code", "item") or above.text.endswith(":"):
        return is_long
    return length > USUAL_CHARACTERS / 3 and length + len(block.text) > USUAL_CHARACTERS


def _terms(texts: list[str]) -> str:
    return " ".join(terms_of("\n".join(texts)))
