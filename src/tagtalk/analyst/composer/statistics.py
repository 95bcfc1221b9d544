"""Questions about values: a statistic, a chart, a ranking or a comparison."""

from tagtalk.analyst.composer import grouping
from tagtalk.analyst.composer.draft import LENGTHS, MOST_TAGS_UNASKED, Draft, Unsure
from tagtalk.domain import units
from tagtalk.domain.result import MOST_CHOICES, Message

_ENDS = ("min", "max")


def statistic(draft: Draft) -> None:
    intent = draft.intent
    draft.stats = _said_statistics(draft)
    _refuse_leftovers(draft)
    if draft.stats != ["count"] and draft.view not in ("map", "candles"):
        is_overview = len(draft.stats) > 3 or draft.cue("all", "moment")
        is_overview |= bool(draft.stats) and set(draft.stats) <= {"first", "last"}
        draft.need_tag(MOST_TAGS_UNASKED if is_overview else 1)
    if not (draft.stats or draft.subject.tags) and _is_of_its_own_state(draft):
        names = [e.name for e in draft.index.series if not e.tag.is_state][:MOST_CHOICES]
        raise draft.asking(Message("clarify.which_tag", choices=names), names)
    direction = _direction(draft)
    if direction and _is_one_reading(draft, direction):
        ends = _ENDS if draft.cue("both_ends") else [grouping.judged(draft, direction)]
        draft.stats = list(dict.fromkeys([*ends, *(s for s in draft.stats if s in _ENDS)]))
        direction = None
        draft.fields |= {"by": [], "every": None}
    else:
        # In "the average on days when it rained", the days are not what is asked for.
        is_listed = direction or draft.view or (draft.cue("show") and draft.cue("several"))
        is_filtered = (
            draft.conditions
            or draft.subject.labels
            or draft.slots.periods
            or set(draft.stats) <= {"first", "last"}
        )
        if intent.ranked and not (is_listed or intent.lean or (draft.stats and is_filtered)):
            raise Unsure
        grouping.group(draft, intent.ranked if is_listed else None)
    if direction and draft.stats and not draft.is_grouped and draft.rivals == 1:
        if not draft.has_open_owners:
            raise Unsure  # "the highest average": among what?
        draft.fields["by"] = ["label"]
    is_choosing_an_owner = draft.noun("owner") and draft.cue("choice")
    if is_choosing_an_owner and not (draft.is_grouped or draft.rivals > 1 or draft.has_open_owners):
        raise Unsure  # "which driver", where the data has none
    grouping.rank(draft, direction)
    draft.stats = draft.stats or _usual_statistics(draft, direction)
    _nest(draft)
    if draft.is_counter:  # a meter's readings are not added up
        draft.stats = ["increase" if stat == "sum" else stat for stat in draft.stats]
    _test_the_groups(draft, direction)
    _compare_within(draft)
    draft.fields |= {"stats": draft.stats, "percentiles": intent.percentiles}
    draft.fields["pooled"] = _is_pooled(draft)
    if draft.view == "scatter" and draft.cue("against"):
        draft.tags.reverse()  # "y against x"


def _is_of_its_own_state(draft: Draft) -> bool:
    """A state's value while it is in that state says nothing."""
    tested = {condition.tag for condition in draft.conditions}
    return bool(draft.tags) and all(e.tag.is_state and e.name in tested for e in draft.entities)


def _said_statistics(draft: Draft) -> list[str]:
    intent, stats = draft.intent, draft.stats
    counts_rows = draft.noun("sample", "event")
    if draft.asks("howmany") and set(stats) <= {"count"} and not intent.counted:
        if draft.tags and draft.is_additive and not counts_rows:
            return ["sum"]  # "how many visitors"
        if counts_rows or draft.noun("item") or not draft.tags:
            return ["count"]
    if stats:
        return stats
    if intent.direction and counts_rows and not draft.tags and (intent.ranked or intent.column):
        return ["count"]  # "the day with the most events"
    if draft.cue("total"):
        return ["sum"]
    return [end for end in ("first", "last") if draft.cue(end)]


