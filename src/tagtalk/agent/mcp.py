"""Puts an MCP server's tools behind the wall."""

import asyncio
import re
import threading
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from typing import Any, Self, TypeVar

import mcp
from mcp import types

from ._error_words import ErrorWords
from ._errors import Failure, InvalidOutput, Rejected, TransientError, UsageError
from ._record import Context
from ._scene import log
from ._tool import Output, Tool

__all__ = ["McpServer"]

T = TypeVar("T")


class McpServer:
    """A connection, for use in `with` or `async with`. If it drops, the next call reconnects.

    server: a command as a list (stdio), a URL (streamable HTTP), or whatever else the SDK's
        Client takes, such as StdioServerParameters with an environment.
    trust_hints: believe the server when it marks a tool read-only or not destructive. Otherwise
        every tool is a write that needs approval, until `tool()` is told better.
    errors: the words by which the server's error texts are classified.
    timeout: seconds to wait for the server to start, and for `call`.
    client_options: passed to the SDK's Client, such as `auth`.
    """

    def __init__(
        self,
        server: Any,
        *,
        trust_hints: bool = False,
        errors: ErrorWords | None = None,
        timeout: float = 60,
        **client_options: Any,
    ) -> None:
        if isinstance(server, str) and not server.startswith(("http://", "https://")):
            raise UsageError(f"{server!r} is not a URL. Give a command as a list of its words.")
        if isinstance(server, list | tuple):
            if not server:
                raise UsageError("The command is empty. Give the program and its arguments.")
            command, *words = map(str, server)
            server = mcp.StdioServerParameters(command=command, args=words)
        self._server, self._client_options = server, client_options
        self._trust_hints, self._errors = trust_hints, errors or ErrorWords()
        self._timeout = timeout
        self._listed: dict[str, types.Tool] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._connection: tuple[asyncio.Task[None], asyncio.Future[mcp.Client]] | None = None

    def __enter__(self) -> Self:
        # The SDK ties a client to one task. On a loop of its own, it serves any caller.
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._serve(started)], daemon=True
        )
        self._thread.start()
        self._loop, self._closing = started.result()
        try:
            self._listed = self._submit(self._list_tools()).result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if loop := self._loop:
            self._loop = None
            loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    async def __aenter__(self) -> Self:
        return await asyncio.to_thread(self.__enter__)

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.__exit__)

    def tools(self) -> list[Tool]:
        """All of the server's tools, with the default settings."""
        self._running_loop()
        return [self.tool(name) for name in self._listed]

    def tool(
        self,
        name: str,
        *,
        rename: str | None = None,
        writes: bool | None = None,
        approval: bool | None = None,
        timeout: float | None = None,
        write_id_as: str | None = None,
    ) -> Tool:
        """One of the server's tools, ready for validators, fixers and a check.

        write_id_as: the tool's idempotency-key argument. It is hidden from the model, and filled
            with the write's id.
        """
        self._running_loop()
        if name not in self._listed:
            raise UsageError(f"The server has no tool {name!r}. It has: {', '.join(self._listed)}.")
        listed = self._listed[name]
        hints = (self._trust_hints and listed.annotations) or types.ToolAnnotations()
        is_write = (bool(write_id_as) or not hints.read_only_hint) if writes is None else writes

        async def run(ctx: Context[Any], /, **arguments: Any) -> Output:
            key = {write_id_as: ctx.write_id} if write_id_as else {}
            try:
                return await self._call(name, arguments | key)
            except Rejected as refusal:
                # "Timed out: order not found" is not retried, but nor does it prove no change.
                if is_write and self._errors.hints_at_fault(str(refusal)):
                    raise Failure(str(refusal)) from refusal
                raise

        return Tool(
            run,
            name=rename or re.sub(r"^(?=[\d-])|[^\w-]", "_", name, flags=re.ASCII)[:64],
            description=listed.description or listed.title or name,
            schema=_without(listed.input_schema, write_id_as),
            writes=is_write,
            approval=is_write and hints.destructive_hint is not False
            if approval is None
            else approval,
            timeout=timeout,
            lock=lambda ctx: self,  # the state that it changes is the server's
        )

    async def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Read the server's state from a validator, check or guard. This is outside the wall.

        Returns the result's structured content if it has any, else its text.
        """
        try:
            async with asyncio.timeout(self._timeout):
                return (await self._call(name, dict(arguments or {}))).value
        except TimeoutError:
            raise TransientError(f"{name} timed out after {self._timeout:g} s.") from None

    async def _call(self, name: str, arguments: dict[str, Any]) -> Output:
        result = await asyncio.wrap_future(self._submit(self._request(name, arguments)))
        text = "\n".join(map(_as_text, result.content))
        value = text if result.structured_content is None else result.structured_content
        if isinstance(value, dict) and value.keys() == {"result"}:  # how the SDK wraps a non-object
            value = value["result"]
        if result.is_error or _ERROR_OBJECT.match(text):
            raise self._errors.classify(text or f"{name} failed and gave no reason.")
        return Output(text or str(value), value)

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        if self._loop is None:
            raise UsageError("The MCP server is not open. Use it inside `with McpServer(...)`.")
        return self._loop

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._running_loop())
        except UsageError:
            work.close()
            raise

    # What follows runs on the connection's own loop.

    async def _serve(
        self, started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]]
    ) -> None:
        closing = asyncio.Event()
        started.set_result((asyncio.get_running_loop(), closing))
        await closing.wait()
        if self._connection:
            holder, _ = self._connection
            self._hang_up()
            await asyncio.wait([holder])

    async def _list_tools(self) -> dict[str, types.Tool]:
        client = await self._client()
        listed: dict[str, types.Tool] = {}
        try:
            async with asyncio.timeout(self._timeout):
                page = await client.list_tools()
                while True:
                    listed |= {tool.name: tool for tool in page.tools}
                    if not page.next_cursor:
                        return listed
                    page = await client.list_tools(cursor=page.next_cursor)
        except (mcp.MCPError, TimeoutError) as error:
            raise Failure(f"The MCP server did not list its tools: {error!r}") from error

    async def _request(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        client = await self._client()
        connection = self._connection
        try:
            return await client.call_tool(name, arguments)
        except mcp.MCPError as error:
            if error.code == types.CONNECTION_CLOSED and connection is self._connection:
                self._hang_up()
            if error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT):
                raise TransientError(f"The MCP server did not answer: {error.message}") from error
            if error.code == types.INVALID_PARAMS:
                raise InvalidOutput(error.message) from error
            raise self._errors.classify(error.message) from error

    async def _client(self) -> mcp.Client:
        if self._connection is None or self._connection[0].done():
            ready = asyncio.get_running_loop().create_future()
            self._connection = asyncio.create_task(self._hold(ready)), ready
        return await asyncio.shield(self._connection[1])

    def _hang_up(self) -> None:
        if self._connection:
            self._connection[0].cancel()
            self._connection = None

    async def _hold(self, ready: "asyncio.Future[mcp.Client]") -> None:
        """Keep one connection open until it is cancelled or breaks."""
        try:
            async with (
                asyncio.timeout(self._timeout) as start,
                mcp.Client(self._server, **self._client_options) as client,
            ):
                start.reschedule(None)
                ready.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            log.warning("The connection to an MCP server failed: %r", cause)
            if not ready.done():
                reason = str(cause) or f"no answer in {self._timeout:g} s"
                problem = f"Cannot connect to the MCP server ({reason}). Check its command or URL."
                ready.set_exception(TransientError(problem))


# Some servers report an error as a normal result: {"error": "out of stock"}.
_ERROR_OBJECT = re.compile(r'\s*\{\s*"(error|오류)"\s*:\s*"[^"]')


def _as_text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    text = getattr(getattr(block, "resource", None), "text", None)
    return text or f"[Left out: {block.type} content, which is not text.]"


def _without(schema: dict[str, Any], argument: str | None) -> dict[str, Any]:
    if argument is None:
        return schema
    properties = dict(schema.get("properties", {}))
    if properties.pop(argument, None) is None:
        raise UsageError(f"The tool has no argument {argument!r}. It has: {', '.join(properties)}.")
    required = [name for name in schema.get("required", ()) if name != argument]
    return schema | {"properties": properties, "required": required}
