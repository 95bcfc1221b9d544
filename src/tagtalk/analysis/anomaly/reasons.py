"""An event of one series, said plainly."""

from dataclasses import dataclass

from tagtalk.analysis import phrases
from tagtalk.analysis.anomaly.detect import Findings
from tagtalk.analysis.anomaly.events import Event
from tagtalk.analysis.job import Job, Series
from tagtalk.domain.request import Period
from tagtalk.domain.result import Cell, Duration, Fact, Message, Moment, Value
from tagtalk.domain.times import Span

HIGHEST_SCORE = 100.0  # a series with no noise at all would score in the millions


@dataclass(frozen=True)
class Found:
    job: Job
    series: Series
    period: Period
    event: Event
    findings: Findings
    query: str | None

    @property
    def is_a_reading(self) -> bool:
        """Whether the event's value is one that the sensor gave, rather than a summary."""
        return self.event.kind not in ("level_shift", "variance") and not self._is_a_rise

    @property
    def _is_a_rise(self) -> bool:
        return self.findings.counter and self.event.kind != "impossible"

    def line(self, place: int, company: list[Value], named: bool) -> Message:
        event = self.event
        start, end = self._moment(event.start), self._moment(event.end)
        when: Value = start if start == end else Message("span", a=start, b=end)
        if event.lasting:
            when = Message("anomaly.from", time=start)
        what: Value = Message(f"anomaly.kind.{event.kind}")
        if named:
            what = Message("anomaly.of", kind=what, tag=self.job.name(self.series))
        also = Message("anomaly.company", tags=phrases.some(company, 3)) if company else None
        return Message(
            "anomaly.item", place=place, when=when, what=what, why=self._why(), also=also
        )

    def row(self) -> list[Cell]:
        event = self.event
        return [
            Message("verbatim", text=self.job.name(self.series)),
            self._moment(event.start),
            self._moment(event.end),
            Message(f"anomaly.kind.{event.kind}"),
            round(min(event.score, HIGHEST_SCORE), 2),
            self._why(),
        ]

    def _why(self) -> Message:
        event = self.event
        step = self.series.step or 1
        now, was = {
            "level_shift": ("median after", "median before"),
            "variance": ("noise during", "noise elsewhere"),
        }.get(event.kind, ("value" if self.is_a_reading else "rise", "usual"))
        # A burst of spikes, like an excursion, needs to say when its worst was.
        is_burst = event.kind == "spike" and event.start != event.end
        why = Message(
            f"anomaly.why.{'excursion' if is_burst else event.kind}",
            value=self._fact(now, event.value, event.at),
            usual=self._fact(was, event.usual, None),
            moved=Message("anomaly.rose" if event.value > event.usual else "anomaly.fell"),
            time=self._moment(event.at),
            length=Duration((round((event.end - event.start) / step) + 1) * step),
            shape=Message(f"anomaly.shape.{self.findings.cycle or 'other'}"),
        )
        why = Message("anomaly.in_rises", why=why) if self._is_a_rise else why
        # Only what the sentence prints may count among the answer's facts.
        if event.kind in ("frozen", "impossible") and not self._is_a_rise:
            del why.values["usual"]
        return why

    def _moment(self, instant: int) -> Moment:
        return self.job.moment(instant, self.series)

    def _fact(self, statistic: str, value: float, time: int | None) -> Fact:
        during = Span(self.event.start, self.event.end + 1)
        return self.job.fact(
            self.series, statistic, value, time=time, period=during, query=self.query
        )
