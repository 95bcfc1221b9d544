"""Puts the parts together for one user. This is all that the page, the CLI and MCP may call."""

from tagtalk.chat.answer import Answer, Step
from tagtalk.chat.cited_html import cited_html
from tagtalk.chat.conversation import MOST_QUESTION_CHARACTERS, Chat
from tagtalk.chat.workspace import Workspace, connect
from tagtalk.render.charts import plotly_js
from tagtalk.wording.translating import translated

__all__ = [
    "MOST_QUESTION_CHARACTERS",
    "Answer",
    "Chat",
    "Step",
    "Workspace",
    "cited_html",
    "connect",
    "plotly_js",
    "translated",
]
