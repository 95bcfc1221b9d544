"""Serves a chat and its read-only tools to an MCP client, such as Claude Desktop."""

import asyncio
import json
from contextlib import aclosing
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from tagtalk.agent import ToolSpec
from tagtalk.chat import MOST_QUESTION_CHARACTERS, Answer, Chat
from tagtalk.domain.errors import TagtalkError, UsageError

MOST_ROWS = 50  # of each table, and of facts: a result goes into someone's context window

_INSTRUCTIONS = (
    "Tagtalk computes figures from the user's time-series data, and never changes it. "
    "Quote its figures and its assumptions; do not work figures out from a table that was cut."
)
_ASK = ToolSpec(
    "ask",
    "Ask about the data in English or Korean, such as: what tags are there? "
    "A question may follow up on the one before it.",
    {
        "type": "object",
        "properties": {"question": {"type": "string", "maxLength": MOST_QUESTION_CHARACTERS}},
        "required": ["question"],
    },
)
_LEFT_OUT = ("question", "steps", "guards", "suggestions")


def serve(chat: Chat) -> None:
    """Answer on standard input and output, until the client hangs up."""

    async def run() -> None:
        server = build(chat)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())


def build(chat: Chat) -> Server[Any]:
    specs = {tool.name: tool.spec for tool in chat.tools() if not tool.writes} | {"ask": _ASK}
    one_question_at_a_time = asyncio.Lock()  # each may build on the last

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=spec.name,
                    description=spec.description,
                    input_schema=spec.parameters,
                    annotations=_hints(spec),
                )
                for spec in specs.values()
            ]
        )

    async def answer(name: str, arguments: dict[str, Any]) -> Answer:
        if name not in specs:
            raise UsageError(f"There is no tool {name[:80]!r}. Tools: {', '.join(specs)}.")
        if name != "ask":
            return await chat.call_tool(name, arguments)
        if arguments.keys() != {"question"} or not isinstance(arguments["question"], str):
            raise UsageError("ask takes one argument, question, which is a text.")
        async with one_question_at_a_time, aclosing(chat.stream(arguments["question"])) as events:
            return [event async for event in events if isinstance(event, Answer)][-1]

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            found = await answer(params.name, params.arguments or {})
        except TagtalkError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        data = _bounded(found)
        # Some clients show their model only the text, so the data goes there too.
        texts = (found.text, json.dumps(data, ensure_ascii=False, separators=(",", ":")))
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in texts],
            structured_content=data,
            is_error=found.outcome == "failed",
        )

    return Server(
        "tagtalk",
        version=version("tagtalk"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _hints(spec: ToolSpec) -> types.ToolAnnotations:
    """A question can teach, make things or say yes, so a client should not wave `ask` through."""
    return types.ToolAnnotations(read_only_hint=spec is not _ASK, open_world_hint=False)


def _bounded(answer: Answer) -> dict[str, Any]:
    """The answer as data, with a note of whatever had to be cut."""
    data = {key: value for key, value in answer.to_dict().items() if key not in _LEFT_OUT}
    data["facts"] = [
        {key: value for key, value in fact.items() if key != "query"}
        for fact in answer.facts[:MOST_ROWS]
    ]
    data["tables"] = [
        {
            "kind": table["kind"],
            "columns": table["columns"],
            "rows": table["rows"][:MOST_ROWS],
            "truncated": table["truncated"] or len(table["rows"]) > MOST_ROWS,
        }
        for table in answer.tables
    ]
    if len(answer.facts) > MOST_ROWS or any(table["truncated"] for table in data["tables"]):
        data["note"] = f"Cut to at most {MOST_ROWS} rows and facts. Narrow the request for others."
    return data
