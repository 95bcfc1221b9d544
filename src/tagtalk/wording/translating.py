"""Errors and notes on files are written, logged and stored in English. This says them otherwise.

`translations/<language>.toml` lists English sentences, and phrases that stand inside them, each
with its translation. A sentence that is not listed stays as it is. In the English:

- `{n}`, `{m}` and `{k}` stand for numbers, and any other `{field}` for text that is kept.
- `{*field}` stands for a listed phrase or sentence.
- `{?field}` stands for items with commas between, of which the listed phrases are translated.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

FIELD = re.compile(r"\{([*?]?)(\w+)\}")
_LONGEST = 4000  # characters, which bounds the work of matching
_QUOTED = re.compile(r"""(?<![^\s(])(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)""")
_HIDDEN = re.compile("\0([0-9]+)\0")
_BETWEEN_SENTENCES = re.compile(r"(?<=\S\.) (?![^(]*\))")


class _Entry(NamedTuple):
    english: re.Pattern[str]
    marks: dict[str, str]  # by field
    translation: str


def translated(text: str, language: str) -> str:
    if not listed(language) or len(text) > _LONGEST or "\0" in text:
        return text
    quotations: list[str] = []  # the user's own text, which is neither split nor translated

    def hidden(found: re.Match[str]) -> str:
        quotations.append(found[0])
        return f"\0{len(quotations) - 1}\0"

    sentences = _BETWEEN_SENTENCES.split(_QUOTED.sub(hidden, text))
    said = " ".join(_looked_up(one, language, "sentences") or one for one in sentences)
    return _HIDDEN.sub(lambda found: quotations[int(found[1])], said)


@cache
def listed(language: str) -> dict[str, dict[str, str]]:
    """Its `sentences` and `phrases`, or nothing for a language that has no file."""
    file = files("tagtalk.wording") / "translations" / f"{language}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}


@cache
def _entries(language: str, kind: str) -> list[_Entry]:
    """Those that spell out the most come first."""

    def pattern(english: str) -> re.Pattern[str]:
        parts = FIELD.split(english)
        fields = (
            f"(?P<{name}>{'[0-9][0-9,.]*' if name in ('n', 'm', 'k') else '.+?'})"
            for name in parts[2::3]
        )
        pairs = zip(map(re.escape, parts[::3]), [*fields, ""], strict=True)
        return re.compile("".join(words + field for words, field in pairs))

    own = listed(language)[kind]
    return [
        _Entry(pattern(one), {name: mark for mark, name in FIELD.findall(one)}, own[one])
        for one in sorted(own, key=lambda english: -len(FIELD.sub("", english)))
    ]


def _looked_up(text: str, language: str, kind: str) -> str | None:
    for english, marks, translation in _entries(language, kind):
        if found := english.fullmatch(text):
            values = {name: _field(found[name], mark, language) for name, mark in marks.items()}
            if None not in values.values():
                return translation.format_map(values)
    return None


def _field(text: str, mark: str, language: str) -> str | None:
    if not mark:
        return text
    if mark == "*":
        return _looked_up(text, language, "sentences") or _looked_up(text, language, "phrases")
    return ", ".join(_looked_up(item, language, "phrases") or item for item in text.split(", "))
