"""Each provider's address, a user's key for it, and the models that the user has listed.

A key goes only to the address for which it was given: a saved one to the address that it was saved
with, and one in the environment to the address that the environment names, or the provider's own.
"""

import asyncio
import hashlib
import ipaddress
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from tagtalk.agent import Failure, ModelError
from tagtalk.agent.providers import PROVIDERS, Provider
from tagtalk.analyst.desk import Desk
from tagtalk.domain.errors import UsageError
from tagtalk.store import EVERYONE
from tagtalk.store.secrets import Secrets

MOST_MODELS = 50  # that a user lists for one provider
MOST_OFFERED = 1000
CHECK_SECONDS = 15
_MODEL_NAME = re.compile(r"[^\s\x00-\x1f\ud800-\udfff]{1,200}")
# "stale": there is a key, but it was given for another address.
KeyState = Literal["none", "saved", "environment", "stale"]
CheckState = Literal["ok", "no_address", "no_key", "key", "quota", "unreachable", "address"]
_ADVICE: dict[CheckState, str] = {
    "no_address": "It has no address. An administrator sets one in Settings.",
    "no_key": "It has no key for this address. Enter one in Settings.",
    "key": "The server did not accept the key. Enter it again.",
    "quota": "The key works, but its account has no credit left.",
    "unreachable": "The server cannot be reached, or is failing. Check that it runs.",
    "address": "Something answers there, but not this provider's API. Check the address.",
}


@dataclass(frozen=True)
class ProviderState:
    kind: str
    address: str
    usual_address: str  # from the environment, or the provider's own
    key: KeyState
    key_variable: str
    needs_key: bool
    models: list[str]
    is_hosted: bool
    is_usable: bool  # it has an address, a key if it needs one, and a model


@dataclass(frozen=True)
class Check:
    state: CheckState
    message: str
    models: list[str] = field(default_factory=list)  # that the server offers
    missing: list[str] = field(default_factory=list)  # of the user's, which it does not

    @property
    def ok(self) -> bool:
        return self.state == "ok"


