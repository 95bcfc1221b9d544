"""Schedules: reports at set times, and alerts. A server does the work; see `chat/schedules.py`."""

from tagtalk.analyst.errands.errand import Errand
from tagtalk.analyst.errands.schedules.planning import plan
from tagtalk.analyst.errands.schedules.tools import (
    add_schedule,
    change_schedules,
    delete_schedules,
    schedule,
)

ERRAND = Errand(plan, (schedule,), private_tools=(add_schedule, change_schedules, delete_schedules))
