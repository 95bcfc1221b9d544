"""What errands have delivered, and so what an answer may point to, show or quote."""

import re
from collections.abc import Iterator

from tagtalk.analyst.turn import Finding, Turn
from tagtalk.domain.result import Link, Message, Passage, Value

CODE_BLOCK = re.compile(r"(?ms)^[ >]*(```+|~~~+)[^\n]*\n(.*?)(?:^[ >]*\1[^\n]*|\Z)")


def wanted(turn: Turn) -> str | None:
    """The errand that the question asks for, as the rules read it."""
    call = turn.planned_call
    return call.tool.partition("_")[0] if call else None  # tql_for is the rules' form of tql


def delivered(turn: Turn, errand: str) -> list[Finding]:
    return [finding for finding in turn.answered if finding.errand == errand]


def passages(turn: Turn) -> list[Passage]:
    return [passage for finding in (*turn.findings, *turn.earlier) for passage in finding.passages]


def links_in(value: Value) -> Iterator[Link]:
    if isinstance(value, Link):
        yield value
    elif isinstance(value, Message):
        yield from links_in(list(value.values.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from links_in(item)


def is_quoted(text: str, turn: Turn) -> bool:
    """Whether a manual has these very words, in whatever layout."""
    words = _squeezed(text)
    return bool(words) and any(words in _squeezed(passage.text) for passage in passages(turn))


def blanked(text: str, turn: Turn) -> str:
    """The text with spaces in place of what tools gave whole: addresses, scripts and quotations."""
    findings = [*turn.findings, *turn.earlier]
    if not any(finding.errand for finding in findings):
        return text
    scripts = {_squeezed(finding.script) for finding in findings if finding.script}

    def unless_made_up(found: re.Match[str], content: str) -> str:
        is_backed = _squeezed(content) in scripts or is_quoted(content, turn)
        return re.sub(r"\S", " ", found[0]) if is_backed else found[0]

    text = CODE_BLOCK.sub(lambda found: unless_made_up(found, found[2]), text)
    text = re.sub(r"(?m)^ *>.*", lambda found: unless_made_up(found, found[0]), text)
    for finding in findings:
        for link in links_in(finding.result.lines):
            whole = finding.voice.markdown(link)
            address = whole[whole.rindex("](") :]
            text = text.replace(whole, " " * len(whole)).replace(address, " " * len(address))
            bare = rf"(?<![\w/.]){re.escape(link.url)}(?![\w/?#=&%-]|\.\w)"
            text = re.sub(bare, " " * len(link.url), text)
    return text


def _squeezed(text: str) -> str:
    return "".join(re.sub(r"(?m)^ *>", "", text).split())
