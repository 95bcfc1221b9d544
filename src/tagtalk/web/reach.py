"""The names by which a server is reached, which tell its own page from another site's."""

import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from tagtalk.domain.errors import UsageError

_USUAL_PORTS = {"http": ":80", "https": ":443"}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


@dataclass(frozen=True)
class Reach:
    host: str = "127.0.0.1"  # where it listens
    origins: tuple[str, ...] = ()  # where users open it, through a proxy or by another name

    @classmethod
    def of(cls, host: str, urls: Iterable[str]) -> "Reach":
        return cls(host, tuple(map(_origin, urls)))

    @property
    def is_shared(self) -> bool:
        """Whether other computers can reach it, so that a login is needed come what may."""
        return bool(self.origins) or not is_loopback(self.host)

    @property
    def has_encrypting_proxy(self) -> bool:
        return any(origin.startswith("https:") for origin in self.origins)

    def refusal(self, connection: HTTPConnection) -> str | None:
        host = connection.headers.get("host", "").lower()
        if not self._is_own(_name(host)):
            return (
                "Tagtalk does not answer to this name. Open it by the address that it printed, or "
                "start it with --url and the address that users type."
            )
        own = f"{'https' if is_encrypted(connection) else 'http'}://{host}"
        if connection.headers.get("origin", own).lower() not in (own, *self.origins):
            return (
                "Tagtalk accepts requests only from its own page. Behind a proxy, start it with "
                "--url and the address that users type."
            )
        return None

    def _is_own(self, name: str) -> bool:
        # Another site can point its own name at this computer, but the browser still sends that
        # name. It cannot do so with a number, and behind NAT our own number is unknown.
        if is_loopback(name) or name in (urlsplit(origin).hostname for origin in self.origins):
            return True
        if is_loopback(self.host) or not name:
            return False
        computer = socket.gethostname().lower()
        return bool(_address(name)) or name in (self.host.lower(), computer, f"{computer}.local")


def is_encrypted(connection: HTTPConnection) -> bool:
    return connection.scope["scheme"] in ("https", "wss")


def is_proxied(connection: HTTPConnection) -> bool:
    return any(name in connection.headers for name in _PROXY_HEADERS)


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _name(host: str) -> str:
    try:
        parts = urlsplit(f"//{host}")
        _ = parts.port  # raises unless it is a number
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == host and "@" not in host else ""


def _origin(url: str) -> str:
    scheme, _, host = url.lower().removesuffix("/").partition("://")
    if scheme not in _USUAL_PORTS or not _name(host) or not host.isascii():
        raise UsageError(
            "--url takes the address that users type, with no path after it, such as "
            "https://tagtalk.example.com or http://plant-pc:8884."
        )
    return f"{scheme}://{host.removesuffix(_USUAL_PORTS[scheme])}"
