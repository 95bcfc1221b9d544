"""The aliases, limits and shifts that every user shares, and that administrators change."""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, time
from typing import TYPE_CHECKING, Literal, get_args

from tagtalk.analyst.lessons import LONGEST_NAME
from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary, Limits
from tagtalk.reading.context import Context
from tagtalk.reading.name_index import whole_key
from tagtalk.reading.question import read
from tagtalk.reading.recurring import OWN_WORDS

if TYPE_CHECKING:
    from tagtalk.chat.workspace import Workspace

MOST_ENTRIES = 5000  # of each kind
Taught = Literal["aliases", "limits", "shifts"]


class Teaching:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def add_alias(self, name: str, tag: str) -> None:
        name, tag = _checked_name(name), self._tag(tag)
        index, _ = self._workspace.names()
        taken = (index.entities[place].name for place in index.whole.get(whole_key(name), ()))
        if whole_key(name) in map(whole_key, taken):
            raise UsageError(f"The data already has something called {name}. Choose another word.")

        def with_it(known: Glossary) -> Glossary:
            others = {k: v for k, v in known.aliases.items() if whole_key(k) != whole_key(name)}
            return replace(known, aliases=others | {name: tag})

        self._change(with_it)

    def set_limits(self, tag: str, lower: float | None, upper: float | None) -> None:
        given = [limit for limit in (lower, upper) if limit is not None]
        if not given or not all(map(math.isfinite, given)):
            raise UsageError("Give a lower limit, an upper limit, or both.")
        if len(given) == 2 and given[0] >= given[1]:
            raise UsageError("The lower limit must be below the upper limit.")
        limits = {self._tag(tag): Limits(lower, upper)}
        self._change(lambda known: replace(known, limits=known.limits | limits))

    def set_shift(self, name: str, start: time, end: time) -> None:
        start, end = (time(clock.hour, clock.minute) for clock in (start, end))
        if start == end:
            raise UsageError("A shift must end at another time than it starts.")
        shift = {self._shift_key(_checked_name(name)): (start, end)}
        self._change(lambda known: replace(known, shifts=known.shifts | shift))

    def forget(self, kind: Taught, key: str) -> None:
        def without_it(known: Glossary) -> Glossary:
            getattr(known, kind).pop(key, None)
            return known

        self._change(without_it)

    def keep_lesson(self, before: Glossary, after: Glossary) -> None:
        """Saves only what a chat has changed, so that what others taught meanwhile stays."""

        def with_it(known: Glossary) -> Glossary:
            for kind in get_args(Taught):
                old, new, entries = (getattr(one, kind) for one in (before, after, known))
                for key in old.keys() - new.keys():
                    entries.pop(key, None)
                entries |= {key: entry for key, entry in new.items() if old.get(key) != entry}
            return known

        self._change(with_it)

    def _tag(self, typed: str) -> str:
        names = [tag.name for table in self._workspace.catalog.tables for tag in table.tags]
        alike = {name for name in names if whole_key(name) == whole_key(typed)}
        if typed not in names and len(alike) != 1:
            raise UsageError(f"No tag is called {typed[:100]}. Pick one from the list.")
        return typed if typed in names else alike.pop()

    def _shift_key(self, name: str) -> str:
        """As a question would be read, so that "night shift" also answers to 야간조."""
        index, glossary = self._workspace.names()
        zone = self._workspace.zone
        tokens = read(name, Context(index, zone, datetime.now(zone), glossary)).tokens
        is_known = len(tokens) == 1 and tokens[0].has("shift")
        return tokens[0].roles["shift"] if is_known else OWN_WORDS + name

    def _change(self, changed: Callable[[Glossary], Glossary]) -> None:
        def within_bounds(known: Glossary) -> Glossary:
            glossary = changed(known)
            if any(len(getattr(glossary, kind)) > MOST_ENTRIES for kind in get_args(Taught)):
                raise UsageError(f"At most {MOST_ENTRIES:,} can be kept. Remove one first.")
            return glossary

        self._workspace.store.change_glossary(within_bounds)


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not (whole_key(name) and len(name) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"Give a name of up to {LONGEST_NAME} characters, with a letter or digit.")
    return name
