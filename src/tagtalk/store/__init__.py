"""What Tagtalk keeps for its users, in one SQLite file."""

from tagtalk.store.database import EVERYONE, Store

__all__ = ["EVERYONE", "Store"]
