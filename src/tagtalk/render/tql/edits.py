"""A change to a text, with what to tell the user about it."""

from collections.abc import Iterable
from dataclasses import dataclass

from tagtalk.domain.result import Message


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str
    notes: tuple[Message, ...]


def applied(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the one that starts later is left out."""
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start >= position:
            parts += [text[position : edit.start], edit.text]
            position = edit.end
    return "".join([*parts, text[position:]])
