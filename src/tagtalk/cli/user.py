import typer

user = typer.Typer(no_args_is_help=True)
