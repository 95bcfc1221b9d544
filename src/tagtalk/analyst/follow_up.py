"""A question that leans on the one before: it amends it, or answers what was asked back."""

from copy import deepcopy
from dataclasses import replace

from tagtalk.domain.request import Period
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.name_index import whole_key
from tagtalk.reading.question import read
from tagtalk.reading.slots import Intent, Slots, Subject

_LEANS_BACK = frozenset({"follow", "pronoun", "points_back"})


def is_follow_up(new: Slots, earlier: Slots) -> bool:
    """Unless it stands alone: it names what to work out, and of what."""
    intent, subject = new.intent, new.subject
    opener = next((token for token in new.tokens if not token.has("skip", "mark")), None)
    names_data = bool(
        (subject.tags and not subject.is_implied) or any(c.tag for c in new.conditions)
    )
    if intent.op in ("describe", "help", "greeting") or (
        intent.nouns & {"tag", "table"} and not intent.stats
    ):
        return False
    if (opener and opener.has("and", "exclude")) or intent.cues & {"follow", "points_back"}:
        return True
    is_complete = intent.says_what or "view" in new.options or bool(new.conditions and names_data)
    if is_complete and names_data:
        return (
            "pronoun" in intent.cues
            and not new.periods
            and any(t.has("that") and not t.used for t in new.tokens)
        )
    if is_complete and new.periods and not earlier.subject.tags and not intent.cues & _LEANS_BACK:
        return False  # where there is one tag, nobody names it
    return True


def amended(earlier: Slots, new: Slots) -> Slots:
    """The earlier question with whatever the new one says instead."""
    is_added = bool(new.intent.cues & {"compare", "add"}) and "points_back" not in new.intent.cues
    merged = replace(
        new,
        subject=_subject(earlier.subject, new.subject, is_added),
        intent=_intent(earlier.intent, new.intent, new),
        periods=_periods(earlier.periods, new.periods, is_added),
        options={**({} if new.intent.op else earlier.options), **new.options},
    )
    changes_tag = bool(new.subject.tags) and not set(new.subject.tags) & set(earlier.subject.tags)
    starts_over = "points_back" in new.intent.cues and (new.intent.says_what or changes_tag)
    if (
        new.intent.says_what and "view" not in new.options and not new.intent.cues & {"follow"}
    ) or starts_over:
        for name in ("view", "limit_lines"):
            merged.options.pop(name, None) if name not in new.options else None
    if changes_tag:
        for name in ("unit", "stored_unit", "limit_lines"):
            merged.options.pop(name, None) if name not in new.options else None
    tested = [c.tag for c in earlier.conditions if c.tag]
    was_about_test = "only_tested" in earlier.intent.cues and bool(tested)
    kept = list(earlier.conditions)
    if (
        was_about_test
        and (new.intent.stats or new.intent.direction)
        and not new.conditions
        and not merged.subject.tags
    ):
        merged.subject.tags, kept = tested[:1], [c for c in kept if c.tag != tested[0]]
    elif was_about_test and changes_tag and not new.intent.says_what and len(kept) == 1:
        kept = [kept[0].model_copy(update={"tag": new.subject.tags[0]})]  # the same test, of this
    elif starts_over:
        kept = []
    merged.conditions = kept
    for condition in new.conditions:
        own = (None, *merged.subject.tags, *tested[:1] * was_about_test)
        same = [
            c for c in kept if c.tag == condition.tag or (c.tag in own and condition.tag in own)
        ]
        condition = condition.model_copy(
            update={"tag": condition.tag or (same[0].tag if same else None)}
        )
        merged.conditions = [c for c in merged.conditions if c not in same] + [condition]
    if len(new.numbers) == 1:
        _replace_number(merged, new.numbers[0])
    return merged


def _replace_number(slots: Slots, number: float) -> None:
    """ "Make it 48": the one number that the earlier question had."""
    thresholds = [c for c in slots.conditions if c.upper is None and c.op != "="]
    intent = slots.intent
    if len(thresholds) == 1:
        slots.conditions = [
            c.model_copy(update={"value": number}) if c in thresholds else c
            for c in slots.conditions
        ]
    elif len(intent.percentiles) == 1 and 0 <= number <= 100:
        intent.percentiles = [number]
    elif "limit_lines" in slots.options:
        slots.options["limit_lines"] = (number,)
    elif intent.direction and number.is_integer() and number > 0:
        intent.places = int(number)
    else:
        return
    slots.numbers = []


