"""The vibration report: levels, severity, trend and spectrum, and a bearing's state if it can."""

from tagtalk.analysis import operations
from tagtalk.analysis.vibration.envelope_answer import SLOWEST_RATE
from tagtalk.analysis.vibration.overview_answer import LEVELS
from tagtalk.domain.report import Level, Point, Tile
from tagtalk.domain.result import Fact, Message, Result, Value
from tagtalk.domain.times import SECOND
from tagtalk.recipes.report import health, listings
from tagtalk.recipes.report.study import Study, Summary, bare, counted, heads, with_facts

MOST_SERIES = 12
MOST_CHARTED = 4
MOST_PEAKS = 8
IMPULSIVE = 4.5  # a kurtosis; that of random noise is 3
_ZONES: dict[str, Level] = {"A": "note", "B": "note", "C": "watch", "D": "alert"}


def write(study: Study) -> None:
    if len(study.featured) > MOST_SERIES:
        study.featured.sort(key=lambda one: -(one["mean"] ** 2 + (one["std"] or 0) ** 2))
        study.explain("strongest", shown=counted(MOST_SERIES), count=counted(len(study.featured)))
    levels: list[list[Value]] = []
    peaks: list[list[Value]] = []
    for place, one in enumerate(study.featured[:MOST_SERIES]):
        result = operations.carry_out(study.only(one.series).amended(op="vibration"))
        if result.outcome != "answered":
            study.report.warnings += result.lines[:1]
            continue
        levels.append(_levels(study, one, result))
        peaks += _peaks(one, result)
        charts = [*result.charts, *_envelope(study, one).charts]
        if place < MOST_CHARTED:
            study.report.charts.append(
                study.line_chart(one.series, health.limit_lines(study, one.series))
            )
            study.report.charts += charts
    study.tabulate("vibration", heads("tag", "unit", *LEVELS, "velocity", "zone"), levels)
    study.tabulate("peaks", heads("tag", "frequency", "amplitude", "source"), peaks)
    listings.add_statistics(study)


def _about(one: Summary, text: Message) -> Message:
    return Message("vibration.about", tag=one.name, text=with_facts(one.job, one.series, text))


def _levels(study: Study, one: Summary, result: Result) -> list[Value]:
    report, facts = study.report, {fact.statistic: fact for fact in result.facts}
    zone = None
    for line in result.lines:
        detail = line.values.get("text")
        if not isinstance(detail, Message):
            continue
        level: Level = "note"
        advice = None
        if detail.key.startswith("vibration.zone_"):
            zone = str(detail.values["zone"])
            level = _ZONES[zone]
            advice = f"zone_{zone}" if level != "note" else None
        elif detail.key == "vibration.trend.rising":
            level, advice = "watch", "rising"
        elif detail.key in ("vibration.no_unit", "vibration.no_velocity"):
            detail, advice = Message("report.found.no_zone"), "unit"
        said = Message(f"report.advice.{advice}", name=one.name) if advice else None
        text = Message("report.found.about", **_about(one, detail).values)
        report.points.append(Point(level, text, said))
    study.find("note", "levels", name=one.name, rms=facts["rms"], peak=facts["peak"])
    is_waveform = "vibration.overall_readings" not in (note.key for note in result.assumptions)
    if is_waveform and "kurtosis" in facts and facts["kurtosis"].value > IMPULSIVE:
        study.find("watch", "impulsive", "impulsive", name=one.name, kurtosis=facts["kurtosis"])
    report.quality += [with_facts(one.job, one.series, note) for note in result.warnings]
    report.method += [_as_method(one, note) for note in result.assumptions]
    report.tiles += _tiles(study, one, facts, zone)
    figures = [bare(facts.get(name)) for name in LEVELS]
    return [one.name, one.job.unit(one.series), *figures, facts.get("velocity rms"), zone]


def _as_method(one: Summary, note: Message) -> Message:
    if note.key == "vibration.zone_limits":  # without the chat's hint on what to say next
        return Message("report.method.zones", **note.values)
    return _about(one, note) if note.key == "vibration.sampling" else note


def _tiles(study: Study, one: Summary, facts: dict[str, Fact], zone: str | None) -> list[Tile]:
    rated = Message("report.zone", zone=zone) if zone else None
    if len(study.featured) > 1:
        return [Tile(Message("report.of", name=one.name, what=heads("rms")), facts["rms"], rated)]
    names = [name for name in ("rms", "peak", "crest", "kurtosis") if name in facts]
    tiles = [Tile(heads(name), facts[name]) for name in names]
    return [Tile(heads("velocity"), facts["velocity rms"], rated), *tiles[:3]] if zone else tiles


def _peaks(one: Summary, result: Result) -> list[list[Value]]:
    rows = [row for table in result.tables if table.kind == "peaks" for row in table.rows]
    return [
        [
            one.name,
            one.fact("peak frequency", frequency, unit="Hz"),
            one.fact("peak amplitude", amplitude),
            source,
        ]
        for _, frequency, amplitude, _, source in rows[:MOST_PEAKS]
        if isinstance(frequency, float) and isinstance(amplitude, float)
    ]


def _envelope(study: Study, one: Summary) -> Result:
    if (one.series.step or SECOND) > SECOND / SLOWEST_RATE:
        return Result()
    result = operations.carry_out(study.only(one.series).amended(op="envelope"))
    report = study.report
    if result.outcome != "answered":
        report.warnings += result.lines[:1] if study.wanted.bearing else []
        return result
    for line in result.lines:
        if line.key == "bearing.damaged":
            advice = Message("report.advice.bearing", name=one.name, parts=line.values["parts"])
            report.points.append(Point("alert", line, advice))
        elif line.key in ("bearing.healthy", "bearing.unclear"):
            report.points.append(Point("note", line))
        elif line.key == "bearing.method":
            report.method.append(_about(one, Message("verbatim", text=line.values["band"])))
    lines = [line for line in result.lines if line.key == "vibration.peak"][:3]
    if lines and not any(note.key == "bearing.all_faint" for note in result.warnings):
        frequencies = [line.values["frequency"] for line in lines]
        study.find("note", "envelope", "envelope", name=one.name, frequencies=frequencies)
    report.method += [note for note in result.assumptions if note.key == "bearing.rule"]
    return result
