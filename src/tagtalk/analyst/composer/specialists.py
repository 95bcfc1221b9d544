"""Correlations, anomalies, forecasts and spectra."""

from tagtalk.analyst.composer.draft import MOST_TAGS_UNASKED, Draft
from tagtalk.domain import units
from tagtalk.domain.result import MOST_CHOICES

OPERATIONS = ("anomaly", "forecast", "spectrum", "envelope", "vibration")
_BUCKETS = ("hour", "day", "week", "month")
_NO_UPPER_FREQUENCY = 1e9


def correlation(draft: Draft) -> None:
    intent = draft.intent
    if len(draft.entities) > MOST_TAGS_UNASKED:
        draft.need_tag()
    by = [name for name in intent.groups if name in _BUCKETS][:1]
    if intent.column and not draft.cue("pooled", "all"):
        by, draft.fields["by_label"] = [*by, "label"], intent.column
    draft.fields |= {"op": "corr", "by": by, "every": intent.every}
    if intent.direction:
        draft.fields["top" if intent.direction == "max" else "bottom"] = intent.places or 1


def operation(draft: Draft, op: str) -> None:
    intent = draft.intent
    if op != "anomaly":
        draft.need_tag(MOST_CHOICES if draft.cue("all") else 1)
    by = [name for name in (*intent.groups, intent.ranked) if name in _BUCKETS][:1]
    draft.fields |= {"op": op, "by": by, "every": intent.every}
    if op == "forecast":
        draft.fields["stats"] = ["sum"] * ("sum" in draft.stats or draft.cue("total"))
        return
    draft.fields["top"] = intent.places or (1 if intent.direction else None)
    if op in ("spectrum", "envelope"):
        _band(draft)


def _band(draft: Draft) -> None:
    """In a spectrum, "between 5 and 100 Hz" is about frequencies, not about the samples."""
    for condition in draft.conditions:
        unit = units.unit_named(condition.unit)
        scale = unit.scale if unit and unit.dimension == "frequency" else 1
        if condition.upper is not None:
            ends = condition.value, condition.upper
        else:
            is_above = condition.op[0] == ">"
            ends = (condition.value, _NO_UPPER_FREQUENCY) if is_above else (0, condition.value)
        draft.fields["band"] = [end * scale for end in ends]
    draft.conditions = []
