"""Questions about when something held: how often, how long, on how many days, or which gaps."""

from tagtalk.analyst.composer import grouping
from tagtalk.analyst.composer.draft import LENGTHS, MOST_TAGS_UNASKED, Draft, Unsure
from tagtalk.domain.request import Condition
from tagtalk.domain.times import nominal

_SHORT = ("second", "minute", "hour")
_ENDS = {"longest": "max", "shortest": "min"}


def is_about_the_test(draft: Draft) -> bool:
    """As against a statistic of the samples that pass it."""
    intent = draft.intent
    if not (draft.conditions or draft.names_a_state):
        return False
    if draft.asks("share"):
        if "sum" in draft.stats and draft.tags and not draft.cue("compare"):
            raise Unsure  # a share of a total is not a share of the samples
        return not (draft.cue("compare") and draft.stats)  # "by what percent is the mean higher"
    if draft.asks("howlong", "howoften") or intent.counted or intent.measures or intent.lasting:
        return True
    if draft.asks("howmany"):  # but "how many visitors while it rained" is a total
        is_of_a_tag = draft.tags and not draft.own
        return draft.noun("event", "sample") or not is_of_a_tag
    is_of_the_subject = bool(draft.own) or not draft.tags
    if intent.ranked and not intent.direction:  # "which days had a mean above 5"
        return is_of_the_subject
    if draft.stats or draft.view:  # but a chart of "the time above 7" keeps the rest of the line
        return not draft.stats and draft.noun("time") and draft.cue("only_tested")
    if intent.direction:
        return draft.noun("event", "time") or (is_of_the_subject and bool(draft.conditions))
    return is_of_the_subject and (bool(draft.conditions) or draft.asks("when"))


def test(draft: Draft) -> None:
    intent = draft.intent
    stats = [stat for stat in draft.stats if stat not in ("count", "first", "last")]
    unit = None if draft.cue("stated_in") else intent.counted
    # In "the station with the most days above 35", it is the stations that are ranked.
    ranks_owners = bool(intent.column) or draft.noun("owner", "table") or draft.cue("in_a_row")
    unit = unit or (intent.ranked if ranks_owners or not intent.direction else None)
    if stats == ["sum"] and unit in _SHORT and not draft.tags:
        stats = draft.stats = []  # "total hours above 50"
    wants_one = (
        bool(intent.measures)
        or draft.cue("first", "last")
        or (draft.cue("continuous") and not draft.cue("stays"))
    )
    wants_one |= bool(set(draft.stats) & {"first", "last"})
    # In a log of deliveries or faults, an event is a row.
    is_a_log = not draft.conditions and not any(entity.tag.is_periodic for entity in draft.entities)
    is_timed = (
        unit or draft.asks("howlong", "howoften", "when") or (draft.noun("event") and not is_a_log)
    )
    is_counted = draft.asks("howmany", "share") or draft.noun("sample")
    # "The most days in a row" is about days, unless a day is just one sample.
    is_in_a_row = bool(stats) or (draft.cue("in_a_row") and not draft.cue("stated_in"))
    is_about_buckets = not wants_one or (is_in_a_row and not draft.is_one_sample(unit))
    if unit in LENGTHS and is_about_buckets and (stats or unit not in _SHORT):
        _count_buckets(draft, str(unit), stats)
    elif is_counted and not (wants_one or is_timed or intent.lasting):
        _count_samples(draft)
    else:
        runs(draft, "cond")
        draft.fields["time_unit"] = intent.counted or (unit if unit in _SHORT else None)


def _count_samples(draft: Draft) -> None:
    if draft.conditions:
        draft.need_tag()
    is_listing = not (draft.asks("howmany", "share") or draft.intent.direction)
    draft.fields["stats"] = [] if is_listing else ["share" if draft.asks("share") else "count"]
    grouping.group(draft, draft.intent.ranked)
    if draft.is_grouped or draft.rivals > 1:
        grouping.rank(draft, draft.intent.direction)


