"""How one figure differs from another."""

from dataclasses import replace

from tagtalk.analysis.conversions import rounded
from tagtalk.analysis.entries import Entry
from tagtalk.analysis.naming import Naming
from tagtalk.domain import units
from tagtalk.domain.result import Fact, Message, Value

LEAST_RATIO = 1.5


def of_entries(naming: Naming, first: Entry, second: Entry) -> list[Message]:
    return of_facts(naming.name(first), first.fact(), naming.name(second), second.fact())


def of_facts(a_name: Value, a: Fact, b_name: Value, b: Fact) -> list[Message]:
    """How b differs from a; and the reverse, as the base changes a percentage."""

    def derived(statistic: str, value: float, unit: str | None) -> Fact:
        return replace(b, value=value, statistic=statistic, unit=unit, time=None)

    said: dict[str, Value] = {"a": a_name, "b": b_name}
    if a.unit != b.unit:
        return []
    if rounded(a.value) == rounded(b.value):
        return [Message("compare.same", **said)]
    low, high = sorted((a.value, b.value))
    said["difference"] = derived("difference", high - low, "%p" if b.unit == "%" else b.unit)
    key = "compare.higher" if b.value > a.value else "compare.lower"
    if low <= 0:  # a percentage of zero, or across zero, means nothing
        return [Message(key, **said)]
    for field, base in (("percent", a), ("reverse", b)):
        said[field] = derived("percent change", 100 * (high - low) / base.value, "%")
    lines = [Message(f"{key}_percent", **said)]
    unit = units.unit_named(b.unit)
    if high >= LEAST_RATIO * low and not (unit and unit.offset):  # 20 °C is not twice 10 °C
        larger, smaller = (b_name, a_name) if b.value > a.value else (a_name, b_name)
        ratio = derived("ratio", high / low, None)
        lines.append(Message("compare.ratio", larger=larger, smaller=smaller, ratio=ratio))
    return lines
