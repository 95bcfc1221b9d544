"""From a plan in which the rules abstained to a better one, by one call to a model.

The model only says what each unread phrase is. The rules then read the question again with that,
so every name, period and number still comes from the user's own words.
"""

import asyncio
import math
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from tagtalk.analyst.local import prompt
from tagtalk.analyst.local.gaps import Gap, gaps_in
from tagtalk.analyst.local.rereading import Rereader
from tagtalk.analyst.rules import Plan
from tagtalk.domain.errors import Stopped
from tagtalk.domain.result import Message
from tagtalk.embedded.engine import Engine, Progress, shared_engine
from tagtalk.embedded.process import ModelFailed
from tagtalk.reading.context import Context
from tagtalk.reading.slots import Slots

LEAST_CONFIDENCE = 0.6
_MOST_MEANINGS = 2  # of a phrase, for each of which the question is read again


@dataclass(frozen=True)
class LocalPlanner:
    weights: Path
    is_optional: bool = False  # nobody asked for it, so no question waits for its download

    @property
    def engine(self) -> Engine:
        return shared_engine(self.weights, prompt.PREFIX)

    def can_help(self, plan: Plan, context: Context, earlier: Slots | None) -> bool:
        """Whether to ask the model. If code would accept nothing that it could say, it is not."""
        if self.is_optional and (not self.weights.is_file() or self.engine.is_held_back):
            return False
        return plan.is_abstention and bool(gaps_in(Rereader(plan.slots, context, earlier)))

    async def plan(self, abstention: Plan, context: Context, earlier: Slots | None) -> Plan:
        """A plan with a request, or else the abstention."""
        rereader, is_over = Rereader(abstention.slots, context, earlier), threading.Event()

        def stop_if_over(fraction: float) -> None:
            if is_over.is_set():  # or Ctrl-C would wait for a new model to read all its examples
                raise Stopped

        try:
            confidence, found = await asyncio.to_thread(self._likeliest, rereader, stop_if_over)
        except ModelFailed as failure:
            assert abstention.reply
            abstention.reply.warnings.append(Message("local.failed", reason=str(failure)))
            return abstention
        finally:
            is_over.set()
        return found if found and confidence >= LEAST_CONFIDENCE else abstention

    def _likeliest(self, rereader: Rereader, progress: Progress) -> tuple[float, Plan | None]:
        """The plan that passes the checks, with the summed odds of all replies that lead to it."""
        if not (gaps := gaps_in(rereader)):
            return 0, None
        tail, grammar = prompt.tail_for(rereader.slots, gaps), prompt.grammar_for(gaps)
        reply = self.engine.complete(tail, prompt.MOST_TOKENS, grammar, progress)
        odds = prompt.odds_of(reply, gaps)
        weighed: dict[str, tuple[float, Plan | None]] = {}
        for choice in product(*map(_likely_replacements, gaps, odds)):
            words = {gap.phrase: words for gap, (words, _) in zip(gaps, choice, strict=True)}
            if (plan := rereader.plan_with(words)) and plan.request:
                key = plan.request.model_dump_json()
                so_far, first = weighed.get(key, (0, plan))
                weighed[key] = so_far + math.prod(chance for _, chance in choice), first
        return max(weighed.values(), key=lambda pair: pair[0], default=(0, None))


def _likely_replacements(gap: Gap, odds: Mapping[str, float]) -> list[tuple[str, float]]:
    chances: dict[str, float] = defaultdict(float)
    for reply, chance in odds.items():
        if reply in gap.replacements:
            chances[gap.replacements[reply]] += chance
    return sorted(chances.items(), key=lambda pair: -pair[1])[:_MOST_MEANINGS]