def _refuse_leftovers(draft: Draft) -> None:
    intent, subject = draft.intent, draft.subject
    is_about_a_stretch = (
        intent.counted or intent.measures or intent.lasting or draft.asks("howlong")
    )
    names_something = draft.tags or draft.slots.periods or subject.labels or subject.tables
    asks_something = draft.stats or intent.direction or draft.view
    lacks_percent = "pct" in draft.stats and not intent.percentiles
    # "The pressure when the temperature peaked" is not each of them on its own.
    is_one_at_another = (
        draft.cue("while") and len(draft.tags) > 1 and not (draft.conditions or subject.labels)
    )
    if (
        is_about_a_stretch
        or is_one_at_another
        or lacks_percent
        or not (names_something or asks_something)
    ):
        raise Unsure


def _has_named_rivals(draft: Draft) -> bool:
    """ "Which station", or "which of A and B"."""
    intent = draft.intent
    if intent.column:
        return "label" not in intent.groups
    return draft.cue("choice") and not intent.groups and (draft.rivals > 1 or draft.noun("table"))


def _direction(draft: Draft) -> str | None:
    """Which end is wanted. A "max" or "higher" that only says so is not a statistic as well."""
    intent = draft.intent
    is_choosing = _has_named_rivals(draft) or bool(intent.ranked)
    if intent.direction or draft.cue("rank"):
        return intent.direction or "max"
    if intent.lean and ((draft.cue("choice") and is_choosing) or draft.cue("superlative", "most")):
        return intent.lean
    ends = [stat for stat in draft.stats if stat in _ENDS]
    if not ends or not (is_choosing or intent.places):
        return None
    others = [stat for stat in draft.stats if stat not in ends]
    is_of_totals = draft.is_additive and not (
        draft.asks("when") or draft.is_one_sample(intent.ranked)
    )
    if len(ends) == 2 and not others:
        intent.cues.add("both_ends")
    if others or len(ends) == 2 or not is_choosing or (intent.ranked and is_of_totals):
        draft.stats = others
    return ends[0]


def _is_one_reading(draft: Draft, direction: str) -> bool:
    """Whether the highest sample is meant, rather than the day, station or tag that is highest."""
    intent = draft.intent
    if intent.places or intent.groups or intent.every or draft.cue("several", "rank"):
        return False
    is_of_samples = set(draft.stats) <= {direction} and not draft.is_additive
    if intent.column or (draft.has_open_owners and grouping.asks_for_an_owner(draft)):
        return is_of_samples and (intent.ranked == "day" or draft.asks("when"))  # where and when
    if intent.ranked == "clockhour":
        return is_of_samples and draft.asks("when")
    if not intent.ranked:
        is_among_several = (
            draft.noun("tag", "table") and len(draft.entities) + len(draft.tables) > 2
        )
        return not (_has_named_rivals(draft) or is_among_several) and set(draft.stats) <= set(_ENDS)
    if intent.ranked not in ("day", "hour", "minute") or (
        draft.is_additive and draft.has_open_owners
    ):
        return False
    if draft.is_one_sample(intent.ranked) and not draft.has_open_owners:
        return draft.stats != ["count"]
    if draft.stats:
        return draft.stats == [direction]
    # "On which day was it highest" is about a sample, and "the hottest day" about a day.
    return not draft.is_additive and not draft.cue("adjective", "most")


