"""Mends the slips that models and people make in TQL. Each changes spelling, not meaning."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from tagtalk.domain.result import Message
from tagtalk.render.tql import names
from tagtalk.render.tql.edits import Edit, applied
from tagtalk.render.tql.mending_sql import SQL_MENDS
from tagtalk.render.tql.parsing import MOST_CHARACTERS, Malformed, parse
from tagtalk.render.tql.tokens import Token, quoted, raw, tokens

_STATEMENTS = {name.lower(): name for name in names.STATEMENTS}
_HELPERS = {name.lower(): name for name in names.HELPERS}
_CONSTANTS = {"true": "true", "false": "false", "null": "NULL", "none": "NULL"}
_ROLE = r"(?:SRC|SOURCE|MAP|SINK|INPUT|OUTPUT)"
_QUOTED_OR_BREAK = re.compile(
    r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|(?P<break>(?:\\r)?\\[nt])"""
)
_LOOSE_SQL = re.compile(
    r"""(?isx) \bSQL\(\s* (?P<all> (?P<quote>['"]?) \s* (?P<sql>SELECT\s[^`]*?) (?P=quote) )
    (?= \s*\) [\s;]* (?:(?-i:[A-Z][A-Z_]+\()|\Z) )"""
)


@dataclass(frozen=True)
class Mended:
    text: str
    changes: tuple[Message, ...]


def mend(script: str) -> Mended:
    """A script with no slip comes back as it is. What comes back has yet to be checked."""
    if len(script) > MOST_CHARACTERS:
        return Mended(script, ())
    script = script.replace("\r\n", "\n").strip()
    changes: dict[str, Message] = {}
    for step in _STEPS:
        edits = list(step(script))
        script = applied(script, edits)
        changes |= {repr(note): note for edit in edits for note in edit.notes}
    return Mended(script, tuple(changes.values()))


def _curly_quotes(script: str) -> Iterator[Edit]:
    curly = [token for token in tokens(script) if token.kind == "stray" and token.text in "“”‘’"]
    for token in curly:
        yield _edit(token, '"' if token.text in "“”" else "'", "quotes")


def _escaped_quotes(script: str) -> Iterator[Edit]:
    """A script that was escaped for JSON once too often."""
    if any(script.startswith('\\"', t.start) for t in tokens(script) if t.kind == "stray"):
        for found in re.finditer(r'\\(["\\])', script):
            yield Edit(*found.span(), found[1], (Message("tql.mended.quotes"),))


def _escaped_lines(script: str) -> Iterator[Edit]:
    """Backslash and n for a line break. In a quoted string that is what it is meant to be."""
    note = (Message("tql.mended.line_breaks"),)
    is_flat = "\n" not in script
    for token in tokens(script):
        if token.kind == "stray" and script.startswith(("\\n", "\\t", "\\r"), token.start):
            blank = {"n": "\n", "t": " ", "r": ""}[script[token.end]]
            yield Edit(token.start, token.end + 1, blank, note)
        elif token.is_raw and (is_flat or re.match(r"(?i)`(\s|\\n)*select", token.text)):
            for found in _QUOTED_OR_BREAK.finditer(script, token.start, token.end):
                if found["break"]:
                    yield Edit(*found.span(), "\n" if found[0][-1] == "n" else " ", note)


def _loose_sql(script: str) -> Iterator[Edit]:
    """SQL with no quotes, or in quotes that it holds itself or that span lines."""
    for found in _LOOSE_SQL.finditer(script):
        if not _parses(f"SQL({found['all']})"):
            yield Edit(*found.span("all"), raw(found["sql"]), (Message("tql.mended.backticks"),))


