"""Reads a message about a dashboard into one call of the tool, with no model."""

import re
from dataclasses import replace
from typing import Any

from tagtalk.agent import Call
from tagtalk.analyst.errands.dashboards import details, finding, picking, wishing
from tagtalk.analyst.errands.dashboards.said import Said, blanked, joint
from tagtalk.analyst.errands.dashboards.wishing import Unclear, Wish
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.rules import Plan
from tagtalk.domain.dashboard import MOST_TITLE_CHARACTERS, Dashboard
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message, Result
from tagtalk.reading.context import Doubt
from tagtalk.reading.question import read
from tagtalk.reading.tokens import any_has
from tagtalk.recipes.dashboard import Board
from tagtalk.wording import Voice

Arguments = dict[str, Any]
_EDITING = ("add", "remove", "change", "rename", "make", "name", "refresh")
_PANELS = ("panel", "panels", "tile", "tiles")


def plan(asking: Asking) -> Plan | None:
    slots = asking.usual.slots
    said = Said(slots)
    if said.has("how") or asking.usual.glossary:
        return None
    planner = _Planner(asking, said)
    try:
        arguments = planner.arguments()
    except Unclear as unclear:
        return Plan(slots, reply=unclear.reply, doubt=unclear.doubt)
    if arguments is None:
        return None
    given = {name: value for name, value in arguments.items() if value not in (None, [])}
    return Plan(slots, call=Call("dashboard", given), notes=planner.notes)


