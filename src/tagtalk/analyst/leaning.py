"""Whether a question leans on the one before, and in what way."""

from tagtalk.domain import calendar
from tagtalk.domain.request import Period
from tagtalk.domain.times import NOMINAL
from tagtalk.reading.flags import is_flag
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.slots import Slots, Subject
from tagtalk.reading.tokens import any_has, any_unused

_TIMING = {"howlong", "howmany", "howoften", "share"}


def is_follow_up(new: Slots, earlier: Slots) -> bool:
    """Unless it stands alone: it names what to work out, and of what."""
    intent, subject = new.intent, new.subject
    if intent.op == "describe" or (intent.nouns & {"tag", "table"} and not intent.stats):
        return False
    opener = next((token for token in new.tokens if not token.has("skip", "mark")), None)
    if (opener and opener.has("and", "exclude")) or intent.cues & {"follow", "points_back"}:
        return True
    is_limited = (earlier.periods or earlier.conditions) and not new.periods
    if _is_only_a_filter(new) or (is_limited and any_has(new.tokens, "meanwhile")):
        return True
    if _times_a_state(new, earlier):
        lacks_its_owner = owners(earlier.subject) and not owners(subject)
        return bool(lacks_its_owner) or "pronoun" in intent.cues
    names_data = (subject.tags and not subject.is_implied) or any(c.tag for c in new.conditions)
    is_complete = intent.says_what or "view" in new.options or (new.conditions and names_data)
    is_complete = is_complete or _is_whole_without_a_statistic(new, earlier)
    if (intent.run or intent.op) and "data" in intent.cues and not names_data:
        return any_unused(new.tokens, "that", "follow")  # "any gaps in the data?"
    if is_complete and names_data:
        return any_unused(new.tokens, "that") and not new.periods
    # Where the data has one tag nobody names it, so a statistic and a period are a whole question.
    stands_alone = is_complete and new.periods and not (earlier.subject.tags or tested_tag(earlier))
    return not stands_alone or "pronoun" in intent.cues


def _is_only_a_filter(new: Slots) -> bool:
    """ "Only when it was running", as against "when was it running?"."""
    words = [token for token in new.tokens if not token.has("skip", "mark")]
    opens_one = words and words[0].has("restrict") and not words[0].precedes("yesno")
    is_restricted = opens_one or any_unused(words, "only")
    return bool(is_restricted and new.conditions and not (new.subject.tags or new.intent.says_what))


def is_meanwhile(new: Slots, earlier: Slots) -> bool:
    """ "The flow during those" is the flow while the earlier test held."""
    return bool(tested_tag(earlier) and new.subject.tags) and any_has(new.tokens, "meanwhile")


def dates_a_test(new: Slots, earlier: Slots) -> bool:
    """After its lowest value, "when did it pass 70?" is not about the shortest time that it did."""
    is_its_own = all(c.tag in (None, *earlier.subject.tags) for c in new.conditions)
    is_asked = new.conditions and "when" in new.intent.asks and not _is_only_a_filter(new)
    return bool(is_asked and is_its_own and earlier.subject.tags and not tested_tag(earlier))


def picks_a_rival(new: Slots, earlier: Slots) -> bool:
    """After a comparison of averages, "which was highest?" is of those, and no maximum."""
    old, intent = earlier.intent, new.intent
    has_rivals = len(earlier.periods) > 1 or len(earlier.subject.tags) > 1
    is_split = old.groups or old.every or old.ranked or old.direction or old.column
    is_asked = any_has(new.tokens, "which") and (intent.direction or "compare" in intent.cues)
    says_more = intent.stats or intent.measures or intent.asks or intent.places or intent.column
    names_more = new.subject.tags or new.periods or new.conditions
    is_of_them = not intent.ranked or sum(_is_one(p, intent.ranked) for p in earlier.periods) > 1
    return bool(
        has_rivals and is_asked and is_of_them and not (is_split or says_more or names_more)
    )


