"""The driving report: harsh acceleration, braking and turning, with distance and speed."""

from dataclasses import replace

from tagtalk.analysis import driving
from tagtalk.analysis.driving import THRESHOLDS, Kind, Manoeuvre
from tagtalk.analysis.job import Series
from tagtalk.domain.chart import Chart, Marker, Trace
from tagtalk.domain.report import Tile
from tagtalk.domain.result import Duration, Fact, Message, Moment, Value
from tagtalk.domain.times import HOUR, MINUTE, SECOND, Span
from tagtalk.recipes.report import listings
from tagtalk.recipes.report.study import Study, Summary, counted, heads
from tagtalk.recipes.report.vehicle import Vehicle

MOST_VEHICLES = 30
MOST_CHARTED = 3
MOST_EVENTS = 30
SHORTEST_RATED = 1000  # metres; events per 100 km of less would be only chance


def write(study: Study) -> None:
    vehicles = _vehicles(study)
    vehicles.sort(key=lambda vehicle: -len(vehicle.manoeuvres))
    for vehicle in vehicles[:MOST_CHARTED]:
        _say(study, vehicle)
        _draw(study, vehicle)
    study.report.tiles += _tiles(study, vehicles)
    columns = heads("vehicle", *THRESHOLDS, "distance", "moving", "top_speed", "per_distance")
    study.tabulate("vehicles", columns, [_row(vehicle) for vehicle in vehicles])
    every = [(vehicle, one) for vehicle in vehicles for one in vehicle.manoeuvres]
    every.sort(key=lambda pair: -pair[1].peak)
    rows: list[list[Value]] = [
        [
            vehicle.name if len(vehicles) > 1 else None,
            Moment(one.at, "second"),
            heads(one.kind),
            _peak(vehicle, one),
            _length(vehicle, one),
        ]
        for vehicle, one in every
    ]
    columns = heads("vehicle", "when", "kind", "strength", "duration")
    study.tabulate("manoeuvres", columns, rows, MOST_EVENTS)
    listings.add_statistics(study)
    limits = {kind: _threshold(kind) for kind in THRESHOLDS}
    study.explain("thresholds", apart=Duration(driving.SAME_EVENT), **limits)


def _vehicles(study: Study) -> list[Vehicle]:
    sensors: dict[Series, dict[str, Summary]] = {}
    for series, one in study.summaries.items():
        if series.tag and (role := driving.role_of(series.tag)):
            # In a long table a vehicle may be part of its tags' names, as in truck7.speed.
            owner = driving.owner_of(series.tag)
            labels = (*series.labels, ("", owner)) if owner else series.labels
            sensors.setdefault(Series(series.table, None, labels), {}).setdefault(role, one)
    sensors = {owner: own for owner, own in sensors.items() if own.keys() & {"speed", "x", "y"}}
    if not sensors:
        raise study.job.no_data(study.job.first_series)
    if len(sensors) > MOST_VEHICLES:
        shown, count = counted(MOST_VEHICLES), counted(len(sensors))
        study.report.warnings.append(Message("report.first_only", shown=shown, count=count))
    return [
        Vehicle(study, [value for _, value in owner.labels] or owner.table.name, own)
        for owner, own in list(sensors.items())[:MOST_VEHICLES]
    ]


def _threshold(kind: Kind) -> Fact:
    return Fact(THRESHOLDS[kind], "threshold", "m/s²")


def _count(vehicle: Vehicle, kind: Kind) -> Fact | None:
    """None, and not zero, for what no sensor could show."""
    source = vehicle.sources.get(kind)
    return source.fact(f"harsh {kind}", len(vehicle.of_kind(kind)), unit=None) if source else None


def _peak(vehicle: Vehicle, one: Manoeuvre) -> Fact:
    return vehicle.sources[one.kind].fact(f"peak {one.kind}", one.peak, unit="m/s²", time=one.at)


def _length(vehicle: Vehicle, one: Manoeuvre) -> Fact:
    source = vehicle.sources[one.kind]
    seconds = (one.end - one.start + (source.series.step or 0)) / SECOND
    return source.fact("duration", seconds, unit="second", time=one.start)


