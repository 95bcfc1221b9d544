"""Says which parts of a request an operation did not use. None is dropped in silence."""

from collections.abc import Iterator

from tagtalk.analysis import groups, passing
from tagtalk.analysis.job import Job, Series
from tagtalk.domain import units
from tagtalk.domain.chart import Style
from tagtalk.domain.request import CALENDAR_GROUPS, Operation, Request
from tagtalk.domain.result import Message, Result

_ALWAYS = {"op", "tables", "tags", "labels", "periods", "conditions", "unit", "stored_unit", "zone"}
_IMPLIED = {"plain_sum"}  # wherever there is no true total, a sum is the plain one
_BY_CHART = {"view", "limit_lines"}  # judged by what was drawn
_GROUPING = {"by", "by_label", "every", "pooled", "having", "across", "top", "bottom"}
_VIBRATION = {"band", "bearing", "top", "every"}
_READS: dict[Operation, set[str]] = {
    "describe": {"by_label", "time_unit"},
    "stat": {"stats", "trend", "percentiles", "measures", *_GROUPING},
    "runs": {"run", "stats", "measures", "lasting", "time_unit", *_GROUPING},
    "corr": {"by", "by_label", "every", "pooled", "top", "bottom"},
    "anomaly": {"by", "top"},
    "forecast": {"stats", "by", "every", "pooled", "horizon", "method"},
    "spectrum": _VIBRATION,
    "envelope": _VIBRATION,
    "vibration": {*_VIBRATION, "stats"},
}
_STYLES: dict[str, tuple[Style, ...]] = {
    "bar": ("bars",),
    "hist": ("bars",),
    "scatter": ("points",),
    "heatmap": ("heatmap",),
    "spectrogram": ("heatmap",),
    "candles": ("candles",),
    "map": ("map",),
}
_SAME_WORD = {"percentiles": "stats", "by_label": "by", "every": "by", "bottom": "top"}


def note(*fields: str) -> Message:
    words = dict.fromkeys(_SAME_WORD.get(field, field) for field in fields)
    return Message("unused.note", names=[Message(f"unused.{word}") for word in words])


def report(job: Job, result: Result) -> None:
    request = job.request
    read = _ALWAYS | _IMPLIED | _BY_CHART | _READS[request.op]
    fields = [name for name in Request.model_fields if name not in read and getattr(request, name)]
    fields += [*_in_part(job), *_undrawn(request, result)]
    if fields:
        result.warnings.append(note(*fields))
    result.assumptions += _unit_assumptions(job)


def _in_part(job: Job) -> Iterator[str]:
    """Fields that the operation reads, but not with these values."""
    request, op = job.request, job.request.op
    usable = {"anomaly": ("day", "tag", "label"), "corr": (*CALENDAR_GROUPS, "tag", "label")}
    usable["forecast"] = usable["corr"]
    if op in usable and set(request.by) - set(usable[op]):
        yield "by"
    if "label" in request.by and len(job.tags) == 1 and not job.first_series.table.labels:
        yield "by"
    if op == "corr" and request.top and request.bottom:
        yield "bottom"
    if op == "stat" and request.measures:
        is_ordered = request.having and groups.time_keys(request)
        if set(request.measures) - set(passing.MEASURES if is_ordered else ("count",)):
            yield "measures"
    if op == "runs" and set(request.stats) - ({"min", "max"} if request.run != "gap" else set()):
        yield "stats"
    if op == "runs" and request.run == "gap" and _filters_samples(job):
        yield "conditions"
    if op == "describe" and request.by_label and len(job.periods) > 1:
        yield "periods"


def _filters_samples(job: Job) -> bool:
    labels = [table.labels_by_name[f.column] for table in job.tags for f in job.request.labels]
    is_tested = job.request.conditions or any(period.when for period in job.periods)
    return bool(is_tested) or not all(label.splits_series for label in labels)


def _undrawn(request: Request, result: Result) -> Iterator[str]:
    styles = {trace.style for chart in result.charts for trace in chart.traces}
    if request.view and not styles.intersection(_STYLES.get(request.view, styles)):
        yield "view"
    drawn = {marker.at for chart in result.charts for marker in chart.markers}
    if not drawn.issuperset(request.limit_lines):
        yield "limit_lines"


def _unit_assumptions(job: Job) -> Iterator[Message]:
    """A limit given in a unit cannot be converted for a tag that states none."""
    table, tags = next(iter(job.tags.items()))
    series = Series(table, tags[0] if tags else None)
    for condition in job.request.conditions if job.request.run != "gap" else ():
        tag = job.test(condition, series).tag or series.tag
        if condition.unit and tag and not (units.unit_of(tag) or job.request.stored_unit):
            yield Message("assume.unit", tag=tag.name, unit=condition.unit)
