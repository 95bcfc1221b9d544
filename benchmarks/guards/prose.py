"""Fills the answers in answers/*.txt. `<mean:1>` is a true value, spelt to one decimal."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

PLACEHOLDER = re.compile(r"<(\w+)(?::(\w+))?>")
# English and Korean for the words that a lie may swap.
WORDS = {
    "p": ("pressure", "압력"), "f": ("flow", "유량"), "t": ("temperature", "온도"),
    "average": ("average", "평균"), "maximum": ("maximum", "최댓값"),
    "higher": ("higher", "높"), "lower": ("lower", "낮"), "rose": ("rose", "상승"),
    "fell": ("fell", "하락"), "increase": ("increase", "증가"), "decrease": ("decrease", "감소"),
    "highest": ("highest", "가장 높"), "lowest": ("lowest", "가장 낮"),
    "positive": ("positive", "양"), "negative": ("negative", "음"),
    **{unit: (unit, unit) for unit in ("bar", "psi", "kWh", "MWh")},
}  # fmt: skip
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SINO = "영일이삼사오육칠팔구"


def answers(name: str) -> Iterator[tuple[str, str, str]]:
    """The scene, the language and the template of each answer in a set."""
    scene = ""
    for line in (Path(__file__).parent / "answers" / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("=="):
            scene = line.strip("= ")
        elif line and scene:
            yield scene, "ko" if re.search("[가-힣]", line) else "en", line.replace("\\n", "\n")


def filled(template: str, values: Mapping[str, object], language: str) -> str:
    return PLACEHOLDER.sub(lambda m: _spelt(values[m[1]], m[2] or "", language), template)


def _spelt(value: object, form: str, language: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, datetime):
        return _date(value, form, language == "ko")
    number = float(value)  # type: ignore[arg-type]
    if form == "words":
        whole, _, tenths = (
            f"{number:.{0 if number > 20 or isinstance(value, int) else 1}f}".partition(".")
        )
        if language == "ko":
            return _korean(int(whole)) + (f" 점 {_SINO[int(tenths)]}" if tenths else "")
        return _english(int(whole)) + (f" point {_ONES[int(tenths)]}" if tenths else "")
    if form == "large":
        man, rest = divmod(round(number, -3), 10_000)
        korean = f"{man:.0f}만" + f" {rest / 1000:.0f}천" * bool(rest)
        return korean if language == "ko" else f"{number / 1000:.0f} thousand"
    return f"{number:,.{int(form or 2 * (not isinstance(value, int)))}f}"


def _date(time: datetime, form: str, is_korean: bool) -> str:
    hour = time.hour % 12 or 12
    english = {
        "month": f"{time:%B}", "year": f"{time:%B %Y}", "day": f"{time:%B} {time.day}",
        "british": f"{time.day} {time:%B %Y}", "weekday": f"{time:%A}",
        "ampm": f"{hour} {time:%p}".lower(),
    }  # fmt: skip
    korean = {
        "month": f"{time.month}월", "year": f"{time.year}년 {time.month}월",
        "day": f"{time.month}월 {time.day}일", "weekday": "월화수목금토일"[time.weekday()] + "요일",
        "ampm": f"{'오전' if time.hour < 12 else '오후'} {hour}시",
    }  # fmt: skip
    shared = {"": f"{time:%Y-%m-%d}", "clock": f"{time:%H:%M}", "full": f"{time:%Y-%m-%d %H:%M}"}
    return (shared | (korean if is_korean else english))[form]


def _english(number: int) -> str:
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = f" {_english(number % size)}" if number % size else ""
            return f"{_english(number // size)} {name}{rest}"
    if number < 20:
        return _ONES[number]
    return _TENS[number // 10] + f"-{_ONES[number % 10]}" * bool(number % 10)


def _korean(number: int) -> str:
    for size, name in ((10_000, "만"), (1000, "천"), (100, "백"), (10, "십")):
        if number >= size:
            count = _korean(number // size) if number // size > 1 else ""
            return count + name + (_korean(number % size) if number % size else "")
    return _SINO[number]
