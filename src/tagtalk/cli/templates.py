import typer

templates = typer.Typer(no_args_is_help=True)
