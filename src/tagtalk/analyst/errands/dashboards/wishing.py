"""Reads which panels a message asks for: "pressure, flow and a histogram of the current"."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from tagtalk.analyst import rules
from tagtalk.analyst.composer import Draft
from tagtalk.analyst.errands.dashboards import details
from tagtalk.analyst.errands.dashboards.parts import (
    only,
    parts_of,
    says,
    take_excluded,
    without_kinds_of_machine,
)
from tagtalk.analyst.errands.dashboards.said import Said, blanked
from tagtalk.analyst.rules import Plan
from tagtalk.domain.request import Period, Request
from tagtalk.domain.result import Message, Outcome, Result
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.leftovers import unknown_name
from tagtalk.reading.question import read
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has
from tagtalk.recipes.dashboard.editing import undated

_NOUN = re.compile("dashboard|대시보드", re.IGNORECASE)  # as the reader of questions knows it
_FOR_EVERY_PANEL = ("limit_lines", "unit", "stored_unit", "zone", "bearing")


class Unclear(Exception):
    """Carries the question to ask back."""

    def __init__(self, reply: Result, doubt: Doubt | None = None) -> None:
        self.reply, self.doubt = reply, doubt

    @classmethod
    def saying(cls, key: str, outcome: Outcome = "clarify") -> "Unclear":
        return cls(Result([Message(key)], outcome=outcome))

    @classmethod
    def of(cls, doubt: Doubt) -> "Unclear":
        return cls(doubt.reply, doubt)


@dataclass
class Wish:
    about: Request | None = None
    panels: list[Request] = field(default_factory=list)
    period: str | None = None
    per: str | None = None
    notes: list[Message] = field(default_factory=list)


def read_loosely(text: str, context: Context) -> Slots:
    """As a dashboard's: "the vibration" is then every vibration tag, and no tie to ask about."""
    slots = read(text if _NOUN.search(text) else f"{text} dashboard", context)
    if slots.doubt:
        end = len(text)
        raise Unclear.of(
            replace(slots.doubt, start=min(slots.doubt.start, end), end=min(slots.doubt.end, end))
        )
    slots.tokens = [token for token in slots.tokens if token.start < len(text)]
    return slots


def wish_in(said: Said, context: Context) -> Wish:
    """Parts that say what to work out become panels. The plain rest is what it is about."""
    text, excluded = _what_is_wished(said, context)
    whole = read_loosely(text, context)
    whole.periods = _without_the_period_before(whole.periods)
    wish = Wish(period="all" if said.has("everything") else details.period_of(whole, context.now))
    wish.notes = [note for note in whole.notes if note.key != "assume.slid_back"]
    text = _without_unknown_words(text, whole, context, wish, said.has("add"))
    parts = parts_of(whole.tokens)
    plain = [token for part in parts if not says(part) for token in part]
    general = read_loosely(only(text, plain), context) if len(plain) < len(whole.tokens) else whole
    if len({(p.start, p.end) for p in _without_the_period_before(general.periods)}) > 1:
        raise Unclear.saying("dashboard.one_period")
    _show_listed_states(general)
    is_grouped = general.intent.every or set(general.intent.groups) - {"label", "tag"}
    for part in [*filter(says, parts), *[plain] * bool(is_grouped)]:
        request = _request(only(text, part), general, context)
        wish.panels.append(undated(request) if wish.period else request)
    draft = Draft(general, context.index)
    if draft.tags or general.subject.tables or not any(map(_tags_in, wish.panels)):
        wish.about, wish.per = _about(draft, excluded), _per(general, draft)
    wish.panels += _word_counts(draft)
    if said.has("together") and wish.about and wish.about.tags[1:]:
        wish.panels.insert(0, wish.about.model_copy(update={"view": "line"}))
        wish.about = None
    _refuse_to_drop_a_name(whole, wish)
    return wish


def _what_is_wished(said: Said, context: Context) -> tuple[str, set[str]]:
    """The text to read, and the tags that it says to leave out."""
    text = said.question
    # The noun shows which sentence asks and which only explains, and 빼고 is "except".
    kept = [(word.start, word.end) for word in said.words if word.role == "remove"]
    kept += [noun.span() for noun in _NOUN.finditer(said.rest)][:1]
    for start, end in kept:
        text = text[:start] + said.text[start:end] + text[end:]
    first = read_loosely(text, context)
    if first.periods and all(one.start and one.start > context.now for one in first.periods):
        text = _without_dates(text, first)  # "my boss wants it tomorrow"
    return take_excluded(without_kinds_of_machine(text, first.tokens), first.tokens)


