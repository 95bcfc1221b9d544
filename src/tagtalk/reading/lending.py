"""What a question takes from the story around it: only the kinds of thing that it lacks itself."""

import re

from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.tokens import Token, any_has, link

TIME = (
    "month", "literal", "part", "rel", "clock", "meridiem", "half", "letter", "weekday", "shift"
)  # fmt: skip
_WITH_TIME = (
    "to", "from", "between", "and", "first", "last", "ordinal", "span", "this", "until", "number"
)  # fmt: skip
_BOUNDS = ("before", "after", "since")
_TEST = ("cmp", "post", "test", "between", "outside", "limit", "and", "to", "number", "counter")
_COUNTING = ("ask=howmany", "ask=howlong", "ask=howoften", "ask=share", "ask=when", "pronoun")
_SAID_IN_PASSING = ("glue", "skip", "thing", "plain", "stat", "noun")


def resolve_that_figure(asked: list[Token], told: list[Token], tokens: list[Token]) -> None:
    """In "The limit is 80. How often was it above that?", "that" is 80."""
    figures = [t for t in told if t.has("number") and not (t.precedes(*TIME) or t.follows(*TIME))]
    for word in (token for token in asked if token.has("pronoun") and len(figures) == 1):
        if word.near(-1, "cmp") or word.near(1, "post", past=("glue", "noun", "plain", "limit")):
            noun = word.touches(1, "noun", "plain", "limit", "skip")
            word.roles, word.number, word.text = {}, figures[0].number, figures[0].text
            if noun and not noun.has("glue"):
                tokens.remove(noun)
                link(tokens)
            return


def lent_tokens(asked: list[Token], told: list[Token], index: NameIndex) -> set[Token]:
    lent = _names(asked, told, index) | _times(asked, told) | _test(asked, told, index)
    lent |= _what_is_asked(asked, told)
    units = (token for token in told if token.has("unit"))
    return lent | {unit for unit in units if unit.before in lent or unit.near(-1, "stored", "in")}


def _kinds(token: Token, index: NameIndex) -> set[str]:
    """Whether it names a tag, or an owner such as a station or a table."""
    if token.has(*_SAID_IN_PASSING) and not (token.exact or token.has("quantity")):
        return set()
    kinds = {index.entities[place].kind for place in token.exact or index.matching(token.keys)}
    return {"tag" if kind == "tag" else "owner" for kind in kinds - {"column"}}


def _names(asked: list[Token], told: list[Token], index: NameIndex) -> set[Token]:
    named = {kind for token in asked for kind in _kinds(token, index)}
    lent = {token for token in told if _kinds(token, index) - named}
    if "tag" not in named:  # a quantity that the data lacks must still be asked about
        lacking = (token for token in told if token.has("quantity") and not token.is_name)
        lent |= {token for token in lacking if not token.precedes("purpose", "skip")}
    for name in list(lent):  # a name keeps its number, and the word that may make it another
        beside = [token for token in told if token in (name.before, name.after)]
        lent |= {token for token in beside if token.has("number", "thing", "concept")}
        lent |= {t for t in beside if t is name.before and t.is_unknown and not t.comes_last}
    return lent


def _is_time(token: Token) -> bool:
    if token.has("part", "letter"):
        return token.follows("number") or (token.has("letter") and token.precedes("number"))
    is_year = token.is_whole and re.fullmatch(r"(19|20)\d\d", token.text) is not None
    is_nth = token.has("span") and token.follows("first", "last", "ordinal", "this")
    return (token.has(*TIME) and not token.has("daypart")) or is_year or is_nth


def _times(asked: list[Token], told: list[Token]) -> set[Token]:
    if any(map(_is_time, asked)) or any_has(asked, "ever"):
        return set()

    def dates_the_data(token: Token) -> bool:
        """Unlike "the board meets on Thursday" and "the weekend crew"."""
        is_adjective = token.has("weekday", "shift") and token.after and token.after.is_unknown
        return _is_time(token) and not (token.has("once") or is_adjective)

    times = set(filter(dates_the_data, told))
    roles = _WITH_TIME if any_has(asked, *_BOUNDS) else (*_WITH_TIME, *_BOUNDS)

    def is_beside_one(token: Token) -> bool:
        following = token.after and token.after.neighbour(1)
        return not times.isdisjoint((token.neighbour(1), token.neighbour(-1), following))

    joints = {token for token in told if token.has(*roles) and is_beside_one(token)}
    return {token for token in times | joints if not token.is_name}


def _test(asked: list[Token], told: list[Token], index: NameIndex) -> set[Token]:
    """ "It is congested above 6,000. For how many hours was that the case?" """
    numbers = (token for token in asked if token.has("number"))
    past = ("unit", "counter", "glue")
    has_own = any(t.follows("cmp") or t.near(1, "post", past=past) for t in numbers)
    has_own |= any_has(asked, "test", "stat", "direction", "run")
    if has_own or not (any_has(asked, *_COUNTING) and any_has(told, "cmp", "post", "limit")):
        return set()
    return {token for token in told if token.has(*_TEST) or _kinds(token, index) == {"tag"}}


def _what_is_asked(asked: list[Token], told: list[Token]) -> set[Token]:
    roles: list[str] = []
    says_what = any_has(asked, "stat", "op", "run", "cmp", "post")
    if not (says_what or any_has(asked, "ask=howmany", "ask=howlong")):
        roles += ["stat", "every", "per"]  # "I am after the totals. Which is highest?"
    if not (says_what or any_has(asked, "direction", "view")):
        roles += ["run"]  # "There is a hole in it. Where?"
    if any_has(asked, "premise"):
        roles += ["lean", "compare", "direction"]  # "It fell in May. Why?"
    return {token for token in told if token.has(*roles) and not token.has("first", "last")}
