"""What went wrong, in the process or in its data: limits passed, anomalies, and data quality."""

from collections import defaultdict
from dataclasses import replace

from tagtalk.analysis import events, phrases, quality
from tagtalk.analysis.anomaly import operation as anomaly
from tagtalk.analysis.anomaly.reasons import Found
from tagtalk.analysis.event_words import duration
from tagtalk.analysis.job import Series
from tagtalk.domain.chart import Marker
from tagtalk.domain.report import Point
from tagtalk.domain.request import Condition
from tagtalk.domain.result import CannotAnswer, Message, Result, Value
from tagtalk.domain.times import Span
from tagtalk.recipes.report import kinds
from tagtalk.recipes.report.study import Study, Summary, counted, heads, name_of, with_facts

MOST_EXAMINED = 24  # series whose samples are read one by one
MOST_SAID = 3
MOST_ANOMALIES = 20
SILENT_STEPS = 10
NOTABLE_GAPS = 1.0  # percent
_SENSOR_FAULTS = ("frozen", "impossible")
_BETWEEN_EXTREMES = ("between", "=")  # tests that a series may pass though its extremes do not


def _limits_of(study: Study, series: Series) -> list[Condition]:
    names = (None, series.tag_name, series.tag.name if series.tag else None)
    return [c.model_copy(update={"tag": None}) for c in study.wanted.limits if c.tag in names]


def _levels(study: Study, series: Series, limit: Condition) -> list[float]:
    """Where the limit lies, in the unit that is shown."""
    test, selection = study.job.test(limit, series), study.job.selection(series)
    return [
        x * selection.scale + selection.offset for x in (test.value, test.upper) if x is not None
    ]


def limit_lines(study: Study, series: Series) -> tuple[Marker, ...]:
    levels = [at for limit in _limits_of(study, series) for at in _levels(study, series, limit)]
    return tuple(Marker("y", at, Message("report.limit", at=at)) for at in levels)


def add_limits(study: Study) -> None:
    """Every series is held against its limits. Its extremes tell whether to look closer."""
    passed: list[tuple[Summary, Condition]] = []
    kept: list[tuple[Summary, Condition]] = []
    for one in study.summaries.values():
        for limit in _limits_of(study, one.series):
            ends = _levels(study, one.series, limit)
            test = replace(study.job.test(limit, one.series), value=ends[0], upper=ends[-1])
            may_pass = limit.op in _BETWEEN_EXTREMES or any(
                test.passes(one[x]) for x in ("min", "max")
            )
            (passed if may_pass else kept).append((one, limit))
    rows: list[list[Value]] = []
    unsaid: list[Value] = []
    for one, limit in passed:
        is_said = len(rows) < MOST_SAID
        if len(rows) >= MOST_EXAMINED and limit.op not in _BETWEEN_EXTREMES:
            unsaid.append(one.name)
        elif row := _excursions(study, one, limit, is_said):
            rows.append(row)
            unsaid += [] if is_said else [one.name]
        else:
            kept.append((one, limit))
    columns = heads("tag", "limit", "times", "duration", "share", "extreme", "when")
    study.tabulate("limits", columns, rows)
    if unsaid:
        study.find("alert", "more_limits", names=phrases.some(unsaid))
    if kept:
        tests = [phrases.condition(limit, one.name) for one, limit in kept]
        study.find("note", "within_limits", tests=phrases.some(tests, MOST_SAID))


def _excursions(study: Study, one: Summary, limit: Condition, is_said: bool) -> list[Value] | None:
    job = study.only(one.series)
    job = job.amended(op="runs", run="cond", conditions=(*job.request.conditions, limit))
    found = events.find(job, one.series, job.period)
    if not found:
        return None
    upper = _levels(study, one.series, limit)[-1]
    is_low = limit.op[0] == "<" or (limit.op == "outside" and one["max"] <= upper)
    extreme = "min" if is_low else "max"
    said: dict[str, Value] = {
        "name": one.name,
        "test": phrases.condition(limit, one.name),
        "count": one.fact("excursions", len(found), unit=None, query=found.query),
        "duration": duration(job, found, "duration", found.totals.duration),
        "share": one.fact("share", found.totals.share, unit="%", query=found.query),
        "extreme": one.fact(extreme),
        "time": one.moment(one[f"{extreme}_time"]),
    }
    if is_said:
        study.find("alert", "limit", "limit", **said)
    return list(said.values())


def add_anomalies(study: Study) -> dict[Series, list[Span]]:
    """Gives the stretches to shade in each series' chart."""
    job, report = study.job, study.report
    suited = [
        one for one in study.featured if one.series.tag and not kinds.is_waveform(one.series.tag)
    ]
    checked = []
    for one in suited[:MOST_EXAMINED]:
        try:
            checked.append(anomaly.check(job, one.series, job.period))
        except CannotAnswer:  # too few samples to know what is usual
            continue
    total = counted(len(study.featured))
    study.explain(
        "anomalies" if checked else "no_anomalies", shown=counted(len(checked)), count=total
    )
    if not checked:
        return {}
    ranked = sorted((f for one in checked for f in one.found), key=lambda f: -f.event.score)
    incidents = _incidents(ranked)
    for found, *others in incidents:
        _, start, _, kind, _, why = found.row()
        names = [name_of(job, series) for series in dict.fromkeys(one.series for one in others)]
        study.find(
            "watch",
            "anomaly_of_several" if names else "anomaly",
            "sensor" if found.event.kind in _SENSOR_FAULTS else "anomaly",
            name=name_of(job, found.series),
            time=start,
            kind=kind,
            why=why,
            others=phrases.some(names, MOST_SAID + 1),
        )
    if len(ranked) > sum(map(len, incidents)):
        study.find("note", "anomalies", count=counted(len(ranked), "anomalies"))
    if not ranked:
        study.find("note", "no_anomaly", count=counted(len(checked)))
    if idle := next((one for one in checked if one.stops), None):
        said = with_facts(job, idle.series, anomaly.stopped(job, idle))
        report.points.append(Point("note", said))
    rows: list[list[Value]] = [
        [name_of(job, found.series), *row[1:4], row[5]] for found in ranked for row in [found.row()]
    ]
    study.tabulate("anomalies", heads("tag", "start", "end", "kind", "what"), rows, MOST_ANOMALIES)
    shaded = defaultdict(list)
    for found in ranked[:MOST_ANOMALIES]:
        shaded[found.series].append(Span(found.event.start, found.event.end + 1))
    return shaded


