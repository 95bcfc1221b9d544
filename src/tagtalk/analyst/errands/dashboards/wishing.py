"""Reads which panels a message asks for: "pressure, flow and a histogram of the current"."""

from dataclasses import dataclass, field, replace
from typing import Any

from tagtalk.analyst import rules
from tagtalk.analyst.composer import Draft
from tagtalk.analyst.errands.dashboards import details
from tagtalk.analyst.errands.dashboards.said import Said
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Request
from tagtalk.domain.result import Message, Result
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.leftovers import unknown_name
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has
from tagtalk.recipes.dashboard.editing import undated

_SAYING = ("stat", "view", "op", "run", "direction", "measure", "ask", "every", "group")
_FOR_EVERY_PANEL = ("limit_lines", "unit", "stored_unit", "zone", "bearing")


class Unclear(Exception):
    """Carries the question to ask back."""

    def __init__(self, reply: Result, doubt: Doubt | None = None) -> None:
        self.reply, self.doubt = reply, doubt

    @classmethod
    def of(cls, doubt: Doubt) -> "Unclear":
        return cls(Result([doubt.question], choices=list(doubt.choices), outcome="clarify"), doubt)


@dataclass
class Wish:
    about: Request | None = None
    panels: list[Request] = field(default_factory=list)
    period: str | None = None
    per: str | None = None
    notes: list[Message] = field(default_factory=list)


def read_loosely(text: str, context: Context) -> Slots:
    """As a dashboard's: "the vibration" is then every vibration tag, and no tie to ask about."""
    slots = read(f"{text} dashboard", context)
    if slots.doubt:
        end = len(text)
        raise Unclear.of(
            replace(slots.doubt, start=min(slots.doubt.start, end), end=min(slots.doubt.end, end))
        )
    slots.tokens = [token for token in slots.tokens if token.start < len(text)]
    return slots


def wish_in(said: Said, context: Context) -> Wish:
    text = said.question
    whole = read_loosely(text, context)
    wish = Wish(period=details.period_of(whole, context.now))
    wish.notes = [note for note in whole.notes if note.key != "assume.slid_back"]
    text = _without_unknown_words(text, whole, context, wish)
    parts = _parts(whole.tokens)
    plain = [token for part in parts if not _says(part) for token in part]
    general = read_loosely(_only(text, plain), context) if len(plain) < len(whole.tokens) else whole
    for part in filter(_says, parts):
        request = _request(_only(text, part), general, context, said)
        wish.panels.append(undated(request) if wish.period else request)
    subject = general.subject
    is_general = subject.tags or not any(request.tags for request in wish.panels)
    if is_general:
        draft = Draft(general, context.index)
        draft.fields = {k: v for k, v in general.options.items() if k in _FOR_EVERY_PANEL}
        wish.about = undated(draft.request())
        if len({(p.start, p.end) for p in general.periods}) > 1:
            raise Unclear(Result([Message("dashboard.one_period")], outcome="clarify"))
        wish.per = _per(general, draft)
    if said.has("everything"):
        wish.period = "all"
    return wish


def _without_unknown_words(text: str, whole: Slots, context: Context, wish: Wish) -> str:
    """A word that may be a tag is asked about. Another is set aside, and the answer says so."""
    set_aside = [word for n in whole.notes if n.key == "assume.set_aside" for word in _words(n)]
    aside = []
    for token in whole.tokens:
        if token.used or token.text not in (*whole.unread, *set_aside):
            continue
        if not (token.is_unknown or token.has("concept")):
            if token.text in whole.unread:
                line = Message("clarify.unread", words=[token.text])
                raise Unclear(Result([line], outcome="clarify"))
        elif _may_be_a_tag(token, whole):
            raise Unclear.of(unknown_name(whole, [token], context.index))
        else:
            aside += [token.text] * (token.text in whole.unread)
            text = text[: token.start] + " " * (token.end - token.start) + text[token.end :]
    wish.notes += [Message("assume.set_aside", words=aside)] * bool(aside)
    return text


def _words(note: Message) -> list[Any]:
    words = note.values["words"]
    return list(words) if isinstance(words, list) else []