def _subject(earlier: Subject, new: Subject, is_added: bool) -> Subject:
    def either(old: list[str], now: list[str]) -> list[str]:
        return list(dict.fromkeys([*old, *now])) if is_added and len(now) == 1 else list(now or old)

    labels = {
        c: either(earlier.labels.get(c, []), new.labels.get(c, []))
        for c in {**earlier.labels, **new.labels}
    }
    excluded = {
        c: v for c, v in {**earlier.excluded, **new.excluded}.items() if c not in new.labels
    }
    return Subject(
        either(earlier.tags, new.tags), either(earlier.tables, new.tables), labels, excluded
    )


def _periods(earlier: list[Period], new: list[Period], is_added: bool) -> list[Period]:
    if not new or not earlier:
        return list(new or earlier)
    if is_added and len(new) == 1:
        return list(dict.fromkeys([*earlier, *new]))
    has_dates = any(period.start or period.end for period in new)
    dates, rules = (new, earlier) if has_dates else (earlier, new)
    merged = [
        rule.model_copy(update=dated.model_dump(include={"start", "end"}))
        if not has_dates or dated == Period(start=dated.start, end=dated.end)
        else dated
        for dated in dates
        for rule in rules
    ]
    return list(dict.fromkeys(merged))


def _intent(earlier: Intent, new: Intent, slots: Slots) -> Intent:
    is_fresh = (
        new.op or new.run or new.ranked or new.counted or new.asks - {"when", "where", "howmuch"}
    )
    was_runs = earlier.run or "only_tested" in earlier.cues
    if "points_back" in new.cues and (new.says_what or slots.subject.tags):
        return new
    if (is_fresh and not (was_runs and not new.op and not new.run)) or (was_runs and new.stats):
        return new
    if "view" in slots.options and earlier.op in ("describe", "help"):
        return new
    merged = deepcopy(earlier)
    merged.cues = (earlier.cues - {"premise", "yesno", "points_back"}) | (new.cues - {"which"})
    is_ranking = earlier.direction and (
        earlier.ranked or earlier.column or earlier.groups or earlier.places or earlier.nouns
    )
    end = new.direction or (new.stats[0] if new.stats in (["min"], ["max"]) else None)
    if is_ranking and end:
        merged.direction = end  # "and the lowest?"
        merged.cues -= {"best", "worst"} - new.cues
    elif new.stats or new.direction:
        keeps_statistic = new.direction and earlier.groups
        merged.stats = new.stats or (earlier.stats if keeps_statistic else [])
        merged.direction = new.direction or (earlier.direction if is_ranking else None)
        merged.percentiles, merged.across, merged.op = new.percentiles, new.across, None
        merged.asks -= {"howmany"}
    if new.groups or new.every:
        merged.groups, merged.every = new.groups, new.every
    if new.measures or new.asks - {"when"} or new.counted:
        merged.measures, merged.asks, merged.nouns = new.measures, set(new.asks), set(new.nouns)
        merged.counted = new.counted or (earlier.counted if new.measures else None)
    merged.asks |= new.asks
    for name in ("places", "column", "lasting", "ranked", "lean"):
        setattr(merged, name, getattr(new, name) or getattr(merged, name))
    return merged


def completed(question: str, doubt: Doubt, reply: Slots, context: Context) -> str | None:
    """The question with the reply put in the place of what was in doubt; None if it is no reply."""

    def with_text(text: str) -> str:
        return f"{question[: doubt.start]} {text} {question[doubt.end :]}"

    choices = list(doubt.choices.values())
    for shown, meant in doubt.choices.items():
        if whole_key(shown) == whole_key(reply.text):
            return with_text(meant)
    words = [
        token
        for token in reply.tokens
        if not token.has("glue", "skip", "mark", "pronoun", "numbered", "counter")
    ]
    if len(words) == 1 and choices:
        if words[0].has("all"):
            return with_text(" and ".join(choices))
        place = words[0].get("ordinal") or (
            words[0].text if not reply.subject.tags and words[0].is_whole else ""
        )
        if place.isdecimal() and 1 <= int(place) <= len(choices):
            return with_text(choices[int(place) - 1])
    if (reply.intent.says_what and not (reply.conditions and not reply.intent.asks)) or not words:
        return None
    said = reply.text[words[0].start : words[-1].end]
    if doubt.question.key == "clarify.limit" and reply.numbers:
        said = f"{'<' if any('<' in (t.get('cmp') or t.get('post') or '') for t in read(question, context).tokens) else '>'} {said}"
    attempts = [with_text(f"{question[doubt.start : doubt.end]} {said}"), with_text(said)]
    settled = (
        text for text in attempts if not (slots := read(text, context)).doubt and not slots.unread
    )
    narrows = doubt.question.key == "clarify.tie" and any(token.keys for token in words)
    return next(settled, attempts[0] if narrows else None)
