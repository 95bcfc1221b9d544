"""Results as the Markdown that docs/performance.md holds."""

from collections.abc import Sequence

Row = tuple[str, ...]


def verdict(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}: **missed**"


def show(title: str, header: Row, rows: Sequence[Row]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    print(
        f"### {title}\n", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True
    )
