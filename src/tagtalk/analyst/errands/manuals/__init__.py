"""Questions that are answered from manuals, with the passage and a citation that opens it."""

from tagtalk.analyst.errands.errand import Errand
from tagtalk.analyst.errands.manuals.deciding import plan_if_clear, plan_if_left
from tagtalk.analyst.errands.manuals.quoting import manual

# Before the other errands, because "how do I make a dashboard?" asks for none to be made.
FIRST = Errand(plan=plan_if_clear)
ERRAND = Errand(plan=plan_if_left, tools=(manual,))
