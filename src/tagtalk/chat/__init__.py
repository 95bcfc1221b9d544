"""Puts the parts together for one user. This is all that the page, the CLI and MCP may call."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tagtalk.chat.answer import Answer, Step
from tagtalk.chat.cited_html import cited_html
from tagtalk.chat.workspace import Workspace, connect
from tagtalk.render.charts import plotly_js
from tagtalk.wording.translating import translated

if TYPE_CHECKING:
    from tagtalk.chat.conversation import MOST_QUESTION_CHARACTERS, Chat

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


def __getattr__(name: str) -> Any:
    # On first use, so that a command which asks nothing does not wait for the planners to load.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("tagtalk.chat.conversation"), name)
