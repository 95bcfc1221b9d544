"""Builds a request from a question's slots. It knows no language, and no data set."""

from tagtalk.analyst.composer import catalog, premises, specialists, statistics, stretches
from tagtalk.analyst.composer.draft import Draft, Unsure
from tagtalk.domain.glossary import Glossary
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.slots import Slots

__all__ = ["Draft", "Unsure", "compose"]


def compose(slots: Slots, index: NameIndex, glossary: Glossary) -> Draft:
    """Raises Unsure unless the slots add up to exactly one request."""
    draft = Draft(slots, index)
    premises.apply_taught_limits(draft, glossary)
    premises.separate_claims(draft)
    premises.refuse_sizes_of_states(draft)
    intent = slots.intent
    op = draft.fields.pop("op", None) or intent.op
    if op == "corr" and not (draft.stats and len(draft.tags) < 2):
        specialists.correlation(draft)
    elif intent.run or op == "quality":
        stretches.runs(draft, intent.run or "gap")
    elif op in specialists.OPERATIONS and not (op == "anomaly" and draft.conditions):
        specialists.operation(draft, op)
    elif catalog.is_asked_about(draft):
        catalog.describe(draft)
    elif stretches.is_about_the_test(draft):
        stretches.test(draft)
    else:
        statistics.statistic(draft)
    return draft
