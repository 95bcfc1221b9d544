"""Numbers as prose spells them: in digits, in words, or with 만 and 억."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.domain import units
from tagtalk.domain.times import NOMINAL, SECOND

SECONDS_IN = {str(unit): length / SECOND for unit, length in NOMINAL.items()}
_NEAR = 40  # characters in which to look for a numeral's qualifiers
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NATIVE_ONES = ("한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉")
_NATIVE_TENS = ("열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_VALUES: dict[str, float] = {
    **{word: n for n, word in enumerate(_ONES.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{word: n for n, word in enumerate("영일이삼사오육칠팔구")},
    **{word: n for n, word in enumerate(_NATIVE_ONES, 1)},
    **{word: 10 * n for n, word in enumerate(_NATIVE_TENS, 1)},
    "스무": 20,
}
_SMALL_SCALES = {"dozen": 12, "hundred": 100, "십": 10, "백": 100, "천": 1000}
_LARGE_SCALES = {
    "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12,
    "만": 1e4, "억": 1e8, "조": 1e12,
}  # fmt: skip
_WHOLE_WORDS = {
    "twice": (2, "events"), "doubled": (2, "ratio"), "tripled": (3, "ratio"),
    "halved": (0.5, "ratio"), "이틀": (2, "day"), "사흘": (3, "day"), "나흘": (4, "day"),
    "열흘": (10, "day"),
}  # fmt: skip

_FRACTIONS = {"half": 50, "a third": 100 / 3, "a quarter": 25, "a fifth": 20, "a tenth": 10}

_DIGITS = r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(?:e[-+]?\d{1,2})?"
_WORD = "(?:" + "|".join(sorted(f"{_ONES} {_TENS}".split(), key=len, reverse=True)) + r")\b"
_SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion)\b"
_SINO = "[영일이삼사오육칠팔구]"
_KOREAN_SCALE = "(?:[십백천만억]|조(?![건사정회]))"
_AFTER_SINO = (
    r"(?=[^가-힣]|$|입니|이[었다고며에]|[였으로은는을를에도건개회번분초원]|시간|퍼센트|정도)"
)
_NATIVE_DIGIT = "|".join(_NATIVE_ONES)
_IDIOM = r"째|\s?더|씩|에|\s\w+면\b|\s?(?:확인|점검|살펴)"  # 한 번 as "once more" or "just"
_COUNTER = rf"(?=\s?(?:번(?!{_IDIOM})|차례|개(?!월)|건|시간|배|회|곳|달))"
_NUMERAL = re.compile(
    rf"""(?P<sign>(?<![\w%)])-(?=[\d.])|\b(?:minus|negative)\ |(?:[▼↓]|마이너스|영하)\ ?)?
    (?P<body>
      (?:{_DIGITS}{_KOREAN_SCALE}+\ ?)*{_DIGITS}(?<=\d)(?:{_KOREAN_SCALE}+|\ {_SCALE}|(?-i:k)\b)?
    | \b(?:{_WORD}|a(?=\ {_SCALE}))
        (?:(?<=ty)[ -]{_WORD}|\ {_SCALE}(?:(?:\ and)?\ {_WORD})?)*(?:\ point(?:\ {_WORD})+)?
        (?:\ {_SCALE})?(?:\ and\ a\ half)?
    | (?<![가-힣])(?!만일|[오이]만\ [가-힣]|만만|백만장자|천만에)(?:
        (?:{_SINO}?{_KOREAN_SCALE}(?:(?<=[만억])\ )?)+{_SINO}?(?<!\ )
        (?:\ ?점\ ?{_SINO}+?)?(?<=[가-힣]{{2}}|\ {_SINO})
        | {_SINO}\ ?점\ ?{_SINO}+? ){_AFTER_SINO}
    | (?<![가-힣\d])(?<=[은는이가]\ )[영삼사오육칠팔구십백천](?=입니|이었|였|\ ?퍼센트|\ [A-Za-z°%])
    | (?<![가-힣])(?:(?:{"|".join(_NATIVE_TENS)}|스무)(?:{_NATIVE_DIGIT})?|{_NATIVE_DIGIT})
        {_COUNTER}
    | \b(?:{"|".join(_WHOLE_WORDS)}) | \b(?:double|triple)(?=\ (?:that|the|its|\S+'s)\b)
    | \b(?:{"|".join(map(re.escape, _FRACTIONS))})\b(?!\ an?\b|-)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_PIECE = re.compile(rf"{_DIGITS}|[a-z]+|{'|'.join((*_NATIVE_TENS, *_NATIVE_ONES))}|스무|[가-힣]")
_UNIT = re.compile(r"[A-Za-zµμ°][A-Za-z\d/·]*|[천만억]?원")
_COUNTING = ("events", "items")
_NOT_UNITS = frozenset({"in", "a", "of", "t", "at", "as", "am", "to", "s"})
_ENDS_A_PHRASE = re.compile(r"\s*(?:$|[^\w\s'-]|(?:on|in|at|for|and|over|during|from|to)\b)")


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int  # of its digits or words; `unit_end` is past its unit too
    unit_end: int
    value: float
    step: float  # the place of its last digit: 0.1 for 3.2, and 1000 for 3만 5천
    unit: str | None = None
    marks: frozenset[str] = frozenset()  # what the words beside it make of it: rough, over...


def numerals_in(text: str, stated_units: frozenset[str] = frozenset()) -> list[Numeral]:
    found: list[Numeral] = []
    for numeral in _every(text, stated_units):
        last = found[-1] if found else None
        if last and (whole := _as_one_length(text, last, numeral)):
            found[-1] = whole
        elif last and not last.unit and text[last.end : numeral.start].strip() in ("-", "~"):
            low = replace(last, unit=numeral.unit, marks=last.marks | {"floor"})  # 3-7 hours
            found[-1:] = low, replace(numeral, marks=numeral.marks | {"ceiling"})
        else:
            found.append(numeral)
    return found


def _every(text: str, stated_units: frozenset[str]) -> Iterator[Numeral]:
    taken = 0
    for match in _NUMERAL.finditer(text):
        if match.start() < taken:
            continue  # the 3 of m3/h
        if re.fullmatch(r"\bm[23]/", text[max(0, match.start() - 1) : match.end() + 1]):
            continue
        body = re.sub("^(double|triple)$", r"\1d", match["body"].lower())
        unit: str | None
        if body in _WHOLE_WORDS:
            (value, unit), step, taken = _WHOLE_WORDS[body], 0.1, match.end()
        elif body in _FRACTIONS:
            value, unit, step, taken = _FRACTIONS[body], "%", 10, match.end()
        else:
            value, step = _value(body)
            unit, taken = _unit_at(text, match.end(), stated_units)
        before, after = text[max(0, match.start() - _NEAR) : match.start()], text[taken:][:_NEAR]
        marks = {name for name, words in patterns("before").items() if words.search(before)}
        marks |= {name for name, words in patterns("after").items() if words.match(after)}
        is_small_word = body.isascii() and body.isalpha() and value <= 10
        is_loose = is_small_word and not unit and (value == 1 or not _ENDS_A_PHRASE.match(after))
        is_loose |= body in _FRACTIONS and "amount" not in marks  # "a third one", "the first half"
        is_pronoun = body in ("one", "한") and unit in ("items", "month", "day", "second")
        is_pronoun |= body == "두" and unit in ("items", "month")
        is_pronoun |= body == "two" and re.search(r"(?i)\bthe(?:se)? $", before) is not None
        is_pronoun |= (
            unit in (None, *_COUNTING)
            and value < 5
            and before.lower().endswith(("the other ", "the next ", "나머지 "))
        )
        if is_loose or is_pronoun or ("talk" in marks and not unit and value <= 10):
            continue  # "one of them", "two things stand out"
        value = -value if match["sign"] else value
        marks |= {"signed"} if match[0].startswith(("▼", "↓")) else set()
        yield Numeral(match.start(), match.end(), taken, value, step, unit, frozenset(marks))


def _value(body: str) -> tuple[float, float]:
    """The number, and the place of its last digit."""
    total = section = current = 0.0
    step, decimals = 1.0, 0
    for piece in _PIECE.findall(body.replace("and a half", "point five")):
        if piece in ("point", "점"):
            decimals = 1
        elif piece in _SMALL_SCALES:
            section += (current or 1) * _SMALL_SCALES[piece]
            current, step = 0, (step if current else 1) * _SMALL_SCALES[piece]
        elif piece in _LARGE_SCALES:
            total += (section + current or 1) * _LARGE_SCALES[piece]
            section, current, step = 0, 0, step * _LARGE_SCALES[piece]
        elif piece in _VALUES:
            step = 10.0**-decimals
            current += _VALUES[piece] * step
            decimals += bool(decimals)
        elif piece[-1].isdigit():
            digits, _, power = piece.replace(",", "").partition("e")
            current = float(f"{digits}e{power or 0}")
            step = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
    return total + section + current, step


def _unit_at(text: str, end: int, stated_units: frozenset[str]) -> tuple[str | None, int]:
    start = end + len(text[end : end + 2]) - len(text[end : end + 2].lstrip(" -"))
    rest = text[start : start + _NEAR]
    for unit in sorted(stated_units, key=len, reverse=True):
        if rest.startswith(unit) and not re.match(r"[A-Za-z/\d]", rest[len(unit) :]):
            return unit, start + len(unit)
    for name, words in patterns("units").items():
        found = words.match(rest)
        # Set apart from its number, a Korean syllable must be a word, and not the start of one.
        is_word = (
            start == end
            or not re.match("[가-힣](?![의은는이가을를에])[가-힣]", rest)
            or (found and found.end() > 1)
        )
        if found and is_word and rest[found.end() : found.end() + 1] != "/":
            return name, start + found.end()
    if (found := _UNIT.match(rest)) and found[0] not in _NOT_UNITS:
        known = units.unit_named(found[0])
        if known:
            return known.symbol, start + found.end()
    return None, end


def _as_one_length(text: str, a: Numeral, b: Numeral) -> Numeral | None:
    """Two hours 30 minutes."""
    large, small = SECONDS_IN.get(a.unit or "", 0), SECONDS_IN.get(b.unit or "", 0)
    if not (large > small > 0 and text[a.unit_end : b.start].strip() in ("", "and")):
        return None
    value = a.value * large / small + b.value
    return replace(b, start=a.start, value=value, marks=a.marks | b.marks)
