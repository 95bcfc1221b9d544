"""Cuts a question into tokens: names from the catalog, words of the vocabulary, numbers, times.

Every reading of every stretch of text is a candidate with a cost, and the cheapest cover wins.
So a long name beats the words inside it, and Korean needs no spaces to be taken apart.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tagtalk.domain import units
from tagtalk.reading import literals, spelling
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import ATOM, Vocabulary, extend_key, fold, is_cjk

LONGEST_PHRASE = 14  # atoms
LONGEST_CONJUGATION = 6
_WORD, _NAME, _SUFFIX, _PER_CONJUGATED, _PER_SPACE, _UNKNOWN = 0.7, 0.68, 0.5, 0.8, 0.45, 3.0
_HANGUL = re.compile("[가-힣]")
_NAME_PUNCTUATION = frozenset("._-/:()[]#%°&'·,")
_CLAUSE_END = frozenset(".?!;,:\n—")
_STARTS_A_COMPOUND = ("ask", "that", "stat", "every", "span", "previous", "number", "all", "first")


@dataclass(frozen=True)
class _Atom:
    text: str
    folded: str
    start: int
    end: int
    is_attached: bool

    @property
    def is_hangul(self) -> bool:
        return _HANGUL.match(self.text) is not None


@dataclass
class _Piece:
    size: int  # in atoms
    cost: float
    roles: dict[str, str] = field(default_factory=dict)
    number: float | None = None
    key: str = ""
    exact: frozenset[int] = frozenset()
    is_suffix: bool = False

    @property
    def is_unknown(self) -> bool:
        return self.cost >= _UNKNOWN


def tokenize(text: str, vocabulary: Vocabulary, index: NameIndex) -> list[Token]:
    lexer = _Lexer(text, vocabulary, index)
    tokens = lexer.tokens()
    _link(tokens)
    tokens = literals.join_numbers(tokens)
    _link(tokens)
    for token in tokens:
        spelling.connect(token, vocabulary, index)
    return tokens


def _link(tokens: list[Token]) -> None:
    clause = 0
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        token.before, token.after, token.clause = before, after, clause
        clause += token.has("stop")


class _Lexer:
    def __init__(self, text: str, vocabulary: Vocabulary, index: NameIndex) -> None:
        self.text, self.vocabulary, self.index = text, vocabulary, index
        self.atoms: list[_Atom] = []
        for found in ATOM.finditer(text):
            is_attached = bool(self.atoms) and self.atoms[-1].end == found.start()
            self.atoms.append(_Atom(found[0], fold(found[0]), *found.span(), is_attached))
        self.ends = {atom.end: place + 1 for place, atom in enumerate(self.atoms)}

    def tokens(self) -> list[Token]:
        best: list[tuple[float, _Piece | None]] = [(0.0, None)]
        best += [(float("inf"), None)] * len(self.atoms)
        for place in range(len(self.atoms)):
            so_far, previous = best[place]
            for piece in self._pieces(place):
                cost = so_far + piece.cost + self._penalty(place, previous, piece)
                if cost < best[place + piece.size][0] - 1e-9:
                    best[place + piece.size] = cost, piece
        path: list[tuple[int, _Piece]] = []
        place = len(self.atoms)
        while place and (last := best[place][1]):
            place -= last.size
            path.insert(0, (place, last))
        return [self._token(place, piece) for place, piece in self._whole_unknowns(path)]

    def _token(self, place: int, piece: _Piece) -> Token:
        start, end = self.atoms[place].start, self.atoms[place + piece.size - 1].end
        keys = (piece.key,) if piece.key else ()
        return Token(
            self.text[start:end], start, end, dict(piece.roles), piece.number, keys, piece.exact
        )

    def _penalty(self, place: int, previous: _Piece | None, piece: _Piece) -> float:
        """Keeps an unknown Korean noun from passing as a string of one-syllable words."""
        atom = self.atoms[place]
        if not (
            previous and atom.is_attached and atom.is_hangul and self.atoms[place - 1].is_hangul
        ):
            return 0
        if piece.is_suffix or piece.is_unknown or previous.is_unknown:
            return 0
        if piece.size > 1:
            return 0.2 if previous.is_suffix else 0
        is_compound = previous.roles.keys() & _STARTS_A_COMPOUND or "part" in previous.roles
        is_noun_after_verb = piece.roles.keys() & {"span", "restrict", "skip", "noun", "in"}
        if previous.is_suffix:
            return 0.2 if is_noun_after_verb else 2 * _UNKNOWN
        return 0 if previous.size > 1 or is_compound else 2 * _UNKNOWN

    def _whole_unknowns(self, path: list[tuple[int, _Piece]]) -> list[tuple[int, _Piece]]:
        """A syllable beside an unknown one in the same word is part of it, whatever it could mean."""
        merged: list[tuple[int, _Piece]] = []
        for place, piece in path:
            while merged and self._same_word(place) and self._belong(merged[-1], piece):
                place, earlier = merged.pop()
                piece = _Piece(earlier.size + piece.size, _UNKNOWN)
            merged.append((place, piece))
        return merged

    def _same_word(self, place: int) -> bool:
        atom = self.atoms[place]
        return atom.is_attached and is_cjk(atom.text) and is_cjk(self.atoms[place - 1].text)

    def _belong(self, earlier: tuple[int, _Piece], piece: _Piece) -> bool:
        place, previous = earlier
        if previous.is_unknown and piece.is_unknown:
            return True
        if not self.atoms[place].is_hangul:
            return False
        if previous.is_unknown:
            return piece.size == 1 and not piece.is_suffix and not piece.exact
        follows_number = place and self.atoms[place - 1].text.isdecimal()
        return piece.is_unknown and previous.size == 1 and not follows_number and not previous.exact

    def _pieces(self, place: int) -> Iterator[_Piece]:
        atom = self.atoms[place]
        pieces: dict[int, _Piece] = {}
        for piece in (*self._phrases(place), *self._units(place), *self._names(place)):
            same = pieces.setdefault(piece.size, piece)
            if same is not piece:  # one stretch of text can be a word, a unit and a name at once
                same.roles = piece.roles | same.roles
                same.cost, same.key = min(same.cost, piece.cost), same.key or piece.key
                same.exact |= piece.exact
        for end, roles, number in literals.at(self.text, atom.start):
            if end in self.ends:
                size = self.ends[end] - place
                named = pieces.get(size) if number is None else pieces.pop(size, None)
                yield _Piece(
                    size, _NAME + 0.01, roles, number, exact=named.exact if named else frozenset()
                )
        counts_time = [size for size, piece in pieces.items() if piece.roles.keys() & {"part", "span"}]
        if counts_time and atom.is_attached and self.atoms[place - 1].text.isdecimal():
            # The 월 of "5월 평균" belongs to the 5, and does not start the word 월평균.
            pieces = {s: p for s, p in pieces.items() if s <= max(counts_time) or not is_cjk(atom.text)}
        yield from pieces.values()
        yield from self._conjugated(place)
        if atom.text.isalnum():
            yield _Piece(1, _UNKNOWN)
        elif 1 not in pieces:
            following = self.atoms[place + 1 : place + 2]
            is_inside_word = atom.is_attached and following and following[0].is_attached
            is_end = atom.text in _CLAUSE_END and not (is_inside_word and atom.text in ".:")
            kind = "stop" if is_end else "glue"
            yield _Piece(1, 0.1, {kind: "comma" if atom.text in ",:" else "", "mark": atom.text})

    def _keys(self, place: int) -> Iterator[tuple[int, str, int]]:
        """Each phrase that starts here: its size in atoms, its key, and Korean spaces crossed."""
        key, spaces = "", 0
        for size, atom in enumerate(self.atoms[place : place + LONGEST_PHRASE], 1):
            if size > 1 and not atom.is_attached and is_cjk(atom.text):
                if (
                    self.atoms[place].is_attached
                    and self.atoms[place - 1].is_hangul
                    and not self._is_suffix(place)
                ):
                    return
                spaces += 1
            following = self.atoms[place + size : place + size + 1]
            joins = size > 1 and atom.is_attached and following and following[0].is_attached
            if atom.text == "-" and joins and not is_cjk(key) and following[0].text.isalpha():
                continue  # peak-to-peak
            key = extend_key(key, atom.folded)
            yield size, key, spaces

    def _is_suffix(self, place: int) -> bool:
        return self.atoms[place].folded in self.vocabulary.suffixes

    def _follows_word(self, place: int) -> bool:
        return place > 0 and (self.atoms[place].is_attached or not self.atoms[place - 1].is_hangul)

    def _phrases(self, place: int) -> Iterator[_Piece]:
        words = self.vocabulary
        for size, key, spaces in self._keys(place):
            roles = dict(words.words.get(key, {}))
            if not roles and not is_cjk(key) and (roles := dict(words.roles(key))):
                roles["inflected"] = ""
            if roles and key.endswith("s") and not key.endswith("ss"):
                roles["plural"] = ""
            suffix = words.suffixes.get(key) if self._follows_word(place) else None
            if suffix is not None:
                is_after_letters = (
                    self.atoms[place].is_attached and not self.atoms[place - 1].text.isdecimal()
                )
                is_particle = is_after_letters and (
                    not roles or "glue" in suffix or "number" in roles
                )
                merged = dict(suffix) if is_particle and "span" not in roles else suffix | roles
                if "span" in roles and is_after_letters and self.atoms[place - 1].is_hangul:
                    merged = dict(suffix)
                elif "span" in roles:
                    merged = roles
                yield _Piece(size, _SUFFIX + spaces * _PER_SPACE, merged, is_suffix=True)
            elif roles:
                number = float(roles["number"]) if "number" in roles else None
                if not key[0].isalnum() and size == 1:
                    roles["mark"] = key
                if key.endswith("?"):
                    roles["stop"] = ""
                yield _Piece(size, _WORD + spaces * _PER_SPACE, roles, number)

    def _conjugated(self, place: int) -> Iterator[_Piece]:
        if not self.atoms[place].is_hangul:
            return
        for size, key, spaces in self._keys(place):
            roles = self.vocabulary.stems.get(key)
            ending = (
                self.vocabulary.suffix_stems.get(key) if self.atoms[place].is_attached else None
            )
            for tail in range(LONGEST_CONJUGATION + 1) if roles or ending else ():
                last = self.atoms[place + size + tail - 1 : place + size + tail]
                if tail and not (last and last[0].is_attached and last[0].text in self.vocabulary.conjugation):
                    break
                cost = spaces * _PER_SPACE + tail * _PER_CONJUGATED
                if ending:
                    yield _Piece(size + tail, _SUFFIX + cost, dict(ending), is_suffix=True)
                if roles:
                    # Slightly dearer than a listed word of the same spelling, which is more exact.
                    yield _Piece(size + tail, _WORD + 0.05 + cost, dict(roles))

    def _units(self, place: int) -> Iterator[_Piece]:
        start = self.atoms[place].start
        for size, atom in enumerate(self.atoms[place : place + 7], 1):
            if size > 1 and not atom.is_attached:
                return
            text = self.text[start : atom.end]
            known = units.unit_named(text)
            if known and not (
                len(text) == 1 and text.isalpha() and not self._is_unit_letter(place)
            ):
                if text.lower() not in ("in", "oc", "of"):
                    yield _Piece(size, _WORD, {"unit": known.symbol})
            elif text.lower() in self.index.stated_units and (len(text) > 1 or not text.isalpha()):
                yield _Piece(size, _WORD, {"unit": text})

    def _is_unit_letter(self, place: int) -> bool:
        """A lone letter is a unit after a number, or as a capital that is not a word."""
        letter = self.atoms[place].text
        follows_number = place > 0 and self.atoms[place - 1].text.isdecimal()
        if letter == "a":
            return follows_number and self.atoms[place].is_attached
        return follows_number or letter.lower() in "cf" or letter in "KWVL"

    def _names(self, place: int) -> Iterator[_Piece]:
        if not self.atoms[place].text.isalnum():
            return
        key, spaces, all_known = "", 0, True
        for size, atom in enumerate(self.atoms[place:], 1):
            is_word = atom.text.isalnum()
            if (
                not (is_word or atom.text in _NAME_PUNCTUATION)
                or len(key) > self.index.longest_name
            ):
                return
            if size > 1 and not atom.is_attached:
                if self.atoms[place].is_attached and self.atoms[place - 1].is_hangul:
                    return
                spaces += 1
            key += atom.folded if is_word else ""
            all_known &= not is_word or "glue" in self.vocabulary.words.get(atom.folded, {})
            if (not is_word and atom.text not in ")]") or (spaces and all_known):
                continue
            if is_word and self._splits_a_number(place + size):
                continue
            exact = frozenset(self.index.whole.get(key, ()))
            is_part = is_word and key in self.index.postings and not key.isdecimal()
            is_part &= not spaces or not any(map(str.isdecimal, key))
            if exact or (
                is_part
                and not (
                    is_cjk(key)
                    and len(key) == 1
                    and atom.is_attached
                    and self.atoms[place - 1].is_hangul
                )
            ):
                cost = _NAME + 0.05 * spaces - 0.01 * bool(exact)
                yield _Piece(size, cost, key=key if is_part else "", exact=exact)

    def _splits_a_number(self, place: int) -> bool:
        """Whether a name that ended here would take the 1 of "line 1.5" or of "Freezer 1월"."""
        rest = self.text[self.atoms[place - 1].end :]
        if not self.atoms[place - 1].text.isdecimal() or self.atoms[place - 1].is_attached:
            return False
        return bool(re.match(r"[.:/-]\d", rest)) or "part" in self.vocabulary.words.get(
            rest[:1], {}
        )
