"""Reads tests on values: "above 50 °C", "35 이상", "between 2 and 5", "while running"."""

from dataclasses import dataclass
from typing import cast

from tagtalk.domain.request import Comparator, Length
from tagtalk.reading.dates import length_of
from tagtalk.reading.tokens import Token, between, unused, use

_OPPOSITE = {
    ">": "<=",
    ">=": "<",
    "<": ">=",
    "<=": ">",
    "=": "!=",
    "!=": "=",
    "between": "outside",
    "outside": "between",
}
# Words that may stand between a tag and its test: "the pressure was ever above 7".
_LINKING = (
    "glue",
    "is",
    "yesno",
    "skip",
    "lean",
    "continuous",
    "not",
    "noun",
    "first",
    "last",
    "restrict",
    "stat",
    "pronoun",
    "plain",
    "edge",
    "every",
    "state",
    "additive",
)


@dataclass(eq=False)
class Threshold:
    op: Comparator
    value: float
    first: Token
    last: Token
    upper: float | None = None
    unit: str | None = None
    tag: str | None = None  # None: whatever is being asked about

    def negate(self) -> None:
        self.op = cast(Comparator, _OPPOSITE[self.op])


def _figure(token: Token | None) -> tuple[Token, Token, str | None] | None:
    """A number that is not part of a date: its token, its last token, and its unit."""
    if token is None or token.used or token.number is None or token.has("ordinal"):
        return None
    following = token.after
    if (
        following
        and not following.used
        and following.has("part", "month", "meridiem")
        and not following.has("daypart", "unit")
    ):
        return None
    last, unit = token, None
    while (
        (following := last.after)
        and not following.used
        and (
            following.has("unit", "counter")
            or (following.get("hint") == "temperature" and not following.has("lean", "direction"))
        )
    ):
        last, unit = following, following.get("unit") or unit
        if following.has("unit"):
            break
    if (prefix := token.near(-1, "unit", past=())) and not unit and not prefix.text.isascii():
        unit, prefix.used = prefix.get("unit"), True  # 섭씨 30도
    return token, last, unit


def _make(op: str, figure: tuple[Token, Token, str | None], *words: Token | None) -> Threshold:
    token, last, unit = figure
    own = sorted(filter(None, (token, last, *words)), key=lambda t: t.start)
    use(*own, *between(token, last))
    return Threshold(cast(Comparator, op), token.number or 0, own[0], own[-1], unit=unit)


def read_lasting(tokens: list[Token]) -> Length | None:
    """ "Longer than 10 minutes", "30분 이상"."""
    for token in unused(tokens, "length"):
        word = token.near(-1, "cmp", past=("article",)) or token.near(1, "post")
        op = word and (word.get("cmp") or word.get("post"))
        if op in (">", ">=") and any(
            t.has("run", "cmp", "post", "state", "test") for t in tokens if t is not word
        ):
            use(token, word)
            length = length_of(token)
            # "At least" is "longer than a moment less".
            return (
                length.model_copy(update={"count": length.count * (1 - 1e-9)})
                if op == ">="
                else length
            )
    return None


def read_comparisons(tokens: list[Token], years: range) -> list[Threshold]:
    """Tests that have a comparing word. They are read before dates: "above 2000" is no year."""
    found = []
    for token in unused(tokens):
        if token.has("test"):
            op, _, value = token.roles["test"].partition(":")
            use(token)
            found.append(Threshold(cast(Comparator, op), float(value), token, token))
        elif token.has("freezing"):
            word = token.near(-1, "cmp")
            use(token, word)
            op = word.roles["cmp"] if word else "<"
            found.append(Threshold(cast(Comparator, op), 0, word or token, token, unit="°C"))
        elif figure := _figure(token):
            if threshold := _compared(figure, years, tokens):
                found.append(threshold)
    return found


