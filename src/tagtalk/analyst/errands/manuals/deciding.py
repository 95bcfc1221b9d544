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
    if "source" in cues and "not_source" not in cues:
        return _look_up(asking)
    if slots.periods or (_is_help(usual) and not slots.unread):
        return None
    is_of_data = _names_data(slots) or _is_measured(slots)
    if cues & {"how", "meaning"} or {"opening", "closing"} <= cues:
        if usual.request and (_names_data(slots) or slots.intent.op == "describe"):
            return None  # "how do I see the average pressure?" is best answered by showing it
        may_be_data = usual.request or (is_of_data and (slots.intent.says_what or "how" not in cues))
        return _look_up_if_found(asking) if may_be_data else _look_up(asking)
    if "indefinite" in cues and not _names_data(slots):
        return _look_up_if_found(asking) if usual.request or is_of_data else _look_up(asking)
    return _look_up_if_found(asking) if not is_of_data and _is_bare_term(asking, cues) else None


def plan_if_left(asking: Asking) -> Plan | None:
    """For a question that neither the analysis nor another errand could read."""
    usual, slots = asking.usual, asking.usual.slots
    cues = _cues(slots)
    if usual.request or usual.glossary or slots.periods or not (slots.unread or usual.doubt):
        return None
    is_of_data = _names_data(slots) or _is_measured(slots)
    if "advice" in cues:
        return _look_up_if_found(asking, added_only=_names_data(slots) or not slots.unread)
    if slots.intent.says_what or not slots.unread or (is_of_data and "what" in cues):
        return None
    if "what" in cues and "pointing" not in cues and not usual.doubt:
        return _look_up(asking)
    # A few words with no question in them, such as "bearing replacement" or "alarm E102".
    is_enough = " " in _plain(slots) or re.search(r"\d", slots.text)
    return _look_up_if_found(asking, added_only=True) if is_enough else None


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
    words = _patterns()["what"].sub("", _plain(slots)).split()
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
    try:
        hits: list[Hit] = shelf_of(asking.turn.desk).search(asking.usual.slots.text)
    except TagtalkError:  # the question may be about data, so damaged manuals must not stop it
        return None
    best = next((hit for hit in hits if hit.fits), None)
    return _look_up(asking) if best and not (added_only and best.manual == BUILT_IN) else None


def _cues(slots: Slots) -> set[str]:
    text = _plain(slots)
    return {name for name, pattern in _patterns().items() if pattern.search(text)}


def _plain(slots: Slots) -> str:
    """Without punctuation, or the data's names: a tag may be called "Manual" or "Rated power"."""
    text = slots.text
    for token in slots.tokens:
        if token.tags or (token.exact and token.used):
            text = text[: token.start] + "_" * (token.end - token.start) + text[token.end :]
    return " ".join(re.findall(r"\w+", text.casefold()))


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def pattern(fragment: str) -> str:
        return rf"\b{fragment}\b" if fragment.isascii() else fragment.replace(" ", " ?")

    lists = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
    return {
        name: re.compile("|".join(pattern(one.strip()) for one in fragments.split(",")), re.ASCII)
        for name, fragments in lists.items()
    }
