"""Everything in a catalog that has a name, indexed by the words and meanings in that name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Literal

from tagtalk.domain import units
from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.reading.vocabulary import ATOM, CJK, Roles, fold, for_names, is_cjk, key_of, tidy

# Beyond this many values a label is free text, and only a whole value can name one.
MOST_LOOSE_VALUES = 300
_TRAITS = ("additive", "rate", "counter_name", "state", "sense", "unwanted", "duration")
_CHUNK = re.compile(r"[^\W_]+")
_PIECE = re.compile(rf"[{CJK}]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z{CJK}]+|\d+")
_BRACKETED = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")


@dataclass(frozen=True, slots=True)
class Word:
    """One word of a name, as every key that it can be matched by."""

    keys: frozenset[str]
    spellings: frozenset[str]  # those of the keys that someone might mistype
    is_plain: bool  # says little, as "value" or a unit does: a name is complete without it
    is_quantity: bool
    is_thing: bool


@dataclass(frozen=True, eq=False)
class Entity:
    kind: Literal["tag", "value", "column", "table"]
    name: str
    tables: tuple[Table, ...]
    words: tuple[Word, ...]
    column: str = ""  # of a label value
    context: tuple[Word, ...] = ()  # words that may be said with it: "machine" for the value "3"

    @property
    def tag(self) -> Tag:
        return (
            self.tables[0].tags_by_name[self.name] if self.kind == "tag" else self.tables[0].tags[0]
        )

    @property
    def is_series(self) -> bool:
        """Whether naming it names values: a tag, or a table whose only tag has no name."""
        return self.kind == "tag" or (self.kind == "table" and self.tables[0].has_unnamed_tag)


def whole_key(name: str) -> str:
    return "".join(fold(atom) for atom in ATOM.findall(tidy(name)) if atom.isalnum())


def _cut_at_known_words(run: str) -> Iterator[str]:
    """Korean and Chinese names have no spaces: 냉각수입구온도 is 냉각수, 입구, 온도."""
    words, rest, position = for_names().words, "", 0
    while position < len(run):
        for size in range(min(6, len(run) - position), 0, -1):
            piece = run[position : position + size]
            roles = words.get(piece, {})
            is_last_syllable = position == len(run) - 1 and "plain" in roles
            if (size > 1 and roles.keys() & {"concept", "plain"}) or (
                size == 1 and is_last_syllable
            ):
                yield from filter(None, (rest, piece))
                rest, position = "", position + size
                break
        else:
            rest, position = rest + run[position], position + 1
    if rest:
        yield rest


@lru_cache(maxsize=100_000)
def _chunk_words(chunk: str) -> tuple[Word, ...]:
    vocabulary = for_names()
    whole = whole_key(chunk)
    pieces = [
        part
        for piece in _PIECE.findall(chunk)
        for part in (_cut_at_known_words(piece) if is_cjk(piece) else [fold(piece)])
    ]
    if "concept" in vocabulary.words.get(whole, {}):  # CO2 and pH are one word each
        pieces = [whole]
    found = []
    for place, piece in enumerate(pieces):
        pairs = [
            pair
            for pair in (pieces[max(0, place - 1) : place + 1], pieces[place : place + 2])
            if pair[1:]
        ]
        joined = (vocabulary.words.get(key_of(" ".join(pair)), {}) for pair in pairs)  # DewPoint
        roles = next((roles for roles in joined if "concept" in roles), None) or _roles_in_a_name(
            piece
        )
        spellings = {str(int(piece)) if piece.isdecimal() else piece, whole, *map("".join, pairs)}
        if is_cjk(piece) and "concept" not in roles:  # 수원 for 수원점
            spellings |= {piece[:size] for size in range(2, len(piece))}
        keys = spellings | set(vocabulary.uninflected(piece)) | _meanings(piece, roles)
        found.append(
            Word(
                frozenset(keys),
                frozenset(spellings),
                "plain" in roles,
                "quantity" in roles,
                "thing" in roles,
            )
        )
    return tuple(found)


def _roles_in_a_name(piece: str) -> Roles:
    vocabulary = for_names()
    # Only a plural means what its stem does: Registered is no register.
    known = vocabulary.roles(piece) if piece.endswith("s") else vocabulary.words.get(piece)
    return vocabulary.in_names.get(piece) or known or {}


def _meanings(piece: str, roles: Roles) -> set[str]:
    """~concept for what the word stands for, and +trait for what kind of quantity that is."""
    found = {f"~{roles[role].split(',')[0]}" for role in ("concept", "also") if role in roles}
    found |= {f"+{role}{roles[role]}" for role in _TRAITS if role in roles}
    return found | ({"+plural"} if re.fullmatch(r"[a-z]{3,}[^sui]s", piece) else set())


def words_of(name: str, unit: str | None = None) -> tuple[Word, ...]:
    text = tidy(name)
    if unit and tidy(unit) in text[-len(tidy(unit)) - 2 :] and "," not in unit:
        text = _BRACKETED.sub("", text) or text
    chunks = _CHUNK.findall(text)
    if unit and len(chunks) > 1 and units.unit_named(chunks[-1]):
        ending = _chunk_words(chunks.pop())
        tail = tuple(replace(word, is_plain=True) for word in ending)
    else:
        tail = ()
    words = [list(_chunk_words(chunk)) for chunk in chunks]
    for place, pair in enumerate(pairwise(chunks)):  # a power factor is no power
        if concept := _concept_of_phrase(*pair):
            for chunk in (place, place + 1):
                words[chunk] = [_meaning(word, concept) for word in words[chunk]]
    return (*(word for chunk in words for word in chunk), *tail)


@lru_cache(maxsize=100_000)
def _concept_of_phrase(first: str, second: str) -> str | None:
    roles = for_names().words.get(key_of(f"{first} {second}"), {})
    return roles["concept"].split(",")[0] if "quantity" in roles and "also" not in roles else None


def _meaning(word: Word, concept: str) -> Word:
    spellings = {key for key in word.keys if not key.startswith("~")}
    return replace(word, keys=frozenset({*spellings, f"~{concept}"}), is_quantity=True)


@cache
def _numbered(word: Word, following: Word) -> frozenset[str]:
    """Keys such as floor#3, so that "floor 3" is not satisfied by Floor07.Room03."""
    numbers = [key for key in following.keys if key.isdecimal() and key == str(int(key))]
    return frozenset(f"{key}#{number}" for key in word.keys for number in (*numbers, "") if numbers)


