"""Says messages in one language and one time zone."""

import re
import string
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from tagtalk.domain.result import Duration, Fact, Message, Moment, Result, Value
from tagtalk.domain.times import NOMINAL, SECOND, Span
from tagtalk.wording import figures

FALLBACK_LANGUAGE = "en"
# These are readings as they were recorded, so they keep more digits than a computed figure.
_RECORDED = frozenset({"min", "max", "first", "last", "value", "threshold"})
# A Korean particle's form after a consonant, and after a vowel.
_PARTICLES = {"은": "는", "이": "가", "을": "를", "과": "와"}
# Only what Markdown would act on, so that names such as temp_max or Flow [m3/h] stay searchable.
_MARKDOWN = re.compile(
    r"[\\`*|]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|<(?=[^\s=\d])|&(?=#?\w+;)|~(?=~)|^[#>](?=.)"
)


@cache
def templates(language: str) -> dict[str, str]:
    """Every template of a language by dotted key. A plural has the keys `.one` and `.other`."""
    folder = files("tagtalk.wording") / "messages" / language
    if not folder.is_dir():
        return {}
    found: dict[str, str] = {}
    for file in folder.iterdir():
        if file.name.endswith(".toml"):
            found.update(_flatten(tomllib.loads(file.read_text("utf-8"))))
    return found


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, entry in table.items():
        if isinstance(entry, dict):
            yield from _flatten(entry, f"{prefix}{key}.")
        else:
            yield prefix + key, entry


class Voice:
    """Fills templates such as "The {stat} is **{value}**".

    A field may carry a format: `{name:cap}` capitalises, `{value:bare}` leaves out the unit,
    `{value:signed}` always shows the sign, and `{name:은}` adds the fitting Korean particle.
    A template with `one` and `other` forms is chosen by the value named `count`.
    """

    def __init__(self, language: str, zone: ZoneInfo) -> None:
        self.language = language if templates(language) else FALLBACK_LANGUAGE
        self.zone = zone

    def plain(self, value: Value) -> str:
        return self._say(value, markdown=False)

    def markdown(self, value: Value) -> str:
        return self._say(value, markdown=True)

    def answer(self, result: Result) -> str:
        """The result's lines as Markdown paragraphs and lists, then its warnings."""
        text = ""
        warnings = [Message("warning", text=warning) for warning in result.warnings]
        previous = ""
        for line in map(self.markdown, [*result.lines, *warnings]):
            if text:
                text += "\n" if _is_item(line) and _is_item(previous) else "\n\n"
            text += line
            previous = line
        return text

    def _say(self, value: Value, markdown: bool, form: str = "") -> str:
        match value:
            case None:
                return ""
            case str():
                one_line = " ".join(value.split())
                return _MARKDOWN.sub(r"\\\g<0>", one_line) if markdown else one_line
            case int() | float():
                return ("+" if form == "signed" and value > 0 else "") + figures.number(value)
            case Fact():
                return self._fact(value, markdown, form)
            case Moment():
                return figures.moment(value, self.zone)
            case Span():
                first, last = figures.span_ends(value, self.zone)
                return first if first == last else self.plain(Message("span", a=first, b=last))
            case Duration(length, unit):
                if unit is None and 0 < abs(length) < SECOND:
                    return f"{figures.number(length / 1e6)} ms"
                unit = unit or figures.fitting_unit(length)
                return self.plain(Message(f"length.{unit}", count=length / NOMINAL[unit]))
            case Message():
                return self._fill(value, markdown)
        return ", ".join(filter(None, (self._say(item, markdown) for item in value)))

    def _fact(self, fact: Fact, markdown: bool, form: str) -> str:
        recorded = fact.statistic in _RECORDED
        text = figures.number(
            fact.value, figures.RECORDED_DIGITS if recorded else figures.COMPUTED_DIGITS
        )
        if form == "signed" and fact.value > 0:
            text = f"+{text}"
        if not fact.unit or form == "bare":
            return text
        if fact.unit in NOMINAL:
            return self.plain(Message(f"length.{fact.unit}", count=fact.value))
        return text + ("" if fact.unit == "%" else " ") + self._say(fact.unit, markdown)

    def _fill(self, message: Message, markdown: bool) -> str:
        template = self._template(message)
        if not markdown:
            template = template.replace("**", "")
        parts = []
        for literal, name, form, _ in string.Formatter().parse(template):
            parts.append(literal)
            if name:
                text = self._say(message.values[name], markdown, form or "")
                parts.append(_inflect(text, form or ""))
        return "".join(parts)

    def _template(self, message: Message) -> str:
        count = message.values.get("count")
        amount = count.value if isinstance(count, Fact) else count
        plural = f"{message.key}.{'one' if amount == 1 else 'other'}"
        for language in (self.language, FALLBACK_LANGUAGE):
            for key in (message.key, plural):
                if key in templates(language):
                    return templates(language)[key]
        raise KeyError(f"No template for the message {message.key!r}")


def _is_item(line: str) -> bool:
    return re.match(r"- |\d+\. ", line) is not None


def _inflect(text: str, form: str) -> str:
    if form == "cap":
        return text[:1].upper() + text[1:]
    if form not in _PARTICLES:
        return text
    last = re.sub(r"\([^()]*\)$", "", text).rstrip()[-1:]
    if "가" <= last <= "힣":
        return text + (form if (ord(last) - ord("가")) % 28 else _PARTICLES[form])
    if last.isdecimal():
        return text + (form if last in "013678" else _PARTICLES[form])
    return f"{text}{form}({_PARTICLES[form]})"
