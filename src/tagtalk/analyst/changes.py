"""Recognises a request to change the data, which is always declined."""

from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has

_BEFORE_A_COMMAND = ("skip", "glue", "mark", "and", "follow", "op", "restrict", "yesno", "request")


def asks_to_change_data(slots: Slots, can_amend: bool) -> bool:
    """ "Delete" always does. "Remove" and "change" also amend a question, so the object decides."""
    if "view" in slots.options:
        return False
    intent = slots.intent
    names_data = any_has(slots.tokens, "data", "noun=sample", "noun=table")
    is_amendment = can_amend and not (names_data or slots.subject.tags)
    has_object = (
        names_data
        or slots.subject.tags
        or slots.subject.labels
        or slots.conditions
        or slots.numbers
        or intent.run
    )
    is_question = intent.stats or intent.asks - {"when"} or intent.direction or intent.op
    for verb in (token for token in slots.tokens if token.has("write") and not token.tags):
        if verb.has("write=sure") and (_is_command(verb) or not intent.says_what):
            return True
        is_asked_about = any_has(verb.walk(-1), "ask", "which") or (
            is_question and not slots.numbers
        )
        if _is_command(verb) and has_object and not (is_amendment or is_asked_about):
            return True
    return False


def _is_command(verb: Token) -> bool:
    clause = (token for token in verb.walk(-1) if token.clause == verb.clause)
    is_opening = all(token.has(*_BEFORE_A_COMMAND) for token in clause)
    return verb.comes_last or (is_opening and not verb.has("inflected"))
