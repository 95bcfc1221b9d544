"""Cuts a question into tokens: names from the catalog, words of the vocabulary, numbers, times.

Every reading of every stretch of text is a candidate with a cost, and the cheapest cover wins.
So a long name beats the words inside it, and Korean needs no spaces to be taken apart.
"""

from tagtalk.reading import literals, spelling
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.pieces import UNKNOWN, Piece, Pieces
from tagtalk.reading.tokens import Token, link
from tagtalk.reading.vocabulary import Vocabulary

_STARTS_A_COMPOUND = frozenset(
    {"ask", "that", "stat", "every", "span", "part", "previous", "number", "all", "first"}
)
_FOLLOWS_A_VERB = frozenset({"span", "restrict", "skip", "noun", "in"})  # 넘은날, 일때
_AFTER_A_PARTICLE = 0.6

Path = list[tuple[int, Piece]]


def tokenize(text: str, vocabulary: Vocabulary, index: NameIndex) -> list[Token]:
    pieces = Pieces(text, vocabulary, index)
    tokens = []
    for place, piece in _whole_unknowns(pieces, _cheapest(pieces)):
        start, end = pieces.atoms[place].start, pieces.atoms[place + piece.size - 1].end
        keys = (piece.key,) if piece.key else ()
        roles = dict(piece.roles)
        tokens.append(Token(text[start:end], start, end, roles, piece.number, keys, piece.exact))
    link(tokens)
    literals.join_numbers(tokens)
    for token in tokens:
        spelling.connect(token, vocabulary, index)
    return tokens


def _cheapest(pieces: Pieces) -> Path:
    count = len(pieces.atoms)
    best: list[tuple[float, Piece | None]] = [(0.0, None), *[(float("inf"), None)] * count]
    for place in range(count):
        so_far, previous = best[place]
        for piece in pieces.at(place):
            cost = so_far + piece.cost
            if previous and pieces.is_inside_korean_word(place):
                cost += _penalty(previous, piece)
            if cost < best[place + piece.size][0] - 1e-9:
                best[place + piece.size] = cost, piece
    path: Path = []
    while count and (last := best[count][1]):
        count -= last.size
        path.append((count, last))
    return path[::-1]


def _penalty(previous: Piece, piece: Piece) -> float:
    """Keeps an unknown Korean noun from passing as a string of one-syllable words."""
    if piece.is_unknown or previous.is_unknown:
        return 0
    if piece.is_guess:  # any ending at all, but only on a word that is surely one
        return 0 if previous.size > 1 or previous.is_suffix or previous.is_verb else 2 * UNKNOWN
    if piece.is_suffix:
        return 0
    if piece.size > 1:
        return _AFTER_A_PARTICLE * previous.is_suffix
    if previous.is_suffix:
        return _AFTER_A_PARTICLE if piece.roles.keys() & _FOLLOWS_A_VERB else 2 * UNKNOWN
    is_compound = previous.size > 1 or previous.roles.keys() & _STARTS_A_COMPOUND
    return 0 if is_compound else 2 * UNKNOWN


def _whole_unknowns(pieces: Pieces, path: Path) -> Path:
    """A syllable beside an unknown one in the same word is part of it, whatever it could mean."""
    merged: Path = []
    for place, piece in path:
        while (
            merged and pieces.is_inside_unspaced_run(place) and _belong(pieces, *merged[-1], piece)
        ):
            place, earlier = merged.pop()
            piece = Piece(earlier.size + piece.size, UNKNOWN)
        merged.append((place, piece))
    return merged


def _belong(pieces: Pieces, place: int, previous: Piece, piece: Piece) -> bool:
    if previous.is_unknown and piece.is_unknown:
        return True
    if not pieces.atoms[place].is_hangul:
        return False
    if previous.is_unknown:
        return piece.is_guess or (piece.size == 1 and not (piece.is_suffix or piece.exact))
    is_one_syllable = previous.size == 1 and not (previous.exact or pieces.follows_digits(place))
    return piece.is_unknown and (is_one_syllable or previous.is_guess)
