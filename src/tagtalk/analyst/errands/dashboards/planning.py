"""Tells whether a message is about a dashboard, and reads it into one call, with no model."""

import re
from dataclasses import replace

from tagtalk.agent import Call
from tagtalk.analyst import rules
from tagtalk.analyst.errands.dashboards import amending, details, finding
from tagtalk.analyst.errands.dashboards.order import ERRAND, PINNED
from tagtalk.analyst.errands.dashboards.said import Said, joint
from tagtalk.analyst.errands.dashboards.situation import (
    PANEL_WORDS,
    Arguments,
    Situation,
    as_json,
    names_data,
)
from tagtalk.analyst.errands.dashboards.wishing import Unclear, Wish
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message
from tagtalk.reading.question import read
from tagtalk.reading.tokens import any_has
from tagtalk.reading.vocabulary import tidy

_EDITING = ("add", "remove", "change", "rename", "make", "name", "refresh")
_SCOPE = ("tables", "tags", "labels")
_POLITE = ("skip", "glue", "and", "follow", "request", "yesno", "stop", "speaker")


def plan(asking: Asking) -> Plan | None:
    if _has_moved_on(asking):
        earlier = asking.earlier.slots if asking.earlier else None
        afresh = rules.plan(asking.question, asking.context, earlier, None)
        asking = replace(asking, usual=afresh)
        return _plan(asking) or (afresh if afresh.request else None)
    return _plan(asking)


def _has_moved_on(asking: Asking) -> bool:
    """A short command after a question back about a dashboard is no reply to it."""
    typed, completed = tidy(asking.question), asking.usual.slots.text
    if typed == completed or f'"{typed}"' in completed or re.search(r"#\d", completed):
        return False
    is_ours = Said(asking.usual.slots).has("dashboard", *_EDITING, "pin")
    is_a_command = Said(read(typed, asking.context)).has(*_EDITING, "create", "show", "pin")
    return is_ours and bool(is_a_command or re.match(rf"{joint('called')}\s", typed, re.I))


def _plan(asking: Asking) -> Plan | None:
    now, slots = Situation(asking), asking.usual.slots
    if _is_for_the_manuals(now.said) or asking.usual.glossary:
        return None
    try:
        arguments = _arguments(now)
    except Unclear as unclear:
        return Plan(slots, reply=unclear.reply, doubt=unclear.doubt)
    if arguments is None:
        return None
    given = {name: value for name, value in arguments.items() if value not in (None, [])}
    return Plan(slots, call=Call("dashboard", given), notes=now.notes)


def _is_for_the_manuals(said: Said) -> bool:
    """ "How do I add a panel?", but not "add a panel that shows how often it trips"."""
    how, verb = said.first("how"), said.first("create", "dashboard", *_EDITING)
    if how is None or verb is None:
        return how is not None
    if said.language == "en":
        return how.start < verb.start
    commands = [word for word in said.words if word.role in ("create", *_EDITING)]
    return not any(
        word.start > how.start and re.match(r"\w*\s?(줘|주세요|줄래)", said.text[word.start :])
        for word in commands
    )


def _arguments(now: Situation) -> Arguments | None:
    said = now.said
    is_spoken_of = said.has("dashboard", "dashboards")
    asking = said.first("list")
    is_of_its_panels = asking and said.has("panels") and now.turn.memory.subject == ERRAND
    if is_of_its_panels and not (
        names_data(now.usual) or now.usual.intent.stats or _is_creating(said)
    ):
        return {"action": "show", "name": now.target().id}
    is_listing = said.has("dashboards") or (
        asking and asking.start <= _start(said) and is_spoken_of
    )
    if is_listing and not said.has(*_EDITING, *PANEL_WORDS, "create"):
        return {"action": "list"}
    if _is_creating(said):
        return _create(now)
    titles = finding.store_of(now.turn).titles()
    if is_spoken_of or said.has(*_EDITING, "show", "export", "pin"):
        now.name = details.take_name(said, titles)
    if not (is_spoken_of or now.name or _is_implied(now)):
        return None
    for role in ("share", "arrange", "undo", "send"):
        if said.has(role) and not said.has("export"):
            raise Unclear.saying(f"dashboard.elsewhere.{role}", "declined")
    has_a_verb = said.has("add", "pin", "remove", "change", "rename", "name", "keep", "export")
    is_one_known = now.name or not is_spoken_of or said.is_definite or said.is_a_place
    is_bare = said.has("show", "refresh") and not names_data(now.rest())
    if not (has_a_verb or (titles and (is_one_known or is_bare))):
        return _create(now)
    if not said.has("export") and (
        found := amending.arguments(now, bool(is_spoken_of or now.name))
    ):
        return found
    return {"action": "show", "name": now.target(now.leftover()).id}


def _start(said: Said) -> int:
    """Where a question word can stand: in English, before the dashboard."""
    noun = said.first("dashboard", "dashboards")
    return noun.start if noun and said.language == "en" else len(said.text)


def _is_creating(said: Said) -> bool:
    noun = said.first("dashboard", "dashboards")
    if noun is None:
        return False
    before, where = said.text[: noun.start], joint("where")
    is_new = any(
        word.role == "new" and (said.language != "en" or 0 <= noun.start - word.end < 20)
        for word in said.words
    )
    article = re.search(rf"(?<!\w)an?\s+((?!{where}\s)\S+\s+){{0,4}}$", before, re.I)
    if said.has("create"):  # but "create a histogram on the dashboard" adds one
        return is_new or bool(article) or not said.is_a_place
    verb = said.first("remove", "rename", "share")
    if verb and not (article and article.start() < verb.start):  # "a pressure drop dashboard"
        return False
    return bool(article) or (is_new and not said.has("change", *PANEL_WORDS))


