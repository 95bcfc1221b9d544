"""Writes a script: a query, what is done to its rows, and a sink."""

from dataclasses import dataclass
from decimal import Decimal
from textwrap import indent

from tagtalk.render.tql.chart import Picture, option
from tagtalk.render.tql.tokens import quoted, raw


@dataclass(frozen=True)
class Program:
    notes: tuple[str, ...]  # comments, a line each
    sql: str
    values: tuple[str, ...] = ()  # for the query's question marks
    window: tuple[int, int] | None = None  # for its last two, unless the URL has `from` and `to`
    roots: tuple[int, ...] = ()  # fields that are squared until then: SQRT is recent in SQL
    band: tuple[float, float] | None = None  # asks for the spectrum, between these frequencies
    picture: Picture | None = None
    zone: str = "UTC"


def script(program: Program) -> str:
    sql = program.sql if "`" in program.sql else f"\n{indent(program.sql, '  ')}\n"
    arguments = [raw(sql), *map(quoted, program.values)]
    # As text, because TQL's numbers are doubles, which cannot hold nanoseconds.
    for name, default in zip(("from", "to"), program.window or (), strict=False):
        arguments.append(f"param('{name}') ?? '{default}'")
    lines = [f"// {' '.join(note.split())}" for note in program.notes]
    lines.append(f"SQL({', '.join(arguments)})")
    lines += [f"MAPVALUE({field}, sqrt(value({field})))" for field in program.roots]
    if program.band:
        low, high = (f"{Decimal(f'{end:.9g}'):f}" for end in program.band)  # TQL has no 1e5
        lines += ["MAPKEY('sample')", "GROUPBYKEY()", f"FFT(minHz({low}), maxHz({high}))"]
    if program.picture:
        size = "size('900px', '420px')"
        lines.append(f"CHART(\n  {size},\n  chartOption({option(program.picture)})\n)")
    else:
        times = f"timeformat('RFC3339Nano'), tz({quoted(program.zone)})"
        lines.append(f"CSV(header(true), precision(17), {times})")
    return "\n".join(lines)
