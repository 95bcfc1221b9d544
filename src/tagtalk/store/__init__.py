"""What Tagtalk keeps for a user, in one SQLite file."""

from tagtalk.store.database import Store

__all__ = ["Store"]
