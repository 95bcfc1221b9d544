"""A question that leans on the one before, and amends it."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

from tagtalk.analyst.composer import Unsure
from tagtalk.domain import calendar
from tagtalk.domain.request import Condition, Period
from tagtalk.domain.times import NOMINAL
from tagtalk.reading.flags import flag_beside, is_flag
from tagtalk.reading.lengths import length_of
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.slots import Intent, Slots, Subject
from tagtalk.reading.spans import ONE_DAY
from tagtalk.reading.tokens import any_has, any_unused

_ONLY_POINTS = {"when", "where", "howmuch"}  # asks that go with any statistic
_NO_HOURS = {"clock_from": None, "clock_to": None}
_CLEARED: dict[str, Mapping[str, object]] = {
    "hours": _NO_HOURS,
    "weekdays": {"weekdays": ()},
    "all": {**_NO_HOURS, "weekdays": (), "months": ()},
}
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
        lacks_its_owner = _owners(earlier.subject) and not _owners(subject)
        return bool(lacks_its_owner) or "pronoun" in intent.cues
    names_data = (subject.tags and not subject.is_implied) or any(c.tag for c in new.conditions)
    is_complete = intent.says_what or "view" in new.options or (new.conditions and names_data)
    is_complete = is_complete or _is_whole_without_a_statistic(new, earlier)
    if (intent.run or intent.op) and "data" in intent.cues and not names_data:
        return any_unused(new.tokens, "that", "follow")  # "any gaps in the data?"
    if is_complete and names_data:
        return any_unused(new.tokens, "that") and not new.periods
    # Where the data has one tag nobody names it, so a statistic and a period are a whole question.
    stands_alone = (
        is_complete and new.periods and not (earlier.subject.tags or _tested_tag(earlier))
    )
    return not stands_alone or "pronoun" in intent.cues


def _is_only_a_filter(new: Slots) -> bool:
    """ "Only when it was running", as against "when was it running?"."""
    words = [token for token in new.tokens if not token.has("skip", "mark")]
    opens_one = words and words[0].has("restrict") and not words[0].precedes("yesno")
    is_restricted = opens_one or any_unused(words, "only")
    return bool(is_restricted and new.conditions and not (new.subject.tags or new.intent.says_what))


def _is_meanwhile(new: Slots, earlier: Slots) -> bool:
    """ "The flow during those" is the flow while the earlier test held."""
    return bool(_tested_tag(earlier) and new.subject.tags) and any_has(new.tokens, "meanwhile")


def _dates_a_test(new: Slots, earlier: Slots) -> bool:
    """After its lowest value, "when did it pass 70?" is not about the shortest time that it did."""
    is_its_own = all(c.tag in (None, *earlier.subject.tags) for c in new.conditions)
    is_asked = new.conditions and "when" in new.intent.asks and not _is_only_a_filter(new)
    return bool(is_asked and is_its_own and earlier.subject.tags and not _tested_tag(earlier))


def _picks_a_rival(new: Slots, earlier: Slots) -> bool:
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
    start = period.start
    return any(
        start and period.end == calendar.shift(start, 1, one) for one in NOMINAL if one == unit
    )


def _leaves_a_forecast(new: Slots, earlier: Slots) -> bool:
    """ "What was it last week?" and "the actual one" are about what was measured."""
    is_of_the_past = any_has(new.tokens, "concept=actual") or (
        any_unused(new.tokens, "past") and any(p.start or p.end for p in new.periods)
    )
    return earlier.options.get("op") == "forecast" and is_of_the_past and "op" not in new.options


def _lifted(new: Slots) -> str | None:
    return next((token.get("lifted") for token in new.tokens if token.has("lifted")), None)


def _owners(subject: Subject) -> set[str]:
    return subject.labels.keys() - subject.states


def _times_a_state(new: Slots, earlier: Slots) -> bool:
    """ "How long was press B DOWN?" needs no tag. But "how long in AUTO?" narrows a test."""
    intent, subject = new.intent, new.subject
    is_timed = intent.asks & _TIMING or intent.counted or intent.measures
    if not (subject.states and is_timed) or subject.tags:
        return False
    is_a_total = intent.asks == {"howmany"} and not (intent.counted or "event" in intent.nouns)
    is_narrowing = bool(_tested_tag(earlier) or earlier.intent.run) and any(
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


def asks_again(new: Slots, earlier: Slots) -> bool:
    """ "And overall?", or "which ones?" after a count of days, whose answer lists them."""
    wants_the_list = {"which", "pronoun"} <= new.intent.cues and bool(earlier.intent.counted)
    lifts_tests = _lifted(new) == "all" and bool(earlier.conditions) and not _tested_tag(earlier)
    is_asked = wants_the_list or lifts_tests or _picks_a_rival(new, earlier)
    return is_asked or _kept_periods(earlier, new) != earlier.periods


def take_horizon(new: Slots, earlier: Slots) -> None:
    """After a forecast, "make it 3 days" is how far it looks."""
    lengths = [t for t in new.tokens if t.has("length") and [t.text] == new.unread]
    if lengths and earlier.options.get("op") == "forecast" and not new.intent.says_what:
        new.options["horizon"], new.unread = length_of(lengths[0]), []


def take_percentile(new: Slots, earlier: Slots) -> None:
    """After the 95th percentile, "and the 5th?" is no date."""
    words = [t for t in new.tokens if not t.has("and", "the", "follow", "mark", "nth")]
    if earlier.intent.percentiles and len(words) == 1 and words[0].has("ordinal"):
        place = float(words[0].roles["ordinal"])
        if place < 100:
            new.periods, new.numbers, new.unread, new.notes = [], [], [], []
            new.intent.stats, new.intent.percentiles = ["pct"], [place]


def amended(earlier: Slots, new: Slots, index: NameIndex) -> Slots:
    """The earlier question with whatever the new one says instead. Raises Unsure."""
    if _picks_a_rival(new, earlier):
        return replace(earlier, text=new.text, language=new.language)
    cues = new.intent.cues
    is_added = "points_back" not in cues and (
        "compare" in cues or ("add" in cues and "follow" not in cues)
    )
    changes_tag = bool(new.subject.tags) and set(new.subject.tags).isdisjoint(earlier.subject.tags)
    # "And the flow that day?" keeps only the day.
    is_split = new.intent.column or new.intent.groups or new.intent.every
    starts_over = "points_back" in cues and bool(
        new.intent.says_what or changes_tag or is_split or "view" in new.options or "show" in cues
    )
    starts_over |= _leaves_a_forecast(new, earlier)
    asks_anew = _is_meanwhile(new, earlier) or _dates_a_test(new, earlier)
    base = earlier.subject
    if _turns_to_a_state(earlier, new, index) or _turns_from_a_state(earlier, new, index):
        owners = {column: base.labels[column] for column in _owners(base)}
        base, starts_over = Subject(tables=base.tables, labels=owners), True
    merged = replace(
        new,
        subject=_subject(base, new.subject, is_added),
        intent=new.intent if starts_over or asks_anew else _intent(earlier.intent, new.intent),
        periods=_periods(_kept_periods(earlier, new), _at_the_same_hours(earlier, new), is_added),
        options=_kept_options(earlier, new, changes_tag, starts_over) | new.options,
    )
    if new.options.get("view") == "hist" and not new.intent.says_what and not merged.intent.groups:
        merged.intent.stats, merged.intent.direction = [], None  # it is of the samples
    kept = [] if starts_over else _kept_conditions(earlier, new, merged.subject, changes_tag)
    if changes_tag and not is_added:
        kept = _of_the_new_machine(kept, earlier, new, index)
    if len(earlier.periods) > 1 and len(merged.periods) == 1:  # nothing is left to compare with
        merged.intent.cues -= {"compare", "trend"} - cues
    merged.conditions = _conditions(kept, new.conditions, earlier, merged.subject)
    column = new.intent.column or ""
    if "other" in cues and column in earlier.subject.labels:
        merged.subject.excluded[column] = merged.subject.labels.pop(column)  # "the other lines"
        merged.intent.cues.discard("other")
        merged.intent.groups = [*merged.intent.groups, "label"] * bool(merged.intent.says_what)
    if len(new.numbers) == 1:
        _replace_number(merged, new.numbers[0])
    return merged


def _is_state(name: str | None, index: NameIndex) -> bool:
    entity = index.named(name or "")
    return entity is not None and is_flag(entity)


def _turns_to_a_state(earlier: Slots, new: Slots, index: NameIndex) -> bool:
    """After a statistic, "was the pump running then?" is about the pump, and no filter."""
    is_asked = "yesno" in new.intent.cues or new.intent.asks & _TIMING
    is_of_a_flag = is_asked and _is_state(_tested_tag(new), index) and not _tested_tag(earlier)
    return bool(is_of_a_flag) or _times_a_state(new, earlier)


def _turns_from_a_state(earlier: Slots, new: Slots, index: NameIndex) -> bool:
    """After "how long was it stopped?", "and the flow?" is not how long the flow was."""
    measured = [tag for tag in new.subject.tags if not _is_state(tag, index)]
    is_pointed_at = any_unused(new.tokens, "that", "pronoun", "restrict")
    return bool(measured) and _is_state(_tested_tag(earlier), index) and not is_pointed_at


def _of_the_new_machine(
    kept: list[Condition], earlier: Slots, new: Slots, index: NameIndex
) -> list[Condition]:
    """After pump 1's power while it ran, pump 2's is while pump 2 ran."""
    before = (earlier.subject.tags or [_tested_tag(earlier) or ""])[0]
    old, flag = flag_beside(before, index), flag_beside(new.subject.tags[0], index)
    if not (old and flag) or old is flag:
        return kept

    def moved(condition: Condition) -> Condition:
        if condition.tag != old.name and (condition.tag, before) != (flag.name, old.name):
            return condition
        value = condition.value
        if old.tag.states or flag.tag.states:  # each tag numbers its states in its own way
            state = dict(enumerate(old.tag.states)).get(int(value))
            if state not in flag.tag.states:
                raise Unsure
            value = flag.tag.states.index(state)
        return condition.model_copy(update={"tag": flag.name, "value": value})

    return list(map(moved, kept))


def _kept_periods(earlier: Slots, new: Slots) -> list[Period]:
    """ "And ever?" lifts the dates. So does a new horizon, where they were a forecast's."""
    is_further = earlier.options.get("op") == "forecast" and "horizon" in new.options
    is_further |= _leaves_a_forecast(new, earlier)
    is_lifted = any(t.has("ever") and not t.follows("yesno", "pronoun") for t in new.tokens)
    is_lifted |= any(t.has("present") and t.has("stat") and not t.tags for t in new.tokens)
    if is_further or is_lifted:
        return []
    cleared = _CLEARED.get(_lifted(new) or "", {})
    kept = dict.fromkeys(period.model_copy(update=cleared) for period in earlier.periods)
    return [period for period in kept if not cleared or period != Period()]


