import typer

sources = typer.Typer(no_args_is_help=True)
