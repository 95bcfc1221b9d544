"""Where a database is, how to log in, and what the user has corrected about its tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlencode

from tagtalk.domain.errors import UsageError
from tagtalk.domain.imports import ColumnRole

LONGEST_URL = 2000
EXAMPLE = "postgresql://user:password@host:5432/database"
SCHEMES = ("postgresql", "clickhouse", "clickhouses", "machbase", "machbases")
_CLICKHOUSE_PORTS = (8123, 8443)
_SECRET_OPTIONS = ("password", "token")
_SCHEME = re.compile(r"(?i)(?:jdbc:)?([a-z]+)(?:\+\w+)?://")
# The login runs to the last @, since few people remember to escape a password.
_PLACE = re.compile(
    r"(?s)(?:(?P<login>.*)@)?(?P<host>\[[\da-fA-F:.]+\]|[\w.%-]*)(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<database>[^?#@]*))?"
)
_PASTED_PASSWORD = re.compile(
    r"(?i)(?P<before>\b(?:postgres|timescale|clickhouse|machbase)[\w+]*://"
    r"(?:[^\s:/@]*:(?=\S*@)|\S*?[?&](?:password|token)=))(?:\S*(?=@)|[^\s&]*)"
)


@dataclass(frozen=True)
class Connection:
    """Neither `str` nor `repr` shows the password. With no user, the password is a token."""

    scheme: str  # one of SCHEMES
    host: str
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    database: str = ""  # the URL's path
    options: Mapping[str, str] = field(default_factory=dict)  # the rest of the URL's query
    name: str = ""  # what it was saved as
    tables: tuple[str, ...] = ()  # only these, each TABLE or SCHEMA.TABLE; with none, all
    roles: Mapping[str, ColumnRole] = field(default_factory=dict)  # by COLUMN or TABLE.COLUMN
    zone: str | None = None  # of times that are stored with no offset; by default the user's

    @classmethod
    def parse(cls, url: str) -> "Connection":
        """No error repeats any part of the URL, as a mistyped one may hold a password anywhere."""
        url = url.strip()
        start = _SCHEME.match(url)
        if not start or len(url) > LONGEST_URL or not url.isprintable():
            raise UsageError(f"That is not a database's URL. Write it like {EXAMPLE}.")
        place, pairs = _place_and_query(url[start.end() :])
        port = int(place["port"]) if place["port"] else None
        if port is not None and not 0 < port < 65536:
            raise UsageError("The URL's port must be between 1 and 65535.")
        user, _, password = map(unquote, (place["login"] or "").partition(":"))
        options = dict(pairs)
        for option in _SECRET_OPTIONS:
            password = options.pop(option, password)
        if any(re.search(r"(?i)passw|pwd|secret|token", option) for option in options):
            raise UsageError(f"A URL may hold one secret, written like {EXAMPLE}.")
        options.pop("table", None)
        return cls(
            _scheme(start[1].lower(), port),
            options.pop("host", unquote(place["host"]).strip("[]")),
            port or {"http": 80, "https": 443}.get(start[1].lower()),
            options.pop("user", user),
            password,
            unquote(place["database"] or "").strip("/"),
            zone=options.pop("tz", None),
            tables=tuple(value for option, value in pairs if option == "table"),
            options=options,
        )

    @property
    def address(self) -> str:
        """The URL with no password. A saved password is good for this address alone."""
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        login = f"{quote(self.user, safe='')}@" if self.user else ""
        port = f":{self.port}" if self.port else ""
        path = f"/{quote(self.database)}" if self.database else ""
        query = urlencode(sorted(self.options.items()), quote_via=quote)
        return f"{self.scheme}://{login}{host}{port}{path}{'?' if query else ''}{query}"

    def __str__(self) -> str:
        return self.name or self.address.partition("?")[0]

    def wants(self, schema: str, table: str) -> bool:
        return not self.tables or self.names(schema, table)

    def names(self, schema: str, table: str) -> bool:
        """Whether the user asked for this very table."""
        spellings = {table.casefold(), f"{schema}.{table}".casefold()}
        return any(name.casefold() in spellings for name in self.tables)

    def without_password(self, text: str) -> str:
        """For a driver's or a server's words, which may repeat what was sent."""
        for secret in (self.password, quote(self.password, safe="")):
            text = text.replace(secret, "***") if secret else text
        return text


def without_passwords(text: str) -> str:
    """For a question, into which someone may paste a database's URL."""
    return _PASTED_PASSWORD.sub(r"\g<before>***", text)


def is_url(item: object) -> bool:
    return isinstance(item, str) and "://" in item


def _place_and_query(rest: str) -> tuple[re.Match[str], list[tuple[str, str]]]:
    ends = [mark.start() for mark in re.finditer(r"\?(?=\w+=|$)", rest)]
    for end in (*ends, len(rest)):
        if place := _PLACE.fullmatch(rest[:end]):
            pairs = (pair.partition("=") for pair in rest[end + 1 :].split("&") if pair)
            return place, [(unquote(option), unquote(value)) for option, _, value in pairs]
    raise UsageError(f"The URL's host or port cannot be read. Write it like {EXAMPLE}.")


def _scheme(spelt: str, port: int | None) -> str:
    if spelt in ("http", "https"):  # as copied from a browser
        kind = "clickhouse" if port in _CLICKHOUSE_PORTS else "machbase"
        return kind + spelt.removeprefix("http")
    scheme = "postgresql" if spelt in ("postgres", "timescaledb") else spelt
    if scheme not in SCHEMES:
        raise UsageError(
            "Tagtalk connects to postgresql://, clickhouse:// and machbase:// addresses. From any "
            "other database, export a file and give it as --data."
        )
    return scheme
