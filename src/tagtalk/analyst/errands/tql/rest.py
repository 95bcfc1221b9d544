"""What a question holds besides its words about TQL or publishing: a script, or an analysis."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from tagtalk.analyst import rules
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import Sentence, words_of
from tagtalk.analyst.rules import Plan
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots

if TYPE_CHECKING:
    from tagtalk.render.tql import Found

_WORDS = words_of("tagtalk.analyst.errands.tql")


def pasted_in(question: str) -> "Found | None":
    if "(" not in question:  # which spares most questions the import
        return None
    from tagtalk.render.tql import scripts_in

    return next(iter(scripts_in(question)), None)


def analysis_in(sentence: Sentence, asking: Asking, own_words: str) -> Plan | None:
    """None if it only points at the last answer. A plan with no request asks back."""
    filler = sentence.any_of(_WORDS["filler"])
    # Only the filler beside the errand's own words goes: "in" and "to" also belong to periods.
    while sentence.cut(rf"(?:{filler}\s*)*(?:{own_words})(?:[\s:,]*{filler})*"):
        pass
    sentence.cut(rf"^\W*(?:{filler}\s*)+")
    context = replace(asking.context, language=asking.usual.slots.language)
    bare = copy(sentence)
    points_back = bare.take(_WORDS["last_answer"])
    bare.take(_WORDS["filler"])
    left = read(bare.text, context)
    # "The script behind it" names nothing new, but "TQL for torque" may name a tag.
    if not _specifies(left) and (points_back or not (left.unread or left.doubt)):
        return None
    earlier = asking.earlier.slots if asking.earlier else None
    found = rules.plan(sentence.text, context, earlier, None)
    # A reply is put into the whole question, so that the errand is read again with it.
    whole = replace(found.slots, text=asking.usual.slots.text, language=context.language)
    return replace(found, slots=whole, glossary=None, is_abstention=False)


def _specifies(slots: Slots) -> bool:
    """Whether it says which data, or what to work out."""
    subject, intent = slots.subject, slots.intent
    named = subject.tags or subject.tables or subject.labels or subject.excluded
    asked = replace(intent, op=None) if intent.op in ("greeting", "help") else intent
    is_worked_out = (
        asked.says_what or intent.groups or intent.every or intent.nouns or slots.options
    )
    is_measured = any(token.has("concept") for token in slots.tokens)
    return bool(
        named or is_worked_out or is_measured or slots.periods or slots.conditions or slots.numbers
    )
