"""`tagtalk model download` and `tagtalk model status`"""

import typer

model = typer.Typer(help="Get the embedded model, or see whether it is here.", no_args_is_help=True)

_STAGES = {
    "download": "Downloading",
    "convert": "Converting",
    "prepare": "Reading its examples",
}


@model.command()
def download() -> None:
    """Download the embedded model and make it ready. If stopped, it goes on from there."""
    from tagtalk.chat import models
    from tagtalk.cli.terminal import aside, out, say, stage_bars

    before = models.local_model()
    if not before.is_downloaded:
        left = _gigabytes(before.download_bytes - before.received_bytes)
        say(aside, f"{before.repository}: {left} to download from {before.hub}.")
        say(aside, f"It becomes one file of {_gigabytes(before.disk_bytes)}, {before.path}.")
    with stage_bars(_STAGES) as report:
        models.download(report)
    say(out, "The local model is ready. It is used unless you have chosen another.")


@model.command()
def status() -> None:
    """Show which model questions go to, and the state of the embedded one."""
    from tagtalk.chat import Workspace, models
    from tagtalk.cli.terminal import out, say

    with Workspace(tz="UTC") as workspace:
        saved = workspace.store.setting("model", workspace.desk().owner)
    say(out, f"Default: {saved} (saved)" if saved else f"Default: {models.automatic_spec()}")
    local = models.local_model()
    size, remedy = _gigabytes(local.download_bytes), "Run: tagtalk model download"
    if local.is_prepared:
        state = f"ready, in {local.path}"
    elif local.is_downloaded:
        state = f"downloaded, but its first question will take a minute or two. {remedy}"
    elif local.received_bytes:
        state = f"{_gigabytes(local.received_bytes)} of {size} downloaded. {remedy}"
    else:
        state = f"not downloaded ({size}). {remedy}"
    say(out, f"Local model: {local.repository}, {state}")


def _gigabytes(count: int) -> str:
    return f"{count / 1e9:.1f} GB"
