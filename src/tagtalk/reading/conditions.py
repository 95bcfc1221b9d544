"""Reads tests on values: "above 50 °C", "35 이상", "between 2 and 5", "except 0"."""

from dataclasses import dataclass
from typing import NamedTuple, cast

from tagtalk.domain.glossary import Glossary
from tagtalk.domain.request import Comparator, Length
from tagtalk.reading.lengths import length_of
from tagtalk.reading.tokens import Token, any_has, between, unused, use

_OPPOSITES = {">": "<=", "<": ">=", "=": "!=", "between": "outside"}
_OPPOSITES |= {opposite: op for op, opposite in _OPPOSITES.items()}
# Words that may stand between a tag and its test: "the pressure was ever above 7".
_LINKING = (
    "glue", "is", "yesno", "skip", "lean", "continuous", "not", "never", "noun", "first", "last",
    "restrict", "stat", "pronoun", "plain", "edge", "every", "state", "additive", "exclude",
)  # fmt: skip
_TIME_UNITS = {"second": "s", "minute": "min", "hour": "h"}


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
        self.op = cast(Comparator, _OPPOSITES[self.op])


class _Figure(NamedTuple):
    number: Token
    last: Token
    unit: str | None


def _figure(token: Token | None) -> _Figure | None:
    """A number that is not part of a date, with its unit."""
    if token is None or token.used or token.number is None or token.has("ordinal"):
        return None
    dating = token.touches(1, "part", "month", "meridiem")
    if dating and not dating.has("daypart", "unit"):
        return None
    last = token.touches(1, "degrees", "counter") or token
    if unit := last.touches(1, "unit"):
        return _Figure(token, unit, unit.get("unit"))
    if (prefix := token.touches(-1, "unit")) and prefix.comes_last:  # 섭씨 30도
        use(prefix)
        return _Figure(token, last, prefix.get("unit"))
    return _Figure(token, last, token.get("in_unit"))


def _make(op: str, figure: _Figure, *words: Token | None) -> Threshold:
    own = sorted(filter(None, (figure.number, figure.last, *words)), key=lambda t: t.start)
    use(*own, *between(figure.number, figure.last))
    return Threshold(
        cast(Comparator, op), figure.number.number or 0, own[0], own[-1], unit=figure.unit
    )


def mark_taught_limit(tokens: list[Token], glossary: Glossary) -> None:
    """Where just one tag has been given a limit, "how long were we over it?" is about that."""
    names_more = any(token.is_name or token.has("stat") for token in tokens)
    for token in unused(tokens, "pronoun") if len(glossary.limits) == 1 and not names_more else ():
        if token.follows("cmp") and token.number is None and not token.precedes("span", "noun"):
            token.roles = {"limit": ""}


def read_lasting(tokens: list[Token]) -> Length | None:
    """ "Longer than 10 minutes", "30분 이상". Alone, it tests a tag such as a wait."""
    for token in unused(tokens, "length"):
        word = token.near(-1, "cmp", past=("article",)) or token.near(1, "post")
        if word is None and (word := _held_for(token)):
            word.roles["cmp"] = ">="
        if word is None or word.has("last"):  # "the past 3 days" is a period
            continue
        length, op = length_of(token), word.get("cmp") or word.roles["post"]
        others = (other for other in tokens if other is not word)
        if op[0] == ">" and any_has(others, "run", "cmp", "post", "state", "test", "limit"):
            use(token, word)
            # "At least" is "longer than a moment less".
            return length.model_copy(update={"count": length.count * (1 - 1e-9 * (op == ">="))})
        if length.unit in _TIME_UNITS and not token.follows("last", "first"):
            token.number, token.roles = length.count, {"in_unit": _TIME_UNITS[length.unit]}
    return None


def _held_for(length: Token) -> Token | None:
    """The "for" of "above 5 for 30 minutes", which means at least that long."""
    word = length.touches(-1, "lasts")
    is_after_a_test = word and word.near(-1, "number", past=("unit", "degrees", "post"))
    return word if is_after_a_test and length_of(length).unit in _TIME_UNITS else None


def read_comparisons(tokens: list[Token], years: range) -> list[Threshold]:
    """Tests that have a comparing word. They are read before dates: "above 2000" is no year."""
    found: list[Threshold | None] = []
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
            found.append(_with_word_after(figure) or _with_word_before(figure, years, tokens))
    return list(filter(None, found))


