"""Reads what is to be worked out, from the words that names, dates and tests have left."""

from tagtalk.reading.dates import length_of
from tagtalk.reading.slots import Intent
from tagtalk.reading.tokens import Token, unused, use

# Words that steer a request without being a part of it.
_CUES = (
    "compare", "trend", "pooled", "show", "rank", "follow", "pronoun", "other", "premise", "add",
    "superlative", "most", "additive", "data", "edge", "all", "continuous", "step", "which",
    "restrict", "top", "limit", "fused", "per", "with", "in_all",
)  # fmt: skip
# When a question has words for several operations, the first of these is meant.
_OPERATIONS = (
    "dashboard", "report", "envelope", "spectrum", "vibration", "forecast", "anomaly", "corr",
    "quality", "describe", "help", "greeting",
)  # fmt: skip
_ACROSS = ("mean", "median", "std")


def read_percentiles(tokens: list[Token], intent: Intent) -> None:
    """ "p95", "95th percentile", "5th and 95th percentiles", "상위 5% 분위수"."""
    for token in unused(tokens, "stat", "letter"):
        if token.get("letter") == "percentile" and (number := token.after) and number.is_attached:
            if number.number is not None and 0 < number.number < 100 and not number.used:
                intent.percentiles.append(number.number)
                token.roles = {"stat": "pct"}
                use(number)
        elif token.has("percentiles"):
            intent.percentiles += map(float, token.roles["percentiles"].split(","))
        elif token.get("stat") == "pct":
            found: list[float] = []
            number = token.near(-1, "number", past=("glue", "unit")) or token.near(1, "number")
            while number and 0 <= (value := number.number or 0) <= 100:
                use(number, number.near(1, "unit", past=()))
                found.insert(0, value * 100 if 0 < value < 1 else value)
                link = number.before
                number = (
                    link.near(-1, "number", past=("glue", "and", "stop"))
                    if link and (link.has("and") or link.get("mark") in (",", "/"))
                    else None
                )
            intent.percentiles += found


def read_intent(tokens: list[Token], intent: Intent) -> None:
    for token in tokens:
        if not token.used or (token.has("premise", "additive") and not token.tags):
            intent.cues |= token.roles.keys() & _CUES
    if tokens and tokens[0].has("yesno"):
        intent.cues.add("yesno")
    _read_time_units(tokens, intent)
    _read_statistics(tokens, intent)
    _read_ranking(tokens, intent)
    operations = {token.roles["op"] for token in unused(tokens, "op")}
    intent.op = next((op for op in _OPERATIONS if op in operations), None)
    for token in unused(tokens):
        if token.has("run"):
            intent.run = token.roles["run"] if intent.run in (None, "gap") else intent.run
        if token.has("measure"):
            intent.measures.append(token.roles["measure"])
        if token.has("ask"):
            intent.asks.add(token.roles["ask"])
        if token.has("noun"):
            intent.nouns.add(token.roles["noun"])
        if token.has("lean"):
            intent.lean = intent.lean or token.roles["lean"]
        if token.has("run") and token.has("plural") and not token.has("noun"):
            intent.nouns.add("event")  # "how many gaps"
        if "limit" in intent.cues and (side := _side(token)):
            intent.cues.add(side)
        if token.has("first", "last"):
            intent.cues.add("first" if token.has("first") else "last")


def _side(token: Token) -> str | None:
    """Which side of a limit is meant: "over the limit", "in spec"."""
    sign = (token.get("cmp") or token.get("post") or " ")[0]
    if sign == ">" or token.get("bound") == "upper":
        return "above"
    if sign == "<" or token.get("bound") == "lower":
        return "below"
    return "inside" if token.has("between", "in") and token.near(1, "limit") else None


def _read_time_units(tokens: list[Token], intent: Intent) -> None:
    """A unit of time is counted ("how many days"), ranked ("which day") or grouped by."""
    is_ranking = any(
        token.has("direction") or token.get("stat") in ("min", "max") for token in unused(tokens)
    )
    for token in unused(tokens, "span", "every", "cycle", "length", "clock_asked"):
        per = token.near(-1, "per", past=("article",))
        per = per if per and not per.has("postfix") else token.near(1, "per", past=())
        per = per if per and per.has("postfix") == (per.start > token.start) else None
        if token.has("length"):
            _read_length(token, per, intent, is_ranking)
        elif token.has("every"):
            intent.groups.append(token.roles["every"])
        elif token.has("cycle"):
            if per or not is_ranking or token.near(1, "cycle", past=("glue", "skip", "and")):
                intent.groups.append(token.roles["cycle"])
            else:
                intent.ranked = token.roles["cycle"]
        elif token.has("clock_asked"):
            is_typical = any(t.get("stat") in ("mean", "sum") for t in tokens)
            intent.ranked = intent.ranked or ("clockhour" if is_typical and is_ranking else None)
            continue
        elif token.get("stat") == "min" and not (per or token.near(-1, "in", "ask", past=())):
            continue
        else:
            _read_unit(token, per, intent)
            token.roles.pop("stat", None)
        if not token.has("stat", "ask", "view"):
            use(token)
        use(per)
    intent.groups = list(dict.fromkeys(intent.groups))


def _read_unit(token: Token, per: Token | None, intent: Intent) -> None:
    unit = token.roles["span"]
    asked = token.near(-1, past=("glue", "continuous", "skip", "compare", "stat"))
    is_counted = token.has("ask") or (
        asked is not None and asked.get("ask") in ("howmany", "share")
    )
    is_stated_in = token.before is not None and token.before.has("in") and token.has("plural")
    if per:
        intent.groups.append(unit)
    elif is_counted or is_stated_in or (token.after and token.after.text in ("으로", "로")):
        intent.counted = (
            unit if not intent.counted or token.has("ask") or is_stated_in else intent.counted
        )
        intent.cues |= {"stated_in"} if is_stated_in else set()
    elif token.has("noun"):  # 시간 is "time" as often as "hour"
        intent.nouns.add("time")
    elif intent.ranked in (None, "hour"):
        intent.ranked = unit
        if token.near(-1, "superlative", past=("skip",)):
            intent.cues.add("adjective")  # "the hottest day"
        if token.has("plural"):
            intent.cues.add("several")


