"""The rules' reading of a request to publish."""

from dataclasses import replace

from tagtalk.agent import Call
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import HANGUL, Sentence, words_of
from tagtalk.analyst.errands.tql.placing import servers
from tagtalk.analyst.errands.tql.rest import analysis_in, pasted_in
from tagtalk.analyst.rules import Plan
from tagtalk.domain.result import Message, Result
from tagtalk.reading.name_index import whole_key
from tagtalk.store.dashboards import DashboardStore

_WORDS = words_of("tagtalk.analyst.errands.publishing")
_OWN = ", ".join(_WORDS[name] for name in ("publish", "sending", "neo", "filler"))


def plan(asking: Asking) -> Plan | None:
    slots, desk = asking.usual.slots, asking.turn.desk
    sentence = Sentence(slots)
    if not _is_asked_for(sentence) or pasted_in(asking.question):
        return None
    if not servers(desk):
        return Plan(slots, reply=Result([Message("publish.not_connected")], outcome="declined"))
    what = next((kind for kind, words in _WORDS["what"].items() if sentence.has(words)), None)
    if what == "dashboard" and (named := _dashboard_named(asking)):
        return Plan(slots, call=Call("publish_these", {"dashboard": named}), is_settled=True)
    if what:  # the question back names the one that would be published
        if sentence.has(_WORDS["making"]):
            first = Result([Message(f"publish.make_it_first.{what}")], outcome="clarify")
            return Plan(slots, reply=first)
        return Plan(slots, call=Call("publish", {"what": what}), is_settled=True)
    is_chart = "view" in slots.options or sentence.has("tql")
    found = analysis_in(sentence, asking, rf"\.?{sentence.any_of(_OWN)}{HANGUL}*")
    if found is None:
        call = Call("publish", {"what": "chart"} if is_chart else {})
        return Plan(slots, call=call, is_settled=True)
    if not found.request:
        return found
    request = found.request.model_dump(mode="json", exclude_defaults=True)
    return replace(found, request=None, call=Call("publish_these", {"request": request}))


def _is_asked_for(sentence: Sentence) -> bool:
    is_sent = sentence.has(_WORDS["neo"]) and sentence.has(_WORDS["sending"])
    is_said = is_sent or sentence.has(_WORDS["publish"])
    return is_said and not sentence.has(_WORDS["about"])


def _dashboard_named(asking: Asking) -> str | None:
    desk, question = asking.turn.desk, whole_key(asking.usual.slots.text)
    boards = DashboardStore(desk.store, desk.owner).visible()
    named = [
        one for one in boards if len(whole_key(one.title)) > 2 and whole_key(one.title) in question
    ]
    is_current = asking.turn.memory.dashboard
    best = max(named, key=lambda one: (len(one.title), one.id == is_current), default=None)
    return best.id if best else None
