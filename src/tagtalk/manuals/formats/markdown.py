"""Markdown, also as site generators extend it."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tagtalk.manuals.formats import html
from tagtalk.manuals.formats.outline import Heading, Piece

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(\w[\w-]*\s*[:=].*?)\n\1[ \t]*\n", re.DOTALL)
_TITLE = re.compile(r"^title\s*[:=]\s*(.+)", re.MULTILINE)
# Hugo's {{< tabs >}}, Docusaurus's :::note, and a heading's {#name}.
_DIRECTIVE = re.compile(r"\{\{[<%][^{}]*[>%]\}\}|^:::\w*|\{#[\w-]+\}$")
_TAG = re.compile(r"</?(a|b|i|u|em|strong|code|kbd|br|sub|sup|span|img|font)\b|<!--", re.I)


def pieces(text: str) -> list[Piece]:
    title: list[Piece] = []
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        title = [Heading(0, named.strip("\"' ")) for named in _TITLE.findall(front[2])[:1]]
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(text)
    for token in tokens:
        for child in token.children or ():
            _tidy(child)
    return title + html.pieces(parser.renderer.render(tokens, parser.options, {}))


def _tidy(token: Token) -> None:
    if token.type == "text":
        token.content = _DIRECTIVE.sub("", token.content)
    elif token.type == "html_inline" and not _TAG.match(token.content):
        token.type = "text"  # a placeholder, as in "ping <address>"
