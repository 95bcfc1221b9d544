"""Every way to read the text that starts at one place: as a word, a unit, a name or a number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tagtalk.domain import units
from tagtalk.reading import literals
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.vocabulary import ATOM, Vocabulary, extend_key, fold, is_cjk, tidy

# Costs. Fewer, longer pieces are cheaper, and a name is preferred to a word of the same length.
_WORD, _NAME, _SUFFIX, _MARK, _GUESS, UNKNOWN = 0.7, 0.68, 0.5, 0.1, 1.2, 3.0
_PER_CONJUGATED, _PER_SPACE, _TIE = 0.8, 0.45, 0.01
# In atoms.
_LONGEST_PHRASE, _LONGEST_UNIT, _LONGEST_CONJUGATION = 14, 7, 6
_NAME_PUNCTUATION = frozenset("._-/:()[]#%°&'·,")
_CLAUSE_END = frozenset(".?!;,:—")
_WORDS_BEFORE_UNITS = ("in", "of", "oc")  # inches, °F and °C are hardly ever spelt so


@dataclass(frozen=True)
class Atom:
    """A run of letters, a run of digits, or one other character."""

    text: str
    folded: str
    start: int
    end: int
    is_attached: bool

    @property
    def is_hangul(self) -> bool:
        return "가" <= self.text[0] <= "힣"


@dataclass
class Piece:
    size: int  # in atoms
    cost: float
    roles: dict[str, str] = field(default_factory=dict)
    number: float | None = None
    key: str = ""
    exact: frozenset[int] = frozenset()
    is_suffix: bool = False
    is_verb: bool = False
    is_guess: bool = False

    @property
    def is_unknown(self) -> bool:
        return self.cost == UNKNOWN


class Pieces:
    def __init__(self, text: str, vocabulary: Vocabulary, index: NameIndex) -> None:
        self._text, self._vocabulary, self._index = text, vocabulary, index
        self.atoms: list[Atom] = []
        for found in ATOM.finditer(text):
            is_attached = bool(self.atoms) and self.atoms[-1].end == found.start()
            self.atoms.append(Atom(found[0], fold(found[0]), *found.span(), is_attached))
        self._ends = {atom.end: place + 1 for place, atom in enumerate(self.atoms)}

    def is_inside_korean_word(self, place: int) -> bool:
        atom = self.atoms[place]
        return atom.is_attached and atom.is_hangul and self.atoms[place - 1].is_hangul

    def is_inside_unspaced_run(self, place: int) -> bool:
        atom = self.atoms[place]
        return atom.is_attached and is_cjk(atom.text) and is_cjk(self.atoms[place - 1].text)

    def follows_digits(self, place: int) -> bool:
        return place > 0 and self.atoms[place - 1].text.isdecimal()

    def _is_attached(self, place: int) -> bool:
        return place < len(self.atoms) and self.atoms[place].is_attached

    def at(self, place: int) -> Iterator[Piece]:
        atom, by_size = self.atoms[place], self._by_size(place)
        for end, roles, number in literals.at(self._text, atom.start):
            if end in self._ends:
                named = by_size.pop(self._ends[end] - place, None)
                exact = named.exact if named else frozenset()
                yield Piece(self._ends[end] - place, _NAME + _TIE, roles, number, exact=exact)
        yield from by_size.values()
        is_a_test = any("post" in piece.roles for piece in by_size.values())
        yield from (p for p in self._conjugated(place) if not (is_a_test and p.is_suffix))
        if atom.text.isalnum():
            yield Piece(1, UNKNOWN)
        elif 1 not in by_size:
            yield self._mark(place)

    def _by_size(self, place: int) -> dict[int, Piece]:
        """One stretch of text can be a word, a unit and a name at once."""
        found: dict[int, Piece] = {}
        for piece in (*self._phrases(place), *self._units(place), *self._names(place)):
            same = found.setdefault(piece.size, piece)
            same.roles, same.exact = piece.roles | same.roles, same.exact | piece.exact
            same.cost, same.key = min(same.cost, piece.cost), same.key or piece.key
        tests = [size for size, p in found.items() if "post" in p.roles and p.cost <= _WORD]
        if tests and not self.is_inside_korean_word(place):  # 이하였던 is never 이 and 하였던
            return {size: piece for size, piece in found.items() if size >= min(tests)}
        counting = [size for size, piece in found.items() if piece.roles.keys() & {"part", "span"}]
        atom = self.atoms[place]
        if counting and atom.is_attached and is_cjk(atom.text) and self.follows_digits(place):
            # The 월 of "5월 평균" belongs to the 5, and does not start the word 월평균.
            return {size: piece for size, piece in found.items() if size <= max(counting)}
        return found

    def _mark(self, place: int) -> Piece:
        mark = self.atoms[place].text
        is_inside_a_word = (
            mark in ".:" and self._is_attached(place) and self._is_attached(place + 1)
        )
        if mark in _CLAUSE_END and not is_inside_a_word:
            return Piece(1, _MARK, {"stop": "comma" if mark in ",:" else "", "mark": mark})
        return Piece(1, _MARK, {"glue": "", "mark": mark})

    def _keys(self, place: int) -> Iterator[tuple[int, str, float]]:
        """Each phrase that starts here: its size, its key, and the cost of the spaces in it."""
        key, spaces = "", 0
        is_particle = self.atoms[place].folded in self._vocabulary.suffixes
        for size, atom in enumerate(self.atoms[place : place + _LONGEST_PHRASE], 1):
            if size > 1 and not atom.is_attached and is_cjk(atom.text):
                if self.is_inside_korean_word(place) and not is_particle:
                    return
                spaces += 1
            is_hyphen = atom.text == "-" and size > 1 and atom.is_attached and not is_cjk(key)
            if (
                is_hyphen
                and self._is_attached(place + size)
                and self.atoms[place + size].text.isalpha()
            ):
                continue  # peak-to-peak
            key = extend_key(key, atom.folded)
            yield size, key, spaces * _PER_SPACE

    def _phrases(self, place: int) -> Iterator[Piece]:
        words, atom = self._vocabulary, self.atoms[place]
        can_be_suffix = place > 0 and (atom.is_attached or not self.atoms[place - 1].is_hangul)
        for size, key, spacing in self._keys(place):
            roles = dict(words.roles(key))
            following = self.atoms[place + size : place + size + 1]
            if "post" in roles and " " in key and following and following[0].text.isdecimal():
                continue  # the "or above" of "below 2 or above 8"
            if roles and key not in words.words:
                roles["inflected"] = ""
            if roles.keys() - {"yesno", "is", "compare"} and key[-1] == "s" and key[-2:] != "ss":
                roles["plural"] = ""
            if can_be_suffix and key in words.suffixes:
                roles = self._as_suffix(place, words.suffixes[key], roles)
                yield Piece(size, _SUFFIX + spacing, roles, is_suffix=True)
            elif roles and not (spacing and self.is_inside_korean_word(place)):  # 초과한 시간
                roles |= {"mark": key} if size == 1 and not key[0].isalnum() else {}
                roles |= {"stop": ""} if key.endswith("?") else {}
                number = float(roles["number"]) if "number" in roles else None
                yield Piece(size, _WORD + spacing, roles, number)

    def _as_suffix(
        self, place: int, suffix: dict[str, str], word: dict[str, str]
    ) -> dict[str, str]:
        """일 is a copula after a word, and a day after a number."""
        if self.atoms[place].is_attached and not self.follows_digits(place):
            return (
                dict(suffix)
                if word.keys() & {"span", "number"} or "glue" in suffix
                else suffix | word
            )
        return word if "span" in word else suffix | word

    def _conjugated(self, place: int) -> Iterator[Piece]:
        vocabulary, atom = self._vocabulary, self.atoms[place]
        if not atom.is_hangul:
            return
        if self.is_inside_korean_word(place) and atom.text in vocabulary.conjugation:
            yield Piece(1, _GUESS, {"glue": ""}, is_suffix=True, is_guess=True)
        for size, key, spacing in self._keys(place):
            stem = vocabulary.stems.get(key)
            ending = vocabulary.suffix_stems.get(key) if atom.is_attached else None
            for end in range(size, size + _LONGEST_CONJUGATION + 1) if stem or ending else ():
                if end > size and not self._conjugates(place + end - 1):
                    break
                cost = spacing + (end - size) * _PER_CONJUGATED
                if ending:
                    yield Piece(end, _SUFFIX + cost, dict(ending), is_suffix=True)
                if stem:  # dearer than a listed word of the same spelling, which is more exact
                    yield Piece(end, _WORD + 5 * _TIE + cost, dict(stem), is_verb=True)

    def _conjugates(self, place: int) -> bool:
        return self._is_attached(place) and self.atoms[place].text in self._vocabulary.conjugation

    def _units(self, place: int) -> Iterator[Piece]:
        for size, atom in enumerate(self.atoms[place : place + _LONGEST_UNIT], 1):
            if size > 1 and not atom.is_attached:
                return
            text = self._text[self.atoms[place].start : atom.end]
            is_letter = len(text) == 1 and text.isascii() and text.isalpha()
            if text.lower() in _WORDS_BEFORE_UNITS or (
                is_letter and not self._is_unit_letter(place)
            ):
                continue
            if known := units.unit_named(text):
                yield Piece(size, _WORD, {"unit": known.symbol})
            elif text.lower() in self._index.stated_units:
                yield Piece(size, _WORD, {"unit": text})

    def _is_unit_letter(self, place: int) -> bool:
        """A lone letter is a unit if it is hardly anything else, or stands with a number."""
        atom = self.atoms[place]
        is_with_number = self.follows_digits(place) and (atom.is_attached or atom.text.isupper())
        return (
            is_with_number
            or atom.text in "cfCFKWVL"
            or (atom.text == "m" and self.follows_digits(place))
            # "The unit is g", "in g" and "단위는 g"
            or (
                atom.text == "g"
                and place > 0
                and self.atoms[place - 1].text in ("is", "in", "는", "가")
            )
        )

    def _names(self, place: int) -> Iterator[Piece]:
        index, key, spaces, is_grammar = self._index, "", 0, True
        marks: set[str] = set()
        for size, atom in enumerate(self.atoms[place:], 1):
            is_word = atom.text.isalnum()
            if len(key) > index.longest_name or size > index.longest_name + _LONGEST_PHRASE:
                return
            # Separators may be typed any way. Other marks count only if the name has them.
            if not is_word and (size == 1 or atom.text not in _NAME_PUNCTUATION):
                marks.add(atom.text)
            if size > 1 and not atom.is_attached:
                if self.is_inside_korean_word(place):
                    return
                spaces += 1
            key += atom.folded if is_word else ""
            is_grammar &= not is_word or "glue" in self._vocabulary.words.get(atom.folded, {})
            if spaces and is_grammar:  # "in a" is not the tag INA
                continue
            if marks or not is_word:
                exact, part = self._with_marks(key, place, atom, marks), ""
            elif self._splits_a_number(place + size - 1):
                continue
            else:
                is_figure = key.isdecimal() or (spaces and any(map(str.isdecimal, key)))
                exact = frozenset(index.whole.get(key, ()))
                part = key if key in index.postings and not is_figure else ""
            if exact or part:
                cost = _NAME + 5 * _TIE * spaces - _TIE * bool(exact)
                yield Piece(size, cost, key=part, exact=exact)

    def _with_marks(self, key: str, place: int, last: Atom, marks: set[str]) -> frozenset[int]:
        """Those of the names that have these marks too, as "% Iron" and "Flow (m3/h)" do."""
        opening = self.atoms[place].text
        names = {i: tidy(self._index.entities[i].name) for i in self._index.whole.get(key, ())}
        return frozenset(
            i
            for i, name in names.items()
            if marks <= set(name)
            and (opening.isalnum() or name.startswith(opening))
            and (last.text.isalnum() or name.endswith(last.text))
        )

    def _splits_a_number(self, place: int) -> bool:
        """Whether a name that ended here would take the 1 of "line 1.5" or of "Freezer 1월"."""
        atom = self.atoms[place]
        if not atom.text.isdecimal() or atom.is_attached:
            return False
        rest = self._text[atom.end :]
        return bool(re.match(r"[.:/-]\d", rest)) or "part" in self._vocabulary.words.get(
            rest[:1], {}
        )
