"""Questions about what there is, rather than about its values."""

from tagtalk.analyst.composer.draft import Draft


def is_asked_about(draft: Draft) -> bool:
    intent = draft.intent
    computes = set(draft.stats) - {"count", "first", "last"} or intent.direction or intent.measures
    if computes or draft.conditions or draft.view or intent.groups or intent.every:
        return False
    if draft.cue("step"):
        return True
    if intent.column and not draft.tags:  # "how many stations", but not "rows per station"
        is_at_an_end = draft.cue("first", "last", "edge") and not draft.asks("howmany")
        is_of_rows = draft.noun("sample") and draft.asks("howmany", "share")
        return not (is_of_rows or is_at_an_end) and set(draft.stats) <= {"count"}
    if draft.names_a_state and intent.asks:
        return False  # "how long was it idle"
    return _asks_for_names(draft) or _asks_for_extent(draft) or _asks_for_everything(draft)


def _asks_for_names(draft: Draft) -> bool:
    if not draft.noun("tag", "table") or draft.noun("sample") or draft.slots.periods:
        return False
    is_listing = draft.asks("howmany") or draft.cue("which", "show", "all") or not draft.tags
    is_reading = set(draft.stats) - {"count"} or draft.cue("first", "last")
    return is_listing and not is_reading


def _asks_for_extent(draft: Draft) -> bool:
    """When the data starts and ends, how long that is, and how often it was sampled."""
    if draft.asks("howoften", "howlong") or (draft.intent.counted and draft.cue("data")):
        return True
    if not draft.asks("when"):
        return False
    if draft.intent.column:
        return False
    is_an_end = bool(draft.stats) or draft.cue("first", "last")
    is_of_the_data = not draft.tags and (is_an_end or draft.cue("data"))
    return draft.cue("edge") or (is_of_the_data and not draft.noun("sample"))


def _asks_for_everything(draft: Draft) -> bool:
    subject = draft.subject
    is_narrowed = draft.tags or draft.slots.periods or subject.labels or subject.excluded
    is_counting = draft.asks("howmany")
    if draft.intent.op == "describe":
        return not (is_counting and is_narrowed) and not (draft.stats and draft.tags)
    is_vague = draft.cue("which") and draft.cue("data") and not draft.stats
    is_size = is_counting and draft.noun("sample", "item")
    return not is_narrowed and (is_vague or is_size) and not draft.cue("first", "last")


def describe(draft: Draft) -> None:
    intent = draft.intent
    draft.fields = {"op": "describe", "by_label": intent.column, "time_unit": intent.counted}
