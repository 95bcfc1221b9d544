"""Cuts a script into tokens. Any text can be cut, so that a broken script can still be mended."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""(?mx) (?P<comment> //[^\n]* | ^[^\S\n]*\#[^\n]* )
    | (?P<newline> \n ) | (?P<space> [^\S\n]+ )
    | (?P<string> '(?:[^'\\\n]|\\.)*' | "(?:[^"\\\n]|\\.)*" | `[^`]*` )
    | (?P<number> 0x[0-9a-fA-F]+ | [0-9]+\.?[0-9]* | \.[0-9]+ )
    | (?P<name> [^\W\d_]\w* ) | (?P<variable> \$[^\W\d_]\w* )
    | (?P<operator> \?\? | && | \|\| | [=!<>]= | [=!]~ | << | >> | \*\* | [-+*/%<>&|^!~?:] )
    | (?P<sign> [(),] ) | (?P<unclosed> ['"`{] ) | (?P<stray> . )"""
)
_BRACE = re.compile(r"[{}]")
_ESCAPED = re.compile(r"\\(.)")


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # a group of _TOKEN, or the sign itself: "(", ")" or ","
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_raw(self) -> bool:
        return self.kind == "string" and self.text[0] in "`{"

    @property
    def content(self) -> str:
        """What a string stands for."""
        inner = self.text[1:-1]
        if self.is_raw:
            return inner
        return _ESCAPED.sub(lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), inner)


def tokens(script: str) -> Iterator[Token]:
    """Every token but spaces and comments."""
    position, is_broken = 0, False
    while found := _TOKEN.match(script, position):
        kind, position = found.lastgroup or "", found.end()
        if found[0] == "{" and not is_broken:
            end = _block_end(script, found.start())
            kind, position = ("string", end) if end else (kind, position)
            is_broken = not end  # searching again from each later brace would take square time
        if kind not in ("space", "comment"):
            text = script[found.start() : position]
            yield Token(text if kind == "sign" else kind, text, found.start())


def _block_end(script: str, start: int) -> int | None:
    """Neo counts braces, and takes no notice of quotes around them."""
    depth = 0
    for brace in _BRACE.finditer(script, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return None


def quoted(text: str) -> str:
    """A string of one line that stands for this text."""
    for plain, escaped in (("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\t", "\\t")):
        text = text.replace(plain, escaped)
    return f"'{text}'"


def raw(text: str) -> str:
    """The text in backticks, which keep its lines, if it can stand there."""
    is_changed = "`" in text or re.search(r"(?m)^\s*(#|//)", text)
    return quoted(text) if is_changed else f"`{text}`"
