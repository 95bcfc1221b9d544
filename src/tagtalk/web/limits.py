"""How much the server takes on, and the counting that holds it to that."""

import asyncio
import math
import threading
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import AsyncIterator, Callable, Hashable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, fields

from starlette.requests import HTTPConnection

from tagtalk.domain.errors import TagtalkError, UsageError

MOST_BODY_BYTES = 1_000_000  # of a request or a WebSocket message. A route for files sets its own
_MOST_COUNTED = 10_000  # strangers choose some of the keys, so their number is capped


@dataclass(frozen=True)
class Limits:
    """With no accounts, everyone is one user, who has the whole server's share."""

    upload_megabytes: int = 2000
    runs: int = 64
    runs_per_user: int = 8
    questions_per_minute: int = 1200
    questions_per_user_minute: int = 120
    requests_per_user_minute: int = 3000
    strangers_per_address_minute: int = 600  # logins, and requests that lack one
    sockets_per_user: int = 200
    panels_per_user: int = 6

    @property
    def upload_bytes(self) -> int:
        return self.upload_megabytes * 1_000_000

    @classmethod
    def from_settings(cls, settings: Iterable[str]) -> "Limits":
        """From words such as "runs-per-user=16"."""
        names = [field.name.replace("_", "-") for field in fields(cls)]
        chosen = {}
        for setting in settings:
            name, _, number = setting.partition("=")
            if name not in names or not number.isdecimal() or not 0 < float(number) < 1e9:
                raise UsageError(
                    f"--limit takes NAME=N with a whole number above 0, not {setting!r}. "
                    f"The names are {', '.join(names)}."
                )
            chosen[name.replace("-", "_")] = int(number)
        return cls(**chosen)


class Busy(TagtalkError):
    """A limit was reached. The same request will do after `retry_after` seconds."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Rate:
    """Allows each key a burst of `most` uses, which come back evenly over `seconds`."""

    def __init__(
        self, most: int, seconds: float = 60, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._seconds, self._cost, self._clock = seconds, seconds / most, clock
        self._rested_at: OrderedDict[Hashable, float] = OrderedDict()

    def wait(self, key: Hashable) -> int:
        """The seconds until one more use is allowed: 0 if it is now."""
        debt = self._rested_at.get(key, -math.inf) - self._clock() + self._cost - self._seconds
        return math.ceil(debt) if debt > 1e-6 else 0

    def spend(self, key: Hashable) -> None:
        self._rested_at[key] = max(self._rested_at.pop(key, -math.inf), self._clock()) + self._cost
        if len(self._rested_at) > _MOST_COUNTED:
            self._rested_at.popitem(last=False)

    def refund(self, key: Hashable) -> None:
        if key in self._rested_at:
            self._rested_at[key] -= self._cost


class Limiter:
    """One for a server. It refuses at once. Only panels wait, as a page asks for many."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._lock = threading.Lock()
        self._runs, self._sockets = Counter[str](), Counter[str]()
        self._all_questions = Rate(limits.questions_per_minute)
        self._questions = Rate(limits.questions_per_user_minute)
        self._requests = Rate(limits.requests_per_user_minute)
        self._strangers = Rate(limits.strangers_per_address_minute)
        self.turns = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(limits.panels_per_user)
        )

    def start_run(self, user: str) -> ExitStack:
        """Take a place for a question or other long work, or raise `Busy`.

        Use the result in a `with`, or call its `close` when the work has ended.
        """
        limits = self.limits
        with self._lock:
            if user and self._runs[user] >= limits.runs_per_user:
                raise Busy(
                    f"You have {limits.runs_per_user} questions or jobs running, which is the "
                    "limit. Wait for one to end, or stop it."
                )
            if self._runs.total() >= limits.runs:
                raise Busy(
                    f"The server is running {limits.runs} questions or jobs, which is its limit. "
                    "Try again in a moment."
                )
            if user and (wait := self._questions.wait(user)):
                raise _too_fast(f"{limits.questions_per_user_minute:,} questions", wait)
            if wait := self._all_questions.wait(None):
                raise _too_fast(f"{limits.questions_per_minute:,} questions from everyone", wait)
            self._questions.spend(user)
            self._all_questions.spend(None)
            return self._held(self._runs, user)

    def count_request(self, user: str) -> None:
        with self._lock:
            if wait := self._requests.wait(user):
                raise _too_fast(f"{self.limits.requests_per_user_minute:,} requests", wait)
            self._requests.spend(user)

    def check_address(self, address: str | None) -> None:
        """Raises `Busy` if too many requests with no login have come from it."""
        with self._lock:
            if wait := self._strangers.wait(address):
                most = self.limits.strangers_per_address_minute
                raise _too_fast(f"{most:,} requests with no login from one address", wait)

    def count_stranger(self, address: str | None) -> None:
        with self._lock:
            self._strangers.spend(address)

    def open_socket(self, user: str) -> ExitStack:
        with self._lock:
            if self._sockets[user] >= self.limits.sockets_per_user:
                raise Busy(
                    f"You have {self.limits.sockets_per_user} chats connected, which is the "
                    "limit. Close some."
                )
            return self._held(self._sockets, user)

    def _held(self, places: Counter[str], user: str) -> ExitStack:
        def release() -> None:
            with self._lock:
                places[user] -= 1

        places[user] += 1
        place = ExitStack()
        place.callback(release)
        return place


def limiter_of(connection: HTTPConnection) -> Limiter:
    """The limiter of the server that a request or a WebSocket has reached."""
    limiter: Limiter = connection.app.state.limiter
    return limiter


async def run_place(connection: HTTPConnection) -> AsyncIterator[None]:
    """A route that depends on this holds a run's place until its response has been sent."""
    with limiter_of(connection).start_run(connection.scope["user"].name):
        yield


async def in_turn(connection: HTTPConnection) -> AsyncIterator[None]:
    """A route that depends on this waits its turn, so that one user cannot take every thread."""
    async with limiter_of(connection).turns[connection.scope["user"].name]:
        yield


def _too_fast(allowed: str, wait: int) -> Busy:
    return Busy(f"The limit is {allowed} a minute. Try again in {wait} s.", wait)
