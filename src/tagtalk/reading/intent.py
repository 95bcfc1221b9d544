"""Reads what is to be worked out, from the words that names, dates and tests have left."""

from tagtalk.reading.lengths import length_of
from tagtalk.reading.slots import Intent
from tagtalk.reading.tokens import (
    Token,
    any_has,
    any_unused,
    between,
    governor,
    silence,
    unused,
    use,
)

# Words that steer a request without being a part of it.
_CUES = (
    "compare", "trend", "pooled", "show", "rank", "follow", "pronoun", "other", "premise", "add",
    "superlative", "most", "additive", "data", "edge", "all", "continuous", "step", "which",
    "restrict", "top", "limit", "fused", "per", "with", "in_all", "never", "stays", "against",
    "reached", "in_a_row", "pace",
)  # fmt: skip
# When a question has words for several operations, the first of these is meant.
_OPERATIONS = (
    "dashboard", "report", "envelope", "spectrum", "vibration", "forecast", "anomaly", "corr",
    "quality", "describe", "help", "greeting",
)  # fmt: skip
_SEVERAL_STATISTICS = {"summary": ["mean", "min", "max", "std"], "extremes": ["max", "min"]}
_ACROSS = ("mean", "median", "std", "sum")
_EXTREMES = ("direction", "stat=min", "stat=max")
MOST_PLACES = 1000


def read_percentiles(tokens: list[Token], intent: Intent) -> None:
    """ "p95", "95th percentile", "5th and 95th percentiles"."""
    for token in unused(tokens, "stat=pct", "letter=percentile"):
        if token.has("percentiles"):
            intent.percentiles += map(float, token.roles["percentiles"].split(","))
        elif token.has("stat"):
            intent.percentiles += _listed_percents(token)
        elif (
            (number := token.touches(1, "number"))
            and number.is_attached
            and 0 < (number.number or 0) < 100
        ):
            intent.percentiles.append(number.number or 0)
            token.roles = {"stat": "pct"}
            use(number)


def _listed_percents(word: Token) -> list[float]:
    found: list[float] = []
    number = word.near(-1, "number", past=("glue", "unit")) or word.near(1, "number")
    while number and 0 <= (value := number.number or 0) <= 100:
        use(number, number.touches(1, "unit"))
        found.insert(0, value * 100 if 0 < value < 1 else value)
        is_listed = number.follows("and", "mark=,", "mark=/")
        number = number.near(-1, "number", past=("glue", "and", "mark")) if is_listed else None
    return found


def read_intent(tokens: list[Token], intent: Intent, has_tests: bool) -> None:
    for token in tokens:
        if not token.used or (token.has("premise", "additive") and not token.tags):
            intent.cues |= token.roles.keys() & _CUES
    for token in unused(tokens, "which"):
        chosen = token.neighbour(1, past=("glue", "pronoun", "number"))
        if not token.has("vague") or (chosen and chosen.has("thing", "span", "cycle", "noun")):
            intent.cues.add("choice")  # "which", and not just any "what"
        if chosen and chosen.has("thing") and not chosen.used:
            intent.nouns.add("owner")
    for token in unused(tokens, "thing"):
        if governor(token, token, "per", past=()):  # "per store", with no such label
            intent.groups.append("label")
    for token in unused(tokens, "ask=howmany"):
        if token.near(1, "unit", "degrees", past=("compare",)):
            token.roles = {"ask": "howmuch"}  # "how many kWh"
    if any((following := word.neighbour(1)) and following.tags for word in unused(tokens, "while")):
        intent.cues.add("while")
    for token in unused(tokens, "noun=time") if has_tests else ():
        state = token.before
        if state and state.used and state.is_name and not (state.tags or token.precedes("per")):
            intent.asks.add("howlong")  # "DOWN time", 정지 시간
    _read_at_an_end(tokens, intent)
    for same in unused(tokens, "same"):
        intent.cues.add("follow")
        is_of_dates = same.precedes("span=day", "span=week", "span=month", "span=year")
        if is_of_dates and any(t.has("additive") and not t.tags for t in tokens):
            intent.cues.add("points_back")  # "gas used in the same month" keeps only the month
            use(same.after)
    if any(token.has("yesno") and (not token.before or token.follows("stop")) for token in tokens):
        intent.cues.add("yesno")
    if not (has_tests or any_unused(tokens, "run")):
        _read_as_about_values(tokens)
    is_of_one = any_unused(tokens, "stat=min", "stat=max") or (
        any_unused(tokens, "most") and not has_tests
    )
    for token in (
        unused(tokens, "or_when")
        if is_of_one and not any(t.used and t.has("cmp", "post") for t in tokens)
        else ()
    ):
        token.roles = {"ask": "when"}  # 며칠 is "how many days", and also "what date"
    _read_places(tokens, intent)
    _read_time_units(tokens, intent)
    _read_statistics(tokens, intent, has_tests)
    _read_direction(tokens, intent)
    for token in unused(tokens, "op=report"):
        if token.has("inflected") or token.follows("last", "first"):  # "still reporting"
            use(token)
    intent.nouns |= {"tag"} if any(t.has("noun=tag") and len(t.tags) > 1 for t in tokens) else set()
    intent.op = next((op for op in _OPERATIONS if any_unused(tokens, f"op={op}")), None)
    for token in unused(tokens):
        _read_word(token, intent)


