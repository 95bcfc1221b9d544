"""Cuts a list of wishes into parts, each of which can be read as one question."""

from itertools import dropwhile

from tagtalk.analyst.errands.dashboards.said import blanked
from tagtalk.reading.tokens import Token, any_has

_SAYING = ("stat", "view", "op", "run", "direction", "measure", "ask", "every", "group")
_SAYING_NOTHING = (
    "view=line", "stat=summary", "skip", "while",
    "op=dashboard", "op=describe", "op=greeting", "op=report", "op=help",
)  # fmt: skip


def says(tokens: list[Token]) -> bool:
    """Whether it asks for more than a trend, which every tag gets anyway."""
    is_a_filter = any_has(tokens, "while", "restrict", "limit")
    return any(
        (token.has(*_SAYING) and not token.has(*_SAYING_NOTHING))
        or (token.has("per") and (token.precedes("span", "length") or token.follows("span")))
        or (token.has("against") and len({other.tags for other in tokens if other.tags}) == 2)
        or (token.has("cmp", "post") and token.used and not is_a_filter)
        for token in tokens
        if not (token.tags or (token.has("last") and token.precedes("length", "span")))
    )


def parts_of(tokens: list[Token]) -> list[list[Token]]:
    """Cut at commas and "and". A bare name stays with the words that govern it."""
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        is_joint = token.has("and", "stop", "with") and not (token.tags or _is_inside(token))
        is_own_with = token.has("with") and says(pieces[-1])  # "correlation with the flow"
        has_words = not all(word.has("and", "stop") for word in pieces[-1])
        if is_joint and not is_own_with and has_words:
            pieces.append([])
        pieces[-1].append(token)
    parts: list[list[Token]] = []
    waiting: list[Token] = []
    for piece, following in zip(pieces, [*pieces[1:], []], strict=True):
        is_bare = not says(piece) and any(token.tags for token in piece)
        if is_bare and parts and not waiting and _governs_from(parts[-1], start=True):
            parts[-1] += piece  # "histograms of the pressure and the flow"
        elif following[:1] and following[0].has("and") and _completes(piece, following):
            waiting += piece  # "pressure and flow histograms", "min and max of the flow"
        else:
            parts.append([*waiting, *piece])
            waiting = []
    return parts


def _governs_from(part: list[Token], start: bool) -> bool:
    """Whether what is asked stands before the names, or else after them."""
    names = [token for token in part if token.tags]
    asking = [token for token in part if says([token])]
    return bool(names and asking) and (asking[0].start < names[0].start) == start


def _completes(piece: list[Token], following: list[Token]) -> bool:
    has_name = any(token.tags for token in piece)
    if not says(piece):
        return has_name and _governs_from(following, start=False)
    return not has_name and any_has(piece, "stat") and _governs_from(following, start=True)


def only(text: str, tokens: list[Token]) -> str:
    """The text with all else blanked, and without a joint at its start."""
    kept = [" "] * len(text)
    for token in dropwhile(lambda token: token.has("and", "stop", "with"), tokens):
        if not token.has("op=dashboard"):
            kept[token.start : token.end] = text[token.start : token.end]
    return "".join(kept)


def _is_inside(joint: Token) -> bool:
    """Of "between 2 and 5", "above 2 and below 5" or "March 3, 2020"."""
    following = joint.neighbour(1)
    goes_on = following is not None and following.has(
        "number", "literal", "month", "weekday", "cmp"
    )
    return joint.used and goes_on


def without_kinds_of_machine(text: str, tokens: list[Token]) -> str:
    """ "The solar farm" and "this heat pump" are the whole plant, whatever tags it has."""
    for token in tokens:
        thing = token.touches(1, "thing")
        is_spelt_so = any(token.text.lower() in name.lower() for name in token.tags)
        is_a_kind = thing and (thing.has("concept=site") or not (is_spelt_so or token.comes_last))
        if token.tags and thing and is_a_kind and not (thing.tags or thing.has("noun=tag")):
            text = blanked(text, token.start, token.end)
    return text


def take_excluded(text: str, tokens: list[Token]) -> tuple[str, set[str]]:
    """The tags of "except the energy and the flow", and the text without them."""
    excluded: set[str] = set()
    for word in (token for token in tokens if token.has("exclude") and not token.tags):
        listed: list[Token] = []
        for token in word.walk(-1 if word.comes_last else 1):
            if not (token.tags or token.has("and", "glue", "stop=comma")):
                if token.has("cmp", "post", "state", "number"):
                    listed = []  # "except the flow above 5" is a test
                break
            listed.append(token)
        if names := {name for token in listed for name in token.tags}:
            excluded |= names
            for token in (word, *listed):
                text = blanked(text, token.start, token.end)
    return text, excluded