def _count_buckets(draft: Draft, unit: str, stats: list[str]) -> None:
    """ "On how many days did it pass 30?", or "which days had a total above 500?" """
    if draft.conditions:
        draft.need_tag()
    own = draft.own
    is_one_threshold = len(draft.conditions) == len(own) == 1 and own[0].op[0] in "<>"
    is_nothing = len(draft.conditions) == len(own) == 1 and (own[0].op, own[0].value) == ("=", 0)
    if is_nothing and draft.is_additive:
        stats = ["sum"]  # a day with no rain, not a day with a dry hour
    if (stats and own) or is_one_threshold:
        having = own[0].model_copy(update={"tag": None})
        draft.conditions.remove(own[0])
        stats = stats[:1] or [_tested_statistic(draft, unit, having)]
    else:
        stats, having = ["count"], Condition(op=">", value=0)
    intent = draft.intent
    draft.fields |= {"stats": stats, "having": having, "percentiles": intent.percentiles}
    draft.fields["measures"] = [end for end in ("first", "last") if draft.cue(end)]
    if draft.cue("in_a_row"):
        draft.fields |= {"by": [unit], "measures": ["longest"]}
        return
    grouping.group(draft, unit)
    is_among_rivals = len(draft.fields["by"]) > 1 or draft.rivals > 1
    if len(set(draft.fields["by"]) & set(LENGTHS)) > 1 or (
        intent.direction and not is_among_rivals
    ):
        raise Unsure
    grouping.rank(draft, intent.direction, unsaid=1)


def _tested_statistic(draft: Draft, unit: str, having: Condition) -> str:
    """A day passes if any sample does, unless it must stay so. For an amount, its total counts."""
    is_above = having.op[0] == ">"
    beyond_any_sample = having.value > (draft.entities[0].tag.maximum or 0)
    is_total = draft.cue("total") or beyond_any_sample or not is_above
    if draft.is_additive and is_total and not draft.is_one_sample(unit):
        return "sum"
    return "max" if is_above != draft.cue("stays") else "min"


def runs(draft: Draft, kind: str) -> None:
    intent = draft.intent
    if kind == "flat" or (kind == "cond" and draft.conditions):
        draft.need_tag(MOST_TAGS_UNASKED if kind == "flat" else 1)
    if kind == "flat" and not draft.tags and any(e.tag.is_state for e in draft.entities):
        draft.tags = [e.tag.name for e in draft.entities if not e.tag.is_state]  # flags do stay put
    ranked = intent.ranked if intent.direction and not intent.measures else None
    ranked = None if draft.is_one_sample(ranked) else ranked  # "the most days with no value"
    grouping.group(draft, ranked)
    is_the_step = intent.every and any(nominal(intent.every) == e.tag.step for e in draft.entities)
    if kind != "cond" and (draft.cue("step") or is_the_step):
        draft.fields["every"] = None  # "it is hourly data: how many samples are missing?"
    has_rivals = draft.is_grouped or draft.rivals > 1
    measures = _measures(draft, kind, has_rivals)
    if ranked or intent.groups:
        measures = [measure for measure in measures if measure in ("count", "duration", "samples")]
    draft.fields |= {"op": "runs", "run": kind, "measures": measures}
    draft.fields |= {"lasting": intent.lasting, "time_unit": intent.counted}
    if kind == "cond" and not draft.asks("howlong"):
        draft.fields["stats"] = [stat for stat in draft.stats if stat in ("min", "max")][:1]
    end = intent.direction or next((_ENDS[m] for m in intent.measures if m in _ENDS), None)
    if has_rivals and (intent.direction or draft.cue("choice") or draft.is_grouped):
        grouping.rank(draft, end)
    elif intent.places and not has_rivals:
        grouping.rank(draft, end or "max")


def _measures(draft: Draft, kind: str, has_rivals: bool) -> list[str]:
    """What is wanted of the events. Among rivals, the first of these is what is compared."""
    intent = draft.intent
    measures = list(intent.measures)
    if has_rivals and draft.cue("in_all") and not draft.cue("continuous"):
        measures = ["duration"]
    measures += [end for end in ("first", "last") if draft.cue(end) or end in draft.stats]
    if "mean" in draft.stats and not intent.groups:
        measures.append("average")
    is_timed = draft.asks("howlong") or draft.noun("time")
    extreme = next((stat for stat in draft.stats if stat in ("min", "max") and is_timed), None)
    if not measures and (end := extreme or (None if has_rivals else intent.direction)):
        measures.append("longest" if end == "max" else "shortest")  # "the biggest gap"
    if draft.asks("share"):
        measures.append("share")
    elif is_timed or (intent.counted and kind != "gap"):
        measures.append("duration")
    elif draft.noun("event") or draft.asks("howoften"):
        measures.append("count")
    return measures