def _is_implied(now: Situation) -> bool:
    """Without the word itself: "pin this", "remove panel 2", or right after making one."""
    said, usual, memory = now.said, now.usual, now.turn.memory
    if pin := said.first("pin"):
        opening = [token for token in usual.tokens if token.start < pin.start]
        is_command = said.language != "en" or all(token.has(*_POLITE) for token in opening)
        return is_command and (
            now.points_back() or ("view" in usual.options and not usual.intent.run)
        )
    if not memory.dashboard:
        return False
    if said.has(*PANEL_WORDS) and said.has(*_EDITING, "arrange") and _is_a_command(now):
        return True
    if any_has(usual.tokens, "noun=sample", "noun=table", "op=report"):
        return False
    add = said.first("add")
    if memory.subject != ERRAND:  # "add the flow" could only be refused as a change of data
        return bool(add and now.is_refused and not (usual.numbers or any_has(usual.tokens, "data")))
    if (add and add.start == 0) or said.has("keep", "undo"):
        return True
    if said.has(*_EDITING, "arrange") or re.match(rf"{joint('called')}\s", said.text, re.I):
        is_asking = usual.intent.asks - {"when"} or any_has(usual.tokens, "which")
        is_of_data = said.has("remove") and (any_has(usual.tokens, "data") or usual.conditions)
        return not (is_asking or is_of_data) and _is_a_command(now)
    if memory.notes.get(ERRAND) == PINNED:
        return False  # "and yesterday?" goes on with the chart
    rest = now.rest()
    if "limit_lines" in rest.options and not rest.intent.says_what:
        return bool(
            re.search(r"(?<![a-z])(?:on|to) the\s|에\s", said.text, re.I)
        )  # "on the flow chart"
    if rest.intent.says_what or rest.options or rest.unread or rest.doubt or rest.conditions:
        return False
    if rest.subject.tags:
        return not rest.periods and bool(re.search(rf"(?:{joint('too')})\W*$", said.text, re.I))
    return bool(rest.periods or said.has("everything"))


def _is_a_command(now: Situation) -> bool:
    """As against "pressure change by day", or "make a histogram", which wants one in the chat."""
    said, verb = now.said, now.said.first(*_EDITING)
    if verb is None or said.language != "en" or said.has("refresh"):
        return True
    if verb.role == "make":
        return bool(
            re.match(rf"\s+(?:{joint('determiners')}|panel)\s", said.text[verb.end :], re.I)
        )
    opening = [token for token in now.usual.tokens if token.start < verb.start]
    is_noun = re.match(r"\s+(?:in|of)\s", said.text[verb.end :], re.I)
    return not (is_noun or any(t.tags or t.has("stat", "view", "op") for t in opening))


def _create(now: Situation) -> Arguments:
    said = now.said
    title, refresh = details.take_title(said), details.take_refresh(said, now.context, is_new=True)
    if now.points_back():
        if now.turn.memory.request is None:
            raise Unclear.saying("dashboard.nothing_to_pin")
        wish = Wish(panels=[last := now.turn.memory.request])
        if last.op != "forecast" and not any(one.start or one.end for one in last.periods):
            wish.period = "all"  # which is what the chart showed
    else:
        wish = now.wish()
        wish.about = wish.about and _of_the_same(now, wish.about)
    return {
        "title": title or _title_by_machine(now),
        "about": as_json(_with_last_tables(now, wish.about)) if wish.about else None,
        "panels": list(map(as_json, wish.panels)),
        "period": wish.period,
        "per": wish.per,
        "advanced": said.has("advanced") or None,
        "refresh": refresh,
    }


def _of_the_same(now: Situation, about: Request) -> Request:
    """ "A dashboard of the same" is about what the last answer or report was."""
    memory, rest = now.turn.memory, now.rest()
    is_pointing = any(
        token.has("same", "pronoun") and (token.comes_last or token.follows("of", "in", "the"))
        for token in rest.tokens
    )
    if not is_pointing or names_data(rest) or any_has(rest.tokens, "thing", "data", "noun"):
        return about
    asked = as_json(memory.request) if memory.request else {}
    last = (memory.report or {}) if memory.subject == "report" else asked
    scope = {name: value for name, value in last.items() if name in _SCOPE}
    return Request.model_validate(as_json(about) | scope)


def _with_last_tables(now: Situation, about: Request) -> Request:
    """Among several tables, "this pump" is the one that the conversation is about."""
    last = now.turn.memory.request
    if about.tags or about.tables or last is None or not any_has(now.usual.tokens, "this", "that"):
        return about
    tables = [
        table.name
        for table in now.turn.catalog.tables
        if (table.name in last.tables or not last.tables)
        and (not last.tags or any(tag in table.tags_by_name for tag in last.tags))
    ]
    return about.model_copy(update={"tables": tuple(tables)})


def _title_by_machine(now: Situation) -> str | None:
    """ "For this pump" names it better than a list of tags does."""
    things = [
        token
        for token in now.rest().tokens
        if token.has("thing") and not (token.used or token.follows("per") or token.precedes("per"))
    ]
    if len(things) != 1:
        return None
    word = things[0].text
    return now.voice.plain(Message("dashboard.named", subject=word[:1].upper() + word[1:]))
