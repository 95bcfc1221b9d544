"""Whether a question is for the manuals or for the data. In doubt it is for the data."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from tagtalk.agent import Call
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.manuals.quoting import manual, shelf_of
from tagtalk.analyst.rules import Plan
from tagtalk.domain.errors import TagtalkError
from tagtalk.domain.manuals import BUILT_IN, Hit
from tagtalk.reading.slots import Slots

# "What is the maximum?" wants a figure. Nobody asks what these words mean.
_PLAIN_STATISTICS = {"raw", "mean", "min", "max", "sum", "count", "first", "last"}


def plan_if_clear(asking: Asking) -> Plan | None:
    """For a question that names the manuals, or asks how to do a thing or what a word means."""
    usual, slots = asking.usual, asking.usual.slots
    cues = _cues(slots)
    if usual.glossary:
        return None
    if _cue("cited", slots.text.casefold()) or ("source" in cues and "not_source" not in cues):
        return _look_up(asking)
    if slots.periods or (_is_help(usual) and not slots.unread):
        return None
    is_of_data = _names_data(slots) or _is_measured(slots)
    if cues & {"how", "meaning"} or {"opening", "closing"} <= cues:
        if usual.request and (_names_data(slots) or slots.intent.op == "describe"):
            return _over_the_data(asking)
        may_be_data = usual.request or (
            is_of_data and (slots.intent.says_what or "how" not in cues)
        )
        return _look_up_if_found(asking) if may_be_data else _look_up(asking)
    if "indefinite" in cues and not _names_data(slots):
        return _look_up_if_found(asking) if usual.request or is_of_data else _look_up(asking)
    return _look_up_if_found(asking) if not is_of_data and _is_bare_term(asking, cues) else None


def plan_if_left(asking: Asking) -> Plan | None:
    """For a question that no other errand has taken."""
    usual, slots = asking.usual, asking.usual.slots
    cues = _cues(slots)
    if usual.glossary or slots.periods:
        return None
    if usual.request:
        return _over_the_data(asking) if "ought" in cues else None
    if not (slots.unread or usual.doubt):
        return None
    is_of_data = _names_data(slots) or _is_measured(slots)
    if cues & {"ought", "possible"}:
        return _look_up_if_found(asking, added_only=_names_data(slots) or not slots.unread)
    has_code = not is_of_data and re.search(r"[A-Za-z]-?\d", slots.text)
    if not slots.intent.stats and (has_code or {"what", "limit"} <= cues):
        return _look_up_if_found(asking, added_only=True)
    if slots.intent.says_what or not slots.unread or (is_of_data and "what" in cues):
        return None
    if "what" in cues and "pointing" not in cues and not usual.doubt:
        return _look_up(asking)
    # A few words with no question in them, such as "bearing replacement".
    return _look_up_if_found(asking, added_only=True) if " " in _plain(slots) else None


def _over_the_data(asking: Asking) -> Plan | None:
    """For a question that could be carried out, such as "what should I do if pressure is low?".

    "How do I see the average pressure?" names a result, and is best answered by showing it.
    """
    slots = asking.usual.slots
    if slots.intent.stats or slots.intent.op not in (None, "describe") or "view" in slots.options:
        return None
    return None if "showing" in _cues(slots) else _look_up_if_found(asking, added_only=True)


def _is_bare_term(asking: Asking, cues: set[str]) -> bool:
    """As in "what is RMS?", and not as in "what is the RMS?"."""
    slots, intent = asking.usual.slots, asking.usual.slots.intent
    if intent.op == "describe" or intent.nouns or intent.direction or intent.groups:
        return False
    if _PLAIN_STATISTICS.intersection(intent.stats):
        return False
    if "contrast" in cues:
        return not asking.usual.request
    # Korean has no "the", so there it may go on from the last question.
    is_follow_up = asking.earlier and asking.usual.request and slots.language != "en"
    words = _plain(slots).replace(_cue("what", _plain(slots)) or "", "").split()
    is_short = len(words) <= (3 if slots.language == "en" else 2)
    return "what" in cues and "pointing" not in cues and is_short and not is_follow_up


def _names_data(slots: Slots) -> bool:
    subject = slots.subject
    tags = subject.tags and not subject.is_implied
    return bool(tags or subject.tables or subject.labels or slots.conditions)


def _is_measured(slots: Slots) -> bool:
    """Whether it names a quantity, such as humidity, that the data could have had."""
    return any(token.has("concept") for token in slots.tokens)


def _is_help(plan: Plan) -> bool:
    return bool(plan.reply and plan.reply.lines[0].key == "chat.help")


def _look_up(asking: Asking) -> Plan:
    return Plan(asking.usual.slots, call=Call(manual.name, {"words": asking.usual.slots.text}))


def _look_up_if_found(asking: Asking, added_only: bool = False) -> Plan | None:
    """By words alone: a likeness in meaning is too little to take a question from the data."""
    shelf = shelf_of(asking.turn.desk)
    try:
        hits: list[Hit] = shelf.search(asking.usual.slots.text, by_meaning=False)
    except TagtalkError:  # the question may be about data, so damaged manuals must not stop it
        return None
    best = next((hit for hit in hits if hit.fits), None)
    return _look_up(asking) if best and not (added_only and best.manual == BUILT_IN) else None


def _cues(slots: Slots) -> set[str]:
    text = _plain(slots)
    return {name for name in _fragments() if _cue(name, text)}


def _plain(slots: Slots) -> str:
    """Without punctuation, or the data's names: a tag may be called "Manual" or "Rated power"."""
    text = slots.text
    for token in slots.tokens:
        if token.tags or (token.exact and token.used):
            text = text[: token.start] + "_" * (token.end - token.start) + text[token.end :]
    return " ".join(re.findall(r"\w+", text.casefold()))


def _cue(name: str, text: str) -> str | None:
    """The first of a cue's fragments that the text has. No pattern is compiled, for speed."""
    spaced = f" {text} $ "
    for fragment in _fragments()[name]:
        if fragment.isascii():
            is_there = f" {fragment.replace('$', ' $')} " in spaced
        else:
            is_there = fragment in f"{text}$" or fragment.replace(" ", "") in f"{text}$"
        if is_there:
            return fragment
    return None


@cache
def _fragments() -> dict[str, list[str]]:
    lists = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
    return {name: [one.strip() for one in text.split(",")] for name, text in lists.items()}