def _roles(script: str) -> Iterator[Edit]:
    """SRC=SQL(...) and SINK(CHART(...)): the manual's words for a statement's place."""
    outer = [token for token, depth in _with_depth(script) if depth == 0]
    for place, token in enumerate(outer):
        note = (Message("tql.mended.role", name=token.text),)
        rest = script[token.start : token.start + 80]
        if label := re.match(rf"{_ROLE}\s*[=:]\s*(?=\w+\()", rest):
            yield Edit(token.start, token.start + label.end(), "", note)
        elif (wrap := re.match(rf"{_ROLE}\(\s*(?=[A-Z_]+\()", rest)) and outer[place + 2 :]:
            yield Edit(token.start, token.start + wrap.end(), "", note)
            yield Edit(outer[place + 2].start, outer[place + 2].end, "", note)


def _separators(script: str) -> Iterator[Edit]:
    """Nothing but a line break stands between two statements."""
    outer = [token for token, depth in _with_depth(script) if depth == 0]
    for place, closing in enumerate(outer):
        if closing.kind != ")":
            continue
        end = place + 1
        while end < len(outer) and outer[end].text in ("\n", *";|>-.,→"):
            end += 1
        between = outer[place + 1 : end]
        for token in between:
            if token.kind != "newline":
                yield _edit(token, "", "one_line")
        is_unbroken = all(token.kind != "newline" for token in between)
        if end < len(outer) and outer[end].kind == "name" and is_unbroken:
            start = between[-1].end if between else closing.end
            yield Edit(start, outer[end].start, "\n", (Message("tql.mended.one_line"),))


def _last_commas(script: str) -> Iterator[Edit]:
    for token, following in pairwise(t for t in tokens(script) if t.kind != "newline"):
        if (token.kind, following.kind) == (",", ")"):
            yield _edit(token, "", "comma")


def _case(script: str) -> Iterator[Edit]:
    for token, depth in _with_depth(script):
        if token.kind != "name":
            continue
        is_call = script[token.end : token.end + 20].lstrip().startswith("(")
        known = _STATEMENTS if depth == 0 else _HELPERS if is_call else _CONSTANTS
        meant = known.get(token.text.lower(), token.text)
        if meant != token.text:
            yield _edit(token, meant, "case", said=token.text, meant=meant)


def _in_sql(mend_sql: Callable[[str], Iterable[Edit]]) -> Callable[[str], Iterator[Edit]]:
    def step(script: str) -> Iterator[Edit]:
        seen = [token for token in tokens(script) if token.kind != "newline"]
        for name, opening, string in zip(seen, seen[1:], seen[2:], strict=False):
            if (name.text, opening.kind, string.kind) != ("SQL", "(", "string"):
                continue
            if edits := list(mend_sql(string.content)):
                sql = applied(string.content, edits)
                spelt = string.text[0] + sql + string.text[-1] if string.is_raw else _requoted(sql)
                yield Edit(string.start, string.end, spelt, sum((e.notes for e in edits), ()))

    return step


def _requoted(sql: str) -> str:
    return raw(sql) if "'" in sql else quoted(sql)


def _missing_sink(script: str) -> Iterator[Edit]:
    statements = parse(script) if _parses(script) else []
    if statements and statements[0].name in names.SOURCES:
        last = statements[-1].name
        if len(statements) == 1 or last in names.MAPS - names.SINKS:
            yield Edit(len(script), len(script), "\nCSV()", (Message("tql.mended.sink"),))


def _with_depth(script: str) -> Iterator[tuple[Token, int]]:
    """A parenthesis has the depth of what stands around it."""
    depth = 0
    for token in tokens(script):
        depth -= token.kind == ")"
        yield token, depth
        depth += token.kind == "("


def _parses(script: str) -> bool:
    try:
        parse(script)
    except Malformed:
        return False
    return True


def _edit(token: Token, text: str, kind: str, **values: str) -> Edit:
    return Edit(token.start, token.end, text, (Message(f"tql.mended.{kind}", **values),))


# Quotes come first, because each later step has to know what is a string.
_STEPS = (
    _curly_quotes,
    _escaped_quotes,
    _escaped_lines,
    _loose_sql,
    _roles,
    _separators,
    _last_commas,
    _case,
    *map(_in_sql, SQL_MENDS),
    _missing_sink,
)
