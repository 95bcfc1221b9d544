"""What a question holds besides its words about TQL or publishing: a script, or an analysis."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from tagtalk.analyst import rules
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import Sentence, words_of
from tagtalk.analyst.rules import Plan

if TYPE_CHECKING:
    from tagtalk.render.tql import Found

_WORDS = words_of("tagtalk.analyst.errands.tql")


def pasted_in(question: str) -> "Found | None":
    if "(" not in question:  # which spares most questions the import
        return None
    from tagtalk.render.tql import scripts_in

    return next(iter(scripts_in(question)), None)


def analysis_in(sentence: Sentence, asking: Asking, own_words: str) -> Plan | None:
    """None if nothing is left but words such as "this". A plan with no request asks back."""
    filler = sentence.any_of(_WORDS["filler"])
    # Only the filler beside the errand's own words goes: "in" and "to" also belong to periods.
    while sentence.cut(rf"(?:{filler}\s*)*(?:{own_words})(?:[\s:,]*{filler})*"):
        pass
    sentence.cut(rf"^\W*(?:{filler}\s*)+")
    left = Sentence(asking.usual.slots)
    left.text = sentence.text
    left.take(f"{_WORDS['last_answer']}, {_WORDS['filler']}")
    if not re.search(r"[^\W가-힣]|[가-힣]{2}", left.text) and not _holds_a_name(asking):
        return None
    earlier = asking.earlier.slots if asking.earlier else None
    context = replace(asking.context, language=asking.usual.slots.language)
    found = rules.plan(sentence.text, context, earlier, None)
    # A reply is put into the whole question, so that the errand is read again with it.
    whole = replace(found.slots, text=asking.usual.slots.text, language=context.language)
    return replace(found, slots=whole, glossary=None, is_abstention=False)


def _holds_a_name(asking: Asking) -> bool:
    return any(token.exact and token.used for token in asking.usual.slots.tokens)
