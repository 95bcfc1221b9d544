"""Real MCP servers behind the wall: in this process, on stdio and over HTTP."""

import asyncio
import socket
import sys
import threading

import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from tagtalk.agent import Call, ErrorWords, Rejected, TransientError, UsageError
from tagtalk.agent.mcp import McpServer
from tests.agent.support import scripted, statuses


class Address(BaseModel):
    postcode: str


@pytest.fixture
def depot():
    server = MCPServer("depot", log_level="CRITICAL")
    server.received, server.errors = [], []

    @server.tool(name="parcel.send")
    def send(weight: int = 1, to: Address | None = None) -> str:
        server.received.append((weight, to))
        if server.errors:
            raise server.errors.pop(0)
        return "Sent."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def track() -> dict:
        return {"오류": "없는 품목입니다"}

    return server


def test_a_mounted_tool_meets_fixers_schema_and_validators(depot):
    with McpServer(depot) as server:
        send = server.tool("parcel.send", approval=False)

        @send.validator
        def light_enough(weight):
            if weight > 30:
                raise Rejected("Too heavy.")

        tries = [{"weight": 31}, {"to": {}}, {"colour": 1}, {"To": '{"postcode": "06236"}'}]
        agent = scripted([Call("parcel_send", t) for t in tries], "Sent.", tools=[send])
        assert statuses(agent.run_sync("Send")) == ["refused", "invalid", "invalid", "ok"]
    assert depot.received == [(1, Address(postcode="06236"))]
    assert "postcode" in str(send.spec.parameters)
    assert "$ref" not in str(send.spec.parameters)


@pytest.mark.parametrize("trust", [False, True])
def test_hints_count_only_if_trusted(depot, trust):
    with McpServer(depot, trust_hints=trust) as server:
        settings = {tool.name: (tool.writes, tool.approval) for tool in server.tools()}
    assert settings == {"parcel_send": (True, True), "track": (not trust, not trust)}


@pytest.mark.parametrize(
    ("error", "writes", "status", "tries"),
    [
        (ToolError("Connection reset"), False, "ok", 2),
        (ToolError("réessayez"), False, "ok", 2),
        (ToolError("재고가 모자랍니다"), False, "refused", 1),
        (ToolError("Timed out: not found"), False, "refused", 1),
        (KeyError("a crash, which the server masks"), False, "failed", 1),
        (ToolError("재고가 모자랍니다"), True, "refused", 1),
        (ToolError("Connection reset"), True, "unknown", 1),
        (ToolError("시간 초과: 응답이 없습니다"), True, "unknown", 1),
    ],
)
def test_an_error_text_decides_the_remedy(depot, error, writes, status, tries):
    depot.errors.append(error)
    with McpServer(depot, errors=ErrorWords(transient=["réessayez"])) as server:
        send = server.tool("parcel.send", rename="send", writes=writes, approval=False)
        reply = scripted(Call("send"), "Well.", tools=[send]).run_sync("Send")
    assert (statuses(reply), len(depot.received)) == ([status], tries)


def test_an_error_dressed_as_a_result_is_an_error(depot):
    with McpServer(depot, trust_hints=True) as server:
        reply = scripted(Call("track"), "No.", tools=server.tools()).run_sync("Track")
    assert statuses(reply) == ["refused"]


def test_over_http_and_after_the_server_has_gone(depot):
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    web = uvicorn.Server(uvicorn.Config(depot.streamable_http_app(), log_config=None))
    thread = threading.Thread(target=web.run, args=[[listener]], daemon=True)
    thread.start()

    async def talk():
        async with McpServer(url) as server:
            agent = scripted(tools=[server.tool("parcel.send", writes=False)])
            first = await agent.call("parcel_send", {"weight": 2})
            web.should_exit = True
            await asyncio.to_thread(thread.join)
            return first, await agent.call("parcel_send", {})

    first, second = asyncio.run(talk())
    assert (first.value, depot.received) == ("Sent.", [(2, None)])
    assert (second.status, second.failure.kind) == ("failed", "transient")


DIES_ONCE = """
import os, pathlib, sys
from mcp.server.mcpserver import MCPServer

server, mark = MCPServer("fragile"), pathlib.Path(sys.argv[1])

@server.tool()
def read() -> str:
    if not mark.exists():
        mark.touch()
        os._exit(1)
    return "Read."

server.run()
"""


def test_a_stdio_server_that_dies_is_started_again(tmp_path):
    with McpServer([sys.executable, "-c", DIES_ONCE, tmp_path / "mark"]) as server:
        agent = scripted(Call("read"), "Done.", tools=[server.tool("read", writes=False)])
        reply = agent.run_sync("Read")
    assert (reply.record.steps[0].text, len(reply.record.retries)) == ("Read.", 1)


def test_mistakes_are_named(depot, tmp_path):
    with pytest.raises(UsageError, match="list of its words"):
        McpServer("python server.py")
    with pytest.raises(UsageError, match="not open"):
        McpServer(depot).tools()
    for command in ([tmp_path / "absent"], [sys.executable, "-c", "input(); input(); input()"]):
        with pytest.raises(TransientError, match="Check its command"):
            McpServer(command, timeout=0.3).__enter__()
    with McpServer(depot) as server:
        with pytest.raises(UsageError, match=r"It has: parcel\.send, track"):
            server.tool("steal")
        with pytest.raises(UsageError, match="no argument 'key'"):
            server.tool("parcel.send", write_id_as="key")
