"""The planner that puts what the rules leave to a model on this computer."""

from tagtalk.analyst.local.planner import LocalPlanner

__all__ = ["LocalPlanner"]
