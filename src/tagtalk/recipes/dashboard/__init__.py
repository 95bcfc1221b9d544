"""What goes into a dashboard, and how its panels are run."""

from tagtalk.recipes.dashboard.board import Board

__all__ = ["Board"]
