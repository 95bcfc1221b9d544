"""Conditions that are not filters: a limit that was taught, or a claim about the answer."""

from tagtalk.analyst.composer.draft import Draft, Unsure
from tagtalk.domain.glossary import Glossary, Limits
from tagtalk.domain.request import Condition
from tagtalk.domain.result import Message


def apply_taught_limits(draft: Draft, glossary: Glossary) -> None:
    """Give "over the limit" its number."""
    has_number = draft.conditions or "limit_lines" in draft.fields
    if not draft.cue("limit") or has_number or draft.intent.op:
        return
    taught = [entity for entity in draft.entities if entity.name in glossary.limits]
    if len(taught) != 1:
        raise draft.asking(Message("clarify.limit"), [])
    limits = glossary.limits[taught[0].name]
    draft.tags = draft.tags or [taught[0].tag.name]
    if draft.view:
        draft.fields["limit_lines"] = [x for x in (limits.lower, limits.upper) if x is not None]
    else:
        draft.conditions = [_against(limits, draft)]
    draft.notes.append(Message("assume.taught_limit"))


def _against(limits: Limits, draft: Draft) -> Condition:
    lower, upper = limits.lower, limits.upper
    is_above, is_below = draft.cue("above"), draft.cue("below")
    if lower is not None and upper is not None and is_above == is_below:
        return Condition(
            op="between" if draft.cue("inside") else "outside", value=lower, upper=upper
        )
    if upper is not None and not (is_below and lower is not None):
        is_within = is_below or draft.cue("inside")
        return Condition(op="<=" if is_within else ">", value=upper)
    if lower is not None:
        return Condition(op=">=" if is_above or draft.cue("inside") else "<", value=lower)
    raise Unsure


def refuse_sizes_of_states(draft: Draft) -> None:
    """RUN and STOP are stored as numbers, but neither is "below 6"."""
    for condition in draft.conditions:
        tested = draft.index.named(condition.tag or next(iter(draft.tags), ""))
        if tested and tested.kind == "tag" and tested.tag.states and condition.op[0] in "<>":
            raise Unsure


def separate_claims(draft: Draft) -> None:
    """In "was the average above 50?" the test is on the answer, and filters nothing."""
    if draft.claims and not draft.cue("premise", "yesno"):
        raise Unsure  # a number that nothing accounts for
    intent = draft.intent
    if intent.counted or draft.asks("howmany", "howlong", "howoften", "share"):
        return
    is_grouped = intent.groups or intent.ranked or intent.every
    is_of_a_figure = bool(draft.stats or intent.direction) and not is_grouped
    is_checked = draft.cue("yesno", "tests_the_statistic") and not draft.cue("restrict")
    is_premise = draft.cue("premise", "never") and not is_grouped
    claimed = draft.own or ([] if draft.tags else draft.conditions)
    if claimed and ((is_checked and is_of_a_figure) or is_premise):
        draft.need_tag()
        draft.conditions = [c for c in draft.conditions if c not in claimed]
        if not (draft.stats or intent.direction) and claimed[0].op[0] in "<>":
            draft.stats = ["max" if (claimed[0].op[0] == ">") != draft.cue("stays") else "min"]
