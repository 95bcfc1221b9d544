"""Finds TQL in a question or an answer, whether it is right or only pretends to be."""

import re
from dataclasses import dataclass

from tagtalk.render.tql import names
from tagtalk.render.tql.parsing import MOST_CHARACTERS
from tagtalk.render.tql.tokens import tokens

_FENCED = re.compile(r"(?ms)(```|~~~)(?:[^\S\n]*(\w*)[^\S\n]*\n)?(.*?)(?:\1|\Z)")
_PRETENDED = "SRC|SOURCE|SINK|INPUT|OUTPUT"
_SOURCES = "|".join(sorted(names.SOURCES))
_STATEMENTS = "|".join(sorted(names.STATEMENTS))
# "CSV(comma-separated)" and "SQL (the language)" are prose; a call has code between its brackets.
_CODE = r"""\(\s*(?:[`'"{“‘]|[A-Za-z_]+\(|(?i:select)\s)"""
_START = re.compile(
    rf"(?<![A-Za-z0-9_.])(?:(?:{_PRETENDED}) ?[=:] ?(?:{_STATEMENTS})\b"
    rf"|(?:{_PRETENDED}|{_STATEMENTS}){_CODE}|ARGS\(\)"
    rf"|(?i:sql\(\s*[`'\"“‘]\s*(?:select|with|delete|drop|insert|update|create|alter)\s)"
    rf"|^[^\S\n]*(?i:(?:{_SOURCES})\((?:oscillator|linspace|json|csv|file)\())",
    re.MULTILINE,
)
_NEXT = re.compile(
    r"(?:\s|\\[nr]|[;|>.,→-]|//[^\n]*|(?<=\n)#[^\n]*)*(?:[A-Z]+ ?[=:] ?)?[A-Za-z_][A-Za-z0-9_]*\("
)


@dataclass(frozen=True)
class Found:
    """A script, and the place that it takes up with its fence."""

    text: str
    start: int
    end: int


def scripts_in(prose: str) -> list[Found]:
    """Fenced blocks that are marked or look like TQL, and runs of statements outside them."""
    found: list[Found] = []
    position = 0
    for fence in _FENCED.finditer(prose):
        found += _unfenced(prose, position, fence.start())
        language = (fence[2] or "").lower()
        starts = _START.search(fence[3])
        is_foreign = language in ("python", "py", "bash", "sh", "json", "go", "java")
        if language == "tql" or (starts and not is_foreign):
            found.append(Found(fence[3].strip(), *fence.span()))
        position = fence.end()
    return found + _unfenced(prose, position, len(prose))


def is_same(one: str, other: str) -> bool:
    """Whether two scripts differ only in comments and in the space between tokens."""
    return _essence(one) == _essence(other)


def _essence(script: str) -> list[str]:
    return [
        re.sub(r"\s*\n\s*", " ", token.text) if token.is_raw else token.text
        for token in tokens(script)
        if token.kind != "newline"
    ]


def _unfenced(prose: str, position: int, limit: int) -> list[Found]:
    found = []
    while start := _START.search(prose, position, limit):
        end = max(start.end(), _run_end(prose, start.start(), limit))
        found.append(Found(prose[start.start() : end].strip(), start.start(), end))
        position = end
    return found


def _run_end(prose: str, position: int, limit: int) -> int:
    """Where the calls that follow one another end. One that never closes takes all the rest."""
    longest = position + MOST_CHARACTERS
    while opening := _NEXT.match(prose, position, limit):
        position, depth = opening.end(), 1
        for token in tokens(prose[position : min(limit, longest)]):
            depth += {"(": 1, ")": -1}.get(token.kind, 0)
            if depth == 0:
                position += token.end
                break
        else:
            return limit
    return position
