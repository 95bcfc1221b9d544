"""Answers "export that as CSV" with a table, and with the way to save it."""

from dataclasses import replace

from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import HANGUL, Sentence, words_of
from tagtalk.analyst.errands.tql.rest import analysis_in
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message, Result

_WORDS = words_of("tagtalk.analyst.errands.downloads")


def plan(asking: Asking) -> Plan | None:
    slots, memory = asking.usual.slots, asking.turn.memory
    sentence = Sentence(slots)
    if not _wants_a_file(sentence):
        is_refused = asking.usual.request is None and _wants_mail(sentence)
        refusal = Result([Message("export.no_mail")], outcome="declined")
        return Plan(slots, reply=refusal) if is_refused else None
    sentence.take(_WORDS["filler"])
    own = sentence.any_of(f"{_WORDS['format']}, {_WORDS['verb']}, {_WORDS['polite']}")
    found = analysis_in(sentence, asking, rf"\.?{own}{HANGUL}*")
    if found is None:
        if memory.request is None or memory.subject is not None:
            return Plan(slots, reply=Result([Message("export.of_what")], outcome="clarify"))
        earlier = asking.earlier.slots if asking.earlier else slots
        found = Plan(replace(earlier, language=slots.language), memory.request, is_settled=True)
    if found.request is None:
        return found
    way = Message("export.below" if asking.turn.desk.is_served else "export.elsewhere")
    return replace(found, request=_as_a_table(found.request), notes=[*found.notes, way])


def _wants_a_file(sentence: Sentence) -> bool:
    kind, verb = sentence.any_of(_WORDS["format"]), sentence.any_of(_WORDS["verb"])
    pointing = sentence.any_of(_WORDS["pointing"])  # "export power in May" may name a tag
    ways = (
        rf"{sentence.any_of(_WORDS['wanted'])}\s+\.?{kind}",
        rf"(?:{kind}|파일)(?:(?<=로)|\s*(?:파일|형식)?으?로)",
        rf"^\W*(?:{sentence.any_of(_WORDS['polite'])}\s+)*{verb}\s+{pointing}",
        rf"^\W*{verb}\W*$|(?={HANGUL}){verb}",
    )
    return any(map(sentence.search, ways))


def _wants_mail(sentence: Sentence) -> bool:
    return sentence.has(_WORDS["mail"]) and sentence.has(_WORDS["last_answer"])


def _as_a_table(request: Request) -> Request:
    """A trend or a single figure has no table, so the readings behind it are listed."""
    if request.op != "stat" or request.by or request.every:
        return request
    listing = {"stats": ("raw",), "percentiles": (), "view": None, "limit_lines": ()}
    return request.model_copy(update=listing)
