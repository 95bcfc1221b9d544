"""Arguments under the names that models tend to give them. Only the spelling changes."""

from typing import Any, get_args

from tagtalk.agent import Call, Context, Fix
from tagtalk.analyst.fixers.noting import noted
from tagtalk.analyst.turn import Turn
from tagtalk.domain.request import Statistic
from tagtalk.domain.result import Message


def _by_alias(**meanings: str) -> dict[str, str]:
    return {alias: meant for meant, aliases in meanings.items() for alias in aliases.split()}


_NAMES = {
    "analyse": _by_alias(
        tags="tag tag_name tag_names sensor sensors column columns",
        tables="table table_name table_names",
        stats="stat statistic statistics agg aggregate aggregation",
        op="operation",
        by="group_by groupby",
        view="chart chart_type plot",
        periods="period time_range timerange date_range",
        conditions="condition",
        zone="timezone time_zone tz",
    ),
    "find_tags": _by_alias(words="query search name pattern keyword keywords text"),
    "sql": _by_alias(query="sql sql_query statement q"),
}
_ENDS = _by_alias(
    start="start from time_start start_time start_date since",
    end="end to time_end end_time end_date until",
)
_VALUES = {
    "stats": _by_alias(
        mean="avg average", max="maximum", min="minimum", sum="total", last="latest",
        std="stddev stdev", var="variance", pct="percentile", p2p="peak_to_peak",
        crest="crest_factor",
    ),
    "op": _by_alias(
        stat="stats statistics", corr="correlation", anomaly="anomalies", spectrum="fft"
    ),
    "by": _by_alias(hour="hourly", day="daily", week="weekly", month="monthly", year="yearly"),
    "view": _by_alias(hist="histogram", candles="candlestick"),
}  # fmt: skip
_LISTS = ("tags", "tables", "stats", "by", "periods", "conditions", "labels", "measures")


def argument_names(ctx: Context[Turn], call: Call) -> Fix | None:
    ctx.state.adjustments.clear()  # every call meets this fixer first
    changes: list[str] = []
    arguments = _renamed(call.arguments, _NAMES[call.tool], changes)
    if call.tool == "analyse":
        _reshape(arguments, changes)
    notes = [Message("fixed.arguments", changes=changes)] if changes else []
    return noted(ctx.state, arguments, notes)


def _renamed(given: dict[str, Any], aliases: dict[str, str], changes: list[str]) -> dict[str, Any]:
    """An alias beside the name that it stands for is left, for the schema to refuse."""
    found: dict[str, Any] = {}
    for name, value in given.items():
        meant = aliases.get(name.lower(), name)
        if meant != name and meant not in given and meant not in found:
            changes.append(f"{name} → {meant}")
            name = meant
        found[name] = value
    return found


def _reshape(arguments: dict[str, Any], changes: list[str]) -> None:
    ends = [name for name in arguments if name in _ENDS]
    if ends and not arguments.get("periods"):
        arguments["periods"] = [{name: arguments.pop(name) for name in ends}]
        changes.append(f"{', '.join(ends)} → periods")
    op = arguments.get("op")
    is_statistic = isinstance(op, str) and _VALUES["stats"].get(op, op) in get_args(Statistic)
    if is_statistic and arguments.get("stats") in (None, [], [op]):
        arguments.update(op="stat", stats=[op])
        changes.append(f"op {op} → stats")
    for name in _LISTS:
        if isinstance(arguments.get(name), str | dict):
            arguments[name] = [arguments[name]]
            changes.append(f"{name} → [{name}]")
    if isinstance(periods := arguments.get("periods"), list):
        arguments["periods"] = [
            _renamed(period, _ENDS, changes) if isinstance(period, dict) else period
            for period in periods
        ]
    for name in _VALUES.keys() & arguments.keys():
        arguments[name] = _respelt(arguments[name], _VALUES[name], changes)


def _respelt(value: Any, aliases: dict[str, str], changes: list[str]) -> Any:
    if isinstance(value, list):
        return [_respelt(item, aliases, changes) for item in value]
    if not isinstance(value, str):
        return value
    meant = aliases.get(value.lower(), value.lower())
    changes += [f"{value} → {meant}"] * (meant != value)
    return meant


def chart_asked_for(ctx: Context[Turn], call: Call) -> Fix | None:
    """The chart that the question asks for is drawn, even if the model only fetched its figures."""
    turn, given = ctx.state, call.arguments
    wanted = turn.asked.plan.request if turn.asked else None
    if not (wanted and wanted.view) or given.get("view") or given.get("op", "stat") != wanted.op:
        return None
    is_drawn = any(finding.job.request.view for finding in turn.answered)
    if is_drawn or given.get("tags") != list(wanted.tags):
        return None
    return noted(turn, given | {"view": wanted.view}, [Message("fixed.view")])
