"""What a user has taught: their own names for tags, their limits, and their shifts."""

from dataclasses import dataclass, field
from datetime import time


@dataclass(frozen=True)
class Limits:
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True)
class Glossary:
    aliases: dict[str, str] = field(default_factory=dict)  # the user's word, and the tag's name
    limits: dict[str, Limits] = field(default_factory=dict)  # by tag
    shifts: dict[str, tuple[time, time]] = field(default_factory=dict)