def _read_at_an_end(tokens: list[Token], intent: Intent) -> None:
    """ "The speed when the log ended" is the last value, and does not ask for a time."""
    for when in unused(tokens, "while"):
        edge = when.near(1, "edge=first", "edge=last", past=("glue", "data"))
        if edge and edge.follows("data") and any(token.tags for token in when.walk(-1)):
            intent.cues.add(edge.roles["edge"])
            silence(when)


def _read_as_about_values(tokens: list[Token]) -> None:
    """With no stretch to measure, "the longest wait" is the highest."""
    names_a_tag = any(token.tags for token in tokens)
    for token in unused(tokens, "measure") if names_a_tag else ():
        token.roles = {
            "direction": "max" if token.has("measure=longest") else "min",
            "superlative": "",
        }
    if any_unused(tokens, *_EXTREMES):
        silence(*unused(tokens, "ask=howlong"))


def _read_word(token: Token, intent: Intent) -> None:
    if token.has("run"):  # "no change" and "missing" together are about a frozen value
        intent.run = token.roles["run"] if intent.run in (None, "gap") else intent.run
        if token.has("plural") and not token.has("noun"):
            intent.nouns.add("event")  # "how many gaps"
    intent.measures += filter(None, [token.get("measure")])
    intent.asks.update(filter(None, [token.get("ask")]))
    if not (token.has("noun=table") and token.follows("ever")):  # "the whole file" is a period
        intent.nouns.update(filter(None, [token.get("noun")]))
    intent.lean = intent.lean or token.get("lean")
    if token.has("first", "last"):
        intent.cues.add("first" if token.has("first") else "last")
    if (end := token.get("edge")) and token.follows("the", "glue") and not token.has("state"):
        intent.cues.add(end)  # "at the end"
    if "limit" in intent.cues and (side := _side(token)):
        intent.cues.add(side)


def _side(token: Token) -> str | None:
    """Which side of a limit is meant: "over the limit", "in spec"."""
    sign = (token.get("cmp") or token.get("post") or " ")[0]
    if sign == ">" or token.has("bound=upper"):
        return "above"
    if sign == "<" or token.has("bound=lower"):
        return "below"
    return "inside" if token.has("between", "in") and token.near(1, "limit") else None


def _read_time_units(tokens: list[Token], intent: Intent) -> None:
    """A unit of time is counted ("how many days"), ranked ("which day") or grouped by."""
    is_ranking = any_unused(tokens, *_EXTREMES)
    for token in unused(tokens, "span", "every", "cycle", "length", "clock_asked"):
        per = governor(token, token, "per", past=("article",))
        if token.has("clock_asked"):  # 몇 시: the hour of the day if it is of an average
            if is_ranking and any_has(tokens, "stat=mean", "stat=sum"):
                intent.ranked = intent.ranked or "clockhour"
        elif token.has("length"):
            _read_length(token, per, intent, is_ranking)
        elif token.has("every"):
            intent.groups.append(token.roles["every"])
        elif token.has("cycle"):
            is_crossed = token.near(1, "cycle", past=("glue", "skip", "and"))
            if per or is_crossed or not is_ranking:
                intent.groups.append(token.roles["cycle"])
            else:
                intent.ranked = token.roles["cycle"]
        elif token.has("stat=min") and not (per or token.follows("in", "ask")):
            continue  # the minimum, not minutes
        else:
            _read_unit(token, per, intent)
            token.roles.pop("stat", None)
        use(per, None if token.has("stat", "ask", "view", "unread") else token)
    intent.groups = list(dict.fromkeys(intent.groups))


def _read_unit(token: Token, per: Token | None, intent: Intent) -> None:
    unit = token.roles["span"]
    asking = token.neighbour(-1, past=("glue", "continuous", "skip", "compare", "stat"))
    is_counted = token.has("ask") or (asking is not None and asking.has("ask=howmany", "ask=share"))
    is_target = governor(token, token, "target", past=()) and (
        token.has("plural") or token.comes_last
    )
    if per:
        intent.groups.append(unit)
    elif is_counted or is_target:
        intent.counted = unit if is_target or token.has("ask") else intent.counted or unit
        intent.cues |= {"stated_in"} if is_target and not is_counted else set()
    elif token.has("noun"):  # 시간 is "time" as often as "hour"
        intent.nouns.add("time")
    elif intent.ranked is None or (intent.ranked == "hour" and not token.follows("of")):
        intent.ranked = unit
        intent.cues |= {"adjective"} if token.near(-1, "superlative", past=("skip",)) else set()
        intent.cues |= {"several"} if token.has("plural") else set()


