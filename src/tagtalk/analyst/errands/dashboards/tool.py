"""The `dashboard` tool: one call makes, changes, shows, lists or deletes a dashboard."""

from dataclasses import replace

from tagtalk.agent import Context, Output, tool
from tagtalk.analyst.errands import confirming
from tagtalk.analyst.errands.dashboards import finding
from tagtalk.analyst.errands.dashboards.fixer import spelling
from tagtalk.analyst.errands.dashboards.order import ERRAND, PINNED, SCHEMA, Order
from tagtalk.analyst.errands.errand import done
from tagtalk.analyst.tools import LONGEST_ANALYSIS_SECONDS, reading_data
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import CannotAnswer, Message, Result


@tool(timeout=LONGEST_ANALYSIS_SECONDS)
def dashboard(ctx: Context[Turn], order: Order) -> Output:
    """Make a whole live dashboard in one call (the default), or edit one.
    about: analyse's tags, tables, labels; code picks the panels. panels: analyse's arguments, \
each with a title. change, remove: by panel numbers."""
    from tagtalk.analyst.errands.dashboards import drafting, keeping, telling

    turn = ctx.state
    with reading_data(turn):
        if order.action == "list":
            return done(turn, ERRAND, telling.listed(turn))
        if order.action == "delete":
            found = finding.own(turn, order.name)
            question = telling.deleting(found)
            return confirming.propose(turn, ERRAND, question, delete_dashboard, {"name": found.id})
        turn.memory.notes[ERRAND] = PINNED if order.is_a_pin else None
        return keeping.carry_out(ctx, drafting.draft(turn, order))


dashboard.spec = replace(dashboard.spec, parameters=SCHEMA)
dashboard.fixer(spelling)


@tool
def delete_dashboard(ctx: Context[Turn], name: str) -> Output:
    """Runs only once the user has said yes."""
    turn, store = ctx.state, finding.store_of(ctx.state)
    with reading_data(turn):
        found = store.get(name)
        if not (found and store.delete(name)):
            raise CannotAnswer("declined", Message("dashboard.gone"))
    if turn.memory.dashboard == name:
        turn.memory.dashboard = None
    return done(turn, ERRAND, Result([Message("dashboard.deleted", title=found.title)]))
