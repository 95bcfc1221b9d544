"""What a request is split by, and which end of the result is wanted."""

from tagtalk.analyst.composer.draft import LENGTHS, Draft, Unsure
from tagtalk.domain import units

CYCLES = frozenset({"clockhour", "weekday", "monthofyear"})
SEVERAL = 5
ALL_OF_THEM = 1000
_MORE_IS_BETTER = frozenset({"+additive", "+plural", "~efficiency", "~power", "~close"})


def group(draft: Draft, ranked: str | None) -> None:
    """`ranked` is the unit of time whose best or worst is wanted, if any."""
    by = [name for name in (*draft.intent.groups, ranked) if name and name != "label"]
    if "hour" in by and ("weekday" in by or draft.view == "heatmap"):
        by[by.index("hour")] = "clockhour"
    if ranked in CYCLES:  # "the weekday with the highest daily mean"
        by = [name for name in by if name not in LENGTHS]
    finest = next((name for name in by if name in ("second", "minute")), None)
    every = draft.intent.every or ({"count": 1, "unit": finest} if finest else None)
    by = [name for name in by if name != finest]
    by = list(dict.fromkeys([*by, *filter(None, [_owner(draft, is_timed=bool(by))])]))
    if len(by) > 2:
        raise Unsure
    draft.fields |= {"by": by, "every": every}


def _owner(draft: Draft, is_timed: bool) -> str | None:
    """Whether the rivals are tags, or labels and tables."""
    intent = draft.intent
    is_extreme = bool(set(draft.stats) & {"min", "max"})
    is_ranked = bool(intent.direction) or draft.cue("rank") or (is_extreme and draft.cue("choice"))
    has_tables = len(draft.tables) > 1
    if intent.column:
        is_merely_said = draft.cue("pooled", "all") and not (is_ranked or draft.cue("compare"))
        if "label" in intent.groups or not is_merely_said:  # as in "all stores together"
            draft.fields["by_label"] = intent.column
            return "label"
    elif "label" in intent.groups and not draft.noun("tag"):
        if not (draft.has_open_owners or has_tables):
            raise Unsure  # "per shift", where the data has none
        return "label"
    elif draft.noun("tag") and is_ranked and len(draft.entities) > 1:
        is_of_samples = draft.noun("sample") and draft.cue("all") and not draft.stats
        return None if is_of_samples and not draft.cue("choice", "with") else "tag"
    elif (draft.noun("table") and has_tables) or (
        is_ranked and asks_for_an_owner(draft) and (draft.has_open_owners or has_tables)
    ):
        return "label"
    elif (
        len(draft.tags) > 1
        and draft.cue("compare")
        and not is_timed
        and draft.view in (None, "bar")
    ):
        return "tag" if len(draft.slots.periods) < 2 else None
    return None


def asks_for_an_owner(draft: Draft) -> bool:
    """ "Where was the average highest?" The place of a single maximum comes with it anyway."""
    is_summary = bool(set(draft.stats) - {"min", "max"})
    return draft.noun("owner") or (draft.asks("where") and is_summary)


def rank(draft: Draft, direction: str | None, unsaid: int | None = None) -> None:
    """`unsaid` is how many places to give if the question names no number."""
    if direction is None:
        return
    unsaid = (
        ALL_OF_THEM if draft.cue("rank") else unsaid or (SEVERAL if draft.cue("several") else 1)
    )
    for end in ("max", "min") if draft.cue("both_ends") else (judged(draft, direction),):
        draft.fields["top" if end == "max" else "bottom"] = draft.intent.places or unsaid


def judged(draft: Draft, direction: str) -> str:
    """The worst day for output is the lowest, and the worst for turbidity the highest."""
    unit_names = (units.unit_named(units.unit_of(entity.tag)) for entity in draft.entities)
    is_time = any(unit and unit.dimension == "time" for unit in unit_names)
    is_time |= any("+duration" in word.keys for e in draft.entities for word in e.words)
    if draft.cue("pace") and is_time:  # and the slowest cycle has the highest time
        return "min" if direction == "max" else "max"
    if not draft.cue("best", "worst"):
        return direction
    keys = {key for entity in draft.entities for word in entity.words for key in word.keys}
    is_wanted = "+unwanted" not in keys and (bool(keys & _MORE_IS_BETTER) or not keys)
    return "max" if is_wanted == draft.cue("best") else "min"