def _read_length(token: Token, per: Token | None, intent: Intent, is_ranking: bool) -> None:
    """ "The 3 worst days" is a number of places; "a 15 minute average" is a bucket."""
    length, bucket = length_of(token), token.touches(1, "bucket")
    is_bucket = per or bucket or token.precedes("step", "stat", "view")
    if token.precedes("among"):  # "of the five years, which..."
        return
    is_few = (
        length.count.is_integer()
        and length.count <= 100
        and (token.has("plural") or token.follows("top"))
    )
    if is_ranking and is_few and not (per or bucket):
        intent.places, intent.ranked = int(length.count), length.unit
        intent.cues |= {"adjective"} if token.near(-1, "superlative") else set()
    elif length.count == 1 and length.unit not in ("second", "minute"):
        if is_ranking and not is_bucket:
            intent.ranked = length.unit
        else:
            intent.groups.append(length.unit)
    elif is_bucket or is_ranking:
        intent.every = length
    else:
        token.roles["unread"] = ""
    use(bucket)


def _read_statistics(tokens: list[Token], intent: Intent, has_tests: bool) -> None:
    words = list(unused(tokens, "stat"))
    for token in words:
        stat = token.roles["stat"]
        is_adjective = token.near(1, "stat", "ask", past=("every",)) is not None
        if stat == "sum" and (token.has("soft") or is_adjective):
            intent.cues.add("total")  # "total number of", "총 몇 건"
        elif stat == "count" and words[1:] and token.before and token.before.tags:
            token.roles.pop("ask", None)  # "average visitor count"
        elif stat in ("first", "last") and has_tests and any_unused(tokens, "ask=when"):
            intent.cues.add(stat)
        else:
            intent.stats += _SEVERAL_STATISTICS.get(stat, [stat])
    intent.stats = list(dict.fromkeys(intent.stats))
    if intent.groups or intent.every or intent.ranked:
        _read_nesting(words, intent)


def _read_nesting(words: list[Token], intent: Intent) -> None:
    """Two statistics with no "and" between them are one of the other: "the highest daily mean"."""
    for word in (word for word in words if word.has("stat=mean", "stat=median")):
        unit = word.neighbour(1)
        is_before_unit = unit is not None and unit.has("every", "length") and not word.comes_last
        if is_before_unit or word.has("fused") or (word.follows("length") and word.comes_last):
            intent.cues.add("mean_first")  # "average daily use"
    if len(intent.stats) != 2 or len(words) < 2:
        return
    first, second = words[0], words[-1]
    if any_has(between(first, second), "and", "mark=,", "mark=/"):
        return
    is_outer_first = not first.comes_last or (first.has("fused") and second.has("stat=sum"))
    outer, inner = (
        word.roles["stat"] for word in ((first, second) if is_outer_first else (second, first))
    )
    if intent.ranked and inner in ("min", "max") and outer not in ("min", "max"):
        outer, inner = inner, outer  # "the day whose average was at its maximum"
    if outer in ("min", "max"):
        intent.direction, intent.stats = outer, [inner]
    elif outer in _ACROSS:
        intent.across, intent.stats = outer, [inner]


def _read_direction(tokens: list[Token], intent: Intent) -> None:
    words = list(unused(tokens, "direction"))
    if "p2p" in intent.stats and len({word.get("direction") for word in words}) == 2:
        return  # "the spread between the highest and the lowest"
    is_top_of = any_has(words, "top")  # "the top 3 coldest" is not both ends
    for token in words:
        direction = token.roles["direction"]
        is_extreme = token.has("top", "superlative") or "most" in intent.cues
        if token.has("compare") or ("compare" in intent.cues and not is_extreme):
            intent.lean = direction
            continue
        intent.cues.update(filter(None, [token.get("judgement")]))
        if intent.direction in (None, direction) or (is_top_of and not token.has("top")):
            intent.direction = direction
        elif not is_top_of or all(word.has("top") for word in words):
            intent.cues.add("both_ends")


def _read_places(tokens: list[Token], intent: Intent) -> None:
    """How many are wanted: "top 5", "three longest", "1등"."""
    listing = ("measure", "rank", "op=anomaly", "op=spectrum", "op=envelope", *_EXTREMES)
    for token in unused(tokens, "ordinal"):  # the second highest is in the top two
        if token.near(1, "direction", "measure", "most", past=("glue", "hyphen")) and not token.has(
            "first"
        ):
            intent.places = int(token.roles["ordinal"])
            use(token)
    for token in unused(tokens, "number"):
        if not (token.is_whole and 0 < (token.number or 0) <= MOST_PLACES) or token.has(
            "ordinal", "pronoun"
        ):
            continue
        if place := token.touches(1, "place"):  # 1등, 1~3위
            joint = token.touches(-1, "to")
            intent.places = int(token.number or 0)
            intent.direction = None if any_has(tokens, "direction") else "max"
            use(token, place, joint, joint and joint.touches(-1, "number"))
            continue
        beside = (token.neighbour(-1), token.after)
        is_beside = any_has(filter(None, beside), "direction", "measure", "which", "most")
        is_counted = token.precedes("counter", "noun", "plural") and not token.precedes("unit")
        if (
            any_has(tokens, *listing)
            and (is_beside or is_counted)
            and not token.follows("all", "pronoun")
        ):
            intent.places = int(token.number or 0)
            use(token, token.touches(1, "counter"))
