"""`tagtalk eval`"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtalk.cli import flags

if TYPE_CHECKING:
    from tagtalk.chat.evaluation import Score


def evaluate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Questions and their answers, as JSON Lines.")
    ],
    data_folder: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where the data files are, if not beside FILE."),
    ] = None,
    model: flags.Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score Tagtalk on your own questions. Nothing that you have saved is read or changed."""
    from tagtalk.chat import evaluation, models
    from tagtalk.cli.terminal import progress_bars

    cases, model = evaluation.read_cases(file, data_folder), model or models.automatic_spec()
    scores = []
    with progress_bars() as advance:
        for score in evaluation.evaluate(cases, model):
            scores.append(score)
            advance(file.name, len(scores) / len(cases))
    if as_json:
        report = {"version": 1, "model": model, **evaluation.tally(scores)}
        report["categories"] = evaluation.tally_by_category(scores)
        print(json.dumps(report | {"cases": [score.to_dict() for score in scores]}))
    else:
        _show(scores, model)


def _show(scores: Sequence["Score"], model: str) -> None:
    from rich import box
    from rich.table import Table

    from tagtalk.chat.evaluation import VERDICTS, tally, tally_by_category
    from tagtalk.cli.terminal import out, printable, say

    for score in scores:
        if score.verdict != "right":
            heading = f"{score.case.id}, {score.verdict}: {' → '.join(score.case.turns)}"
            say(out, heading, "red" if score.verdict == "wrong" else "yellow")
            say(out, f"  {' '.join(score.answer.text.split()):.300}")
    total = tally(scores)
    table = Table("Category", box=box.SIMPLE)
    for heading in ("questions", *VERDICTS):
        table.add_column(heading.capitalize(), justify="right")
    for category, counts in tally_by_category(scores).items():
        table.add_row(printable(category), *map(str, counts.values()))
    table.add_row("all", *map(str, total.values()), style="bold")
    out.print(table)
    shares = (f"{total[verdict] / len(scores):.1%} {verdict}" for verdict in VERDICTS)
    say(out, f"With --model {model}: {', '.join(shares)}.")
