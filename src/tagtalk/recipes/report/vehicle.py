"""One vehicle's sensors: which way each points, its unit, and the manoeuvres that they show."""

import math

from tagtalk.analysis import driving
from tagtalk.analysis.driving import GRAVITY, LONGEST_STEP, Kind, Manoeuvre, Stream, Travel
from tagtalk.domain import units
from tagtalk.domain.result import Duration, Message, Value
from tagtalk.recipes.report.study import Study, Summary

LEAST_OFFSET = 0.5  # m/s²; a smaller median may be the driving, and not the mounting
MOST_IN_G = 1.5  # no road vehicle gets further from its median in g, and every one does in m/s²
MOST_IN_RADIANS = 3.0


class Vehicle:
    def __init__(self, study: Study, name: Value, sensors: dict[str, Summary]) -> None:
        self.study, self.name, self.sensors = study, name, sensors
        self.speed = sensors.get("speed")
        self.sources: dict[Kind, Summary] = {}  # what each kind was measured by, if it could be
        self.manoeuvres: list[Manoeuvre] = []
        self.axes: dict[str, tuple[Summary, float, float]] = {}  # with its scale and its zero
        self.travel: Travel | None = None
        self._speed_scale = self._scale(self.speed, "speed", "km/h") if self.speed else 0.0
        if speed := self.speed:
            self.travel = driving.travel(self._speeds(speed), speed.series.step or 0)
        self._find_axes()
        self._find_manoeuvres()

    def _samples(self, sensor: Summary) -> Stream:
        return self.study.job.samples(sensor.series)

    def _speeds(self, speed: Summary) -> Stream:
        return driving.scaled(self._samples(speed), self._speed_scale)

    def _scale(self, sensor: Summary, dimension: str, likely: str, name: Value = None) -> float:
        """To SI. A unit that has to be assumed decides every count, so it is said up front."""
        unit = units.unit_named(self.study.job.unit(sensor.series))
        if unit and unit.dimension == dimension:
            return unit.scale
        self._assume(name or sensor.series.tag_name, likely)
        return units.UNITS[likely.replace("²", "2")].scale

    def _assume(self, name: Value, unit: str) -> None:
        note, warnings = (
            Message("report.assumed_unit", name=name, unit=unit),
            self.study.report.warnings,
        )
        warnings += [note] * (note not in warnings)

    def _is_fast(self, sensor: Summary) -> bool:
        step = sensor.series.step or 0
        if step > LONGEST_STEP:
            note = Message("report.too_slow", name=sensor.series.tag_name, step=Duration(step))
            self.study.report.warnings += [note] * (note not in self.study.report.warnings)
        return step <= LONGEST_STEP

    def _find_axes(self) -> None:
        """The axis that feels gravity points up. Of the others, the first points forwards."""
        job = self.study.job
        axes = {
            r: self.sensors[r]
            for r in "xyz"
            if r in self.sensors and self._is_fast(self.sensors[r])
        }
        medians = {
            r: job.aggregate(job.selection(s.series), ("p50",))[0]["p50"] for r, s in axes.items()
        }
        if not axes.keys() - {"z"}:
            return
        pull = math.hypot(*medians.values())
        swing = max(max(s["max"] - medians[r], medians[r] - s["min"]) for r, s in axes.items())
        is_in_g = 0.8 < pull < 1.2 or (pull < 0.8 and swing < MOST_IN_G)
        names = [sensor.series.tag_name for sensor in axes.values()]
        likely = "g" if is_in_g else "m/s²"
        scales = {r: self._scale(s, "acceleration", likely, names) for r, s in axes.items()}
        up = next((r for r in axes if abs(medians[r] * scales[r]) > 0.7 * GRAVITY), "z")
        for way, role in zip(("forwards", "sideways"), [r for r in "xyz" if r != up], strict=True):
            if role in axes:
                zero = medians[role] if abs(medians[role] * scales[role]) >= LEAST_OFFSET else 0.0
                self.axes[way] = axes[role], scales[role], zero
                self.study.explain(way, name=axes[role].series.tag_name)
                if zero:
                    self.study.explain(
                        "offset", name=axes[role].name, zero=axes[role].fact("median", zero)
                    )

    def _find_manoeuvres(self) -> None:
        speed = self.speed if self.speed and self._is_fast(self.speed) else None
        if "forwards" in self.axes:
            self._measure(
                self.axes["forwards"][0], self.along("forwards"), "acceleration", "braking"
            )
        elif speed:
            self._measure(speed, driving.rates(self._speeds(speed)), "acceleration", "braking")
            self.study.explain("from_speed", name=speed.series.tag_name)
        turning = self.sensors.get("yaw") or self.sensors.get("heading")
        if "sideways" in self.axes:
            self._measure(self.axes["sideways"][0], self.along("sideways"), "turning")
        elif speed and turning and self._is_fast(turning):
            is_heading = "yaw" not in self.sensors
            products = driving.sideways(self.study.job, speed.series, turning.series, is_heading)
            scale = self._speed_scale * (math.pi / 180 if is_heading else self._radians(turning))
            self._measure(turning, driving.scaled(products, scale), "turning")
            self.study.explain("from_turning", name=turning.series.tag_name)
        self.manoeuvres.sort(key=lambda one: one.start)

    def _radians(self, yaw: Summary) -> float:
        said = f"{self.study.job.unit(yaw.series)} {yaw.series.tag_name}".lower()
        in_radians = "rad" in said
        if not (in_radians or any(word in said for word in ("deg", "°", "dps"))):
            in_radians = max(yaw["max"], -yaw["min"]) < MOST_IN_RADIANS
            self._assume(yaw.series.tag_name, "rad/s" if in_radians else "°/s")
        return 1.0 if in_radians else math.pi / 180

    def along(self, way: str) -> Stream:
        sensor, scale, zero = self.axes[way]
        return driving.smoothed(driving.scaled(self._samples(sensor), scale, zero))

    def _measure(self, sensor: Summary, stream: Stream, *kinds: Kind) -> None:
        self.sources |= dict.fromkeys(kinds, sensor)
        self.manoeuvres += driving.manoeuvres(stream, kinds)

    def of_kind(self, kind: Kind) -> list[Manoeuvre]:
        return [one for one in self.manoeuvres if one.kind == kind]
