import typer

machbase = typer.Typer(no_args_is_help=True)
