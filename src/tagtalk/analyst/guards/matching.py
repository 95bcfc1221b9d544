"""Whether a numeral is a figure: in its value, and in all that the sentence says about it."""

from dataclasses import replace

from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.binding import About
from tagtalk.analyst.guards.figures import WEEK_PARTS, Figure
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import WEEK_PART
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral
from tagtalk.analyst.turn import Asked
from tagtalk.domain import units
from tagtalk.domain.result import Fact
from tagtalk.reading.name_index import words_of

COUNTED = ("samples", "events", "items")
# How far, as a share of the figure, rounding may go: as written, to zeros, and with "about".
_ROUNDED, _TO_ZEROS, _ROUGHLY = 0.15, 0.005, 0.05
# Of the last digit. A model rounds what it was shown, so 6.8246, shown as 6.825, becomes 6.83.
_HALF = 0.55


def has_the_value(
    numeral: Numeral, fact: Fact, is_count: bool = False, signless: bool = False
) -> bool:
    value = _in_its_unit(numeral, fact, is_count)
    if value is None:
        return False
    said = numeral.value
    if signless and said >= 0:
        value = abs(value)
    error, size = abs(said - value), abs(value)
    zeros = numeral.step
    while said and abs(said) % (zeros * 10) == 0 and zeros >= 1:
        zeros *= 10
    marks = numeral.marks
    near = max(min(zeros, _ROUGHLY * size), min(numeral.step / 2, _ROUNDED * size))
    if marks & {"over", "just_over"} and 0 <= value - said <= near:
        return True
    if marks & {"under", "almost"} and 0 <= said - value <= near:
        return True
    if "share" in fact.statistic and "under" in marks and numeral.unit and value < said:
        return True  # "less than 1% of the time"
    outward = value - said if "floor" in marks else said - value if "ceiling" in marks else -1
    if 0 <= outward < min(numeral.step, _TO_ZEROS * size):
        return True  # a range may be rounded so that it still holds its ends
    if marks & {"just_over", "almost"}:
        return error == 0
    if "rough" in marks and error <= min(zeros / 2, _ROUGHLY * size):
        return True
    if error <= numeral.step * _HALF:
        return error <= _ROUNDED * size or (said == 0 and numeral.step < 1)
    return not is_count and error <= min(zeros / 2, _TO_ZEROS * size)


def _in_its_unit(numeral: Numeral, fact: Fact, is_count: bool) -> float | None:
    said, own = numeral.unit, fact.unit
    if said is None and "share" in fact.statistic and numeral.step >= 1:
        return None  # a bare 2 is not 1.9%
    if said is None or said == own or {said, own} == {"%", "%p"}:
        return fact.value
    if said in COUNTED:
        return fact.value if is_count or fact.statistic == "sum" else None
    if said in SECONDS_IN and own in SECONDS_IN:
        return fact.value * SECONDS_IN[own] / SECONDS_IN[said]
    if said in SECONDS_IN:  # "on 3 days" counts groups
        return fact.value if fact.statistic in ("groups", "count") else None
    source = units.unit_named("s" if own == "second" else own)
    target = units.unit_named(said)
    if source and target:
        if source.dimension != target.dimension:
            return None
        scale, offset = units.conversion(source, target)
        is_spread = fact.statistic in ("difference", "change", "std", "p2p")
        return fact.value * scale + (0 if is_spread else offset)
    if said == "degree":
        return None if is_count or (source and source.dimension != "temperature") else fact.value
    # The data states no unit, so the model may know it better.
    is_unitless = is_count or "correlation" in fact.statistic or said == "ratio"
    return fact.value if not own and not is_unitless else None