class Providers:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._store, self._secrets = desk, desk.store, Secrets(desk.home)

    def listed(self) -> list[ProviderState]:
        return list(map(self.state, PROVIDERS))

    def state(self, kind: str) -> ProviderState:
        provider, address, models = _class_of(kind), self._address(kind), self._models(kind)
        key, key_state = self._key(kind, address)
        return ProviderState(
            kind,
            _without_login(address),
            _without_login(_usual_address(kind)),
            key_state,
            provider.key_variables[0],
            provider.needs_key,
            models,
            is_hosted=provider.needs_key or _is_outside(address),
            is_usable=bool(address and models and (key or not provider.needs_key)),
        )

    def model(self, kind: str, name: str) -> Provider:
        address = self._address(kind)
        key, key_state = self._key(kind, address)
        model = PROVIDERS[kind](name, api_key=key, base_url=address)
        is_usual = address == _usual_address(kind)
        model.key_setting = "the key in Settings" + f" or {model.key_setting}" * is_usual
        model.url_setting = "the address in Settings" + f" or {model.url_setting}" * is_usual
        if key_state == "stale":
            model.key_setting += ", as the address has changed since a key was given"
        return model

    def fingerprint(self, kind: str) -> str:
        address = self._address(kind)
        return hashlib.sha256(ascii((address, self._key(kind, address))).encode()).hexdigest()

    def save(
        self, kind: str, address: str | None, key: str | None, models: Sequence[str] | None
    ) -> ProviderState:
        """What is None stays. An empty address is the usual one, and an empty key removes it."""
        owner, place = self._desk.owner, self._entered_address(kind, address)
        key, names = _checked_key(key), None if models is None else _checked_models(models)
        if key:
            if not place:
                raise UsageError("Give the server's address with its key.")
            self._secrets.put(owner, _secret_name(kind), key, place)
        elif key is not None:
            self._secrets.remove(owner, _secret_name(kind))
        if place != self._address(kind):
            is_usual = place == _usual_address(kind)
            self._store.save_setting(f"address.{kind}", "" if is_usual else place, EVERYONE)
        if names is not None:
            # An administrator's list also serves the users who have made none.
            for whose in (owner, EVERYONE) if self._desk.is_admin else (owner,):
                self._store.save_setting(f"models.{kind}", json.dumps(names), whose)
        return self.state(kind)

    def check(self, kind: str, address: str | None = None, key: str | None = None) -> Check:
        """Asks the server for its models, with what is given or else saved. Nothing is saved."""
        place = self._entered_address(kind, address)
        key = _checked_key(key) or self._key(kind, place)[0]
        if not place:
            return _failed("no_address")
        if PROVIDERS[kind].needs_key and not key:
            return _failed("no_key")
        client = PROVIDERS[kind]("", api_key=key, base_url=place, timeout=CHECK_SECONDS)
        try:
            # The SDK's first import is within this time, too.
            names = asyncio.run(asyncio.wait_for(client.models(), 2 * CHECK_SECONDS))
        except ModelError as error:  # its words are left out, as a server may repeat the key
            states: dict[str, CheckState] = {"auth": "key", "quota": "quota"}
            return _failed(states.get(error.kind, "address"))
        except (Failure, TimeoutError):
            return _failed("unreachable")
        offered = [name for name in map(str, names[:MOST_OFFERED]) if _MODEL_NAME.fullmatch(name)]
        known = {*offered, *(name.removesuffix(":latest") for name in offered)}
        missing = [name for name in self._models(kind) if name not in known]
        note = f" It does not list {', '.join(missing)}." if missing else ""
        return Check("ok", f"Connected. Models offered: {len(offered)}.{note}", offered, missing)

    def _address(self, kind: str) -> str:
        return self._store.setting(f"address.{kind}", EVERYONE) or _usual_address(kind)

    def _entered_address(self, kind: str, address: str | None) -> str:
        _class_of(kind)
        current = self._address(kind)
        if address is None or (address and address == _without_login(current)):
            return current
        entered = _checked_address(kind, address) if address.strip() else _usual_address(kind)
        if entered != current and not self._desk.is_admin:
            raise UsageError(
                "Only an administrator can change the address. If one just has, reload the page."
            )
        return entered

    def _key(self, kind: str, address: str) -> tuple[str, KeyState]:
        owner, name = self._desk.owner, _secret_name(kind)
        if saved := self._secrets.get(owner, name, address):
            return saved, "saved"
        given = PROVIDERS[kind].key_in_environment()
        if given and address and address == _usual_address(kind):
            return given, "environment"
        is_stale = name in self._secrets.names(owner) or (given and _usual_address(kind))
        return "", "stale" if is_stale else "none"

    def _models(self, kind: str) -> list[str]:
        name = f"models.{kind}"
        saved = self._store.setting(name, self._desk.owner) or self._store.setting(name, EVERYONE)
        return list(json.loads(saved or "[]"))


def _class_of(kind: str) -> type[Provider]:
    if kind not in PROVIDERS:
        raise UsageError(f"There is no such provider. There are: {', '.join(PROVIDERS)}.")
    return PROVIDERS[kind]


def _secret_name(kind: str) -> str:
    return f"key.{kind}"


def _usual_address(kind: str) -> str:
    return PROVIDERS[kind]("").base_url.rstrip("/")


def _without_login(address: str) -> str:
    return re.sub(r"//[^/]*@", "//", address).partition("?")[0]


def _is_outside(address: str) -> bool:
    """Whatever cannot be told to be on the plant's own network is taken not to be."""
    with suppress(ValueError):
        host = urlsplit(address).hostname or ""
        with suppress(ValueError):
            return not ipaddress.ip_address(host).is_private
        return "." in host and not host.endswith((".local", ".internal", ".lan", ".localhost"))
    return True


def _checked_address(kind: str, address: str) -> str:
    """No error repeats it, since a key may have been pasted into the wrong box."""
    url = PROVIDERS[kind]("", base_url=address).base_url.rstrip("/")
    url = url.removesuffix("/chat/completions")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = re.fullmatch(r"[!-~]{1,500}", url) and not re.search("[@?#]", url)
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise UsageError(
        "Write the address like http://host:8000/v1, with no login, spaces or query in it."
    )


def _checked_key(key: str | None) -> str | None:
    if key and not re.fullmatch(r"[!-~]{1,2000}", key.strip()):
        raise UsageError("A key has only ASCII letters, digits and signs. Copy it again.")
    return key and key.strip()


def _checked_models(models: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in models if name.strip()))
    if len(names) > MOST_MODELS or not all(map(_MODEL_NAME.fullmatch, names)):
        raise UsageError(
            f"List up to {MOST_MODELS} models, each by its name of up to 200 characters, no spaces."
        )
    return names


def _failed(state: CheckState) -> Check:
    return Check(state, _ADVICE[state])
