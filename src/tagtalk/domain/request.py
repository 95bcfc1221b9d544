"""What is wanted, as data. Every planner makes one of these; code checks it and carries it out.

The docstrings and descriptions here are the schema that a provider's model reads.
"""

from datetime import datetime, time
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, PositiveFloat, PositiveInt

Operation = Literal[
    "describe", "stat", "runs", "corr", "anomaly", "forecast", "spectrum", "envelope", "vibration"
]
Statistic = Literal[
    "raw", "mean", "sum", "min", "max", "count", "share", "first", "last", "change", "median",
    "integral", "increase", "pct", "std", "var", "rms", "peak", "p2p", "crest", "kurtosis",
]  # fmt: skip
RunKind = Literal["cond", "gap", "flat", "dup"]
Measure = Literal[
    "count", "duration", "samples", "first", "last", "longest", "shortest", "average", "share"
]
Group = Literal[
    "tag", "label", "hour", "day", "week", "month", "quarter", "year", "clockhour", "weekday",
    "monthofyear",
]  # fmt: skip
View = Literal["line", "dual", "bar", "scatter", "hist", "heatmap", "candles", "map", "spectrogram"]
Comparator = Literal[">", ">=", "<", "<=", "=", "!=", "between", "outside"]
TimeUnit = Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year"]

CALENDAR_GROUPS: tuple[Group, ...] = ("hour", "day", "week", "month", "quarter", "year")


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Condition(_Part):
    """A test on values."""

    tag: str | None = Field(
        default=None, description="Leave out to test the values being asked about"
    )
    op: Comparator
    value: FiniteFloat
    upper: FiniteFloat | None = Field(default=None, description="For between and outside")
    unit: str | None = Field(default=None, description="Of the values, if not the tag's own")


class Period(_Part):
    """From start up to, but not including, end. A time with no offset is in the user's zone."""

    start: datetime | None = None
    end: datetime | None = None
    weekdays: tuple[Annotated[int, Field(ge=0, le=6)], ...] = Field(
        default=(), description="0 is Monday"
    )
    months: tuple[Annotated[int, Field(ge=1, le=12)], ...] = ()
    clock_from: time | None = Field(default=None, description="Each day, only from this time")
    clock_to: time | None = Field(
        default=None, description="until this one, across midnight if earlier"
    )
    when: Condition | None = Field(default=None, description="Only while this holds")


class LabelFilter(_Part):
    """Rows with these values in a label column. Several values are compared with one another."""

    column: str
    values: tuple[str, ...] = Field(min_length=1)
    exclude: bool = False


class Length(_Part):
    """A length of time."""

    count: PositiveFloat
    unit: TimeUnit


class Bearing(_Part):
    """Shaft speed, with fault orders (multiples of it) or the geometry that gives them."""

    rpm: PositiveFloat | None = None
    bpfo: PositiveFloat | None = None
    bpfi: PositiveFloat | None = None
    bsf: PositiveFloat | None = None
    ftf: PositiveFloat | None = None
    balls: PositiveInt | None = None
    ball_diameter: PositiveFloat | None = None
    pitch_diameter: PositiveFloat | None = None
    contact_angle: FiniteFloat = 0.0
    in_hertz: bool = Field(default=False, description="bpfo... are frequencies, not orders")
    large_machine: bool = Field(default=False, description="Over 300 kW, for severity zones")
    flexible_support: bool = False


class Request(_Part):
    """One analysis of the data."""

    op: Operation = Field(
        default="stat",
        description="describe: tables, tags and their span. stat: statistics and charts. "
        "runs: stretches of time. corr: Pearson correlation",
    )
    tables: tuple[str, ...] = Field(default=(), description="Needed only where tags share a name")
    tags: tuple[str, ...] = ()
    labels: tuple[LabelFilter, ...] = ()
    periods: tuple[Period, ...] = Field(
        default=(), description="Several are compared, first to last"
    )
    conditions: tuple[Condition, ...] = Field(default=(), description="All must hold")
    stats: tuple[Statistic, ...] = Field(
        default=(),
        description="share: percent of samples that meet the conditions. change: last - first. "
        "increase: what a meter or counter has counted, across its resets",
    )
    plain_sum: bool = Field(
        default=False,
        description="sum gives a rate's or a meter's true total. This also adds up its samples",
    )
    trend: bool = Field(default=False, description="Say whether it is rising or falling")
    percentiles: tuple[Annotated[float, Field(ge=0, le=100)], ...] = ()
    run: RunKind | None = Field(
        default=None,
        description="cond: the conditions hold. gap: no data. flat: frozen. dup: same time",
    )
    measures: tuple[Measure, ...] = ()
    lasting: Length | None = Field(default=None, description="Only runs longer than this")
    by: tuple[Group, ...] = Field(default=(), max_length=2)
    by_label: str | None = Field(default=None, description="The column that 'label' groups by")
    every: Length | None = Field(default=None, description="Buckets of this length")
    pooled: bool = Field(
        default=False, description="Combine the label values instead of comparing them"
    )
    having: Condition | None = Field(
        default=None, description="Count and list the groups that pass"
    )
    across: Literal["mean", "median", "sum", "std"] | None = Field(
        default=None, description="Then this statistic of the groups' values"
    )
    top: PositiveInt | None = None
    bottom: PositiveInt | None = None
    unit: str | None = Field(default=None, description="Convert figures to this unit")
    stored_unit: str | None = Field(
        default=None, description="The tag's unit, if the table gives none"
    )
    time_unit: TimeUnit | None = Field(default=None, description="State durations in this unit")
    zone: str | None = Field(default=None, description="Only if not the user's zone")
    view: View | None = Field(default=None, description="Draw a chart")
    limit_lines: tuple[FiniteFloat, ...] = ()
    horizon: Length | None = Field(default=None, description="How far to forecast past the data")
    method: str | None = Field(default=None, description="A forecast model, by name")
    band: tuple[FiniteFloat, FiniteFloat] | None = Field(
        default=None, description="Frequencies, in Hz"
    )
    bearing: Bearing | None = None