def mismatch(
    figure: Figure, about: About, asked: Asked, numeral: Numeral | None = None
) -> str | None:
    """What the sentence gets wrong about the figure, if anything."""
    if not has_the_names(figure, about, asked):
        return "tag or label"
    is_a_list = len(about.own_dates) > 2 and not any(date.edge for date in about.own_dates)
    is_an_event = figure.finding.job.request.op == "runs" and bool(figure.kinds & {"max", "min"})
    is_an_event |= figure.fact.statistic == "usual"
    is_of_events = figure.finding.job.request.op in ("runs", "anomaly")
    is_of_events &= not figure.is_cell and "event" not in figure.fact.statistic
    # "On the 7th, 16th and 26th, for 14 hours" dates the events, and each date is checked alone.
    is_timeless = (is_a_list and is_of_events) or is_of_a_table(figure)
    dates = [d for d in about.dates if not (is_of_events and timing.holds_every_event(d, figure))]
    fits = [] if is_timeless else [timing.fit(date, figure) for date in dates]
    is_ranked = any(word.startswith("end:") or word == "reading" for word in about.words)
    is_placed = "exact" in fits or is_ranked or any(key.startswith("label") for key in about.names)
    is_placed |= about.is_under_a_heading
    is_placed |= is_an_event and any(_is_its_day(date, figure) for date in about.dates)
    if None in fits or (fits and not is_placed):
        return "period"
    is_dated = "exact" in fits
    if figure.is_beaten and not is_dated:  # the peak of one event, whose dates start the line
        is_dated = any(_is_its_day(date, figure) for date in about.own_dates)
    # "The peaks were 96, 103 and 91", and "the day before's high of 7"
    is_dated |= figure.is_beaten and (about.is_plural or about.has_other_time)
    is_a_reading = figure.fact.time is not None and "count" not in figure.kinds
    if about.is_inherited and is_a_reading and any(_is_its_day(d, figure) for d in about.dates):
        return None  # "it averaged 6, but fell to 2 on May 5": that date makes it one reading
    if not _has_the_statistic(figure, about, numeral, is_dated):
        return "statistic"
    return None


def is_of_a_table(figure: Figure) -> bool:
    """How many rows, samples or tags it has."""
    finding = figure.finding
    return finding.is_analysis and finding.job.request.op == "describe" and "count" in figure.kinds


def _is_its_day(date: Date, figure: Figure) -> bool:
    return "day" in date.fields and timing.fit(date, figure) is not None


def has_the_names(figure: Figure, about: About, asked: Asked) -> bool:
    tables = figure.finding.job.catalog.tables_by_name
    table = tables.get(figure.fact.table or "")
    for kind, names in about.names.items():
        if kind == "tag":
            is_right = bool((names | about.names.get("verb", set())) & figure.tags)
            is_right |= is_of_a_table(figure) and "table" in about.names
        elif kind == "verb":
            is_right = True
        elif kind == "table":
            # A table's name may be an everyday word. It matters where tables share the tag.
            is_shared = any(figure.tags & tables[name].tags_by_name.keys() for name in names)
            is_right = not table or table.name in names or not (is_shared or is_of_a_table(figure))
        elif kind == WEEK_PART:
            is_right = bool(names & figure.labels) or figure.labels.isdisjoint(WEEK_PARTS)
        elif kind == "quantity":
            is_right = "tag" in about.names or _may_measure(figure, names, asked)
        else:
            label = table.labels_by_name.get(kind.removeprefix("label:")) if table else None
            excluded = (f.values for f in figure.finding.job.request.labels if f.exclude)
            is_left_out = any(names & set(values) for values in excluded)
            is_right = bool(names & figure.labels) or not label or is_left_out
            is_right |= is_of_a_table(figure) and not figure.fact.labels
        if not is_right:
            return False
    return True


def _may_measure(figure: Figure, concepts: set[str], asked: Asked) -> bool:
    """A tag called T4 may be a humidity, but one called pressure is not."""
    if any(token.get("concept") in concepts for token in asked.plan.slots.tokens):
        return True
    return not all(any(word.is_quantity for word in words_of(tag)) for tag in figure.tags)