def _may_be_a_tag(token: Token, whole: Slots) -> bool:
    is_listed = any(
        (joint := token.near(step, "and", "stop=comma", past=("the", "article")))
        and (other := joint.neighbour(step, past=("the", "article", "and")))
        and other.tags
        for step in (-1, 1)
    )
    is_object = bool(token.near(-1, "of", "with", "mark=:", past=("the", "article")))
    is_code = not token.text.isalpha() or (token.start > 0 and token.text != token.text.lower())
    is_alone = not (whole.subject.tags or whole.subject.tables or whole.subject.labels)
    is_for_someone = token.follows("the", "article", "speaker") or token.text.endswith("용")
    is_adjective = token.follows("article")
    return is_listed or is_object or is_code or (is_alone and not (is_for_someone or is_adjective))


def _says(tokens: list[Token]) -> bool:
    """Whether it asks for more than a trend, which every tag gets anyway."""
    return any(
        token.has(*_SAYING) and not (token.tags or token.has("view=line", "stat=summary", "skip"))
        for token in tokens
        if not token.has("op=dashboard", "op=describe", "op=greeting", "op=report", "op=help")
    ) or any(
        token.has("per") and (token.precedes("span", "length") or token.follows("span"))
        for token in tokens
    )


def _parts(tokens: list[Token]) -> list[list[Token]]:
    """Cut at commas and "and". A bare name stays with the words that govern it."""
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        is_joint = token.has("and", "stop", "with") and not (token.used or token.tags)
        is_own_with = token.has("with") and _says(pieces[-1])  # "correlation with the flow"
        if is_joint and not is_own_with and pieces[-1]:
            pieces.append([])
        pieces[-1].append(token)
    parts: list[list[Token]] = []
    waiting: list[Token] = []
    for piece, following in zip(pieces, [*pieces[1:], []], strict=True):
        is_bare = not _says(piece)
        if is_bare and parts and not waiting and _governs_from(parts[-1], start=True):
            parts[-1] += piece  # "histograms of the pressure and the flow"
        elif following[:1] and following[0].has("and") and _completes(piece, following):
            waiting += piece  # "pressure and flow histograms", "min and max of the flow"
        else:
            parts.append([*waiting, *piece])
            waiting = []
    return parts


def _governs_from(part: list[Token], start: bool) -> bool:
    """Whether what is asked stands before the names, or else after them."""
    names = [token for token in part if token.tags]
    asking = [token for token in part if _says([token])]
    return bool(names and asking) and (asking[0].start < names[0].start) == start


def _completes(piece: list[Token], following: list[Token]) -> bool:
    has_name = any(token.tags for token in piece)
    if not _says(piece):
        return has_name and _governs_from(following, start=False)
    return not has_name and any_has(piece, "stat") and _governs_from(following, start=True)


def _only(text: str, tokens: list[Token]) -> str:
    """The text with all else blanked, and without a joint at its start."""
    kept = [" "] * len(text)
    for place, token in enumerate(tokens):
        if place or not token.has("and", "stop", "with"):
            kept[token.start : token.end] = text[token.start : token.end]
    return "".join(kept)


def _request(text: str, general: Slots, context: Context, said: Said) -> Request:
    slots = read(text, context)
    if slots.doubt and slots.doubt.question.key == "clarify.tie":
        slots.doubt = None
    subject, lent = slots.subject, general.subject
    subject.tables = subject.tables or (lent.tables if not subject.tags else [])
    subject.labels, subject.excluded = (
        lent.labels | subject.labels,
        lent.excluded | subject.excluded,
    )
    slots.periods = slots.periods or general.periods
    is_open = not (subject.tags or any(condition.tag for condition in slots.conditions))
    if is_open:  # any tag will do to compose it; the tool then makes one for each main tag
        subject.tags = lent.tags[:2] or [entity.name for entity in context.index.series[:2]]
        subject.tags = subject.tags[: 2 if slots.intent.op == "corr" else 1]
    request = composed(rules.plan_from(slots, context, None))
    return request.model_copy(update={"tags": ()}) if is_open else request


def composed(plan: Plan) -> Request:
    if plan.request is None:
        raise Unclear(
            plan.reply or Result([Message("clarify.unclear")], outcome="clarify"), plan.doubt
        )
    return plan.request


def _per(slots: Slots, draft: Draft) -> str | None:
    """ "One panel per server": each table, or each value of the label that tells them apart."""
    intent = slots.intent
    if "per" not in intent.cues or "tag" in intent.groups:
        return None
    splitting = (x.name for table in draft.tables for x in table.labels if x.splits_series)
    return intent.column or (next(splitting, "table") if len(draft.tables) == 1 else "table")
