"""Each user's webhook. Its address may hold a secret, so it is never shown, logged or prompted."""

from tagtalk.store.database import Store

_SETTING = "webhook"


def webhook_of(store: Store, owner: str) -> str | None:
    return store.setting(_SETTING, owner) or None


def save_webhook(store: Store, owner: str, url: str | None) -> None:
    store.save_setting(_SETTING, url or "", owner)
