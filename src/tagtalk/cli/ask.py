"""`tagtalk ask`"""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tagtalk.cli import flags
from tagtalk.cli.starting import start_quickly

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions


@flags.reads_files
def ask(
    questions: Annotated[
        list[str],
        typer.Argument(metavar="QUESTION", help="A question and any follow-ups, each in quotes."),
    ],
    options: "ImportOptions",
    data: flags.Data = None,
    source: flags.Source = None,
    model: flags.Model = None,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print one line of JSON for each question."),
    ] = False,
    show_query: Annotated[
        bool,
        typer.Option("--show-query", help="Print the queries behind each answer."),
    ] = False,
) -> None:
    """Answer a question, and any follow-ups, then exit."""
    start_quickly()
    from tagtalk.cli.opening import opened

    failed = False
    with opened(data, source, options) as workspace:
        chat = workspace.chat(model)
        for question in questions:
            answer = chat.ask(question).to_dict()
            failed |= answer["outcome"] == "failed"
            if as_json:
                _print_json(answer)
            else:
                _print_text(answer, with_question=len(questions) > 1, with_queries=show_query)
    raise typer.Exit(1 if failed else 0)


def _print_json(answer: dict[str, Any]) -> None:
    """JSON is UTF-8, whatever the terminal's encoding."""
    line = json.dumps(answer, ensure_ascii=False, allow_nan=False) + "\n"
    sys.stdout.buffer.write(line.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def _print_text(answer: dict[str, Any], *, with_question: bool, with_queries: bool) -> None:
    from tagtalk.cli.answers import show_answer, show_queries
    from tagtalk.cli.terminal import out, say

    if with_question:
        say(out, f"> {answer['question']}", "bold")
    show_answer(answer)
    if with_queries:
        show_queries(answer)
    if with_question:
        out.line()
