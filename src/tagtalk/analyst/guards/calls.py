"""Guards on calls: they end a model's loops."""

from itertools import takewhile

from tagtalk.agent import Call, Context, InvalidOutput
from tagtalk.analyst.turn import Turn

MOST_FAILURES = 4


def consecutive_failure(ctx: Context[Turn], call: Call) -> None:
    """After two failures in a row a tool takes only a different call, and after four, none."""
    steps = [step for step in ctx.record.steps if step.call.tool == call.tool]
    failed = list(takewhile(lambda step: step.status != "ok", reversed(steps)))
    is_repeat = any(step.call.arguments == call.arguments for step in failed)
    if len(failed) >= (2 if is_repeat else MOST_FAILURES):
        raise InvalidOutput(
            f"{call.tool} has failed {len(failed)} times in a row, so this was skipped. "
            "Answer from what you have, or say what could not be done."
        )


def repeated_call(ctx: Context[Turn], call: Call) -> None:
    for step in ctx.record.steps:
        if (step.status, step.call.tool, step.call.arguments) == ("ok", call.tool, call.arguments):
            raise InvalidOutput("You have this call's result already. Answer from it, in words.")