class NameIndex:
    def __init__(self, catalog: Catalog, aliases: Mapping[str, str]) -> None:
        self.catalog = catalog
        self.entities: list[Entity] = []
        self.postings: dict[str, set[int]] = defaultdict(set)
        self.whole: dict[str, set[int]] = defaultdict(set)
        self.stated_units = {
            tidy(t.unit).lower() for table in catalog.tables for t in table.tags if t.unit
        }
        self.aliases: set[str] = set()
        self._add_tags()
        self._add_labels()
        for table in catalog.tables:
            self._add(Entity("table", table.name, (table,), words_of(table.name)))
        for alias, name in aliases.items():
            if named := self.whole.get(whole_key(name)):
                self.whole[whole_key(alias)] = set(named)
                self.aliases.add(whole_key(alias))
        self.longest_name = max(map(len, self.whole), default=0)

    def matching(self, keys: tuple[str, ...]) -> set[int]:
        return set().union(*(self.postings.get(key, ()) for key in keys))

    def names_series(self, key: str) -> bool:
        return any(self.entities[place].is_series for place in self.postings.get(key, ()))

    def key_for(self, concepts: list[str]) -> list[str]:
        """The key of the first concept that a tag has, by name or else by its unit."""
        keys = (f"{sign}{concept}" for concept in concepts for sign in "~@")
        return [key for key in keys if self.names_series(key)][:1]

    def named(self, name: str) -> Entity | None:
        found = (self.entities[i] for i in sorted(self.whole.get(whole_key(name), ())))
        return next((entity for entity in found if entity.name == name), None)

    @cached_property
    def series(self) -> list[Entity]:
        return [entity for entity in self.entities if entity.is_series]

    @cached_property
    def spellings(self) -> list[str]:
        words = {word for entity in self.entities for word in (*entity.words, *entity.context)}
        spelt = {key for word in words for key in word.spellings if key.isalpha()}
        return sorted(key for key in spelt if len(key) > 2 - is_cjk(key))

    def _add_tags(self) -> None:
        homes: dict[str, list[Table]] = defaultdict(list)
        for table in self.catalog.tables:
            for tag in () if table.has_unnamed_tag else table.tags:
                homes[tag.name].append(table)
        for name, tables in homes.items():
            tag = tables[0].tags_by_name[name]
            unit = units.unit_of(tag)
            described = words_of(tag.description) if tag.description else ()
            entity = Entity("tag", name, tuple(tables), words_of(name, unit), context=described)
            place = self._add(entity)
            if bare := _BRACKETED.sub("", tidy(name)):
                self.whole[whole_key(bare)].add(place)
            if known := units.unit_named(unit):
                self.postings[f"@{known.dimension}"].add(place)
                self.postings[f"@{known.symbol}"].add(place)
            for state in tag.states:
                self.postings[f"={key_of(state)}"].add(place)

    def _add_labels(self) -> None:
        homes: dict[str, list[tuple[Table, Label]]] = defaultdict(list)
        for table in self.catalog.tables:
            for label in table.labels:
                homes[label.name].append((table, label))
        for name, owners in homes.items():
            tables, column = tuple(table for table, _ in owners), words_of(name)
            self._add(Entity("column", name, tables, column))
            is_loose = all(x.splits_series or x.distinct <= MOST_LOOSE_VALUES for _, x in owners)
            for value in dict.fromkeys(value for _, label in owners for value in label.values):
                words = words_of(value) if is_loose else ()
                self._add(Entity("value", value, tables, words, name, column if is_loose else ()))

    def _add(self, entity: Entity) -> int:
        place, words = len(self.entities), (*entity.context, *entity.words)
        self.entities.append(entity)
        if key := whole_key(entity.name):
            self.whole[key].add(place)
        for word in words:
            for key in word.keys:
                self.postings[key].add(place)
        for word, following in pairwise(words):
            for key in _numbered(word, following):
                self.postings[key].add(place)
        return place