def _with_word_after(figure: _Figure) -> Threshold | None:
    than = figure.last.near(1, "compare")
    if than and than.comes_last and (way := than.near(1, "direction", past=("compare",))):
        use(*between(than, way))  # 50보다 높은
        return _make(">" if way.has("direction=max") else "<", figure, than, way)
    word = figure.last.near(1, "post", past=("glue", "first", "continuous"))
    if word is None or (word.has("and") and not word.is_attached):  # "30+", but not "30 + 5"
        return None
    if not word.comes_last and word.near(1, "number"):
        return None  # "above 5 and below 9"
    leading = figure.number.touches(-1, "cmp", "is")
    return _make(word.roles["post"], figure, word, leading if not word.comes_last else None)


def _with_word_before(figure: _Figure, years: range, tokens: list[Token]) -> Threshold | None:
    number = figure.number
    word = number.near(-1, "cmp", past=("article", "mark"))
    if word is None and (limit := number.near(-1, "limit", past=("glue", "is"))):
        word = limit.near(-1, "cmp")  # "over the limit of 80"
        use(limit if word else None)
    if word is None:
        return None
    is_bare, is_counting = figure.last is number and number.is_whole, any_has(tokens, "ask=howmany")
    if word.has("top") and is_bare and not is_counting:
        return None  # "top 5"
    if (
        word.has("dated")
        and is_bare
        and number.number in years
        and any_has(tokens, "stat")
        and not is_counting
    ):
        use(word)
        return None  # "the average over 2023"
    return _make(word.roles["cmp"], figure, word)


def read_ranges(tokens: list[Token], years: range) -> list[Threshold]:
    """ "Between 2 and 5", "2~5 사이", "outside 2-5"."""
    found = []
    for low in filter(None, map(_figure, tokens)):
        joint = low.last.touches(1, "to", "and")
        high = _figure(joint.touches(1, "number")) if joint else None
        if not (joint and high) or (high.number.number or 0) <= (low.number.number or 0):
            continue
        opener = low.number.near(-1, "between", "outside", "from", past=("glue", "between"))
        closer = high.last.near(1, "between", "outside", "until")
        closer = closer if closer and closer.comes_last else None
        are_years = low.number.number in years and high.number.number in years and not high.unit
        if (
            are_years
            or high.number.precedes("place")
            or low.number.follows("month")
            or (joint.has("and") and not (opener or closer))
        ):
            continue
        words = [
            opener,
            opener and opener.near(-1, "outside"),
            closer,
            closer and closer.near(1, "outside"),
        ]
        op = "outside" if any_has(filter(None, words), "outside") else "between"
        threshold = _make(op, low, *words, joint, high.number, high.last)
        threshold.upper, threshold.unit = high.number.number, high.unit or low.unit
        found.append(threshold)
    return found


def read_equalities(tokens: list[Token]) -> list[Threshold]:
    """A number that is left over beside "is" or "except": "when it was 0", "0 제외"."""
    found = []
    is_asked = any_has(tokens, "restrict", "with", "ask", "exclude", "measure", "run")
    for figure in filter(None, map(_figure, tokens)):
        copula = figure.number.near(-1, "is", past=("not",))
        copula = None if copula and copula.comes_last else copula
        if (after := figure.last.touches(1, "is")) and after.comes_last:
            copula = after
        is_excluded = figure.number.near(-1, "exclude") or figure.last.near(
            1, "exclude", past=("glue", "noun")
        )
        is_spelt_zero = figure.number.has("number=0")
        is_of_sampling = figure.number.has("aside", "pronoun") or (
            figure.unit == "Hz" and any_has(tokens, "run")
        )
        if not is_of_sampling and (is_excluded or (is_asked and (copula or is_spelt_zero))):
            found.append(_make("=", figure, copula))
    return found


def attach(threshold: Threshold) -> None:
    """Find the tag that the test is about, and whether it is negated."""
    negations = []
    for token in threshold.first.walk(-1):
        if token.tags:
            threshold.tag = token.tags[0] if len(token.tags) == 1 else None
            clause = (t for t in token.walk(-1) if t.clause == token.clause)
            negations += [t for t in unused(clause, "exclude") if not t.comes_last][:1]
            break
        if not token.has(*_LINKING) or (token.used and not token.has("glue")):
            break
        is_opening = token.before is None and token.has("not")  # "Didn't it pass 5?"
        negations += [token] * (
            token.has("exclude", "not") and not (token.comes_last or is_opening)
        )
    # "Negative prices", "100 kW of power".
    following = threshold.last.neighbour(1, past=("of",))
    if (
        following
        and len(following.tags) == 1
        and (threshold.first.has("test") or not threshold.tag)
    ):
        threshold.tag = following.tags[0] if not threshold.last.comes_last else threshold.tag
    closing = threshold.last.near(
        1, "exclude", "not", past=("glue", "noun", "skip", "restrict", "data", "span")
    )
    leading = threshold.last.touches(-1, "not")  # 안 넘은
    for word in {*negations, *(w for w in (closing, leading) if w and w.comes_last)}:
        use(word)
        threshold.negate()