def _about(draft: Draft, excluded: set[str]) -> Request:
    if excluded:
        every = draft.tags or [entity.tag.name for entity in draft.entities]
        draft.tags = [name for name in dict.fromkeys(every) if name not in excluded]
    draft.fields = {name: draft.fields[name] for name in _FOR_EVERY_PANEL if name in draft.fields}
    return undated(draft.request())


def _word_counts(draft: Draft) -> list[Request]:
    """A column of words, such as a status, has no trend. It is shown by how often each occurs."""
    column = draft.intent.column
    labels = [t.labels_by_name[column] for t in draft.tables if column in t.labels_by_name]
    if not labels or labels[0].splits_series or draft.cue("per") or column in draft.subject.labels:
        return []
    return [Request(stats=("count",), by=("label",), by_label=column, view="bar")]


def _show_listed_states(slots: Slots) -> None:
    """In a question "faults" means while there is one. In "power and faults" it is to be shown."""
    for token in (token for token in slots.tokens if token.tags):
        is_listed = any(token.near(step, "and", "stop=comma") for step in (-1, 1))
        tests = [test for test in slots.conditions if test.tag in token.tags and test.op == "="]
        if tests and is_listed and not any_has(slots.tokens, "while"):
            slots.conditions = [test for test in slots.conditions if test not in tests]
            slots.subject.tags += token.tags


def _tags_in(request: Request) -> set[str]:
    tests = (*request.conditions, *(period.when for period in request.periods))
    return {*request.tags, *(test.tag for test in tests if test and test.tag)}


def _refuse_to_drop_a_name(whole: Slots, wish: Wish) -> None:
    requests = [*wish.panels, *filter(None, [wish.about])]
    kept = {name for request in requests for name in (*_tags_in(request), *request.tables)}
    if lost := [name for name in whole.subject.tags if name not in kept]:
        raise Unclear(Result([Message("clarify.unread", words=lost)], outcome="clarify"))


def _without_dates(text: str, whole: Slots) -> str:
    for token in whole.tokens:
        if token.used and token.has("rel", "next", "span") and not token.tags:
            text = blanked(text, token.start, token.end)
    return text


def _without_the_period_before(periods: list[Period]) -> list[Period]:
    """ "This week against last week" is this week: every tile compares it with the one before."""
    if len(periods) == 2 and periods[0].end and periods[0].end == periods[1].start:
        lengths = [(p.end - p.start).days for p in periods if p.start and p.end]
        if len(lengths) == 2 and abs(lengths[0] - lengths[1]) <= lengths[0] // 9:
            return periods[1:]
    return periods


def _without_unknown_words(
    text: str, whole: Slots, context: Context, wish: Wish, is_adding: bool
) -> str:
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
        elif _may_be_a_tag(token, whole, is_adding):
            raise Unclear.of(unknown_name(whole, [token], context.index))
        else:
            aside += [token.text] * (token.text in whole.unread)
            text = blanked(text, token.start, token.end)
    wish.notes += [Message("assume.set_aside", words=aside)] * bool(aside)
    return text


def _words(note: Message) -> list[Any]:
    words = note.values["words"]
    return list(words) if isinstance(words, list) else []


def _may_be_a_tag(token: Token, whole: Slots, is_adding: bool) -> bool:
    is_listed = any(
        (joint := token.near(step, "and", "stop=comma", past=("the", "article")))
        and (other := joint.neighbour(step, past=("the", "article", "and")))
        and other.tags
        for step in (-1, 1)
    )
    is_object = bool(token.near(-1, "of", "with", "mark=:", past=("the", "article")))
    is_code = not token.text.isalpha() or (token.start > 0 and token.text != token.text.lower())
    is_alone = not (whole.subject.tags or whole.subject.tables or whole.subject.labels)
    # "Blorp dashboard" and "for blorp", but not "a slick dashboard" or "for the supervisor".
    is_its_topic = token.follows("in") or (
        token.precedes("op=dashboard") and not token.follows("article")
    )
    is_the_subject = is_adding or (is_its_topic and not token.text.endswith("용"))
    return is_listed or is_object or is_code or (is_alone and is_the_subject)


def _request(text: str, general: Slots, context: Context) -> Request:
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
    is_open &= "tag" not in slots.intent.nouns  # "the top 10 tags" is about them all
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
