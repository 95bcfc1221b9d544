"""Writes Markdown in which the user's own text stays text."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import quote

# Only what Markdown would act on, so that names such as temp_max or Flow [m3/h] stay searchable.
_ACTIVE = re.compile(
    r"""[\\`*|]
    | (?<![^\W_])_ | _(?![^\W_])    # emphasis, which an underscore inside a word is not
    | \](?=[(\[:])                  # a link
    | <(?=[^\s=\d]|\S*>)            # HTML or an address
    | &(?=\#?\w+;)
    | ~(?=~)
    | ^[\#>](?=.) | ^[-+](?=\s)     # a heading, quotation or list""",
    re.VERBOSE,
)
_NUMBERED = re.compile(r"^(\d+)([.)]\s)")
_ITEM = re.compile(r"- |\d+\. ")
_BOLD = re.compile(r"\\.|\*\*((?:\\.|[^\\*])+)\*\*(?=(\w?))")


def escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", text))


def link(text: str, url: str) -> str:
    """`text` is Markdown already."""
    label = re.sub(r"\\.|[\[\]]", lambda found: found[0].rjust(2, "\\"), text)
    return f"[{label}]({quote(url, safe='/:#?&=%@+,;~')})"


def code_block(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_lines(text)}\n{fence}"


def quotation(text: str) -> str:
    return "> " + _lines(text).replace("\n", "\n> ")


def _lines(text: str) -> str:
    """Any kind of line break becomes the plain one, so that none can end a block unseen."""
    return "\n".join(text.strip("\n").splitlines())


def with_bold_closed(text: str) -> str:
    """Bold that ends in a sign needs a space to close before a letter: **5%** 입니다."""

    def closed(match: re.Match[str]) -> str:
        content, following = match.groups()
        needs_space = following and unicodedata.category(content[-1])[0] in "PS"
        return match[0] + " " if needs_space else match[0]

    return _BOLD.sub(closed, text)


def joined(lines: Iterable[str]) -> str:
    """Each line is a paragraph, except that neighbouring items make one list."""
    text = previous = ""
    for line in lines:
        if text:
            text += "\n" if _ITEM.match(line) and _ITEM.match(previous) else "\n\n"
        text, previous = text + line, line
    return text
