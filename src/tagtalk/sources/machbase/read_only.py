"""Tells a statement that only reads from any other. Neo itself runs whatever it is sent.

This works on words, not on a parse tree: no parser at hand knows Machbase's dialect, and a rule on
words refuses whatever it cannot be sure of.
"""

import re
from collections.abc import Iterator

_WORD = re.compile(
    r"""(?sx) (?P<space> \s+ | --[^\r\n]* | /\*.*?\*/ )
    | (?P<text> '(?:[^']|'')*' ) | (?P<quoted> "(?:[^"]|"")*" )
    | (?P<word> [^\W\d][\w$]* ) | (?P<number> \d+(?:\.\d*)?(?:[eE][-+]?\d+)? )
    | (?P<unclosed> ['"] | /\* ) | (?P<sign> . )"""
)
# LOAD, SAVE and their like are fine names for a column, and only begin a statement.
WRITING = frozenset(
    {"INSERT", "UPDATE", "DELETE", "MERGE", "INTO", "CREATE", "ALTER", "DROP", "TRUNCATE"}
    | {"GRANT", "REVOKE", "EXEC", "EXECUTE", "NEXTVAL"}
)


def words(sql: str) -> Iterator[re.Match[str]]:
    """Each word, literal and sign, without spaces and comments. `lastgroup` says which it is."""
    return (found for found in _WORD.finditer(sql) if found.lastgroup != "space")


def only_reads(sql: str) -> bool:
    """Whether it is a single SELECT, however the server reads its quotes and comments."""
    found = list(_WORD.finditer(sql))
    if "\0" in sql or any(word.lastgroup == "unclosed" for word in found):
        return False
    spelt = [word[0].upper() for word in found if word.lastgroup != "space"]
    first = next((word for word in spelt if word != "("), "")
    if is_ambiguous(sql):  # then no text can be trusted to be only text
        spelt = re.findall(r"[A-Z]+|\S", sql.upper())
    while spelt and spelt[-1] == ";":
        spelt.pop()
    return first in ("SELECT", "WITH") and ";" not in spelt and WRITING.isdisjoint(spelt)


def is_ambiguous(sql: str) -> bool:
    return any(map(_may_end_elsewhere, _WORD.finditer(sql)))


def _may_end_elsewhere(found: re.Match[str]) -> bool:
    """A backslash before a quote, or a comment in a comment, is read differently by dialects."""
    if found.lastgroup in ("text", "quoted"):
        return "\\" + found[0][0] in found[0]
    return found[0][:2] == "/*" and "/*" in found[0][2:]
