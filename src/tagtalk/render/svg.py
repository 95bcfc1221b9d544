"""Charts as inline SVG: a few kilobytes each, sharp in print, and with no script.

It draws lines, points, bars, bands and candles on a time or a number axis.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from markupsafe import Markup

from tagtalk.domain.chart import Chart, Trace
from tagtalk.domain.times import SECOND, Span
from tagtalk.render.look import ALERT, FALLING, PALETTE, RISING
from tagtalk.render.svg_scales import Scale, Tick, number_ticks, time_ticks
from tagtalk.wording import Voice

WIDTH, HEIGHT, CANDLES_HEIGHT = 760, 200, 300
TOP, BOTTOM, RIGHT = 20, 34, 14
_GRID, _INK = "#e3e7ec", "#5b6573"
_OVER_CANDLES = (PALETTE[6], PALETTE[2], PALETTE[3])
Pixel = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    title: str
    svg: Markup
    legend: list[tuple[str, str]]  # a name and its colour


def draw(chart: Chart, voice: Voice) -> Drawing | None:
    """None if there is nothing to draw."""
    xs = [x for trace in chart.traces for x in _known(trace.x)]
    ys = [
        y
        for trace in chart.traces
        for part in (trace.y, trace.low, trace.high)
        for y in _known(part)
    ]
    if not (xs and ys):
        return None
    ys += [marker.at for marker in chart.markers if marker.axis == "y"]
    ys += [0] * any(trace.style == "bars" for trace in chart.traces)
    low, high = _padded(min(ys), max(ys))
    y_ticks = number_ticks(low, high, 5)
    left = max([44, *(12 + 6.3 * len(tick.label) for tick in y_ticks)])
    margin = max(_spacing(trace) / 2 for trace in chart.traces)
    margin = margin or (SECOND if chart.x_axis == "time" else 1) * (min(xs) == max(xs))
    x = Scale(min(xs) - margin, max(xs) + margin, left, WIDTH - RIGHT)
    height = CANDLES_HEIGHT if _has_candles(chart.traces) else HEIGHT
    y = Scale(low, high, height - BOTTOM, TOP)
    if chart.x_axis == "time":
        x_ticks = time_ticks(Span(int(x.low), int(x.high)), voice.zone)
    else:
        x_ticks = number_ticks(x.low, x.high, 8)
    colours = _colours(chart.traces)
    parts = [*_axes(x, y, x_ticks, y_ticks), *_shades(chart.shaded, x, y)]
    for trace, colour in zip(chart.traces, colours, strict=True):
        if trace.style == "candles":
            parts += _candles(trace, x, y, red_rises=voice.language == "ko")
        else:
            parts += _shapes(trace, colour, x, y)
    parts += _markers(chart, x, y, voice)
    parts.append(_text(left, 11, voice.plain(chart.y_title), "start"))
    parts.append(_text((x.start + x.end) / 2, height - 4, voice.plain(chart.x_title), "middle"))
    title = voice.plain(chart.title)
    frame = Markup(
        '<svg viewBox="0 0 {} {}" role="img" aria-label="{}" font-size="11" fill="{}">{}</svg>'
    )
    names = [voice.plain(trace.name) for trace in chart.traces]
    legend = [pair for pair in zip(names, colours, strict=True) if pair[0] and len(names) > 1]
    return Drawing(title, frame.format(WIDTH, height, title, _INK, Markup().join(parts)), legend)


def _known(values: Sequence[object]) -> Iterator[float]:
    return (x for x in values if isinstance(x, int | float) and math.isfinite(x))


def _padded(low: float, high: float) -> tuple[float, float]:
    is_flat = high - low <= 1e-12 * abs(high)
    room = (abs(high) / 10 or 1) if is_flat else (high - low) / 20
    return low - room * (low != 0 or is_flat), high + room * (high != 0 or is_flat)


def _spacing(trace: Trace) -> float:
    """The width that each bar or candle has."""
    if trace.style not in ("bars", "candles"):
        return 0
    return min((b - a for a, b in pairwise(_known(trace.x))), default=0)


def _width(trace: Trace, x: Scale) -> float:
    return min(max(0.7 * (x(x.low + _spacing(trace)) - x.start), 0.8), 24)


def _has_candles(traces: Sequence[Trace]) -> bool:
    return any(trace.style == "candles" for trace in traces)


def _colours(traces: Sequence[Trace]) -> list[str]:
    """A band takes the colour of the line beside it. Over candles, lines keep off their two."""
    palette = _OVER_CANDLES if _has_candles(traces) else PALETTE
    colours, place = [], -1
    for at, trace in enumerate(traces):
        place += trace.style not in ("band", "candles")
        leads = trace.style == "band" and at + 1 < len(traces)
        colours.append(
            palette[max(place + leads, 0) % len(palette)] + "33" * (trace.style == "band")
        )
    return colours


def _text(x: float, y: float, text: str, anchor: str, colour: str = "") -> Markup:
    fill = Markup(' fill="{}"').format(colour) if colour else ""
    shape = Markup('<text x="{:.0f}" y="{:.0f}" text-anchor="{}"{}>{}</text>')
    return shape.format(x, y, anchor, fill, text) if text else Markup()


def _stroke(path: str, colour: str, width: float = 1, dashed: bool = False) -> Markup:
    ending = ' stroke-dasharray="5 4"' if dashed else ' stroke-linejoin="round"'
    return Markup(
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:.3g}"{ending}/>'
    )


def _axes(x: Scale, y: Scale, x_ticks: list[Tick], y_ticks: list[Tick]) -> Iterator[Markup]:
    across = "".join(f"M{x.start:.0f} {y(tick.at):.1f}H{x.end:.0f}" for tick in y_ticks)
    down = "".join(f"M{x(tick.at):.1f} {y.end}V{y.start + 4}" for tick in x_ticks)
    yield _stroke(across + down, _GRID)
    yield _stroke(f"M{x.start:.0f} {y.start}H{x.end:.0f}", "#aab2bd")
    for tick in y_ticks:
        yield _text(x.start - 6, y(tick.at) + 4, tick.label, "end")
    for tick in x_ticks:
        at = min(x(tick.at), WIDTH - 3 * max(len(tick.label), len(tick.below)))
        yield _text(at, y.start + 16, tick.label, "middle")
        yield _text(at, y.start + 29, tick.below, "middle")


def _shades(spans: Sequence[Span], x: Scale, y: Scale) -> Iterator[Markup]:
    for span in spans:
        start, end = max(x(span.start), x.start), min(x(span.end), x.end)
        if start <= end:
            width = max(end - start, 4)
            yield Markup(
                f'<rect x="{(start + end - width) / 2:.1f}" y="{TOP}" width="{width:.1f}" '
                f'height="{y.start - TOP}" fill="{ALERT}" opacity=".18"/>'
            )


def _markers(chart: Chart, x: Scale, y: Scale, voice: Voice) -> Iterator[Markup]:
    for place, marker in enumerate(chart.markers):
        name = voice.plain(marker.name)
        if marker.axis == "y":
            yield _stroke(f"M{x.start:.0f} {y(marker.at):.1f}H{x.end:.0f}", ALERT, dashed=True)
            yield _text(x.end - 2, y(marker.at) - 4, name, "end", ALERT)
        elif x.low <= marker.at <= x.high:
            yield _stroke(f"M{x(marker.at):.1f} {y.start}V{y.end}", ALERT, 0.7, dashed=True)
            yield _text(x(marker.at) + 3, y.end + 10 + place % 3 * 12, name, "start", ALERT)


def _runs(xs: Sequence[object], ys: Sequence[object], x: Scale, y: Scale) -> Iterator[list[Pixel]]:
    """Stretches with no gap, in pixels."""
    run: list[Pixel] = []
    for across, up in (*zip(xs, ys, strict=True), (None, None)):
        if len(known := list(_known((across, up)))) == 2:
            run.append((x(known[0]), y(known[1])))
        elif run:
            yield run
            run = []


def _path(run: list[Pixel]) -> str:
    """Of each column of pixels only the lowest and the highest point, so every spike stays."""
    kept: list[Pixel] = []
    for _, column in groupby(run, key=lambda point: int(point[0])):
        points = list(column)
        ends = {min(points, key=lambda p: p[1]), max(points, key=lambda p: p[1])}
        kept += sorted(ends, key=points.index)
    tenths = [(round(across * 10), round(up * 10)) for across, up in kept]
    steps = " ".join(f"{(c - a) / 10:g} {(d - b) / 10:g}" for (a, b), (c, d) in pairwise(tenths))
    return f"{tenths[0][0] / 10:g} {tenths[0][1] / 10:g}l{steps or '1.5 0'}".replace(" -", "-")


def _shapes(trace: Trace, colour: str, x: Scale, y: Scale) -> Iterator[Markup]:
    runs = list(_runs(trace.x, trace.y, x, y))
    points = [point for run in runs for point in run]
    if trace.style == "points":
        for across, up in dict.fromkeys((round(a), round(b)) for a, b in points):
            yield Markup(f'<circle cx="{across}" cy="{up}" r="3" fill="{colour}"/>')
    elif trace.style == "bars":
        yield _stroke(
            "".join(f"M{a:.1f} {y(0):.1f}V{b:.1f}" for a, b in points), colour, _width(trace, x)
        )
    elif trace.style == "band":
        for upper, lower in zip(runs, _runs(trace.x, trace.low, x, y), strict=False):
            outline = f"M{_path(upper)}L{_path(lower[::-1])}z"
            yield Markup(f'<path d="{outline}" fill="{colour[:7]}" opacity=".2"/>')
    elif runs:
        path = "".join(f"M{_path(run)}" for run in runs)
        yield _stroke(path, colour, 1 if len(points) > 150 else 1.5, trace.style == "dashed")


def _candles(trace: Trace, x: Scale, y: Scale, red_rises: bool) -> Iterator[Markup]:
    """In Korean markets a rise is red."""
    width = _width(trace, x)
    wicks, bodies = {RISING: "", FALLING: ""}, {RISING: "", FALLING: ""}
    for candle in zip(trace.x, trace.open, trace.high, trace.low, trace.y, strict=True):
        if len(known := list(_known(candle))) == 5:
            at, (open_, high, low, close) = x(known[0]), map(y, known[1:])
            colour = RISING if (close <= open_) != red_rises else FALLING
            wicks[colour] += f"M{at:.1f} {high:.1f}V{low:.1f}"
            bodies[colour] += (
                f"M{at:.1f} {min(open_, close):.1f}v{max(abs(open_ - close), 0.8):.1f}"
            )
    for colour in wicks:
        yield _stroke(wicks[colour], colour, min(width / 2, 1))
        yield _stroke(bodies[colour], colour, width)