def _at_the_same_hours(earlier: Slots, new: Slots) -> list[Period]:
    """The new day, cut to the hours that the earlier question had of its day."""
    is_asked = any(t.has("same") and t.precedes("span=hour", "noun=time") for t in new.tokens)
    if not (is_asked and len(earlier.periods) == len(new.periods) == 1):
        return new.periods
    old, day = earlier.periods[0], new.periods[0]
    if not (old.start and old.end and day.start and day.end) or old.end - old.start >= ONE_DAY:
        return new.periods
    if day.end.date() - day.start.date() > ONE_DAY:
        hours = {"clock_from": old.start.time(), "clock_to": old.end.time()}
        return [day.model_copy(update=hours)]
    days = day.start.date() - old.start.date()
    return [Period(start=old.start + days, end=old.end + days)]


def _kept_options(
    earlier: Slots, new: Slots, changes_tag: bool, starts_over: bool
) -> dict[str, object]:
    dropped: set[str] = set()
    if starts_over or (new.intent.says_what and "follow" not in new.intent.cues):
        dropped |= {"view", "limit_lines"}
    if changes_tag:
        dropped |= {"unit", "stored_unit", "limit_lines"}
    kept = {name: value for name, value in earlier.options.items() if name not in dropped}
    return {} if new.intent.op or _leaves_a_forecast(new, earlier) else kept