class _Planner:
    def __init__(self, asking: Asking, said: Said) -> None:
        self.said, self.turn, self.usual = said, asking.turn, asking.usual.slots
        self.context = replace(asking.context, language=said.language)
        self.voice = Voice(said.language, asking.turn.zone)
        self.is_current = self.turn.memory.subject == "dashboard" and self.turn.memory.dashboard
        self.name: str | None = None
        self.notes: list[Message] = []

    def arguments(self) -> Arguments | None:
        said = self.said
        is_spoken_of = said.has("dashboard", "dashboards")
        if self._is_creating():
            return self._create()
        is_counting = is_spoken_of and said.has("list") and not said.has(*_PANELS)
        if (said.has("dashboards") or is_counting) and not said.has(*_EDITING):
            return {"action": "list"}
        if said.has(*_EDITING, "show", "pin") or is_spoken_of:
            self.name = details.take_name(said, finding.store_of(self.turn).visible())
        if not (is_spoken_of or self.name or self._is_implied()):
            return None
        if said.has("share"):
            raise Unclear(Result([Message("dashboard.sharing")], outcome="declined"))
        return self._edit(is_spoken_of or bool(self.name))

    def _is_creating(self) -> bool:
        said = self.said
        noun = said.first("dashboard", "dashboards")
        if noun is None:
            return False
        before = said.text[: noun.start]
        is_new = any(
            word.role == "new" and (said.language != "en" or 0 <= noun.start - word.end < 20)
            for word in said.words
        )
        is_indefinite = re.search(
            rf"(?<!\w)an?\s+((?!{joint('where')}\s)\S+\s+){{0,4}}$", before, re.I
        )
        is_its_place = re.search(rf"(?<!\w){joint('where')}\s+(\S+\s+){{1,4}}$", before, re.I) or (
            said.text[noun.start : noun.end].endswith(("에", "에서", "에다", "의"))
        )
        if said.has("create"):
            return not is_its_place or is_new or bool(is_indefinite)
        if said.has("remove", "rename", "share"):
            return False
        return bool(is_indefinite) or (is_new and not said.has("change", *_PANELS))

    def _is_implied(self) -> bool:
        """Without the word itself: "pin this", "remove panel 2", or right after making one."""
        said, usual = self.said, self.usual
        if said.has("pin"):
            is_command = said.language != "en" or not said.question[: _start(said, "pin")].strip(
                " ,"
            ).lower().removesuffix("please").removesuffix("can you").removesuffix("and")
            return is_command and not (usual.intent.run or usual.intent.asks)
        if said.has(*_PANELS) and said.has(*_EDITING) and self.turn.memory.dashboard:
            return True
        if not self.is_current or any_has(usual.tokens, "noun=sample", "noun=table", "op=report"):
            return False
        is_asking = usual.intent.asks - {"when"} or any_has(usual.tokens, "which")
        if said.has(*_EDITING) or re.match(rf"{joint('called')}\s", said.text, re.I):
            is_of_data = said.has("remove") and (any_has(usual.tokens, "data") or usual.conditions)
            is_a_new_chart = said.has("make") and not re.search(
                rf"make\s+{joint('determiners')}\s", said.text, re.I
            )
            return not (is_asking or is_of_data or is_a_new_chart)
        rest = read(said.question, self.context)
        says_more = rest.intent.says_what or rest.subject.tags or rest.options or rest.unread
        return bool(rest.periods or said.has("everything")) and not says_more

    # Making one

    def _create(self) -> Arguments:
        said = self.said
        title, refresh = details.take_title(said), details.take_refresh(said, self.context)
        points_back = self._points_back()
        wish = Wish() if points_back else self._wish()
        pinned = self.turn.memory.request if points_back else None
        if pinned is None and (wish.about or not wish.panels):
            wish.about = self._with_last_tables(wish.about or Request())
        return {
            "title": _cut(title or self._title_by_machine()),
            "about": _json(wish.about),
            "panels": [_json(request) for request in ([pinned] if pinned else wish.panels)],
            "period": wish.period,
            "per": wish.per,
            "advanced": said.has("advanced") or None,
            "refresh": refresh,
        }

    def _wish(self) -> Wish:
        wish = wishing.wish_in(self.said, self.context)
        self.notes += wish.notes
        return wish

    def _points_back(self) -> bool:
        """ "This" and "that chart" are the last answer's, but "this pump" is not."""
        rest = read(self.said.question, self.context)
        names_more = rest.subject.tags or rest.subject.tables or rest.subject.labels or rest.periods
        is_of_a_thing = any_has(rest.tokens, "thing", "data", "noun=table")
        is_handed_over = self.said.has("pin", "add") or any_has(rest.tokens, "view")
        is_pointing = self.said.has("pin") or any_has(rest.tokens, "pronoun", "that", "this")
        return is_handed_over and is_pointing and not (names_more or is_of_a_thing)

    def _with_last_tables(self, about: Request) -> Request:
        """Among several tables, "this pump" is the one that the conversation is about."""
        last = self.turn.memory.request
        is_pointing = any_has(self.usual.tokens, "this", "that")
        if about.tags or about.tables or last is None or not is_pointing:
            return about
        tables = tuple(table.name for table in self.turn.job(last).tags)
        return about.model_copy(update={"tables": tables})

    def _title_by_machine(self) -> str | None:
        """ "For this pump" names it better than a list of tags does."""
        things = [
            token
            for token in self.usual.tokens
            if token.has("thing")
            and not (token.used or token.follows("per") or token.precedes("per"))
            if self.said.question[token.start : token.end].strip()
        ]
        if len(things) != 1 or (things[0].precedes("number") and not things[0].comes_last):
            return None
        word = things[0].text
        return self.voice.plain(Message("dashboard.named", subject=word[:1].upper() + word[1:]))

    # Changing one

    def _edit(self, is_spoken_of: bool) -> Arguments | None:
        said = self.said
        is_naming = said.has("rename", "name")
        title, refresh = details.take_title(said), details.take_refresh(said, self.context)
        if is_naming and title is None:
            raise Unclear(Result([Message("dashboard.which_title")], outcome="clarify"))
        if refresh is not None:
            return self._on(
                self._target(), "change", refresh=refresh, title=_cut(title), period=self._period()
            )
        if said.has("add", "pin") and not said.has("remove"):
            return self._add(title)
        if title:
            return self._rename(title)
        if said.has("remove"):
            return self._remove(is_spoken_of)
        rest = read(said.question, self.context)
        is_changing = said.has("change", "make", "period") or not is_spoken_of
        has_period = rest.periods or said.has("everything")
        is_known = self.name or self.turn.memory.dashboard
        if is_changing and (is_known or not said.has("make")):
            return self._change()
        if has_period and is_known and not rest.subject.tags and said.has("show"):
            return self._change()
        names_data = rest.subject.tags or rest.subject.tables or rest.subject.labels or has_period
        wants_one = self.name or (said.has("show", "list") and not names_data)
        if wants_one and finding.store_of(self.turn).visible():
            return self._on(self._target(self._leftover()), "show")
        return self._create()

    def _add(self, title: str | None) -> Arguments:
        said = self.said
        has_any = self.name or any(
            one.owner == self.turn.desk.owner for one in finding.store_of(self.turn).visible()
        )
        target = self._target(details.hint(said)) if has_any else None
        if target and "limit_lines" in self.usual.options:
            lines = {"limit_lines": self.usual.options["limit_lines"]}
            text = "".join(
                c if any(t.tags and t.start <= at < t.end for t in self.usual.tokens) else " "
                for at, c in enumerate(said.question)
            )
            numbers = self._numbers(target, f"{text} chart")
            return self._on(target, "change", numbers=numbers, panels=[lines])
        wish = Wish() if self._points_back() else self._wish()
        panels = [_json(request) or {} for request in wish.panels]
        about = (
            wish.about
            if wish.about
            and (wish.about.tags or (not panels and (wish.about.tables or wish.about.labels)))
            else None
        )
        if about and said.has("tile", "tiles") and not panels:
            panels, about = [(_json(about) or {}) | {"stats": ["mean"]}], None
        if wish.period not in (None, "all") and target and wish.period != target.period:
            dates = [p.model_dump(mode="json", exclude_defaults=True) for p in self.usual.periods]
            panels += [(_json(about) or {}) | {"view": "line"}] if about else []
            panels, about = [panel | {"periods": dates} for panel in panels], None
        if title and not (panels or about) and self.turn.memory.request:
            panels = [_json(self.turn.memory.request) or {}]
        if title and len(panels) == 1:
            panels[0]["title"] = _cut(title)
        period = None if target else wish.period
        return self._on(
            target, "add", about=_json(about), panels=panels, per=wish.per, period=period
        )

    def _rename(self, title: str) -> Arguments:
        said = self.said
        is_panel = said.has(*_PANELS) or "view" in read(said.question, self.context).options
        target = self._target(details.hint(said) if is_panel else self._leftover())
        numbers = self._numbers(target, said.question) if is_panel else []
        return self._on(target, "change", title=_cut(title), numbers=numbers)

    def _remove(self, is_spoken_of: bool) -> Arguments:
        said = self.said
        is_from = re.search(r"(?<![a-z])(from|off|on|in)\s|에서", said.text, re.I)
        rest = read(said.question, self.context)
        is_part = said.has(*_PANELS) or "view" in rest.options or "#" in said.rest or is_from
        is_it = not (rest.subject.tags or rest.intent.says_what or rest.numbers or rest.unread)
        if not is_part and (
            is_spoken_of or (is_it and not rest.subject.labels and not rest.subject.tables)
        ):
            return self._on(self._target(self._leftover()), "delete")
        target = self._target(details.hint(said))
        return self._on(target, "remove", numbers=self._numbers(target, None))

    def _change(self) -> Arguments:
        said = self.said
        target = self._target(details.hint(said))
        board = self._board(target)
        numbers = picking.take_numbers(said, board, self.voice)
        text, cut = said.question, self._turning_point()
        old, new = blanked(text, cut, len(text)), blanked(text, 0, cut)
        subject = read(old, self.context).subject
        is_panel = numbers or said.has(*_PANELS) or subject.tags or "view" in self.usual.options
        if not is_panel and (period := self._period()):
            return self._on(target, "change", period=period)
        if not is_panel and not read(old, self.context).intent.says_what:
            raise Unclear(Result([Message("dashboard.how")], outcome="clarify"))
        numbers = numbers or picking.described(said, old, board, self.context, self.voice)
        new = re.sub(rf"^\s*{joint('into')}\s", lambda found: " " * len(found[0]), new)
        panels = [picking.amended(target.numbered[n - 1], new, self.context) for n in numbers]
        if None in panels:
            raise Unclear(Result([Message("dashboard.how")], outcome="clarify"))
        return self._on(target, "change", numbers=numbers, panels=panels)

    def _turning_point(self) -> int:
        """Where "change the pressure chart" ends, and "to a histogram" begins."""
        said = self.said
        joints = rf"(?<![a-z]){joint('into')}\s|(?<=[을를은는])\s|(?<=\s)an?\s|(?<=대신)"
        if found := re.search(joints, said.rest, re.I):
            return found.start()
        if word := said.first(*_PANELS):
            return word.end
        views = [token for token in self.usual.tokens if token.has("view") and not token.tags]
        if len(views) > 1:
            return views[0].end
        names = [t for t in self.usual.tokens if t.tags and said.rest[t.start : t.end].strip()]
        return names[-1].end if names else 0

    def _period(self) -> str | None:
        if self.said.has("everything"):
            return "all"
        rest = wishing.read_loosely(self.said.question, self.context)
        if len({(period.start, period.end) for period in rest.periods}) > 1:
            raise Unclear(Result([Message("dashboard.one_period")], outcome="clarify"))
        lengths = [token for token in rest.tokens if token.has("length") and not token.used]
        if not rest.periods and len(lengths) == 1:  # "change the period to 7 days"
            unit, _, count = lengths[0].roles["length"].partition(":")
            return f"last {float(count):g} {unit}"
        return details.period_of(rest, self.context.now)

    def _numbers(self, target: Dashboard, text: str | None) -> list[int]:
        said, board = self.said, self._board(target)
        return picking.take_numbers(said, board, self.voice) or picking.described(
            said, text or said.question, board, self.context, self.voice
        )

    # Which one

    def _leftover(self) -> tuple[int, int] | None:
        """Where nothing else is asked, what is left of the message is part of a title."""
        tokens = read(self.said.question, self.context).tokens
        left = [
            t
            for t in tokens
            if t.tags or not t.has("glue", "skip", "mark", "pronoun", "follow", "yesno", "request")
        ]
        return (left[0].start, left[-1].end) if left else None

    def _target(self, hint: tuple[int, int] | None = None) -> Dashboard:
        said = self.said
        name = self.name or (said.take(*hint).strip() if hint else None)
        try:
            return finding.meant(self.turn, name)
        except CannotAnswer as reason:
            reply = reason.result
            choices = {title: f'"{title}"' for title in reply.choices}
            start, end = hint or (len(said.text), len(said.text))
            raise Unclear(reply, Doubt(reply.lines[0], choices, start, end)) from None

    def _board(self, target: Dashboard) -> Board:
        return Board(target, self.turn.catalog, self.turn.zone)

    def _on(self, target: Dashboard | None, action: str, **arguments: Any) -> Arguments:
        return {"action": action, "name": target.id if target else None, **arguments}


def _start(said: Said, role: str) -> int:
    word = said.first(role)
    return word.start if word else 0


def _json(request: Request | None) -> Arguments | None:
    return None if request is None else request.model_dump(mode="json", exclude_defaults=True)


def _cut(title: str | None) -> str | None:
    return title and title[:MOST_TITLE_CHARACTERS]
