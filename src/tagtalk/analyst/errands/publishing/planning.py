"""The rules' reading of a request to publish."""

from dataclasses import replace

from tagtalk.agent import Call
from tagtalk.analyst.errands.errand import Asking
from tagtalk.analyst.errands.sentence import Sentence, words_of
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
    own = ", ".join([_OWN, *_WORDS["what"].values()])
    found = analysis_in(sentence, asking, rf"\.?{sentence.any_of(own)}[가-힣]*")
    if found is None:
        is_chart = "view" in slots.options or sentence.has("tql")
        what = what or ("chart" if is_chart else None)
        return Plan(slots, call=Call("publish", {"what": what} if what else {}), is_settled=True)
    if what:
        return Plan(
            slots, reply=Result([Message(f"publish.make_it_first.{what}")], outcome="clarify")
        )
    if not found.request:
        return found
    request = found.request.model_dump(mode="json", exclude_defaults=True)
    return replace(found, request=None, call=Call("publish_these", {"request": request}))


def _is_asked_for(sentence: Sentence) -> bool:
    text = sentence.text.lower()  # most questions end here, before any pattern is compiled
    if not any(word.strip() in text for word in f"{_WORDS['publish']},{_WORDS['neo']}".split(",")):
        return False
    is_sent = sentence.has(_WORDS["sending"]) and sentence.has(_WORDS["neo"])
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
