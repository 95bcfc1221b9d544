"""Completes a question with the user's reply to what was asked back.

The reply is put in the place of the doubtful words and the whole question is read again, so
everything else that it said is kept.
"""

from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.name_index import whole_key
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import is_cjk

_PADDING = ("glue", "skip", "mark", "pronoun", "numbered", "counter", "follow")
_ABOUT_A_NAME = ("clarify.tie", "clarify.which_tag", "clarify.unknown_tag", "clarify.unknown_value")


def completed(asked: Slots, doubt: Doubt, reply: Slots, context: Context) -> str | None:
    """The question with the reply in it; None if the user has moved on instead."""

    def with_text(text: str) -> str:
        after = asked.text[doubt.end :]
        space = "" if is_cjk(after) else " "  # a particle stays on its word
        return f"{asked.text[: doubt.start]} {text}{space}{after}"

    words = [token for token in reply.tokens if token.is_name or not token.has(*_PADDING)]
    if choice := _choice(doubt, reply, words):
        return with_text(choice)
    is_new_question = reply.intent.says_what and not (reply.conditions and not reply.intent.asks)
    if is_new_question or not words or _has_its_own_scope(reply, doubt):
        return None
    said = reply.text[words[0].start : words[-1].end]
    if doubt.question.key == "clarify.limit" and reply.numbers:
        said = f"{'<' if 'below' in asked.intent.cues else '>'} {said}"
    narrowed = with_text(f"{asked.text[doubt.start : doubt.end]} {said}")
    for text in (narrowed, with_text(said)):
        slots = read(text, context)
        if not (slots.doubt or slots.unread):
            return text
    # Among thousands of tags, a reply may narrow the tie without settling it.
    return narrowed if doubt.question.key == "clarify.tie" and any(t.keys for t in words) else None


def _has_its_own_scope(reply: Slots, doubt: Doubt) -> bool:
    """A chart, or dates that come with no one name, cannot be the name that was asked for."""
    is_dated = any(period.start or period.end for period in reply.periods)
    is_one_name = len(reply.subject.tags) == 1 or bool(reply.subject.labels)
    is_whole = "view" in reply.options or (is_dated and not is_one_name)
    if doubt.question.key == "dashboard.which_panel":
        return is_dated
    return reply.is_refused or (is_whole and doubt.question.key in _ABOUT_A_NAME)


def _choice(doubt: Doubt, reply: Slots, words: list[Token]) -> str | None:
    """A choice by its name or its place, or all of them."""
    choices = list(doubt.choices.values())
    for shown, meant in doubt.choices.items():
        if whole_key(shown) == whole_key(reply.text):
            return meant
    if len(words) != 1 or not choices:
        return None
    if words[0].has("all"):
        return " & ".join(choices)
    place = words[0].get("ordinal") or words[0].text
    return (
        choices[int(place) - 1] if place.isdecimal() and 1 <= int(place) <= len(choices) else None
    )
