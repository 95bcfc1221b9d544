"""Says messages in one language and one time zone."""

import string
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from tagtalk.domain.result import (
    Code,
    Duration,
    Fact,
    Link,
    Message,
    Moment,
    Quotation,
    Result,
    Value,
)
from tagtalk.domain.times import NOMINAL, SECOND, Span
from tagtalk.wording import figures, korean, markdown
from tagtalk.wording.translating import translated

FALLBACK_LANGUAGE = "en"
# These are readings as they were recorded, so they keep more digits than a computed figure.
_RECORDED = frozenset({"min", "max", "first", "last", "value", "threshold"})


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

    A template with `one` and `other` forms is chosen by the value named `count`. A field that comes
    out empty takes a space beside it away. A field may carry a format:

    - `cap` capitalises, but never the user's own text.
    - `bare` gives a figure without its unit, or of a phrase only its `count`.
    - `and` joins a list as in a sentence.
    - A Korean particle, such as `은`, is added in the form that fits.
    - Any other is a grammatical form. It takes the template `form.<format>.<key>` if the language
      has one, or else wraps the phrase in `form.<format>.other`.
    """

    def __init__(self, language: str, zone: ZoneInfo) -> None:
        self.language = language if templates(language) else FALLBACK_LANGUAGE
        self.zone = zone

    def plain(self, value: Value) -> str:
        return self._say(value, _Manner(is_markdown=False))

    def markdown(self, value: Value) -> str:
        said = self._say(value, _Manner(is_markdown=True))
        return said if said.startswith(("```", "> ")) else markdown.with_bold_closed(said)

    def answer(self, result: Result) -> str:
        """The result's lines as Markdown paragraphs and lists, then its warnings."""
        warnings = [Message("warning", text=warning) for warning in result.warnings]
        return markdown.joined(map(self.markdown, [*result.lines, *warnings]))

    def _say(self, value: Value, manner: "_Manner") -> str:
        match value:
            case None:
                return ""
            case str():
                one_line = " ".join(value.split())
                return markdown.escaped(one_line) if manner.is_markdown else one_line
            case int() | float():
                return figures.number(value)
            case Fact():
                return self._fact(value, manner.is_markdown, manner.form)
            case Moment():
                return figures.moment(value, self.zone)
            case Span():
                return self._phrase(self._span(value), manner)
            case Duration(length, unit):
                if unit is None and 0 < abs(length) < SECOND:
                    return f"{figures.number(length / 1e6)} ms"
                unit = unit or figures.fitting_unit(length)
                return self.plain(Message(f"length.{unit}", count=length / NOMINAL[unit]))
            case Message():
                return self._phrase(value, manner)
            case Link(text, url):
                said = self._say(text, manner)
                return markdown.link(said, url) if manner.is_markdown else said
            case Code(text, language):
                return markdown.code_block(text, language) if manner.is_markdown else text
            case Quotation(text):
                return markdown.quotation(text) if manner.is_markdown else text
        return self._list(value, manner)

    def _list(self, items: Sequence[Value], manner: "_Manner") -> str:
        said: list[str] = []
        for item in items:
            if text := self._say(item, manner._replace(is_capital=False) if said else manner):
                said.append(text)
        if manner.form == "and" and len(said) > 1:
            return self._template("and").format(most=", ".join(said[:-1]), last=said[-1])
        return (" " if manner.form == "adverb" else ", ").join(said)

    def _span(self, span: Span) -> Message:
        first, last = figures.span_ends(span, self.zone)
        if first != last:
            return Message("span", a=first, b=last)
        return Message(f"whole.{('year', 'month', 'day')[first.count('-')]}", a=first)

    def _fact(self, fact: Fact, is_markdown: bool, form: str) -> str:
        recorded = fact.statistic in _RECORDED
        text = figures.number(
            fact.value, figures.RECORDED_DIGITS if recorded else figures.COMPUTED_DIGITS
        )
        if not fact.unit or form == "bare":
            return text
        if fact.unit in NOMINAL:
            return self.plain(Message(f"length.{fact.unit}", count=fact.value))
        return text + ("" if fact.unit == "%" else " ") + self._say(fact.unit, _Manner(is_markdown))

    def _phrase(self, message: Message, manner: "_Manner") -> str:
        count = message.values.get("count")
        if manner.form == "bare" and count is not None:
            return self._say(count, manner)
        own = templates(self.language)
        template = own.get(f"form.{manner.form}.{message.key}")
        if template is None and (wrapper := own.get(f"form.{manner.form}.other")):
            return self._fill(wrapper, {"text": message}, manner)
        if template is None:
            template = self._template(
                message.key, count.value if isinstance(count, Fact) else count
            )
        return self._fill(template, message.values, manner)

    def _fill(self, template: str, values: Mapping[str, Value], manner: "_Manner") -> str:
        if not manner.is_markdown:
            template = template.replace("**", "")
        text, follows_nothing = "", False
        for literal, name, form, _ in string.Formatter().parse(template):
            literal = literal.removeprefix(" ") if follows_nothing else literal
            text += _capital(literal) if manner.is_capital and not text else literal
            if not name:
                continue
            is_capital = form == "cap" or (manner.is_capital and not text)
            value = values[name]
            if name == "reason" and isinstance(value, str):  # an error's own words
                value = translated(value, self.language)
            said = self._say(value, _Manner(manner.is_markdown, form or "", is_capital))
            follows_nothing = not (said or text)
            if form in korean.PARTICLES:
                said = korean.with_particle(said, form)
            text = text + said if said else text.removesuffix(" ")
        return text

    def _template(self, key: str, count: Value = None) -> str:
        plural = f"{key}.{'one' if count == 1 else 'other'}"
        for language in (self.language, FALLBACK_LANGUAGE):
            for candidate in (key, plural):
                if candidate in templates(language):
                    return templates(language)[candidate]
        raise KeyError(f"No template for the message {key!r}")


class _Manner(NamedTuple):
    is_markdown: bool
    form: str = ""
    is_capital: bool = False


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
