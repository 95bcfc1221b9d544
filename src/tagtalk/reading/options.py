"""Reads what goes into a request as it is: chart, limit lines, units, zone, horizon, bearing."""

from tagtalk.domain import units
from tagtalk.domain.catalog import Tag
from tagtalk.reading.dates import length_of
from tagtalk.reading.tokens import Token, unused, use

Options = dict[str, object]


def read_early(tokens: list[Token], options: Options) -> None:
    """These claim their numbers before dates and tests can."""
    views = [token.roles["view"] for token in unused(tokens, "view") if not _is_unit(token, tokens)]
    if views:
        options["view"] = next((view for view in views if view != "line"), "line")
    for token in unused(tokens, "zone"):
        options["zone"] = token.roles["zone"]
        use(token)
    if views or any(token.has("show", "add") for token in tokens):
        _read_limit_lines(tokens, options)
    operations = {token.get("op") for token in unused(tokens, "op")}
    if "forecast" in operations or _looks_ahead(tokens):
        _read_forecast(tokens, options)
    if operations & {"spectrum", "envelope", "vibration"} or any(t.has("bearing") for t in tokens):
        _read_bearing(tokens, options)


def _is_unit(token: Token, tokens: list[Token]) -> bool:
    """ "In bar" and "7 bar" are pressures; "as bars" and "bar chart" are not."""
    is_unit = token.has("unit") and token.before is not None
    is_unit = (
        is_unit
        and token.before is not None
        and (
            token.before.number is not None
            or token.before.text.lower() in ("in", "to", "into")
            or (
                bool(token.after and token.after.text in ("로", "으로"))
                and not any(t.has("view") for t in tokens if t is not token)
            )
        )
    )
    token.roles.pop("view" if is_unit else "unit", None)
    return is_unit


def _read_limit_lines(tokens: list[Token], options: Options) -> None:
    lines = []
    for word in unused(tokens, "line", "limit"):
        past = ("glue", "is", "skip", "line", "limit", "unit", "counter", "to")
        number = word.near(1, "number", past=past) or word.near(-1, "number", past=past)
        while number and not (number.after and number.after.has("part", "month")):
            lines.append(number.number)
            unit = number.near(1, "unit", "counter", past=())
            use(word, number, unit)
            link = (unit or number).near(1, "and", past=())
            number = link.near(1, "number") if link else None
    if lines:
        options["limit_lines"] = tuple(lines)
        options.setdefault("view", "line")
        use(*unused(tokens, "line", "limit"))


def _looks_ahead(tokens: list[Token]) -> bool:
    return any(token.has("next") and token.near(1, "length", past=()) for token in tokens)


def _read_forecast(tokens: list[Token], options: Options) -> None:
    options["op"] = "forecast"
    for token in unused(tokens, "method"):
        options["method"] = (
            token.text if token.roles["method"] == "other" else token.roles["method"]
        )
        use(token)
    for token in unused(tokens, "length", "span", "rel"):
        if token.near(-1, "per", "last", past=()) or token.near(1, "per", past=()):
            continue
        if token.has("length"):
            options["horizon"] = length_of(token)
        elif token.get("rel") == "day:1":
            options["horizon"] = {"count": 1, "unit": "day"}
        elif token.has("span") and token.near(-1, "next", "article", past=()):
            options["horizon"] = {"count": 1, "unit": token.roles["span"]}
        else:
            continue
        use(token)
        break
    # "After the data ends" and "past the last record" are where every forecast starts.
    for token in unused(tokens, "next", "after", "forward", "edge", "since", "last"):
        use(token if not token.near(1, "length", past=()) or not token.has("last") else None)


def _read_bearing(tokens: list[Token], options: Options) -> None:
    bearing: dict[str, float] = {}
    for token in unused(tokens, "bearing"):
        number = token.near(1, "number", past=("glue", "is", "cmp", "stop", "skip"))
        number = (
            token.near(-1, "number", past=()) or number
            if token.roles["bearing"] == "balls"
            else number
        )
        if number and number.number is not None:
            unit = number.near(1, "unit", past=())
            bearing[token.roles["bearing"]] = number.number
            bearing |= {"in_hertz": True} if unit and unit.get("unit") == "Hz" else {}
            use(token, number, unit, token.near(1, "cmp"))
    for token in unused(tokens):
        if token.number and token.after and token.after.get("unit") == "rpm":
            bearing["rpm"] = token.number
            use(token, token.after)
    for token in unused(tokens, "machine"):
        bearing[token.roles["machine"]] = True
        use(token)
    if bearing:
        options["bearing"] = bearing


def read_units(tokens: list[Token], tags: list[Tag], options: Options) -> None:
    """A unit that follows no number is what the figures are wanted in, or are stored in."""
    said = []
    for token in unused(tokens, "unit"):
        if token.has("ask", "span", "stat") or (token.before and token.before.number is not None):
            continue
        use(token)
        is_stored = token.near(-1, "stored", past=("hint",)) is not None
        said.append((is_stored, token.roles["unit"]))
    if len({unit for _, unit in said}) > 1:
        said.sort(key=lambda entry: not entry[0])
        options["stored_unit"], options["unit"] = said[0][1], said[-1][1]
    elif said and said[0][0]:
        options["stored_unit"] = said[0][1]
    elif (said and any(units.unit_of(tag) != said[0][1] for tag in tags or [None] if tag)) or (
        said and not tags
    ):
        options["unit"] = said[0][1]
