"""What the three vibration operations share: one series' waveform, and how its lines are said."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagtalk.analysis.job import Job, Series
from tagtalk.analysis.vibration.bearings import SLIP, fault_frequencies
from tagtalk.analysis.vibration.spectra import Peak, Spectrum
from tagtalk.analysis.vibration.waveform import FEWEST_SAMPLES, Unsuitable, Waveform, survey
from tagtalk.domain.chart import Chart, Marker, Trace
from tagtalk.domain.request import Bearing, Period
from tagtalk.domain.result import (
    CannotAnswer,
    Cell,
    DataTable,
    Duration,
    Fact,
    Message,
    Result,
    Value,
)
from tagtalk.domain.times import SECOND

MOST_SERIES = 6
MOST_TABLED = 20
POINTS_DRAWN = 3000
MAINS = (50, 60, 100, 120)  # Hz: the line frequency, and twice it, at which motors hum
PEAK_COLUMNS = ("tag", "frequency", "amplitude", "order", "source")


@dataclass(frozen=True)
class Subject:
    """One series in one period."""

    job: Job
    series: Series
    period: Period
    alone: bool  # an answer about several has room for only a line on each

    @property
    def name(self) -> Value:
        name = self.job.name(self.series)
        if len(self.job.periods) == 1:
            return name
        return Message("scope.series", tag=name, owner=self.scope)

    @property
    def scope(self) -> list[Value]:
        return self.job.scope(self.series, self.period)

    @property
    def machine(self) -> Bearing:
        return self.job.request.bearing or Bearing()

    def fact(self, statistic: str, value: float, **details: Any) -> Fact:
        period = self.job.span(self.series, self.period)
        return self.job.fact(self.series, statistic, float(value), period=period, **details)

    def hertz(self, statistic: str, value: float) -> Fact:
        return self.fact(statistic, value, unit="Hz")

    def waveform(self, result: Result) -> Waveform:
        """Measures the sampling, and says what had to be done about it."""
        job, series = self.job, self.series
        rows = job.aggregate(job.selection(series, self.period), ("min", "max"))
        if not rows:
            raise job.no_data(series, self.period)
        if rows[0]["min"] == rows[0]["max"]:
            raise CannotAnswer("declined", Message("vibration.flat", tag=self.name))
        if any(c.tag is None or c.tag in job.request.tags for c in job.request.conditions):
            raise CannotAnswer("declined", Message("vibration.filtered"))
        try:
            wave = survey(lambda: job.samples(series, self.period))
        except Unsuitable as problem:
            why = Message(
                f"vibration.unsuitable.{problem.reason}", tag=self.name, need=FEWEST_SAMPLES
            )
            raise CannotAnswer("declined", why) from None
        if wave.resampled:
            rate = self.hertz("sampling rate", wave.rate)
            result.warnings.append(Message("vibration.resampled", tag=self.name, rate=rate))
        if wave.recordings > 1:
            key = "vibration.recordings_partly" if wave.left_out else "vibration.recordings"
            note = Message(key, tag=self.name, count=wave.recordings, left_out=wave.left_out)
            (result.warnings if wave.left_out else result.assumptions).append(note)
        return wave

    def sampling(self, wave: Waveform, spectrum: Spectrum) -> Message:
        return Message(
            "vibration.sampling",
            count=wave.samples,
            rate=self.hertz("sampling rate", wave.rate),
            resolution=self.hertz("resolution", spectrum.resolution),
        )

    def source(self, peak: Peak, peaks: Sequence[Peak], resolution: float) -> Message | None:
        """What a line is likely to come from, as far as the speed and the other lines tell."""
        frequency, shaft = peak.frequency, (self.machine.rpm or 0) / 60

        def multiple_of(base: float, most: int, share: float) -> int:
            order = round(frequency / base)
            close = abs(frequency - order * base) <= max(share * frequency, resolution / 2)
            return order if close and order <= most else 0

        if shaft and (order := multiple_of(shaft, 10, 0.005) or multiple_of(shaft, 1, SLIP)):
            return Message("vibration.source.shaft", order=order)
        faults = fault_frequencies(self.machine).items()
        misses = [
            (abs(frequency / (order * base) - 1) + 0.002 * order, order, fault)
            for fault, base in faults
            if (order := multiple_of(base, 1 if fault == "ftf" else 4, 0.012))
        ]
        # Where two faults' harmonics coincide, the one whose fundamental is there owns the line.
        for _, order, fault in sorted(misses):
            if any(abs(other.frequency * order / frequency - 1) < 0.005 for other in peaks):
                return Message("vibration.source.fault", order=order, fault=fault.upper())
        if frequency < 0.5:
            return Message("vibration.source.period", length=Duration(round(SECOND / frequency)))
        for other in sorted(peaks, key=lambda other: other.frequency):
            resolved = other.frequency > 10 * resolution and other.amplitude > 0.1 * peak.amplitude
            if resolved and (order := multiple_of(other.frequency, 6, 0.002)) > 1:
                return Message("vibration.source.harmonic", order=order, of=other.frequency)
        if any(abs(frequency - hum) <= max(0.1, resolution / 4) for hum in MAINS):
            return Message("vibration.source.mains")
        return None

    def peak_said(self, peak: Peak, peaks: Sequence[Peak], resolution: float, key: str) -> Message:
        source = self.source(peak, peaks[:MOST_TABLED], resolution)
        return Message(
            key,
            frequency=self.hertz("peak frequency", peak.frequency),
            amplitude=self.fact("peak amplitude", peak.amplitude),
            source=Message("vibration.aside", text=source) if source else None,
        )

    def add_peaks(self, result: Result, peaks: Sequence[Peak], resolution: float) -> None:
        shaft = (self.machine.rpm or 0) / 60
        rows: list[list[Cell]] = [
            [
                Message("verbatim", text=self.name),
                peak.frequency,
                peak.amplitude,
                round(peak.frequency / shaft, 3) if shaft else None,
                self.source(peak, peaks[:MOST_TABLED], resolution),
            ]
            for peak in peaks[: max(MOST_TABLED, min(self.job.request.top or 0, 100))]
        ]
        add_rows(result, "peaks", PEAK_COLUMNS, rows)

    def chart(
        self,
        title: Message,
        spectrum: Spectrum,
        band: tuple[float, float],
        peaks: Sequence[Peak],
        markers: Sequence[Marker] = (),
    ) -> Chart:
        """Each stretch of bins is drawn at its highest, so that no line is lost."""
        shown = np.flatnonzero(
            (spectrum.frequencies >= band[0]) & (spectrum.frequencies <= band[1])
        )
        parts = np.array_split(shown, min(len(shown), POINTS_DRAWN)) if shown.size else []
        heights = spectrum.amplitudes.copy()
        for line in spectrum.peaks(*band, least=spectrum.clear):  # between bins, a line reads low
            heights[round(line.frequency / spectrum.resolution)] = line.amplitude
        bins = [part[heights[part].argmax()] for part in parts]
        x, y = spectrum.frequencies[bins].tolist(), heights[bins].tolist()
        traces = [Trace(self.name, "line", x, y)]
        if peaks:
            x, y = [p.frequency for p in peaks], [p.amplitude for p in peaks]
            traces.append(Trace(Message("vibration.peaks"), "points", x, y))
        unit = self.job.unit(self.series)
        axis = Message("vibration.amplitude_in" if unit else "vibration.amplitude", unit=unit)
        return Chart(title, traces, "number", Message("vibration.frequency"), axis, markers=markers)


def add_rows(result: Result, kind: str, columns: Sequence[str], rows: list[list[Cell]]) -> None:
    """Several series share one table of each kind."""
    for at, table in enumerate(result.tables):
        if table.kind == kind:
            result.tables[at] = DataTable(kind, columns, [*table.rows, *rows])
            return
    if rows:
        result.tables.append(DataTable(kind, columns, rows))


def for_each(job: Job, answer: Callable[[Subject, Result], None]) -> Result:
    """Answers for every series and period. One that cannot be analysed does not stop the rest."""
    every = [series for series in job.series() if series.tag and not series.tag.states]
    count = len(every) * len(job.periods)
    if not 0 < count <= MOST_SERIES:
        choices = list(dict.fromkeys(series.tag_name for series in every))[:8]
        question = Message("vibration.which", most=MOST_SERIES)
        raise CannotAnswer("clarify", question, choices=choices)
    result, refusals = Result(rows=0), []
    for series in every:
        for period in job.periods:
            try:
                answer(Subject(job, series, period, alone=count == 1), result)
            except CannotAnswer as refusal:
                refusals.append(refusal)
    if len(refusals) == count:
        raise refusals[0]
    warnings = [*(refusal.result.lines[0] for refusal in refusals), *result.warnings]
    warnings = list({repr(note): note for note in warnings}.values())
    notes = [*result.assumptions, *warnings[3:]]
    result.warnings = warnings[:3]
    result.assumptions = list({repr(note): note for note in notes}.values())
    return result
