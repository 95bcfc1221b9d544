"""Finds the stretches of a question that name something in the catalog."""

from dataclasses import dataclass, field

from tagtalk.reading.name_index import Entity, NameIndex, Word
from tagtalk.reading.tokens import Token

# A word with only these roles does nothing in a question but name things.
NAMING_ROLES = frozenset(
    {"concept", "quantity", "thing", "plain", "additive", "also", "skip", "hint", "plural",
     "inflected", "mended", "state", "quiet", "unsupported"}
)  # fmt: skip
_AFTER_A_FIGURE = ("part", "span", "post", "meridiem", "unit", "counter")


@dataclass(eq=False)
class Mention:
    tokens: list[Token]
    terms: list[set[int]]  # for each token, the entities that it matches
    keys: set[str] = field(default_factory=set)
    found: list[Entity] = field(default_factory=list)

    @property
    def places(self) -> set[int]:
        return set.intersection(*self.terms)

    @property
    def is_exact(self) -> bool:
        return any(token.exact & self.places for token in self.tokens)

    @property
    def is_weak(self) -> bool:
        """Made of words such as "pump", "used" or "value", which are often said in passing."""
        return not self.is_exact and all(
            token.has("thing", "skip", "plain", "additive", "quiet") and not token.has("quantity")
            for token in self.tokens
        )

    def unsaid(self, entity: Entity, keys: set[str] | None = None) -> list[Word]:
        """The words of the entity's name that tell it from others and were not said."""
        said = self.keys if keys is None else keys
        return [word for word in entity.words if not word.is_plain and not word.keys & said]


def find_mentions(tokens: list[Token], index: NameIndex) -> list[Mention]:
    mentions: list[Mention] = []
    taken: set[Token] = set()
    for token in tokens:
        if token in taken or token.used or not _can_start(token, tokens, index):
            continue
        mention = Mention([token], [_term(token, index)], set(token.keys))
        _grow(mention, 1, index, taken, tokens)
        _grow(mention, -1, index, taken, tokens)
        for found in (mention, *_listed_siblings(mention, index)):
            mentions.append(found)
            taken.update(found.tokens)
    return mentions


def _term(token: Token, index: NameIndex) -> set[int]:
    places = index.matching(token.keys) | token.exact
    return places & index.matching((f"~{token.get('also')}",)) or places


def _is_naming(token: Token) -> bool:
    return token.roles.keys() <= NAMING_ROLES or token.has("quantity", "thing")


def _can_start(token: Token, tokens: list[Token], index: NameIndex) -> bool:
    if not (token.keys or token.exact) or token.has("literal") or token.number is not None:
        return False
    is_unit_of_a_figure = token.has("unit") and token.before and token.before.number is not None
    if is_unit_of_a_figure or (token.has("quiet") and not token.exact):
        return False
    if token.has("line") and not _number_after(token, index):  # a line on a chart
        return not any(other.has("view", "show") for other in tokens)
    if token.roles.keys() <= NAMING_ROLES or (_number_after(token, index) and not token.has("glue")):
        return True
    following = token.after
    is_adjective = (
        following is not None
        and bool(following.keys or following.exact)
        and _is_naming(following)
        and not _term(token, index) & _term(following, index)
    )
    if _is_naming(token):  # "current pressure" is the latest pressure, even beside a Current
        return not (is_adjective and token.has("stat"))
    kinds = {index.entities[place].kind for place in token.exact}
    if token.has("glue", "mark", "not", "yesno", "month", "weekday", "span", "all", "and"):
        # Such a word is a name only if it is spelt exactly as a tag is: IN, A, Min.
        names = {index.entities[i].name for i in token.exact if index.entities[i].kind != "column"}
        is_capitalised_start = token.before is None and token.text.istitle()
        return (
            token.text in names
            and not token.text.islower()
            and not is_capitalised_start
            and not token.has("month", "weekday")
        )
    if token.has("data", "noun") and "tag" not in kinds:
        return bool(kinds & {"column", "value"})
    if "tag" in kinds and token.has("stat", "ask", "direction", "lean"):
        others = (
            t for t in tokens if t is not token and t.has("stat", "direction", "view", "op", "cmp")
        )
        return not is_adjective and any(others)
    return bool(kinds) and not (token.has("stat", "op", "view") and "tag" not in kinds)


def _number_after(token: Token, index: NameIndex) -> bool:
    following = token.near(1, "number", past=("mark",))
    return following is not None and any(
        f"{key}#{following.text.lstrip('0')}" in index.postings for key in token.keys
    )


def _grow(
    mention: Mention, step: int, index: NameIndex, taken: set[Token], tokens: list[Token]
) -> None:
    edge = mention.tokens[-1] if step > 0 else mention.tokens[0]
    passed: list[Token] = []
    for token in edge.walk(step):
        if token in taken or token.used:
            return
        is_adjacent = all(t.has("mark", "numbered") for t in passed)
        term, keys = _extension(mention, edge, token, is_adjacent, index, tokens, step)
        if term:
            mention.tokens.insert(len(mention.tokens) if step > 0 else 0, token)
            mention.terms.insert(len(mention.terms) if step > 0 else 0, term)
            mention.keys |= keys
            edge, passed = token, []
        elif token.has("glue", "numbered") or (
            token.get("mark") in ("-", "/") and token.is_attached
        ):
            passed.append(token)
        else:
            return


