"""Amends the question before with one that leans on it."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

from tagtalk.analyst import leaning
from tagtalk.analyst.composer import Unsure
from tagtalk.domain.request import Condition, Period
from tagtalk.reading.flags import flag_beside
from tagtalk.reading.lengths import length_of
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.slots import Intent, Slots, Subject
from tagtalk.reading.spans import ONE_DAY

_ONLY_POINTS = {"when", "where", "howmuch"}  # asks that go with any statistic
_NO_HOURS = {"clock_from": None, "clock_to": None}
_CLEARED: dict[str, Mapping[str, object]] = {
    "hours": _NO_HOURS,
    "weekdays": {"weekdays": ()},
    "all": {**_NO_HOURS, "weekdays": (), "months": ()},
}


def asks_again(new: Slots, earlier: Slots) -> bool:
    """ "And overall?", "no filter", or a "which?" that the earlier question's answer settles."""
    wants_the_list = {"which", "pronoun"} <= new.intent.cues and bool(earlier.intent.counted)
    has_filters = bool(earlier.conditions) and not leaning.tested_tag(earlier)
    lifts_tests = has_filters and leaning.lifted(new) == "all"
    is_asked = wants_the_list or lifts_tests or leaning.picks_a_rival(new, earlier)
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
    if leaning.picks_a_rival(new, earlier):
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
    starts_over |= leaning.leaves_a_forecast(new, earlier)
    asks_anew = leaning.is_meanwhile(new, earlier) or leaning.dates_a_test(new, earlier)
    base = earlier.subject
    if leaning.turns_to_a_state(earlier, new, index) or leaning.turns_from_a_state(
        earlier, new, index
    ):
        owners = {column: base.labels[column] for column in leaning.owners(base)}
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


def _of_the_new_machine(
    kept: list[Condition], earlier: Slots, new: Slots, index: NameIndex
) -> list[Condition]:
    """After pump 1's power while it ran, pump 2's is while pump 2 ran."""
    before = (earlier.subject.tags or [leaning.tested_tag(earlier) or ""])[0]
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
    is_further |= leaning.leaves_a_forecast(new, earlier)
    is_lifted = any(t.has("ever") and not t.follows("yesno", "pronoun") for t in new.tokens)
    is_lifted |= any(t.has("present") and t.has("stat") and not t.tags for t in new.tokens)
    if is_further or is_lifted:
        return []
    cleared = _CLEARED.get(leaning.lifted(new) or "", {})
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
    return {} if new.intent.op or leaning.leaves_a_forecast(new, earlier) else kept


def _kept_conditions(
    earlier: Slots, new: Slots, subject: Subject, changes_tag: bool
) -> list[Condition]:
    tested, kept = leaning.tested_tag(earlier), list(earlier.conditions)
    if leaning.is_meanwhile(new, earlier):
        return kept
    if leaning.lifted(new) == "all":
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
    own = {None, leaning.tested_tag(earlier), *subject.tags}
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
