"""Each user's webhook. Its address may hold a secret, so it is never shown, logged or prompted."""

from tagtalk.store.database import Store
from tagtalk.store.secrets import Secrets

_NAME = "webhook"


def webhook_of(store: Store, owner: str) -> str | None:
    return Secrets(store.path.parent).get(owner, _NAME)


def save_webhook(store: Store, owner: str, url: str | None) -> None:
    if url:
        Secrets(store.path.parent).put(owner, _NAME, url)
    else:
        Secrets(store.path.parent).remove(owner, _NAME)
