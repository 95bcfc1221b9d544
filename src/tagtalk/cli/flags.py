"""The flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from tagtalk.domain.errors import UsageError

if TYPE_CHECKING:
    from tagtalk.domain.imports import ImportOptions

Data = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Use only this file, and save nothing. Repeat for several."),
]
Source = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Use only this database: postgresql://USER:PASSWORD@HOST/NAME, clickhouse://..., "
        "machbase://..., or a saved connection's name.",
    ),
]
Model = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC",
        help="none (rules only), local, local:FILE.gguf, or PROVIDER:NAME with anthropic, openai, "
        "gemini, ollama or openai-compatible.",
    ),
]


def _reading(name: str, kind: Any, metavar: str | None, text: str) -> inspect.Parameter:
    option = typer.Option(
        "--" + name.replace("_", "-"),
        metavar=metavar,
        help=text,
        rich_help_panel="How data is read (worked out from it unless given)",
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind if kind is bool else kind | None, option],
    )


_READING_FLAGS = (
    _reading(
        "table", str, "NAME", "A name instead of the file's. With --source: the tables to use, a,b."
    ),
    _reading("tz", str, "ZONE", "Zone of questions, answers and times with no offset: Asia/Seoul."),
    _reading("encoding", str, "NAME", "Such as utf-8, cp949 or windows-1252."),
    _reading("separator", str, "CHAR", "The character between cells, or 'tab'."),
    _reading("decimal", Literal[".", ","], None, "The decimal mark."),
    _reading("header_row", int, "N", "The row of column names, from 1; 0 if there is none."),
    _reading("sheet", str, "NAME", "The sheet of a workbook."),
    _reading("date_order", Literal["dmy", "mdy", "ymd"], None, "What 03/04/05 means."),
    _reading("time_format", str, "FORMAT", "strptime codes, epoch_s/ms/us/ns, or excel."),
    _reading(
        "role",
        list[str],
        "COLUMN=ROLE",
        "time, tag, label, name, value, unit, quality, description or ignored. Repeat for several.",
    ),
    _reading("replace", bool, None, "Drop a table of the same name instead of appending to it."),
)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each import option. It receives them together, as `options`."""

    @functools.wraps(command)
    def with_flags(**given: Any) -> None:
        reading = {flag.name: given.pop(flag.name) for flag in _READING_FLAGS}
        command(**given, options=_import_options(**reading))

    signature = inspect.signature(command)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    parameters = [*own, *_READING_FLAGS]
    with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def _import_options(
    tz: str | None, separator: str | None, role: list[str] | None, **others: Any
) -> "ImportOptions":
    from tagtalk.domain.imports import ImportOptions

    if separator in ("tab", r"\t"):  # a tab is hard to type in a shell
        separator = "\t"
    return ImportOptions(zone=tz, separator=separator, roles=roles_in(role), **others)


def roles_in(pairs: list[str] | None) -> dict[str, Any]:
    from tagtalk.domain.imports import ColumnRole

    roles: dict[str, Any] = {}
    for pair in pairs or []:
        column, _, chosen = pair.rpartition("=")
        if not column or chosen not in get_args(ColumnRole):
            raise UsageError(
                f"--role takes COLUMN=ROLE, not {pair!r}. "
                f"The roles are {', '.join(get_args(ColumnRole))}."
            )
        roles[column] = chosen
    return roles
