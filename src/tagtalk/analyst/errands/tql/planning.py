"""The rules' reading of a pasted script, or of a request for one."""

import re
from dataclasses import replace

from tagtalk.agent import Call
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import HANGUL, Sentence, any_of, words_of
from tagtalk.analyst.errands.tql.rest import analysis_in, pasted_in
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message, Result

_WORDS = words_of("tagtalk.analyst.errands.tql")
_TQL = rf"\.?(?<![a-z\d_])tql(?![a-z\d_]){HANGUL}*"  # as in a file's name, or with a particle


def plan(asking: Asking) -> Plan | None:
    slots = asking.usual.slots
    if pasted := pasted_in(asking.question):
        around = asking.question[: pasted.start] + " " + asking.question[pasted.end :]
        is_alone = not re.search(r"\w\w", re.sub(any_of(_WORDS["running"]), "", around.lower()))
        if not re.search("[가-힣a-zA-Z]", around):  # a script is in no language
            slots = replace(slots, language=asking.context.language)
        return Plan(slots, call=Call("tql", {"script": pasted.text}), is_settled=is_alone)
    sentence = Sentence(slots)
    is_for_neo = sentence.has(_WORDS["neo"]) and sentence.has(_WORDS["script"])
    if not (is_for_neo or ("tql" in slots.text.lower() and sentence.search(_TQL))):
        return None
    is_about_tql = sentence.has(_WORDS["about"])
    points_back = sentence.has(f"{_WORDS['last_answer']}, the tql")
    own = sentence.any_of(f"{_WORDS['neo']}, {_WORDS['script']}")
    found = analysis_in(sentence, asking, f"{_TQL}|{own}{HANGUL}*")
    if is_about_tql and not (_names_anything(asking) or (points_back and found is None)):
        return Plan(slots, call=Call("manual", {"words": slots.text}))
    if found:
        return replace(found, request=None, call=_call(found.request)) if found.request else found
    memory = asking.turn.memory
    if memory.subject in ("dashboard", "report"):
        return Plan(
            slots, reply=Result([Message(f"tql.of_a_{memory.subject}")], outcome="declined")
        )
    if memory.request is None:
        return Plan(slots, reply=Result([Message("tql.of_what")], outcome="clarify"))
    return Plan(slots, call=_call(memory.request))


def _names_anything(asking: Asking) -> bool:
    slots = asking.usual.slots
    return bool(slots.periods or slots.subject.tags or slots.subject.tables or slots.conditions)


def _call(request: Request) -> Call:
    return Call("tql_for", {"request": request.model_dump(mode="json", exclude_defaults=True)})
