"""Reads what goes into a request as it is: chart, limit lines, units, zone, horizon, bearing."""

from tagtalk.domain import units
from tagtalk.domain.catalog import Tag
from tagtalk.domain.request import Length
from tagtalk.reading.lengths import length_of
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has, any_unused, governor, silence, unused, use

Options = dict[str, object]


def read_early(tokens: list[Token], options: Options, is_live: bool) -> None:
    """These claim their numbers before dates and tests can."""
    for token in unused(tokens, "view"):
        token.roles.pop("view" if _is_pressure(token, tokens) else "unit", None)
    if views := [token.roles["view"] for token in unused(tokens, "view")]:
        options["view"] = next((view for view in views if view != "line"), "line")
    for token in unused(tokens, "zone"):
        options["zone"] = token.roles["zone"]
        use(token)
    if (
        views
        or any_has(tokens, "show", "add")
        or any(t.near(1, "number") for t in unused(tokens, "line"))
    ):
        _read_limit_lines(tokens, options)
    looks_ahead = any(token.touches(1, "length") for token in unused(tokens, "next"))
    if looks_ahead or any_unused(tokens, "op=forecast"):
        _read_forecast(tokens, options, is_live)
    if any_unused(tokens, "op=spectrum", "op=envelope", "op=vibration", "bearing"):
        _read_bearing(tokens, options)


def read_wishes(slots: Slots) -> None:
    """The plain sum, and a verdict on the trend. A False ends an earlier question's wish."""
    tokens, intent, options = slots.tokens, slots.intent, slots.options
    if "sum" in intent.stats:
        options["plain_sum"] = any_has(tokens, "plain_sum")
    has_a_way = intent.lean or intent.cues & {"trend", "yesno"}
    is_asked = any_has(tokens, "ongoing") or (has_a_way and any_has(tokens, "tendency"))
    is_another = intent.op or intent.run or intent.direction or intent.asks or intent.ranked
    if is_asked and not (is_another or slots.conditions or len(slots.periods) > 1):
        options["trend"] = True
        options.setdefault("view", "line")
    elif intent.says_what and not intent.op:
        options["trend"] = False


def _is_pressure(token: Token, tokens: list[Token]) -> bool:
    """ "In bar" and "7 bar" are units; "as bars" and "bar chart" are not."""
    is_only_view = not any_has((other for other in tokens if other is not token), "view")
    is_target = governor(token, token, "target", past=()) is not None and is_only_view
    return token.has("unit") and (token.follows("number") or is_target)


def _read_limit_lines(tokens: list[Token], options: Options) -> None:
    lines = []
    past = ("glue", "is", "skip", "line", "limit", "unit", "counter", "to")
    for word in unused(tokens, "line", "limit"):
        number = word.near(1, "number", past=past) or word.near(-1, "number", past=past)
        while number and not number.precedes("part", "month"):
            lines.append(number.number)
            unit = number.touches(1, "unit", "counter", "degrees")
            use(number, unit)
            joint = (unit or number).touches(1, "and")
            number = joint.near(1, "number") if joint else None
    if lines:
        options["limit_lines"] = tuple(lines)
        options.setdefault("view", "line")
        use(*unused(tokens, "line", "limit"))


def _read_forecast(tokens: list[Token], options: Options, is_live: bool) -> None:
    """Where the data stopped before today, "tomorrow" is the day after it."""
    options["op"] = "forecast"
    is_live &= not any_has(tokens, "op=report", "op=dashboard")  # whose dates are their history's
    for token in unused(tokens, "method"):
        options["method"] = token.text if token.has("method=other") else token.roles["method"]
        use(token)
    for token in unused(tokens, "length", "span", *["rel=day:1"] * (not is_live)):
        is_step = token.follows("per", "last") or token.precedes("per")
        if not is_step and (not token.has("span") or token.follows("next", "article")):
            options["horizon"] = (
                Length(count=1, unit="day") if token.has("rel") else length_of(token)
            )
            use(token)
            break
    # "After the data ends" and "past the last record" are where every forecast starts.
    for token in unused(tokens, "next", "after", "forward", "edge", "since", "last"):
        use(None if token.has("last") and token.touches(1, "length") else token)


def _read_bearing(tokens: list[Token], options: Options) -> None:
    bearing: dict[str, float] = {}
    for token in unused(tokens, "bearing"):
        counted = token.touches(-1, "number") if token.has("bearing=balls") else None
        number = counted or token.near(1, "number", past=("glue", "is", "cmp", "stop", "skip"))
        if number and number.number is not None:
            unit = number.touches(1, "unit")
            bearing[token.roles["bearing"]] = number.number
            bearing |= {"in_hertz": True} if unit and unit.has("unit=Hz") else {}
            use(token, number, unit, token.near(1, "cmp"))
    for token in unused(tokens, "number"):
        if token.number and token.precedes("unit=rpm"):
            bearing["rpm"] = token.number
            use(token, token.after)
    for token in unused(tokens, "unit=Hz", "concept=frequency"):
        if not token.follows("number"):  # what a spectrum is in: no tag, and nothing to convert to
            silence(token)
    for token in unused(tokens, "machine"):
        bearing[token.roles["machine"]] = True
        use(token)
    if bearing:
        options["bearing"] = bearing


def read_units(tokens: list[Token], tags: list[Tag], options: Options) -> None:
    """A unit that follows no number is what the figures are wanted in, or are stored in."""
    stored: list[str] = []
    wanted: list[str] = []
    for token in unused(tokens, "unit"):
        if not (token.has("ask", "span", "stat") or token.follows("number")):
            use(token)
            is_stored = token.near(-1, "stored", past=("degrees",))
            (stored if is_stored else wanted).append(token.roles["unit"])
    said = list(dict.fromkeys(stored + wanted))
    if stored or len(said) > 1:
        options["stored_unit"] = said[0]
    if len(said) > 1 or (wanted and {units.unit_of(tag) for tag in tags} != {said[0]}):
        options["unit"] = said[-1]
