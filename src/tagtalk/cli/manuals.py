import typer

manuals = typer.Typer(no_args_is_help=True)
