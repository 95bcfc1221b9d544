"""What all providers share: settings, the window, and HTTP errors in plain words."""

import asyncio
import importlib
import json
import os
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from .._errors import Failure, ModelError, TransientError, UsageError
from .._messages import Call, Message, ModelMessage, ToolResult, Usage
from .._model import ModelRequest
from .._scene import log
from ._window import estimate, fit

if TYPE_CHECKING:
    import ssl

    import httpx2

Json = dict[str, Any]
_T = TypeVar("_T")

_OVERFLOW = re.compile(
    r"context[ _](length|window|size)|prompt is too long|exceeds? the maximum number of tokens"
    r"|request_too_large",
    re.IGNORECASE,
)
_WINDOW = re.compile(r'(?:maximum context length is |"n_ctx": ?)(\d{3,})|> (\d{3,}) maximum')
_NO_CREDIT = re.compile(r"insufficient[ _](quota|balance)|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _]key (is )?(not valid|invalid|expired)", re.IGNORECASE)
_BAD_MODEL = re.compile(r"model\b.{0,120}(not found|not exist)", re.IGNORECASE)


class Provider(ABC):
    """A model behind an HTTP API.

    api_key, base_url: by default, from the provider's usual environment variables. An api_key of
        "" sends none.
    window: the model's context size in tokens. Older turns are left out to fit it.
    max_tokens: the longest reply.
    timeout: seconds to wait for one reply.
    options: further fields for the request's body, such as a reasoning effort.
    transport: an httpx2 transport, for tests or special networks.
    """

    provider: ClassVar[str]
    _sdk: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]
    needs_key: ClassVar[bool] = True
    url_variable: ClassVar[str]
    default_url: ClassVar[str | None]
    _default_window: ClassVar[int] = 128_000

    def __init__(
        self,
        name: str,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        window: int | None = None,
        max_tokens: int | None = None,
        timeout: float = 300,
        options: Mapping[str, Any] | None = None,
        transport: "httpx2.AsyncBaseTransport | None" = None,
    ) -> None:
        self.name, self.timeout = name, timeout
        self.window = window or self._default_window
        self.max_tokens = max_tokens or min(8_192, self.window // 4)
        if self.max_tokens >= self.window:
            raise UsageError(f"max_tokens must be less than the window, {self.window:,} tokens.")
        self.options = dict(options or {})
        address = base_url or os.environ.get(self.url_variable) or self.default_url or ""
        self.base_url = self._as_url(address.strip())
        self._api_key = (self.key_in_environment() if api_key is None else api_key).strip()
        self._transport = transport
        # What an error tells the user to set. A program that has settings of its own changes these.
        self.key_setting, self.url_setting = self.key_variables[0], self.url_variable

    @classmethod
    def key_in_environment(cls) -> str:
        return next(filter(None, map(os.environ.get, cls.key_variables)), "").strip()

    def __repr__(self) -> str:
        return f"<{self._identity}>"

    async def respond(self, request: ModelRequest) -> ModelMessage:
        await self._get_ready()
        request = replace(request, messages=self._with_portable_calls(request.messages))
        budget = self.window - self.max_tokens
        requests = 0
        while True:
            window, fitted = self.window, fit(request, budget)
            if fitted is not request:
                log.info("Left older messages out to fit %s into %d tokens", self, budget)
            requests += 1
            try:
                message = await self._exchange(fitted)
            except ModelError as error:
                if error.kind != "window" or requests == 4:
                    raise
                # The real window is smaller than we were told. The error may have said how small.
                told = self.window < window
                budget = self.window - self.max_tokens if told else estimate(fitted) // 2
            else:
                usage = message.usage + Usage(requests)
                return replace(message, provider=self._identity, usage=usage)

    async def models(self) -> list[str]:
        """The names that the server offers. It costs nothing, and shows whether the key works."""
        await self._get_ready()
        return await self._over_http(self._list)

    @abstractmethod
    async def _list(self, http: "httpx2.AsyncClient") -> list[str]:
        """Ask for the models' names, with no retry."""

    @abstractmethod
    async def _send(self, request: ModelRequest, http: "httpx2.AsyncClient") -> Json:
        """Make one request, with no retry, and return the reply's JSON."""

    @abstractmethod
    def _read(self, reply: Json) -> ModelMessage:
        """Translate a reply."""

    @property
    def _identity(self) -> str:
        return f"{self.provider}:{self.name}"

    def _own(self, message: ModelMessage) -> Any:
        """A message's raw form, if this same model wrote it."""
        return message.raw if message.provider == self._identity else None

    def _as_url(self, address: str) -> str:
        return address

    def _with_portable_calls(self, messages: Sequence[Message]) -> list[Message]:
        """Give results the name and id that their calls had, in a form every provider takes."""
        portable: list[Message] = []
        taken: set[str] = set()
        unanswered: list[Call] = []
        for message in messages:
            if isinstance(message, ToolResult) and unanswered:
                message = replace(message, call=unanswered.pop(0))
            elif isinstance(message, ModelMessage):
                unanswered = []
                for call in message.calls:
                    if not self._own(message):
                        usable = call.id not in taken and re.fullmatch(
                            r"[\w-]{1,40}", call.id, re.A
                        )
                        name = re.sub(r"[^\w-]", "_", call.tool, flags=re.A)[:64] or "_"
                        call = replace(call, tool=name, id=call.id if usable else f"c_{len(taken)}")
                    taken.add(call.id)
                    unanswered.append(call)
                message = replace(message, calls=tuple(unanswered))
            portable.append(message)
        return portable

    async def _get_ready(self) -> None:
        if not self.base_url.startswith(("http://", "https://")):
            raise ModelError(
                f"{self._identity} needs its server's address. "
                f"Set {self.url_setting} to a URL that begins with http:// or https://."
            )
        if (self.needs_key and not self._api_key) or not self._api_key.isascii():
            raise ModelError(f"{self._identity} needs an API key. Set {self.key_setting}.", "auth")
        if self._sdk not in sys.modules:  # this takes seconds, which the loop cannot spare
            await asyncio.to_thread(importlib.import_module, self._sdk)

    async def _exchange(self, request: ModelRequest) -> ModelMessage:
        async def exchange(http: "httpx2.AsyncClient") -> ModelMessage:
            reply = json.dumps(await self._send(request, http), ensure_ascii=False)
            # Half a surrogate pair could not be sent back, and would end the conversation.
            return self._read(json.loads(reply.encode(errors="replace")))

        return await self._over_http(exchange)

    async def _over_http(self, work: "Callable[[httpx2.AsyncClient], Awaitable[_T]]") -> _T:
        import httpx2

        # Every SDK wraps HTTP errors in its own way, so we look at the response itself.
        responses: list[httpx2.Response] = []

        async def keep(response: httpx2.Response) -> None:
            await response.aread()
            responses.append(response)

        # A client per request belongs to no event loop, and leaves nothing to close.
        async with httpx2.AsyncClient(
            transport=self._transport,
            verify=certificates(),
            timeout=httpx2.Timeout(self.timeout, connect=min(self.timeout, 10)),
            event_hooks={"response": [keep]},
        ) as http:
            try:
                return await work(http)
            except Failure:
                raise
            except Exception as error:
                if responses:
                    raise self._bad_response(responses[-1]) from error
                cause: BaseException | None = error
                while cause and not isinstance(cause, httpx2.RequestError):
                    cause = cause.__cause__ or cause.__context__
                if cause is None:
                    raise
                raise self._unreachable(isinstance(cause, httpx2.TimeoutException)) from error

    def _unreachable(self, timed_out: bool) -> TransientError:
        address = re.sub(r"//[^/]*@", "//", self.base_url)
        problem = "did not answer in time" if timed_out else "cannot be reached"
        return TransientError(
            f"{self._identity} at {address} {problem}. Check the network and the server."
        )

    def _bad_response(self, response: "httpx2.Response") -> Failure:
        status, body = response.status_code, response.text
        detail = _detail(body)
        if len(self._api_key) >= 8:
            detail = detail.replace(self._api_key, "[key]")
        said = f"(HTTP {status}: {detail[:300]})"
        who = self._identity
        if status < 400:
            return ModelError(
                f"The reply of {who} is not in its protocol. Check {self.url_setting}. {said}"
            )
        if status in (401, 403) or _BAD_KEY.search(body):
            return ModelError(
                f"{who} did not accept the API key. Check {self.key_setting}. {said}", "auth"
            )
        if status == 402 or _NO_CREDIT.search(body):
            return ModelError(f"The account for {who} has no credit left. {said}", "quota")
        if status == 404 or (status == 400 and _BAD_MODEL.search(body)):
            return ModelError(f"{self._no_such_model()} {said}", "model")
        if status == 413 or (status != 429 and _OVERFLOW.search(body)):
            if (stated := _WINDOW.search(body)) and int(stated[1] or stated[2]) < self.window:
                self.window = int(stated[1] or stated[2])
                self.max_tokens = min(self.max_tokens, self.window // 4)
            return ModelError(f"The request is too long for {who}. {said}", "window")
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            wait = _retry_after(response)
            advice = f" It asks for a wait of {wait:.0f} s." if wait else ""
            return TransientError(f"{who} is busy or failing.{advice} {said}", retry_after=wait)
        return ModelError(f"{who} refused the request. {said}")

    def _no_such_model(self) -> str:
        return f"{self.provider} has no model {self.name!r}. Check its name and the address."


def arguments_text(call: Call) -> str:
    # Not the unparsed text: some servers parse the history's arguments, and would fail for ever.
    return json.dumps(call.arguments, ensure_ascii=False, default=str)


@cache
def certificates() -> "ssl.SSLContext":
    import httpx2

    return httpx2.create_ssl_context()


def _detail(body: str) -> str:
    try:
        found = json.loads(body)
    except ValueError:
        return " ".join(body.split())
    if isinstance(found, list) and found:
        found = found[0]
    for key in ("error", "message"):
        if isinstance(found, dict):
            found = found.get(key, found)
    return str(found)


def _retry_after(response: "httpx2.Response") -> float | None:
    from email.utils import parsedate_to_datetime

    number = r"\d+(?:\.\d+)?"
    if re.fullmatch(number, text := response.headers.get("retry-after-ms", "")):
        return float(text) / 1000
    if re.fullmatch(number, text := response.headers.get("retry-after", "")):
        return float(text)
    if in_body := re.search(rf'"retryDelay":\s*"({number})s"', response.text):  # Gemini's way
        return float(in_body[1])
    try:
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None