def _incidents(ranked: list[Found]) -> list[list[Found]]:
    """The strongest, each with what other series did at the time: one trip is one finding.

    After a series' strongest, its others of that kind give way to what would else go untold.
    """
    incidents: list[list[Found]] = []
    repeats: list[Found] = []
    for found in ranked:
        leaders = [incident[0] for incident in incidents]
        if same := next((one for one in incidents if _coincide(one[0], found)), None):
            same.append(found)
        elif any(
            (one.series, one.event.kind) == (found.series, found.event.kind) for one in leaders
        ):
            repeats.append(found)
        elif len(incidents) < MOST_SAID:
            incidents.append([found])
    for incident in incidents:
        incident += [found for found in repeats if _coincide(incident[0], found)]
    return incidents


def _coincide(one: Found, other: Found) -> bool:
    """Whether they share half of the longer one's time. A sensor's fault is a matter of its own."""
    a, b = one.event, other.event
    shared = min(a.end, b.end) - max(a.start, b.start)
    is_alike = (a.kind in _SENSOR_FAULTS) == (b.kind in _SENSOR_FAULTS)
    return (
        one.series != other.series
        and is_alike
        and 2 * shared >= max(a.end - a.start, b.end - b.start)
    )


def add_quality(study: Study) -> None:
    job, report = study.job, study.report
    every = list(dict.fromkeys([*study.featured, *study.summaries.values()]))
    # Tags of one logger share their gaps, which are then said once.
    alike: dict[str, list[tuple[Summary, Message]]] = defaultdict(list)
    for one in every[:MOST_EXAMINED]:
        noted = Result()
        quality.warn(job, [(one.series, job.period)], ("sum", "mean"), noted)
        for note in noted.warnings:
            rest = {name: value for name, value in note.values.items() if name != "subject"}
            alike[f"{note.key} {rest}"].append((one, note))
    faults = []
    for group in alike.values():
        one, note = group[0]
        if "subject" in note.values and len(group) > 1:
            names = phrases.some([member.name for member, _ in group], MOST_SAID)
            note = Message(
                note.key, **note.values | {"subject": Message("report.each", names=names)}
            )
        faults.append((note, with_facts(job, one.series, note)))
    report.quality += [said for _, said in faults]
    _say_worst(study, faults)
    _add_silent(study, every)
    shown, count = counted(min(len(every), MOST_EXAMINED)), counted(len(every))
    if not report.quality:
        report.quality.append(Message("report.quality.clean"))
    if len(every) > MOST_EXAMINED:
        report.quality.append(Message("report.quality.partly", shown=shown, count=count))


def _say_worst(study: Study, faults: list[tuple[Message, Message]]) -> None:
    """Of each kind of fault that bears on the figures, the worst is also a finding."""

    def share(note: Message) -> float:
        return value if isinstance(value := note.values.get("share"), float) else 100.0

    advice = {"gaps": "gaps", "short": "gaps", "frozen": "frozen", "duplicates": "duplicates"}
    told = {point.advice.key for point in study.report.points if point.advice}
    for note, said in sorted(faults, key=lambda pair: -share(pair[0])):
        kind = note.key.removeprefix("quality.")
        if kind in ("starts_late", "ends_early") and "part" not in told:
            study.report.warnings.append(said)
            told.add("part")
        key = f"report.advice.{advice.get(kind)}"
        is_told = key in told or (kind == "frozen" and "report.advice.sensor" in told)
        if kind in advice and not is_told and share(note) >= NOTABLE_GAPS:
            study.report.points.append(Point("watch", said, Message(key, **said.values)))
            told.add(key)


def _add_silent(study: Study, every: list[Summary]) -> None:
    """Of all the series, however many: those with no sample, and those that stop early."""
    job, report = study.job, study.report
    heard = {(series.table.name, series.tag) for series in study.summaries}
    empty = [
        job.subject(Series(table, tag))
        for table, tags in job.tags.items()
        for tag in tags
        if (table.name, tag) not in heard
    ]
    if empty:
        report.quality.append(Message("report.quality.empty", names=phrases.some(empty)))
    if job.request.conditions or job.period.when:
        return  # then a series may only have stopped passing the test
    ends: dict[str, int] = {}
    for one in every:
        ends[one.series.table.name] = max(
            one["last_time"], ends.get(one.series.table.name, one["last_time"])
        )
    least = (report.span.end - report.span.start) // 50
    stopped = [
        one
        for one in every
        if one.series.tag and one.series.tag.is_periodic
        if all(one.series.table.labels_by_name[name].splits_series for name, _ in one.series.labels)
        if ends[one.series.table.name] - one["last_time"]
        > max(SILENT_STEPS * (one.series.step or 0), least)
    ]
    if stopped:
        first = min(stopped, key=lambda one: one["last_time"])
        names = phrases.some([one.name for one in stopped], MOST_SAID)
        study.find(
            "watch", "stopped", "stopped", names=names, time=first.moment(first["last_time"])
        )
        report.quality.append(report.points[-1].text)