def _journey(vehicle: Vehicle) -> dict[str, Fact | None]:
    speed, travel = vehicle.speed, vehicle.travel
    if not (speed and travel):
        return dict.fromkeys(("distance", "moving", "top", "rate"))
    unit, length = ("hour", HOUR) if travel.moving >= 2 * HOUR else ("minute", MINUTE)
    is_rated = travel.metres >= SHORTEST_RATED and vehicle.sources
    rate = len(vehicle.manoeuvres) * 1e5 / max(travel.metres, 1)
    return {
        "distance": speed.fact("distance", travel.metres / 1000, unit="km"),
        "moving": speed.fact("time moving", round(travel.moving / length, 2), unit=unit),
        "top": speed.fact("max"),
        "rate": speed.fact("events per 100 km", rate, unit=None) if is_rated else None,
    }


def _row(vehicle: Vehicle) -> list[Value]:
    counts = [_count(vehicle, kind) for kind in THRESHOLDS]
    return [vehicle.name, *counts, *_journey(vehicle).values()]


def _say(study: Study, vehicle: Vehicle) -> None:
    name = vehicle.name
    for kind in sorted(vehicle.sources, key=lambda kind: -len(vehicle.of_kind(kind))):
        if found := vehicle.of_kind(kind):
            worst = max(found, key=lambda one: one.peak)
            study.find(
                "watch",
                "harsh",
                kind,
                name=name,
                kind=Message(f"report.harsh.{kind}"),
                count=_count(vehicle, kind),
                peak=_peak(vehicle, worst),
                time=Moment(worst.at, "second"),
                threshold=_threshold(kind),
            )
    calm = [kind for kind in vehicle.sources if not vehicle.of_kind(kind)]
    unseen = [kind for kind in THRESHOLDS if kind not in vehicle.sources]
    for key, kinds in (("calm", calm), ("unmeasured", unseen)):
        if kinds:
            said = [Message(f"report.harsh.{kind}") for kind in kinds]
            study.find("note", key, key if kinds is unseen else None, name=name, kinds=said)
    if vehicle.travel:
        study.find("note", "journey", name=name, **_journey(vehicle))


def _tiles(study: Study, vehicles: list[Vehicle]) -> list[Tile]:
    def total(facts: list[Fact | None]) -> Fact | None:
        known = [fact for fact in facts if fact]
        if len(known) < 2:
            return next(iter(known), None)
        value = sum(fact.value for fact in known)
        return Fact(value, known[0].statistic, known[0].unit, period=study.report.span)

    figures: dict[str, Fact | None] = {
        kind: total([_count(vehicle, kind) for vehicle in vehicles]) for kind in THRESHOLDS
    }
    figures["distance"] = total([_journey(vehicle)["distance"] for vehicle in vehicles])
    return [Tile(heads(name), figure) for name, figure in figures.items() if figure]


def _draw(study: Study, vehicle: Vehicle) -> None:
    charts, span = study.report.charts, study.report.span
    marks = [
        Trace(heads(kind), "points", [one.at for one in found], [one.peak for one in found])
        for kind in THRESHOLDS
        if (found := vehicle.of_kind(kind))
    ]
    if marks:
        whole = Trace(None, "line", [span.start, span.end], [None, None])  # so that axes line up
        title = Message("report.chart.manoeuvres", name=vehicle.name)
        charts.append(Chart(title, [*marks, whole], y_title="m/s²"))
    if vehicle.speed:
        shaded = [Span(one.start, one.end + 1) for one in vehicle.manoeuvres[:200]]
        charts.append(replace(study.line_chart(vehicle.speed.series), shaded=shaded))
    for way, (sensor, scale, zero) in vehicle.axes.items():
        kinds: list[Kind] = ["acceleration", "braking"] if way == "forwards" else ["turning"] * 2
        markers = tuple(
            Marker("y", zero + sign * THRESHOLDS[kind] / scale, heads(kind))
            for sign, kind in zip((1, -1), kinds, strict=True)
        )
        charts.append(study.line_chart(sensor.series, markers))
