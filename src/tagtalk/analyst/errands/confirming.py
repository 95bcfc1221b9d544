"""Actions that need the user's yes. Code words the question, and only the next message answers."""

from dataclasses import replace

from pydantic import JsonValue

from tagtalk.agent import Call, Output, Rejected, Tool
from tagtalk.analyst.desk import Proposal
from tagtalk.analyst.errands.errand import Asking, done
from tagtalk.analyst.rules import Plan
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import Message, Result
from tagtalk.reading.name_index import whole_key
from tagtalk.reading.vocabulary import tidy

_YES = (
    "yes yeah yep sure ok okay confirm confirmed correct goahead doit proceed soundsgood "
    "예 네 넵 응 그래 좋아 좋아요 좋습니다 진행 진행해 맞아 맞아요 맞습니다 그렇게"
)
_NO = (
    "no nope cancel stop dont nevermind notnow "
    "아니 아니요 아니오 아뇨 아냐 취소 취소해 하지마 됐어 됐어요 안해"
)
# Only as the whole message: Y1 may be a tag, and 확인해 줘 asks for a check.
_YES_ALONE, _NO_ALONE = ("y", "1", "어", "확인", "ㅇㅇ", "ㅇㅋ"), ("n", "2", "ㄴㄴ")
_POLITE = "please thanks thankyou it that them do 해 줘 줘요 주세요 요 부탁해 부탁합니다"
# What a reply may repeat of the question, as in "yes, delete it". By the first word of the tool.
_ECHOES = {
    "delete": "delete remove 삭제 지워",
    "add": "set up save schedule 설정 등록 저장 예약",
    "publish": "publish upload 게시 올려",
}


def propose(
    turn: Turn, errand: str, question: Result, tool: Tool, arguments: dict[str, JsonValue]
) -> Output:
    """Ends the turn with `question`. A yes then runs `tool`, one of the errand's private tools."""
    if turn.asked and _asks_for_a_figure_alone(turn.asked.plan):
        raise Rejected("The user asked for a figure, and not for this. Use analyse.")
    turn.memory.proposal = Proposal(tool=tool.name, arguments=arguments)
    choices = [turn.voice.plain(Message(f"confirm.{word}")) for word in ("yes", "no")]
    asked = done(turn, errand, replace(question, outcome="clarify", choices=choices))
    return replace(asked, text=turn.voice.answer(question), final=True)


def _asks_for_a_figure_alone(read: Plan) -> bool:
    """With a condition or a word that the rules do not know, it could be a wish for an alert."""
    slots = read.slots
    is_whole = read.request and slots.intent.stats and slots.subject.tags
    return bool(is_whole and not (read.call or slots.unread or slots.conditions))


def plan(asking: Asking, proposal: Proposal) -> Plan | None:
    """Anything but a plain yes or no is a new question, and the proposal lapses."""
    slots = replace(asking.usual.slots, language=asking.context.language)
    text = tidy(asking.question)
    padding = f"{_POLITE} {_ECHOES.get(proposal.tool.partition('_')[0], '')}"
    bare = asking.question.lower().rstrip(" .!")
    if bare in _NO_ALONE or _says_only(text, _NO, padding):
        return Plan(slots, reply=Result([Message("confirm.dropped")]), is_settled=True)
    if bare in _YES_ALONE or _says_only(text, _YES, padding):
        return Plan(slots, call=Call(proposal.tool, dict(proposal.arguments)), is_settled=True)
    return None


def _says_only(text: str, words: str, padding: str) -> bool:
    rest, wanted = whole_key(text), set(map(whole_key, words.split()))
    known = sorted(wanted | set(map(whole_key, padding.split())), key=len, reverse=True)
    is_said = False
    while word := next((word for word in known if word and rest.startswith(word)), None):
        rest, is_said = rest[len(word) :], is_said or word in wanted
    return is_said and not rest and "?" not in text