def _tested_tag(earlier: Slots) -> str | None:
    """The tag of a question such as "how long was the flow above 5?", which only tests it."""
    is_only_tested = "only_tested" in earlier.intent.cues
    return next((c.tag for c in earlier.conditions if c.tag and is_only_tested), None)


def _kept_conditions(
    earlier: Slots, new: Slots, subject: Subject, changes_tag: bool
) -> list[Condition]:
    tested, kept = _tested_tag(earlier), list(earlier.conditions)
    if _is_meanwhile(new, earlier):
        return kept
    if _lifted(new) == "all":
        kept = [condition for condition in kept if tested and condition.tag == tested]
    if (
        tested
        and (new.intent.stats or new.intent.direction)
        and not (new.conditions or subject.tags)
    ):
        subject.tags = [tested]  # "and its maximum?"
        return [condition for condition in kept if condition.tag != tested]
    if tested and changes_tag and not new.intent.says_what and len(kept) == 1:
        return [kept[0].model_copy(update={"tag": new.subject.tags[0]})]  # the same test, of this
    return kept


def _conditions(
    kept: list[Condition], new: list[Condition], earlier: Slots, subject: Subject
) -> list[Condition]:
    """A new test takes the place of the earlier ones on the same tag."""
    own = {None, _tested_tag(earlier), *subject.tags}
    found = list(kept)
    for condition in new:
        same = [c for c in kept if c.tag == condition.tag or {c.tag, condition.tag} <= own]
        tag = condition.tag or next((c.tag for c in same), None)
        found = [*(c for c in found if c not in same), condition.model_copy(update={"tag": tag})]
    return found