def _has_the_statistic(
    figure: Figure, about: About, numeral: Numeral | None, is_dated: bool
) -> bool:
    kinds, unit = figure.kinds, numeral.unit if numeral else None
    if unit in ("samples", "events") and "count" in kinds:
        return unit in kinds or figure.fact.statistic == "groups"
    is_aside = figure.fact.unit in SECONDS_IN or (unit in COUNTED and "count" in kinds)
    is_aside |= figure.fact.unit in ("%", "Hz") and "share" in figure.fact.statistic
    is_aside |= "count" in kinds and unit is not None
    if "change" in kinds and "computed" not in figure.fact.statistic:
        return is_a_change_of_it(figure, about)
    if not about.words or kinds & {"error", "bound"}:
        return True
    if " of computed" in figure.fact.statistic:  # "the average difference between A and B"
        about = replace(about, words=[word for word in about.words if word != "reading"])
        if not about.words:
            return True
    if is_aside and (about.is_inherited or figure.fact.unit not in SECONDS_IN):
        return True
    if set(about.words) == {"reading"} and kinds & {"mean", "median"}:
        return figure.is_one_of_many or not _has_extremes(figure)  # "it ranged from 3 to 9"
    is_labelled = any(kind.startswith("label") for kind in about.names)
    if about.is_inherited:
        return any(_may_be(figure, word) for word in about.words)
    ends = [word for word in about.words if word.startswith("end:")]
    others = [word for word in about.words if word.startswith("stat:")]
    if len(set(ends)) == 2:  # "the lowest daily maximum": the first ranks, and the second is ranked
        ranking, own = (ends[0], ends[-1])
        return _is(figure, own, True) or (ranking[4:] in figure.ends and own[4:] in kinds)
    if ends and not _is(figure, ends[-1], (is_dated or is_labelled) and not others):
        return False
    if ends and not others and _would_be_misread(figure, ends[-1][4:], is_dated or is_labelled):
        return False
    if not ends and not others:
        return "count" not in kinds
    if others and not (ends and about.words[-1] in ends and ends[-1][4:] in kinds):
        is_nested = " of " in figure.fact.statistic or (len(others) > 1 and figure.is_cell)
        is_count = "count" in kinds and "stat:count" in others
        return is_count or any(
            _is(figure, word, True) for word in (others if is_nested else others[-1:])
        )
    return True


def is_a_change_of_it(change: Figure, about: About) -> bool:
    """Where a mean and a peak both rose, the one's rise is not the other's."""
    asked = set(change.finding.job.request.stats)
    named = {word.partition(":")[2] for word in about.words} & asked
    return not (named and change.setting.statistics) or bool(named & change.setting.statistics)


def _may_be(figure: Figure, word: str) -> bool:
    """Under a heading such as "the highest days", not every item is the highest."""
    if word.startswith("end:") and figure.is_one_of_many:
        return True
    return _is(figure, word, True) and not _would_be_misread(figure, word[4:], True)


def _has_extremes(figure: Figure) -> bool:
    return any(fact.statistic in ("min", "max") for fact in figure.finding.result.facts)


def _would_be_misread(figure: Figure, end: str, is_pinned: bool) -> bool:
    """The higher of two tags' averages is not "the maximum", unless they were being ranked."""
    request = figure.finding.job.request
    if end in figure.kinds or end not in figure.ends or figure.fact.unit in SECONDS_IN:
        return False
    is_ranked = request.top or request.bottom or "tag" in request.by or len(request.tags) != 2
    return _has_extremes(figure) or not (is_ranked or is_pinned)


def _is(figure: Figure, word: str, is_pinned: bool) -> bool:
    kind = word.partition(":")[2]
    if word == "reading":
        return "count" not in figure.kinds
    if word.startswith("end:"):
        is_own = kind in figure.kinds and (is_pinned or not figure.is_beaten)
        is_extreme = kind in figure.ends or figure.fact.statistic.startswith(f"{kind} of")
        is_event = figure.finding.job.request.op in ("anomaly", "spectrum", "envelope", "vibration")
        return (
            is_own or is_extreme or (is_event and not figure.kinds & {"max", "min", "mean", "rms"})
        )
    if kind == "sum" and is_of_a_table(figure):
        return True
    if kind == "sum" and figure.fact.unit in SECONDS_IN:
        return "event" not in figure.fact.statistic
    return kind in figure.kinds or (kind == "amplitude" and figure.fact.unit == "Hz")