def _extension(
    mention: Mention,
    edge: Token,
    token: Token,
    is_adjacent: bool,
    index: NameIndex,
    tokens: list[Token],
    step: int,
) -> tuple[set[int], set[str]]:
    """What the token matches as one more word of the mention; nothing if it cannot be one."""
    places = mention.places
    nothing: tuple[set[int], set[str]] = (set(), set())
    if token.number is not None:
        return _number_term(edge, token, places, index, step) if is_adjacent else nothing
    term = _term(token, index)
    shared = places & term
    if (
        not shared
        or token.has("literal", "mark")
        or (set(token.keys) <= mention.keys and not token.exact)
    ):
        return nothing
    whole = [t.exact for t in mention.tokens if t.exact]
    if token.exact and whole and not token.exact & whole[0] and not is_adjacent:
        return nothing  # two whole names, although one is part of the other
    if not _is_naming(token) and not (is_adjacent and token.keys):
        return nothing
    if token.has("stat", "direction") and not token.has("quantity"):
        # In "max temp" the word picks temp_max and is the statistic too, so it stays outside.
        others = (
            t
            for t in tokens
            if t is not token and t.has("stat", "direction") and not t.has("quantity")
        )
        if (
            token.has("direction")
            or not any(others)
            or (step < 0 and not _follows_a_statistic(token))
        ):
            return nothing
    if token.has("glue", "yesno", "to", "and") and not (step > 0 and len(token.text) == 1):
        return nothing

    def has_series(found: set[int]) -> bool:
        return any(index.entities[place].is_series for place in found)

    names_a_quantity = any(t.has("quantity") for t in (token, *mention.tokens))
    loses_the_tag = (has_series(term) or has_series(places)) and not has_series(shared)
    if (
        names_a_quantity
        and loses_the_tag
        and all(index.entities[i].kind == "table" for i in shared)
    ):
        return nothing
    return term, set(token.keys)


def _follows_a_statistic(token: Token) -> bool:
    before = token.near(-1, past=("glue", "every"))
    return before is not None and before.has("stat", "direction")


def _number_term(
    edge: Token, token: Token, places: set[int], index: NameIndex, step: int
) -> tuple[set[int], set[str]]:
    following = token.after
    is_figure = following is not None and following is not edge and following.has(*_AFTER_A_FIGURE)
    is_numbered = following is not None and (
        following.has("numbered") or (following is edge and token.end == edge.start)
    )
    if (
        not token.is_whole
        or token.has("ordinal")
        or (is_figure and not is_numbered and not (following and following.keys))
    ):
        return set(), set()
    number = f"{token.number:.0f}"
    paired = index.matching(tuple(f"{key}#{number}" for key in edge.keys))
    if step < 0 and not is_numbered:
        return set(), set()
    if places & paired:
        return paired, {number}
    # "pump 101" may be P-101, but "floor 12" is not Floor03.Room12.
    has_own_number = index.matching(tuple(f"{key}#" for key in edge.keys))
    anywhere = index.matching((number,)) - has_own_number
    is_day = following is not None and following.has("month")
    return (anywhere, {number}) if places & anywhere and not is_day else (set(), set())


def _listed_siblings(mention: Mention, index: NameIndex) -> list[Mention]:
    """ "Line 1, 2 and 3" names three lines."""
    last = mention.tokens[-1]
    number_inside = (
        [key for key in mention.keys if key[-1:].isdecimal()] if last.number is None else []
    )
    stem_terms, stem = mention.terms[:-1], mention.tokens[:-1]
    if last.number is None and not (stem and len(last.text) == 1):
        if not (last.exact or number_inside) or not last.text[-1:].isdecimal():
            return []
        # The whole name was one token: its siblings have the same words but for the number.
        entity = index.entities[min(mention.places)]
        stem_terms = [
            index.matching(tuple(k for k in word.keys if not any(map(str.isdecimal, k))))
            for word in entity.words[:-1]
        ]
        stem_terms = [term for term in stem_terms if term]
    found: list[Mention] = []
    while (
        stem_terms
        and (link := last.after)
        and (link.has("and", "compare") or link.get("mark") == ",")
    ):
        item = link.near(1, past=("and",))
        if item is None or item.used or (item.after and item.after.has(*_AFTER_A_FIGURE, "month")):
            break
        key = (
            f"{item.number:.0f}"
            if item.is_whole
            else item.text.lower()
            if len(item.text) == 1
            else ""
        )
        terms = [*stem_terms, index.matching((key,))]
        if not set.intersection(*terms):
            break
        found.append(Mention([item], terms, {key} | {k for t in stem for k in t.keys}))
        last = item
    return found