def _replace_number(slots: Slots, number: float) -> None:
    """ "Make it 48": the one number that the earlier question had."""
    thresholds = [c for c in slots.conditions if c.upper is None and c.op != "="]
    intent = slots.intent
    if len(thresholds) == 1:
        place = slots.conditions.index(thresholds[0])
        slots.conditions[place] = thresholds[0].model_copy(update={"value": number})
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

    columns = (column for column in earlier.labels | new.labels if column not in new.excluded)
    labels = {c: either(earlier.labels.get(c, []), new.labels.get(c, [])) for c in columns}
    excluded = {c: v for c, v in (earlier.excluded | new.excluded).items() if c not in new.labels}
    tags, tables = either(earlier.tags, new.tags), either(earlier.tables, new.tables)
    return Subject(tags, tables, labels, excluded, earlier.states | new.states)


def _periods(earlier: list[Period], new: list[Period], is_added: bool) -> list[Period]:
    """New dates keep the earlier weekdays and hours, and new weekdays or hours keep the dates."""
    if not new or not earlier:
        return list(new or earlier)
    if is_added and len(new) == 1:
        return list(dict.fromkeys([*earlier, *new]))
    has_dates = any(period.start or period.end for period in new)
    found = []
    for dated in new if has_dates else earlier:
        dates = Period(start=dated.start, end=dated.end)
        rules = new if not has_dates else earlier if dated == dates else [dated]
        found += [
            rule.model_copy(update={"start": dated.start, "end": dated.end}) for rule in rules
        ]
    return list(dict.fromkeys(found))


def _intent(earlier: Intent, new: Intent) -> Intent:
    was_about_events = bool(earlier.run) or "only_tested" in earlier.cues
    asks_anew = new.ranked or new.counted or new.asks - _ONLY_POINTS
    was_a_reading = bool({"first", "last"} & set(earlier.stats))
    is_an_amount = "additive" in new.cues and ("howmuch" in new.asks or was_a_reading)
    was_extreme = earlier.direction or {"min", "max"} & set(earlier.stats)
    if was_extreme and (new.ranked or "when" in new.asks) and not new.says_what:
        return replace(earlier, asks=earlier.asks | {"when"})  # "what day was that?"
    if (
        new.op
        or new.run
        or earlier.op == "describe"
        or (new.stats if was_about_events else asks_anew or is_an_amount)
    ):
        return new
    merged = deepcopy(earlier)
    merged.cues = (earlier.cues - {"premise", "yesno", "points_back"}) | (new.cues - {"choice"})
    _amend_statistic(merged, new)
    if new.groups or new.every:
        merged.groups, merged.every = new.groups, new.every
    if new.measures or new.counted or new.asks - {"when"}:
        merged.measures, merged.asks, merged.nouns = new.measures, set(), set(new.nouns)
        merged.counted = new.counted or (earlier.counted if new.measures else None)
    merged.asks |= new.asks
    for name in ("places", "column", "lasting", "ranked", "lean"):
        setattr(merged, name, getattr(new, name) or getattr(merged, name))
    return merged


def _amend_statistic(intent: Intent, new: Intent) -> None:
    among = intent.ranked or intent.column or intent.groups or intent.places or intent.nouns
    is_ranking = bool(intent.direction and among)
    end = new.direction or (new.stats[0] if new.stats in (["min"], ["max"]) else None)
    if is_ranking and end:  # "and the lowest?"
        intent.direction = end
        intent.cues -= {"best", "worst"} - new.cues
    elif new.stats or new.direction:
        intent.stats = new.stats or (intent.stats if intent.groups else [])
        intent.direction = new.direction or (intent.direction if is_ranking else None)
        intent.percentiles, intent.across, intent.op = new.percentiles, new.across, None
        intent.asks -= {"howmany"}