def _read_length(token: Token, per: Token | None, intent: Intent, is_ranking: bool) -> None:
    length = length_of(token)
    is_bucket = per or token.near(1, "bucket", "step", "stat", "view", past=())
    is_top = is_ranking and length.count <= 100 and (token.has("plural") or token.near(-1, "top"))
    if is_top and not per and length.count % 1 == 0 and not token.near(1, "bucket", past=()):
        intent.places, intent.ranked = int(length.count), length.unit
        if token.near(-1, "superlative"):
            intent.cues.add("adjective")
    elif is_bucket or is_ranking or length.count == 1:
        use(token.near(1, "bucket", past=()))
        if length.count != 1 or length.unit in ("second", "minute"):
            intent.every = length
        elif is_bucket or not is_ranking:
            intent.groups.append(length.unit)
        else:
            intent.ranked = length.unit
    else:
        token.roles["unread"] = ""


def _read_statistics(tokens: list[Token], intent: Intent) -> None:
    words = list(unused(tokens, "stat"))
    for token in words:
        stat = token.roles["stat"]
        is_adjective = token.near(1, "stat", "ask", past=("every",)) is not None
        if stat == "sum" and (
            token.has("soft") or is_adjective or token.text.lower() == "in total"
        ):
            intent.cues.add("total")  # "total number of", "총 몇 건"
        elif stat == "count" and (len(words) > 1 and token.near(-1, past=()) and token.before.tags):  # type: ignore[union-attr]
            token.roles.pop("ask", None)  # "average visitor count"
        elif stat in ("summary", "extremes"):
            intent.stats += ["mean", "min", "max", "std"] if stat == "summary" else ["max", "min"]
        elif (
            stat in ("first", "last")
            and any(t.has("run", "cmp", "post") and t.used for t in tokens)
            and len(words) == 1
        ):
            intent.cues.add(stat)
        else:
            intent.stats.append(stat)
    intent.stats = list(dict.fromkeys(intent.stats))
    _read_nesting(words, intent)


def _read_nesting(words: list[Token], intent: Intent) -> None:
    """Two statistics with no "and" between them are one of the other: "the highest daily mean"."""
    if not (intent.groups or intent.every or intent.ranked):
        return
    for outer in words:
        grouped = outer.near(1, "every", "length", past=("glue",)) or (
            outer.after if outer.after and outer.after.has("every", "length") else None
        )
        if outer.roles["stat"] in _ACROSS and (
            (grouped and outer.text.isascii())
            or outer.has("fused")
            or (outer.before and outer.before.has("length"))
        ):
            intent.cues.add("mean_first")  # "average daily use"
    if len(intent.stats) != 2 or len(words) < 2:
        return
    first, second = words[0], words[-1]
    if any(
        t.has("and") or t.get("mark") in (",", "/") for t in first.walk(1) if t.start < second.start
    ):
        return
    outer, inner = (
        (first, second)
        if first.text.isascii()
        or (first.has("fused") and "mean_first" in intent.cues and second.roles["stat"] == "sum")
        else (second, first)
    )
    if (
        intent.ranked
        and inner.roles["stat"] in ("min", "max")
        and outer.roles["stat"] not in ("min", "max")
    ):
        outer, inner = inner, outer  # "the day whose average was at its maximum"
    name = outer.roles["stat"]
    if name in ("min", "max"):
        intent.direction, intent.stats = name, [inner.roles["stat"]]
    elif name in (*_ACROSS, "sum"):
        intent.across, intent.stats = name, [inner.roles["stat"]]


def _read_ranking(tokens: list[Token], intent: Intent) -> None:
    words = list(unused(tokens, "direction"))
    for token in words:
        direction = token.roles["direction"]
        is_extreme = token.has("top", "superlative") or "most" in intent.cues
        if token.has("compare") or ("compare" in intent.cues and not is_extreme):
            intent.lean = direction
            continue
        if (
            token.has("top")
            and token.text.lower() == "top"
            and not token.near(1, "number", "length")
            and intent.places is None
            and len(words) == 1
        ):
            intent.cues.add("superlative")  # "top speed"
        if token.has("judgement"):
            intent.cues.add(token.roles["judgement"])
        if intent.direction and direction != intent.direction and not token.has("top"):
            is_top_of = any(word.has("top") for word in words)
            intent.cues |= set() if is_top_of else {"both_ends"}
            intent.direction = direction if is_top_of else intent.direction
        else:
            intent.direction = intent.direction or direction
    is_ranking = (
        intent.direction
        or intent.measures
        or any(
            t.has("measure", "rank")
            or t.get("op") in ("anomaly", "spectrum", "envelope")
            or t.get("stat") in ("min", "max")
            for t in tokens
        )
    )
    for token in unused(tokens) if is_ranking else ():
        if (
            token.is_whole
            and 0 < (token.number or 0) <= 1000
            and not token.has("ordinal", "pronoun")
        ):
            before, after = token.near(-1), token.near(1, past=())
            is_beside = any(
                t and t.has("direction", "measure", "which", "most") for t in (before, after)
            )
            is_counted = after is not None and (
                after.has("counter", "noun", "plural") and not after.has("unit")
            )
            if is_beside or is_counted:
                intent.places = int(token.number or 0)
                use(token, after if after and after.has("counter") else None)
