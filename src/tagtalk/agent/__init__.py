"""A small agent library. The model says what is wanted; code checks it, does it, and checks
what is said about it.

`tagtalk.agent.providers` has the models, `tagtalk.agent.mcp` mounts MCP servers, and
`tagtalk.agent.testing` has a scripted model.
"""

from ._agent import Agent, Run
from ._error_words import ErrorWords
from ._errors import (
    AgentError,
    Failure,
    FalseReport,
    InvalidOutput,
    LimitReached,
    ModelError,
    Rejected,
    TransientError,
    UnknownOutcome,
    UsageError,
)
from ._journal import Journal
from ._limits import Limits
from ._messages import (
    Call,
    Message,
    ModelMessage,
    ToolResult,
    Usage,
    UserMessage,
    dump_history,
    load_history,
)
from ._model import Model, ModelRequest, ToolSpec
from ._record import (
    CallFinished,
    CallStarted,
    Context,
    Event,
    Finished,
    Fix,
    GuardFired,
    ModelAsked,
    Record,
    Reply,
    Retrying,
    Step,
)
from ._tool import Output, Tool, tool

__all__ = [
    "Agent",
    "AgentError",
    "Call",
    "CallFinished",
    "CallStarted",
    "Context",
    "ErrorWords",
    "Event",
    "Failure",
    "FalseReport",
    "Finished",
    "Fix",
    "GuardFired",
    "InvalidOutput",
    "Journal",
    "LimitReached",
    "Limits",
    "Message",
    "Model",
    "ModelAsked",
    "ModelError",
    "ModelMessage",
    "ModelRequest",
    "Output",
    "Record",
    "Rejected",
    "Reply",
    "Retrying",
    "Run",
    "Step",
    "Tool",
    "ToolResult",
    "ToolSpec",
    "TransientError",
    "UnknownOutcome",
    "Usage",
    "UsageError",
    "UserMessage",
    "dump_history",
    "load_history",
    "tool",
]
