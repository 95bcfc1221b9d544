"""Notices arithmetic between tags, which must not pass for a question about each of them."""

from itertools import pairwise

from tagtalk.domain import units
from tagtalk.domain.result import Message
from tagtalk.reading.context import Doubt
from tagtalk.reading.mentions import Mention
from tagtalk.reading.names import Names
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has, any_unused, between, unused

_TIMING = frozenset({"howmany", "howlong", "howoften", "share", "when"})
_NEVER_TOTALLED = ("pressure", "temperature")


def refusal(slots: Slots, names: Names) -> Doubt | None:
    tags = [m for m in names.series if not m.found[0].tag.is_state]
    is_of_tags = len({mention.found[0] for mention in tags}) > 1
    columns = [mention.found[0].column for mention in names.values]
    is_asked = (
        (is_of_tags and _combines(tags, slots))
        or (len(set(columns)) < len(columns) and _is_of_each_difference(slots))
        or any(m.found[1:] and _is_a_drop_across(m) for m in tags)
        or any(map(_is_a_rate_of_a_count, tags))
    )
    return Doubt(Message("declined.arithmetic"), {}, 0, 0) if is_asked else None


def _combines(tags: list[Mention], slots: Slots) -> bool:
    tokens, intent = slots.tokens, slots.intent
    if intent.op == "corr" or slots.options.get("view") == "scatter":
        return False
    is_tested = len(tags) == 2 and any(c.tag in tags[1].tokens[0].tags for c in slots.conditions)
    is_a_difference = any_unused(tokens, "difference") and (
        is_tested or "view" in slots.options or intent.op or _is_of_each_difference(slots)
    )
    is_a_ratio = any_unused(tokens, "ratio") and (is_tested or not slots.conditions)
    is_a_sum = "sum" in intent.stats and _shared_dimension(tags) in _NEVER_TOTALLED
    return bool(is_a_difference or is_a_ratio or is_a_sum or any_unused(tokens, "operation")) or (
        any(_are_operands(first, second, slots) for first, second in pairwise(tags))
    )


def _are_operands(first: Mention, second: Mention, slots: Slots) -> bool:
    words = [t for t in between(first.tokens[-1], second.tokens[0]) if not t.used]
    if any_has(words, "stop", "while"):
        return False
    if any_has(words, "minuend") and second.near(1, "subtracted"):  # A에서 B를 뺀
        return True
    if any_has(words, "plus"):  # "flow plus pressure" only lists them
        is_alike = _shared_dimension([first, second]) is not None
        return is_alike and slots.intent.stats != ["sum"]
    if any_has(words, "cmp") and not slots.conditions:  # "how often was A above B"
        return bool(slots.intent.asks & _TIMING)
    return bool(words) and not any_has(words, "and") and _is_an_operator(words[0])


def _is_an_operator(word: Token) -> bool:
    is_spaced = not (word.is_attached or (word.after and word.after.is_attached))
    return word.has("operator") or (word.has("hyphen") and is_spaced)


def _is_of_each_difference(slots: Slots) -> bool:
    """ "The largest difference", as against the difference of the largest, or the average one."""
    for word in unused(slots.tokens, "difference"):
        outer = word.near(
            1 if word.comes_last else -1, "stat", "direction", past=("glue", "most", "quantity")
        )
        if outer and not outer.has("stat=mean", "stat=sum", "compare"):
            return True
    return False


def _is_a_drop_across(mention: Mention) -> bool:
    """ "The pressure drop across the filter", where there is only a pressure on each side."""
    change = mention.tokens[-1].touches(1, "lean", "difference")
    return change is not None and change.precedes("across")


def _is_a_rate_of_a_count(mention: Mention) -> bool:
    """ "The defect rate", where there is only the number of defects."""
    entity, word = mention.found[0], mention.tokens[-1].touches(1, "rate")
    keys = {key for own in entity.words for key in own.keys}
    is_a_count = "+additive" in keys and "+rate" not in keys and not units.unit_of(entity.tag)
    return is_a_count and word is not None and not word.has("stat", "per", "counter_name", "ask")


def _shared_dimension(tags: list[Mention]) -> str | None:
    found = (units.unit_named(units.unit_of(mention.found[0].tag)) for mention in tags)
    dimensions = {unit.dimension if unit else None for unit in found}
    return dimensions.pop() if len(dimensions) == 1 else None
