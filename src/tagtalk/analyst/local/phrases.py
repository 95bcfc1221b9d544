"""Finds the words that the rules could not read."""

from dataclasses import dataclass

from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import is_cjk

# A word with no role but these names something, or is a form of a word that is not known.
_NOUN_ROLES = frozenset({"concept", "quantity", "also", "plural", "inflected", "mended"})
_LIGHT_ROLES = frozenset({"glue", "skip", "is", "request", "purpose", "counter", "plain"})


@dataclass(frozen=True)
class Phrase:
    """Unread words in a row, with their Korean endings."""

    tokens: tuple[Token, ...]
    written: str  # whole words, although the rules may have read a part of one

    @property
    def first(self) -> Token:
        return self.tokens[0]

    @property
    def last(self) -> Token:
        return self.tokens[-1]

    @property
    def language(self) -> str:
        """That of the grammar around it, since either language may borrow the other's words."""
        ending = self.last.after.text if self.last.after and self.last.after.is_attached else ""
        return "ko" if is_cjk(self.written[-1]) or is_cjk(ending) else "en"


def unread_phrases(slots: Slots) -> list[Phrase]:
    """There are none if the rules know one of the words and could not use it, as with "skew"."""
    unread = [token for token in slots.tokens if token.text in slots.unread and not token.used]
    if {token.text for token in unread} != set(slots.unread):
        return []
    if any(token.roles.keys() - _NOUN_ROLES for token in unread):
        return []
    runs: list[list[Token]] = []
    pieces = {piece for token in unread for piece in _with_endings(token)}
    for token in sorted(pieces, key=lambda piece: piece.start):
        if runs and runs[-1][-1].after is token:
            runs[-1].append(token)
        else:
            runs.append([token])
    return [Phrase(tuple(run), _written(run, slots.text)) for run in runs]


def _same_word(token: Token, step: int) -> list[Token]:
    """The pieces of the same Korean word after (1) or before (-1) this one, nearest first."""
    found: list[Token] = []
    for other in token.walk(step):
        later = other if step > 0 else (found or [token])[-1]
        if not (later.is_attached and is_cjk(other.text) and is_cjk(token.text)):
            break
        found.append(other)
    return found


def _with_endings(token: Token) -> list[Token]:
    found = [token]
    for step in (-1, 1):
        for piece in _same_word(token, step):
            if piece.used or piece.roles.keys() - _LIGHT_ROLES:
                break
            found.append(piece)
    return found


def _written(run: list[Token], text: str) -> str:
    first, last = [run[0], *_same_word(run[0], -1)][-1], [run[-1], *_same_word(run[-1], 1)][-1]
    return text[first.start : last.end]
