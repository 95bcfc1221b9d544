"""Results to sentences. The sentences themselves are data, in `messages/<language>/`."""

from tagtalk.wording.voice import Voice

__all__ = ["Voice"]
