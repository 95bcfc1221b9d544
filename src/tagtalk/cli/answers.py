"""Answers and tables as the terminal shows them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from rich import box
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text

from tagtalk.cli.terminal import out, printable, say
from tagtalk.domain.catalog import Catalog
from tagtalk.domain.times import to_datetime

MOST_ROWS = 40
_UNWRAPPED = 10_000  # columns: what goes to a file or a pipe is not folded to fit a screen
_FIRST_ROWS = {
    "en": "The first {count} rows. --json and the web chat give more.",
    "ko": "처음 {count}행입니다. --json이나 웹 채팅에서 더 볼 수 있습니다.",
}


def show_answer(answer: dict[str, Any]) -> None:
    first_rows = _FIRST_ROWS.get(answer["language"], _FIRST_ROWS["en"])
    _show_markdown(answer["text"], "red" if answer["outcome"] == "failed" else "none")
    show_numbered(answer["choices"])
    for table in answer["tables"]:
        rows = table["display"][:MOST_ROWS]
        numeric = [
            any(isinstance(row[column], int | float) for row in table["rows"])
            for column in range(len(table["headers"]))
        ]
        out.line()
        _show_grid(table["headers"], rows, numeric)
        if table["truncated"] or len(rows) < len(table["display"]):
            say(out, first_rows.format(count=len(rows)), "dim")
    if answer["artifacts"] or answer["tables"]:
        out.line()
    for artifact in answer["artifacts"]:
        say(out, artifact["path"], f"cyan link {Path(artifact['path']).absolute().as_uri()}")
    for assumption in answer["assumptions"]:
        say(out, assumption, "dim")
    if understood := answer["understood"]:
        say(out, " · ".join(f"{part['name']}: {part['value']}" for part in understood), "dim")


def show_queries(answer: dict[str, Any]) -> None:
    for step in answer["steps"]:
        for query in step["queries"]:
            out.line()
            say(out, query, "green")


def show_numbered(questions: Sequence[str]) -> None:
    for position, question in enumerate(questions, 1):
        say(out, f"  {position}. {question}", "cyan")


def show_tables(catalog: Catalog, zone: ZoneInfo) -> None:
    def clock(instant: int | None) -> str:
        return "" if instant is None else f"{to_datetime(instant, zone):%Y-%m-%d %H:%M}"

    rows = [
        [
            table.name,
            f"{len(table.tags):,}",
            f"{table.rows:,}",
            clock(table.first),
            clock(table.last),
        ]
        for table in catalog.tables
    ]
    headers = ["Table", "Tags", "Rows", f"From ({zone.key})", "To"]
    _show_grid(headers, rows, [False, True, True, False, False])


def _show_grid(
    headers: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]
) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header, is_numeric in zip(headers, numeric, strict=True):
        # Folded, never cut short: a figure that has lost digits is a wrong figure.
        justify: Any = "right" if is_numeric else "left"
        grid.add_column(Text(printable(header)), justify=justify, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    _show(grid)


def _show_markdown(text: str, style: str) -> None:
    # Two spaces keep each line a line; and a link shows its address rather than hiding it.
    _show(Markdown(printable(text).replace("\n", "  \n"), style=style, hyperlinks=False))


def _show(drawing: Markdown | Table) -> None:
    """Print without the spaces that Rich pads each line with."""
    options = out.options if out.is_terminal else out.options.update_width(_UNWRAPPED)
    for line in out.render_lines(drawing, options, pad=False):
        text = Text.assemble(*((printable(part.text), part.style or "") for part in line))
        text.rstrip()
        out.print(text, soft_wrap=True)
