"""An answer's text as HTML, in which each figure says which fact it is."""

import re

from tagtalk.chat.answer import Answer
from tagtalk.render.markup import markdown_to_html

# Unicode's noncharacters go through Markdown as letters would, and are in no one's text.
_OPEN, _NAMED, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_UNMARKED = str.maketrans(dict.fromkeys(_OPEN + _NAMED + _CLOSE, "\ufffd"))


def cited_html(answer: Answer) -> str:
    text = answer.text.translate(_UNMARKED)
    for one in sorted(answer.citations, key=lambda one: -one["start"]):
        start, end = one["start"], one["end"]
        text = f"{text[:start]}{_OPEN}{one['fact']}{_NAMED}{text[start:end]}{_CLOSE}{text[end:]}"
    marked = re.sub(
        rf"{_OPEN}(f\d+){_NAMED}([^<>{_CLOSE}]*){_CLOSE}",
        r'<span data-fact="\1">\2</span>',
        markdown_to_html(text),
    )
    return re.sub(rf"{_OPEN}f\d+{_NAMED}|{_CLOSE}", "", marked)  # one that markup cut in two