def _compared(
    figure: tuple[Token, Token, str | None], years: range, tokens: list[Token]
) -> Threshold | None:
    token, last, _ = figure
    before = token.near(-1, "cmp", past=("article", "mark"))
    if before is None and (limit := token.near(-1, "limit", past=("glue", "is"))):
        before = limit.near(-1, "cmp")
        use(limit if before else None)
    after = last.near(1, "post")
    than = last.near(1, "compare")
    if (
        than
        and than.has("compare")
        and not than.text.isascii()
        and (way := than.near(1, "direction", past=("compare",)))
    ):
        use(*between(than, way))  # 50보다 높은
        return _make(">" if way.roles["direction"] == "max" else "<", figure, than, way)
    if after and after.text.lower() in ("plus", "+") and not after.is_attached:
        after = None
    if after and after.text.lower().startswith(("and ", "or ")) and after.near(1, "number"):
        after = None  # "above 5 and below 9"
    if after:
        return _make(after.roles["post"], figure, after, before, token.near(-1, "is", past=()))
    if (
        before
        and before.has("top")
        and (before.text.lower() == "top" and token.is_whole and last is token)
    ):
        is_verb = any(t.get("ask") == "howmany" for t in tokens)
        if not is_verb:
            return None  # "top 5"
    is_year = last is token and token.text.isdecimal() and token.number in years
    if (
        before
        and is_year
        and before.text.lower() == "over"
        and not any(
            t.has("ask", "yesno") and t.get("ask") != "howmuch" for t in tokens[1:] if t.has("ask")
        )
        and not tokens[0].has("ask")
    ):
        use(before)
        return None  # "the average over 2023"
    return _make(before.roles["cmp"], figure, before) if before else None


def read_ranges(tokens: list[Token], years: range) -> list[Threshold]:
    """ "Between 2 and 5", "2~5 사이", "outside 2-5"."""
    found = []
    for token in unused(tokens):
        low = _figure(token)
        link = low and low[1].near(1, "to", "and", past=())
        high = _figure(link.near(1, "number", past=())) if link else None
        if not (low and link and high) or (high[0].number or 0) <= (token.number or 0):
            continue
        opener = token.near(-1, "between", "outside", "from", past=("glue", "between"))
        closer = high[1].near(1, "between", "outside", "until")
        closer = closer if closer and closer.has("postfix") else None
        is_dated = (token.number in years and high[0].number in years) or (
            token.near(-1, past=()) is not None and token.before.has("month")
        )  # type: ignore[union-attr]
        if (is_dated and not high[2]) or (link.has("and") and not (opener or closer)):
            continue
        if beyond := closer and closer.near(1, "outside"):
            use(closer)
            closer = beyond
        is_outside = any(word and word.has("outside") for word in (opener, closer))
        threshold = _make(
            "outside" if is_outside else "between", low, opener, closer, link, *high[:2]
        )
        threshold.upper, threshold.unit = high[0].number, high[2] or low[2]
        found.append(threshold)
    return found


def read_equalities(tokens: list[Token]) -> list[Threshold]:
    """A number that is left over beside "is" or "except": "when it was 0", "0 제외"."""
    found = []
    for token in unused(tokens):
        if not (figure := _figure(token)):
            continue
        link = token.near(-1, "is", past=("not",))
        after = figure[1].after
        if link is None and after and after.has("is") and not after.text.isascii():
            link = after
        is_excluded = token.near(-1, "exclude") or figure[1].near(
            1, "exclude", past=("glue", "noun")
        )
        is_asked = any(
            t.has("restrict", "with", "ask", "exclude", "measure", "run") for t in tokens
        )
        if (link and is_asked) or is_excluded or (token.text.lower() == "zero" and is_asked):
            found.append(_make("=", figure, link))
    return found


def attach(threshold: Threshold, tokens: list[Token]) -> None:
    """Find the tag that the test is about, and whether it is negated."""
    passed: list[Token] = []
    for token in threshold.first.walk(-1):
        if token.tags:
            threshold.tag = token.tags[0] if len(token.tags) == 1 else None
            passed += [
                t
                for t in token.walk(-1)
                if t.has("exclude") and not t.has("postfix") and t.clause == token.clause
            ][:1]
            break
        passed.append(token)
        if not token.has(*_LINKING, "exclude") or (token.used and not token.has("glue")):
            break
    following = threshold.last.near(1, past=("glue",))
    if (
        following
        and len(following.tags) == 1
        and (threshold.first.has("test") or threshold.tag is None)
        and not (threshold.last.after and threshold.last.after.has("in"))
    ):
        threshold.tag = (
            following.tags[0] if threshold.first.has("test") or threshold.unit else threshold.tag
        )  # "negative prices"
    closing = threshold.last.near(
        1, "exclude", "not", past=("glue", "noun", "skip", "restrict", "data", "span")
    )
    negations = [
        t for t in passed if t.has("exclude", "not") and not t.has("postfix") and not t.used
    ]
    is_question = bool(negations) and negations[-1] is tokens[0] and negations[-1].has("not")
    for word in (
        *negations[: len(negations) - is_question],
        closing if closing and not closing.text.isascii() else None,
    ):
        if word:
            use(word)
            threshold.negate()
