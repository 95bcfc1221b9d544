"""From a plan in which the rules abstained to a better one, by one call to a model."""

from dataclasses import dataclass
from pathlib import Path

from tagtalk.analyst.rules import Plan
from tagtalk.reading.context import Context
from tagtalk.reading.slots import Slots


@dataclass(frozen=True)
class LocalPlanner:
    weights: Path

    def can_help(self, plan: Plan, context: Context) -> bool:
        return False

    async def plan(self, abstention: Plan, context: Context, earlier: Slots | None) -> Plan:
        return abstention