def _is_one(period: Period, unit: str) -> bool:
    if period.start is None or unit not in NOMINAL:  # such as a weekday or a shift
        return False
    return period.end == calendar.shift(period.start, 1, unit)


def leaves_a_forecast(new: Slots, earlier: Slots) -> bool:
    """ "What was it last week?" and "the actual one" are about what was measured."""
    is_of_the_past = any_has(new.tokens, "concept=actual") or (
        any_unused(new.tokens, "past") and any(p.start or p.end for p in new.periods)
    )
    return earlier.options.get("op") == "forecast" and is_of_the_past and "op" not in new.options


def lifted(new: Slots) -> str | None:
    return next((token.get("lifted") for token in new.tokens if token.has("lifted")), None)


def owners(subject: Subject) -> set[str]:
    return subject.labels.keys() - subject.states


def _times_a_state(new: Slots, earlier: Slots) -> bool:
    """ "How long was press B DOWN?" needs no tag. But "how long in AUTO?" narrows a test."""
    intent, subject = new.intent, new.subject
    is_timed = intent.asks & _TIMING or intent.counted or intent.measures
    if not (subject.states and is_timed) or subject.tags:
        return False
    is_a_total = intent.asks == {"howmany"} and not (intent.counted or "event" in intent.nouns)
    is_narrowing = bool(tested_tag(earlier) or earlier.intent.run) and any(
        token.has("restrict", "in") and (name := token.neighbour(-1 if token.comes_last else 1))
        and name.is_name and name.used
        for token in new.tokens
    )  # fmt: skip
    return not (is_a_total or is_narrowing)


def _is_whole_without_a_statistic(new: Slots, earlier: Slots) -> bool:
    """Another tag on other dates, or a comparison with both its sides, needs nothing more."""
    tags, words = new.subject.tags, [token for token in new.tokens if not token.has("mark")]
    if not (tags and words) or (words[-1].has("glue") and words[-1].comes_last):  # 4월 압력은?
        return False
    is_dated = any(period.start or period.end for period in new.periods)
    if earlier.options.get("op") == "forecast" and any_unused(new.tokens, "past"):
        return True  # "how much did we use" is no longer about what will be
    is_another = set(tags).isdisjoint(earlier.subject.tags) and bool(earlier.subject.tags)
    is_another |= bool(new.intent.cues & {"edge", "additive"})  # "at the end of May", "use in May"
    has_rivals = len(tags) > 1 or len(new.periods) > 1
    return (is_dated and is_another) or (has_rivals and "compare" in new.intent.cues)


def _is_state(name: str | None, index: NameIndex) -> bool:
    entity = index.named(name or "")
    return entity is not None and is_flag(entity)


def turns_to_a_state(earlier: Slots, new: Slots, index: NameIndex) -> bool:
    """After a statistic, "was the pump running then?" is about the pump, and no filter."""
    is_asked = "yesno" in new.intent.cues or new.intent.asks & _TIMING
    is_of_a_flag = is_asked and _is_state(tested_tag(new), index) and not tested_tag(earlier)
    return bool(is_of_a_flag) or _times_a_state(new, earlier)


def turns_from_a_state(earlier: Slots, new: Slots, index: NameIndex) -> bool:
    """After "how long was it stopped?", "and the flow?" is not how long the flow was."""
    measured = [tag for tag in new.subject.tags if not _is_state(tag, index)]
    is_pointed_at = any_unused(new.tokens, "that", "pronoun", "restrict")
    return bool(measured) and _is_state(tested_tag(earlier), index) and not is_pointed_at


def tested_tag(earlier: Slots) -> str | None:
    """The tag of a question such as "how long was the flow above 5?", which only tests it."""
    is_only_tested = "only_tested" in earlier.intent.cues
    return next((c.tag for c in earlier.conditions if c.tag and is_only_tested), None)
