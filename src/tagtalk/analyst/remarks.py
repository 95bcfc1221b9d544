"""Adds to a result what only the question can tell: what was assumed, and what it got wrong."""

from tagtalk.analyst.rules import Plan
from tagtalk.domain.result import Message, Result

# These change which samples the figure is about, or are what was asked, so the answer says them.
SAID_ALOUD = ("assume.slid_back", "assume.latest_date", "export.below", "export.elsewhere")


def add_remarks(plan: Plan, result: Result) -> None:
    for note in [note for note in plan.notes if note not in result.warnings]:
        (result.warnings if note.key in SAID_ALOUD else result.assumptions).append(note)
    if result.outcome != "answered":
        return
    facts = [fact for fact in result.facts if fact.statistic != "threshold"]
    if len(plan.claims) == 1 and facts:
        claim = plan.claims[0]
        # "It peaked at 120" is right if 120 is what the figure rounds to.
        slack = 0.5 * 10 ** -len(f"{claim:.15g}".partition(".")[2]) if claim else 0
        is_borne_out = any(abs(fact.value - claim) <= slack for fact in facts)
        result.lines.insert(
            0, Message("premise.right" if is_borne_out else "premise.wrong", claim=claim)
        )
    if any(token.has("cause") for token in plan.slots.tokens):
        result.lines.append(Message("premise.no_cause"))