def _usual_statistics(draft: Draft, direction: str | None) -> list[str]:
    """What is meant when no statistic is named."""
    is_compared = draft.rivals > 1 and not draft.view
    if (
        direction
        and (draft.is_grouped or is_compared)
        and (draft.cue("reached") or (draft.noun("sample") and draft.fields["by"] == ["tag"]))
        and not draft.is_additive
    ):
        return [direction]  # "which batch reached the highest speed"
    if draft.is_grouped or (is_compared and (direction or draft.cue("compare", "premise"))):
        return _usual_for_groups(draft, direction)
    if direction or draft.view or draft.cue("moment"):
        return []  # the samples themselves
    lean = draft.intent.lean
    if lean and draft.cue("premise") and (draft.claims or not draft.is_additive):
        return [lean]
    is_a_rate = all(units.total_of(units.unit_named(units.unit_of(e.tag))) for e in draft.entities)
    is_an_amount = draft.cue("additive") and (draft.asks("howmuch") or is_a_rate)
    if draft.is_additive and (draft.slots.periods or draft.asks("howmuch", "howmany")):
        return ["sum"]
    if draft.cue("show") and not draft.cue("premise"):
        draft.fields |= {} if draft.noun("sample") else {"view": "line"}
        return []
    if is_an_amount:
        return ["sum"]
    if draft.asks("when") and not lean:
        raise Unsure
    is_narrowed = draft.slots.periods or draft.conditions or draft.cue("premise") or lean
    return ["mean", "min", "max"] if is_narrowed else ["last", "mean", "min", "max"]


def _usual_for_groups(draft: Draft, direction: str | None) -> list[str]:
    by = draft.fields["by"]
    is_typical = not grouping.CYCLES.isdisjoint(by)
    is_an_amount = draft.is_additive or (draft.cue("additive") and draft.asks("howmuch"))
    stat = "sum" if is_an_amount and not is_typical else "mean"
    if by and draft.is_one_sample(by[0]):
        return [stat]
    draft.notes.append(Message(f"assume.{stat}"))
    # The hottest day by its mean, with its peak beside it, since either may have been meant.
    return [stat, direction] if direction and stat == "mean" and by == ["day"] else [stat]


def _nest(draft: Draft) -> None:
    """ "Average daily use" is the average of the days' totals."""
    by = draft.fields["by"]
    if draft.intent.across and draft.is_grouped:
        draft.fields["across"] = draft.intent.across
        return
    if by[:1] == ["year"] and by[1:] and draft.cue("fused"):
        draft.fields["by"] = by[1:]  # 연평균 of each station
    is_ranked = "top" in draft.fields or "bottom" in draft.fields
    if not by or by[0] not in LENGTHS or draft.stats != ["mean"] or draft.view or is_ranked:
        return
    if draft.is_additive and draft.cue("mean_first", "per"):
        draft.stats, draft.fields["across"] = ["sum"], "mean"
        draft.notes.append(Message("assume.totals_first"))
    elif draft.cue("mean_first") and not draft.cue("fused"):
        draft.fields["across"] = "mean"


def _test_the_groups(draft: Draft, direction: str | None) -> None:
    """ "Which stations have an average above 40?" tests the averages, not the samples."""
    is_choosing = draft.cue("choice", "tests_the_statistic", "with") and not direction
    if draft.is_grouped and draft.own and is_choosing and not draft.view:
        draft.fields["having"] = draft.own[0].model_copy(update={"tag": None})
        draft.conditions.remove(draft.own[0])


def _compare_within(draft: Draft) -> None:
    """With only one thing named, "change" and "difference" are within it."""
    if draft.rivals > 1 or draft.is_grouped or draft.view or draft.cue("premise"):
        return
    if draft.cue("trend"):
        draft.stats = draft.stats if draft.intent.stats else ["change", "first", "last"]
    elif draft.cue("compare"):
        if not set(_ENDS) <= set(draft.stats):
            raise Unsure  # compared with what?
        draft.stats.append("p2p")
    elif draft.asks("share") and all(units.unit_of(e.tag) != "%" for e in draft.entities):
        raise Unsure  # a percentage of what?


def _is_pooled(draft: Draft) -> bool:
    if draft.view or draft.cue("compare") or "tag" in draft.fields["by"]:
        return False
    is_all_tables = draft.cue("all") and len(draft.tables) > 1 and "label" not in draft.fields["by"]
    return is_all_tables or (draft.cue("pooled") and draft.rivals > 1)
